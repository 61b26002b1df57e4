//! Which work-items take part in each access and barrier of one launch, and which of them share an element.

use std::collections::BTreeSet;

use ndrange_findings::{Entry, Fault, Finding, ItemEvent, Journal, JournalItem, Race, Verb};
use ndrange_protocol::Subject;
use ndrange_source::Line;

use super::simulation::Turn;

/// More would hide each other.
const MOST_LINKS: usize = 600;
/// Before those that say nothing are dropped.
const MOST_ROWS: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Access {
        region: usize,
        verb: Verb,
    },
    /// A test that holds for some items only.
    Test,
    Barrier,
    /// What a finding names, where no other row shows it.
    Bug,
}

pub struct Row {
    pub phase: u32,
    pub line: Line,
    pub action: Action,
    /// Where it lies within its phase.
    order: usize,
    /// For each item, the indices that it touches. It has none if it takes no part, and one unless it is an access.
    pub indices: Vec<BTreeSet<u32>>,
    /// For each item, whether a finding is about it.
    pub wrong: Vec<bool>,
}

impl Row {
    fn new(journal: &Journal, phase: u32, line: Line, action: Action, order: usize) -> Self {
        let items = journal.items.len();
        let indices = (0..items).map(|_| BTreeSet::new()).collect();
        Self { phase, line, action, order, indices, wrong: vec![false; items] }
    }

    /// Those that take part, with their indices.
    pub fn items(&self) -> impl Iterator<Item = (usize, &BTreeSet<u32>)> {
        self.indices.iter().enumerate().filter(|(_, indices)| !indices.is_empty())
    }
}

/// From a write to another item's access of the same element. Each end is a row and an item.
pub struct Link {
    pub ends: [(usize, usize); 2],
    pub is_race: bool,
}

/// The rows of one launch.
pub struct Table<'a> {
    pub turn: &'a Turn,
    pub rows: Vec<Row>,
    pub links: Vec<Link>,
}

/// In the order of the code, within each phase. Reads of what no item writes cannot race, and are left out.
fn rows_of(subject: &Subject, journal: &Journal, is_sequence: bool) -> Result<Vec<Row>, String> {
    let mut is_drawn = vec![false; journal.regions.len()];
    let mut lines_with_accesses = Vec::new();
    for (entry, region, _, verb) in journal.accesses() {
        let may_matter = verb != Verb::Reads || is_sequence || !subject.buffers.is_empty();
        is_drawn[region] |= may_matter && subject.covers_buffer(&journal.regions[region].name);
        if !lines_with_accesses.contains(&entry.line) {
            lines_with_accesses.push(entry.line);
        }
    }
    let mut rows = Vec::<Row>::new();
    for &Entry { item, phase, line, instruction, event } in &journal.entries {
        let (action, index, order) = match event {
            ItemEvent::Access { region, index, verb } if is_drawn[region] => {
                (Action::Access { region, verb }, index, instruction)
            }
            // The accesses on a test's line show whom it held for.
            ItemEvent::Branch { holds: true } if !lines_with_accesses.contains(&line) => (Action::Test, 0, instruction),
            ItemEvent::Barrier => (Action::Barrier, 0, usize::MAX),
            _ => continue,
        };
        let known = rows.iter().position(|row| (row.phase, row.line, row.action) == (phase, line, action));
        let position = known.unwrap_or_else(|| rows.partition_point(|row| (row.phase, row.order) <= (phase, order)));
        if known.is_none() {
            if rows.len() == MOST_ROWS {
                return Err(format!("It would have more than {MOST_ROWS} rows."));
            }
            rows.insert(position, Row::new(journal, phase, line, action, order));
        }
        rows[position].indices[item].insert(index);
    }
    rows.retain(|row| row.action != Action::Test || row.items().count() < journal.items.len());
    Ok(rows)
}

impl<'a> Table<'a> {
    pub fn new(subject: &Subject, turn: &'a Turn) -> Result<Self, String> {
        Ok(Self { turn, rows: rows_of(subject, &turn.journal, turn.report.sequence.is_some())?, links: Vec::new() })
    }

    /// Whether the checks found this race, or another between the same two lines that nothing orders either.
    fn is_race(&self, race: &Race, region: usize, ends: [(usize, usize); 2]) -> bool {
        let journal = &self.turn.journal;
        let [one, other] = ends.map(|(row, item)| (&self.rows[row], journal.items[item]));
        let is_between = |first: (&Row, JournalItem), second: (&Row, JournalItem)| {
            let is_unordered = first.1.group != second.1.group || first.0.phase == second.0.phase;
            let is_named = first.1.id == race.earlier.item && second.1.id == race.later.item;
            first.0.line == race.earlier.line && second.0.line == race.later.line && (is_unordered || is_named)
        };
        *race.buffer == journal.regions[region].name && (is_between(one, other) || is_between(other, one))
    }

    fn link_rows(&mut self, upper: usize, lower: usize, races: &[&Race]) {
        let journal = &self.turn.journal;
        let Action::Access { region, verb } = self.rows[upper].action else { return };
        let Action::Access { region: lower_region, verb: lower_verb } = self.rows[lower].action else { return };
        if region != lower_region || (verb == lower_verb && verb != Verb::Writes) {
            return;
        }
        let mut racing = Vec::new();
        for (one, indices) in self.rows[upper].items() {
            for (other, other_indices) in self.rows[lower].items() {
                let is_one_group = journal.items[one].group == journal.items[other].group;
                let shares_memory = is_one_group || !journal.regions[region].is_local;
                if one == other || !shares_memory || indices.is_disjoint(other_indices) {
                    continue;
                }
                let ends = [(upper, one), (lower, other)];
                let is_race = races.iter().any(|race| self.is_race(race, region, ends));
                if is_race {
                    racing.extend(ends);
                }
                if upper < lower && self.links.len() < MOST_LINKS {
                    self.links.push(Link { ends, is_race });
                }
            }
        }
        for (row, item) in racing {
            self.rows[row].wrong[item] = true;
        }
    }

    /// Joins the accesses that share an element, and marks the races and the first of this launch's findings.
    pub fn mark(&mut self, findings: &[&Finding]) {
        let mut races = Vec::new();
        for finding in findings {
            if let Fault::Race(race) = &finding.fault {
                races.push(race);
            }
        }
        for lower in 0..self.rows.len() {
            for upper in 0..=lower {
                self.link_rows(upper, lower, &races);
            }
        }
        let Some(finding) = findings.first() else { return };
        if matches!(finding.fault, Fault::Race(_)) && self.rows.iter().any(|row| row.wrong.contains(&true)) {
            return;
        }
        let journal = &self.turn.journal;
        let wrong = Vec::from_iter(journal.items.iter().map(|item| finding.items.contains(&item.id)));
        let is_missed = |row: &&mut Row| {
            let is_absent = |(is_wrong, indices): (&bool, &BTreeSet<u32>)| *is_wrong && indices.is_empty();
            row.action == Action::Barrier && row.line == finding.line && wrong.iter().zip(&row.indices).any(is_absent)
        };
        match self.rows.iter_mut().find(is_missed) {
            Some(barrier) => barrier.wrong = wrong,
            None => self.rows.push(Row { wrong, ..Row::new(journal, 0, finding.line, Action::Bug, 0) }),
        }
    }
}
