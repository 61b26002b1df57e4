//! The values that a kernel's integers can have in one launch with one set of arguments. A shader is made for just
//! those, so it may rely on them.

use ndrange_launch::Range;
use ndrange_values::Argument;
use rustc_hash::{FxHashMap, FxHashSet};

use super::setting::Setting;
use crate::arithmetic::{Binary, saturated, whole};
use crate::ir::{Action, Expression, Handle, Node, Place, Program, Variable, WorkItemQuery};
use crate::types::Scalar;

/// Both ends are included.
#[derive(Clone, Copy)]
struct Interval {
    least: i128,
    most: i128,
}

impl Interval {
    fn exactly(value: i128) -> Self {
        Self { least: value, most: value }
    }

    /// `count` values, from `least` on.
    fn counting(least: i128, count: i128) -> Self {
        Self { least, most: least + count - 1 }
    }

    fn is_within(self, other: Self) -> bool {
        other.least <= self.least && self.most <= other.most
    }

    fn only_value(self) -> Option<i128> {
        (self.least == self.most).then_some(self.least)
    }
}

pub struct Intervals<'a> {
    range: &'a Range,
    /// Of the variables that are set only once, and of the kernel's parameters that never are.
    variables: FxHashMap<Handle<Variable>, Interval>,
}

impl<'a> Intervals<'a> {
    pub fn new(program: &Program, setting: &Setting<'a>) -> Self {
        let kernel = &program.functions[setting.kernel];
        let mut stores = FxHashMap::<Handle<Variable>, usize>::default();
        let statements = program.statements_reached_from(setting.kernel);
        for statement in &statements {
            if let Action::Store { place: Place::Variable(variable), .. } = statement.action {
                *stores.entry(variable).or_default() += 1;
            }
        }
        // A variable in memory may also be changed through a pointer.
        let is_set_exactly = |variable: Handle<Variable>, times: usize| {
            !program.variables[variable].in_memory() && stores.get(&variable).copied().unwrap_or(0) == times
        };

        let mut intervals = Self { range: setting.range, variables: FxHashMap::default() };
        for (index, (&parameter, argument)) in kernel.parameters.iter().zip(setting.arguments).enumerate() {
            let ty = &program.variables[parameter].qualified.ty;
            if ty.is_integer()
                && is_set_exactly(parameter, 0)
                && !setting.round_values.contains(&index)
                && let Argument::Value(bytes) = argument
                && let Some((scalar, _)) = ty.number()
                && let Some(bits) = scalar.values_in(bytes).next()
            {
                intervals.variables.insert(parameter, Interval::exactly(whole(scalar, bits)));
            }
        }
        // A call sets these too.
        let functions = program.functions.values();
        let set_by_calls =
            FxHashSet::from_iter(functions.flat_map(|function| function.parameters.iter().chain(&function.result)));
        // To read a variable before it is set is a bug, so its only value is the one that counts.
        for statement in statements {
            if let Action::Store { place: Place::Variable(variable), value, .. } = &statement.action
                && is_set_exactly(*variable, 1)
                && !set_by_calls.contains(variable)
                && let Some(interval) = intervals.of_expression(value)
            {
                intervals.variables.insert(*variable, interval);
            }
        }
        intervals
    }

    /// Whether it is an integer, all of whose values this type can hold.
    pub fn fits(&self, expression: &Expression, scalar: Scalar) -> bool {
        let is_held = |end| saturated(scalar, end) == end;
        self.of_expression(expression).is_some_and(|interval| is_held(interval.least) && is_held(interval.most))
    }

    /// `int` or `uint`, if either `fits`.
    pub fn word_for(&self, expression: &Expression) -> Option<Scalar> {
        [Scalar::Int, Scalar::UInt].into_iter().find(|&scalar| self.fits(expression, scalar))
    }

    /// `None` unless it is the same for every work-item of the launch.
    pub fn value_of(&self, expression: &Expression) -> Option<i128> {
        self.of_expression(expression)?.only_value()
    }

