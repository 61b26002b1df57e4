//! Calls of functions, methods and operators.

use ndrange_text::{joined, quoted};

use super::overloads::{Choice, Distance, Parameter};
use crate::diagnostic::Result;
use crate::ir::{Action, Expression, Node, Place};
use crate::lowering::state::Lowering;
use crate::lowering::symbols::{CudaSymbol, Overload, Symbol, TemplateValue};
use crate::lowering::values::{Object, Operand};
use crate::syntax::tree::{Call, StatementForm};
use crate::types::Type;

fn points_to_const(pointer: &Expression) -> bool {
    pointer.ty.target().is_some_and(|target| target.is_const)
}

impl Lowering {
    /// Where a value lies, or else a new temporary that holds it.
    pub(super) fn as_object(&mut self, value: Expression) -> Object {
        let source = match &*value.node {
            Node::Read(Place::Variable(variable)) => Some(self.object_of(*variable)),
            Node::Read(Place::Deref(pointer)) => self.dereference(pointer.clone()).ok(),
            _ => None,
        };
        if let Some(object) = source
            && object.qualified.ty == value.ty
        {
            return object;
        }
        let temporary = self.temporary_holding(value);
        self.object_of(temporary)
    }

    /// A pointer to where a value lies, as a method takes it for `this`.
    pub(super) fn pointer_to(&mut self, value: Expression) -> Expression {
        let object = self.as_object(value);
        self.address(&object, object.ty())
    }

    /// The pointer that a reference to `value` holds.
    pub(super) fn referring_to(&mut self, value: Expression, ty: &Type, is_const: bool) -> Result<Expression> {
        let has_no_place = !matches!(*value.node, Node::Read(_)) || value.ty != *ty;
        let value = self.convert_with_warnings(value, ty)?;
        let object = self.as_object(value);
        if !is_const && (has_no_place || object.qualified.is_const) {
            return self.span.invalid(format!(
                "A reference to {} needs a variable or an element that can be changed. Else make it const.",
                ty.with_article()
            ));
        }
        Ok(self.address(&object, ty.clone()))
    }

    /// The template arguments of a call, and its ordinary ones.
    fn call_arguments(&mut self, call: &Call) -> Result<(Vec<TemplateValue>, Vec<Expression>)> {
        let span = self.span;
        let template_values = self.template_values(&call.template_arguments)?;
        let arguments = self.values(&call.arguments)?;
        self.span = span;
        Ok((template_values, arguments))
    }

    pub(super) fn cuda_call(&mut self, call: &Call) -> Result<Operand> {
        let name = &call.name;
        match self.look_up(name) {
            None if &**name == "printf" => return self.printf(&call.arguments).map(Operand::Value),
            None => {
                if let Some((owner, name)) = self.within_struct(name) {
                    return self.static_call(&owner, name, call);
                }
            }
            Some(Symbol::Cuda(CudaSymbol::Overloads(_) | CudaSymbol::Unusable(_))) => {}
            Some(_) => {
                let object = self.named(name)?;
                return self.method_call(object, "operator()", call);
            }
        }
        let (template_values, arguments) = self.call_arguments(call)?;
        let overloads = self.overloads_of(name);
        let this = self.body.frame.this.map(|this| self.read_variable(this));
        let is_const = this.as_ref().is_some_and(points_to_const);
        let choice = self.choose_overload(&overloads, &template_values, &arguments, is_const);
        // The source's own `max` or `atomicAdd` adds to CUDA's, and hides none of them.
        let fits_well = matches!(&choice, Ok(Some(choice)) if choice.worst_distance() <= Distance::Promotion);
        let may_be_library = !fits_well && !arguments.iter().any(|argument| argument.ty.is_aggregate());
        if may_be_library && let Some(value) = self.library_call(name, &arguments)? {
            return Ok(Operand::Value(value));
        }
        match (choice?, self.cuda_symbol(name)) {
            (Some(choice), _) => self.chosen_call(choice, this, arguments),
            (None, Some(CudaSymbol::Unusable(error))) => self.unusable(error),
            (None, Some(_)) => self.no_match(name, &arguments),
            (None, None) => self.unknown_function(name),
        }
    }

