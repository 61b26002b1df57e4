//! Calls of functions, methods and operators.

use ndrange_text::{joined, quoted};

use super::ranking::{Choice, Distance, Parameter};
use crate::builders::{constant, node};
use crate::diagnostic::{Result, Severity, host_code};
use crate::ir::{Action, Expression, Node};
use crate::lowering::state::Lowering;
use crate::lowering::symbols::{CudaSymbol, Overload, Symbol, TemplateValue};
use crate::lowering::values::{Object, Operand};
use crate::syntax::tree::{self, Call, Declarator, Derivation, StatementForm};
use crate::types::{Scalar, Type};

fn points_to_const(pointer: &Expression) -> bool {
    pointer.ty.target().is_some_and(|target| target.is_const)
}

impl Lowering {
    /// An argument is lowered as an object where one of the functions could change it through a reference.
    pub(super) fn arguments_for(
        &mut self,
        overloads: &[Overload],
        written: &[tree::Expression],
    ) -> Result<Vec<Expression>> {
        let mut arguments = Vec::new();
        for (index, argument) in written.iter().enumerate() {
            let mut may_change = false;
            let mut takes_array = !overloads.is_empty();
            for Overload { callable, .. } in overloads {
                let Some((ty, _)) = callable.parameters.get(index) else { continue };
                let Declarator { is_reference, derivations, .. } = &ty.declarator;
                may_change |= *is_reference && !ty.specifiers.qualifiers.is_const;
                takes_array &= *is_reference
                    && derivations.last().map_or(callable.is_deduced(ty), |last| matches!(last, Derivation::Array(_)));
            }
            let operand = if may_change { self.lvalue(argument)? } else { self.expression(argument)? };
            arguments.push(match operand {
                // Only for a reference does an array stay one.
                Operand::Object(Object { place, qualified, .. })
                    if takes_array && matches!(qualified.ty, Type::Array(..)) =>
                {
                    node(qualified.ty, Node::Read(place)).known_as(qualified.identity)
                }
                other => self.read(other),
            });
        }
        Ok(arguments)
    }

    /// The template arguments of a call, and its ordinary ones. It drops the overloads that its brackets rule out.
    fn call_arguments(
        &mut self,
        call: &Call,
        overloads: &mut Vec<Overload>,
    ) -> Result<(Vec<TemplateValue>, Vec<Expression>)> {
        let span = self.span;
        self.refuse_host_library(call)?;
        let mut template_values = Vec::new();
        if let Some(written) = &call.template_arguments {
            template_values = self.template_values(written)?;
            overloads.retain(|overload| !overload.callable.template.parameters.is_empty());
        }
        let arguments = self.arguments_for(overloads, &call.arguments)?;
        self.span = span;
        Ok((template_values, arguments))
    }

