//! Elements, members and lanes.

use std::rc::Rc;

use ndrange_text::quoted;

use super::conditionals::Deferred;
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
        matches!(*part.node, Node::Read(Place::Deref(_)) | Node::Binary(Binary::Divide | Binary::Remainder, ..))
    })
}

/// The length of an array that is a row or a member, past which an index can stray without leaving the object.
fn inner_array_length(operand: &Operand) -> Option<u32> {
    let Operand::Object(object) = operand else { return None };
    match (&object.place, &object.qualified.ty) {
        // A member of one element is the old idiom for an array of any length.
        (Place::Deref(_), Type::Array(_, length @ 2..)) => Some(*length),
        _ => None,
    }
}

impl Lowering {
    pub(super) fn suffixed(&mut self, base: &tree::Expression, suffixes: &[(Span, Suffix)]) -> Result<Operand> {
        let (mut operand, suffixes) = match self.built_in_member(base, &suffixes[0].1) {
            Some(value) => (Operand::Value(value), &suffixes[1..]),
            None if matches!(suffixes[0].1, Suffix::Index(_) | Suffix::Arrow(_)) => (self.expression(base)?, suffixes),
            None => (self.lvalue(base)?, suffixes),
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
                    self.member(Operand::Object(self.dereference(pointer)?), member)?
                }
                Suffix::Method { is_arrow: false, call } => self.method_call(operand, &call.name, call)?,
                Suffix::Method { is_arrow: true, call } => {
                    let pointer = self.read(operand);
                    self.method_call(Operand::Object(self.dereference(pointer)?), &call.name, call)?
                }
                Suffix::Step(operator) => self.step(operand, *operator, true)?,
            };
        }
        Ok(operand)
    }

    /// `array` is what a finding about the index calls the operand.
    fn subscript(&mut self, operand: Operand, array: &Rc<str>, index: &tree::Expression) -> Result<Operand> {
        let length_to_check = if self.takes_address { None } else { inner_array_length(&operand) };
        let base = match &operand {
            // The specification does not let a vector be indexed, but every compiler built on Clang does.
            Operand::Object(
                object @ Object { lanes: None, qualified: Qualified { ty: Type::Number(scalar, 2..), .. }, .. },
            ) => self.address(object, Type::Number(*scalar, 1)),
            _ => self.read(operand),
        };
        let bracket = self.span;
        let Deferred { effects, value: mut index } = self.deferred(index)?;
        let base = self.before(base, effects);
        if base.ty.target().is_some() {
            index = self.numeric(index)?;
        }
        if base.ty.target().is_some() && !index.ty.is_integer() {
            return self.span.invalid(format!("An index must be an integer, not {}.", index.ty.with_article()));
        }
        self.span = bracket;
        if let Some(result) = self.overloaded("[]", &[base.clone(), index.clone()])? {
            return Ok(result);
        }
        let base = self.numeric(base)?;
        if index.constant().is_none() {
            self.refuse_host_array(&base)?;
        }
        if let Some(length) = length_to_check
            && index.constant().is_none_or(|lanes| lanes[0] >= length.into())
        {
            if can_fault(&index) {
                index = self.evaluate_now(index);
            }
            self.emit(Action::CheckIndex { array: array.clone(), index: index.clone(), length });
        }
        // C allows `i[array]` too. With no pointer at all, `dereference` gives the error.
        let has_pointer = base.ty.target().is_some() || index.ty.target().is_some();
        let pointer = if has_pointer { self.operation(Binary::Add, base, index)? } else { base };
        self.dereference(pointer).map(Operand::Object)
    }

    pub(super) fn member(&mut self, operand: Operand, name: &str) -> Result<Operand> {
        let object = match operand {
            Operand::Value(value) if value.ty.lanes() > 1 => {
                let lanes = self.lanes(name, &value.ty)?;
                let value = self.within_depth_limit(value);
                return Ok(Operand::Value(swizzled(value, lanes)));
            }
            Operand::Value(value) => {
                let temporary = self.temporary_holding(value);
                self.object_of(temporary)
            }
            Operand::Object(object) => object,
        };
        let ty = object.ty();
        if ty.lanes() > 1 {
            let mut lanes = self.lanes(name, &ty)?;
            if let Some(outer) = &object.lanes {
                lanes = lanes.into_iter().map(|lane| outer[usize::from(lane)]).collect();
            }
            return Ok(Operand::Object(Object { lanes: Some(lanes), ..object }));
        }
        let Some(member) = find_member(&ty, name) else {
            let remedy = if ty.target().is_some() { " Through a pointer, use ->." } else { "" };
            return self.span.invalid(format!("{ty} has no member {}.{remedy}", quoted(name)));
        };
        self.member_at(&object, &member).map(Operand::Object)
    }

    pub(super) fn member_at(&mut self, object: &Object, member: &Member) -> Result<Object> {
        let mut object = object.clone();
        object.qualified.is_const &= !member.is_mutable;
        let start = self.address_as(&object, member.ty.clone(), member.identity);
        self.dereference(offset(start, constant(Scalar::Int, 1), member.offset.into()))
    }

    /// The lanes of a vector that a name such as `xy`, `s03` or `hi` picks.
    fn lanes(&self, name: &str, ty: &Type) -> Result<Vec<u8>> {
        let count = ty.lanes();
        match half_named(name, count).or_else(|| spelled_lanes(name)) {
            Some(lanes) if [1, 2, 3, 4, 8, 16].contains(&lanes.len()) && lanes.iter().all(|&lane| lane < count) => {
                Ok(lanes)
            }
            _ => self.span.invalid(format!("A {ty} has no lanes called {}.", quoted(name))),
        }
    }
}

/// The lanes of `lo`, `hi`, `even` or `odd` in a vector of `count`.
fn half_named(name: &str, count: u8) -> Option<Vec<u8>> {
    let padded = count.next_power_of_two();
    let (range, step) = match name {
        "lo" => (0..padded / 2, 1),
        "hi" => (padded / 2..padded, 1),
        "even" => (0..padded, 2),
        "odd" => (1..padded, 2),
        _ => return None,
    };
    // The missing fourth lane of a 3-vector is undefined, so the third stands in for it.
    Some(range.step_by(step).map(|lane| lane.min(count - 1)).collect())
}

/// The lanes of a name that has a letter or a digit for each.
fn spelled_lanes(name: &str) -> Option<Vec<u8>> {
    let read = |text: &str, alphabet: &str| -> Option<Vec<u8>> {
        text.chars().map(|letter| alphabet.find(letter).map(|lane| lane as u8)).collect()
    };
    match name.strip_prefix(['s', 'S']) {
        Some(digits) => read(&digits.to_lowercase(), "0123456789abcdef"),
        None => read(name, "xyzw").or_else(|| read(name, "rgba")),
    }
}

/// It looks within the structs and unions that have no name, too.
fn find_member(ty: &Type, name: &str) -> Option<Member> {
    let Type::Record(record) = ty else { return None };
    for member in record.members() {
        if !member.name.is_empty() {
            if *member.name == *name {
                return Some(member.clone());
            }
        } else if matches!(&member.ty, Type::Record(inner) if inner.name == Record::UNNAMED)
            && let Some(inner) = find_member(&member.ty, name)
        {
            return Some(Member { offset: member.offset + inner.offset, ..inner });
        }
    }
    None
}
