//! Variables, typedefs and functions.

use std::rc::Rc;

use ndrange_text::quoted;

use super::specifiers::Specifiers;
use super::state::{Body, Parser, Symbol};
use crate::diagnostic::Result;
use crate::ir::{Action, Function, Handle, Variable};
use crate::types::{Qualified, Scalar, Space, Type};

impl Parser {
    pub(super) fn declaration(&mut self) -> Result<()> {
        let mut specifiers = self.specifiers()?;
        if self.take(";") {
            return Ok(());
        }
        loop {
            let (name, of) = self.declarator(&specifiers.of, &mut specifiers.attributes)?;
            let name = name.map_or_else(|| self.name(), Ok)?;
            if self.take("(") {
                if self.function(name, of.ty, &mut specifiers)? {
                    return Ok(());
                }
            } else if specifiers.is_typedef {
                self.declare(name, Symbol::Typedef(of))?;
            } else {
                self.object(name, of, specifiers.is_static)?;
            }
            if !self.take(",") {
                return self.expect(";");
            }
        }
    }

    fn object(&mut self, name: Rc<str>, of: Qualified, is_static: bool) -> Result<()> {
        let in_kernel = self.body.function.map(|function| self.program.functions[function].is_kernel);
        let initialized = self.peek().is("=");
        let complaint = match (of.space, in_kernel) {
            (Space::Constant, _) if !initialized => "is __constant, so it needs a value here",
            (Space::Constant, _) => "",
            (_, None) => "stands outside any function, so it must be __constant",
            (Space::Global, _) => "cannot be __global: only a pointer's target can. Pass a buffer to the kernel",
            (Space::Local, Some(false)) => {
                "is __local, which only a kernel may declare. Declare it there, and pass a pointer"
            }
            (Space::Local, _) if self.scopes.len() > 2 => {
                "is __local, so it must be declared at the top level of the kernel, outside any braces"
            }
            (Space::Local, _) if initialized => {
                "is __local, so it cannot be initialized. Have one work-item store to it, then use a barrier"
            }
            _ if is_static => "cannot be static in OpenCL C 1.2",
            _ => "",
        };
        if !complaint.is_empty() {
            return self.span().invalid(format!("{} {complaint}.", quoted(&name)));
        }
        if matches!(of.ty, Type::Number(Scalar::Half, _)) {
            return self
                .span()
                .unsupported("This page has half only as storage. Use float, with vload_half and vstore_half.");
        }
        let (fixed, space) = (of.is_const || of.space == Space::Constant, of.space);
        let variable = self.variable(&name, of);
        self.declare(name.clone(), Symbol::Variable(variable, None))?;
        if self.take("=") {
            let (mut block, value) = self.apart(|parser| parser.initialize(variable))?;
            if space == Space::Constant
                && block.iter().any(|statement| !matches!(statement.action, Action::Store { .. } | Action::Clear(_)))
            {
                return self.span().invalid(format!(
                    "{} is __constant, so its value must be known before the kernel runs.",
                    quoted(&name)
                ));
            }
            if space == Space::Constant { &mut self.program.constants } else { &mut self.block }.append(&mut block);
            if let Some(scope) = self.scopes.last_mut() {
                scope.insert(
                    name,
                    Symbol::Variable(variable, value.filter(|value| fixed && value.constant().is_some())),
                );
            }
        } else if space == Space::Private {
            self.emit(Action::Declare(variable));
        }
        self.require_size(&self.program.variables[variable].of.ty).map(drop)
    }

