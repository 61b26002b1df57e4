//! Kernels that were timed together, and what may be concluded from that.

use ndrange_launch::Sizes;
use ndrange_measure::{Comparison, KernelTimes, Spread, compare};
use ndrange_text::{duration, significant};
use serde::{Deserialize, Serialize};

/// A launch that takes less than so many empty ones mostly shows what launching costs.
const EMPTY_LAUNCHES: f64 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// The kernel beside its baseline and a copy.
    Time,
    /// The kernel under every local size.
    Sweep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Role {
    Own,
    Baseline,
    /// A plain copy of as many bytes as the visitor's kernel touches.
    Copy,
    /// One work-item that does next to nothing.
    Empty,
    /// The visitor's kernel in groups of this shape.
    LocalSize(Sizes),
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Entry {
    pub role: Role,
    /// Those of the buffers that it reads, and of those that it writes.
    pub bytes: u64,
    /// Whether its shader has the page's bounds checks.
    pub is_guarded: bool,
    pub is_restored: bool,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Timing {
    /// The global size.
    pub size: Vec<u64>,
    /// One for each variant in `times`.
    pub entries: Vec<Entry>,
    /// The local sizes that could not be tried, and why.
    pub refused: Vec<(Sizes, String)>,
    /// What the NULL model picks.
    pub null_local: Option<Sizes>,
    /// `None` until the GPU has had its turn.
    pub times: Option<KernelTimes>,
    /// Where a stored run comes from.
    pub source: Option<String>,
}

impl Timing {
    pub fn spread_of(&self, role: Role) -> Option<Spread> {
        self.times.as_ref()?.spread_of(self.entries.iter().position(|entry| entry.role == role)?)
    }

    pub fn gigabytes_a_second(&self, role: Role) -> Option<f64> {
        let bytes = self.entries.iter().find(|entry| entry.role == role)?.bytes;
        Some(bytes as f64 / 1e6 / self.spread_of(role).filter(|spread| spread.median > 0.0)?.median)
    }

    pub fn is_too_small(&self) -> bool {
        self.spread_of(Role::Own)
            .zip(self.spread_of(Role::Empty))
            .is_some_and(|(own, empty)| own.median < EMPTY_LAUNCHES * empty.median)
    }

    /// The ratio is the baseline's time over the visitor's.
    pub fn against_baseline(&self) -> Option<Comparison> {
        Some(compare(self.spread_of(Role::Baseline)?, self.spread_of(Role::Own)?))
    }

    /// The words to stress, and the rest of their sentence without its full stop.
    pub fn headline(&self) -> (String, &'static str) {
        match (self.spread_of(Role::Own), self.against_baseline()) {
            (None, _) => ("Too slow to time:".into(), "one launch would stall the screen. Try a smaller one"),
            _ if self.is_too_small() => ("Too small to time:".into(), "this takes hardly longer than an empty launch"),
            (_, Some(Comparison::Ratio(ratio))) if ratio > 1.0 => {
                (format!("{}× as fast", significant(ratio)), "as the baseline")
            }
            (_, Some(Comparison::Ratio(ratio))) => {
                (format!("{}× as slow", significant(1.0 / ratio)), "as the baseline")
            }
            (_, Some(Comparison::TooClose)) => ("Too close to call".into(), "against the baseline"),
            (Some(own), None) => (duration(own.median), "for one launch"),
        }
    }

    /// What was timed, and how.
    pub fn method(&self) -> String {
        let Some(times) = &self.times else { return String::new() };
        let samples = times.points.iter().map(|point| point.samples.len()).max().unwrap_or(0);
        let checks = match self.entries.iter().any(|entry| entry.is_guarded) {
            true => "The times include the page's bounds checks.",
            false => "A checked run stayed in bounds, so the page's bounds checks were left out.",
        };
        let restored = self.entries.iter().any(|entry| entry.is_restored).then_some(
            " Buffers that are changed in place were restored for each launch, and that time was taken off.",
        );
        format!(
            "On {}, after a warm-up. {}. Each time is the median of up to {samples} batches, taken in mixed order. {checks}{}",
            times.adapter,
            times.clock.description(),
            restored.unwrap_or_default()
        )
    }
}
