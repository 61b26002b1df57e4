//! All of the page's state.

use leptos::prelude::*;
use ndrange_lab_core::content::Content;
use ndrange_lab_core::saved::SavedKernel;
use web_sys::HtmlCanvasElement;

use super::costs::Costs;
use super::course::Course;
use super::inspector::Inspector;
use super::lab::Lab;
use super::ledger::Ledger;
use super::model::Model;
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
    pub course: &'static Course,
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
    pub fn start(content: Content, kernels: Vec<SavedKernel>) -> &'static Self {
        let (content, shelf, ledger) = (lasting(content), lasting(Shelf::new(kernels)), lasting(Ledger::new()));
        ledger.carry_first_release(shelf);
        window_event_listener_untyped("storage", |_| {
            ledger.reread();
            shelf.reread();
        });
        let lab = lasting(Lab::new(content, shelf, ledger));
        lab.follow_address();
        lab.connection.connect();
        runner::start(lab);
        let (inspector, studies) = (lasting(Inspector::new(lab)), lasting(Studies::new(lab)));
        inspector.start();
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
            course: lasting(Course::new(lab, studies, stopwatch)),
            dialog: RwSignal::new(None),
            pasted: RwSignal::default(),
            file_news: RwSignal::new(None),
            pictures: StoredValue::new_local(Vec::new()),
        })
    }
}
