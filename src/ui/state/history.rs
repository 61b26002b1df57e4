//! Where the visitor has been: the browser's history, and what each of the page's places showed last.

use leptos::prelude::*;
use ndrange_experiment::{Experiment, Key, Language, Mode, View};
use ndrange_saved::Version;

use super::address::{Address, Entry};
use super::autosave::Autosave;
use super::connection::Connection;
use super::current_course::CurrentCourse;
use super::current_experiment::CurrentExperiment;
use super::current_run::CurrentRun;
use crate::ui::browser::storage;

/// An address names a larger kernel instead of holding it, so that typing stays quick.
const LARGE_BYTES: usize = 50_000;
/// Escaping can make it three times as long, and Chromium takes an address of 2 MiB.
const MAX_ADDRESS_BYTES: usize = 650_000;
const LAST_COURSE: &str = "ndrange-lab.last-course";

pub struct History {
    current: &'static CurrentExperiment,
    current_course: &'static CurrentCourse,
    connection: &'static Connection,
    run: &'static CurrentRun,
    autosave: &'static Autosave,
    pub(super) address: Address,
    /// What Explore showed last.
    pub(super) last_launch: StoredValue<Experiment>,
    /// What Code showed last.
    pub(super) last_kernel: StoredValue<Option<(Experiment, Option<Version>)>>,
    /// The keys of the course that Learn showed last.
    pub(super) last_course: StoredValue<Experiment>,
}

impl History {
    pub fn new(
        current: &'static CurrentExperiment,
        current_course: &'static CurrentCourse,
        connection: &'static Connection,
        run: &'static CurrentRun,
        autosave: &'static Autosave,
    ) -> Self {
        Self {
            current,
            current_course,
            connection,
            run,
            autosave,
            address: Address::default(),
            last_launch: StoredValue::default(),
            last_kernel: StoredValue::new(None),
            last_course: StoredValue::new(Experiment::from_link(&storage::get(LAST_COURSE).unwrap_or_default())),
        }
    }

    /// Remembers what the present place shows, for when the visitor comes back to it.
    pub(super) fn note_place(&self) {
        let experiment = self.current.experiment.get().without(&Key::OF_FRAME);
        match experiment.view() {
            View::Explore | View::Gpu => {
                self.last_launch.set_value(experiment.without_lesson().without(&Key::OF_KERNEL));
            }
            View::Code => self.last_kernel.set_value(Some((experiment, self.autosave.version.get()))),
            View::Learn => {
                let keys = Experiment::default().with_keys_of(&experiment, &Key::OF_COURSE);
                if self.current_course.missing.read().is_none() && keys != *self.last_course.read_value() {
                    storage::set(LAST_COURSE, &keys.link());
                    self.last_course.set_value(keys);
                }
            }
        }
    }

    /// The experiment in the form that gives others the same run. An exercise keeps its answer only if asked to.
    pub fn portable(&self, with_answer: bool) -> Experiment {
        let mut experiment = self.current.experiment.get();
        if !with_answer && self.current_course.course.get().exercise(experiment.get(Key::Exercise)).is_some() {
            let language = experiment.language();
            experiment = experiment.without(&[Key::Source, Key::SourceZ]);
            experiment.set(Key::Language, if language == Language::OpenCl { "" } else { language.key() });
        } else if let Some(output) = self.run.fresh_output() {
            experiment = experiment.with_guesses_spelled_out(&output.report.specs);
        }
        experiment.drop_unused_files();
        if self.connection.is_connecting() {
            experiment
        } else {
            experiment.with_limits_spelled_out(self.connection.group_limits())
        }
    }

    pub(super) fn write_address(&self, is_new_entry: bool) {
        let experiment = self.current.experiment.get();
        let version = self.autosave.version.get();
        // In a frame, entries would pile up in the embedding page's Back button.
        let is_new_entry = is_new_entry && experiment.mode() != Some(Mode::Embed);
        let most_bytes = if version.is_some() { LARGE_BYTES } else { MAX_ADDRESS_BYTES };
        let entry = if experiment.size() > most_bytes {
            let kept = [&[Key::Item, Key::ShownAs, Key::ShownWidth][..], &Key::OF_FRAME, &Key::OF_COURSE].concat();
            let mut short = Experiment::default().with_keys_of(&experiment, &kept);
            short.set(Key::Saved, version.as_ref().map_or("none", |version| &version.id));
            let link = short.in_view(experiment.view()).link();
            Entry { shown: link.clone(), exact: link, version }
        } else {
            Entry { shown: self.portable(false).link(), exact: experiment.link(), version }
        };
        self.address.write(entry, is_new_entry);
    }
}
