//! Changes to the list of launches, and to the buffers that they share.

use std::collections::BTreeMap;

use crate::entries::{Entry, MAX_LAUNCHES, write_entries};
use crate::key::Key;
use crate::parameter::Parameter;
use crate::spec::Spec;
use crate::values::Experiment;

impl Experiment {
    /// Adds a launch of `kernel` at the end, with the sizes of the one that is shown, and shows it.
    /// `shown_kernel` and `parameters` are that one's.
    pub fn add_launch(&mut self, shown_kernel: &str, parameters: &[Parameter], kernel: &str) {
        self.release_guesses();
        if !self.is_sequence() {
            self.share_typed_buffers(parameters);
        }
        let keys = Key::OF_ENTRY.into_iter().filter(|&key| self.gives(key) || self.get(key) != key.default_text());
        let mut shown: Entry =
            keys.map(|key| (key, self.get(key).into())).filter(|(_, text): &(_, String)| !text.is_empty()).collect();
        shown.entry(Key::Kernel).or_insert(shown_kernel.into());
        let mut entries =
            Some(self.entries()).filter(|entries| !entries.is_empty()).unwrap_or_else(|| vec![shown.clone()]);
        if kernel != shown_kernel {
            shown.extend([(Key::Kernel, kernel.into())]);
            shown.retain(|key, _| ![Key::Args, Key::SharedBytes].contains(key));
        }
        entries.extend((entries.len() < MAX_LAUNCHES).then_some(shown));
        if self.entry.is_none() {
            *self = std::mem::take(self).without(&Key::OF_ENTRY);
        }
        self.set_entries(&entries, entries.len() - 1);
    }

    /// Other launches then find them by their parameters' names.
    fn share_typed_buffers(&mut self, parameters: &[Parameter]) {
        let mut typed = self.typed_arguments();
        for (parameter, spec) in parameters.iter().zip(&mut typed).filter(|(parameter, _)| parameter.has_contents()) {
            if let Some(spec) = spec.take_if(|spec| spec.value().is_none()) {
                self.set_buffer(&parameter.name, Some(spec));
            }
        }
        self.set_arguments(&typed);
    }

    /// Takes the shown launch out. If it is the only one, it becomes a plain launch instead, whose parameters get back the
    /// contents of the buffers that they `named`. A refused run gives no names, and then the buffers stay as they are.
    pub fn remove_launch(&mut self, named: &[Option<String>]) {
        let mut entries = self.entries();
        let shown = self.shown_among(entries.len());
        if entries.len() > 1 {
            entries.remove(shown);
            return self.set_entries(&entries, shown.saturating_sub(1));
        }
        let buffers = self.typed_buffers();
        let typed = self.typed_arguments();
        let own = |(place, name): (usize, &Option<String>)| {
            typed
                .get(place)
                .cloned()
                .flatten()
                .filter(|spec| spec.shared_name().is_none())
                .or_else(|| buffers.get(name.as_ref()?)?.clone())
        };
        let arguments = Vec::from_iter(named.iter().enumerate().map(own));
        let shared = self.get(Key::Buffers).to_owned();
        *self = std::mem::take(self).without(&Key::OF_SEQUENCE);
        entries.into_iter().flatten().for_each(|(key, text)| self.set(key, text));
        if named.is_empty() { self.set(Key::Buffers, shared) } else { self.set_arguments(&arguments) }
    }

    pub fn swaps(&self) -> Vec<[String; 2]> {
        serde_json::from_str(self.get(Key::Swap)).unwrap_or_default()
    }

    pub fn set_swaps(&mut self, swaps: &[[String; 2]]) {
        self.set(Key::Swap, if swaps.is_empty() { String::new() } else { serde_json::json!(swaps).to_string() });
    }

    pub fn set_entries(&mut self, entries: &[Entry], shown: usize) {
        self.set(Key::Launches, write_entries(entries));
        self.set(Key::Launch, if shown + 1 < entries.len() { shown.to_string() } else { String::new() });
    }

    /// The entries of `buffers`. There are none if it cannot be read.
    pub fn typed_buffers(&self) -> BTreeMap<String, Option<Spec>> {
        serde_json::from_str(self.get(Key::Buffers)).unwrap_or_default()
    }

    /// `None` leaves its contents to a guess.
    pub fn set_buffer(&mut self, name: &str, spec: Option<Spec>) {
        let mut buffers = self.typed_buffers();
        buffers.insert(name.into(), spec);
        self.set(Key::Buffers, serde_json::json!(buffers).to_string());
    }
}
