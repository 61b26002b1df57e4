//! Runs host code as far as its values are known. Where they are not, it follows both ways and joins them.

use std::collections::BTreeMap;
use std::rc::Rc;

use ndrange_compiler::lexer::Token;

use super::launches::Launches;
use super::scopes::{Answers, Scopes};
use super::syntax::{Expression, Function, Name, Node, Statement};
use super::value::{Names, Value};

/// Statements, expressions and copied variables. Once they are used up, nothing more is known.
const MAX_STEPS: usize = 3_000_000;
/// A nest of loops is run turn by turn for so many steps, and the rest of it is summed up.
const LOOP_STEPS: usize = 20_000;
const MAX_DEPTH: u32 = 300;
/// The variable that holds what a function returns. No source can name it.
pub const RESULT: &str = "";

#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Next,
    Break,
    Continue,
    Return,
    Leave,
}

pub struct Interpreter<'a> {
    pub tokens: &'a [Token],
    pub answers: Answers<'a>,
    /// `None` for a name that several functions have.
    pub functions: BTreeMap<Name, Option<Rc<Function>>>,
    pub scopes: Scopes,
    /// The ways that jumped ahead under an unknown condition. Each is joined where it lands.
    pub jumps: Vec<(Flow, Scopes)>,
    pub steps: usize,
    /// The step at which the running nest of loops is summed up.
    loop_end: Option<usize>,
    depth: u32,
    pub launches: Launches<'a>,
}

impl<'a> Interpreter<'a> {
    pub fn new(tokens: &'a [Token], defined: &[Rc<Function>], answers: Answers<'a>) -> Self {
        let mut functions = BTreeMap::new();
        for function in defined {
            functions.entry(function.name.clone()).and_modify(|known| *known = None).or_insert(Some(function.clone()));
        }
        let launches = Launches::new(tokens, answers);
        Self {
            tokens,
            answers,
            functions,
            scopes: Scopes::new(),
            jumps: Vec::new(),
            steps: 0,
            loop_end: None,
            depth: 0,
            launches,
        }
    }

    pub fn is_spent(&self) -> bool {
        self.steps > MAX_STEPS
    }

