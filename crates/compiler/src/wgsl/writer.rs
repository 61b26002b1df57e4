//! The state that the parts of the WGSL writer share.

use std::collections::BTreeMap;

use ndrange_findings::Fault;
use ndrange_launch::Ids;
use ndrange_source::Line;
use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::Budget;
use super::code::Code;
use super::library::Library;
use super::names::Names;
use super::pointers::Pointers;
use super::report::{Reason, Site, line_word};
use super::setting::Obstacle;
use super::steps::{Bounds, Routine};
use super::storage::Storage;
use super::syntax::{LANES, WORD_BYTES, literal, narrowed, number_type};
use super::uniformity::Uniformity;
use crate::ir::{Handle, Program, Variable};
use crate::types::{Scalar, Type};

/// The parameters of generated functions. `names.rs` keeps the source's names from hiding them.
pub const PARAMETER_NAMES: [&str; 3] = ["a_", "b_", "c_"];
/// Only so many of the latest sites are searched for one that can be used again, which keeps a long kernel quick.
const SEARCHED_SITES: usize = 32;

/// Lines of WGSL, each with the line of the source that it stands for, or `Line::PRELUDE`.
pub type Lines = Vec<(Line, String)>;

/// What is known about the kernel before anything is written.
pub struct Analysis<'a> {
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
    /// Whether its last parameter is the group's ID.
    pub takes_group: bool,
}

/// A WGSL function whose inputs are scalars of one type.
pub struct ScalarFunction {
    pub name: String,
    pub input: Scalar,
    pub input_count: usize,
    pub result: Scalar,
    /// Whether a site follows the inputs.
    pub takes_site: bool,
}

/// How a variable is declared.
#[derive(Clone, Copy, PartialEq)]
pub enum Keyword {
    Let,
    Var,
}

/// What is known within one routine.
#[derive(Default)]
pub struct Scope {
    pub routine: usize,
    pub names: FxHashMap<Handle<Variable>, String>,
    /// The variables that will be declared where they are first set, until that is reached.
    pub undeclared: FxHashMap<Handle<Variable>, Keyword>,
    /// Declarations for the top of the function.
    pub top_declarations: Vec<String>,
    /// The kernel's pointer parameters that are never moved, and so need no variable.
    pub unmoved_buffers: FxHashSet<Handle<Variable>>,
    pub bounds: FxHashMap<Handle<Variable>, Bounds>,
    /// The declaration that goes into the head of the next loop.
    pub loop_initializer: String,
    pub uses_group: bool,
}

pub struct Writer<'a> {
    pub analysis: &'a Analysis<'a>,
    pub names: Names,
    pub scope: Scope,
    pub signatures: Vec<Signature>,
    pub lines: Lines,
    /// The line of the source that is being written.
    pub line: Line,
    /// The levels of indentation.
    pub depth: usize,
    /// Generated functions, by name.
    pub helpers: BTreeMap<String, String>,
    pub sites: Vec<Site>,
    pub uses_subgroups: bool,
    /// The first thing met that WGSL cannot express. What is written after it is of no use.
    pub obstacle: Option<Obstacle>,
}

impl<'a> Writer<'a> {
    pub fn new(analysis: &'a Analysis<'a>, names: Names) -> Self {
        Self {
            analysis,
            names,
            scope: Scope::default(),
            signatures: Vec::new(),
            lines: Lines::new(),
            line: Line::PRELUDE,
            depth: 0,
            helpers: BTreeMap::new(),
            sites: Vec::new(),
            uses_subgroups: false,
            obstacle: None,
        }
    }

    pub fn emit(&mut self, code: impl AsRef<str>) {
        self.lines.push((self.line, "    ".repeat(self.depth) + code.as_ref()));
    }

    pub fn emit_blank_line(&mut self) {
        self.lines.push((Line::PRELUDE, String::new()));
    }

    /// Notes an obstacle, and gives a stand-in for the value that cannot be written.
    pub fn refuse(&mut self, reason: impl Into<String>) -> Code {
        self.obstacle.get_or_insert(Obstacle::lacking(self.line, reason));
        Code::Integer(0)
    }

