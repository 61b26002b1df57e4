//! All of the page's state. Each part is handed the earlier parts that it needs.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_course::Content;
use ndrange_experiment::Key;
use ndrange_saved::{SavedKernel, Workbook};
use web_sys::HtmlCanvasElement;

use super::autosave::Autosave;
use super::compute_units::ComputeUnits;
use super::connection::Connection;
use super::costs::Costs;
use super::courses::Courses;
use super::current_course::CurrentCourse;
use super::current_experiment::CurrentExperiment;
use super::current_run::CurrentRun;
use super::data_files::DataFiles;
use super::diagnoses::Diagnoses;
use super::dialog::Dialog;
use super::editions::Editions;
use super::edits::Edits;
use super::history::History;
use super::inspector::Inspector;
use super::kernel_run::KernelRunner;
use super::lesson_flow::LessonFlow;
use super::marking::Marking;
use super::navigation::Navigation;
use super::paste::Paste;
use super::player::Player;
use super::runner::Runner;
use super::safekeeping::Safekeeping;
use super::saved_devices::SavedDevices;
use super::saved_kernels::SavedKernels;
use super::saved_progress::SavedProgress;
use super::source_edits::SourceEdits;
use super::stopwatch::Stopwatch;
use super::studies::Studies;
use super::waiting_files::WaitingFiles;
use super::workers::Workers;

type CaptionedCanvas = (HtmlCanvasElement, Signal<Vec<String>>);

pub struct Store {
    // The site's content, and what the browser keeps.
    pub content: &'static Content,
    pub saved_kernels: &'static SavedKernels,
    pub saved_progress: &'static SavedProgress,
    pub saved_devices: &'static SavedDevices,
    pub courses: &'static Courses,
    pub safekeeping: &'static Safekeeping,

    // The experiment on screen, and its run.
    pub current: &'static CurrentExperiment,
    pub current_course: &'static CurrentCourse,
    pub connection: &'static Connection,
    pub workers: &'static Workers,
    pub run: &'static CurrentRun,

    // The ways to change it, or to open another.
    pub autosave: &'static Autosave,
    pub history: &'static History,
    pub edits: &'static Edits,
    pub source_edits: &'static SourceEdits,
    pub navigation: &'static Navigation,
    pub paste: &'static Paste,
    pub data_files: &'static DataFiles,

    // What the views find out about it.
    pub diagnoses: &'static Diagnoses,
    pub inspector: &'static Inspector,
    pub player: &'static Player,
    pub studies: &'static Studies,
    pub stopwatch: &'static Stopwatch,
    pub costs: &'static Costs,
    pub compute_units: &'static ComputeUnits,

    // Learning and teaching.
    pub lesson_flow: &'static LessonFlow,
    pub marking: &'static Marking,

    pub dialog: RwSignal<Option<Dialog>>,
    /// The header in the editor, or `None` for the source itself.
    pub open_header: RwSignal<Option<String>>,
    /// A sentence for the banner. It goes when another experiment opens.
    pub notice: RwSignal<Option<String>>,
    /// What became of the last file that was opened.
    pub file_news: RwSignal<Option<Result<String, String>>>,
    /// The pictures on screen, for the export.
    pub pictures: StoredValue<Vec<CaptionedCanvas>, LocalStorage>,
}

pub fn store() -> &'static Store {
    expect_context()
}

/// The store's parts last as long as the page, so that every view and task can borrow them.
fn lasting<T>(part: T) -> &'static T {
    Box::leak(Box::new(part))
}

impl Store {
    /// Effects run in the order in which they are made, so the order of these lines matters.
    pub fn start(content: Content, kernels: Vec<SavedKernel>) -> &'static Self {
        let content = lasting(content);
        let saved_kernels = lasting(SavedKernels::new(kernels));
        let saved_progress = lasting(SavedProgress::new());
        let saved_devices = lasting(SavedDevices::new());
        let courses = lasting(Courses::new(&content.course));
        saved_progress.migrate_first_release(saved_kernels);
        spawn_local(saved_kernels.tidy());
        window_event_listener_untyped("storage", |_| {
            saved_progress.reread();
            saved_devices.reread();
            saved_kernels.reread();
            courses.reread();
        });