    /// Code that is too deep to follow could change anything, so it ends the run.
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
        self.steps += self.scopes.size() / 4;
        self.scopes.clone()
    }

    pub fn run(&mut self, statements: &[Statement]) {
        self.sequence(statements);
    }

    pub fn sequence(&mut self, statements: &[Statement]) -> Flow {
        statements
            .iter()
            .map(|statement| self.statement(statement))
            .find(|&flow| flow != Flow::Next)
            .unwrap_or(Flow::Next)
    }

    pub fn statement(&mut self, statement: &Statement) -> Flow {
        self.deeper(Flow::Leave, |this| match statement {
            Statement::Sequence(statements) => this.sequence(statements),
            Statement::Block(statements) => {
                let outer = this.scopes.all.len();
                this.scopes.all.push(Rc::default());
                let flow = this.sequence(statements);
                this.scopes.all.truncate(outer);
                flow
            }
            Statement::Expression(expression) => this.for_effect(expression),
            Statement::Declare(declaration) => {
                this.declare(declaration, None);
                Flow::Next
            }
            Statement::If { condition, branches } => {
                let condition = condition.as_ref().map_or_else(Value::nameless, |condition| this.value(condition));
                this.branch(&condition, |this, holds| this.statement(&branches[usize::from(!holds)]))
            }
            Statement::Loop { condition, tests_first, body, step } => {
                this.any_loop(condition.as_ref(), *tests_first, body, step.as_ref())
            }
            Statement::Switch(cases) => this.landing(Flow::Break, |this| this.sequence(cases)),
            Statement::Return(value) => {
                let value = value.as_ref().map_or_else(Value::nameless, |value| this.value(value));
                this.scopes.assign(&RESULT.into(), value, true);
                Flow::Return
            }
            Statement::Break => Flow::Break,
            Statement::Continue => Flow::Continue,
            Statement::Leave => Flow::Leave,
        })
    }

    pub fn for_effect(&mut self, expression: &Expression) -> Flow {
        self.value(expression);
        match &expression.node {
            Node::Call(callee, _) if matches!(callee.last_name(), "exit" | "abort") => return Flow::Leave,
            // As a statement, `cin >> n` can only be input.
            Node::Binary(operator, _) if &**operator == ">>" => {
                self.forget_within(expression, |_, before| before == ">>")
            }
            _ => {}
        }
        Flow::Next
    }

    /// Runs `way` for the outcome that `condition` has, and for the other too unless that is ruled out.
    pub fn branch(&mut self, condition: &Value, mut way: impl FnMut(&mut Self, bool) -> Flow) -> Flow {
        let likely = condition.truth().unwrap_or(false);
        if condition.truth().is_some() && condition.assumed.is_empty() {
            return way(self, likely);
        }
        let start = self.snapshot();
        let flow = way(self, likely);
        let first = std::mem::replace(&mut self.scopes, start);
        let other_flow = way(self, !likely);
        let other = std::mem::replace(&mut self.scopes, first);
        match (flow, other_flow) {
            _ if flow == other_flow => {
                let causes = condition.truth().map(|_| condition.assumed.clone()).unwrap_or_default();
                self.scopes.join(&other, &causes, self.answers);
                // After `if (limit > n) limit = n`, an unknown limit is still best asked for.
                for name in condition.wanted() {
                    if self.scopes.get(&name).is_some_and(|variable| variable.value.assumed.contains(&name)) {
                        self.forget(&name);
                    }
                }
            }
            (Flow::Leave, _) | (_, Flow::Next) => {
                self.jumps.push((flow, std::mem::replace(&mut self.scopes, other)));
                return other_flow;
            }
            _ => self.jumps.push((other_flow, other)),
        }
        flow
    }

    /// Runs `work`, and joins the ways that left it by `jump`.
    pub fn landing(&mut self, jump: Flow, work: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let earlier = self.jumps.len();
        let depth = self.scopes.all.len();
        let mut flow = Some(work(self)).filter(|&flow| flow != jump).unwrap_or(Flow::Next);
        for (kind, mut scopes) in self.jumps.split_off(earlier) {
            scopes.all.truncate(depth);
            if kind != jump {
                self.jumps.extend((kind != Flow::Leave).then_some((kind, scopes)));
            } else if flow == Flow::Next {
                self.scopes.join(&scopes, &Names::new(), self.answers);
            } else {
                self.jumps
                    .push((std::mem::replace(&mut flow, Flow::Next), std::mem::replace(&mut self.scopes, scopes)));
            }
        }
        flow
    }

    pub fn any_loop(
        &mut self,
        condition: Option<&Expression>,
        tests_first: bool,
        body: &Statement,
        step: Option<&Expression>,
    ) -> Flow {
        let outer_end = self.loop_end;
        let end = *self.loop_end.get_or_insert(self.steps + LOOP_STEPS);
        let test = |this: &mut Self| condition.map_or_else(Value::nameless, |condition| this.value(condition));
        let turn = |this: &mut Self| {
            let flow = this.landing(Flow::Continue, |this| this.statement(body));
            step.filter(|_| flow == Flow::Next).map_or(flow, |step| this.for_effect(step))
        };
        let flow = self.landing(Flow::Break, |this| {
            let start = this.snapshot();
            let mut causes = Names::new();
            let mut flow = if tests_first { Flow::Next } else { turn(this) };
            while flow == Flow::Next {
                let holds = test(this);
                causes.extend(holds.assumed.clone());
                match holds.truth() {
                    Some(false) if causes.is_empty() => break,
                    Some(false) => {
                        // Under other assumptions the loop could have changed more, or less.
                        let ended = this.snapshot();
                        this.sum_up(|this| drop((turn(this), test(this))));
                        let summed = std::mem::replace(&mut this.scopes, ended);
                        [summed, start].iter().for_each(|other| this.scopes.join(other, &causes, this.answers));
                        break;
                    }
                    Some(true) if this.steps < end => flow = turn(this),
                    _ => {
                        this.sum_up(|this| drop((turn(this), test(this))));
                        break;
                    }
                }
            }
            flow
        });
        self.loop_end = outer_end;
        flow
    }

    /// Stands for any number of runs of `work`: whatever it can change is unknown afterwards.
    pub fn sum_up(&mut self, work: impl Fn(&mut Self)) {
        while !self.is_spent() {
            let before = self.snapshot();
            let jumps = self.jumps.len();
            work(self);
            for (_, jumped) in &self.jumps[jumps..] {
                self.scopes.forget_changes(jumped, self.answers);
            }
            self.scopes.forget_changes(&before, self.answers);
            if self.scopes == before {
                break;
            }
        }
    }
}
