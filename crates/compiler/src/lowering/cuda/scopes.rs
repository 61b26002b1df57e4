//! Looks up CUDA's names, and lowers what stands elsewhere in a source.

use crate::diagnostic::{Diagnostic, Result};
use crate::lowering::state::Lowering;
use crate::lowering::symbols::{Class, CudaState, CudaSymbol, Scope, Symbol};
use crate::types::Type;

/// How deeply calls and templates may nest, together with the brackets and blocks around them.
const MAX_DEPTH: u32 = 160;
const MAX_INSTANCES: usize = 2000;
const MAX_WORK: u32 = 1_000_000;

/// A call or a template costs the stack as much as this many brackets do.
const DEPTH_OF_A_CALL: u32 = 4;

impl Lowering {
    pub(super) fn cuda_symbol(&self, name: &str) -> Option<&CudaSymbol> {
        if let Symbol::Cuda(symbol) = self.look_up(name)? { Some(symbol) } else { None }
    }

    pub(super) fn class_of(&self, ty: &Type) -> Option<&Class> {
        let Type::Record(record) = ty else { return None };
        self.cuda.classes.iter().rfind(|class| class.record == *record)
    }

    /// Fails with the error that was kept for a name. One that has no visible line gets that of the name's use.
    pub(in crate::lowering) fn unusable<T>(&self, error: &Diagnostic) -> Result<T> {
        Err(Diagnostic { span: if error.span.line.is_in_prelude() { self.span } else { error.span }, ..error.clone() })
    }

    /// Lowers something that stands elsewhere in the source, and so sees only `scope` and the global names.
    pub(super) fn at_declaration<T>(&mut self, scope: Scope, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let CudaState { classes, instances, work, depth, .. } = &self.cuda;
        if *depth > MAX_DEPTH {
            return self.span.unsupported(format!(
                "Calls and templates are nested deeper here than NDRange Lab's limit of {MAX_DEPTH} levels."
            ));
        }
        if classes.len() + instances.len() > MAX_INSTANCES || *work > MAX_WORK {
            let limits = "2,000 functions and structs, with 1,000,000 expressions";
            return self.span.unsupported(format!("The templates expand past NDRange Lab's limits: {limits}."));
        }
        self.cuda.depth += DEPTH_OF_A_CALL;
        self.cuda.work += scope.len() as u32;
        let outer_scopes = self.scopes.split_off(1);
        let outer_body = std::mem::take(&mut self.body);
        let outer_span = self.span;
        let outer_takes_address = std::mem::take(&mut self.takes_address);
        self.scopes.push(scope);
        let value = lower(self);
        self.scopes.truncate(1);
        self.scopes.extend(outer_scopes);
        self.body = outer_body;
        self.span = outer_span;
        self.takes_address = outer_takes_address;
        self.cuda.depth -= DEPTH_OF_A_CALL;
        value
    }

    /// Gives the errors that `lower` reports or returns, and keeps them from the source's own.
    pub(in crate::lowering) fn catching_errors<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> std::result::Result<T, Vec<Diagnostic>> {
        let outer_errors = std::mem::take(&mut self.errors);
        let outer_silenced = std::mem::take(&mut self.silenced);
        let value = match lower(self) {
            Ok(value) => Some(value),
            Err(error) => {
                self.report(error);
                None
            }
        };
        self.silenced = outer_silenced;
        let errors = std::mem::replace(&mut self.errors, outer_errors);
        if !errors.is_empty() {
            return Err(errors);
        }
        value.ok_or_else(|| vec![self.span.error("This depends on a declaration that has an error.")])
    }
}
