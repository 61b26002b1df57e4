//! Time against the number of groups: doubles to find the first rises, bisects them, then measures five treads.
//!
//! The curve is a staircase. A *tread* is a level stretch of it, and an *edge* is the last count of groups on a tread.

use std::collections::BTreeSet;

use ndrange_gpu_work::GpuError;
use ndrange_text::inserted;

use crate::bench::{Bench, Job, Work};
use crate::measurement::Measurement;
use crate::rounds::{Subject, sample_in_rounds};
use crate::sampler::Sampler;

const MOST_GROUPS: u32 = 4096;
const TREADS: u32 = 5;
/// A count has left a tread once it takes this much longer, as a share of one group's time.
const RISE: f64 = 0.15;
/// Doubling ends once a launch takes so many times as long as one group, which is past the second rise.
const PAST_SECOND_RISE: f64 = 3.5;
const ROUNDS_OF_SAMPLES: u32 = 7;

/// A count of groups, and its time as a multiple of the reference's.
#[derive(Clone, Copy)]
struct Probe {
    groups: u32,
    time: f64,
}

pub(super) async fn run<B: Bench>(
    sampler: &mut Sampler<'_, B>,
    report: &mut Measurement,
    local: u32,
) -> Result<(), GpuError> {
    report.held = local;
    let rounds = sampler.calibrate(sampler.short_launch_ms(), &|rounds| Work::plain(1, local, rounds)).await?;
    let work = |groups| Work::plain(groups, local, rounds);

    let one_group = probe(sampler, &work, 1).await?;
    let mut doublings = vec![one_group];
    let mut last = one_group;
    while last.groups < MOST_GROUPS && last.time < PAST_SECOND_RISE * one_group.time {
        last = probe(sampler, &work, 2 * last.groups).await?;
        doublings.push(last);
    }

    let counts = match first_two_edges(sampler, &work, &doublings).await?[..] {
        [] => doublings.iter().map(|doubling| doubling.groups).collect(),
        [first, second] if first.is_multiple_of(second - first) && second - first > 1 => treads(first, second - first),
        [first, ..] => treads(first, first.max(2)),
    };
    // Twice the last doubling is still a short submission, whatever the edges seemed to be.
    let short_counts = counts.into_iter().filter(|&groups| groups <= 2 * last.groups + 1);
    let subjects = Vec::from_iter(short_counts.map(|groups| Subject::new(groups, Job::Work(work(groups)))));
    report.speed = sample_in_rounds(sampler, &subjects, ROUNDS_OF_SAMPLES).await?;
    Ok(())
}

async fn probe<B: Bench>(
    sampler: &mut Sampler<'_, B>,
    work: &dyn Fn(u32) -> Work,
    groups: u32,
) -> Result<Probe, GpuError> {
    Ok(Probe { groups, time: sampler.probe(groups, work(groups)).await? })
}

/// It takes two, since the first tread is wider than the rest if units take their first few groups at no cost.
async fn first_two_edges<B: Bench>(
    sampler: &mut Sampler<'_, B>,
    work: &dyn Fn(u32) -> Work,
    doublings: &[Probe],
) -> Result<Vec<u32>, GpuError> {
    let one_group = doublings[0];
    let mut edges = Vec::new();
    let mut tread_start = one_group;
    while edges.len() < 2 {
        let threshold = tread_start.time + RISE * one_group.time;
        let has_risen = |doubling: &Probe| doubling.groups > tread_start.groups && doubling.time > threshold;
        let Some(mut risen) = doublings.iter().copied().find(has_risen) else { break };
        // The edge lies between a count that is still level and one that has risen.
        let mut level_groups = tread_start.groups.max(risen.groups / 2);
        while risen.groups - level_groups > 1 {
            let middle = probe(sampler, work, level_groups.midpoint(risen.groups)).await?;
            if middle.time > threshold {
                risen = middle;
            } else {
                level_groups = middle.groups;
            }
        }
        edges.push(level_groups);
        tread_start = risen;
    }
    Ok(edges)
}

/// Both ends of each tread and two counts between, from the tread that ends at `first_edge`.
fn treads(first_edge: u32, period: u32) -> BTreeSet<u32> {
    let start = first_edge.saturating_sub(period);
    let within_tread = [1, period.div_ceil(3), (2 * period).div_ceil(3), period];
    let mut counts: BTreeSet<u32> = inserted([1]);
    for tread in 0..TREADS {
        counts.extend(within_tread.map(|count| start + tread * period + count));
    }
    counts
}
