//! Opening another experiment, which never changes anything that is saved, and keeping the address in step.

use leptos::prelude::*;
use ndrange_course::CoursePage;
use ndrange_experiment::{Experiment, Key, Language, Mode, View};
use ndrange_saved::{SavedKernel, Version};

use super::address::Entry;
use super::courses::Absence;
use super::lab::Lab;
use crate::ui::browser::storage;

/// The gallery's kernel that Code shows to a visitor who has none of their own.
const FIRST_KERNEL: &str = "mandelbrot";
/// An address names a larger kernel instead of holding it, so that typing stays quick.
const LARGE_BYTES: usize = 50_000;
/// Escaping can make it three times as long, and Chromium takes an address of 2 MiB.
const MAX_ADDRESS_BYTES: usize = 650_000;
const LAST_COURSE: &str = "ndrange-lab.last-course";

impl Lab {
    pub(super) fn follow_address(&'static self) {
        self.last_course.set_value(Experiment::from_link(&storage::get(LAST_COURSE).unwrap_or_default()));
        Effect::new(move || {
            self.courses.fetched.track();
            if self.absence.get_untracked() == Some(Absence::OnItsWay) {
                untrack(|| self.show(self.experiment.get(), self.held.get()));
            }
        });
        let show = move |entry: Entry| untrack(|| self.show(Experiment::from_link(&entry.own), entry.version));
        let entry = self.address.follow(show);
        // After a reload, the saved kernel may be ahead of the address.
        let later = |held: &Version| untrack(|| self.shelf.get(&held.id)).filter(|saved| saved.edited > held.edited);
        match entry.version.as_ref().and_then(later) {
            Some(saved) => {
                let link = Experiment::from_link(&entry.own);
                let unsaved = [&[Key::View, Key::Lesson, Key::Step][..], &Key::OF_FRAME, &Key::OF_COURSE].concat();
                let experiment = saved.experiment().with_keys_of(&link, &unsaved);
                untrack(|| self.show(experiment, Some(saved.version())));
            }
            None => show(entry),
        }
    }

    pub fn open(&self, experiment: Experiment) {
        self.open_version(experiment, None);
    }

    /// An earlier answer stays as it is, so an edit to one is saved beside it.
    pub fn open_saved(&self, kernel: &SavedKernel) {
        match kernel.exercise() {
            Some(_) => self.open(self.course.get_untracked().within(kernel.experiment())),
            None => self.open_version(kernel.experiment(), Some(kernel.version())),
        }
    }

    /// Goes to one of the four places, as the visitor left it.
    pub fn go_to(&self, view: View) {
        match (view, self.last_kernel.get_value()) {
            (View::Explore | View::Gpu, _) => self.open(self.last_launch.get_value().in_view(view)),
            (View::Code, Some((experiment, version))) => self.open_version(experiment, version),
            // A course that has been removed since gives way to the built-in one.
            (View::Learn, _) => match untrack(|| self.courses.named_by(&self.last_course.read_value())) {
                Err(Absence::Failed(_)) => self.open(self.content.course.link_to(CoursePage::Overview)),
                _ => self.open(self.last_course.get_value().in_view(view)),
            },
            _ => self.open(Experiment::default().in_view(view)),
        }
    }

    fn open_version(&self, mut experiment: Experiment, version: Option<Version>) {
        untrack(|| {
            // Presenting and embedding outlast the experiment.
            for key in Key::OF_FRAME {
                if experiment.get(key).is_empty() {
                    experiment.set(key, self.text(key));
                }
            }
            self.show(experiment, version);
            self.write_address(true);
        });
    }

    fn show(&self, experiment: Experiment, version: Option<Version>) {
        let (experiment, version) = match self.kernel_named_by(&experiment) {
            Some(kernel) => (kernel.experiment().overlaid(experiment.without(&[Key::Saved])), Some(kernel.version())),
            None => (experiment, version),
        };
        let saved = version.as_ref().and_then(|version| self.shelf.get(&version.id));
        let is_same_kernel =
            version.is_some() && version.as_ref().map(|own| &own.id) == self.held.read().as_ref().map(|held| &held.id);
        self.arguments.set_value(
            saved.filter(|saved| Some(saved.version()) == version).map(|saved| saved.arguments).unwrap_or_default(),
        );
        self.last_keystroke.set_value(None);
        self.chosen_launch.set_value(None);
        self.held.set(version);
        let found = self.courses.named_by(&experiment);
        let course = found.clone().unwrap_or_else(|_| self.courses.read("", Experiment::default()));
        let experiment = if found.is_ok() { course.within(experiment) } else { experiment };
        self.absence.set(found.err());
        if !std::ptr::eq(course, self.course.get()) {
            self.course.set(course);
        }
        self.experiment.set(course.attach(self.completed(experiment)));
        if !is_same_kernel {
            self.openings.update(|count| *count += 1);
        }
        self.note_place();
    }

