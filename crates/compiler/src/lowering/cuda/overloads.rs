//! Chooses among the functions of one name.

use std::rc::Rc;

use ndrange_text::sort_by;

use super::templates::parameter_scope;
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::Expression;
use crate::lowering::state::Lowering;
use crate::lowering::symbols::{CudaSymbol, Overload, Scope, Symbol, TemplateValue};
use crate::syntax::cuda::tree::{CONSTRUCTOR, CONVERSION};
use crate::syntax::tree::{self, Callable, TypeName};
use crate::types::{Qualified, Record, Scalar, Space, Type};

/// How far an argument is from its parameter's type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Distance {
    Exact,
    Promotion,
    Conversion,
    UserDefined,
}

pub(super) struct Choice {
    pub overload: Overload,
    pub template_values: Vec<TemplateValue>,
    /// There is one for each argument, with the worst first.
    pub distances: Vec<Distance>,
}

impl Choice {
    pub fn worst_distance(&self) -> Distance {
        self.distances.first().copied().unwrap_or(Distance::Exact)
    }

    fn rank(&self, object_is_const: bool) -> Rank {
        let callable = &self.overload.callable;
        Rank {
            distances: self.distances.clone(),
            has_no_body: callable.body.is_none(),
            is_in_prelude: callable.name.span.line.is_in_prelude(),
            is_template: !callable.template.parameters.is_empty(),
            constness_differs: callable.is_const != object_is_const,
        }
    }
}

/// The overload with the least one is chosen. Its fields are compared in order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    distances: Vec<Distance>,
    has_no_body: bool,
    is_in_prelude: bool,
    is_template: bool,
    constness_differs: bool,
}

pub(super) struct Parameter {
    /// For a reference, what it refers to.
    pub qualified: Qualified,
    pub is_reference: bool,
}

impl Overload {
    pub(super) fn of(callable: &Rc<Callable>, owner: Option<Rc<Record>>) -> Self {
        Self { callable: callable.clone(), prototype: None, owner }
    }

    /// A definition takes the place of a prototype with as many parameters.
    pub(super) fn add_to(mut self, scope: &mut Scope, name: Rc<str>) {
        let mut overloads = match scope.remove(&name) {
            Some(Symbol::Cuda(CudaSymbol::Overloads(overloads))) => overloads,
            _ => Vec::new(),
        };
        let is_prototype = |earlier: &Self| {
            earlier.callable.body.is_none() && earlier.callable.parameters.len() == self.callable.parameters.len()
        };
        if self.callable.body.is_some()
            && let Some(index) = overloads.iter().position(is_prototype)
        {
            self.prototype = Some(overloads.remove(index).callable);
        }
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
        callable.parameters.iter().map(|(written, _)| self.cpp_parameter(written)).collect()
    }

    fn cpp_parameter(&mut self, written: &TypeName) -> Result<Parameter> {
        let qualified = self.type_of(written)?;
        if let Type::Array(element, _) = &qualified.ty {
            let pointer = Type::pointer((**element).clone(), Space::Generic, qualified.is_const);
            return Ok(Parameter { qualified: Qualified::private(pointer), is_reference: false });
        }
        self.require_size(&qualified.ty)?;
        Ok(Parameter { qualified, is_reference: written.declarator.is_reference })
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
        let Some(choice) = choices.into_iter().min_by_key(|choice| choice.rank(is_const)) else {
            return match signature_error {
                Some(error) => self.unusable(&error),
                None => Ok(None),
            };
        };
        Ok(Some(Choice { overload: self.specialised(&choice.overload, &choice.template_values), ..choice }))
    }

    /// The explicit specialisation of `general` for these values, or else itself.
    pub(super) fn specialised(&mut self, general: &Overload, values: &[TemplateValue]) -> Overload {
        if values.is_empty() {
            return general.clone();
        }
        let template = &general.callable.template;
        let overloads = self.overloads_of(&general.callable.name.text);
        let specialisation =
            overloads.into_iter().find(|other| self.is_specialisation_for(&other.callable.template, template, values));
        specialisation.unwrap_or_else(|| general.clone())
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
            self.deduce(template, parameter, &argument.ty, &mut values);
        }
        let template_values = self.complete_arguments(template, values, &mut |_| None)?;
        let parameters = self
            .at_declaration(self.scope_of(overload, &template_values), |this| this.parameters_of(&overload.callable))?;
        let mut distances = Vec::new();
        for (parameter, argument) in parameters.iter().zip(arguments) {
            let Some(distance) = self.distance(argument, parameter) else { return Ok(None) };
            distances.push(distance);
        }
        sort_by(&mut distances, |a, b| b.cmp(a));
        Ok(Some(Choice { overload: overload.clone(), template_values, distances }))
    }

    fn distance(&self, argument: &Expression, Parameter { qualified, is_reference }: &Parameter) -> Option<Distance> {
        match (&argument.ty, &qualified.ty) {
            (from, to) if from == to => Some(Distance::Exact),
            _ if *is_reference && !qualified.is_const => None,
            (Type::Pointer(from), Type::Pointer(to)) if from.ty == to.ty => {
                (to.is_const || !from.is_const).then_some(Distance::Promotion)
            }
            (Type::Pointer(_), Type::Pointer(to)) if to.ty == Type::Void => Some(Distance::Conversion),
            (_, Type::Pointer(_)) if argument.constant() == Some(&[0]) => Some(Distance::Conversion),
            (Type::Number(Scalar::Float, _), Type::Number(Scalar::Double, _)) => Some(Distance::Promotion),
            (Type::Number(from, _), Type::Number(Scalar::Int, _)) if *from < Scalar::Int => Some(Distance::Promotion),
            (Type::Number(..), Type::Number(..)) | (Type::Pointer(_), Type::Number(Scalar::Bool, _)) => {
                Some(Distance::Conversion)
            }
            (from, to) => {
                let takes_one_argument = |overload: &Overload| {
                    !overload.callable.parameters.is_empty()
                        && (1..overload.callable.parameters.len()).all(|index| overload.default_of(index).is_some())
                };
                let converts = self.methods_of(to, CONSTRUCTOR).iter().any(takes_one_argument)
                    || !self.methods_of(from, CONVERSION).is_empty();
                converts.then_some(Distance::UserDefined)
            }
        }
    }
}
