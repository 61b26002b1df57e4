//! WGSL shaders on the simulator and through the GPU path. The browser tests also run them as they are.

use ndrange_experiment::{Code, Status};

use crate::common::shaders::{all, in_harness, launch};
use crate::common::{refusal, simulate};
use crate::kernels::{difference, run_on};
use crate::support::gpu;

#[test]
fn both_engines_agree() {
    let gpu = gpu();
    let mut differences = Vec::new();
    for (name, source) in all() {
        let simulated = simulate(launch(), &source);
        let on_gpu = run_on(&gpu, &format!("{}&check=never", launch()), &source);
        if refusal(&simulated).is_some() || !simulated.run.findings.is_empty() {
            differences.push(format!("{name}: {:?} {:?}", refusal(&simulated), simulated.run.findings));
        } else if on_gpu.not_on_gpu.is_some() != name.ends_with("(simulator)") {
            differences.push(format!("{name} ran on the other engine: {:?}", on_gpu.not_on_gpu));
        } else {
            let buffers = Vec::from_iter(simulated.run.buffers.iter().map(|bytes| Some(bytes.as_ref()?.to_vec())));
            differences.extend(difference(&on_gpu, &buffers).map(|difference| format!("{name}: {difference}")));
        }
    }
    assert!(differences.is_empty() && all().count() >= 40, "{differences:#?}");
}

#[test]
fn the_gpu_reports_a_stray_index_and_ends_an_endless_loop() {
    let gpu = gpu();
    let link = format!("{}&check=never&engine=gpu", launch());
    let stray = run_on(&gpu, &link, &in_harness("out[i + 1] = 1;"));
    assert_eq!((stray.run.findings[0].fault.element(), stray.run.findings[0].line.number), (Some(("out", 128)), 10));
    let endless = run_on(&gpu, &link, &in_harness("while a[i] >= 0 { out[i]++; }")).verdict;
    assert_eq!((endless.status, endless.problems[0].code), (Status::Stopped, Code::OutOfSteps));
}
