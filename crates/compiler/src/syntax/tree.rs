//! What a source says, before any name is looked up or any type is checked.
//!
//! Runs of operators and of suffixes are lists, so the tree is only as deep as its source is nested.

use std::rc::Rc;

use crate::arithmetic::Binary;
use crate::diagnostic::{Diagnostic, Span};
use crate::types::{Space, Type};

pub struct Unit {
    /// Each is a declaration, or is broken.
    pub items: Vec<Statement>,
    pub errors: Vec<Diagnostic>,
    /// The kernels that use a kind of image that this compiler does not take.
    pub left_out: Vec<(Rc<str>, Diagnostic)>,
}

#[derive(Clone)]
pub struct Name {
    pub text: Rc<str>,
    pub span: Span,
}

pub struct Expression {
    /// The span of its first token.
    pub span: Span,
    pub form: Box<Form>,
}

/// What kind of expression it is.
pub enum Form {
    Number(Rc<str>),
    /// The bytes between the quotes, as for `Text`.
    Character(Vec<u8>),
    Text(Vec<u8>),
    Name(Rc<str>),
    Bracketed(Expression),
    Call(Rc<str>, Vec<Expression>),
    Suffixed(Expression, Vec<(Span, Suffix)>),
    Prefixed(Prefix, Expression),
    /// `sizeof`, or `vec_step` if it counts lanes.
    SizeOf {
        counts_lanes: bool,
        operand: Measured,
    },
    Cast(TypeName, Expression),
    /// `(float4)(1, 2, 3, 4)`
    VectorLiteral(TypeName, Vec<Expression>),
    /// `(struct point){1, 2}`
    CompoundLiteral(TypeName, Initializer),
    /// Each operator applies to all that stands before it.
    Operations(Expression, Vec<Operation>),
    Conditional {
        condition: Expression,
        then: Expression,
        otherwise: Expression,
    },
    Assignment {
        target: Expression,
        /// The span of the `=`.
        at: Span,
        operator: Option<Binary>,
        value: Expression,
    },
    /// The comma operator.
    Sequence(Vec<Expression>),
    Cuda(CudaForm),
}

/// An operator, with the operand after it.
pub struct Operation {
    pub span: Span,
    pub operator: Binary,
    pub right: Expression,
}

/// The operand of `sizeof` or `vec_step`.
pub enum Measured {
    Type(Box<TypeName>),
    Value(Expression),
}

#[derive(Clone, Copy)]
pub enum Prefix {
    Plus,
    Minus,
    Not,
    Complement,
    Dereference,
    Address,
    /// `++` adds, and `--` subtracts.
    Step(Binary),
}

pub enum Suffix {
    Index(Expression),
    Member(Rc<str>),
    Arrow(Rc<str>),
    Step(Binary),
    /// CUDA's `.name(…)`, `->name(…)`, or `(…)` on an object, which calls its `operator()`.
    Method {
        is_arrow: bool,
        call: Call,
    },
}

pub enum Initializer {
    Value(Expression),
    List(Span, Vec<Entry>),
    /// C++'s arguments for a constructor, in round brackets.
    Arguments(Span, Vec<Expression>),
}

impl Initializer {
    pub fn span(&self) -> Span {
        match self {
            Self::Value(Expression { span, .. }) | Self::List(span, _) | Self::Arguments(span, _) => *span,
        }
    }
}

/// One value in an initializer's braces.
pub struct Entry {
    pub designators: Vec<Designator>,
    pub value: Initializer,
}

pub enum Designator {
    Index(Expression),
    Member(Name),
}

#[derive(Clone, Copy, Default)]
pub struct Qualifiers {
    pub space: Space,
    pub is_const: bool,
}

pub enum Attribute {
    Packed,
    Aligned(Option<Expression>),
    RequiredGroup([Expression; 3]),
    /// CUDA's `__launch_bounds__`.
    LargestGroup(Expression),
}

/// What stands before the names in a declaration, such as `static const float`.
pub struct Specifiers {
    pub span: Span,
    pub base: BaseType,
    pub qualifiers: Qualifiers,
    pub is_typedef: bool,
    pub is_kernel: bool,
    pub is_static: bool,
    pub cuda: CudaSpecifiers,
    pub attributes: Vec<Attribute>,
}

impl Specifiers {
    pub fn is_sampler(&self) -> bool {
        matches!(&self.base, BaseType::BuiltIn(_, word) if &**word == "sampler_t")
    }
}

pub enum BaseType {
    /// It comes with its last word as it was written, such as `size_t`, or with `long long` or `signed char`.
    BuiltIn(Type, Rc<str>),
    Typedef(Name),
    Record(Record),
    Enumeration {
        /// Only in CUDA does it name a type, or can the type be chosen.
        tag: Option<Name>,
        underlying: Option<Box<Specifiers>>,
        is_scoped: bool,
        enumerators: Vec<(Name, Option<Expression>)>,
    },
    Cuda(CudaType),
}

impl BaseType {
    /// The tag, if this is a struct or a union that has one.
    pub fn tag(&self) -> Option<&Rc<str>> {
        if let Self::Record(record) = self { Some(&record.tag.as_ref()?.text) } else { None }
    }
}

pub struct Record {
    pub tag: Option<Name>,
    pub is_union: bool,
    /// `None` where the record is only named.
    pub members: Option<Vec<(Specifiers, Vec<Declarator>)>>,
    pub attributes: Vec<Attribute>,
    /// The alignment that `#pragma pack` allows its members, or 0 for any.
    pub packing: u8,
    pub class: Class,
}

