//! How well arguments fit a function's parameters, and which of two functions they fit better.

use std::cmp::{Ordering, Reverse};

use crate::ir::Expression;
use crate::lowering::conversions::points_alike;
use crate::lowering::state::Lowering;
use crate::lowering::symbols::{Overload, TemplateValue};
use crate::syntax::tree::{BaseType, Callable, TypeName};
use crate::types::{Identity, Qualified, Scalar, Type};

/// How far an argument is from its parameter's type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Distance {
    Exact,
    /// A pointer gains a `const`, or an enum becomes the type that holds it.
    Adjustment,
    Promotion,
    Conversion,
    ConversionToConst,
    PointerToBool,
    UserDefined,
    UserDefinedAndConversion,
    /// A reference would have to change what cannot be changed. If nothing fits better, the call's error says so.
    Unchangeable,
}

/// How well a reference suits its argument. It tells only two references apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Binding {
    Close,
    ThroughConst,
}

#[derive(Clone, Copy)]
pub(super) struct Fit {
    distance: Distance,
    binding: Option<Binding>,
}

impl Fit {
    fn against(self, other: Self) -> Ordering {
        let bindings = self.binding.zip(other.binding).map_or(Ordering::Equal, |(one, other)| one.cmp(&other));
        self.distance.cmp(&other.distance).then(bindings)
    }
}

#[derive(PartialEq)]
pub(super) struct Parameter {
    /// For a reference, what it refers to.
    pub qualified: Qualified,
    pub is_reference: bool,
    pub is_to_rvalue: bool,
    /// Whether it is a template's `T &&`, which takes anything.
    pub is_forwarding: bool,
}

impl Parameter {
    /// A `const` on a value is no part of a function's signature.
    pub fn is_same(&self, other: &Self) -> bool {
        if self.is_reference || other.is_reference {
            self == other
        } else {
            self.qualified.is_same_type(&other.qualified)
        }
    }
}

pub(super) struct Choice {
    pub overload: Overload,
    pub template_values: Vec<TemplateValue>,
    pub parameters: Vec<Parameter>,
    /// There is one for each argument.
    pub fits: Vec<Fit>,
}

impl Choice {
    pub fn worst_distance(&self) -> Distance {
        self.fits.iter().map(|fit| fit.distance).max().unwrap_or(Distance::Exact)
    }

    /// `is_const` is for the object of a method.
    pub fn is_better_than(&self, other: &Self, is_const: bool) -> bool {
        let mut orders = Vec::from_iter(self.fits.iter().zip(&other.fits).map(|(one, other)| one.against(*other)));
        let [one_differs, other_differs] = [self, other].map(|choice| choice.overload.callable.is_const != is_const);
        orders.push(one_differs.cmp(&other_differs));
        match (orders.contains(&Ordering::Less), orders.contains(&Ordering::Greater)) {
            // The standard calls this ambiguous, but nvcc takes the function whose worst argument fits better.
            (true, true) => self.worst_distance() < other.worst_distance(),
            (false, false) => Generality::of(&self.overload.callable) < Generality::of(&other.overload.callable),
            (is_closer, _) => is_closer,
        }
    }
}

/// Of two functions that fit alike, the less general one is chosen. The fields are compared in order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Generality {
    is_in_prelude: bool,
    is_template: bool,
    /// How much a template's parameters say of their types, as `const T *` says more than `T`.
    detail: Reverse<usize>,
    template_parameters: usize,
}

impl Generality {
    pub fn of(callable: &Callable) -> Self {
        let template_parameters = callable.template.parameters.len();
        let detail = |written: &TypeName| {
            let levels = written.declarator.derivations.len();
            if !callable.is_deduced(written) {
                // A type that is named says more than any stars around an unknown one.
                return levels + 4;
            }
            levels
                + usize::from(written.specifiers.qualifiers.is_const && (levels > 0 || written.declarator.is_reference))
        };
        let details = callable.parameters.iter().map(|(written, _)| detail(written));
        Self {
            is_in_prelude: callable.name.span.line.is_in_prelude(),
            is_template: template_parameters > 0,
            detail: Reverse(if template_parameters > 0 { details.sum() } else { 0 }),
            template_parameters,
        }
    }
}

