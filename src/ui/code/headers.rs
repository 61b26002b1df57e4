//! A tab for the source and for each of its headers, and a request for a header that is missing.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_source::{DiagnosticKind, MAX_SOURCE_BYTES};
use web_sys::File;

use crate::ui::browser::files::text_of;
use crate::ui::state::{Store, store};
use crate::ui::widgets::{Button, FileButton};

#[component]
pub fn HeaderTabs() -> impl IntoView {
    let Store { current, run, autosave, edits, open_header, .. } = *store();
    let names = Memo::new(move |_| Vec::from_iter(current.headers.read().0.keys().cloned()));
    let tab = move |name: Option<String>| {
        let text = name.clone().unwrap_or("The kernel".into());
        let opened = name.clone();
        let pressed = Signal::derive(move || *open_header.read() == name);
        view! { <Button class="code" pressed on_press=move || open_header.set(opened.clone())>{text}</Button> }
    };
    // The kernel stays saved as it was, with the header.
    let remove = move || {
        let mut headers = current.headers.get_untracked();
        headers.0.remove(&open_header.get_untracked().unwrap_or_default());
        open_header.set(None);
        autosave.detach();
        edits.change(true, |experiment| experiment.set_headers(&headers));
    };
    let missing = Memo::new(move |_| {
        run.outcome_of_source()?.report.diagnostics.iter().find_map(|diagnostic| match &diagnostic.kind {
            DiagnosticKind::NeedsFile(name) => Some(name.clone()),
            _ => None,
        })
    });
    view! {
        <Show when=move || !names.read().is_empty()>
            <div class="toolbar choice-row" role="group" aria-label="Files">
                {move || [None].into_iter().chain(names.get().into_iter().map(Some)).map(tab).collect_view()}
                <Show when=move || open_header.read().is_some()>
                    <Button class="link last" on_press=remove>"Remove this file"</Button>
                </Show>
            </div>
        </Show>
        {move || missing.get().map(|name| view! { <MissingHeader name /> })}
    }
}

#[component]
fn MissingHeader(name: String) -> impl IntoView {
    let Store { source_edits, open_header, .. } = *store();
    let name = StoredValue::new(name);
    let complaint = RwSignal::new("");
    let on_files = move |files: Vec<File>| {
        let name = name.get_value();
        spawn_local(async move {
            let Some(file) = files.first() else { return };
            let text = if file.size() <= MAX_SOURCE_BYTES as f64 { text_of(file).await } else { None };
            match text.filter(|text| !text.contains('\0')) {
                Some(text) => source_edits.type_header(name, text),
                None => complaint.set("That file is not text, or is longer than 1 MiB."),
            }
        });
    };
    let start_empty = move || {
        open_header.set(Some(name.get_value()));
        source_edits.type_header(name.get_value(), String::new());
    };
    view! {
        <p class="banner" role="status" aria-label="Missing file">
            "This kernel includes " <b class="code">{name.get_value()}</b> ". Drop it on the page, or "
            <FileButton text="Choose it" on_files /> " " <Button on_press=start_empty>"Type it"</Button> " "
            <span class="wrong">{complaint}</span>
        </p>
    }
}
