//! Times the visitor's own kernels against each other.

use ndrange_gpu_work::GpuError;
use serde::{Deserialize, Serialize};

use crate::bench::{Bench, Clock, Job, VariantLaunch};
use crate::curve::{Point, Spread};
use crate::rounds::{Subject, sample_in_rounds};
use crate::sampler::{Sampled, Sampler};
use crate::speed::Speed;

/// A launch is first tried on ever larger shares of its groups, so that a slow one never reaches the GPU's watchdog.
const SHARES: [u32; 4] = [4096, 256, 16, 1];
const LONGEST_SHARE_MS: f64 = 60.0;
/// A longer launch could not be repeated within the time that anyone would wait.
const LONGEST_LAUNCH_MS: f64 = 400.0;
/// With more variants than this, each gets fewer samples, and a slow one gets only a single sample.
const MANY_VARIANTS: usize = 8;
const SLOW_AMONG_MANY_MS: f64 = 20.0;
const ROUNDS_OF_SAMPLES: u32 = 15;
const ROUNDS_AMONG_MANY: u32 = 5;
/// The share of the progress that goes to trying each variant once.
const PROGRESS_OF_FIRST_LAUNCHES: f64 = 0.2;

/// A device that holds some kernels. Tests use a model of one.
#[allow(async_fn_in_trait)]
pub trait KernelBench: Bench {
    /// For each kernel: how many variants it has, and whether its buffers are restored before each launch.
    fn kernels(&self) -> Vec<(usize, bool)>;
    /// Undoes what launches have left in the buffers of a kernel with several variants.
    fn reset(&mut self, kernel: usize);
    /// Whether a variant leaves the same bytes as its kernel's first, which is asked about before the others.
    async fn agrees(&mut self, kernel: usize, variant: usize) -> Result<bool, GpuError>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum LeftOut {
    TooSlow,
    ChangesOutput,
}

/// Variants are numbered through all kernels, and that number is a point's x.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct KernelTimes {
    pub adapter: String,
    pub software: bool,
    pub clock: Clock,
    /// The time for restoring buffers has been taken off.
    pub points: Vec<Point>,
    pub left_out: Vec<(u32, LeftOut)>,
    #[serde(default)]
    pub speed: Speed,
}

impl KernelTimes {
    pub fn spread_of(&self, variant: usize) -> Option<Spread> {
        self.points.iter().find(|point| point.x as usize == variant)?.spread()
    }

    pub fn why_left_out(&self, variant: usize) -> Option<LeftOut> {
        self.left_out.iter().find(|(x, _)| *x as usize == variant).map(|(_, why)| *why)
    }
}

/// Fills in `report`. `observer` is told the progress, from 0 to 1, after each sample, and cancels by returning false.
pub async fn time_kernels_on(
    bench: &mut impl KernelBench,
    mut report: KernelTimes,
    observer: &dyn Fn(f64) -> bool,
) -> Result<KernelTimes, GpuError> {
    let kernels = bench.kernels();
    // A variant's index in this list is its x.
    let mut variants = Vec::new();
    for (kernel, &(variant_count, _)) in kernels.iter().enumerate() {
        variants.extend((0..variant_count).map(|variant| (kernel, variant)));
    }
    let are_many = variants.len() > MANY_VARIANTS;

    // A launch that is short enough on a warm GPU can be too slow on a cold one.
    let show = |sampled: &Sampled| observer(sampled.progress);
    let mut sampler = Sampler::warmed_up(bench, report.software, &show).await?;
    let progress_of_a_variant = PROGRESS_OF_FIRST_LAUNCHES / variants.len() as f64;
    let mut subjects = Vec::new();
    for (x, &(kernel, variant)) in (0..).zip(&variants) {
        let launch = VariantLaunch { kernel, variant: Some(variant), one_in: 1 };
        let (variant_count, _) = kernels[kernel];
        // Without the first variant's output, no other can be vouched for.
        let lacks_first = variant > 0 && report.why_left_out(x as usize - variant).is_some();
        let launch_ms = if lacks_first { None } else { first_launch_ms(&mut sampler, launch).await? };
        if let Some(launch_ms) = launch_ms {
            if variant_count > 1 && !sampler.bench.agrees(kernel, variant).await? {
                report.left_out.push((x, LeftOut::ChangesOutput));
            } else {
                let is_slow = are_many && launch_ms > SLOW_AMONG_MANY_MS;
                subjects.push(Subject { x, job: Job::Variant(launch), is_slow });
            }
        } else {
            report.left_out.push((x, LeftOut::TooSlow));
        }
        sampler.bench.reset(kernel);
        sampler.keep_busy().await?;
        sampler.advance(sampler.sampled.progress + progress_of_a_variant)?;
    }
    if let Some(first) = subjects.iter().find(|subject| !subject.is_slow) {
        sampler.warm_up_with(first.job.clone()).await?;
    }
    // Restoring a kernel's buffers is timed too, under an x beyond those of the variants.
    let x_of_restoring = |kernel: usize| variants.len() + kernel;
    for (kernel, &(_, is_restored)) in kernels.iter().enumerate() {
        if is_restored {
            let restoring = VariantLaunch { kernel, variant: None, one_in: 1 };
            subjects.push(Subject::new(x_of_restoring(kernel) as u32, Job::Variant(restoring)));
        }
    }
    let rounds = if are_many { ROUNDS_AMONG_MANY } else { ROUNDS_OF_SAMPLES };
    report.speed = sample_in_rounds(&mut sampler, &subjects, rounds).await?;

    report.points = sampler.sampled.points;
    let mut points = Vec::new();
    for point in &report.points {
        let Some(&(kernel, _)) = variants.get(point.x as usize) else { continue };
        let restoring_ms = report.spread_of(x_of_restoring(kernel)).map_or(0.0, |spread| spread.median);
        let samples = point.samples.iter().map(|ms| (ms - restoring_ms).max(0.0)).collect();
        points.push(Point { x: point.x, samples });
    }
    Ok(KernelTimes { points, ..report })
}

/// `None` if it is too slow to time.
async fn first_launch_ms<B: Bench>(
    sampler: &mut Sampler<'_, B>,
    launch: VariantLaunch,
) -> Result<Option<f64>, GpuError> {
    let mut ms = 0.0;
    for one_in in SHARES {
        let share = Job::Variant(VariantLaunch { one_in, ..launch });
        let longest = if one_in > 1 { LONGEST_SHARE_MS } else { LONGEST_LAUNCH_MS };
        ms = sampler.time(&share, 1, 1).await?;
        // It gets a second try, since a first launch may also wait for its shader.
        if ms > longest {
            ms = sampler.time(&share, 1, 1).await?;
        }
        if ms > longest {
            return Ok(None);
        }
    }
    Ok(Some(ms))
}