    /// The name of a declaration in the hand-written library, which the shader then has.
    pub fn library(&self, name: &str) -> &'static str {
        self.analysis.library.include(name)
    }

    pub fn literal(&self, scalar: Scalar, lanes: &[u64]) -> Code {
        literal(&self.analysis.library, scalar, lanes)
    }

    /// A literal with the same bits in every lane.
    pub fn splat(&self, scalar: Scalar, lanes: u8, bits: u64) -> Code {
        self.literal(scalar, &vec![bits; lanes.into()])
    }

    /// The scalar and the lanes in which the shader holds a type. A pointer counts as the `int` that stands for it.
    /// So does a type that WGSL lacks, which is refused.
    pub fn number(&mut self, ty: &Type) -> (Scalar, u8) {
        let Some(number) = ty.number() else { return (Scalar::Int, 1) };
        let refusal = match number {
            (Scalar::Half, _) => "The page's WGSL has no half",
            (_, 5..) => "WGSL's vectors have at most 4 lanes",
            _ => return number,
        };
        self.refuse(refusal);
        (Scalar::Int, 1)
    }

    pub fn type_of(&mut self, variable: Handle<Variable>) -> String {
        let (scalar, lanes) = self.number(&self.analysis.program.variables[variable].qualified.ty);
        let is_wide_pointer = self.analysis.pointers.of_variable(variable).len() > 1;
        number_type(scalar, if is_wide_pointer { 2 } else { lanes })
    }

    /// A pointer `p` is called `p_at`, since it has become an index.
    pub fn name_of(&mut self, variable: Handle<Variable>) -> String {
        let declared = &self.analysis.program.variables[variable];
        let is_named_pointer = declared.qualified.ty.target().is_some() && !declared.name.is_empty();
        let suffix = if is_named_pointer { "_at" } else { "" };
        let fresh = || self.names.fresh(&format!("{}{suffix}", declared.name));
        self.scope.names.entry(variable).or_insert_with(fresh).clone()
    }

    /// Defines a function unless it exists, and gives its name. `definition` gives all that follows the name.
    pub fn helper(&mut self, name: String, definition: impl FnOnce(&mut Self) -> String) -> String {
        if !self.helpers.contains_key(&name) {
            let text = format!("fn {name}{}", definition(self));
            self.helpers.insert(name.clone(), text);
        }
        name
    }

    /// The name of a function that applies `function` to each lane of its inputs.
    pub fn lane_by_lane(&mut self, function: ScalarFunction, lanes: u8) -> String {
        if lanes == 1 {
            return function.name;
        }
        self.helper(format!("{}_x{lanes}", function.name), |_| function.vector_definition(lanes))
    }

    /// Cuts each lane down to the width of its type.
    pub fn narrowed(&mut self, code: Code, scalar: Scalar, lanes: u8) -> Code {
        if scalar.size() >= WORD_BYTES || !scalar.is_signed() {
            return narrowed(&self.analysis.library, code, scalar);
        }
        let name = self.library(&format!("cl_to_{}", scalar.name())).into();
        let function = ScalarFunction { name, input: scalar, input_count: 1, result: scalar, takes_site: false };
        Code::call(self.lane_by_lane(function, lanes), code)
    }

    /// The statement with which the shader gives its run up at the present line.
    pub fn give_up(&self, reason: Reason) -> String {
        format!("{}({}u, {}u);", self.library("give_up_because"), reason as u32, line_word(self.line))
    }

    /// The number of a site on the present line, as a literal.
    pub fn fault_site(&mut self, fault: Fault) -> String {
        self.add_sites(vec![Site::plain(self.line, fault)])
    }

    /// The number of the first of these sites, as a literal. They follow one another in the report.
    pub fn add_sites(&mut self, sites: Vec<Site>) -> String {
        let searched_from = self.sites.len().saturating_sub(SEARCHED_SITES);
        let mut runs = self.sites[searched_from..].windows(sites.len().max(1));
        if let Some(position) = runs.position(|run| run == sites) {
            return format!("{}u", searched_from + position);
        }
        let first = self.sites.len();
        self.sites.extend(sites);
        format!("{first}u")
    }
}

impl ScalarFunction {
    fn vector_definition(&self, lanes: u8) -> String {
        let inputs = &PARAMETER_NAMES[..self.input_count];
        let input_type = number_type(self.input, lanes);
        let mut parameters = Vec::from_iter(inputs.iter().map(|input| format!("{input}: {input_type}")));
        if self.takes_site {
            parameters.push("site: u32".into());
        }
        let mut calls = Vec::new();
        for lane in &LANES[..lanes.into()] {
            let mut arguments = Vec::from_iter(inputs.iter().map(|input| format!("{input}.{lane}")));
            if self.takes_site {
                arguments.push("site".into());
            }
            calls.push(format!("{}({}({}))", number_type(self.result, 1), self.name, arguments.join(", ")));
        }
        let ty = number_type(self.result, lanes);
        format!("({}) -> {ty} {{ return {ty}({}); }}", parameters.join(", "), calls.join(", "))
    }
}
