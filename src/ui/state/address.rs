//! The address bar and the history. An entry shows a link for others, and keeps the exact experiment out of sight.

use leptos::prelude::*;
use ndrange_saved::Version;
use wasm_bindgen::JsValue;

use crate::ui::browser::timing::after;

/// Browsers throttle a burst of history writes, so a write that did not take is tried again.
const RETRY_MS: u64 = 400;

#[derive(Clone, Default, PartialEq)]
pub struct Entry {
    /// The address after `#`.
    pub shown: String,
    /// The experiment as the visitor left it, with nothing spelled out or left out.
    pub exact: String,
    /// The saved kernel that it was.
    pub version: Option<Version>,
}

impl Entry {
    fn current() -> Self {
        let shown: String = window().location().hash().unwrap_or_default().trim_start_matches('#').into();
        let state = window().history().and_then(|history| history.state()).ok().and_then(|state| state.as_string());
        let mut lines = state.as_deref().unwrap_or(&shown).split('\n');
        let exact = lines.next().unwrap_or_default().into();
        let version = match (lines.next().map(str::parse), lines.next()) {
            (Some(Ok(edited)), Some(id)) => Some(Version { id: id.into(), edited }),
            _ => None,
        };
        Self { shown, exact, version }
    }

    /// The exact link, and then the version's time and ID, each on a line of its own.
    fn state(&self) -> JsValue {
        let version = self.version.as_ref().map(|Version { id, edited }| format!("\n{edited}\n{id}"));
        (self.exact.clone() + &version.unwrap_or_default()).into()
    }
}

/// A write that the browser has not yet taken.
struct Pending {
    entry: Entry,
    adds_entry: bool,
}

#[derive(Default)]
struct Writes {
    /// The entry that the page last read or wrote.
    seen: Entry,
    pending: Option<Pending>,
    is_retrying: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Address(StoredValue<Writes>);

impl Address {
    /// Gives the present entry. Back, Forward and an edited address then arrive at `open`.
    pub fn follow(self, open: impl Fn(Entry) + Copy + 'static) -> Entry {
        let read = move || {
            self.0.set_value(Writes { seen: Entry::current(), ..Writes::default() });
            Entry::current()
        };
        for kind in ["popstate", "hashchange"] {
            window_event_listener_untyped(kind, move |_| {
                if Entry::current() != self.0.read_value().seen {
                    open(read());
                }
            });
        }
        read()
    }

    pub fn write(self, entry: Entry, is_new: bool) {
        self.0.update_value(|writes| {
            let adds_entry = is_new || writes.pending.as_ref().is_some_and(|pending| pending.adds_entry);
            writes.pending = Some(Pending { entry, adds_entry });
        });
        self.flush();
    }

    fn flush(self) {
        let writes = &mut *self.0.write_value();
        let Some(Pending { entry: wanted, adds_entry }) = &writes.pending else { return };
        let Ok(history) = window().history() else { return };
        if writes.seen != *wanted {
            let address = format!("#{}", wanted.shown);
            if *adds_entry && writes.seen.exact != wanted.exact {
                let _ = history.push_state_with_url(&wanted.state(), "", Some(&address));
            } else {
                let _ = history.replace_state_with_url(&wanted.state(), "", Some(&address));
            }
            writes.seen = Entry::current();
        }
        if writes.seen == *wanted {
            writes.pending = None;
        } else if !writes.is_retrying {
            writes.is_retrying = true;
            after(RETRY_MS, move || {
                self.0.update_value(|writes| writes.is_retrying = false);
                self.flush();
            });
        }
    }
}
