//! Values as text, for the stepper. One that was never set is a question mark.

use ndrange_compiler::arithmetic::{real, whole, wrapped};
use ndrange_compiler::types::{Scalar, Type};
use ndrange_text::joined;

use super::leaves::{MAX_SHOWN, parts_of};
use crate::object::Object;
use crate::pointer::{self, NULL_OBJECT};
use crate::value::Value;

/// `values` has one entry for each of the type's leaves.
pub fn describe(ty: &Type, values: &[Value], objects: &[Object]) -> String {
    Description { values, objects, room: MAX_SHOWN }.of_value(ty)
}

/// The object that a pointer points into, and the index there. `None` for a null pointer.
pub fn pointee(pointer: Value, objects: &[Object]) -> Option<(&Object, i64)> {
    let number = pointer::object_of(pointer.bits);
    if number == NULL_OBJECT {
        return None;
    }
    let object = objects.get(number)?;
    Some((object, pointer::offset_of(pointer.bits).div_euclid(object.element_bytes.into())))
}

/// It walks a type as `leaves_of` does, and uses up the values as it goes.
struct Description<'a> {
    values: &'a [Value],
    objects: &'a [Object],
    /// How many more numbers, vectors and pointers are shown.
    room: usize,
}

impl Description<'_> {
    fn of_value(&mut self, ty: &Type) -> String {
        let Some(parts) = parts_of(ty) else { return self.of_lanes(ty) };
        let mut texts = Vec::new();
        for (part, _) in parts {
            if self.room == 0 {
                texts.push("…".into());
                break;
            }
            texts.push(self.of_value(part));
        }
        format!("{{{}}}", texts.join(", "))
    }

    fn of_lanes(&mut self, ty: &Type) -> String {
        self.room -= 1;
        let lanes = self.values.split_off(..ty.lanes().into()).unwrap_or_default();
        let text = joined(lanes.iter().map(|&value| self.of_lane(ty, value)), ", ");
        if lanes.len() > 1 { format!("({text})") } else { text }
    }

    fn of_lane(&self, ty: &Type, value: Value) -> String {
        if !value.is_set() {
            return "?".into();
        }
        match ty.number() {
            Some((Scalar::Float, _)) => format!("{:?}", f32::from_bits(value.bits as u32)),
            Some((scalar, _)) if scalar.is_float() => format!("{:?}", real(scalar, value.bits)),
            Some((scalar, _)) => whole(scalar, wrapped(scalar, value.bits)).to_string(),
            None => match pointee(value, self.objects) {
                None => "NULL".into(),
                Some((object, index)) if object.is_array => format!("&{}[{index}]", object.name),
                Some((object, _)) => format!("&{}", object.name),
            },
        }
    }
}
