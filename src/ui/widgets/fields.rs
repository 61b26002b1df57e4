//! Things to type into, tick or slide.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_experiment::Key;
use web_sys::{ClipboardEvent, Event, File, HtmlInputElement};

use crate::ui::browser::dom::pasted_text;
use crate::ui::browser::files::files_in;
use crate::ui::state::{Store, store};

/// A field lays out a longer text too slowly.
const MOST_SHOWN_BYTES: usize = 20_000;

/// It reports each keystroke. While it has the focus it shows what was typed, and afterwards `value`.
#[component]
pub fn TextField(
    #[prop(into)] label: String,
    #[prop(into)] value: Signal<String>,
    #[prop(into)] on_type: Callback<String>,
    #[prop(optional)] placeholder: &'static str,
    #[prop(optional)] class: &'static str,
    #[prop(optional)] takes_focus: bool,
) -> impl IntoView {
    let input = NodeRef::<leptos::html::Input>::new();
    Effect::new(move || {
        if let Some(input) = input.get()
            && takes_focus
        {
            let _ = input.focus();
            // The field gets its text a moment after it is made.
            queue_microtask(move || input.select());
        }
    });
    let typed = RwSignal::new(None::<String>);
    let value = Memo::new(move |_| value.get());
    let is_long = move || value.read().len() > MOST_SHOWN_BYTES;
    let report = move |text: String| {
        typed.set((text.len() <= MOST_SHOWN_BYTES).then(|| text.clone()));
        on_type.run(text);
    };
    // A pasted column would lose its line breaks, and its numbers would run together.
    let on_paste = move |event: ClipboardEvent| {
        event.prevent_default();
        let input = event_target::<HtmlInputElement>(&event);
        let text = pasted_text(&event).trim().replace("\r\n", "\n").replace(['\r', '\n', '\t'], "; ");
        if text.len() > MOST_SHOWN_BYTES {
            report(text);
            return;
        }
        let start = input.selection_start().ok().flatten().unwrap_or(0);
        let end = input.selection_end().ok().flatten().unwrap_or(0);
        let caret = start + text.encode_utf16().count() as u32;
        if input.set_range_text_with_start_and_end(&text, start, end).is_ok() {
            let _ = input.set_selection_range(caret, caret);
        }
        report(input.value());
    };
    view! {
        <input
            node_ref=input
            type="text"
            class=class
            aria-label=label
            placeholder=move || if is_long() { "Too long to show. Typing here replaces it." } else { placeholder }
            autocomplete="off"
            autocapitalize="off"
            spellcheck="false"
            prop:value=move || typed.get().unwrap_or_else(|| if is_long() { String::new() } else { value.get() })
            on:input=move |event| report(event_target_value(&event))
            on:paste=on_paste
            on:blur=move |_| typed.set(None)
        />
    }
}

/// A field for one of the experiment's keys.
#[component]
pub fn SettingField(setting: Key, #[prop(into)] label: String, placeholder: &'static str) -> impl IntoView {
    let Store { current, edits, .. } = *store();
    view! {
        <label class="setting">
            <span>{label.clone()}</span>
            <TextField
                label
                placeholder
                value=move || current.text(setting)
                on_type=move |text: String| edits.type_into(setting, text)
            />
        </label>
    }
}

#[component]
pub fn Checkbox(
    label: &'static str,
    #[prop(into)] checked: Signal<bool>,
    #[prop(into)] on_change: Callback<bool>,
) -> impl IntoView {
    view! {
        <label class="flag">
            <input
                type="checkbox"
                prop:checked=move || checked.get()
                on:change=move |event| on_change.run(event_target_checked(&event))
            />
            {label}
        </label>
    }
}

#[component]
pub fn Slider(
    label: &'static str,
    #[prop(into)] last: Signal<u32>,
    #[prop(into)] value: Signal<u32>,
    #[prop(into)] on_slide: Callback<u32>,
) -> impl IntoView {
    view! {
        <input
            type="range"
            aria-label=label
            prop:max=move || last.get().to_string()
            prop:value=move || value.get().min(last.get()).to_string()
            on:input=move |event| on_slide.run(event_target_value(&event).parse().unwrap_or(0))
        />
    }
}

/// It looks like a button, and opens the browser's own dialog.
#[component]
pub fn FileButton(
    #[prop(into)] text: String,
    #[prop(into)] on_files: Callback<Vec<File>>,
    #[prop(optional)] takes_several: bool,
    #[prop(optional)] takes_folder: bool,
) -> impl IntoView {
    let on_change = move |event: Event| {
        let files = files_in(&event);
        event_target::<HtmlInputElement>(&event).set_value("");
        spawn_local(async move {
            let files = files.await;
            on_files.try_run(files);
        });
    };
    view! {
        <label class="file-button">
            {text}
            <input class="unseen" type="file" multiple=takes_several prop:webkitdirectory=takes_folder on:change=on_change />
        </label>
    }
}
