//! The syntax tree that C, its kin and Python share, as far as sizes need it.

use std::ops::Range;
use std::rc::Rc;

use ndrange_values::Scalar;

pub type Name = Rc<str>;

pub struct Expression {
    pub node: Node,
    pub tokens: Range<usize>,
}

pub enum Node {
    Number(Name),
    Text(Name),
    /// Of `std::min`, only the last part.
    Name(Name),
    /// In braces, in square brackets, or a tuple.
    List(Vec<Expression>),
    Unary(Name, Box<Expression>),
    Binary(Name, Box<[Expression; 2]>),
    /// `operator` is the `+` of `+=`, or empty.
    Assign {
        operator: Name,
        sides: Box<[Expression; 2]>,
        gives_old: bool,
    },
    /// The condition, and its two outcomes.
    Choice(Box<[Expression; 3]>),
    Call(Box<Expression>, Vec<Expression>),
    /// Python's `name=value` among arguments.
    Keyword(Name, Box<Expression>),
    /// What stands between `<<<` and `>>>`.
    Chevrons(Vec<Expression>),
    Member(Box<Expression>, Name),
    Index(Box<[Expression; 2]>),
    Cast(Type, Box<Expression>),
    Closure(Rc<Function>),
    /// Code that was not understood. Whatever it seems to change is unknown afterwards.
    Unread,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Type {
    Number(Scalar),
    Dim3,
    NdRange,
    Vector,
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
    /// An array's length, if one is written.
    pub length: Option<Expression>,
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
    Sequence(Vec<Statement>),
    Expression(Expression),
    Declare(Declaration),
    /// With no condition, either branch may run.
    If {
        condition: Option<Expression>,
        branches: Box<[Statement; 2]>,
    },
    /// With no condition, it runs an unknown number of times.
    Loop {
        condition: Option<Expression>,
        tests_first: bool,
        body: Box<Statement>,
        step: Option<Expression>,
    },
    /// Any of its cases may run.
    Switch(Vec<Statement>),
    Return(Option<Expression>),
    Break,
    Continue,
    /// The program does not go on from here.
    Leave,
}

impl Expression {
    /// The `c` of `a.b.c`. It is empty for what is no name.
    pub fn last_name(&self) -> &str {
        if let Node::Name(name) | Node::Member(_, name) = &self.node { name } else { "" }
    }
}

impl Type {
    /// `words` are those of a declaration or a cast, in order.
    pub fn named<'a>(words: impl Iterator<Item = &'a str> + Clone) -> Self {
        let has = |word| words.clone().any(|own| own == word);
        let sized = |bytes| Self::Number(Scalar::integer(bytes, !has("unsigned")));
        let of_word = |word: &str| {
            Some(match word.trim_start_matches("cl_").trim_end_matches("_t") {
                "dim3" => Self::Dim3,
                "NDRange" => Self::NdRange,
                "vector" => Self::Vector,
                "auto" | "let" | "var" => Self::Inferred,
                "size" | "ulong" | "uint64" | "usize" | "u64" => Self::Number(Scalar::ULong),
                "uint" | "uint32" | "u32" => Self::Number(Scalar::UInt),
                "int64" | "ssize" | "ptrdiff" | "i64" => Self::Number(Scalar::Long),
                "int32" | "i32" => Self::Number(Scalar::Int),
                "float" | "float32" | "f32" => Self::Number(Scalar::Float),
                "double" | "float64" | "f64" => Self::Number(Scalar::Double),
                "bool" => Self::Number(Scalar::Bool),
                "long" => sized(8),
                "int" | "unsigned" if !has("long") && !has("short") && !has("char") => sized(4),
                "short" => sized(2),
                "char" => sized(1),
                _ => return None,
            })
        };
        let is_bare = words.clone().all(|word| ["const", "override", "static", "export"].contains(&word));
        words.clone().find_map(of_word).unwrap_or(if is_bare { Self::Inferred } else { Self::Other })
    }
}
