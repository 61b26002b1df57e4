//! Opening another experiment, which never changes anything that is saved.

use leptos::prelude::*;
use ndrange_course::{Content, Course, CoursePage, Exercise};
use ndrange_experiment::{Experiment, Key, Mode, View};
use ndrange_saved::{SavedKernel, Version};

use super::address::Entry;
use super::autosave::Autosave;
use super::courses::{CourseMissing, Courses};
use super::current_course::CurrentCourse;
use super::current_experiment::CurrentExperiment;
use super::edits::Edits;
use super::history::History;
use super::launch_guess::LaunchGuess;
use super::saved_kernels::SavedKernels;
use super::saved_progress::SavedProgress;

/// The gallery's kernel that Code shows to a visitor who has none of their own.
const FIRST_KERNEL: &str = "mandelbrot";

pub struct Navigation {
    pub(super) content: &'static Content,
    pub(super) saved_kernels: &'static SavedKernels,
    pub(super) saved_progress: &'static SavedProgress,
    pub(super) courses: &'static Courses,
    pub(super) current: &'static CurrentExperiment,
    pub(super) current_course: &'static CurrentCourse,
    pub(super) autosave: &'static Autosave,
    pub(super) history: &'static History,
    pub(super) launch_guess: &'static LaunchGuess,
    pub(super) edits: &'static Edits,
}

impl Navigation {
    /// Shows what the address names, now and whenever it changes.
    pub(super) fn follow_address(&'static self) {
        Effect::new(move || {
            self.courses.fetched.track();
            if self.current_course.missing.get_untracked() == Some(CourseMissing::Loading) {
                untrack(|| self.show(self.current.experiment.get(), self.autosave.version.get()));
            }
        });
        let show = move |entry: Entry| untrack(|| self.show(Experiment::from_link(&entry.exact), entry.version));
        let entry = self.history.address.follow(show);
        // After a reload, the saved kernel may be ahead of the address.
        if let Some(version) = &entry.version
            && let Some(saved) = untrack(|| self.saved_kernels.get(&version.id))
            && saved.edited > version.edited
        {
            let link = Experiment::from_link(&entry.exact);
            let unsaved = [&[Key::View, Key::Lesson, Key::Step][..], &Key::OF_FRAME, &Key::OF_COURSE].concat();
            let experiment = saved.experiment().with_keys_of(&link, &unsaved);
            untrack(|| self.show(experiment, Some(saved.version())));
        } else {
            show(entry);
        }
    }

    pub fn open(&self, experiment: Experiment) {
        self.open_version(experiment, None);
    }

    /// An earlier answer stays as it is, so an edit to one is saved beside it.
    pub fn open_saved(&self, kernel: &SavedKernel) {
        match kernel.exercise() {
            Some(_) => self.open(self.current_course.course.get_untracked().within(kernel.experiment())),
            None => self.open_version(kernel.experiment(), Some(kernel.version())),
        }
    }

    /// Goes to one of the four places, as the visitor left it.
    pub fn go_to(&self, view: View) {
        let history = self.history;
        match view {
            View::Explore | View::Gpu => self.open(history.last_launch.get_value().in_view(view)),
            View::Code => match history.last_kernel.get_value() {
                Some((experiment, version)) => self.open_version(experiment, version),
                None => self.open(Experiment::default().in_view(view)),
            },
            // A course that has been removed since gives way to the built-in one.
            View::Learn => match untrack(|| self.courses.named_by(&history.last_course.read_value())) {
                Err(CourseMissing::Failed(_)) => self.open(self.content.course.link_to(CoursePage::Overview)),
                _ => self.open(history.last_course.get_value().in_view(view)),
            },
        }
    }

    fn open_version(&self, mut experiment: Experiment, version: Option<Version>) {
        untrack(|| {
            // Presenting and embedding outlast the experiment.
            for key in Key::OF_FRAME {
                if experiment.get(key).is_empty() {
                    experiment.set(key, self.current.text(key));
                }
            }
            self.show(experiment, version);
            self.history.write_address(true);
        });
    }

