//! Records what one work-item, its subgroup and its group did, and who touched one element.
//!
//! A simulation always goes the same way, so a new selection is answered by running it again.

use ndrange_compiler::types::Space;
use ndrange_launch::{Ids, Range, linear, per_axis, unlinear, volume};
use ndrange_trace::{MODELLED_SUBGROUP_WIDTH as WIDTH, Verb};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::bytecode::{Code, Home, Op, Value};
use crate::describe;
use crate::memory::{Access, Memory};
use crate::runner::Runner;

const MAX_TOUCHES: usize = 4096;
const MAX_MOMENTS: usize = 4096;
const MAX_LOCAL_WRITES: usize = 100_000;
/// Of each instruction, for the lanes' view.
const MAX_TURNS: u32 = 16;

#[derive(Clone, Default, Deserialize)]
pub struct Focus {
    /// A global ID.
    pub item: Ids,
    /// A buffer's name, and an index. Of local memory, the item's group's copy is meant.
    pub element: Option<(String, u32)>,
}

/// A buffer, or local memory.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Region {
    pub name: String,
    pub is_local: bool,
    pub length: u32,
    pub element_bytes: u32,
    /// How often each element was written, up to 255. Empty if none was.
    #[serde(skip)]
    pub writes: Vec<u8>,
    /// The lanes of a vector and the members of a struct are counted apart, so that writing each once counts as once.
    #[serde(skip)]
    parts: u32,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub struct Touch {
    pub item: Ids,
    pub region: usize,
    pub index: u32,
    pub line: u32,
    pub verb: &'static str,
}

/// What each lane of the subgroup did the nth time that it came to one instruction.
#[derive(PartialEq, Serialize)]
pub struct Row {
    pub line: u32,
    pub turn: u32,
    /// The region and the verb of an access; `None` for a branch.
    pub access: Option<(usize, &'static str)>,
    /// An index; or 1 where the condition held, and 0 where not.
    pub lanes: Vec<Option<u32>>,
}

/// The selected item as it comes to a line, or its whole group at a barrier or the end.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Moment {
    pub line: u32,
    pub stop: &'static str,
    pub variables: Vec<(String, String)>,
    /// How many of the writes to local memory have happened.
    pub local_writes: usize,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Inspection {
    pub regions: Vec<Region>,
    pub by_item: Vec<Touch>,
    pub of_element: Vec<Touch>,
    pub subgroup: Vec<Ids>,
    pub rows: Vec<Row>,
    pub moments: Vec<Moment>,
    /// In the item's group: the region, the index and the new value.
    pub local_writes: Vec<(usize, u32, String)>,
    /// The lists that reached their limit.
    pub cut: Vec<&'static str>,
}

pub struct Inspector {
    found: Inspection,
    /// By object.
    regions: Vec<Option<usize>>,
    element: Option<(usize, u32)>,
    /// The indices of the item and of its group's first.
    item: u32,
    leader: u32,
    subgroup: u32,
    in_group: bool,
    turns: FxHashMap<(usize, usize), u32>,
    rows: FxHashMap<(usize, u32), usize>,
    last_line: u32,
    /// Whether the last moment waits for the rest of the group.
    waiting: bool,
}

/// Says whether there was room.
fn push<T>(
    list: &mut Vec<T>,
    limit: usize,
    name: &'static str,
    cut: &mut Vec<&'static str>,
    entry: impl FnOnce() -> T,
) -> bool {
    let fits = list.len() < limit;
    list.extend(fits.then(entry));
    cut.extend((!fits && !cut.contains(&name)).then_some(name));
    fits
}

impl Inspector {
    /// `None` if the launch has no such item.
    pub fn new(focus: &Focus, range: &Range, memory: &Memory) -> Option<Self> {
        let position = range.position_of_id(focus.item.map(u64::from))?;
        let (corner, shape) = range.group_around(position);
        let subgroup = linear(per_axis(|axis| position[axis] - corner[axis]), shape) / WIDTH;
        let member = |index| range.id_at(per_axis(|axis| corner[axis] + unlinear(index, shape)[axis]));
        let members = (subgroup * WIDTH..volume(shape)).take(WIDTH as usize).map(member).collect();
        let mut found = Inspection { subgroup: members, ..Inspection::default() };
        let regions = memory.objects().map(|object| {
            let is_shown = object.space != Space::Private && !object.name.is_empty();
            let part_bytes = object.element.number().map_or(1, |(scalar, _)| scalar.size());
            found.regions.extend(is_shown.then(|| Region {
                name: object.name.to_string(),
                is_local: object.space == Space::Local,
                length: object.length(),
                element_bytes: object.element_bytes,
                writes: Vec::new(),
                parts: object.element_bytes / part_bytes,
            }));
            is_shown.then(|| found.regions.len() - 1)
        });
        let regions = regions.collect();
        let named = |(name, index): &(String, u32)| {
            Some((found.regions.iter().position(|region| region.name == *name)?, *index))
        };
        Some(Self {
            element: focus.element.as_ref().and_then(named),
            item: range.index_of(position)?,
            leader: range.index_of(corner)?,
            found,
            regions,
            subgroup,
            in_group: false,
            turns: FxHashMap::default(),
            rows: FxHashMap::default(),
            last_line: 0,
            waiting: false,
        })
    }

    pub fn follows(&self, runner: &Runner) -> bool {
        runner.index == self.item
    }

    pub fn start_group(&mut self, leader: u32) {
        self.in_group = leader == self.leader;
    }

