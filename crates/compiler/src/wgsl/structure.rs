//! From the IR's statements to WGSL's shapes, for the functions that a kernel reaches.

use ndrange_source::Line;
use rustc_hash::FxHashMap;

use super::intervals::Intervals;
use super::legalise::library::HELPING;
use super::setting::{Obstacle, Result, Setting, obstacle};
use super::steps::{Case, Fence, Kind, Routine, Step, Steps};
use super::syntax::WORD_BYTES;
use crate::ir::{
    Action, Expression, Function, GLOBAL_FENCE, Handle, LOCAL_FENCE, Label, Node, Place, Program, Statement, Variable,
    WarpOperation, copy_flags,
};
use crate::types::Type;

/// Of the whole shader. Drivers take seconds to compile one of this size.
pub const MAX_STATEMENTS: u64 = 20_000;
/// WGSL promises 127 levels of braces, and the generated code adds a few.
const MAX_DEPTH: u32 = 60;

/// What becomes of a test that all work-items of the launch pass, or that none does.
#[derive(Clone, Copy)]
pub enum DecidedBranches {
    Keep,
    Drop,
}

struct Structurer<'a> {
    program: &'a Program,
    intervals: &'a Intervals<'a>,
    decided_branches: DecidedBranches,
    is_timed: bool,
    routines: Vec<Routine>,
    routine_indices: FxHashMap<Handle<Function>, usize>,
    statement_count: u64,
    loop_count: usize,
    depth: u32,
}

/// The kernel comes last.
pub fn routines(
    program: &Program,
    setting: &Setting,
    intervals: &Intervals,
    decided_branches: DecidedBranches,
) -> Result<Vec<Routine>> {
    let mut structurer = Structurer {
        program,
        intervals,
        decided_branches,
        is_timed: !setting.is_guarded,
        routines: Vec::new(),
        routine_indices: FxHashMap::default(),
        statement_count: 0,
        loop_count: 0,
        depth: 0,
    };
    structurer.routine(setting.kernel)?;
    Ok(structurer.routines)
}

pub fn too_long(line: Line) -> Obstacle {
    Obstacle::lacking(line, "The kernel is too long for a shader, once its calls and cases are written out")
}

/// `None` for the start and the end of an async copy, which need no barrier.
fn fence_for(flags: &Expression) -> Option<Fence> {
    match flags.constant().map(|flags| flags[0] & !HELPING) {
        Some(copy_flags::STARTS | copy_flags::ENDS) => None,
        Some(0 | LOCAL_FENCE) => Some(Fence::Workgroup),
        Some(GLOBAL_FENCE) => Some(Fence::Storage),
        _ => Some(Fence::Both),
    }
}

