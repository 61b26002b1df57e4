//! The simulator's instructions. Each works on scalars in registers, so a vector takes several registers.

use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use ndrange_compiler::arithmetic::{Binary, Conversion};
use ndrange_compiler::builtins::Builtin;
use ndrange_compiler::ir::{Atomic, Fence, ImageOperation, WarpOperation, WorkItemQuery};
use ndrange_compiler::types::{Scalar, Type};
use ndrange_source::Line;

use crate::blocks::{BasicBlock, Probe};
use crate::object::Object;
use crate::registers::{Operands, Register, RegisterStart, Routine};
use crate::value::Origin;

/// The index of an instruction in `Code::ops`.
pub type Site = usize;
/// The index of a jump's target in `Code::labels`.
pub type Label = u32;

/// A kernel, with all the functions that it calls.
#[derive(Default)]
pub struct Code {
    pub ops: Vec<Op>,
    /// The line of each instruction.
    pub lines: Vec<Line>,
    /// For each instruction, the index of its function. Those of the entry come after all functions.
    pub ranks: Vec<u32>,
    /// The site of each label.
    pub labels: Vec<u32>,
    /// A function comes after all that it calls, so the kernel is the last.
    pub functions: Vec<FunctionCode>,
    /// Each work-item starts here. The instructions before it run once, and fill the constants.
    pub entry: Site,
    /// A constant is a register that keeps its first value.
    pub registers: Vec<RegisterStart>,
    pub origins: Vec<Origin>,
    /// The variables in memory. Object n is `objects[n - 1]`, since 0 is the null pointer's.
    pub objects: Vec<Object>,
    pub parameters: Vec<Parameter>,
    /// It is filled only for stepping.
    pub variables: Vec<SourceVariable>,
    /// It is filled only for counting.
    pub blocks: Vec<BasicBlock>,
    /// Whether its language speaks of warps.
    pub has_warps: bool,
    /// Whether a group's local memory starts as zeros.
    pub zeroes_local_memory: bool,
    /// Whether a barrier excuses the work-items that have returned.
    pub barrier_skips_ended_items: bool,
    /// If so, the instructions of each statement that can skip a barrier. One with a call counts as all instructions.
    pub statements_with_barriers: Vec<Range<Site>>,
}

impl Code {
    #[inline(always)]
    pub fn site_of(&self, label: Label) -> Site {
        self.labels[label as usize] as Site
    }

    pub fn has_warp_barriers(&self) -> bool {
        self.has(|op| matches!(op, Op::Warp(call) if call.operation == WarpOperation::Synchronize))
    }

    /// Whether fences and atomics may order its accesses.
    pub fn has_signals(&self) -> bool {
        self.has(|op| matches!(op, Op::Fence(_))) && self.has(|op| matches!(op, Op::Atomic(_)))
    }

    /// Whether what one work-item gets from an atomic depends on those that came before it.
    pub fn has_tickets(&self) -> bool {
        self.has(|op| matches!(op, Op::Atomic(call) if call.is_result_used))
    }

    pub fn has(&self, test: fn(&Op) -> bool) -> bool {
        self.ops.iter().any(test)
    }
}

#[derive(Clone, Default)]
pub struct FunctionCode {
    pub sites: Range<Site>,
    /// It holds the way back. Without recursion, one such register for each function is enough.
    pub link: Register,
}

pub struct Parameter {
    /// What a buffer passed here is called and holds. It is `None` for a value.
    pub buffer: Option<Object>,
    /// It takes the pointer to the buffer, or to the value's bytes.
    pub register: Register,
}

/// Where a variable lives.
#[derive(Clone)]
pub enum Storage {
    /// One for each component of a vector.
    Registers(Vec<Register>),
    /// The register that points to it.
    Memory(Register),
}

/// A private variable that the stepper can show.
pub struct SourceVariable {
    pub name: Rc<str>,
    pub ty: Type,
    pub storage: Storage,
    pub scope: RangeInclusive<Line>,
    pub is_parameter: bool,
    /// The first instruction that follows its declaration.
    pub first_site: Site,
}

