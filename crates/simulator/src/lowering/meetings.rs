//! Marks where work-items leave a statement that holds a barrier or a warp operation.
//!
//! In CUDA a thread that has returned is excused from a barrier, and one that goes past it is not. Both end without
//! coming to it, so only these marks tell them apart.

use ndrange_compiler::ir::{Action, Function, Handle, Statement, statements_within};
use rustc_hash::FxHashMap;

use super::state::Lowering;
use crate::bytecode::{Op, Site};

/// Where work-items wait for each other.
enum Meeting {
    Barrier,
    WarpOperation,
}

fn meetings_in(statements: &[Statement], functions: &FxHashMap<Handle<Function>, [bool; 2]>) -> [bool; 2] {
    let mut held = [false; 2];
    for statement in statements_within(statements) {
        match &statement.action {
            Action::Barrier { .. } => held[Meeting::Barrier as usize] = true,
            Action::Warp { .. } => held[Meeting::WarpOperation as usize] = true,
            Action::Call { function, .. } => held = [0, 1].map(|kind| held[kind] || functions[function][kind]),
            _ => {}
        }
    }
    held
}

impl Lowering<'_> {
    pub fn find_meetings(&mut self) {
        for function in self.program.callees_first(self.kernel) {
            let body = self.program.functions[function].body.as_deref().unwrap_or_default();
            self.meetings.insert(function, meetings_in(body, &self.meetings));
        }
    }

    /// The statement has just been lowered, from `start` on.
    pub fn go_past_meetings_in(&mut self, statement: &Statement, start: Site) {
        let can_be_skipped = matches!(
            statement.action,
            Action::If { .. } | Action::Loop { .. } | Action::Switch { .. } | Action::Call { .. }
        );
        if !can_be_skipped || !self.code.barrier_skips_ended_items || self.meetings[&self.kernel] == [false; 2] {
            return;
        }
        let held = meetings_in(std::slice::from_ref(statement), &self.meetings);
        if held[Meeting::Barrier as usize] {
            let calls = self.code.ops[start..].iter().any(|op| matches!(op, Op::Call { .. }));
            self.code.statements_with_barriers.push(if calls { 0..Site::MAX } else { start..self.code.ops.len() });
            self.emit(Op::GoPastBarrier(self.code.statements_with_barriers.len() as u32 - 1));
        }
        // Lanes that skip the kernel's last statement end at once, and a warp does not wait for those.
        let last = self.program.functions[self.kernel].body.as_ref().and_then(|body| body.last());
        if held[Meeting::WarpOperation as usize] && !last.is_some_and(|last| std::ptr::eq(last, statement)) {
            self.emit(Op::GoPastWarpOperation);
        }
    }
}
