//! Lowers statements.

use naga::{Barrier, Statement, SwitchValue};
use ndrange_compiler::arithmetic::Binary;
use ndrange_compiler::builders::{constant, node};
use ndrange_compiler::builtins::GROUP_VALUE;
use ndrange_compiler::ir::{Action, Block, Expression, Handle, Label, Node, Place, Variable};
use ndrange_compiler::types::{Scalar, Space, Type};

use crate::body::{Body, NagaExpression, Value};
use crate::module::HIDDEN;
use crate::types::{Result, refuse_extension};

/// The IR's barriers take OpenCL's flags.
const LOCAL_FENCE: u64 = 1;
const GLOBAL_FENCE: u64 = 2;

fn barrier(memory: Barrier) -> Action {
    let local = if memory.contains(Barrier::WORK_GROUP) { LOCAL_FENCE } else { 0 };
    let global = if memory.contains(Barrier::STORAGE) { GLOBAL_FENCE } else { 0 };
    Action::Barrier { fences: constant(Scalar::UInt, local | global) }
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
    fn nested_block(&mut self, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<Block> {
        let outer = std::mem::take(&mut self.block);
        let span = self.span();
        fill(self)?;
        self.save_pending();
        self.lowering.types.span = span;
        Ok(std::mem::replace(&mut self.block, outer))
    }

    /// Emits a statement that may change what a pending value reads.
    pub fn emit_effect(&mut self, action: Action) {
        self.save_pending();
        self.emit(action);
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        let action = match *statement {
            Statement::Emit(ref range) => {
                for handle in range.clone() {
                    self.evaluate(handle)?;
                }
                return Ok(());
            }
            Statement::Block(ref block) => return self.statements(block),
            Statement::If { condition, ref accept, ref reject } => {
                let condition = self.plain(condition)?;
                self.save_pending();
                let then = self.nested_block(|body| body.statements(accept))?;
                let otherwise = self.nested_block(|body| body.statements(reject))?;
                Action::If { condition, then, otherwise }
            }
            Statement::Switch { selector, ref cases } => self.switch(selector, cases)?,
            Statement::Loop { ref body, ref continuing, break_if } => self.loop_action(body, continuing, break_if)?,
            Statement::Break => Action::Break,
            Statement::Continue => Action::Continue,
            Statement::Return { value } => {
                if let Some(value) = value
                    && let Some(result) = self.lowered.result
                {
                    let value = self.plain(value)?;
                    self.emit_effect(Action::Store { place: Place::Variable(result), lanes: None, value });
                }
                Action::Return
            }
            Statement::ControlBarrier(memory) if !memory.contains(Barrier::SUB_GROUP) => barrier(memory),
            Statement::Store { pointer, value } if self.is_atomic(pointer) => return self.atomic_store(pointer, value),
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
            _ => return refuse_extension(self.span()),
        };
        self.emit_effect(action);
        Ok(())
    }

    fn loop_action(
        &mut self,
        statements: &naga::Block,
        continuing: &naga::Block,
        break_if: Option<NagaExpression>,
    ) -> Result<Action> {
        self.save_pending();
        let body = self.nested_block(|body| body.statements(statements))?;
        let continuing = self.nested_block(|body| {
            body.statements(continuing)?;
            if let Some(condition) = break_if {
                body.break_if(condition)?;
            }
            Ok(())
        })?;
        Ok(Action::Loop { body, continuing })
    }

    /// It is written as `if (!condition) {} else break;`, the form in which the back ends know a loop's test.
    fn break_if(&mut self, condition: NagaExpression) -> Result<()> {
        let condition = self.term(condition)?.apply(Binary::Equal, 0).0;
        self.save_pending();
        let otherwise = self.nested_block(|body| {
            body.emit(Action::Break);
            Ok(())
        })?;
        self.emit(Action::If { condition, then: Block::new(), otherwise });
        Ok(())
    }

    fn switch(&mut self, selector: NagaExpression, declared: &[naga::SwitchCase]) -> Result<Action> {
        let value = self.plain(selector)?;
        let mut cases = Vec::new();
        self.save_pending();
        let body = self.nested_block(|body| {
            for case in declared {
                let label = body.lowering.program.labels.add(Label);
                let value = match case.value {
                    SwitchValue::I32(value) => Some(value as u64),
                    SwitchValue::U32(value) => Some(value.into()),
                    SwitchValue::Default => None,
                };
                cases.push((value, label));
                body.emit(Action::Label(label));
                body.statements(&case.body)?;
                if !case.fall_through {
                    body.emit_effect(Action::Break);
                }
            }
            Ok(())
        })?;
        Ok(Action::Switch { value, cases, body })
    }

    fn call(
        &mut self,
        callee: naga::Handle<naga::Function>,
        arguments: &[NagaExpression],
        result: Option<NagaExpression>,
    ) -> Result<Action> {
        let function = self.lowering.functions[&callee].clone()?;
        let mut arguments = self.plain_values(arguments)?;
        for global in self.lowering.resources_of(&self.lowering.info[callee]) {
            arguments.push(self.read(self.variable_for(global)));
        }
        self.lowered.calls.push((function, self.span()));
        let result = result.map(|result| self.result_variable(result)).transpose()?;
        Ok(Action::Call { function, arguments, result })
    }

    /// The variable in which a statement leaves the value of `result`.
    pub fn result_variable(&mut self, result: NagaExpression) -> Result<Handle<Variable>> {
        let ty = self.type_of(result)?;
        let variable = match self.function.named_expressions.get(&result) {
            Some(name) => self.named_variable(name, ty),
            None => self.temporary(ty),
        };
        self.set_once.insert(variable);
        self.values.insert(result, Value::Plain(self.read(variable)));
        Ok(variable)
    }

    /// `workgroupUniformLoad`, which is a load between two barriers.
    fn uniform_load(&mut self, pointer: NagaExpression, result: NagaExpression) -> Result<()> {
        let ty = self.type_of(result)?;
        let pointer = self.plain(pointer)?;
        let pointer = self.saved(pointer);
        self.emit_effect(barrier(Barrier::WORK_GROUP));
        let mut value = self.saved(Expression::new(ty.clone(), Node::Read(Place::Deref(pointer))));
        self.emit(barrier(Barrier::WORK_GROUP));
        if let Type::Number(_, 1) = ty {
            // A variable with a name stays a statement of its own in the shader, as a barrier must.
            let uniform_value = self.lowering.variable("uniform_value", ty.clone(), Space::Private, HIDDEN);
            self.store(Place::Variable(uniform_value), node(ty, Node::Builtin(&GROUP_VALUE, vec![value])));
            value = self.read(uniform_value);
        }
        let variable = self.result_variable(result)?;
        self.store(Place::Variable(variable), value);
        Ok(())
    }
}
