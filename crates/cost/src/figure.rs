//! Sums and ratios of a profile's counters, as the page, lessons and exercises name them.

use ndrange_findings::{Counter, Profile};
use ndrange_text::{Terms, significant};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
enum Quantity {
    Counter(Counter),
    Items,
    MostItemAccesses,
    /// Over all instructions, with or without a work-item.
    Lanes,
    BusyLanes,
}

impl Quantity {
    fn named(name: &str) -> Option<Self> {
        Some(match name.trim() {
            "items" => Self::Items,
            "mostItemAccesses" => Self::MostItemAccesses,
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
            Self::Lanes => profile.totals[Counter::Instructions] * u64::from(profile.model.width),
            Self::BusyLanes => Self::Lanes.of(profile).saturating_sub(profile.totals[Counter::IdleLanes]),
        }
    }
}

/// A sum, or one sum divided by another: `(globalLoads + globalStores) / items`, with or without the brackets.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Figure {
    above: Vec<Quantity>,
    below: Vec<Quantity>,
}

impl Figure {
    pub fn named(text: &str) -> Option<Self> {
        let sum = |text: &str| {
            let bare = text.trim().strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(text);
            bare.split('+').map(Quantity::named).collect::<Option<Vec<_>>>()
        };
        let (above, below) = text.split_once('/').map_or((text, None), |(above, below)| (above, Some(below)));
        Some(Self { above: sum(above)?, below: below.map_or(Some(Vec::new()), sum)? })
    }

    /// `None` if there is nothing to divide by.
    pub fn of(&self, profile: &Profile) -> Option<f64> {
        let sum = |quantities: &[Quantity]| quantities.iter().map(|quantity| quantity.of(profile)).sum::<u64>() as f64;
        let below = if self.below.is_empty() { 1.0 } else { sum(&self.below) };
        (below > 0.0).then(|| sum(&self.above) / below)
    }
}

/// Three significant digits at most, with no zeros after the point: `4`, `15.5`, `2,048`.
pub fn short(value: f64) -> String {
    let text = significant(value);
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}

type Label = fn(&Terms) -> String;

pub struct SummaryRow {
    label: Label,
    figure: &'static str,
    is_share: bool,
    /// `None` where neither more nor less is plainly better.
    pub is_less_better: Option<bool>,
}

impl SummaryRow {
    pub fn label(&self, terms: &Terms) -> String {
        (self.label)(terms)
    }

    pub fn of(&self, profile: &Profile) -> Option<f64> {
        Figure::named(self.figure)?.of(profile)
    }

    pub fn text(&self, value: f64) -> String {
        if self.is_share { format!("{}%", short(100.0 * value)) } else { short(value) }
    }
}

const fn row(label: Label, figure: &'static str, is_share: bool, is_less_better: Option<bool>) -> SummaryRow {
    SummaryRow { label, figure, is_share, is_less_better }
}

pub const SUMMARY: [SummaryRow; 10] = [
    row(
        |terms| format!("Global accesses for each {}", terms.item),
        "globalLoads + globalStores + globalAtomics / items",
        false,
        Some(true),
    ),
    row(
        |_| "Sectors for each global request".into(),
        "globalLoadSectors + globalStoreSectors / globalLoadRequests + globalStoreRequests",
        false,
        Some(true),
    ),
    row(|_| "Global bytes moved for each byte used".into(), "globalBytesMoved / globalBytesUsed", false, Some(true)),
    row(
        |terms| format!("Extra turns at {}, for each request", terms.local_memory),
        "localLoadConflicts + localStoreConflicts / localLoadRequests + localStoreRequests",
        false,
        Some(true),
    ),
    row(|_| "Lanes that are busy".into(), "busyLanes / lanes", true, Some(false)),
    row(|_| "Branches that diverge".into(), "divergentBranches / branches", true, Some(true)),
    row(|terms| format!("Barriers for each {}", terms.item), "barriers / items", false, None),
    row(
        |_| "Atomics that wait for another lane".into(),
        "contendedAtomics / globalAtomics + localAtomics",
        true,
        Some(true),
    ),
    row(|_| "Float operations for each global byte moved".into(), "floatOperations / globalBytesMoved", false, None),
    row(
        |_| "Integer operations for each global byte moved".into(),
        "integerOperations / globalBytesMoved",
        false,
        None,
    ),
];
