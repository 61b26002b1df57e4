//! What the engine's tests and the native tests share. Each uses only a part of it.
#![allow(dead_code)]

pub mod cuda;
pub mod cuda_cases;
pub mod cuda_generator;
pub mod mutants;
pub mod seeded;
pub mod shaders;

use ndrange_engine::{Budgets, Engine, LocalEngine, NoGpu};
use ndrange_experiment::{Experiment, Problem, Status};
use ndrange_gpu_work::AdapterLimits;
use ndrange_protocol::{Report, Request};

pub fn request(link: &str, source: &str, adapter: Option<AdapterLimits>) -> Request {
    Request::for_source(&Experiment::from_link(link), source, adapter)
}

pub fn engine(budgets: Budgets) -> Engine {
    Engine::with_budgets(budgets).reading_wgsl(ndrange_wgsl::compile)
}

pub fn local_engine() -> LocalEngine {
    LocalEngine(engine(Budgets::default()).into())
}

pub fn simulate(link: &str, source: &str) -> Report {
    // A small budget, so that the many mutants that loop for ever end soon.
    let mut engine = engine(Budgets::default().with_group_steps(200_000));
    pollster::block_on(engine.run(&request(link, source, None), &NoGpu))
}

/// With the budgets that the page has.
pub fn simulate_in_full(link: &str, source: &str) -> Report {
    pollster::block_on(engine(Budgets::default()).run(&request(link, source, None), &NoGpu))
}

/// `None` if it ran.
pub fn refusal(report: &Report) -> Option<(Status, Vec<Problem>)> {
    (!report.has_run()).then(|| (report.verdict.status, report.verdict.problems.clone()))
}

pub fn kernel(body: &str) -> String {
    format!("__kernel void k(__global int *out) {{\nint i = get_global_id(0);\n{body}\n}}")
}

pub fn ints(report: &Report, parameter: usize) -> Vec<i32> {
    assert_eq!(refusal(report), None);
    report.run.buffers[parameter].as_ref().unwrap().chunks(4).map(bytemuck::pod_read_unaligned).collect()
}

/// The file's first section holds the launch and the text around each kernel, which the browser tests share.
const KERNELS: &str = include_str!("../data/kernels.txt");

pub fn harness_part(name: &str) -> &'static str {
    KERNELS.split_once(&format!("\n{name}:")).unwrap().1.split("\n\n").next().unwrap().trim()
}

pub fn in_harness(outside: &str, inside: &str) -> String {
    harness_part("harness").replace("OUTSIDE", outside).replace("INSIDE", inside)
}

/// Each name and source.
pub fn language_kernels() -> impl Iterator<Item = (&'static str, String)> {
    KERNELS.split("\n## ").skip(1).map(|section| {
        let (name, text) = section.split_once('\n').unwrap();
        let (outside, inside) = text.split_once("\n--\n").unwrap_or(("", text));
        (name, in_harness(outside, inside))
    })
}
