//! Sets side by side what the lanes of one subgroup did at each access and branch.

use ndrange_findings::{LaneRow, Verb};
use ndrange_source::Line;
use rustc_hash::FxHashMap;

use crate::bytecode::Site;

const MAX_ROWS: usize = 4096;
/// An instruction gets rows only for the first so many times that a lane comes to it.
const MAX_TURNS: u32 = 16;

/// A copy both reads and writes at one instruction, and each of the two gets rows of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Operation {
    site: Site,
    reads: bool,
}

pub struct LaneRows {
    lane_count: usize,
    rows: Vec<LaneRow>,
    /// How often each lane has come to each operation.
    turns: FxHashMap<(Operation, usize), u32>,
    /// The index of the row for each turn of each operation.
    row_indices: FxHashMap<(Operation, u32), usize>,
}

impl LaneRows {
    pub fn new(lane_count: usize) -> Self {
        Self { lane_count, rows: Vec::new(), turns: FxHashMap::default(), row_indices: FxHashMap::default() }
    }

    /// `access` and `value` are as `LaneRow` has them.
    pub fn note(&mut self, lane: usize, site: Site, line: Line, access: Option<(usize, Verb)>, value: u32) {
        let operation = Operation { site, reads: matches!(access, Some((_, Verb::Reads))) };
        let turns = self.turns.entry((operation, lane)).or_default();
        let turn = *turns;
        *turns += 1;
        if turn >= MAX_TURNS || self.rows.len() >= MAX_ROWS {
            return;
        }
        let index = *self.row_indices.entry((operation, turn)).or_insert(self.rows.len());
        if index == self.rows.len() {
            self.rows.push(LaneRow { line, turn, access, lanes: vec![None; self.lane_count] });
        }
        let row = &mut self.rows[index];
        // One instruction may reach several objects, and a row has room for one.
        row.lanes[lane] = if row.access == access { Some(value) } else { None };
    }

    /// Equal rows that follow each other, as for the lanes of a vector, become one.
    pub fn finish(mut self) -> Vec<LaneRow> {
        self.rows.dedup();
        self.rows
    }
}
