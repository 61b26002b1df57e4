//! Runs a compiled kernel on byte-addressed memory, with true barriers. Knows nothing of the GPU or the page.
//!
//! Groups run one after another. Within one, each work-item runs up to the next barrier in turn. The race checker and
//! the inspector only observe.

mod bytecode;
mod describe;
mod execute;
mod inspector;
mod lowering;
mod machine;
mod memory;
mod printf;
mod races;

pub use inspector::{Focus, Inspection};

use crate::compiler::ir::{FunctionId, Program};
use crate::launch::Range;
use crate::trace::{Argument, KernelRun};

/// Loop turns, calls and barriers that one group may take, and that the whole launch may.
pub const MAX_GROUP_STEPS: u64 = 50_000_000;
pub const MAX_LAUNCH_STEPS: u64 = 2_000_000_000;
/// For the private and local variables of one group.
const MAX_GROUP_BYTES: u64 = 256 << 20;

/// How a run is kept an eye on.
pub struct Watch<'a> {
    pub group_steps: u64,
    pub launch_steps: u64,
    /// Whether to look for races and for values that were never set. The other faults are always noticed.
    pub check: bool,
    pub focus: Option<Focus>,
    /// Told now and then how many items are done.
    pub progress: &'a dyn Fn(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Halt {
    #[error("Stopped: the loops ran past this page's budget of steps. Does the one on line {line} ever end?")]
    OutOfSteps { line: u32 },
    #[error("One group's variables need more than this page's limit of 256 MiB.")]
    OutOfMemory,
}

#[derive(Default)]
pub struct Simulation {
    /// If it was halted, the run holds what had happened by then.
    pub halt: Option<Halt>,
    pub run: KernelRun,
    /// Whether the race checker ran out of memory, and so saw only a part.
    pub races_unfinished: bool,
    pub inspection: Option<Inspection>,
}

/// `arguments` has one entry for each parameter.
pub fn run(program: &Program, kernel: FunctionId, range: &Range, arguments: Vec<Argument>, watch: Watch) -> Simulation {
    let code = lowering::lower(program, kernel, watch.focus.is_some());
    match machine::Machine::new(&code, range, arguments, &watch) {
        Ok(machine) => machine.run(&watch),
        Err(halt) => Simulation { halt: Some(halt), ..Simulation::default() },
    }
}
