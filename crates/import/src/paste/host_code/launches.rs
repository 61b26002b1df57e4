//! Collects the launches that a run of host code makes.

use std::collections::BTreeMap;

use ndrange_compiler::lexer::Token;
use ndrange_experiment::{Key, MAX_LAUNCHES};
use ndrange_protocol::Pasted;

use super::answers::Answers;
use super::call::{Argument, Call};
use super::dispatches::Dispatches;
use super::launch_calls::read_launch;
use super::syntax::Name;
use super::templates::deduced_instance;
use crate::paste::common::MAX_PASTED;
use crate::paste::host_arguments::HostArguments;

#[derive(Clone, Copy, PartialEq)]
pub enum Recording {
    AllCalls,
    /// Those that have made no launch yet.
    NewCalls,
    Nothing,
}

/// Whether the program comes to the code that is being run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// It does not with the text's own values.
    Unlikely,
    Unknown,
    Sure,
}

#[derive(Clone)]
pub struct HostLaunch {
    pub pasted: Pasted,
    pub arguments: HostArguments,
}

#[derive(Clone, Default)]
pub struct HostLaunches {
    /// The first launch of each call, in the order of the text.
    pub by_call: Vec<HostLaunch>,
    /// Every launch as the program makes them. It is empty if that is not known, or if there are too many.
    pub in_order: Vec<HostLaunch>,
}

pub struct Launches<'a> {
    tokens: &'a [Token],
    answers: Answers<'a>,
    pub recording: Recording,
    pub certainty: Certainty,
    /// The first launch that each call made, by the call's site.
    first_launches: BTreeMap<usize, Pasted>,
    first_arguments: BTreeMap<usize, HostArguments>,
    /// `None` once it cannot be the whole list.
    in_order: Option<Vec<HostLaunch>>,
    dispatches: Dispatches,
}

impl<'a> Launches<'a> {
    pub fn new(tokens: &'a [Token], answers: Answers<'a>) -> Self {
        Self {
            tokens,
            answers,
            recording: Recording::AllCalls,
            certainty: Certainty::Sure,
            first_launches: BTreeMap::new(),
            first_arguments: BTreeMap::new(),
            in_order: Some(Vec::new()),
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
                self.in_order = None;
                self.dispatches.add_call(call);
            }
            _ => {
                let Some(launch) = read_launch(call, self.tokens, self.answers) else { return false };
                self.add_in_order(&launch);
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

    fn is_part_of_the_run(&self) -> bool {
        self.recording == Recording::AllCalls && self.certainty != Certainty::Unlikely
    }

    fn add_in_order(&mut self, launch: &Pasted) {
        if !self.is_part_of_the_run() {
            return;
        }
        let is_known = self.certainty == Certainty::Sure && launch.unresolved.is_empty();
        match &mut self.in_order {
            Some(launches) if is_known && launches.len() < MAX_LAUNCHES => {
                launches.push(HostLaunch { pasted: launch.clone(), arguments: HostArguments::new() });
            }
            _ => self.in_order = None,
        }
    }

    fn record_launch(&mut self, site: usize, launch: Pasted) {
        let sizes = |launch: &Pasted| launch.experiment().without(&[Key::Kernel]);
        match (self.first_launches.get_mut(&site), self.recording) {
            (None, Recording::AllCalls | Recording::NewCalls) => {
                self.first_launches.insert(site, launch);
            }
            (Some(first), Recording::AllCalls) if sizes(&launch) != sizes(first) => first.runs_again = true,
            _ => {}
        }
    }

    /// For the launch that has just been recorded at this site. `kernel` is its name, if only now that is known.
    pub fn add_arguments(&mut self, site: usize, arguments: HostArguments, kernel: Option<Name>) {
        let is_first = self.recording != Recording::Nothing && !self.first_arguments.contains_key(&site);
        let is_part_of_the_run = self.is_part_of_the_run();
        let mut launches = Vec::from_iter(self.first_launches.get_mut(&site).filter(|_| is_first));
        if is_part_of_the_run && let Some(last) = self.in_order.iter_mut().flatten().last() {
            last.arguments = arguments.clone();
            launches.push(&mut last.pasted);
        }
        for launch in launches {
            let written = launch.experiment();
            let name = kernel.as_deref().unwrap_or(written.get(Key::Kernel));
            if !name.is_empty() {
                launch.set(Key::Kernel, deduced_instance(self.tokens, name, &arguments).unwrap_or_else(|| name.into()));
            }
        }
        if is_first {
            self.first_arguments.insert(site, arguments);
        }
    }

    pub fn has_site(&self, site: usize) -> bool {
        self.first_launches.contains_key(&site) || self.dispatches.has_call(site)
    }

    pub fn finish(mut self) -> HostLaunches {
        self.first_launches.extend(self.dispatches.launches(self.tokens, self.answers));
        let mut by_call = Vec::new();
        for (site, pasted) in self.first_launches.into_iter().take(MAX_PASTED) {
            by_call.push(HostLaunch { pasted, arguments: self.first_arguments.remove(&site).unwrap_or_default() });
        }
        HostLaunches { by_call, in_order: self.in_order.unwrap_or_default() }
    }
}
