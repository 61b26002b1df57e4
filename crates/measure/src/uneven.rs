//! Four ways to launch a size that the local size does not divide.

use ndrange_gpu_work::GpuError;
use ndrange_launch::GroupLimits;

use crate::bench::{Bench, TimedLaunch, Work};
use crate::curve::Point;
use crate::sampler::{SUBMISSION_MS, Sampler};
use crate::ways::{UnevenSetup, Way};

const HEAVY_ROUNDS: u32 = 200;

pub(super) async fn run<B: Bench>(sampler: &mut Sampler<'_, B>, limits: &GroupLimits) -> Result<(), GpuError> {
    let UnevenSetup { items, heavy, driver } = sampler.report.uneven;
    let local = limits.along(0).min(256) as u32;
    let null_local = driver.choose([items.into(), 1, 1], limits, false)[0] as u32;
    let rounds = if heavy { HEAVY_ROUNDS } else { 1 };
    sampler.report.held = local;
    sampler.report.null_local = null_local;
    sampler.calibrate(sampler.sample_ms().min(6.0), &|rounds| Work::plain(64, local, rounds)).await?;

    let mut works = Vec::new();
    let mut first_hash = None;
    for way in Way::ALL {
        let work = Work { launches: way.launches(items, local, null_local), rounds };
        if !is_short_enough(sampler, &work).await? {
            continue;
        }
        let output = sampler.bench.output(&work, items).await?;
        let overran = output.written_beyond > 0 && way != Way::Unguarded;
        if output.written != items || overran || *first_hash.get_or_insert(output.hash) != output.hash {
            return Err(GpuError::WrongOutput(way.name()));
        }
        sampler.report.written_beyond = output.written_beyond;
        works.push((way as u32, work));
        sampler.advance(0.05 * f64::from(way as u32 + 1))?;
    }
    sampler.interleave(works, 21).await?;
    let untimed = Way::ALL.into_iter().filter(|&way| sampler.report.spread_at(way as u32).is_none());
    let untimed: Vec<_> = untimed.map(|way| Point { x: way as u32, samples: Vec::new() }).collect();
    sampler.report.points.extend(untimed);
    Ok(())
}

/// Times ever more of the groups, and gives up before a single launch would stall the screen.
async fn is_short_enough<B: Bench>(sampler: &mut Sampler<'_, B>, work: &Work) -> Result<bool, GpuError> {
    let whole = work.launches[0];
    let mut groups = 1;
    while groups < whole.groups {
        let part = Work { launches: vec![TimedLaunch { groups, ..whole }], rounds: work.rounds };
        let next = whole.groups.min(4 * groups);
        let too_long = |launch_ms: f64| launch_ms * f64::from(next) / f64::from(groups) > 1.5 * SUBMISSION_MS;
        // A second look, since one hiccup should not rule a way out.
        if too_long(sampler.trial(part.clone()).await?.launch_ms) && too_long(sampler.trial(part).await?.launch_ms) {
            return Ok(false);
        }
        groups = next;
    }
    Ok(true)
}
