//! The bounds of small indices within one routine. An access that is known to stay in bounds needs no test.

use super::steps::Bounds;
use super::writer::Writer;
use crate::arithmetic::{Binary, saturated};
use crate::ir::{Expression, Node, Place, WorkItemQuery};
use crate::types::Scalar;

/// Only bounds below this are kept, so that no product of them overflows.
const BOUND_LIMIT: u64 = 1 << 24;

impl Writer<'_> {
    /// Of an integer, where a quick look can tell.
    pub fn bounds(&self, expression: &Expression) -> Option<Bounds> {
        if !expression.ty.is_integer() {
            return None;
        }
        let (scalar, _) = expression.ty.number()?;
        let bounds = match &*expression.node {
            Node::Constant(lanes) => Bounds::exactly(lanes[0] as i64),
            Node::Read(Place::Variable(variable)) => *self.scope.bounds.get(variable)?,
            Node::Convert(from, _) if scalar != Scalar::Bool => self.bounds(from)?,
            Node::WorkItem(WorkItemQuery::LocalId, axis) => {
                let size = *self.analysis.largest_group.get(axis.constant()?[0] as usize)?;
                Bounds { least: 0, most: i64::from(size) - 1 }
            }
            Node::Binary(operator, left, right) => of_operation(*operator, self.bounds(left)?, self.bounds(right)?)?,
            _ => return None,
        };
        let fits = |end: i64| end.unsigned_abs() < BOUND_LIMIT && saturated(scalar, end.into()) == end.into();
        (fits(bounds.least) && fits(bounds.most)).then_some(bounds)
    }

    /// Of a pointer's distance from the start of its object.
    pub fn byte_offset_bounds(&self, pointer: &Expression) -> Option<Bounds> {
        match *pointer.node {
            Node::Address(_) => Some(Bounds::exactly(0)),
            Node::Read(Place::Variable(variable)) if self.scope.unmoved_buffers.contains(&variable) => {
                Some(Bounds::exactly(0))
            }
            Node::Offset(ref base, ref index, stride @ 0..) => {
                let base = self.byte_offset_bounds(base)?;
                let index = self.bounds(index)?;
                Some(Bounds { least: base.least + index.least * stride, most: base.most + index.most * stride })
            }
            _ => None,
        }
    }
}

fn of_operation(operator: Binary, left: Bounds, right: Bounds) -> Option<Bounds> {
    match operator {
        Binary::Add => Some(Bounds { least: left.least + right.least, most: left.most + right.most }),
        Binary::Subtract => Some(Bounds { least: left.least - right.most, most: left.most - right.least }),
        Binary::Multiply if left.least >= 0 && right.least >= 0 => {
            Some(Bounds { least: left.least * right.least, most: left.most * right.most })
        }
        _ => None,
    }
}
