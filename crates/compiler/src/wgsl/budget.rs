//! What each turn of a loop costs, so that an endless one can be ended before the GPU's watchdog ends the device.

use rustc_hash::FxHashMap;

use super::setting::Result;
use super::steps::{Kind, LoopId, Routine, Step};
use super::structure::{MAX_STATEMENTS, too_long};
use crate::ir::{Node, Place};

/// A counted loop that costs no more than this is paid for by the loop around it, and needs no test of its own.
const PREPAID: u64 = 4096;
/// In statements. A built-in costs as much as an access. Atomics are dear because all work-items may queue for one
/// address, and barriers because a software adapter is slow at them.
const ACCESS_COST: u64 = 3;
const BARRIER_COST: u64 = 128;
const ATOMIC_COST: u64 = 128;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub steps: u64,
    pub has_barrier: bool,
    /// In statements, with every call written out as a driver will.
    pub size: u64,
    /// Counted in the same way.
    pub accesses: u64,
}

#[derive(Default)]
pub struct Budget {
    /// Of one turn, for each loop that must test the budget.
    pub loops: FxHashMap<LoopId, Cost>,
    pub routines: Vec<Cost>,
}

impl Budget {
    pub fn new(routines: &[Routine]) -> Result<Self> {
        let mut budget = Self::default();
        for routine in routines {
            let cost = budget.block(routine.body.iter())?;
            budget.routines.push(cost);
        }
        Ok(budget)
    }

    fn block<'a>(&mut self, steps: impl Iterator<Item = &'a Step>) -> Result<Cost> {
        let mut total = Cost::default();
        for step in steps {
            let mut inner = self.block(Vec::from_iter(step.blocks().into_iter().flatten()).into_iter())?;
            match step.kind {
                Kind::Call { routine, .. } => inner = self.routines[routine],
                Kind::Write { .. } => inner.steps = ACCESS_COST,
                Kind::Image { .. } => (inner.steps, inner.accesses) = (4 * ACCESS_COST, 4),
                Kind::Copy { units, .. } => inner.steps = ACCESS_COST * u64::from(units),
                Kind::Barrier { .. } => (inner.steps, inner.has_barrier) = (BARRIER_COST, true),
                Kind::Atomic { .. } => inner.steps = ATOMIC_COST,
                Kind::Loop { counter: Some(counter), .. } if counter.turns.saturating_mul(inner.steps) <= PREPAID => {
                    inner.steps *= counter.turns;
                }
                Kind::Loop { id, .. } => {
                    self.loops.insert(id, Cost { steps: inner.steps.clamp(4, 1 << 20), ..inner });
                    inner.steps = 0;
                }
                _ => {}
            }
            let dear = step
                .nodes()
                .iter()
                .filter(|part| matches!(*part.node, Node::Read(Place::Behind(_)) | Node::Builtin(..)))
                .count();
            total.steps += 1 + inner.steps + ACCESS_COST * dear as u64;
            total.size += 1 + inner.size;
            total.accesses += inner.accesses + dear as u64;
            total.has_barrier |= inner.has_barrier;
            if total.size > MAX_STATEMENTS {
                return Err(too_long(step.line));
            }
        }
        Ok(total)
    }
}
