//! How well one access or one branch fares.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rating {
    Good,
    Fair,
    Poor,
}

impl Rating {
    pub fn key(self) -> &'static str {
        match self {
            Self::Good => "good",
            Self::Fair => "fair",
            Self::Poor => "poor",
        }
    }
}

/// A rating with its words. It becomes a `CostVerdict` once its label says which buffer it is about.
pub(super) struct Assessment {
    pub rating: Rating,
    pub label: String,
    pub observation: String,
    pub remedy: String,
}
