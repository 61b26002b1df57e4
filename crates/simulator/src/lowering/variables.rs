//! Gives each variable its registers or its object in memory, and marks it as unset until it is written.

use ndrange_compiler::arithmetic::wrapped;
use ndrange_compiler::ir::{Handle, Variable};
use ndrange_compiler::types::{Qualified, Space};
use ndrange_findings::UnsetSource;

use super::state::{Lowering, Purpose, scalar_of};
use crate::allocation::POISON;
use crate::bytecode::{Op, SourceVariable, Storage};
use crate::object::Object;
use crate::pointer;
use crate::registers::Width;
use crate::value::{Origin, Unset, Value};

impl Lowering<'_> {
    pub fn storage_of_variable(&mut self, id: Handle<Variable>) -> Storage {
        if let Some(storage) = &self.storages[id.index()] {
            return storage.clone();
        }
        let storage = self.allocate(id);
        if self.purpose == Purpose::Stepping {
            self.list_for_stepper(id, &storage);
        }
        self.storages[id.index()] = Some(storage.clone());
        storage
    }

    fn allocate(&mut self, id: Handle<Variable>) -> Storage {
        let variable = &self.program.variables[id];
        if variable.in_memory() {
            let object = self.object_for(id, &variable.qualified);
            self.code.objects.push(object);
            // Objects are numbered from 1.
            let number = self.code.objects.len();
            return Storage::Memory(self.constant(Width::Long, pointer::new(number, 0)));
        }
        let unset = self.unset_value(id);
        let ty = &variable.qualified.ty;
        Storage::Registers((0..ty.lanes()).map(|_| self.register_holding(Width::of(ty), unset)).collect())
    }

    fn list_for_stepper(&mut self, id: Handle<Variable>, storage: &Storage) {
        let variable = &self.program.variables[id];
        if variable.name.is_empty() || variable.qualified.space != Space::Private {
            return;
        }
        let [first_line, last_line] = variable.lines;
        self.code.variables.push(SourceVariable {
            name: variable.name.clone(),
            ty: variable.qualified.ty.clone(),
            storage: storage.clone(),
            scope: first_line..=last_line,
            is_parameter: self.program.functions.values().any(|function| function.parameters.contains(&id)),
            first_site: self.code.ops.len(),
        });
    }

    /// `contents` is the variable's own type, or the element's for a parameter that points to a buffer.
    pub fn object_for(&mut self, id: Handle<Variable>, contents: &Qualified) -> Object {
        let variable = &self.program.variables[id];
        let object = Object::unnamed(contents.space.of_buffer(), &contents.ty);
        let is_buffer = variable.qualified != *contents;
        let is_array = object.is_array || is_buffer;
        Object { name: variable.name.clone(), is_array, origin: self.origin_of(id, is_array, contents.space), ..object }
    }

    /// The index in `Code::origins` by which a finding can name this variable.
    fn origin_of(&mut self, id: Handle<Variable>, is_array: bool, space: Space) -> usize {
        let name = &self.program.variables[id].name;
        let source = if !name.is_empty() {
            UnsetSource::Variable(name.clone())
        } else if self.function_results.contains(&id) {
            UnsetSource::FunctionResult
        } else {
            return Origin::UNNAMED;
        };
        let origins = &mut self.code.origins;
        if origins.len() == Unset::MAX_ORIGINS {
            return Origin::UNNAMED;
        }
        *self.origins.entry(id).or_insert_with(|| {
            origins.push(Origin { source, is_array, is_local: space == Space::Local });
            origins.len() - 1
        })
    }

    /// An integer is kept small, so that a loop that starts from it ends and the mistake can be reported.
    fn unset_value(&mut self, id: Handle<Variable>) -> Value {
        let scalar = scalar_of(self.type_of(id));
        let bits = if scalar.is_float() { u64::from_le_bytes([POISON; 8]) } else { POISON.into() };
        let origin = self.origin_of(id, false, Space::Private);
        Value { bits: wrapped(scalar, bits), unset: Unset::new(origin, 0) }
    }

    pub fn make_unset(&mut self, id: Handle<Variable>) {
        match self.storage_of_variable(id) {
            Storage::Memory(pointer) => self.emit(Op::Reset { pointer, zeros: false }),
            Storage::Registers(registers) => {
                let unset = self.unset_value(id);
                let from = self.register_holding(Width::of(self.type_of(id)), unset);
                for to in registers {
                    self.emit(Op::Move { to, from });
                }
            }
        }
    }
}
