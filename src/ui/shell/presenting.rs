//! Presenting, with a clicker's keys.

use leptos::prelude::*;
use ndrange_experiment::{Key, Mode, View};
use wasm_bindgen::prelude::*;
use web_sys::KeyboardEvent;

use crate::ui::browser::dom::comes_from;
use crate::ui::state::{CurrentCourse, CurrentExperiment, Dialog, Edits, Navigation, Store, store};

const TYPED_INTO: &str = "input[type=text], textarea, [contenteditable]";

pub fn start_presenting(
    current: &CurrentExperiment,
    current_course: &CurrentCourse,
    edits: &Edits,
    navigation: &Navigation,
) {
    match current.text(Key::Exercise) {
        name if name.is_empty() => edits.set(Key::Mode, Mode::Present.key()),
        // The class gets the bare exercise.
        name => {
            let mut experiment = current_course.course.get().link_to_exercise(&name);
            experiment.set(Key::Mode, Mode::Present.key());
            navigation.open(experiment);
        }
    }
}

pub fn follow_keys(is_blank: RwSignal<bool>) {
    let store = store();
    let listener = Closure::<dyn Fn(KeyboardEvent)>::new(move |event: KeyboardEvent| {
        if untrack(|| take_key(store, &event, is_blank)) {
            event.prevent_default();
            event.stop_propagation();
        }
    });
    // It listens first, since a clicker's keys must work wherever the focus is.
    let _ =
        window().add_event_listener_with_callback_and_bool("keydown", listener.into_js_value().unchecked_ref(), true);
}

/// Says whether the key was used.
fn take_key(
    Store { current, edits, learner, dialog, .. }: &Store,
    event: &KeyboardEvent,
    is_blank: RwSignal<bool>,
) -> bool {
    let key = event.key();
    if event.ctrl_key() || event.meta_key() || event.alt_key() || dialog.get().is_some() {
        return false;
    }
    if key == "?" && !comes_from(event, TYPED_INTO) {
        dialog.set(Some(Dialog::Help));
        return true;
    }
    let is_taken = comes_from(event, "input, select, textarea, canvas, [contenteditable], [role=tab]")
        || (key == " " && comes_from(event, "button"));
    if current.mode.get() != Some(Mode::Present) || (is_taken && !key.starts_with("Page") && key != "Escape") {
        return false;
    }
    let is_on_path = current.view.get() == View::Learn;
    match key.as_str() {
        _ if is_blank.get() => is_blank.set(false),
        "b" | "B" | "." => is_blank.set(true),
        "Escape" => edits.set(Key::Mode, ""),
        "PageDown" | "ArrowRight" | " " if is_on_path => learner.advance(),
        "PageUp" | "ArrowLeft" if is_on_path => learner.retreat(),
        _ => return false,
    }
    true
}
