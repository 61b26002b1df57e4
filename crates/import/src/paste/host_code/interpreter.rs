//! Runs host code as far as its values are known. Where they are not, it follows both paths and joins them.

use std::collections::BTreeMap;
use std::rc::Rc;

use ndrange_compiler::lexer::Token;
use ndrange_text::inserted;

use super::answers::Answers;
use super::language::HostLanguage;
use super::launches::{Certainty, Launches};
use super::lexer::lines_of;
use super::scopes::Scopes;
use super::syntax::{Expression, Function, Name, Node, Statement};
use super::value::{Array, Names, Value};

/// Statements, expressions and copied variables. Once they are used up, nothing more is known.
const MAX_STEPS: usize = 3_000_000;
/// So many variables are copied for the cost of one step.
const COPIES_PER_STEP: usize = 4;
const MAX_DEPTH: u32 = 300;
/// The variable that holds what a function returns. No source can name it.
pub const RESULT: &str = "";

/// Where a statement sends control.
#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Next,
    Break,
    Continue,
    Return,
    Exit,
}

/// A path that jumped ahead under an unknown condition. It is joined where it lands.
pub struct Jump {
    pub flow: Flow,
    pub scopes: Scopes,
}

pub struct Interpreter<'a> {
    pub tokens: &'a [Token],
    pub answers: Answers<'a>,
    /// `None` for a name that several functions have.
    pub functions: BTreeMap<Name, Option<Rc<Function>>>,
    /// The names in any of Python's `global` statements.
    pub python_globals: Names,
    pub scopes: Scopes,
    pub jumps: Vec<Jump>,
    pub steps: usize,
    /// The step at which the running nest of loops stops being run turn by turn.
    pub loop_end: Option<usize>,
    depth: u32,
    pub launches: Launches<'a>,
    /// For each buffer on the device, what it holds if that is known.
    pub buffer_contents: Vec<Option<Array>>,
}

impl<'a> Interpreter<'a> {
    pub fn new(tokens: &'a [Token], defined: &[Rc<Function>], answers: Answers<'a>) -> Self {
        let mut functions = BTreeMap::new();
        for function in defined {
            let is_first = !functions.contains_key(&function.name);
            functions.insert(function.name.clone(), is_first.then(|| function.clone()));
        }
        let global_lines = lines_of(tokens).into_iter().filter(|line| line[0].is("global"));
        let launches = Launches::new(tokens, answers);
        Self {
            tokens,
            answers,
            functions,
            python_globals: inserted(global_lines.flatten().map(|token| token.text.clone())),
            scopes: Scopes::new(),
            jumps: Vec::new(),
            steps: 0,
            loop_end: None,
            depth: 0,
            launches,
            buffer_contents: Vec::new(),
        }
    }

    pub fn language(&self) -> HostLanguage {
        self.answers.language
    }

    pub fn is_python(&self) -> bool {
        self.language() == HostLanguage::Python
    }

    /// Runs `work` as code that is no more certain to be reached than this.
    pub fn with_certainty<T>(&mut self, certainty: Certainty, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.launches.certainty;
        self.launches.certainty = outer.min(certainty);
        let outcome = work(self);
        self.launches.certainty = outer;
        outcome
    }

    pub fn is_spent(&self) -> bool {
        self.steps > MAX_STEPS
    }

    /// Runs `work` as one step. Code that is too deep to follow could change anything, so it ends the run.
    pub fn deeper<T>(&mut self, if_spent: T, work: impl FnOnce(&mut Self) -> T) -> T {
        self.steps += if self.depth == MAX_DEPTH { MAX_STEPS } else { 1 };
        if self.is_spent() {
            return if_spent;
        }
        self.depth += 1;
        let outcome = work(self);
        self.depth -= 1;
        outcome
    }

    pub fn snapshot(&mut self) -> Scopes {
        self.steps += self.scopes.size() / COPIES_PER_STEP;
        self.scopes.clone()
    }

    pub fn sequence(&mut self, statements: &[Statement]) -> Flow {
        for statement in statements {
            let flow = self.statement(statement);
            if flow != Flow::Next {
                return flow;
            }
        }
        Flow::Next
    }

    pub fn statement(&mut self, statement: &Statement) -> Flow {
        self.deeper(Flow::Exit, |this| this.execute(statement))
    }

