//! The figures that sum up a kernel's cost, as the rows of a table.

use ndrange_findings::Profile;
use ndrange_text::Terms;

use crate::figure::{Figure, short};

pub struct SummaryRow {
    label: fn(&Terms) -> String,
    figure: &'static str,
    /// A share is shown as a percentage.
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

pub const SUMMARY: [SummaryRow; 10] = [
    SummaryRow {
        label: |terms| format!("Global accesses for each {}", terms.item),
        figure: "(globalLoads + globalStores + globalAtomics) / items",
        is_share: false,
        is_less_better: Some(true),
    },
    SummaryRow {
        label: |_| "Sectors for each global request".into(),
        figure: "(globalLoadSectors + globalStoreSectors) / (globalLoadRequests + globalStoreRequests)",
        is_share: false,
        is_less_better: Some(true),
    },
    SummaryRow {
        label: |_| "Global bytes moved for each byte used".into(),
        figure: "globalBytesMoved / globalBytesUsed",
        is_share: false,
        is_less_better: Some(true),
    },
    SummaryRow {
        label: |terms| format!("Extra turns at {}, for each request", terms.local_memory),
        figure: "(localLoadConflicts + localStoreConflicts) / (localLoadRequests + localStoreRequests)",
        is_share: false,
        is_less_better: Some(true),
    },
    SummaryRow {
        label: |_| "Lanes that are busy".into(),
        figure: "busyLanes / lanes",
        is_share: true,
        is_less_better: Some(false),
    },
    SummaryRow {
        label: |_| "Branches that diverge".into(),
        figure: "divergentBranches / branches",
        is_share: true,
        is_less_better: Some(true),
    },
    SummaryRow {
        label: |terms| format!("Barriers for each {}", terms.item),
        figure: "barriers / items",
        is_share: false,
        is_less_better: None,
    },
    SummaryRow {
        label: |_| "Atomics that wait for another lane".into(),
        figure: "contendedAtomics / (globalAtomics + localAtomics)",
        is_share: true,
        is_less_better: Some(true),
    },
    SummaryRow {
        label: |_| "Float operations for each global byte moved".into(),
        figure: "floatOperations / globalBytesMoved",
        is_share: false,
        is_less_better: None,
    },
    SummaryRow {
        label: |_| "Integer operations for each global byte moved".into(),
        figure: "integerOperations / globalBytesMoved",
        is_share: false,
        is_less_better: None,
    },
];
