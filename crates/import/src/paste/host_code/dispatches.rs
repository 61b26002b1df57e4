//! WebGPU's launches, which come in two halves: a shader's `@workgroup_size`, and a call of `dispatchWorkgroups`.

use std::collections::BTreeMap;

use ndrange_compiler::lexer::Token;
use ndrange_protocol::Pasted;
use ndrange_text::joined;

use super::answers::Answers;
use super::call::{Argument, Call};
use super::launch_builder::{GroupWords, LaunchBuilder};
use super::value::Value;

/// Both halves go by their sites, and have an argument for each axis.
#[derive(Default)]
pub struct Dispatches {
    calls: BTreeMap<usize, Vec<Argument>>,
    /// One string may hold several shaders.
    workgroup_sizes: BTreeMap<usize, Vec<Vec<Argument>>>,
}

struct WorkgroupSize {
    site: usize,
    size: Argument,
}

impl Dispatches {
    pub fn add_call(&mut self, call: &Call) {
        self.calls.entry(call.site).or_insert_with(|| call.arguments.into());
    }

    pub fn has_call(&self, site: usize) -> bool {
        self.calls.contains_key(&site)
    }

    pub fn add_workgroup_size(&mut self, site: usize, axes: Vec<Argument>) {
        let sizes = self.workgroup_sizes.entry(site).or_default();
        if !sizes.iter().any(|earlier| are_written_alike(earlier, &axes)) {
            sizes.push(axes);
        }
    }

    /// Each with its site. Which shader a dispatch runs is not followed, so the halves are paired by their order.
    pub fn launches(&self, tokens: &[Token], answers: Answers) -> Vec<(usize, Pasted)> {
        let mut sizes = Vec::new();
        for (&site, at_site) in &self.workgroup_sizes {
            sizes.extend(at_site.iter().map(|axes| WorkgroupSize { site, size: as_list(axes, answers) }));
        }
        let start = |site: usize| LaunchBuilder::new("A WebGPU dispatch", &tokens[site], answers);
        let mut launches = Vec::new();
        if self.calls.is_empty() {
            for WorkgroupSize { site, size } in &sizes {
                let mut builder = start(*site);
                builder.groups(GroupWords::WEBGPU, None, Some(size));
                launches.push((*site, builder.pasted));
            }
        }
        for (index, (&site, axes)) in self.calls.iter().enumerate() {
            let size = self.size_for(index, site, &sizes, answers);
            let mut builder = start(site);
            builder.groups(GroupWords::WEBGPU, Some(&as_list(axes, answers)), size.as_ref());
            launches.push((site, builder.pasted));
        }
        launches
    }

    /// The workgroup size for the dispatch with this index and this site.
    fn size_for(&self, index: usize, site: usize, sizes: &[WorkgroupSize], answers: Answers) -> Option<Argument> {
        let first = sizes.first()?;
        let last = sizes.last()?;
        // Where shaders and dispatches take turns, each dispatch runs the shader before it.
        if self.calls.keys().any(|&call_site| call_site < last.site) {
            return Some(sizes.iter().rfind(|size| size.site < site).unwrap_or(first).size.clone());
        }
        let mut size = sizes.get(index).unwrap_or(first).size.clone();
        if sizes.iter().any(|other| other.size.value != size.value) {
            size.value = answers.assumed(&format!("@workgroup_size of dispatch {}", index + 1), size.value);
        }
        Some(size)
    }
}

fn are_written_alike(left: &[Argument], right: &[Argument]) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(left, right)| left.written == right.written)
}

/// One argument for each axis, as one list.
fn as_list(axes: &[Argument], answers: Answers) -> Argument {
    let values = axes.iter().flat_map(|axis| answers.named(&axis.written, axis.value.clone()).parts());
    Argument {
        written: format!("({})", joined(axes.iter().map(|axis| &axis.written), ", ")),
        value: Value::list(values.collect()),
    }
}
