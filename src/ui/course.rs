//! The visitor's way through the lessons: the open step, their prediction, and their saved progress.

use leptos::prelude::*;
use ndrange_lab_core::content::{Place, Progress, Show};
use ndrange_lab_core::experiment::Experiment;

use super::lab::Lab;
use super::model::Model;
use super::studies::Studies;

const STORAGE_KEY: &str = "ndrange-lab.progress";

#[derive(Clone, Copy)]
pub struct Course {
    pub lab: Lab,
    pub studies: Studies,
    pub model: Model,
    pub place: Memo<Option<Place>>,
    /// The choice made at a step; empty if the visitor only asked to see the run.
    pub predicted: RwSignal<Option<(Place, &'static str)>>,
    pub progress: RwSignal<Progress>,
}

/// `None` if storage is blocked, or holds something that this release cannot read and so must not overwrite.
fn saved() -> Option<(web_sys::Storage, Progress)> {
    let storage = window().local_storage().ok()??;
    let progress =
        storage.get_item(STORAGE_KEY).ok()?.map_or(Some(Progress::default()), |text| Progress::read(&text))?;
    Some((storage, progress))
}

impl Course {
    pub fn new(lab: Lab) -> Self {
        let studies = Studies::new(lab);
        Self {
            lab,
            studies,
            model: Model::new(lab, studies),
            place: Memo::new(move |_| lab.content.place_of(&lab.experiment.read())),
            predicted: RwSignal::new(None),
            progress: RwSignal::new(saved().map(|(_, progress)| progress).unwrap_or_default()),
        }
    }

    pub fn prediction(self) -> Option<&'static str> {
        self.predicted.get().filter(|(place, _)| Some(*place) == self.place.get()).map(|(_, choice)| choice)
    }

    /// Whether results are hidden, so as not to give a prediction away.
    pub fn is_veiled(self) -> bool {
        self.place.get().is_some() && self.prediction().is_none()
    }

    pub fn show(self) -> Show {
        self.place.get().map_or(Show::Grid, |place| self.lab.content.step(place).show)
    }

    pub fn open(self, place: Place) {
        self.studies.cancel();
        self.predicted.set(None);
        self.lab.replace(self.lab.content.experiment_at(place));
        // The button that was pressed is gone, so the keyboard moves on to the new step.
        request_animation_frame(|| {
            use wasm_bindgen::JsCast;
            if let Ok(Some(heading)) = document().query_selector(".lesson h2") {
                let _ = heading.unchecked_into::<web_sys::HtmlElement>().focus();
            }
        });
    }

    pub fn leave(self) {
        self.lab.replace(self.lab.experiment.with_untracked(Experiment::without_lesson));
    }

    pub fn predict(self, place: Place, choice: &'static str) {
        let first = untrack(|| self.is_veiled());
        self.predicted.set(Some((place, choice)));
        match self.lab.content.step(place).show {
            _ if !first => {}
            Show::Study(study) => self.studies.start(study),
            Show::Grid | Show::Schedule => self.lab.rerun(),
        }
    }

    /// Merges with what is saved, since another tab may have added to it.
    pub fn complete(self, place: Place) {
        self.progress.update(|progress| {
            progress.add(self.lab.content, place);
            if let Some((storage, elsewhere)) = saved() {
                progress.merge(elsewhere);
                let _ = storage.set_item(STORAGE_KEY, &progress.text());
            }
        });
    }
}
