//! Writes pointers, and the accesses through them. `accessors.rs` has the functions that these call.

use ndrange_findings::Fault;
use ndrange_text::joined;

use super::accessors::Access;
use super::code::Code;
use super::pointers::{Targets, pointer_type};
use super::report::Site;
use super::storage::SPACING;
use super::syntax::{LANES, number_type, recast, scalar_type};
use super::writer::Writer;
use crate::ir::{Expression, Handle, Node, Place, Variable};
use crate::types::{Scalar, Space};

impl Writer<'_> {
    /// An index, or a `vec2i` of an address and an index if it has several targets.
    pub fn pointer(&mut self, pointer: &Expression) -> Code {
        let (base, index, stride) = match *pointer.node {
            Node::Read(Place::Variable(variable)) if !self.scope.fixed.contains(&variable) => {
                return Code::Primary(self.name_of(variable));
            }
            Node::Offset(ref base, ref index, stride) => (base, index, stride),
            Node::Read(Place::Behind(ref place)) => return self.loaded_pointer(place),
            _ => return Code::Integer(0),
        };
        let targets = self.facts.pointers.targets(base);
        let base = self.pointer(base);
        let grain = i64::from(self.facts.pointers.grain(&targets));
        if let Some(&[count]) = index.constant() {
            let count = (i64::from(count as i32) * stride / grain).clamp(-0x3000_0000, 0x3000_0000);
            return moved(base, &targets, count);
        }
        let (scalar, _) = self.number(&index.ty);
        let count = recast(self.value(index), scalar, Scalar::Int, 1);
        let is_small = self.bounds(index).is_some_and(|(least, most)| (most.max(-least) * stride).abs() < 1 << 28);
        let count = match stride / grain {
            0 => return base,
            1 => count,
            stride if is_small || stride == -1 => count.binary("*", &Code::Integer(stride)),
            stride => Code::call(self.library("scaled"), format!("{count}, {stride}")),
        };
        match targets.len() {
            2.. => base.binary("+", &pair(0, count)),
            _ if base == Code::Integer(0) => count,
            _ => base.binary("+", &count),
        }
    }

    /// In memory a pointer is its address, which tells its object.
    fn loaded_pointer(&mut self, place: &Expression) -> Code {
        let targets = self.facts.pointers.in_memory();
        let address = self.read(place, Scalar::UInt, &[0]);
        if targets.len() == 1 {
            return Code::call("i32", address);
        }
        let function = self.helper("cl_pointer_at".into(), |writer| {
            let test = |&target: &Option<Handle<Variable>>| {
                format!(
                    "    if a_ >= {}u {{ at = {}; }}\n",
                    (writer.start_of(target) as u32).saturating_sub(SPACING / 2),
                    writer.start_of(target)
                )
            };
            let tests = joined(targets.iter().skip(1).map(test), "");
            let grain = writer.facts.pointers.grain(&targets);
            format!(
                "(a_: u32) -> vec2i {{\n    var at = 0;\n{tests}    return vec2i(at, (i32(a_) - at) / {grain});\n}}"
            )
        });
        Code::call(function, address)
    }

    pub fn start_of(&self, object: Option<Handle<Variable>>) -> i32 {
        object.map_or(0, |object| self.facts.storage.homes[&object].address as i32)
    }

    /// The value in the form that `variable` holds.
    pub fn value_for(&mut self, variable: Handle<Variable>, value: &Expression) -> Code {
        if value.ty.target().is_none() {
            return self.value(value);
        }
        let targets = self.facts.pointers.targets(value);
        let code = self.pointer(value);
        match targets.first() {
            Some(&only) if targets.len() == 1 && self.facts.pointers.of_variable(variable).len() > 1 => {
                pair(self.start_of(only), code)
            }
            _ => code,
        }
    }

    /// A pointer as a `uint`.
    pub fn address(&mut self, pointer: &Expression) -> Code {
        let targets = self.facts.pointers.targets(pointer);
        let code = self.pointer(pointer);
        let whole = match targets.first() {
            Some(&only) if targets.len() == 1 => pair(self.start_of(only), code),
            _ => code,
        };
        Code::call(self.library("address_of"), format!("{whole}, {}", self.facts.pointers.grain(&targets)))
    }

    /// In bytes from the start of its object.
    fn reach(&self, pointer: &Expression) -> Option<(i64, i64)> {
        match *pointer.node {
            Node::Address(_) => Some((0, 0)),
            Node::Read(Place::Variable(variable)) if self.scope.fixed.contains(&variable) => Some((0, 0)),
            Node::Offset(ref base, ref index, stride @ 0..) => {
                let (least, most) = self.reach(base)?;
                let (first, last) = self.bounds(index)?;
                Some((least + first * stride, most + last * stride))
            }
            _ => None,
        }
    }

    /// The array element itself, for an access to a local or private word that cannot be out of bounds.
    fn element(&mut self, pointer: &Expression, scalar: Scalar, lane: u8) -> Option<(Code, Scalar)> {
        let object = (*self.facts.pointers.targets(pointer).first()?)?;
        let (least, most) = self.reach(pointer)?;
        let usage = &self.facts.pointers.objects[&object];
        let home = &self.facts.storage.homes[&object];
        let array = &self.facts.storage.arrays[home.array];
        let is_plain = matches!(usage.space, Space::Local | Space::Private) && usage.grain == 4 && !array.atomic;
        let is_inside = least >= 0 && most + 4 * (i64::from(lane) + 1) <= home.bytes.into();
        (is_plain && is_inside && scalar.size() == 4).then(|| {
            (Code::Primary(format!("{}[{}]", array.name, self.pointer(pointer).plus(lane.into()))), array.cell)
        })
    }

    pub fn sites_of(&mut self, targets: &Targets, writes: bool) -> String {
        let site = |target: &Option<Handle<Variable>>| {
            let Some(object) = target else { return Site::plain(self.line, Fault::NullPointer) };
            let variable = &self.facts.program.variables[*object];
            let ty = variable.of.ty.target().map_or(&variable.of.ty, |target| &target.ty);
            let element_bytes = ty.element().size().max(1);
            let length = self.facts.storage.homes[object].bytes / element_bytes;
            Site {
                line: self.line,
                fault: Fault::OutOfBounds { buffer: variable.name.clone(), index: 0, length, writes },
                grain: self.facts.pointers.objects[object].grain,
                element_bytes,
            }
        };
        self.site(targets.iter().map(site).collect())
    }

    /// Some lanes of the value behind a pointer.
    pub fn read(&mut self, pointer: &Expression, scalar: Scalar, lanes: &[u8]) -> Code {
        let ty = number_type(scalar, lanes.len() as u8);
        let direct = |&lane: &u8| self.element(pointer, scalar, lane).map(|(code, cell)| recast(code, cell, scalar, 1));
        match lanes.iter().map(direct).collect::<Option<Vec<_>>>() {
            Some(mut elements) if lanes.len() == 1 => return elements.remove(0),
            Some(elements) => return Code::call(ty, joined(elements, ", ")),
            None => {}
        }
        let targets = self.facts.pointers.targets(pointer);
        let function = self.accessor(&targets, Access::Read, scalar);
        let width = self.width(&targets, scalar);
        let at = self.pointer(pointer);
        let site = self.sites_of(&targets, false);
        let call = |at: Code, lane: u8, site: &str| {
            Code::call(&function, format!("{}, {site}", moved(at, &targets, width * i64::from(lane))))
        };
        if let [lane] = *lanes {
            return call(at, lane, &site);
        }
        let parts = joined(lanes.iter().map(|&lane| call("at".into(), lane, "site")), ", ");
        let name = format!("{function}_{}", joined(lanes.iter().map(|lane| format!("{lane:x}")), ""));
        let rest = format!("(at: {}, site: u32) -> {ty} {{\n    return {ty}({parts});\n}}", pointer_type(&targets));
        Code::call(self.helper(name, |_| rest), format!("{at}, {site}"))
    }

    pub fn write(&mut self, pointer: &Expression, lanes: Option<&[u8]>, value: &Expression) {
        let ((scalar, count), code) = match value.ty.target() {
            Some(_) => ((Scalar::UInt, 1), self.address(value)),
            None => (self.number(&value.ty), self.value(value)),
        };
        let lanes = lanes.map_or_else(|| Vec::from_iter(0..count), Vec::from);
        if let [lane] = lanes[..]
            && let Some((element, cell)) = self.element(pointer, scalar, lane)
        {
            return self.emit(format!("{element} = {};", recast(code, scalar, cell, 1)));
        }
        let targets = self.facts.pointers.targets(pointer);
        let mut function = self.accessor(&targets, Access::Write, scalar);
        let width = self.width(&targets, scalar);
        let mut at = self.pointer(pointer);
        let site = self.sites_of(&targets, true);
        if let [lane] = lanes[..] {
            at = moved(at, &targets, width * i64::from(lane));
        } else {
            let part = |(&lane, letter): (&u8, &str)| {
                format!(
                    "    {function}({}, value.{letter}, site);\n",
                    moved("at".into(), &targets, width * i64::from(lane))
                )
            };
            let parts = joined(lanes.iter().zip(LANES).map(part), "");
            let ty = number_type(scalar, count);
            let name = format!("{function}_{}", joined(lanes.iter().map(|lane| format!("{lane:x}")), ""));
            function = self
                .helper(name, |_| format!("(at: {}, value: {ty}, site: u32) {{\n{parts}}}", pointer_type(&targets)));
        }
        self.emit(format!("{function}({at}, {code}, {site});"));
    }

    /// Copies a struct.
    pub fn copy(&mut self, to: &Expression, from: &Expression, units: u32, unit_bytes: u32) {
        let unit = Scalar::integer(unit_bytes, false);
        let [target, source] = [to, from].map(|pointer| self.facts.pointers.targets(pointer));
        let write = self.accessor(&target, Access::Write, unit);
        let read = self.accessor(&source, Access::Read, unit);
        let [to_next, from_next] = [(&target, "a_"), (&source, "b_")].map(|(targets, name)| {
            let width = self.width(targets, unit);
            if targets.len() > 1 {
                format!("{name} + vec2i(0, at * {width})")
            } else {
                format!("{name} + at * {width}")
            }
        });
        let function = self.helper(format!("copy_{read}_{write}"), |_| {
            format!(
                "(a_: {}, b_: {}, c_: i32, site: vec2u) {{\n    for (var at = 0; at < c_; at++) {{\n        \
                 let value: {} = {read}({from_next}, site.y);\n        {write}({to_next}, value, site.x);\n    }}\n}}",
                pointer_type(&target),
                pointer_type(&source),
                scalar_type(unit)
            )
        });
        let sites = [self.sites_of(&target, true), self.sites_of(&source, false)].join(", ");
        let to = self.pointer(to);
        let from = self.pointer(from);
        self.emit(format!("{function}({to}, {from}, {units}, vec2u({sites}));"));
    }

    /// Of one scalar, in the unit that the pointer counts in.
    fn width(&self, targets: &Targets, scalar: Scalar) -> i64 {
        (scalar.size() / self.facts.pointers.grain(targets)).into()
    }
}

/// A pointer that has several targets: the address of its object, and an index.
pub fn pair(address: i32, index: Code) -> Code {
    Code::call("vec2i", format!("{address}, {index}"))
}

fn moved(pointer: Code, targets: &Targets, count: i64) -> Code {
    if targets.len() > 1 && count != 0 {
        pointer.binary("+", &pair(0, Code::Integer(count)))
    } else {
        pointer.plus(count)
    }
}
