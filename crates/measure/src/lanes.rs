//! Time against the local size, with the number of groups held fixed.

use ndrange_gpu_work::GpuError;

use crate::bench::{Bench, Job, Work};
use crate::measurement::Measurement;
use crate::rounds::{Subject, sample_in_rounds};
use crate::sampler::{SUBMISSION_MS, Sampler};

/// Both sides of the first three steps, for subgroups of 4 to 64, and a few sizes between.
const SIZES: [u32; 29] = [
    1, 4, 5, 8, 9, 12, 13, 16, 17, 24, 25, 32, 33, 48, 49, 64, 65, 80, 96, 97, 112, 128, 129, 160, 161, 192, 193, 224,
    256,
];
/// Enough to fill the largest GPU many times over, so that a thin last wave does not matter.
const MOST_GROUPS: u32 = 16_384;
/// Enough that starting a group is a small part of its time.
const FEWEST_ROUNDS: u32 = 256;
/// The largest of `SIZES`.
const LARGEST_SIZE: u32 = 256;
/// A launch of the largest groups takes as long as so many samples, so that the smallest can still be timed.
const SAMPLES_IN_LARGEST_LAUNCH: f64 = 6.0;
const ROUNDS_OF_SAMPLES: u32 = 7;

/// `widest` is the largest group that the device allows.
pub(super) async fn run<B: Bench>(
    sampler: &mut Sampler<'_, B>,
    report: &mut Measurement,
    widest: u32,
) -> Result<(), GpuError> {
    let goal_ms = (SAMPLES_IN_LARGEST_LAUNCH * sampler.sample_ms()).min(SUBMISSION_MS / 2.0);
    let amount = sampler.calibrate(goal_ms, &|amount| work(amount, widest.min(LARGEST_SIZE))).await?;
    report.held = amount.min(MOST_GROUPS);
    let sizes = SIZES.into_iter().filter(|&local| local <= widest);
    let subjects = Vec::from_iter(sizes.map(|local| Subject::new(local, Job::Work(work(amount, local)))));
    report.speed = sample_in_rounds(sampler, &subjects, ROUNDS_OF_SAMPLES).await?;
    Ok(())
}

/// A larger `amount` means more groups at first, and beyond `MOST_GROUPS` it means more rounds in each.
fn work(amount: u32, local: u32) -> Work {
    let groups = amount.min(MOST_GROUPS);
    let rounds = FEWEST_ROUNDS.max(amount / (MOST_GROUPS / FEWEST_ROUNDS));
    Work::plain(groups, local, rounds)
}
