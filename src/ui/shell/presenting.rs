//! Presenting, with a clicker's keys.

use leptos::prelude::*;
use ndrange_experiment::{Key, Mode, View};
use wasm_bindgen::prelude::*;
use web_sys::KeyboardEvent;

use crate::ui::browser::dom::comes_from;
use crate::ui::state::{CurrentCourse, CurrentExperiment, Dialog, Edits, Navigation, Store, store};

const TYPED_INTO: &str = "input[type=text], textarea, [contenteditable]";
/// Escape is the way out of the editor, where Tab indents, and it closes an open menu.
const USES_ESCAPE: &str = "[contenteditable]:not([aria-readonly=true]), .menu > [aria-expanded=true], .menu > .dropped";

pub fn start_presenting(
    current: &CurrentExperiment,
    current_course: &CurrentCourse,
    edits: &Edits,
    navigation: &Navigation,
) {
    let exercise = current.text(Key::Exercise);
    if exercise.is_empty() {
        edits.set(Key::Mode, Mode::Present.key());
        return;
    }
    // The class gets the exercise without the lecturer's answer.
    let mut experiment = current_course.course.get().link_to_exercise(&exercise);
    experiment.set(Key::Mode, Mode::Present.key());
    navigation.open(experiment);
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
    Store { current, edits, lesson_flow, dialog, .. }: &Store,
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
    let is_in_course = current.view.get() == View::Learn;
    // A clicker sends plain arrows. With Shift, they still move within a picture, a slider or the tabs.
    let is_clicker_arrow = is_in_course && !event.shift_key() && matches!(key.as_str(), "ArrowLeft" | "ArrowRight");
    let belongs_to_control = match key.as_str() {
        "PageDown" | "PageUp" => false,
        "Escape" => comes_from(event, USES_ESCAPE),
        _ if comes_from(event, TYPED_INTO) => true,
        " " => comes_from(event, "input, select, button"),
        "b" | "B" | "." => false,
        _ => !is_clicker_arrow && comes_from(event, "input, select, canvas, [role=tab]"),
    };
    if current.mode.get() != Some(Mode::Present) || belongs_to_control {
        return false;
    }
    if is_blank.get() {
        is_blank.set(false);
        return true;
    }
    match key.as_str() {
        "b" | "B" | "." => is_blank.set(true),
        "Escape" => edits.set(Key::Mode, ""),
        "PageDown" | "ArrowRight" | " " if is_in_course => lesson_flow.advance(),
        "PageUp" | "ArrowLeft" if is_in_course => lesson_flow.go_back(),
        _ => return false,
    }
    true
}
