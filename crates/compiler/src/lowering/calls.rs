//! Calls of the program's own functions, and of the built-ins that only compute.

use std::rc::Rc;

use ndrange_text::{counted, quoted};

use super::state::Lowering;
use super::symbols::Symbol;
use crate::arithmetic::{Binary, Conversion, Rounding};
use crate::builders::{applied, as_truth, constant, converted, node, nothing, number_like, swizzled, truth_type};
use crate::builtins::{Builtin, Formula, PICK};
use crate::diagnostic::Result;
use crate::ir::{Action, Expression, Function, Handle, Node, WorkItemQuery};
use crate::syntax::tree;
use crate::types::{Scalar, Type};

const LATER_VERSIONS: [&str; 8] = [
    "work_group_",
    "sub_group_",
    "get_sub_group",
    "get_num_sub_groups",
    "get_max_sub_group",
    "atomic_",
    "enqueue_",
    "intel_",
];

/// A name without its rounding suffix, and that rounding.
pub(super) fn without_rounding(name: &str) -> (&str, Rounding) {
    let modes =
        [("_rte", Rounding::Nearest), ("_rtz", Rounding::Zero), ("_rtp", Rounding::Up), ("_rtn", Rounding::Down)];
    modes
        .into_iter()
        .find_map(|(suffix, mode)| Some((name.strip_suffix(suffix)?, mode)))
        .unwrap_or((name, Rounding::Usual))
}

/// These have a form for each scalar type, so no form is the best one for mixed arguments.
fn has_ambiguous_types(name: &str, arguments: &[Expression]) -> bool {
    let is_scalar = |argument: &Expression| argument.ty.lanes() == 1;
    let promoted = |argument: &Expression| argument.ty.number().map(|(scalar, _)| scalar.promoted());
    ["min", "max", "clamp"].contains(&name)
        && arguments.iter().all(is_scalar)
        && arguments.windows(2).any(|pair| promoted(&pair[0]) != promoted(&pair[1]))
}

impl Lowering {
    pub(super) fn count_arguments(&self, name: &str, given: usize, wanted: usize) -> Result<()> {
        if given == wanted {
            Ok(())
        } else {
            self.span.invalid(format!("{name} takes {}, not {given}.", counted(wanted as u32, "argument")))
        }
    }

    pub(super) fn exactly<const COUNT: usize>(
        &self,
        name: &str,
        arguments: &[Expression],
    ) -> Result<[Expression; COUNT]> {
        self.count_arguments(name, arguments.len(), COUNT)?;
        Ok(std::array::from_fn(|index| arguments[index].clone()))
    }

    pub(super) fn call(&mut self, name: &Rc<str>, written: &[tree::Expression]) -> Result<Expression> {
        let span = self.span;
        match self.look_up(name) {
            Some(&Symbol::Function(function)) => self.own_call(function, written),
            Some(_) => span.invalid(format!(
                "{} is not a function. Is an operator missing, or should the brackets be square?",
                quoted(name)
            )),
            None if &**name == "printf" => self.printf(written),
            None => {
                let arguments = self.values(written)?;
                self.span = span;
                self.refuse_cuda(name).and_then(|()| self.builtin_call(name, arguments))
            }
        }
    }

    fn own_call(&mut self, function: Handle<Function>, written: &[tree::Expression]) -> Result<Expression> {
        let span = self.span;
        let callee = &self.program.functions[function];
        self.count_arguments(&callee.name, written.len(), callee.parameters.len())?;
        let mut arguments = Vec::new();
        for (argument, parameter) in written.iter().zip(callee.parameters.clone()) {
            let value = self.value(argument)?;
            arguments.push(self.assigned(value, &self.program.variables[parameter].of.ty.clone())?);
        }
        self.span = span;
        let callee = &self.program.functions[function];
        let result = Some(callee.returns.clone()).filter(|ty| *ty != Type::Void).map(|ty| self.temporary(ty));
        let Some(caller) = self.body.function else {
            let error = span.invalid("A function can be called only from another function.");
            return if self.body.is_in_broken_statement { self.follows_from_an_error() } else { error };
        };
        self.program.functions[caller].calls.push((function, span));
        self.emit(Action::Call { function, arguments, result });
        Ok(result.map_or_else(nothing, |result| self.read_variable(result)))
    }

