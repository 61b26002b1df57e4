//! The typed IR. Expressions are pure and every conversion is explicit; side effects are statements.

use std::rc::Rc;

use super::arithmetic::{Binary, Conversion};
use super::builtins::Builtin;
use super::types::{Qualified, Type};
use super::{Diagnostic, Span};

pub type VariableId = usize;
pub type FunctionId = usize;
pub type LabelId = usize;
pub type Block = Vec<Statement>;

#[derive(Default)]
pub struct Program {
    /// Of all functions. OpenCL has no recursion, so each exists once for a work-item.
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    /// Fills the `__constant` variables.
    pub constants: Block,
    pub label_count: usize,
    pub notes: Vec<Diagnostic>,
}

pub struct Variable {
    /// Empty for a temporary.
    pub name: Rc<str>,
    pub of: Qualified,
    pub address_taken: bool,
}

pub struct Function {
    pub name: Rc<str>,
    pub span: Span,
    pub is_kernel: bool,
    pub required_group: Option<[u64; 3]>,
    pub parameters: Vec<VariableId>,
    pub returns: Type,
    /// Where `return` leaves its value.
    pub result: Option<VariableId>,
    /// `None` for a prototype.
    pub body: Option<Block>,
    pub calls: Vec<(FunctionId, Span)>,
}

#[derive(Clone)]
pub struct Expression {
    pub ty: Type,
    pub node: Rc<Node>,
    pub depth: u32,
}

pub enum Node {
    /// Each lane as `arithmetic` holds it. A null pointer is 0.
    Constant(Vec<u64>),
    Read(Place),
    Address(VariableId),
    /// A pointer, moved by an index times so many bytes.
    Offset(Expression, Expression, i64),
    /// Lane by lane, on operands of one type. A comparison gives 0 or 1.
    Binary(Binary, Expression, Expression),
    /// Lane by lane; also between pointers and integers.
    Convert(Expression, Conversion),
    /// The same bytes as another type.
    Reinterpret(Expression),
    Swizzle(Expression, Vec<u8>),
    Compose(Vec<Expression>),
    Builtin(&'static Builtin, Vec<Expression>),
    WorkItem(WorkItemQuery, Expression),
}

#[derive(Clone)]
pub enum Place {
    Variable(VariableId),
    Behind(Expression),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WorkItemQuery {
    WorkDim,
    GlobalSize,
    GlobalId,
    LocalSize,
    EnqueuedLocalSize,
    LocalId,
    GroupCount,
    GroupId,
    GlobalOffset,
    GlobalLinearId,
    LocalLinearId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Atomic {
    Combine(Binary),
    Min,
    Max,
    Exchange,
    CompareExchange,
}

pub struct Statement {
    pub line: u32,
    pub action: Action,
}

pub enum Action {
    /// `lanes` picks the lanes of a vector that are written.
    Store {
        place: Place,
        lanes: Option<Vec<u8>>,
        value: Expression,
    },
    Clear(VariableId),
    Call {
        function: FunctionId,
        arguments: Vec<Expression>,
        result: Option<VariableId>,
    },
    If {
        condition: Expression,
        then: Block,
        otherwise: Block,
    },
    /// Runs both blocks for ever. `Continue` goes to `continuing`.
    Loop {
        body: Block,
        continuing: Block,
    },
    /// Jumps to a label within `body`; a case with no value is the default.
    Switch {
        value: Expression,
        cases: Vec<(Option<u64>, LabelId)>,
        body: Block,
    },
    Label(LabelId),
    Goto(LabelId),
    Break,
    Continue,
    Return,
    Barrier {
        fences: Expression,
    },
    Atomic {
        operation: Atomic,
        pointer: Expression,
        operands: Vec<Expression>,
        result: VariableId,
    },
    Print {
        format: Rc<[u8]>,
        arguments: Vec<Expression>,
    },
}

impl Expression {
    pub fn constant(&self) -> Option<&[u64]> {
        if let Node::Constant(lanes) = &*self.node { Some(lanes) } else { None }
    }
}
