//! `vload4`, `vstore_half2_rtz` and their kin, as accesses to single elements.

use super::state::Lowering;
use crate::arithmetic::{Conversion, Rounding};
use crate::builders::{constant, converted, node, nothing, offset, swizzled};
use crate::diagnostic::Result;
use crate::ir::{Expression, Node, Place};
use crate::types::{Scalar, Type, lanes};

/// What the name of such a function says.
struct VectorAccess {
    is_store: bool,
    /// Whether memory holds halves, which the kernel sees as floats.
    is_half: bool,
    lanes: u8,
    /// How many elements lie from one vector to the next. It is 4 for an aligned vector of 3.
    stride: u8,
    rounding: Rounding,
}

impl VectorAccess {
    fn named(name: &str) -> Option<Self> {
        let (stem, rounding) = Rounding::split_suffix(name);
        let rest = stem.strip_prefix("vstore").or_else(|| stem.strip_prefix("vload"))?;
        let after_half = rest.strip_prefix("_half").or_else(|| rest.strip_prefix("a_half"));
        let is_half = after_half.is_some();
        let lanes = lanes(after_half.unwrap_or(rest))?;
        if lanes == 1 && !is_half {
            return None;
        }
        let stride = if rest.starts_with('a') { lanes.next_power_of_two() } else { lanes };
        Some(Self { is_store: stem.starts_with("vstore"), is_half, lanes, stride, rounding })
    }
}

impl Lowering {
    /// `None` if `name` is not one of them.
    pub(super) fn vector_access(&mut self, name: &str, arguments: &[Expression]) -> Result<Option<Expression>> {
        let Some(access) = VectorAccess::named(name) else { return Ok(None) };
        self.count_arguments(name, arguments.len(), if access.is_store { 3 } else { 2 })?;
        let [index, pointer] = self.exactly(name, &arguments[arguments.len() - 2..])?;
        let scalar = match pointer.ty.target().and_then(|target| target.ty.number()) {
            Some((scalar, 1)) if (scalar == Scalar::Half) == access.is_half => scalar,
            _ => return self.span.invalid(format!("{name} cannot take {}.", pointer.ty.with_article())),
        };
        let element_bytes = i64::from(scalar.size());
        let index = self.convert_implicitly(index, &Type::UINT)?;
        let first = self.evaluate_now(offset(pointer, index, element_bytes * i64::from(access.stride)));
        let element = |lane: u8| offset(first.clone(), constant(Scalar::Int, lane.into()), element_bytes);
        let in_memory = Type::Number(scalar, access.lanes);
        if !access.is_store {
            let load = |lane| node(Type::Number(scalar, 1), Node::Read(Place::Deref(element(lane))));
            let loaded = node(in_memory, Node::Compose((0..access.lanes).map(load).collect()));
            return Ok(Some(if access.is_half { converted(loaded, Scalar::Float, access.lanes) } else { loaded }));
        }
        let value = arguments[0].clone();
        let (_, value_lanes) = self.number(&value)?;
        let value = if access.is_half && value_lanes == access.lanes {
            node(in_memory, Node::Convert(value, Conversion { saturate: false, rounding: access.rounding }))
        } else {
            self.convert_implicitly(value, &in_memory)?
        };
        let value = self.evaluate_now(value);
        for lane in 0..access.lanes {
            self.store_through(element(lane), swizzled(value.clone(), vec![lane]))?;
        }
        Ok(Some(nothing()))
    }
}
