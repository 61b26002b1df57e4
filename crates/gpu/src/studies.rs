//! Runs a timed study on a real device.

use std::rc::Rc;

use ndrange_gpu_work::GpuError;
use ndrange_launch::{Driver, Fit, GroupLimits, Launch, Plan, Range};
use ndrange_measure::{Bench, Measurement, Observer, Study, UnevenSetup, measure_on};
use ndrange_trace::Provenance;

use crate::batches::TimerOptions;
use crate::device::Gpu;
use crate::recorder::Recorder;
use crate::timer::Timer;

/// A group of this size holds a whole subgroup on any adapter.
const WIDEST_SUBGROUP: u64 = 128;

/// Runs one study on a GPU. `limits` may be lower than the adapter's, as a browser's are.
pub async fn measure(
    gpu: Rc<Gpu>,
    (study, uneven): (Study, UnevenSetup),
    limits: GroupLimits,
    options: TimerOptions,
    observer: Observer<'_>,
) -> Result<Measurement, GpuError> {
    let mut timer = Timer::new(gpu.clone(), options).await?;
    let report = Measurement {
        adapter: gpu.adapter.name_for_reports(),
        software: gpu.adapter.software,
        recorded_width: if study == Study::Lanes { recorded_width(gpu).await? } else { None },
        uneven,
        ..Measurement::new(study, timer.clock())
    };
    measure_on(&mut timer, report, limits, observer).await
}

/// The width of the adapter's subgroups, if it lets a shader record that.
async fn recorded_width(gpu: Rc<Gpu>) -> Result<Option<u32>, GpuError> {
    let sizes = [WIDEST_SUBGROUP, 1, 1];
    let launch = Launch {
        dim: 1,
        global: sizes,
        local: Some(sizes),
        offset: [0; 3],
        fit: Fit::Exact,
        non_uniform: false,
        driver: Driver::Nvidia,
    };
    let Ok(plan) = Plan::new(&launch, &gpu.adapter.limits.group) else { return Ok(None) };
    let Ok(range) = Range::new(&plan) else { return Ok(None) };
    let trace = Recorder::new(gpu).record(&range, false, &|_| true).await?;
    if trace.subgroup_provenance() != Provenance::Recorded {
        return Ok(None);
    }
    Ok(trace.item_at([0; 3]).map(|item| item.record.lane.width))
}
