//! Runs an answer beside the reference, on the simulator and with every check, so that a lucky race fails.

use ndrange_compiler::arithmetic::whole;
use ndrange_lab_core::experiment::{Experiment, Key};
use ndrange_launch::Ids;
use ndrange_simulator::Focus;
use ndrange_text::{joined, shape};
use ndrange_trace::Verb;
use serde::Serialize;

use super::exercise::Exercise;
use crate::workbench::{Answer, Host, inspect, simulated};

/// Far more than any right answer takes, and little enough to refuse an endless loop at once.
const GROUP_STEPS: u64 = 1_000_000;

/// Of one launch.
#[derive(Debug, Serialize)]
pub struct Outcome {
    /// Without the source.
    pub link: String,
    pub title: String,
    pub failure: Option<Failure>,
}

#[derive(Debug, Serialize)]
pub struct Failure {
    /// A kind of finding, `refused`, `signature`, `wrong-value` or `no-local-memory`.
    pub reason: &'static str,
    pub message: String,
    /// The first wrong element: its buffer and its index.
    pub element: Option<(String, u32)>,
    pub item: Option<Ids>,
}

fn failure(reason: &'static str, message: String) -> Failure {
    Failure { reason, message, element: None, item: None }
}

impl Exercise {
    pub fn grade(&self, source: &str) -> Vec<Outcome> {
        let host = Host { group_steps: GROUP_STEPS, ..Host::new(None) };
        let outcome = |mut launch: Experiment| {
            let with = |launch: &Experiment, source: &str| {
                let mut experiment = launch.clone();
                experiment.set(Key::Source, source);
                experiment
            };
            let reference = simulated(&with(&launch, &self.source("reference")), &host);
            // Guesses go by the parameters' names, which an answer may change.
            launch.set(Key::Args, serde_json::to_string(&reference.specs).unwrap_or_default());
            let attempt = with(&launch, source);
            let uses_local = || {
                let first = inspect(&attempt, &host, Focus::default()).unwrap_or_default();
                first
                    .by_item
                    .iter()
                    .any(|touch| first.regions[touch.region].is_local && touch.verb != Verb::Writes.word())
            };
            let failure = judge(&simulated(&attempt, &host), &reference).or_else(|| {
                let message = "The numbers are right, but the task is to go through local memory.";
                (self.field("needs") == "local memory" && !uses_local())
                    .then(|| failure("no-local-memory", message.into()))
            });
            Outcome { link: launch.link(), title: title(&reference), failure }
        };
        self.launches().map(outcome).collect()
    }
}

fn title(reference: &Answer) -> String {
    reference.range.as_ref().map_or_else(String::new, |range| {
        let [global, local] = [range.wanted, range.group].map(|sizes| shape(&sizes[..range.dim()]));
        let offset = if range.offset[0] > 0 { format!(" from {}", range.offset[0]) } else { String::new() };
        format!("{global} in groups of {local}{offset}")
    })
}

fn judge(answer: &Answer, reference: &Answer) -> Option<Failure> {
    let types = |answer: &Answer| joined(answer.parameters.iter().map(|parameter| &parameter.declared), ", ");
    if answer.kernel.is_some() && types(answer) != types(reference) {
        return Some(failure("signature", format!("Keep the kernel's parameters as they were: {}.", types(reference))));
    }
    let wrong = answer.parameters.iter().zip(&answer.run.buffers).zip(&reference.run.buffers).find_map(
        |((parameter, own), right)| {
            let [own, right] = [own.as_ref()?, right.as_ref()?].map(|bytes| parameter.scalar.values_in(bytes));
            let (index, (own, right)) = (0..).zip(own.zip(right)).find(|(_, (own, right))| own != right)?;
            let [own, right] = [own, right].map(|bits| whole(parameter.scalar, bits));
            let message = format!("{}[{index}] is {own}, and should be {right}.", parameter.name);
            Some(Failure { element: Some((parameter.name.clone(), index)), ..failure("wrong-value", message) })
        },
    );
    if let Some(finding) = answer.run.findings.first() {
        let message = format!("Line {}: {}", finding.line, finding.message(answer.range.as_ref()?.dim()));
        let element = wrong.and_then(|wrong| wrong.element);
        return Some(Failure { reason: finding.fault.kind(), message, element, item: finding.items.first().copied() });
    }
    match &answer.refusal {
        Some((_, problems)) => Some(failure("refused", joined(problems.iter().map(|problem| &problem.message), " "))),
        None => wrong,
    }
}
