//! All of the page's state.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_course::Content;
use ndrange_experiment::{DataShape, Key};
use ndrange_saved::{SavedKernel, Workbook};
use ndrange_source::Headers;
use ndrange_text::{counted, shape};
use web_sys::{File, HtmlCanvasElement};

use super::costs::Costs;
use super::courses::Courses;
use super::data::Target;
use super::inspector::Inspector;
use super::lab::Lab;
use super::learner::Learner;
use super::ledger::Ledger;
use super::marking::Marking;
use super::model::Model;
use super::player::Player;
use super::runner;
use super::shelf::Shelf;
use super::stopwatch::Stopwatch;
use super::studies::Studies;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialog {
    Open,
    Share,
    Help,
    Kernels,
    Gallery,
}

type CaptionedCanvas = (HtmlCanvasElement, Signal<Vec<String>>);

pub struct Store {
    pub content: &'static Content,
    pub shelf: &'static Shelf,
    pub ledger: &'static Ledger,
    pub lab: &'static Lab,
    pub inspector: &'static Inspector,
    pub studies: &'static Studies,
    pub costs: &'static Costs,
    pub stopwatch: &'static Stopwatch,
    pub model: &'static Model,
    pub courses: &'static Courses,
    pub learner: &'static Learner,
    pub marking: &'static Marking,
    pub player: &'static Player,
    /// The header in the editor, or `None` for the source itself.
    pub open_header: RwSignal<Option<String>>,
    /// The headers that came with the text in Open's box.
    pub pasted_headers: StoredValue<Headers>,
    /// What became of the last file that was given to an argument.
    pub data_news: RwSignal<Option<Result<String, String>>>,
    /// A sentence for the banner. It goes when another experiment opens.
    pub notice: RwSignal<Option<String>>,
    pub dialog: RwSignal<Option<Dialog>>,
    /// The text in Open's box, which outlasts the dialog.
    pub pasted: RwSignal<String>,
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
    /// Gives a file to a buffer or an image, and says how that went.
    pub fn give_file(&'static self, target: Target, file: File) {
        self.data_news.set(Some(Ok(format!("Reading {}…", file.name()))));
        spawn_local(async move {
            let name = file.name();
            let taker = target.parameter.name.clone();
            let news = self.lab.give_file(target, file).await.map(|DataShape { size, .. }| {
                format!(
                    "{taker} now holds {name}, read as {}.",
                    if size[1] > 1 { shape(&size) } else { counted(size[0], "element") }
                )
            });
            self.data_news.set(Some(news.map_err(|cause| format!("{name} was not opened. {cause}"))));
        });
    }

    pub fn workbook(&self) -> Workbook {
        let Self { shelf, ledger, courses, .. } = self;
        Workbook {
            kernels: shelf.kernels.get(),
            progress: ledger.progress.get(),
            work: ledger.work.get(),
            devices: ledger.devices.get(),
            courses: courses.saved.get(),
        }
    }

    /// Adds all of it to what is here, and replaces nothing.
    pub fn take_in(&self, Workbook { kernels, progress, work, devices, courses }: Workbook) {
        for kernel in kernels.into_iter().rev() {
            self.shelf.take_in(kernel);
        }
        for course in courses.into_iter().rev() {
            if self.courses.find(|known| known.origin == course.origin && known.keys().gives(Key::Course)).is_none() {
                self.courses.take_in(course.origin, &course.file);
            }
        }
        self.ledger.update_progress(|own| own.merge(progress));
        self.ledger.update_work(|own| own.merge(&work));
        self.ledger.add_device(&devices.join("\n"));
    }

    pub fn start(content: Content, kernels: Vec<SavedKernel>) -> &'static Self {
        let content = lasting(content);
        let shelf = lasting(Shelf::new(kernels));
        let ledger = lasting(Ledger::new());
        let courses = lasting(Courses::new(&content.course));
        ledger.carry_first_release(shelf);
        window_event_listener_untyped("storage", |_| {
            ledger.reread();
            shelf.reread();
            courses.reread();
        });
        let lab = lasting(Lab::new(content, shelf, ledger, courses));
        lab.follow_address();
        lab.connection.connect();
        runner::start(lab);
        let inspector = lasting(Inspector::new(lab));
        let studies = lasting(Studies::new(lab));
        inspector.start();
        let player = lasting(Player::new(lab));
        let open_header = RwSignal::new(None);
        let data_news = RwSignal::new(None);
        player.start();
        let notice = RwSignal::new(None);
        Effect::new(move || {
            lab.openings.track();
            open_header.set(None);
            notice.set(None);
            data_news.set(None);
        });
        let source = Memo::new(move |_| lab.source());
        Effect::new(move || {
            source.track();
            data_news.set(None);
        });
        let stopwatch = lasting(Stopwatch::new(lab, studies));
        lasting(Self {
            content,
            shelf,
            ledger,
            lab,
            inspector,
            studies,
            costs: lasting(Costs::new(lab)),
            stopwatch,
            model: lasting(Model::new(lab, studies)),
            courses,
            learner: lasting(Learner::new(lab, studies, stopwatch)),
            marking: lasting(Marking::new(lab)),
            player,
            open_header,
            pasted_headers: StoredValue::default(),
            data_news,
            notice,
            dialog: RwSignal::new(None),
            pasted: RwSignal::default(),
            file_news: RwSignal::new(None),
            pictures: StoredValue::new_local(Vec::new()),
        })
    }
}
