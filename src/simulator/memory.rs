//! Memory as separate objects. A pointer remembers its object, so a stray access never lands in another.

use std::ops::Range;

use super::bytecode::Object;
use super::{Halt, MAX_GROUP_BYTES};
use crate::compiler::types::Space;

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
}

pub struct Memory {
    placed: Vec<Placed>,
    group_bytes: u64,
    /// Whose private objects are meant.
    pub slot: usize,
}

/// An access outside its object.
pub struct Stray {
    /// `None` for a null pointer.
    pub object: Option<Object>,
    pub offset: i64,
}

impl Memory {
    pub fn new(register_bytes: u64) -> Self {
        let null = Object { name: "".into(), space: Space::Global, bytes: 0, element_bytes: 1 };
        Self {
            placed: vec![Placed { object: null, address: 0, stride: 0, bytes: Vec::new() }],
            group_bytes: register_bytes,
            slot: 0,
        }
    }

    pub fn check_room(&self) -> Result<(), Halt> {
        if self.group_bytes > MAX_GROUP_BYTES { Err(Halt::OutOfMemory) } else { Ok(()) }
    }

    /// Gives a pointer to the new object. `slots` is how many work-items are alive at once.
    pub fn add(&mut self, object: Object, contents: Option<Vec<u8>>, slots: usize) -> Result<u64, Halt> {
        let stride = if object.space == Space::Private { object.bytes as usize } else { 0 };
        let total = u64::from(object.bytes) * if stride > 0 { slots as u64 } else { 1 };
        self.group_bytes += if contents.is_none() { total } else { 0 };
        self.check_room()?;
        let last = &self.placed[self.placed.len() - 1];
        let address = (last.address + last.object.bytes)
            .checked_next_multiple_of(SPACING)
            .and_then(|end| end.checked_add(SPACING));
        let address = address.filter(|address| address.checked_add(object.bytes).is_some()).ok_or(Halt::OutOfMemory)?;
        self.placed.push(Placed {
            object,
            address,
            stride,
            bytes: contents.unwrap_or_else(|| vec![POISON; total as usize]),
        });
        Ok((self.placed.len() as u64 - 1) << 32)
    }

    pub fn forget_local(&mut self) {
        self.placed
            .iter_mut()
            .filter(|placed| placed.object.space == Space::Local)
            .for_each(|placed| placed.bytes.fill(POISON));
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

    #[inline(always)]
    fn locate(&self, pointer: u64, extra: u32, length: u32) -> Result<(usize, Range<usize>), Box<Stray>> {
        let (number, offset) = ((pointer >> 32) as usize, i64::from(pointer as i32) + i64::from(extra));
        match self.placed.get(number) {
            Some(placed) if offset >= 0 && offset + i64::from(length) <= placed.object.bytes.into() => {
                let start = placed.stride * self.slot + offset as usize;
                Ok((number, start..start + length as usize))
            }
            placed => Err(Box::new(Stray {
                object: placed.filter(|_| number > 0).map(|placed| placed.object.clone()),
                offset,
            })),
        }
    }

    #[inline(always)]
    pub fn load(&self, pointer: u64, extra: u32, length: u32) -> Result<u64, Box<Stray>> {
        let (number, range) = self.locate(pointer, extra, length)?;
        Ok(match self.placed[number].bytes[range] {
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            ref bytes => bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)),
        })
    }

    #[inline(always)]
    pub fn store(&mut self, pointer: u64, extra: u32, length: u32, bits: u64) -> Result<(), Box<Stray>> {
        let (number, range) = self.locate(pointer, extra, length)?;
        self.placed[number].bytes[range].iter_mut().zip(bits.to_le_bytes()).for_each(|(byte, new)| *byte = new);
        Ok(())
    }

    pub fn copy(&mut self, to: u64, from: Option<u64>, length: u32) -> Result<(), Box<Stray>> {
        let (number, range) = self.locate(to, 0, length)?;
        match from.map(|from| self.locate(from, 0, length)).transpose()? {
            None => self.placed[number].bytes[range].fill(0),
            Some((source, from)) => match self.placed.get_disjoint_mut([number, source]) {
                Ok([target, source]) => target.bytes[range].copy_from_slice(&source.bytes[from]),
                Err(_) => self.placed[number].bytes.copy_within(from, range.start),
            },
        }
        Ok(())
    }

    /// Up to a zero byte, or the object's end.
    pub fn string(&self, pointer: u64) -> Vec<u8> {
        (0..4096)
            .map_while(|index| self.load(pointer, index, 1).ok().filter(|&byte| byte != 0))
            .map(|byte| byte as u8)
            .collect()
    }
}
