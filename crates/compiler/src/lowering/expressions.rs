//! Expressions. Their side effects come out as statements.

use std::rc::Rc;

use ndrange_text::quoted;

use super::conditionals::Deferred;
use super::state::Lowering;
use super::symbols::Symbol;
use super::values::{Object, Operand};
use crate::arithmetic::{Binary, whole};
use crate::builders::{constant, nothing};
use crate::builtins::Builtin;
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result};
use crate::ir::{Expression, WorkItemQuery};
use crate::semantics::Library;
use crate::syntax::tree::{self, Form, Measured, Operation, Prefix};
use crate::types::{Scalar, Type};

/// CUDA's names that find their way into OpenCL sources, each with what OpenCL has in its place.
const CUDA_NAMES: [(&str, &str); 5] = [
    ("threadIdx", "get_local_id(0)"),
    ("blockIdx", "get_group_id(0)"),
    ("blockDim", "get_local_size(0)"),
    ("gridDim", "get_num_groups(0)"),
    ("__syncthreads", "barrier(CLK_LOCAL_MEM_FENCE)"),
];

impl Lowering {
    pub(super) fn expression(&mut self, expression: &tree::Expression) -> Result<Operand> {
        self.counted(|this| this.expression_form(expression))
    }

    fn expression_form(&mut self, expression: &tree::Expression) -> Result<Operand> {
        let span = expression.span;
        self.span = span;
        let value = match &*expression.form {
            Form::Number(text) => self.number_literal(text)?,
            Form::Character(bytes) => {
                let [byte] = bytes[..] else {
                    return span.invalid("Single quotes hold one character. A string takes double quotes.");
                };
                let scalar = if self.is_cpp() { Scalar::Char } else { Scalar::Int };
                constant(scalar, byte as i8 as u64)
            }
            Form::Text(bytes) => return Ok(self.string_literal(bytes)),
            Form::Name(name) => return self.named(name),
            Form::Bracketed(inner) => return self.expression(inner),
            Form::Call(name, arguments) => self.call(name, arguments)?,
            Form::Suffixed(operand, suffixes) => return self.suffixed(operand, suffixes),
            Form::Prefixed(prefix, operand) => return self.prefixed(*prefix, operand),
            Form::SizeOf { counts_lanes, operand } => self.size_of(*counts_lanes, operand)?,
            Form::Cast(written, operand) => {
                let qualified = self.type_of(written)?;
                if written.declarator.is_reference {
                    return self.cast_to_reference(operand, &written.declarator, qualified);
                }
                let value = self.value(operand)?;
                self.span = span;
                self.explicitly_converted(value, &qualified)?
            }
            Form::Cuda(form) => return self.cuda_expression(form),
            Form::VectorLiteral(ty, parts) => {
                let ty = self.type_of(ty)?.ty;
                self.vector_literal(ty, parts, span)?
            }
            Form::CompoundLiteral(ty, values) => {
                let ty = self.type_of(ty)?.ty;
                return self.compound_literal(ty, values);
            }
            Form::Operations(first, rest) => self.operations(first, rest)?,
            Form::Conditional { condition, then, otherwise } => {
                return self.conditional(condition, [then, otherwise], false);
            }
            Form::Assignment { target, at, operator, value } => return self.assignment(target, *at, *operator, value),
            Form::Sequence(parts) => {
                self.warn_of_sequence(&parts[..parts.len() - 1]);
                self.values(parts)?.pop().unwrap_or_else(nothing)
            }
        };
        Ok(Operand::Value(value))
    }

    /// Lowers an expression and reads its value. Afterwards, an error belongs to the start of the expression.
    pub(super) fn value(&mut self, expression: &tree::Expression) -> Result<Expression> {
        let value = self.expression(expression).map(|operand| self.read(operand));
        self.span = expression.span;
        value
    }

    pub(super) fn values(&mut self, expressions: &[tree::Expression]) -> Result<Vec<Expression>> {
        expressions.iter().map(|expression| self.value(expression)).collect()
    }

    pub(super) fn condition(&mut self, condition: &tree::Expression) -> Result<Expression> {
        self.warn_of_condition(condition);
        let value = self.value(condition)?;
        let value = self.user_converted(value, &Type::BOOL, true)?;
        self.truth(value)
    }

    /// `what` names the expression at the start of an error's message.
    pub(super) fn integer_constant(&mut self, expression: &tree::Expression, what: &str) -> Result<i128> {
        let value = self.without_effects(|this| this.refusing_warp_size(|this| this.value(expression)))?;
        match (value.ty.number(), value.constant()) {
            (Some((scalar, 1)), Some(&[bits])) if !scalar.is_float() => Ok(whole(scalar, bits)),
            _ => self
                .span
                .invalid(format!("{what} must be a whole number that is known before the kernel runs. Use a #define.")),
        }
    }

    pub(super) fn named(&mut self, name: &Rc<str>) -> Result<Operand> {
        if self.is_cpp()
            && let Some(operand) = self.cuda_named(name)?
        {
            return Ok(operand);
        }
        let symbol = self.look_up(name).cloned();
        match symbol {
            Some(Symbol::Variable(variable, constant)) => {
                return Ok(Operand::Object(Object { constant, ..self.object_of(variable) }));
            }
            Some(Symbol::Enumerator(value)) => return Ok(Operand::Value(value)),
            _ => {}
        }
        if matches!(&**name, "true" | "false") {
            return Ok(Operand::Value(constant(Scalar::Bool, (&**name == "true").into())));
        }
        if symbol.is_some() || name.starts_with("barrier") || WorkItemQuery::named(name).is_some() {
            return self.span.invalid(format!("{name} is a function, so it takes round brackets: {name}(…)."));
        }
        self.undeclared(name)
    }

