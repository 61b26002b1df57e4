//! The buffers and launches that an exported program has, as plain data.

use ndrange_experiment::{Filling, Parameter};
use ndrange_launch::Plan;
use ndrange_values::Argument;

/// Launches that run in order over shared buffers, for one round or many.
pub struct HostProgram {
    /// The kernels as a real compiler takes them, with their headers written in.
    pub source: String,
    pub buffers: Vec<HostBuffer>,
    /// The launches of one round. There is at least one.
    pub launches: Vec<HostLaunch>,
    pub forms: Vec<LaunchForm>,
    /// The pairs of buffers that change places after each round.
    pub swaps: Vec<[usize; 2]>,
}

pub struct HostBuffer {
    pub name: String,
    /// The first parameter that takes it, which gives it its type.
    pub parameter: Parameter,
    pub byte_count: u64,
    /// What it starts with. If it has a `rule`, this is only its first element.
    pub contents: Argument,
    /// How a program in C or CUDA fills it, so that its text need not list every number.
    pub rule: Option<Filling>,
}

pub struct HostLaunch {
    pub kernel: String,
    /// Empty, or a list in angle brackets.
    pub template_arguments: String,
    pub parameters: Vec<HostParameter>,
    /// For each round, an index into `HostProgram::forms`.
    pub form_by_round: Vec<usize>,
}

pub struct HostParameter {
    pub parameter: Parameter,
    /// The index of the buffer that it takes. If it takes none, its argument is in each `LaunchForm`.
    pub buffer: Option<usize>,
    /// Present for a 32-bit value that changes from round to round.
    pub bits_by_round: Option<Vec<u32>>,
    /// Present for a resource variable of WGSL that this launch binds.
    pub binding: Option<ResourceBinding>,
}

/// A launch with one set of sizes and arguments. A launch whose sizes depend on the round has several.
pub struct LaunchForm {
    /// An index into `HostProgram::launches`.
    pub launch: usize,
    pub plan: Plan,
    /// One for each parameter. Those that take one of the program's buffers have an empty one here.
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Copy)]
pub struct ResourceBinding {
    pub group: u32,
    pub number: u32,
    pub kind: BindingKind,
}

#[derive(Clone, Copy)]
pub enum BindingKind {
    Uniform,
    ReadOnlyStorage,
    Storage,
    Texture,
    Sampler,
}

impl HostProgram {
    pub fn round_count(&self) -> usize {
        self.launches[0].form_by_round.len()
    }
}
