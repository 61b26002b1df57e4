//! What a run of a visitor's kernel left: its buffers, what it printed, and its findings.

use ndrange_launch::Ids;
use ndrange_source::Line;
use ndrange_values::Bytes;
use serde::{Deserialize, Serialize};

use crate::finding::{Fault, Finding};

const MAX_FINDINGS: usize = 50;
const ITEMS_NAMED: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct KernelRun {
    /// For each parameter, its buffer afterwards.
    pub buffers: Vec<Option<Bytes>>,
    pub printed: String,
    pub findings: Vec<Finding>,
    /// Whether further findings were left out of the list.
    pub has_more_findings: bool,
}

impl KernelRun {
    /// Folds a fault into an earlier one that it repeats.
    pub fn report(&mut self, line: Line, fault: Fault, count: u64, items: &[Ids]) {
        let place = self.findings.iter().position(|known| known.line == line && known.fault.repeats(&fault));
        let place = place.unwrap_or(self.findings.len());
        if place == self.findings.len() && place < MAX_FINDINGS {
            self.findings.push(Finding { line, fault: fault.clone(), count: 0, items: Vec::new() });
        }
        let Some(known) = self.findings.get_mut(place) else { return self.has_more_findings = true };
        known.count += count;
        // The remedy for the hardest case mends the others too.
        if matches!((&known.fault, &fault), (Fault::Race(old), Fault::Race(new)) if (new.cause, new.loses_a_write()) > (old.cause, old.loses_a_write()))
        {
            known.fault = fault;
            known.items.retain(|item| !items.contains(item));
            known.items.splice(..0, items.iter().copied());
            known.items.truncate(ITEMS_NAMED);
        }
        for item in items {
            if known.items.len() < ITEMS_NAMED && !known.items.contains(item) {
                known.items.push(*item);
            }
        }
    }

    /// Puts causes before their effects. Where the values of a race differ, that some happen to be equal is no news.
    pub fn rank_findings(&mut self) {
        self.findings.sort_by_key(|finding| finding.fault.category());
        let strays = Vec::from_iter(
            self.findings
                .iter()
                .filter(|found| matches!(found.fault, Fault::OutOfBounds { .. }))
                .map(|found| found.line),
        );
        self.findings
            .retain(|found| !matches!(found.fault, Fault::BeyondInnerArray { .. }) || !strays.contains(&found.line));
        let race = |finding: &Finding| match &finding.fault {
            Fault::Race(race) => Some((race.same_value, (race.buffer.clone(), race.lines()))),
            _ => None,
        };
        let grave: Vec<_> =
            self.findings.iter().filter_map(race).filter(|(mild, _)| !mild).map(|(_, place)| place).collect();
        self.findings.retain(|finding| !race(finding).is_some_and(|(mild, place)| mild && grave.contains(&place)));
    }
}
