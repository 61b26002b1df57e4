//! Beginners' mistakes, made in right kernels that are then run with nothing typed.

use ndrange_protocol::Standing;

use crate::common::simulate_in_full;
use crate::verdicts::Told;

/// Each is a text, and what takes its place. It is made wherever the text stands.
const MISTAKES: [(&str, &str); 20] = [
    ("if (i < n)", ""),
    ("if (i >= n) return;", ""),
    ("i < n ? ", "true ? "),
    ("x < width && ", ""),
    (" && y < height", ""),
    (" < n", " <= n"),
    (" >= n", " > n"),
    (" < width", " <= width"),
    (" < height", " <= height"),
    ("BARRIER;", ""),
    ("BARRIER;", "if (l < 8) BARRIER;"),
    ("y * width", "y * height"),
    ("x * height", "x * width"),
    ("x < width && y < height", "x < height && y < width"),
    ("= GLOBAL_X", "= LOCAL_X"),
    ("= GLOBAL_X", "= GROUP_X"),
    ("= GLOBAL_Y", "= GLOBAL_X"),
    ("= LOCAL_X", "= GLOBAL_X"),
    ("[GROUP_X]", "[LOCAL_X]"),
    ("[GROUP_X]", "[GLOBAL_X]"),
];

/// Each name, and what OpenCL C and CUDA have for it.
const SPELLINGS: [(&str, [&str; 2]); 11] = [
    ("KERNEL", ["kernel void", "__global__ void"]),
    ("BUFFER", ["global", ""]),
    ("SHARED", ["local", "__shared__"]),
    ("BARRIER", ["barrier(CLK_LOCAL_MEM_FENCE)", "__syncthreads()"]),
    ("GLOBAL_X", ["get_global_id(0)", "blockIdx.x * blockDim.x + threadIdx.x"]),
    ("GLOBAL_Y", ["get_global_id(1)", "blockIdx.y * blockDim.y + threadIdx.y"]),
    ("LOCAL_X", ["get_local_id(0)", "threadIdx.x"]),
    ("LOCAL_Y", ["get_local_id(1)", "threadIdx.y"]),
    ("GROUP_X", ["get_group_id(0)", "blockIdx.x"]),
    ("ALL_ITEMS", ["get_global_size(0)", "gridDim.x * blockDim.x"]),
    ("ATOMIC_ADD", ["atomic_add", "atomicAdd"]),
];

fn spelled(source: &str, language: usize) -> String {
    SPELLINGS.iter().fold(source.into(), |text, (name, spellings)| text.replace(name, spellings[language]))
}

/// The launches come with their arguments, so that whether a mutant misbehaves owes nothing to a guess.
fn misbehaves(launches: &[&str], source: &str) -> bool {
    launches.iter().any(|launch| !simulate_in_full(launch, source).run.findings.is_empty())
}

#[test]
fn nineteen_in_twenty_mutants_that_misbehave_get_a_bug_or_a_condition() {
    let mut count = 0;
    let mut missed = Vec::new();
    for section in include_str!("../../../../tests/data/right-kernels.txt").split("\n## ").skip(1) {
        let (launches, right) = section.split_once("\nKERNEL").unwrap();
        let launches = Vec::from_iter(launches.lines().skip(1));
        let right = format!("KERNEL{right}");
        for language in 0..2 {
            let told = Told::of("", &spelled(&right, language));
            assert!(told.diagnosis.standing() >= Standing::Condition, "{right}\n{}", told.words());
            assert!(!misbehaves(&launches, &spelled(&right, language)), "{right}");
            for (text, replacement) in MISTAKES {
                for (start, _) in right.match_indices(text) {
                    let mutant = [&right[..start], replacement, &right[start + text.len()..]].concat();
                    let mutant = spelled(&mutant, language);
                    if !misbehaves(&launches, &mutant) {
                        continue;
                    }
                    count += 1;
                    let of_mutant = Told::of("", &mutant);
                    // A condition that the right kernel has too says nothing of the mistake.
                    let is_new = |summary: &String| told.diagnosis.concerns.iter().all(|old| old.summary != *summary);
                    let is_caught = of_mutant.diagnosis.concerns.iter().any(|concern| {
                        concern.standing == Standing::Bug
                            || (concern.standing == Standing::Condition && is_new(&concern.summary))
                    });
                    if !is_caught {
                        missed.push(format!("{text} => {replacement}\n{mutant}{}", of_mutant.words()));
                    }
                }
            }
        }
    }
    println!("{} of {count} were missed:\n{}", missed.len(), missed.join("\n\n"));
    assert!(count > 100 && 20 * missed.len() <= count);
}