    fn show(&self, mut experiment: Experiment, mut version: Option<Version>) {
        let Self { current, current_course, autosave, .. } = *self;
        if let Some(kernel) = self.kernel_named_by(&experiment) {
            experiment = kernel.experiment().overlaid(experiment.without(&[Key::Saved]));
            version = Some(kernel.version());
        }
        let is_same_kernel = match (&version, &*autosave.version.read()) {
            (Some(new), Some(old)) => new.id == old.id,
            _ => false,
        };
        let saved = version.as_ref().and_then(|version| self.saved_kernels.get(&version.id));
        let saved = saved.filter(|saved| Some(saved.version()) == version);
        autosave.arguments.set_value(saved.map(|saved| saved.arguments).unwrap_or_default());
        self.edits.end_typing();
        self.launch_guess.forget();
        autosave.version.set(version);

        let named = self.courses.named_by(&experiment);
        let course = match named {
            Ok(course) => {
                experiment = course.within(experiment);
                course
            }
            Err(_) => self.courses.read("", Experiment::default()),
        };
        current_course.missing.set(named.err());
        if !std::ptr::eq(course, current_course.course.get()) {
            current_course.course.set(course);
        }

        current.experiment.set(course.attach(self.completed(experiment)));
        if !is_same_kernel {
            current.openings.update(|count| *count += 1);
        }
        self.history.note_place();
    }

    fn kernel_named_by(&self, experiment: &Experiment) -> Option<SavedKernel> {
        if is_bare_code(experiment) {
            self.saved_kernels.latest()
        } else {
            self.saved_kernels.get(experiment.get(Key::Saved))
        }
    }

    /// Fills in what a short link leaves to the page: Code's first kernel, or an exercise's launch and answer.
    fn completed(&self, mut experiment: Experiment) -> Experiment {
        if let Some(first) = self.content.gallery_kernel(FIRST_KERNEL)
            && is_bare_code(&experiment)
        {
            return first.experiment.clone().with_keys_of(&experiment, &Key::OF_FRAME);
        }
        let course = self.current_course.course.get();
        let exercise = match experiment.get(Key::Exercise) {
            "next" => course.next_exercise(|exercise| self.saved_progress.is_solved(course, exercise)),
            name => course.exercise(name),
        };
        let Some(exercise) = exercise else { return experiment };
        experiment.set(Key::Exercise, &exercise.name);
        let has_launch = experiment.has_source()
            && [Key::Global, Key::Groups, Key::Launches].into_iter().any(|key| experiment.gives(key));
        if !experiment.has_source() {
            let source = self.answer_or_starter(course, exercise, &experiment);
            experiment = experiment.without(&[Key::Language]);
            experiment.set(Key::Source, source);
        }
        if experiment.get(Key::Args).is_empty() && !has_launch {
            experiment = exercise.closest_to(experiment.language()).rubric.launches[0].clone().overlaid(experiment);
        }
        experiment
    }

    fn answer_or_starter(&self, course: &Course, exercise: &Exercise, link: &Experiment) -> String {
        let translation = link.chosen_language().and_then(|language| exercise.in_language(language));
        let language = translation.map(|translation| translation.rubric.language);
        // A class must not see the lecturer's solution.
        if link.mode() != Some(Mode::Present)
            && let Some(answer) = self.saved_kernels.latest_answer(course, &exercise.name, language)
        {
            return answer.source();
        }
        translation.unwrap_or(exercise.closest_to(self.saved_kernels.last_answered_in())).starter.clone()
    }
}

/// Whether the link asks for Code, and for nothing in it.
fn is_bare_code(experiment: &Experiment) -> bool {
    !experiment.has_source() && experiment.clone().without(&Key::OF_FRAME).link() == "view=code"
}
