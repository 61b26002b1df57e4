//! The simulator's instructions. Each works on one lane, held in a register.

use std::rc::Rc;

use ndrange_compiler::Dialect;
use ndrange_compiler::arithmetic::{Binary, Conversion};
use ndrange_compiler::builtins::Builtin;
use ndrange_compiler::ir::{Atomic, ImageOperation, WarpOperation, WorkItemQuery};
use ndrange_compiler::types::{Scalar, Space, Type};
use ndrange_findings::UnsetSource;
use ndrange_source::Line;
use ndrange_values::ImageShape;

use crate::blocks::Blocks;

pub type Register = u32;
/// The index of an instruction in `Code::ops`.
pub type Site = usize;

/// What a register holds.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Value {
    /// A number as `arithmetic` holds it, or a pointer: its object's number above its 32-bit offset.
    pub bits: u64,
    pub unset: Unset,
}

impl Value {
    /// A result that was computed from these two.
    #[inline(always)]
    pub fn with(self, other: Self, bits: u64) -> Self {
        Self { bits, unset: self.unset.max(other.unset) }
    }
}

/// Of a value that stems from one that was never set: which of `Code::origins` that was, and which element.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unset(u32);

impl Unset {
    pub const NONE: Self = Self(0);
    /// Its origin is the second in every `Code`.
    pub const OF_IDLE_LANE: Self = Self(2 << 18);
    pub const MAX_ORIGINS: usize = (1 << 14) - 1;
    const FAR: u32 = (1 << 18) - 1;

    pub fn new(origin: usize, index: usize) -> Self {
        Self((origin as u32 + 1) << 18 | index.min(Self::FAR as usize) as u32)
    }

    pub fn origin(self) -> usize {
        (self.0 >> 18) as usize - 1
    }

    pub fn index(self) -> Option<u32> {
        Some(self.0 & Self::FAR).filter(|&index| index < Self::FAR)
    }
}

pub struct Origin {
    pub source: UnsetSource,
    pub is_array: bool,
    pub is_local: bool,
}

#[derive(Clone, Copy)]
pub struct Operands {
    pub to: Register,
    pub left: Register,
    pub right: Register,
}

pub enum Op {
    Move {
        to: Register,
        from: Register,
    },
    Binary {
        operator: Binary,
        scalar: Scalar,
        to: Register,
        left: Register,
        right: Register,
    },
    /// Choosing an instruction takes longer than most of them, so the commonest are each found by one choice.
    AddInt(Operands),
    MultiplyInt(Operands),
    AddFloat(Operands),
    MultiplyFloat(Operands),
    /// `Load`, of four bytes, after `Offset`.
    LoadElement {
        is_signed: bool,
        to: Register,
        pointer: Register,
        index: Register,
        stride: i32,
    },
    /// `JumpIfZero` after a comparison of two `int`s.
    JumpUnlessLess {
        or_equal: bool,
        left: Register,
        right: Register,
        label: u32,
    },
    /// Also `min` and `max`, on integers that fit an `i64`.
    Clamp {
        to: Register,
        from: Register,
        bounds: [Register; 2],
    },
    Convert {
        types: [Scalar; 2],
        how: Conversion,
        to: Register,
        from: Register,
    },
    /// Puts bytes from `from` into `to`, which starts as `onto`: `from >> right << left`.
    Splice {
        types: [Scalar; 2],
        right: u8,
        left: u8,
        to: Register,
        from: Register,
        onto: Register,
    },
    Builtin {
        builtin: &'static Builtin,
        scalar: Scalar,
        lane: u8,
        to: Register,
        inputs: Box<[Register]>,
    },
    /// Of the object that the pointer points into.
    Bytes {
        to: Register,
        pointer: Register,
    },
    WorkItem {
        query: WorkItemQuery,
        to: Register,
        axis: Register,
    },
    Offset {
        to: Register,
        pointer: Register,
        index: Register,
        stride: i32,
    },
    AddressOf {
        to: Register,
        pointer: Register,
    },
    PointerTo {
        to: Register,
        address: Register,
    },
    /// `extra` is in bytes.
    Load {
        scalar: Scalar,
        to: Register,
        pointer: Register,
        extra: u32,
    },
    Store {
        scalar: Scalar,
        from: Register,
        pointer: Register,
        extra: u32,
    },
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
    Atomic {
        operation: Atomic,
        scalar: Scalar,
        to: Register,
        pointer: Register,
        /// For a compare-and-swap, this is the expected value.
        operand: Register,
        /// What a compare-and-swap stores. For any other atomic, it is the operand again.
        replacement: Register,
    },
    CheckIndex {
        array: Rc<str>,
        index: Register,
        length: u32,
    },
    Image(Box<ImageCall>),
    Print(Box<Print>),
    Jump {
        label: u32,
    },
    JumpIfZero {
        condition: Register,
        label: u32,
    },
    /// Leaves the way back in `link`; without recursion, one register for each function is enough.
    Call {
        label: u32,
        link: Register,
    },
    Return {
        link: Register,
    },
    /// Only for the stepper: a statement starts, or a loop goes round.
    Line {
        new_turn: bool,
    },
    /// Only for counting: a block starts, or a register's value is noted in it.
    Enter {
        block: u32,
    },
    Note {
        value: Register,
    },
    Barrier {
        fences: Register,
    },
    /// The machine leaves the result, once the other lanes have come. The operands are as in the IR.
    Warp {
        operation: WarpOperation,
        to: Register,
        operands: [Register; 4],
    },
    Fail,
    End,
}