    pub(super) fn builtin_call(&mut self, name: &str, arguments: Vec<Expression>) -> Result<Expression> {
        let span = self.span;
        if let Some(query) = WorkItemQuery::ALL.into_iter().find(|query| query.function().0 == name) {
            self.count_arguments(name, arguments.len(), query.function().1.into())?;
            let axis = arguments
                .first()
                .map_or(Ok(constant(Scalar::UInt, 0)), |axis| self.assignable(axis.clone(), &Type::UINT))?;
            return Ok(node(Type::UINT, Node::WorkItem(query, axis)));
        }
        let found = match name {
            "select" => {
                let [no, yes, choice] = self.exactly(name, &arguments)?;
                Some(self.selection(no, yes, choice, self.shared_type(&arguments[..2])?)?)
            }
            "any" | "all" => Some(self.any_or_all(name, &arguments)?),
            "shuffle" | "shuffle2" => Some(self.shuffle(name, arguments.clone())?),
            "upsample" => {
                let [high, low] = self.exactly(name, &arguments)?;
                let (scalar, lanes) = self.number(&high)?;
                let _ = self.shared_lanes(&arguments)?;
                let wide = Scalar::integer(2 * scalar.size(), scalar.is_signed());
                let high = self.operation(
                    Binary::ShiftLeft,
                    converted(high, wide, lanes),
                    constant(Scalar::Int, (8 * scalar.size()).into()),
                )?;
                Some(converted(self.operation(Binary::BitOr, high, converted(low, wide, lanes))?, wide, lanes))
            }
            _ if name.contains("_image") => self.image_call(name, &arguments)?,
            _ => self.conversion(name, &arguments)?,
        };
        if let Some(value) = found.map_or_else(|| self.memory_call(name, &arguments), |value| Ok(Some(value)))? {
            return Ok(value);
        }
        let plain = ["native_", "half_", "fast_"].iter().find_map(|prefix| name.strip_prefix(prefix));
        match plain.map_or(name.into(), |plain| {
            if ["divide", "recip"].contains(&plain) { format!("fast {plain}") } else { plain.into() }
        }) {
            known if Builtin::named(&known, true).is_some() => {
                let are_integers = arguments.iter().all(|argument| argument.ty.is_integer());
                let is_ambiguous = has_ambiguous_types(name, &arguments);
                let value = self.compute(&known, arguments)?;
                if are_integers && !value.ty.is_integer() && name != "nan" {
                    self.warn(span, format!("{name} takes floats. Most compilers refuse an integer here as ambiguous, so cast it to float."));
                } else if is_ambiguous {
                    self.warn(span, format!("Real compilers refuse {name} with arguments of different types. Cast them to one, or write 0 as 0.0f."));
                }
                Ok(value)
            }
            _ if self.is_excused(name) => self.follows_from_an_error(),
            _ if name.starts_with("get_image_") || name.ends_with("_imageh") => {
                span.unsupported(format!("NDRange Lab does not have {name}."))
            }
            _ if LATER_VERSIONS.iter().any(|prefix| name.starts_with(prefix)) => {
                span.unsupported(format!("{name} is not in OpenCL C 1.2, which NDRange Lab runs."))
            }
            _ => {
                let hint = name.strip_suffix('f').filter(|stem| Builtin::named(stem, true).is_some());
                let remedy = hint.map_or("Check its spelling, or define it above this line.".into(), |stem| {
                    format!("OpenCL calls it {stem}.")
                });
                span.invalid(format!("There is no function {}. {remedy}", quoted(name)))
            }
        }
    }

    fn shared_lanes(&self, arguments: &[Expression]) -> Result<u8> {
        let lanes = arguments.iter().map(|argument| argument.ty.lanes()).max().unwrap_or(1);
        for argument in arguments {
            if ![1, lanes].contains(&self.number(argument)?.1) {
                return self.span.invalid("These vectors have different numbers of lanes.");
            }
        }
        Ok(lanes)
    }

    /// The one type that a built-in takes its arguments as: the first vector's, or the widest scalar.
    fn shared_type(&self, arguments: &[Expression]) -> Result<(Scalar, u8)> {
        let lanes = self.shared_lanes(arguments)?;
        let mut scalars =
            arguments.iter().filter_map(|argument| argument.ty.number()).filter(|own| own.1 == lanes).map(|own| own.0);
        Ok((
            if lanes > 1 { scalars.next() } else { scalars.max() }
                .filter(|&scalar| scalar != Scalar::Bool)
                .unwrap_or(Scalar::Int),
            lanes,
        ))
    }

