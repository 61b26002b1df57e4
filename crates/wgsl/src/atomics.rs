//! Lowers the operations on atomics.

use naga::AtomicFunction;
use ndrange_compiler::arithmetic::Binary;
use ndrange_compiler::ir::{Action, Atomic, Expression, Place};
use ndrange_compiler::types::Type;

use crate::body::{Body, NagaExpression};
use crate::term::{Term, zero};
use crate::types::Result;

impl Body<'_, '_> {
    /// Gives the old value.
    fn atomic(&mut self, operation: Atomic, pointer: Expression, operands: Vec<Expression>) -> Expression {
        let result = self.temporary(operands[0].ty.clone());
        self.emit_effect(Action::Atomic { operation, pointer, operands, result });
        self.read(result)
    }

    /// The IR has no atomic that only reads, and this one changes nothing.
    pub fn atomic_load(&mut self, pointer: NagaExpression, ty: Type) -> Result<Expression> {
        let pointer = self.plain(pointer)?;
        Ok(self.atomic(Atomic::Combine(Binary::BitOr), pointer, vec![zero(ty)]))
    }

    /// The IR has no atomic that only writes either.
    pub fn atomic_store(&mut self, pointer: NagaExpression, value: NagaExpression) -> Result<()> {
        let pointer = self.plain(pointer)?;
        let value = self.plain(value)?;
        self.atomic(Atomic::Exchange, pointer, vec![value]);
        Ok(())
    }

    pub fn atomic_function(
        &mut self,
        function: AtomicFunction,
        pointer: NagaExpression,
        value: NagaExpression,
        result: Option<NagaExpression>,
    ) -> Result<()> {
        let pointer = self.plain(pointer)?;
        let mut operands = vec![self.plain(value)?];
        let operation = match function {
            AtomicFunction::Add => Atomic::Combine(Binary::Add),
            AtomicFunction::Subtract => Atomic::Combine(Binary::Subtract),
            AtomicFunction::And => Atomic::Combine(Binary::BitAnd),
            AtomicFunction::InclusiveOr => Atomic::Combine(Binary::BitOr),
            AtomicFunction::ExclusiveOr => Atomic::Combine(Binary::BitXor),
            AtomicFunction::Min => Atomic::Min,
            AtomicFunction::Max => Atomic::Max,
            AtomicFunction::Exchange { compare: None } => Atomic::Exchange,
            AtomicFunction::Exchange { compare: Some(expected) } => {
                let expected = self.plain(expected)?;
                operands.insert(0, self.saved(expected));
                Atomic::CompareExchange
            }
        };
        let expected = operands[0].clone();
        let old = self.atomic(operation, pointer, operands);
        let Some(result) = result.filter(|&result| self.info[result].ref_count > 0) else { return Ok(()) };
        let value = if operation == Atomic::CompareExchange {
            // It gives a struct of the old value and whether that was exchanged.
            let ty = self.type_of(result)?;
            let exchanged = Term(old.clone()).apply(Binary::Equal, Term(expected));
            self.composed(ty, vec![old, exchanged.0])
        } else {
            old
        };
        let variable = self.result_variable(result)?;
        self.store(Place::Variable(variable), value);
        Ok(())
    }
}
