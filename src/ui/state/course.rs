//! The visitor's way along the path: the open step or exercise, and their prediction.

use leptos::prelude::*;
use ndrange_lab_core::content::{Activity, Place, Show};
use ndrange_lab_core::experiment::{Experiment, Key, View};

use super::lab::Lab;
use super::stopwatch::Stopwatch;
use super::studies::Studies;

/// In Learn, this step without a lesson is the end of the path.
const ENDING: &str = "end";

pub struct Course {
    lab: &'static Lab,
    studies: &'static Studies,
    stopwatch: &'static Stopwatch,
    pub activity: Memo<Option<Activity>>,
    /// The choice made at a step. It is empty if the visitor only asked to see the run.
    predicted: RwSignal<Option<(Place, &'static str)>>,
}

impl Course {
    pub fn new(lab: &'static Lab, studies: &'static Studies, stopwatch: &'static Stopwatch) -> Self {
        let activity = Memo::new(move |_| lab.content.activity_of(&lab.experiment.read()));
        let predicted = RwSignal::new(None);
        Effect::new(move || {
            // A step that is opened anew asks its question anew, and a measurement belongs to the screen that began it.
            let _ = activity.get();
            predicted.set(None);
            studies.cancel();
        });
        Self { lab, studies, stopwatch, activity, predicted }
    }

    pub fn prediction(&self, place: Place) -> Option<&'static str> {
        self.predicted.get().filter(|(own, _)| *own == place).map(|(_, choice)| choice)
    }

    pub fn predict(&self, place: Place, choice: &'static str) {
        let is_first = untrack(|| self.prediction(place)).is_none();
        self.predicted.set(Some((place, choice)));
        match self.lab.content.step(place).show {
            _ if !is_first => {}
            Show::Study(study) => self.studies.start(study),
            Show::Timed(goal) if untrack(|| self.stopwatch.has_real_gpu()) => self.stopwatch.start(goal),
            Show::Timed(_) => self.stopwatch.show_stored(),
            Show::Grid | Show::Schedule | Show::Counts | Show::Occupancy => self.lab.rerun(),
        }
    }

    pub fn is_done(&self, activity: Activity) -> bool {
        let (content, ledger) = (self.lab.content, self.lab.ledger);
        match activity {
            Activity::Step(place) => ledger.progress.read().has(content, place),
            Activity::Exercise(place) => ledger.work.read().is_solved(&content.exercises[place].name),
        }
    }

    pub fn is_at_ending(&self) -> bool {
        self.lab.text(Key::Step) == ENDING && self.lab.text(Key::Lesson).is_empty()
    }

    pub fn overview() -> Experiment {
        Experiment::default().in_view(View::Learn)
    }

    pub fn after(&self, activity: Activity) -> Experiment {
        let next = self.lab.content.path().into_iter().skip_while(|&own| own != activity).nth(1);
        let ending = || Experiment::from_pairs([(Key::Step.name(), ENDING)]).in_view(View::Learn);
        next.map_or_else(ending, |next| self.lab.content.experiment_for(next))
    }

    /// `None` stands for the ending.
    pub fn before(&self, activity: Option<Activity>) -> Experiment {
        let earlier = self.lab.content.path().into_iter().take_while(|&own| Some(own) != activity).last();
        earlier.map_or_else(Self::overview, |earlier| self.lab.content.experiment_for(earlier))
    }

    /// What a clicker's forward key does: it shows the answer, and then goes on.
    pub fn advance(&self) {
        match self.activity.get() {
            Some(Activity::Step(place)) if self.prediction(place).is_none() => self.predict(place, ""),
            Some(activity) => self.lab.open(self.after(activity)),
            None if self.is_at_ending() => {}
            None => {
                if let Some(&first) = self.lab.content.path().first() {
                    self.lab.open(self.lab.content.experiment_for(first));
                }
            }
        }
    }

    pub fn retreat(&self) {
        if self.activity.get().is_some() || self.is_at_ending() {
            self.lab.open(self.before(self.activity.get()));
        }
    }
}
