//! Initializers, with C's rules for braces that are left out and for designators.

use std::rc::Rc;

use ndrange_text::quoted;

use super::builders::{constant, node};
use super::state::Parser;
use crate::diagnostic::Result;
use crate::ir::{Action, Expression, Handle, Node, Place, Variable};
use crate::lexer::Kind;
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

impl Parser {
    /// Gives the value too, unless the variable is an aggregate.
    pub(super) fn initialize(&mut self, variable: Handle<Variable>) -> Result<Option<Expression>> {
        let ty = self.program.variables[variable].of.ty.clone();
        if !self.peek().is("{") && !matches!(ty, Type::Array(..)) {
            let value = self.value()?;
            let value = self.assignable(value, &ty)?;
            self.emit(Action::Store { place: Place::Variable(variable), lanes: None, value: value.clone() });
            return Ok(Some(value));
        }
        if !self.peek().is("{") && self.peek().kind != Kind::Text {
            return self.span().invalid("An array's values go in braces, as in {1, 2, 3}.");
        }
        self.program.variables[variable].address_taken = true;
        self.emit(Action::Clear(variable));
        let count = self.fill(variable, &ty, 0, &mut None)?;
        if let Type::Array(element, 0) = ty {
            self.program.variables[variable].of.ty = Type::Array(Rc::clone(&element), count);
        }
        Ok(None)
    }

    /// Fills the object at `offset`, and counts its parts. `waiting` is a value that was read for an outer one.
    fn fill(
        &mut self,
        variable: Handle<Variable>,
        ty: &Type,
        offset: u32,
        waiting: &mut Option<Expression>,
    ) -> Result<u32> {
        self.check_limits(u64::from(offset) + u64::from(ty.size()), 0)?;
        if waiting.is_none() {
            if self.take("{") {
                let count = match part(ty, 0) {
                    Some(_) => self.nested(|parser| parser.fill_parts(variable, ty, offset, true, &mut None))?,
                    None => self.nested(|parser| parser.fill(variable, ty, offset, &mut None))?,
                };
                self.take(",");
                if !self.take("}") {
                    return self.span().invalid(format!(
                        "There are more values here than {} holds, or a “}}” is missing.",
                        ty.with_article()
                    ));
                }
                return Ok(count);
            }
            if let Type::Array(element, length) = ty
                && self.peek().kind == Kind::Text
                && element.size() == 1
                && element.is_integer()
            {
                let bytes = self.string();
                for (index, &byte) in (0..).zip(&bytes).take_while(|&(index, _)| *length == 0 || index < *length) {
                    self.store_part(variable, offset + index, constant(Scalar::Char, byte.into()));
                }
                return Ok(bytes.len() as u32 + 1);
            }
            // Only a struct can be given whole, so an array's first element reads its own value.
            if !matches!(ty, Type::Array(..)) {
                *waiting = Some(self.value()?);
            }
        }
        match waiting.take_if(|value| value.ty == *ty || !ty.is_aggregate()) {
            Some(value) => {
                let value = self.assignable(value, ty)?;
                self.store_part(variable, offset, value);
                Ok(1)
            }
            None => self.nested(|parser| parser.fill_parts(variable, ty, offset, false, waiting)),
        }
    }

    fn fill_parts(
        &mut self,
        variable: Handle<Variable>,
        ty: &Type,
        offset: u32,
        braced: bool,
        waiting: &mut Option<Expression>,
    ) -> Result<u32> {
        let is_union = matches!(ty, Type::Record(record) if record.is_union);
        let designates = |parser: &Self, distance| parser.ahead(distance).is(".") || parser.ahead(distance).is("[");
        let (mut index, mut count) = (0, 0);
        while !(braced && self.peek().is("}")) {
            let mut target = None;
            while braced && designates(self, 0) {
                let (outer, start) = target.clone().unwrap_or((ty.clone(), 0));
                let place = self.designator(&outer)?;
                let Some((inner, within)) = part(&outer, place) else {
                    return self.span().invalid(format!("A {outer} has no such part."));
                };
                index = if target.is_none() { place } else { index };
                target = Some((inner, within.saturating_add(start)));
            }
            if target.is_some() {
                self.expect("=")?;
            }
            let Some((inner, within)) = target.or_else(|| part(ty, index)) else { break };
            self.fill(variable, &inner, offset.saturating_add(within), waiting)?;
            index += 1;
            count = count.max(index);
            let has_room = !is_union && part(ty, index).is_some();
            let goes_on = if designates(self, 1) { braced } else { has_room && !self.ahead(1).is("}") };
            if !(goes_on && self.take(",")) {
                break;
            }
        }
        Ok(count)
    }

    fn designator(&mut self, ty: &Type) -> Result<u32> {
        if self.next().is("[") {
            let index = self.integer_constant("An index here")?;
            self.expect("]")?;
            return Ok(u32::try_from(index).unwrap_or(u32::MAX - 1));
        }
        let name = self.name()?;
        let place = if let Type::Record(record) = ty {
            record.members().iter().position(|member| member.name == name)
        } else {
            None
        };
        place.map_or_else(
            || self.span().invalid(format!("{ty} has no member {}.", quoted(&name))),
            |place| Ok(place as u32),
        )
    }

    fn store_part(&mut self, variable: Handle<Variable>, offset: u32, value: Expression) {
        let pointer = Type::pointer(value.ty.clone(), self.program.variables[variable].of.space, false);
        let start = node(pointer.clone(), Node::Address(variable));
        let place = Place::Behind(node(pointer, Node::Offset(start, constant(Scalar::Int, 1), offset.into())));
        self.emit(Action::Store { place, lanes: None, value });
    }
}
