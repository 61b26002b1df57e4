//! What a pasted text was read as.

use ndrange_experiment::{Experiment, Key, Language};
use ndrange_launch::write_sizes;
use ndrange_text::shape;
use serde::{Deserialize, Serialize};

/// A row quotes no more of the text than this.
const MOST_QUOTED_CHARACTERS: usize = 80;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub enum PastedKind {
    /// The text is a kernel and nothing more.
    BareKernel,
    /// Settings that were picked out of a longer text, which may include a kernel.
    #[default]
    Settings,
}

/// One launch, device or kernel that a text describes.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Pasted {
    pub kind: PastedKind,
    pub title: String,
    /// Each thing, the text that gave it, and its value.
    pub rows: Vec<[String; 3]>,
    /// The experiment's keys to set.
    pub keys: Vec<(String, String)>,
    /// What the text does not settle, in sentences.
    pub unresolved: Vec<String>,
    /// The names whose values would settle it.
    pub unknown: Vec<String>,
    /// The names whose values could be others, depending on how the program is built or run.
    pub assumed: Vec<String>,
    /// Whether the same call can make further launches, with other sizes.
    pub runs_again: bool,
}

impl Pasted {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    pub fn bare_kernel(language: Language) -> Self {
        let title = match language {
            Language::OpenCl => "An OpenCL kernel",
            Language::Cuda => "A CUDA kernel",
            Language::Wgsl => "A WGSL shader",
        };
        Self { kind: PastedKind::BareKernel, ..Self::new(title) }
    }

    /// Its keys, as an experiment.
    pub fn experiment(&self) -> Experiment {
        Experiment::from_pairs(self.keys.clone())
    }

    /// Whether it has a kernel that is only a part of the text, as in host code.
    pub fn has_embedded_kernel(&self) -> bool {
        self.kind == PastedKind::Settings && self.keys.iter().any(|(key, _)| key == Key::Source.name())
    }

    pub fn set(&mut self, key: Key, value: impl Into<String>) {
        self.keys.retain(|(name, _)| name != key.name());
        self.keys.push((key.name().into(), value.into()));
    }

    /// Sets the key, and adds a row for it. An empty list of sizes stands for NULL.
    pub fn set_sizes(&mut self, key: Key, written: &str, sizes: &[u64]) {
        self.note(key.name(), written, if sizes.is_empty() { "NULL".into() } else { shape(sizes) });
        self.set(key, write_sizes(sizes));
    }

    /// Adds all that another reading of the same text gives.
    pub fn take_in(&mut self, other: &Self) {
        self.kind = PastedKind::Settings;
        self.title += &format!(". {}", other.title);
        self.rows.extend_from_slice(&other.rows);
        self.keys.extend_from_slice(&other.keys);
        self.unresolved.extend_from_slice(&other.unresolved);
    }

    /// Adds a row, which says that the text `written` gives `what` this value.
    pub fn note(&mut self, what: &str, written: &str, value: String) {
        self.rows.push([what.into(), written.chars().take(MOST_QUOTED_CHARACTERS).collect(), value]);
    }
}
