//! The arguments of templates, and the types that they make.

use std::fmt::{self, Display};
use std::rc::Rc;

use ndrange_text::{counted, quoted};

use crate::arithmetic::whole;
use crate::builders::{constant, node};
use crate::diagnostic::{Result, Span};
use crate::ir::Node;
use crate::lowering::state::Lowering;
use crate::lowering::symbols::{ClassInstance, CudaSymbol, Scope, Symbol, TemplateValue};
use crate::syntax::cuda::tree::unread_specialisation;
use crate::syntax::tree::{
    BaseType, CudaType, Derivation, Form, Name, Template, TemplateArgument, TemplateParameter, TypeName,
};
use crate::types::{Identity, Qualified, Scalar, Space, Type};

/// What a kernel's template gets for a number if nothing says. It suits the side of a tile.
const GUESSED_NUMBER: u64 = 16;

/// What it gets instead if the parameter's name suggests the size of a block.
const GUESSED_BLOCK_SIZE: u64 = 256;

impl Display for TemplateValue {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Type(qualified) if matches!(qualified.identity, Identity::Enum { .. }) => qualified.ty.fmt(formatter),
            Self::Type(qualified) => qualified.spelled().fmt(formatter),
            Self::Number(Qualified { ty: Type::Number(Scalar::Bool, _), .. }, bits) => (*bits != 0).fmt(formatter),
            Self::Number(qualified, bits) => whole(qualified.ty.scalar().unwrap_or(Scalar::Int), *bits).fmt(formatter),
        }
    }
}

/// The names that a template's parameters stand for.
pub(super) fn parameter_scope(template: &Template, values: &[TemplateValue]) -> Scope {
    let symbol = |value: &TemplateValue| match value.clone() {
        TemplateValue::Type(qualified) => Symbol::Typedef(qualified),
        TemplateValue::Number(Qualified { ty, identity, .. }, bits) => {
            Symbol::Enumerator(node(ty, Node::Constant(vec![bits])).known_as(identity))
        }
    };
    template.parameters.iter().map(|parameter| parameter.name.text.clone()).zip(values.iter().map(symbol)).collect()
}

fn guess_for(parameter: &TemplateParameter) -> TemplateValue {
    if parameter.value_type.is_none() {
        return TemplateValue::Type(Qualified::private(Type::Number(Scalar::Float, 1)));
    }
    let name = parameter.name.text.to_lowercase().replace('_', "");
    let is_block_size = ["blocksize", "threads", "tpb"].iter().any(|word| name.contains(word));
    TemplateValue::Number(
        Qualified::private(Type::INT),
        if is_block_size { GUESSED_BLOCK_SIZE } else { GUESSED_NUMBER },
    )
}

/// The name that a template argument is built on, such as `T` or `N`.
fn name_in(argument: &TemplateArgument) -> Option<&str> {
    match argument {
        TemplateArgument::Type(ty) => match &ty.specifiers.base {
            BaseType::Typedef(name) => Some(&name.text),
            _ => None,
        },
        TemplateArgument::Value(value) => match &*value.form {
            Form::Name(name) => Some(name),
            _ => None,
        },
    }
}

impl Lowering {
    pub(super) fn template_values(&mut self, arguments: &[TemplateArgument]) -> Result<Vec<TemplateValue>> {
        arguments.iter().map(|argument| self.template_value(argument)).collect()
    }

    fn template_value(&mut self, argument: &TemplateArgument) -> Result<TemplateValue> {
        Ok(match argument {
            TemplateArgument::Type(ty) if ty.declarator.is_reference => return self.refuse_reference_type(),
            TemplateArgument::Type(ty) => TemplateValue::Type(self.type_of(ty)?),
            TemplateArgument::Value(value) => TemplateValue::Number(
                Qualified::private(Type::Number(Scalar::Long, 1)),
                self.integer_constant(value, "A template's argument")? as u64,
            ),
        })
    }

    /// Gives each value its parameter's type. Where one is missing it takes the default, or else what `guess` gives.
    pub(super) fn complete_arguments(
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
        for (index, parameter) in template.parameters.iter().enumerate() {
            // A default, and a parameter's type, may name the parameters before it.
            let value = self.at_declaration(parameter_scope(template, &values), |this| {
                let value = match (given.get(index), &parameter.default) {
                    (Some(Some(value)), _) => Some(value.clone()),
                    (_, Some(default)) => Some(this.template_value(default)?),
                    _ => guess(parameter),
                };
                this.template_value_for(parameter, value, span)
            })?;
            values.push(value);
        }
        Ok(values)
    }

    /// Checks that there is a value of the kind that a parameter takes, and gives a number the parameter's type.
    fn template_value_for(
        &mut self,
        parameter: &TemplateParameter,
        value: Option<TemplateValue>,
        span: Span,
    ) -> Result<TemplateValue> {
        let name = quoted(&parameter.name.text);
        let value_type = match &parameter.value_type {
            Some(specifiers) => Some(Qualified { is_const: false, ..self.base_type(specifiers)? }),
            None => None,
        };
        match (value, value_type) {
            (Some(value @ TemplateValue::Type(_)), None) => Ok(value),
            (Some(TemplateValue::Number(_, bits)), Some(qualified)) if qualified.ty.is_integer() => {
                let value = self.convert_implicitly(constant(Scalar::Long, bits), &qualified.ty)?;
                Ok(TemplateValue::Number(qualified, value.constant().map_or(bits, |lanes| lanes[0])))
            }
            (None, _) => {
                span.invalid(format!("Nothing here says what the template's {name} is. Give it between < and >."))
            }
            (_, None) => span.invalid(format!("The template's {name} is a type.")),
            _ => span.invalid(format!("The template's {name} is a whole number.")),
        }
    }

