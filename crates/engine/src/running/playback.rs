//! Lets the page play a sequence round by round, on its GPU or here on the simulator.

use std::ops::ControlFlow;

use ndrange_gpu_work::GpuSequence;
use ndrange_protocol::Request;
use ndrange_values::{Argument, Bytes};

use crate::engine::{Engine, Playback};
use crate::sequence::SimulationState;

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
            Some(last) if last.request == request && last.state.turns <= last.turns_in(rounds) => last,
            _ => {
                let (schedule, first_contents) = self.schedule(&request).ok()?;
                Playback { request, schedule, state: SimulationState::new(first_contents) }
            }
        };
        let progress = |_| ControlFlow::Continue(());
        while playback.state.turns < playback.turns_in(rounds) {
            playback.schedule.simulate_turn(&mut playback.state, false, self.budgets.simulator, &progress).ok()?;
        }
        let buffers = playback.state.contents.iter().filter_map(Argument::buffer).cloned().collect();
        self.playback = Some(playback);
        Some(buffers)
    }
}

impl Playback {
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
