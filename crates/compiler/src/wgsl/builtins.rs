//! Writes calls of OpenCL's built-in functions.

use ndrange_text::joined;

use super::code::Code;
use super::library::{self, Library};
use super::syntax::{literal, narrowed, number_type, recast, scalar_type};
use super::writer::Writer;
use crate::arithmetic::saturated;
use crate::builtins::{Builtin, Formula, GROUP_VALUE};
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
fn integer_formula(library: &Library, name: &str, scalar: Scalar) -> Option<Code> {
    let ty = scalar_type(scalar);
    let bits = 8 * scalar.size();
    let [least, most] = [i128::MIN, i128::MAX].map(|end| literal(library, scalar, &[saturated(scalar, end) as u64]));
    let unsigned = format!("extractBits(u32(a_), 0u, {bits}u)");
    let binary = |left: &str, operator, right: &str| Code::Binary { left: left.into(), operator, right: right.into() };
    let high = || match scalar {
        Scalar::Int => Code::call(library.take("signed_high_product"), "a_, b_"),
        Scalar::UInt => Code::call(library.take("high_product"), "a_, b_"),
        _ => binary("(a_ * b_)", ">>", &format!("{bits}u")),
    };
    Some(match name {
        "abs_diff" => binary("max(a_, b_)", "-", "min(a_, b_)"),
        "add_sat" => binary(&format!("clamp(a_, {least} - min(b_, 0), {most} - max(b_, 0))"), "+", "b_"),
        "sub_sat" => binary(&format!("clamp(a_, {least} + max(b_, 0), {most} + min(b_, 0))"), "-", "b_"),
        "bitselect" => binary("(a_ & ~c_)", "|", "(b_ & c_)"),
        "clamp" => Code::call("min", "max(a_, b_), c_"),
        "clz" => Code::call(ty, format!("countLeadingZeros({unsigned}) - {}u", 32 - bits)),
        "ctz" => Code::call("min", format!("countTrailingZeros(a_), {bits}")),
        "popcount" => Code::call(ty, format!("countOneBits({unsigned})")),
        "hadd" => binary("(a_ >> 1u) + (b_ >> 1u)", "+", "(a_ & b_ & 1)"),
        "rhadd" => binary("(a_ >> 1u) + (b_ >> 1u)", "+", "((a_ | b_) & 1)"),
        "mul24" => binary("a_", "*", "b_"),
        "mad24" => binary("a_ * b_", "+", "c_"),
        "mul_hi" => high(),
        "mad_hi" => high().binary("+", &"c_".into()),
        "mad_sat" if bits < 32 => Code::call("clamp", format!("a_ * b_ + c_, {least}, {most}")),
        "rotate" => {
            Code::call(ty, format!("({unsigned} << (u32(b_) % {bits}u)) | ({unsigned} >> ((0u - u32(b_)) % {bits}u))"))
        }
        _ => return None,
    })
}

impl Writer<'_> {
    pub fn builtin(&mut self, builtin: &Builtin, arguments: &[Expression]) -> Code {
        let name = builtin.name;
        let (scalar, lanes) = self.number(&arguments[0].ty);
        if let ("select", [_, _, choice]) = (name, arguments) {
            return Code::call("select", format!("{}, {}", self.list(&arguments[..2]), self.condition(choice)));
        }
        let list = self.list(arguments);
        let inputs = vec![scalar; arguments.len()];
        if name == GROUP_VALUE.name {
            let bits = recast(self.value(&arguments[0]), scalar, Scalar::UInt, 1);
            return recast(Code::call(self.library("value_for_the_group"), bits), Scalar::UInt, scalar, 1);
        }
        if let Some(same) = same_in_wgsl(name) {
            return self.narrowed(Code::call(same, list), scalar, lanes);
        }
        let own = format!("cl_{}", name.replace(' ', "_"));
        let function = match builtin.formula {
            Formula::Geometric(_) => return Code::call(self.geometric(name, lanes), list),
            _ if scalar.is_float() => library::declares(&own).then(|| self.library(&own).into()),
            _ => integer_formula(&self.facts.library, name, scalar).map(|formula| {
                let ty = scalar_type(scalar);
                let parameters =
                    joined(["a_", "b_", "c_"][..inputs.len()].iter().map(|name| format!("{name}: {ty}")), ", ");
                let rest =
                    format!("({parameters}) -> {ty} {{ return {}; }}", narrowed(&self.facts.library, formula, scalar));
                self.helper(format!("{own}_{}", scalar.name()), |_| rest)
            }),
        };
        let Some(function) = function else {
            return self.refuse(format!("WGSL has no {}", name.split(' ').next().unwrap_or(name)));
        };
        let is_test = matches!(builtin.formula, Formula::Test(_));
        let function = self.lane_by_lane(function, &inputs, (if is_test { Scalar::Int } else { scalar }, lanes), false);
        let call = Code::call(function, list);
        if is_test && lanes == 1 { Code::call("i32", call) } else { call }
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
