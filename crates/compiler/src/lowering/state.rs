//! What is known while a tree is lowered, and the small steps that its parts share.

use std::rc::Rc;

use ndrange_source::{Headers, Line};
use ndrange_text::quoted;
use rustc_hash::{FxHashMap, FxHashSet};

use super::symbols::{CudaState, Frame, Scope, Symbol};
use crate::diagnostic::{Diagnostic, DiagnosticKind, MAX_ERRORS, Result, Severity, Span};
use crate::ir::{Action, Block, Expression, Function, Handle, Label, Program, Statement, Variable};
use crate::semantics::{Library, Semantics};
use crate::types::{Qualified, Scalar, Space};

pub(super) struct Switch {
    pub(super) scalar: Scalar,
    pub(super) cases: Vec<(Option<u64>, Handle<Label>)>,
}

/// A label that a `goto` can name.
pub(super) struct NamedLabel {
    pub(super) handle: Handle<Label>,
    pub(super) first_mention: Span,
    pub(super) is_placed: bool,
}

/// What is known within the function being lowered.
#[derive(Default)]
pub(super) struct Body {
    pub(super) function: Option<Handle<Function>>,
    pub(super) labels: FxHashMap<Rc<str>, NamedLabel>,
    pub(super) switches: Vec<Switch>,
    /// How many loops are open.
    pub(super) loops: u32,
    pub(super) has_return: bool,
    pub(super) is_in_broken_statement: bool,
    pub(super) frame: Frame,
}

#[derive(Default)]
pub(super) struct Lowering {
    /// The span of what is being lowered, which is where an error or a statement belongs.
    pub(super) span: Span,
    /// Whether the operand of `&` is being lowered.
    pub(super) takes_address: bool,
    pub(super) scopes: Vec<Scope>,
    pub(super) program: Program,
    /// Where statements go.
    pub(super) block: Block,
    pub(super) body: Body,
    pub(super) errors: Vec<Diagnostic>,
    /// Names that give no error if they are undeclared, since an earlier error may be the reason.
    pub(super) silenced: FxHashSet<Rc<str>>,
    /// For messages that name another line.
    pub(super) headers: Headers,
    pub(super) cuda: CudaState,
}

impl Lowering {
    pub(super) fn new(program: Program, headers: &Headers) -> Self {
        Self { scopes: vec![Scope::default()], program, headers: headers.clone(), ..Self::default() }
    }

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

    /// Reports the error that `lower` may return, so that lowering can go on.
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

    /// If the name is undeclared, its later uses give no further errors.
    pub(super) fn silence_if_undeclared(&mut self, name: &Rc<str>) {
        if self.look_up(name).is_none() {
            self.silenced.insert(name.clone());
        }
    }

    pub(super) fn is_silenced(&self, name: &str) -> bool {
        self.silenced.contains(name)
    }

    /// Gives up on a statement with no message, since an earlier error explains it.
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
        self.cuda.work += 1;
        self.cuda.depth += 1;
        let value = lower(self);
        self.cuda.depth -= 1;
        value
    }

    /// Collects the statements that `lower` makes, instead of adding them to the present block.
    pub(super) fn collecting<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let outer = std::mem::take(&mut self.block);
        let value = lower(self);
        (std::mem::replace(&mut self.block, outer), value)
    }

    /// Lowers something only for its value or its type, and throws its statements away.
    pub(super) fn without_effects<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (_, value) = self.collecting(lower);
        value
    }

    /// The statements that `lower` makes, as a block of their own.
    pub(super) fn block_of(&mut self, lower: impl FnOnce(&mut Self)) -> Block {
        let (block, ()) = self.collecting(lower);
        block
    }

    pub(super) fn emit(&mut self, action: Action) {
        self.block.push(Statement { line: self.span.line, action });
    }

    /// Adds a statement that runs only if `condition` is 0.
    pub(super) fn emit_unless(&mut self, condition: Expression, action: Action) {
        let otherwise = vec![Statement { line: self.span.line, action }];
        self.emit(Action::If { condition, then: Vec::new(), otherwise });
    }

    pub(super) fn look_up(&self, name: &str) -> Option<&Symbol> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name))
    }

    pub(super) fn declare(&mut self, name: Rc<str>, symbol: Symbol) -> Result<()> {
        let is_typedef = matches!(symbol, Symbol::Typedef(_));
        // CUDA's own names stand in the outermost scope too, and a source may take them for itself.
        let may_replace = self.semantics().library == Library::Cuda && self.scopes.len() == 1;
        let earlier = self.scopes.last_mut().and_then(|scope| scope.insert(name.clone(), symbol));
        let repeats_typedef = is_typedef && matches!(earlier, Some(Symbol::Typedef(_)));
        if earlier.is_none() || may_replace || repeats_typedef {
            return Ok(());
        }
        self.span.invalid(format!("{} is declared twice. Rename one, or leave the type off the second.", quoted(&name)))
    }

    /// Gives another meaning to a name that has just been declared.
    pub(super) fn redeclare(&mut self, name: Rc<str>, symbol: Symbol) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.insert(name, symbol);
        }
    }

    pub(super) fn variable(&mut self, name: &str, qualified: Qualified) -> Handle<Variable> {
        // Its scope's last line is filled in when that scope ends.
        let lines = [self.span.line, Line::LAST];
        self.program.variables.add(Variable { name: name.into(), qualified, address_taken: false, lines })
    }

    pub(super) fn label(&mut self) -> Handle<Label> {
        self.program.labels.add(Label)
    }
}
