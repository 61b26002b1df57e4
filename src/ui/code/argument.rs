//! One argument, as its fields see it.

use leptos::prelude::*;
use ndrange_experiment::{FileSpec, Fill, Filling, Key, Parameter, Spec, set_member};
use serde_json::Value;

use crate::ui::state::{Slot, Store, Target};

#[derive(Clone, Copy)]
pub struct Argument {
    pub store: &'static Store,
    pub slot: Signal<Slot>,
    pub typed: Signal<Option<Spec>>,
    /// What the last run was given.
    pub ran: Signal<Spec>,
    pub is_from_host_code: Signal<bool>,
}

impl Argument {
    /// What was typed, with the guesses of the last run for whatever that leaves open.
    pub fn spec(self) -> Spec {
        let ran = self.ran.get();
        match self.typed.get() {
            None => ran,
            Some(Spec::WithMembers { buffer, members }) => completed(*buffer, &ran).with_value(members),
            Some(typed) => completed(typed, &ran),
        }
    }

    pub fn set(self, spec: Spec) {
        self.store.edits.set_argument(&self.slot.get(), Some(spec));
    }

    pub fn target(self, parameter: Parameter) -> Target {
        Target { slot: self.slot.get(), parameter, spec: self.spec() }
    }

    /// Keeps typed data, so that choosing "Typed data" again brings it back.
    pub fn set_data_aside(self, name: &str) {
        if let Some(data) = self.spec().data() {
            self.store.autosave.arguments.write_value().set_data_aside(name, data.into());
        }
    }

    /// A length that was never typed goes on following the launch.
    pub fn set_fill(self, fill: Fill) {
        let typed = self.typed.get().unwrap_or_default();
        let length = typed.length().or(typed.data().map(|data| data.len() as u64));
        let seed = typed.filling().and_then(|filling| filling.seed);
        self.set(self.spec().with_filling(Filling { length, fill: Some(fill), seed }));
    }

    pub fn set_member(self, name: &str, numbers: Vec<Value>) {
        let mut spec = self.spec();
        let has_typed_length = self.typed.get().is_some_and(|typed| typed.length().is_some());
        if let Some(filling) = spec.filling()
            && filling.fill.is_some()
            && !has_typed_length
        {
            spec = spec.with_filling(Filling { length: None, ..filling.clone() });
        }
        let mut members = spec.value().cloned().unwrap_or_default();
        set_member(&mut members, name, numbers);
        self.set(spec.with_value(members));
    }

    /// Where its value comes from, in a few words.
    pub fn origin(self) -> &'static str {
        match self.typed.get() {
            None if matches!(*self.ran.read(), Spec::Local(_))
                && !self.store.current.text(Key::SharedBytes).is_empty() =>
            {
                "set under More"
            }
            None if self.is_from_host_code.get() => "from your host code",
            None => "guessed, and follows the launch",
            Some(typed) if typed.leaves_length_open() => "length follows the launch",
            Some(typed) if typed.file().is_some() => "",
            Some(_) => "typed",
        }
    }
}

/// Takes from `ran` the length, the shape or the layout that `typed` leaves open.
fn completed(typed: Spec, ran: &Spec) -> Spec {
    match (typed, ran.image(), ran.length()) {
        (Spec::Image(image), Some(guessed), _) => Spec::Image(image.shaped_like(guessed)),
        (Spec::File(file), image, length) => Spec::File(FileSpec {
            layout: file.layout.or(ran.file().and_then(|ran| ran.layout)),
            length: file.length.or(length),
            image: image.cloned(),
            ..file
        }),
        (typed, _, Some(guessed)) if typed.length().is_none() => typed.with_length(guessed),
        (typed, ..) => typed,
    }
}
