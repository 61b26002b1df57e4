//! The arguments of templates, and the types that they make.

use std::fmt::{self, Display};
use std::rc::Rc;

use ndrange_text::{counted, quoted};

use crate::arithmetic::whole;
use crate::builders::{constant, node};
use crate::diagnostic::Result;
use crate::ir::Node;
use crate::lowering::state::Lowering;
use crate::lowering::symbols::{CudaSymbol, Scope, Symbol, TemplateValue};
use crate::syntax::cuda::tree::TypeTemplate;
use crate::syntax::tree::{
    BaseType, CudaType, Derivation, Form, Name, Template, TemplateArgument, TemplateParameter, TypeName,
};
use crate::types::{Qualified, Scalar, Space, Type};

/// What a kernel's template gets for a number, if nothing says: a tile's side, or by its name a block's size.
const GUESSED_NUMBER: u64 = 16;
const GUESSED_BLOCK_SIZE: u64 = 256;

impl Display for TemplateValue {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Type(of) => of.ty.fmt(formatter),
            Self::Number(Type::Number(Scalar::Bool, _), bits) => (*bits != 0).fmt(formatter),
            Self::Number(ty, bits) => {
                whole(ty.number().map_or(Scalar::Int, |(scalar, _)| scalar), *bits).fmt(formatter)
            }
        }
    }
}

pub(super) fn plain(ty: Type) -> Qualified {
    Qualified { ty, space: Space::Private, is_const: false }
}

/// The names that a template's parameters stand for.
pub(super) fn bound(template: &Template, values: &[TemplateValue]) -> Scope {
    let symbol = |value: &TemplateValue| match value.clone() {
        TemplateValue::Type(of) => Symbol::Typedef(of),
        TemplateValue::Number(ty, bits) => Symbol::Enumerator(node(ty, Node::Constant(vec![bits]))),
    };
    template.parameters.iter().map(|parameter| parameter.name.text.clone()).zip(values.iter().map(symbol)).collect()
}

impl Lowering {
    pub(super) fn template_values(&mut self, arguments: &[TemplateArgument]) -> Result<Vec<TemplateValue>> {
        arguments.iter().map(|argument| self.template_value(argument)).collect()
    }

    fn template_value(&mut self, argument: &TemplateArgument) -> Result<TemplateValue> {
        Ok(match argument {
            TemplateArgument::Type(ty) => TemplateValue::Type(self.type_of(ty)?),
            TemplateArgument::Value(value) => TemplateValue::Number(
                Type::Number(Scalar::Long, 1),
                self.integer_constant(value, "A template's argument")? as u64,
            ),
        })
    }

    /// Gives each value its parameter's type. Where one is missing it takes the default, or else what `guess` gives.
    pub(super) fn completed(
        &mut self,
        template: &Template,
        given: Vec<Option<TemplateValue>>,
        guess: &mut dyn FnMut(&TemplateParameter) -> Option<TemplateValue>,
    ) -> Result<Vec<TemplateValue>> {
        let span = self.span;
        let wanted = template.parameters.len();
        if given.len() > wanted {
            return span.invalid(format!(
                "This template takes {}, not {}.",
                counted(wanted as u32, "argument"),
                given.len()
            ));
        }
        let mut values = Vec::new();
        for (place, parameter) in template.parameters.iter().enumerate() {
            let name = quoted(&parameter.name.text);
            let value = self.elsewhere(bound(template, &values), |this| {
                let default = || parameter.default.as_ref().map(|default| this.template_value(default));
                let value = given
                    .get(place)
                    .cloned()
                    .flatten()
                    .map(Ok)
                    .or_else(default)
                    .transpose()?
                    .or_else(|| guess(parameter));
                let of = parameter.value_type.as_ref().map(|of| this.base_type(of)).transpose()?;
                match (value, of.map(|of| of.ty)) {
                    (Some(value @ TemplateValue::Type(_)), None) => Ok(value),
                    (Some(TemplateValue::Number(_, bits)), Some(ty)) if ty.is_integer() => {
                        let value = this.assignable(constant(Scalar::Long, bits), &ty)?;
                        Ok(TemplateValue::Number(ty, value.constant().map_or(bits, |lanes| lanes[0])))
                    }
                    (None, _) => span
                        .invalid(format!("Nothing here says what the template's {name} is. Give it between < and >.")),
                    (_, None) => span.invalid(format!("The template's {name} is a type.")),
                    _ => span.invalid(format!("The template's {name} is a whole number.")),
                }
            })?;
            values.push(value);
        }
        Ok(values)
    }

