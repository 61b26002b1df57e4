//! Memory as separate objects. A pointer remembers its object, so a stray access never lands in another.

use std::ops::Range;

use ndrange_compiler::types::{Space, Type};
use ndrange_findings::Verb;
use rustc_hash::FxHashMap;

use crate::allocation::{Allocation, Contents};
use crate::bytecode::Site;
use crate::lanes::{Mask, Row};
use crate::limits::{Halt, MAX_GROUP_BYTES};
use crate::object::Object;
use crate::pointer::{self, MAX_OBJECTS};
use crate::value::Value;

/// A pointer that is stored or cast needs an address. Objects start on these boundaries, with such a gap between them.
const SPACING: u32 = 4096;
/// The addresses from here on stand for stored pointers that lie far outside their objects.
const FIRST_STRAY_ADDRESS: u32 = 0xf000_0000;
/// Further ones keep only their object.
const MAX_STRAY_POINTERS: usize = 1 << 20;
const MAX_STRING_BYTES: u32 = 4096;

pub struct Memory {
    /// By the number of the object.
    pub allocations: Vec<Allocation>,
    /// The address of each object.
    addresses: Vec<u32>,
    /// The pointers behind the addresses from `FIRST_STRAY_ADDRESS` on, and the index of each.
    strays: Vec<u64>,
    stray_indices: FxHashMap<u64, u32>,
    /// What one group's registers and variables take.
    group_bytes: u64,
}

/// What an instruction does to one object, for each lane that makes the access.
#[derive(Clone, Copy)]
pub struct Operation {
    pub object: usize,
    pub space: Space,
    pub bytes: u32,
    pub verb: Verb,
    /// The instruction that makes it.
    pub site: Site,
}

/// One work-item's access to some bytes within an object.
#[derive(Clone, Copy)]
pub struct Access {
    pub operation: Operation,
    pub offset: u32,
}

/// The accesses of several lanes at one instruction, all within one object.
#[derive(Clone, Copy)]
pub struct Accesses<'a> {
    pub operation: Operation,
    pub lanes: Mask,
    /// The local index of lane 0.
    pub first_item: u32,
    pub pointers: &'a Row<u64>,
    pub displacement: u32,
    /// All their offsets, joined by `|`.
    pub all_offsets: u32,
}

impl Access {
    /// The indices of the units of this size that it touches.
    pub fn covered(&self, unit_bytes: u32) -> Range<u32> {
        self.offset / unit_bytes..(self.offset + self.operation.bytes).div_ceil(unit_bytes)
    }
}

impl Accesses<'_> {
    #[inline(always)]
    pub fn offset(&self, lane: usize) -> u32 {
        (self.pointers[lane] as u32).wrapping_add(self.displacement)
    }

    pub fn of_lane(&self, lane: usize) -> Access {
        Access { operation: self.operation, offset: self.offset(lane) }
    }
}

impl Memory {
    /// `register_bytes` count towards the limit for one group.
    pub fn new(register_bytes: u64) -> Result<Self, Halt> {
        let null = Allocation::new(Object::unnamed(Space::Constant, &Type::Void), Contents::Unset, 1);
        let mut memory = Self {
            allocations: vec![null],
            addresses: vec![0],
            strays: Vec::new(),
            stray_indices: FxHashMap::default(),
            group_bytes: 0,
        };
        memory.reserve(register_bytes)?;
        Ok(memory)
    }

    fn reserve(&mut self, bytes: u64) -> Result<(), Halt> {
        self.group_bytes += bytes;
        if self.group_bytes > MAX_GROUP_BYTES { Err(Halt::OutOfMemory) } else { Ok(()) }
    }

