//! Keeps the address bar and the experiment in step.

use leptos::prelude::*;
use wasm_bindgen::JsValue;

use super::browser::after;

/// Browsers throttle a burst of history writes, so a write that did not take is tried again.
const RETRY_MS: u64 = 400;

pub fn fragment() -> String {
    window().location().hash().unwrap_or_default()
}

/// Back, Forward and an edited address all arrive here. `open` is given the link.
pub fn follow(address: StoredValue<Address>, open: impl Fn(&str) + Copy + 'static) {
    let look = move || {
        if fragment() != address.read_value().seen {
            address.set_value(Address { seen: fragment(), ..Address::default() });
            let unguessed =
                window().history().and_then(|history| history.state()).ok().and_then(|state| state.as_string());
            open(&unguessed.unwrap_or_else(fragment));
        }
    };
    address.update_value(|address| address.seen = fragment());
    window_event_listener(leptos::ev::popstate, move |_| look());
    window_event_listener(leptos::ev::hashchange, move |_| look());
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

pub fn write(stored: StoredValue<Address>, link: &str, unguessed: String, new_entry: bool) {
    stored.update_value(|address| {
        let new_entry = new_entry || matches!(address.pending, Some((_, true)));
        (address.pending, address.unguessed) = (Some((format!("#{link}"), new_entry)), unguessed);
    });
    flush(stored);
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