    pub(super) fn compute(&self, name: &str, arguments: Vec<Expression>) -> Result<Expression> {
        let (scalar, lanes) = self.shared_type(&arguments)?;
        let name = if name == "isnormal" && scalar != Scalar::Double { "isnormal float" } else { name };
        let Some(builtin) = Builtin::named(name, scalar.is_float()) else {
            return self.span.invalid(format!("There is no function {}.", quoted(name)));
        };
        self.count_arguments(name, arguments.len(), builtin.arity)?;
        let given = Type::Number(scalar, lanes);
        let scalar = match builtin.formula {
            Formula::Whole(_) if scalar.is_float() => {
                return self.span.invalid(format!(
                    "{name} takes integers, not {}.{}",
                    given.with_article(),
                    if name == "abs" { " Use fabs." } else { "" }
                ));
            }
            Formula::Geometric(_) if lanes > 4 || (name == "cross" && lanes < 3) => {
                return self.span.invalid(format!("{name} does not take {}.", given.with_article()));
            }
            Formula::Whole(_) => scalar,
            _ if scalar.is_float() || name == "bitselect" => scalar,
            _ if name == "nan" && scalar.size() == 8 => Scalar::Double,
            _ if lanes == 1 || name == "nan" => Scalar::Float,
            _ => {
                return self
                    .span
                    .invalid(format!("{name} takes floats, not {}. Use convert_float{lanes}.", given.with_article()));
            }
        };
        let arguments = arguments.into_iter().map(|argument| converted(argument, scalar, lanes)).collect();
        let call = |ty| node(ty, Node::Builtin(builtin, arguments));
        Ok(match (builtin.formula, name) {
            (Formula::Test(_), _) => as_truth(call(truth_type(scalar, lanes))),
            (_, "dot" | "length" | "distance") => call(Type::Number(scalar, 1)),
            (_, "abs" | "abs_diff") => converted(call(given), Scalar::integer(scalar.size(), false), lanes),
            (_, "ilogb") => {
                let saturating = Conversion { saturate: true, ..Conversion::default() };
                node(Type::Number(Scalar::Int, lanes), Node::Convert(call(Type::Number(scalar, lanes)), saturating))
            }
            _ => call(Type::Number(scalar, lanes)),
        })
    }

    /// `convert_…` and `as_…`.
    fn conversion(&self, name: &str, arguments: &[Expression]) -> Result<Option<Expression>> {
        let (stem, rounding) = without_rounding(name);
        let (stem, saturate) = stem.strip_suffix("_sat").map_or((stem, false), |stem| (stem, true));
        let converts = stem.strip_prefix("convert_");
        let reinterprets = name.strip_prefix("as_");
        let Some(to) = converts.or(reinterprets).and_then(Type::named) else { return Ok(None) };
        let [value] = self.exactly(name, arguments)?;
        self.number(&value)?;
        match converts {
            Some(_) if value.ty.lanes() == to.lanes() => {
                Ok(Some(node(to, Node::Convert(value, Conversion { saturate, rounding }))))
            }
            None if value.ty.size() == to.size() => Ok(Some(node(to, Node::Reinterpret(value)))),
            Some(_) => self
                .span
                .invalid(format!("{name} keeps the number of lanes, so it cannot take {}.", value.ty.with_article())),
            None => self.span.invalid(format!(
                "{name} keeps the bytes, so it cannot take {}, whose size differs.",
                value.ty.with_article()
            )),
        }
    }

    fn any_or_all(&mut self, name: &str, arguments: &[Expression]) -> Result<Expression> {
        let [value] = self.exactly(name, arguments)?;
        let (scalar, lanes) = self.number(&value)?;
        if !scalar.is_signed() {
            return self
                .span
                .invalid(format!("{name} takes signed integers, such as the result of comparing vectors."));
        }
        let value = self.kept(value);
        let operator = if name == "any" { Binary::BitOr } else { Binary::BitAnd };
        let lane = |lane: u8| swizzled(value.clone(), vec![lane]);
        let combined = (1..lanes).fold(lane(0), |combined, next| applied(operator, combined, lane(next)));
        Ok(applied(Binary::Less, combined, constant(scalar, 0)))
    }

    fn shuffle(&mut self, name: &str, mut arguments: Vec<Expression>) -> Result<Expression> {
        self.count_arguments(name, arguments.len(), if name == "shuffle" { 2 } else { 3 })?;
        let mask = arguments.remove(arguments.len() - 1);
        let (scalar, lanes) = self.number(&arguments[0])?;
        let (_, result_lanes) = self.number(&mask)?;
        if arguments.iter().any(|source| source.ty != arguments[0].ty)
            || [lanes, result_lanes].iter().any(|lanes| [1, 3].contains(lanes))
        {
            return self.span.invalid(format!("{name} takes vectors of 2, 4, 8 or 16 lanes."));
        }
        let last = number_like(&mask, i32::from(lanes) * arguments.len() as i32 - 1);
        let mask = self.operation(Binary::BitAnd, mask, last).map(|mask| self.kept(mask))?;
        let mut result = converted(constant(scalar, 0), scalar, result_lanes);
        let sources: Vec<_> = arguments.into_iter().map(|source| self.kept(source)).collect();
        for (number, (source, lane)) in
            (0..).zip(sources.iter().flat_map(|source| (0..lanes).map(move |lane| (source, lane))))
        {
            let wanted = applied(Binary::Equal, mask.clone(), number_like(&mask, number));
            result = node(
                result.ty.clone(),
                Node::Builtin(&PICK, vec![result, swizzled(source.clone(), vec![lane; result_lanes.into()]), wanted]),
            );
        }
        Ok(result)
    }
}
