//! The functions through which a shader touches memory. Each tests its index, and reports one that is out of bounds.

use ndrange_text::joined;

use super::addressing::pointer_type;
use super::pointers::{Target, Targets, only_target};
use super::syntax::scalar_type;
use super::words::ScalarInArray;
use super::writer::Writer;
use crate::arithmetic::Binary;
use crate::ir::Atomic;
use crate::types::Scalar;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
    Atomic(Atomic),
    /// An atomic addition of floats whose old value is not wanted.
    AddToSum,
}

impl Access {
    /// The start of its functions' names; for an atomic, also WGSL's own function.
    fn verb(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Atomic(Atomic::Combine(Binary::Add)) => "atomicAdd",
            Self::Atomic(Atomic::Combine(Binary::Subtract)) => "atomicSub",
            Self::Atomic(Atomic::Combine(Binary::BitAnd)) => "atomicAnd",
            Self::Atomic(Atomic::Combine(Binary::BitOr)) => "atomicOr",
            Self::Atomic(Atomic::Combine(_)) => "atomicXor",
            Self::Atomic(Atomic::Min) => "atomicMin",
            Self::Atomic(Atomic::Max) => "atomicMax",
            Self::Atomic(Atomic::Exchange) => "atomicExchange",
            Self::Atomic(Atomic::CompareExchange) => "atomicCompareExchange",
            Self::Atomic(Atomic::IncrementTo) => "atomicInc",
            Self::Atomic(Atomic::DecrementFrom) => "atomicDec",
            Self::AddToSum => "atomicSum",
        }
    }

    /// What it takes between the index and the site.
    fn operands(self) -> &'static [&'static str] {
        match self {
            Self::Read => &[],
            Self::Atomic(Atomic::CompareExchange) => &["old", "value"],
            _ => &["value"],
        }
    }

    fn gives_value(self) -> bool {
        !matches!(self, Self::Write | Self::AddToSum)
    }

    /// How its function ends if it has touched no memory.
    fn fallback_return(self) -> &'static str {
        if self.gives_value() { "    return 0;\n" } else { "" }
    }
}

impl Writer<'_> {
    /// The name of a function that takes a pointer, the access's operands and a site.
    pub fn accessor(&mut self, targets: &Targets, access: Access, scalar: Scalar) -> String {
        let placements = &self.analysis.storage.placements;
        let names = targets.iter().map(|target| target.map_or("null", |object| &placements[&object].name));
        let name = format!("{}_{}_{}", access.verb(), scalar.name(), joined(names, "__"));
        self.helper(name, |writer| writer.accessor_definition(targets, access, scalar))
    }

    fn accessor_definition(&mut self, targets: &Targets, access: Access, scalar: Scalar) -> String {
        let ty = scalar_type(scalar);
        let parameters = joined(access.operands().iter().map(|name| format!("{name}: {ty}, ")), "");
        let result = if access.gives_value() { format!(" -> {ty}") } else { String::new() };
        let body = match only_target(targets) {
            Some(target) => self.body_for_one_target(target, access, scalar),
            None => self.body_for_several_targets(targets, access, scalar),
        };
        format!("(at: {}, {parameters}site: u32){result} {{\n{body}}}", pointer_type(targets))
    }

    fn body_for_one_target(&self, target: Target, access: Access, scalar: Scalar) -> String {
        let Some(object) = target else { return self.fault_report(access) };
        let placement = &self.analysis.storage.placements[&object];
        let Some(last_start) = placement.bytes.checked_sub(scalar.size()) else { return self.fault_report(access) };
        let granularity = self.analysis.pointers.objects[&object].granularity;
        let array = &self.analysis.storage.arrays[placement.array];
        let value = ScalarInArray { array, first_word: placement.first_word, granularity, scalar };
        let code = match access {
            Access::Read => value.read(&self.analysis.library),
            Access::Write => value.write(),
            Access::AddToSum => value.add_to_sum(),
            Access::Atomic(operation) => value.atomic(operation, access.verb()),
        };

        if !self.analysis.is_guarded && matches!(access, Access::Read | Access::Write) {
            return format!("    {}\n", code.replace('\n', "\n    "));
        }
        let length = last_start / granularity + 1;
        let indented = code.replace('\n', "\n        ");
        format!("    if u32(at) < {length}u {{\n        {indented}\n    }}\n{}", self.fault_report(access))
    }

    /// It passes the access on to the accessor of the target whose address the pointer holds.
    fn body_for_several_targets(&mut self, targets: &Targets, access: Access, scalar: Scalar) -> String {
        let operands = joined(access.operands().iter().map(|name| format!("{name}, ")), "");
        let keyword = if access.gives_value() { "return " } else { "" };
        let mut body = String::new();
        for (index, &target) in targets.iter().enumerate() {
            let accessor = self.accessor(&[target].into(), access, scalar);
            let start = self.start_of(target);
            body += &format!("    if at.x == {start} {{ {keyword}{accessor}(at.y, {operands}site + {index}u); }}\n");
        }
        body + access.fallback_return()
    }

    fn fault_report(&self, access: Access) -> String {
        format!("    {}(site, at);\n{}", self.library("report_fault"), access.fallback_return())
    }
}
