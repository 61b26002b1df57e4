//! What is known while a kernel is lowered, and how instructions, registers and labels are added.

use ndrange_compiler::ir::{Function, Handle, Program, Variable};
use ndrange_compiler::types::{Scalar, Type};
use ndrange_source::Line;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::blocks::{BasicBlock, InstructionKind, Probe};
use crate::bytecode::{Code, Formula, Label, Op, Storage};
use crate::registers::{Operands, Register, RegisterStart, Width};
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
    pub kernel: Handle<Function>,
    pub purpose: Purpose,
    /// For each function, whether it holds each kind of `Meeting`.
    pub meetings: FxHashMap<Handle<Function>, [bool; 2]>,
    pub code: Code,
    /// By variable. A variable gets its storage when it is first met.
    pub storages: Vec<Option<Storage>>,
    /// The index of each variable in `Code::origins`.
    pub origins: FxHashMap<Handle<Variable>, usize>,
    /// The variables in which functions leave their values.
    pub function_results: FxHashSet<Handle<Variable>>,
    constants: FxHashMap<(Width, u64), Register>,
    /// The variables whose value some expression uses.
    pub read_variables: FxHashSet<Handle<Variable>>,
    pub callees: FxHashMap<Handle<Function>, Callee>,
    /// The functions that are called, but not yet lowered.
    pub pending_functions: Vec<Handle<Function>>,
    /// The link register of the function that is being lowered.
    pub link: Register,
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
            kernel,
            purpose,
            meetings: FxHashMap::default(),
            code: Code {
                // The IR's labels keep their numbers.
                labels: vec![0; program.labels.len()],
                origins: Origin::predefined(),
                zeroes_local_memory: program.semantics().zeroes_local_memory,
                barrier_skips_ended_items: program.semantics().barrier_skips_ended_items,
                has_warps: program.semantics().has_warps,
                ..Code::default()
            },
            storages: vec![None; program.variables.len()],
            origins: FxHashMap::default(),
            function_results: program.functions.values().filter_map(|function| function.result).collect(),
            constants: FxHashMap::default(),
            read_variables: program.variables_read_from(kernel),
            callees: FxHashMap::default(),
            pending_functions: Vec::new(),
            link: 0,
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
        self.code.ops.push(op);
        self.code.lines.push(self.line);
        if ends_block {
            self.start_block();
        }
    }

    /// Emits an instruction that leaves its result in a new register, and gives that register.
    pub fn result_of(&mut self, width: Width, op: impl FnOnce(Register) -> Op) -> Register {
        let to = self.new_register(width);
        self.emit(op(to));
        to
    }

    pub fn compute(&mut self, width: Width, formula: Formula, inputs: &[Register]) -> Register {
        let routine = formula.routine([width, self.width_of(inputs[inputs.len() - 1])]);
        self.result_of(width, |to| Op::Compute { formula, operands: Operands { to, inputs: inputs.into() }, routine })
    }

    pub fn width_of(&self, register: Register) -> Width {
        self.code.registers[register as usize].width
    }

    pub fn emit_call(&mut self, function: Handle<Function>) {
        if !self.callees.contains_key(&function) {
            let callee = Callee { label: self.new_label(), link: self.new_register(Width::Word) };
            self.callees.insert(function, callee);
            self.pending_functions.push(function);
        }
        let Callee { label, link } = self.callees[&function];
        self.emit(Op::Call { label, link });
    }

    pub fn start_block(&mut self) {
        if self.purpose == Purpose::Counting {
            let block = self.code.blocks.len() as u32;
            self.code.blocks.push(BasicBlock::default());
            self.emit(Op::EnterBlock { block });
        }
    }

    pub fn emit_probe(&mut self, value: Register, probe: Probe) {
        if self.purpose == Purpose::Counting {
            self.emit(Op::Probe { probe, value });
        }
    }

    pub fn new_register(&mut self, width: Width) -> Register {
        self.register_holding(width, Value::default())
    }

    pub fn register_holding(&mut self, width: Width, value: Value) -> Register {
        self.code.registers.push(RegisterStart { width, value });
        self.code.registers.len() as Register - 1
    }

    pub fn constant(&mut self, width: Width, bits: u64) -> Register {
        if let Some(&register) = self.constants.get(&(width, bits)) {
            return register;
        }
        let register = self.register_holding(width, Value::new(bits));
        self.constants.insert((width, bits), register);
        register
    }

    /// `None` unless the register is a constant.
    pub fn known_bits(&self, register: Register) -> Option<u64> {
        let RegisterStart { width, value } = self.code.registers[register as usize];
        (self.constants.get(&(width, value.bits)) == Some(&register)).then_some(value.bits)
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
        Op::Compute { formula, .. } => match formula {
            Formula::Binary(operator, _) if operator.gives_truth() => InstructionKind::Other,
            Formula::Builtin { builtin, .. } if matches!(builtin.name, "fma" | "mad") => InstructionKind::MultiplyAdd,
            Formula::Binary(_, scalar) | Formula::Builtin { scalar, .. } if scalar.is_float() => InstructionKind::Float,
            Formula::Binary(..) | Formula::Builtin { .. } => InstructionKind::Integer,
            Formula::Convert { .. } | Formula::Splice { .. } | Formula::Offset { .. } => return None,
        },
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
