//! Works out the bytes that an initializer leaves in a variable, without running it.

use std::collections::BTreeMap;

use super::program::{Action, Block, Expression, Node, Place, Program, Variable};
use crate::arena::Handle;

/// The bytes of each variable that `block` fills, or `None` if a part is not a plain number.
pub fn constant_bytes(program: &Program, block: &Block) -> BTreeMap<Handle<Variable>, Option<Vec<u8>>> {
    let mut constants = BTreeMap::new();
    for statement in block {
        let Action::Store { place, value, .. } = &statement.action else { continue };
        let destination = match place {
            Place::Variable(variable) => Some((*variable, 0)),
            Place::Deref(pointer) => variable_and_offset(pointer),
        };
        let Some((variable, offset)) = destination else { continue };
        let size = program.variables[variable].qualified.ty.size() as usize;
        let contents = constants.entry(variable).or_insert_with(|| Some(vec![0; size]));
        if let Some(bytes) = contents
            && let Some(scalar) = value.ty.scalar()
            && let Some(lanes) = value.constant()
        {
            for (byte, stored) in bytes.iter_mut().skip(offset).zip(scalar.bytes_of(lanes)) {
                *byte = stored;
            }
        } else {
            *contents = None;
        }
    }
    constants
}

/// Where a pointer points, if that is known before the kernel runs.
fn variable_and_offset(pointer: &Expression) -> Option<(Handle<Variable>, usize)> {
    match &*pointer.node {
        Node::Address(variable) => Some((*variable, 0)),
        Node::Offset(base, index, stride) => {
            let (variable, start) = variable_and_offset(base)?;
            Some((variable, start + (index.constant()?[0] as i64 * stride) as usize))
        }
        _ => None,
    }
}
