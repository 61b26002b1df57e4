//! Opening another experiment, which never changes anything that is saved.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_course::{Content, Course, CoursePage, Exercise};
use ndrange_experiment::{Experiment, KernelText, Key, Language, Mode, Origin, Setting, View};
use ndrange_saved::{SavedKernel, Version};

use super::address::{Arrival, Entry};
use super::autosave::Autosave;
use super::courses::{CourseMissing, Courses};
use super::current_course::CurrentCourse;
use super::current_experiment::CurrentExperiment;
use super::dialog::Dialog;
use super::edits::Edits;
use super::history::History;
use super::saved_kernels::SavedKernels;
use super::saved_progress::SavedProgress;
use super::source_edits::{NAMELESS, SourceEdits};
use crate::ui::browser::storage;

/// The gallery's kernel that Code shows to a visitor who has none of their own.
const FIRST_KERNEL: &str = "mandelbrot";
/// The tab notes here the time of the saved version that Back or Forward last led to.
const RETURNED_TO: &str = "ndrange-lab.returned-to";
const DATA_GONE: &str =
    "The browser did not give back this kernel's picture or table. Reload, or drop the file here again.";

#[derive(Clone, Copy)]
pub struct Navigation {
    pub(super) content: &'static Content,
    pub(super) saved_kernels: &'static SavedKernels,
    pub(super) saved_progress: &'static SavedProgress,
    pub(super) courses: &'static Courses,
    pub(super) current: &'static CurrentExperiment,
    pub(super) current_course: &'static CurrentCourse,
    pub(super) autosave: &'static Autosave,
    pub(super) history: &'static History,
    pub(super) edits: &'static Edits,
    pub(super) source_edits: &'static SourceEdits,
    pub(super) dialog: RwSignal<Option<Dialog>>,
    pub(super) notice: RwSignal<Option<String>>,
    /// Counts the experiments that were asked for, so that one whose data comes late does not replace a later one.
    pub(super) requests: StoredValue<u32>,
}

