//! Lowers statements.

use naga::{AtomicFunction, Barrier, Statement, SwitchValue};
use ndrange_compiler::arithmetic::Binary;
use ndrange_compiler::builders::{constant, node};
use ndrange_compiler::builtins::GROUP_VALUE;
use ndrange_compiler::ir::{Action, Atomic, Block, Expression, Handle, Label, Node, Place, Variable};
use ndrange_compiler::types::{Scalar, Space, Type};
use ndrange_source::Line;

use crate::body::{Body, NagaExpression, Value};
use crate::term::{Term, zero};
use crate::types::Result;

/// With OpenCL's flags for local and global memory.
fn barrier(memory: Barrier) -> Action {
    let flags = u64::from(memory.contains(Barrier::WORK_GROUP)) + 2 * u64::from(memory.contains(Barrier::STORAGE));
    Action::Barrier { fences: constant(Scalar::UInt, flags) }
}

impl Body<'_, '_> {
    pub fn statements(&mut self, block: &naga::Block) -> Result<()> {
        for (statement, &span) in block.span_iter() {
            self.move_to(span);
            self.statement(statement)?;
        }
        Ok(())
    }

    /// Gives the statements that `fill` emits, and goes back to the line that it started on.
    fn apart(&mut self, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<Block> {
        let outer = std::mem::take(&mut self.block);
        let span = self.span();
        fill(self)?;
        self.settle();
        self.shared.types.span = span;
        Ok(std::mem::replace(&mut self.block, outer))
    }

    fn effect(&mut self, action: Action) {
        self.settle();
        self.emit(action);
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        let action = match *statement {
            Statement::Emit(ref range) => return range.clone().try_for_each(|handle| self.evaluate(handle)),
            Statement::Block(ref block) => return self.statements(block),
            Statement::If { condition, ref accept, ref reject } => {
                let condition = self.plain(condition)?;
                self.settle();
                let then = self.apart(|this| this.statements(accept))?;
                let otherwise = self.apart(|this| this.statements(reject))?;
                Action::If { condition, then, otherwise }
            }
            Statement::Switch { selector, ref cases } => self.switch(selector, cases)?,
            Statement::Loop { ref body, ref continuing, break_if } => {
                self.settle();
                let body = self.apart(|this| this.statements(body))?;
                let continuing = self.apart(|this| {
                    this.statements(continuing)?;
                    break_if.map_or(Ok(()), |condition| this.break_if(condition))
                })?;
                Action::Loop { body, continuing }
            }
            Statement::Break => Action::Break,
            Statement::Continue => Action::Continue,
            Statement::Return { value } => {
                if let Some((value, result)) = value.zip(self.lowered.result) {
                    let value = self.plain(value)?;
                    self.effect(Action::Store { place: Place::Variable(result), lanes: None, value });
                }
                Action::Return
            }
            Statement::ControlBarrier(memory) if !memory.contains(Barrier::SUB_GROUP) => barrier(memory),
            Statement::Store { pointer, value } if self.is_atomic(pointer) => {
                let pointer = self.plain(pointer)?;
                let value = self.plain(value)?;
                self.atomic(Atomic::Exchange, pointer, vec![value]);
                return Ok(());
            }
            Statement::Store { pointer, value } => {
                let Value::Reference(place, lane) = self.value(pointer)? else {
                    unreachable!("naga stores only through a pointer")
                };
                Action::Store { place, lanes: lane.map(|lane| vec![lane]), value: self.plain(value)? }
            }
            Statement::Atomic { pointer, fun, value, result } => {
                return self.atomic_function(fun, pointer, value, result);
            }
            Statement::WorkGroupUniformLoad { pointer, result } => return self.uniform_load(pointer, result),
            Statement::Call { function, ref arguments, result } => self.call(function, arguments, result)?,
            Statement::ImageStore { image, coordinate, value, .. } => self.texture_store(image, coordinate, value)?,
            _ => {
                return self.span().unsupported("NDRange Lab does not take subgroups, nor WGSL's other extensions.");
            }
        };
        self.effect(action);
        Ok(())
    }

    fn break_if(&mut self, condition: NagaExpression) -> Result<()> {
        let condition = self.term(condition)?.with(Binary::Equal, 0).0;
        self.settle();
        let otherwise = self.apart(|this| {
            this.emit(Action::Break);
            Ok(())
        })?;
        self.emit(Action::If { condition, then: Block::new(), otherwise });
        Ok(())
    }

    fn switch(&mut self, selector: NagaExpression, declared: &[naga::SwitchCase]) -> Result<Action> {
        let value = self.plain(selector)?;
        let mut cases = Vec::new();
        self.settle();
        let body = self.apart(|this| {
            for case in declared {
                let label = this.shared.program.labels.add(Label);
                let value = match case.value {
                    SwitchValue::I32(value) => Some(value as u64),
                    SwitchValue::U32(value) => Some(value.into()),
                    SwitchValue::Default => None,
                };
                cases.push((value, label));
                this.emit(Action::Label(label));
                this.statements(&case.body)?;
                if !case.fall_through {
                    this.effect(Action::Break);
                }
            }
            Ok(())
        })?;
        Ok(Action::Switch { value, cases, body })
    }

    fn call(
        &mut self,
        callee: naga::Handle<naga::Function>,
        given: &[NagaExpression],
        result: Option<NagaExpression>,
    ) -> Result<Action> {
        let function = self.shared.functions[&callee].clone()?;
        let mut arguments = given.iter().map(|&argument| self.plain(argument)).collect::<Result<Vec<_>>>()?;
        for global in self.shared.resources_of(&self.shared.info[callee]) {
            arguments.push(self.read(*self.resources.get(&global).unwrap_or(&self.shared.globals[&global])));
        }
        self.lowered.calls.push((function, self.span()));
        let result = result.map(|result| self.result_variable(result)).transpose()?;
        Ok(Action::Call { function, arguments, result })
    }

    /// The variable in which a statement leaves the value of `result`.
    fn result_variable(&mut self, result: NagaExpression) -> Result<Handle<Variable>> {
        let ty = self.type_of(result)?;
        let variable = match self.function.named_expressions.get(&result) {
            Some(name) => self.named_variable(name, ty),
            None => self.temporary(ty),
        };
        self.unchanging.insert(variable);
        self.values.insert(result, Value::Plain(self.read(variable)));
        Ok(variable)
    }

    /// Gives the old value.
    fn atomic(&mut self, operation: Atomic, pointer: Expression, operands: Vec<Expression>) -> Expression {
        let result = self.temporary(operands[0].ty.clone());
        self.effect(Action::Atomic { operation, pointer, operands, result });
        self.read(result)
    }

    /// The IR has no atomic that only reads, and this one changes nothing.
    pub fn atomic_load(&mut self, pointer: NagaExpression, ty: Type) -> Result<Expression> {
        let pointer = self.plain(pointer)?;
        Ok(self.atomic(Atomic::Combine(Binary::BitOr), pointer, vec![zero(ty)]))
    }

    fn atomic_function(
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
                operands.insert(0, self.kept(expected));
                Atomic::CompareExchange
            }
        };
        let expected = operands[0].clone();
        let mut old = self.atomic(operation, pointer, operands);
        let Some(result) = result.filter(|&result| self.info[result].ref_count > 0) else { return Ok(()) };
        if operation == Atomic::CompareExchange {
            let ty = self.type_of(result)?;
            let exchanged = Term(old.clone()).with(Binary::Equal, Term(expected));
            old = self.composed(ty, vec![old, exchanged.0]);
        }
        let variable = self.result_variable(result)?;
        self.store(Place::Variable(variable), old);
        Ok(())
    }

    fn uniform_load(&mut self, pointer: NagaExpression, result: NagaExpression) -> Result<()> {
        let ty = self.type_of(result)?;
        let pointer = self.plain(pointer)?;
        let pointer = self.kept(pointer);
        self.effect(barrier(Barrier::WORK_GROUP));
        let mut value = self.kept(Expression::new(ty.clone(), Node::Read(Place::Behind(pointer))));
        self.emit(barrier(Barrier::WORK_GROUP));
        if let Type::Number(_, 1) = ty {
            // A variable with a name stays a statement of its own in the shader, as a barrier must.
            let agreed = self.shared.variable("uniform_value", ty.clone(), Space::Private, [Line::PRELUDE; 2]);
            self.store(Place::Variable(agreed), node(ty, Node::Builtin(&GROUP_VALUE, vec![value])));
            value = self.read(agreed);
        }
        let variable = self.result_variable(result)?;
        self.store(Place::Variable(variable), value);
        Ok(())
    }
}
