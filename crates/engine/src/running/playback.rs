//! Lets the page play a sequence round by round, on its GPU or here on the simulator.

use std::ops::ControlFlow;

use ndrange_gpu_work::GpuSequence;
use ndrange_protocol::Request;
use ndrange_values::{Argument, Bytes};

use crate::engine::{Engine, Playback};
use crate::sequence::Checkpoints;

impl Engine {
    /// `None` unless the GPU can run all of its rounds.
    pub fn plan_rounds(&mut self, request: &Request) -> Option<GpuSequence> {
        let (schedule, first_contents) = self.schedule(&with_all_rounds(request)).ok()?;
        let (work, _) = schedule.for_gpu(&first_contents, self.budgets).ok()?;
        Some(work)
    }

    /// Gives the shared buffers in the order of their first contents. `None` if the rounds cannot run.
    pub fn simulate_rounds(&mut self, request: &Request, rounds: u32) -> Option<Vec<Bytes>> {
        self.end_other_playback(request);
        let (schedule, mut state, mut checkpoints) = match self.playback.take() {
            Some(Playback { position: Some((schedule, state)), checkpoints, .. }) => (schedule, state, checkpoints),
            unplayed => {
                let (schedule, first_contents) = self.schedule(&with_all_rounds(request)).ok()?;
                let checkpoints = unplayed.map_or_else(|| Checkpoints::new(first_contents), |kept| kept.checkpoints);
                (schedule, checkpoints.state_near(0), checkpoints)
            }
        };
        let wanted = (rounds as usize * schedule.launch_count()).min(schedule.turns.len());
        let near = checkpoints.state_near(wanted);
        if !(near.turns..=wanted).contains(&state.turns) {
            state = near;
        }
        let progress = |_| ControlFlow::Continue(());
        while state.turns < wanted {
            schedule.simulate_turn(&mut state, false, self.budgets.simulator, &progress).ok()?;
            checkpoints.keep_if_due(&mut state);
            self.effort.played_turns += 1;
        }
        let buffers = state.contents().iter().filter_map(Argument::buffer).cloned().collect();
        self.playback =
            Some(Playback { request: with_all_rounds(request), checkpoints, position: Some((schedule, state)) });
        Some(buffers)
    }

    /// Lets a step back go on from where a run of this request has been.
    pub(super) fn keep_for_playback(&mut self, request: &Request, checkpoints: Checkpoints) {
        self.end_other_playback(request);
        if self.playback.as_ref().is_none_or(|last| last.checkpoints.reach() < checkpoints.reach()) {
            self.playback = Some(Playback { request: with_all_rounds(request), checkpoints, position: None });
        }
    }

    /// Frees the last playback, unless this request only stops the same sequence elsewhere.
    pub(super) fn end_other_playback(&mut self, request: &Request) {
        self.playback.take_if(|last| last.request != with_all_rounds(request));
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
