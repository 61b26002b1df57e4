//! CUDA's own functions that need the IR's help: barriers, atomics, warps and maths.

use ndrange_text::quoted;

use crate::arithmetic::Binary;
use crate::builders::{constant, converted, nothing};
use crate::builtins::CUDA_MATHS;
use crate::diagnostic::Result;
use crate::ir::{Action, Atomic, Expression, Statement, WarpOperation, WorkItemQuery};
use crate::lowering::state::Lowering;
use crate::types::{Scalar, Type};

/// In C's library, and in no kernel that this page runs.
const OF_THE_HOST: [&str; 8] = ["memcpy", "memset", "free", "rand", "exit", "strlen", "strcmp", "__trap"];

impl Lowering {
    /// `None` if `name` is not one of them.
    pub(super) fn library_call(&mut self, name: &str, arguments: &[Expression]) -> Result<Option<Expression>> {
        if let Some(name) = name.strip_prefix("__cl_") {
            return self.builtin_call(name, arguments).map(Some);
        }
        if let Some(operation) = name.strip_prefix("atomic") {
            return self.cuda_atomic(name, operation.trim_end_matches("_block").trim_end_matches("_system"), arguments);
        }
        match name {
            "__syncthreads" => {
                self.count_arguments(name, arguments.len(), 0)?;
                self.emit(Action::Barrier { fences: constant(Scalar::UInt, 3) });
            }
            // These order one thread's accesses, which are in order here anyway.
            "__threadfence" | "__threadfence_block" | "__threadfence_system" => {}
            "assert" => {
                let [holds] = self.exactly(name, arguments)?;
                let otherwise = vec![Statement { line: self.span.line, action: Action::Fail }];
                self.emit(Action::If { condition: self.truth(holds)?, then: Vec::new(), otherwise });
            }
            _ => {
                return self
                    .warp_call(name, arguments)?
                    .map_or_else(|| self.maths(name, arguments), |value| Ok(Some(value)));
            }
        }
        Ok(Some(nothing()))
    }

    pub(super) fn unknown_function<T>(&self, name: &str) -> Result<T> {
        let is_opencl = name == "barrier" || WorkItemQuery::ALL.iter().any(|query| query.function().0 == name);
        match name {
            _ if self.is_excused(name) => self.follows_from_an_error(),
            _ if is_opencl => self.span.invalid(format!(
                "{name} is OpenCL. CUDA has threadIdx, blockIdx, blockDim, gridDim and __syncthreads()."
            )),
            _ if OF_THE_HOST.contains(&name) || (name.starts_with("__") && !name.starts_with("__sync")) => {
                self.span.unsupported(format!("NDRange Lab does not have {name}."))
            }
            _ => self.span.unknown(format!("There is no function {}. Check its spelling.", quoted(name))),
        }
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
        self.count_arguments(name, arguments.len(), 2 + usize::from(operation == Atomic::CompareExchange))?;
        let pointer = arguments[0].clone();
        let is_allowed = |ty: &&Type| match (operation, ty.number()) {
            (Atomic::IncrementTo | Atomic::DecrementFrom, _) => **ty == Type::UINT,
            (Atomic::Combine(Binary::Add), Some((Scalar::Float | Scalar::Double, _)))
            | (Atomic::Exchange, Some((Scalar::Float, _))) => true,
            _ => ty.is_integer() && ty.size() >= 4,
        };
        let Some(ty) =
            pointer.ty.target().filter(|target| !target.is_const).map(|target| &target.ty).filter(is_allowed).cloned()
        else {
            let remedy = if pointer.ty.target().is_none() { " It needs an address, such as &counts[i]." } else { "" };
            return self.span.invalid(format!("CUDA has no {name} for {}.{remedy}", pointer.ty.with_article()));
        };
        let operands =
            arguments[1..].iter().map(|operand| self.assignable(operand.clone(), &ty)).collect::<Result<_>>()?;
        let result = self.temporary(ty);
        self.emit(Action::Atomic { operation, pointer, operands, result });
        Ok(Some(self.read_variable(result)))
    }

    fn warp_call(&mut self, name: &str, arguments: &[Expression]) -> Result<Option<Expression>> {
        let (operation, counts) = match name {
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
                    .warp_call(&format!("{name}_sync"), &[&[constant(Scalar::UInt, u64::MAX)], arguments].concat());
            }
            _ => return Ok(None),
        };
        self.count_arguments(name, arguments.len(), arguments.len().clamp(*counts.start(), *counts.end()))?;
        let given = |place: usize, otherwise: u64| {
            arguments.get(place).cloned().unwrap_or_else(|| constant(Scalar::UInt, otherwise))
        };
        let [mask, selector, width] = [(0, u64::MAX), (2, 0), (3, 32)]
            .map(|(place, otherwise)| self.assignable(given(place, otherwise), &Type::UINT));
        let value = if operation == WarpOperation::Ballot { self.truth(given(1, 0))? } else { given(1, 0) };
        let scalar = self.number(&value)?.0.promoted();
        let result = self.temporary(if *counts.start() == 3 { Type::Number(scalar, 1) } else { Type::UINT });
        self.emit(Action::Warp {
            operation,
            operands: [mask?, converted(value, scalar, 1), selector?, width?],
            result,
        });
        Ok(Some(self.read_variable(result)))
    }

    fn maths(&mut self, name: &str, arguments: &[Expression]) -> Result<Option<Expression>> {
        let scalars = || arguments.iter().filter_map(|argument| argument.ty.number()).map(|(scalar, _)| scalar);
        let widest = scalars().max().unwrap_or(Scalar::Int).promoted();
        let known = |name: &str| CUDA_MATHS.split_whitespace().find(|own| *own == name);
        let (name, scalar) = match (name, known(name), name.trim_start_matches("__").strip_suffix('f').and_then(known))
        {
            ("min" | "umin" | "llmin" | "ullmin", ..) => ("min", widest),
            ("max" | "umax" | "llmax" | "ullmax", ..) => ("max", widest),
            ("abs" | "labs" | "llabs", ..) => (if widest.is_float() { "fabs" } else { "abs" }, widest),
            (_, Some(name), _) => (name, if widest.is_float() { widest } else { Scalar::Double }),
            (_, _, Some(name)) => (name, Scalar::Float),
            _ => return Ok(None),
        };
        let arguments = Vec::from_iter(
            arguments
                .iter()
                .cloned()
                .map(|own| if own.ty.number().is_some() { converted(own, scalar, 1) } else { own }),
        );
        let value = self.memory_call(name, &arguments)?.map_or_else(|| self.compute(name, arguments), Ok)?;
        // OpenCL's `abs` gives an unsigned number.
        Ok(Some(if name == "abs" { converted(value, scalar, 1) } else { value }))
    }
}