impl Structurer<'_> {
    /// Gives the index of the function's routine, which is made the first time.
    fn routine(&mut self, id: Handle<Function>) -> Result<usize> {
        if let Some(&index) = self.routine_indices.get(&id) {
            return Ok(index);
        }
        let function = &self.program.functions[id];
        let mut parameters = function.parameters.clone();
        parameters.retain(|&parameter| !self.program.variables[parameter].in_memory());
        let result = function.result.filter(|&result| !self.program.variables[result].in_memory());
        let body = self.block(function.body.as_deref().unwrap_or_default(), result)?;
        let index = self.routines.len();
        self.routine_indices.insert(id, index);
        self.routines.push(Routine { function: id, parameters, result, body });
        Ok(index)
    }

    /// A variable in memory is reached through its address.
    fn place(&self, place: &Place) -> Place {
        match *place {
            Place::Deref(ref pointer) => Place::Deref(self.expression(pointer)),
            Place::Variable(id) if self.program.variables[id].in_memory() => {
                let qualified = &self.program.variables[id].qualified;
                Place::Deref(Expression::new(
                    Type::pointer(qualified.ty.clone(), qualified.space, false),
                    Node::Address(id),
                ))
            }
            Place::Variable(id) => Place::Variable(id),
        }
    }

    fn expression(&self, expression: &Expression) -> Expression {
        if let Node::Read(place) = &*expression.node {
            return Expression::new(expression.ty.clone(), Node::Read(self.place(place)));
        }
        expression.with_children(&mut |child| self.expression(child))
    }

    fn expressions(&self, expressions: &[Expression]) -> Vec<Expression> {
        expressions.iter().map(|expression| self.expression(expression)).collect()
    }

    /// The block that can stand in for an `if`. Macros often switch code off, and with it a barrier or a printf.
    fn only_branch_taken<'s>(&self, action: &'s Action) -> Option<&'s [Statement]> {
        let Action::If { condition, then, otherwise } = action else { return None };
        if action.is_loop_test() {
            return None;
        }
        let holds = match (condition.constant(), self.decided_branches) {
            (Some(lanes), _) => lanes != [0],
            (None, DecidedBranches::Drop) => self.intervals.value_of(condition)? != 0,
            (None, DecidedBranches::Keep) => return None,
        };
        Some(if holds { then } else { otherwise })
    }

    fn store(&self, place: &Place, lanes: &Option<Vec<u8>>, value: &Expression) -> Kind {
        let value = self.expression(value);
        let lanes = lanes.clone();
        match (self.place(place), &*value.node) {
            (Place::Variable(variable), _) => Kind::Assign { variable, lanes, value },
            (Place::Deref(to), Node::Read(Place::Deref(from))) if value.ty.is_aggregate() => {
                let unit_bytes = value.ty.alignment().min(WORD_BYTES);
                Kind::Copy { to, from: from.clone(), units: value.ty.size() / unit_bytes, unit_bytes }
            }
            (Place::Deref(pointer), _) => Kind::Write { pointer, lanes, value },
        }
    }

    /// `result` is the variable that stands for the function's value.
    fn block(&mut self, statements: &[Statement], result: Option<Handle<Variable>>) -> Result<Steps> {
        let mut steps = Steps::new();
        self.depth += 1;
        for &Statement { line, ref action } in statements {
            self.statement_count += 1;
            if self.statement_count > MAX_STATEMENTS {
                return Err(too_long(line));
            }
            if self.depth > MAX_DEPTH {
                return obstacle(line, "This is nested more deeply than WGSL allows");
            }
            if let Some(branch) = self.only_branch_taken(action) {
                steps.extend(self.block(branch, result)?);
            } else {
                for kind in self.action(line, action, result)? {
                    steps.push(Step { line, kind });
                }
            }
            if steps.last().is_some_and(Step::jumps) {
                break;
            }
        }
        self.depth -= 1;
        Ok(steps)
    }

    fn action(&mut self, line: Line, action: &Action, result: Option<Handle<Variable>>) -> Result<Vec<Kind>> {
        let kind = match action {
            Action::Store { place: Place::Variable(variable), value, .. } if Some(*variable) == result => {
                Kind::Return(Some(self.expression(value)))
            }
            Action::Store { place, lanes, value } => self.store(place, lanes, value),
            Action::Clear(variable) => Kind::Clear(*variable),
            Action::Call { function, arguments, result } => return self.call(*function, arguments, *result),
            Action::If { condition, then, otherwise } => {
                let mut condition = self.expression(condition);
                if self.is_timed && action.is_loop_test() {
                    condition = self.intervals.with_bound_as_number(condition);
                }
                Kind::If { condition, then: self.block(then, result)?, otherwise: self.block(otherwise, result)? }
            }
            Action::Loop { body, continuing } => {
                let body = self.block(body, result)?;
                let continuing = self.block(continuing, result)?;
                self.loop_count += 1;
                Kind::Loop { id: self.loop_count, body, continuing, counter: None }
            }
            Action::Switch { value, cases, body } => {
                Kind::Switch { value: self.expression(value), cases: self.cases(line, cases, body, result)? }
            }
            Action::Label(_) | Action::Declare(_) | Action::CheckIndex { .. } => return Ok(Vec::new()),
            Action::Fence { .. } => return obstacle(line, "WGSL has no fence that orders accesses around an atomic"),
            Action::Goto(_) => return obstacle(line, "WGSL has no goto"),
            Action::Print { .. } => unreachable!("printf has been rewritten"),
            &Action::Warp { operation, operands: [_, ref value, ref lane, _], result } => {
                let operands = if operation == WarpOperation::Ballot {
                    vec![self.expression(value)]
                } else {
                    vec![self.expression(value), self.expression(lane)]
                };
                Kind::Subgroup { operands, result }
            }
            Action::GiveUp(mishap) => Kind::GiveUp(*mishap),
            &Action::Image { operation, ref image, ref operands, result } => {
                Kind::Image { operation, image: self.expression(image), operands: self.expressions(operands), result }
            }
            Action::Fail => Kind::Fail,
            Action::Break => Kind::Break,
            Action::Continue => Kind::Continue,
            Action::Return => Kind::Return(None),
            Action::Barrier { fences } => match fence_for(fences) {
                Some(fence) => Kind::Barrier(fence),
                None => return Ok(Vec::new()),
            },
            &Action::Atomic { operation, ref pointer, ref operands, result } => Kind::Atomic {
                operation,
                pointer: self.expression(pointer),
                operands: self.expressions(operands),
                result: Some(result),
            },
        };
        Ok(vec![kind])
    }

    /// An argument whose parameter lies in memory is written there before the call.
    fn call(
        &mut self,
        id: Handle<Function>,
        values: &[Expression],
        result: Option<Handle<Variable>>,
    ) -> Result<Vec<Kind>> {
        let routine = self.routine(id)?;
        let callee = &self.program.functions[id];
        let mut kinds = Vec::new();
        let mut arguments = Vec::new();
        for (argument, &parameter) in values.iter().zip(&callee.parameters) {
            match self.store(&Place::Variable(parameter), &None, argument) {
                // It has been written there already.
                _ if argument.ty == Type::Void => {}
                Kind::Assign { value, .. } => arguments.push(value),
                write => kinds.push(write),
            }
        }
        if self.routines[routine].result.is_some() {
            kinds.push(Kind::Call { routine, arguments, result });
            return Ok(kinds);
        }
        kinds.push(Kind::Call { routine, arguments, result: None });
        // The callee leaves a result such as a struct in memory, from where it is copied.
        if let Some(to) = result
            && let Some(from) = callee.result
        {
            let value = Expression::new(callee.returns.clone(), Node::Read(Place::Variable(from)));
            kinds.push(self.store(&Place::Variable(to), &None, &value));
        }
        Ok(kinds)
    }

    /// A case that falls through gets a copy of what follows it.
    fn cases(
        &mut self,
        line: Line,
        labels: &[(Option<u64>, Handle<Label>)],
        body: &[Statement],
        result: Option<Handle<Variable>>,
    ) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        let mut values = Vec::new();
        let mut labels_met = 0;
        for (index, statement) in body.iter().enumerate() {
            if let Action::Label(here) = statement.action {
                values.extend(labels.iter().filter(|&&(_, label)| label == here).map(|&(value, _)| value));
            }
            let label_follows = matches!(body.get(index + 1), Some(Statement { action: Action::Label(_), .. }));
            if !values.is_empty() && !label_follows {
                let mut steps = self.block(&body[index..], result)?;
                steps.pop_if(|step| matches!(step.kind, Kind::Break));
                labels_met += values.len();
                cases.push(Case { values: std::mem::take(&mut values), steps });
            }
        }
        if labels_met < labels.len() {
            return obstacle(line, "WGSL cannot jump to a case inside another statement");
        }
        // WGSL demands a default.
        if labels.iter().all(|(value, _)| value.is_some()) {
            cases.push(Case { values: vec![None], steps: Steps::new() });
        }
        Ok(cases)
    }
}