/// `to` is the register that takes the result.
pub enum Op {
    Move {
        to: Register,
        from: Register,
    },
    Compute {
        formula: Formula,
        operands: Operands,
        /// The same formula for many lanes at once, where it is a common one.
        routine: Option<Routine>,
    },
    /// Gives the size in bytes of the object that the pointer points into.
    ObjectSize {
        to: Register,
        pointer: Register,
    },
    WorkItem {
        query: WorkItemQuery,
        to: Register,
        axis: Register,
    },
    /// Turns a pointer into a number. One that `is_stored` leads back to the pointer's object, however far outside it is.
    AddressOf {
        to: Register,
        pointer: Register,
        is_stored: bool,
    },
    /// Undoes `AddressOf`.
    PointerTo {
        to: Register,
        address: Register,
    },
    Load {
        to: Register,
        from: Place,
    },
    Store {
        to: Place,
        from: Register,
    },
    /// Copies an array or a struct. Both registers hold pointers.
    Copy {
        to: Register,
        from: Register,
        ty: Type,
        alignment: u32,
    },
    /// Fills a whole object with zeros, or else makes it unset.
    Reset {
        pointer: Register,
        zeros: bool,
    },
    Atomic(AtomicCall),
    /// Reports an index that leaves a row of an array, or an array within a struct.
    CheckIndex {
        array: Rc<str>,
        index: Register,
        length: u32,
    },
    Image(Box<ImageCall>),
    Print(Box<PrintCall>),
    Jump {
        label: Label,
    },
    JumpIfZero {
        condition: Register,
        label: Label,
    },
    Call {
        label: Label,
        link: Register,
    },
    Return {
        link: Register,
    },
    /// Tells the stepper that a statement starts, or that a loop goes round.
    Line {
        new_turn: bool,
    },
    /// Counts the instructions of a block.
    EnterBlock {
        block: u32,
    },
    /// Counts an access or a branch.
    Probe {
        probe: Probe,
        value: Register,
    },
    Barrier {
        fences: Register,
    },
    Fence(Fence),
    /// The work-item leaves a statement that holds a barrier, whether or not it came to it. It is the one with this
    /// number among `statements_with_barriers`.
    GoPastBarrier(u32),
    /// The same for any statement that holds a warp operation.
    GoPastWarpOperation,
    /// Pauses the work-item. It gets its result once the other lanes have come.
    Warp(WarpCall),
    FailAssertion,
    End,
}

/// How a result follows from the inputs alone.
#[derive(Clone, Copy)]
pub enum Formula {
    Binary(Binary, Scalar),
    Convert {
        source: Scalar,
        target: Scalar,
        how: Conversion,
    },
    /// One step of reading bytes as another type: `onto | (from >> right_shift << left_shift)`, in that order of inputs.
    Splice {
        source: Scalar,
        target: Scalar,
        right_shift: u8,
        left_shift: u8,
    },
    /// `component` is the one of the result that it gives.
    Builtin {
        builtin: &'static Builtin,
        scalar: Scalar,
        component: u8,
    },
    /// Moves a pointer by an index times the third input, which is a constant number of bytes.
    Offset {
        index: Scalar,
    },
}

/// A scalar in memory.
#[derive(Clone, Copy)]
pub struct Place {
    pub scalar: Scalar,
    pub pointer: Register,
    /// It is added to the pointer, in bytes.
    pub displacement: u32,
    /// Its first byte must lie at a multiple of this.
    pub alignment: u32,
}

#[derive(Clone, Copy)]
pub struct AtomicCall {
    pub operation: Atomic,
    pub place: Place,
    /// It takes the old value.
    pub to: Register,
    /// Whether anything reads that.
    pub is_result_used: bool,
    /// For a compare-and-swap, this is the expected value.
    pub operand: Register,
    /// What a compare-and-swap stores. For any other atomic, it is the operand again.
    pub replacement: Register,
}

#[derive(Clone, Copy)]
pub struct WarpCall {
    pub operation: WarpOperation,
    pub to: Register,
    pub mask: Register,
    pub value: Register,
    pub selector: Register,
    pub width: Register,
}

pub struct ImageCall {
    pub operation: ImageOperation,
    pub image: Register,
    /// The components of all its operands, one after another.
    pub inputs: Vec<Register>,
    /// The components of its result.
    pub outputs: Vec<Register>,
    pub has_whole_coordinates: bool,
}

pub struct PrintCall {
    pub format: Rc<[u8]>,
    /// The type and the components of each.
    pub arguments: Vec<(Type, Vec<Register>)>,
}

impl AtomicCall {
    /// Whether it may take a lock, or be a compare-and-swap in a loop. In lockstep all lanes but one would try in vain.
    pub fn may_be_tried_again(&self) -> bool {
        self.is_result_used && matches!(self.operation, Atomic::CompareExchange | Atomic::Exchange)
    }

    /// Whether the kernel's results can show in which order work-items came to it.
    pub fn shows_order(&self) -> bool {
        let commutes = matches!(self.operation, Atomic::Combine(_) | Atomic::Min | Atomic::Max);
        self.is_result_used || !commutes || self.place.scalar.is_float()
    }
}

impl Op {
    /// The register that it leaves its result in, if it has exactly one.
    pub fn result(&self) -> Option<Register> {
        match *self {
            Self::Move { to, .. }
            | Self::Compute { operands: Operands { to, .. }, .. }
            | Self::ObjectSize { to, .. }
            | Self::WorkItem { to, .. }
            | Self::AddressOf { to, .. }
            | Self::PointerTo { to, .. }
            | Self::Load { to, .. }
            | Self::Atomic(AtomicCall { to, .. })
            | Self::Warp(WarpCall { to, .. }) => Some(to),
            _ => None,
        }
    }

    /// The register for its result, if that may be changed. It may be one of the inputs, since those are read first.
    pub fn redirectable_result(&mut self) -> Option<&mut Register> {
        match self {
            Self::Compute { operands: Operands { to, .. }, .. } | Self::Load { to, .. } => Some(to),
            _ => None,
        }
    }

    /// The pointer that it copies or moves, if that is what it does.
    pub fn source_pointer(&self) -> Option<Register> {
        match self {
            Self::Move { from, .. } => Some(*from),
            Self::Compute { formula: Formula::Offset { .. }, operands, .. } => Some(operands.inputs[0]),
            _ => None,
        }
    }
}
