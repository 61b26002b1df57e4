//! Memory as separate objects. A pointer remembers its object, so a stray access never lands in another.

use std::ops::Range;

use ndrange_compiler::types::{Space, Type};
use ndrange_findings::Verb;

use crate::bytecode::{Object, Unset, Value};
use crate::limits::{Halt, MAX_GROUP_BYTES};

/// Objects get addresses on these boundaries, with a gap between them, for pointers that are stored or cast.
const SPACING: u32 = 4096;
/// Local and private memory start as this, not as the zeros that would hide a missing initialization.
pub const POISON: u8 = 0xcd;

struct Placed {
    object: Object,
    address: u32,
    /// A private object has one copy for each work-item, this far apart.
    stride: usize,
    bytes: Vec<u8>,
    /// For each byte of local and private memory. The host sets all of the others.
    unset: Vec<Unset>,
}

pub struct Memory {
    placed: Vec<Placed>,
    group_bytes: u64,
    /// Whose private objects are meant.
    pub slot: usize,
}

/// Some bytes within an object.
#[derive(Clone, Copy)]
pub struct Access {
    pub object: usize,
    pub space: Space,
    pub offset: u32,
    pub bytes: u32,
    pub verb: Verb,
    /// The instruction that makes it.
    pub site: usize,
}

impl Access {
    /// The indices of the units of this size that it touches.
    pub fn covered(&self, unit_bytes: u32) -> Range<u32> {
        self.offset / unit_bytes..(self.offset + self.bytes).div_ceil(unit_bytes)
    }
}

/// An access outside its object. Object 0 is the null pointer's.
pub struct Stray {
    pub object: usize,
    pub offset: i64,
}

impl Memory {
    pub fn new(register_bytes: u64) -> Self {
        let object = Object::plain(Space::Constant, Type::Void);
        let null = Placed { object, address: 0, stride: 0, bytes: Vec::new(), unset: Vec::new() };
        Self { placed: vec![null], group_bytes: register_bytes, slot: 0 }
    }

    pub fn check_room(&self) -> Result<(), Halt> {
        if self.group_bytes > MAX_GROUP_BYTES { Err(Halt::OutOfMemory) } else { Ok(()) }
    }

    /// Gives a pointer to the new object. `slots` is how many work-items are alive at once.
    pub fn add(&mut self, object: Object, contents: Option<Vec<u8>>, slots: usize) -> Result<u64, Halt> {
        let stride = if object.space == Space::Private { object.bytes as usize } else { 0 };
        let total = u64::from(object.bytes) * if stride > 0 { slots as u64 } else { 1 };
        let tracked = if matches!(object.space, Space::Private | Space::Local) { total } else { 0 };
        self.group_bytes += if contents.is_none() { total } else { 0 };
        self.check_room()?;
        let last = &self.placed[self.placed.len() - 1];
        let address = (last.address + last.object.bytes)
            .checked_next_multiple_of(SPACING)
            .and_then(|end| end.checked_add(SPACING));
        let address = address.filter(|address| address.checked_add(object.bytes).is_some()).ok_or(Halt::OutOfMemory)?;
        let bytes = contents.unwrap_or_else(|| vec![POISON; total as usize]);
        self.placed.push(Placed { object, address, stride, bytes, unset: vec![Unset::NONE; tracked as usize] });
        Ok((self.placed.len() as u64 - 1) << 32)
    }

