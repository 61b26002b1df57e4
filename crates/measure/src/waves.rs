//! Time against the number of groups: doubles to find the first rises, bisects them, then measures five treads.

use std::collections::BTreeSet;

use ndrange_gpu_work::GpuError;

use crate::bench::{Bench, Work};
use crate::sampler::Sampler;

const MOST_GROUPS: u32 = 4096;
const TREADS: u32 = 5;
/// A count has left a tread once it takes this much longer, as a share of one group's time.
const RISE: f64 = 0.15;

pub(super) async fn run<B: Bench>(sampler: &mut Sampler<'_, B>, local: u32) -> Result<(), GpuError> {
    sampler.report.held = local;
    let goal_ms = sampler.sample_ms().min(6.0);
    let rounds = sampler.calibrate(goal_ms, &|rounds| Work::plain(1, local, rounds)).await?;
    let work = |groups| Work::plain(groups, local, rounds);

    let one_ms = sampler.probe(1, work(1)).await?;
    let mut coarse = vec![(1, one_ms)];
    let mut groups = 1;
    while groups < MOST_GROUPS && coarse.last().is_some_and(|&(_, ms)| ms < 3.5 * one_ms) {
        groups *= 2;
        coarse.push((groups, sampler.probe(groups, work(groups)).await?));
    }

    // The first tread is wider than the rest if units take their first few groups at no cost.
    let mut edges = Vec::new();
    let mut level = coarse[0];
    while edges.len() < 2 {
        let threshold_ms = level.1 + RISE * one_ms;
        let Some(&(mut risen, mut risen_ms)) = coarse.iter().find(|&&(count, ms)| count > level.0 && ms > threshold_ms)
        else {
            break;
        };
        let mut flat = level.0.max(risen / 2);
        while risen - flat > 1 {
            let middle = flat.midpoint(risen);
            match sampler.probe(middle, work(middle)).await? {
                ms if ms > threshold_ms => (risen, risen_ms) = (middle, ms),
                _ => flat = middle,
            }
        }
        edges.push(flat);
        level = (risen, risen_ms);
    }

    let counts: BTreeSet<u32> = match edges[..] {
        [] => coarse.iter().map(|&(count, _)| count).collect(),
        [first, second] if first.is_multiple_of(second - first) && second - first > 1 => treads(first, second - first),
        [first, ..] => treads(first, first.max(2)),
    };
    // Twice the last doubling is still a short submission, whatever the edges seemed to be.
    sampler
        .interleave(
            counts.into_iter().filter(|&count| count <= 2 * groups + 1).map(|count| (count, work(count))).collect(),
            7,
        )
        .await
}

/// Both ends of each tread and two counts between, from the tread that ends at `first_edge`.
fn treads(first_edge: u32, period: u32) -> BTreeSet<u32> {
    let start = first_edge.saturating_sub(period);
    let tread = |number: u32| {
        [1, period.div_ceil(3), (2 * period).div_ceil(3), period].map(|count| start + number * period + count)
    };
    (0..TREADS).flat_map(tread).chain([1]).collect()
}
