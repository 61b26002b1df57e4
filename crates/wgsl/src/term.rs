//! A scalar or a vector of the IR with Rust's operators, so that a formula reads as it does in WGSL's specification.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Shl, Shr, Sub};

use ndrange_compiler::arithmetic::{Binary, Conversion, from_real};
use ndrange_compiler::builders::{applied, constant, converted, negated, node, swizzled};
use ndrange_compiler::builtins::{Builtin, PICK};
use ndrange_compiler::ir::{Expression, Node};
use ndrange_compiler::types::{Scalar, Type};

#[derive(Clone)]
pub struct Term(pub Expression);

/// A term, or a plain number that takes the type of the term beside it.
pub trait Operand {
    fn typed_like(self, other: &Term) -> Term;
}

impl Operand for Term {
    fn typed_like(self, _: &Term) -> Term {
        self
    }
}

impl Operand for &Term {
    fn typed_like(self, _: &Term) -> Term {
        self.clone()
    }
}

impl Operand for f64 {
    fn typed_like(self, other: &Term) -> Term {
        let scalar = other.scalar();
        Term(constant(scalar, if scalar.is_float() { from_real(scalar, self) } else { self as i64 as u64 }))
    }
}

impl Operand for i64 {
    fn typed_like(self, other: &Term) -> Term {
        (self as f64).typed_like(other)
    }
}

pub fn zero(ty: Type) -> Expression {
    let lanes = ty.lanes().into();
    Expression::new(ty, Node::Constant(vec![0; lanes]))
}

impl Term {
    pub fn vector(lanes: impl IntoIterator<Item = Self>) -> Self {
        let lanes = Vec::from_iter(lanes);
        let ty = Type::Number(lanes[0].scalar(), lanes.len() as u8);
        Self(node(ty, Node::Compose(lanes.into_iter().map(|lane| lane.0).collect())))
    }

    pub fn scalar(&self) -> Scalar {
        let (scalar, _) = self.0.ty.number().expect("a term is a number");
        scalar
    }

    /// The number of its lanes.
    pub fn width(&self) -> u8 {
        self.0.ty.lanes()
    }

    pub fn lane(&self, lane: u8) -> Self {
        if self.width() == 1 { self.clone() } else { Self(swizzled(self.0.clone(), vec![lane])) }
    }

    pub fn lanes(&self) -> impl Iterator<Item = Self> {
        (0..self.width()).map(|lane| self.lane(lane))
    }

    pub fn to(&self, scalar: Scalar) -> Self {
        Self(converted(self.0.clone(), scalar, self.width()))
    }

    /// A value beyond the type's range becomes the nearest one within it.
    pub fn saturated_to(&self, scalar: Scalar) -> Self {
        let conversion = Conversion { saturate: true, ..Conversion::default() };
        Self(node(Type::Number(scalar, self.width()), Node::Convert(self.0.clone(), conversion)))
    }

    /// The same bits as another type of the same size.
    pub fn bits_as(&self, scalar: Scalar) -> Self {
        if self.scalar().is_float() == scalar.is_float() {
            return self.to(scalar);
        }
        Self(node(Type::Number(scalar, self.width()), Node::Reinterpret(self.0.clone())))
    }

    pub fn negated(&self) -> Self {
        Self(negated(self.0.clone()))
    }

    /// The right side takes this one's scalar type, and a scalar is spread over a vector.
    pub fn apply(&self, operator: Binary, right: impl Operand) -> Self {
        let right = right.typed_like(self);
        let scalar = self.scalar();
        let width = self.width().max(right.width());
        Self(applied(operator, converted(self.0.clone(), scalar, width), converted(right.0, scalar, width)))
    }

    /// One of the IR's built-ins, with this as its first argument.
    pub fn call(&self, name: &str, others: &[Self]) -> Self {
        let scalar = self.scalar();
        let width = others.iter().map(Self::width).fold(self.width(), u8::max);
        let arguments = [self].into_iter().chain(others).map(|term| converted(term.0.clone(), scalar, width)).collect();
        let builtin = Builtin::named(name, scalar.is_float()).expect("the IR has this built-in");
        let result_width = if ["dot", "length", "distance"].contains(&name) { 1 } else { width };
        Self(node(Type::Number(scalar, result_width), Node::Builtin(builtin, arguments)))
    }

    pub fn dot(&self, other: &Self) -> Self {
        self.call("dot", std::slice::from_ref(other))
    }

    pub fn min(&self, other: impl Operand) -> Self {
        self.call("min", &[other.typed_like(self)])
    }

    pub fn clamp(&self, least: impl Operand, most: impl Operand) -> Self {
        self.call("clamp", &[least.typed_like(self), most.typed_like(self)])
    }

    /// `other` in the lanes where `condition` holds, and this in the rest.
    pub fn unless(&self, condition: Self, other: impl Operand) -> Self {
        let other = other.typed_like(self);
        let width = self.width();
        let arguments = [self.clone(), other, condition].map(|term| converted(term.0.clone(), term.scalar(), width));
        Self(node(self.0.ty.clone(), Node::Builtin(&PICK, arguments.into())))
    }
}

/// Combines one term or more.
pub fn folded(terms: impl Iterator<Item = Term>, operator: Binary) -> Term {
    terms.reduce(|sum, next| sum.apply(operator, next)).expect("there is a term")
}

/// Each line is one of Rust's traits, its method, and the IR's operator.
macro_rules! operators {
    ($($name:ident $method:ident $operator:ident,)*) => {$(
        impl<Right: Operand> $name<Right> for &Term {
            type Output = Term;

            fn $method(self, right: Right) -> Term {
                self.apply(Binary::$operator, right)
            }
        }

        impl<Right: Operand> $name<Right> for Term {
            type Output = Term;

            fn $method(self, right: Right) -> Term {
                self.apply(Binary::$operator, right)
            }
        }
    )*};
}

operators! {
    Add add Add,
    Sub sub Subtract,
    Mul mul Multiply,
    Div div Divide,
    BitAnd bitand BitAnd,
    BitOr bitor BitOr,
    BitXor bitxor BitXor,
    Shl shl ShiftLeft,
    Shr shr ShiftRight,
}
