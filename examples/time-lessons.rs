//! Times the lessons' kernels on this machine's GPU, as the page does: `cargo run --release --example time-lessons`.

use std::error::Error;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

use clap::Parser;
use ndrange_content::CONTENT;
use ndrange_cost::{Sweep, Timing};
use ndrange_course::Show;
use ndrange_engine::{Engine, Environment};
use ndrange_gpu::{Gpu, TimerOptions, time_kernels};
use ndrange_gpu_work::{GpuProgram, GpuRun};
use ndrange_protocol::{Call, TimedKernels};
use pollster::block_on;

#[derive(Parser)]
struct Options {
    /// Rounds timestamps to 65,536 ns, as Chrome does.
    #[arg(long)]
    like_chrome: bool,
    /// Writes the stored timings into this folder's `timings/`.
    #[arg(long, requires = "source")]
    save: Option<PathBuf>,
    /// Which card, driver and date they come from.
    #[arg(long)]
    source: Option<String>,
}

struct OnGpu(Rc<Gpu>);

impl Environment for OnGpu {
    async fn run_on_gpu(&self, program: GpuProgram) -> GpuRun {
        GpuRun { outputs: self.0.run(&program, &|_| true).await, bindings: program.bindings }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::parse();
    let environment = OnGpu(Rc::new(block_on(Gpu::connect())?.0));
    let clock =
        TimerOptions { round_timestamps_to_ns: options.like_chrome.then_some(65_536), ..TimerOptions::default() };
    for place in CONTENT.course.places() {
        let (Show::Timed(goal), started) = (CONTENT.course.step(place).show, Instant::now()) else { continue };
        let experiment = CONTENT.course.for_timing(&CONTENT.course.experiment_at(place));
        let mut engine = Engine::default();
        let timed = match Call::prepare_timing(goal, &experiment, Some(environment.0.adapter.limits))
            .map_err(|problem| problem.message)?
        {
            Call::PrepareTiming(request, baseline) => {
                block_on(engine.prepare_timing(&request, baseline.as_ref(), &environment))
            }
            Call::PrepareSweep(request) => block_on(engine.prepare_sweep(&request, &environment)),
            other => unreachable!("{other:?} lines nothing up"),
        };
        let TimedKernels { kernels, timing } = timed.map_err(|(_, problem)| problem.message)?;
        let times = block_on(time_kernels(environment.0.clone(), &kernels, clock, &|_| true))?;
        let timing = Timing { times: Some(times), source: options.source.clone(), ..timing };
        let path = CONTENT.course.path_of_timing(place);
        let finding = Sweep::of(&timing)
            .map_or(timing.headline().0, |sweep| format!("from {:?} to {:?} ms", sweep.best(), sweep.worst()));
        println!("{path}: {finding}, in {:.1} s", started.elapsed().as_secs_f64());
        if let Some(folder) = &options.save {
            std::fs::create_dir_all(folder.join("timings"))?;
            std::fs::write(folder.join(path), serde_json::to_string(&timing)? + "\n")?;
        }
    }
    Ok(())
}
