//! What the figure of a lesson step with a kernel is about. `docs/course-format.md` describes each kind.

use ndrange_source::{File, Line};
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Subject {
    pub kind: SubjectKind,
    /// If there are none, any buffer will do.
    pub buffers: Vec<String>,
    /// The number of a line of the source.
    pub line: Option<u32>,
    /// The buffer and the index that the question asks about.
    pub element: Option<(String, u32)>,
}

/// Courses depend on the names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum SubjectKind {
    Accesses,
    Values,
    #[strum(serialize = "load sectors")]
    LoadSectors,
    #[strum(serialize = "store sectors")]
    StoreSectors,
    #[strum(serialize = "load banks")]
    LoadBanks,
    #[strum(serialize = "store banks")]
    StoreBanks,
    Loads,
    Atomics,
    Branches,
    Phases,
    Lanes,
}

impl Subject {
    pub fn covers_buffer(&self, name: &str) -> bool {
        self.buffers.is_empty() || self.buffers.iter().any(|buffer| buffer == name)
    }

    pub fn covers_line(&self, line: Line) -> bool {
        self.line.is_none_or(|number| line.number_in(File::Main) == Some(number))
    }
}
