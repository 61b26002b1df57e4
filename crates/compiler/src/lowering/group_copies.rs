//! `async_work_group_copy` and its strided form. The group's first work-item does the whole copy, in a loop.

use super::state::Lowering;
use super::values::Operand;
use crate::arithmetic::Binary;
use crate::builders::{applied, constant, node, offset};
use crate::diagnostic::Result;
use crate::ir::{Action, Block, Expression, Node, Statement, WorkItemQuery, copy_flags};
use crate::types::{Scalar, Space, Type};

struct GroupCopy {
    to: Expression,
    from: Expression,
    is_to_local: bool,
    element_bytes: i64,
    count: Expression,
    /// How many elements apart they lie in global memory. In local memory they lie side by side.
    stride: Expression,
}

impl Lowering {
    /// Gives the copy's event, which is always 0.
    pub(super) fn group_copy(&mut self, name: &str, arguments: &[Expression]) -> Result<Expression> {
        let copy = self.group_copy_operands(name, arguments)?;
        let zero = constant(Scalar::UInt, 0);
        self.emit(Action::Barrier { fences: constant(Scalar::UInt, copy_flags::STARTS) });
        let otherwise = self.copy_loop(copy)?;
        let local_id = node(Type::UINT, Node::WorkItem(WorkItemQuery::LocalLinearId, zero.clone()));
        self.emit(Action::If { condition: local_id, then: Vec::new(), otherwise });
        self.emit(Action::Barrier { fences: constant(Scalar::UInt, copy_flags::ENDS) });
        Ok(zero)
    }

    fn group_copy_operands(&mut self, name: &str, arguments: &[Expression]) -> Result<GroupCopy> {
        let is_strided = name == "async_work_group_strided_copy";
        self.count_arguments(name, arguments.len(), if is_strided { 5 } else { 4 })?;
        let to = self.evaluate_now(arguments[0].clone());
        let from = self.evaluate_now(arguments[1].clone());
        let target = match (to.ty.target(), from.ty.target()) {
            (Some(target), Some(source))
                if target.ty == source.ty && (target.space == Space::Local) != (source.space == Space::Local) =>
            {
                target.clone()
            }
            _ => {
                return self
                    .span
                    .invalid(format!("{name} copies between a __local and a __global pointer of one type."));
            }
        };
        let count = self.convert_implicitly(arguments[2].clone(), &Type::UINT)?;
        let stride = if is_strided {
            self.convert_implicitly(arguments[3].clone(), &Type::UINT)?
        } else {
            constant(Scalar::UInt, 1)
        };
        Ok(GroupCopy {
            to,
            from,
            is_to_local: target.space == Space::Local,
            element_bytes: target.ty.size().into(),
            count: self.evaluate_now(count),
            stride: self.evaluate_now(stride),
        })
    }

    fn copy_loop(&mut self, copy: GroupCopy) -> Result<Block> {
        let counter = self.temporary(Type::UINT);
        let index = self.read_variable(counter);
        let (body, outcome) = self.collecting(|this| this.copy_element(copy, index.clone()));
        outcome?;
        let statement = |action| Statement { line: self.span.line, action };
        let next_index = applied(Binary::Add, index, constant(Scalar::UInt, 1));
        let continuing = vec![statement(Action::assign(counter, next_index))];
        Ok(vec![
            statement(Action::assign(counter, constant(Scalar::UInt, 0))),
            statement(Action::Loop { body, continuing }),
        ])
    }

    /// The body of the loop.
    fn copy_element(&mut self, copy: GroupCopy, index: Expression) -> Result<()> {
        self.emit_unless(applied(Binary::Less, index.clone(), copy.count), Action::Break);
        let global_index = applied(Binary::Multiply, index.clone(), copy.stride);
        let (to_index, from_index) = if copy.is_to_local { (index, global_index) } else { (global_index, index) };
        let source = self.dereference(offset(copy.from, from_index, copy.element_bytes))?;
        let value = self.read(Operand::Object(source));
        self.store_through(offset(copy.to, to_index, copy.element_bytes), value)
    }
}
