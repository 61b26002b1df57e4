//! Writes the reads, writes and copies through pointers. `accessors.rs` has the functions that these call.

use ndrange_findings::Fault;
use ndrange_text::joined;

use super::accessors::Access;
use super::addressing::{moved, pointer_type};
use super::code::Code;
use super::pointers::{Target, Targets};
use super::report::Site;
use super::syntax::{LANES, WORD_BYTES, number_type, recast, scalar_type};
use super::writer::Writer;
use crate::ir::Expression;
use crate::types::{Scalar, Space};

/// An element of a WGSL array, named with no test of its index.
struct Element {
    code: Code,
    scalar: Scalar,
}

impl Writer<'_> {
    /// Some lanes of the value behind a pointer.
    pub fn read(&mut self, pointer: &Expression, scalar: Scalar, lanes: &[u8]) -> Code {
        if let Some(code) = self.direct_read(pointer, scalar, lanes) {
            return code;
        }
        let targets = self.analysis.pointers.targets(pointer);
        let accessor = self.accessor(&targets, Access::Read, scalar);
        let width = self.width_in_indices(&targets, scalar);
        let at = self.pointer(pointer);
        let site = self.access_site(&targets, false);
        if let [lane] = *lanes {
            let at = moved(at, &targets, width * i64::from(lane));
            return Code::call(accessor, format!("{at}, {site}"));
        }

        let function = self.helper(vector_accessor_name(&accessor, lanes), |_| {
            let mut reads = Vec::new();
            for &lane in lanes {
                let at = moved("at".into(), &targets, width * i64::from(lane));
                reads.push(format!("{accessor}({at}, site)"));
            }
            let ty = number_type(scalar, lanes.len() as u8);
            let reads = reads.join(", ");
            format!("(at: {}, site: u32) -> {ty} {{\n    return {ty}({reads});\n}}", pointer_type(&targets))
        });
        Code::call(function, format!("{at}, {site}"))
    }

    /// `None` if a lane needs an accessor.
    fn direct_read(&mut self, pointer: &Expression, scalar: Scalar, lanes: &[u8]) -> Option<Code> {
        let mut values = Vec::new();
        for &lane in lanes {
            let element = self.element(pointer, scalar, lane)?;
            values.push(recast(element.code, element.scalar, scalar, 1));
        }
        if lanes.len() == 1 {
            return values.pop();
        }
        Some(Code::call(number_type(scalar, lanes.len() as u8), joined(values, ", ")))
    }

    /// Without `lanes`, the whole value is written.
    pub fn write(&mut self, pointer: &Expression, lanes: Option<&[u8]>, value: &Expression) {
        let is_pointer = value.ty.target().is_some();
        let (scalar, lane_count) = if is_pointer { (Scalar::UInt, 1) } else { self.number(&value.ty) };
        let code = if is_pointer { self.stored_pointer(value) } else { self.value(value) };
        let every_lane = Vec::from_iter(0..lane_count);
        let lanes = lanes.unwrap_or(&every_lane);
        if let [lane] = *lanes
            && let Some(element) = self.element(pointer, scalar, lane)
        {
            self.emit(format!("{} = {};", element.code, recast(code, scalar, element.scalar, 1)));
            return;
        }

        let targets = self.analysis.pointers.targets(pointer);
        let accessor = self.accessor(&targets, Access::Write, scalar);
        let width = self.width_in_indices(&targets, scalar);
        let at = self.pointer(pointer);
        let site = self.access_site(&targets, true);
        if let [lane] = *lanes {
            let at = moved(at, &targets, width * i64::from(lane));
            self.emit(format!("{accessor}({at}, {code}, {site});"));
            return;
        }

        let function = self.helper(vector_accessor_name(&accessor, lanes), |_| {
            let mut writes = String::new();
            for (&lane, letter) in lanes.iter().zip(LANES) {
                let at = moved("at".into(), &targets, width * i64::from(lane));
                writes += &format!("    {accessor}({at}, value.{letter}, site);\n");
            }
            let ty = number_type(scalar, lane_count);
            format!("(at: {}, value: {ty}, site: u32) {{\n{writes}}}", pointer_type(&targets))
        });
        self.emit(format!("{function}({at}, {code}, {site});"));
    }

    /// Copies a struct, one unit at a time.
    pub fn copy(&mut self, to: &Expression, from: &Expression, units: u32, unit_bytes: u32) {
        let unit = Scalar::integer(unit_bytes, false);
        let destinations = self.analysis.pointers.targets(to);
        let sources = self.analysis.pointers.targets(from);
        let write = self.accessor(&destinations, Access::Write, unit);
        let read = self.accessor(&sources, Access::Read, unit);
        let function = self.helper(format!("copy_{read}_{write}"), |writer| {
            let destination = writer.pointer_to_unit("a_", &destinations, unit);
            let source = writer.pointer_to_unit("b_", &sources, unit);
            format!(
                "(a_: {}, b_: {}, c_: i32, site: vec2u) {{\n    \
                 for (var at = 0; at < c_; at++) {{\n        \
                 let value: {} = {read}({source}, site.y);\n        \
                 {write}({destination}, value, site.x);\n    \
                 }}\n}}",
                pointer_type(&destinations),
                pointer_type(&sources),
                scalar_type(unit)
            )
        });
        let write_site = self.access_site(&destinations, true);
        let read_site = self.access_site(&sources, false);
        let to = self.pointer(to);
        let from = self.pointer(from);
        self.emit(format!("{function}({to}, {from}, {units}, vec2u({write_site}, {read_site}));"));
    }

    /// Within a copy's loop, the pointer to unit number `at` after `start`.
    fn pointer_to_unit(&self, start: &str, targets: &Targets, unit: Scalar) -> String {
        let width = self.width_in_indices(targets, unit);
        if targets.len() > 1 { format!("{start} + vec2i(0, at * {width})") } else { format!("{start} + at * {width}") }
    }

    /// `None` unless the access is to a local or private word, and cannot be out of bounds.
    fn element(&mut self, pointer: &Expression, scalar: Scalar, lane: u8) -> Option<Element> {
        let Some(&Some(object)) = self.analysis.pointers.targets(pointer).first() else { return None };
        let offset = self.byte_offset_bounds(pointer)?;
        let usage = &self.analysis.pointers.objects[&object];
        let placement = &self.analysis.storage.placements[&object];
        let array = &self.analysis.storage.arrays[placement.array];

        let is_unbound = matches!(usage.space, Space::Local | Space::Private);
        let is_plain_word = usage.granularity == WORD_BYTES && scalar.size() == WORD_BYTES && !array.atomic;
        let end = offset.most + i64::from(WORD_BYTES) * (i64::from(lane) + 1);
        let is_inside = offset.least >= 0 && end <= placement.bytes.into();
        if !(is_unbound && is_plain_word && is_inside) {
            return None;
        }
        let index = self.pointer(pointer).plus(lane.into());
        Some(Element { code: Code::Primary(format!("{}[{index}]", array.name)), scalar: array.element })
    }

    /// Makes a site for each target of an access, and gives the number of the first.
    pub fn access_site(&mut self, targets: &Targets, writes: bool) -> String {
        let sites = targets.iter().map(|&target| self.site_for(target, writes)).collect();
        self.add_sites(sites)
    }

    fn site_for(&self, target: Target, writes: bool) -> Site {
        let Some(object) = target else { return Site::plain(self.line, Fault::NullPointer) };
        let variable = &self.analysis.program.variables[object];
        let ty = variable.qualified.ty.target().map_or(&variable.qualified.ty, |pointee| &pointee.ty);
        let element_bytes = ty.element().size().max(1);
        let length = self.analysis.storage.placements[&object].bytes / element_bytes;
        Site {
            line: self.line,
            fault: Fault::OutOfBounds { buffer: variable.name.clone(), index: 0, length, writes },
            granularity: self.analysis.pointers.objects[&object].granularity,
            element_bytes,
        }
    }

    /// How far an index moves from one such scalar to the next.
    fn width_in_indices(&self, targets: &Targets, scalar: Scalar) -> i64 {
        (scalar.size() / self.analysis.pointers.granularity(targets)).into()
    }
}

/// Of the function that calls `accessor` for each of these lanes.
fn vector_accessor_name(accessor: &str, lanes: &[u8]) -> String {
    format!("{accessor}_{}", joined(lanes.iter().map(|lane| format!("{lane:x}")), ""))
}
