//! From the IR's statements to WGSL's shapes, for the functions that a kernel reaches.

use ndrange_source::Line;
use rustc_hash::FxHashMap;

use super::known::Known;
use super::narrowing::narrowed;
use super::setting::{Obstacle, Result, Setting, obstacle};
use super::steps::{Kind, Routine, Step, Steps};
use crate::dialect::Dialect;
use crate::ir::{Action, Expression, Function, Handle, Label, Node, Place, Program, Statement, Variable, copy_flags};
use crate::types::Type;

/// Of the whole shader. Drivers take seconds to compile one of this size.
pub const MAX_STATEMENTS: u64 = 20_000;
/// WGSL promises 127 levels of braces, and the generated code adds a few.
const MAX_DEPTH: u32 = 60;

struct Structurer<'a> {
    program: &'a Program,
    known: &'a Known<'a>,
    drops_guards: bool,
    is_timed: bool,
    routines: Vec<Routine>,
    numbers: FxHashMap<Handle<Function>, usize>,
    statements: u64,
    loops: usize,
    depth: u32,
}

/// The kernel comes last. With `drops_guards`, a test that all work-items pass, or that none does, is left out.
pub fn routines(program: &Program, setting: &Setting, known: &Known, drops_guards: bool) -> Result<Vec<Routine>> {
    let mut structurer = Structurer {
        program,
        known,
        drops_guards,
        is_timed: !setting.is_guarded,
        routines: Vec::new(),
        numbers: FxHashMap::default(),
        statements: 0,
        loops: 0,
        depth: 0,
    };
    structurer.routine(setting.kernel)?;
    Ok(structurer.routines)
}

pub fn too_long(line: Line) -> Obstacle {
    Obstacle::lacking(line, "The kernel is too long for a shader, once its calls and cases are written out")
}

fn is_loop_test(action: &Action) -> bool {
    matches!(action, Action::If { otherwise, .. } if matches!(otherwise[..], [Statement { action: Action::Break, .. }]))
}

