//! Finds which of OpenCL's built-in functions a call means, and lowers those that rearrange or convert values.
//!
//! To add a built-in function, start at the top of `builtins.rs`.

use ndrange_text::quoted;

use super::state::Lowering;
use crate::arithmetic::{Binary, Conversion, Rounding};
use crate::builders::{applied, constant, converted, node, number_like, swizzled};
use crate::builtins::{Builtin, PICK};
use crate::diagnostic::Result;
use crate::ir::{Expression, Node, WorkItemQuery};
use crate::types::{Scalar, Type};

/// How the names start of the functions that later versions and extensions add.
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

impl Lowering {
    /// Each family of functions gives `None` for a name that is not one of its own.
    pub(super) fn builtin_call(&mut self, name: &str, arguments: &[Expression]) -> Result<Expression> {
        if let Some(query) = WorkItemQuery::named(name) {
            return self.work_item_call(query, arguments);
        }
        if let Some(value) = self.vector_call(name, arguments)? {
            return Ok(value);
        }
        if let Some(value) = self.image_call(name, arguments)? {
            return Ok(value);
        }
        if let Some(value) = self.conversion(name, arguments)? {
            return Ok(value);
        }
        if let Some(value) = self.memory_call(name, arguments)? {
            return Ok(value);
        }
        if let Some(value) = self.vector_access(name, arguments)? {
            return Ok(value);
        }
        if let Some(value) = self.formula_call(name, arguments)? {
            return Ok(value);
        }
        self.unknown_builtin(name)
    }

    fn unknown_builtin(&self, name: &str) -> Result<Expression> {
        if self.is_silenced(name) {
            return self.follows_from_an_error();
        }
        if name.starts_with("get_image_") || name.ends_with("_imageh") {
            return self.span.unsupported(format!("NDRange Lab does not have {name}."));
        }
        if LATER_VERSIONS.iter().any(|prefix| name.starts_with(prefix)) {
            return self.span.unsupported(format!("{name} is not in OpenCL C 1.2, which NDRange Lab runs."));
        }
        let remedy = match name.strip_suffix('f') {
            Some(stem) if Builtin::named(stem, true).is_some() => format!("OpenCL calls it {stem}."),
            _ => "Check its spelling, or define it above this line.".into(),
        };
        self.span.invalid(format!("There is no function {}. {remedy}", quoted(name)))
    }

    fn work_item_call(&self, query: WorkItemQuery, arguments: &[Expression]) -> Result<Expression> {
        let (name, takes_axis) = query.function();
        self.count_arguments(name, arguments.len(), takes_axis.into())?;
        let axis = match arguments.first() {
            Some(axis) => self.convert_implicitly(axis.clone(), &Type::UINT)?,
            None => constant(Scalar::UInt, 0),
        };
        let value = node(Type::UINT, Node::WorkItem(query, axis));
        Ok(if query == WorkItemQuery::WorkDim { value } else { value.known_as(self.size_identity()) })
    }

    fn vector_call(&mut self, name: &str, arguments: &[Expression]) -> Result<Option<Expression>> {
        let value = match name {
            "select" => {
                let [no, yes, choice] = self.exactly(name, arguments)?;
                self.selection(no, yes, choice, self.common_argument_type(&arguments[..2])?)?
            }
            "any" | "all" => self.any_or_all(name, arguments)?,
            "shuffle" | "shuffle2" => self.shuffle(name, arguments)?,
            "upsample" => self.upsample(name, arguments)?,
            _ => return Ok(None),
        };
        Ok(Some(value))
    }

