//! What the figures ask of the engine, and the words that they share.

use ndrange_findings::{Journal, Profile};
use ndrange_launch::Ids;
use ndrange_protocol::{Report, Subject, indices_after_swaps};
use ndrange_text::{grouped, joined, quoted};

/// Each error is a sentence for the teacher.
pub trait Simulation {
    /// Of the whole run, with its findings.
    fn report(&self) -> &Report;

    /// The global ID of the step's item.
    fn item(&self) -> Ids;

    fn profile(&mut self) -> Result<Profile, String>;

    /// Of the launch that is shown. It has the groups of the `wanted` items, or all groups if there are none.
    fn journal(&mut self, wanted: &[Ids]) -> Result<Journal, String>;

    /// Each launch of each round, in order.
    fn turns(&mut self, wanted: &[Ids]) -> Result<Vec<Turn>, String>;
}

/// One launch in one round. Both count from 0.
pub struct Turn {
    pub round: u32,
    pub launch: usize,
    /// Of a run that stops after this round, and shows this launch.
    pub report: Report,
    pub journal: Journal,
}

impl Turn {
    /// The buffer that a parameter takes: the name that it began with, and its name after this round's swaps.
    pub(super) fn names_of(&self, parameter: &str) -> (String, String) {
        if let Some(sequence) = &self.report.sequence
            && let Some(index) =
                sequence.buffers.iter().position(|shared| shared.passed_as.as_deref() == Some(parameter))
        {
            let first = indices_after_swaps(sequence.buffers.len(), &sequence.swaps, self.round + 1)[index];
            return (sequence.buffers[first].name.clone(), sequence.buffers[index].name.clone());
        }
        (parameter.into(), parameter.into())
    }
}

/// Says that the kernel lacks what the subject names, such as a “read of global memory”.
pub(super) fn lacks(subject: &Subject, what: &str) -> String {
    let names = joined(subject.buffers.iter().map(|name| quoted(name)), " or ");
    let buffers = if names.is_empty() { names } else { format!(" in {names}") };
    let line = subject.line.map(|number| format!(" on line {number}")).unwrap_or_default();
    format!("The kernel has no {what}{buffers}{line}.")
}

/// `what` is a plural, such as “rows”.
pub(super) fn at_most(limit: usize, count: usize, what: &str) -> Result<(), String> {
    if count > limit {
        return Err(format!("It would have {} {what}, and has room for {limit}.", grouped(count as u64)));
    }
    Ok(())
}
