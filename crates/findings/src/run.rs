//! What a run of a visitor's kernel left: its buffers, what it printed, and its findings.

use ndrange_launch::Ids;
use ndrange_source::Line;
use ndrange_text::sort_by_key;
use ndrange_values::Bytes;
use serde::{Deserialize, Serialize};

use crate::finding::{Fault, Finding, MAX_ITEMS_NAMED, Unordered, Warning};

const MAX_FINDINGS: usize = 50;

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct KernelRun {
    /// For each parameter, its buffer afterwards.
    pub buffers: Vec<Option<Bytes>>,
    pub printed: String,
    pub findings: Vec<Finding>,
    /// Whether further findings were left out of the list.
    pub has_more_findings: bool,
    pub warnings: Vec<Warning>,
}

impl KernelRun {
    /// Adds a fault that happened `count` times. One that repeats an earlier finding is counted there.
    pub fn report(&mut self, line: Line, fault: Fault, count: u64, items: &[Ids]) {
        let repeated = self.findings.iter().position(|finding| finding.line == line && finding.fault.repeats(&fault));
        let index = match repeated {
            Some(index) => index,
            None if self.findings.len() < MAX_FINDINGS => {
                self.findings.push(Finding { line, fault: fault.clone(), count: 0, items: Vec::new() });
                self.findings.len() - 1
            }
            None => {
                self.has_more_findings = true;
                return;
            }
        };
        let finding = &mut self.findings[index];
        finding.count += count;
        // The remedy for the hardest case mends the others too, so the finding tells of that case and its items.
        if let Fault::Race(race) = &fault
            && let Fault::Race(reported) = &finding.fault
            && race.is_harder_to_mend_than(reported)
        {
            finding.fault = fault;
            finding.items.retain(|item| !items.contains(item));
            finding.items.splice(..0, items.iter().copied());
            finding.items.truncate(MAX_ITEMS_NAMED);
        }
        for item in items {
            if finding.items.len() < MAX_ITEMS_NAMED && !finding.items.contains(item) {
                finding.items.push(*item);
            }
        }
    }

    /// Adds a warning, unless its line has one of that kind.
    pub fn warn(&mut self, warning: Warning) {
        let kind = |warning: &Warning| (warning.line, std::mem::discriminant(&warning.doubt));
        if self.warnings.len() < MAX_FINDINGS && !self.warnings.iter().any(|known| kind(known) == kind(&warning)) {
            self.warnings.push(warning);
        }
    }

    /// Takes the warnings of a run of a part of the same launch, and those of its findings that this one lacks.
    pub fn complete_with(&mut self, part: Self) {
        for Finding { line, fault, count, items } in part.findings {
            match self.findings.iter_mut().find(|known| known.line == line && known.fault.repeats(&fault)) {
                // A shader has only 32 bits for an index, so the simulator tells of the same item more truly.
                Some(known) if known.items.first() == items.first() => known.fault = fault,
                Some(_) => {}
                None => self.report(line, fault, count, &items),
            }
        }
        self.rank_findings();
        self.warnings = part.warnings;
    }

    /// Puts causes before their effects, and drops each finding that a graver one already covers.
    pub fn rank_findings(&mut self) {
        sort_by_key(&mut self.findings, |finding| finding.fault.category());
        let ranked = self.findings.clone();
        self.findings.retain(|finding| !ranked.iter().any(|graver| covers(graver, finding)));
        // An unrolled reduction within a warp races between every two of its lines, for one reason.
        let mut told = Vec::new();
        self.findings.retain(|finding| match &finding.fault {
            Fault::Race(race) if race.cause == Unordered::WithinWarp => {
                let is_first = !told.contains(&race.buffer);
                told.push(race.buffer.clone());
                is_first
            }
            _ => true,
        });
    }
}

fn covers(graver: &Finding, finding: &Finding) -> bool {
    match (&graver.fault, &finding.fault) {
        // An index that leaves the whole array has left its row too.
        (Fault::OutOfBounds { .. }, Fault::BeyondInnerArray { .. }) => graver.line == finding.line,
        // Where the values of a race differ, it is no news that some of them happen to be equal.
        (Fault::Race(graver), Fault::Race(race)) => {
            !graver.same_value && race.same_value && graver.has_same_buffer_and_lines(race)
        }
        _ => false,
    }
}
