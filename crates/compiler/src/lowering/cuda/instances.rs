//! Lowers a function's body, once for each set of template arguments.

use std::rc::Rc;

use ndrange_source::Line;
use ndrange_text::quoted;

use super::overloads::Parameter;
use super::templates::plain;
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{Action, Block, Expression, Function, Handle, Variable};
use crate::lowering::state::Lowering;
use crate::lowering::symbols::{CudaSymbol, Frame, Instance, Lowered, Overload, Symbol, TemplateValue};
use crate::lowering::values::{Object, Operand};
use crate::syntax::tree::{self, BaseType, Callable, CudaType};
use crate::types::{Space, Type};

fn move_to_line(block: &mut Block, line: Line) {
    for statement in block {
        statement.line = line;
        match &mut statement.action {
            Action::If { then: first, otherwise: second, .. } | Action::Loop { body: first, continuing: second } => {
                [first, second].into_iter().for_each(|block| move_to_line(block, line))
            }
            _ => {}
        }
    }
}

fn holds_pointer(ty: &Type) -> bool {
    matches!(ty, Type::Record(record) if !record.is_union && record.members().iter().any(|member| member.ty.target().is_some() || holds_pointer(&member.ty)))
}

impl Lowering {
    pub(super) fn instance(&mut self, overload: &Overload, arguments: Vec<TemplateValue>) -> Result<Lowered> {
        let span = self.span;
        let callable = &overload.callable;
        let borrowed_line =
            (callable.name.span.line.is_in_prelude()).then(|| self.body.frame.borrowed_line.unwrap_or(span.line));
        let is_same = |own: &Instance| {
            Rc::ptr_eq(&own.overload.callable, callable)
                && (&own.overload.owner, &own.arguments, own.borrowed_line)
                    == (&overload.owner, &arguments, borrowed_line)
        };
        let place = self.cuda.instances.iter().position(is_same).unwrap_or(self.cuda.instances.len());
        if place == self.cuda.instances.len() {
            let scope = self.scope_of(overload, &arguments);
            let first = self.program.functions.len();
            self.cuda.instances.push(Instance { overload: overload.clone(), arguments, borrowed_line, outcome: None });
            let outcome = self.on_trial(|this| this.elsewhere(scope, |this| this.callable(overload, borrowed_line)));
            // What is left of a body with errors is not valid IR.
            let broken =
                self.program.functions.iter().nth(first).map(|(function, _)| function).filter(|_| outcome.is_err());
            if let Some(function) = broken {
                self.program.functions[function].body = None;
            }
            self.cuda.instances[place].outcome = Some(outcome);
        }
        match self.cuda.instances[place].outcome.clone() {
            Some(Ok(lowered)) => Ok(lowered),
            Some(Err(errors)) => {
                errors.into_iter().for_each(|error| {
                    self.report(Diagnostic {
                        span: if error.span.line.is_in_prelude() { span } else { error.span },
                        ..error
                    })
                });
                self.follows_from_an_error()
            }
            None => span.unsupported(format!(
                "NDRange Lab does not take recursion, and this calls {} again. Use a loop.",
                quoted(&callable.name.text)
            )),
        }
    }

    fn callable(&mut self, overload: &Overload, borrowed_line: Option<Line>) -> Result<Lowered> {
        let Callable { name, returns, body, errors, .. } = &*overload.callable;
        let function = self.program.functions.add(Function::declared(name.text.clone(), name.span));
        self.program.functions[function].span.line = borrowed_line.unwrap_or(name.span.line);
        let Some(body) = body else {
            return name.span.invalid(format!("{} is declared, but has no body.", quoted(&name.text)));
        };
        errors.iter().for_each(|error| self.report(error.clone()));
        let returns_auto =
            returns.as_ref().is_some_and(|ty| matches!(ty.specifiers.base, BaseType::Cuda(CudaType::Auto)));
        let returns_reference = returns.as_ref().is_some_and(|ty| ty.declarator.is_reference);
        self.body.function = Some(function);
        self.body.frame = Frame { returns_auto, returns_reference, borrowed_line, ..Frame::default() };
        let lower = |this: &mut Self| {
            this.declare_parameters(function, overload)?;
            match returns {
                Some(returns) if !returns_auto => {
                    let of = this.type_of(returns)?;
                    this.set_returns(
                        function,
                        if returns_reference { Type::pointer(of.ty, Space::Generic, of.is_const) } else { of.ty },
                    );
                }
                Some(_) => {}
                None => this.initialize_members(&overload.callable.initializers)?,
            }
            this.statements(body);
            this.end_body(body)
        };
        let (mut block, outcome) = self.apart(|this| this.scoped(body.end, lower));
        if let Some(line) = borrowed_line {
            move_to_line(&mut block, line);
        }
        let mut globals = std::mem::take(&mut self.body.frame.globals);
        globals.sort_by_key(|(global, _)| global.rank);
        let own = &mut self.program.functions[function];
        own.body = Some(block);
        own.parameters.extend(globals.iter().map(|(_, parameter)| parameter));
        own.implicit = globals.iter().map(|(global, _)| global.implicit.clone()).collect();
        outcome.map(|()| Lowered {
            function,
            returns_reference,
            globals: globals.into_iter().map(|(global, _)| global).collect(),
        })
    }

