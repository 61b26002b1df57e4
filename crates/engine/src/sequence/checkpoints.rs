//! The shared buffers of a simulation at evenly spaced turns. A step back goes on from one of them.

use ndrange_values::{Argument, Bytes};

use super::on_simulator::SimulationState;

/// The turns between two checkpoints, until there are too many of those.
const FIRST_SPACING: usize = 16;
const MOST_CHECKPOINTS: usize = 64;
/// For all of them together.
const CHECKPOINT_BYTES: usize = 128 << 20;

pub struct Checkpoints {
    /// At the start, and after every `spacing` turns.
    contents: Vec<Vec<Argument>>,
    spacing: usize,
}

impl Checkpoints {
    pub fn new(first_contents: Vec<Argument>) -> Self {
        Self { contents: vec![first_contents], spacing: FIRST_SPACING }
    }

    /// The turn of the last.
    pub fn reach(&self) -> usize {
        (self.contents.len() - 1) * self.spacing
    }

    /// The state at the last one up to this turn.
    pub fn state_near(&self, turns: usize) -> SimulationState {
        let index = turns.min(self.reach()) / self.spacing;
        let mut state = SimulationState::new(self.contents[index].clone());
        state.turns = index * self.spacing;
        state
    }

    /// Call it after each turn. When there are too many, every other one goes.
    pub fn keep_if_due(&mut self, state: &mut SimulationState) {
        if state.turns != self.reach() + self.spacing {
            return;
        }
        let contents = state.contents().to_vec();
        let bytes: usize = contents.iter().filter_map(Argument::buffer).map(Bytes::len).sum();
        self.contents.push(contents);
        if self.contents.len() > (CHECKPOINT_BYTES / bytes.max(1)).clamp(1, MOST_CHECKPOINTS) {
            self.contents = std::mem::take(&mut self.contents).into_iter().step_by(2).collect();
            self.spacing *= 2;
        }
    }
}
