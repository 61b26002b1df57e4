//! Open: it shows how a text or a file was read, and sets it up.

use std::collections::BTreeMap;

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_course::{Course, is_course};
use ndrange_experiment::Experiment;
use ndrange_launch::read_sizes;
use ndrange_protocol::Pasted;
use ndrange_saved::SavedFile;
use ndrange_source::MAX_SOURCE_BYTES;
use ndrange_text::{counted, joined, quoted};
use web_sys::{ClipboardEvent, Event, HtmlInputElement};

use super::files::{open_course, open_files, open_saved, open_text};
use crate::ui::browser::dom::pasted_text;
use crate::ui::browser::files::listed;
use crate::ui::browser::timing::sleep;
use crate::ui::state::{Paste, Store, store};
use crate::ui::widgets::{Button, Table, TextField};

const EXAMPLE: &str =
    "size_t global[2] = {640, 480};\nclEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, NULL, 0, NULL, NULL);";
/// A burst of keystrokes is read once.
const PAUSE_MS: u64 = 60;

/// Why the text gave nothing.
#[derive(Clone)]
enum Failure {
    Text(String),
    /// Trying again may help.
    Worker(String),
}

/// What the engine makes of the text in the box.
#[derive(Clone, Copy)]
struct Importer {
    imports: RwSignal<Result<Vec<Pasted>, Failure>>,
    /// Counts presses of Try again.
    attempts: RwSignal<u32>,
    /// The names that the text leaves open.
    asked: RwSignal<Vec<String>>,
    /// What the visitor has typed for them.
    answers: RwSignal<BTreeMap<String, String>>,
}

impl Importer {
    /// Keeps the text read for as long as the calling component lives.
    fn new(paste: &'static Paste) -> Self {
        let importer = Self {
            imports: RwSignal::new(Ok(Vec::new())),
            attempts: RwSignal::new(0),
            asked: RwSignal::default(),
            answers: RwSignal::default(),
        };
        Effect::new(move || {
            paste.text.track();
            importer.asked.set(Vec::new());
        });
        Effect::new(move || {
            importer.attempts.track();
            let text = paste.text.get();
            let given = importer.answers.get();
            importer.imports.set(Ok(Vec::new()));
            spawn_local(importer.read(paste, text, given));
        });
        importer
    }

    async fn read(self, paste: &Paste, text: String, given: BTreeMap<String, String>) {
        let is_wanted =
            || *paste.text.read_untracked() == text && self.answers.try_get_untracked().as_ref() == Some(&given);
        sleep(PAUSE_MS).await;
        if !is_wanted() || text.trim().is_empty() || SavedFile::read(&text).is_some() || is_course(&text) {
            return;
        }
        let imports = match paste.read_text(text.clone(), given.clone()).await {
            Ok(imports) => imports.map_err(Failure::Text),
            Err(cause) => Err(Failure::Worker(cause)),
        };
        if !is_wanted() {
            return;
        }
        let open = imports.iter().flatten().flat_map(|import| import.unknown.iter().chain(&import.assumed));
        for name in open.chain(given.keys().filter(|name| text.contains(*name))) {
            self.asked.update(|asked| {
                if !asked.contains(name) {
                    asked.push(name.clone());
                }
            });
        }
        self.imports.set(imports);
    }
}

#[component]
pub fn OpenDialog() -> impl IntoView {
    let store = store();
    let Store { paste, file_news, .. } = *store;
    let Importer { imports, attempts, asked, answers } = Importer::new(paste);
    on_cleanup(move || file_news.set(None));
    let headers = move || {
        paste.text.track();
        let names = joined(paste.headers.read_value().0.keys(), ", ");
        (!names.is_empty()).then(|| view! { <p>{format!("It comes with {names}.")}</p> })
    };
    let on_file = move |event: Event| {
        let input = event_target::<HtmlInputElement>(&event);
        open_files(store, listed(input.files()));
        input.set_value("");
    };
    // A box would take many seconds to lay out so long a text.
    let on_paste = move |event: ClipboardEvent| {
        let text = pasted_text(&event);
        if text.len() > MAX_SOURCE_BYTES {
            event.prevent_default();
            open_text(store, text);
        }
    };
    let on_input = move |event: Event| {
        file_news.set(None);
        paste.text.set(event_target_value(&event));
    };
    let news = move || {
        let (class, text) = match file_news.get()? {
            Ok(news) => ("strong", news),
            Err(cause) => ("wrong", cause),
        };
        Some(view! { <p class=class>{text}</p> })
    };
    let contents = move || match (SavedFile::read(&paste.text.read()), imports.get()) {
        (Some(Ok(file)), _) => {
            let on_press = move || file_news.set(open_saved(store, file.clone()).map(Ok));
            view! { <p>"This is a file that the page saved. " <Button class="primary" on_press>"Open it"</Button></p> }
                .into_any()
        }
        (None, _) if is_course(&paste.text.read()) => view! { <CourseImport text=paste.text.get() /> }.into_any(),
        (Some(Err(cause)), _) | (_, Err(Failure::Text(cause))) => view! { <p class="wrong">{cause}</p> }.into_any(),
        (_, Err(Failure::Worker(cause))) => {
            let on_press = move || attempts.update(|count| *count += 1);
            view! { <p class="wrong">{cause} " " <Button on_press>"Try again"</Button></p> }.into_any()
        }
        (None, Ok(imports)) => imports.into_iter().map(|import| view! { <Import import /> }).collect_view().into_any(),
    };
    view! {
        <p>
            "Paste a kernel, host code, a CUDA or WebGPU launch, a log line, the output of clinfo or a course. Nothing \
             leaves your browser."
        </p>
        <textarea
            aria-label="Text to read"
            placeholder=EXAMPLE
            rows="6"
            spellcheck="false"
            autofocus
            prop:value=paste.text
            on:input=on_input
            on:paste=on_paste
        />
        <label class="setting">
            <span>"Or open a file, or drop one anywhere on the page"</span>
            <input type="file" multiple on:change=on_file />
        </label>
        <div class="toolbar">
            <For each=move || asked.get() key=Clone::clone children=move |name| view! { <Answer name answers /> } />
        </div>
        <div class="readings" role="status" aria-label="What was read">{news} {headers} {contents}</div>
    }
}

