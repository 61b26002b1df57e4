//! Lets the page play a sequence round by round, on its GPU or here on the simulator.

use std::ops::ControlFlow;

use ndrange_gpu_work::GpuSequence;
use ndrange_protocol::Request;
use ndrange_values::{Argument, Bytes};

use crate::engine::{Engine, Playback};
use crate::sequence::SimulationState;

/// The turns between two checkpoints, until there are too many of those.
const FIRST_SPACING: usize = 16;
const MOST_CHECKPOINTS: usize = 64;
/// For all of them together.
const CHECKPOINT_BYTES: usize = 128 << 20;

impl Engine {
    /// `None` unless the GPU can run all of its rounds.
    pub fn plan_rounds(&mut self, request: &Request) -> Option<GpuSequence> {
        let (schedule, first_contents) = self.schedule(&with_all_rounds(request)).ok()?;
        let (work, _) = schedule.for_gpu(&first_contents, self.budgets).ok()?;
        Some(work)
    }

    /// Gives the shared buffers in the order of their first contents. `None` if the rounds cannot run.
    pub fn simulate_rounds(&mut self, request: &Request, rounds: u32) -> Option<Vec<Bytes>> {
        let request = with_all_rounds(request);
        let mut playback = match self.playback.take() {
            Some(last) if last.request == request => last,
            _ => {
                let (schedule, first_contents) = self.schedule(&request).ok()?;
                let state = SimulationState::new(first_contents.clone());
                Playback { request, schedule, state, checkpoints: vec![first_contents], spacing: FIRST_SPACING }
            }
        };
        let wanted = playback.turns_in(rounds);
        playback.go_near(wanted);
        let progress = |_| ControlFlow::Continue(());
        while playback.state.turns < wanted {
            playback.schedule.simulate_turn(&mut playback.state, false, self.budgets.simulator, &progress).ok()?;
            playback.keep_a_checkpoint();
            self.effort.played_turns += 1;
        }
        let buffers = playback.state.contents().iter().filter_map(Argument::buffer).cloned().collect();
        self.playback = Some(playback);
        Some(buffers)
    }
}

impl Playback {
    /// Goes to the last checkpoint up to this turn, unless it is nearer to that turn already.
    fn go_near(&mut self, turns: usize) {
        let index = (turns / self.spacing).min(self.checkpoints.len() - 1);
        if !(index * self.spacing..=turns).contains(&self.state.turns) {
            self.state = SimulationState::new(self.checkpoints[index].clone());
            self.state.turns = index * self.spacing;
        }
    }

    /// When there are too many, every other one goes.
    fn keep_a_checkpoint(&mut self) {
        if self.state.turns != self.checkpoints.len() * self.spacing {
            return;
        }
        let contents = self.state.contents().to_vec();
        let bytes: usize = contents.iter().filter_map(Argument::buffer).map(Bytes::len).sum();
        self.checkpoints.push(contents);
        if self.checkpoints.len() > (CHECKPOINT_BYTES / bytes.max(1)).clamp(1, MOST_CHECKPOINTS) {
            self.checkpoints = std::mem::take(&mut self.checkpoints).into_iter().step_by(2).collect();
            self.spacing *= 2;
        }
    }

    fn turns_in(&self, rounds: u32) -> usize {
        (rounds as usize * self.schedule.launch_count()).min(self.schedule.turns.len())
    }
}

/// The visitor may have stopped the sequence after a few of its rounds.
fn with_all_rounds(request: &Request) -> Request {
    let mut request = request.clone();
    if let Some(sequence) = &mut request.sequence {
        sequence.rounds = sequence.repeat;
        sequence.stops_at_start = false;
    }
    request
}
