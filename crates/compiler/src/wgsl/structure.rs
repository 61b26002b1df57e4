//! From the IR's statements to WGSL's shapes, for the functions that a kernel reaches.

use rustc_hash::FxHashMap;

use super::setting::{Obstacle, Result, obstacle};
use super::steps::{Kind, Routine, Step, Steps};
use crate::arithmetic::{Binary, Conversion};
use crate::ir::{Action, Expression, Function, Handle, Label, Node, Place, Program, Statement, Variable, copy_flags};
use crate::types::Type;

/// Of the whole shader. Drivers take seconds to compile one of this size.
pub const MAX_STATEMENTS: u64 = 20_000;
/// WGSL promises 127 levels of braces, and the generated code adds a few.
const MAX_DEPTH: u32 = 60;

struct Structurer<'a> {
    program: &'a Program,
    routines: Vec<Routine>,
    numbers: FxHashMap<Handle<Function>, usize>,
    statements: u64,
    loops: usize,
    depth: u32,
}

/// The kernel comes last.
pub fn routines(program: &Program, kernel: Handle<Function>) -> Result<Vec<Routine>> {
    let mut structurer =
        Structurer { program, routines: Vec::new(), numbers: FxHashMap::default(), statements: 0, loops: 0, depth: 0 };
    structurer.routine(kernel)?;
    Ok(structurer.routines)
}

pub fn too_long(line: u32) -> Obstacle {
    Obstacle { line, reason: "The kernel is too long for a shader, once its calls and cases are written out".into() }
}

fn is_loop_test(action: &Action) -> bool {
    matches!(action, Action::If { otherwise, .. } if matches!(otherwise[..], [Statement { action: Action::Break, .. }]))
}

/// The low half of a `long` that is only added and multiplied, which needs no upper half.
fn low_word(value: &Expression) -> Option<Expression> {
    use Binary::{Add, BitAnd, BitOr, BitXor, Multiply, Subtract};
    let node = match &*value.node {
        _ if !value.ty.is_integer() => return None,
        Node::Constant(lanes) => Node::Constant(vec![lanes[0] & 0xffff_ffff]),
        _ if value.ty.size() < 8 => Node::Convert(value.clone(), Conversion::default()),
        Node::Convert(from, how) if !how.saturate => return low_word(from),
        Node::Binary(operator @ (Add | Subtract | Multiply | BitAnd | BitOr | BitXor), left, right) => {
            Node::Binary(*operator, low_word(left)?, low_word(right)?)
        }
        _ => return None,
    };
    Some(Expression::new(Type::UINT, node))
}

impl Structurer<'_> {
    fn routine(&mut self, id: Handle<Function>) -> Result<usize> {
        if let Some(&number) = self.numbers.get(&id) {
            return Ok(number);
        }
        let function = &self.program.functions[id];
        let is_variable = |variable: &Handle<Variable>| !self.program.variables[*variable].in_memory();
        let parameters = function.parameters.iter().copied().filter(is_variable).collect();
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
        let narrowed = |value: &Expression| {
            self.expression(&low_word(value).filter(|_| value.ty.size() == 8).unwrap_or_else(|| value.clone()))
        };
        let is_word = expression.ty.is_integer() && expression.ty.size() < 8 && expression.ty != Type::BOOL;
        match &*expression.node {
            Node::Convert(from, how) if is_word && !how.saturate => {
                Expression::new(expression.ty.clone(), Node::Convert(narrowed(from), *how))
            }
            Node::Offset(base, index, stride) => {
                Expression::new(expression.ty.clone(), Node::Offset(self.expression(base), narrowed(index), *stride))
            }
            Node::Read(place) => Expression::new(expression.ty.clone(), Node::Read(self.place(place))),
            _ => expression.with_children(&mut |child| self.expression(child)),
        }
    }

    fn store(&self, place: &Place, lanes: &Option<Vec<u8>>, value: &Expression) -> Kind {
        let (value, lanes) = (self.expression(value), lanes.clone());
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
                    if condition.constant().is_some() && !is_loop_test(action) =>
                {
                    steps
                        .extend(self.block(if condition.constant() == Some(&[0]) { otherwise } else { then }, result)?);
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

    fn action(&mut self, line: u32, action: &Action, result: Option<Handle<Variable>>) -> Result<Vec<Kind>> {
        Ok(vec![match action {
            Action::Store { place: Place::Variable(variable), value, .. } if Some(*variable) == result => {
                Kind::Return(Some(self.expression(value)))
            }
            Action::Store { place, lanes, value } => self.store(place, lanes, value),
            Action::Clear(variable) => Kind::Clear(*variable),
            Action::Call { function, arguments, result } => return self.call(*function, arguments, *result),
            Action::If { condition, then, otherwise } => Kind::If {
                condition: self.expression(condition),
                then: self.block(then, result)?,
                otherwise: self.block(otherwise, result)?,
            },
            Action::Loop { body, continuing } => {
                let (body, continuing) = (self.block(body, result)?, self.block(continuing, result)?);
                self.loops += 1;
                Kind::Loop { id: self.loops, body, continuing, counter: None }
            }
            Action::Switch { value, cases, body } => {
                Kind::Switch { value: self.expression(value), cases: self.cases(line, cases, body, result)? }
            }
            Action::Label(_) | Action::Declare(_) | Action::CheckIndex { .. } => return Ok(Vec::new()),
            Action::Goto(_) => return obstacle(line, "WGSL has no goto"),
            Action::Print { .. } => return obstacle(line, "WGSL has no printf"),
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
        let (routine, callee) = (self.routine(id)?, &self.program.functions[id]);
        let (mut kinds, mut arguments) = (Vec::new(), Vec::new());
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
        line: u32,
        labels: &[(Option<u64>, Handle<Label>)],
        body: &[Statement],
        result: Option<Handle<Variable>>,
    ) -> Result<Vec<(Vec<Option<u64>>, Steps)>> {
        let (mut cases, mut values, mut found) = (Vec::new(), Vec::new(), 0);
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
