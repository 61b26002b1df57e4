//! What is known while a kernel is lowered, and how instructions, registers and labels are added.

use ndrange_compiler::ir::{Expression, Function, Handle, Node, Program, Variable};
use ndrange_compiler::types::{Scalar, Type};
use ndrange_source::Line;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::blocks::{BasicBlock, InstructionKind, Probe};
use crate::bytecode::{Code, Label, Op, Register, Storage};
use crate::value::{Origin, Value};

/// Stepping and counting need instructions of their own, which would only slow a plain run.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Running,
    Stepping,
    Counting,
}

/// What a call to a function needs.
#[derive(Clone, Copy)]
pub struct Callee {
    pub label: Label,
    pub link: Register,
}

pub struct Lowering<'a> {
    pub program: &'a Program,
    pub purpose: Purpose,
    pub code: Code,
    /// By variable. A variable gets its storage when it is first met.
    pub storages: Vec<Option<Storage>>,
    /// The index of each variable in `Code::origins`.
    pub origins: FxHashMap<Handle<Variable>, usize>,
    /// The variables in which functions leave their values.
    pub function_results: FxHashSet<Handle<Variable>>,
    constants: FxHashMap<u64, Register>,
    pub callees: FxHashMap<Handle<Function>, Callee>,
    /// The functions that are called, but not yet lowered.
    pub pending_functions: Vec<Handle<Function>>,
    /// The link register of the function that is being lowered.
    pub link: Register,
    /// The rank of that function, as `BasicBlock` has it.
    pub rank: u32,
    /// Where `break` and `continue` go. The innermost target is the last.
    pub break_labels: Vec<Label>,
    pub continue_labels: Vec<Label>,
    pub line: Line,
}

/// Pointers take the room of a `uint`.
pub fn scalar_of(ty: &Type) -> Scalar {
    ty.number().map_or(Scalar::UInt, |(scalar, _)| scalar)
}

impl<'a> Lowering<'a> {
    pub fn new(program: &'a Program, kernel: Handle<Function>, purpose: Purpose) -> Self {
        Self {
            program,
            purpose,
            code: Code {
                // The IR's labels keep their numbers.
                labels: vec![0; program.labels.len()],
                origins: Origin::predefined(),
                zeroes_local_memory: program.semantics().zeroes_local_memory,
                barrier_skips_ended_items: program.semantics().barrier_skips_ended_items,
                ..Code::default()
            },
            storages: vec![None; program.variables.len()],
            origins: FxHashMap::default(),
            function_results: program.functions.values().filter_map(|function| function.result).collect(),
            constants: FxHashMap::default(),
            callees: FxHashMap::default(),
            pending_functions: Vec::new(),
            link: 0,
            // The entry calls the kernel, so it ranks above every function.
            rank: u32::MAX,
            break_labels: Vec::new(),
            continue_labels: Vec::new(),
            line: program.functions[kernel].span.line,
        }
    }

    pub fn type_of(&self, variable: Handle<Variable>) -> &'a Type {
        &self.program.variables[variable].qualified.ty
    }

    pub fn emit(&mut self, op: Op) {
        // There are blocks only when counting.
        if let Some(block) = self.code.blocks.last_mut()
            && let Some(kind) = kind_on_a_gpu(&op)
        {
            block.count(self.line, kind);
        }
        let ends_block = matches!(
            op,
            Op::JumpIfZero { .. } | Op::Call { .. } | Op::Barrier { .. } | Op::Jump { .. } | Op::Return { .. }
        );
        self.code.ops.push(op.specialised());
        self.code.lines.push(self.line);
        if ends_block {
            self.start_block();
        }
    }

    /// Emits the only use of the value that `operand` has just been lowered to, in one instruction with it if it can.
    pub fn emit_fused(&mut self, operand: &Expression, op: Op) {
        if self.purpose == Purpose::Running
            && matches!(*operand.node, Node::Offset(..) | Node::Binary(..))
            && let Some(last) = self.code.ops.last_mut()
            && let Some(fused) = last.fused_with(&op)
        {
            *last = fused;
        } else {
            self.emit(op);
        }
    }

    /// Emits an instruction that leaves its result in a new register, and gives that register.
    pub fn compute(&mut self, op: impl FnOnce(Register) -> Op) -> Register {
        let to = self.new_register();
        self.emit(op(to));
        to
    }

    pub fn emit_call(&mut self, function: Handle<Function>) {
        if !self.callees.contains_key(&function) {
            let callee = Callee { label: self.new_label(), link: self.new_register() };
            self.callees.insert(function, callee);
            self.pending_functions.push(function);
        }
        let Callee { label, link } = self.callees[&function];
        self.emit(Op::Call { label, link });
    }

    pub fn start_block(&mut self) {
        if self.purpose == Purpose::Counting {
            let block = self.code.blocks.len() as u32;
            self.code.blocks.push(BasicBlock { rank: self.rank, ..BasicBlock::default() });
            self.emit(Op::EnterBlock { block });
        }
    }

    pub fn emit_probe(&mut self, value: Register, probe: Probe) {
        if self.purpose == Purpose::Counting {
            if let Some(block) = self.code.blocks.last_mut() {
                block.probes.push((self.line, probe));
            }
            self.emit(Op::Probe { value });
        }
    }

    pub fn new_register(&mut self) -> Register {
        self.register_holding(Value::default())
    }

    pub fn register_holding(&mut self, first_value: Value) -> Register {
        self.code.registers.push(first_value);
        self.code.registers.len() as Register - 1
    }

    pub fn constant(&mut self, bits: u64) -> Register {
        if let Some(&register) = self.constants.get(&bits) {
            return register;
        }
        let register = self.register_holding(Value::new(bits));
        self.constants.insert(bits, register);
        register
    }

    pub fn new_label(&mut self) -> Label {
        self.code.labels.push(0);
        self.code.labels.len() as Label - 1
    }

    /// Makes the label stand for the next instruction.
    pub fn place_label(&mut self, label: Label) {
        self.code.labels[label as usize] = self.code.ops.len() as u32;
        self.start_block();
    }
}

/// `None` for what only the simulator needs, such as a move between registers.
fn kind_on_a_gpu(op: &Op) -> Option<InstructionKind> {
    let kind = match *op {
        Op::Binary { operator, .. } if operator.gives_truth() => InstructionKind::Other,
        Op::Builtin { builtin, .. } if matches!(builtin.name, "fma" | "mad") => InstructionKind::MultiplyAdd,
        Op::Binary { scalar, .. } | Op::Builtin { scalar, .. } if scalar.is_float() => InstructionKind::Float,
        Op::Binary { .. } | Op::Clamp { .. } | Op::Builtin { .. } => InstructionKind::Integer,
        Op::Barrier { .. } => InstructionKind::Barrier,
        Op::Load { .. }
        | Op::Store { .. }
        | Op::Copy { .. }
        | Op::Atomic(_)
        | Op::WorkItem { .. }
        | Op::Warp(_)
        | Op::Image(_)
        | Op::JumpIfZero { .. } => InstructionKind::Other,
        _ => return None,
    };
    Some(kind)
}
