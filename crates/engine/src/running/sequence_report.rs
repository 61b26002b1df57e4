//! Puts together what a report says of a whole sequence.

use ndrange_experiment::{Parameter, Sequence};
use ndrange_protocol::{Origin, Request, SequenceReport, SharedBuffer, indices_after_swaps};
use ndrange_values::{Argument, Bytes};

use crate::sequence::Schedule;

/// A sequence that has run to its end.
pub struct FinishedSequence<'a> {
    pub sequence: &'a Sequence,
    pub schedule: &'a Schedule,
    /// The turn of the launch that is shown, in the last round.
    pub shown_turn: usize,
    pub first_contents: &'a [Argument],
    pub last_contents: &'a [Argument],
    pub checked_rounds: usize,
}

impl FinishedSequence<'_> {
    /// `shown` is the shown launch by itself, and `parameters` are its kernel's.
    pub fn report(&self, shown: Request, parameters: &[Parameter], origins: Vec<Origin>) -> SequenceReport {
        let schedule = self.schedule;
        let after_swaps = indices_after_swaps(self.first_contents.len(), &schedule.swaps, self.sequence.rounds);
        let shown_buffers = &schedule.turns[self.shown_turn].buffers;
        let mut buffers = Vec::new();
        for (index, buffer) in schedule.buffers.list.iter().enumerate() {
            let swapped_in = after_swaps[index];
            let passed_as = shown_buffers.iter().position(|&taken| taken == Some(swapped_in));
            let last = if self.sequence.stops_at_start {
                &self.first_contents[index]
            } else {
                &self.last_contents[swapped_in]
            };
            buffers.push(SharedBuffer {
                name: buffer.name.clone(),
                parameter: buffer.parameter.clone(),
                spec: buffer.spec.clone(),
                before: self.first_contents[index].clone(),
                after: last.buffer().cloned().unwrap_or_else(|| Bytes::zeros(0)),
                passed_as: passed_as.map(|parameter| parameters[parameter].name.clone()),
            });
        }
        let last_written = self.last_written();
        let first_round = 0..schedule.launch_count();
        SequenceReport {
            buffers,
            leading: after_swaps.iter().position(|&buffer| Some(buffer) == last_written).unwrap_or(0),
            swaps: schedule.swaps.clone(),
            kernels: first_round.map(|turn| schedule.stage_of(turn).function().name.to_string()).collect(),
            named: schedule.named[self.sequence.shown].clone(),
            origins,
            rounds: self.sequence.rounds,
            checked_rounds: self.checked_rounds as u32,
            shown,
            shown_index: self.sequence.shown,
        }
    }

    /// The last of the buffers that the last launch writes.
    fn last_written(&self) -> Option<usize> {
        let last_turn = self.schedule.turns.len() - 1;
        let taken = self.schedule.turns[last_turn].buffers.iter().zip(&self.schedule.stage_of(last_turn).writes);
        taken.rev().find_map(|(&buffer, &is_written)| if is_written { buffer } else { None })
    }
}
