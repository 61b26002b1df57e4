//! Collects the launches that a run of host code makes.

use std::collections::BTreeMap;

use ndrange_compiler::lexer::Token;
use ndrange_protocol::Pasted;

use super::answers::Answers;
use super::call::{Argument, Call};
use super::dispatches::Dispatches;
use super::launch_calls::read_launch;
use crate::paste::common::MAX_PASTED;

#[derive(Clone, Copy, PartialEq)]
pub enum Recording {
    AllCalls,
    /// Those that have made no launch yet.
    NewCalls,
    Nothing,
}

pub struct Launches<'a> {
    tokens: &'a [Token],
    answers: Answers<'a>,
    pub recording: Recording,
    /// The first launch that each call made, by the call's site.
    first_launches: BTreeMap<usize, Pasted>,
    dispatches: Dispatches,
}

impl<'a> Launches<'a> {
    pub fn new(tokens: &'a [Token], answers: Answers<'a>) -> Self {
        Self {
            tokens,
            answers,
            recording: Recording::AllCalls,
            first_launches: BTreeMap::new(),
            dispatches: Dispatches::default(),
        }
    }

    /// Says whether the call is a launch, or a half of one.
    pub fn record(&mut self, call: &Call) -> bool {
        if call.site >= self.tokens.len() {
            return false;
        }
        match call.name {
            "workgroup_size" => self.record_workgroup_size(call.site, call.arguments.into()),
            "dispatchWorkgroups" | "dispatch_workgroups" if self.recording != Recording::Nothing => {
                self.dispatches.add_call(call);
            }
            _ => {
                let Some(launch) = read_launch(call, self.tokens, self.answers) else { return false };
                self.record_launch(call.site, launch);
            }
        }
        true
    }

    pub fn record_workgroup_size(&mut self, site: usize, sizes: Vec<Argument>) {
        if self.recording != Recording::Nothing {
            self.dispatches.add_workgroup_size(site, sizes);
        }
    }

    fn record_launch(&mut self, site: usize, launch: Pasted) {
        match (self.first_launches.get_mut(&site), self.recording) {
            (None, Recording::AllCalls | Recording::NewCalls) => {
                self.first_launches.insert(site, launch);
            }
            (Some(first), Recording::AllCalls) if launch.keys != first.keys => first.runs_again = true,
            _ => {}
        }
    }

    pub fn has_site(&self, site: usize) -> bool {
        self.first_launches.contains_key(&site) || self.dispatches.has_call(site)
    }

    /// In the order of their calls in the text.
    pub fn into_pasted(mut self) -> Vec<Pasted> {
        self.first_launches.extend(self.dispatches.launches(self.tokens, self.answers));
        self.first_launches.into_values().take(MAX_PASTED).collect()
    }
}
