//! Converts a value to another type, as an assignment does or as a cast does.

use super::state::Lowering;
use crate::arithmetic::Conversion;
use crate::builders::{converted, negated, node, nothing};
use crate::diagnostic::Result;
use crate::ir::{Expression, Node};
use crate::types::{Qualified, Scalar, Space, Type};

const DROPS_CONST: &str = "This points to const data, but the pointer that takes it does not. Add const there.";

/// Whether two targets of pointers are one type, but for a `const` at any level.
pub(super) fn points_alike(one: &Qualified, other: &Qualified) -> bool {
    match (one.ty.target(), other.ty.target()) {
        (Some(one), Some(other)) => points_alike(one, other),
        _ => one.is_same_type(other),
    }
}

impl Lowering {
    /// The conversion of an assignment, an argument or a `return`, with a warning if it is a doubtful one.
    pub(super) fn convert_with_warnings(&mut self, value: Expression, to: &Type) -> Result<Expression> {
        let value = self.user_converted(value, to, false)?;
        if self.is_cpp() {
            self.check_pointer_conversion(&value, to)?;
        } else {
            self.warn_of_pointer_conversion(&value.ty, to);
            self.warn_of_widened_size(&value, to);
        }
        self.convert_implicitly(value, to)
    }

    /// What C only warns of, C++ refuses.
    fn check_pointer_conversion(&self, value: &Expression, to: &Type) -> Result<()> {
        let (Some(source), Some(target)) = (value.ty.target(), to.target()) else { return Ok(()) };
        self.refuse_host_array(value)?;
        if value.constant().is_some() {
            return Ok(());
        }
        if !points_alike(source, target) && target.ty != Type::Void {
            let [from, to] = [source, target].map(Qualified::spelled);
            return self
                .span
                .invalid(format!("This points to {from}, but a pointer to {to} is needed. C++ wants a cast."));
        }
        // nvcc lets a plain `char *` point to a string.
        if source.is_const && !target.is_const && source.ty != Type::Number(Scalar::Char, 1) {
            return self.span.invalid(DROPS_CONST);
        }
        Ok(())
    }

    fn warn_of_pointer_conversion(&mut self, from: &Type, to: &Type) {
        let (Some(source), Some(target)) = (from.target(), to.target()) else { return };
        // A change of address space is an error, which `convert_implicitly` gives.
        if source.space != target.space {
            return;
        }
        if source.ty != target.ty && source.ty != Type::Void && target.ty != Type::Void {
            let advice = "The bytes are read as the other type, and not converted. Add a cast if you mean that.";
            let message = format!("This is {}, but it is used as {}. {advice}", from.with_article(), to.with_article());
            self.warn(self.span, message);
        } else if source.is_const && !target.is_const && source.space != Space::Constant {
            self.warn(self.span, DROPS_CONST);
        }
    }

    /// C's implicit conversion, with no warnings and none of the conversions that a C++ source defines.
    pub(super) fn convert_implicitly(&self, value: Expression, to: &Type) -> Result<Expression> {
        let is_null = value.constant() == Some(&[0]) && (value.ty.is_integer() || value.ty.target().is_some());
        let remedy = match (&value.ty, to) {
            (from, _) if from == to && *to != Type::Void => return Ok(value),
            (Type::Number(Scalar::Half, _), _) | (_, Type::Number(Scalar::Half, _)) => {
                " Use vload_half and vstore_half.".into()
            }
            (from, _) if from.image().or(to.image()).is_some() => String::new(),
            (Type::Number(_, 1), &Type::Number(scalar, lanes)) => return Ok(converted(value, scalar, lanes)),
            (Type::Pointer(_), Type::Number(Scalar::Bool, 1)) => {
                return Ok(converted(converted(value, Scalar::UInt, 1), Scalar::Bool, 1));
            }
            (_, Type::Pointer(_)) if is_null => return Ok(Expression { ty: to.clone(), ..value }),
            (Type::Pointer(from), Type::Pointer(target)) if from.space == target.space => {
                return Ok(Expression { ty: to.clone(), ..value });
            }
            (Type::Pointer(_), Type::Pointer(_)) => {
                " A pointer keeps its address space, and one with none is __private.".into()
            }
            (Type::Number(_, from), Type::Number(_, lanes)) if from == lanes => format!(" Use convert_{to}."),
            (Type::Pointer(_), Type::Number(..)) => " Is an index such as [i] missing?".into(),
            _ => String::new(),
        };
        self.span.invalid(format!("This is {}, but {} is needed.{remedy}", value.ty.with_article(), to.with_article()))
    }

    pub(super) fn cast(&self, value: Expression, to: &Type) -> Result<Expression> {
        match (&value.ty, to) {
            (_, Type::Void) => Ok(nothing()),
            (from, _) if from.image().or(to.image()).is_some() => self.convert_implicitly(value, to),
            (Type::Pointer(_), Type::Number(scalar, 1)) if to.is_integer() => {
                Ok(converted(converted(value, Scalar::UInt, 1), *scalar, 1))
            }
            (from, Type::Pointer(_)) if from.is_integer() => {
                Ok(node(to.clone(), Node::Convert(converted(value, Scalar::UInt, 1), Conversion::default())))
            }
            // As a vector, true has every bit set.
            (Type::Number(Scalar::Bool, 1), &Type::Number(scalar, lanes @ 2..)) => {
                Ok(converted(negated(converted(value, Scalar::Int, 1)), scalar, lanes))
            }
            _ => self.convert_implicitly(value, to),
        }
    }
}
