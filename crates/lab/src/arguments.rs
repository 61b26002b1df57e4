//! What a visitor typed for a kernel's arguments, and how it outlasts changes to the kernel.

use std::collections::BTreeMap;

use ndrange_text::counted;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::numbers::write_numbers;
use crate::protocol::{Parameter, ParameterKind, Spec};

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

/// A buffer or local memory in a few words, such as `256 floats, all 0`.
pub fn describe(parameter: &Parameter, spec: &Spec) -> String {
    let scalars = |count: u64| counted(count, parameter.scalar.name());
    match spec {
        Spec { local_bytes: Some(bytes), .. } => format!("{} of local memory", counted(*bytes, "byte")),
        Spec { bytes: Some(bytes), .. } => counted(bytes.len() as u64, "byte"),
        Spec { data: Some(data), .. } => {
            let more = if data.len() > 8 { ", …" } else { "" };
            format!("{}: {}{more}", scalars(data.len() as u64), write_numbers(&data[..data.len().min(8)]))
        }
        Spec { length, fill, .. } => match (scalars(length.unwrap_or(0)), fill) {
            (count, Some(fill)) if fill == "index" => format!("{count}: 0, 1, 2, …"),
            (count, Some(fill)) if fill == "random" => format!("{count}, random"),
            (count, fill) => format!("{count}, all {}", write_numbers(&[fill.clone().unwrap_or(0.into())])),
        },
    }
}
