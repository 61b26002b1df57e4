//! What is known while a tree is lowered, and the small steps that its parts share.

use std::rc::Rc;

use ndrange_source::{Headers, Line};
use ndrange_text::quoted;
use rustc_hash::{FxHashMap, FxHashSet};

use super::symbols::{CudaState, Frame, Scope, Symbol};
use crate::diagnostic::{Diagnostic, DiagnosticKind, MAX_ERRORS, Result, Severity, Span};
use crate::ir::{Action, Block, Function, Handle, Label, Program, Statement, Variable};
use crate::semantics::{Library, Semantics};
use crate::types::{Qualified, Scalar, Space};

pub(super) struct Switch {
    pub(super) scalar: Scalar,
    pub(super) cases: Vec<(Option<u64>, Handle<Label>)>,
}

/// What is known within the function being lowered.
#[derive(Default)]
pub(super) struct Body {
    pub(super) function: Option<Handle<Function>>,
    /// Each label, where it was first named, and whether it has been placed.
    pub(super) labels: FxHashMap<Rc<str>, (Handle<Label>, Span, bool)>,
    pub(super) switches: Vec<Switch>,
    pub(super) loops: u32,
    pub(super) has_return: bool,
    pub(super) is_in_broken_statement: bool,
    pub(super) frame: Frame,
}

#[derive(Default)]
pub(super) struct Lowering {
    /// Of what is being lowered, which is where an error or a statement belongs.
    pub(super) span: Span,
    /// Within the operand of `&`.
    pub(super) takes_address: bool,
    pub(super) scopes: Vec<Scope>,
    pub(super) program: Program,
    /// Where statements go.
    pub(super) block: Block,
    pub(super) body: Body,
    pub(super) errors: Vec<Diagnostic>,
    /// Names that may be undeclared only because of an error that has been reported.
    pub(super) excused: FxHashSet<Rc<str>>,
    /// For messages that name another line.
    pub(super) headers: Headers,
    pub(super) cuda: CudaState,
}

impl Lowering {
    pub(super) fn semantics(&self) -> &'static Semantics {
        self.program.semantics()
    }

    pub(super) fn is_cpp(&self) -> bool {
        self.semantics().is_cpp
    }

    /// The address space in the type of a pointer to an object that lies in `space`.
    pub(super) fn pointer_space(&self, space: Space) -> Space {
        if self.semantics().has_generic_pointers { Space::Generic } else { space }
    }

    pub(super) fn report(&mut self, error: Diagnostic) {
        if error.kind != DiagnosticKind::Consequence && self.errors.len() <= MAX_ERRORS {
            self.errors.push(error);
        }
    }

    pub(super) fn reporting(&mut self, lower: impl FnOnce(&mut Self) -> Result<()>) {
        if let Err(error) = lower(self) {
            self.report(error);
        }
    }

    pub(super) fn warn(&mut self, span: Span, message: impl Into<String>) {
        let warning = Diagnostic { severity: Severity::Note, ..span.error(message) };
        if !span.line.is_in_prelude() && self.program.notes.len() < MAX_ERRORS && !self.program.notes.contains(&warning)
        {
            self.program.notes.push(warning);
        }
    }

    pub(super) fn excuse(&mut self, name: &Rc<str>) {
        if self.look_up(name).is_none() {
            self.excused.insert(name.clone());
        }
    }

    pub(super) fn is_excused(&self, name: &str) -> bool {
        self.excused.contains(name)
    }

    /// Gives up on a statement without a word.
    pub(super) fn follows_from_an_error<T>(&self) -> Result<T> {
        Err(Diagnostic { kind: DiagnosticKind::Consequence, ..self.span.error("") })
    }

    /// `end` is where the scope's names stop standing for its variables.
    pub(super) fn scoped<T>(&mut self, end: Span, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(FxHashMap::default());
        let value = lower(self);
        for symbol in self.scopes.pop().into_iter().flat_map(FxHashMap::into_values) {
            if let Symbol::Variable(variable, _) = symbol {
                self.program.variables[variable].lines[1] = end.line;
            }
        }
        value
    }

    /// Counts an expression or a statement against CUDA's limits, since templates can repeat and nest them.
    pub(super) fn counted<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.cuda.work = self.cuda.work + 1;
        self.cuda.depth = self.cuda.depth + 1;
        let value = lower(self);
        self.cuda.depth -= 1;
        value
    }

    /// Collects the statements that `lower` makes, instead of adding them to the present block.
    pub(super) fn apart<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let outer = std::mem::take(&mut self.block);
        let value = lower(self);
        (std::mem::replace(&mut self.block, outer), value)
    }

    pub(super) fn emit(&mut self, action: Action) {
        self.block.push(Statement { line: self.span.line, action });
    }

    pub(super) fn look_up(&self, name: &str) -> Option<&Symbol> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name))
    }

    pub(super) fn declare(&mut self, name: Rc<str>, symbol: Symbol) -> Result<()> {
        let is_typedef = matches!(symbol, Symbol::Typedef(_));
        // CUDA's own names stand in the outermost scope too, and a source may take them for itself.
        let may_replace = self.semantics().library == Library::Cuda && self.scopes.len() == 1;
        match self.scopes.last_mut().and_then(|scope| scope.insert(name.clone(), symbol)) {
            _ if may_replace => Ok(()),
            Some(Symbol::Typedef(_)) if is_typedef => Ok(()),
            Some(_) => self
                .span
                .invalid(format!("{} is declared twice. Rename one, or leave the type off the second.", quoted(&name))),
            None => Ok(()),
        }
    }

    pub(super) fn variable(&mut self, name: &str, of: Qualified) -> Handle<Variable> {
        let lines = [self.span.line, Line::LAST];
        self.program.variables.add(Variable { name: name.into(), of, address_taken: false, lines })
    }

    pub(super) fn label(&mut self) -> Handle<Label> {
        self.program.labels.add(Label)
    }
}
