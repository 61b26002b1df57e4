//! CUDA kernels on the simulator and on the GPU, against what nvcc gave on a real card.

use crate::common::cuda::{KERNELS, difference, in_harness, part, sections};
use crate::common::cuda_generator::{RECORDED_PROGRAMS, program};
use crate::common::simulate;
use crate::common::{cuda_cases, simulate_in_full};
use crate::kernels::run_on;
use crate::support::gpu;

#[test]
fn both_engines_give_the_cards_buffers() {
    let gpu = gpu();
    let stored = Vec::from_iter(sections(include_str!("../data/cuda-results.txt")));
    let mut differences = Vec::new();
    for ((name, text), (stored_name, results)) in sections(KERNELS).zip(&stored) {
        assert_eq!(name, *stored_name, "Record the kernels again.");
        let source = in_harness(text);
        differences.extend(
            difference(&simulate(part("launch"), &source), results)
                .map(|difference| format!("{name}, simulated: {difference}")),
        );
        let report = run_on(&gpu, &format!("{}&check=never", part("launch")), &source);
        differences.extend(difference(&report, results).map(|difference| format!("{name}: {difference}")));
        if report.not_on_gpu.is_some() != name.ends_with("(simulator)") {
            differences.push(format!("{name} ran on the other engine: {:?}", report.not_on_gpu));
        }
    }
    assert!(differences.is_empty(), "{differences:#?}");
    assert!(stored.len() >= 80 && stored.len() == sections(KERNELS).count());
}

#[test]
fn the_gpu_reports_a_failed_assertion_too() {
    let report = run_on(&gpu(), &format!("{}&check=never&engine=gpu", part("launch")), &in_harness("assert(i < n);"));
    assert_eq!((report.run.findings[0].fault.kind(), report.run.findings[0].count), ("assertion", 28));
}

/// `PROGRAMS=1000 cargo test random_programs` checks all that are stored. `FIRST_PROGRAM` lets several processes share them.
#[test]
fn random_programs_give_the_cards_buffers() {
    let gpu = gpu();
    let stored = Vec::from_iter(include_str!("../data/cuda-programs.txt").lines().skip(1));
    assert_eq!(stored.len() as u64, RECORDED_PROGRAMS);
    let setting = |name, default| std::env::var(name).map_or(default, |number| number.parse().unwrap());
    let mut differences = Vec::new();
    for (seed, right) in (0..).zip(stored).skip(setting("FIRST_PROGRAM", 0)).take(setting("PROGRAMS", 8)) {
        let source = cuda_cases::in_harness(&program(seed));
        let simulated = simulate_in_full(cuda_cases::LAUNCH, &source);
        let on_gpu = run_on(&gpu, &format!("{}&check=never&engine=gpu", cuda_cases::LAUNCH), &source);
        for (engine, report) in [("simulator", simulated), ("GPU", on_gpu)] {
            let digest = report.run.buffers.first().and_then(Option::as_ref).map(|bytes| cuda_cases::digest(bytes));
            if digest.as_deref() != Some(right) || !report.run.findings.is_empty() {
                let reasons = report.verdict.reasons();
                differences.push(format!("seed {seed}, {engine}: {reasons} {:?}", report.run.findings));
            }
        }
    }
    assert!(differences.is_empty(), "{differences:#?}");
}

#[test]
fn the_gpu_gives_the_cards_values_for_the_small_cases() {
    let gpu = gpu();
    let mut differences = Vec::new();
    for (text, right) in cuda_cases::cases() {
        if right == "refused" || text.contains("// Not taken.") {
            continue;
        }
        let report = run_on(&gpu, &format!("{}&check=never", cuda_cases::LAUNCH), &cuda_cases::in_harness(&text));
        let values = report.run.buffers.first().and_then(Option::as_ref).map(|bytes| cuda_cases::shown_values(bytes));
        if values.as_deref() != Some(right) {
            differences.push(format!("{text}: {values:?} {}", report.verdict.reasons()));
        }
    }
    assert!(differences.is_empty(), "{differences:#?}");
}
