//! The syntax tree that C, its kin and Python share, as far as sizes need it.

use std::ops::Range;
use std::rc::Rc;

use ndrange_values::Scalar;

pub type Name = Rc<str>;

pub struct Expression {
    pub node: Node,
    /// The indices of the tokens that spell it.
    pub tokens: Range<usize>,
}

pub enum Node {
    Number(Name),
    Text(Name),
    /// Of `std::min`, only the last part.
    Name(Name),
    /// In braces, in square brackets, or a tuple.
    List(Vec<Expression>),
    /// Brackets count as the operator `(`.
    Unary(Name, Box<Expression>),
    Binary {
        operator: Name,
        left: Box<Expression>,
        right: Box<Expression>,
    },
    Assign(Box<Assignment>),
    Conditional(Box<Conditional>),
    /// The callee and its arguments.
    Call(Box<Expression>, Vec<Expression>),
    /// Python's `name=value` among arguments.
    Keyword(Name, Box<Expression>),
    /// What stands between `<<<` and `>>>`.
    Chevrons(Vec<Expression>),
    Member(Box<Expression>, Name),
    Index {
        list: Box<Expression>,
        index: Box<Expression>,
    },
    Cast(Type, Box<Expression>),
    Closure(Rc<Function>),
    /// Code that was not understood. Whatever it seems to change is unknown afterwards.
    Unread,
}

pub struct Assignment {
    /// The `+` of `+=` and of `++`.
    pub operator: Option<Name>,
    pub target: Expression,
    pub value: Expression,
    /// As `n++` does.
    pub gives_old_value: bool,
}

/// `condition ? then : otherwise`.
pub struct Conditional {
    pub condition: Expression,
    pub then: Expression,
    pub otherwise: Expression,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Type {
    Number(Scalar),
    Dim3,
    NdRange,
    /// With the type of its elements.
    Vector(Option<Scalar>),
    /// C++'s `cl::Buffer`.
    Buffer,
    /// It takes the type of its value.
    Inferred,
    #[default]
    Other,
}

#[derive(Default)]
pub struct Declaration {
    pub name: Name,
    pub ty: Type,
    pub is_const: bool,
    /// Of a pointer, an array or a reference, through which a function can change its argument.
    pub is_indirect: bool,
    /// What stands in each pair of an array's square brackets.
    pub lengths: Vec<Expression>,
    pub value: Option<Expression>,
    /// As in `dim3 block(16, 16)`.
    pub constructor_arguments: Option<Vec<Expression>>,
}

pub struct Function {
    pub name: Name,
    pub returns: Type,
    pub parameters: Vec<Declaration>,
    pub body: Statement,
}

pub enum Statement {
    /// With a scope of its own.
    Block(Vec<Statement>),
    /// With no scope of its own.
    Sequence(Vec<Statement>),
    Expression(Expression),
    Declare(Declaration),
    /// With no condition, either branch may run.
    If {
        condition: Option<Expression>,
        then: Box<Statement>,
        otherwise: Box<Statement>,
    },
    Loop(Box<Loop>),
    /// Any of its cases may run.
    Switch(Vec<Statement>),
    Return(Option<Expression>),
    Break,
    Continue,
    /// The program does not go on from here.
    Exit,
}

pub struct Loop {
    /// With no condition, it runs an unknown number of times.
    pub condition: Option<Expression>,
    /// False for `do … while`.
    pub tests_first: bool,
    pub body: Statement,
    pub step: Option<Expression>,
}

impl Statement {
    pub const NOTHING: Self = Self::Sequence(Vec::new());
}

impl Expression {
    /// The `c` of `a.b.c`. It is empty for what is no name.
    pub fn last_name(&self) -> &str {
        if let Node::Name(name) | Node::Member(_, name) = &self.node { name } else { "" }
    }
}

impl Type {
    /// `words` are those of a declaration or a cast, in order.
    pub fn named(words: &[&str]) -> Self {
        if let Some(ty) = words.iter().find_map(|word| Self::of_word(word, words)) {
            return ty;
        }
        let has_only_qualifiers = words.iter().all(|word| ["const", "override", "static", "export"].contains(word));
        if has_only_qualifiers { Self::Inferred } else { Self::Other }
    }

    /// That of a number, or of a vector's elements.
    pub fn scalar(self) -> Option<Scalar> {
        match self {
            Self::Number(scalar) => Some(scalar),
            Self::Vector(element) => element,
            _ => None,
        }
    }

    /// The type that `word` names among `words`, if it settles one.
    fn of_word(word: &str, words: &[&str]) -> Option<Self> {
        let has = |word| words.contains(&word);
        let integer = |bytes| Self::Number(Scalar::integer(bytes, !has("unsigned")));
        Some(match word.trim_start_matches("cl_").trim_end_matches("_t") {
            "dim3" => Self::Dim3,
            "NDRange" => Self::NdRange,
            "vector" => Self::Vector(None),
            "Buffer" => Self::Buffer,
            "uchar" | "uint8" => Self::Number(Scalar::UChar),
            "ushort" | "uint16" => Self::Number(Scalar::UShort),
            "auto" | "let" | "var" => Self::Inferred,
            "size" | "ulong" | "uint64" | "usize" | "u64" => Self::Number(Scalar::ULong),
            "uint" | "uint32" | "u32" => Self::Number(Scalar::UInt),
            "int64" | "ssize" | "ptrdiff" | "i64" => Self::Number(Scalar::Long),
            "int32" | "i32" => Self::Number(Scalar::Int),
            "float" | "float32" | "f32" => Self::Number(Scalar::Float),
            "double" | "float64" | "f64" => Self::Number(Scalar::Double),
            "bool" => Self::Number(Scalar::Bool),
            "long" => integer(8),
            "int" | "unsigned" if !has("long") && !has("short") && !has("char") => integer(4),
            "short" => integer(2),
            "char" => integer(1),
            _ => return None,
        })
    }
}
