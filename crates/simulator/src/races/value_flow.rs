//! Which values can affect which others, whatever the order of the instructions. It errs towards "can".

use ndrange_compiler::types::Space;

use crate::bytecode::{AtomicCall, Code, Formula, Op, Place};
use crate::pointer;
use crate::registers::{Register, RegisterStart, Width};

pub struct ValueFlow {
    /// For each register, those that it is computed from. One more entry stands for all private memory.
    inputs: Vec<Vec<usize>>,
    /// For each register, the pointers that it is copied or offset from.
    pub pointer_sources: Vec<Vec<Register>>,
}

/// The object that a register points to from the start.
fn object_in(start: RegisterStart) -> Option<usize> {
    (start.width == Width::Long && start.value.is_set()).then(|| pointer::object_of(start.value.bits))
}

/// Says for each of so many objects whether any instruction may write to it. `starts` has the arguments' pointers too.
pub fn written_objects(code: &Code, starts: &[RegisterStart], object_count: usize) -> Vec<bool> {
    let mut sources = vec![Vec::new(); starts.len()];
    let mut written_through = Vec::new();
    for op in &code.ops {
        match *op {
            Op::Store { to: Place { pointer, .. }, .. }
            | Op::Copy { to: pointer, .. }
            | Op::Atomic(AtomicCall { place: Place { pointer, .. }, .. }) => written_through.push(pointer as usize),
            Op::Image(ref call) if call.outputs.is_empty() => written_through.push(call.image as usize),
            _ => {}
        }
        if let Some(result) = op.result() {
            sources[result as usize].extend(op.source_pointer().map(|source| source as usize));
        }
    }
    let is_written_through = reachable(&sources, written_through);
    // A pointer that comes from memory or from a number may lead anywhere.
    if code.ops.iter().any(|op| matches!(*op, Op::PointerTo { to, .. } if is_written_through[to as usize])) {
        return vec![true; object_count];
    }
    let mut is_written = vec![false; object_count];
    for (&start, _) in starts.iter().zip(is_written_through).filter(|&(_, is_written)| is_written) {
        if let Some(flag) = object_in(start).and_then(|object| is_written.get_mut(object)) {
            *flag = true;
        }
    }
    is_written
}

/// Says for each register whether it can decide if a work-item makes an access, or where.
pub fn acted_on(code: &Code) -> Vec<bool> {
    // Where work-items meet, one may act on what another has stored.
    let has_meetings = code.has(|op| matches!(op, Op::Barrier { .. } | Op::Warp(_)));
    let mut deciding = Vec::new();
    for op in &code.ops {
        match *op {
            Op::JumpIfZero { condition, .. } => deciding.push(condition),
            Op::Compute { formula: Formula::Offset { .. }, ref operands, .. } => deciding.extend(&operands.inputs),
            Op::Compute { formula, ref operands, .. } if formula.is_pick() => deciding.push(operands.inputs[2]),
            Op::PointerTo { address, .. } => deciding.push(address),
            Op::Store { from, .. } if has_meetings => deciding.push(from),
            Op::Atomic(ref call) => deciding.extend([call.operand, call.replacement]),
            Op::Warp(call) => deciding.push(call.value),
            _ => {}
        }
    }
    ValueFlow::new(code).affecting(deciding.into_iter())
}

/// The number of the private variable that a register points to from the start. Such pointers are constants.
pub fn private_variable_in(code: &Code, register: Register) -> Option<usize> {
    let number = object_in(code.registers[register as usize])?;
    let object = code.objects.get(number.checked_sub(1)?)?;
    (object.space == Space::Private).then_some(number)
}

/// Marks each node that `edges` lead to from `starts`, and those too.
fn reachable(edges: &[Vec<usize>], mut starts: Vec<usize>) -> Vec<bool> {
    let mut is_reached = vec![false; edges.len()];
    while let Some(node) = starts.pop() {
        if !is_reached[node] {
            is_reached[node] = true;
            starts.extend(&edges[node]);
        }
    }
    is_reached
}

/// The registers whose values go into the result of `op`. An address is not among them.
fn operands_of(op: &Op) -> Vec<Register> {
    match *op {
        Op::Move { from, .. } => vec![from],
        Op::Compute { formula: Formula::Offset { .. }, .. } => Vec::new(),
        Op::Compute { ref operands, .. } => operands.inputs.to_vec(),
        _ => Vec::new(),
    }
}

impl ValueFlow {
    pub fn new(code: &Code) -> Self {
        let register_count = code.registers.len();
        let mut pointer_sources = vec![Vec::new(); register_count];
        let mut derived_pointers = vec![Vec::new(); register_count];
        for op in &code.ops {
            if let Some(from) = op.source_pointer()
                && let Some(to) = op.result()
            {
                pointer_sources[to as usize].push(from);
                derived_pointers[from as usize].push(to as usize);
            }
        }
        let variables = (0..register_count).filter(|&index| private_variable_in(code, index as Register).is_some());
        let may_be_private = reachable(&derived_pointers, variables.collect());

        let private_memory = register_count;
        let mut inputs = vec![Vec::new(); register_count + 1];
        for op in &code.ops {
            match *op {
                Op::Store { to, from } if may_be_private[to.pointer as usize] => {
                    inputs[private_memory].push(from as usize);
                }
                Op::Load { to, from } if may_be_private[from.pointer as usize] => {
                    inputs[to as usize].push(private_memory);
                }
                _ => {
                    let Some(result) = op.result() else { continue };
                    inputs[result as usize].extend(operands_of(op).into_iter().map(|operand| operand as usize));
                }
            }
        }
        Self { inputs, pointer_sources }
    }

    /// Says for each register whether it can affect one of `targets`.
    pub fn affecting(&self, targets: impl Iterator<Item = Register>) -> Vec<bool> {
        reachable(&self.inputs, targets.map(|target| target as usize).collect())
    }

    /// Says for each register whether it can affect which way a branch goes.
    pub fn affecting_branches(&self, code: &Code) -> Vec<bool> {
        let mut conditions = Vec::new();
        for op in &code.ops {
            if let Op::JumpIfZero { condition, .. } = *op {
                conditions.push(condition);
            }
        }
        self.affecting(conditions.into_iter())
    }

    /// The pointer that a read or an atomic starts from, before any offsets. `None` for other instructions.
    pub fn base_pointer(&self, op: &Op) -> Option<Register> {
        /// Pointers that are derived from each other in a circle have no base, so the search needs an end.
        const MOST_STEPS: usize = 16;
        let (Op::Load { from: Place { mut pointer, .. }, .. }
        | Op::Atomic(AtomicCall { place: Place { mut pointer, .. }, .. })) = *op
        else {
            return None;
        };
        for _ in 0..MOST_STEPS {
            let [only_source] = self.pointer_sources[pointer as usize][..] else { break };
            pointer = only_source;
        }
        Some(pointer)
    }
}
