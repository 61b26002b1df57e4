//! The built-ins that touch memory or wait: barriers, atomics, `vload`, copies and `printf`.

use super::state::Lowering;
use super::values::Operand;
use crate::arithmetic::{Binary, Conversion, Rounding};
use crate::builders::{applied, constant, converted, node, nothing, offset, swizzled};
use crate::diagnostic::Result;
use crate::ir::{Action, Atomic, Expression, Node, Place, Statement, WorkItemQuery, copy_flags};
use crate::syntax::tree::{self, Form};
use crate::types::{Scalar, Space, Type, lanes};

/// Functions with a second result, which goes through their last argument: both parts, and whether that is an int.
const TWO_RESULTS: [(&str, &str, &str, bool); 6] = [
    ("fract", "fract value", "floor", false),
    ("modf", "modf value", "trunc", false),
    ("sincos", "sin", "cos", false),
    ("frexp", "frexp value", "frexp exponent", true),
    ("lgamma_r", "lgamma", "lgamma sign", true),
    ("remquo", "remainder", "remquo quotient", true),
];

/// A name without its rounding suffix, and that rounding.
pub(super) fn without_rounding(name: &str) -> (&str, Rounding) {
    let modes =
        [("_rte", Rounding::Nearest), ("_rtz", Rounding::Zero), ("_rtp", Rounding::Up), ("_rtn", Rounding::Down)];
    for (suffix, rounding) in modes {
        if let Some(stem) = name.strip_suffix(suffix) {
            return (stem, rounding);
        }
    }
    (name, Rounding::Usual)
}

impl Lowering {
    /// `None` if `name` is not one of them.
    pub(super) fn memory_call(&mut self, name: &str, arguments: &[Expression]) -> Result<Option<Expression>> {
        if let Some(&(_, first, second, is_int)) = TWO_RESULTS.iter().find(|(known, ..)| *known == name) {
            self.count_arguments(name, arguments.len(), if name == "remquo" { 3 } else { 2 })?;
            let inputs: Vec<_> =
                arguments[..arguments.len() - 1].iter().map(|input| self.kept(input.clone())).collect();
            let extra = self.compute(second, inputs.clone())?;
            let extra = if is_int { converted(extra.clone(), Scalar::Int, extra.ty.lanes()) } else { extra };
            self.store_behind(arguments[inputs.len()].clone(), extra)?;
            return self.compute(first, inputs).map(Some);
        }
        match name {
            "barrier" | "work_group_barrier" if arguments.is_empty() => {
                return self.span.invalid(format!(
                    "{name} needs to know which memory it orders, as in {name}(CLK_LOCAL_MEM_FENCE)."
                ));
            }
            "barrier" | "work_group_barrier" => {
                let [fences] = self.exactly(name, arguments)?;
                self.emit(Action::Barrier { fences: self.assignable(fences, &Type::UINT)? });
            }
            "wait_group_events" => {
                self.emit(Action::Barrier { fences: constant(Scalar::UInt, copy_flags::IS_AWAITED) })
            }
            // These order or speed up one work-item's accesses, which are in order here anyway.
            "mem_fence" | "read_mem_fence" | "write_mem_fence" | "prefetch" => {}
            "async_work_group_copy" | "async_work_group_strided_copy" => {
                return self.group_copy(name, arguments).map(Some);
            }
            _ if name.starts_with("vload") || name.starts_with("vstore") => return self.vector_access(name, arguments),
            _ => return self.atomic(name, arguments),
        }
        Ok(Some(nothing()))
    }

    fn store_behind(&mut self, pointer: Expression, value: Expression) -> Result<Expression> {
        self.store(self.writable(Operand::Object(self.behind(pointer)?))?, value)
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
        let pointer = arguments[0].clone();
        let allowed = |ty: &Type| {
            (ty.is_integer() && ty.size() >= 4)
                || (operation == Atomic::Exchange && *ty == Type::Number(Scalar::Float, 1))
        };
        let Some(target) = pointer
            .ty
            .target()
            .filter(|target| matches!(target.space, Space::Global | Space::Local) && allowed(&target.ty))
        else {
            return self.span.invalid(format!(
                "{name} needs the address of a __global or __local integer, such as &counts[i], not {}.",
                pointer.ty.with_article()
            ));
        };
        let given = if arity == 1 { &[constant(Scalar::Int, 1)] } else { &arguments[1..] };
        let operands =
            given.iter().map(|operand| self.assignable(operand.clone(), &target.ty)).collect::<Result<_>>()?;
        let result = self.temporary(target.ty.clone());
        self.emit(Action::Atomic { operation, pointer, operands, result });
        Ok(Some(self.read_variable(result)))
    }

