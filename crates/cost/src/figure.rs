//! Sums and ratios of a profile's counters, as the page, lessons and exercises name them.

use ndrange_findings::{Counter, Profile};
use ndrange_text::significant;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
enum Quantity {
    Counter(Counter),
    Items,
    MostItemAccesses,
    MostItemGlobalAccesses,
    /// The lanes of every instruction that a subgroup ran, whether they were busy or idle.
    Lanes,
    BusyLanes,
}

impl Quantity {
    fn named(name: &str) -> Option<Self> {
        Some(match name.trim() {
            "items" => Self::Items,
            "mostItemAccesses" => Self::MostItemAccesses,
            "mostItemGlobalAccesses" => Self::MostItemGlobalAccesses,
            "lanes" => Self::Lanes,
            "busyLanes" => Self::BusyLanes,
            counter => Self::Counter(counter.parse().ok()?),
        })
    }

    fn of(self, profile: &Profile) -> u64 {
        match self {
            Self::Counter(counter) => profile.totals[counter],
            Self::Items => profile.items.into(),
            Self::MostItemAccesses => profile.most_item_accesses,
            Self::MostItemGlobalAccesses => profile.most_item_global_accesses,
            Self::Lanes => profile.totals[Counter::Instructions] * u64::from(profile.model.width),
            Self::BusyLanes => Self::Lanes.of(profile).saturating_sub(profile.totals[Counter::IdleLanes]),
        }
    }
}

/// A sum, or one sum divided by another: `(globalLoads + globalStores) / items`, with or without the brackets.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Figure {
    numerator: Vec<Quantity>,
    /// It is empty for a plain sum.
    denominator: Vec<Quantity>,
}

impl Figure {
    pub fn named(text: &str) -> Option<Self> {
        let Some((numerator, denominator)) = text.split_once('/') else {
            return Some(Self { numerator: read_sum(text)?, denominator: Vec::new() });
        };
        Some(Self { numerator: read_sum(numerator)?, denominator: read_sum(denominator)? })
    }

    /// The counter that it starts with, which says what it is about.
    pub fn first_counter(&self) -> Option<Counter> {
        if let Some(Quantity::Counter(counter)) = self.numerator.first() { Some(*counter) } else { None }
    }

    /// Whether it is about how many lanes are busy.
    pub fn counts_lanes(&self) -> bool {
        matches!(self.numerator.first(), Some(Quantity::BusyLanes | Quantity::Counter(Counter::IdleLanes)))
    }

    /// `None` if there is nothing to divide by.
    pub fn of(&self, profile: &Profile) -> Option<f64> {
        let sum = |quantities: &[Quantity]| quantities.iter().map(|quantity| quantity.of(profile)).sum::<u64>() as f64;
        let denominator = if self.denominator.is_empty() { 1.0 } else { sum(&self.denominator) };
        (denominator > 0.0).then(|| sum(&self.numerator) / denominator)
    }
}

fn read_sum(text: &str) -> Option<Vec<Quantity>> {
    let without_brackets = text.trim().strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(text);
    without_brackets.split('+').map(Quantity::named).collect()
}

/// Three significant digits at most, with no zeros after the point: `4`, `15.5`, `2,048`.
pub fn short(value: f64) -> String {
    let text = significant(value);
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}