    /// The struct and the name in `Limits::most`.
    pub(super) fn within_struct<'a>(&self, name: &'a str) -> Option<(Type, &'a str)> {
        let (owner, name) = name.rsplit_once("::")?;
        if let Symbol::Typedef(qualified) = self.look_up(owner)? { Some((qualified.ty.clone(), name)) } else { None }
    }

    pub(super) fn no_match<T>(&self, name: &str, arguments: &[Expression]) -> Result<T> {
        self.span.invalid(format!(
            "{} does not take ({}).",
            quoted(name),
            joined(arguments.iter().map(|argument| &argument.ty), ", ")
        ))
    }

    pub(super) fn static_call(&mut self, owner: &Type, name: &str, call: &Call) -> Result<Operand> {
        self.call_on(owner, None, name, call)
    }

    pub(in crate::lowering) fn method_call(&mut self, operand: Operand, name: &str, call: &Call) -> Result<Operand> {
        let value = self.read(operand);
        if self.class_of(&value.ty).is_none() {
            return self.span.invalid(format!(
                "This is {}, so it cannot be called. Is an operator missing, or should the brackets be square?",
                value.ty.with_article()
            ));
        }
        let owner = value.ty.clone();
        let this = self.pointer_to(value);
        self.call_on(&owner, Some(this), name, call)
    }

    fn call_on(&mut self, owner: &Type, this: Option<Expression>, name: &str, call: &Call) -> Result<Operand> {
        let (template_values, arguments) = self.call_arguments(call)?;
        let methods = self.methods_of(owner, name);
        if methods.is_empty() {
            return self.span.invalid(format!("{owner} has no __device__ method {}.", quoted(name)));
        }
        let is_const = this.as_ref().is_some_and(points_to_const);
        match self.choose_overload(&methods, &template_values, &arguments, is_const)? {
            Some(choice) => self.chosen_call(choice, this, arguments),
            None => self.no_match(name, &arguments),
        }
    }

    /// `None` unless the source defines this operator for these operands.
    pub(in crate::lowering) fn overloaded(&mut self, symbol: &str, operands: &[Expression]) -> Result<Option<Operand>> {
        if !self.is_cpp() || !operands.iter().any(|operand| matches!(operand.ty, Type::Record(_))) {
            return Ok(None);
        }
        let name = format!("operator{symbol}");
        let mut methods = self.methods_of(&operands[0].ty, &name);
        methods.retain(Overload::takes_this);
        let free = match self.scopes[0].get(&*name) {
            Some(Symbol::Cuda(CudaSymbol::Overloads(overloads))) => overloads.clone(),
            _ => Vec::new(),
        };
        let is_const = matches!(&*operands[0].node, Node::Read(place) if self.is_const_place(place));
        let method = self.choose_overload(&methods, &[], &operands[1..], is_const)?;
        // An operator outside the struct that has an error is simply no candidate.
        let free = self.choose_overload(&free, &[], operands, false).unwrap_or(None);
        if let Some(method) = method
            && free.as_ref().is_none_or(|free| method.worst_distance() <= free.worst_distance())
        {
            let this = self.pointer_to(operands[0].clone());
            return self.chosen_call(method, Some(this), operands[1..].into()).map(Some);
        }
        match free {
            Some(free) => self.chosen_call(free, None, operands.into()).map(Some),
            None => Ok(None),
        }
    }

    fn is_const_place(&self, place: &Place) -> bool {
        match place {
            Place::Variable(variable) => self.program.variables[*variable].qualified.is_const,
            Place::Deref(pointer) => points_to_const(pointer),
        }
    }

    /// Calls the overload that has been chosen. `this` points to the object, if there is one.
    pub(super) fn chosen_call(
        &mut self,
        choice: Choice,
        this: Option<Expression>,
        mut given: Vec<Expression>,
    ) -> Result<Operand> {
        let span = self.span;
        let Choice { overload, template_values, .. } = choice;
        let callable = &overload.callable;
        let scope = self.scope_of(&overload, &template_values);
        if callable.is_kernel {
            return span.invalid(format!(
                "{} is a kernel, so it cannot be called. Make it __device__.",
                quoted(&callable.name.text)
            ));
        }
        let parameters = self.at_declaration(scope.clone(), |this| this.parameters_of(callable))?;
        for default in (given.len()..parameters.len()).filter_map(|index| overload.default_of(index)) {
            // A default is worked out by the caller, and may call functions for it.
            let function = self.body.function;
            given.push(self.at_declaration(scope.clone(), |this| {
                this.body.function = function;
                this.value(default)
            })?);
        }
        if let Some(value) = self.folded_call(&overload, &template_values, &parameters, &given) {
            return Ok(Operand::Value(value));
        }
        let Some(caller) = self.body.function else {
            return span.invalid("This value must be known before the kernel runs, so it cannot come from a call.");
        };
        let mut arguments = Vec::new();
        if overload.takes_this() {
            let Some(this) = this else {
                return span.invalid(format!("{} needs an object to be called on.", quoted(&callable.name.text)));
            };
            arguments.push(this);
        }
        for (value, Parameter { qualified, is_reference }) in given.into_iter().zip(&parameters) {
            arguments.push(if *is_reference {
                self.referring_to(value, &qualified.ty, qualified.is_const)?
            } else {
                self.convert_with_warnings(value, &qualified.ty)?
            });
        }
        let lowered = self.instance(&overload, template_values)?;
        for global in &lowered.globals {
            arguments.push(self.pointer_to_global(global)?);
        }
        let returns = self.program.functions[lowered.function].returns.clone();
        let result = self.result_variable(returns);
        self.program.functions[caller].calls.push((lowered.function, span));
        self.emit(Action::Call { function: lowered.function, arguments, result });
        let value = self.read_result(result);
        if lowered.returns_reference { self.dereference(value).map(Operand::Object) } else { Ok(Operand::Value(value)) }
    }

    /// The value of a `constexpr` function that is one `return`, for constant arguments.
    fn folded_call(
        &mut self,
        overload: &Overload,
        values: &[TemplateValue],
        parameters: &[Parameter],
        given: &[Expression],
    ) -> Option<Expression> {
        let callable = &overload.callable;
        let may_fold =
            callable.is_constexpr && !overload.takes_this() && given.iter().all(|value| value.constant().is_some());
        if !may_fold {
            return None;
        }
        let returns = callable.returns.as_ref()?;
        let [only] = &callable.body.as_ref()?.statements[..] else { return None };
        let StatementForm::Return(Some(value)) = &*only.form else { return None };
        let mut scope = self.scope_of(overload, values);
        for ((parameter, (written, _)), value) in parameters.iter().zip(&callable.parameters).zip(given) {
            let value = self.convert_implicitly(value.clone(), &parameter.qualified.ty).ok()?;
            if let Some(name) = &written.declarator.name {
                scope.insert(name.clone(), Symbol::Enumerator(value));
            }
        }
        let fold = |this: &mut Self| {
            this.body.frame.is_folding = true;
            let value = this.without_effects(|this| this.value(value))?;
            match this.type_of(returns) {
                Ok(qualified) => this.convert_implicitly(value, &qualified.ty),
                // A function that returns `auto` has the type of its value.
                Err(_) => Ok(value),
            }
        };
        let value = self.catching_errors(|this| this.at_declaration(scope, fold)).ok()?;
        (value.constant().is_some() && value.ty.number().is_some()).then_some(value)
    }
}