    /// `k < n` becomes `k < 1024`, from which a browser can prove that a loop ends, and leave out its own guard.
    pub fn with_bound_as_number(&self, test: Expression) -> Expression {
        if let Node::Binary(operator, counter, bound) = &*test.node
            && operator.gives_truth()
            && counter.constant().is_none()
            && let Some(value) = self.value_of(bound)
        {
            let number = Expression::new(bound.ty.clone(), Node::Constant(vec![value as u64]));
            return Expression::new(test.ty.clone(), Node::Binary(*operator, counter.clone(), number));
        }
        test
    }

    fn of_expression(&self, expression: &Expression) -> Option<Interval> {
        if !expression.ty.is_integer() {
            return None;
        }
        let (scalar, _) = expression.ty.number()?;
        let of_type = match scalar {
            Scalar::Bool => Interval::counting(0, 2),
            _ => Interval { least: saturated(scalar, i128::MIN), most: saturated(scalar, i128::MAX) },
        };
        // A value that does not fit its type wraps round.
        Some(
            self.without_wrapping(expression, scalar).filter(|interval| interval.is_within(of_type)).unwrap_or(of_type),
        )
    }

    fn without_wrapping(&self, expression: &Expression, scalar: Scalar) -> Option<Interval> {
        Some(match &*expression.node {
            Node::Constant(lanes) => Interval::exactly(whole(scalar, lanes[0])),
            Node::Read(Place::Variable(variable)) => *self.variables.get(variable)?,
            Node::Convert(from, _) => self.of_expression(from)?,
            Node::WorkItem(query, axis) => self.of_query(*query, usize::try_from(axis.constant()?[0]).ok()?)?,
            Node::Binary(operator, left, right) => {
                of_operation(*operator, self.of_expression(left)?, self.of_expression(right)?)?
            }
            _ => return None,
        })
    }

    fn of_query(&self, query: WorkItemQuery, axis: usize) -> Option<Interval> {
        let offset = i128::from(*self.range.offset.get(axis)?);
        let extent = i128::from(self.range.extent[axis]);
        let group = i128::from(self.range.group[axis]);
        let has_equal_groups = self.range.parts.len() == 1 && extent % group == 0;
        match query {
            WorkItemQuery::GlobalId => Some(Interval::counting(offset, extent)),
            WorkItemQuery::LocalId => Some(Interval::counting(0, group)),
            WorkItemQuery::GroupId if has_equal_groups => Some(Interval::counting(0, extent / group)),
            WorkItemQuery::GlobalSize if has_equal_groups => Some(Interval::exactly(extent)),
            WorkItemQuery::LocalSize if has_equal_groups => Some(Interval::exactly(group)),
            _ => None,
        }
    }
}

fn of_operation(operator: Binary, left: Interval, right: Interval) -> Option<Interval> {
    let truth = |always: bool, sometimes: bool| Interval { least: always.into(), most: sometimes.into() };
    Some(match operator {
        Binary::Add => Interval { least: left.least + right.least, most: left.most + right.most },
        Binary::Subtract => Interval { least: left.least - right.most, most: left.most - right.least },
        Binary::Multiply => {
            let mut corners = [0; 4];
            for (index, corner) in corners.iter_mut().enumerate() {
                *corner = [left.least, left.most][index / 2].checked_mul([right.least, right.most][index % 2])?;
            }
            Interval { least: corners.into_iter().min()?, most: corners.into_iter().max()? }
        }
        Binary::Remainder if left.least >= 0 && right.least > 0 => Interval::counting(0, right.most.min(left.most + 1)),
        Binary::BitAnd if left.least >= 0 && right.least >= 0 => Interval { least: 0, most: left.most.min(right.most) },
        Binary::Divide if left.least >= 0 && right.least > 0 => {
            Interval { least: left.least / right.most, most: left.most / right.least }
        }
        Binary::Less => truth(left.most < right.least, left.least < right.most),
        Binary::LessOrEqual => truth(left.most <= right.least, left.least <= right.most),
        Binary::Greater => truth(left.least > right.most, left.most > right.least),
        Binary::GreaterOrEqual => truth(left.least >= right.most, left.most >= right.least),
        _ => return None,
    })
}
