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
use crate::ui::state::{Store, store};
use crate::ui::widgets::{Button, Table, TextField};

const EXAMPLE: &str =
    "size_t global[2] = {640, 480};\nclEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, NULL, 0, NULL, NULL);";
/// A burst of keystrokes is read once.
const PAUSE_MS: u64 = 60;

#[component]
pub fn OpenSheet() -> impl IntoView {
    let store = store();
    let Store { paste, file_news, .. } = *store;
    let readings = RwSignal::new(Ok(Vec::new()));
    let attempts = RwSignal::new(0);
    // The names that the text leaves open, and what the visitor has typed for them.
    let asked = RwSignal::new(Vec::<String>::new());
    let answers = RwSignal::new(BTreeMap::new());
    Effect::new(move || {
        paste.text.track();
        asked.set(Vec::new());
    });
    Effect::new(move || {
        attempts.track();
        let text = paste.text.get();
        let given = answers.get();
        readings.set(Ok(Vec::new()));
        spawn_local(async move {
            let is_wanted =
                || *paste.text.read_untracked() == text && answers.try_get_untracked().as_ref() == Some(&given);
            sleep(PAUSE_MS).await;
            if is_wanted() && !text.trim().is_empty() && SavedFile::read(&text).is_none() && !is_course(&text) {
                let found = paste.read_text(text.clone(), given.clone()).await;
                if is_wanted() {
                    let open = found
                        .iter()
                        .flatten()
                        .flatten()
                        .flat_map(|reading| reading.unknown.iter().chain(&reading.assumed));
                    for name in open.chain(given.keys().filter(|name| text.contains(*name))) {
                        asked.update(|asked| asked.extend((!asked.contains(name)).then(|| name.clone())));
                    }
                    readings.set(
                        found.map_err(|cause| (cause, true)).and_then(|found| found.map_err(|cause| (cause, false))),
                    );
                }
            }
        });
    });
    on_cleanup(move || file_news.set(None));
    let headers = move || {
        paste.text.track();
        let names = joined(store.paste.headers.read_value().0.keys(), ", ");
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
        let (class, text) = file_news.get()?.map_or_else(|cause| ("wrong", cause), |news| ("strong", news));
        Some(view! { <p class=class>{text}</p> })
    };
    let found = move || {
        match (SavedFile::read(&paste.text.read()), readings.get()) {
        (Some(Ok(file)), _) => {
            let on_press = move || file_news.set(open_saved(store, file.clone()).map(Ok));
            view! { <p>"This is a file that the page saved. " <Button class="primary" on_press>"Open it"</Button></p> }.into_any()
        }
        (None, _) if is_course(&paste.text.read()) => view! { <CourseReading text=paste.text.get() /> }.into_any(),
        (Some(Err(cause)), _) | (_, Err((cause, false))) => view! { <p class="wrong">{cause}</p> }.into_any(),
        (_, Err((cause, true))) => {
            view! { <p class="wrong">{cause} " " <Button on_press=move || attempts.update(|count| *count += 1)>"Try again"</Button></p> }.into_any()
        }
        (None, Ok(readings)) => readings.into_iter().map(|reading| view! { <Reading reading /> }).collect_view().into_any(),
    }
    };
    view! {
        <p>"Paste a kernel, host code, a CUDA or WebGPU launch, a log line, the output of clinfo or a course. Nothing leaves your browser."</p>
        <textarea aria-label="Text to read" placeholder=EXAMPLE rows="6" spellcheck="false" autofocus prop:value=paste.text on:input=on_input on:paste=on_paste />
        <label class="setting">
            <span>"Or open a file, or drop one anywhere on the page"</span>
            <input type="file" multiple on:change=on_file />
        </label>
        <div class="toolbar">
            <For each=move || asked.get() key=Clone::clone children=move |name| view! { <Answer name answers /> } />
        </div>
        <div class="readings" role="status" aria-label="What was read">{news} {headers} {found}</div>
    }
}

#[component]
fn CourseReading(text: String) -> impl IntoView {
    let store = store();
    let course = Course::read(&text, &store.content.course);
    let [lessons, exercises] =
        [counted(course.lessons.len() as u32, "lesson"), counted(course.exercises.len() as u32, "exercise")];
    let on_press = move || {
        let opened = open_course(store, &text);
        if opened.is_ok() {
            store.paste.text.set(String::new());
        }
        store.file_news.set(opened.err().map(Err));
    };
    view! {
        <p>{format!("This is the course {}, with {lessons} and {exercises}. ", quoted(&course.title))} <Button class="primary" on_press>"Open it"</Button></p>
        <p class="wrong">{course.mistakes.first().map(|first| format!("It has a mistake in {first}"))}</p>
    }
}

#[component]
fn Answer(name: String, answers: RwSignal<BTreeMap<String, String>>) -> impl IntoView {
    let name = StoredValue::new(name);
    let value = move || answers.read().get(&*name.read_value()).cloned().unwrap_or_default();
    let complaint = move || read_sizes(&value(), None).err().map(|cause| cause.to_string());
    view! {
        <label class="setting">
            <span class="code">{name.get_value()}</span>
            <TextField class="short" label=format!("Value of {}", name.get_value()) value on_type=move |text: String| drop(answers.write().insert(name.get_value(), text)) />
            <span class="wrong">{complaint}</span>
        </label>
    }
}

#[component]
fn Reading(reading: Pasted) -> impl IntoView {
    let store = store();
    let has_kernel = reading.has_embedded_kernel();
    let Pasted { title, rows, keys, unresolved, unknown, assumed, runs_again, .. } = reading;
    let is_partial = !unresolved.is_empty();
    let row = |cells: [String; 3]| view! { <tr>{cells.map(|text| view! { <td>{text}</td> }).collect_view()}</tr> };
    let assumption = (!assumed.is_empty()).then(|| {
        let names = joined(assumed.iter().map(|name| quoted(name)), " and ");
        format!("This assumes the text's own value for {names}. An option or the input can change that, so type yours above if it differs.")
    });
    let on_press = move || {
        store.paste.set_up(Experiment::from_pairs(keys.clone()));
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
    view! {
        <div class="reading" role="group" aria-label=title.clone()>
            <h3>{title.clone()}</h3>
            {(!rows.is_empty()).then(|| view! { <Table label="How it was read" headings=["Setting", "Written", "Read as"]>{rows.into_iter().map(row).collect_view()}</Table> })}
            {unresolved.into_iter().map(|sentence| view! { <p class="wrong">{sentence}</p> }).collect_view()}
            <p class="faint">{(!unknown.is_empty()).then_some("Type what is missing into the fields above.")}</p>
            <p class="banner">{assumption}</p>
            <p class="faint">{runs_again.then_some("This call can run again with other sizes. These are its first.")}</p>
            <p class="faint">{has_kernel.then_some("The page does not read the kernel's arguments or the buffers' sizes. It guesses them, and you can change them in Code.")}</p>
            {offer}
        </div>
    }
}