    /// The error for a name that is not declared. It is given only once.
    fn undeclared(&mut self, name: &Rc<str>) -> Result<Operand> {
        if self.is_silenced(name) {
            return self.follows_from_an_error();
        }
        self.silence_if_undeclared(name);
        self.refuse_cuda(name)?;
        let advice = match Builtin::named(name, true) {
            Some(_) => "Declare it, or add round brackets to call the function of that name.",
            None => "Check its spelling, declare it, or define it with -D.",
        };
        let error = self.span.error(format!("{} is not declared. {advice}", quoted(name)));
        Err(Diagnostic { kind: DiagnosticKind::Undeclared(name.to_string()), ..error })
    }

    /// Fails if the name is one of CUDA's, in a source that has OpenCL's library.
    pub(super) fn refuse_cuda(&self, name: &str) -> Result<()> {
        if self.semantics().library == Library::OpenCl
            && let Some((_, opencl)) = CUDA_NAMES.iter().find(|(cuda, _)| *cuda == name)
        {
            return self.span.invalid(format!("{name} is CUDA. In OpenCL, use {opencl}."));
        }
        Ok(())
    }

    fn operations(&mut self, first: &tree::Expression, rest: &[Operation]) -> Result<Expression> {
        let mut left = self.value(first)?;
        for &Operation { span, operator, ref right } in rest {
            self.warn_of_precedence(span, operator, right);
            left = self.within_depth_limit(left);
            let right = self.deferred(right)?;
            self.span = span;
            left = self.binary(operator, left, right)?;
        }
        Ok(left)
    }

    fn binary(&mut self, operator: Binary, mut left: Expression, right: Deferred) -> Result<Expression> {
        let is_logical = matches!(operator, Binary::And | Binary::Or);
        let are_scalars = left.ty.lanes() == 1 && right.value.ty.lanes() == 1;
        if is_logical && are_scalars {
            let operands = [left.clone(), right.value.clone()];
            // An `operator&&` of the source's is a call like any other, which works out both sides.
            let (call, result) = self.collecting(|this| this.overloaded(operator.symbol(), &operands));
            let Some(result) = result? else { return self.short_circuit(operator, left, right) };
            self.block.extend(right.effects);
            self.block.extend(call);
            return Ok(self.read(result));
        }
        if matches!(operator, Binary::ShiftLeft | Binary::ShiftRight) {
            left = self.before(left, right.effects);
        } else {
            self.block.extend(right.effects);
        }
        if let Some(result) = self.overloaded(operator.symbol(), &[left.clone(), right.value.clone()])? {
            return Ok(self.read(result));
        }
        let left = self.numeric(left)?;
        let right = self.numeric(right.value)?;
        self.operation(operator, left, right)
    }

    fn prefixed(&mut self, prefix: Prefix, operand: &tree::Expression) -> Result<Operand> {
        // Under `&`, indices are not checked, as an address may lie just past the end.
        let span = self.span;
        let outer = self.takes_address;
        self.takes_address |= matches!(prefix, Prefix::Address);
        let needs_object = matches!(prefix, Prefix::Address | Prefix::Step(_));
        let operand = if needs_object { self.lvalue(operand) } else { self.expression(operand) };
        self.span = span;
        self.takes_address = outer;
        match (prefix, operand?) {
            (Prefix::Step(operator), operand) => self.step(operand, operator, false),
            (Prefix::Address, Operand::Object(object)) if object.lanes.is_none() => {
                Ok(Operand::Value(self.address(&object, object.ty())))
            }
            (Prefix::Address, _) => {
                span.invalid("Only a variable or an element has an address; a vector's lane has none.")
            }
            (Prefix::Dereference, operand) => {
                let pointer = self.read(operand);
                self.dereference(pointer).map(Operand::Object)
            }
            (_, operand) => {
                let value = self.read(operand);
                let symbol = match prefix {
                    Prefix::Minus => "-",
                    Prefix::Not => "!",
                    Prefix::Complement => "~",
                    _ => "+",
                };
                if let Some(result) = self.overloaded(symbol, std::slice::from_ref(&value))? {
                    return Ok(result);
                }
                let value = match prefix {
                    Prefix::Not => self.user_converted(value, &Type::BOOL, true)?,
                    _ => self.numeric(value)?,
                };
                self.unary_operation(prefix, value).map(Operand::Value)
            }
        }
    }

    fn size_of(&mut self, counts_lanes: bool, operand: &Measured) -> Result<Expression> {
        let ty = match operand {
            Measured::Type(ty) => self.type_of(ty)?.ty,
            Measured::Value(value) => match self.without_effects(|this| this.expression(value))? {
                Operand::Value(value) => value.source_type().ty,
                Operand::Object(object) => object.ty(),
            },
        };
        if counts_lanes {
            return Ok(constant(Scalar::Int, ty.lanes().next_power_of_two().into()));
        }
        let size_t = Scalar::integer(self.semantics().pointer_bits / 8, false);
        Ok(constant(size_t, self.require_size(&ty)?.into()).known_as(self.size_identity()))
    }
}
