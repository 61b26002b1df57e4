//! What a name can stand for, and what is known of CUDA's structs, templates and functions.

use std::rc::Rc;

use ndrange_source::Line;
use rustc_hash::FxHashMap;

use crate::diagnostic::Diagnostic;
use crate::ir::{Expression, Function, Handle, Implicit, Variable};
use crate::syntax::cuda::tree::TypeTemplate;
use crate::syntax::tree::{Callable, Initializer};
use crate::types::{Qualified, Record, Type};

#[derive(Clone)]
pub enum Symbol {
    /// It comes with its value, if it is a constant that is known already.
    Variable(Handle<Variable>, Option<Expression>),
    Function(Handle<Function>),
    Typedef(Qualified),
    Enumerator(Expression),
    /// A struct or a union. Its key in a scope is its tag after the word `struct`, which no other name can be.
    Tag(Type),
    Cuda(CudaSymbol),
}

impl Symbol {
    /// For a reference, the variable holds a pointer.
    pub fn variable_or_reference(variable: Handle<Variable>, is_reference: bool) -> Self {
        if is_reference { Self::Cuda(CudaSymbol::Reference(variable)) } else { Self::Variable(variable, None) }
    }
}

pub type Scope = FxHashMap<Rc<str>, Symbol>;

#[derive(Clone)]
pub enum CudaSymbol {
    Overloads(Vec<Overload>),
    /// A general template and its specialisations. Their key in a scope is their name after the word `template`.
    Templates(Vec<Rc<TypeTemplate>>),
    /// The variable holds a pointer to what it refers to.
    Reference(Handle<Variable>),
    /// A member of the struct whose method is being lowered.
    Member,
    Global(Rc<Global>),
    /// To use it is this error. An error whose span is in the prelude belongs where the name is used.
    Unusable(Diagnostic),
}

#[derive(Clone)]
pub struct Overload {
    pub callable: Rc<Callable>,
    /// The prototype that gives its default arguments.
    pub prototype: Option<Rc<Callable>>,
    pub owner: Option<Rc<Record>>,
}

impl Overload {
    /// Its first declaration, which alone may say `static` or `explicit`.
    pub fn declared(&self) -> &Callable {
        self.prototype.as_ref().unwrap_or(&self.callable)
    }

    pub fn takes_this(&self) -> bool {
        self.owner.is_some() && !self.declared().is_static
    }
}

/// Memory that the host provides. A function that uses it takes a pointer to it, after its own parameters.
pub struct Global {
    pub name: Rc<str>,
    pub qualified: Qualified,
    pub implicit: Implicit,
    /// Its order among a kernel's last parameters. All dynamic shared memory has one.
    pub rank: usize,
}

#[derive(Clone, PartialEq)]
pub enum TemplateValue {
    Type(Qualified),
    Number(Qualified, u64),
}

pub struct Class {
    pub record: Rc<Record>,
    /// The names that its methods see.
    pub scope: Scope,
    pub defaults: Vec<(Rc<str>, Rc<Initializer>)>,
    pub has_defaulted_constructor: bool,
    pub has_host_constructor: bool,
    /// Whether a constructor of the source's copies it, or one of its members.
    pub has_copy_constructor: bool,
    /// Whether an `operator=` of the source's copies it, or one of its members.
    pub has_copy_assignment: bool,
    /// `None` unless it is an instance of a template.
    pub instance: Option<ClassInstance>,
}

/// What a struct was made from.
#[derive(PartialEq)]
pub struct ClassInstance {
    pub template: Rc<str>,
    pub arguments: Vec<TemplateValue>,
}

#[derive(Clone)]
pub struct Lowered {
    pub function: Handle<Function>,
    pub globals: Vec<Rc<Global>>,
    pub returns_reference: bool,
}

/// A function with one set of template arguments.
pub struct Instance {
    pub overload: Overload,
    pub arguments: Vec<TemplateValue>,
    /// A function of the prelude is lowered anew for each line that calls it, and takes that line for its own.
    pub calling_line: Option<Line>,
    /// `None` while its body is being lowered.
    pub outcome: Option<std::result::Result<Lowered, Vec<Diagnostic>>>,
}

#[derive(Default)]
pub struct CudaState {
    pub classes: Vec<Class>,
    pub instances: Vec<Instance>,
    /// How many `Global` variables have been declared.
    pub globals: usize,
    /// The bytes of all `__constant__` variables so far.
    pub constant_bytes: u64,
    /// The error for the variable that made them too many.
    pub constant_overflow: Option<Diagnostic>,
    pub enums: u16,
    /// The host's constant arrays. A kernel sees only those of their elements that a constant picks.
    pub host_arrays: Vec<Handle<Variable>>,
    /// `warpSize` is 32 here, but no constant to nvcc. So its uses are counted.
    pub reads_of_warp_size: u32,
    /// Whether device code may call the host's `constexpr` functions, as nvcc's `--expt-relaxed-constexpr` allows.
    pub relaxes_constexpr: bool,
    /// Whether a constructor is being chosen for a conversion, whose argument may not be converted so again.
    pub is_converting: bool,
    /// How many expressions and statements have been lowered.
    pub work: u32,
    /// How many of those are open, one within another.
    pub depth: u32,
}

/// What is known within one function.
#[derive(Default)]
pub struct Frame {
    pub this: Option<Handle<Variable>>,
    pub globals: Vec<(Rc<Global>, Handle<Variable>)>,
    /// Its first `return` decides the type.
    pub returns_auto: bool,
    pub returns_reference: bool,
    /// A `constexpr` function is being worked out, so a branch that is not taken may never end.
    pub is_folding: bool,
    /// Within that branch, a call gives its type and no value.
    pub wants_only_type: bool,
    /// Whether the function is a template, or a method of one.
    pub is_template: bool,
    /// The line of the source that a function of the prelude was called from.
    pub calling_line: Option<Line>,
}
