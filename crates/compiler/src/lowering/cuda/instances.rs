//! Lowers a function's body, once for each set of template arguments.

use std::rc::Rc;

use ndrange_source::Line;
use ndrange_text::{quoted, sort_by_key};

use super::ranking::Parameter;
use crate::diagnostic::Result;
use crate::ir::{Action, Block, Expression, Function, Handle, Variable};
use crate::lowering::state::Lowering;
use crate::lowering::symbols::{Frame, Instance, Lowered, Overload, Symbol, TemplateValue};
use crate::lowering::values::Object;
use crate::syntax::tree::{self, BaseType, Callable, CudaType};
use crate::types::{Qualified, Space, Type};

fn move_to_line(block: &mut Block, line: Line) {
    for statement in block {
        statement.line = line;
        if let Action::If { then: first, otherwise: second, .. } | Action::Loop { body: first, continuing: second } =
            &mut statement.action
        {
            move_to_line(first, line);
            move_to_line(second, line);
        }
    }
}

fn holds_pointer(ty: &Type) -> bool {
    let Type::Record(record) = ty else { return false };
    !record.is_union && record.members().iter().any(|member| member.ty.target().is_some() || holds_pointer(&member.ty))
}

/// The pointer that stands for a reference.
fn reference_to(qualified: Qualified) -> Type {
    qualified.pointer_in(Space::Generic)
}

impl Lowering {
    /// The function for these template arguments. It is lowered the first time that it is asked for.
    pub(super) fn instance(&mut self, overload: &Overload, arguments: Vec<TemplateValue>) -> Result<Lowered> {
        let span = self.span;
        let callable = &overload.callable;
        let is_in_prelude = callable.name.span.line.is_in_prelude();
        let calling_line = if is_in_prelude { Some(self.body.frame.calling_line.unwrap_or(span.line)) } else { None };
        let is_same = |instance: &Instance| {
            Rc::ptr_eq(&instance.overload.callable, callable)
                && instance.overload.owner == overload.owner
                && instance.arguments == arguments
                && instance.calling_line == calling_line
        };
        let index = match self.cuda.instances.iter().position(is_same) {
            Some(index) => index,
            None => self.new_instance(overload, arguments, calling_line),
        };
        match self.cuda.instances[index].outcome.clone() {
            Some(Ok(lowered)) => Ok(lowered),
            Some(Err(errors)) => {
                for mut error in errors {
                    if error.span.line.is_in_prelude() {
                        error.span = span;
                    }
                    self.report(error);
                }
                self.follows_from_an_error()
            }
            None => span.unsupported(format!(
                "NDRange Lab does not take recursion, and this calls {} again. Use a loop.",
                quoted(&callable.name.text)
            )),
        }
    }

    /// Gives its index among the instances.
    fn new_instance(
        &mut self,
        overload: &Overload,
        arguments: Vec<TemplateValue>,
        calling_line: Option<Line>,
    ) -> usize {
        let scope = self.scope_of(overload, &arguments);
        let index = self.cuda.instances.len();
        let function_index = self.program.functions.len();
        self.cuda.instances.push(Instance { overload: overload.clone(), arguments, calling_line, outcome: None });
        let outcome =
            self.catching_errors(|this| this.at_declaration(scope, |this| this.callable(overload, calling_line)));
        // What is left of a body with errors is not valid IR.
        let added = self.program.functions.iter().nth(function_index).map(|(function, _)| function);
        if outcome.is_err()
            && let Some(function) = added
        {
            self.program.functions[function].body = None;
        }
        self.cuda.instances[index].outcome = Some(outcome);
        index
    }

    fn callable(&mut self, overload: &Overload, calling_line: Option<Line>) -> Result<Lowered> {
        let Callable { name, template, returns, body, errors, .. } = &*overload.callable;
        let function = self.program.functions.add(Function::declared(name.text.clone(), name.span));
        self.program.functions[function].span.line = calling_line.unwrap_or(name.span.line);
        let Some(body) = body else {
            return name.span.invalid(format!("{} is declared, but has no body.", quoted(&name.text)));
        };
        for error in errors {
            self.report(error.clone());
        }
        let returns_auto =
            returns.as_ref().is_some_and(|ty| matches!(ty.specifiers.base, BaseType::Cuda(CudaType::Auto)));
        let returns_reference = returns.as_ref().is_some_and(|ty| ty.declarator.is_reference);
        self.body.function = Some(function);
        let owner = overload.owner.clone().and_then(|record| self.class_of(&Type::Record(record)));
        let is_template = !template.parameters.is_empty() || owner.is_some_and(|class| class.instance.is_some());
        self.body.frame = Frame { returns_auto, returns_reference, is_template, calling_line, ..Frame::default() };
        let (mut block, outcome) =
            self.collecting(|this| this.scoped(body.end, |this| this.callable_body(function, overload, body)));
        if let Some(line) = calling_line {
            move_to_line(&mut block, line);
        }
        let mut globals = std::mem::take(&mut self.body.frame.globals);
        sort_by_key(&mut globals, |(global, _)| global.rank);
        let lowered = &mut self.program.functions[function];
        lowered.body = Some(block);
        lowered.parameters.extend(globals.iter().map(|(_, parameter)| parameter));
        lowered.implicit = globals.iter().map(|(global, _)| global.implicit.clone()).collect();
        outcome?;
        Ok(Lowered { function, returns_reference, globals: globals.into_iter().map(|(global, _)| global).collect() })
    }

