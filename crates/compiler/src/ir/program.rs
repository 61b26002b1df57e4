//! A program, and the functions, statements and expressions that it is made of.

use std::rc::Rc;

use ndrange_source::Line;
use serde::{Deserialize, Serialize};

use super::operations::{Atomic, Fence, ImageOperation, WarpOperation, WorkItemQuery};
use crate::arena::{Arena, Handle};
use crate::arithmetic::{Binary, Conversion};
use crate::builtins::Builtin;
use crate::diagnostic::{Diagnostic, Span};
use crate::dialect::Dialect;
use crate::interface::Interface;
use crate::semantics::Semantics;
use crate::types::{Identity, Qualified, Space, Type};

pub type Block = Vec<Statement>;

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Program {
    /// The variables of all functions. No function may call itself, so each exists once for a work-item.
    pub variables: Arena<Variable>,
    pub functions: Arena<Function>,
    /// Fills the `__constant` variables.
    pub constants: Block,
    pub labels: Arena<Label>,
    /// Whether `0.5` is a double rather than a float.
    pub double_literals: bool,
    /// Whether a struct is packed, so that an access need not be aligned.
    pub has_packed_members: bool,
    pub notes: Vec<Diagnostic>,
    /// Ask `semantics` what it means.
    pub dialect: Dialect,
    /// Kernels that need what this compiler does not take. They are not among the functions.
    pub left_out: Vec<(Rc<str>, Diagnostic)>,
    /// The parameters that are samplers. Each is a `uint` of OpenCL's flags.
    pub samplers: Vec<Handle<Variable>>,
    /// Only WGSL has one.
    pub interface: Option<Interface>,
}

/// A place that a `goto` or a `switch` jumps to.
#[derive(Clone, Deserialize, Serialize)]
pub struct Label;

#[derive(Clone, Deserialize, Serialize)]
pub struct Variable {
    /// Empty for a temporary.
    pub name: Rc<str>,
    pub qualified: Qualified,
    pub address_taken: bool,
    /// The first and the last line on which its name stands for it.
    pub lines: [Line; 2],
}

impl Variable {
    /// Whether it needs an address. Otherwise it can live in a register.
    pub fn in_memory(&self) -> bool {
        self.address_taken || self.qualified.ty.is_aggregate() || self.qualified.space != Space::Private
    }
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Function {
    pub name: Rc<str>,
    /// For an instance of a template, its arguments as CUDA writes them: `<float, 256>`.
    pub template_arguments: String,
    /// The parameters of that template whose values are guesses.
    pub guessed_template_parameters: Vec<Rc<str>>,
    pub span: Span,
    pub is_kernel: bool,
    pub required_group: Option<[u64; 3]>,
    /// The most threads in a block, as `__launch_bounds__` gives it.
    pub largest_group: Option<u32>,
    pub parameters: Vec<Handle<Variable>>,
    /// What its last parameters stand for, which the source does not list.
    pub implicit: Vec<Implicit>,
    pub returns: Type,
    /// Where `return` leaves its value.
    pub result: Option<Handle<Variable>>,
    /// `None` for a prototype.
    pub body: Option<Block>,
    /// Each function that it calls, with where it does.
    pub calls: Vec<(Handle<Function>, Span)>,
}

impl Function {
    /// With no parameters, no result and no body yet.
    pub fn declared(name: Rc<str>, span: Span) -> Self {
        Self {
            name,
            template_arguments: String::new(),
            guessed_template_parameters: Vec::new(),
            span,
            is_kernel: false,
            required_group: None,
            largest_group: None,
            parameters: Vec::new(),
            implicit: Vec::new(),
            returns: Type::Void,
            result: None,
            body: None,
            calls: Vec::new(),
        }
    }
}

/// Memory that CUDA declares outside a kernel's parameters, and that the host can fill or size.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub enum Implicit {
    /// All `extern __shared__` arrays start at the same byte of it.
    DynamicShared,
    /// A `__device__` or `__constant__` variable, with its first contents if the source gives them.
    Variable { bytes: u32, contents: Option<Rc<[u8]>> },
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Expression {
    pub ty: Type,
    pub node: Rc<Node>,
    /// How many levels of operands lie below it.
    pub depth: u32,
    #[serde(skip)]
    pub identity: Identity,
}

#[derive(Deserialize, Serialize)]
pub enum Node {
    /// Each lane as `arithmetic` holds it. A null pointer is 0.
    Constant(Vec<u64>),
    Read(Place),
    Address(Handle<Variable>),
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
    /// The size of the buffer that one of the kernel's parameters points to.
    BufferBytes(Handle<Variable>),
}

#[derive(Clone, Deserialize, Serialize)]
pub enum Place {
    Variable(Handle<Variable>),
    /// What this pointer points to.
    Deref(Expression),
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Statement {
    pub line: Line,
    pub action: Action,
}

#[derive(Clone, Deserialize, Serialize)]
pub enum Action {
    /// `lanes` picks the lanes of a vector that are written.
    Store {
        place: Place,
        lanes: Option<Vec<u8>>,
        value: Expression,
    },
    /// Sets each of its bytes to 0.
    Clear(Handle<Variable>),
    /// From here on the variable has no value, even if it had one in a loop's last turn.
    Declare(Handle<Variable>),
    /// An index into a row or a member, which can stray while the address stays within its object. It changes nothing.
    CheckIndex {
        array: Rc<str>,
        index: Expression,
        length: u32,
    },
    Call {
        function: Handle<Function>,
        arguments: Vec<Expression>,
        result: Option<Handle<Variable>>,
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
        cases: Vec<(Option<u64>, Handle<Label>)>,
        body: Block,
    },
    Label(Handle<Label>),
    Goto(Handle<Label>),
    Break,
    Continue,
    Return,
    Barrier {
        fences: Expression,
    },
    /// Whoever sees a later atomic of this work-item also sees its accesses before the fence.
    Fence(Fence),
    Atomic {
        operation: Atomic,
        pointer: Expression,
        operands: Vec<Expression>,
        result: Handle<Variable>,
    },
    Image {
        operation: ImageOperation,
        image: Expression,
        operands: Vec<Expression>,
        result: Option<Handle<Variable>>,
    },
    /// Waits for the lanes in a mask. The operands are that mask, a scalar value, a selector and a width.
    Warp {
        operation: WarpOperation,
        operands: [Expression; 4],
        result: Handle<Variable>,
    },
    /// An assertion has failed. The work-item goes on.
    Fail,
    /// Only the rewriting for WGSL makes it. The run is of no use, and is left to the simulator.
    GiveUp(Mishap),
    Print {
        format: Rc<[u8]>,
        arguments: Vec<Expression>,
    },
}

impl Action {
    /// Whether it is `if (!condition) break;`.
    pub(crate) fn is_loop_test(&self) -> bool {
        matches!(self, Self::If { otherwise, .. } if matches!(otherwise[..], [Statement { action: Self::Break, .. }]))
    }

