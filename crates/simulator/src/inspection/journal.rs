//! Writes down what each work-item of some groups does.

use std::ops::ControlFlow;

use ndrange_findings::{Entry, ItemEvent, Journal, JournalItem};
use ndrange_launch::{Ids, Range, per_axis, unlinear, volume};

use super::event::{Event, Observer};
use super::inspector::regions_of;
use crate::bytecode::{Code, Op, Site};
use crate::object::Object;

/// That is about 20 MiB in a browser.
const MAX_ENTRIES: usize = 500_000;

pub struct JournalWriter<'a> {
    code: &'a Code,
    range: &'a Range,
    /// The global IDs of items whose groups are wanted. If there are none, all groups are.
    wanted: &'a [Ids],
    journal: Journal,
    /// By object.
    region_indices: Vec<Option<usize>>,
    /// Where the present group starts among the journal's items, if it is wanted.
    group_start: Option<usize>,
    local_index: u32,
    phase: u32,
}

impl<'a> JournalWriter<'a> {
    pub fn new(code: &'a Code, range: &'a Range, objects: &[Object], wanted: &'a [Ids]) -> Self {
        let (regions, region_indices) = regions_of(objects);
        let journal = Journal { regions, ..Journal::default() };
        Self { code, range, wanted, journal, region_indices, group_start: None, local_index: 0, phase: 0 }
    }

    /// `None` if there was too much to write down.
    pub fn finish(self) -> Option<Journal> {
        (self.journal.entries.len() < MAX_ENTRIES).then_some(self.journal)
    }

    fn start_group(&mut self, first_item: u32) {
        self.group_start = None;
        self.phase = 0;
        let Some(position) = self.range.position_of(first_item) else { return };
        let (corner, shape) = self.range.group_around(position);
        let group = self.journal.items.last().map_or(0, |last| last.group + 1);
        let mut items = Vec::new();
        for local_index in 0..volume(shape) {
            let local_id = unlinear(local_index, shape);
            let position = per_axis(|axis| corner[axis] + local_id[axis]);
            items.push(JournalItem {
                id: self.range.id_at(position),
                group,
                is_padding: self.range.is_padding(position),
            });
        }
        if self.wanted.is_empty() || items.iter().any(|item| self.wanted.contains(&item.id)) {
            self.group_start = Some(self.journal.items.len());
            self.journal.items.extend(items);
        }
    }

    fn write(&mut self, site: Site, event: ItemEvent) {
        let Some(group_start) = self.group_start else { return };
        let item = group_start + self.local_index as usize;
        self.journal.entries.push(Entry {
            item,
            phase: self.phase,
            line: self.code.lines[site],
            instruction: site,
            event,
        });
    }
}

impl Observer for JournalWriter<'_> {
    fn follows_group(&self) -> bool {
        self.group_start.is_some()
    }

    fn follows_item(&self) -> bool {
        self.group_start.is_some()
    }

    fn observe(&mut self, event: Event) -> ControlFlow<()> {
        match event {
            Event::GroupStarts { first_item } => self.start_group(first_item),
            Event::GroupGathers => self.phase += 1,
            Event::Runs(item) => self.local_index = item.local_index,
            Event::Access(access) => {
                if let Some(region) = self.region_indices[access.operation.object] {
                    for index in access.covered(self.journal.regions[region].element_bytes) {
                        self.write(
                            access.operation.site,
                            ItemEvent::Access { region, index, verb: access.operation.verb },
                        );
                    }
                }
            }
            Event::Branch { site, holds } => self.write(site, ItemEvent::Branch { holds }),
            Event::Moment { site } if matches!(self.code.ops[site], Op::Barrier { .. }) => {
                self.write(site, ItemEvent::Barrier);
            }
            Event::Moment { .. } | Event::Variable { .. } | Event::Written(_) | Event::LocalWrite { .. } => {}
        }
        if self.journal.entries.len() < MAX_ENTRIES { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}
