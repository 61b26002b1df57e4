//! Looks up CUDA's names, and lowers what stands elsewhere in a source.

use crate::diagnostic::{Diagnostic, Result};
use crate::lowering::state::Lowering;
use crate::lowering::symbols::{Class, CudaState, CudaSymbol, Scope, Symbol};
use crate::types::Type;

/// Calls and templates within one another, together with the brackets and blocks around them.
const MAX_DEPTH: u32 = 160;
const MAX_INSTANCES: usize = 2000;
const MAX_WORK: u32 = 1_000_000;

impl Lowering {
    pub(super) fn cuda_symbol(&self, name: &str) -> Option<&CudaSymbol> {
        if let Symbol::Cuda(symbol) = self.look_up(name)? { Some(symbol) } else { None }
    }

    pub(super) fn class_of(&self, ty: &Type) -> Option<&Class> {
        let Type::Record(record) = ty else { return None };
        self.cuda.classes.iter().rfind(|class| class.record == *record)
    }

    pub(in crate::lowering) fn unusable<T>(&self, error: &Diagnostic) -> Result<T> {
        Err(Diagnostic { span: if error.span.line.is_in_prelude() { self.span } else { error.span }, ..error.clone() })
    }

    /// Lowers something that stands elsewhere in the source, and so sees only `scope` and the global names.
    pub(super) fn elsewhere<T>(&mut self, scope: Scope, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let CudaState { classes, instances, work, depth, .. } = &self.cuda;
        if *depth > MAX_DEPTH {
            return self.span.unsupported(format!(
                "Calls and templates are nested deeper here than NDRange Lab's limit of {MAX_DEPTH} levels."
            ));
        }
        if classes.len() + instances.len() > MAX_INSTANCES || *work > MAX_WORK {
            return self.span.unsupported("The templates expand past NDRange Lab's limits: 2,000 functions and structs, with 1,000,000 expressions.");
        }
        // Each level costs the stack as much as a few brackets do.
        self.cuda.depth += 4;
        self.cuda.work += scope.len() as u32;
        let outer = (
            self.scopes.split_off(1),
            std::mem::take(&mut self.body),
            self.span,
            std::mem::take(&mut self.takes_address),
        );
        self.scopes.push(scope);
        let value = lower(self);
        self.scopes.truncate(1);
        self.scopes.extend(outer.0);
        self.body = outer.1;
        self.span = outer.2;
        self.takes_address = outer.3;
        self.cuda.depth -= 4;
        value
    }

    /// Gives the errors that `lower` reports or returns, and keeps them from the source's own.
    pub(super) fn on_trial<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> std::result::Result<T, Vec<Diagnostic>> {
        let outer = (std::mem::take(&mut self.errors), std::mem::take(&mut self.excused));
        let value = lower(self).map_err(|error| self.report(error));
        self.excused = outer.1;
        let mut errors = std::mem::replace(&mut self.errors, outer.0);
        match value {
            Ok(value) if errors.is_empty() => return Ok(value),
            _ if errors.is_empty() => errors.push(self.span.error("This depends on a declaration that has an error.")),
            _ => {}
        }
        Err(errors)
    }
}