        let current = lasting(CurrentExperiment::new());
        let current_course = lasting(CurrentCourse::new(&content.course));
        let connection = lasting(Connection::new());
        let workers = lasting(Workers::new(connection));
        let run = lasting(CurrentRun::new(current, connection));

        let autosave = lasting(Autosave::new(current, current_course, saved_kernels));
        let history = lasting(History::new(current, current_course, connection, run, autosave));
        let edits = lasting(Edits::new(current, current_course, run, autosave, history));
        let replaced = StoredValue::default();
        let source_edits = lasting(SourceEdits { current, current_course, run, autosave, edits, replaced });
        let dialog = RwSignal::new(None);
        let notice = RwSignal::new(None);
        let navigation = lasting(Navigation {
            content,
            saved_kernels,
            saved_progress,
            courses,
            current,
            current_course,
            autosave,
            history,
            edits,
            source_edits,
            dialog,
            notice,
            requests: StoredValue::new(0),
        });
        let paste = lasting(Paste::new(workers, navigation, saved_devices));
        let data_files = lasting(DataFiles::new(current, workers, run, autosave, edits));
        navigation.follow_address();
        connection.connect();
        Runner::start(current, history, KernelRunner { current, connection, workers, run, paste, edits });

        let inspector = lasting(Inspector::new(current, workers, run, edits));
        let studies = lasting(Studies::new(content, current, connection, run));
        inspector.start();
        let player = lasting(Player::new(current, connection, workers, run, edits));
        player.start();
        WaitingFiles { current, run, edits, data_files }.start();
        let open_header = RwSignal::new(None);
        Effect::new(move || {
            current.openings.track();
            open_header.set(None);
            notice.set(None);
            data_files.news.set(None);
        });
        let source = Memo::new(move |_| current.source());
        Effect::new(move || {
            source.track();
            data_files.news.set(None);
        });
        let stopwatch = lasting(Stopwatch::new(current, current_course, connection, workers, run, studies));
        Editions { current_course, saved_progress, saved_kernels, workers }.start();
        lasting(Self {
            content,
            saved_kernels,
            saved_progress,
            saved_devices,
            courses,
            safekeeping: lasting(Safekeeping::new(saved_kernels, saved_progress, courses)),
            current,
            current_course,
            connection,
            workers,
            run,
            autosave,
            history,
            edits,
            source_edits,
            navigation,
            paste,
            data_files,
            diagnoses: lasting(Diagnoses::new(current, workers, run)),
            inspector,
            player,
            studies,
            stopwatch,
            costs: lasting(Costs::new(current, connection, workers, run)),
            compute_units: lasting(ComputeUnits::new(current, run, studies)),
            lesson_flow: lasting(LessonFlow::new(current, current_course, run, navigation, studies, stopwatch)),
            marking: lasting(Marking::new(workers)),
            dialog,
            open_header,
            notice,
            file_news: RwSignal::new(None),
            pictures: StoredValue::new_local(Vec::new()),
        })
    }

    /// All of the visitor's work, for a backup.
    pub fn workbook(&self) -> Workbook {
        let Self { saved_kernels, saved_progress, saved_devices, courses, .. } = self;
        Workbook {
            kernels: saved_kernels.kernels.get(),
            progress: saved_progress.steps.get(),
            work: saved_progress.work.get(),
            devices: saved_devices.links.get(),
            courses: courses.saved.get(),
        }
    }

    /// Adds all of a backup to what is here, and replaces nothing.
    pub fn import(&self, backup: Workbook) {
        for kernel in backup.kernels.into_iter().rev() {
            self.saved_kernels.import(kernel);
        }
        for course in backup.courses.into_iter().rev() {
            // The copy here of a hosted course may be the newer one.
            if self.courses.find(|saved| saved.origin == course.origin && saved.keys().gives(Key::Course)).is_none() {
                self.courses.import(course.origin, &course.file);
            }
        }
        self.saved_progress.update_steps(|progress| progress.merge(backup.progress));
        self.saved_progress.update_work(|work| work.merge(&backup.work));
        self.saved_devices.add(&backup.devices.join("\n"));
    }
}