    /// Also gives the names of the parameters that were guessed.
    pub(super) fn with_guesses(
        &mut self,
        template: &Template,
        given: Vec<TemplateValue>,
    ) -> Result<(Vec<TemplateValue>, Vec<Rc<str>>)> {
        let mut guessed = Vec::new();
        let values = self.completed(template, given.into_iter().map(Some).collect(), &mut |parameter| {
            let name = parameter.name.text.to_lowercase().replace('_', "");
            let is_block = ["blocksize", "threads", "tpb"].iter().any(|word| name.contains(word));
            guessed.push(parameter.name.text.clone());
            Some(match parameter.value_type {
                None => TemplateValue::Type(plain(Type::Number(Scalar::Float, 1))),
                Some(_) => TemplateValue::Number(Type::INT, if is_block { GUESSED_BLOCK_SIZE } else { GUESSED_NUMBER }),
            })
        })?;
        Ok((values, guessed))
    }

    /// Whether an explicit specialisation of `general` is the one for `values`.
    pub(super) fn is_special_for(
        &mut self,
        specialisation: &[TemplateArgument],
        general: &Template,
        values: &[TemplateValue],
    ) -> bool {
        let own = self.on_trial(|this| {
            let given = this.elsewhere(Scope::default(), |this| this.template_values(specialisation))?;
            this.completed(general, given.into_iter().map(Some).collect(), &mut |_| None)
        });
        own.is_ok_and(|own| own == values)
    }

    /// Fills in those of `values` that follow from passing an `argument` for `parameter`.
    pub(super) fn deduce(
        &self,
        template: &Template,
        parameter: &TypeName,
        argument: &Type,
        values: &mut [Option<TemplateValue>],
    ) {
        let mut of = plain(argument.clone());
        for derivation in parameter.declarator.derivations.iter().rev() {
            of = match (derivation, &of.ty) {
                (_, Type::Pointer(target)) => Qualified { is_const: target.is_const, ..plain(target.ty.clone()) },
                (Derivation::Array(_), Type::Array(element, _)) => Qualified { ty: (**element).clone(), ..of.clone() },
                _ => return,
            };
        }
        of.is_const &= !parameter.specifiers.qualifiers.is_const;
        let mut bind = |name: &str, value: TemplateValue| {
            if let Some(place) = template.parameters.iter().position(|parameter| *parameter.name.text == *name) {
                values[place].get_or_insert(value);
            }
        };
        match (&parameter.specifiers.base, self.class_of(&of.ty).and_then(|class| class.instance.as_ref())) {
            (BaseType::Typedef(name), _) => bind(&name.text, TemplateValue::Type(of)),
            (BaseType::Cuda(CudaType::Instance(name, written)), Some((own, known))) if name.text == *own => {
                for (written, value) in written.iter().zip(known) {
                    match written {
                        TemplateArgument::Type(ty) => {
                            if let BaseType::Typedef(name) = &ty.specifiers.base {
                                bind(&name.text, value.clone())
                            }
                        }
                        TemplateArgument::Value(number) => {
                            if let Form::Name(name) = &*number.form {
                                bind(name, value.clone())
                            }
                        }
                    }
                }
            }
            _ => {}
        }
    }

    pub(in crate::lowering) fn cuda_type(&mut self, ty: &CudaType) -> Result<Qualified> {
        match ty {
            CudaType::Auto => self.span.invalid("auto needs a value to take its type from, as in auto i = 0."),
            CudaType::Of(value) => self.apart(|this| this.value(value)).1.map(|value| plain(value.ty)),
            CudaType::Instance(name, arguments) => self.type_instance(name, arguments),
            CudaType::Within(owner, name) => {
                let ty = self.type_of(owner)?.ty;
                match self.class_of(&ty).and_then(|class| class.scope.get(&name.text)) {
                    Some(Symbol::Typedef(of)) => Ok(of.clone()),
                    _ => name.span.invalid(format!("{ty} has no type {}.", quoted(&name.text))),
                }
            }
        }
    }

    fn type_instance(&mut self, name: &Name, arguments: &[TemplateArgument]) -> Result<Qualified> {
        let Some(CudaSymbol::Templates(all)) = self.cuda_symbol(&format!("template {}", name.text)).cloned() else {
            return self.type_named(name);
        };
        let general = all.iter().rfind(|own| own.template.specialisation.is_none()).unwrap_or(&all[0]);
        let given = self.template_values(arguments)?.into_iter().map(Some).collect();
        self.span = name.span;
        let values = self.completed(&general.template, given, &mut |_| None)?;
        let instance = Some((name.text.clone(), values.clone()));
        if let Some(class) = self.cuda.classes.iter().find(|class| class.instance == instance) {
            return Ok(plain(Type::Record(class.record.clone())));
        }
        let is_meant = |own: &&Rc<TypeTemplate>| {
            own.template
                .specialisation
                .as_ref()
                .is_some_and(|specialisation| self.is_special_for(specialisation, &general.template, &values))
        };
        let chosen = all.iter().find(is_meant).unwrap_or(general);
        self.elsewhere(bound(&chosen.template, &values), |this| match &chosen.ty.specifiers.base {
            BaseType::Record(record) if record.members.is_some() => this.class(record, instance).map(plain),
            _ => this.type_of(&chosen.ty),
        })
    }
}
