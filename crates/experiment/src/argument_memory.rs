//! What a visitor typed for a kernel's arguments, and how it outlasts changes to the kernel.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::parameter::{Parameter, ParameterKind};
use crate::spec::Spec;

/// A parameter's name and kind, by which it is known again after an edit.
type Slot = (String, ParameterKind);

/// `args` goes by position, and holds one entry for a parameter. This keeps the rest, by the parameter's name.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct ArgumentMemory {
    /// The kernel and the parameters that `args` is laid out for.
    kernel: String,
    layout: Vec<Slot>,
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
        for (index, spec) in typed.into_iter().enumerate() {
            let Some(spec) = spec else { continue };
            let slot = if old_kernel == kernel && was_renamed(index, &old, &new) { &new[index] } else { &old[index] };
            self.unused.insert(stored_name(slot), spec);
        }
        new.iter().map(|slot| self.unused.remove(&stored_name(slot))).collect()
    }

    pub fn set_data_aside(&mut self, name: &str, data: Vec<Value>) {
        self.data.insert(name.into(), data);
    }

    pub fn take_data(&mut self, name: &str) -> Option<Vec<Value>> {
        self.data.remove(name)
    }
}

fn layout_of(parameters: &[Parameter]) -> Vec<Slot> {
    parameters.iter().map(|parameter| (parameter.name.clone(), parameter.kind)).collect()
}

/// Stored work has these names in it, so `ParameterKind` must keep its order.
fn stored_name((name, kind): &Slot) -> String {
    format!("{name} {}", *kind as u8)
}

/// Whether a new parameter of the same kind has taken the position of one that is gone.
fn was_renamed(index: usize, old: &[Slot], new: &[Slot]) -> bool {
    if old.len() != new.len() {
        return false;
    }
    let (_, old_kind) = old[index];
    let (_, new_kind) = new[index];
    old_kind == new_kind && !old.contains(&new[index]) && !new.contains(&old[index])
}