    fn callable_body(&mut self, function: Handle<Function>, overload: &Overload, body: &tree::Block) -> Result<()> {
        self.declare_parameters(function, overload)?;
        match &overload.callable.returns {
            None => self.initialize_members(&overload.callable.initializers)?,
            Some(_) if self.body.frame.returns_auto => {}
            Some(returns) => {
                let qualified = self.type_of(returns)?;
                let is_reference = self.body.frame.returns_reference;
                self.set_returns(
                    function,
                    if is_reference { Qualified::private(reference_to(qualified)) } else { qualified },
                );
            }
        }
        if let Some(returns) = &overload.callable.returns {
            self.program.functions[function].largest_group =
                self.attributes([&returns.specifiers.attributes])?.largest_group;
        }
        self.statements(body);
        // A statement with an error may have been a return.
        self.body.has_return |= !self.errors.is_empty();
        self.end_body(body)
    }

    fn set_returns(&mut self, function: Handle<Function>, Qualified { ty, identity, .. }: Qualified) {
        let result = self.result_variable(ty.clone());
        if let Some(result) = result {
            self.program.variables[result].qualified.identity = identity;
        }
        let function = &mut self.program.functions[function];
        function.returns = ty;
        function.result = result;
    }

    fn declare_parameters(&mut self, function: Handle<Function>, overload: &Overload) -> Result<()> {
        let callable = &overload.callable;
        let mut variables = Vec::new();
        self.span = callable.name.span;
        if overload.takes_this()
            && let Some(record) = overload.owner.clone()
        {
            let this = self.variable(
                "this",
                Qualified::private(Type::pointer(Type::Record(record), Space::Generic, callable.is_const)),
            );
            self.declare("this".into(), Symbol::Variable(this, None))?;
            self.body.frame.this = Some(this);
            variables.push(this);
        }
        for (Parameter { qualified, is_reference, .. }, (written, _)) in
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
            let is_split = callable.is_kernel && holds_pointer(&qualified.ty);
            let qualified = if is_reference { Qualified::private(reference_to(qualified)) } else { qualified };
            let variable = self.variable(&name, qualified);
            if is_split {
                self.split_parameter(&name, self.object_of(variable), &mut variables)?;
            } else {
                variables.push(variable);
            }
            self.declare(name, Symbol::variable_or_reference(variable, is_reference))?;
        }
        self.program.functions[function].parameters = variables;
        Ok(())
    }

    /// The host cannot give a pointer as bytes, so a struct that holds one becomes a parameter for each member.
    fn split_parameter(&mut self, name: &str, object: Object, variables: &mut Vec<Handle<Variable>>) -> Result<()> {
        if let Type::Record(record) = &object.qualified.ty
            && holds_pointer(&object.qualified.ty)
        {
            for member in record.members() {
                let part = self.member_at(&object, member)?;
                self.split_parameter(&format!("{name}.{}", member.name), part, variables)?;
            }
            return Ok(());
        }
        let part = self.variable(name, Qualified::private(object.qualified.ty));
        variables.push(part);
        self.emit(Action::Store { place: object.place, lanes: None, value: self.read_variable(part) });
        Ok(())
    }

    /// What a `return` gives back, which for a reference is a pointer.
    pub(in crate::lowering) fn returned(
        &mut self,
        function: Handle<Function>,
        value: &tree::Expression,
    ) -> Result<Expression> {
        let result = self.program.functions[function].result;
        let wanted = result.map_or(Qualified::private(Type::Void), |result| self.object_of(result).qualified);
        let value = match wanted.ty.target() {
            _ if !self.body.frame.returns_reference => self.value_for(value, &wanted)?,
            Some(target) => {
                let value = self.value_or_lvalue(value, true)?;
                let qualified = target.clone();
                self.referring_to(
                    value,
                    &Parameter { qualified, is_reference: true, is_to_rvalue: false, is_forwarding: true },
                )?
            }
            None => self.referring_as_it_is(value)?,
        };
        if std::mem::take(&mut self.body.frame.returns_auto) {
            self.set_returns(function, value.source_type());
        } else {
            self.check_enum_conversion(&value, &wanted)?;
        }
        let value = self.copied_for_return(function, value)?;
        Ok(self.within_depth_limit(value))
    }
}