    /// Drops the functions that are declared only below a call, and says whether there were any.
    fn drop_later(&self, overloads: &mut Vec<Overload>, call: &Call) -> bool {
        // A template sees what stands before the place that uses it, too.
        if self.body.function.is_none() || self.body.frame.is_template {
            return false;
        }
        let count = overloads.len();
        overloads.retain(|overload| overload.owner.is_some() || overload.callable.position < call.position);
        overloads.len() < count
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
        let mut overloads = self.overloads_of(name);
        // A method hides every function outside its struct.
        let namesakes = call.namesakes.as_ref().filter(|_| overloads.iter().all(|overload| overload.owner.is_none()));
        for namesake in namesakes.into_iter().flatten() {
            self.add_overloads(&mut overloads, namesake);
        }
        let has_later = self.drop_later(&mut overloads, call);
        let (template_values, mut arguments) = self.call_arguments(call, &mut overloads)?;
        if namesakes.is_some() {
            self.add_overloads_near(&mut overloads, name, &arguments);
        }
        if overloads.is_empty() {
            arguments = arguments.into_iter().map(|argument| self.numeric(argument)).collect::<Result<_>>()?;
        }
        let this = self.body.frame.this.map(|this| self.read_variable(this));
        let is_const = this.as_ref().is_some_and(points_to_const);
        let choice = self.choose_overload(&overloads, &template_values, &arguments, is_const);
        // The source's own `max` or `atomicAdd` adds to CUDA's, and hides none of them.
        let fits_well = matches!(&choice, Ok(Some(choice)) if choice.worst_distance() <= Distance::Promotion);
        let may_be_library = !fits_well && !arguments.iter().any(|argument| argument.ty.is_aggregate());
        if may_be_library {
            match self.library_call(name, &arguments) {
                Ok(Some(value)) => return Ok(Operand::Value(value)),
                Err(error) if !matches!(choice, Ok(Some(_))) => return Err(error),
                _ => {}
            }
        }
        match (choice?, self.cuda_symbol(name)) {
            (Some(choice), _) => self.chosen_call(choice, this, arguments),
            (None, Some(CudaSymbol::Unusable(error))) => self.unusable(error),
            (None, _) if has_later && overloads.is_empty() => {
                self.span.invalid(format!("{} is declared only below this line. Move it up.", quoted(name)))
            }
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
        let mut methods = self.methods_of(owner, name);
        let (template_values, arguments) = self.call_arguments(call, &mut methods)?;
        // A template's method that is defined outside its struct has been passed over, under its bare name.
        if let Some(Symbol::Cuda(CudaSymbol::Unusable(error))) = self.scopes[0].get(name)
            && error.severity == Severity::Unsupported
            && self.class_of(owner).is_some_and(|class| class.instance.is_some())
        {
            return self.unusable(error);
        }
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
        if !self.is_cpp()
            || !operands.iter().any(|operand| matches!(operand.ty, Type::Record(_)) || operand.is_of_enum())
        {
            return Ok(None);
        }
        let name = format!("operator{symbol}");
        let mut methods = self.methods_of(&operands[0].ty, &name);
        methods.retain(Overload::takes_this);
        let free = match self.scopes[0].get(&*name) {
            Some(Symbol::Cuda(CudaSymbol::Overloads(overloads))) => overloads.clone(),
            _ => Vec::new(),
        };
        let is_const = self.is_const_lvalue(&operands[0]);
        let method = self.choose_overload(&methods, &[], &operands[1..], is_const)?;
        // An operator outside the struct that has an error is simply no candidate.
        let free = self.choose_overload(&free, &[], operands, false).unwrap_or(None);
        // For enums, C's own operator comes before one that needs a conversion.
        let has_struct = operands.iter().any(|operand| operand.ty.is_aggregate());
        let free = free.filter(|free| has_struct || free.worst_distance() <= Distance::Promotion);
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

    /// Calls the overload that has been chosen. `this` points to the object, if there is one.
    pub(super) fn chosen_call(
        &mut self,
        choice: Choice,
        this: Option<Expression>,
        mut given: Vec<Expression>,
    ) -> Result<Operand> {
        let span = self.span;
        let Choice { overload, template_values, parameters, .. } = choice;
        let callable = &overload.callable;
        let scope = self.scope_of(&overload, &template_values);
        if callable.is_kernel {
            return span.invalid(format!(
                "{} is a kernel, so it cannot be called. Make it __device__.",
                quoted(&callable.name.text)
            ));
        }
        if callable.is_for_host && self.refuses_host_constexpr() {
            return self.unusable(&host_code(&callable.name.text));
        }
        if self.body.frame.wants_only_type {
            let Some(returns) = self.return_type(&overload, &template_values) else {
                return self.follows_from_an_error();
            };
            return self.explicitly_converted(constant(Scalar::Int, 1), &returns).map(Operand::Value);
        }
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
            if callable.is_constexpr {
                return span.unsupported(
                    "Outside a function, NDRange Lab works out only a constexpr call that is one return.",
                );
            }
            return span.invalid("This value must be known before the kernel runs, so it cannot come from a call.");
        };
        let mut arguments = Vec::new();
        if overload.takes_this() {
            let Some(this) = this else {
                return span.invalid(format!("{} needs an object to be called on.", quoted(&callable.name.text)));
            };
            if points_to_const(&this) && !callable.is_const && callable.returns.is_some() {
                let name = quoted(&callable.name.text);
                return span
                    .invalid(format!("This object is const, but {name} is not. Put const after its parameters."));
            }
            arguments.push(this);
        }
        for (value, parameter) in given.into_iter().zip(&parameters) {
            arguments.push(if parameter.is_reference {
                self.referring_to(value, parameter)?
            } else {
                let value = self.copied(value, &parameter.qualified.ty)?;
                self.convert_with_warnings(value, &parameter.qualified.ty)?
            });
        }
        let lowered = self.instance(&overload, template_values)?;
        for global in &lowered.globals {
            arguments.push(self.pointer_to_global(global)?);
        }
        let result = self.program.functions[lowered.function].result;
        let result = result.map(|result| self.variable("", self.program.variables[result].qualified.clone()));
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
            let value = self
                .convert_implicitly(value.clone(), &parameter.qualified.ty)
                .ok()?
                .known_as(parameter.qualified.identity);
            if let Some(name) = &written.declarator.name {
                scope.insert(name.clone(), Symbol::Enumerator(value));
            }
        }
        let fold = |this: &mut Self| {
            this.body.frame.is_folding = true;
            let value = this.without_effects(|this| this.value(value))?;
            match this.type_of(returns) {
                Ok(qualified) => Ok(this.convert_implicitly(value, &qualified.ty)?.known_as(qualified.identity)),
                // A function that returns `auto` has the type of its value.
                Err(_) => Ok(value),
            }
        };
        let value = self.catching_errors(|this| this.at_declaration(scope, fold)).ok()?;
        (value.constant().is_some() && value.ty.number().is_some()).then_some(value)
    }
}