    /// `shuffle` and `shuffle2`, as a chain of selections with one for each lane of each source.
    fn shuffle(&mut self, name: &str, arguments: &[Expression]) -> Result<Expression> {
        let source_count = if name == "shuffle" { 1 } else { 2 };
        self.count_arguments(name, arguments.len(), source_count + 1)?;
        let sources = &arguments[..source_count];
        let mask = &arguments[source_count];
        let (scalar, lanes) = self.number(&sources[0])?;
        let (_, result_lanes) = self.number(mask)?;
        let types_differ = sources.iter().any(|source| source.ty != sources[0].ty);
        if types_differ || matches!(lanes, 1 | 3) || matches!(result_lanes, 1 | 3) {
            return self.span.invalid(format!("{name} takes vectors of 2, 4, 8 or 16 lanes."));
        }
        let last_index = number_like(mask, i32::from(lanes) * source_count as i32 - 1);
        let mask = self.operation(Binary::BitAnd, mask.clone(), last_index)?;
        let mask = self.evaluate_now(mask);
        let mut result = converted(constant(scalar, 0), scalar, result_lanes);
        let mut index = 0;
        for source in sources {
            let source = self.evaluate_now(source.clone());
            for lane in 0..lanes {
                let is_chosen = applied(Binary::Equal, mask.clone(), number_like(&mask, index));
                let candidate = swizzled(source.clone(), vec![lane; result_lanes.into()]);
                result = node(result.ty.clone(), Node::Builtin(&PICK, vec![result, candidate, is_chosen]));
                index += 1;
            }
        }
        Ok(result)
    }

    /// Joins two integers into one of twice their width.
    fn upsample(&self, name: &str, arguments: &[Expression]) -> Result<Expression> {
        let [high, low] = self.exactly(name, arguments)?;
        let (scalar, lanes) = self.number(&high)?;
        self.common_lanes(arguments)?;
        let wide = Scalar::integer(2 * scalar.size(), scalar.is_signed());
        let bits = constant(Scalar::Int, (8 * scalar.size()).into());
        let shifted = self.operation(Binary::ShiftLeft, converted(high, wide, lanes), bits)?;
        let joined = self.operation(Binary::BitOr, shifted, converted(low, wide, lanes))?;
        Ok(converted(joined, wide, lanes))
    }

    /// `convert_…` and `as_…`.
    fn conversion(&self, name: &str, arguments: &[Expression]) -> Result<Option<Expression>> {
        if let Some(to) = name.strip_prefix("as_").and_then(Type::named) {
            let value = self.only_number(name, arguments)?;
            if value.ty.size() != to.size() {
                let given = value.ty.with_article();
                return self
                    .span
                    .invalid(format!("{name} keeps the bytes, so it cannot take {given}, whose size differs."));
            }
            return Ok(Some(node(to, Node::Reinterpret(value))));
        }
        let (stem, rounding) = Rounding::split_suffix(name);
        let saturate = stem.ends_with("_sat");
        let stem = stem.strip_suffix("_sat").unwrap_or(stem);
        let Some(to) = stem.strip_prefix("convert_").and_then(Type::named) else { return Ok(None) };
        let value = self.only_number(name, arguments)?;
        if value.ty.lanes() != to.lanes() {
            let given = value.ty.with_article();
            return self.span.invalid(format!("{name} keeps the number of lanes, so it cannot take {given}."));
        }
        Ok(Some(node(to, Node::Convert(value, Conversion { saturate, rounding }))))
    }

    /// The argument of a function that takes one scalar or vector.
    fn only_number(&self, name: &str, arguments: &[Expression]) -> Result<Expression> {
        let [value] = self.exactly(name, arguments)?;
        self.number(&value)?;
        Ok(value)
    }

    fn any_or_all(&mut self, name: &str, arguments: &[Expression]) -> Result<Expression> {
        let [value] = self.exactly(name, arguments)?;
        let (scalar, lanes) = self.number(&value)?;
        if !scalar.is_signed() {
            return self
                .span
                .invalid(format!("{name} takes signed integers, such as the result of comparing vectors."));
        }
        let value = self.evaluate_now(value);
        let operator = if name == "any" { Binary::BitOr } else { Binary::BitAnd };
        let lane = |lane: u8| swizzled(value.clone(), vec![lane]);
        let combined = (1..lanes).fold(lane(0), |combined, next| applied(operator, combined, lane(next)));
        // These functions look only at each lane's top bit.
        Ok(applied(Binary::Less, combined, constant(scalar, 0)))
    }
}