    fn execute(&mut self, statement: &Statement) -> Flow {
        match statement {
            Statement::Sequence(statements) => self.sequence(statements),
            Statement::Block(statements) => {
                let outer_depth = self.scopes.open();
                let flow = self.sequence(statements);
                self.scopes.close_to(outer_depth);
                flow
            }
            Statement::Expression(expression) => self.for_effect(expression),
            Statement::Declare(declaration) => {
                self.declare(declaration, None);
                Flow::Next
            }
            Statement::If { condition, then, otherwise } => {
                let condition = self.value_if_any(condition.as_ref());
                self.branch(&condition, |this, holds| this.statement(if holds { then } else { otherwise }))
            }
            Statement::Loop(repeated) => self.run_loop(repeated),
            Statement::Switch(cases) => self.catching(Flow::Break, |this| this.sequence(cases)),
            Statement::Return(value) => {
                let value = self.value_if_any(value.as_ref());
                self.scopes.assign(&RESULT.into(), value, true);
                Flow::Return
            }
            Statement::Break => Flow::Break,
            Statement::Continue => Flow::Continue,
            Statement::Exit => Flow::Exit,
        }
    }

    /// Runs an expression that stands as a statement.
    pub fn for_effect(&mut self, expression: &Expression) -> Flow {
        self.value(expression);
        match &expression.node {
            Node::Call(callee, _) if matches!(callee.last_name(), "exit" | "abort") => return Flow::Exit,
            // As a statement, `cin >> n` can only be input.
            Node::Binary { operator, .. } if &**operator == ">>" => {
                self.forget_within(expression, |before, _| before == ">>");
            }
            _ => {}
        }
        Flow::Next
    }

    /// Runs `path` for the outcome that `condition` has, and for the other too unless that is ruled out.
    pub fn branch(&mut self, condition: &Value, mut path: impl FnMut(&mut Self, bool) -> Flow) -> Flow {
        let is_known = condition.truth().is_some();
        let likely = condition.truth().unwrap_or(false);
        if is_known && condition.assumed.is_empty() {
            return path(self, likely);
        }
        let start = self.snapshot();
        let [first, second] = if is_known { [Certainty::Sure, Certainty::Unlikely] } else { [Certainty::Unknown; 2] };
        let flow = self.with_certainty(first, |this| path(this, likely));
        let after_likely = std::mem::replace(&mut self.scopes, start);
        let other_flow = self.with_certainty(second, |this| path(this, !likely));
        let after_other = std::mem::replace(&mut self.scopes, after_likely);
        if flow == other_flow {
            let causes = if is_known { condition.assumed.clone() } else { Names::new() };
            self.scopes.join(&after_other, &causes, self.answers);
            // After `if (limit > n) limit = n`, an unknown limit is still best asked for.
            for name in condition.missing_names() {
                if self.scopes.get(&name).is_some_and(|variable| variable.value.assumed.contains(&name)) {
                    self.forget(&name);
                }
            }
            flow
        } else if flow == Flow::Exit || other_flow == Flow::Next {
            self.switch_paths(flow, after_other);
            other_flow
        } else {
            self.jumps.push(Jump { flow: other_flow, scopes: after_other });
            flow
        }
    }

    /// Sets the running path aside as one that jumped by `flow`, and goes on with `scopes`.
    fn switch_paths(&mut self, flow: Flow, scopes: Scopes) {
        let scopes = std::mem::replace(&mut self.scopes, scopes);
        self.jumps.push(Jump { flow, scopes });
    }

    /// Runs `work`, and joins the paths that left it by `caught`.
    pub fn catching(&mut self, caught: Flow, work: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let earlier_jumps = self.jumps.len();
        let depth = self.scopes.depth();
        let mut flow = work(self);
        if flow == caught {
            flow = Flow::Next;
        }
        for mut jump in self.jumps.split_off(earlier_jumps) {
            jump.scopes.close_to(depth);
            if jump.flow == caught && flow == Flow::Next {
                self.scopes.join(&jump.scopes, &Names::new(), self.answers);
            } else if jump.flow == caught {
                self.switch_paths(flow, jump.scopes);
                flow = Flow::Next;
            } else if jump.flow != Flow::Exit {
                self.jumps.push(jump);
            }
        }
        flow
    }
}