    /// Completes a kernel's template arguments with guesses. It also gives the names of the parameters that were guessed.
    pub(super) fn with_guesses(
        &mut self,
        template: &Template,
        given: Vec<TemplateValue>,
    ) -> Result<(Vec<TemplateValue>, Vec<Rc<str>>)> {
        let mut guessed = Vec::new();
        let values = self.complete_arguments(template, given.into_iter().map(Some).collect(), &mut |parameter| {
            guessed.push(parameter.name.text.clone());
            Some(guess_for(parameter))
        })?;
        Ok((values, guessed))
    }

    /// Whether `candidate` is the explicit specialisation of `general` for `values`.
    pub(super) fn is_specialisation_for(
        &mut self,
        candidate: &Template,
        general: &Template,
        values: &[TemplateValue],
    ) -> bool {
        let Some(arguments) = &candidate.specialisation else { return false };
        let specialised_for = self.catching_errors(|this| {
            let given = this.at_declaration(Scope::default(), |this| this.template_values(arguments))?;
            let mut given = Vec::from_iter(given.into_iter().map(Some));
            // What a function's specialisation leaves out follows from its parameters, which the caller compares.
            for (parameter, value) in general.parameters.iter().zip(values).skip(given.len()) {
                given.push(parameter.default.is_none().then(|| value.clone()));
            }
            this.complete_arguments(general, given, &mut |_| None)
        });
        specialised_for.is_ok_and(|specialised_for| specialised_for == values)
    }

    /// The template's arguments that follow from passing a `qualified` for `parameter`, each with its index.
    pub(super) fn deduced(
        &self,
        template: &Template,
        parameter: &TypeName,
        mut qualified: Qualified,
    ) -> Vec<(usize, TemplateValue)> {
        let mut values = Vec::new();
        let mut bind = |name: &str, value: TemplateValue| {
            if let Some(index) = template.parameters.iter().position(|parameter| *parameter.name.text == *name) {
                values.push((index, value));
            }
        };
        // Each star or bracket of the parameter takes one level off the argument's type.
        for derivation in parameter.declarator.derivations.iter().rev() {
            qualified = match (derivation, &qualified.ty) {
                (_, Type::Pointer(target)) => Qualified { space: Space::Private, ..(**target).clone() },
                (Derivation::Array(written), Type::Array(element, length)) => {
                    if let Some(Form::Name(name)) = written.as_ref().map(|written| &*written.form) {
                        bind(name, TemplateValue::Number(Qualified::private(Type::INT), (*length).into()));
                    }
                    Qualified { ty: (**element).clone(), ..qualified.clone() }
                }
                _ => return Vec::new(),
            };
        }
        qualified.is_const &= !parameter.specifiers.qualifiers.is_const;
        match (&parameter.specifiers.base, self.class_of(&qualified.ty).and_then(|class| class.instance.as_ref())) {
            (BaseType::Typedef(name), _) => bind(&name.text, TemplateValue::Type(qualified)),
            (BaseType::Cuda(CudaType::Instance(name, written)), Some(instance)) if name.text == instance.template => {
                for (argument, value) in written.iter().zip(&instance.arguments) {
                    if let Some(name) = name_in(argument) {
                        bind(name, value.clone());
                    }
                }
            }
            _ => {}
        }
        values
    }

    pub(in crate::lowering) fn cuda_type(&mut self, ty: &CudaType) -> Result<Qualified> {
        match ty {
            CudaType::Auto => self.span.invalid("auto needs a value to take its type from, as in auto i = 0."),
            CudaType::Of(value) => self.declared_type_of(value),
            CudaType::Instance(name, arguments) => self.type_instance(name, arguments),
            CudaType::Within(owner, name) => {
                let ty = self.type_of(owner)?.ty;
                match self.class_of(&ty).and_then(|class| class.scope.get(&name.text)) {
                    Some(Symbol::Typedef(qualified)) => Ok(qualified.clone()),
                    _ => name.span.invalid(format!("{ty} has no type {}.", quoted(&name.text))),
                }
            }
        }
    }

    fn type_instance(&mut self, name: &Name, arguments: &[TemplateArgument]) -> Result<Qualified> {
        let Some(CudaSymbol::Templates(templates)) = self.cuda_symbol(&format!("template {}", name.text)).cloned()
        else {
            return self.type_named(name);
        };
        if let Some(CudaSymbol::Unusable(error)) = self.cuda_symbol(&unread_specialisation(&name.text)) {
            return self.unusable(error);
        }
        let general =
            templates.iter().rfind(|candidate| candidate.template.specialisation.is_none()).unwrap_or(&templates[0]);
        let given = self.template_values(arguments)?.into_iter().map(Some).collect();
        self.span = name.span;
        let values = self.complete_arguments(&general.template, given, &mut |_| None)?;
        let instance = Some(ClassInstance { template: name.text.clone(), arguments: values.clone() });
        if let Some(class) = self.cuda.classes.iter().find(|class| class.instance == instance) {
            return Ok(Qualified::private(Type::Record(class.record.clone())));
        }
        let specialisation = templates
            .iter()
            .find(|candidate| self.is_specialisation_for(&candidate.template, &general.template, &values));
        let chosen = specialisation.unwrap_or(general);
        self.at_declaration(parameter_scope(&chosen.template, &values), |this| match &chosen.ty.specifiers.base {
            BaseType::Record(record) if record.members.is_some() => {
                this.class(record, instance).map(Qualified::private)
            }
            _ => this.type_of(&chosen.ty),
        })
    }
}
