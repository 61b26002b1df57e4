//! Guesses a launch for a kernel that the visitor brings, for as long as they leave the launch alone.

use leptos::prelude::*;
use ndrange_experiment::{Experiment, Key, Suggestion, View};

use super::current_experiment::CurrentExperiment;

pub struct LaunchGuess {
    current: &'static CurrentExperiment,
    /// The launch that the page last guessed. It is `None` unless the page may guess again.
    last: StoredValue<Option<Experiment>>,
}

fn have_same_launch(one: &Experiment, other: &Experiment) -> bool {
    Key::OF_LAUNCH.iter().all(|&key| one.get(key) == other.get(key))
}

impl LaunchGuess {
    pub fn new(current: &'static CurrentExperiment) -> Self {
        Self { current, last: StoredValue::new(None) }
    }

    /// To be called when the visitor has typed or opened a source. A link or a script keeps its own launch.
    pub fn allow(&self) {
        if have_same_launch(&self.current.experiment.read_untracked(), &Experiment::default()) {
            self.remember(Experiment::default());
        }
    }

    pub fn forget(&self) {
        self.last.set_value(None);
    }

    /// Takes this launch for the page's guess.
    pub fn remember(&self, launch: Experiment) {
        self.last.set_value(Some(launch));
    }

    pub fn is_wanted(&self) -> bool {
        let experiment = self.current.experiment.read();
        experiment.view() == View::Code && !experiment.is_sequence() && self.is_launch_of(&experiment)
    }

    pub fn is_launch_of(&self, experiment: &Experiment) -> bool {
        self.last.read_value().as_ref().is_some_and(|guess| have_same_launch(experiment, guess))
    }

    /// Remembers the engine's guess, and says whether it differs from the launch on screen.
    pub fn replace(&self, launch: &Suggestion) -> bool {
        let mut guess = Experiment::default();
        guess.apply(launch);
        let is_new = !have_same_launch(&self.current.experiment.read(), &guess);
        self.remember(guess);
        is_new
    }
}
