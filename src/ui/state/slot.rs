//! Where an argument's entry is kept: with its launch, or among the buffers that a sequence shares.

use ndrange_experiment::{Experiment, Spec};
use ndrange_protocol::Report;

#[derive(Clone, PartialEq)]
pub enum Slot {
    /// Its index in `args`, and the number of parameters.
    Argument { index: usize, count: usize },
    /// Its name in `buffers`.
    Shared(String),
}

impl Slot {
    pub fn of(experiment: &Experiment, report: &Report, index: usize) -> Self {
        let typed = experiment.typed_arguments().into_iter().nth(index).flatten();
        let shared_name = match (typed, &report.sequence) {
            (Some(typed), _) => typed.shared_name().map(String::from),
            // The engine may have joined a guess to a shared buffer.
            (None, Some(sequence)) => {
                let buffer = sequence.named.get(index).copied().flatten();
                buffer.map(|buffer| sequence.buffers[buffer].name.clone())
            }
            (None, None) => None,
        };
        shared_name.map_or(Self::Argument { index, count: report.parameters.len() }, Self::Shared)
    }

    /// `None` for a guess.
    pub fn typed(&self, experiment: &Experiment) -> Option<Spec> {
        match self {
            Self::Argument { index, .. } => experiment.typed_arguments().into_iter().nth(*index).flatten(),
            Self::Shared(name) => experiment.typed_buffers().remove(name).flatten(),
        }
    }

    pub fn set(&self, experiment: &mut Experiment, spec: Option<Spec>) {
        match *self {
            Self::Shared(ref name) => experiment.set_buffer(name, spec),
            Self::Argument { index, count } => {
                let mut entries = experiment.typed_arguments();
                entries.resize(count, None);
                entries[index] = spec;
                experiment.set_arguments(&entries);
            }
        }
    }
}
