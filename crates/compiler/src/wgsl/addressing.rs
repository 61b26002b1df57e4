//! Writes pointers. A pointer is an index into its object. One with several targets is a `vec2i` of the object's
//! address and that index.

use super::code::Code;
use super::pointers::{Target, Targets, only_target};
use super::report::{Reason, line_word};
use super::storage::ADDRESS_GAP;
use super::syntax::recast;
use super::writer::Writer;
use crate::ir::{Expression, Handle, Node, Place, Variable};
use crate::types::Scalar;

/// An offset stops here, so that it cannot wrap back into bounds. `scaled` in `runtime.wgsl` has the same limit.
const MAX_OFFSET: i64 = 0x3000_0000;
/// An offset that is known to be smaller cannot wrap, and so needs no such limit.
const SAFE_OFFSET_BYTES: i64 = 1 << 28;

impl Writer<'_> {
    pub fn pointer(&mut self, pointer: &Expression) -> Code {
        match *pointer.node {
            Node::Read(Place::Variable(variable)) if !self.scope.unmoved_buffers.contains(&variable) => {
                Code::Primary(self.name_of(variable))
            }
            Node::Offset(ref base, ref index, stride) => self.offset_pointer(base, index, stride),
            Node::Read(Place::Deref(ref stored_at)) => self.loaded_pointer(stored_at),
            _ => Code::Integer(0),
        }
    }

    fn offset_pointer(&mut self, base: &Expression, index: &Expression, stride_bytes: i64) -> Code {
        let targets = self.analysis.pointers.targets(base);
        let base = self.pointer(base);
        let granularity = i64::from(self.analysis.pointers.granularity(&targets));
        if let Some(&[count]) = index.constant() {
            let offset = i64::from(count as i32) * stride_bytes / granularity;
            return moved(base, &targets, offset.clamp(-MAX_OFFSET, MAX_OFFSET));
        }

        let (scalar, _) = self.number(&index.ty);
        let count = recast(self.value(index), scalar, Scalar::Int, 1);
        let cannot_wrap =
            self.bounds(index).is_some_and(|bounds| (bounds.magnitude() * stride_bytes).abs() < SAFE_OFFSET_BYTES);
        let offset = match stride_bytes / granularity {
            0 => return base,
            1 => count,
            stride if cannot_wrap || stride == -1 => count.binary("*", &Code::Integer(stride)),
            stride => Code::call(self.library("scaled"), format!("{count}, {stride}")),
        };
        if targets.len() > 1 {
            base.binary("+", &wide_pointer(0, offset))
        } else if base == Code::Integer(0) {
            offset
        } else {
            base.binary("+", &offset)
        }
    }

    /// A pointer is kept in memory as its address, from which its object can be told.
    fn loaded_pointer(&mut self, stored_at: &Expression) -> Code {
        let targets = self.analysis.pointers.in_memory();
        let address = self.read(stored_at, Scalar::UInt, &[0]);
        if targets.len() == 1 {
            return Code::call("i32", address);
        }
        Code::call(self.address_to_pointer(), address)
    }

    /// Its address. If that would lead back to another object, the shader gives up, and leaves it to the simulator.
    pub fn stored_pointer(&mut self, pointer: &Expression) -> Code {
        let targets = self.analysis.pointers.in_memory();
        if targets.len() == 1 || !self.analysis.is_guarded || pointer.constant().is_some() {
            return self.address(pointer);
        }
        let function = self.helper("cl_stored_pointer".into(), |writer| {
            let granularity = writer.analysis.pointers.granularity(&targets);
            format!(
                "(a_: vec2i, b_: u32) -> u32 {{\n    \
                 let at = {}(a_, {granularity});\n    \
                 if any({}(at) != a_) {{ {}({}u, b_); }}\n    \
                 return at;\n}}",
                writer.library("address_of"),
                writer.address_to_pointer(),
                writer.library("give_up_because"),
                Reason::StrayPointer as u32
            )
        });
        Code::call(function, format!("{}, {}u", self.pointer_with_address(pointer), line_word(self.line)))
    }

    /// The name of the function that undoes `stored_pointer`.
    fn address_to_pointer(&mut self) -> String {
        let targets = self.analysis.pointers.in_memory();
        self.helper("cl_pointer_at".into(), |writer| writer.address_to_pointer_definition(&targets))
    }

    fn address_to_pointer_definition(&self, targets: &Targets) -> String {
        let mut text = String::from("(a_: u32) -> vec2i {\n    var at = 0;\n");
        // The first target is null. An address just before an object still belongs to that object.
        for &target in targets.iter().skip(1) {
            let start = self.start_of(target);
            let lowest = (start as u32).saturating_sub(ADDRESS_GAP / 2);
            text += &format!("    if a_ >= {lowest}u {{ at = {start}; }}\n");
        }
        let granularity = self.analysis.pointers.granularity(targets);
        format!("{text}    return vec2i(at, (i32(a_) - at) / {granularity});\n}}")
    }

    /// The address of a target's first byte.
    pub fn start_of(&self, target: Target) -> i32 {
        target.map_or(0, |object| self.analysis.storage.placements[&object].address as i32)
    }

    /// The value in the form that `variable` holds, which differs if the variable has more targets than the value.
    pub fn value_for(&mut self, variable: Handle<Variable>, value: &Expression) -> Code {
        if value.ty.target().is_none() {
            return self.value(value);
        }
        if self.analysis.pointers.of_variable(variable).len() > 1 {
            self.pointer_with_address(value)
        } else {
            self.pointer(value)
        }
    }

    /// A pointer as a `uint`.
    pub fn address(&mut self, pointer: &Expression) -> Code {
        let targets = self.analysis.pointers.targets(pointer);
        let granularity = self.analysis.pointers.granularity(&targets);
        let code = self.pointer_with_address(pointer);
        Code::call(self.library("address_of"), format!("{code}, {granularity}"))
    }

    /// A pointer as a `vec2i`, even if it has only one target.
    fn pointer_with_address(&mut self, pointer: &Expression) -> Code {
        let code = self.pointer(pointer);
        match only_target(&self.analysis.pointers.targets(pointer)) {
            Some(target) => wide_pointer(self.start_of(target), code),
            None => code,
        }
    }
}

/// A pointer that has several targets: the address of its object, and an index.
pub fn wide_pointer(address: i32, index: Code) -> Code {
    Code::call("vec2i", format!("{address}, {index}"))
}

/// `pointer` with `offset` added to its index.
pub fn moved(pointer: Code, targets: &Targets, offset: i64) -> Code {
    if targets.len() > 1 && offset != 0 {
        pointer.binary("+", &wide_pointer(0, Code::Integer(offset)))
    } else {
        pointer.plus(offset)
    }
}

pub fn pointer_type(targets: &Targets) -> &'static str {
    if targets.len() > 1 { "vec2i" } else { "i32" }
}
