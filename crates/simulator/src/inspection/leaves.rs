//! The leaves of a value are the lanes and pointers within it that the stepper shows.

use ndrange_compiler::types::Type;

use crate::memory::Memory;
use crate::value::Value;

/// The stepper shows so many numbers, vectors and pointers of one array or struct.
pub const MAX_SHOWN: usize = 16;
const POINTER_BYTES: u32 = 4;

#[derive(Clone, Copy)]
pub struct Leaf {
    offset: u32,
    bytes: u32,
    is_pointer: bool,
}

impl Leaf {
    /// `pointer` points to the whole value.
    pub fn read(self, pointer: u64, memory: &Memory, slot: usize) -> Value {
        let value = memory.peek(pointer, self.offset, self.bytes, slot).unwrap_or_default();
        if self.is_pointer { value.with_bits(memory.pointer_to(value.bits)) } else { value }
    }
}

/// The elements of an array or the members of a struct, each with its offset. `None` for any other type.
pub fn parts_of(ty: &Type) -> Option<Box<dyn Iterator<Item = (&Type, u32)> + '_>> {
    match ty {
        Type::Array(element, length) => Some(Box::new((0..*length).map(|index| (&**element, index * element.size())))),
        Type::Record(record) => Some(Box::new(record.members().iter().map(|member| (&member.ty, member.offset)))),
        _ => None,
    }
}

/// In the order in which they are shown.
pub fn leaves_of(ty: &Type) -> Vec<Leaf> {
    let mut leaves = Vec::new();
    let mut room = MAX_SHOWN;
    add_leaves(ty, 0, &mut room, &mut leaves);
    leaves
}

fn add_leaves(ty: &Type, start: u32, room: &mut usize, leaves: &mut Vec<Leaf>) {
    if let Some(parts) = parts_of(ty) {
        for (part, offset) in parts {
            if *room == 0 {
                break;
            }
            add_leaves(part, start + offset, room, leaves);
        }
        return;
    }
    let bytes = ty.number().map_or(POINTER_BYTES, |(scalar, _)| scalar.size());
    for lane in 0..u32::from(ty.lanes()) {
        leaves.push(Leaf { offset: start + lane * bytes, bytes, is_pointer: ty.target().is_some() });
    }
    *room -= 1;
}
