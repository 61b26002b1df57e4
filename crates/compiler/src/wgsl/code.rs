//! An expression in WGSL that knows its outermost operator, and so where it needs brackets.

use std::fmt::{self, Display};

/// A constant index stops here, so that it cannot wrap back into bounds.
const MAX_INDEX: i64 = 0x4000_0000;

#[derive(Clone, PartialEq)]
pub enum Code {
    /// An `i32` that is known, so that more can be added to it.
    Integer(i64),
    /// A name, a literal, a call or an element, which binds more tightly than any operator.
    Primary(String),
    Unary {
        operator: char,
        operand: String,
    },
    Binary {
        left: String,
        operator: &'static str,
        right: String,
    },
}

impl Code {
    pub fn call(function: impl Display, arguments: impl Display) -> Self {
        Self::Primary(format!("{function}({arguments})"))
    }

    pub fn unary(operator: char, operand: &Self) -> Self {
        Self::Unary { operator, operand: operand.operand() }
    }

    pub fn binary(&self, operator: &'static str, right: &Self) -> Self {
        Self::Binary { left: self.operand(), operator, right: right.operand() }
    }

    /// As it stands beside an operator. WGSL refuses many mixtures of operators, so it always gets brackets.
    pub fn operand(&self) -> String {
        match self {
            Self::Integer(0..) | Self::Primary(_) => self.to_string(),
            _ => format!("({self})"),
        }
    }

    /// This index, moved by `count`.
    pub fn plus(self, count: i64) -> Self {
        if let Self::Integer(base) = self {
            return Self::Integer((base + count).clamp(-MAX_INDEX, MAX_INDEX));
        }
        match count {
            ..0 => self.binary("-", &Self::Integer(-count)),
            0 => self,
            1.. => self.binary("+", &Self::Integer(count)),
        }
    }
}

impl From<&str> for Code {
    fn from(name: &str) -> Self {
        Self::Primary(name.into())
    }
}

impl Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Integer(value) => write!(formatter, "{value}"),
            Self::Primary(text) => formatter.write_str(text),
            Self::Unary { operator, operand } => write!(formatter, "{operator}{operand}"),
            Self::Binary { left, operator, right } => write!(formatter, "{left} {operator} {right}"),
        }
    }
}
