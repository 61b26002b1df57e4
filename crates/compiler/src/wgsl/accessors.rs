//! The functions through which a shader touches memory. Each tests its index, and reports one that is out of bounds.

use ndrange_text::joined;

use super::code::Code;
use super::pointers::{Targets, pointer_type};
use super::syntax::{narrowed, recast, scalar_type};
use super::writer::Writer;
use crate::arithmetic::Binary;
use crate::ir::{Atomic, Handle, Variable};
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
}

impl Writer<'_> {
    /// The name of a function of a pointer, the access's operands and a site.
    pub fn accessor(&mut self, targets: &Targets, access: Access, scalar: Scalar) -> String {
        let name =
            |target: &Option<Handle<Variable>>| target.map_or("null", |object| &self.facts.storage.homes[&object].name);
        let name = format!("{}_{}_{}", access.verb(), scalar.name(), joined(targets.iter().map(name), "__"));
        self.helper(name, |writer| {
            let ty = scalar_type(scalar);
            let gives = !matches!(access, Access::Write | Access::AddToSum);
            let parameters = joined(access.operands().iter().map(|name| format!("{name}: {ty}, ")), "");
            let (result, nothing) = if gives { (format!(" -> {ty}"), "    return 0;\n") } else { (String::new(), "") };
            let report = |writer: &Self| format!("    {}(site, at);\n{nothing}", writer.library("report_fault"));
            let is_bare = !writer.facts.is_guarded && matches!(access, Access::Read | Access::Write);
            let body = match Vec::from_iter(targets)[..] {
                [Some(object)] => match writer.access_within(*object, access, scalar) {
                    Some((_, code)) if is_bare => format!("    {}\n", code.replace('\n', "\n    ")),
                    Some((length, code)) => format!(
                        "    if u32(at) < {length}u {{\n        {}\n    }}\n{}",
                        code.replace('\n', "\n        "),
                        report(writer)
                    ),
                    None => report(writer),
                },
                [None] => report(writer),
                _ => {
                    let operands = joined(access.operands().iter().map(|name| format!("{name}, ")), "");
                    let choice = |(place, &target): (usize, &Option<Handle<Variable>>)| {
                        let function = writer.accessor(&[target].into(), access, scalar);
                        let call = format!("{function}(at.y, {operands}site + {place}u);");
                        format!(
                            "    if at.x == {} {{ {}{call} }}\n",
                            writer.start_of(target),
                            if gives { "return " } else { "" }
                        )
                    };
                    joined(targets.iter().enumerate().map(choice), "") + nothing
                }
            };
            format!("(at: {}, {parameters}site: u32){result} {{\n{body}}}", pointer_type(targets))
        })
    }

    /// The end of the values that `at` may have, and code that does the access and returns. `None` if it has none.
    fn access_within(&self, object: Handle<Variable>, access: Access, scalar: Scalar) -> Option<(u32, String)> {
        let home = &self.facts.storage.homes[&object];
        let grain = self.facts.pointers.objects[&object].grain;
        let array = &self.facts.storage.arrays[home.array];
        let last = home.bytes.checked_sub(scalar.size())?;
        let first = if home.first_word > 0 { format!("{} + ", home.first_word) } else { String::new() };
        let cell = |word: &str| format!("{}[{first}{word}]", array.name);
        let load = |word: &str| if array.atomic { format!("atomicLoad(&{})", cell(word)) } else { cell(word) };
        let stored = recast("value".into(), scalar, array.cell, 1);
        let given = |code| recast(code, array.cell, scalar, 1);
        let per_word = 4 / grain;
        let place = format!("let word = at / {per_word};\nlet shift = u32(at % {per_word}) * {}u;\n", 8 * grain);
        // A value wider than the grain may lie across two words.
        let straddling = |code: String| match scalar.size() > grain {
            true => format!("if shift > {}u {{ {code} }}\n", 32 - 8 * scalar.size()),
            false => String::new(),
        };
        let code = match access {
            Access::Read if grain == 4 => format!("return {};", given(Code::Primary(load("at")))),
            Access::Read => format!(
                "{place}var bits = {} >> shift;\n{}return {};",
                load("word"),
                straddling(format!("bits |= {} << (32u - shift);", load("word + 1"))),
                narrowed(&self.facts.library, given("bits".into()), scalar)
            ),
            Access::Write if grain == 4 && array.atomic => format!("atomicStore(&{}, {stored});\nreturn;", cell("at")),
            Access::Write if grain == 4 => format!("{} = {stored};\nreturn;", cell("at")),
            Access::Write => {
                let merge = |word: &str, moved: &str| match (cell(word), array.atomic) {
                    (cell, true) => {
                        format!("atomicAnd(&{cell}, ~((mask ^ bits) {moved})); atomicOr(&{cell}, bits {moved});")
                    }
                    (cell, false) => format!("{cell} = ({cell} & ~(mask {moved})) | (bits {moved});"),
                };
                format!(
                    "{place}let mask = {:#x}u;\nlet bits = {stored} & mask;\n{}\n{}return;",
                    u32::MAX >> (32 - 8 * scalar.size()),
                    merge("word", "<< shift"),
                    straddling(merge("word + 1", ">> (32u - shift)"))
                )
            }
            // Under a compare-and-swap only one of many rivals gets on at a time. Here each takes the sum out, adds to it
            // and puts it back, and carries on with whatever it then finds there, so rivals merge their values.
            Access::AddToSum => {
                let cell = cell(&if grain == 4 { "at".into() } else { format!("at / {per_word}") });
                format!(
                    "var bits = bitcast<u32>(value);\nwhile bits != 0u {{\n    let old = bitcast<f32>(atomicExchange(&{cell}, 0u));\n    \
                     bits = atomicExchange(&{cell}, bitcast<u32>(old + bitcast<f32>(bits)));\n}}\nreturn;"
                )
            }
            Access::Atomic(operation) => {
                let cell = cell(&if grain == 4 { "at".into() } else { format!("at / {per_word}") });
                let seen = given("word.old_value".into());
                // WGSL's exchange may fail for no reason, and OpenCL's may not.
                let retried = |old: Code, new: Code, done: &str| {
                    let [old, new] = [old, new].map(|code| recast(code, scalar, array.cell, 1));
                    format!(
                        "let word = atomicCompareExchangeWeak(&{cell}, {old}, {new});\n    if word.exchanged{done} {{ return {seen}; }}"
                    )
                };
                let replaced_by = |new: &str| {
                    let old = given(Code::call("atomicLoad", format!("&{cell}")));
                    format!(
                        "loop {{\n    let old = {old};\n    {}\n}}",
                        retried("old".into(), Code::Primary(new.into()), "")
                    )
                };
                match operation {
                    Atomic::CompareExchange => {
                        format!(
                            "loop {{\n    {}\n}}",
                            retried("old".into(), "value".into(), &format!(" || {seen} != old"))
                        )
                    }
                    Atomic::Min if scalar != array.cell => replaced_by("min(old, value)"),
                    Atomic::Max if scalar != array.cell => replaced_by("max(old, value)"),
                    Atomic::Combine(_) if scalar.is_float() => replaced_by("old + value"),
                    Atomic::IncrementTo => replaced_by("select(old + 1u, 0u, old >= value)"),
                    Atomic::DecrementFrom => replaced_by("select(old - 1u, value, old == 0u || old > value)"),
                    _ => format!("return {};", given(Code::call(access.verb(), format!("&{cell}, {stored}")))),
                }
            }
        };
        Some((last / grain + 1, code))
    }
}
