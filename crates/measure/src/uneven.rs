//! Four ways to launch a size that the local size does not divide.

use ndrange_gpu_work::GpuError;
use ndrange_launch::GroupLimits;

use crate::bench::{Bench, Job, TimedLaunch, Work};
use crate::curve::Point;
use crate::measurement::Measurement;
use crate::rounds::{Subject, sample_in_rounds};
use crate::sampler::{SUBMISSION_MS, Sampler, Trial};
use crate::ways::{LOCAL_SIZE, UnevenSetup, Way};

const HEAVY_ROUNDS: u32 = 200;
const ROUNDS_OF_SAMPLES: u32 = 21;
/// A way whose launch would take longer is not timed.
const LONGEST_LAUNCH_MS: f64 = 1.5 * SUBMISSION_MS;

pub(super) async fn run<B: Bench>(
    sampler: &mut Sampler<'_, B>,
    report: &mut Measurement,
    limits: &GroupLimits,
) -> Result<(), GpuError> {
    let UnevenSetup { items, heavy, driver } = report.uneven;
    let local = limits.along(0).min(LOCAL_SIZE) as u32;
    let null_local = driver.choose([items.into(), 1, 1], limits, false)[0] as u32;
    let rounds = if heavy { HEAVY_ROUNDS } else { 1 };
    report.held = local;
    report.null_local = null_local;

    let mut subjects = Vec::new();
    let mut first_hash = None;
    for way in Way::ALL {
        let work = Work { launches: way.launches(items, local, null_local), rounds };
        if !is_short_enough(sampler, &work).await? {
            continue;
        }
        let output = sampler.bench.output(&work, items).await?;
        let overran = output.written_beyond > 0 && way != Way::Unguarded;
        let agrees = output.hash == *first_hash.get_or_insert(output.hash);
        if output.written != items || overran || !agrees {
            return Err(GpuError::WrongOutput(way.name()));
        }
        report.written_beyond = output.written_beyond;
        subjects.push(Subject::new(way.x(), Job::Work(work)));
        sampler.keep_busy().await?;
        sampler.advance_a_step()?;
    }
    report.speed = sample_in_rounds(sampler, &subjects, ROUNDS_OF_SAMPLES).await?;
    for way in Way::ALL {
        if subjects.iter().all(|subject| subject.x != way.x()) {
            sampler.sampled.points.push(Point { x: way.x(), samples: Vec::new() });
        }
    }
    Ok(())
}

/// Times ever more of the groups, and gives up before a single launch would stall the screen.
async fn is_short_enough<B: Bench>(sampler: &mut Sampler<'_, B>, work: &Work) -> Result<bool, GpuError> {
    let whole = work.launches[0];
    let mut groups = 1;
    while groups < whole.groups {
        let part = Work { launches: vec![TimedLaunch { groups, ..whole }], rounds: work.rounds };
        let mut trial = Trial::new(Job::Work(part));
        let next = whole.groups.min(4 * groups);
        let is_next_too_long = |launch_ms: f64| launch_ms * f64::from(next) / f64::from(groups) > LONGEST_LAUNCH_MS;
        // It gets a second try, since one hiccup should not rule a way out.
        if is_next_too_long(sampler.sample(&mut trial).await?) && is_next_too_long(sampler.sample(&mut trial).await?) {
            return Ok(false);
        }
        groups = next;
    }
    Ok(true)
}