/// Whether an opening is written into the browser's history, or came from there.
#[derive(Clone, Copy, PartialEq)]
enum Opening {
    NewEntry,
    FromAddress,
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
        let show = move |entry: Entry| {
            self.show_with_data(Experiment::from_link(&entry.exact), entry.version, Opening::FromAddress);
        };
        let entry = self.history.address.follow(move |entry, arrival| {
            untrack(|| {
                if arrival == Arrival::BackOrForward && self.dialog.get().is_some() {
                    // Back closes a dialog, and leaves what is behind it as it is.
                    self.dialog.set(None);
                    self.history.write_address(true);
                } else {
                    if let Some(version) = &entry.version {
                        storage::set_for_tab(RETURNED_TO, &version.edited.to_string());
                    }
                    show(entry);
                }
            });
        });
        untrack(|| show(self.caught_up(entry)));
    }

    /// After a reload, the saved kernel may be ahead of the address. Where Back has undone that, it stays undone.
    fn caught_up(&self, entry: Entry) -> Entry {
        let Some(version) = &entry.version else { return entry };
        if storage::get_for_tab(RETURNED_TO) == Some(version.edited.to_string()) {
            return entry;
        }
        let Some(saved) = self.saved_kernels.get(&version.id).filter(|saved| saved.edited > version.edited) else {
            return entry;
        };
        let of_place = [Key::View, Key::Lesson, Key::Step, Key::Exercise, Key::AnswerOf];
        let unsaved = [&of_place[..], &Key::OF_FRAME, &Key::OF_COURSE].concat();
        let mut link = Experiment::default().with_keys_of(&Experiment::from_link(&entry.exact), &unsaved);
        link.set(Key::Saved, &saved.id);
        Entry { exact: link.link(), ..entry }
    }

    pub fn open(&self, experiment: Experiment) {
        self.open_version(experiment, None);
    }

    /// An earlier answer stays as it is, so an edit to one is saved beside it.
    pub fn open_saved(&self, kernel: &SavedKernel) {
        let link = Experiment::from_pairs([(Key::Saved.name(), &kernel.id)]);
        let course = self.current_course.course.get_untracked();
        self.open(if kernel.exercise().is_some() { course.within(link) } else { link });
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
            self.show_with_data(experiment, version, Opening::NewEntry);
        });
    }

    /// A saved kernel's picture is read first, if it is not in memory.
    fn show_with_data(&self, experiment: Experiment, version: Option<Version>, opening: Opening) {
        let navigation = *self;
        let data = self.saved_kernels.data;
        let name = self.kernel_named_by(&experiment).and_then(|kernel| kernel.stored_data().map(String::from));
        let unread = name.filter(|name| data.in_memory(name).is_none());
        self.requests.update_value(|count| *count += 1);
        let request = self.requests.get_value();
        let finish = move || {
            navigation.show(experiment, version);
            if navigation.current.is_opening.get() {
                navigation.current.is_opening.set(false);
            }
            if opening == Opening::NewEntry {
                navigation.history.write_address(true);
            }
        };
        let Some(name) = unread else { return finish() };
        self.current.is_opening.set(true);
        spawn_local(async move {
            let text = data.load(&name).await;
            if navigation.requests.get_value() != request {
                return;
            }
            untrack(finish);
            if text.is_none() {
                // The data may only be out of reach for now, so an edit must not replace the kernel that names it.
                navigation.autosave.detach();
                // An opening clears the notice.
                leptos::task::tick().await;
                navigation.notice.set(Some(DATA_GONE.into()));
            }
        });
    }

    fn show(&self, mut experiment: Experiment, mut version: Option<Version>) {
        let Self { current, current_course, autosave, .. } = *self;
        if let Some(kernel) = self.kernel_named_by(&experiment) {
            experiment = self.saved_kernels.experiment_of(&kernel).overlaid(experiment.without(&[Key::Saved]));
            if kernel.exercise().is_none() || version.is_some() {
                version = Some(kernel.version());
            }
        }
        let is_same_kernel = match (&version, &*autosave.version.read()) {
            (Some(new), Some(old)) => new.id == old.id,
            _ => false,
        };
        let saved = version.as_ref().and_then(|version| self.saved_kernels.get(&version.id));
        let saved = saved.filter(|saved| Some(saved.version()) == version);
        autosave.arguments.set_value(saved.map(|saved| saved.arguments).unwrap_or_default());
        self.edits.end_typing();
        self.source_edits.replaced.set_value(Vec::new());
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
            experiment = self.with_answer_or_starter(course, exercise, experiment);
        } else if self.is_anothers_answer(course, exercise, &experiment) {
            experiment.set(Key::AnswerOf, NAMELESS);
        }
        if experiment.get(Key::Args).is_empty() && !has_launch {
            experiment = exercise.closest_to(experiment.language()).rubric.launches[0].clone().overlaid(experiment);
        }
        experiment
    }

    /// An answer that a link brings is not the visitor's, unless it is the starter or a course page embeds it as one.
    fn is_anothers_answer(&self, course: &Course, exercise: &Exercise, link: &Experiment) -> bool {
        let source = KernelText::of(link).unpacked().unwrap_or_default();
        let is_visitors = link.origin(Setting::Source) == Origin::Typed
            || self.saved_kernels.answers(course, &exercise.name).iter().any(|answer| answer.source() == source);
        let is_starter = exercise.closest_to(link.language()).starter == source || link.mode() == Some(Mode::Embed);
        !is_visitors && !is_starter && !link.gives(Key::AnswerOf)
    }

    fn with_answer_or_starter(&self, course: &Course, exercise: &Exercise, mut link: Experiment) -> Experiment {
        let source = self.answer_or_starter(course, exercise, &link);
        // Arguments that a link gives without a language are OpenCL's, and suit no other language's kernel.
        let has_arguments = link.gives(Key::Args) || link.gives(Key::Launches);
        if has_arguments && link.chosen_language().is_none() && Language::of_source(&source) != exercise.rubric.language
        {
            link = link.without(&Key::OF_LAUNCH).without(&Key::OF_KERNEL);
        }
        link = link.without(&[Key::Language]);
        link.set(Key::Source, source);
        link.set_origin(Setting::Source, Origin::Typed);
        link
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
