//! Makes one instruction out of two, or a special one out of a general one, as they are emitted.

use ndrange_compiler::arithmetic::Binary;
use ndrange_compiler::types::Scalar;

use crate::bytecode::{Op, Operands, Register};

impl Op {
    pub fn specialised(self) -> Self {
        let Self::Binary { operator, scalar, to, left, right } = self else { return self };
        let operands = Operands { to, left, right };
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
        match (self, next) {
            (
                &Self::Offset { to: address, pointer, index, stride },
                &Self::Load { scalar, to, pointer: from, extra: 0 },
            ) if from == address && scalar.size() == 4 => {
                Some(Self::LoadElement { is_signed: scalar.is_signed(), to, pointer, index, stride })
            }
            (
                &Self::Binary {
                    operator: operator @ (Binary::Less | Binary::LessOrEqual),
                    scalar: Scalar::Int,
                    to,
                    left,
                    right,
                },
                &Self::JumpIfZero { condition, label },
            ) if condition == to => {
                Some(Self::JumpUnlessLess { or_equal: operator == Binary::LessOrEqual, left, right, label })
            }
            _ => None,
        }
    }

    /// Where it leaves its result, if it reads all of its inputs first.
    pub fn result_mut(&mut self) -> Option<&mut Register> {
        match self {
            Self::AddInt(own) | Self::MultiplyInt(own) | Self::AddFloat(own) | Self::MultiplyFloat(own) => {
                Some(&mut own.to)
            }
            Self::Binary { to, .. }
            | Self::Clamp { to, .. }
            | Self::Convert { to, .. }
            | Self::Builtin { to, .. }
            | Self::Offset { to, .. }
            | Self::Load { to, .. }
            | Self::LoadElement { to, .. } => Some(to),
            _ => None,
        }
    }
}