/// One name in a declaration, with its stars and brackets, such as `*rows[4]`.
pub struct Declarator {
    /// The span of its name, or of where that would stand.
    pub span: Span,
    pub name: Option<Rc<str>>,
    /// In the order in which they apply to the base type.
    pub derivations: Vec<Derivation>,
    pub is_reference: bool,
    /// Whether that reference is written `&&`.
    pub is_to_rvalue: bool,
    pub attributes: Vec<Attribute>,
}

impl Declarator {
    /// One with no name, no stars and no brackets.
    pub fn empty(span: Span) -> Self {
        Self {
            span,
            name: None,
            derivations: Vec::new(),
            is_reference: false,
            is_to_rvalue: false,
            attributes: Vec::new(),
        }
    }
}

/// A step from a type to a pointer to it, or to an array of it.
pub enum Derivation {
    Pointer(Qualifiers),
    Array(Option<Expression>),
}

/// The type in a cast, or a parameter.
pub struct TypeName {
    pub specifiers: Specifiers,
    pub declarator: Declarator,
}

pub struct Declaration {
    pub specifiers: Specifiers,
    pub declared: Vec<(Declarator, Declared)>,
}

pub enum Declared {
    Object(Option<Initializer>),
    Function { parameters: Vec<TypeName>, body: Option<Block> },
}

pub struct Block {
    pub statements: Vec<Statement>,
    pub end: Span,
}

pub struct Statement {
    /// The span of its first token.
    pub span: Span,
    /// The span of its last token.
    pub end: Span,
    pub labels: Vec<(Span, Label)>,
    pub form: Box<StatementForm>,
}

pub enum Label {
    Named(Rc<str>),
    Case(Expression),
    Default,
}

pub enum StatementForm {
    Empty,
    Expression(Expression),
    Declaration(Declaration),
    Block(Block),
    If {
        /// As in `if constexpr`, where the branch that is not taken need not make sense.
        is_constant: bool,
        condition: Expression,
        then: Statement,
        otherwise: Option<Statement>,
    },
    /// A `while` is a `for` with only its condition.
    For {
        start: Option<Statement>,
        condition: Option<Expression>,
        step: Option<Expression>,
        body: Statement,
    },
    DoWhile {
        body: Statement,
        condition: Expression,
    },
    Switch {
        value: Expression,
        body: Statement,
    },
    Break,
    Continue,
    Goto(Name),
    Return(Option<Expression>),
    /// It has an error already. It may have declared any of `names`, and its blocks could still be read.
    Broken {
        names: Vec<Rc<str>>,
        blocks: Vec<Block>,
    },
}

// The rest are forms that only CUDA has.

#[derive(Default)]
pub struct Template {
    pub parameters: Vec<TemplateParameter>,
    /// The arguments that an explicit specialisation is for, as far as it writes them out.
    pub specialisation: Option<Vec<TemplateArgument>>,
}

pub struct TemplateParameter {
    pub name: Name,
    /// `None` if the parameter is itself a type.
    pub value_type: Option<Specifiers>,
    pub default: Option<TemplateArgument>,
}

pub enum TemplateArgument {
    Type(Box<TypeName>),
    Value(Expression),
}

/// A function, a method or a constructor. It is lowered when it is called, once for each set of template arguments.
pub struct Callable {
    pub name: Name,
    pub template: Template,
    /// `None` for a constructor.
    pub returns: Option<TypeName>,
    /// Each with its default.
    pub parameters: Vec<(TypeName, Option<Expression>)>,
    pub is_kernel: bool,
    pub is_static: bool,
    pub is_const: bool,
    pub is_constexpr: bool,
    pub is_explicit: bool,
    /// Whether it is `constexpr` and not `__device__`.
    pub is_for_host: bool,
    /// Where it stands among the tokens. Only the calls after that see it.
    pub position: usize,
    /// What a constructor gives to members before its body.
    pub initializers: Vec<(Name, Initializer)>,
    /// `None` for a prototype.
    pub body: Option<Block>,
    /// Those in its body.
    pub errors: Vec<Diagnostic>,
}

/// What a struct has besides its members.
#[derive(Default)]
pub struct Class {
    pub functions: Vec<Rc<Callable>>,
    /// Its constants and typedefs.
    pub statics: Vec<Declaration>,
    /// Whether it has `Name() = default`.
    pub has_defaulted_constructor: bool,
    pub has_host_constructor: bool,
    /// The first values of members.
    pub defaults: Vec<(Rc<str>, Rc<Initializer>)>,
}

#[derive(Clone, Copy, Default)]
pub struct CudaSpecifiers {
    /// Where the variable itself lies. `__device__` is global memory.
    pub space: Space,
    pub is_extern: bool,
    pub is_constexpr: bool,
    pub is_mutable: bool,
}

pub enum CudaType {
    Auto,
    Of(Expression),
    Instance(Name, Vec<TemplateArgument>),
    /// `typename Pair<T>::First`
    Within(Box<TypeName>, Name),
}

pub struct Call {
    pub name: Rc<str>,
    /// `None` where it has no angle brackets.
    pub template_arguments: Option<Vec<TemplateArgument>>,
    pub arguments: Vec<Expression>,
    /// Where it stands among the tokens.
    pub position: usize,
    /// Whether it is written with `std::` first.
    pub is_from_std: bool,
    /// The functions of other namespaces that a `using` adds. `None` where it is written with its own namespace.
    pub namesakes: Option<Vec<Rc<str>>>,
}

pub enum CudaForm {
    Call(Call),
    /// `Pair(1, 2)`, `Pair{1, 2}`, `float(i)`
    Construction(TypeName, Initializer),
    /// `{1, 2}`, where the type is known from elsewhere.
    Braced(Initializer),
    /// `Limits<T>::most`
    Static(TypeName, Rc<str>),
    StaticCall(TypeName, Call),
    Assertion(Span, Expression),
}
