//! CUDA's own functions that need the IR's help: barriers, atomics and warps.

use ndrange_text::{quoted, with_article};

use crate::arithmetic::Binary;
use crate::builders::{constant, converted, nothing};
use crate::diagnostic::Result;
use crate::ir::{Action, Atomic, Expression, Fence, WarpOperation, WorkItemQuery};
use crate::lowering::identities::arithmetic_identity;
use crate::lowering::state::Lowering;
use crate::types::{Identity, Qualified, Scalar, Type};

/// `CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE`, since CUDA's barrier orders all memory.
const BOTH_FENCES: u64 = 3;

const ALL_LANES: u64 = u32::MAX as u64;
pub(super) const WARP_SIZE: u64 = 32;

/// The functions of C's library that kernels are seen to call, and that this compiler does not have.
const MISSING_FUNCTIONS: [&str; 8] = ["memcpy", "memset", "free", "rand", "exit", "strlen", "strcmp", "__trap"];

fn has_atomic(operation: Atomic, target: &Qualified) -> bool {
    use Atomic::{Combine, CompareExchange, DecrementFrom, Exchange, IncrementTo};
    match (operation, target.ty.scalar(), target.identity) {
        (IncrementTo | DecrementFrom, scalar, Identity::Plain) => scalar == Some(Scalar::UInt),
        (_, Some(Scalar::Int | Scalar::UInt), Identity::Plain)
        | (Combine(Binary::Add), Some(Scalar::Float | Scalar::Double), _)
        | (Exchange, Some(Scalar::Float), _) => true,
        (IncrementTo | DecrementFrom | Combine(Binary::Subtract), ..)
        | (Combine(Binary::Add) | Exchange | CompareExchange, Some(Scalar::Long), _) => false,
        (_, scalar, identity) => scalar.is_some() && identity == Identity::LongLong,
    }
}

impl Lowering {
    /// `None` if `name` is not one of them.
    pub(super) fn library_call(&mut self, name: &str, arguments: &[Expression]) -> Result<Option<Expression>> {
        // This is how the prelude calls OpenCL's built-ins.
        if let Some(name) = name.strip_prefix("__cl_") {
            return self.builtin_call(name, arguments).map(Some);
        }
        if let Some(operation) = name.strip_prefix("atomic") {
            return self.cuda_atomic(name, operation.trim_end_matches("_block").trim_end_matches("_system"), arguments);
        }
        match name {
            "__syncthreads" => {
                self.count_arguments(name, arguments.len(), 0)?;
                self.emit(Action::Barrier { fences: constant(Scalar::UInt, BOTH_FENCES) });
            }
            "__threadfence" | "__threadfence_block" | "__threadfence_system" => {
                let other_groups = name != "__threadfence_block";
                self.emit(Action::Fence(Fence { local_memory: true, global_memory: true, other_groups }));
            }
            "assert" => {
                let [holds] = self.exactly(name, arguments)?;
                self.emit_unless(self.truth(holds)?, Action::Fail);
            }
            _ => {
                if let Some(value) = self.warp_call(name, arguments)? {
                    return Ok(Some(value));
                }
                return self.maths(name, arguments);
            }
        }
        Ok(Some(nothing()))
    }

    pub(super) fn unknown_function<T>(&self, name: &str) -> Result<T> {
        if self.is_silenced(name) {
            return self.follows_from_an_error();
        }
        if name == "barrier" || WorkItemQuery::named(name).is_some() {
            return self.span.invalid(format!(
                "{name} is OpenCL. CUDA has threadIdx, blockIdx, blockDim, gridDim and __syncthreads()."
            ));
        }
        // An unknown name that starts with `__sync` is most likely a misspelt `__syncthreads`.
        let is_intrinsic = name.starts_with("__") && !name.starts_with("__sync");
        if is_intrinsic || MISSING_FUNCTIONS.contains(&name) {
            return self.span.unsupported(format!("NDRange Lab does not have {name}."));
        }
        self.span.unknown(format!("There is no function {}. Check its spelling.", quoted(name)))
    }

