//! OpenCL's functions: their parameters, their prototypes and their bodies.

use std::rc::Rc;

use ndrange_source::Line;
use ndrange_text::quoted;

use super::state::{Body, Lowering};
use super::symbols::Symbol;
use crate::diagnostic::{Result, Span};
use crate::ir::{Function, Handle, Variable};
use crate::syntax::tree::{self, BaseType, Declarator, Specifiers, TypeName};
use crate::types::{Qualified, Scalar, Space, Type};

/// Their width differs between the host and the device.
const DEVICE_SIZED_TYPES: [&str; 4] = ["size_t", "ptrdiff_t", "intptr_t", "uintptr_t"];

/// Why a parameter cannot have this type, if it cannot.
fn parameter_error(qualified: &Qualified, is_kernel: bool) -> Option<&'static str> {
    if qualified.space != Space::Private {
        return Some("Only what a pointer points to has an address space. Add a *, or drop the qualifier.");
    }
    if !is_kernel {
        return None;
    }
    match &qualified.ty {
        Type::Pointer(target) if target.ty.target().is_some() => Some(
            "A kernel cannot take a pointer to a pointer. Use one flat buffer, and index it as [row * width + column].",
        ),
        Type::Pointer(target) if target.space == Space::Private => {
            Some("A kernel's pointer must say where its buffer is. Put __global before the type.")
        }
        Type::Number(Scalar::Bool | Scalar::Half, _) => {
            Some("A kernel cannot take a bool or a half. Use an int or a float.")
        }
        _ => None,
    }
}

impl Lowering {
    fn parameter(&mut self, parameter: &TypeName, is_kernel: bool) -> Result<Qualified> {
        let mut qualified = self.type_of(parameter)?;
        if let Type::Array(element, _) = &qualified.ty {
            qualified = Qualified::private(Type::pointer((**element).clone(), qualified.space, qualified.is_const));
        }
        self.require_size(&qualified.ty)?;
        if let Some(message) = parameter_error(&qualified, is_kernel) {
            self.report(self.span.error(message));
        }
        if let BaseType::BuiltIn(_, word) = &parameter.specifiers.base
            && is_kernel
            && qualified.ty.is_integer()
            && DEVICE_SIZED_TYPES.contains(&&**word)
        {
            let message =
                format!("A kernel cannot take a {word}, whose width the host does not know. Use uint or ulong.");
            self.report(parameter.specifiers.span.error(message));
        }
        Ok(qualified)
    }

    /// Declares it, or finds its prototype. It also gives the parameters' qualifiers, which a prototype need not share.
    pub(super) fn function(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        returns: Type,
        parameters: &[TypeName],
    ) -> Result<(Handle<Function>, Vec<Qualified>)> {
        let span = declarator.span;
        let name = declarator.name.clone().unwrap_or_default();
        let parameters = parameters
            .iter()
            .map(|parameter| self.parameter(parameter, specifiers.is_kernel))
            .collect::<Result<Vec<_>>>()?;
        let required_group = self.attributes([&specifiers.attributes, &declarator.attributes])?.required_group;
        self.span = span;
        if specifiers.is_kernel && returns != Type::Void {
            self.report(span.error("A kernel must return void. Write its results to a __global buffer."));
        }
        if matches!(returns, Type::Array(..)) {
            return span.invalid("A function cannot return an array. Pass a pointer, or return a struct.");
        }
        if &*name == "main" {
            self.report(span.error("OpenCL C allows no function called main. Choose another name."));
        }
        let handle = match self.look_up(&name) {
            Some(&Symbol::Function(handle)) => handle,
            _ => self.new_function(&name, span, &returns, &parameters)?,
        };
        let function = &mut self.program.functions[handle];
        function.is_kernel |= specifiers.is_kernel;
        function.required_group = required_group.or(function.required_group);
        let declared = function.parameters.iter().map(|&variable| &self.program.variables[variable].qualified.ty);
        if function.returns != returns || !declared.eq(parameters.iter().map(|qualified| &qualified.ty)) {
            return span.invalid(format!(
                "{} has other types on line {}. OpenCL C has no overloading.",
                quoted(&name),
                self.headers.name(function.span.line)
            ));
        }
        Ok((handle, parameters))
    }

    fn new_function(
        &mut self,
        name: &Rc<str>,
        span: Span,
        returns: &Type,
        parameters: &[Qualified],
    ) -> Result<Handle<Function>> {
        let parameters = parameters.iter().map(|qualified| self.variable("", qualified.clone())).collect();
        let result = self.result_variable(returns.clone());
        let handle = self.program.functions.add(Function {
            parameters,
            returns: returns.clone(),
            result,
            ..Function::declared(name.clone(), span)
        });
        self.declare(name.clone(), Symbol::Function(handle))?;
        Ok(handle)
    }

    pub(super) fn function_body(
        &mut self,
        function: Handle<Function>,
        types: Vec<Qualified>,
        parameters: &[TypeName],
        body: &tree::Block,
    ) -> Result<()> {
        let Function { name, parameters: variables, body: earlier, .. } = &self.program.functions[function];
        if earlier.is_some() || self.body.function.is_some() {
            return self
                .span
                .invalid(format!("{} is defined twice, or inside another function. Is a “}}” missing?", quoted(name)));
        }
        let variables = variables.clone();
        let earlier_errors = self.errors.len();
        // The body of a function whose head is broken is still looked through, and this one may stand inside it.
        let outer = std::mem::replace(&mut self.body, Body { function: Some(function), ..Body::default() });
        let block = self.block_of(|this| {
            this.scoped(body.end, |this| {
                for ((variable, qualified), written) in variables.into_iter().zip(types).zip(parameters) {
                    this.reporting(|this| this.define_parameter(variable, qualified, written));
                }
                this.statements(body);
            });
        });
        self.program.functions[function].body = Some(block);
        // A statement with an error may have been a return.
        self.body.has_return |= self.errors.len() > earlier_errors;
        let outcome = self.end_body(body);
        self.body = outer;
        outcome
    }

    /// Looks for what the present function lacks.
    pub(super) fn end_body(&mut self, body: &tree::Block) -> Result<()> {
        let has_result = self.body.function.is_some_and(|function| self.program.functions[function].result.is_some());
        if has_result && !self.body.has_return {
            self.warn(body.end, "This function ends without returning a value.");
        }
        let missing = self.body.labels.iter().filter(|(_, label)| !label.is_placed);
        if let Some((name, label)) = missing.min_by_key(|(_, label)| label.handle) {
            return label.first_mention.invalid(format!("This function has no label {}.", quoted(name)));
        }
        Ok(())
    }

    /// Gives a parameter its name, and the qualifiers that the definition has for it.
    fn define_parameter(&mut self, variable: Handle<Variable>, qualified: Qualified, written: &TypeName) -> Result<()> {
        self.span = written.declarator.span;
        if written.specifiers.is_sampler() {
            self.program.samplers.push(variable);
        }
        let Some(name) = written.declarator.name.clone() else {
            return self.span.invalid("Each parameter needs a name.");
        };
        let lines = [self.span.line, Line::LAST];
        self.program.variables[variable] = Variable { name: name.clone(), qualified, address_taken: false, lines };
        self.declare(name, Symbol::Variable(variable, None))
    }
}
