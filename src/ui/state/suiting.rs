//! Gives a kernel that the visitor brings a launch that suits it, for as long as they leave the launch alone.

use leptos::prelude::*;
use ndrange_experiment::{Experiment, Key, Suggestion, View};

use super::lab::Lab;

fn has_launch_of(own: &Experiment, other: &Experiment) -> bool {
    Key::OF_LAUNCH.iter().all(|&key| own.get(key) == other.get(key))
}

impl Lab {
    /// To be called when the visitor has typed or opened a source. A link or a script keeps its own launch.
    pub fn offer_launch(&self) {
        let is_untouched = has_launch_of(&self.experiment.read_untracked(), &Experiment::default());
        self.chosen_launch.update_value(|chosen| *chosen = is_untouched.then(Experiment::default).or(chosen.take()));
    }

    pub(super) fn may_choose_launch(&self) -> bool {
        let experiment = self.experiment.read();
        experiment.view() == View::Code && !experiment.is_sequence() && self.is_chosen_launch(&experiment)
    }

    pub(super) fn is_chosen_launch(&self, experiment: &Experiment) -> bool {
        self.chosen_launch.read_value().as_ref().is_some_and(|chosen| has_launch_of(experiment, chosen))
    }

    /// Says whether that changed the launch.
    pub(super) fn choose_launch(&self, launch: &Suggestion) -> bool {
        let mut chosen = Experiment::default();
        chosen.apply(launch);
        let is_new = !has_launch_of(&self.experiment.read(), &chosen);
        self.chosen_launch.set_value(Some(chosen));
        if is_new {
            self.change(false, |experiment| experiment.apply(launch));
        }
        is_new
    }
}