    fn cuda_atomic(&mut self, name: &str, operation: &str, arguments: &[Expression]) -> Result<Option<Expression>> {
        let operation = match operation {
            "Add" => Atomic::Combine(Binary::Add),
            "Sub" => Atomic::Combine(Binary::Subtract),
            "And" => Atomic::Combine(Binary::BitAnd),
            "Or" => Atomic::Combine(Binary::BitOr),
            "Xor" => Atomic::Combine(Binary::BitXor),
            "Min" => Atomic::Min,
            "Max" => Atomic::Max,
            "Exch" => Atomic::Exchange,
            "CAS" => Atomic::CompareExchange,
            "Inc" => Atomic::IncrementTo,
            "Dec" => Atomic::DecrementFrom,
            _ => return Ok(None),
        };
        let arity = if operation == Atomic::CompareExchange { 3 } else { 2 };
        self.count_arguments(name, arguments.len(), arity)?;
        let pointer = &arguments[0];
        let target = pointer.ty.target();
        if let Some(target) = target
            && !target.is_const
            && has_atomic(operation, target)
        {
            return Ok(Some(
                self.emit_atomic(operation, pointer, &target.ty, &arguments[1..])?.known_as(target.identity),
            ));
        }
        let (given, remedy) = match target {
            None => (pointer.ty.to_string(), " It needs an address, such as &counts[i]."),
            Some(target) if target.ty.is_integer() && target.ty.size() == 8 => {
                (target.spelled() + " *", " Its atomics on 64 bits are for unsigned long long.")
            }
            Some(_) => (pointer.ty.to_string(), ""),
        };
        self.span.invalid(format!("CUDA has no {name} for {}.{remedy}", with_article(&given)))
    }

    fn warp_call(&mut self, name: &str, arguments: &[Expression]) -> Result<Option<Expression>> {
        let (operation, arity_range) = match name {
            "__syncwarp" => (WarpOperation::Synchronize, 0..=1),
            "__activemask" => (WarpOperation::ActiveMask, 0..=0),
            "__ballot_sync" => (WarpOperation::Ballot, 2..=2),
            "__match_any_sync" => (WarpOperation::Match, 2..=2),
            "__shfl_sync" => (WarpOperation::Shuffle, 3..=4),
            "__shfl_up_sync" => (WarpOperation::ShuffleUp, 3..=4),
            "__shfl_down_sync" => (WarpOperation::ShuffleDown, 3..=4),
            "__shfl_xor_sync" => (WarpOperation::ShuffleXor, 3..=4),
            "__shfl" | "__shfl_up" | "__shfl_down" | "__shfl_xor" | "__ballot" => {
                return self
                    .span
                    .invalid(format!("CUDA no longer has {name}. Write {name}_sync, with 0xffffffff first."));
            }
            _ => return Ok(None),
        };
        self.count_arguments(name, arguments.len(), arguments.len().clamp(*arity_range.start(), *arity_range.end()))?;
        let argument_or = |index: usize, default: u64| {
            arguments.get(index).cloned().unwrap_or_else(|| constant(Scalar::UInt, default))
        };
        let mut value = argument_or(1, 0);
        if operation == WarpOperation::Ballot {
            value = self.convert_implicitly(value, &Type::INT)?;
        }
        let (scalar, _) = self.number(&value)?;
        let scalar = scalar.promoted();
        let is_shuffle = name.starts_with("__shfl");
        let result = self.temporary(if is_shuffle { Type::Number(scalar, 1) } else { Type::UINT });
        let mask = self.convert_implicitly(argument_or(0, ALL_LANES), &Type::UINT)?;
        let selector = self.convert_implicitly(argument_or(2, 0), &Type::UINT)?;
        let width = self.convert_implicitly(argument_or(3, WARP_SIZE), &Type::UINT)?;
        let identity = if is_shuffle { arithmetic_identity(scalar, &[&value]) } else { Identity::Plain };
        self.emit(Action::Warp { operation, operands: [mask, converted(value, scalar, 1), selector, width], result });
        Ok(Some(self.read_variable(result).known_as(identity)))
    }
}
