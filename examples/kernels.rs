//! Times generated WGSL against hand-written WGSL on this machine's GPU: `cargo run --release --example kernels`.

use std::cell::RefCell;
use std::error::Error;
use std::time::Instant;

use ndrange_engine::{Engine, Environment};
use ndrange_experiment::Experiment;
use ndrange_gpu::{Gpu, LoadedKernel};
use ndrange_gpu_work::{GpuError, GpuProgram, GpuRun};
use ndrange_protocol::Request;
use pollster::block_on;

/// Each name, link, OpenCL C and hand-written WGSL.
const CASES: [[&str; 4]; 3] = [
    [
        "vector add",
        "global=2^24&local=256",
        include_str!("../content/gallery/02-vector-add.cl"),
        include_str!("../benches/hand-written/add.wgsl"),
    ],
    [
        "reduction",
        "global=2^24&local=256",
        include_str!("../content/gallery/06-reduction.cl"),
        include_str!("../benches/hand-written/reduction.wgsl"),
    ],
    [
        "tiled product",
        r#"global=1024x1024&options=-DTILE=16&args=[{"fill":"random"},{"fill":"random"},null,null]"#,
        include_str!("../content/gallery/11-tiled-product.cl"),
        include_str!("../benches/hand-written/tiled-product.wgsl"),
    ],
];
const SAMPLE_PICTURES: usize = 9;
const SAMPLE_MS: f64 = 100.0;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Keeps the engine's program instead of running it.
#[derive(Default)]
struct Keeper(RefCell<Option<GpuProgram>>);

impl Environment for Keeper {
    async fn run_on_gpu(&self, program: GpuProgram) -> GpuRun {
        self.0.replace(Some(program.clone()));
        GpuRun { bindings: program.bindings, outputs: Err(GpuError::Stopped) }
    }
}

fn generated(gpu: &Gpu, link: &str, source: &str) -> Result<GpuProgram> {
    let experiment = Experiment::from_link(&format!("{link}&engine=gpu"));
    let request = Request::for_source(&experiment, source, Some(gpu.adapter.limits));
    let keeper = Keeper::default();
    let report = block_on(Engine::default().run(&request, &keeper));
    Ok(keeper.0.take().ok_or(format!("{:?}", report.verdict.problems))?)
}

fn launch_ms(kernel: &LoadedKernel, groups: u32, times: u32) -> Result<f64> {
    let start = Instant::now();
    block_on(kernel.dispatch(0, 0..groups, times))?;
    Ok(start.elapsed().as_secs_f64() * 1e3 / f64::from(times))
}

fn main() -> Result<()> {
    let gpu = block_on(Gpu::connect())?.0;
    println!("{}", gpu.adapter.name.as_deref().unwrap_or("Unnamed adapter"));
    for [name, link, source, wgsl] in CASES {
        let ours = generated(&gpu, link, source)?;
        let mut by_hand = ours.clone();
        by_hand.pieces[0].wgsl = wgsl.into();
        if block_on(gpu.run(&ours, &|_| true))? != block_on(gpu.run(&by_hand, &|_| true))? {
            return Err(format!("{name}: the two shaders give different buffers").into());
        }
        let groups = ours.pieces[0].groups;
        let kernels = [block_on(gpu.load(&ours))?, block_on(gpu.load(&by_hand))?];
        let times = (SAMPLE_MS / launch_ms(&kernels[1], groups, 10)?).ceil() as u32;
        let mut samples = [Vec::new(), Vec::new()];
        for which in (0..2 * SAMPLE_PICTURES).map(|turn| turn % 2) {
            samples[which].push(launch_ms(&kernels[which], groups, times)?);
        }
        let [ours, by_hand] =
            samples.map(|mut times| *times.select_nth_unstable_by(SAMPLE_PICTURES / 2, f64::total_cmp).1);
        println!("{name}: generated {ours:.3} ms, by hand {by_hand:.3} ms, {:.2}×", ours / by_hand);
    }
    Ok(())
}
