//! The simulator's instructions. Each works on one lane, held in a register.

use std::rc::Rc;

use crate::compiler::arithmetic::{Binary, Conversion};
use crate::compiler::builtins::Builtin;
use crate::compiler::ir::{Atomic, WorkItemQuery};
use crate::compiler::types::{Scalar, Space, Type};

/// Holds a value as `arithmetic` does, or a pointer: its object's number above its 32-bit offset.
pub type Register = u32;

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
    /// With no source, fills with zeros.
    Copy {
        to: Register,
        from: Option<Register>,
        bytes: u32,
    },
    Atomic {
        operation: Atomic,
        scalar: Scalar,
        to: Register,
        pointer: Register,
        operands: [Register; 2],
    },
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
    Barrier,
    End,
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
    pub element_bytes: u32,
}

pub struct Parameter {
    /// What a buffer passed here is called and holds; `None` for a value.
    pub buffer: Option<Object>,
    /// Takes the pointer to the buffer, or to the value's bytes.
    pub register: Register,
    pub name: Rc<str>,
}

#[derive(Default)]
pub struct Code {
    pub ops: Vec<Op>,
    pub lines: Vec<u32>,
    /// Where each label is.
    pub labels: Vec<u32>,
    /// Each register's first value; constants keep theirs.
    pub registers: Vec<u64>,
    /// Object n is `objects[n - 1]`, since 0 is the null pointer's.
    pub objects: Vec<Object>,
    pub parameters: Vec<Parameter>,
    /// The code that fills the constants starts at 0, and each work-item's here.
    pub entry: u32,
}
