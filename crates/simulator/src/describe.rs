//! Values as text, for the stepper. One that was never set is a question mark.

use ndrange_compiler::arithmetic::{real, whole, wrapped};
use ndrange_compiler::types::{Scalar, Type};
use ndrange_text::joined;

use crate::bytecode::{Unset, Value};
use crate::memory::Memory;

/// Of the numbers in one array or struct.
const MOST_NUMBERS: usize = 16;

pub fn in_registers(ty: &Type, lanes: &[Value], memory: &Memory) -> String {
    let lane = |value: &Value| match ty.number() {
        _ if value.unset != Unset::NONE => "?".into(),
        Some((Scalar::Float, _)) => format!("{:?}", f32::from_bits(value.bits as u32)),
        Some((scalar, _)) if scalar.is_float() => format!("{:?}", real(scalar, value.bits)),
        Some((scalar, _)) => whole(scalar, wrapped(scalar, value.bits)).to_string(),
        None => match memory.objects().nth((value.bits >> 32) as usize).filter(|_| value.bits >> 32 > 0) {
            None => "NULL".into(),
            Some(object) if !object.is_array => format!("&{}", object.name),
            Some(object) => {
                format!("&{}[{}]", object.name, (value.bits as i32).div_euclid(object.element_bytes as i32))
            }
        },
    };
    let text = joined(lanes.iter().map(lane), ", ");
    if lanes.len() > 1 { format!("({text})") } else { text }
}

pub fn in_memory(ty: &Type, pointer: u64, memory: &Memory) -> String {
    within(ty, pointer, memory, &mut { MOST_NUMBERS })
}

fn within(ty: &Type, pointer: u64, memory: &Memory, room: &mut usize) -> String {
    let parts: Box<dyn Iterator<Item = (&Type, u32)>> = match ty {
        Type::Array(element, length) => Box::new((0..*length).map(|index| (&**element, index * element.size()))),
        Type::Record(record) => Box::new(record.members().iter().map(|member| (&member.ty, member.offset))),
        _ => {
            let size = ty.number().map_or(4, |(scalar, _)| scalar.size());
            let lane = |lane: u8| {
                let value = memory.load(&memory.locate(pointer, u32::from(lane) * size, size).ok()?);
                Some(Value {
                    bits: if ty.target().is_some() { memory.pointer_to(value.bits) } else { value.bits },
                    ..value
                })
            };
            *room = room.saturating_sub(1);
            return in_registers(ty, &Vec::from_iter((0..ty.lanes()).filter_map(lane)), memory);
        }
    };
    let mut texts = Vec::new();
    for (part, offset) in parts {
        if *room == 0 {
            texts.push("…".into());
            break;
        }
        texts.push(within(part, pointer + u64::from(offset), memory, room));
    }
    format!("{{{}}}", texts.join(", "))
}
