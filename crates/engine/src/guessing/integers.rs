//! The integers that a kernel is given: its own parameters, and the members of a shader's struct.

use ndrange_compiler::ir::{Function, Program};
use ndrange_compiler::types::Type;
use ndrange_experiment::{Spec, number_text, numbers_of, set_member};
use ndrange_values::StructMember;

/// A set of parameters is the bits of a `u64`, so any further ones are not followed.
pub const MOST_PARAMETERS: usize = u64::BITS as usize;

#[derive(Clone)]
pub struct Integer {
    /// Its place in `Uses::parameters`. Those of members follow all parameters.
    pub slot: usize,
    pub parameter: usize,
    /// Its dotted name and its offset, if it is a member.
    pub member: Option<(String, u32)>,
    pub name: String,
}

impl Integer {
    pub fn all_of(program: &Program, kernel: &Function) -> Vec<Self> {
        let mut integers = Vec::new();
        let mut next_slot = kernel.parameters.len();
        for (index, &variable) in kernel.parameters.iter().enumerate() {
            let name = program.variables[variable].name.to_string();
            if let Type::Number(scalar, 1) = program.variables[variable].qualified.ty {
                if !scalar.is_float() && !program.samplers.contains(&variable) {
                    integers.push(Self { slot: index, parameter: index, member: None, name });
                }
                continue;
            }
            let Some(interface) = &program.interface else { continue };
            for member in &interface.resources[index].shape.members {
                if member.numbers() == Some(1) && !member.scalar.is_float() {
                    let name = member.name.rsplit('.').find(|name| !name.is_empty()).unwrap_or(&name).into();
                    let member = Some((member.name.clone(), member.offset));
                    integers.push(Self { slot: next_slot, parameter: index, member, name });
                    next_slot += 1;
                }
            }
        }
        integers.retain(|integer| integer.slot < MOST_PARAMETERS);
        integers
    }

    pub fn is_member(&self, parameter: usize, member: &StructMember) -> bool {
        self.parameter == parameter && self.member.as_ref().is_some_and(|(path, _)| *path == member.name)
    }

    fn path(&self) -> &str {
        self.member.as_ref().map_or("", |(path, _)| path)
    }

    /// `None` unless `spec` gives it as a plain number from 0 up.
    pub fn value_in(&self, spec: &Spec) -> Option<u64> {
        number_text(numbers_of(spec.value()?, self.path()).first()?).trim().parse().ok()
    }

    pub fn set_in(&self, specs: &mut [Spec], number: u64) {
        let spec = &mut specs[self.parameter];
        let mut value = spec.value().cloned().unwrap_or_default();
        set_member(&mut value, self.path(), vec![number.into()]);
        *spec = spec.clone().with_value(value);
    }
}
