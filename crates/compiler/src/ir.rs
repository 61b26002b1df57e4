//! The typed IR. Expressions are pure and every conversion is explicit; side effects are statements.
//!
//! Statements run in order. Each evaluates its expressions before it has its own effect, so the order among those
//! expressions decides only which fault is reported first. `validate` holds the rules that a program must keep.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use ndrange_source::Line;
use serde::{Deserialize, Serialize};

use crate::arithmetic::{Binary, Conversion};
use crate::builtins::Builtin;
use crate::diagnostic::{Diagnostic, Span};
use crate::dialect::Dialect;
use crate::interface::Interface;
use crate::semantics::Semantics;
use crate::types::{Qualified, Scalar, Space, Type};

pub use crate::arena::{Arena, Handle};

pub type Block = Vec<Statement>;

#[derive(Default, Deserialize, Serialize)]
pub struct Program {
    /// Of all functions. OpenCL has no recursion, so each exists once for a work-item.
    pub variables: Arena<Variable>,
    pub functions: Arena<Function>,
    /// Fills the `__constant` variables.
    pub constants: Block,
    pub labels: Arena<Label>,
    /// Whether `0.5` is a double rather than a float.
    pub double_literals: bool,
    pub notes: Vec<Diagnostic>,
    pub dialect: Dialect,
    /// Kernels that need what this compiler does not take. They are not among the functions.
    pub left_out: Vec<(Rc<str>, Diagnostic)>,
    /// The parameters that are samplers. Each is a `uint` of OpenCL's flags.
    pub samplers: Vec<Handle<Variable>>,
    /// Only WGSL has one.
    pub interface: Option<Interface>,
}

/// An async copy is three barriers around its accesses, with these flags, which fence no memory.
pub mod copy_flags {
    pub const STARTS: u64 = 1 << 28;
    pub const ENDS: u64 = 1 << 29;
    pub const IS_AWAITED: u64 = 1 << 30;
}

/// A place that a `goto` or a `switch` jumps to.
#[derive(Deserialize, Serialize)]
pub struct Label;

#[derive(Deserialize, Serialize)]
pub struct Variable {
    /// Empty for a temporary.
    pub name: Rc<str>,
    pub of: Qualified,
    pub address_taken: bool,
    /// The first and the last line on which its name stands for it.
    pub lines: [Line; 2],
}

impl Variable {
    /// As opposed to a register.
    pub fn in_memory(&self) -> bool {
        self.address_taken || self.of.ty.is_aggregate() || self.of.space != Space::Private
    }
}

#[derive(Deserialize, Serialize)]
pub struct Function {
    pub name: Rc<str>,
    /// Of an instance of a template, as CUDA writes them: `<float, 256>`.
    pub template_arguments: String,
    pub span: Span,
    pub is_kernel: bool,
    pub required_group: Option<[u64; 3]>,
    pub parameters: Vec<Handle<Variable>>,
    /// What its last parameters stand for, which the source does not list.
    pub implicit: Vec<Implicit>,
    pub returns: Type,
    /// Where `return` leaves its value.
    pub result: Option<Handle<Variable>>,
    /// `None` for a prototype.
    pub body: Option<Block>,
    pub calls: Vec<(Handle<Function>, Span)>,
}