    /// In the order of their numbers.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.placed.iter().map(|placed| &placed.object)
    }

    pub fn object(&self, access: &Access) -> &Object {
        &self.placed[access.object].object
    }

    pub fn object_behind(&self, pointer: u64) -> &Object {
        &self.placed[(pointer >> 32) as usize].object
    }

    pub fn reset_local(&mut self, zeros: bool) {
        for number in 0..self.placed.len() {
            if self.placed[number].object.space == Space::Local {
                self.reset((number as u64) << 32, zeros);
            }
        }
    }

    /// Fills a whole object with zeros, or else makes it unset. Gives its size.
    pub fn reset(&mut self, pointer: u64, zeros: bool) -> usize {
        let placed = &mut self.placed[(pointer >> 32) as usize];
        let start = placed.stride * self.slot;
        let length = placed.object.bytes as usize;
        placed.bytes[start..][..length].fill(if zeros { 0 } else { POISON });
        let marks = placed.unset.get_mut(start..start + length).unwrap_or_default();
        for (index, element) in marks.chunks_mut(placed.object.element_bytes as usize).enumerate() {
            element.fill(if zeros { Unset::NONE } else { Unset::new(placed.object.origin, index) });
        }
        length
    }

    pub fn take(&mut self, pointer: u64) -> Vec<u8> {
        std::mem::take(&mut self.placed[(pointer >> 32) as usize].bytes)
    }

    pub fn address_of(&self, pointer: u64) -> u64 {
        self.placed.get((pointer >> 32) as usize).map_or(0, |placed| placed.address).wrapping_add(pointer as u32).into()
    }

    /// An address in the gap before an object counts as belonging to it.
    pub fn pointer_to(&self, address: u64) -> u64 {
        let number =
            self.placed.partition_point(|placed| u64::from(placed.address) <= address + u64::from(SPACING / 2)) - 1;
        (number as u64) << 32 | u64::from((address as u32).wrapping_sub(self.placed[number].address))
    }

    /// The access that it gives is a read, until the caller says otherwise.
    #[inline(always)]
    pub fn locate(&self, pointer: u64, extra: u32, bytes: u32) -> Result<Access, Stray> {
        let object = (pointer >> 32) as usize;
        let offset = i64::from(pointer as i32) + i64::from(extra);
        match self.placed.get(object) {
            Some(placed) if offset >= 0 && offset + i64::from(bytes) <= placed.object.bytes.into() => Ok(Access {
                object,
                space: placed.object.space,
                offset: offset as u32,
                bytes,
                verb: Verb::Reads,
                site: 0,
            }),
            _ => Err(Stray { object, offset }),
        }
    }

    #[inline(always)]
    fn span(&self, access: &Access) -> Range<usize> {
        let start = self.placed[access.object].stride * self.slot + access.offset as usize;
        start..start + access.bytes as usize
    }

    /// Its bits are not yet extended by their sign.
    #[inline(always)]
    pub fn load(&self, access: &Access) -> Value {
        let placed = &self.placed[access.object];
        let span = self.span(access);
        let bits = match placed.bytes[span.clone()] {
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            ref bytes => bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)),
        };
        let unset = match placed.unset.get(span) {
            None => Unset::NONE,
            Some(&[a, b, c, d]) => a.max(b).max(c.max(d)),
            Some(marks) => marks.iter().copied().max().unwrap_or_default(),
        };
        Value { bits, unset }
    }

    /// Says whether the bytes changed.
    #[inline(always)]
    pub fn store(&mut self, access: &Access, Value { bits, unset }: Value) -> bool {
        let span = self.span(access);
        let mut changed = false;
        let placed = &mut self.placed[access.object];
        for (byte, new) in placed.bytes[span.clone()].iter_mut().zip(bits.to_le_bytes()) {
            changed |= std::mem::replace(byte, new) != new;
        }
        placed.unset.get_mut(span).unwrap_or_default().fill(unset);
        changed
    }

    /// With no source, writes zeros. Says whether the bytes changed.
    pub fn copy(&mut self, to: &Access, from: Option<&Access>) -> bool {
        let source = from.map(|from| (&self.placed[from.object], self.span(from)));
        let bytes = source.clone().map_or(vec![0; to.bytes as usize], |(placed, span)| placed.bytes[span].to_vec());
        let marks = source.and_then(|(placed, span)| Some(placed.unset.get(span)?.to_vec()));
        let span = self.span(to);
        let placed = &mut self.placed[to.object];
        let changed = placed.bytes[span.clone()] != bytes;
        placed.bytes[span.clone()].copy_from_slice(&bytes);
        match (placed.unset.get_mut(span), marks) {
            (Some(own), Some(marks)) => own.copy_from_slice(&marks),
            (own, _) => own.unwrap_or_default().fill(Unset::NONE),
        }
        changed
    }

    /// Of a value of this type. Padding need not be set.
    pub fn unset_member(&self, access: &Access, ty: &Type) -> Unset {
        fn find(marks: &[Unset], ty: &Type) -> Unset {
            let found = match ty {
                Type::Array(element, _) => {
                    marks.chunks(element.size().max(1) as usize).map(|marks| find(marks, element)).max()
                }
                Type::Record(record) => {
                    let members = record.members().iter();
                    let each = members
                        .map(|member| find(&marks[member.offset as usize..][..member.ty.size() as usize], &member.ty));
                    if record.is_union { each.min() } else { each.max() }
                }
                Type::Number(scalar, lanes) => {
                    marks[..scalar.size() as usize * usize::from(*lanes)].iter().copied().max()
                }
                _ => marks.iter().copied().max(),
            };
            found.unwrap_or_default()
        }
        let marks = self.placed[access.object].unset.get(self.span(access));
        marks.filter(|marks| marks.iter().any(|&mark| mark != Unset::NONE)).map_or(Unset::NONE, |marks| find(marks, ty))
    }

    /// Up to a zero byte, or the object's end.
    pub fn string(&self, pointer: u64) -> Vec<u8> {
        let byte = |index| Some(self.load(&self.locate(pointer, index, 1).ok()?).bits as u8);
        (0..4096).map_while(|index| byte(index).filter(|&byte| byte != 0)).collect()
    }
}
