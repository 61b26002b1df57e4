//! Keeps the address bar and the experiment in step.

use leptos::prelude::*;
use ndrange_lab_core::experiment::{Experiment, Key};
use wasm_bindgen::JsValue;

use super::browser::after;
use super::lab::Lab;

/// Browsers throttle a burst of history writes, so a write that did not take is tried again.
const RETRY_MS: u64 = 400;

fn fragment() -> String {
    window().location().hash().unwrap_or_default()
}

pub fn experiment() -> Experiment {
    Experiment::from_link(&fragment())
}

/// Back, Forward and an edited address all arrive here.
pub fn follow(lab: Lab) {
    let open = move || {
        if fragment() != lab.address.with_value(|address| address.seen.clone()) {
            lab.address.update_value(|address| *address = Address { seen: fragment(), ..Address::default() });
            lab.wants_editor.set(false);
            let unguessed =
                window().history().and_then(|history| history.state()).ok().and_then(|state| state.as_string());
            lab.experiment.set(unguessed.map_or_else(experiment, |link| Experiment::from_link(&link)));
        }
    };
    lab.address.update_value(|address| address.seen = fragment());
    window_event_listener(leptos::ev::popstate, move |_| open());
    window_event_listener(leptos::ev::hashchange, move |_| open());
}

#[derive(Default)]
pub struct Address {
    /// The fragment that the page last read or wrote.
    seen: String,
    /// A write that the browser has not yet taken, and whether it adds a history entry.
    pending: Option<(String, bool)>,
    /// Goes with it, so that after Back the guesses still follow the launch.
    unguessed: String,
    retrying: bool,
}

pub fn write(lab: Lab, new_entry: bool) {
    let mut experiment = lab.experiment.get_untracked();
    let unguessed = experiment.link();
    // Guesses may change from release to release, so the link spells them out.
    if let Some(outcome) = lab
        .finished
        .get_untracked()
        .and_then(|finished| finished.kernel)
        .filter(|_| lab.fresh.get_untracked() && experiment.get(Key::Args).is_empty())
    {
        experiment.set(Key::Args, outcome.arguments);
    }
    // In a frame, history entries would pile up in the host page's Back button.
    let new_entry = new_entry && experiment.get(Key::Mode) != "embed";
    let wanted = format!("#{}", experiment.link());
    lab.address.update_value(|address| {
        let new_entry = new_entry || matches!(address.pending, Some((_, true)));
        (address.pending, address.unguessed) = (Some((wanted, new_entry)), unguessed);
    });
    flush(lab.address);
}

fn flush(stored: StoredValue<Address>) {
    stored.update_value(|address| {
        let (Some((wanted, new_entry)), Ok(history)) = (&address.pending, window().history()) else { return };
        if fragment() != *wanted {
            let state = JsValue::from(&address.unguessed);
            let _ = match new_entry {
                true => history.push_state_with_url(&state, "", Some(wanted)),
                false => history.replace_state_with_url(&state, "", Some(wanted)),
            };
        }
        address.seen = fragment();
        if address.seen == *wanted {
            address.pending = None;
        } else if !std::mem::replace(&mut address.retrying, true) {
            after(RETRY_MS, move || {
                stored.update_value(|address| address.retrying = false);
                flush(stored);
            });
        }
    });
}
