//! What all the functions of a module share while they are lowered.

use naga::GlobalVariable;
use ndrange_compiler::ir::{Function, Handle, Program, Variable};
use ndrange_compiler::types::{Qualified, Space, Type};
use ndrange_source::Line;
use rustc_hash::FxHashMap;

use crate::lines::Lines;
use crate::types::{Result, Types};

/// The first and the last line on which the stepper shows a variable.
pub const ALWAYS_SHOWN: [Line; 2] = [Line::in_main(1), Line::LAST];
pub const HIDDEN: [Line; 2] = [Line::PRELUDE; 2];

pub struct Lowering<'a> {
    pub module: &'a naga::Module,
    pub info: &'a naga::valid::ModuleInfo,
    pub lines: &'a Lines<'a>,
    pub types: Types<'a>,
    pub program: Program,
    /// For a resource, this is the parameter that all kernels share.
    pub globals: FxHashMap<naga::Handle<GlobalVariable>, Handle<Variable>>,
    /// A function that cannot be lowered stops only the kernels that call it.
    pub functions: FxHashMap<naga::Handle<naga::Function>, Result<Handle<Function>>>,
    /// The module's constants that are arrays, structs or matrices.
    pub tables: FxHashMap<naga::Handle<naga::Constant>, Handle<Variable>>,
}

impl<'a> Lowering<'a> {
    pub fn new(module: &'a naga::Module, info: &'a naga::valid::ModuleInfo, lines: &'a Lines<'a>) -> Self {
        Self {
            module,
            info,
            lines,
            types: Types::new(module),
            program: Program::default(),
            globals: FxHashMap::default(),
            functions: FxHashMap::default(),
            tables: FxHashMap::default(),
        }
    }

    /// `lines` are those on which the stepper shows it.
    pub fn variable(&mut self, name: &str, ty: Type, space: Space, lines: [Line; 2]) -> Handle<Variable> {
        let qualified = Qualified::in_space(ty, space);
        self.program.variables.add(Variable { name: name.into(), qualified, address_taken: false, lines })
    }

    /// The resources that a helper function uses. It takes them after its own parameters.
    pub fn resources_of(&self, info: &naga::valid::FunctionInfo) -> Vec<naga::Handle<GlobalVariable>> {
        self.module
            .global_variables
            .iter()
            .filter(|(handle, global)| global.binding.is_some() && !info[*handle].is_empty())
            .map(|(handle, _)| handle)
            .collect()
    }
}
