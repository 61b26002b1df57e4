//! Writes each CUDA test kernel as the program that Share would export: `export-cuda-tests FOLDER`.
//! `scripts/record-cuda-kernels` builds and runs them.

#[allow(dead_code)]
#[path = "../tests/common/cuda.rs"]
mod cuda;

use ndrange_engine::Engine;
use ndrange_experiment::Experiment;
use ndrange_protocol::Request;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args().nth(1).ok_or("Name a folder.")?;
    std::fs::create_dir_all(&folder)?;
    for (kind, file) in [("kernel", cuda::KERNELS), ("bug", cuda::BUGS)] {
        for (number, (name, text)) in cuda::sections(file).enumerate() {
            let request =
                Request::for_source(&Experiment::from_link(cuda::part("launch")), &cuda::in_harness(text), None);
            match Engine::default().host_program(&request) {
                Ok(program) => {
                    std::fs::write(format!("{folder}/{kind}-{number:03}.cu"), format!("// {name}\n{program}"))?;
                }
                Err(cause) => eprintln!("{name}: {cause}"),
            }
        }
    }
    Ok(())
}
