//! The address bar and the history. An entry shows a link for others, and keeps the visitor's own out of sight.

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
        let mut version = || Some(Version { edited: lines.next()?.parse().ok()?, id: lines.next()?.into() });
        Self { version: version(), exact, shown: shown.clone() }
    }

    fn state(&self) -> JsValue {
        let version = self.version.as_ref().map(|Version { id, edited }| format!("\n{edited}\n{id}"));
        (self.exact.clone() + &version.unwrap_or_default()).into()
    }
}

#[derive(Default)]
struct Writes {
    /// The entry that the page last read or wrote.
    seen: Entry,
    /// A write that the browser has not yet taken, and whether it adds an entry.
    pending: Option<(Entry, bool)>,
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
        self.0
            .update_value(|writes| writes.pending = Some((entry, is_new || matches!(writes.pending, Some((_, true))))));
        self.flush();
    }

    fn flush(self) {
        let writes = &mut *self.0.write_value();
        let (Some((wanted, is_new)), Ok(history)) = (&writes.pending, window().history()) else { return };
        if writes.seen != *wanted {
            let address = format!("#{}", wanted.shown);
            let _ = match *is_new && writes.seen.exact != wanted.exact {
                true => history.push_state_with_url(&wanted.state(), "", Some(&address)),
                false => history.replace_state_with_url(&wanted.state(), "", Some(&address)),
            };
            writes.seen = Entry::current();
        }
        if writes.seen == *wanted {
            writes.pending = None;
        } else if !std::mem::replace(&mut writes.is_retrying, true) {
            after(RETRY_MS, move || {
                self.0.update_value(|writes| writes.is_retrying = false);
                self.flush();
            });
        }
    }
}