#[component]
fn CourseImport(text: String) -> impl IntoView {
    let store = store();
    let course = Course::read(&text, &store.content.course);
    let lessons = counted(course.lessons.len() as u32, "lesson");
    let exercises = counted(course.exercises.len() as u32, "exercise");
    let on_press = move || {
        let opened = open_course(store, &text);
        if opened.is_ok() {
            store.paste.text.set(String::new());
        }
        store.file_news.set(opened.err().map(Err));
    };
    view! {
        <p>
            {format!("This is the course {}, with {lessons} and {exercises}. ", quoted(&course.title))}
            <Button class="primary" on_press>"Open it"</Button>
        </p>
        <p class="wrong">{course.mistakes.first().map(|first| format!("It has a mistake in {first}"))}</p>
    }
}

#[component]
fn Answer(name: String, answers: RwSignal<BTreeMap<String, String>>) -> impl IntoView {
    let name = StoredValue::new(name);
    let value = move || answers.read().get(&*name.read_value()).cloned().unwrap_or_default();
    let complaint = move || read_sizes(&value(), None).err().map(|cause| cause.to_string());
    let on_type = move |text: String| {
        answers.write().insert(name.get_value(), text);
    };
    view! {
        <label class="setting">
            <span class="code">{name.get_value()}</span>
            <TextField class="short" label=format!("Value of {}", name.get_value()) value on_type />
            <span class="wrong">{complaint}</span>
        </label>
    }
}

#[component]
fn Import(import: Pasted) -> impl IntoView {
    let store = store();
    let has_kernel = import.has_embedded_kernel();
    let Pasted { title, rows, keys, unresolved, unknown, assumed, runs_again, .. } = import;
    let is_partial = !unresolved.is_empty();
    let row = |cells: [String; 3]| view! { <tr>{cells.map(|text| view! { <td>{text}</td> }).collect_view()}</tr> };
    let assumption = (!assumed.is_empty()).then(|| {
        let names = joined(assumed.iter().map(|name| quoted(name)), " and ");
        format!(
            "This assumes the text's own value for {names}. An option or the input can change that, so type yours \
             above if it differs."
        )
    });
    let on_press = move || {
        store.paste.set_up(&Experiment::from_pairs(keys.clone()));
        store.paste.text.set(String::new());
        store.dialog.set(None);
    };
    let offer = (!rows.is_empty()).then(|| {
        view! {
            <Button class="primary" on_press>
                {if is_partial { "Set up the rest" } else { "Set it up" }}
            </Button>
        }
    });
    let table = (!rows.is_empty()).then(|| {
        view! {
            <Table label="How it was read" headings=["Setting", "Written", "Read as"]>
                {rows.into_iter().map(row).collect_view()}
            </Table>
        }
    });
    let about_arguments = has_kernel
        .then_some("Arguments and buffers that the text does not state are guessed, and you can change them in Code.");
    view! {
        <div class="reading" role="group" aria-label=title.clone()>
            <h3>{title.clone()}</h3>
            {table}
            {unresolved.into_iter().map(|sentence| view! { <p class="wrong">{sentence}</p> }).collect_view()}
            <p class="faint">{(!unknown.is_empty()).then_some("Type what is missing into the fields above, or let the page guess it.")}</p>
            <p class="banner">{assumption}</p>
            <p class="faint">
                {runs_again.then_some("This call can run again with other sizes. These are its first.")}
            </p>
            <p class="faint">{about_arguments}</p>
            {offer}
        </div>
    }
}