    /// Gives a pointer to the new object. `slots` is how many work-items are alive at once.
    pub fn add(&mut self, object: Object, contents: Contents, slots: usize) -> Result<u64, Halt> {
        let copies = if object.space == Space::Private { slots } else { 1 };
        if matches!(contents, Contents::Unset) {
            self.reserve(u64::from(object.bytes) * copies as u64)?;
        }
        self.addresses.push(self.next_address(object.bytes).ok_or(Halt::OutOfMemory)?);
        self.allocations.push(Allocation::new(object, contents, copies));
        Ok(pointer::new(self.allocations.len() - 1, 0))
    }

    /// `None` if there is no room for another object of this size.
    fn next_address(&self, bytes: u32) -> Option<u32> {
        let end = self.addresses.last()? + self.allocations.last()?.object.bytes;
        let address = end.checked_next_multiple_of(SPACING)?.checked_add(SPACING)?;
        (address.checked_add(bytes)? < FIRST_STRAY_ADDRESS - SPACING && self.allocations.len() < MAX_OBJECTS)
            .then_some(address)
    }

    /// In the order of their numbers.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.allocations.iter().map(|allocation| &allocation.object)
    }

    #[inline(always)]
    pub fn object(&self, number: usize) -> &Object {
        &self.allocations[number].object
    }

    /// The number of the pointer's object. A pointer that was never set counts as null.
    #[inline(always)]
    pub fn number_behind(&self, pointer: u64) -> usize {
        let number = pointer::object_of(pointer);
        if number < self.allocations.len() { number } else { pointer::NULL_OBJECT }
    }

    pub fn object_behind(&self, pointer: u64) -> &Object {
        self.object(self.number_behind(pointer))
    }

    pub fn reset_local(&mut self, zeros: bool) {
        for allocation in &mut self.allocations {
            if allocation.object.space == Space::Local {
                allocation.reset(0, zeros);
            }
        }
    }

    pub fn address_of(&self, pointer: u64) -> u64 {
        let start = self.addresses[self.number_behind(pointer)];
        start.wrapping_add(pointer::offset_of(pointer) as u32).into()
    }

    /// What memory holds for a pointer. It is its address, unless that would lead to another object.
    pub fn stored_form(&mut self, mut pointer: u64) -> u64 {
        let address = self.address_of(pointer);
        if self.pointer_to(address) == pointer {
            return address;
        }
        if self.strays.len() >= MAX_STRAY_POINTERS && !self.stray_indices.contains_key(&pointer) {
            pointer = pointer::moved(pointer, i64::MAX / 4);
        }
        let index = *self.stray_indices.entry(pointer).or_insert_with(|| {
            self.strays.push(pointer);
            self.strays.len() as u32 - 1
        });
        (FIRST_STRAY_ADDRESS + index).into()
    }

    /// An address in the gap between two objects belongs to the nearer one.
    pub fn pointer_to(&self, address: u64) -> u64 {
        if let Some(&stray) = self.strays.get((address as u32).wrapping_sub(FIRST_STRAY_ADDRESS) as usize) {
            return stray;
        }
        let reach = address + u64::from(SPACING / 2);
        let number = self.addresses.partition_point(|&start| u64::from(start) <= reach) - 1;
        pointer::new(number, ((address as u32).wrapping_sub(self.addresses[number]) as i32).into())
    }

    /// So many bytes at a distance from a pointer, as the work-item in `slot` sees them. `None` outside its object.
    pub fn peek(&self, pointer: u64, displacement: u32, bytes: u32, slot: usize) -> Option<Value> {
        let allocation = &self.allocations[self.number_behind(pointer)];
        let offset = u32::try_from(pointer::offset_of(pointer) + i64::from(displacement)).ok()?;
        let is_inside = offset.checked_add(bytes)? <= allocation.object.bytes;
        is_inside.then(|| allocation.peek(slot, offset, bytes))
    }

    /// It reads up to a zero byte, or to the object's end.
    pub fn string(&self, pointer: u64, slot: usize) -> Vec<u8> {
        let bytes = (0..MAX_STRING_BYTES).map_while(|index| self.peek(pointer, index, 1, slot));
        bytes.map(|byte| byte.bits as u8).take_while(|&byte| byte != 0).collect()
    }
}