    fn set_returns(&mut self, function: Handle<Function>, ty: Type) {
        let result = (ty != Type::Void).then(|| self.temporary(ty.clone()));
        let function = &mut self.program.functions[function];
        function.returns = ty;
        function.result = result;
    }

    fn declare_parameters(&mut self, function: Handle<Function>, overload: &Overload) -> Result<()> {
        let callable = &overload.callable;
        let mut variables = Vec::new();
        self.span = callable.name.span;
        if let Some(record) = overload.owner.clone().filter(|_| overload.takes_this()) {
            let this =
                self.variable("this", plain(Type::pointer(Type::Record(record), Space::Generic, callable.is_const)));
            self.declare("this".into(), Symbol::Variable(this, None))?;
            self.body.frame.this = Some(this);
            variables.push(this);
        }
        for (Parameter { of, is_reference }, (written, _)) in
            self.parameters_of(callable)?.into_iter().zip(&callable.parameters)
        {
            self.span = written.declarator.span;
            let name =
                written.declarator.name.clone().unwrap_or_else(|| format!("parameter {}", variables.len() + 1).into());
            if is_reference && callable.is_kernel {
                return self
                    .span
                    .invalid("A kernel's reference would lead into the host's memory. Pass a value or a pointer.");
            }
            let is_split = callable.is_kernel && holds_pointer(&of.ty);
            let variable = self.variable(
                &name,
                if is_reference { plain(Type::pointer(of.ty, Space::Generic, of.is_const)) } else { of },
            );
            if is_split {
                self.split_parameter(&name, self.object_of(variable), &mut variables)?;
            } else {
                variables.push(variable);
            }
            self.declare(
                name,
                if is_reference {
                    Symbol::Cuda(CudaSymbol::Reference(variable))
                } else {
                    Symbol::Variable(variable, None)
                },
            )?;
        }
        self.program.functions[function].parameters = variables;
        Ok(())
    }

    /// The host cannot give a pointer as bytes, so a struct that holds one becomes a parameter for each member.
    fn split_parameter(&mut self, name: &str, object: Object, variables: &mut Vec<Handle<Variable>>) -> Result<()> {
        let Some(class) = self.class_of(&object.of.ty).filter(|_| holds_pointer(&object.of.ty)) else {
            let part = self.variable(name, plain(object.of.ty));
            variables.push(part);
            self.emit(Action::Store { place: object.place, lanes: None, value: self.read_variable(part) });
            return Ok(());
        };
        for member in class.record.members().to_vec() {
            let part = self.member_at(&object, &member)?;
            self.split_parameter(&format!("{name}.{}", member.name), part, variables)?;
        }
        Ok(())
    }

    /// What a `return` gives back, which for a reference is a pointer.
    pub(in crate::lowering) fn returned(
        &mut self,
        function: Handle<Function>,
        value: &tree::Expression,
    ) -> Result<Expression> {
        let mut value = self.value_for(value, &self.program.functions[function].returns.clone())?;
        if self.body.frame.returns_reference {
            let object = self.as_object(value);
            value = self.address(&object, object.ty());
        }
        if std::mem::take(&mut self.body.frame.returns_auto) {
            self.set_returns(function, value.ty.clone());
        }
        Ok(self.read(Operand::Value(value)))
    }
}
