//! Runs the study that a report names, and once more if it shows nothing clearly.

use ndrange_gpu_work::GpuError;
use ndrange_launch::GroupLimits;

use crate::bench::Bench;
use crate::measurement::{Measurement, Study};
use crate::sampler::{Sampled, Sampler};
use crate::{lanes, uneven, waves};

/// No study uses larger groups, even where a device allows them.
const WIDEST_GROUP: u64 = 1024;

/// Sees the report after each sample, and cancels by returning false.
pub type Observer<'a> = &'a dyn Fn(&Measurement) -> bool;

/// Fills in `blank`, which names the study.
pub async fn measure_on(
    bench: &mut impl Bench,
    blank: Measurement,
    limits: GroupLimits,
    observer: Observer<'_>,
) -> Result<Measurement, GpuError> {
    let show = |sampled: &Sampled| observer(&filled(&blank, sampled));
    let mut sampler = Sampler::warmed_up(bench, blank.software, &show).await?;
    let widest = limits.along(0).min(WIDEST_GROUP) as u32;
    loop {
        let mut report = blank.clone();
        match report.study {
            Study::Waves => waves::run(&mut sampler, &mut report, widest).await?,
            Study::Lanes => lanes::run(&mut sampler, &mut report, widest).await?,
            Study::Uneven => uneven::run(&mut sampler, &mut report, &limits).await?,
        }
        let report = Measurement { progress: 1.0, ..filled(&report, &sampler.sampled) };
        if report.is_clear() || report.is_retry || !sampler.may_try_again() {
            return Ok(report);
        }
        sampler.start_again();
    }
}

fn filled(report: &Measurement, sampled: &Sampled) -> Measurement {
    Measurement {
        points: sampled.points.clone(),
        progress: sampled.progress,
        is_retry: sampled.is_retry,
        ..report.clone()
    }
}
