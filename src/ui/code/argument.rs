//! One argument, as its fields see it.

use leptos::prelude::*;
use ndrange_experiment::{ImageSpec, Key, Parameter, Spec, set_member};
use serde_json::Value;

use crate::ui::state::{Lab, Slot, Target};

#[derive(Clone, Copy)]
pub struct Argument {
    pub lab: &'static Lab,
    pub slot: Signal<Slot>,
    pub typed: Signal<Option<Spec>>,
    /// What the last run was given.
    pub ran: Signal<Spec>,
}

impl Argument {
    pub fn spec(self) -> Spec {
        let ran = self.ran.get();
        let Some(typed) = self.typed.get() else { return ran };
        let completed = |guessed: ImageSpec| match typed.image.clone().filter(|_| typed.file.is_none()) {
            Some(own) => own.shaped_like(&guessed),
            None => guessed,
        };
        Spec {
            length: typed.length.or(ran.length),
            image: ran.image.map(completed),
            layout: typed.layout.or(ran.layout),
            ..typed
        }
    }

    pub fn set(self, spec: Spec) {
        self.lab.set_argument(&self.slot.get(), Some(spec));
    }

    pub fn target(self, parameter: Parameter) -> Target {
        Target { slot: self.slot.get(), parameter, spec: self.spec() }
    }

    pub fn set_data_aside(self, name: &str) {
        if let Some(data) = self.spec().data {
            self.lab.arguments.write_value().set_data_aside(name, data);
        }
    }

    /// A length that was never typed goes on following the launch.
    pub fn set_fill(self, fill: Value) {
        let Spec { length, data, seed, .. } = self.typed.get().unwrap_or_default();
        let length = length.or(data.map(|data| data.len() as u64));
        self.set(Spec { length, fill: Some(fill), seed, value: self.spec().value, ..Spec::default() });
    }

    pub fn set_member(self, name: &str, numbers: Vec<Value>) {
        let mut spec = self.spec();
        spec.length =
            spec.length.filter(|_| spec.fill.is_none() || self.typed.get().is_some_and(|typed| typed.length.is_some()));
        set_member(spec.value.get_or_insert_default(), name, numbers);
        self.set(spec);
    }

    pub fn origin(self) -> &'static str {
        match self.typed.get() {
            None if self.ran.read().local_bytes.is_some() && !self.lab.text(Key::SharedBytes).is_empty() => {
                "set under More"
            }
            None => "guessed, and follows the launch",
            Some(Spec { fill: Some(_), length: None, .. }) => "length follows the launch",
            Some(Spec { file: Some(_), .. }) => "",
            Some(_) => "typed",
        }
    }
}
