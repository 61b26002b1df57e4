//! Finds the plain reads that a compare-and-swap allows to be out of date. Those do not race with atomics.
//!
//! A compare-and-swap allows for that only if the kernel can notice that it failed, and so try again. It then excuses
//! the read of its expected value, and the reads of its own buffer in the loop around it.

use std::ops::Range;

use ndrange_compiler::ir::Atomic;
use rustc_hash::FxHashMap;

use super::expected_values::reads_of_expected_values;
use super::loops::Loops;
use super::value_flow::ValueFlow;
use crate::bytecode::{AtomicCall, Code, Op, Site};
use crate::registers::Register;

/// The compare-and-swaps on one buffer that have the same innermost loop, or that stand in none of their function.
#[derive(PartialEq, Eq, Hash)]
struct SwapGroup {
    loop_body: Option<Range<Site>>,
    buffer: Option<Register>,
}

/// Says for each instruction whether it is such a read.
pub fn retried_reads(code: &Code, loops: &Loops) -> Vec<bool> {
    let is_swap = |op: &Op| matches!(op, Op::Atomic(AtomicCall { operation: Atomic::CompareExchange, .. }));
    let mut is_retried = vec![false; code.ops.len()];
    if !code.ops.iter().any(is_swap) {
        return is_retried;
    }
    let flow = ValueFlow::new(code);
    let affects_a_branch = flow.affecting_branches(code);
    let is_tested = |site: Site| code.ops[site].result().is_some_and(|result| affects_a_branch[result as usize]);

    let mut groups: FxHashMap<SwapGroup, Vec<Site>> = FxHashMap::default();
    for (site, op) in code.ops.iter().enumerate().filter(|(_, op)| is_swap(op)) {
        let group = SwapGroup { loop_body: loops.innermost_around(site), buffer: flow.base_pointer(op) };
        groups.entry(group).or_default().push(site);
    }

    let mut retried_swaps = Vec::new();
    for (SwapGroup { loop_body, buffer }, mut swaps) in groups {
        let reads_the_buffer = |&site: &Site| {
            let op = &code.ops[site];
            !matches!(op, Op::Atomic(_)) && flow.base_pointer(op) == buffer
        };
        let reads: Vec<Site> = loop_body.unwrap_or_default().filter(reads_the_buffer).collect();
        // A loop may notice a failure by reading the word again, in place of testing the result.
        if !reads.iter().any(|&read| is_tested(read)) {
            swaps.retain(|&swap| is_tested(swap));
        }
        if !swaps.is_empty() {
            for read in reads {
                is_retried[read] = true;
            }
        }
        retried_swaps.extend(swaps);
    }
    for read in reads_of_expected_values(code, &flow, &retried_swaps) {
        is_retried[read] = true;
    }
    is_retried
}
