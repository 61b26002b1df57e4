//! Where an argument's entry is kept: with its launch, or among the buffers that a sequence shares.

use ndrange_experiment::{Experiment, Spec};
use ndrange_protocol::Report;

#[derive(Clone, PartialEq)]
pub enum Slot {
    /// Its place in `args`, and the number of parameters.
    Argument(usize, usize),
    /// Its name in `buffers`.
    Shared(String),
}

impl Slot {
    pub fn of(experiment: &Experiment, report: &Report, place: usize) -> Self {
        let typed = experiment.typed_arguments().into_iter().nth(place).flatten();
        let joined = report
            .sequence
            .as_ref()
            .and_then(|sequence| Some(sequence.buffers[(*sequence.named.get(place)?)?].name.clone()));
        match typed.map_or(joined, |typed| typed.shared_name().map(String::from)) {
            Some(name) => Self::Shared(name),
            None => Self::Argument(place, report.parameters.len()),
        }
    }

    /// `None` for a guess.
    pub fn typed(&self, experiment: &Experiment) -> Option<Spec> {
        match self {
            Self::Argument(place, _) => experiment.typed_arguments().into_iter().nth(*place).flatten(),
            Self::Shared(name) => experiment.typed_buffers().remove(name).flatten(),
        }
    }

    pub fn set(&self, experiment: &mut Experiment, spec: Option<Spec>) {
        match *self {
            Self::Shared(ref name) => experiment.set_buffer(name, spec),
            Self::Argument(place, count) => {
                let mut entries = experiment.typed_arguments();
                entries.resize(count, None);
                entries[place] = spec;
                experiment.set_arguments(&entries);
            }
        }
    }
}
