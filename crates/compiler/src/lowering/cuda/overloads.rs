//! Chooses among the functions of one name.

use std::rc::Rc;

use ndrange_text::quoted;

use super::ranking::{Choice, Generality, Parameter};
use super::templates::parameter_scope;
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::Expression;
use crate::lowering::state::Lowering;
use crate::lowering::symbols::{CudaSymbol, Overload, Scope, Symbol, TemplateValue};
use crate::syntax::tree::{self, Callable, TypeName};
use crate::types::{Qualified, Record, Space, Type};

fn are_same(one: &[Parameter], other: &[Parameter]) -> bool {
    one.len() == other.len() && one.iter().zip(other).all(|(one, other)| one.is_same(other))
}

impl Overload {
    pub(super) fn of(callable: &Rc<Callable>, owner: Option<Rc<Record>>) -> Self {
        Self { callable: callable.clone(), prototype: None, owner }
    }

    pub(super) fn add_to(self, scope: &mut Scope, name: Rc<str>) {
        let mut overloads = match scope.remove(&name) {
            Some(Symbol::Cuda(CudaSymbol::Overloads(overloads))) => overloads,
            _ => Vec::new(),
        };
        overloads.push(self);
        scope.insert(name, Symbol::Cuda(CudaSymbol::Overloads(overloads)));
    }

    /// A parameter's default value, from the definition or from the prototype.
    pub(super) fn default_of(&self, index: usize) -> Option<&tree::Expression> {
        [Some(&self.callable), self.prototype.as_ref()].into_iter().flatten().find_map(|callable| {
            let (_, default) = callable.parameters.get(index)?;
            default.as_ref()
        })
    }
}

impl Lowering {
    pub(super) fn overloads_of(&self, name: &str) -> Vec<Overload> {
        if let Some(CudaSymbol::Overloads(overloads)) = self.cuda_symbol(name) { overloads.clone() } else { Vec::new() }
    }

    /// Adds the functions of this name that are not among the overloads yet.
    pub(super) fn add_overloads(&self, overloads: &mut Vec<Overload>, name: &str) {
        let is_known = |other: &Overload| overloads.iter().any(|known| Rc::ptr_eq(&known.callable, &other.callable));
        let others = self.overloads_of(name);
        if !others.first().is_some_and(is_known) {
            overloads.extend(others);
        }
    }

    /// C++ also looks for a function in the namespaces of its arguments' structs.
    pub(super) fn add_overloads_near(&self, overloads: &mut Vec<Overload>, name: &str, arguments: &[Expression]) {
        let name = name.rsplit("::").next().unwrap_or(name);
        for argument in arguments {
            if let Type::Record(record) = argument.ty.target().map_or(&argument.ty, |target| &target.ty)
                && let Some((namespace, _)) = record.name.rsplit_once("::")
            {
                self.add_overloads(overloads, &format!("{namespace}::{name}"));
            }
        }
    }

    pub(super) fn methods_of(&self, ty: &Type, name: &str) -> Vec<Overload> {
        match self.class_of(ty).and_then(|class| class.scope.get(name)) {
            Some(Symbol::Cuda(CudaSymbol::Overloads(overloads))) => overloads.clone(),
            _ => Vec::new(),
        }
    }

    /// The names that a function's signature and body see, besides the global ones.
    pub(super) fn scope_of(&self, overload: &Overload, values: &[TemplateValue]) -> Scope {
        let class = overload.owner.clone().and_then(|record| self.class_of(&Type::Record(record)));
        let mut scope = class.map(|class| class.scope.clone()).unwrap_or_default();
        scope.extend(parameter_scope(&overload.callable.template, values));
        scope
    }

    pub(super) fn parameters_of(&mut self, callable: &Callable) -> Result<Vec<Parameter>> {
        callable.parameters.iter().map(|(written, _)| self.cpp_parameter(callable, written)).collect()
    }

    fn cpp_parameter(&mut self, callable: &Callable, written: &TypeName) -> Result<Parameter> {
        let tree::Declarator { is_reference, is_to_rvalue, ref derivations, .. } = written.declarator;
        let mut qualified = self.type_of(written)?;
        if !is_reference && let Type::Array(element, _) = &qualified.ty {
            qualified =
                Qualified::private(Qualified { ty: (**element).clone(), ..qualified }.pointer_in(Space::Generic));
        }
        self.require_size(&qualified.ty)?;
        let is_forwarding = is_to_rvalue && derivations.is_empty() && callable.is_deduced(written);
        Ok(Parameter { qualified, is_reference, is_to_rvalue, is_forwarding })
    }

    pub(super) fn signature(&mut self, overload: &Overload, values: &[TemplateValue]) -> Result<Vec<Parameter>> {
        self.at_declaration(self.scope_of(overload, values), |this| this.parameters_of(&overload.callable))
    }

    /// `None` for a constructor, and where only the body tells.
    pub(super) fn return_type(&mut self, overload: &Overload, values: &[TemplateValue]) -> Option<Qualified> {
        let returns = overload.callable.returns.as_ref()?;
        let scope = self.scope_of(overload, values);
        self.catching_errors(|this| this.at_declaration(scope, |this| this.type_of(returns))).ok()
    }

