//! Says in words what a measurement shows, and no more than it shows.

use ndrange_text::{counted, grouped, significant};

use crate::curve::Spread;
use crate::measurement::{Measurement, Study};
use crate::ways::Way;

/// Smaller differences come and go with the GPU's clocks.
const SMALLEST_DIFFERENCE: f64 = 0.05;
/// Nobody would call times close that differ by this factor.
const FAR_APART: f64 = 1.25;
/// Groups that leave lanes of a subgroup idle: half of them, and all but one.
const WASTEFUL_SIZES: [u32; 2] = [16, 33];
/// Those are compared with a group of whole subgroups, which has at least this size.
const SMALLEST_WHOLE_SIZE: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Comparison {
    TooClose,
    /// How many times as long.
    Ratio(f64),
}

/// Calls a difference only if the gap between the medians is wider than both spreads together.
pub fn compare(time: Spread, baseline: Spread) -> Comparison {
    let gap = (time.median - baseline.median).abs();
    if baseline.median > 0.0 && gap > time.width() + baseline.width() && gap > SMALLEST_DIFFERENCE * baseline.median {
        Comparison::Ratio(time.median / baseline.median)
    } else {
        Comparison::TooClose
    }
}

impl Measurement {
    pub fn compare_ways(&self, way: Way, baseline: Way) -> Option<Comparison> {
        Some(compare(self.spread_of_way(way)?, self.spread_of_way(baseline)?))
    }

    /// Whether two ways look far apart, so that only the scatter of their times can keep them from being ranked.
    pub fn is_noisy(&self, way: Way, baseline: Way) -> bool {
        let Some(one) = self.spread_of_way(way) else { return false };
        let Some(other) = self.spread_of_way(baseline) else { return false };
        one.median.max(other.median) > FAR_APART * one.median.min(other.median)
    }

    /// Whether it has found its staircase, or has no comparison that noise hides.
    pub(crate) fn is_clear(&self) -> bool {
        let is_hidden = |way| {
            self.compare_ways(way, Way::Guarded) == Some(Comparison::TooClose) && self.is_noisy(way, Way::Guarded)
        };
        match self.study {
            Study::Waves | Study::Lanes => self.period().is_some(),
            Study::Uneven => !Way::ALL.into_iter().any(is_hidden),
        }
    }

    /// A few sentences; the first is the finding.
    pub fn conclusion(&self) -> Vec<String> {
        let mut sentences = match self.study {
            Study::Waves => self.conclusion_on_waves(),
            Study::Lanes => self.conclusion_on_lanes(),
            Study::Uneven => self.conclusion_on_ways(),
        };
        sentences.extend(self.speed.caution().map(String::from));
        if self.software {
            sentences.push("This is a software adapter, so these times describe a CPU, not a GPU.".into());
        }
        sentences
    }

    /// What was timed, and how.
    pub fn method(&self) -> String {
        let held = match self.study {
            Study::Waves => format!("Groups of {}", grouped(self.held)),
            Study::Lanes => counted(self.held, "group"),
            Study::Uneven => {
                let kernel = if self.uneven.heavy { "heavy" } else { "light" };
                format!("{} of a {kernel} kernel, in groups of {}", counted(self.uneven.items, "item"), self.held)
            }
        };
        let clock = self.clock.description();
        let samples = self.points.iter().map(|point| point.samples.len()).max().unwrap_or(0);
        format!(
            "{held}, on {}. {clock}. Each time is the median of up to {samples}, taken in mixed order, and its thin line spans their middle half.",
            self.adapter
        )
    }

    fn conclusion_on_waves(&self) -> Vec<String> {
        let Some(period) = self.period() else {
            return vec![
                "No clear staircase.".into(),
                "This run gives no estimate of the compute units. Other work on the GPU can blur the steps.".into(),
            ];
        };
        let meaning = if self.software {
            "Here that estimates CPU threads."
        } else {
            "That estimates the compute units. It can be a multiple of them, and vendors count units differently."
        };
        vec![format!("The time steps up every {period} groups: a wave of this kernel holds {period}."), meaning.into()]
    }

