//! The timed experiments and their statistics. The same code natively and on the web; knows nothing of the page.

mod conclusion;
mod curve;
mod lanes;
mod sampler;
mod staircase;
mod stored;
mod uneven;
mod waves;

pub use conclusion::{Comparison, compare};
pub use curve::{Point, Spread};
pub use sampler::Observer;
pub use staircase::period;
pub use uneven::{MAX_UNEVEN_ITEMS, UnevenSetup, Way};

use std::rc::Rc;

use crate::gpu::{Bench, Clock, Gpu, GpuError, Recorder, Timer, TimerOptions};
use crate::launch::{Driver, Fit, GroupLimits, Launch, Plan, Range};
use crate::trace::Truth;
use sampler::Sampler;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Study {
    /// Time against the number of groups.
    Waves,
    /// Time against the local size.
    Lanes,
    /// Four ways to launch a size that does not divide.
    Uneven,
}

impl Study {
    pub const ALL: [Self; 3] = [Self::Waves, Self::Lanes, Self::Uneven];

    pub fn key(self) -> &'static str {
        match self {
            Self::Waves => "waves",
            Self::Lanes => "lanes",
            Self::Uneven => "uneven",
        }
    }
}

/// What a study has measured so far. Conclusions are drawn from it, never stored in it.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    pub study: Study,
    pub adapter: String,
    pub software: bool,
    pub clock: Clock,
    /// For `Uneven`, x is the place in `Way::ALL`, and a way too slow to time has no samples.
    pub points: Vec<Point>,
    /// The local size (`Waves`, `Uneven`) or the number of groups (`Lanes`) that was held fixed.
    pub held: u32,
    pub recorded_width: Option<u32>,
    pub uneven: UnevenSetup,
    /// The NULL model's local size.
    pub null_local: u32,
    /// Elements that the unguarded launch wrote past the wanted size.
    pub written_beyond: u32,
    /// From 0 to 1; exactly 1 once finished.
    pub progress: f64,
    /// Where a stored run comes from.
    pub source: Option<String>,
}

impl Report {
    pub fn new(study: Study, clock: Clock) -> Self {
        Self {
            study,
            adapter: String::new(),
            software: false,
            clock,
            points: Vec::new(),
            held: 0,
            recorded_width: None,
            uneven: UnevenSetup::default(),
            null_local: 0,
            written_beyond: 0,
            progress: 0.0,
            source: None,
        }
    }

    pub fn is_finished(&self) -> bool {
        self.progress == 1.0
    }

    /// Groups per wave, or lanes per subgroup; `None` unless the finished curve is clearly a staircase.
    pub fn period(&self) -> Option<u32> {
        (self.is_finished() && self.study != Study::Uneven).then(|| period(&self.points))?
    }

    pub fn spread_at(&self, x: u32) -> Option<Spread> {
        self.points.iter().find(|point| point.x == x)?.spread()
    }
}

/// Runs one study on a GPU. `limits` may be lower than the adapter's, as a browser's are.
pub async fn measure(
    gpu: Rc<Gpu>,
    (study, uneven): (Study, UnevenSetup),
    limits: GroupLimits,
    options: TimerOptions,
    observer: Observer<'_>,
) -> Result<Report, GpuError> {
    let mut timer = Timer::new(gpu.clone(), options).await?;
    let report = Report {
        adapter: gpu.adapter.name.clone().unwrap_or_else(|| "an unnamed adapter".into()),
        software: gpu.adapter.software,
        recorded_width: if study == Study::Lanes { recorded_width(gpu).await? } else { None },
        uneven,
        ..Report::new(study, timer.clock())
    };
    measure_on(&mut timer, report, limits, observer).await
}

/// Fills in `report`, which names the study.
pub async fn measure_on(
    bench: &mut impl Bench,
    report: Report,
    limits: GroupLimits,
    observer: Observer<'_>,
) -> Result<Report, GpuError> {
    let mut sampler = Sampler::new(bench, report, observer);
    let widest = limits.along(0).min(1024) as u32;
    match sampler.report.study {
        Study::Waves => waves::run(&mut sampler, widest).await?,
        Study::Lanes => lanes::run(&mut sampler, widest).await?,
        Study::Uneven => uneven::run(&mut sampler, &limits).await?,
    }
    Ok(Report { progress: 1.0, ..sampler.report })
}

async fn recorded_width(gpu: Rc<Gpu>) -> Result<Option<u32>, GpuError> {
    let sizes = [128, 1, 1];
    let launch = Launch {
        dim: 1,
        global: sizes,
        local: Some(sizes),
        offset: [0; 3],
        fit: Fit::Exact,
        non_uniform: false,
        driver: Driver::Nvidia,
    };
    let Some(range) = Plan::new(&launch, &gpu.adapter.limits.group).ok().and_then(|plan| Range::new(&plan).ok()) else {
        return Ok(None);
    };
    let trace = Recorder::new(gpu).record(&range, false, &|_| true).await?;
    Ok(trace.item_at([0; 3]).filter(|_| trace.subgroup_truth() == Truth::Recorded).map(|item| item.record.lane.width))
}
