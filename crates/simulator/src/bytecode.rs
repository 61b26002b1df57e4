//! The simulator's instructions. Each works on scalars in registers, so a vector takes a register for each lane.

use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use ndrange_compiler::arithmetic::{Binary, Conversion};
use ndrange_compiler::builtins::Builtin;
use ndrange_compiler::ir::{Atomic, ImageOperation, WarpOperation, WorkItemQuery};
use ndrange_compiler::types::{Scalar, Type};
use ndrange_source::Line;

use crate::blocks::BasicBlock;
use crate::object::Object;
use crate::value::{Origin, Value};

pub type Register = u32;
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
    /// The site of each label.
    pub labels: Vec<u32>,
    /// The instructions of each function. A function comes after all that it calls.
    pub functions: Vec<Range<Site>>,
    /// Each work-item starts here. The instructions before it run once, and fill the constants.
    pub entry: u32,
    /// Each register's first value. A constant is a register that keeps it.
    pub registers: Vec<Value>,
    pub origins: Vec<Origin>,
    /// The variables in memory. Object n is `objects[n - 1]`, since 0 is the null pointer's.
    pub objects: Vec<Object>,
    pub parameters: Vec<Parameter>,
    /// It is filled only for stepping.
    pub variables: Vec<SourceVariable>,
    /// It is filled only for counting.
    pub blocks: Vec<BasicBlock>,
    /// Whether a group's local memory starts as zeros.
    pub zeroes_local_memory: bool,
    /// Whether a barrier waits only for the work-items that have not ended.
    pub barrier_skips_ended_items: bool,
}

impl Code {
    #[inline(always)]
    pub fn site_of(&self, label: Label) -> Site {
        self.labels[label as usize] as Site
    }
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
    /// One for each lane.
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
    Binary {
        operator: Binary,
        scalar: Scalar,
        operands: Operands,
    },
    /// Dispatch takes longer than most instructions do, so the commonest cases of `Binary` are instructions too.
    AddInt(Operands),
    MultiplyInt(Operands),
    AddFloat(Operands),
    MultiplyFloat(Operands),
    /// An `Offset`, and then a `Load` of four bytes.
    LoadElement {
        is_signed: bool,
        to: Register,
        pointer: Register,
        index: Register,
        stride: i32,
    },
    /// A comparison of two `int`s, and then a `JumpIfZero`.
    JumpUnlessLess {
        or_equal: bool,
        left: Register,
        right: Register,
        label: Label,
    },
    /// `clamp`, `min` or `max`, on integers that fit an `i64`.
    Clamp {
        to: Register,
        from: Register,
        least: Register,
        most: Register,
    },
    Convert {
        source: Scalar,
        target: Scalar,
        how: Conversion,
        to: Register,
        from: Register,
    },
    Splice(Splice),
    Builtin {
        builtin: &'static Builtin,
        scalar: Scalar,
        lane: u8,
        to: Register,
        inputs: Box<[Register]>,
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
    /// Moves a pointer by `index` times `stride` bytes.
    Offset {
        to: Register,
        pointer: Register,
        index: Register,
        stride: i32,
    },
    /// Turns a pointer into a number that can be stored or cast.
    AddressOf {
        to: Register,
        pointer: Register,
    },
    /// Undoes `AddressOf`.
    PointerTo {
        to: Register,
        address: Register,
    },
    /// `displacement` is added to the pointer, in bytes.
    Load {
        scalar: Scalar,
        to: Register,
        pointer: Register,
        displacement: u32,
    },
    Store {
        scalar: Scalar,
        from: Register,
        pointer: Register,
        displacement: u32,
    },
    /// Copies an array or a struct. Both registers hold pointers.
    Copy {
        to: Register,
        from: Register,
        ty: Type,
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
    /// Leaves the way back in `link`. Without recursion, one such register for each function is enough.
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
    /// Adds a block to the work-item's path, for counting.
    EnterBlock {
        block: u32,
    },
    /// Adds a register's value to the work-item's path, for counting.
    Probe {
        value: Register,
    },
    Barrier {
        fences: Register,
    },
    /// Pauses the work-item. It gets its result once the other lanes have come.
    Warp(WarpCall),
    FailAssertion,
    End,
}

#[derive(Clone, Copy)]
pub struct Operands {
    pub to: Register,
    pub left: Register,
    pub right: Register,
}

/// One step of reading bytes as another type: `to = onto | (from >> right_shift << left_shift)`.
#[derive(Clone, Copy)]
pub struct Splice {
    /// The type of `from`.
    pub source: Scalar,
    /// The type of `onto` and `to`.
    pub target: Scalar,
    pub right_shift: u8,
    pub left_shift: u8,
    pub to: Register,
    pub from: Register,
    pub onto: Register,
}

#[derive(Clone, Copy)]
pub struct AtomicCall {
    pub operation: Atomic,
    pub scalar: Scalar,
    /// It takes the old value.
    pub to: Register,
    pub pointer: Register,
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
    /// The lanes of all its operands, one after another.
    pub inputs: Vec<Register>,
    /// The lanes of its result.
    pub outputs: Vec<Register>,
    pub has_whole_coordinates: bool,
}

pub struct PrintCall {
    pub format: Rc<[u8]>,
    /// The type and the lanes of each.
    pub arguments: Vec<(Type, Vec<Register>)>,
}

impl Op {
    /// The register that it leaves its result in, if it has exactly one.
    pub fn result(&self) -> Option<Register> {
        match *self {
            Self::Binary { operands, .. }
            | Self::AddInt(operands)
            | Self::MultiplyInt(operands)
            | Self::AddFloat(operands)
            | Self::MultiplyFloat(operands) => Some(operands.to),
            Self::Move { to, .. }
            | Self::LoadElement { to, .. }
            | Self::Clamp { to, .. }
            | Self::Convert { to, .. }
            | Self::Splice(Splice { to, .. })
            | Self::Builtin { to, .. }
            | Self::ObjectSize { to, .. }
            | Self::WorkItem { to, .. }
            | Self::Offset { to, .. }
            | Self::AddressOf { to, .. }
            | Self::PointerTo { to, .. }
            | Self::Load { to, .. }
            | Self::Atomic(AtomicCall { to, .. })
            | Self::Warp(WarpCall { to, .. }) => Some(to),
            _ => None,
        }
    }
}
