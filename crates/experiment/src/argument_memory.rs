//! What a visitor typed for a kernel's arguments, and how it outlasts changes to the kernel.

use std::collections::BTreeMap;

use ndrange_text::{Terms, counted, joined};
use ndrange_values::StructMember;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::argument::{Parameter, ParameterKind, Spec};
use crate::numbers::write_numbers;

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

/// A buffer or local memory in a few words, such as `256 floats, all 0`.
pub fn describe(parameter: &Parameter, spec: &Spec, terms: &Terms) -> String {
    let scalars = |count: u64| counted(count, parameter.scalar.name());
    let shown = parameter.shown_as();
    let filled =
        |length: u64| counted(length * u64::from(parameter.scalar.size()) / u64::from(shown.size()), shown.name());
    match spec {
        Spec { sampler: Some(flags), .. } => flags
            .replace("CLK_ADDRESS_", "")
            .replace("CLK_FILTER_", "")
            .replace("CLK_", "")
            .replace(" |", ",")
            .replace('_', " ")
            .to_lowercase(),
        Spec { image: Some(image), file, .. } => {
            let contents = file
                .as_deref()
                .or(image.fill.as_ref().and_then(Value::as_str))
                .map(|name| format!(", {name}"))
                .unwrap_or_default();
            format!(
                "{} × {} {}{contents}",
                image.width.unwrap_or(0),
                image.height.unwrap_or(0),
                image.format.as_deref().unwrap_or_default()
            )
        }
        Spec { file: Some(name), layout, length, .. } => format!(
            "{name}{}, {}",
            layout.map(|layout| format!(" as {}", layout.name())).unwrap_or_default(),
            filled(length.unwrap_or(0))
        ),
        Spec { value: Some(value), length: None, data: None, bytes: None, .. } => {
            let members = parameter.resource.iter().flat_map(|shape| &shape.members);
            let written =
                |member: &StructMember| format!("{} {}", member.name, write_numbers(&numbers_of(value, &member.name)));
            let text = joined(members.map(written), "; ").trim_start().to_owned();
            text.char_indices().nth(60).map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]))
        }
        Spec { local_bytes: Some(bytes), .. } => format!("{} of {}", counted(*bytes, "byte"), terms.local_memory),
        Spec { bytes: Some(bytes), .. } => counted(bytes.len() as u64, "byte"),
        Spec { data: Some(data), .. } => {
            let more = if data.len() > 8 { ", …" } else { "" };
            format!("{}: {}{more}", scalars(data.len() as u64), write_numbers(&data[..data.len().min(8)]))
        }
        Spec { length, fill, .. } => match (filled(length.unwrap_or(0).min(u64::MAX / 8)), fill) {
            (count, Some(fill)) if fill == "index" => format!("{count}: 0, 1, 2, …"),
            (count, Some(fill)) if fill == "random" => format!("{count}, random"),
            (count, fill) => format!("{count}, all {}", write_numbers(&[fill.clone().unwrap_or(0.into())])),
        },
    }
}