    fn kernel_named_by(&self, experiment: &Experiment) -> Option<SavedKernel> {
        if is_bare_code(experiment) { self.shelf.latest() } else { self.shelf.get(experiment.get(Key::Saved)) }
    }

    /// Fills in what a short link leaves to the page: Code's first kernel, or an exercise's launch and answer.
    fn completed(&self, mut experiment: Experiment) -> Experiment {
        if let Some(first) = self.content.gallery_kernel(FIRST_KERNEL)
            && is_bare_code(&experiment)
        {
            return first.experiment.clone().with_keys_of(&experiment, &Key::OF_FRAME);
        }
        let course = self.course.get();
        let exercise = match experiment.get(Key::Exercise) {
            "next" => course.next_exercise(|exercise| self.ledger.is_solved(course, exercise)),
            name => course.exercise(name),
        };
        let Some(exercise) = exercise else { return experiment };
        experiment.set(Key::Exercise, &exercise.name);
        let has_launch = experiment.has_source()
            && [Key::Global, Key::Groups, Key::Launches].into_iter().any(|key| experiment.gives(key));
        if !experiment.has_source() {
            let wanted = experiment.chosen_language().and_then(|language| exercise.in_language(language));
            // A class must not see the lecturer's solution.
            let answer = self.shelf.latest_answer(course, &exercise.name, wanted.map(|own| own.rubric.language));
            let answer = answer.filter(|_| experiment.mode() != Some(Mode::Present));
            experiment = experiment.without(&[Key::Language]);
            experiment.set(
                Key::Source,
                answer.map_or_else(
                    || wanted.unwrap_or(exercise.closest_to(self.shelf.last_answered_in())).starter.clone(),
                    |answer| answer.source(),
                ),
            );
        }
        if experiment.get(Key::Args).is_empty() && !has_launch {
            experiment = exercise.closest_to(experiment.language()).rubric.launches[0].clone().overlaid(experiment);
        }
        experiment
    }

    pub(super) fn note_place(&self) {
        let experiment = self.experiment.get().without(&Key::OF_FRAME);
        match experiment.view() {
            View::Explore | View::Gpu => {
                self.last_launch.set_value(experiment.without_lesson().without(&Key::OF_KERNEL))
            }
            View::Code => self.last_kernel.set_value(Some((experiment, self.held.get()))),
            View::Learn => {
                let keys = Experiment::default().with_keys_of(&experiment, &Key::OF_COURSE);
                if self.absence.read().is_none() && keys != *self.last_course.read_value() {
                    storage::set(LAST_COURSE, &keys.link());
                    self.last_course.set_value(keys);
                }
            }
        }
    }

    /// The experiment in the form that gives others the same run. An exercise keeps its answer only if asked to.
    pub fn portable(&self, with_answer: bool) -> Experiment {
        let mut experiment = self.experiment.get();
        if !with_answer && self.course.get().exercise(experiment.get(Key::Exercise)).is_some() {
            let language = experiment.language();
            experiment = experiment.without(&[Key::Source, Key::SourceZ]);
            experiment.set(Key::Language, if language == Language::OpenCl { "" } else { language.key() });
        } else if let Some(output) = self.fresh_output() {
            experiment = experiment.with_guesses_spelled_out(&output.report.specs);
        }
        experiment.drop_unused_files();
        if self.connection.is_connecting() {
            experiment
        } else {
            experiment.with_limits_spelled_out(self.adapter_limits())
        }
    }

    pub(super) fn write_address(&self, is_new_entry: bool) {
        let experiment = self.experiment.get();
        let version = self.held.get();
        // In a frame, entries would pile up in the host page's Back button.
        let is_new_entry = is_new_entry && experiment.mode() != Some(Mode::Embed);
        let is_large = experiment.size() > if version.is_some() { LARGE_BYTES } else { MAX_ADDRESS_BYTES };
        let (shown, own) = if is_large {
            let mut short = Experiment::default()
                .with_keys_of(&experiment, &[&[Key::Item][..], &Key::OF_FRAME, &Key::OF_COURSE].concat());
            short.set(Key::Saved, version.as_ref().map_or("none", |version| &version.id));
            let link = short.in_view(experiment.view()).link();
            (link.clone(), link)
        } else {
            (self.portable(false).link(), experiment.link())
        };
        self.address.write(Entry { shown, own, version }, is_new_entry);
    }
}

fn is_bare_code(experiment: &Experiment) -> bool {
    !experiment.has_source() && experiment.clone().without(&Key::OF_FRAME).link() == "view=code"
}
