//! The state that the parts of the WGSL writer share.

use std::collections::BTreeMap;

use ndrange_launch::Ids;
use ndrange_source::Line;
use ndrange_text::joined;
use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::Budget;
use super::code::Code;
use super::library::Library;
use super::names::Names;
use super::pointers::Pointers;
use super::report::Site;
use super::setting::Obstacle;
use super::steps::Routine;
use super::storage::Storage;
use super::syntax::{LANES, literal, narrowed, number_type};
use super::uniformity::Uniformity;
use crate::ir::{Handle, Program, Variable};
use crate::types::{Scalar, Type};

/// Lines of WGSL, each with the line of the source that it stands for, or 0.
pub type Lines = Vec<(Line, String)>;

/// What is known about the kernel before anything is written.
pub struct Facts<'a> {
    pub program: &'a Program,
    pub routines: Vec<Routine>,
    pub pointers: Pointers,
    pub storage: Storage,
    pub budget: Budget,
    pub uniformity: Uniformity,
    pub largest_group: Ids,
    pub is_guarded: bool,
    pub library: Library,
}

/// A routine that has been written.
pub struct Signature {
    pub name: String,
    pub takes_group: bool,
}

/// What is known within one routine.
#[derive(Default)]
pub struct Scope {
    pub routine: usize,
    pub names: FxHashMap<Handle<Variable>, String>,
    /// `let` or `var`, for the variables that will be declared where they are first set.
    pub declared_late: FxHashMap<Handle<Variable>, &'static str>,
    /// Declarations for the top of the function.
    pub declared_early: Vec<String>,
    /// The kernel's pointer parameters that are never moved, and so need no variable.
    pub fixed: FxHashSet<Handle<Variable>>,
    /// The least and the greatest value, where they are known.
    pub bounds: FxHashMap<Handle<Variable>, (i64, i64)>,
    /// The declaration that goes into the head of the next loop.
    pub loop_start: String,
    pub uses_group: bool,
}

pub struct Writer<'a> {
    pub facts: &'a Facts<'a>,
    pub names: Names,
    pub scope: Scope,
    pub signatures: Vec<Signature>,
    pub lines: Lines,
    pub line: Line,
    pub depth: usize,
    /// Generated functions, by name.
    pub helpers: BTreeMap<String, String>,
    pub sites: Vec<Site>,
    /// The first thing met that WGSL cannot express. What is written after it is of no use.
    pub obstacle: Option<Obstacle>,
}

impl Writer<'_> {
    pub fn emit(&mut self, code: impl AsRef<str>) {
        self.lines.push((self.line, "    ".repeat(self.depth) + code.as_ref()));
    }

    pub fn refuse(&mut self, reason: impl Into<String>) -> Code {
        self.obstacle.get_or_insert(Obstacle::lacking(self.line, reason));
        Code::Integer(0)
    }

    /// The name of a declaration in the hand-written library, which the shader then has.
    pub fn library(&self, name: &str) -> &'static str {
        self.facts.library.take(name)
    }

    pub fn literal(&self, scalar: Scalar, lanes: &[u64]) -> Code {
        literal(&self.facts.library, scalar, lanes)
    }

    /// A pointer counts as the `int` that stands for it, and so does a type that WGSL lacks.
    pub fn number(&mut self, ty: &Type) -> (Scalar, u8) {
        match ty.number() {
            Some((Scalar::Double, 1)) if self.holds_wide_numbers() => return (Scalar::Float, 1),
            Some((Scalar::Long | Scalar::ULong, 1)) if self.holds_wide_numbers() => return (Scalar::Int, 1),
            Some((Scalar::Double, _)) if self.facts.program.double_literals => {
                self.refuse("WGSL has no double, and in this source even 0.5 is one. A float is written 0.5f")
            }
            Some((Scalar::Double, _)) => self.refuse("WGSL has no double"),
            Some((Scalar::Long | Scalar::ULong, _)) => {
                self.refuse("WGSL has no 64-bit integers, such as a long or a literal like 1L or 2147483648")
            }
            Some((Scalar::Half, _)) => self.refuse("The page's WGSL has no half"),
            Some((_, 5..)) => self.refuse("WGSL's vectors have at most 4 lanes"),
            Some(number) => return number,
            None => return (Scalar::Int, 1),
        };
        (Scalar::Int, 1)
    }

    pub fn type_of(&mut self, variable: Handle<Variable>) -> String {
        let (scalar, lanes) = self.number(&self.facts.program.variables[variable].of.ty);
        number_type(scalar, if self.facts.pointers.of_variable(variable).len() > 1 { 2 } else { lanes })
    }

    pub fn name_of(&mut self, variable: Handle<Variable>) -> String {
        let declared = &self.facts.program.variables[variable];
        let is_index = declared.of.ty.target().is_some() && !declared.name.is_empty();
        let suffix = if is_index { "_at" } else { "" };
        let fresh = || self.names.fresh(&format!("{}{suffix}", declared.name));
        self.scope.names.entry(variable).or_insert_with(fresh).clone()
    }

    /// Defines a function unless it exists, and gives its name. `rest` is all that follows the name.
    pub fn helper(&mut self, name: String, rest: impl FnOnce(&mut Self) -> String) -> String {
        if !self.helpers.contains_key(&name) {
            let text = format!("fn {name}{}", rest(self));
            self.helpers.insert(name.clone(), text);
        }
        name
    }

    /// The name of a function that applies `function` to each lane. With `has_site`, a site follows the inputs.
    pub fn lane_by_lane(&mut self, function: String, inputs: &[Scalar], gives: (Scalar, u8), has_site: bool) -> String {
        let (result, lanes) = gives;
        if lanes == 1 {
            return function;
        }
        self.helper(format!("{function}_x{lanes}"), |_| {
            let named = || ["a_", "b_", "c_"].into_iter().zip(inputs);
            let parameters = named().map(|(name, &scalar)| format!("{name}: {}", number_type(scalar, lanes)));
            let parameters = joined(parameters.chain(has_site.then(|| "site: u32".into())), ", ");
            let call = |lane: &&str| {
                let arguments =
                    named().map(|(name, _)| format!("{name}.{lane}")).chain(has_site.then(|| "site".into()));
                format!("{}({function}({}))", number_type(result, 1), joined(arguments, ", "))
            };
            let ty = number_type(result, lanes);
            format!(
                "({parameters}) -> {ty} {{ return {ty}({}); }}",
                joined(LANES[..lanes.into()].iter().map(call), ", ")
            )
        })
    }

    /// Cuts each lane down to the width of its type.
    pub fn narrowed(&mut self, code: Code, scalar: Scalar, lanes: u8) -> Code {
        if scalar.size() >= 4 || !scalar.is_signed() {
            return narrowed(&self.facts.library, code, scalar);
        }
        let function = self.library(&format!("cl_to_{}", scalar.name()));
        Code::call(self.lane_by_lane(function.into(), &[scalar], (scalar, lanes), false), code)
    }

    /// The number of the first of these sites, which follow one another in the report.
    pub fn site(&mut self, sites: Vec<Site>) -> String {
        let recent = self.sites.len().saturating_sub(32);
        let known = self.sites[recent..].windows(sites.len().max(1)).position(|known| known == sites);
        let first = known.map_or(self.sites.len(), |place| recent + place);
        self.sites.extend(if known.is_none() { sites } else { Vec::new() });
        format!("{first}u")
    }
}
