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
    /// Each launch of a sequence has an entry, and they share their role.
    pub role: Role,
    #[serde(default)]
    pub kernel: String,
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
    /// The entries with this role, each with its time.
    pub fn parts_of(&self, role: Role) -> impl Iterator<Item = (&Entry, Option<Spread>)> {
        let own = self.entries.iter().enumerate().filter(move |(_, entry)| entry.role == role);
        own.map(|(place, entry)| (entry, self.times.as_ref().and_then(|times| times.spread_of(place))))
    }

    /// Of a sequence, the sum over the launches of one round.
    pub fn spread_of(&self, role: Role) -> Option<Spread> {
        self.parts_of(role).map(|(_, spread)| spread).reduce(|sum, next| Some(sum? + next?))?
    }

    pub fn gigabytes_a_second(&self, role: Role) -> Option<f64> {
        let bytes: u64 = self.parts_of(role).map(|(entry, _)| entry.bytes).sum();
        Some(bytes as f64 / 1e6 / self.spread_of(role).filter(|spread| spread.median > 0.0)?.median)
    }

    pub fn is_too_small(&self) -> bool {
        self.spread_of(Role::Own).zip(self.spread_of(Role::Empty)).is_some_and(|(own, empty)| {
            own.median < EMPTY_LAUNCHES * empty.median * self.parts_of(Role::Own).count() as f64
        })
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
            (Some(own), None) if self.parts_of(Role::Own).count() > 1 => {
                (duration(own.median), "for one round, as the sum of its launches")
            }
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
