//! Turns a launch's arguments into an experiment's keys, and names whatever they leave open.

use ndrange_compiler::arithmetic::whole;
use ndrange_compiler::lexer::Token;
use ndrange_experiment::{Key, Language};
use ndrange_protocol::Pasted;
use ndrange_text::{counted, inserted, joined, quoted, shape};

use super::answers::Answers;
use super::call::Argument;
use super::value::{Content, Names, Value};
use crate::paste::common::new_launch;

/// The arguments that give an OpenCL launch its sizes. `None` is one that the call leaves out.
#[derive(Clone, Copy)]
pub struct Ranges<'a> {
    pub offset: Option<&'a Argument>,
    pub global: Option<&'a Argument>,
    pub local: Option<&'a Argument>,
}

impl<'a> Ranges<'a> {
    /// The first three arguments, in the order of `clEnqueueNDRangeKernel`.
    pub fn of(arguments: &'a [Argument]) -> Self {
        Self { offset: arguments.first(), global: arguments.get(1), local: arguments.get(2) }
    }
}

/// What an API that counts groups calls their number and their size.
pub struct GroupWords {
    api: Language,
    count: &'static str,
    size: &'static str,
}

impl GroupWords {
    pub const CUDA: Self = Self { api: Language::Cuda, count: "grid", size: "block size" };
    pub const WEBGPU: Self = Self { api: Language::Wgsl, count: "dispatchWorkgroups call", size: "@workgroup_size" };
    const PYOPENCL: Self = Self { api: Language::OpenCl, count: "number of groups", size: "local size" };
}

/// An argument whose value is known.
struct Resolved {
    written: String,
    /// Empty for NULL.
    sizes: Vec<u64>,
}

impl Resolved {
    /// The axes up to the last one that is not 1.
    fn used_axes(&self) -> usize {
        self.sizes.iter().rposition(|&size| size != 1).unwrap_or(0) + 1
    }
}

pub struct LaunchBuilder<'a> {
    answers: Answers<'a>,
    pub pasted: Pasted,
}

impl<'a> LaunchBuilder<'a> {
    /// `form` names the kind of call, and `token` is one on its line.
    pub fn new(form: &str, token: &Token, answers: Answers<'a>) -> Self {
        Self { answers, pasted: new_launch(format!("{form} on line {}", token.span.line.number)) }
    }

    /// If the argument gives no sizes, this tells the visitor why. `dim` is how many are read, if the call says.
    fn resolve(&mut self, what: &str, argument: Option<&Argument>, dim: Option<usize>) -> Option<Resolved> {
        let stand_in = Argument { written: what.into(), value: self.answers.unknown(what) };
        let Argument { written, value } = argument.unwrap_or(&stand_in);
        let name = written.trim_start_matches('&');
        let value = self.answers.named(name, value.clone());
        let mut axes = if value.content == Content::Null { Vec::new() } else { value.parts() };
        if let Some(dim) = dim
            && !axes.is_empty()
            && !value.is_unknown()
        {
            for axis in axes.len()..dim {
                axes.push(self.answers.unknown(&format!("{name}[{axis}]")));
            }
            axes.truncate(dim);
        }
        let sizes: Option<Vec<u64>> = axes.iter().map(as_size).collect();
        if let Some(sizes) = sizes
            && sizes.len() <= 3
        {
            add_new(&mut self.pasted.assumed, &inserted(axes.iter().flat_map(|axis| axis.assumed.clone())));
            add_new(&mut self.pasted.assumed, &value.assumed);
            return Some(Resolved { written: written.clone(), sizes });
        }
        let missing: Names = inserted(axes.iter().flat_map(Value::missing_names));
        add_new(&mut self.pasted.unknown, &missing);
        self.pasted.unresolved.push(why_unresolved(what, argument, &missing));
        None
    }

    /// C's launch, where work_dim says how many sizes each pointer leads to.
    pub fn ranges_with_dim(&mut self, dim: &Argument, ranges: Ranges) {
        let mut axes = None;
        if let Some(Resolved { written, sizes }) = self.resolve("work_dim", Some(dim), None)
            && let Some(&dim) = sizes.first()
        {
            self.pasted.note("work_dim", &written, dim.to_string());
            self.pasted.set(Key::Dim, dim.to_string());
            axes = (1..=3).contains(&dim).then_some(dim as usize);
        }
        // A bare 0 is a null pointer.
        let null = Argument { written: "0".into(), value: Content::Null.into() };
        let mut ranges = ranges;
        for pointer in [&mut ranges.offset, &mut ranges.global, &mut ranges.local] {
            if pointer.is_some_and(|pointer| pointer.written == "0") {
                *pointer = Some(&null);
            }
        }
        self.set_ranges(ranges, axes);
    }

    /// C++'s launch, where each range has its own number of axes.
    pub fn ranges(&mut self, ranges: Ranges) {
        self.set_ranges(ranges, None);
    }

