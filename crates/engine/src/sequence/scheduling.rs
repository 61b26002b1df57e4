//! Makes the schedule for a request.

use std::collections::BTreeMap;
use std::rc::Rc;

use ndrange_experiment::{Code, Key, Status};
use ndrange_protocol::{Request, Source, read_specs};

use super::blame::blame_launch;
use super::buffers::Buffers;
use super::listed_launch::ListedLaunch;
use super::schedule::{Schedule, Turn};
use crate::build::Build;
use crate::refusal::Refusal;

const MAX_STAGES: usize = 1000;

impl Schedule {
    /// A request that is no sequence gets one round of one launch.
    pub fn new(request: &Request, build: &mut dyn FnMut(&Source) -> Rc<Build>) -> Result<Self, Refusal> {
        let mut experiments = vec![None];
        let mut buffers = Buffers::default();
        if let Some(sequence) = &request.sequence {
            experiments = sequence.launches.iter().map(Some).collect();
            let entries = read_specs(Key::Buffers, &sequence.buffers);
            buffers.entries = entries.map_err(|problem| Refusal::of(Status::Unreadable, problem))?.unwrap_or_default();
        }

        let mut launches = Vec::new();
        let mut named = Vec::new();
        for (index, experiment) in experiments.into_iter().enumerate() {
            let blame = |refusal| blame_launch(refusal, request, index, 0);
            let mut launch = ListedLaunch::new(index, request, experiment, build).map_err(blame)?;
            named.push(launch.join_buffers(&mut buffers).map_err(blame)?);
            launches.push(launch);
        }
        let mut swaps = Vec::new();
        for names in request.sequence.iter().flat_map(|sequence| &sequence.swaps) {
            swaps.push(buffers.add_swap(names, &request.data)?);
        }

        let mut schedule = Self { buffers, swaps, named, stages: Vec::new(), turns: Vec::new() };
        schedule.add_rounds(request, &launches)?;
        Ok(schedule)
    }

    fn add_rounds(&mut self, request: &Request, launches: &[ListedLaunch]) -> Result<(), Refusal> {
        let round_count = request.sequence.as_ref().map_or(1, |sequence| sequence.rounds);
        // A shader is made for its buffers' lengths, so only buffers of one size can take each other's place in a stage.
        let size_classes = self.buffers.size_classes();
        let mut after_swaps: Vec<usize> = (0..self.buffers.list.len()).collect();
        let mut stages_by_key = BTreeMap::new();
        for round in 0..round_count {
            for (index, launch) in launches.iter().enumerate() {
                let blame = |refusal| blame_launch(refusal, request, index, round);
                let variation = launch.variation(round).map_err(blame)?;
                let buffers: Vec<_> = self.named[index].iter().map(|name| name.map(|name| after_swaps[name])).collect();
                let buffer_sizes = buffers.iter().flatten().map(|&buffer| size_classes[buffer]).collect();
                let key = StageKey { launch: index, sizes_and_values: variation.fixed_in_a_stage, buffer_sizes };
                let stage = *stages_by_key.entry(key).or_insert(self.stages.len());
                if stage == MAX_STAGES {
                    let message = "These rounds need more than NDRange Lab's limit of 1,000 different launches.";
                    return Err(Refusal::new(Status::Unsupported, Code::TooLarge, message));
                }
                if stage == self.stages.len() {
                    self.stages.push(launch.stage(round, &self.buffers, &buffers).map_err(blame)?);
                }
                self.turns.push(Turn { stage, buffers, values: variation.round_values });
            }
            for &[one, other] in &self.swaps {
                after_swaps.swap(one, other);
            }
        }
        Ok(())
    }
}

/// Turns with the same key share a stage.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct StageKey {
    launch: usize,
    sizes_and_values: String,
    buffer_sizes: Vec<usize>,
}
