//! Turns a launch's arguments into a reading, which names whatever they leave open.

use std::collections::BTreeSet;

use ndrange_compiler::arithmetic::whole;
use ndrange_experiment::{Code, Experiment, Key, Language, Reading, Verdict};
use ndrange_protocol::Pasted;
use ndrange_text::{counted, joined, quoted, shape};

use super::scopes::Answers;
use super::syntax::Name;
use super::value::{Content, Value};

#[derive(Clone)]
pub struct Argument {
    pub written: String,
    pub value: Value,
}

/// A reading in the making.
pub struct LaunchBuilder<'a> {
    pub answers: Answers<'a>,
    pub pasted: Pasted,
}

impl LaunchBuilder<'_> {
    /// No sizes stand for NULL. `dim` is how many are read, if the call says.
    fn sizes(&mut self, what: &str, argument: Option<&Argument>, dim: Option<usize>) -> Option<(String, Vec<u64>)> {
        let stand_in = Argument { written: what.into(), value: self.answers.unknown(what) };
        let Argument { written, value } = argument.unwrap_or(&stand_in);
        let name = written.trim_start_matches('&');
        let value = self.answers.named(name, value.clone());
        let mut parts = if value.content == Content::Null { Vec::new() } else { value.parts() };
        if let Some(dim) = dim.filter(|_| !parts.is_empty() && !value.is_unknown()) {
            let missing = (parts.len()..dim).map(|axis| self.answers.unknown(&format!("{name}[{axis}]")));
            parts = parts.iter().cloned().chain(missing).take(dim).collect();
        }
        let all = Value::derived(None, &Vec::from_iter(&parts));
        let wanted = Vec::from_iter(parts.iter().flat_map(Value::wanted).collect::<BTreeSet<_>>());
        let size = |part: &Value| match part.number()? {
            // WebGPU and CUDA drop a fraction.
            (scalar, _) if scalar.is_float() => {
                part.real().filter(|real| (0.0..9e15).contains(real)).map(|real| real as u64)
            }
            (scalar, bits) => u64::try_from(whole(scalar, bits)).ok(),
        };
        let sentence = match parts.iter().map(size).collect::<Option<Vec<_>>>() {
            Some(sizes) if sizes.len() <= 3 => {
                add_new(&mut self.pasted.assumed, all.assumed.iter().chain(&value.assumed));
                return Some((written.clone(), sizes));
            }
            _ if argument.is_none() => format!("The {what} is missing."),
            _ if wanted.is_empty() => format!("The {what}, {}, comes to something that is no size.", quoted(written)),
            _ => {
                let names = joined(wanted.iter().map(|name| quoted(name)), " and ");
                let verb = if wanted.len() > 1 { "have" } else { "has" };
                format!("Cannot resolve the {what}, {}: {names} {verb} no value in this text.", quoted(written))
            }
        };
        add_new(&mut self.pasted.unknown, &wanted);
        self.pasted.unresolved.push(sentence);
        None
    }

    /// C's work_dim, and its offset, global size and local size.
    pub fn items(&mut self, dim: Option<&Argument>, pointers: [Option<&Argument>; 3]) {
        let dim = self.sizes("work_dim", dim, None).and_then(|(written, dim)| Some((written, *dim.first()?)));
        if let Some((written, dim)) = &dim {
            self.pasted.note("work_dim", written, dim.to_string());
            self.pasted.set(Key::Dim, dim.to_string());
        }
        // A bare 0 is a null pointer.
        let null = Argument { written: "0".into(), value: Content::Null.into() };
        let pointers =
            pointers.map(|pointer| pointer.map(|pointer| if pointer.written == "0" { &null } else { pointer }));
        self.set_ranges(pointers, dim.map(|(_, dim)| dim as usize).filter(|dim| (1..=3).contains(dim)));
    }

    /// Each has its own number of axes.
    pub fn ranges(&mut self, ranges: [Option<&Argument>; 3]) {
        self.set_ranges(ranges, None);
    }

    /// Gives the sizes that are known. Those that are left out are NULL.
    fn set_ranges(
        &mut self,
        [offset, global, local]: [Option<&Argument>; 3],
        dim: Option<usize>,
    ) -> [Option<Vec<u64>>; 3] {
        [(Key::Offset, "offset", offset), (Key::Global, "global size", global), (Key::Local, "local size", local)].map(
            |(key, what, argument)| {
                if argument.is_none() && key != Key::Global {
                    self.pasted.set(key, "");
                    return None;
                }
                let (written, sizes) = self.sizes(what, argument, dim)?;
                self.pasted.set_sizes(key, &written, &sizes);
                Some(sizes)
            },
        )
    }

    pub fn pyopencl(&mut self, [offset, global, local]: [Option<&Argument>; 3], counts_groups: Option<&Argument>) {
        if counts_groups.is_some_and(|flag| flag.value.truth() != Some(false)) {
            self.groups(["number of groups", "local size"], [global, local]);
            if let Some((written, sizes)) = offset.and_then(|offset| self.sizes("offset", Some(offset), None)) {
                self.pasted.set_sizes(Key::Offset, &written, &sizes);
            }
        } else if let [_, Some(global), Some(local)] = self.set_ranges([offset, global, local], None)
            && ![0, global.len()].contains(&local.len())
        {
            self.pasted.keys.retain(|(key, _)| key != Key::Local.name());
            self.pasted.unknown.push("local size".into());
            self.pasted.unresolved.push(format!(
                "PyOpenCL refuses this call, as its sizes have differing dimensions: the global size has {}, and the local size {}.",
                counted(global.len() as u32, "number"),
                local.len()
            ));
        }
    }

    /// CUDA and WebGPU count groups, where OpenCL counts work-items.
    pub fn groups(&mut self, names: [&str; 2], arguments: [Option<&Argument>; 2]) {
        let [groups, local] = [0, 1].map(|which| self.sizes(names[which], arguments[which], None));
        let used = |found: &Option<(String, Vec<u64>)>| {
            found.iter().flat_map(|(_, sizes)| sizes.iter().rposition(|&size| size != 1)).max()
        };
        let dim = used(&groups).max(used(&local)).unwrap_or(0) + 1;
        let filled = |sizes: &[u64]| Vec::from_iter((0..dim).map(|axis| sizes.get(axis).copied().unwrap_or(1)));
        let Some((written, local)) = local.map(|(written, sizes)| (written, filled(&sizes))) else { return };
        self.pasted.set_sizes(Key::Local, &written, &local);
        let Some((written, groups)) = groups.map(|(written, sizes)| (written, filled(&sizes))) else { return };
        self.pasted.note("groups", &written, shape(&groups));
        let global = Vec::from_iter(groups.iter().zip(local).map(|(groups, local)| groups.saturating_mul(local)));
        self.pasted.set_sizes(Key::Global, "groups × local", &global);
    }

    /// A launch that its own API refuses must not pass as one of OpenCL's. Any other suits a kernel in any language.
    pub fn judge_as(&mut self, language: Language) {
        let mut own = Experiment::from_pairs(self.pasted.keys.clone());
        own.set(Key::Language, language.key());
        let problems = Verdict::of(&Reading::of(&own).settings, None).problems;
        if own.gives(Key::Global)
            && problems
                .iter()
                .any(|problem| matches!(problem.code, Code::CudaInvalidConfiguration | Code::WebGpuValidation))
        {
            self.pasted.set(Key::Language, language.key());
        }
    }

    /// A launch that leaves it out has none. If it is there but not known, the page guesses it.
    pub fn shared_bytes(&mut self, bytes: Option<&Argument>) {
        match bytes.map(|own| (&own.written, own.value.real())) {
            None | Some((_, Some(0.0))) => self.pasted.set(Key::SharedBytes, "0"),
            Some((written, Some(bytes))) if bytes > 0.0 => {
                self.pasted.set_sizes(Key::SharedBytes, written, &[bytes as u64])
            }
            _ => {}
        }
    }

    pub fn kernel(&mut self, kernel: Option<&Argument>) {
        if let Some(Content::Text(name)) = kernel.map(|kernel| &kernel.value.content) {
            self.pasted.set(Key::Kernel, &**name);
        }
    }
}

fn add_new<'a>(list: &mut Vec<String>, names: impl IntoIterator<Item = &'a Name>) {
    for name in names {
        if !list.iter().any(|known| **known == **name) {
            list.push(name.to_string());
        }
    }
}
