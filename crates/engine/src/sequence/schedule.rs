//! Every launch of every round, ready to run.
//!
//! A turn is one launch in one round. There may be very many, so turns that can share a shader share a stage.

use std::ops::Range;
use std::rc::Rc;

use ndrange_compiler::ir::{Function, Handle, Program};
use ndrange_experiment::{Job, Parameter, Spec};
use ndrange_gpu_work::ROUND_VALUES;
use ndrange_protocol::{Given, Request};
use ndrange_values::{Argument, Number};

use super::buffers::Buffers;
use crate::build::Build;

/// `scheduling.rs` makes it.
pub struct Schedule {
    pub buffers: Buffers,
    /// The pairs of buffers that change names after each round.
    pub swaps: Vec<[usize; 2]>,
    /// For each parameter of each launch, the buffer that it names.
    pub named: Vec<Vec<Option<usize>>>,
    pub stages: Vec<Stage>,
    /// Round by round.
    pub turns: Vec<Turn>,
}

/// One launch with one set of sizes. Rounds that differ only in their buffers and in `round_values` share it.
pub struct Stage {
    pub launch: usize,
    pub request: Request,
    pub build: Rc<Build>,
    pub kernel: Handle<Function>,
    pub job: Job,
    pub parameters: Vec<Parameter>,
    pub specs: Vec<Spec>,
    /// Those for shared buffers are empty.
    pub arguments: Vec<Argument>,
    /// The indices of the 32-bit parameters whose values depend on the round.
    pub round_values: Vec<usize>,
    /// For each parameter, whether the kernel writes to it.
    pub writes: Vec<bool>,
    /// An estimate. `None` if a trial did not end.
    pub steps: Option<u64>,
}

/// One launch in one round.
pub struct Turn {
    pub stage: usize,
    /// For each parameter, the buffer that it takes after the swaps so far. A buffer goes by the name that it began with.
    pub buffers: Vec<Option<usize>>,
    /// The bits for each of its stage's `round_values`.
    pub values: [u32; ROUND_VALUES],
}

impl Schedule {
    /// The launches in one round.
    pub fn launch_count(&self) -> usize {
        self.named.len()
    }

    pub fn round_count(&self) -> usize {
        self.turns.len() / self.launch_count()
    }

    /// The turns of the last round.
    pub fn last_round(&self) -> Range<usize> {
        self.turns.len() - self.launch_count()..self.turns.len()
    }

    /// One launch's turn in each round.
    pub fn turns_of(&self, launch: usize) -> impl Iterator<Item = &Turn> {
        self.turns.iter().skip(launch).step_by(self.launch_count())
    }

    pub fn stage_of(&self, turn: usize) -> &Stage {
        &self.stages[self.turns[turn].stage]
    }

    pub fn items_in(&self, turn: usize) -> u32 {
        self.stage_of(turn).job.range.item_count()
    }

    /// `contents` are those of the shared buffers.
    pub fn arguments_of(&self, turn: usize, contents: &[Argument]) -> Vec<Argument> {
        let Turn { buffers, values, .. } = &self.turns[turn];
        let stage = self.stage_of(turn);
        let mut arguments = Vec::with_capacity(buffers.len());
        for (argument, buffer) in stage.arguments.iter().zip(buffers) {
            arguments.push(buffer.map_or(argument, |buffer| &contents[buffer]).clone());
        }
        for (&index, bits) in stage.round_values.iter().zip(values) {
            arguments[index] = Argument::Value(bits.to_le_bytes().into());
        }
        arguments
    }

    /// One turn as a request of its own.
    pub fn request_for(&self, turn: usize, contents: &[Argument]) -> Request {
        let stage = self.stage_of(turn);
        let mut given = Vec::new();
        for (index, argument) in self.arguments_of(turn, contents).into_iter().enumerate() {
            given.push(if self.turns[turn].buffers[index].is_some() {
                Given::Held(stage.specs[index].clone(), argument)
            } else {
                Given::Spec(stage.spec_for(index, &argument))
            });
        }
        let mut request = Request { data: "".into(), ..stage.request.clone() };
        request.launch.arguments = Ok(Some(given));
        request
    }
}

impl Stage {
    pub fn function(&self) -> &Function {
        &self.program().functions[self.kernel]
    }

    pub fn program(&self) -> &Program {
        self.build.program().ok().expect("a stage is made only of a source that compiles")
    }

    /// The stage's specs are those of its first turn, so a value that depends on the round is read from its argument.
    fn spec_for(&self, index: usize, argument: &Argument) -> Spec {
        let scalar = self.parameters[index].scalar;
        if self.round_values.contains(&index)
            && let Argument::Value(bytes) = argument
            && let Some(bits) = scalar.values_in(bytes).next()
        {
            return Spec::Value(Number::of(scalar, bits).to_string().into());
        }
        self.specs[index].clone()
    }
}
