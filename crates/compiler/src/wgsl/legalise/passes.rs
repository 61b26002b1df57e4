//! Runs the passes that a kernel needs, in order.

use std::borrow::Cow;

use ndrange_gpu_work::Emulated;
use ndrange_launch::Range;

use super::printing::{Printing, print_to_a_buffer};
use super::rewriter::Rewriter;
use super::{large_groups, sleep, warps, wide};
use crate::ir::{Action, Program};
use crate::wgsl::setting::{Barriers, Result, Setting};

/// A program that has only what WGSL has, with the launch that it is now for.
pub struct Legalised<'a> {
    pub program: Cow<'a, Program>,
    pub range: Cow<'a, Range>,
    pub printing: Option<Printing>,
    pub emulated: Vec<Emulated>,
}

pub fn legalise<'a>(program: &'a Program, setting: &Setting<'a>, barriers: Barriers) -> Result<Legalised<'a>> {
    let statements = program.statements_reached_from(setting.kernel);
    let is_lacking =
        |action: &Action| matches!(action, Action::Print { .. } | Action::Warp { .. } | Action::Fence { .. });
    let needs_passes = barriers == Barriers::ReachedByAll
        || !setting.limits.group.allow(setting.range.group.map(u64::from))
        || statements.iter().any(|statement| is_lacking(&statement.action))
        || wide::is_needed(program, setting.kernel, &statements);
    let mut range = Cow::Borrowed(setting.range);
    let mut emulated = Vec::new();
    if !needs_passes {
        return Ok(Legalised { program: Cow::Borrowed(program), range, printing: None, emulated });
    }

    let mut copy = Rewriter::new(program.clone(), setting.kernel);
    let rewriter = &mut copy;
    drop_idle_statements(rewriter);
    let printing = print_to_a_buffer(rewriter, setting.range);
    emulated.extend(printing.is_some().then_some(Emulated::Printing));
    if let Some(smaller) = large_groups::split(rewriter, setting) {
        range = Cow::Owned(smaller);
        emulated.push(Emulated::LargeGroups);
    }
    emulated.extend(warps::replace_warp_operations(rewriter, setting, barriers));
    if barriers == Barriers::ReachedByAll {
        sleep::bring_all_to_barriers(rewriter);
        emulated.push(Emulated::SkippedBarriers);
    }
    emulated.extend(wide::split_into_words(rewriter, &Setting { range: &range, ..*setting }));
    Ok(Legalised { program: Cow::Owned(copy.finish()?), range, printing, emulated })
}

/// Macros often switch code off, and with it what could not be rewritten. A fence has no work without an atomic.
fn drop_idle_statements(rewriter: &mut Rewriter) {
    let has_atomics = rewriter.has(|action| matches!(action, Action::Atomic { .. }));
    rewriter.rewrite_statements(&mut |rewriter, action| {
        let is_loop_test = action.is_loop_test();
        match action {
            Action::Declare(_) | Action::CheckIndex { .. } => {}
            Action::Fence { .. } if !has_atomics => {}
            Action::If { condition, then, otherwise } if condition.constant().is_some() && !is_loop_test => {
                rewriter.emit_all(if condition.constant() == Some(&[0]) { otherwise } else { then });
            }
            _ => rewriter.emit(action),
        }
    });
}
