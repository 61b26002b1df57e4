//! The whole page.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_experiment::{Mode, View};
use wasm_bindgen::JsCast;
use web_sys::DragEvent;

use super::banners::Banners;
use super::dialogs::Dialogs;
use super::masthead::Masthead;
use super::presenting::follow_keys;
use crate::ui::browser::dom::listen;
use crate::ui::browser::files::files_in;
use crate::ui::code::Code;
use crate::ui::explore::Explore;
use crate::ui::hardware::YourGpu;
use crate::ui::learn::Learn;
use crate::ui::sharing::open_files;
use crate::ui::state::store;

#[component]
pub fn Page() -> impl IntoView {
    let current = store().current;
    let is_blank = RwSignal::new(false);
    follow_keys(is_blank);
    take_dropped_files();
    // The style sheet sets the font size from this attribute of the root element.
    Effect::new(move || {
        if let Some(root) = document().document_element() {
            let _ = root.set_attribute("data-mode", current.mode.get().map_or("", Mode::key));
        }
    });
    // While a kernel's data is read, the last screen must not take an edit that is meant for that kernel.
    let shown_view = move || (!current.is_opening.get()).then(|| current.view.get());
    view! {
        <div class="page" class:blank=move || is_blank.get() on:pointerdown=move |_| is_blank.set(false)>
            <Masthead />
            <Banners />
            <For each=shown_view key=|view| view.key() let:view>
                <main>
                    {match view {
                        View::Explore => view! { <Explore /> }.into_any(),
                        View::Learn => view! { <Learn /> }.into_any(),
                        View::Code => view! { <Code /> }.into_any(),
                        View::Gpu => view! { <YourGpu /> }.into_any(),
                    }}
                </main>
            </For>
        </div>
        <Dialogs />
    }
}

fn take_dropped_files() {
    let store = store();
    for kind in ["dragover", "drop"] {
        listen(kind, move |event| {
            let data = event.unchecked_ref::<DragEvent>().data_transfer();
            if data.is_some_and(|data| data.types().includes(&"Files".into(), 0)) {
                event.prevent_default();
                if kind == "drop" {
                    let files = files_in(&event);
                    spawn_local(async move { open_files(store, files.await) });
                }
            }
        });
    }
}
