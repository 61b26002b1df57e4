//! Values as text, for the stepper. One that was never set is a question mark.

use ndrange_compiler::arithmetic::{real, whole, wrapped};
use ndrange_compiler::types::{Scalar, Type};
use ndrange_text::joined;

use crate::bytecode::{Object, Unset, Value};
use crate::memory::Memory;

/// Of the numbers, vectors and pointers in one array or struct.
const MOST_SHOWN: usize = 16;

/// One lane or pointer within a value.
#[derive(Clone, Copy)]
pub struct Leaf {
    offset: u32,
    bytes: u32,
    is_pointer: bool,
}

impl Leaf {
    /// `pointer` points to the whole value.
    pub fn read(self, pointer: u64, memory: &Memory) -> Value {
        let value =
            memory.locate(pointer, self.offset, self.bytes).map_or(Value::default(), |access| memory.load(&access));
        if self.is_pointer { Value { bits: memory.pointer_to(value.bits), ..value } } else { value }
    }
}

/// The elements of an array or the members of a struct, each with its offset.
fn parts(ty: &Type) -> Option<Box<dyn Iterator<Item = (&Type, u32)> + '_>> {
    match ty {
        Type::Array(element, length) => Some(Box::new((0..*length).map(|index| (&**element, index * element.size())))),
        Type::Record(record) => Some(Box::new(record.members().iter().map(|member| (&member.ty, member.offset)))),
        _ => None,
    }
}

/// Those that are shown of a value, in order.
pub fn leaves(ty: &Type) -> Vec<Leaf> {
    fn collect(ty: &Type, start: u32, room: &mut usize, found: &mut Vec<Leaf>) {
        let Some(parts) = parts(ty) else {
            let bytes = ty.number().map_or(4, |(scalar, _)| scalar.size());
            let is_pointer = ty.target().is_some();
            found.extend((0..ty.lanes()).map(|lane| Leaf {
                offset: start + u32::from(lane) * bytes,
                bytes,
                is_pointer,
            }));
            return *room -= 1;
        };
        for (part, offset) in parts {
            if *room == 0 {
                break;
            }
            collect(part, start + offset, room, found);
        }
    }
    let mut found = Vec::new();
    collect(ty, 0, &mut { MOST_SHOWN }, &mut found);
    found
}

/// `values` has one entry for each of the type's leaves.
pub fn describe(ty: &Type, mut values: &[Value], objects: &[Object]) -> String {
    within(ty, &mut values, objects, &mut { MOST_SHOWN })
}

fn within(ty: &Type, values: &mut &[Value], objects: &[Object], room: &mut usize) -> String {
    let Some(parts) = parts(ty) else {
        *room -= 1;
        let lanes = values.split_off(..ty.lanes().into()).unwrap_or_default();
        let text = joined(lanes.iter().map(|&value| lane(ty, value, objects)), ", ");
        return if lanes.len() > 1 { format!("({text})") } else { text };
    };
    let mut texts = Vec::new();
    for (part, _) in parts {
        if *room == 0 {
            texts.push("…".into());
            break;
        }
        texts.push(within(part, values, objects, room));
    }
    format!("{{{}}}", texts.join(", "))
}

/// The object that a pointer is into, and the index there. `None` for a null pointer.
pub fn pointee(pointer: Value, objects: &[Object]) -> Option<(&Object, i32)> {
    let object = objects.get((pointer.bits >> 32) as usize).filter(|_| pointer.bits >> 32 > 0)?;
    Some((object, (pointer.bits as i32).div_euclid(object.element_bytes as i32)))
}

fn lane(ty: &Type, value: Value, objects: &[Object]) -> String {
    match ty.number() {
        _ if value.unset != Unset::NONE => "?".into(),
        Some((Scalar::Float, _)) => format!("{:?}", f32::from_bits(value.bits as u32)),
        Some((scalar, _)) if scalar.is_float() => format!("{:?}", real(scalar, value.bits)),
        Some((scalar, _)) => whole(scalar, wrapped(scalar, value.bits)).to_string(),
        None => match pointee(value, objects) {
            None => "NULL".into(),
            Some((object, _)) if !object.is_array => format!("&{}", object.name),
            Some((object, index)) => format!("&{}[{index}]", object.name),
        },
    }
}