impl Function {
    /// With no parameters, no result and no body yet.
    pub fn declared(name: Rc<str>, span: Span) -> Self {
        let (template_arguments, parameters, implicit, calls) = Default::default();
        Self {
            name,
            template_arguments,
            span,
            is_kernel: false,
            required_group: None,
            parameters,
            implicit,
            returns: Type::Void,
            result: None,
            body: None,
            calls,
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
    pub depth: u32,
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
    Behind(Expression),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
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

impl WorkItemQuery {
    pub const ALL: [Self; 11] = [
        Self::WorkDim,
        Self::GlobalSize,
        Self::GlobalId,
        Self::LocalSize,
        Self::EnqueuedLocalSize,
        Self::LocalId,
        Self::GroupCount,
        Self::GroupId,
        Self::GlobalOffset,
        Self::GlobalLinearId,
        Self::LocalLinearId,
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|query| query.function().0 == name)
    }

    /// Its name, and whether it takes an axis.
    pub fn function(self) -> (&'static str, bool) {
        match self {
            Self::WorkDim => ("get_work_dim", false),
            Self::GlobalSize => ("get_global_size", true),
            Self::GlobalId => ("get_global_id", true),
            Self::LocalSize => ("get_local_size", true),
            Self::EnqueuedLocalSize => ("get_enqueued_local_size", true),
            Self::LocalId => ("get_local_id", true),
            Self::GroupCount => ("get_num_groups", true),
            Self::GroupId => ("get_group_id", true),
            Self::GlobalOffset => ("get_global_offset", true),
            Self::GlobalLinearId => ("get_global_linear_id", false),
            Self::LocalLinearId => ("get_local_linear_id", false),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Atomic {
    Combine(Binary),
    Min,
    Max,
    Exchange,
    CompareExchange,
    /// CUDA's `atomicInc` and `atomicDec`, which count in a circle from 0 to their operand.
    IncrementTo,
    DecrementFrom,
}

/// What the lanes of a warp do together. A shuffle's selector names the lane that is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum WarpOperation {
    Synchronize,
    Shuffle,
    ShuffleUp,
    ShuffleDown,
    ShuffleXor,
    /// Gives a bit for each lane whose value is not 0.
    Ballot,
    /// Gives a bit for each lane that has the same value as this one.
    Match,
    /// Gives a bit for each lane that is here too, whatever the mask.
    ActiveMask,
}

/// A texel is four floats, ints or uints, and its coordinates are two ints, or two floats for a read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum ImageOperation {
    /// Gives the width and the height as two ints.
    Size,
    /// Takes a sampler and coordinates, and gives a texel of this type.
    Read(Scalar),
    /// Takes coordinates and a texel of this type.
    Write(Scalar),
}

#[derive(Deserialize, Serialize)]
pub struct Statement {
    pub line: Line,
    pub action: Action,
}

#[derive(Deserialize, Serialize)]
pub enum Action {
    /// `lanes` picks the lanes of a vector that are written.
    Store {
        place: Place,
        lanes: Option<Vec<u8>>,
        value: Expression,
    },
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
    Print {
        format: Rc<[u8]>,
        arguments: Vec<Expression>,
    },
}

impl Action {
    /// Those that the statement itself evaluates.
    pub fn expressions(&self) -> Vec<&Expression> {
        match self {
            Self::Store { place: Place::Behind(pointer), value, .. } => vec![pointer, value],
            Self::Store { value, .. } | Self::Switch { value, .. } => vec![value],
            Self::CheckIndex { index: only, .. }
            | Self::If { condition: only, .. }
            | Self::Barrier { fences: only } => vec![only],
            Self::Call { arguments, .. } | Self::Print { arguments, .. } => arguments.iter().collect(),
            Self::Warp { operands, .. } => operands.iter().collect(),
            Self::Atomic { pointer, operands, .. } | Self::Image { image: pointer, operands, .. } => {
                [pointer].into_iter().chain(operands).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// The statements of a block, and all within them.
pub fn statements_within(block: &Block) -> Vec<&Statement> {
    let mut all = Vec::from_iter(block);
    let mut next = 0;
    while let Some(&statement) = all.get(next) {
        match &statement.action {
            Action::If { then: first, otherwise: second, .. } | Action::Loop { body: first, continuing: second } => {
                all.extend(first.iter().chain(second))
            }
            Action::Switch { body, .. } => all.extend(body),
            _ => {}
        }
        next += 1;
    }
    all
}

impl Program {
    /// What the language of its source means. Only a WGSL module has an interface.
    pub fn semantics(&self) -> &'static Semantics {
        if self.interface.is_some() { &Semantics::WGSL } else { self.dialect.semantics() }
    }

    pub fn is_wgsl(&self) -> bool {
        self.interface.is_some()
    }

    /// A function and all that it calls, each after its own callees.
    pub fn callees_first(&self, function: Handle<Function>) -> Vec<Handle<Function>> {
        let mut order = Vec::new();
        let mut seen = BTreeSet::from([function]);
        let mut path = vec![(function, 0)];
        while let Some((caller, next)) = path.pop() {
            match self.functions[caller].calls.get(next) {
                Some(&(callee, _)) => {
                    path.extend([(caller, next + 1)].into_iter().chain(seen.insert(callee).then_some((callee, 0))))
                }
                None => order.push(caller),
            }
        }
        order
    }

    /// The statements of a function, and of all that it calls.
    pub fn statements_reached_from(&self, function: Handle<Function>) -> Vec<&Statement> {
        let reached = self.callees_first(function).into_iter();
        reached.filter_map(|function| self.functions[function].body.as_ref()).flat_map(statements_within).collect()
    }
}

impl Node {
    fn each_child<'a>(&'a self, visit: &mut dyn FnMut(&'a Expression)) {
        match self {
            Self::Constant(_) | Self::Address(_) | Self::BufferBytes(_) | Self::Read(Place::Variable(_)) => {}
            Self::Read(Place::Behind(a))
            | Self::Convert(a, _)
            | Self::Reinterpret(a)
            | Self::Swizzle(a, _)
            | Self::WorkItem(_, a) => visit(a),
            Self::Offset(a, b, _) | Self::Binary(_, a, b) => {
                visit(a);
                visit(b);
            }
            Self::Compose(parts) | Self::Builtin(_, parts) => parts.iter().for_each(visit),
        }
    }
}

impl Expression {
    pub fn new(ty: Type, node: Node) -> Self {
        let mut depth = 0;
        node.each_child(&mut |child| depth = depth.max(child.depth + 1));
        Self { ty, node: Rc::new(node), depth }
    }

    /// Itself, and all within it.
    pub fn nodes(&self) -> Vec<&Self> {
        with_descendants(vec![self])
    }

    pub fn with_children(&self, change: &mut dyn FnMut(&Self) -> Self) -> Self {
        let node = match &*self.node {
            Node::Constant(_) | Node::Address(_) | Node::BufferBytes(_) | Node::Read(Place::Variable(_)) => {
                return self.clone();
            }
            Node::Read(Place::Behind(a)) => Node::Read(Place::Behind(change(a))),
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

    pub fn constant(&self) -> Option<&[u64]> {
        if let Node::Constant(lanes) = &*self.node { Some(lanes) } else { None }
    }
}

pub fn with_descendants(mut all: Vec<&Expression>) -> Vec<&Expression> {
    all.reserve(if all.is_empty() { 0 } else { 16 });
    let mut next = 0;
    while let Some(&expression) = all.get(next) {
        expression.node.each_child(&mut |child| all.push(child));
        next += 1;
    }
    all
}

/// The bytes of each variable that `block` fills, or `None` if a part is not a plain number.
pub fn constant_bytes(program: &Program, block: &Block) -> BTreeMap<Handle<Variable>, Option<Vec<u8>>> {
    fn located(pointer: &Expression) -> Option<(Handle<Variable>, usize)> {
        match &*pointer.node {
            Node::Address(variable) => Some((*variable, 0)),
            Node::Offset(base, index, stride) => {
                let (variable, start) = located(base)?;
                Some((variable, start + (index.constant()?[0] as i64 * stride) as usize))
            }
            _ => None,
        }
    }
    let mut constants = BTreeMap::new();
    for statement in block {
        let Action::Store { place, value, .. } = &statement.action else { continue };
        let found = match place {
            Place::Variable(variable) => Some((*variable, 0)),
            Place::Behind(pointer) => located(pointer),
        };
        let Some((variable, start)) = found else { continue };
        let size = program.variables[variable].of.ty.size() as usize;
        let known = constants.entry(variable).or_insert_with(|| Some(vec![0; size]));
        match (value.ty.number(), value.constant(), known.as_mut()) {
            (Some((scalar, _)), Some(lanes), Some(bytes)) => {
                bytes.iter_mut().skip(start).zip(scalar.bytes_of(lanes)).for_each(|(byte, new)| *byte = new);
            }
            _ => *known = None,
        }
    }
    constants
}