impl Structurer<'_> {
    fn routine(&mut self, id: Handle<Function>) -> Result<usize> {
        if let Some(&number) = self.numbers.get(&id) {
            return Ok(number);
        }
        let function = &self.program.functions[id];
        let is_variable = |variable: &Handle<Variable>| !self.program.variables[*variable].in_memory();
        // Wherever a known `long` can be used at all, its value stands in for it.
        let is_known_long = |variable: &Handle<Variable>| {
            self.program.dialect == Dialect::OpenCl
                && self.program.variables[*variable].of.ty.size() == 8
                && self.known.value_of(*variable).is_some()
        };
        let parameters =
            function.parameters.iter().copied().filter(|own| is_variable(own) && !is_known_long(own)).collect();
        let result = function.result.filter(is_variable);
        let body = self.block(function.body.as_deref().unwrap_or_default(), result)?;
        self.numbers.insert(id, self.routines.len());
        self.routines.push(Routine { function: id, parameters, result, body });
        Ok(self.routines.len() - 1)
    }

    fn place(&self, place: &Place) -> Place {
        match *place {
            Place::Behind(ref pointer) => Place::Behind(self.expression(pointer)),
            Place::Variable(id) if self.program.variables[id].in_memory() => {
                let of = &self.program.variables[id].of;
                Place::Behind(Expression::new(Type::pointer(of.ty.clone(), of.space, false), Node::Address(id)))
            }
            Place::Variable(id) => Place::Variable(id),
        }
    }

    fn expression(&self, expression: &Expression) -> Expression {
        match &*expression.node {
            Node::Read(place) => Expression::new(expression.ty.clone(), Node::Read(self.place(place))),
            _ => narrowed(expression, self.known)
                .as_ref()
                .unwrap_or(expression)
                .with_children(&mut |child| self.expression(child)),
        }
    }

    /// Whether a condition holds, if that is the same for every work-item of the launch.
    fn decision(&self, condition: &Expression) -> Option<bool> {
        let of_launch = || self.known.interval(condition).filter(|(least, most)| self.drops_guards && least == most);
        condition.constant().map(|lanes| lanes != [0]).or_else(|| of_launch().map(|(value, _)| value != 0))
    }

    fn store(&self, place: &Place, lanes: &Option<Vec<u8>>, value: &Expression) -> Kind {
        let value = self.expression(value);
        let lanes = lanes.clone();
        match (self.place(place), &*value.node) {
            (Place::Variable(variable), _) => Kind::Assign { variable, lanes, value },
            (Place::Behind(to), Node::Read(Place::Behind(from))) if value.ty.is_aggregate() => {
                let unit_bytes = value.ty.alignment().min(4);
                Kind::Copy { to, from: from.clone(), units: value.ty.size() / unit_bytes, unit_bytes }
            }
            (Place::Behind(pointer), _) => Kind::Write { pointer, lanes, value },
        }
    }

    /// `result` is the variable that stands for the function's value.
    fn block(&mut self, statements: &[Statement], result: Option<Handle<Variable>>) -> Result<Steps> {
        let mut steps = Steps::new();
        self.depth += 1;
        for &Statement { line, ref action } in statements {
            self.statements += 1;
            if self.statements > MAX_STATEMENTS {
                return Err(too_long(line));
            }
            if self.depth > MAX_DEPTH {
                return obstacle(line, "This is nested more deeply than WGSL allows");
            }
            match action {
                // Macros often switch code off, and with it a barrier or a printf.
                Action::If { condition, then, otherwise }
                    if self.decision(condition).is_some() && !is_loop_test(action) =>
                {
                    steps.extend(
                        self.block(if self.decision(condition) == Some(true) { then } else { otherwise }, result)?,
                    );
                }
                _ => steps.extend(self.action(line, action, result)?.into_iter().map(|kind| Step { line, kind })),
            }
            if steps.last().is_some_and(Step::jumps) {
                break;
            }
        }
        self.depth -= 1;
        Ok(steps)
    }

    fn action(&mut self, line: Line, action: &Action, result: Option<Handle<Variable>>) -> Result<Vec<Kind>> {
        Ok(vec![match action {
            Action::Store { place: Place::Variable(variable), value, .. } if Some(*variable) == result => {
                Kind::Return(Some(self.expression(value)))
            }
            Action::Store { place, lanes, value } => self.store(place, lanes, value),
            Action::Clear(variable) => Kind::Clear(*variable),
            Action::Call { function, arguments, result } => return self.call(*function, arguments, *result),
            Action::If { condition, then, otherwise } => Kind::If {
                condition: match self.expression(condition) {
                    test if self.is_timed && is_loop_test(action) => self.known.with_bound_as_number(test),
                    condition => condition,
                },
                then: self.block(then, result)?,
                otherwise: self.block(otherwise, result)?,
            },
            Action::Loop { body, continuing } => {
                let body = self.block(body, result)?;
                let continuing = self.block(continuing, result)?;
                self.loops += 1;
                Kind::Loop { id: self.loops, body, continuing, counter: None }
            }
            Action::Switch { value, cases, body } => {
                Kind::Switch { value: self.expression(value), cases: self.cases(line, cases, body, result)? }
            }
            Action::Label(_) | Action::Declare(_) | Action::CheckIndex { .. } => return Ok(Vec::new()),
            Action::Goto(_) => return obstacle(line, "WGSL has no goto"),
            Action::Print { .. } => return obstacle(line, "WGSL has no printf"),
            Action::Warp { .. } => return obstacle(line, "A browser's GPU need not have warps of 32 lanes"),
            &Action::Image { operation, ref image, ref operands, result } => Kind::Image {
                operation,
                image: self.expression(image),
                operands: operands.iter().map(|operand| self.expression(operand)).collect(),
                result,
            },
            Action::Fail => Kind::Fail,
            Action::Break => Kind::Break,
            Action::Continue => Kind::Continue,
            Action::Return => Kind::Return(None),
            Action::Barrier { fences } => match fences.constant() {
                Some(&[copy_flags::STARTS | copy_flags::ENDS]) => return Ok(Vec::new()),
                Some(&[copy_flags::IS_AWAITED]) | None => Kind::Barrier { fences: 3 },
                Some(lanes) => Kind::Barrier { fences: lanes[0] },
            },
            &Action::Atomic { operation, ref pointer, ref operands, result } => Kind::Atomic {
                operation,
                pointer: self.expression(pointer),
                operands: operands.iter().map(|operand| self.expression(operand)).collect(),
                result: Some(result),
            },
        }])
    }

    fn call(
        &mut self,
        id: Handle<Function>,
        given: &[Expression],
        result: Option<Handle<Variable>>,
    ) -> Result<Vec<Kind>> {
        let routine = self.routine(id)?;
        let callee = &self.program.functions[id];
        let mut kinds = Vec::new();
        let mut arguments = Vec::new();
        for (argument, &parameter) in given.iter().zip(&callee.parameters) {
            match self.store(&Place::Variable(parameter), &None, argument) {
                Kind::Assign { value, .. } => arguments.push(value),
                write => kinds.push(write),
            }
        }
        let returned = self.routines[routine].result;
        kinds.push(Kind::Call { routine, arguments, result: returned.and(result) });
        if let (None, Some(to), Some(from)) = (returned, result, callee.result) {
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
    ) -> Result<Vec<(Vec<Option<u64>>, Steps)>> {
        let mut cases = Vec::new();
        let mut values = Vec::new();
        let mut found = 0;
        for (place, statement) in body.iter().enumerate() {
            if let Action::Label(label) = statement.action {
                values.extend(labels.iter().filter(|(_, own)| *own == label).map(|(value, _)| *value));
            }
            let shares = matches!(body.get(place + 1), Some(Statement { action: Action::Label(_), .. }));
            if !values.is_empty() && !shares {
                let mut steps = self.block(&body[place..], result)?;
                steps.pop_if(|step| matches!(step.kind, Kind::Break));
                found += values.len();
                cases.push((std::mem::take(&mut values), steps));
            }
        }
        if found < labels.len() {
            return obstacle(line, "WGSL cannot jump to a case inside another statement");
        }
        cases.extend(labels.iter().all(|(value, _)| value.is_some()).then(|| (vec![None], Steps::new())));
        Ok(cases)
    }
}
