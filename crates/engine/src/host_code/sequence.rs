//! All the launches that a source's host code makes, as a sequence over its buffers.

use std::collections::BTreeMap;

use ndrange_experiment::{Fill, Filling, Key, Parameter, Spec, Suggestion};
use ndrange_import::HostArgument;
use serde_json::{Map, Value, json};

use super::arguments::Stated;
use crate::build::Build;
use crate::guessing::Uses;
use crate::parameters::parameters;

/// `None` unless there are several, and each is known well enough to be run.
pub fn as_sequence(build: &Build) -> Option<Suggestion> {
    let launches = &build.host.launches_in_order;
    let program = build.program().ok().filter(|_| launches.len() > 1)?;
    let mut buffers = Buffers::default();
    let mut entries = Vec::new();
    for launch in launches {
        let keys = launch.pasted.experiment();
        let name = keys.get(Key::Kernel).split('<').next().filter(|name| !name.is_empty())?;
        let kernel = build.kernel(Some(name)).ok()?;
        let parameters = parameters(program, kernel, &Uses::of(program, kernel));
        let stated = Stated::of(&launch.arguments, program, &parameters);
        if stated.specs.len() != parameters.len() {
            return None;
        }
        let mut arguments = Vec::new();
        for ((parameter, spec), argument) in parameters.iter().zip(stated.specs).zip(stated.arguments) {
            if !parameter.has_contents() || parameter.is_implicit {
                arguments.push(spec);
                continue;
            }
            let shared = Some(Spec::Shared(buffers.name_for(&argument?, spec, parameter)?));
            if arguments.contains(&shared) {
                return None;
            }
            arguments.push(shared);
        }
        let mut entry = Map::new();
        for key in Key::OF_ENTRY.into_iter().filter(|&key| keys.gives(key) && !keys.get(key).is_empty()) {
            entry.insert(key.name().into(), keys.get(key).into());
        }
        entry.insert(Key::Args.name().into(), json!(arguments));
        entries.push(Value::Object(entry));
    }
    Some(Suggestion {
        label: "Run them in sequence".into(),
        changes: vec![(Key::Buffers, json!(buffers.specs).to_string()), (Key::Launches, json!(entries).to_string())],
    })
}

#[derive(Default)]
struct Buffers {
    names: BTreeMap<usize, String>,
    specs: BTreeMap<String, Option<Spec>>,
}

impl Buffers {
    /// The host code's own name for it, or else its first parameter's. `None` for a pointer into a buffer.
    fn name_for(&mut self, argument: &HostArgument, spec: Option<Spec>, parameter: &Parameter) -> Option<String> {
        let allocation = argument.allocation.filter(|_| argument.offset.is_none())?;
        if let Some(name) = self.names.get(&allocation) {
            return Some(name.clone());
        }
        let is_name = argument.written.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
        let mut name =
            String::from(if is_name && !argument.written.is_empty() { &argument.written } else { &parameter.name });
        if self.specs.contains_key(&name) {
            name += &format!("_{}", self.specs.len() + 1);
        }
        // An input that is given only a length would be all zeros.
        let spec = spec.map(|spec| match spec.filling() {
            Some(filling) if filling.fill.is_none() && !parameter.usage.is_only_written && !parameter.is_struct => {
                spec.with_filling(Filling { fill: Some(Fill::Index), ..filling.clone() })
            }
            _ => spec,
        });
        self.specs.insert(name.clone(), spec);
        self.names.insert(allocation, name.clone());
        Some(name)
    }
}
