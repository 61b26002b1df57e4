//! Variables, typedefs and functions.

use std::rc::Rc;

use ndrange_source::Line;
use ndrange_text::quoted;

use super::state::{Body, Lowering};
use super::symbols::Symbol;
use crate::diagnostic::{Result, Span};
use crate::ir::{Action, Function, Handle, Variable};
use crate::syntax::tree::{self, BaseType, Declaration, Declarator, Declared, Initializer, Specifiers, TypeName};
use crate::types::{Qualified, Scalar, Space, Type};

/// Their width differs between the host and the device.
const DEVICE_SIZED_TYPES: [&str; 4] = ["size_t", "ptrdiff_t", "intptr_t", "uintptr_t"];

fn is_sampler(specifiers: &Specifiers) -> bool {
    matches!(&specifiers.base, BaseType::BuiltIn(_, word) if &**word == "sampler_t")
}

impl Lowering {
    pub(super) fn declaration(
        &mut self,
        declaration @ Declaration { specifiers, declared }: &Declaration,
    ) -> Result<()> {
        if self.is_cpp() {
            return self.cuda_declaration(declaration);
        }
        let base = self.base_type(specifiers);
        for (declarator, what) in declared {
            let name = declarator.name.clone().unwrap_or_default();
            if let Ok(base) = &base {
                self.reporting(|this| match (this.declared_type(base, declarator)?, what) {
                    (of, Declared::Function { parameters, body }) => {
                        let function = this.function(specifiers, declarator, of.ty, parameters)?;
                        body.as_ref().map_or(Ok(()), |body| this.function_body(function, parameters, body))
                    }
                    (of, _) if specifiers.is_typedef => this.declare(name.clone(), Symbol::Typedef(of)),
                    // A sampler outside any function is a constant, whether or not it says so.
                    (of, Declared::Object(value)) if is_sampler(specifiers) && this.body.function.is_none() => {
                        this.object(name.clone(), Qualified { space: Space::Constant, ..of }, false, value.as_ref())
                    }
                    (of, Declared::Object(value)) => {
                        this.object(name.clone(), of, specifiers.is_static, value.as_ref())
                    }
                });
            }
            self.excuse(&name);
        }
        base.map(drop)
    }

    fn object(&mut self, name: Rc<str>, of: Qualified, is_static: bool, value: Option<&Initializer>) -> Result<()> {
        let in_kernel = self.body.function.map(|function| self.program.functions[function].is_kernel);
        let complaint = match (of.space, in_kernel) {
            (_, None) if self.body.is_in_broken_statement => "",
            _ if of.ty.element().image().is_some() => "cannot be an image: only a parameter can",
            (Space::Constant, _) if value.is_none() => "is __constant, so it needs a value here",
            (Space::Constant, _) => "",
            (_, None) => "stands outside any function, so it must be __constant",
            (Space::Global, _) => "cannot be __global: only a pointer's target can. Pass a buffer to the kernel",
            (Space::Local, Some(false)) => {
                "is __local, which only a kernel may declare. Declare it there, and pass a pointer"
            }
            (Space::Local, _) if self.scopes.len() > 2 => {
                "is __local, so it must be declared at the top level of the kernel, outside any braces"
            }
            (Space::Local, _) if value.is_some() => {
                "is __local, so it cannot be initialized. Have one work-item store to it, then use a barrier"
            }
            _ if is_static => "cannot be static in OpenCL C 1.2",
            _ => "",
        };
        if !complaint.is_empty() {
            return self.span.invalid(format!("{} {complaint}.", quoted(&name)));
        }
        if matches!(of.ty, Type::Number(Scalar::Half, _)) {
            return self
                .span
                .unsupported("NDRange Lab has half only as storage. Use float, with vload_half and vstore_half.");
        }
        self.define_object(name, of, value)
    }

    pub(super) fn define_object(&mut self, name: Rc<str>, of: Qualified, value: Option<&Initializer>) -> Result<()> {
        let span = self.span;
        let fixed = of.is_const || of.space == Space::Constant;
        let space = of.space;
        let variable = self.variable(&name, of);
        self.declare(name.clone(), Symbol::Variable(variable, None))?;
        if let Some(value) = value {
            let (mut block, value) = self.apart(|this| this.initialize(variable, value));
            let known = value?.filter(|value| fixed && value.constant().is_some());
            if space == Space::Constant
                && block.iter().any(|statement| !matches!(statement.action, Action::Store { .. } | Action::Clear(_)))
            {
                return span.invalid(format!(
                    "{} is __constant, so its value must be known before the kernel runs.",
                    quoted(&name)
                ));
            }
            if space == Space::Constant { &mut self.program.constants } else { &mut self.block }.append(&mut block);
            if let Some(scope) = self.scopes.last_mut() {
                scope.insert(name, Symbol::Variable(variable, known));
            }
        } else if space == Space::Private {
            self.emit(Action::Declare(variable));
            self.construct_by_default(&self.object_of(variable))?;
        }
        self.require_size(&self.program.variables[variable].of.ty).map(drop)
    }

