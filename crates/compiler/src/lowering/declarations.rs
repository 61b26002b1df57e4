//! Declarations in OpenCL C, and the defining of a variable, which CUDA shares.

use std::rc::Rc;

use ndrange_text::quoted;

use super::state::Lowering;
use super::symbols::Symbol;
use crate::diagnostic::Result;
use crate::ir::{Action, Statement};
use crate::syntax::tree::{Declaration, Declarator, Declared, Initializer, Specifiers};
use crate::types::{Qualified, Scalar, Space, Type};

/// The scopes that are open at the top level of a function: the file's and its own.
const SCOPES_AT_TOP_OF_FUNCTION: usize = 2;

impl Lowering {
    pub(super) fn declaration(&mut self, declaration: &Declaration) -> Result<()> {
        if self.is_cpp() {
            return self.cuda_declaration(declaration);
        }
        let base = self.base_type(&declaration.specifiers);
        for (declarator, declared) in &declaration.declared {
            if let Ok(base) = &base {
                self.reporting(|this| this.declare_one(&declaration.specifiers, base, declarator, declared));
            }
            self.silence_if_undeclared(&declarator.name.clone().unwrap_or_default());
        }
        base?;
        Ok(())
    }

    fn declare_one(
        &mut self,
        specifiers: &Specifiers,
        base: &Qualified,
        declarator: &Declarator,
        declared: &Declared,
    ) -> Result<()> {
        let name = declarator.name.clone().unwrap_or_default();
        let qualified = self.declared_type(base, declarator)?;
        match declared {
            Declared::Function { parameters, body } => {
                let (function, types) = self.function(specifiers, declarator, qualified.ty, parameters)?;
                if let Some(body) = body {
                    self.function_body(function, types, parameters, body)?;
                }
                Ok(())
            }
            Declared::Object(_) if specifiers.is_typedef => self.declare_typedef(specifiers, declarator, qualified),
            // A sampler outside any function is a constant, whether or not it says so.
            Declared::Object(value) if specifiers.is_sampler() && self.body.function.is_none() => {
                self.object(name, Qualified { space: Space::Constant, ..qualified }, false, value.as_ref())
            }
            Declared::Object(value) => self.object(name, qualified, specifiers.is_static, value.as_ref()),
        }
    }

    fn object(
        &mut self,
        name: Rc<str>,
        qualified: Qualified,
        is_static: bool,
        value: Option<&Initializer>,
    ) -> Result<()> {
        if let Some(reason) = self.object_error(&qualified, is_static, value.is_some()) {
            return self.span.invalid(format!("{} {reason}.", quoted(&name)));
        }
        if matches!(qualified.ty, Type::Number(Scalar::Half, _)) {
            return self
                .span
                .unsupported("NDRange Lab has half only as storage. Use float, with vload_half and vstore_half.");
        }
        self.define_object(name, qualified, value)
    }

    /// Why OpenCL does not allow such a variable here, in words that follow its name.
    fn object_error(&self, qualified: &Qualified, is_static: bool, has_value: bool) -> Option<&'static str> {
        // A broken statement may have been the head of a function.
        if self.body.function.is_none() && self.body.is_in_broken_statement {
            return None;
        }
        if qualified.ty.element().image().is_some() {
            return Some("cannot be an image: only a parameter can");
        }
        if qualified.space == Space::Constant {
            return if has_value { None } else { Some("is __constant, so it needs a value here") };
        }
        let Some(function) = self.body.function else {
            return Some("stands outside any function, so it must be __constant");
        };
        match qualified.space {
            Space::Global => Some("cannot be __global: only a pointer's target can. Pass a buffer to the kernel"),
            Space::Local if !self.program.functions[function].is_kernel => {
                Some("is __local, which only a kernel may declare. Declare it there, and pass a pointer")
            }
            Space::Local if self.scopes.len() > SCOPES_AT_TOP_OF_FUNCTION => {
                Some("is __local, so it must be declared at the top level of the kernel, outside any braces")
            }
            Space::Local if has_value => {
                Some("is __local, so it cannot be initialized. Have one work-item store to it, then use a barrier")
            }
            _ if is_static => Some("cannot be static in OpenCL C 1.2"),
            _ => None,
        }
    }

    pub(super) fn define_object(
        &mut self,
        name: Rc<str>,
        qualified: Qualified,
        value: Option<&Initializer>,
    ) -> Result<()> {
        let span = self.span;
        let space = qualified.space;
        let never_changes = qualified.is_const || space == Space::Constant;
        let variable = self.variable(&name, qualified);
        self.declare(name.clone(), Symbol::Variable(variable, None))?;
        if let Some(value) = value {
            let earlier_reads = self.cuda.reads_of_warp_size;
            let (block, value) = self.collecting(|this| this.initialize(variable, value));
            let never_changes = never_changes && self.cuda.reads_of_warp_size == earlier_reads;
            let constant = value?.filter(|value| never_changes && value.constant().is_some());
            if space != Space::Constant {
                self.block.extend(block);
            } else if block.iter().all(only_stores) {
                self.program.constants.extend(block);
            } else {
                return span.invalid(format!(
                    "{} is __constant, so its value must be known before the kernel runs.",
                    quoted(&name)
                ));
            }
            self.redeclare(name, Symbol::Variable(variable, constant));
        } else if space == Space::Private {
            self.emit(Action::Declare(variable));
            self.construct_by_default(&self.object_of(variable))?;
        }
        // An array's length may have come from its initializer.
        self.require_size(&self.program.variables[variable].qualified.ty)?;
        Ok(())
    }
}

fn only_stores(statement: &Statement) -> bool {
    matches!(statement.action, Action::Store { .. } | Action::Clear(_))
}
