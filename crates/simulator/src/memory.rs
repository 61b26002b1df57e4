//! Memory as separate objects. A pointer remembers its object, so a stray access never lands in another.

use std::ops::Range;

use ndrange_compiler::types::{Space, Type};
use ndrange_findings::Verb;

use crate::bytecode::Site;
use crate::limits::{Halt, MAX_GROUP_BYTES};
use crate::object::Object;
use crate::pointer;
use crate::value::{Unset, Value};

/// A pointer that is stored or cast needs an address. Objects start on these boundaries, with such a gap between them.
const SPACING: u32 = 4096;
/// Local and private memory start as this, not as the zeros that would hide a missing initialization.
pub const POISON: u8 = 0xcd;
const MAX_STRING_BYTES: u32 = 4096;

/// An object with its contents.
struct Allocation {
    object: Object,
    address: u32,
    /// A private object has one copy for each slot, this far apart. For any other, it is 0.
    stride: usize,
    bytes: Vec<u8>,
    /// A mark for each byte of local and private memory. It is empty for other memory, which the host sets.
    unset: Vec<Unset>,
}

pub struct Memory {
    /// By the number of the object.
    allocations: Vec<Allocation>,
    /// What one group's registers and variables take.
    group_bytes: u64,
    /// Which copy of the private objects is meant. Each work-item that is alive has a slot of its own.
    pub slot: usize,
}

/// An access to some bytes within an object.
#[derive(Clone, Copy)]
pub struct Access {
    pub object: usize,
    pub space: Space,
    pub offset: u32,
    pub bytes: u32,
    pub verb: Verb,
    /// The instruction that makes it.
    pub site: Site,
}

impl Access {
    /// The indices of the units of this size that it touches.
    pub fn covered(&self, unit_bytes: u32) -> Range<u32> {
        self.offset / unit_bytes..(self.offset + self.bytes).div_ceil(unit_bytes)
    }
}

/// An access outside its object.
pub struct StrayAccess {
    pub object: usize,
    pub offset: i64,
}

impl Memory {
    /// `register_bytes` count towards the limit for one group.
    pub fn new(register_bytes: u64) -> Result<Self, Halt> {
        let object = Object::unnamed(Space::Constant, &Type::Void);
        let null = Allocation { object, address: 0, stride: 0, bytes: Vec::new(), unset: Vec::new() };
        let mut memory = Self { allocations: vec![null], group_bytes: 0, slot: 0 };
        memory.reserve(register_bytes)?;
        Ok(memory)
    }

    fn reserve(&mut self, bytes: u64) -> Result<(), Halt> {
        self.group_bytes += bytes;
        if self.group_bytes > MAX_GROUP_BYTES { Err(Halt::OutOfMemory) } else { Ok(()) }
    }

    /// Gives a pointer to the new object. `slots` is how many work-items are alive at once.
    pub fn add(&mut self, object: Object, contents: Option<Vec<u8>>, slots: usize) -> Result<u64, Halt> {
        let is_private = object.space == Space::Private;
        let stride = if is_private { object.bytes as usize } else { 0 };
        let copies = if is_private { slots as u64 } else { 1 };
        let total_bytes = u64::from(object.bytes) * copies;
        if contents.is_none() {
            self.reserve(total_bytes)?;
        }
        let address = self.next_address(object.bytes).ok_or(Halt::OutOfMemory)?;
        let bytes = contents.unwrap_or_else(|| vec![POISON; total_bytes as usize]);
        let unset = match object.space {
            Space::Private | Space::Local => vec![Unset::NONE; total_bytes as usize],
            _ => Vec::new(),
        };
        self.allocations.push(Allocation { object, address, stride, bytes, unset });
        Ok(pointer::new(self.allocations.len() - 1, 0))
    }

    /// `None` if an object of this size would not fit below 2³².
    fn next_address(&self, bytes: u32) -> Option<u32> {
        let last = self.allocations.last()?;
        let address = (last.address + last.object.bytes).checked_next_multiple_of(SPACING)?.checked_add(SPACING)?;
        address.checked_add(bytes)?;
        Some(address)
    }