    fn parameters(&mut self, is_kernel: bool) -> Result<Vec<(Option<Rc<str>>, Qualified)>> {
        let mut parameters = Vec::new();
        if self.peek().is("void") && self.ahead(1).is(")") {
            self.next();
        }
        while !self.take(")") {
            if !parameters.is_empty() {
                self.expect(",")?;
            }
            let mut specifiers = self.specifiers()?;
            let (name, mut of) = self.declarator(&specifiers.of, &mut specifiers.attributes)?;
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
                Type::Pointer(target) if is_kernel && target.space == Space::Private => {
                    "A kernel's pointer must say where its buffer is. Put __global before the type."
                }
                Type::Pointer(target) if is_kernel && target.ty.target().is_some() => {
                    "A kernel cannot take a pointer to a pointer. Use one flat buffer."
                }
                Type::Number(Scalar::Bool | Scalar::Half, _) if is_kernel => {
                    "A kernel cannot take a bool or a half. Use an int or a float."
                }
                _ => "",
            };
            if !complaint.is_empty() {
                return self.span().invalid(complaint);
            }
            parameters.push((name, of));
        }
        Ok(parameters)
    }

    /// Reads on from a function's opening bracket, and says whether it had a body.
    fn function(&mut self, name: Rc<str>, returns: Type, specifiers: &mut Specifiers) -> Result<bool> {
        let span = self.span();
        let parameters = self.parameters(specifiers.is_kernel)?;
        self.attributes(&mut specifiers.attributes)?;
        if specifiers.is_kernel && returns != Type::Void {
            return span.invalid("A kernel must return void. Write its results to a __global buffer.");
        }
        if matches!(returns, Type::Array(..)) {
            return span.invalid("A function cannot return an array. Pass a pointer, or return a struct.");
        }
        let id = match self.look_up(&name) {
            Some(&Symbol::Function(id)) => id,
            _ => {
                let variables = parameters.iter().map(|(_, of)| self.variable("", of.clone())).collect();
                let result = (returns != Type::Void).then(|| self.temporary(returns.clone()));
                let id = self.program.functions.add(Function {
                    name: name.clone(),
                    span,
                    is_kernel: false,
                    required_group: None,
                    parameters: variables,
                    returns: returns.clone(),
                    result,
                    body: None,
                    calls: Vec::new(),
                });
                self.declare(name.clone(), Symbol::Function(id))?;
                id
            }
        };
        let function = &mut self.program.functions[id];
        function.is_kernel |= specifiers.is_kernel;
        function.required_group = specifiers.attributes.required_group.or(function.required_group);
        let known = function.parameters.iter().map(|&variable| &self.program.variables[variable].of.ty);
        if function.returns != returns || !known.eq(parameters.iter().map(|(_, of)| &of.ty)) {
            return span.invalid(format!(
                "{} has other types on line {}. OpenCL C has no overloading.",
                quoted(&name),
                function.span.line
            ));
        }
        if !self.take("{") {
            return Ok(false);
        }
        if self.program.functions[id].body.is_some() || self.body.function.is_some() {
            return span.invalid(format!(
                "{} is defined twice, or inside another function. Is a “}}” missing?",
                quoted(&name)
            ));
        }
        self.function_body(id, parameters)?;
        Ok(true)
    }

    fn function_body(&mut self, id: Handle<Function>, parameters: Vec<(Option<Rc<str>>, Qualified)>) -> Result<()> {
        self.body.function = Some(id);
        let variables = self.program.functions[id].parameters.clone();
        let read = |parser: &mut Self| {
            for (variable, (name, of)) in variables.into_iter().zip(parameters) {
                let Some(name) = name else { return parser.span().invalid("Each parameter needs a name.") };
                parser.declare(name.clone(), Symbol::Variable(variable, None))?;
                let lines = [parser.span().line, u32::MAX];
                parser.program.variables[variable] = Variable { name, of, address_taken: false, lines };
            }
            parser.statements()
        };
        let (block, ()) = self.apart(|parser| parser.scoped(read))?;
        self.program.functions[id].body = Some(block);
        let Body { labels, .. } = std::mem::take(&mut self.body);
        match labels.iter().filter(|(_, (.., placed))| !placed).min_by_key(|(_, (label, ..))| *label) {
            Some((name, (_, span, _))) => span.invalid(format!("This function has no label {}.", quoted(name))),
            None => Ok(()),
        }
    }
}
