//! Judges a GPU's speed from the times of the reference, a fixed piece of work that runs between the samples.

use ndrange_text::sort_by;
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

/// An H100 looks at its load, and sets its clock, every 200 ms. This spans two such looks.
const SETTLING_MS: f64 = 450.0;
/// A warm-up goes on while a launch gets faster than this share of its best time.
const STILL_GAINING: f64 = 0.97;

/// How the GPU's speed behaved while the samples that count were taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Speed {
    #[default]
    Steady,
    /// Steady, but lower than it was at another time of the same run, or than it would be if it were not shared.
    Slowed,
    /// It never held for long enough.
    Unsteady,
}

impl Speed {
    pub fn key(self) -> &'static str {
        self.into()
    }

    /// What the reader of the times should know.
    pub fn caution(self) -> Option<&'static str> {
        match self {
            Self::Steady => None,
            Self::Slowed => Some(
                "The adapter ran below its best speed, so these times are too long, and may be uneven. It may be hot or busy.",
            ),
            Self::Unsteady => {
                Some("The adapter's speed kept changing, so these times are rough. It may be hot or busy.")
            }
        }
    }
}

/// Follows some work that is run again and again, until it has stopped getting faster.
pub(crate) struct WarmUp {
    pub best_ms: f64,
    last_gain_at: f64,
    deadline: f64,
}

impl WarmUp {
    pub fn new(now_ms: f64, longest_ms: f64) -> Self {
        Self { best_ms: f64::INFINITY, last_gain_at: now_ms, deadline: now_ms + longest_ms }
    }

    pub fn is_over_after(&mut self, launch_ms: f64, now_ms: f64) -> bool {
        if launch_ms < STILL_GAINING * self.best_ms {
            self.best_ms = launch_ms;
            self.last_gain_at = now_ms;
        }
        now_ms > self.deadline.min(self.last_gain_at + SETTLING_MS)
    }
}

/// A range of the reference's times, and so of speeds.
#[derive(Clone, Copy)]
pub(crate) struct Band {
    pub shortest_ms: f64,
    pub longest_ms: f64,
}

impl Band {
    pub fn between(one_ms: f64, other_ms: f64) -> Self {
        Self { shortest_ms: one_ms.min(other_ms), longest_ms: one_ms.max(other_ms) }
    }

    /// `width` is a share of the shortest time.
    fn starting_at(shortest_ms: f64, width: f64) -> Self {
        Self { shortest_ms, longest_ms: shortest_ms * (1.0 + width) }
    }

    pub fn is_within(self, width: f64) -> bool {
        Self::starting_at(self.shortest_ms, width).holds(self)
    }

    pub fn holds(self, other: Self) -> bool {
        self.shortest_ms <= other.shortest_ms && other.longest_ms <= self.longest_ms
    }
}

/// A timing of one point, with the reference's times just before and after it.
pub(crate) struct Sample {
    pub point: usize,
    pub ms: f64,
    pub band: Band,
}

/// For each of so many points, how many of its samples `band` holds.
pub(crate) fn counts_in(band: Band, samples: &[Sample], points: usize) -> Vec<u32> {
    let mut counts = vec![0; points];
    for sample in samples.iter().filter(|sample| band.holds(sample.band)) {
        counts[sample.point] += 1;
    }
    counts
}

pub(crate) fn reaches(counts: &[u32], needed: &[u32]) -> bool {
    counts.iter().zip(needed).all(|(count, needed)| count >= needed)
}

/// The fastest band of this width that holds as many samples of each point as `needed` has for it.
pub(crate) fn fastest_band(samples: &[Sample], needed: &[u32], width: f64) -> Option<Band> {
    let mut starts = Vec::from_iter(samples.iter().map(|sample| sample.band.shortest_ms));
    sort_by(&mut starts, f64::total_cmp);
    starts.dedup();
    let mut bands = starts.into_iter().map(|start| Band::starting_at(start, width));
    bands.find(|&band| reaches(&counts_in(band, samples, needed.len()), needed))
}
