//! Checks the types in a call of a function from the table in `builtins.rs`.

use ndrange_text::quoted;

use super::state::Lowering;
use crate::arithmetic::{Binary, Conversion};
use crate::builders::{applied, as_truth, converted, negated, node, number_like, truth_type};
use crate::builtins::{Builtin, Formula};
use crate::diagnostic::Result;
use crate::ir::{Expression, Node};
use crate::types::{Identity, Scalar, Type};

/// The functions that have a `native_` and a `half_` form, besides `divide` and `recip`.
const WITH_NATIVE_FORM: [&str; 12] =
    ["cos", "exp", "exp2", "exp10", "log", "log2", "log10", "powr", "rsqrt", "sin", "sqrt", "tan"];
const WITH_FAST_FORM: [&str; 3] = ["distance", "length", "normalize"];

/// The name in the table of a function whose name may ask for a faster and less exact form.
fn table_name(name: &str) -> &str {
    match name.split_once('_') {
        // These two exist only in their fast forms.
        Some(("native" | "half", "divide")) => "fast divide",
        Some(("native" | "half", "recip")) => "fast recip",
        Some(("native" | "half", exact)) if WITH_NATIVE_FORM.contains(&exact) => exact,
        Some(("fast", exact)) if WITH_FAST_FORM.contains(&exact) => exact,
        _ => name,
    }
}

/// These have a form for each scalar type, so no form is the best one for mixed arguments.
fn has_ambiguous_types(name: &str, arguments: &[Expression]) -> bool {
    let is_scalar = |argument: &Expression| argument.ty.lanes() == 1;
    let promoted = |argument: &Expression| argument.ty.scalar().map(Scalar::promoted);
    // On most devices a `size_t` is a `ulong`, so a source may count on that.
    let is_size =
        |argument: &Expression| argument.identity == Identity::SizeT || argument.ty.scalar() == Some(Scalar::ULong);
    ["min", "max", "clamp"].contains(&name)
        && !arguments.iter().all(is_size)
        && arguments.iter().all(is_scalar)
        && arguments.windows(2).any(|pair| promoted(&pair[0]) != promoted(&pair[1]))
}

/// A call with the type of its result. Each argument has `lanes` of `scalar`.
fn typed_call(builtin: &'static Builtin, arguments: Vec<Expression>, scalar: Scalar, lanes: u8) -> Expression {
    let call = |ty| node(ty, Node::Builtin(builtin, arguments));
    let argument_type = Type::Number(scalar, lanes);
    match (builtin.formula, builtin.name) {
        (Formula::Predicate(_), _) => as_truth(call(truth_type(scalar, lanes))),
        (_, "dot" | "length" | "distance") => call(Type::Number(scalar, 1)),
        (_, "abs" | "abs_diff") => converted(call(argument_type), Scalar::integer(scalar.size(), false), lanes),
        (_, "ilogb") => {
            let saturating = Conversion { saturate: true, ..Conversion::default() };
            node(Type::Number(Scalar::Int, lanes), Node::Convert(call(argument_type), saturating))
        }
        _ => call(argument_type),
    }
}

impl Lowering {
    /// A call as an OpenCL source writes it. `None` if the table has no such function.
    pub(super) fn formula_call(&mut self, name: &str, arguments: &[Expression]) -> Result<Option<Expression>> {
        let Some(builtin) = Builtin::named(table_name(name), true) else { return Ok(None) };
        // Here the message can still give the name that the source used.
        self.count_arguments(name, arguments.len(), builtin.arity)?;
        if name.starts_with("native_") || name.starts_with("half_") {
            // These exist only for floats, so any other number becomes one.
            let as_float = |argument: &Expression| match argument.ty.number() {
                Some((_, 1)) => converted(argument.clone(), Scalar::Float, 1),
                _ => argument.clone(),
            };
            return self.table_call(table_name(name), arguments.iter().map(as_float).collect()).map(Some);
        }
        let value = self.table_call(table_name(name), arguments.into())?;
        let are_integers = arguments.iter().all(|argument| argument.ty.is_integer());
        if are_integers && !value.ty.is_integer() && name != "nan" {
            return self.span.invalid(format!("{name} takes floats, and an integer is ambiguous. Cast it to float."));
        }
        if has_ambiguous_types(name, arguments) {
            let advice = "Cast them to one, or write 0 as 0.0f.";
            return self.span.invalid(format!("{name} with arguments of different types is ambiguous. {advice}"));
        }
        if matches!(name, "pown" | "rootn") {
            return self.with_whole_exponent(name, value, arguments).map(Some);
        }
        Ok(Some(value))
    }

