//! The one dialog, and what it can hold.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Event, HtmlDialogElement};

use super::help::Help;
use crate::ui::browser::dom::give_focus_back;
use crate::ui::code::{Gallery, KernelList};
use crate::ui::sharing::{Export, ExportButtons, OpenDialog, ShareDialog};
use crate::ui::state::{Dialog, store};
use crate::ui::widgets::Button;

#[component]
pub fn Dialogs() -> impl IntoView {
    let dialog = store().dialog;
    view! { <For each=move || dialog.get() key=|kind| title(*kind) children=|kind| view! { <Modal kind /> } /> }
}

fn title(dialog: Dialog) -> &'static str {
    match dialog {
        Dialog::Open => "Open",
        Dialog::Share => "Share",
        Dialog::Help => "Help and keys",
        Dialog::Kernels => "Your kernels",
        Dialog::Gallery => "Gallery",
    }
}

#[component]
fn Modal(kind: Dialog) -> impl IntoView {
    let dialog = store().dialog;
    let element = NodeRef::<leptos::html::Dialog>::new();
    let opener = StoredValue::new_local(document().active_element());
    Effect::new(move || {
        if let Some(element) = element.get() {
            let _ = element.show_modal();
        }
    });
    on_cleanup(move || {
        if let Some(opener) = opener.try_get_value().flatten() {
            give_focus_back(opener);
        }
    });
    // A selection that is dragged out of the dialog also ends in a click on the backdrop.
    let pressed_backdrop = StoredValue::new(false);
    let is_on_backdrop =
        |event: &Event| event.target().is_some_and(|target| target.is_instance_of::<HtmlDialogElement>());
    let close = move || dialog.set(None);
    view! {
        <dialog
            node_ref=element
            aria-label=title(kind)
            on:cancel=move |event: Event| {
                // A file picker that is dismissed sends this too.
                if is_on_backdrop(&event) {
                    close();
                }
            }
            on:pointerdown=move |event| pressed_backdrop.set_value(is_on_backdrop(&event))
            on:click=move |event| {
                if is_on_backdrop(&event) && pressed_backdrop.get_value() {
                    close();
                }
            }
        >
            <div class="sheet">
                <div class="toolbar">
                    <h2>{title(kind)}</h2>
                    <Button class="quiet last" label="Close" on_press=close>"×"</Button>
                </div>
                {match kind {
                    Dialog::Open => view! { <OpenDialog /> }.into_any(),
                    Dialog::Share => view! { <ShareDialog /> }.into_any(),
                    Dialog::Help => view! { <Help /> }.into_any(),
                    Dialog::Kernels => view! { <KernelList /> <BackupOffer /> }.into_any(),
                    Dialog::Gallery => view! { <Gallery /> }.into_any(),
                }}
            </div>
        </dialog>
    }
}

#[component]
fn BackupOffer() -> impl IntoView {
    let safekeeping = store().safekeeping;
    let refusal = "This browser would not promise to keep your work. Safari clears a site that you leave for a week.";
    view! {
        <p class="banner">{move || safekeeping.is_refused.get().then_some(refusal)}</p>
        <p class="faint">
            "Your work stays in this browser, which may clear it. One file holds all your kernels, answers and \
             progress, and Open reads it on any computer."
        </p>
        <p><ExportButtons exports=&[Export::Workbook] /></p>
    }
}
