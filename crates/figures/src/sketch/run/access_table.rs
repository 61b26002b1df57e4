//! Which work-items take part in each access and barrier of one launch, and which of them share an element.

use std::collections::{BTreeMap, BTreeSet};

use ndrange_findings::{Fault, Finding, ItemEvent, Journal, JournalItem, Race, Verb};
use ndrange_launch::Ids;
use ndrange_protocol::Subject;
use ndrange_source::Line;

use super::simulation::Turn;

/// More would hide each other.
const MOST_LINKS: usize = 600;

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
    /// For each item that takes part, the indices that it touches.
    pub items: BTreeMap<usize, BTreeSet<u32>>,
    /// The items that a finding is about.
    pub wrong: BTreeSet<usize>,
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
fn rows_of(subject: &Subject, journal: &Journal, is_sequence: bool) -> Vec<Row> {
    let written =
        BTreeSet::from_iter(journal.accesses().filter(|access| access.3 != Verb::Reads).map(|access| access.1));
    let is_drawn = |region: usize| {
        let is_named = subject.covers_buffer(&journal.regions[region].name);
        is_named && (written.contains(&region) || is_sequence || !subject.buffers.is_empty())
    };
    let mut entries = Vec::from_iter(&journal.entries);
    entries.sort_by_key(|entry| (entry.phase, entry.event == ItemEvent::Barrier, entry.instruction));
    let mut rows = Vec::<Row>::new();
    for entry in entries {
        let (action, index) = match entry.event {
            ItemEvent::Access { region, index, verb } if is_drawn(region) => (Action::Access { region, verb }, index),
            ItemEvent::Branch { holds: true } => (Action::Test, 0),
            ItemEvent::Barrier => (Action::Barrier, 0),
            _ => continue,
        };
        let is_same = |row: &Row| (row.phase, row.line, row.action) == (entry.phase, entry.line, action);
        let position = rows.iter().rposition(is_same).unwrap_or(rows.len());
        if position == rows.len() {
            rows.push(Row {
                phase: entry.phase,
                line: entry.line,
                action,
                items: BTreeMap::new(),
                wrong: BTreeSet::new(),
            });
        }
        rows[position].items.entry(entry.item).or_default().insert(index);
    }
    // The accesses on a test's line show whom it held for.
    let with_accesses = BTreeSet::from_iter(journal.accesses().map(|(entry, ..)| entry.line));
    let says_something = |row: &Row| row.items.len() < journal.items.len() && !with_accesses.contains(&row.line);
    rows.retain(|row| row.action != Action::Test || says_something(row));
    rows
}

impl<'a> Table<'a> {
    pub fn new(subject: &Subject, turn: &'a Turn) -> Self {
        Self { turn, rows: rows_of(subject, &turn.journal, turn.report.sequence.is_some()), links: Vec::new() }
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
        let mut racing = BTreeSet::new();
        for (&one, indices) in &self.rows[upper].items {
            for (&other, other_indices) in &self.rows[lower].items {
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
            self.rows[row].wrong.insert(item);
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
        if matches!(finding.fault, Fault::Race(_)) && self.rows.iter().any(|row| !row.wrong.is_empty()) {
            return;
        }
        let items = &self.turn.journal.items;
        let wrong = (0..items.len()).filter(|&item| finding.items.contains(&items[item].id)).collect();
        let is_missed = |row: &&mut Row| {
            let misses = |id: &Ids| row.items.keys().all(|&item| items[item].id != *id);
            row.action == Action::Barrier && row.line == finding.line && finding.items.iter().any(misses)
        };
        match self.rows.iter_mut().find(is_missed) {
            Some(barrier) => barrier.wrong = wrong,
            None => {
                self.rows.push(Row {
                    phase: 0,
                    line: finding.line,
                    action: Action::Bug,
                    items: BTreeMap::new(),
                    wrong,
                });
            }
        }
    }
}
