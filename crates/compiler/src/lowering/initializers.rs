//! Initializers, with C's rules for braces that are left out and for designators.

use std::rc::Rc;

use ndrange_text::quoted;

use super::state::Lowering;
use super::values::Object;
use crate::builders::{constant, node};
use crate::diagnostic::Result;
use crate::ir::{Action, Expression, Handle, Node, Place, Variable};
use crate::syntax::tree::{Designator, Entry, Form, Initializer};
use crate::types::{Qualified, Scalar, Type};

/// The type and the offset of an aggregate's or a vector's part.
fn part(ty: &Type, index: u32) -> Option<(Type, u32)> {
    match ty {
        Type::Array(element, length) if *length == 0 || index < *length => {
            Some(((**element).clone(), index.checked_mul(element.size())?))
        }
        Type::Record(record) => record.members().get(index as usize).map(|member| (member.ty.clone(), member.offset)),
        Type::Number(scalar, lanes @ 2..) if index < u32::from(*lanes) => {
            Some((Type::Number(*scalar, 1), index * scalar.size()))
        }
        _ => None,
    }
}

/// An object that is being filled, or a part of one.
#[derive(Clone, Copy)]
struct Target<'a> {
    variable: Handle<Variable>,
    ty: &'a Type,
    offset: u32,
}

/// What is left of a list in braces.
struct Cursor<'a> {
    entries: &'a [Entry],
    /// A value that was lowered for a struct, had another type, and so belongs to that struct's first part.
    waiting: Option<Expression>,
}

/// The bytes of a string that initializes an array of characters, and that array's length.
fn string_for<'a>(ty: &Type, value: &'a Initializer) -> Option<(&'a [u8], u32)> {
    let (Type::Array(element, length), Initializer::Value(value)) = (ty, value) else { return None };
    let Form::Text(bytes) = &*value.form else { return None };
    (element.size() == 1 && element.is_integer()).then_some((bytes, *length))
}

impl Lowering {
    /// Gives the value too, unless the variable is an aggregate.
    pub(super) fn initialize(
        &mut self,
        variable: Handle<Variable>,
        initializer: &Initializer,
    ) -> Result<Option<Expression>> {
        let span = self.span;
        let ty = self.type_of_variable(variable);
        if self.is_cpp() && self.initialize_as_cuda(variable, initializer)? {
            return Ok(self.last_stored(variable));
        }
        if let Initializer::Value(value) = initializer
            && string_for(&ty, initializer).is_none()
        {
            if matches!(ty, Type::Array(..)) {
                return value.span.invalid("An array's values go in braces, as in {1, 2, 3}.");
            }
            let value = self.value(value)?;
            self.check_enum_conversion(&value, &self.program.variables[variable].qualified)?;
            let value = self.copied(value, &ty)?;
            let value = self.convert_with_warnings(value, &ty)?;
            self.span = span;
            self.emit(Action::assign(variable, value.clone()));
            return Ok(Some(value));
        }
        self.fill_from_list(variable, initializer)?;
        Ok(None)
    }

    /// The value that the last statement gave to it.
    fn last_stored(&self, variable: Handle<Variable>) -> Option<Expression> {
        match &self.block.last()?.action {
            Action::Store { place: Place::Variable(stored), value, .. } if *stored == variable => Some(value.clone()),
            _ => None,
        }
    }

    pub(super) fn fill_from_list(&mut self, variable: Handle<Variable>, initializer: &Initializer) -> Result<()> {
        let ty = self.type_of_variable(variable);
        self.clear(variable);
        let count = self.fill_whole(Target { variable, ty: &ty, offset: 0 }, initializer)?;
        if let Type::Array(element, 0) = ty {
            self.program.variables[variable].qualified.ty = Type::Array(Rc::clone(&element), count.unwrap_or(0));
        }
        Ok(())
    }

    pub(super) fn clear(&mut self, variable: Handle<Variable>) {
        self.program.variables[variable].address_taken = true;
        self.emit(Action::Clear(variable));
    }

    /// Fills the target from a list or a string, and counts its parts. `None` if `initializer` is neither.
    fn fill_whole(&mut self, target: Target, initializer: &Initializer) -> Result<Option<u32>> {
        if let Some((bytes, length)) = string_for(target.ty, initializer) {
            let stored_length = if length == 0 { bytes.len() } else { bytes.len().min(length as usize) };
            self.store_string(target.variable, target.offset, &bytes[..stored_length]);
            return Ok(Some(bytes.len() as u32 + 1));
        }
        let Initializer::List(_, entries) = initializer else { return Ok(None) };
        let mut cursor = Cursor { entries, waiting: None };
        let count = if part(target.ty, 0).is_some() {
            self.fill_parts(target, true, &mut cursor)?
        } else if entries.is_empty() {
            0
        } else {
            // A scalar may have braces too.
            self.fill(target, &mut cursor)?;
            1
        };
        match cursor.entries.first() {
            Some(extra) => extra
                .value
                .span()
                .invalid(format!("There are more values here than {} holds.", target.ty.with_article())),
            None => Ok(Some(count)),
        }
    }

