//! Makes one instruction out of two, or a special one out of a general one, as they are emitted.

use ndrange_compiler::arithmetic::Binary;
use ndrange_compiler::types::Scalar;

use crate::bytecode::{Op, Operands, Register};

impl Op {
    pub fn specialised(self) -> Self {
        let Self::Binary { operator, scalar, operands } = self else { return self };
        match (operator, scalar) {
            (Binary::Add, Scalar::Int) => Self::AddInt(operands),
            (Binary::Multiply, Scalar::Int) => Self::MultiplyInt(operands),
            (Binary::Add, Scalar::Float) => Self::AddFloat(operands),
            (Binary::Multiply, Scalar::Float) => Self::MultiplyFloat(operands),
            _ => self,
        }
    }

    /// One instruction for this one and the next, which must be the only one to read this one's result.
    pub fn fused_with(&self, next: &Self) -> Option<Self> {
        if let Self::Offset { to: element, pointer, index, stride } = *self
            && let Self::Load { scalar, to, pointer: loaded, displacement: 0 } = *next
            && loaded == element
            && scalar.size() == 4
        {
            return Some(Self::LoadElement { is_signed: scalar.is_signed(), to, pointer, index, stride });
        }
        if let Self::Binary { operator, scalar: Scalar::Int, operands: Operands { to, left, right } } = *self
            && let Self::JumpIfZero { condition, label } = *next
            && condition == to
            && matches!(operator, Binary::Less | Binary::LessOrEqual)
        {
            return Some(Self::JumpUnlessLess { or_equal: operator == Binary::LessOrEqual, left, right, label });
        }
        None
    }

    /// The register for its result, if that may be changed. It may be one of the inputs, since those are read first.
    pub fn redirectable_result(&mut self) -> Option<&mut Register> {
        match self {
            Self::Binary { operands, .. }
            | Self::AddInt(operands)
            | Self::MultiplyInt(operands)
            | Self::AddFloat(operands)
            | Self::MultiplyFloat(operands) => Some(&mut operands.to),
            Self::Clamp { to, .. }
            | Self::Convert { to, .. }
            | Self::Builtin { to, .. }
            | Self::Offset { to, .. }
            | Self::Load { to, .. }
            | Self::LoadElement { to, .. } => Some(to),
            _ => None,
        }
    }
}
