//! Writes calls of OpenCL's built-in functions.

use ndrange_text::joined;

use super::library;
use super::syntax::{literal, narrowed, number_type, scalar_type};
use super::writer::Writer;
use crate::arithmetic::saturated;
use crate::builtins::{Builtin, Formula};
use crate::ir::Expression;
use crate::types::Scalar;

/// WGSL's name for a function that means the same, on scalars and vectors.
fn same_in_wgsl(name: &str) -> Option<&str> {
    Some(match name {
        "fabs" => "abs",
        "mad" => "fma",
        "rint" => "round",
        "rsqrt" => "inverseSqrt",
        "abs" | "ceil" | "degrees" | "exp" | "exp2" | "floor" | "fma" | "max" | "min" | "radians" | "sign" | "sqrt"
        | "step" | "trunc" => name,
        _ => return None,
    })
}

/// An integer function of `a_`, `b_` and `c_`.
fn integer_formula(name: &str, scalar: Scalar) -> Option<String> {
    let (ty, bits) = (scalar_type(scalar), 8 * scalar.size());
    let [least, most] = [i128::MIN, i128::MAX].map(|end| literal(scalar, &[saturated(scalar, end) as u64]));
    let unsigned = format!("extractBits(u32(a_), 0u, {bits}u)");
    let high = match scalar {
        Scalar::Int => "signed_high_product(a_, b_)".into(),
        Scalar::UInt => "high_product(a_, b_)".into(),
        _ => format!("((a_ * b_) >> {bits}u)"),
    };
    Some(match name {
        "abs_diff" => "max(a_, b_) - min(a_, b_)".into(),
        "add_sat" => format!("clamp(a_, {least} - min(b_, 0), {most} - max(b_, 0)) + b_"),
        "sub_sat" => format!("clamp(a_, {least} + max(b_, 0), {most} + min(b_, 0)) - b_"),
        "bitselect" => "(a_ & ~c_) | (b_ & c_)".into(),
        "clamp" => "min(max(a_, b_), c_)".into(),
        "clz" => format!("{ty}(countLeadingZeros({unsigned}) - {}u)", 32 - bits),
        "ctz" => format!("min(countTrailingZeros(a_), {bits})"),
        "popcount" => format!("{ty}(countOneBits({unsigned}))"),
        "hadd" => "(a_ >> 1u) + (b_ >> 1u) + (a_ & b_ & 1)".into(),
        "rhadd" => "(a_ >> 1u) + (b_ >> 1u) + ((a_ | b_) & 1)".into(),
        "mul24" => "a_ * b_".into(),
        "mad24" => "a_ * b_ + c_".into(),
        "mul_hi" => high,
        "mad_hi" => format!("{high} + c_"),
        "mad_sat" if bits < 32 => format!("clamp(a_ * b_ + c_, {least}, {most})"),
        "rotate" => format!("{ty}(({unsigned} << (u32(b_) % {bits}u)) | ({unsigned} >> ((0u - u32(b_)) % {bits}u)))"),
        _ => return None,
    })
}

impl Writer<'_> {
    pub fn builtin(&mut self, builtin: &Builtin, arguments: &[Expression]) -> String {
        let (name, (scalar, lanes)) = (builtin.name, self.number(&arguments[0].ty));
        if let ("select", [_, _, choice]) = (name, arguments) {
            return format!("select({}, {})", self.list(&arguments[..2]), self.condition(choice));
        }
        let (list, inputs) = (self.list(arguments), vec![scalar; arguments.len()]);
        if let Some(same) = same_in_wgsl(name) {
            return self.narrowed(format!("{same}({list})"), scalar, lanes);
        }
        let own = format!("cl_{}", name.replace(' ', "_"));
        let function = match builtin.formula {
            Formula::Geometric(_) => return format!("{}({list})", self.geometric(name, lanes)),
            _ if scalar.is_float() => library::declares(&own).then_some(own),
            _ => integer_formula(name, scalar).map(|formula| {
                let ty = scalar_type(scalar);
                let parameters =
                    joined(["a_", "b_", "c_"][..inputs.len()].iter().map(|name| format!("{name}: {ty}")), ", ");
                let rest = format!("({parameters}) -> {ty} {{ return {}; }}", narrowed(formula, scalar));
                self.helper(format!("{own}_{}", scalar.name()), |_| rest)
            }),
        };
        let Some(function) = function else {
            return self.refuse(format!("WGSL has no {}", name.split(' ').next().unwrap_or(name)));
        };
        let is_test = matches!(builtin.formula, Formula::Test(_));
        let function = self.lane_by_lane(function, &inputs, (if is_test { Scalar::Int } else { scalar }, lanes), false);
        if is_test && lanes == 1 { format!("i32({function}({list}))") } else { format!("{function}({list})") }
    }

    fn geometric(&mut self, name: &str, lanes: u8) -> String {
        let ty = number_type(Scalar::Float, lanes);
        let rest = match (name, lanes) {
            ("dot", 1) => "(a_: f32, b_: f32) -> f32 { return a_ * b_; }".into(),
            ("cross", 4) => "(a_: vec4f, b_: vec4f) -> vec4f { return vec4f(cross(a_.xyz, b_.xyz), 0.0f); }".into(),
            // OpenCL leaves a zero vector as it is.
            ("normalize", _) => {
                format!("(a_: {ty}) -> {ty} {{ return select(a_ / length(a_), a_, length(a_) == 0.0f); }}")
            }
            _ => return name.into(),
        };
        self.helper(format!("cl_{name}_{ty}"), |_| rest)
    }
}
