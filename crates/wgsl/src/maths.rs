//! WGSL's built-in functions on numbers.

use naga::MathFunction;
use ndrange_compiler::arithmetic::Binary;
use ndrange_compiler::ir::Expression;
use ndrange_compiler::types::{Scalar, Type};

use crate::body::Body;
use crate::term::{Operand, Term, folded};
use crate::types::Result;

/// The IR's name for a function that means the same.
fn same_in_ir(function: MathFunction, is_float: bool) -> Option<&'static str> {
    use MathFunction::*;
    Some(match function {
        Abs if is_float => "fabs",
        Abs => "abs",
        Acos => "acos",
        Acosh => "acosh",
        Asin => "asin",
        Asinh => "asinh",
        Atan => "atan",
        Atan2 => "atan2",
        Atanh => "atanh",
        Ceil => "ceil",
        Clamp => "clamp",
        Cos => "cos",
        Cosh => "cosh",
        CountLeadingZeros => "clz",
        CountOneBits => "popcount",
        CountTrailingZeros => "ctz",
        Cross => "cross",
        Degrees => "degrees",
        Distance => "distance",
        Dot if is_float => "dot",
        Exp => "exp",
        Exp2 => "exp2",
        Floor => "floor",
        Fma => "fma",
        InverseSqrt => "rsqrt",
        Ldexp => "ldexp",
        Length => "length",
        Log => "log",
        Log2 => "log2",
        Max => "max",
        Min => "min",
        Mix => "mix",
        Normalize => "normalize",
        Pow => "pow",
        Radians => "radians",
        // WGSL rounds a half to the even side.
        Round => "rint",
        Sign if is_float => "sign",
        Sin => "sin",
        Sinh => "sinh",
        SmoothStep => "smoothstep",
        Sqrt => "sqrt",
        Step => "step",
        Tan => "tan",
        Tanh => "tanh",
        Trunc => "trunc",
        _ => return None,
    })
}

impl Body<'_, '_> {
    pub fn maths(&mut self, function: MathFunction, mut arguments: Vec<Expression>, ty: Type) -> Result<Expression> {
        use MathFunction::*;
        match function {
            Transpose => return Ok(self.transposed(arguments.remove(0), ty)),
            Determinant => return Ok(self.determinant(arguments.remove(0))),
            _ => {}
        }
        let arguments = Vec::from_iter(arguments.into_iter().map(Term));
        if let Some(name) = same_in_ir(function, arguments[0].scalar().is_float()) {
            return Ok(arguments[0].call(name, &arguments[1..]).0);
        }
        // The rest are formulas, which may use an argument more than once.
        let arguments = Vec::from_iter(arguments.into_iter().map(|argument| self.saved_term(argument)));
        let value = match (function, &arguments[..]) {
            (Saturate, [x]) => x.clamp(0, 1),
            (Sign, [x]) => x.clamp(-1, 1),
            (Fract, [x]) => x - x.call("floor", &[]),
            (Dot, [a, b]) => folded(a.lanes().zip(b.lanes()).map(|(a, b)| a * b), Binary::Add),
            (FaceForward, [normal, a, b]) => normal.negated().unless(a.dot(b).apply(Binary::Less, 0), normal),
            (Reflect, [ray, normal]) => ray - normal * (normal.dot(ray) * 2),
            (Refract, [ray, normal, ratio]) => {
                let cosine = self.saved_term(normal.dot(ray));
                let one = 1.typed_like(ratio);
                let discriminant = self.saved_term(&one - ratio * ratio * (&one - &cosine * &cosine));
                let refracted = ray * ratio - normal * (ratio * cosine + discriminant.call("sqrt", &[]));
                refracted.unless(discriminant.apply(Binary::Less, 0), 0)
            }
            (Modf, [x]) => {
                let fraction = x.call("modf value", &[]);
                let whole = x.call("trunc", &[]);
                return Ok(self.composed(ty, vec![fraction.0, whole.0]));
            }
            (Frexp, [x]) => {
                let fraction = x.call("frexp value", &[]);
                let exponent = x.call("frexp exponent", &[]).to(Scalar::Int);
                return Ok(self.composed(ty, vec![fraction.0, exponent.0]));
            }
            _ => self.bit_function(function, &arguments)?,
        };
        Ok(value.0)
    }
}
