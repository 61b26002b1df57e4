//! Chooses among the functions of one name.

use std::rc::Rc;

use super::templates::{bound, plain};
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
    /// For each argument, with the worst first.
    pub distances: Vec<Distance>,
}

pub(super) struct Parameter {
    /// For a reference, what it refers to.
    pub of: Qualified,
    pub is_reference: bool,
}

impl Overload {
    pub(super) fn of(callable: &Rc<Callable>, owner: Option<Rc<Record>>) -> Self {
        Self { callable: callable.clone(), prototype: None, owner }
    }

    /// A definition takes the place of a prototype with as many parameters.
    pub(super) fn add_to(mut self, scope: &mut Scope, name: Rc<str>) {
        let mut all = match scope.remove(&name) {
            Some(Symbol::Cuda(CudaSymbol::Overloads(all))) => all,
            _ => Vec::new(),
        };
        let is_prototype =
            |own: &Self| own.callable.body.is_none() && own.callable.parameters.len() == self.callable.parameters.len();
        if let Some(place) = all.iter().position(is_prototype).filter(|_| self.callable.body.is_some()) {
            self.prototype = Some(all.remove(place).callable);
        }
        all.push(self);
        scope.insert(name, Symbol::Cuda(CudaSymbol::Overloads(all)));
    }

    pub(super) fn default_of(&self, place: usize) -> Option<&tree::Expression> {
        [&self.callable].into_iter().chain(&self.prototype).find_map(|own| own.parameters.get(place)?.1.as_ref())
    }
}

impl Lowering {
    pub(super) fn overloads_of(&self, name: &str) -> Vec<Overload> {
        if let Some(CudaSymbol::Overloads(all)) = self.cuda_symbol(name) { all.clone() } else { Vec::new() }
    }

    pub(super) fn methods_of(&self, ty: &Type, name: &str) -> Vec<Overload> {
        match self.class_of(ty).and_then(|class| class.scope.get(name)) {
            Some(Symbol::Cuda(CudaSymbol::Overloads(all))) => all.clone(),
            _ => Vec::new(),
        }
    }

    /// The names that a function's signature and body see, besides the global ones.
    pub(super) fn scope_of(&self, overload: &Overload, values: &[TemplateValue]) -> Scope {
        let class = overload.owner.clone().and_then(|record| self.class_of(&Type::Record(record)));
        let mut scope = class.map(|class| class.scope.clone()).unwrap_or_default();
        scope.extend(bound(&overload.callable.template, values));
        scope
    }

    pub(super) fn parameters_of(&mut self, callable: &Callable) -> Result<Vec<Parameter>> {
        let mut parameter = |written: &TypeName| {
            let of = self.type_of(written)?;
            let is_reference = written.declarator.is_reference;
            Ok(match &of.ty {
                Type::Array(element, _) => Parameter {
                    of: plain(Type::pointer((**element).clone(), Space::Generic, of.is_const)),
                    is_reference: false,
                },
                _ => self.require_size(&of.ty).map(|_| Parameter { of, is_reference })?,
            })
        };
        callable.parameters.iter().map(|(written, _)| parameter(written)).collect()
    }

    /// `None` if no function takes these arguments. If a lone one cannot even be looked at, that is the error.
    pub(super) fn choose_overload(
        &mut self,
        all: &[Overload],
        given: &[TemplateValue],
        arguments: &[Expression],
        is_const: bool,
    ) -> Result<Option<Choice>> {
        let mut choices = Vec::new();
        let mut trouble = None::<Diagnostic>;
        self.cuda.work += all.len() as u32;
        for overload in all.iter().filter(|own| own.callable.template.specialisation.is_none()) {
            match self.on_trial(|this| this.fit(overload, given, arguments)) {
                Ok(choice) => choices.extend(choice),
                Err(errors) => trouble = errors.into_iter().next(),
            }
        }
        let rank = |Choice { overload: Overload { callable, .. }, distances, .. }: &Choice| {
            let is_library = callable.name.span.line.is_in_prelude();
            (
                distances.clone(),
                callable.body.is_none(),
                is_library,
                !callable.template.parameters.is_empty(),
                callable.is_const != is_const,
            )
        };
        let Some(choice) = choices.into_iter().min_by_key(rank) else {
            return trouble.map_or(Ok(None), |error| self.unusable(&error));
        };
        Ok(Some(Choice { overload: self.specialised(&choice.overload, &choice.template_values), ..choice }))
    }

    /// The explicit specialisation of `general` for these values, or else itself.
    pub(super) fn specialised(&mut self, general: &Overload, values: &[TemplateValue]) -> Overload {
        let others = if values.is_empty() { Vec::new() } else { self.overloads_of(&general.callable.name.text) };
        let is_meant =
            |own: &Overload| {
                own.callable.template.specialisation.as_ref().is_some_and(|specialisation| {
                    self.is_special_for(specialisation, &general.callable.template, values)
                })
            };
        others.into_iter().find(is_meant).unwrap_or_else(|| general.clone())
    }

    fn fit(
        &mut self,
        overload: &Overload,
        given: &[TemplateValue],
        arguments: &[Expression],
    ) -> Result<Option<Choice>> {
        let Callable { template, parameters, .. } = &*overload.callable;
        let lacks_one = (arguments.len()..parameters.len()).any(|place| overload.default_of(place).is_none());
        if arguments.len() > parameters.len() || lacks_one || given.len() > template.parameters.len() {
            return Ok(None);
        }
        let mut values = Vec::from_iter((0..template.parameters.len()).map(|place| given.get(place).cloned()));
        for ((parameter, _), argument) in parameters.iter().zip(arguments) {
            self.deduce(template, parameter, &argument.ty, &mut values);
        }
        let template_values = self.completed(template, values, &mut |_| None)?;
        let parameters =
            self.elsewhere(self.scope_of(overload, &template_values), |this| this.parameters_of(&overload.callable))?;
        let distances =
            parameters.iter().zip(arguments).map(|(parameter, argument)| self.distance(argument, parameter));
        Ok(distances.collect::<Option<Vec<_>>>().map(|mut distances| {
            distances.sort_unstable_by(|a, b| b.cmp(a));
            Choice { overload: overload.clone(), template_values, distances }
        }))
    }

    fn distance(&self, argument: &Expression, Parameter { of, is_reference }: &Parameter) -> Option<Distance> {
        match (&argument.ty, &of.ty) {
            (from, to) if from == to => Some(Distance::Exact),
            _ if *is_reference && !of.is_const => None,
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
                let takes_one = |own: &Overload| {
                    !own.callable.parameters.is_empty()
                        && (1..own.callable.parameters.len()).all(|place| own.default_of(place).is_some())
                };
                let converts = self.methods_of(to, CONSTRUCTOR).iter().any(takes_one)
                    || !self.methods_of(from, CONVERSION).is_empty();
                converts.then_some(Distance::UserDefined)
            }
        }
    }
}