    fn conclusion_on_lanes(&self) -> Vec<String> {
        let period = self.period();
        let mut sentences = vec![match period {
            Some(width) => format!("The time steps up every {width} items, which suggests subgroups of {width} lanes."),
            None => "No clear staircase.".into(),
        }];
        sentences.push(match (self.recorded_width, period) {
            (Some(recorded), Some(timed)) if recorded == timed => {
                format!("The recorded subgroups have {recorded} too.")
            }
            (Some(recorded), Some(_)) => {
                format!("The recorder's subgroups had {recorded}; a GPU may choose per kernel.")
            }
            (Some(recorded), None) => format!("The recorded subgroups have {recorded} lanes."),
            (None, _) => "This adapter records no subgroups to compare with.".into(),
        });
        let whole = period.unwrap_or(0).max(SMALLEST_WHOLE_SIZE);
        sentences.extend(WASTEFUL_SIZES.into_iter().filter_map(|local| self.cost_per_item_in_words(local, whole)));
        sentences
    }

    /// Compares groups of `local` items with groups of `whole`. `None` unless both were timed.
    fn cost_per_item_in_words(&self, local: u32, whole: u32) -> Option<String> {
        Some(match compare(self.time_per_item(local)?, self.time_per_item(whole)?) {
            Comparison::Ratio(ratio) => {
                format!("Per item, groups of {local} cost {}× as much as groups of {whole}.", significant(ratio))
            }
            Comparison::TooClose => format!("Per item, groups of {local} and {whole} are too close to call."),
        })
    }

    fn time_per_item(&self, local: u32) -> Option<Spread> {
        let time = self.spread_at(local)?;
        let items = f64::from(local);
        Some(Spread { low: time.low / items, median: time.median / items, high: time.high / items })
    }

    /// `subject` and `other` are what the sentence calls `way` and `baseline`.
    fn comparison_in_words(&self, subject: &str, way: Way, other: &str, baseline: Way) -> String {
        match self.compare_ways(way, baseline) {
            Some(Comparison::Ratio(ratio)) => format!("{subject} takes {}× as long as {other}.", significant(ratio)),
            Some(Comparison::TooClose) if self.is_noisy(way, baseline) => {
                format!("{subject} against {other} is too noisy to call.")
            }
            Some(Comparison::TooClose) => format!("{subject} against {other} is too close to call."),
            None => format!("{subject} was not compared: one launch would take over 100 ms."),
        }
    }

    fn conclusion_on_ways(&self) -> Vec<String> {
        if self.spread_of_way(Way::Guarded).is_none() {
            return vec![
                "One launch would keep this adapter busy for over 100 ms.".into(),
                "Try a smaller size or the light kernel.".into(),
            ];
        }
        let null =
            format!("NULL, for which the {} model picks groups of {},", self.uneven.driver.name(), self.null_local);
        let items = self.uneven.items;
        let outputs = match self.written_beyond {
            0 => format!("{} divides {}, so there is nothing to pad.", self.held, grouped(items)),
            beyond => format!("Without its guard the kernel also wrote {} past the end.", counted(beyond, "element")),
        };
        let split = if items < self.held || items.is_multiple_of(self.held) {
            "Splitting, here one launch,"
        } else {
            "Splitting"
        };
        vec![
            self.comparison_in_words(&null, Way::Null, "pad and guard", Way::Guarded),
            self.comparison_in_words(split, Way::Split, "pad and guard", Way::Guarded),
            self.comparison_in_words("The guarded launch", Way::Guarded, "the unguarded one", Way::Unguarded),
            format!("Before timing, these ways were seen to give the same output. {outputs}"),
        ]
    }
}
