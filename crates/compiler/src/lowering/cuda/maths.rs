//! CUDA's maths functions, with the overloads that nvcc has of each.

use ndrange_text::joined;

use crate::arithmetic::Binary;
use crate::builders::{applied, constant, converted};
use crate::builtins::CUDA_MATHS;
use crate::diagnostic::Result;
use crate::ir::Expression;
use crate::lowering::identities::arithmetic_identity;
use crate::lowering::state::Lowering;
use crate::types::{Identity, Scalar};

/// Those that have a fast form, such as `__sinf`. `__powf` is in the prelude.
const WITH_FAST_FORM: [&str; 9] = ["cos", "exp", "exp10", "log", "log2", "log10", "sin", "tan", "tanh"];

const PREDICATES: [&str; 4] = ["isfinite", "isinf", "isnan", "signbit"];

fn listed(name: &str) -> Option<&'static str> {
    CUDA_MATHS.split_whitespace().find(|listed| *listed == name)
}

/// The built-in behind a function that has no overloads, and the type that it takes.
fn with_one_type(name: &str) -> Option<(&'static str, Scalar, Identity)> {
    let (prefix, stem) = name.split_at_checked(name.len().checked_sub(3)?)?;
    let stem = ["min", "max", "abs"].into_iter().find(|known| *known == stem);
    match (prefix, stem) {
        ("u", Some(stem @ ("min" | "max"))) => return Some((stem, Scalar::UInt, Identity::Plain)),
        ("ull", Some(stem @ ("min" | "max"))) => return Some((stem, Scalar::ULong, Identity::LongLong)),
        ("l", Some("abs")) => return Some(("abs", Scalar::Long, Identity::Plain)),
        ("ll", Some(stem)) => return Some((stem, Scalar::Long, Identity::LongLong)),
        _ => {}
    }
    // `sinf` and the fast `__sinf` are both `sin` on floats.
    let stem = name.strip_suffix('f')?;
    let stem = stem.strip_prefix("__").filter(|fast| WITH_FAST_FORM.contains(fast)).unwrap_or(stem);
    Some((listed(stem)?, Scalar::Float, Identity::Plain))
}

impl Lowering {
    /// `None` if `name` is not one of them.
    pub(super) fn maths(&mut self, name: &str, arguments: &[Expression]) -> Result<Option<Expression>> {
        let Some((name, scalar, identity)) = self.maths_overload(name, arguments)? else { return Ok(None) };
        let mut arguments = arguments.to_vec();
        // The others are pointers for a second result, or mistakes.
        for argument in arguments.iter_mut().filter(|argument| argument.ty.number().is_some()) {
            *argument = converted(argument.clone(), scalar, 1);
        }
        let value = match self.memory_call(name, &arguments)? {
            Some(value) => value,
            None => self.table_call(name, arguments.clone())?,
        };
        Ok(Some(match name {
            // OpenCL's gives an unsigned number.
            "abs" => converted(value, scalar, 1).known_as(identity),
            "min" | "max" => value.known_as(identity),
            // For NaN, OpenCL's gives INT_MAX, and CUDA's the number after it.
            "ilogb" => {
                let is_nan = converted(self.table_call("isnan", arguments)?, Scalar::UInt, 1);
                let flipped = applied(Binary::Subtract, constant(Scalar::UInt, 0), is_nan);
                applied(Binary::BitXor, value, converted(flipped, Scalar::Int, 1))
            }
            _ if PREDICATES.contains(&name) => value.known_as(Identity::Truth),
            _ => value,
        }))
    }

    /// The built-in that a call means, and the type that it takes.
    fn maths_overload(&self, name: &str, arguments: &[Expression]) -> Result<Option<(&'static str, Scalar, Identity)>> {
        // The second argument of `ldexp` is always an int.
        let deciding = arguments.iter().take(if name == "ldexp" { 1 } else { arguments.len() });
        let numbers = Vec::from_iter(deciding.filter(|argument| argument.ty.number().is_some()));
        let scalars = Vec::from_iter(numbers.iter().filter_map(|number| number.ty.scalar()).map(Scalar::promoted));
        let widest = scalars.iter().copied().max().unwrap_or(Scalar::Int);
        let identity = arithmetic_identity(widest, &numbers);
        let are_floats = scalars.iter().all(|scalar| scalar.is_float());
        let (builtin, scalar, exists) = match (name, listed(name)) {
            ("min" | "max", _) => {
                // Two integers may differ only in their sign.
                let are_alike = scalars.iter().all(|scalar| !scalar.is_float() && scalar.size() == widest.size())
                    && numbers.iter().all(|number| arithmetic_identity(widest, &[number]) == identity);
                (if name == "min" { "min" } else { "max" }, widest, are_floats || are_alike)
            }
            ("abs", _) => (if are_floats { "fabs" } else { "abs" }, widest, are_floats || widest.is_signed()),
            (_, Some(builtin)) if are_floats && scalars.iter().all(|scalar| *scalar == widest) => {
                (builtin, widest, true)
            }
            // For integers and mixed types, C++ has templates that work in doubles. Most are only for the host.
            (_, Some(builtin)) => {
                let is_for_device = builtin == "pow" || (builtin == "copysign" && are_floats);
                (builtin, Scalar::Double, is_for_device || !self.refuses_host_constexpr())
            }
            (_, None) => return Ok(with_one_type(name)),
        };
        if !exists {
            let given = joined(numbers.iter().map(|number| number.source_type().spelled()), ", ");
            let remedy = match builtin {
                "min" | "max" => "Cast both to one type, or write 0 as 0.0f.".into(),
                "abs" => "Cast it to a signed type.".into(),
                _ => format!("Use {name}f for floats, or cast to double."),
            };
            return self.span.invalid(format!("CUDA has no {name} for ({given}). {remedy}"));
        }
        Ok(Some((builtin, scalar, identity)))
    }
}
