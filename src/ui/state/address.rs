//! The address bar and the history. An entry shows a link for others, and keeps the exact experiment out of sight.

use leptos::prelude::*;
use ndrange_saved::Version;

use crate::ui::browser::boot::was_reloaded;
use crate::ui::browser::storage;
use crate::ui::browser::timing::after;

/// Browsers throttle a burst of history writes, so a write that did not take is tried again.
const RETRY_MS: u64 = 400;
/// Chromium drops the state of an entry that is written during a reload, so the tab keeps a copy under this key.
const COPY: &str = "ndrange-lab.entry";

#[derive(Clone, Default, PartialEq)]
pub struct Entry {
    /// The address after `#`.
    pub shown: String,
    /// The experiment as the visitor left it, with nothing spelled out or left out.
    pub exact: String,
    /// The saved kernel that it was.
    pub version: Option<Version>,
}

fn shown_address() -> String {
    window().location().hash().unwrap_or_default().trim_start_matches('#').into()
}

fn present_state() -> Option<String> {
    window().history().and_then(|history| history.state()).ok()?.as_string()
}

impl Entry {
    fn current() -> Self {
        let shown = shown_address();
        Self::of_state(&present_state().unwrap_or_else(|| shown.clone()), shown)
    }

    pub fn of_state(state: &str, shown: String) -> Self {
        let mut lines = state.split('\n');
        let exact = lines.next().unwrap_or_default().into();
        let version = match (lines.next().map(str::parse), lines.next()) {
            (Some(Ok(edited)), Some(id)) => Some(Version { id: id.into(), edited }),
            _ => None,
        };
        Self { shown, exact, version }
    }

    /// The exact link, and then the version's time and ID, each on a line of its own.
    pub fn state(&self) -> String {
        let version = self.version.as_ref().map(|Version { id, edited }| format!("\n{edited}\n{id}"));
        self.exact.clone() + &version.unwrap_or_default()
    }

    /// The copy names the address that was shown before too, since a reload may have set out from that one.
    fn keep_copy(&self, shown_before: &str) {
        storage::set_for_tab(COPY, &format!("{shown_before}\n{}\n{}", self.shown, self.state()));
    }

    fn copy_for_reload() -> Option<Self> {
        let copy = storage::get_for_tab(COPY).filter(|_| present_state().is_none() && was_reloaded())?;
        let (shown_before, rest) = copy.split_once('\n')?;
        let (shown, state) = rest.split_once('\n')?;
        [shown_before, shown].contains(&&*shown_address()).then(|| Self::of_state(state, shown.into()))
    }
}

/// How the browser came to another entry.
#[derive(Clone, Copy, PartialEq)]
pub enum Arrival {
    BackOrForward,
    NewAddress,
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
    pub fn follow(self, open: impl Fn(Entry, Arrival) + Copy + 'static) -> Entry {
        for kind in ["popstate", "hashchange"] {
            window_event_listener_untyped(kind, move |_| {
                if Entry::current() != self.0.read_value().seen {
                    let arrival = if present_state().is_some() { Arrival::BackOrForward } else { Arrival::NewAddress };
                    open(self.arrive_at(Entry::current()), arrival);
                }
            });
        }
        self.arrive_at(Entry::copy_for_reload().unwrap_or_else(Entry::current))
    }

    /// Every entry that was visited gets a state, by which Back is told from a new address.
    fn arrive_at(self, entry: Entry) -> Entry {
        if present_state().is_none()
            && let Ok(history) = window().history()
        {
            let _ = history.replace_state(&entry.state().into(), "");
        }
        entry.keep_copy(&entry.shown);
        self.0.set_value(Writes { seen: Entry::current(), ..Writes::default() });
        entry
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
            wanted.keep_copy(&writes.seen.shown);
            let address = format!("#{}", wanted.shown);
            let state = wanted.state().into();
            if *adds_entry && writes.seen.exact != wanted.exact {
                let _ = history.push_state_with_url(&state, "", Some(&address));
            } else {
                let _ = history.replace_state_with_url(&state, "", Some(&address));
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
