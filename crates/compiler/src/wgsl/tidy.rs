//! Makes the steps read like the source again: temporaries are folded away, and counted loops are recognised.

use rustc_hash::FxHashMap;

use super::steps::{Bounds, Counter, Kind, Step, Steps, flattened, variable_of};
use crate::arithmetic::Binary;
use crate::ir::{Expression, Handle, Node, Place, Program, Variable};
use crate::types::Type;

/// Shader compilers limit how deeply brackets nest.
const MAX_FOLDED_DEPTH: u32 = 32;
const MAX_TRIVIAL_DEPTH: u32 = 2;
/// Each `continue` that is turned into an `else` adds a level of braces.
const MAX_NESTED_CONTINUES: usize = 4;
/// A counter and its stride both stay below this, so that their sum cannot wrap.
const COUNTER_LIMIT: i64 = 1 << 30;

struct Tidier<'a> {
    program: &'a Program,
    reads: FxHashMap<Handle<Variable>, usize>,
    writes: FxHashMap<Handle<Variable>, usize>,
}

pub fn tidy(program: &Program, body: &mut Steps) {
    let mut tidier = Tidier { program, reads: FxHashMap::default(), writes: FxHashMap::default() };
    for step in flattened(body) {
        for variable in step.variables_read() {
            *tidier.reads.entry(variable).or_default() += 1;
        }
        if let Some(variable) = step.written() {
            *tidier.writes.entry(variable).or_default() += 1;
        }
    }
    tidier.block(body);
}

/// Whether evaluating it can neither report a fault nor cost much.
fn is_trivial(value: &Expression) -> bool {
    let is_plain = |part: &&Expression| match *part.node {
        Node::Binary(operator, ..) => !operator.divides(),
        Node::Read(Place::Deref(_)) | Node::Builtin(..) => false,
        _ => true,
    };
    value.depth <= MAX_TRIVIAL_DEPTH && value.nodes().iter().all(is_plain)
}

/// `within`, with `value` in the place of each read of `variable`.
fn replaced(within: &Expression, variable: Handle<Variable>, value: &Expression) -> Expression {
    if variable_of(within) == Some(variable) {
        return value.clone();
    }
    within.with_children(&mut |child| replaced(child, variable, value))
}

impl Tidier<'_> {
    fn is_temporary(&self, variable: Handle<Variable>) -> bool {
        self.program.variables[variable].name.is_empty()
    }

    fn block(&mut self, steps: &mut Steps) {
        // It goes backwards, so that a temporary meets the step that uses it in its final form.
        let mut later = Steps::new();
        for mut step in std::mem::take(steps).into_iter().rev() {
            for block in step.blocks_mut() {
                self.block(block);
            }
            self.restore_short_circuit(&mut step);
            if let Kind::Loop { body, .. } = &mut step.kind {
                nest_after_continue(body);
            }
            if let Kind::Call { result, .. } | Kind::Atomic { result, .. } = &mut step.kind {
                result.take_if(|variable| !self.reads.contains_key(variable));
            }
            if !self.fold_into(later.last_mut(), &step) {
                later.push(step);
            }
        }
        later.reverse();
        *steps = later;
        for index in 1..steps.len() {
            let recognised = counter_of(&steps[index - 1], &steps[index]);
            if let Kind::Loop { counter, .. } = &mut steps[index].kind {
                *counter = recognised;
            }
        }
    }

    /// The IR has `a && b` as an `if` that sets a temporary. This makes it an operator again, so from here on `And`
    /// and `Or` of scalars leave their right side out where C does.
    fn restore_short_circuit(&mut self, step: &mut Step) {
        let Kind::If { condition, then, otherwise } = &step.kind else { return };
        let Some((variable, if_true)) = only_int_assignment(then) else { return };
        let Some((other, if_false)) = only_int_assignment(otherwise) else { return };
        let (operator, right) = match (if_true.constant(), if_false.constant()) {
            (None, Some([0])) => (Binary::And, if_true),
            (Some([1]), None) => (Binary::Or, if_false),
            _ => return,
        };
        let is_truth = matches!(&*right.node, Node::Convert(from, _) if from.ty == Type::BOOL);
        if is_truth && variable == other && self.is_temporary(variable) && condition.constant().is_none() {
            let value = Expression::new(Type::INT, Node::Binary(operator, condition.clone(), right.clone()));
            *self.writes.entry(variable).or_default() -= 1;
            step.kind = Kind::Assign { variable, lanes: None, value };
        }
    }

    /// Puts a temporary's value into the next step, if only that reads it. Says whether `step` is no longer needed.
    fn fold_into(&mut self, next: Option<&mut Step>, step: &Step) -> bool {
        let Kind::Assign { variable, lanes: None, ref value } = step.kind else { return false };
        let reads = self.reads.get(&variable).copied().unwrap_or(0);
        // WGSL refuses some expressions of constants, so folding must not make new ones.
        let may_fold = self.is_temporary(variable) && self.writes[&variable] == 1 && value.constant().is_none();
        if !may_fold || (reads != 1 && !is_trivial(value)) {
            return false;
        }
        if reads > 0 {
            let Some(next) = next else { return false };
            let is_shallow = next.expressions().iter().all(|within| within.depth + value.depth <= MAX_FOLDED_DEPTH);
            if !is_shallow || next.variables_read().filter(|&read| read == variable).count() != reads {
                return false;
            }
            for within in next.expressions_mut() {
                *within = replaced(within, variable, value);
            }
        }
        // What the value reads is now read once for each copy of it.
        for read in step.variables_read() {
            self.reads.entry(read).and_modify(|count| *count = *count + reads - 1);
        }
        true
    }
}