    /// Gives the global size and the local size, if both are known.
    fn set_ranges(&mut self, ranges: Ranges, dim: Option<usize>) -> Option<(Vec<u64>, Vec<u64>)> {
        self.set_range(Key::Offset, "offset", ranges.offset, dim);
        let global = self.set_range(Key::Global, "global size", ranges.global, dim);
        let local = self.set_range(Key::Local, "local size", ranges.local, dim);
        Some((global?, local?))
    }

    /// An offset or a local size that is left out is NULL.
    fn set_range(&mut self, key: Key, what: &str, argument: Option<&Argument>, dim: Option<usize>) -> Option<Vec<u64>> {
        if argument.is_none() && key != Key::Global {
            self.pasted.set(key, "");
            return None;
        }
        let Resolved { written, sizes } = self.resolve(what, argument, dim)?;
        self.pasted.set_sizes(key, &written, &sizes);
        Some(sizes)
    }

    pub fn pyopencl_ranges(&mut self, ranges: Ranges) {
        let Some((global, local)) = self.set_ranges(ranges, None) else { return };
        if local.is_empty() || local.len() == global.len() {
            return;
        }
        self.pasted.keys.retain(|(key, _)| key != Key::Local.name());
        self.pasted.unknown.push("local size".into());
        self.pasted.unresolved.push(format!(
            "PyOpenCL refuses this call, as its sizes have differing dimensions: the global size has {}, \
             and the local size {}.",
            counted(global.len() as u32, "number"),
            local.len()
        ));
    }

    /// With `g_times_l`, PyOpenCL's global size counts groups.
    pub fn pyopencl_groups(&mut self, ranges: Ranges) {
        self.groups(GroupWords::PYOPENCL, ranges.global, ranges.local);
        if ranges.offset.is_some() {
            self.set_range(Key::Offset, "offset", ranges.offset, None);
        }
    }

    /// CUDA and WebGPU count groups, where OpenCL counts work-items.
    pub fn groups(&mut self, words: GroupWords, groups: Option<&Argument>, local: Option<&Argument>) {
        if words.api != Language::OpenCl {
            self.pasted.set(Key::Language, words.api.key());
        }
        let groups = self.resolve(words.count, groups, None);
        let Some(mut local) = self.resolve(words.size, local, None) else {
            if let Some(mut groups) = groups {
                groups.sizes.resize(groups.used_axes(), 1);
                self.pasted.set_sizes(Key::Groups, &groups.written, &groups.sizes);
            }
            return;
        };
        let dim = local.used_axes().max(groups.as_ref().map_or(1, Resolved::used_axes));
        local.sizes.resize(dim, 1);
        self.pasted.set_sizes(Key::Local, &local.written, &local.sizes);
        let Some(mut groups) = groups else { return };
        groups.sizes.resize(dim, 1);
        self.pasted.note("groups", &groups.written, shape(&groups.sizes));
        let global: Vec<u64> = (0..dim).map(|axis| groups.sizes[axis].saturating_mul(local.sizes[axis])).collect();
        self.pasted.set_sizes(Key::Global, "groups × local", &global);
    }

    /// A launch that leaves it out has none. If it is there but not known, the page guesses it.
    pub fn shared_bytes(&mut self, argument: Option<&Argument>) {
        let Some(Argument { written, value }) = argument else {
            self.pasted.set(Key::SharedBytes, "0");
            return;
        };
        match value.real() {
            Some(0.0) => self.pasted.set(Key::SharedBytes, "0"),
            Some(bytes) if bytes > 0.0 => self.pasted.set_sizes(Key::SharedBytes, written, &[bytes as u64]),
            _ => {}
        }
    }

    pub fn kernel(&mut self, kernel: Option<&Argument>) {
        if let Some(Content::Text(name)) = kernel.map(|kernel| &kernel.value.content) {
            self.pasted.set(Key::Kernel, &**name);
        }
    }
}

fn as_size(value: &Value) -> Option<u64> {
    let (scalar, bits) = value.number()?;
    if !scalar.is_float() {
        return u64::try_from(whole(scalar, bits)).ok();
    }
    // WebGPU and CUDA drop a fraction.
    value.as_size()
}

fn why_unresolved(what: &str, argument: Option<&Argument>, missing: &Names) -> String {
    let Some(argument) = argument else { return format!("The {what} is missing.") };
    let written = quoted(&argument.written);
    if missing.is_empty() {
        return format!("The {what}, {written}, comes to something that is no size.");
    }
    let names = joined(missing.iter().map(|name| quoted(name)), " and ");
    let verb = if missing.len() > 1 { "have" } else { "has" };
    format!("Cannot resolve the {what}, {written}: {names} {verb} no value in this text.")
}

fn add_new(list: &mut Vec<String>, names: &Names) {
    for name in names {
        if !list.iter().any(|listed| **listed == **name) {
            list.push(name.to_string());
        }
    }
}
