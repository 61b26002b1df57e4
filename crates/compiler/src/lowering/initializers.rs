//! Initializers, with C's rules for braces that are left out and for designators.

use std::rc::Rc;

use ndrange_text::quoted;

use super::state::Lowering;
use crate::builders::{constant, node};
use crate::diagnostic::Result;
use crate::ir::{Action, Expression, Handle, Node, Place, Variable};
use crate::syntax::tree::{Designator, Entry, Form, Initializer};
use crate::types::{Scalar, Type};

/// The type and offset of an aggregate's or a vector's part.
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
        let ty = self.program.variables[variable].of.ty.clone();
        if self.is_cpp() && self.initialize_as_cuda(variable, initializer)? {
            return Ok(self.last_stored(variable));
        }
        if let Initializer::Value(value) = initializer
            && string_for(&ty, initializer).is_none()
        {
            if matches!(ty, Type::Array(..)) {
                return value.span.invalid("An array's values go in braces, as in {1, 2, 3}.");
            }
            let value = self.value(value).and_then(|value| self.assigned(value, &ty))?;
            self.span = span;
            self.emit(Action::Store { place: Place::Variable(variable), lanes: None, value: value.clone() });
            return Ok(Some(value));
        }
        self.fill_from_list(variable, initializer).map(|()| None)
    }

    /// The value that the last statement gave to it.
    fn last_stored(&self, variable: Handle<Variable>) -> Option<Expression> {
        match &self.block.last()?.action {
            Action::Store { place: Place::Variable(own), value, .. } if *own == variable => Some(value.clone()),
            _ => None,
        }
    }

    pub(super) fn fill_from_list(&mut self, variable: Handle<Variable>, initializer: &Initializer) -> Result<()> {
        let ty = self.program.variables[variable].of.ty.clone();
        self.clear(variable);
        let count = self.fill_whole(Target { variable, ty: &ty, offset: 0 }, initializer)?;
        if let Type::Array(element, 0) = ty {
            self.program.variables[variable].of.ty = Type::Array(Rc::clone(&element), count.unwrap_or(0));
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
            let kept = if length == 0 { bytes.len() } else { bytes.len().min(length as usize) };
            self.store_string(target.variable, target.offset, &bytes[..kept]);
            return Ok(Some(bytes.len() as u32 + 1));
        }
        let Initializer::List(_, entries) = initializer else { return Ok(None) };
        let mut rest = &entries[..];
        let count = match part(target.ty, 0) {
            Some(_) => self.fill_parts(target, true, &mut rest, &mut None)?,
            None if rest.is_empty() => 0,
            None => self.fill(target, &mut rest, &mut None).map(|()| 1)?,
        };
        match rest.first() {
            Some(extra) => extra
                .value
                .span()
                .invalid(format!("There are more values here than {} holds.", target.ty.with_article())),
            None => Ok(Some(count)),
        }
    }

    /// Takes as many of `rest` as the target needs. `waiting` is a value that was taken for an outer one.
    fn fill(&mut self, target: Target, rest: &mut &[Entry], waiting: &mut Option<Expression>) -> Result<()> {
        self.check_limits(u64::from(target.offset) + u64::from(target.ty.size()), 0)?;
        if let Some((first, after)) = rest.split_first().filter(|_| waiting.is_none()) {
            if self.fill_whole(target, &first.value)?.is_some() {
                *rest = after;
                return Ok(());
            }
            // Only a struct can be given whole, so an array's first element takes its own value.
            if let Initializer::Value(value) = &first.value
                && !matches!(target.ty, Type::Array(..))
            {
                *waiting = Some(self.value(value)?);
                *rest = after;
            }
        }
        match waiting.take_if(|value| value.ty == *target.ty || !target.ty.is_aggregate()) {
            Some(value) => {
                self.assigned(value, target.ty).map(|value| self.store_part(target.variable, target.offset, value))
            }
            None => self.fill_parts(target, false, rest, waiting).map(drop),
        }
    }

    fn fill_parts(
        &mut self,
        target: Target,
        braced: bool,
        rest: &mut &[Entry],
        waiting: &mut Option<Expression>,
    ) -> Result<u32> {
        let is_union = matches!(target.ty, Type::Record(record) if record.is_union);
        let mut index = 0;
        let mut count = 0;
        while waiting.is_some() || !rest.is_empty() {
            let mut designated = None;
            for designator in rest.first().filter(|_| braced).map_or(&[][..], |entry| &entry.designators) {
                let (outer, start) = designated.clone().unwrap_or((target.ty.clone(), 0));
                let place = self.designator(&outer, designator)?;
                let Some((inner, within)) = part(&outer, place) else {
                    return self.span.invalid(format!("A {outer} has no such part."));
                };
                index = if designated.is_none() { place } else { index };
                designated = Some((inner, within.saturating_add(start)));
            }
            let Some((inner, within)) = designated.or_else(|| part(target.ty, index)) else { break };
            self.fill(Target { ty: &inner, offset: target.offset.saturating_add(within), ..target }, rest, waiting)?;
            index += 1;
            count = count.max(index);
            let has_room = !is_union && part(target.ty, index).is_some();
            if !rest.first().is_some_and(|next| if next.designators.is_empty() { has_room } else { braced }) {
                break;
            }
        }
        Ok(count)
    }

    fn designator(&mut self, ty: &Type, designator: &Designator) -> Result<u32> {
        let name = match designator {
            Designator::Index(index) => {
                return Ok(u32::try_from(self.integer_constant(index, "An index here")?).unwrap_or(u32::MAX - 1));
            }
            Designator::Member(name) => name,
        };
        let members = if let Type::Record(record) = ty { record.members() } else { &[] };
        match members.iter().position(|member| member.name == name.text) {
            Some(place) => Ok(place as u32),
            None => name.span.invalid(format!("{ty} has no member {}.", quoted(&name.text))),
        }
    }

    pub(super) fn store_string(&mut self, variable: Handle<Variable>, offset: u32, bytes: &[u8]) {
        for (index, &byte) in (offset..).zip(bytes) {
            self.store_part(variable, index, constant(Scalar::Char, byte.into()));
        }
    }

    fn store_part(&mut self, variable: Handle<Variable>, offset: u32, value: Expression) {
        let pointer = Type::pointer(value.ty.clone(), self.program.variables[variable].of.space, false);
        let start = node(pointer.clone(), Node::Address(variable));
        let place = Place::Behind(node(pointer, Node::Offset(start, constant(Scalar::Int, 1), offset.into())));
        self.emit(Action::Store { place, lanes: None, value });
    }
}
