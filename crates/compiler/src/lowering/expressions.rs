//! Expressions. Their side effects come out as statements.

use std::rc::Rc;

use ndrange_text::quoted;

use super::state::Lowering;
use super::symbols::Symbol;
use super::values::{Object, Operand};
use crate::arithmetic::{Binary, whole};
use crate::builders::{constant, converted, nothing};
use crate::builtins::Builtin;
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result, Span};
use crate::ir::{Action, Block, Expression, Place, Statement, WorkItemQuery};
use crate::semantics::Library;
use crate::syntax::tree::{self, Form, Measured, Operation, Prefix};
use crate::types::{Scalar, Type};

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
            Form::Character(bytes) => match bytes[..] {
                [byte] => constant(if self.is_cpp() { Scalar::Char } else { Scalar::Int }, byte as i8 as u64),
                _ => return span.invalid("Single quotes hold one character. A string takes double quotes."),
            },
            Form::Text(bytes) => return Ok(self.string_literal(bytes)),
            Form::Name(name) => return self.named(name),
            Form::Bracketed(inner) => return self.expression(inner),
            Form::Call(name, arguments) => self.call(name, arguments)?,
            Form::Suffixed(operand, suffixes) => return self.suffixed(operand, suffixes),
            Form::Prefixed(prefix, operand) => return self.prefixed(*prefix, operand),
            Form::SizeOf { counts_lanes, operand } => self.size_of(*counts_lanes, operand)?,
            Form::Cast(written, operand) => {
                let ty = self.type_of(written)?.ty;
                let value = self.value(operand)?;
                self.span = span;
                if written.declarator.is_reference {
                    return self.cast_to_reference(value, ty);
                }
                self.explicitly_converted(value, &ty)?
            }
            Form::Cuda(form) => return self.cuda_expression(form),
            Form::VectorLiteral(ty, parts) => {
                self.type_of(ty).and_then(|of| self.vector_literal(of.ty, parts, span))?
            }
            Form::CompoundLiteral(ty, values) => {
                return self.type_of(ty).and_then(|of| self.compound_literal(of.ty, values));
            }
            Form::Operations(first, rest) => self.operations(first, rest)?,
            Form::Conditional { condition, then, otherwise } => self.conditional(condition, then, otherwise)?,
            Form::Assignment { target, at, operator, value } => return self.assignment(target, *at, *operator, value),
            Form::Sequence(all) => {
                self.warn_of_sequence(&all[..all.len() - 1]);
                all.iter().try_fold(nothing(), |_, next| self.value(next))?
            }
        };
        Ok(Operand::Value(value))
    }

    /// Afterwards, an error belongs to the start of the expression.
    pub(super) fn value(&mut self, expression: &tree::Expression) -> Result<Expression> {
        let value = self.expression(expression).map(|operand| self.read(operand));
        self.span = expression.span;
        value
    }

    pub(super) fn values(&mut self, expressions: &[tree::Expression]) -> Result<Vec<Expression>> {
        expressions.iter().map(|expression| self.value(expression)).collect()
    }

    fn value_apart(&mut self, expression: &tree::Expression) -> Result<(Block, Expression)> {
        let (block, value) = self.apart(|this| this.value(expression));
        Ok((block, value?))
    }

    pub(super) fn condition(&mut self, condition: &tree::Expression) -> Result<Expression> {
        self.warn_of_condition(condition);
        self.value(condition).and_then(|value| self.truth(value))
    }

    pub(super) fn integer_constant(&mut self, expression: &tree::Expression, what: &str) -> Result<i128> {
        let (_, value) = self.value_apart(expression)?;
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
        let is_function =
            || name.starts_with("barrier") || WorkItemQuery::ALL.iter().any(|query| *query.function().0 == **name);
        let error = match self.look_up(name).cloned() {
            Some(Symbol::Variable(variable, known)) => {
                return Ok(Operand::Object(Object { known, ..self.object_of(variable) }));
            }
            Some(Symbol::Enumerator(value)) => return Ok(Operand::Value(value)),
            _ if matches!(&**name, "true" | "false") => {
                return Ok(Operand::Value(constant(Scalar::Bool, (&**name == "true").into())));
            }
            found if found.is_some() || is_function() => {
                return self.span.invalid(format!("{name} is a function, so it takes round brackets: {name}(…)."));
            }
            _ if self.is_excused(name) => return self.follows_from_an_error(),
            _ => self.refuse_cuda(name).err().unwrap_or_else(|| {
                let advice = match Builtin::named(name, true) {
                    Some(_) => "Declare it, or add round brackets to call the function of that name.",
                    None => "Check its spelling, declare it, or define it with -D.",
                };
                let kind = DiagnosticKind::Undeclared(name.to_string());
                Diagnostic { kind, ..self.span.error(format!("{} is not declared. {advice}", quoted(name))) }
            }),
        };
        self.excuse(name);
        Err(error)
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

    fn assignment(
        &mut self,
        target: &tree::Expression,
        at: Span,
        operator: Option<Binary>,
        value: &tree::Expression,
    ) -> Result<Operand> {
        let operand = self.expression(target)?;
        self.span = target.span;
        let object = self.writable(operand)?;
        let right = self.value_for(value, &object.ty())?;
        self.span = at;
        if object.of.ty.is_aggregate() {
            let operands = [self.read(Operand::Object(object.clone())), right.clone()];
            if let Some(result) = self.overloaded(&format!("{}=", operator.map_or("", Binary::symbol)), &operands)? {
                return Ok(result);
            }
        }
        Ok(Operand::Value(match operator {
            Some(operator) => self.update(object, operator, right, false)?,
            None => self.store(object, right)?,
        }))
    }

    /// `object = object operator right`, giving the old value or the new.
    fn update(
        &mut self,
        mut object: Object,
        operator: Binary,
        right: Expression,
        gives_old: bool,
    ) -> Result<Expression> {
        if let Place::Behind(pointer) = object.place {
            object.place = Place::Behind(self.kept(pointer));
        }
        let old = self.read(Operand::Object(object.clone()));
        let old = if gives_old { self.kept(old) } else { old };
        let new = self.operation(operator, old.clone(), right)?;
        let new = self.store(object, new)?;
        Ok(if gives_old { old } else { new })
    }

    pub(super) fn step(&mut self, operand: Operand, operator: Binary, gives_old: bool) -> Result<Operand> {
        let object = self.writable(operand)?;
        if object.of.ty.is_aggregate() {
            // C++ tells `x++` from `++x` by a further operand.
            let operands = [self.read(Operand::Object(object.clone())), constant(Scalar::Int, 0)];
            if let Some(result) =
                self.overloaded(&operator.symbol().repeat(2), &operands[..1 + usize::from(gives_old)])?
            {
                return Ok(result);
            }
        }
        if matches!(object.ty(), Type::Number(scalar, 2..) if scalar.is_float()) {
            return self.span.invalid("++ and -- do not work on a vector of floats. Use += or -=.");
        }
        Ok(Operand::Value(self.update(object, operator, constant(Scalar::Int, 1), gives_old)?))
    }

    fn conditional(
        &mut self,
        condition: &tree::Expression,
        then: &tree::Expression,
        otherwise: &tree::Expression,
    ) -> Result<Expression> {
        let span = condition.span;
        let condition = self.value(condition)?;
        if let Some(known) = condition.constant().filter(|_| self.body.frame.is_folding && condition.ty.is_integer()) {
            return self.value(if known == [0] { otherwise } else { then });
        }
        let (then, yes) = self.value_apart(then)?;
        let (otherwise, no) = self.value_apart(otherwise)?;
        self.span = span;
        if let lanes @ 2.. = condition.ty.lanes() {
            self.block.extend(then.into_iter().chain(otherwise));
            return self.selection(no.clone(), yes.clone(), condition, (self.common_type(&yes, &no)?.0, lanes));
        }
        let ty = match (&yes.ty, &no.ty) {
            // C++ does not promote two values of one type.
            (one, other) if self.is_cpp() && one == other => one.clone(),
            (Type::Number(..), Type::Number(..)) => {
                self.common_type(&yes, &no).map(|(scalar, lanes)| Type::Number(scalar, lanes))?
            }
            (_, Type::Pointer(_)) if yes.constant().is_some() => no.ty.clone(),
            _ => yes.ty.clone(),
        };
        self.choose(condition, ty, [(then, yes), (otherwise, no)])
    }

    /// Runs one of two blocks, and gives its value as a `ty`.
    fn choose(&mut self, condition: Expression, ty: Type, branches: [(Block, Expression); 2]) -> Result<Expression> {
        let condition = self.truth(condition)?;
        let [then, otherwise] = branches
            .map(|(block, value)| Ok((block, if ty == Type::Void { nothing() } else { self.assignable(value, &ty)? })));
        let branches = [then?, otherwise?];
        if let Some(&[known]) = condition.constant() {
            let [then, otherwise] = branches;
            let (block, value) = if known != 0 { then } else { otherwise };
            self.block.extend(block);
            return Ok(value);
        }
        let result = (ty != Type::Void).then(|| self.temporary(ty));
        let line = self.span.line;
        let [then, otherwise] = branches.map(|(mut block, value)| {
            block.extend(result.map(|result| Statement {
                line,
                action: Action::Store { place: Place::Variable(result), lanes: None, value },
            }));
            block
        });
        self.emit(Action::If { condition, then, otherwise });
        Ok(result.map_or_else(nothing, |result| self.read_variable(result)))
    }

    fn operations(&mut self, first: &tree::Expression, rest: &[Operation]) -> Result<Expression> {
        let mut left = self.value(first)?;
        for &Operation { span, operator, ref right } in rest {
            self.warn_of_precedence(span, operator, right);
            left = self.read(Operand::Value(left));
            let (block, right) = self.value_apart(right)?;
            self.span = span;
            let short_circuits =
                matches!(operator, Binary::And | Binary::Or) && left.ty.lanes() == 1 && right.ty.lanes() == 1;
            left = if short_circuits {
                let second = (block, converted(self.truth(right)?, Scalar::Bool, 1));
                let decided = (Vec::new(), constant(Scalar::Int, (operator == Binary::Or).into()));
                self.choose(
                    left,
                    Type::INT,
                    if operator == Binary::And { [second, decided] } else { [decided, second] },
                )?
            } else {
                self.block.extend(block);
                match self.overloaded(operator.symbol(), &[left.clone(), right.clone()])? {
                    Some(result) => self.read(result),
                    None => self.operation(operator, left, right)?,
                }
            };
        }
        Ok(left)
    }

    fn prefixed(&mut self, prefix: Prefix, operand: &tree::Expression) -> Result<Operand> {
        // Under `&`, indices are not checked, as an address may lie just past the end.
        let span = self.span;
        let outer = self.takes_address;
        self.takes_address |= matches!(prefix, Prefix::Address);
        let operand = self.expression(operand);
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
                self.behind(pointer).map(Operand::Object)
            }
            (_, operand) => {
                let value = self.read(operand);
                let symbol = match prefix {
                    Prefix::Minus => "-",
                    Prefix::Not => "!",
                    Prefix::Complement => "~",
                    _ => "+",
                };
                self.overloaded(symbol, std::slice::from_ref(&value))?
                    .map_or_else(|| self.unary_operation(prefix, value).map(Operand::Value), Ok)
            }
        }
    }

    fn size_of(&mut self, counts_lanes: bool, operand: &Measured) -> Result<Expression> {
        let ty = match operand {
            Measured::Type(ty) => self.type_of(ty)?.ty,
            Measured::Value(value) => match self.apart(|this| this.expression(value)).1? {
                Operand::Value(value) => value.ty,
                Operand::Object(object) => object.ty(),
            },
        };
        let lanes = constant(Scalar::Int, ty.lanes().next_power_of_two().into());
        let size_t = Scalar::integer(self.semantics().pointer_bits / 8, false);
        Ok(if counts_lanes { lanes } else { constant(size_t, self.require_size(&ty)?.into()) })
    }
}