    /// Takes as many entries as the target needs.
    fn fill(&mut self, target: Target, cursor: &mut Cursor) -> Result<()> {
        self.check_limits(u64::from(target.offset) + u64::from(target.ty.size()), 0)?;
        if cursor.waiting.is_none()
            && let Some((first, rest)) = cursor.entries.split_first()
        {
            if self.construct_from(&self.object_at(target), &first.value)?
                || self.fill_whole(target, &first.value)?.is_some()
            {
                cursor.entries = rest;
                return Ok(());
            }
            // Only a struct can be given whole, so an array's first element takes its own value.
            if let Initializer::Value(value) = &first.value
                && !matches!(target.ty, Type::Array(..))
            {
                cursor.waiting = Some(self.value(value)?);
                cursor.entries = rest;
            }
        }
        let takes_one_value = !target.ty.is_aggregate() || self.has_constructor(target.ty);
        if let Some(value) = cursor.waiting.take_if(|value| takes_one_value || value.ty == *target.ty) {
            let value = self.copied(value, target.ty)?;
            let value = self.convert_with_warnings(value, target.ty)?;
            self.store_part(target.variable, target.offset, value);
        } else {
            self.fill_parts(target, false, cursor)?;
        }
        Ok(())
    }

    /// Fills the target's parts in turn, and counts them. Designators belong to it only if it has braces of its own.
    fn fill_parts(&mut self, target: Target, has_braces: bool, cursor: &mut Cursor) -> Result<u32> {
        let is_union = matches!(target.ty, Type::Record(record) if record.is_union);
        let mut index = 0;
        let mut count = 0;
        while cursor.waiting.is_some() || !cursor.entries.is_empty() {
            let next_part = if has_braces
                && let Some(entry) = cursor.entries.first()
                && let [outermost, inner @ ..] = &entry.designators[..]
            {
                index = self.designator(target.ty, outermost)?;
                Some(self.designated_part(target.ty, index, inner)?)
            } else {
                part(target.ty, index)
            };
            let Some((ty, offset)) = next_part else { break };
            if !is_union {
                self.construct_parts(&self.object_at(target), count..index)?;
            }
            self.fill(Target { ty: &ty, offset: target.offset.saturating_add(offset), ..target }, cursor)?;
            index += 1;
            count = count.max(index);
            let Some(next) = cursor.entries.first() else { break };
            let has_room = !is_union && part(target.ty, index).is_some();
            let takes_next = if next.designators.is_empty() { has_room } else { has_braces };
            if !takes_next {
                break;
            }
        }
        if !is_union || count == 0 {
            self.construct_parts(&self.object_at(target), count..u32::MAX)?;
        }
        Ok(count)
    }

    fn object_at(&self, Target { variable, ty, offset }: Target) -> Object {
        let qualified = Qualified::in_space(ty.clone(), self.program.variables[variable].qualified.space);
        let pointer = qualified.clone().pointer_in(qualified.space);
        let start = node(pointer.clone(), Node::Address(variable));
        let place = Place::Deref(node(pointer, Node::Offset(start, constant(Scalar::Int, 1), offset.into())));
        Object { place, qualified, lanes: None, constant: None }
    }

    /// The type and the offset of what `designators` name within the part `index` of a `ty`.
    fn designated_part(&mut self, ty: &Type, index: u32, designators: &[Designator]) -> Result<(Type, u32)> {
        let (mut ty, mut offset) = self.existing_part(ty, index)?;
        for designator in designators {
            let index = self.designator(&ty, designator)?;
            let (inner, inner_offset) = self.existing_part(&ty, index)?;
            ty = inner;
            offset = offset.saturating_add(inner_offset);
        }
        Ok((ty, offset))
    }

    fn existing_part(&self, ty: &Type, index: u32) -> Result<(Type, u32)> {
        part(ty, index).ok_or_else(|| self.span.error(format!("A {ty} has no such part.")))
    }

    /// The index of the part of a `ty` that it names.
    fn designator(&mut self, ty: &Type, designator: &Designator) -> Result<u32> {
        let name = match designator {
            Designator::Index(index) => {
                let index = self.integer_constant(index, "An index here")?;
                // One that is out of range becomes one that no array has, and that can still be counted past.
                return Ok(u32::try_from(index).unwrap_or(u32::MAX - 1));
            }
            Designator::Member(name) => name,
        };
        let members = if let Type::Record(record) = ty { record.members() } else { &[] };
        match members.iter().position(|member| member.name == name.text) {
            Some(index) => Ok(index as u32),
            None => name.span.invalid(format!("{ty} has no member {}.", quoted(&name.text))),
        }
    }

    pub(super) fn store_string(&mut self, variable: Handle<Variable>, offset: u32, bytes: &[u8]) {
        for (index, &byte) in (offset..).zip(bytes) {
            self.store_part(variable, index, constant(Scalar::Char, byte.into()));
        }
    }

    fn store_part(&mut self, variable: Handle<Variable>, offset: u32, value: Expression) {
        let place = self.object_at(Target { variable, ty: &value.ty, offset }).place;
        self.emit(Action::Store { place, lanes: None, value });
    }
}
