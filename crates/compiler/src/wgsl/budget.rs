//! What each turn of a loop costs, so that an endless one can be ended before the GPU's watchdog ends the device.
//!
//! Costs are in steps. A plain statement is one step.

use ndrange_source::{File, Line};
use rustc_hash::FxHashMap;

use super::setting::Result;
use super::steps::{Kind, LoopId, Routine, Step};
use super::structure::{MAX_STATEMENTS, too_long};
use crate::ir::{Expression, Node, Place};

/// A counted loop that costs no more than this is paid for by the loop around it, and needs no test of its own.
const MAX_UNTESTED_LOOP_COST: u64 = 4096;
/// About so many turns are taken by a loop that goes over the bits of a number.
const LIBRARY_TURNS: u64 = 32;
const LIBRARY_STATEMENTS_AS_ONE: u64 = 8;
const MIN_TURN_COST: u64 = 4;
const MAX_TURN_COST: u64 = 1 << 20;
/// A built-in costs as much as an access.
const ACCESS_COST: u64 = 3;
/// A software adapter is slow at barriers.
const BARRIER_COST: u64 = 128;
/// All work-items may queue for one address.
const ATOMIC_COST: u64 = 128;
/// A filtered read mixes four texels.
const ACCESSES_PER_IMAGE_CALL: u64 = 4;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub steps: u64,
    pub has_barrier: bool,
    /// With every call written out, as a driver will.
    pub statements: u64,
    /// Counted in the same way.
    pub accesses: u64,
    /// How many of both belong to the library.
    pub in_library: u64,
}

#[derive(Default)]
pub struct Budget {
    /// The cost of one turn, for each loop that must test the budget.
    pub loops: FxHashMap<LoopId, Cost>,
    pub routines: Vec<Cost>,
}

impl Cost {
    /// How long a driver takes to compile it, in statements. The library only computes, which compiles far sooner.
    pub fn size(self) -> u64 {
        self.statements + self.accesses - self.in_library + self.in_library / LIBRARY_STATEMENTS_AS_ONE
    }
}

impl Budget {
    pub fn new(routines: &[Routine]) -> Result<Self> {
        let mut budget = Self::default();
        for routine in routines {
            let cost = budget.cost_of_blocks(&[&routine.body])?;
            budget.routines.push(cost);
        }
        Ok(budget)
    }

    /// The cost of the kernel, with all that it calls.
    pub fn kernel(&self) -> Cost {
        self.routines[self.routines.len() - 1]
    }

    fn cost_of_blocks(&mut self, blocks: &[&Vec<Step>]) -> Result<Cost> {
        let mut total = Cost::default();
        for step in blocks.iter().copied().flatten() {
            let effect = self.cost_of_effect(step)?;
            let accesses = step.nodes().into_iter().filter(|part| costs_an_access(part)).count() as u64;
            total.steps += 1 + effect.steps + ACCESS_COST * accesses;
            total.statements += 1 + effect.statements;
            total.accesses += effect.accesses + accesses;
            total.in_library += effect.in_library + if step.line == Line::PRELUDE { 1 + accesses } else { 0 };
            total.has_barrier |= effect.has_barrier;
            if total.statements > MAX_STATEMENTS {
                return Err(too_long(step.line));
            }
        }
        Ok(total)
    }

    /// What a step costs once its expressions have their values.
    fn cost_of_effect(&mut self, step: &Step) -> Result<Cost> {
        let inner = self.cost_of_blocks(&step.blocks())?;
        Ok(match step.kind {
            Kind::Call { routine, .. } => self.routines[routine],
            Kind::Write { .. } => Cost { steps: ACCESS_COST, ..inner },
            Kind::Image { .. } => {
                Cost { steps: ACCESSES_PER_IMAGE_CALL * ACCESS_COST, accesses: ACCESSES_PER_IMAGE_CALL, ..inner }
            }
            Kind::Copy { units, .. } => Cost { steps: ACCESS_COST * u64::from(units), ..inner },
            Kind::Barrier { .. } => Cost { steps: BARRIER_COST, has_barrier: true, ..inner },
            Kind::Atomic { .. } => Cost { steps: ATOMIC_COST, ..inner },
            Kind::Loop { counter: Some(counter), .. }
                if counter.turns.saturating_mul(inner.steps) <= MAX_UNTESTED_LOOP_COST =>
            {
                Cost { steps: inner.steps * counter.turns, ..inner }
            }
            // The library's loops all end, and no line of the source could be blamed for one.
            Kind::Loop { .. } if step.line.file == File::Prelude && !inner.has_barrier => {
                Cost { steps: inner.steps * LIBRARY_TURNS, ..inner }
            }
            // This loop pays for each turn as it runs, so nothing around it has to.
            Kind::Loop { id, .. } => {
                self.loops.insert(id, Cost { steps: inner.steps.clamp(MIN_TURN_COST, MAX_TURN_COST), ..inner });
                Cost { steps: 0, ..inner }
            }
            _ => inner,
        })
    }
}

fn costs_an_access(expression: &Expression) -> bool {
    matches!(*expression.node, Node::Read(Place::Deref(_)) | Node::Builtin(..))
}
