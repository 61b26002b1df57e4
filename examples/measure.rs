//! Runs the page's three experiments natively: `cargo run --release --example measure -- --help`.

use std::error::Error;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

use clap::Parser;
use ndrange_gpu::{Gpu, TimerOptions, measure};
use ndrange_measure::{MAX_UNEVEN_ITEMS, Study, UnevenSetup};

/// Times waves, lanes and sizes that do not divide on this machine's GPU.
#[derive(Parser)]
struct Options {
    /// How often to run each experiment
    #[arg(long, default_value_t = 1)]
    runs: u32,
    /// Cap groups at 256 and round timestamps to 65,536 ns, as Chrome may
    #[arg(long)]
    like_chrome: bool,
    /// Ignore the GPU's timestamps
    #[arg(long)]
    wall_clock: bool,
    /// The size that does not divide
    #[arg(long, default_value_t = UnevenSetup::default().items.into(), value_parser = 1..=i64::from(MAX_UNEVEN_ITEMS))]
    items: i64,
    /// Use the heavy kernel for that size
    #[arg(long)]
    heavy: bool,
    /// Write each experiment's last run into this folder
    #[arg(long)]
    save: Option<PathBuf>,
    /// What the saved runs say of their origin
    #[arg(long, requires = "save")]
    source: Option<String>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::parse();
    let gpu = Rc::new(pollster::block_on(Gpu::connect())?.0);
    let mut limits = gpu.adapter.limits.group;
    if options.like_chrome {
        limits.items = limits.items.min(256);
    }
    let timer =
        TimerOptions { wall_clock: options.wall_clock, round_timestamps_to_ns: options.like_chrome.then_some(65_536) };
    let uneven = UnevenSetup { items: options.items as u32, heavy: options.heavy, ..UnevenSetup::default() };
    for study in Study::ALL {
        for run in 1..=options.runs {
            let start = Instant::now();
            let mut report = pollster::block_on(measure(gpu.clone(), (study, uneven), limits, timer, &|_| true))?;
            println!(
                "{} {run}, {:.1} s: {}",
                study.key(),
                start.elapsed().as_secs_f64(),
                report.conclusion().join(" ")
            );
            if run < options.runs {
                continue;
            }
            println!("{}\n", report.method());
            if let Some(folder) = &options.save {
                report.source.clone_from(&options.source);
                std::fs::create_dir_all(folder)?;
                std::fs::write(folder.join(study.key()).with_extension("txt"), report.to_text())?;
            }
        }
    }
    Ok(())
}
