//! Makes the steps read like the source again: temporaries are folded away, and counted loops are recognised.

use rustc_hash::FxHashMap;

use super::steps::{Counter, Kind, Step, Steps, flattened, variable_of};
use crate::arithmetic::Binary;
use crate::ir::{Expression, Handle, Node, Place, Program, Variable};
use crate::types::Type;

/// Shader compilers limit how deeply brackets nest.
const DEEPEST_FOLD: u32 = 32;

struct Tidier<'a> {
    program: &'a Program,
    reads: FxHashMap<Handle<Variable>, usize>,
    writes: FxHashMap<Handle<Variable>, usize>,
}

pub fn tidy(program: &Program, body: &mut Steps) {
    let mut tidier = Tidier { program, reads: FxHashMap::default(), writes: FxHashMap::default() };
    for step in flattened(body) {
        step.variables_read().for_each(|variable| *tidier.reads.entry(variable).or_default() += 1);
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
        Node::Read(Place::Behind(_)) | Node::Builtin(..) => false,
        _ => true,
    };
    value.depth <= 2 && value.nodes().iter().all(is_plain)
}

fn replaced(within: &Expression, variable: Handle<Variable>, value: &Expression) -> Expression {
    match variable_of(within) {
        Some(found) if found == variable => value.clone(),
        _ => within.with_children(&mut |child| replaced(child, variable, value)),
    }
}

impl Tidier<'_> {
    fn is_temporary(&self, variable: Handle<Variable>) -> bool {
        self.program.variables[variable].name.is_empty()
    }

    fn block(&mut self, steps: &mut Steps) {
        let mut later = Steps::new();
        for mut step in std::mem::take(steps).into_iter().rev() {
            step.blocks_mut().into_iter().for_each(|block| self.block(block));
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
        for place in 1..later.len() {
            let found = counter_of(&later[place - 1], &later[place]);
            if let Kind::Loop { counter, .. } = &mut later[place].kind {
                *counter = found;
            }
        }
        *steps = later;
    }

    /// From here on, `And` and `Or` of scalars leave their right side out where C does.
    fn restore_short_circuit(&mut self, step: &mut Step) {
        let Kind::If { condition, then, otherwise } = &step.kind else { return };
        let assigned = |steps: &Steps| match &steps[..] {
            [Step { kind: Kind::Assign { variable, lanes: None, value }, .. }] if value.ty == Type::INT => {
                Some((*variable, value.clone()))
            }
            _ => None,
        };
        let Some(((variable, yes), (other, no))) = assigned(then).zip(assigned(otherwise)) else { return };
        let (operator, right) = match (yes.constant(), no.constant()) {
            (None, Some([0])) => (Binary::And, yes),
            (Some([1]), None) => (Binary::Or, no),
            _ => return,
        };
        let is_truth = matches!(&*right.node, Node::Convert(from, _) if from.ty == Type::BOOL);
        if is_truth && variable == other && self.is_temporary(variable) && condition.constant().is_none() {
            let value = Expression::new(Type::INT, Node::Binary(operator, condition.clone(), right));
            *self.writes.entry(variable).or_default() -= 1;
            step.kind = Kind::Assign { variable, lanes: None, value };
        }
    }

    /// Says whether `step` is no longer needed.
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
            let is_shallow = next.expressions().iter().all(|within| within.depth + value.depth <= DEEPEST_FOLD);
            if !is_shallow || next.variables_read().filter(|&read| read == variable).count() != reads {
                return false;
            }
            next.expressions_mut().into_iter().for_each(|within| *within = replaced(within, variable, value));
        }
        for read in step.variables_read() {
            self.reads.entry(read).and_modify(|count| *count = *count + reads - 1);
        }
        true
    }
}

/// `if (c) continue; rest` becomes `if (!c) { rest }`, after which WGSL knows that work-items come together again.
fn nest_after_continue(body: &mut Steps) {
    let continues = |step: &Step| matches!(&step.kind, Kind::If { then, otherwise, .. } if otherwise.is_empty() && matches!(then.last(), Some(Step { kind: Kind::Continue, .. })));
    // Each one adds a level of braces.
    for _ in 0..4 {
        let Some(place) = body.iter().rposition(continues) else { return };
        let rest = body.split_off(place + 1);
        if let Kind::If { then, otherwise, .. } = &mut body[place].kind {
            then.pop();
            *otherwise = rest;
        }
    }
}

/// Recognises `for (k = first; k < end; k += stride)`, with constants, where the body leaves `k` alone.
fn counter_of(before: &Step, step: &Step) -> Option<Counter> {
    let (Kind::Assign { variable, lanes: None, value: first }, Kind::Loop { body, continuing, .. }) =
        (&before.kind, &step.kind)
    else {
        return None;
    };
    let small = |value: &Expression| {
        let is_word = [Type::INT, Type::UINT].contains(&value.ty);
        Some(value.constant()?[0] as i64).filter(|number| is_word && number.abs() < 1 << 30)
    };
    let against_constant = |expression: &Expression| match &*expression.node {
        Node::Binary(operator, left, right) if variable_of(left) == Some(*variable) => Some((*operator, small(right)?)),
        _ => None,
    };
    let last = match against_constant(body.first()?.loop_test()?)? {
        (Binary::Less, end) => end - 1,
        (Binary::LessOrEqual, last) => last,
        _ => return None,
    };
    let [Step { kind: Kind::Assign { variable: stepped, value, .. }, .. }] = &continuing[..] else { return None };
    let (Binary::Add, stride @ 1..) = against_constant(value)? else { return None };
    let first = small(first).filter(|&first| first <= last)?;
    let is_left_alone = stepped == variable && flattened(body).iter().all(|step| step.written() != Some(*variable));
    is_left_alone.then_some(Counter { variable: *variable, first, last, turns: ((last - first) / stride + 1) as u64 })
}
