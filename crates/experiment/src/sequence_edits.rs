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
        self.prepare_sequence(parameters);
        let mut launch = self.shown_as_entry();
        launch.entry(Key::Kernel).or_insert(shown_kernel.into());
        let mut entries = self.entries();
        if entries.is_empty() {
            entries.push(launch.clone());
        }
        if kernel != shown_kernel {
            launch.insert(Key::Kernel, kernel.into());
            launch.retain(|key, _| ![Key::Args, Key::SharedBytes].contains(key));
        }
        if entries.len() < MAX_LAUNCHES {
            entries.push(launch);
        }
        if self.entry.is_none() {
            *self = std::mem::take(self).without(&Key::OF_ENTRY);
        }
        self.set_entries(&entries, entries.len() - 1);
    }

    /// To be called before one launch, whose kernel has these parameters, gets rounds or a second launch.
    pub fn prepare_sequence(&mut self, parameters: &[Parameter]) {
        self.release_guesses();
        if !self.is_sequence() {
            self.share_typed_buffers(parameters);
        }
    }

    fn shown_as_entry(&self) -> Entry {
        let mut entry = Entry::new();
        for key in Key::OF_ENTRY {
            let text = self.get(key);
            if !text.is_empty() && (self.gives(key) || text != key.default_text()) {
                entry.insert(key, text.into());
            }
        }
        entry
    }

    /// Moves typed buffers from `args` to `buffers`, where other launches find them by their parameters' names.
    fn share_typed_buffers(&mut self, parameters: &[Parameter]) {
        let mut typed = self.typed_arguments();
        for (parameter, spec) in parameters.iter().zip(&mut typed).filter(|(parameter, _)| parameter.has_contents()) {
            if let Some(spec) = spec.take_if(|spec| spec.value().is_none()) {
                self.set_buffer(&parameter.name, Some(spec));
            }
        }
        self.set_arguments(&typed);
    }

    /// Takes the shown launch out. If it is the only one, it becomes a plain launch instead, whose parameters get back
    /// the contents of the buffers that they `named`. A refused run gives no names, and then the buffers stay.
    pub fn remove_launch(&mut self, named: &[Option<String>]) {
        let mut entries = self.entries();
        let shown = self.shown_among(entries.len());
        if entries.len() > 1 {
            entries.remove(shown);
            self.set_entries(&entries, shown.saturating_sub(1));
            return;
        }
        let buffers = self.typed_buffers();
        let typed = self.typed_arguments();
        let mut arguments = Vec::new();
        for (index, name) in named.iter().enumerate() {
            let spec = match typed.get(index) {
                Some(Some(spec)) if spec.shared_name().is_none() => Some(spec.clone()),
                _ => name.as_ref().and_then(|name| buffers.get(name)?.clone()),
            };
            arguments.push(spec);
        }
        let buffers_text = self.get(Key::Buffers).to_owned();
        *self = std::mem::take(self).without(&Key::OF_SEQUENCE);
        for (key, text) in entries.into_iter().flatten() {
            self.set(key, text);
        }
        if named.is_empty() {
            self.set(Key::Buffers, buffers_text);
        } else {
            self.set_arguments(&arguments);
        }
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
