//! What an answer to an exercise is held against.

use ndrange_cost::Figure;
use ndrange_experiment::{Experiment, Language};
use ndrange_findings::Category;
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

/// The part of an exercise that grading needs, for one language.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Rubric {
    pub language: Language,
    /// Each with its arguments, but without a source. There is at least one, and the first is the one that opens.
    pub launches: Vec<Experiment>,
    /// It is empty in a student's copy.
    pub reference: String,
    /// In a student's copy, a packed `Expectation` for each launch.
    pub expected: Vec<String>,
    /// Whether right numbers fail if they did not go through local memory.
    pub needs_local_memory: bool,
    /// The work-item functions that an answer must call.
    pub needs_calls: Vec<String>,
    pub budgets: Vec<Budget>,
    /// How far a float may be off, as a share of the larger of the right value and 1.
    pub tolerance: f64,
    /// The reference's buffers that need not agree element by element, by their names.
    pub loose_buffers: Vec<(String, Likeness)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Likeness {
    /// As for partial sums, which an answer may share out in its own way.
    SameSum,
    /// As for a list that atomics append to.
    AnyOrder,
}

impl Likeness {
    /// As a course writes it after a buffer's name.
    pub fn words(self) -> &'static str {
        match self {
            Self::SameSum => "by its sum",
            Self::AnyOrder => "in any order",
        }
    }
}

impl Rubric {
    pub fn likeness_of(&self, buffer: &str) -> Option<Likeness> {
        self.loose_buffers.iter().find(|(name, _)| name == buffer).map(|(_, likeness)| *likeness)
    }
}

/// The most that an answer may cost, on every launch.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Budget {
    pub figure: Figure,
    /// The figure as the course spells it.
    pub formula: String,
    pub most: f64,
    /// What is wrong with an answer that costs more.
    pub words: String,
}

/// Why an answer fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Reason {
    WrongValue,
    NoLocalMemory,
    MissingCall,
    OverBudget,
    Signature,
    Refused,
    #[strum(disabled)]
    Finding(Category),
}

impl Reason {
    pub fn name(self) -> &'static str {
        match self {
            Self::Finding(category) => category.into(),
            _ => self.into(),
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        name.parse().or_else(|_| name.parse().map(Self::Finding)).ok()
    }
}
