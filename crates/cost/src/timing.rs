//! Kernels that were timed together, and what may be concluded from that.

use ndrange_gpu_work::Emulated;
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
    /// The visitor's kernel. Stored timings call it `Own`.
    #[serde(rename = "Own")]
    Kernel,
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
    /// The size of the buffers that it reads, plus that of those that it writes.
    pub bytes: u64,
    /// As the model counts them.
    #[serde(default)]
    pub float_operations: u64,
    /// Whether its shader has the page's bounds checks.
    pub is_guarded: bool,
    /// Whether its buffers are put back as they were before each launch.
    pub is_restored: bool,
    #[serde(default)]
    pub emulated: Vec<Emulated>,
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
        let parts = self.entries.iter().enumerate().filter(move |(_, entry)| entry.role == role);
        parts.map(|(variant, entry)| (entry, self.times.as_ref().and_then(|times| times.spread_of(variant))))
    }

    /// For a sequence, it is the sum over the launches of one round. `None` unless each of them has a time.
    pub fn spread_of(&self, role: Role) -> Option<Spread> {
        let mut spreads = self.parts_of(role).map(|(_, spread)| spread);
        let mut sum = spreads.next()??;
        for spread in spreads {
            sum = sum + spread?;
        }
        Some(sum)
    }

    pub fn gigabytes_a_second(&self, role: Role) -> Option<f64> {
        self.billions_a_second(role, |entry| entry.bytes)
    }

    /// `None` for a kernel that does no arithmetic on floats.
    pub fn gigaflops(&self, role: Role) -> Option<f64> {
        self.billions_a_second(role, |entry| entry.float_operations).filter(|&rate| rate > 0.0)
    }

    fn billions_a_second(&self, role: Role, count_in: fn(&Entry) -> u64) -> Option<f64> {
        let count: u64 = self.parts_of(role).map(|(entry, _)| count_in(entry)).sum();
        let milliseconds = self.spread_of(role)?.median;
        // A million in a millisecond is a billion in a second.
        (milliseconds > 0.0).then(|| count as f64 / 1e6 / milliseconds)
    }

    /// How many launches the visitor's time is the sum of.
    fn launch_count(&self) -> usize {
        self.parts_of(Role::Kernel).count()
    }

    pub fn is_too_small(&self) -> bool {
        let Some(kernel) = self.spread_of(Role::Kernel) else { return false };
        let Some(empty) = self.spread_of(Role::Empty) else { return false };
        kernel.median < EMPTY_LAUNCHES * empty.median * self.launch_count() as f64
    }

    /// The ratio is the baseline's time over the visitor's.
    pub fn against_baseline(&self) -> Option<Comparison> {
        Some(compare(self.spread_of(Role::Baseline)?, self.spread_of(Role::Kernel)?))
    }

    /// The words to stress, and the rest of their sentence without its full stop.
    pub fn headline(&self) -> (String, &'static str) {
        let Some(time) = self.spread_of(Role::Kernel) else {
            return ("Too slow to time:".into(), "one launch would stall the screen. Try a smaller one");
        };
        if self.is_too_small() {
            return ("Too small to time:".into(), "this takes hardly longer than an empty launch");
        }
        match self.against_baseline() {
            Some(Comparison::Ratio(ratio)) if ratio > 1.0 => {
                (format!("{}× as fast", significant(ratio)), "as the baseline")
            }
            Some(Comparison::Ratio(ratio)) => (format!("{}× as slow", significant(1.0 / ratio)), "as the baseline"),
            Some(Comparison::TooClose) => ("Too close to call".into(), "against the baseline"),
            None if self.launch_count() > 1 => (duration(time.median), "for one round, as the sum of its launches"),
            None => (duration(time.median), "for one launch"),
        }
    }

    /// A sentence on what the times include that a card would not need to do. `None` if there is nothing.
    pub fn emulation(&self) -> Option<String> {
        let mut all = Vec::new();
        for emulated in self.entries.iter().flat_map(|entry| &entry.emulated) {
            if !all.contains(&emulated.words()) {
                all.push(emulated.words());
            }
        }
        (!all.is_empty())
            .then(|| format!("The time includes emulation, which CUDA or OpenCL would not need: {}.", all.join(", ")))
    }

    /// What was timed, and how.
    pub fn method(&self) -> String {
        let Some(times) = &self.times else { return String::new() };
        let samples = times.points.iter().map(|point| point.samples.len()).max().unwrap_or(0);
        let checks = if self.entries.iter().any(|entry| entry.is_guarded) {
            "The times include the page's bounds checks."
        } else {
            "A checked run stayed in bounds, so the page's bounds checks were left out."
        };
        let adapter = &times.adapter;
        let clock = times.clock.description();
        let mut method = format!(
            "On {adapter}, after a warm-up. {clock}. Each time is the median of up to {samples} batches, taken in mixed order. {checks}"
        );
        if self.gigaflops(Role::Kernel).is_some() {
            method += " The rates divide the model's bytes and float operations by these times.";
        }
        if self.entries.iter().any(|entry| entry.is_restored) {
            method += " Buffers that are changed in place were restored for each launch, and that time was taken off.";
        }
        method
    }
}