fn only_int_assignment(steps: &[Step]) -> Option<(Handle<Variable>, &Expression)> {
    let [Step { kind: Kind::Assign { variable, lanes: None, value }, .. }] = steps else { return None };
    (value.ty == Type::INT).then_some((*variable, value))
}

/// `if (c) continue; rest` becomes `if (!c) { rest }`, after which WGSL knows that work-items come together again.
fn nest_after_continue(body: &mut Steps) {
    for _ in 0..MAX_NESTED_CONTINUES {
        let Some(index) = body.iter().rposition(is_conditional_continue) else { return };
        let rest = body.split_off(index + 1);
        if let Kind::If { then, otherwise, .. } = &mut body[index].kind {
            then.pop();
            *otherwise = rest;
        }
    }
}

fn is_conditional_continue(step: &Step) -> bool {
    let Kind::If { then, otherwise, .. } = &step.kind else { return false };
    otherwise.is_empty() && matches!(then.last(), Some(Step { kind: Kind::Continue, .. }))
}

/// Recognises `for (k = first; k < end; k += stride)`, with constants, where the body leaves `k` alone.
fn counter_of(before: &Step, step: &Step) -> Option<Counter> {
    let Kind::Assign { variable, lanes: None, value: ref first } = before.kind else { return None };
    let Kind::Loop { body, continuing, .. } = &step.kind else { return None };
    let first = small_constant(first)?;
    let last = match operation_with_constant(body.first()?.loop_test()?, variable)? {
        (Binary::Less, end) => end - 1,
        (Binary::LessOrEqual, last) => last,
        _ => return None,
    };
    let [Step { kind: Kind::Assign { variable: updated, value, .. }, .. }] = &continuing[..] else { return None };
    let (Binary::Add, stride @ 1..) = operation_with_constant(value, variable)? else { return None };
    if first > last || *updated != variable || flattened(body).iter().any(|step| step.written() == Some(variable)) {
        return None;
    }
    let turns = ((last - first) / stride + 1) as u64;
    Some(Counter { variable, bounds: Bounds { least: first, most: last }, turns })
}

/// The operator and the constant of an expression such as `variable < 8`.
fn operation_with_constant(expression: &Expression, variable: Handle<Variable>) -> Option<(Binary, i64)> {
    let Node::Binary(operator, left, right) = &*expression.node else { return None };
    if variable_of(left) != Some(variable) {
        return None;
    }
    Some((*operator, small_constant(right)?))
}

fn small_constant(value: &Expression) -> Option<i64> {
    let number = value.constant()?[0] as i64;
    let is_word = value.ty == Type::INT || value.ty == Type::UINT;
    (is_word && number.abs() < COUNTER_LIMIT).then_some(number)
}
