//! Runs a group that is larger than the adapter allows as several smaller ones. Its work-items must share nothing.

use ndrange_launch::{GroupLimits, Ids, Range, volume};
use ndrange_text::shape;

use super::rewriter::{Rewriter, uint};
use crate::arithmetic::Binary;
use crate::builders::{applied, node};
use crate::ir::{Action, Expression, Node, Variable, WorkItemQuery, with_descendants};
use crate::types::{Space, Type};
use crate::wgsl::setting::Setting;

/// Gives the launch in smaller groups, which the kernel no longer notices. `None` if its own groups fit.
pub fn split(rewriter: &mut Rewriter, setting: &Setting) -> Option<Range> {
    let range = setting.range;
    let limits = &setting.limits.group;
    if limits.allow(range.group.map(u64::from)) {
        return None;
    }
    let too_large = format!("Groups of {} are beyond this adapter's WebGPU limits", shape(&range.group[..range.dim()]));
    let has_equal_groups =
        range.parts.len() == 1 && (0..3).all(|axis| range.extent[axis].is_multiple_of(range.group[axis]));
    if !has_equal_groups {
        rewriter.refuse(format!("{too_large}, and can be split only if all have one size"));
    }
    rewriter.rewrite_statements(&mut |rewriter, mut action| {
        let parts = with_descendants(action.expressions());
        let mut variables = Vec::from_iter(parts.iter().filter_map(|part| part.variable()));
        variables.extend(action.variable_mut().map(|variable| *variable));
        let shares = matches!(action, Action::Barrier { .. } | Action::Warp { .. } | Action::Fence { .. })
            || variables.into_iter().any(|variable| is_local_memory(&rewriter.program.variables[variable]));
        if shares {
            rewriter.refuse(format!("{too_large}, and cannot be split, since here they work together"));
        }
        for expression in action.expressions_mut() {
            *expression = with_whole_groups(rewriter, expression, range);
        }
        rewriter.emit(action);
    });

    let mut smaller = range.clone();
    smaller.group = largest_part(range.group, limits);
    for part in &mut smaller.parts {
        part.local = smaller.group;
    }
    Some(smaller)
}

/// A pointer to it counts too.
fn is_local_memory(Variable { qualified, .. }: &Variable) -> bool {
    qualified.ty.target().unwrap_or(qualified).space == Space::Local
}

/// A shape that divides the group's and fits the limits. It keeps as much of x as it can, since lanes follow that.
fn largest_part(group: Ids, limits: &GroupLimits) -> Ids {
    let mut part = [1; 3];
    for axis in 0..3 {
        let most = limits.sizes[axis].min(limits.items / u64::from(volume(part))) as u32;
        part[axis] = (1..=most).rfind(|&size| group[axis].is_multiple_of(size)).unwrap_or(1);
    }
    part
}

/// Works out from the global ID whatever the expression asks about its group.
fn with_whole_groups(rewriter: &mut Rewriter, expression: &Expression, range: &Range) -> Expression {
    use WorkItemQuery::{EnqueuedLocalSize, GroupCount, GroupId, LocalId, LocalLinearId, LocalSize};
    let Node::WorkItem(query @ (EnqueuedLocalSize | GroupCount | GroupId | LocalId | LocalLinearId | LocalSize), axis) =
        &*expression.node
    else {
        return expression.with_children(&mut |child| with_whole_groups(rewriter, child, range));
    };
    let size = |axis: usize| uint(range.group.get(axis).map_or(1, |&size| size.into()));
    let position = |axis: usize| {
        let global_id = node(Type::UINT, Node::WorkItem(WorkItemQuery::GlobalId, uint(axis as u64)));
        match range.offset.get(axis) {
            Some(&offset @ 1..) => applied(Binary::Subtract, global_id, uint(offset.into())),
            _ => global_id,
        }
    };
    let local_id = |axis: usize| applied(Binary::Remainder, position(axis), size(axis));
    if *query == LocalLinearId {
        let within = |axis, outer| applied(Binary::Add, local_id(axis), applied(Binary::Multiply, size(axis), outer));
        return within(0, within(1, local_id(2)));
    }
    let Some(&[axis]) = axis.constant() else {
        rewriter.refuse("A group that is beyond this adapter's limits can be split only if each axis is a constant");
        return expression.clone();
    };
    let axis = axis.min(3) as usize;
    match query {
        GroupCount => uint(range.extent.get(axis).map_or(1, |extent| extent / range.group[axis]).into()),
        GroupId => applied(Binary::Divide, position(axis), size(axis)),
        LocalId => local_id(axis),
        _ => size(axis),
    }
}
