//! Runs the study that a report names.

use ndrange_gpu_work::GpuError;
use ndrange_launch::GroupLimits;

use crate::bench::Bench;
use crate::measurement::{Measurement, Study};
use crate::sampler::{Observer, Sampler};
use crate::{lanes, uneven, waves};

/// No study uses larger groups, even where a device allows them.
const WIDEST_GROUP: u64 = 1024;

/// Fills in `report`, which names the study.
pub async fn measure_on(
    bench: &mut impl Bench,
    report: Measurement,
    limits: GroupLimits,
    observer: Observer<'_>,
) -> Result<Measurement, GpuError> {
    let mut sampler = Sampler::new(bench, report, observer);
    let widest = limits.along(0).min(WIDEST_GROUP) as u32;
    match sampler.report.study {
        Study::Waves => waves::run(&mut sampler, widest).await?,
        Study::Lanes => lanes::run(&mut sampler, widest).await?,
        Study::Uneven => uneven::run(&mut sampler, &limits).await?,
    }
    Ok(Measurement { progress: 1.0, ..sampler.report })
}
