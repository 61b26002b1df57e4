//! What a study has measured.

use strum::IntoStaticStr;

use crate::bench::Clock;
use crate::curve::{Point, Spread};
use crate::speed::Speed;
use crate::staircase::period;
use crate::ways::{UnevenSetup, Way};

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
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

    pub fn named(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|study| study.key() == key)
    }

    pub fn key(self) -> &'static str {
        self.into()
    }
}

/// What a study has measured so far. Conclusions are drawn from it, never stored in it.
#[derive(Clone, Debug, PartialEq)]
pub struct Measurement {
    pub study: Study,
    pub adapter: String,
    pub software: bool,
    pub clock: Clock,
    /// For `Uneven`, x is the index in `Way::ALL`, and a way too slow to time has no samples.
    pub points: Vec<Point>,
    /// The local size (`Waves`, `Uneven`) or the number of groups (`Lanes`) that was held fixed.
    pub held: u32,
    /// The lanes in a subgroup, as the adapter itself reports them.
    pub recorded_width: Option<u32>,
    pub uneven: UnevenSetup,
    /// The NULL model's local size.
    pub null_local: u32,
    /// Elements that the unguarded launch wrote past the wanted size.
    pub written_beyond: u32,
    pub speed: Speed,
    /// Whether the study has started again, having shown nothing clearly.
    pub is_retry: bool,
    /// From 0 to 1; exactly 1 once finished.
    pub progress: f64,
    /// Where a stored run comes from.
    pub source: Option<String>,
}

impl Measurement {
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
            speed: Speed::Steady,
            is_retry: false,
            progress: 0.0,
            source: None,
        }
    }

    pub fn is_finished(&self) -> bool {
        self.progress == 1.0
    }

    /// Groups per wave, or lanes per subgroup; `None` unless the finished curve is clearly a staircase.
    pub fn period(&self) -> Option<u32> {
        if !self.is_finished() || self.study == Study::Uneven {
            return None;
        }
        period(&self.points)
    }

    pub(crate) fn spread_of_way(&self, way: Way) -> Option<Spread> {
        self.spread_at(way.x())
    }

    pub fn spread_at(&self, x: u32) -> Option<Spread> {
        self.points.iter().find(|point| point.x == x)?.spread()
    }
}
