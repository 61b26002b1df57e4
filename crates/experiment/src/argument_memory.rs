//! What a visitor typed for a kernel's arguments, and how it outlasts changes to the kernel.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::parameter::{Parameter, ParameterKind};
use crate::spec::Spec;

/// `args` goes by position, and holds one entry for a parameter. This keeps the rest, by the parameter's name.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct ArgumentMemory {
    /// The kernel and the parameters that `args` is laid out for.
    kernel: String,
    layout: Vec<(String, ParameterKind)>,
    /// Entries for parameters that the kernel no longer has.
    unused: BTreeMap<String, Spec>,
    /// Typed data that a fill has replaced.
    data: BTreeMap<String, Vec<Value>>,
}

impl ArgumentMemory {
    pub fn is_for(&self, kernel: &str, parameters: &[Parameter]) -> bool {
        self.kernel == kernel && self.layout == layout_of(parameters)
    }

    /// The next entries are then taken as they stand.
    pub fn forget_layout(&mut self) {
        self.kernel.clear();
    }

    /// Moves each entry of `typed` to where its parameter now stands.
    pub fn rearrange(&mut self, typed: Vec<Option<Spec>>, kernel: &str, parameters: &[Parameter]) -> Vec<Option<Spec>> {
        let new = layout_of(parameters);
        let old = std::mem::replace(&mut self.layout, new.clone());
        let old_kernel = std::mem::replace(&mut self.kernel, kernel.into());
        if old_kernel.is_empty() || (typed.len() != old.len() && !typed.is_empty()) {
            return typed;
        }
        let slot = |(name, kind): &(String, ParameterKind)| format!("{name} {}", *kind as u8);
        for (place, spec) in typed.into_iter().enumerate() {
            let renamed = new.get(place).filter(|now| {
                let took_its_place = old.len() == new.len() && now.1 == old[place].1 && old_kernel == kernel;
                took_its_place && !old.contains(now) && !new.contains(&old[place])
            });
            self.unused.extend(spec.map(|spec| (slot(renamed.unwrap_or(&old[place])), spec)));
        }
        new.iter().map(|parameter| self.unused.remove(&slot(parameter))).collect()
    }

    pub fn set_data_aside(&mut self, name: &str, data: Vec<Value>) {
        self.data.insert(name.into(), data);
    }

    pub fn take_data(&mut self, name: &str) -> Option<Vec<Value>> {
        self.data.remove(name)
    }
}

fn layout_of(parameters: &[Parameter]) -> Vec<(String, ParameterKind)> {
    parameters.iter().map(|parameter| (parameter.name.clone(), parameter.kind)).collect()
}

/// The numbers that a struct's `value` gives to the member with this dotted name, however they are nested in lists.
pub fn numbers_of(value: &Value, member: &str) -> Vec<Value> {
    let inner = member.split('.').filter(|name| !name.is_empty()).try_fold(value, |outer, name| outer.get(name));
    match inner {
        Some(Value::Array(parts)) => parts.iter().flat_map(|part| numbers_of(part, "")).collect(),
        single => Vec::from_iter(single.cloned()),
    }
}

pub fn set_member(value: &mut Value, member: &str, mut numbers: Vec<Value>) {
    let inner = member.split('.').filter(|name| !name.is_empty()).fold(value, |outer, name| {
        if !outer.is_object() {
            *outer = Value::Null;
        }
        &mut outer[name]
    });
    *inner = if numbers.len() == 1 { numbers.remove(0) } else { numbers.into() };
}
