//! The bytes of one object, and which of them were never set.

use std::ops::Range;

use ndrange_compiler::types::{Space, Type};
use ndrange_values::Bytes;
use rustc_hash::FxHashMap;

use crate::lanes::{Mask, Row};
use crate::object::Object;
use crate::value::{Unset, Value};

/// Local and private memory start as this, not as the zeros that would hide a missing initialization.
pub const POISON: u8 = 0xcd;
/// So many bytes are saved at a time for `undo`, or fetched at a time from a buffer that is not copied whole.
const PAGE_BYTES: usize = 4096;

/// The states of a byte of local or private memory. Each but the first has one bit set.
const SET: u8 = 0;
const NEVER_WRITTEN: u8 = 1;
const WRITTEN_WITH_UNSET: u8 = 2;

pub struct Allocation {
    pub object: Object,
    /// A private object has one copy for each slot, this far apart. For any other, it is 0.
    stride: usize,
    pub bytes: Vec<u8>,
    /// By byte. It is empty for memory that the host sets.
    states: Vec<u8>,
    /// How many of those are not `SET`.
    unset_count: usize,
    /// Where each byte that is `WRITTEN_WITH_UNSET` stems from. It is empty until there is one.
    marks: Vec<Unset>,
    /// What the pages that were written held at the start.
    saved_pages: FxHashMap<usize, Vec<u8>>,
    /// If there is one, `bytes` has only the pages of it that were touched.
    source: Option<Bytes>,
    /// For each page of that, where it ends among `bytes`, or 0 if it is not there.
    page_ends: Vec<u32>,
}

/// What an object holds at the start.
pub enum Contents {
    Unset,
    Whole(Vec<u8>),
    /// For a run of a few groups, which would take less time than to copy a large buffer.
    OnDemand(Bytes),
}

