//! The built-ins that touch memory or wait: barriers, atomics, `printf`, and maths with two results.

use super::state::Lowering;
use crate::arithmetic::Binary;
use crate::builders::{constant, converted, nothing};
use crate::diagnostic::Result;
use crate::ir::{Action, Atomic, Expression, Fence, GLOBAL_FENCE, LOCAL_FENCE, copy_flags};
use crate::types::{Scalar, Space, Type};

/// A function with a second result, which it stores through its last argument.
struct TwoResults {
    name: &'static str,
    /// How many arguments come before that pointer.
    inputs: usize,
    /// The name of the built-in that computes the value that is returned.
    returned: &'static str,
    /// The name of the built-in that computes the value that is stored.
    stored: &'static str,
    stores_int: bool,
}

const TWO_RESULTS: [TwoResults; 6] = [
    TwoResults { name: "fract", inputs: 1, returned: "fract value", stored: "floor", stores_int: false },
    TwoResults { name: "modf", inputs: 1, returned: "modf value", stored: "trunc", stores_int: false },
    TwoResults { name: "sincos", inputs: 1, returned: "sin", stored: "cos", stores_int: false },
    TwoResults { name: "frexp", inputs: 1, returned: "frexp value", stored: "frexp exponent", stores_int: true },
    TwoResults { name: "lgamma_r", inputs: 1, returned: "lgamma", stored: "lgamma sign", stores_int: true },
    TwoResults { name: "remquo", inputs: 2, returned: "remainder", stored: "remquo quotient", stores_int: true },
];

impl Lowering {
    /// `None` if `name` is not one of them.
    pub(super) fn memory_call(&mut self, name: &str, arguments: &[Expression]) -> Result<Option<Expression>> {
        if let Some(function) = TWO_RESULTS.iter().find(|function| function.name == name) {
            return self.two_results(function, arguments).map(Some);
        }
        match name {
            "barrier" | "work_group_barrier" if arguments.is_empty() => {
                return self.span.invalid(format!(
                    "{name} needs to know which memory it orders, as in {name}(CLK_LOCAL_MEM_FENCE)."
                ));
            }
            "barrier" | "work_group_barrier" => {
                let [fences] = self.exactly(name, arguments)?;
                self.emit(Action::Barrier { fences: self.convert_implicitly(fences, &Type::UINT)? });
            }
            "wait_group_events" => {
                self.emit(Action::Barrier { fences: constant(Scalar::UInt, copy_flags::IS_AWAITED) });
            }
            "mem_fence" | "write_mem_fence" => {
                let [flags] = self.exactly(name, arguments)?;
                let [local_memory, global_memory] =
                    [LOCAL_FENCE, GLOBAL_FENCE].map(|flag| flags.constant().is_none_or(|flags| flags[0] & flag != 0));
                self.emit(Action::Fence(Fence { local_memory, global_memory, other_groups: global_memory }));
            }
            // These order or speed up one work-item's reads, which are in order here anyway.
            "read_mem_fence" | "prefetch" => {}
            "async_work_group_copy" | "async_work_group_strided_copy" => {
                return self.group_copy(name, arguments).map(Some);
            }

            _ => return self.atomic(name, arguments),
        }
        Ok(Some(nothing()))
    }

    fn two_results(&mut self, function: &TwoResults, arguments: &[Expression]) -> Result<Expression> {
        self.count_arguments(function.name, arguments.len(), function.inputs + 1)?;
        let mut inputs: Vec<_> =
            arguments[..function.inputs].iter().map(|input| self.evaluate_now(input.clone())).collect();
        // The pointer decides which form is meant.
        if let Some(target) = arguments[function.inputs].ty.target()
            && let (Some((scalar, 1)), Some((_, 1))) = (target.ty.number(), inputs[0].ty.number())
            && scalar.is_float()
        {
            inputs[0] = converted(inputs[0].clone(), scalar, 1);
        }
        let mut stored = self.table_call(function.stored, inputs.clone())?;
        if function.stores_int {
            let lanes = stored.ty.lanes();
            stored = converted(stored, Scalar::Int, lanes);
        }
        self.store_through(arguments[function.inputs].clone(), stored)?;
        self.table_call(function.returned, inputs)
    }

    fn atomic(&mut self, name: &str, arguments: &[Expression]) -> Result<Option<Expression>> {
        let (operation, arity) = match name.strip_prefix("atomic_").or_else(|| name.strip_prefix("atom_")) {
            Some("add") => (Atomic::Combine(Binary::Add), 2),
            Some("sub") => (Atomic::Combine(Binary::Subtract), 2),
            Some("inc") => (Atomic::Combine(Binary::Add), 1),
            Some("dec") => (Atomic::Combine(Binary::Subtract), 1),
            Some("and") => (Atomic::Combine(Binary::BitAnd), 2),
            Some("or") => (Atomic::Combine(Binary::BitOr), 2),
            Some("xor") => (Atomic::Combine(Binary::BitXor), 2),
            Some("min") => (Atomic::Min, 2),
            Some("max") => (Atomic::Max, 2),
            Some("xchg") => (Atomic::Exchange, 2),
            Some("cmpxchg") => (Atomic::CompareExchange, 3),
            _ => return Ok(None),
        };
        self.count_arguments(name, arguments.len(), arity)?;
        let pointer = &arguments[0];
        let is_allowed = |ty: &Type| {
            (ty.is_integer() && ty.size() >= 4)
                || (operation == Atomic::Exchange && *ty == Type::Number(Scalar::Float, 1))
        };
        let Some(target) = pointer
            .ty
            .target()
            .filter(|target| matches!(target.space, Space::Global | Space::Local) && is_allowed(&target.ty))
        else {
            return self.span.invalid(format!(
                "{name} needs the address of a __global or __local integer, such as &counts[i], not {}.",
                pointer.ty.with_article()
            ));
        };
        // `inc` and `dec` have 1 for their operand.
        let operands = if arity == 1 { &[constant(Scalar::Int, 1)] } else { &arguments[1..] };
        self.emit_atomic(operation, pointer, &target.ty, operands).map(Some)
    }

    /// Gives the old value behind `pointer`, which is a `ty`.
    pub(super) fn emit_atomic(
        &mut self,
        operation: Atomic,
        pointer: &Expression,
        ty: &Type,
        operands: &[Expression],
    ) -> Result<Expression> {
        let operands =
            operands.iter().map(|operand| self.convert_implicitly(operand.clone(), ty)).collect::<Result<_>>()?;
        let result = self.temporary(ty.clone());
        self.emit(Action::Atomic { operation, pointer: pointer.clone(), operands, result });
        Ok(self.read_variable(result))
    }
}
