//! CUDA's own functions that need the IR's help: barriers, atomics, warps and maths.

use ndrange_text::quoted;

use crate::arithmetic::Binary;
use crate::builders::{constant, converted, nothing};
use crate::builtins::CUDA_MATHS;
use crate::diagnostic::Result;
use crate::ir::{Action, Atomic, Expression, WarpOperation, WorkItemQuery};
use crate::lowering::state::Lowering;
use crate::types::{Scalar, Type};

/// `CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE`, since CUDA's barrier orders all memory.
const BOTH_FENCES: u64 = 3;

const ALL_LANES: u64 = u32::MAX as u64;
const WARP_SIZE: u64 = 32;

/// The functions of C's library that kernels are seen to call, and that this compiler does not have.
const MISSING_FUNCTIONS: [&str; 8] = ["memcpy", "memset", "free", "rand", "exit", "strlen", "strcmp", "__trap"];

fn has_atomic(operation: Atomic, ty: &Type) -> bool {
    match (operation, ty.scalar()) {
        (Atomic::IncrementTo | Atomic::DecrementFrom, _) => *ty == Type::UINT,
        (Atomic::Combine(Binary::Add), Some(Scalar::Float | Scalar::Double))
        | (Atomic::Exchange, Some(Scalar::Float)) => true,
        _ => ty.is_integer() && ty.size() >= 4,
    }
}

/// The built-in that one of CUDA's maths functions means, and the type that it takes.
/// `widest` is the widest type among the arguments.
fn maths_function(name: &str, widest: Scalar) -> Option<(&'static str, Scalar)> {
    match name {
        "min" | "umin" | "llmin" | "ullmin" => return Some(("min", widest)),
        "max" | "umax" | "llmax" | "ullmax" => return Some(("max", widest)),
        "abs" | "labs" | "llabs" => return Some((if widest.is_float() { "fabs" } else { "abs" }, widest)),
        _ => {}
    }
    let listed = |name: &str| CUDA_MATHS.split_whitespace().find(|listed| *listed == name);
    if let Some(name) = listed(name) {
        return Some((name, if widest.is_float() { widest } else { Scalar::Double }));
    }
    // `sinf` and the fast `__sinf` are both `sin` on floats.
    let stem = name.trim_start_matches("__").strip_suffix('f')?;
    Some((listed(stem)?, Scalar::Float))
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
                self.emit(Action::Fence { reaches_other_groups: name != "__threadfence_block" });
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
            && has_atomic(operation, &target.ty)
        {
            return self.emit_atomic(operation, pointer, &target.ty, &arguments[1..]).map(Some);
        }
        let remedy = if target.is_none() { " It needs an address, such as &counts[i]." } else { "" };
        self.span.invalid(format!("CUDA has no {name} for {}.{remedy}", pointer.ty.with_article()))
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
                self.warn(
                    self.span,
                    format!("CUDA no longer has {name}. It runs here as {name}_sync, with a mask of all lanes first."),
                );
                return self
                    .warp_call(&format!("{name}_sync"), &[&[constant(Scalar::UInt, ALL_LANES)], arguments].concat());
            }
            _ => return Ok(None),
        };
        self.count_arguments(name, arguments.len(), arguments.len().clamp(*arity_range.start(), *arity_range.end()))?;
        let argument_or = |index: usize, default: u64| {
            arguments.get(index).cloned().unwrap_or_else(|| constant(Scalar::UInt, default))
        };
        let mut value = argument_or(1, 0);
        if operation == WarpOperation::Ballot {
            value = self.truth(value)?;
        }
        let (scalar, _) = self.number(&value)?;
        let scalar = scalar.promoted();
        let is_shuffle = name.starts_with("__shfl");
        let result = self.temporary(if is_shuffle { Type::Number(scalar, 1) } else { Type::UINT });
        let mask = self.convert_implicitly(argument_or(0, ALL_LANES), &Type::UINT)?;
        let selector = self.convert_implicitly(argument_or(2, 0), &Type::UINT)?;
        let width = self.convert_implicitly(argument_or(3, WARP_SIZE), &Type::UINT)?;
        self.emit(Action::Warp { operation, operands: [mask, converted(value, scalar, 1), selector, width], result });
        Ok(Some(self.read_variable(result)))
    }

    fn maths(&mut self, name: &str, arguments: &[Expression]) -> Result<Option<Expression>> {
        let widest = arguments.iter().filter_map(|argument| argument.ty.scalar()).max().unwrap_or(Scalar::Int);
        let Some((name, scalar)) = maths_function(name, widest.promoted()) else { return Ok(None) };
        let mut arguments = arguments.to_vec();
        // The others are pointers for a second result, or mistakes.
        for argument in arguments.iter_mut().filter(|argument| argument.ty.number().is_some()) {
            *argument = converted(argument.clone(), scalar, 1);
        }
        let value = match self.memory_call(name, &arguments)? {
            Some(value) => value,
            None => self.table_call(name, arguments)?,
        };
        // OpenCL's `abs` gives an unsigned number.
        Ok(Some(if name == "abs" { converted(value, scalar, 1) } else { value }))
    }
}
