//! The figures that sum up a kernel's cost, as the rows of a table.

use ndrange_findings::Profile;
use ndrange_text::Terms;

use crate::figure::{Figure, short};

pub struct SummaryRow {
    label: fn(&Terms) -> String,
    figure: &'static str,
    /// A share is shown as a percentage.
    is_share: bool,
    /// Whether 0 is a result that is worth a row.
    pub shows_zero: bool,
}

/// A total that differs from the baseline's by less than this share counts as the same.
const LEAST_CHANGE: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Better,
    Worse,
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

/// How each of `TOTALS` has changed against a baseline that does the same job.
///
/// A total that rises while another falls is a trade, as tiling is, and only a timing can say whether it pays.
pub fn changes(profile: &Profile, baseline: &Profile) -> [Option<Change>; TOTALS.len()] {
    let changes = TOTALS.each_ref().map(|row| {
        let now = row.of(profile)?;
        let before = row.of(baseline)?;
        let is_plain = (now - before).abs() > LEAST_CHANGE * before;
        is_plain.then_some(if now < before { Change::Better } else { Change::Worse })
    });
    let has_a_gain = changes.contains(&Some(Change::Better));
    changes.map(|change| change.filter(|&change| change == Change::Better || !has_a_gain))
}

const fn total(label: fn(&Terms) -> String, figure: &'static str) -> SummaryRow {
    SummaryRow { label, figure, is_share: false, shows_zero: false }
}

/// The work of the whole launch. Less of each is better, however it is shared among the work-items.
pub const TOTALS: [SummaryRow; 5] = [
    total(|_| "Global bytes moved".into(), "globalBytesMoved"),
    total(|_| "Global requests".into(), "globalLoadRequests + globalStoreRequests"),
    total(
        |terms| format!("Turns at {}", terms.local_memory),
        "localLoadRequests + localStoreRequests + localLoadConflicts + localStoreConflicts",
    ),
    total(|_| "Turns of atomics".into(), "atomicRequests + contendedAtomics"),
    total(|terms| format!("Instructions of {}s", terms.subgroup), "instructions"),
];

/// They explain the totals. A faster kernel may raise any of them, as by giving each item more work.
pub const RATIOS: [SummaryRow; 10] = [
    SummaryRow {
        label: |terms| format!("Global accesses for each {}", terms.item),
        figure: "(globalLoads + globalStores + globalAtomics) / items",
        is_share: false,
        shows_zero: true,
    },
    SummaryRow {
        label: |_| "Sectors for each global request".into(),
        figure: "(globalLoadSectors + globalStoreSectors) / (globalLoadRequests + globalStoreRequests)",
        is_share: false,
        shows_zero: true,
    },
    SummaryRow {
        label: |_| "Global bytes moved for each byte used".into(),
        figure: "globalBytesMoved / globalBytesUsed",
        is_share: false,
        shows_zero: true,
    },
    SummaryRow {
        label: |terms| format!("Extra turns at {}, for each request", terms.local_memory),
        figure: "(localLoadConflicts + localStoreConflicts) / (localLoadRequests + localStoreRequests)",
        is_share: false,
        shows_zero: true,
    },
    SummaryRow {
        label: |_| "Lanes that are busy".into(),
        figure: "busyLanes / lanes",
        is_share: true,
        shows_zero: true,
    },
    SummaryRow {
        label: |_| "Branches that diverge".into(),
        figure: "divergentBranches / branches",
        is_share: true,
        shows_zero: true,
    },
    SummaryRow {
        label: |terms| format!("Barriers for each {}", terms.item),
        figure: "barriers / items",
        is_share: false,
        shows_zero: false,
    },
    SummaryRow {
        label: |_| "Atomics that wait for another lane".into(),
        figure: "contendedAtomics / (globalAtomics + localAtomics)",
        is_share: true,
        shows_zero: true,
    },
    SummaryRow {
        label: |_| "Float operations for each global byte moved".into(),
        figure: "floatOperations / globalBytesMoved",
        is_share: false,
        shows_zero: false,
    },
    SummaryRow {
        label: |_| "Integer operations for each global byte moved".into(),
        figure: "integerOperations / globalBytesMoved",
        is_share: false,
        shows_zero: false,
    },
];
