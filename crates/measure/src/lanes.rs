//! Time against the local size, with the number of groups held fixed.

use ndrange_gpu_work::GpuError;

use crate::bench::{Bench, Work};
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

pub(super) async fn run<B: Bench>(sampler: &mut Sampler<'_, B>, widest: u32) -> Result<(), GpuError> {
    let work = |amount: u32, local| {
        Work::plain(amount.min(MOST_GROUPS), local, FEWEST_ROUNDS.max(amount / (MOST_GROUPS / FEWEST_ROUNDS)))
    };
    let goal_ms = (6.0 * sampler.sample_ms()).min(SUBMISSION_MS / 2.0);
    let amount = sampler.calibrate(goal_ms, &|amount| work(amount, widest.min(256))).await?;
    sampler.report.held = amount.min(MOST_GROUPS);
    let sizes = SIZES.into_iter().filter(|&local| local <= widest);
    sampler.interleave(sizes.map(|local| (local, work(amount, local))).collect(), 7).await
}