    /// Stores a value in a whole variable.
    pub(crate) fn assign(variable: Handle<Variable>, value: Expression) -> Self {
        Self::Store { place: Place::Variable(variable), lanes: None, value }
    }
}

impl Program {
    /// What the language of its source means. Only a WGSL module has an interface.
    pub fn semantics(&self) -> &'static Semantics {
        if self.interface.is_some() { &Semantics::WGSL } else { self.dialect.semantics() }
    }
}

impl Node {
    pub(super) fn each_child<'a>(&'a self, visit: &mut dyn FnMut(&'a Expression)) {
        match self {
            Self::Constant(_) | Self::Address(_) | Self::BufferBytes(_) | Self::Read(Place::Variable(_)) => {}
            Self::Read(Place::Deref(a))
            | Self::Convert(a, _)
            | Self::Reinterpret(a)
            | Self::Swizzle(a, _)
            | Self::WorkItem(_, a) => visit(a),
            Self::Offset(a, b, _) | Self::Binary(_, a, b) => {
                visit(a);
                visit(b);
            }
            Self::Compose(parts) | Self::Builtin(_, parts) => {
                for part in parts {
                    visit(part);
                }
            }
        }
    }
}

impl Expression {
    pub fn new(ty: Type, node: Node) -> Self {
        let mut depth = 0;
        node.each_child(&mut |child| depth = depth.max(child.depth + 1));
        Self { ty, node: Rc::new(node), depth, identity: Identity::Plain }
    }

    /// The same operation on other operands, each of which `change` makes from the present one.
    pub fn with_children(&self, change: &mut dyn FnMut(&Self) -> Self) -> Self {
        let node = match &*self.node {
            Node::Constant(_) | Node::Address(_) | Node::BufferBytes(_) | Node::Read(Place::Variable(_)) => {
                return self.clone();
            }
            Node::Read(Place::Deref(a)) => Node::Read(Place::Deref(change(a))),
            Node::Offset(a, b, stride) => Node::Offset(change(a), change(b), *stride),
            Node::Binary(operator, a, b) => Node::Binary(*operator, change(a), change(b)),
            Node::Convert(a, how) => Node::Convert(change(a), *how),
            Node::Reinterpret(a) => Node::Reinterpret(change(a)),
            Node::Swizzle(a, lanes) => Node::Swizzle(change(a), lanes.clone()),
            Node::Compose(parts) => Node::Compose(parts.iter().map(change).collect()),
            Node::Builtin(builtin, parts) => Node::Builtin(builtin, parts.iter().map(change).collect()),
            Node::WorkItem(query, a) => Node::WorkItem(*query, change(a)),
        };
        Self::new(self.ty.clone(), node)
    }

    /// The variable that it reads, or whose address it is.
    pub fn variable(&self) -> Option<Handle<Variable>> {
        match *self.node {
            Node::Read(Place::Variable(variable)) | Node::Address(variable) => Some(variable),
            _ => None,
        }
    }

    /// Its lanes, if they are known before the kernel runs.
    pub fn constant(&self) -> Option<&[u64]> {
        if let Node::Constant(lanes) = &*self.node { Some(lanes) } else { None }
    }
}

/// What a kernel can do that its rewritten form cannot follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Mishap {
    /// A part of the group has missed a barrier.
    MissedBarrier,
    /// Lanes of a warp would have met from two places in the code.
    MissedLanes,
    /// A part of a warp has met in a kernel that prints, so the order of its lines is not known.
    PartOfAWarp,
}