    /// The whole group has come to a barrier, or to its end.
    pub fn gather(&mut self) {
        if let Some(moment) = self.found.moments.last_mut().filter(|_| std::mem::take(&mut self.waiting)) {
            moment.local_writes = self.found.local_writes.len();
        }
    }

    pub fn access(&mut self, access: &Access, line: u32, runner: &Runner, memory: &Memory) {
        let is_local = access.space == Space::Local;
        let Some(number) =
            self.regions[access.object].filter(|_| runner.index != u32::MAX && (self.in_group || !is_local))
        else {
            return;
        };
        let (is_followed, Inspection { regions, by_item, of_element, local_writes, cut, .. }) =
            (self.follows(runner), &mut self.found);
        let region = &mut regions[number];
        let covered = |bytes: u32| access.offset / bytes..(access.offset + access.bytes).div_ceil(bytes);
        if access.verb != Verb::Reads {
            region.writes.resize((region.length * region.parts) as usize, 0);
            for part in covered(region.element_bytes / region.parts) {
                region.writes.get_mut(part as usize).into_iter().for_each(|count| *count = count.saturating_add(1));
            }
        }
        for index in covered(region.element_bytes) {
            let touch = Touch { item: runner.global_id, region: number, index, line, verb: access.verb.word() };
            // The lanes of a vector come one by one.
            let is_new = |list: &[Touch]| region.parts == 1 || list.last() != Some(&touch);
            if is_followed && is_new(by_item) {
                push(by_item, MAX_TOUCHES, "byItem", cut, || touch);
            }
            if self.element == Some((number, index)) && is_new(of_element) {
                push(of_element, MAX_TOUCHES, "ofElement", cut, || touch);
            }
            if is_local && access.verb != Verb::Reads {
                let pointer = (access.object as u64) << 32 | u64::from(index * region.element_bytes);
                let entry = || (number, index, describe::in_memory(&memory.object(access).element, pointer, memory));
                push(local_writes, MAX_LOCAL_WRITES, "localWrites", cut, entry);
            }
        }
        let index = access.offset / region.element_bytes;
        self.fill_lane(access.site, line, Some((number, access.verb.word())), index, runner);
    }

    pub fn branch(&mut self, site: usize, line: u32, holds: bool, runner: &Runner) {
        self.fill_lane(site, line, None, holds.into(), runner);
    }

    fn fill_lane(
        &mut self,
        site: usize,
        line: u32,
        access: Option<(usize, &'static str)>,
        value: u32,
        runner: &Runner,
    ) {
        if !self.in_group || runner.ids.local_index / WIDTH != self.subgroup {
            return;
        }
        // A copy both reads and writes at one instruction.
        let site = 2 * site + usize::from(access.is_some_and(|(_, verb)| verb == Verb::Reads.word()));
        let (lane, rows) = ((runner.ids.local_index % WIDTH) as usize, &mut self.found.rows);
        let turn = *self.turns.entry((site, lane)).and_modify(|turn| *turn += 1).or_default();
        if turn < MAX_TURNS && rows.len() < MAX_TOUCHES {
            let row = *self.rows.entry((site, turn)).or_insert_with(|| {
                rows.push(Row { line, turn, access, lanes: vec![None; self.found.subgroup.len()] });
                rows.len() - 1
            });
            // One instruction may reach several objects, and a row has room for one.
            rows[row].lanes[lane] = Some(value).filter(|_| rows[row].access == access);
        }
    }

    pub fn moment(&mut self, code: &Code, site: usize, registers: &[Value], memory: &Memory) {
        let (line, stop, limit) = match code.ops[site] {
            Op::Line { new_turn: true } => return self.last_line = 0,
            Op::Line { .. } if code.lines[site] == self.last_line => return,
            Op::Line { .. } => (code.lines[site], "line", MAX_MOMENTS / 2),
            Op::Barrier { .. } => (code.lines[site], "barrier", MAX_MOMENTS),
            _ => (self.last_line, "end", MAX_MOMENTS + 1),
        };
        self.last_line = line;
        let variables = || {
            let visible =
                code.variables.iter().filter(|variable| (variable.lines[0]..=variable.lines[1]).contains(&line));
            let declared = visible.filter(|variable| {
                stop != "line" || variable.lines[0] < line || variable.is_parameter || variable.is_set(registers)
            });
            let described = declared.map(|variable| {
                let text = match &variable.home {
                    Home::Memory(pointer) => {
                        describe::in_memory(&variable.ty, registers[*pointer as usize].bits, memory)
                    }
                    Home::Registers(lanes) => describe::in_registers(
                        &variable.ty,
                        &Vec::from_iter(lanes.iter().map(|&lane| registers[lane as usize])),
                        memory,
                    ),
                };
                (variable.name.to_string(), text)
            });
            // A buffer's own pointer says nothing.
            described.filter(|(name, text)| *text != format!("&{name}[0]")).take(48).collect()
        };
        let Inspection { moments, local_writes, cut, .. } = &mut self.found;
        let moment = || Moment { line, stop, variables: variables(), local_writes: local_writes.len() };
        self.waiting = push(moments, limit, "moments", cut, moment) && stop != "line";
    }

    pub fn finish(mut self) -> Inspection {
        for region in &mut self.found.regions {
            let most = |parts: &[u8]| parts.iter().copied().max().unwrap_or(0);
            region.writes = region.writes.chunks(region.parts as usize).map(most).collect();
        }
        self.found.rows.dedup();
        self.found
    }
}