impl Callable {
    /// Whether the type is built on one of its template's parameters, as `T *` is.
    pub(super) fn is_deduced(&self, written: &TypeName) -> bool {
        let BaseType::Typedef(name) = &written.specifiers.base else { return false };
        self.template.parameters.iter().any(|parameter| parameter.name.text == name.text)
    }
}

impl Lowering {
    /// `None` if the parameter does not take this argument.
    pub(super) fn fit_of(&mut self, argument: &Expression, parameter: &Parameter) -> Option<Fit> {
        if let (Type::Array(element, _), Some(target)) = (&parameter.qualified.ty, argument.ty.target()) {
            return (target.ty == **element).then_some(Fit { distance: Distance::Exact, binding: None });
        }
        let distance = self.distance(argument, &parameter.qualified)?;
        if !parameter.is_reference {
            return Some(Fit { distance, binding: None });
        }
        match self.binding(argument, parameter) {
            None if distance == Distance::Exact && !parameter.is_to_rvalue => {
                Some(Fit { distance: Distance::Unchangeable, binding: None })
            }
            binding => Some(Fit { distance, binding: Some(binding?) }),
        }
    }

    /// `None` if the reference cannot be bound to this argument.
    pub(super) fn binding(&self, argument: &Expression, reference: &Parameter) -> Option<Binding> {
        let is_lvalue = self.is_lvalue(argument) && argument.source_type().is_same_type(&reference.qualified);
        let is_const = self.is_const_lvalue(argument);
        if reference.is_forwarding {
            Some(Binding::Close)
        } else if reference.is_to_rvalue {
            (!is_lvalue).then_some(Binding::Close)
        } else if reference.qualified.is_const {
            Some(if is_lvalue && is_const { Binding::Close } else { Binding::ThroughConst })
        } else {
            (is_lvalue && !is_const).then_some(Binding::Close)
        }
    }

    fn distance(&mut self, argument: &Expression, to: &Qualified) -> Option<Distance> {
        let from = argument.source_type();
        let is_plain = to.identity == Identity::Plain;
        Some(match (&from.ty, &to.ty) {
            _ if from.is_same_type(to) => Distance::Exact,
            _ if argument.needs_cast_to(to) => return None,
            (Type::Number(..) | Type::Pointer(_), Type::Pointer(_)) if argument.constant() == Some(&[0]) => {
                Distance::Conversion
            }
            (Type::Pointer(from), Type::Pointer(to)) => match (points_alike(from, to), to.ty == Type::Void) {
                // nvcc lets a plain `char *` point to a string.
                (true, _) if from.ty == Type::Number(Scalar::Char, 1) => Distance::Adjustment,
                _ if from.is_const && !to.is_const => return None,
                (true, _) => Distance::Adjustment,
                (_, true) if from.is_const == to.is_const => Distance::Conversion,
                (_, true) => Distance::ConversionToConst,
                _ => return None,
            },
            (Type::Number(..), _) if argument.is_of_enum() && from.ty == to.ty && is_plain => Distance::Adjustment,
            (Type::Number(Scalar::Float, _), Type::Number(Scalar::Double, _)) => Distance::Promotion,
            (Type::Number(from, _), Type::Number(Scalar::Int, _)) if *from < Scalar::Int => Distance::Promotion,
            (Type::Number(..), Type::Number(..)) => Distance::Conversion,
            (Type::Pointer(_), Type::Number(Scalar::Bool, _)) => Distance::PointerToBool,
            _ => return self.user_distance(argument, &to.ty),
        })
    }
}