    /// In the order of their numbers.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.allocations.iter().map(|allocation| &allocation.object)
    }

    pub fn object(&self, access: &Access) -> &Object {
        &self.allocations[access.object].object
    }

    pub fn object_behind(&self, pointer: u64) -> &Object {
        &self.allocations[pointer::object_of(pointer)].object
    }

    pub fn reset_local(&mut self, zeros: bool) {
        for number in 0..self.allocations.len() {
            if self.allocations[number].object.space == Space::Local {
                self.reset(pointer::new(number, 0), zeros);
            }
        }
    }

    /// Fills a whole object with zeros, or else makes it unset. Gives its size.
    pub fn reset(&mut self, pointer: u64, zeros: bool) -> usize {
        let Allocation { object, stride, bytes, unset, .. } = &mut self.allocations[pointer::object_of(pointer)];
        let start = *stride * self.slot;
        let length = object.bytes as usize;
        bytes[start..start + length].fill(if zeros { 0 } else { POISON });
        if let Some(marks) = unset.get_mut(start..start + length) {
            for (index, element) in marks.chunks_mut(object.element_bytes as usize).enumerate() {
                element.fill(if zeros { Unset::NONE } else { Unset::new(object.origin, index) });
            }
        }
        length
    }

    /// Moves an object's contents out, once the run is over.
    pub fn take(&mut self, pointer: u64) -> Vec<u8> {
        std::mem::take(&mut self.allocations[pointer::object_of(pointer)].bytes)
    }

    pub fn address_of(&self, pointer: u64) -> u64 {
        let start = self.allocations.get(pointer::object_of(pointer)).map_or(0, |allocation| allocation.address);
        start.wrapping_add_signed(pointer::offset_of(pointer)).into()
    }

    /// An address in the gap between two objects belongs to the nearer one.
    pub fn pointer_to(&self, address: u64) -> u64 {
        let reach = address + u64::from(SPACING / 2);
        let number = self.allocations.partition_point(|allocation| u64::from(allocation.address) <= reach) - 1;
        pointer::new(number, (address as u32).wrapping_sub(self.allocations[number].address))
    }

    /// The access that it gives is a read at site 0, until the caller says otherwise.
    #[inline(always)]
    pub fn locate(&self, pointer: u64, displacement: u32, bytes: u32) -> Result<Access, StrayAccess> {
        let object = pointer::object_of(pointer);
        let offset = i64::from(pointer::offset_of(pointer)) + i64::from(displacement);
        if let Some(allocation) = self.allocations.get(object)
            && offset >= 0
            && offset + i64::from(bytes) <= allocation.object.bytes.into()
        {
            let space = allocation.object.space;
            return Ok(Access { object, space, offset: offset as u32, bytes, verb: Verb::Reads, site: 0 });
        }
        Err(StrayAccess { object, offset })
    }

    /// Where the access lies within its allocation.
    #[inline(always)]
    fn span(&self, access: &Access) -> Range<usize> {
        let start = self.allocations[access.object].stride * self.slot + access.offset as usize;
        start..start + access.bytes as usize
    }

    /// The value's bits are not yet extended by their sign.
    #[inline(always)]
    pub fn load(&self, access: &Access) -> Value {
        let allocation = &self.allocations[access.object];
        let span = self.span(access);
        // Four bytes are by far the commonest size, so they take no loop.
        let bits = match allocation.bytes[span.clone()] {
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            ref bytes => bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)),
        };
        let unset = match allocation.unset.get(span) {
            None => Unset::NONE,
            Some(&[a, b, c, d]) => a.max(b).max(c.max(d)),
            Some(marks) => marks.iter().copied().max().unwrap_or_default(),
        };
        Value { bits, unset }
    }

    /// Says whether the bytes changed.
    #[inline(always)]
    pub fn store(&mut self, access: &Access, value: Value) -> bool {
        let span = self.span(access);
        let allocation = &mut self.allocations[access.object];
        let mut changed = false;
        for (byte, new) in allocation.bytes[span.clone()].iter_mut().zip(value.bits.to_le_bytes()) {
            changed |= *byte != new;
            *byte = new;
        }
        if let Some(marks) = allocation.unset.get_mut(span) {
            marks.fill(value.unset);
        }
        changed
    }

    /// With no source, it writes zeros. Says whether the bytes changed.
    pub fn copy(&mut self, to: &Access, from: Option<&Access>) -> bool {
        let bytes = match from {
            Some(from) => self.allocations[from.object].bytes[self.span(from)].to_vec(),
            None => vec![0; to.bytes as usize],
        };
        let source_marks = from.and_then(|from| self.marks(from)).map(<[Unset]>::to_vec);
        let span = self.span(to);
        let allocation = &mut self.allocations[to.object];
        let changed = allocation.bytes[span.clone()] != bytes;
        allocation.bytes[span.clone()].copy_from_slice(&bytes);
        if let Some(marks) = allocation.unset.get_mut(span) {
            match source_marks {
                Some(source_marks) => marks.copy_from_slice(&source_marks),
                None => marks.fill(Unset::NONE),
            }
        }
        changed
    }

    /// `None` in memory that is always set.
    fn marks(&self, access: &Access) -> Option<&[Unset]> {
        self.allocations[access.object].unset.get(self.span(access))
    }

    /// The mark of a part that was never set, in a value of this type. Padding need not be set.
    pub fn unset_member(&self, access: &Access, ty: &Type) -> Unset {
        match self.marks(access) {
            Some(marks) if marks.iter().any(|&mark| mark != Unset::NONE) => unset_within(marks, ty),
            _ => Unset::NONE,
        }
    }

    /// It reads up to a zero byte, or to the object's end.
    pub fn string(&self, pointer: u64) -> Vec<u8> {
        let mut string = Vec::new();
        for index in 0..MAX_STRING_BYTES {
            let Ok(access) = self.locate(pointer, index, 1) else { break };
            match self.load(&access).bits as u8 {
                0 => break,
                byte => string.push(byte),
            }
        }
        string
    }
}

/// `marks` has one for each byte of a value of this type.
fn unset_within(marks: &[Unset], ty: &Type) -> Unset {
    let mark = match ty {
        Type::Array(element, _) => {
            marks.chunks(element.size().max(1) as usize).map(|marks| unset_within(marks, element)).max()
        }
        Type::Record(record) => {
            let member_marks = record.members().iter().map(|member| {
                let start = member.offset as usize;
                unset_within(&marks[start..start + member.ty.size() as usize], &member.ty)
            });
            // A union is set if any one of its members is.
            if record.is_union { member_marks.min() } else { member_marks.max() }
        }
        // A vector of three has room for a fourth lane, which is padding.
        Type::Number(scalar, lanes) => marks[..scalar.size() as usize * usize::from(*lanes)].iter().copied().max(),
        _ => marks.iter().copied().max(),
    };
    mark.unwrap_or_default()
}