    /// `None` if no function takes these arguments. If none does, and the signature of one has an error, it fails.
    ///
    /// `given` are the template arguments that the call writes out, and `is_const` is for the object of a method.
    pub(super) fn choose_overload(
        &mut self,
        overloads: &[Overload],
        given: &[TemplateValue],
        arguments: &[Expression],
        is_const: bool,
    ) -> Result<Option<Choice>> {
        let mut choices = Vec::new();
        let mut signature_error = None::<Diagnostic>;
        self.cuda.work += overloads.len() as u32;
        for overload in overloads.iter().filter(|overload| overload.callable.template.specialisation.is_none()) {
            match self.catching_errors(|this| this.fit(overload, given, arguments)) {
                Ok(Some(choice)) => choices.push(choice),
                Ok(None) => {}
                Err(errors) => signature_error = errors.into_iter().next(),
            }
        }
        // Of a prototype and its definition, this keeps the first.
        let mut best = 0;
        for (index, choice) in choices.iter().enumerate() {
            if choice.is_better_than(&choices[best], is_const) {
                best = index;
            }
        }
        if choices.is_empty() {
            return match signature_error {
                Some(error) => self.unusable(&error),
                None => Ok(None),
            };
        }
        let choice = choices.swap_remove(best);
        let is_rival = |other: &Choice| {
            !choice.is_better_than(other, is_const) && !are_same(&choice.parameters, &other.parameters)
        };
        if choices.iter().any(is_rival) {
            return self.ambiguous(&choice);
        }
        let overload = self.specialised(&choice.overload, &choice.template_values);
        Ok(Some(Choice { overload: self.defined(overload, &choice), ..choice }))
    }

    fn ambiguous<T>(&self, choice: &Choice) -> Result<T> {
        let name = quoted(&choice.overload.callable.name.text);
        if choice.template_values.is_empty() {
            return self.span.invalid(format!("More than one {name} fits these arguments equally well. Add a cast."));
        }
        self.span.unsupported(format!("NDRange Lab cannot tell which template {name} fits these arguments better."))
    }

    /// All declarations that have its name, and that belong to its struct if it has one.
    fn namesakes(&self, overload: &Overload) -> Vec<Overload> {
        let name = &overload.callable.name.text;
        let mut namesakes = match self.scopes[0].get(name) {
            Some(Symbol::Cuda(CudaSymbol::Overloads(overloads))) => overloads.clone(),
            _ => Vec::new(),
        };
        if let Some(owner) = overload.owner.clone() {
            let methods = self.methods_of(&Type::Record(owner), name.rsplit("::").next().unwrap_or(name));
            // A friend has its struct for an owner, but stands among the global names.
            if !methods.is_empty() {
                namesakes = methods;
            }
        }
        namesakes
    }

    fn has_signature(&mut self, overload: &Overload, values: &[TemplateValue], parameters: &[Parameter]) -> bool {
        self.catching_errors(|this| this.signature(overload, values)).is_ok_and(|found| are_same(&found, parameters))
    }

    /// The definition that belongs to a prototype, or else `overload` itself.
    fn defined(&mut self, overload: Overload, choice: &Choice) -> Overload {
        let prototype = &overload.callable;
        if prototype.body.is_some() {
            return overload;
        }
        for other in self.namesakes(&overload) {
            let callable = &other.callable;
            if callable.body.is_some()
                && callable.is_const == prototype.is_const
                && callable.template.specialisation.is_some() == prototype.template.specialisation.is_some()
                && Generality::of(callable) == Generality::of(prototype)
                && self.has_signature(&other, &choice.template_values, &choice.parameters)
                && self.return_type(&other, &choice.template_values)
                    == self.return_type(&overload, &choice.template_values)
            {
                return Overload { prototype: Some(overload.callable), ..other };
            }
        }
        overload
    }

    /// The explicit specialisation of `general` for these values, or else itself.
    pub(super) fn specialised(&mut self, general: &Overload, values: &[TemplateValue]) -> Overload {
        if values.is_empty() {
            return general.clone();
        }
        // A definition follows its prototype.
        for other in self.namesakes(general).into_iter().rev() {
            if self.is_specialisation_for(&other.callable.template, &general.callable.template, values)
                && let Ok(parameters) = self.catching_errors(|this| this.signature(general, values))
                && self.has_signature(&other, values, &parameters)
                && self.return_type(&other, values) == self.return_type(general, values)
            {
                return Overload { prototype: Some(general.callable.clone()), ..other };
            }
        }
        general.clone()
    }

    /// How well one overload takes these arguments. `None` if it does not.
    fn fit(
        &mut self,
        overload: &Overload,
        given: &[TemplateValue],
        arguments: &[Expression],
    ) -> Result<Option<Choice>> {
        let Callable { template, parameters, .. } = &*overload.callable;
        let lacks_one = (arguments.len()..parameters.len()).any(|index| overload.default_of(index).is_none());
        if arguments.len() > parameters.len() || lacks_one || given.len() > template.parameters.len() {
            return Ok(None);
        }
        let mut values = Vec::from_iter((0..template.parameters.len()).map(|index| given.get(index).cloned()));
        for ((parameter, _), argument) in parameters.iter().zip(arguments) {
            // Only a plain `T &` takes a `const` from its argument.
            let is_const = parameter.declarator.is_reference && self.is_const_lvalue(argument);
            for (index, value) in self.deduced(template, parameter, Qualified { is_const, ..argument.source_type() }) {
                if index >= given.len() && *values[index].get_or_insert(value.clone()) != value {
                    return Ok(None);
                }
            }
        }
        let template_values = self.complete_arguments(template, values, &mut |_| None)?;
        let parameters = self.signature(overload, &template_values)?;
        let fits = parameters.iter().zip(arguments).map(|(parameter, argument)| self.fit_of(argument, parameter));
        let Some(fits) = fits.collect() else { return Ok(None) };
        Ok(Some(Choice { overload: overload.clone(), template_values, parameters, fits }))
    }
}
