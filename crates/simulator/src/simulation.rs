//! Starts a simulation.

use ndrange_compiler::ir::{Function, Handle, Program};
use ndrange_launch::Range;
use ndrange_trace::{Argument, KernelRun};

use crate::inspector::Inspection;
use crate::watch::{Halt, Watch};
use crate::{lowering, machine};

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
pub fn run(
    program: &Program,
    kernel: Handle<Function>,
    range: &Range,
    arguments: Vec<Argument>,
    watch: Watch,
) -> Simulation {
    let code = lowering::lower(program, kernel, watch.focus.is_some());
    match machine::Machine::new(&code, range, arguments, &watch) {
        Ok(machine) => machine.run(&watch),
        Err(halt) => Simulation { halt: Some(halt), ..Simulation::default() },
    }
}