    /// A float does not hold every `int`, so `pown` and `rootn` take a large one in two parts that it does hold.
    fn with_whole_exponent(&mut self, name: &str, rounded: Expression, arguments: &[Expression]) -> Result<Expression> {
        let is_small = |lanes: &[u64]| lanes.iter().all(|&bits| (bits as i64).unsigned_abs() <= 1 << 24);
        let (Some((Scalar::Float, lanes)), Some(Scalar::Int)) = (rounded.ty.number(), arguments[1].ty.scalar()) else {
            return Ok(rounded);
        };
        if arguments[1].constant().is_some_and(is_small) {
            return Ok(rounded);
        }
        let base = self.evaluate_now(converted(arguments[0].clone(), Scalar::Float, lanes));
        let whole = self.evaluate_now(converted(arguments[1].clone(), Scalar::Int, lanes));
        let low = applied(Binary::Remainder, whole.clone(), number_like(&whole, 1 << 23));
        if name == "pown" {
            let high = self.table_call(name, vec![base.clone(), applied(Binary::Subtract, whole, low.clone())])?;
            return Ok(applied(Binary::Multiply, high, self.table_call(name, vec![base, low])?));
        }
        // So high a root hardly changes with its degree. What is lost is only whether that is odd.
        let is_odd = applied(Binary::BitAnd, whole.clone(), number_like(&whole, 1));
        let of_size = self.table_call(name, vec![self.table_call("fabs", vec![base.clone()])?, whole.clone()])?;
        let odd = self.table_call("copysign", vec![of_size, base.clone()])?;
        let even = self.table_call(name, vec![base, whole])?;
        self.selection(even, odd, negated(is_odd), (Scalar::Float, lanes))
    }

    /// Calls the function that has exactly this name in the table.
    pub(super) fn table_call(&self, name: &str, arguments: Vec<Expression>) -> Result<Expression> {
        let (scalar, lanes) = self.common_argument_type(&arguments)?;
        // Formulas work on doubles, in which a float's subnormal numbers are normal.
        let name = if name == "isnormal" && scalar != Scalar::Double { "isnormal float" } else { name };
        let Some(builtin) = Builtin::named(name, scalar.is_float()) else {
            return self.span.invalid(format!("There is no function {}.", quoted(name)));
        };
        self.count_arguments(name, arguments.len(), builtin.arity)?;
        let scalar = self.parameter_scalar(builtin, scalar, lanes)?;
        let arguments = arguments.into_iter().map(|argument| converted(argument, scalar, lanes)).collect();
        Ok(typed_call(builtin, arguments, scalar, lanes))
    }

    /// What a function's arguments are converted to, if they are given as `lanes` of `scalar`.
    fn parameter_scalar(&self, builtin: &Builtin, scalar: Scalar, lanes: u8) -> Result<Scalar> {
        let name = builtin.name;
        let given = || Type::Number(scalar, lanes).with_article();
        match builtin.formula {
            Formula::OnIntegers(_) if scalar.is_float() => {
                let remedy = if name == "abs" { " Use fabs." } else { "" };
                return self.span.invalid(format!("{name} takes integers, not {}.{remedy}", given()));
            }
            Formula::OnIntegers(_) => return Ok(scalar),
            Formula::Geometric(_) if lanes > 4 || (name == "cross" && lanes < 3) => {
                return self.span.invalid(format!("{name} does not take {}.", given()));
            }
            _ => {}
        }
        if scalar.is_float() || name == "bitselect" {
            Ok(scalar)
        } else if name == "nan" && scalar.size() == 8 {
            Ok(Scalar::Double)
        } else if lanes == 1 || name == "nan" {
            Ok(Scalar::Float)
        } else {
            self.span.invalid(format!("{name} takes floats, not {}. Use convert_float{lanes}.", given()))
        }
    }

    /// The one type that a built-in takes its arguments as: the first vector's, or the widest scalar.
    pub(super) fn common_argument_type(&self, arguments: &[Expression]) -> Result<(Scalar, u8)> {
        let lanes = self.common_lanes(arguments)?;
        let longest = arguments.iter().filter(|argument| argument.ty.lanes() == lanes);
        let mut scalars = longest.filter_map(|argument| argument.ty.scalar());
        let scalar = if lanes > 1 { scalars.next() } else { scalars.max() };
        match scalar {
            None | Some(Scalar::Bool) => Ok((Scalar::Int, lanes)),
            Some(scalar) => Ok((scalar, lanes)),
        }
    }

    pub(super) fn common_lanes(&self, arguments: &[Expression]) -> Result<u8> {
        let lanes = arguments.iter().map(|argument| argument.ty.lanes()).max().unwrap_or(1);
        for argument in arguments {
            if ![1, lanes].contains(&self.number(argument)?.1) {
                return self.span.invalid("These vectors have different numbers of lanes.");
            }
        }
        Ok(lanes)
    }
}