    /// `vload4`, `vstore_half2_rtz` and their kin, as accesses to single elements.
    fn vector_access(&mut self, name: &str, arguments: &[Expression]) -> Result<Option<Expression>> {
        let (stem, rounding) = without_rounding(name);
        let (stores, rest) = stem.strip_prefix("vstore").map_or((false, &stem["vload".len()..]), |rest| (true, rest));
        let half = rest.strip_prefix("_half").or_else(|| rest.strip_prefix("a_half"));
        let Some(count) = lanes(half.unwrap_or(rest)).filter(|&count| count > 1 || half.is_some()) else {
            return Ok(None);
        };
        self.count_arguments(name, arguments.len(), 2 + usize::from(stores))?;
        let [index, pointer] = self.exactly(name, &arguments[usize::from(stores)..])?;
        let element = pointer.ty.target().and_then(|target| target.ty.number());
        let Some((scalar, 1)) = element.filter(|&(scalar, _)| (scalar == Scalar::Half) == half.is_some()) else {
            return self.span.invalid(format!("{name} cannot take {}.", pointer.ty.with_article()));
        };
        let size = i64::from(scalar.size());
        let spacing = if rest.starts_with('a') { count.next_power_of_two() } else { count };
        let first = self.kept(offset(pointer, self.assignable(index, &Type::UINT)?, size * i64::from(spacing)));
        let element = |lane: u8| offset(first.clone(), constant(Scalar::Int, lane.into()), size);
        let ty = Type::Number(scalar, count);
        if !stores {
            let loads = (0..count)
                .map(|lane| node(Type::Number(scalar, 1), Node::Read(Place::Behind(element(lane)))))
                .collect();
            return Ok(Some(converted(
                node(ty, Node::Compose(loads)),
                if half.is_some() { Scalar::Float } else { scalar },
                count,
            )));
        }
        let value = match self.number(&arguments[0])? {
            (_, lanes) if half.is_some() && lanes == count => {
                node(ty, Node::Convert(arguments[0].clone(), Conversion { saturate: false, rounding }))
            }
            _ => self.assignable(arguments[0].clone(), &ty)?,
        };
        let value = self.kept(value);
        for lane in 0..count {
            self.store_behind(element(lane), swizzled(value.clone(), vec![lane]))?;
        }
        Ok(Some(nothing()))
    }

    /// The group's first work-item does the whole copy.
    fn group_copy(&mut self, name: &str, arguments: &[Expression]) -> Result<Expression> {
        let strided = name.contains("strided");
        self.count_arguments(name, arguments.len(), 4 + usize::from(strided))?;
        let [to, from] = [0, 1].map(|index| self.kept(arguments[index].clone()));
        let (to_local, size) = match (to.ty.target(), from.ty.target()) {
            (Some(a), Some(b)) if a.ty == b.ty && (a.space == Space::Local) != (b.space == Space::Local) => {
                (a.space == Space::Local, a.ty.size())
            }
            _ => {
                return self
                    .span
                    .invalid(format!("{name} copies between a __local and a __global pointer of one type."));
            }
        };
        let zero = constant(Scalar::UInt, 0);
        let one = constant(Scalar::UInt, 1);
        let count = self.assignable(arguments[2].clone(), &Type::UINT)?;
        let stride = if strided { self.assignable(arguments[3].clone(), &Type::UINT)? } else { one.clone() };
        let [count, stride] = [count, stride].map(|value| self.kept(value));
        self.emit(Action::Barrier { fences: constant(Scalar::UInt, copy_flags::STARTS) });
        let counter = self.temporary(Type::UINT);
        let index = self.read_variable(counter);
        let line = self.span.line;
        let set_counter =
            |value| Statement { line, action: Action::Store { place: Place::Variable(counter), lanes: None, value } };

        let (body, copied) = self.apart(|this| {
            let leave = vec![Statement { line, action: Action::Break }];
            this.emit(Action::If {
                condition: applied(Binary::Less, index.clone(), count),
                then: Vec::new(),
                otherwise: leave,
            });
            let spread = applied(Binary::Multiply, index.clone(), stride);
            let (to_index, from_index) = if to_local { (index.clone(), spread) } else { (spread, index.clone()) };
            let source = this.behind(offset(from, from_index, size.into()))?;
            let value = this.read(Operand::Object(source));
            this.store_behind(offset(to, to_index, size.into()), value)
        });
        copied?;
        let copy = Action::Loop { body, continuing: vec![set_counter(applied(Binary::Add, index, one))] };
        let otherwise = vec![set_counter(zero.clone()), Statement { line, action: copy }];
        self.emit(Action::If {
            condition: node(Type::UINT, Node::WorkItem(WorkItemQuery::LocalLinearId, zero.clone())),
            then: Vec::new(),
            otherwise,
        });
        self.emit(Action::Barrier { fences: constant(Scalar::UInt, copy_flags::ENDS) });
        Ok(zero)
    }

    pub(super) fn printf(&mut self, written: &[tree::Expression]) -> Result<Expression> {
        let Some(Form::Text(format)) = written.first().map(|first| &*first.form) else {
            return self.span.invalid("printf's first argument must be a string in double quotes.");
        };
        if self.semantics().printf_lacks_size_t && format.windows(2).any(|pair| pair == b"%z") {
            self.warn(self.span, "CUDA's printf has no %z, so a real card prints the later values wrongly. Write %lu.");
        }
        let span = self.span;
        let format = format[..].into();
        let arguments = self.values(&written[1..])?;
        self.span = span;
        for argument in arguments.iter().filter(|argument| argument.ty.target().is_none()) {
            self.number(argument)?;
        }
        self.emit(Action::Print { format, arguments });
        Ok(constant(Scalar::Int, 0))
    }
}