pub struct ImageCall {
    pub operation: ImageOperation,
    pub image: Register,
    /// The lanes of its operands, and of its result.
    pub inputs: Vec<Register>,
    pub outputs: Vec<Register>,
    pub has_whole_coordinates: bool,
}

pub struct Print {
    pub format: Rc<[u8]>,
    pub arguments: Vec<(Type, Vec<Register>)>,
}

/// A variable that lives in memory.
#[derive(Clone)]
pub struct Object {
    pub name: Rc<str>,
    pub space: Space,
    pub bytes: u32,
    pub element: Type,
    pub element_bytes: u32,
    pub is_array: bool,
    /// The lengths along each axis of a declared array.
    pub sides: Vec<u32>,
    pub is_const: bool,
    pub origin: usize,
    pub image: Option<ImageShape>,
}

impl Object {
    pub fn plain(space: Space, ty: Type) -> Self {
        let element = ty.element().clone();
        let is_array = matches!(ty, Type::Array(..));
        let bytes = ty.size();
        let element_bytes = element.size().max(1);
        let mut sides = Vec::new();
        let mut inner = &ty;
        while let Type::Array(element, length) = inner {
            sides.push(*length);
            inner = element;
        }
        Self {
            name: "".into(),
            space,
            bytes,
            element,
            element_bytes,
            is_array,
            sides,
            is_const: false,
            origin: 0,
            image: None,
        }
    }

    /// Its elements are its texels.
    pub fn holding_image(self, shape: ImageShape) -> Self {
        let element = Type::Number(shape.format.scalar, shape.format.channels);
        Self { element_bytes: element.size(), element, image: Some(shape), ..self }
    }

    pub fn length(&self) -> u32 {
        self.bytes / self.element_bytes
    }
}

#[derive(Clone)]
pub enum Home {
    Registers(Vec<Register>),
    /// The register that points to it.
    Memory(Register),
}

/// A private variable of the source, for the stepper.
pub struct Named {
    pub name: Rc<str>,
    pub ty: Type,
    pub home: Home,
    pub lines: [Line; 2],
    pub is_parameter: bool,
    /// The first instruction that follows its declaration.
    pub first_site: usize,
}

pub struct Parameter {
    /// What a buffer passed here is called and holds; `None` for a value.
    pub buffer: Option<Object>,
    /// Takes the pointer to the buffer, or to the value's bytes.
    pub register: Register,
}

#[derive(Default)]
pub struct Code {
    pub ops: Vec<Op>,
    pub lines: Vec<Line>,
    /// Where each label is.
    pub labels: Vec<u32>,
    /// Each register's first value; constants keep theirs.
    pub registers: Vec<Value>,
    pub origins: Vec<Origin>,
    pub variables: Vec<Named>,
    /// The instructions of each function. A function comes after all that it calls.
    pub functions: Vec<std::ops::Range<Site>>,
    /// Object n is `objects[n - 1]`, since 0 is the null pointer's.
    pub objects: Vec<Object>,
    pub parameters: Vec<Parameter>,
    /// Only for counting.
    pub blocks: Blocks,
    /// The code that fills the constants starts at 0, and each work-item's here.
    pub entry: u32,
    pub dialect: Dialect,
    /// WGSL starts a group's memory as zeros.
    pub zeroes_local: bool,
}

impl Code {
    #[inline(always)]
    pub fn site_of(&self, label: u32) -> Site {
        self.labels[label as usize] as Site
    }
}

impl Op {
    /// The register that it sets, if it sets exactly one.
    pub fn result(&self) -> Option<Register> {
        match *self {
            Self::AddInt(operands)
            | Self::MultiplyInt(operands)
            | Self::AddFloat(operands)
            | Self::MultiplyFloat(operands) => Some(operands.to),
            Self::Move { to, .. }
            | Self::Binary { to, .. }
            | Self::LoadElement { to, .. }
            | Self::Clamp { to, .. }
            | Self::Convert { to, .. }
            | Self::Splice { to, .. }
            | Self::Builtin { to, .. }
            | Self::Bytes { to, .. }
            | Self::WorkItem { to, .. }
            | Self::Offset { to, .. }
            | Self::AddressOf { to, .. }
            | Self::PointerTo { to, .. }
            | Self::Load { to, .. }
            | Self::Atomic { to, .. }
            | Self::Warp { to, .. } => Some(to),
            _ => None,
        }
    }
}
