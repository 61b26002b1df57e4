//! Open: it shows how a text or a file was read, and sets it up.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_lab_core::experiment::{Experiment, Key, View};
use ndrange_lab_core::protocol::{Call, Pasted, Reply};
use ndrange_lab_core::saved::SavedFile;
use ndrange_trace::MAX_SOURCE_BYTES;
use web_sys::{ClipboardEvent, Event, HtmlInputElement};

use super::files::{open_file, open_saved, open_text};
use crate::ui::browser::dom::pasted_text;
use crate::ui::browser::timing::sleep;
use crate::ui::explore::device_link;
use crate::ui::state::{Store, store};
use crate::ui::widgets::{Button, Table};

const EXAMPLE: &str =
    "size_t global[2] = {640, 480};\nclEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, NULL, 0, NULL, NULL);";
/// A burst of keystrokes is read once.
const PAUSE_MS: u64 = 60;

#[component]
pub fn OpenSheet() -> impl IntoView {
    let store = store();
    let Store { lab, pasted, file_news, .. } = *store;
    let (readings, attempts) = (RwSignal::new(Ok(Vec::new())), RwSignal::new(0));
    Effect::new(move || {
        attempts.track();
        let text = pasted.get();
        readings.set(Ok(Vec::new()));
        let is_wanted = move |text: &str| {
            *pasted.read_untracked() == text && !text.trim().is_empty() && SavedFile::read(text).is_none()
        };
        spawn_local(async move {
            sleep(PAUSE_MS).await;
            if is_wanted(&text) {
                let found = lab
                    .errand(Call::ReadPasted(text.clone()), |reply| {
                        if let Reply::Read(found) = reply { Some(found) } else { None }
                    })
                    .await;
                if is_wanted(&text) {
                    readings.set(
                        found.map_err(|cause| (cause, true)).and_then(|found| found.map_err(|cause| (cause, false))),
                    );
                }
            }
        });
    });
    on_cleanup(move || file_news.set(None));
    let on_file = move |event: Event| {
        let input = event_target::<HtmlInputElement>(&event);
        if let Some(file) = input.files().and_then(|files| files.get(0)) {
            open_file(store, file);
        }
        input.set_value("");
    };
    // A box would take many seconds to lay out so long a text.
    let on_paste = move |event: ClipboardEvent| {
        let text = pasted_text(&event);
        if text.len() > MAX_SOURCE_BYTES {
            event.prevent_default();
            open_text(store, Ok(text));
        }
    };
    let on_input = move |event: Event| {
        file_news.set(None);
        pasted.set(event_target_value(&event));
    };
    let news = move || {
        let (class, text) = file_news.get()?.map_or_else(|cause| ("wrong", cause), |news| ("strong", news));
        Some(view! { <p class=class>{text}</p> })
    };
    let found = move || {
        match (SavedFile::read(&pasted.read()), readings.get()) {
        (Some(Ok(file)), _) => {
            let on_press = move || file_news.set(open_saved(store, file.clone()).map(Ok));
            view! { <p>"This is a file that the page saved. " <Button class="primary" on_press>"Open it"</Button></p> }.into_any()
        }
        (Some(Err(cause)), _) | (_, Err((cause, false))) => view! { <p class="wrong">{cause}</p> }.into_any(),
        (_, Err((cause, true))) => {
            view! { <p class="wrong">{cause} " " <Button on_press=move || attempts.update(|count| *count += 1)>"Try again"</Button></p> }.into_any()
        }
        (None, Ok(readings)) => readings.into_iter().map(|reading| view! { <Reading reading /> }).collect_view().into_any(),
    }
    };
    view! {
        <p>"Paste a kernel, host code, a CUDA or WebGPU launch, a log line or the output of clinfo. Nothing leaves your browser."</p>
        <textarea aria-label="Text to read" placeholder=EXAMPLE rows="6" spellcheck="false" autofocus prop:value=pasted on:input=on_input on:paste=on_paste />
        <label class="setting">
            <span>"Or open a file, or drop one anywhere on the page"</span>
            <input type="file" on:change=on_file />
        </label>
        <div class="readings" role="status" aria-label="What was read">{news} {found}</div>
    }
}

#[component]
fn Reading(reading: Pasted) -> impl IntoView {
    let (store, Pasted { title, rows, keys, unresolved }) = (store(), reading);
    let is_partial = !unresolved.is_empty();
    let row = |cells: [String; 3]| view! { <tr>{cells.map(|text| view! { <td>{text}</td> }).collect_view()}</tr> };
    let offer = (!rows.is_empty()).then(|| {
        view! {
            <Button class="primary" on_press=move || set_up(store, Experiment::from_pairs(keys.clone()))>
                {if is_partial { "Set up the rest" } else { "Set it up" }}
            </Button>
        }
    });
    view! {
        <div class="reading" role="group" aria-label=title.clone()>
            <h3>{title.clone()}</h3>
            {(!rows.is_empty()).then(|| view! { <Table label="How it was read" headings=["Setting", "Written", "Read as"]>{rows.into_iter().map(row).collect_view()}</Table> })}
            {unresolved.into_iter().map(|sentence| view! { <p class="wrong">{sentence}</p> }).collect_view()}
            <p class="faint">{is_partial.then_some("Add what is missing to the text above, such as N = 1024;")}</p>
            {offer}
        </div>
    }
}

/// What the text gives replaces those settings, and the others stay.
fn set_up(Store { lab, ledger, dialog, pasted, .. }: &Store, given: Experiment) {
    let (has_source, device) = (given.has_source(), device_link(&given));
    let mut experiment = lab.experiment.get().without_lesson().without(&[Key::Exercise, Key::View, Key::Saved]);
    experiment.release_guesses();
    if has_source {
        experiment = experiment.without(&Key::OF_KERNEL);
    }
    if let Some(link) = &device {
        ledger.add_device(link);
        experiment = experiment.without(&Key::OF_DEVICE);
    }
    let stays_in_code = lab.view.get() == View::Code;
    let experiment = experiment.overlaid(given);
    lab.open(if stays_in_code { experiment.in_view(View::Code) } else { experiment });
    if has_source {
        lab.keep();
    }
    pasted.set(String::new());
    dialog.set(None);
}