#[inline(always)]
fn read<const BYTES: usize>(bytes: &[u8], position: usize) -> u64 {
    let mut widened = [0; 8];
    widened[..BYTES].copy_from_slice(&bytes[position..position + BYTES]);
    u64::from_le_bytes(widened)
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

impl Allocation {
    pub fn new(object: Object, contents: Contents, copies: usize) -> Self {
        let total_bytes = object.bytes as usize * copies;
        let is_tracked = matches!(object.space, Space::Private | Space::Local);
        let (bytes, source) = match contents {
            Contents::Unset => (vec![POISON; total_bytes], None),
            Contents::Whole(bytes) => (bytes, None),
            Contents::OnDemand(source) => (Vec::new(), Some(source)),
        };
        Self {
            stride: if object.space == Space::Private { object.bytes as usize } else { 0 },
            bytes,
            states: vec![SET; if is_tracked { total_bytes } else { 0 }],
            unset_count: 0,
            marks: Vec::new(),
            saved_pages: FxHashMap::default(),
            page_ends: vec![0; if source.is_some() { total_bytes.div_ceil(PAGE_BYTES) } else { 0 }],
            source,
            object,
        }
    }

    /// Where an offset lies among its bytes, for the work-item in this slot. Its page must have been fetched.
    #[inline(always)]
    pub fn position(&self, slot: usize, offset: u32) -> usize {
        match self.page_ends.get(offset as usize / PAGE_BYTES) {
            None => self.stride * slot + offset as usize,
            Some(&end) => end as usize - PAGE_BYTES + offset as usize % PAGE_BYTES,
        }
    }

    #[inline(always)]
    pub fn is_on_demand(&self) -> bool {
        self.source.is_some()
    }

    /// Makes so many bytes at this offset ready to be accessed.
    pub fn fetch(&mut self, offset: u32, bytes: u32) {
        let Some(source) = &self.source else { return };
        let page = offset as usize / PAGE_BYTES;
        if offset as usize % PAGE_BYTES + bytes as usize > PAGE_BYTES {
            self.fetch_all();
        } else if self.page_ends.get(page) == Some(&0) {
            let start = page * PAGE_BYTES;
            self.bytes.extend(source.slice(start..source.len().min(start + PAGE_BYTES)).to_vec());
            self.bytes.resize(self.bytes.len().next_multiple_of(PAGE_BYTES), 0);
            self.page_ends[page] = self.bytes.len() as u32;
        }
    }

    /// An access that lies across two pages needs them side by side.
    fn fetch_all(&mut self) {
        let Some(source) = self.source.take() else { return };
        let mut whole = source.to_vec();
        for (page, end) in whole.chunks_mut(PAGE_BYTES).zip(std::mem::take(&mut self.page_ends)) {
            if let Some(start) = (end as usize).checked_sub(PAGE_BYTES) {
                page.copy_from_slice(&self.bytes[start..start + page.len()]);
            }
        }
        self.bytes = whole;
    }

    /// As `load`, for bytes that may not have been fetched.
    pub fn peek(&self, slot: usize, offset: u32, bytes: u32) -> Value {
        match &self.source {
            Some(source) if self.page_ends[offset as usize / PAGE_BYTES] == 0 => {
                let held = source.slice(offset as usize..(offset + bytes) as usize).to_vec();
                Value::new(little_endian(&held))
            }
            _ => self.load(self.position(slot, offset), bytes),
        }
    }

    /// Fills one copy with zeros, or else makes it unset.
    pub fn reset(&mut self, slot: usize, zeros: bool) {
        let start = self.position(slot, 0);
        let span = start..start + self.object.bytes as usize;
        self.bytes[span.clone()].fill(if zeros { 0 } else { POISON });
        self.set_states(span, if zeros { SET } else { NEVER_WRITTEN });
    }

    /// Turns each lane's offset into its `position`. `first_slot` is that of lane 0, and `slot_mask` as `Machine` has it.
    #[inline(always)]
    pub fn place(&self, positions: &mut Row<u32>, lanes: Mask, first_slot: u32, slot_mask: u32) {
        if self.is_on_demand() {
            for lane in lanes {
                positions[lane] = self.position(0, positions[lane]) as u32;
            }
        } else if self.stride != 0 {
            let stride = self.stride as u32;
            lanes.visit(|lane| positions[lane] += stride * ((first_slot + lane as u32) & slot_mask));
        }
    }

    /// Hands `take` each lane and its bits, which are not yet extended by their sign.
    #[inline(always)]
    pub fn gather<const BYTES: usize>(&self, positions: &Row<u32>, lanes: Mask, mut take: impl FnMut(usize, u64)) {
        let bytes = &self.bytes[..];
        lanes.visit(|lane| take(lane, read::<BYTES>(bytes, positions[lane] as usize)));
    }

    /// Whether so many bytes are set at each lane's position.
    #[inline(always)]
    pub fn are_set<const BYTES: usize>(&self, positions: &Row<u32>, lanes: Mask) -> bool {
        let mut states = 0;
        if self.unset_count != 0 {
            lanes.visit(|lane| states |= read::<BYTES>(&self.states, positions[lane] as usize));
        }
        states == u64::from(SET)
    }

    /// Writes each lane's value, which is set, and notes whether that changed the bytes.
    #[inline(always)]
    pub fn scatter<const BYTES: usize>(
        &mut self,
        positions: &Row<u32>,
        lanes: Mask,
        changed: &mut Row<bool>,
        mut value_of: impl FnMut(usize, u64) -> u64,
    ) {
        let bytes = &mut self.bytes[..];
        lanes.visit(|lane| {
            let position = positions[lane] as usize;
            let old = read::<BYTES>(bytes, position);
            let new = value_of(lane, old) & (u64::MAX >> (64 - 8 * BYTES));
            bytes[position..position + BYTES].copy_from_slice(&new.to_le_bytes()[..BYTES]);
            changed[lane] = old != new;
        });
        if self.unset_count != 0 {
            for lane in lanes {
                let position = positions[lane] as usize;
                let states = read::<BYTES>(&self.states, position);
                self.unset_count -= states.count_ones() as usize;
                self.states[position..position + BYTES].copy_from_slice(&[SET; BYTES]);
            }
        }
    }

    fn set_states(&mut self, span: Range<usize>, state: u8) {
        let Some(states) = self.states.get_mut(span) else { return };
        self.unset_count -= states.iter().map(|&old| usize::from(old != SET)).sum::<usize>();
        self.unset_count += if state == SET { 0 } else { states.len() };
        states.fill(state);
    }

    /// One scalar. Its bits are not yet extended by their sign.
    pub fn load(&self, position: usize, bytes: u32) -> Value {
        let span = position..position + bytes as usize;
        Value { bits: little_endian(&self.bytes[span.clone()]), unset: self.unset_in(span) }
    }

    /// Says whether the bytes changed.
    pub fn store(&mut self, position: usize, bytes: u32, value: Value) -> bool {
        let changed = self.write_all(position, &value.bits.to_le_bytes()[..bytes as usize]);
        if !value.is_set() {
            self.mark(position..position + bytes as usize, value.unset);
        }
        changed
    }

    /// Notes that these bytes were written with a value that is not set.
    pub fn mark(&mut self, span: Range<usize>, unset: Unset) {
        if self.states.is_empty() {
            return;
        }
        self.set_states(span.clone(), WRITTEN_WITH_UNSET);
        self.marks.resize(self.states.len(), Unset::NONE);
        self.marks[span].fill(unset);
    }

    pub fn has_unset_bytes(&self) -> bool {
        self.unset_count != 0
    }

    #[inline(always)]
    pub fn is_all_set(&self, span: Range<usize>) -> bool {
        self.states.get(span).is_none_or(|states| states.iter().fold(SET, |all, state| all | state) == SET)
    }

    #[inline(always)]
    pub fn unset_in(&self, span: Range<usize>) -> Unset {
        if self.is_all_set(span.clone()) { Unset::NONE } else { self.greatest_mark(span) }
    }

    #[cold]
    fn greatest_mark(&self, span: Range<usize>) -> Unset {
        span.map(|position| self.mark_at(position)).max().unwrap_or_default()
    }

    pub fn mark_at(&self, position: usize) -> Unset {
        match self.states[position] {
            SET => Unset::NONE,
            WRITTEN_WITH_UNSET => self.marks[position],
            _ => {
                let Object { bytes, element_bytes, origin, .. } = self.object;
                Unset::new(origin, position % bytes as usize / element_bytes as usize)
            }
        }
    }

    /// Writes bytes that are all set, and says whether any changed.
    pub fn write_all(&mut self, position: usize, new: &[u8]) -> bool {
        let span = position..position + new.len();
        let changed = self.bytes[span.clone()] != *new;
        self.bytes[span.clone()].copy_from_slice(new);
        self.set_states(span, SET);
        changed
    }

    /// The mark of a part that was never set, in a value of this type. Padding need not be set.
    pub fn unset_member(&self, position: usize, ty: &Type) -> Unset {
        let mark = match ty {
            Type::Array(element, length) => {
                (0..*length).map(|index| self.unset_member(position + (index * element.size()) as usize, element)).max()
            }
            Type::Record(record) => {
                let members = record.members().iter();
                let marks = members.map(|member| self.unset_member(position + member.offset as usize, &member.ty));
                // A union is set if any one of its members is.
                if record.is_union { marks.min() } else { marks.max() }
            }
            // A vector of three has room for a fourth lane, which is padding.
            Type::Number(scalar, lanes) => {
                Some(self.unset_in(position..position + scalar.size() as usize * usize::from(*lanes)))
            }
            _ => Some(self.unset_in(position..position + ty.size() as usize)),
        };
        mark.unwrap_or_default()
    }

    /// Lets `undo` take back writes of so many bytes at these offsets. Call it before they are made.
    #[inline(always)]
    pub fn save(&mut self, offsets: impl Iterator<Item = u32>, bytes: u32) {
        let mut saved = 0..0;
        for offset in offsets {
            let span = offset as usize..(offset + bytes) as usize;
            if span.start < saved.start || span.end > saved.end {
                saved = self.save_pages_of(span);
            }
        }
    }

    /// Gives the bytes of those pages.
    fn save_pages_of(&mut self, span: Range<usize>) -> Range<usize> {
        let pages = span.start / PAGE_BYTES..span.end.div_ceil(PAGE_BYTES);
        for page in pages.clone() {
            let start = page * PAGE_BYTES;
            let end = self.bytes.len().min(start + PAGE_BYTES);
            self.saved_pages.entry(page).or_insert_with(|| self.bytes[start..end].to_vec());
        }
        pages.start * PAGE_BYTES..pages.end * PAGE_BYTES
    }

    pub fn undo(&mut self) {
        for (page, saved) in self.saved_pages.drain() {
            self.bytes[page * PAGE_BYTES..][..saved.len()].copy_from_slice(&saved);
        }
    }
}