    fn parameter(&mut self, parameter: &TypeName, is_kernel: bool) -> Result<Qualified> {
        let mut of = self.type_of(parameter)?;
        if let Type::Array(element, _) = &of.ty {
            of = Qualified {
                ty: Type::pointer((**element).clone(), of.space, of.is_const),
                space: Space::Private,
                is_const: false,
            };
        }
        self.require_size(&of.ty)?;
        let complaint = match &of.ty {
            _ if of.space != Space::Private => {
                "Only what a pointer points to has an address space. Add a *, or drop the qualifier."
            }
            Type::Pointer(target) if is_kernel && target.ty.target().is_some() => {
                "A kernel cannot take a pointer to a pointer. Use one flat buffer, and index it as [row * width + column]."
            }
            Type::Pointer(target) if is_kernel && target.space == Space::Private => {
                "A kernel's pointer must say where its buffer is. Put __global before the type."
            }
            Type::Number(Scalar::Bool | Scalar::Half, _) if is_kernel => {
                "A kernel cannot take a bool or a half. Use an int or a float."
            }
            _ => "",
        };
        if !complaint.is_empty() {
            self.report(self.span.error(complaint));
        }
        if let BaseType::BuiltIn(_, word) = &parameter.specifiers.base
            && is_kernel
            && of.ty.is_integer()
            && DEVICE_SIZED_TYPES.contains(&&**word)
        {
            self.warn(
                parameter.specifiers.span,
                format!("Real compilers refuse a {word} as a kernel's parameter. Use uint or ulong."),
            );
        }
        Ok(of)
    }

    /// Declares it, or finds its prototype. Each parameter comes with its qualifiers, which may differ from the prototype's.
    fn function(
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
            self.warn(span, "Real compilers refuse a function called main. Choose another name.");
        }
        let id = match self.look_up(&name) {
            Some(&Symbol::Function(id)) => id,
            _ => self.new_function(&name, span, &returns, &parameters)?,
        };
        let function = &mut self.program.functions[id];
        function.is_kernel |= specifiers.is_kernel;
        function.required_group = required_group.or(function.required_group);
        let known = function.parameters.iter().map(|&variable| &self.program.variables[variable].of.ty);
        if function.returns != returns || !known.eq(parameters.iter().map(|of| &of.ty)) {
            return span.invalid(format!(
                "{} has other types on line {}. OpenCL C has no overloading.",
                quoted(&name),
                self.headers.name(function.span.line)
            ));
        }
        Ok((id, parameters))
    }

    fn new_function(
        &mut self,
        name: &Rc<str>,
        span: Span,
        returns: &Type,
        parameters: &[Qualified],
    ) -> Result<Handle<Function>> {
        let parameters = parameters.iter().map(|of| self.variable("", of.clone())).collect();
        let result = (*returns != Type::Void).then(|| self.temporary(returns.clone()));
        let id = self.program.functions.add(Function {
            parameters,
            returns: returns.clone(),
            result,
            ..Function::declared(name.clone(), span)
        });
        self.declare(name.clone(), Symbol::Function(id)).map(|()| id)
    }

    fn function_body(
        &mut self,
        (id, types): (Handle<Function>, Vec<Qualified>),
        parameters: &[TypeName],
        body: &tree::Block,
    ) -> Result<()> {
        let Function { name, parameters: variables, body: earlier, .. } = &self.program.functions[id];
        if earlier.is_some() || self.body.function.is_some() {
            return self
                .span
                .invalid(format!("{} is defined twice, or inside another function. Is a “}}” missing?", quoted(name)));
        }
        let variables = variables.clone();
        let earlier_errors = self.errors.len();
        // The body of a function whose head is broken is still looked through, and this one may stand inside it.
        let outer = std::mem::replace(&mut self.body, Body { function: Some(id), ..Body::default() });
        let lower = |this: &mut Self| {
            for ((variable, of), TypeName { specifiers, declarator }) in
                variables.into_iter().zip(types).zip(parameters)
            {
                this.span = declarator.span;
                this.program.samplers.extend(is_sampler(specifiers).then_some(variable));
                this.reporting(|this| {
                    let Some(name) = declarator.name.clone() else {
                        return this.span.invalid("Each parameter needs a name.");
                    };
                    let lines = [this.span.line, Line::LAST];
                    this.program.variables[variable] = Variable { name: name.clone(), of, address_taken: false, lines };
                    this.declare(name, Symbol::Variable(variable, None))
                });
            }
            this.statements(body);
        };
        self.program.functions[id].body = Some(self.apart(|this| this.scoped(body.end, lower)).0);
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
        match self.body.labels.iter().filter(|(_, (.., placed))| !placed).min_by_key(|(_, (label, ..))| *label) {
            Some((name, (_, span, _))) => span.invalid(format!("This function has no label {}.", quoted(name))),
            None => Ok(()),
        }
    }
}
