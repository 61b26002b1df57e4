//! Elements, members and lanes.

use std::rc::Rc;

use ndrange_text::quoted;

use super::state::Lowering;
use super::values::{Object, Operand};
use crate::arithmetic::Binary;
use crate::builders::{constant, offset, swizzled};
use crate::diagnostic::{Result, Span};
use crate::ir::{Action, Expression, Node, Place};
use crate::syntax::tree::{self, Form, Suffix};
use crate::types::{Member, Qualified, Record, Scalar, Type};

/// What a finding calls the array that `expression` stands for.
fn name_in(expression: &tree::Expression) -> Rc<str> {
    match &*expression.form {
        Form::Name(name) => name.clone(),
        Form::Bracketed(inner)
        | Form::Prefixed(_, inner)
        | Form::Cast(_, inner)
        | Form::Suffixed(inner, _)
        | Form::Operations(inner, _) => name_in(inner),
        _ => "an array".into(),
    }
}

/// Whether evaluating it twice could report one fault twice.
fn can_fault(index: &Expression) -> bool {
    index.nodes().iter().any(|part| {
        matches!(*part.node, Node::Read(Place::Behind(_)) | Node::Binary(Binary::Divide | Binary::Remainder, ..))
    })
}

impl Lowering {
    pub(super) fn suffixed(&mut self, base: &tree::Expression, suffixes: &[(Span, Suffix)]) -> Result<Operand> {
        let (mut operand, suffixes) = match self.built_in_member(base, &suffixes[0].1) {
            Some(value) => (Operand::Value(value), &suffixes[1..]),
            None => (self.expression(base)?, suffixes),
        };
        let mut name = name_in(base);
        for (span, suffix) in suffixes {
            self.span = *span;
            if let Suffix::Member(member) | Suffix::Arrow(member) = suffix {
                name = member.clone();
            }
            operand = match suffix {
                Suffix::Index(index) => self.subscript(operand, &name, index)?,
                Suffix::Member(member) => self.member(operand, member)?,
                Suffix::Arrow(member) => {
                    let pointer = self.read(operand);
                    self.member(Operand::Object(self.behind(pointer)?), member)?
                }
                Suffix::Method { is_arrow: false, call } => self.method_call(operand, &call.name, call)?,
                Suffix::Method { is_arrow: true, call } => {
                    let pointer = self.read(operand);
                    self.method_call(Operand::Object(self.behind(pointer)?), &call.name, call)?
                }
                Suffix::Step(operator) => self.step(operand, *operator, true)?,
            };
        }
        Ok(operand)
    }

    fn subscript(&mut self, operand: Operand, array: &Rc<str>, index: &tree::Expression) -> Result<Operand> {
        // A member of one element is the old idiom for an array of any length.
        let inner_length = match &operand {
            Operand::Object(Object {
                place: Place::Behind(_),
                of: Qualified { ty: Type::Array(_, length @ 2..), .. },
                ..
            }) if !self.takes_address => Some(*length),
            _ => None,
        };
        // Not in the specification, but every compiler built on Clang lets a vector be indexed.
        let base = match &operand {
            Operand::Object(
                object @ Object { lanes: None, of: Qualified { ty: Type::Number(scalar, 2..), .. }, .. },
            ) => self.address(object, Type::Number(*scalar, 1)),
            _ => self.read(operand),
        };
        let bracket = self.span;
        let mut index = self.value(index)?;
        if base.ty.target().is_some() && !index.ty.is_integer() {
            return self.span.invalid(format!("An index must be an integer, not {}.", index.ty.with_article()));
        }
        self.span = bracket;
        if let Some(result) = self.overloaded("[]", &[base.clone(), index.clone()])? {
            return Ok(result);
        }
        if let Some(length) =
            inner_length.filter(|&length| index.constant().is_none_or(|known| known[0] >= length.into()))
        {
            if can_fault(&index) {
                index = self.kept(index);
            }
            self.emit(Action::CheckIndex { array: array.clone(), index: index.clone(), length });
        }
        let pointer = if base.ty.target().or(index.ty.target()).is_some() {
            self.operation(Binary::Add, base, index)?
        } else {
            base
        };
        self.behind(pointer).map(Operand::Object)
    }

    pub(super) fn member(&mut self, operand: Operand, name: &str) -> Result<Operand> {
        let object = match operand {
            Operand::Value(value) if value.ty.lanes() > 1 => {
                let lanes = self.lanes(name, &value.ty)?;
                let value = self.read(Operand::Value(value));
                return Ok(Operand::Value(swizzled(value, lanes)));
            }
            Operand::Value(value) => {
                let temporary = self.temporary(value.ty.clone());
                self.emit(Action::Store { place: Place::Variable(temporary), lanes: None, value });
                self.object_of(temporary)
            }
            Operand::Object(object) => object,
        };
        let ty = object.ty();
        if ty.lanes() > 1 {
            let lanes = self.lanes(name, &ty)?.into_iter();
            let lanes =
                lanes.map(|lane| object.lanes.as_ref().map_or(lane, |outer| outer[usize::from(lane)])).collect();
            return Ok(Operand::Object(Object { lanes: Some(lanes), ..object }));
        }
        let Some(member) = (if let Type::Record(record) = &ty { find_member(record, name) } else { None }) else {
            let remedy = if ty.target().is_some() { " Through a pointer, use ->." } else { "" };
            return self.span.invalid(format!("{ty} has no member {}.{remedy}", quoted(name)));
        };
        self.member_at(&object, &member).map(Operand::Object)
    }

    pub(super) fn member_at(&mut self, object: &Object, member: &Member) -> Result<Object> {
        let start = self.address(object, member.ty.clone());
        self.behind(offset(start, constant(Scalar::Int, 1), member.offset.into()))
    }

    fn lanes(&self, name: &str, ty: &Type) -> Result<Vec<u8>> {
        let count = ty.lanes();
        let padded = ty.lanes().next_power_of_two();
        let letters = |alphabet: &str, text: &str| {
            text.chars().map(|letter| alphabet.find(letter).map(|lane| lane as u8)).collect::<Option<Vec<_>>>()
        };
        // The missing fourth lane of a 3-vector is undefined, so the third stands in for it.
        let halves = |lanes: &mut dyn Iterator<Item = u8>| Some(lanes.map(|lane| lane.min(count - 1)).collect());
        let lanes = match name {
            "lo" => halves(&mut (0..padded / 2)),
            "hi" => halves(&mut (padded / 2..padded)),
            "even" => halves(&mut (0..padded).step_by(2)),
            "odd" => halves(&mut (1..padded).step_by(2)),
            _ if name.starts_with(['s', 'S']) => letters("0123456789abcdef", &name[1..].to_lowercase()),
            _ => letters("xyzw", name).or_else(|| letters("rgba", name)),
        };
        match lanes {
            Some(lanes) if [1, 2, 3, 4, 8, 16].contains(&lanes.len()) && lanes.iter().all(|&lane| lane < count) => {
                Ok(lanes)
            }
            _ => self.span.invalid(format!("A {ty} has no lanes called {}.", quoted(name))),
        }
    }
}

fn find_member(record: &Record, name: &str) -> Option<Member> {
    record.members().iter().find_map(|member| match &member.ty {
        Type::Record(inner) if member.name.is_empty() && inner.name == "(unnamed)" => {
            find_member(inner, name).map(|found| Member { offset: member.offset + found.offset, ..found })
        }
        _ => (*member.name == *name && !name.is_empty()).then(|| member.clone()),
    })
}
