//! Writes calls of OpenCL's built-in functions.

use ndrange_text::joined;

use super::code::Code;
use super::library::{self, Library};
use super::syntax::{literal, narrowed, number_type, recast, scalar_type};
use super::writer::{PARAMETER_NAMES, ScalarFunction, Writer};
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

/// An integer built-in as a formula in its arguments `a_`, `b_` and `c_`.
fn integer_formula(library: &Library, name: &str, scalar: Scalar) -> Option<Code> {
    let ty = scalar_type(scalar);
    let bits = 8 * scalar.size();
    let least = literal(library, scalar, &[saturated(scalar, i128::MIN) as u64]);
    let most = literal(library, scalar, &[saturated(scalar, i128::MAX) as u64]);
    let unsigned = format!("extractBits(u32(a_), 0u, {bits}u)");
    let binary = |left: &str, operator, right: &str| Code::Binary { left: left.into(), operator, right: right.into() };
    let high_half_of_product = || match scalar {
        Scalar::Int => Code::call(library.include("signed_high_product"), "a_, b_"),
        Scalar::UInt => Code::call(library.include("high_product"), "a_, b_"),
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
        "mul_hi" => high_half_of_product(),
        "mad_hi" => high_half_of_product().binary("+", &"c_".into()),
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
        if name == "select"
            && let [_, _, condition] = arguments
        {
            let choices = self.value_list(&arguments[..2]);
            return Code::call("select", format!("{choices}, {}", self.condition(condition)));
        }
        let values = self.value_list(arguments);
        if name == GROUP_VALUE.name {
            let bits = recast(self.value(&arguments[0]), scalar, Scalar::UInt, 1);
            return recast(Code::call(self.library("value_for_the_group"), bits), Scalar::UInt, scalar, 1);
        }
        if let Some(wgsl_name) = same_in_wgsl(name) {
            return self.narrowed(Code::call(wgsl_name, values), scalar, lanes);
        }
        if let Formula::Geometric(_) = builtin.formula {
            return Code::call(self.geometric_function(name, lanes), values);
        }

        let input_count = arguments.len();
        let Some(function_name) = self.scalar_builtin(name, scalar, input_count) else {
            // The IR splits some built-ins in two, such as "frexp value". The source has only the first word.
            let name_in_source = name.split(' ').next().unwrap_or(name);
            return self.refuse(format!("WGSL has no {name_in_source}"));
        };
        let is_test = matches!(builtin.formula, Formula::Predicate(_));
        let result = if is_test { Scalar::Int } else { scalar };
        let function = ScalarFunction { name: function_name, input: scalar, input_count, result, takes_site: false };
        let call = Code::call(self.lane_by_lane(function, lanes), values);
        if is_test && lanes == 1 { Code::call("i32", call) } else { call }
    }

    /// The name of a function that does a built-in's work on scalars. Those on floats are in the library.
    fn scalar_builtin(&mut self, name: &str, scalar: Scalar, input_count: usize) -> Option<String> {
        let prefixed = format!("cl_{}", name.replace(' ', "_"));
        if scalar.is_float() {
            return library::declares(&prefixed).then(|| self.library(&prefixed).into());
        }
        let formula = integer_formula(&self.analysis.library, name, scalar)?;
        let result = narrowed(&self.analysis.library, formula, scalar);
        let ty = scalar_type(scalar);
        let parameters = joined(PARAMETER_NAMES[..input_count].iter().map(|name| format!("{name}: {ty}")), ", ");
        let definition = format!("({parameters}) -> {ty} {{ return {result}; }}");
        Some(self.helper(format!("{prefixed}_{}", scalar.name()), |_| definition))
    }

    /// WGSL's function of the same name, except where that is missing or differs.
    fn geometric_function(&mut self, name: &str, lanes: u8) -> String {
        let ty = number_type(Scalar::Float, lanes);
        let definition = match (name, lanes) {
            ("dot", 1) => "(a_: f32, b_: f32) -> f32 { return a_ * b_; }".into(),
            ("cross", 4) => "(a_: vec4f, b_: vec4f) -> vec4f { return vec4f(cross(a_.xyz, b_.xyz), 0.0f); }".into(),
            // OpenCL leaves a zero vector as it is.
            ("normalize", _) => {
                format!("(a_: {ty}) -> {ty} {{ return select(a_ / length(a_), a_, length(a_) == 0.0f); }}")
            }
            _ => return name.into(),
        };
        self.helper(format!("cl_{name}_{ty}"), |_| definition)
    }
}
