//! Writes the small CUDA cases and the random programs for nvcc: `export-cuda-programs FOLDER`.
//! `scripts/record-cuda-programs` builds and runs them.

#[allow(dead_code)]
#[path = "../tests/common/cuda_cases.rs"]
mod cuda_cases;
#[path = "../tests/common/cuda_generator.rs"]
mod cuda_generator;

use cuda_cases::{cases, in_harness};
use cuda_generator::{RECORDED_PROGRAMS, program};

/// nvcc takes longer to start than to compile one program.
const PROGRAMS_IN_A_FILE: u64 = 20;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args().nth(1).ok_or("Name a folder.")?;
    std::fs::create_dir_all(&folder)?;
    // Each line of this list is a file and a kernel in it.
    let mut kernels = String::new();
    for (number, (text, _)) in cases().iter().enumerate() {
        std::fs::write(format!("{folder}/case-{number}.cu"), in_harness(text))?;
        kernels += &format!("case-{number} k\n");
    }
    for first in (0..RECORDED_PROGRAMS).step_by(PROGRAMS_IN_A_FILE as usize) {
        let mut text = String::new();
        for seed in first..first + PROGRAMS_IN_A_FILE {
            let source = in_harness(&program(seed)).replace("void k(", &format!("void k{seed}("));
            text += &format!("namespace program{seed} {{\n{source}\n}}\n");
            kernels += &format!("programs-{first} k{seed}\n");
        }
        std::fs::write(format!("{folder}/programs-{first}.cu"), text)?;
    }
    std::fs::write(format!("{folder}/kernels.txt"), kernels)?;
    Ok(())
}
