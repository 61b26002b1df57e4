//! What a launch and its arguments say about a kernel's integers. A shader is made for just those, so it may rely on them.

use ndrange_launch::Range;
use ndrange_values::Argument;
use rustc_hash::FxHashMap;

use super::setting::Setting;
use crate::arithmetic::{Binary, saturated, whole};
use crate::ir::{Action, Expression, Handle, Node, Place, Program, Variable, WorkItemQuery};
use crate::types::Scalar;

/// The least and the greatest value.
pub type Interval = (i128, i128);

pub struct Known<'a> {
    range: &'a Range,
    /// Of the variables that are set only once, and of the kernel's parameters that never are.
    variables: FxHashMap<Handle<Variable>, Interval>,
}

impl<'a> Known<'a> {
    pub fn new(program: &Program, setting: &Setting<'a>) -> Self {
        let kernel = &program.functions[setting.kernel];
        let statements = program.statements_reached_from(setting.kernel);
        let mut stores = FxHashMap::<Handle<Variable>, usize>::default();
        for statement in &statements {
            if let Action::Store { place: Place::Variable(variable), .. } = statement.action {
                *stores.entry(variable).or_default() += 1;
            }
        }
        let is_stored = |variable: Handle<Variable>, times| {
            !program.variables[variable].in_memory() && stores.get(&variable).copied().unwrap_or(0) == times
        };
        let mut known = Self { range: setting.range, variables: FxHashMap::default() };
        let given = kernel.parameters.iter().zip(setting.arguments).enumerate();
        for (_, (&parameter, argument)) in given.filter(|(place, _)| !setting.round_values.contains(place)) {
            let ty = &program.variables[parameter].of.ty;
            if let (Argument::Value(bytes), Some((scalar, _)), true) =
                (argument, ty.number(), ty.is_integer() && is_stored(parameter, 0))
            {
                known.variables.extend(
                    scalar.values_in(bytes).next().map(|bits| (parameter, (whole(scalar, bits), whole(scalar, bits)))),
                );
            }
        }
        // Only the kernel's outermost statements are sure to have run before what follows them.
        for statement in kernel.body.iter().flatten() {
            if let Action::Store { place: Place::Variable(variable), value, .. } = &statement.action
                && is_stored(*variable, 1)
                && !kernel.parameters.contains(variable)
                && let Some(interval) = known.interval(value)
            {
                known.variables.insert(*variable, interval);
            }
        }
        known
    }

    pub fn value_of(&self, variable: Handle<Variable>) -> Option<i128> {
        self.variables.get(&variable).filter(|(least, most)| least == most).map(|interval| interval.0)
    }

    /// `k < n` becomes `k < 1024`, from which a browser can prove that a loop ends, and leave out its own guard.
    pub fn with_bound_as_number(&self, test: Expression) -> Expression {
        let Node::Binary(operator, counter, bound) = &*test.node else { return test };
        match self.interval(bound) {
            Some((least, most)) if least == most && operator.gives_truth() && counter.constant().is_none() => {
                let number = Expression::new(bound.ty.clone(), Node::Constant(vec![least as u64]));
                Expression::new(test.ty.clone(), Node::Binary(*operator, counter.clone(), number))
            }
            _ => test,
        }
    }

    pub fn interval(&self, expression: &Expression) -> Option<Interval> {
        let (scalar, _) = expression.ty.number().filter(|_| expression.ty.is_integer())?;
        let (least, most) = match &*expression.node {
            Node::Constant(lanes) => (whole(scalar, lanes[0]), whole(scalar, lanes[0])),
            Node::Read(Place::Variable(variable)) => *self.variables.get(variable)?,
            Node::Convert(from, _) => self.interval(from)?,
            Node::WorkItem(query, axis) => {
                self.of_query(*query, usize::try_from(axis.constant()?[0]).ok().filter(|&axis| axis < 3)?)?
            }
            Node::Binary(operator, left, right) => {
                of_operation(*operator, self.interval(left)?, self.interval(right)?)?
            }
            _ => return None,
        };
        let fits = |end| if scalar == Scalar::Bool { (0..=1).contains(&end) } else { saturated(scalar, end) == end };
        (fits(least) && fits(most)).then_some((least, most))
    }

    fn of_query(&self, query: WorkItemQuery, axis: usize) -> Option<Interval> {
        let [offset, extent, group] =
            [self.range.offset, self.range.extent, self.range.group].map(|sizes| i128::from(sizes[axis]));
        let is_even = self.range.parts.len() == 1 && extent % group == 0;
        match query {
            WorkItemQuery::GlobalId => Some((offset, offset + extent - 1)),
            WorkItemQuery::LocalId => Some((0, group - 1)),
            WorkItemQuery::GroupId if is_even => Some((0, extent / group - 1)),
            WorkItemQuery::GlobalSize if is_even => Some((extent, extent)),
            WorkItemQuery::LocalSize if is_even => Some((group, group)),
            _ => None,
        }
    }
}

fn of_operation(operator: Binary, (a, b): Interval, (c, d): Interval) -> Option<Interval> {
    let truth = |always: bool, never: bool| Some((always.into(), (!never).into()));
    match operator {
        Binary::Add => Some((a + c, b + d)),
        Binary::Subtract => Some((a - d, b - c)),
        Binary::Multiply if a >= 0 && c >= 0 => Some((a.checked_mul(c)?, b.checked_mul(d)?)),
        Binary::Divide if a >= 0 && c > 0 => Some((a / d, b / c)),
        Binary::Less => truth(b < c, a >= d),
        Binary::LessOrEqual => truth(b <= c, a > d),
        Binary::Greater => truth(a > d, b <= c),
        Binary::GreaterOrEqual => truth(a >= d, b < c),
        _ => None,
    }
}
