//! The types of expressions, where the source tells more of them apart than the IR does.

use super::state::Lowering;
use crate::arithmetic::Binary;
use crate::builders::converted;
use crate::ir::{Expression, Node};
use crate::types::{Identity, Qualified, Scalar, Type};

impl Expression {
    pub(super) fn known_as(self, identity: Identity) -> Self {
        Self { identity, ..self }
    }

    /// Its type in the source.
    pub(super) fn source_type(&self) -> Qualified {
        match self.identity {
            Identity::Truth => Qualified::private(Type::BOOL),
            identity => Qualified { identity, ..Qualified::private(self.ty.clone()) },
        }
    }

    /// The same value, as a variable of its type in the source would hold it.
    pub(super) fn as_stored(&self) -> Self {
        if self.identity == Identity::Truth { converted(self.clone(), Scalar::Bool, 1) } else { self.clone() }
    }

    /// Whether a difference of `size_t`s is part of it, which wraps at their width.
    fn may_have_wrapped(&self) -> bool {
        let Node::Binary(operator, left, right) = &*self.node else { return false };
        self.identity == Identity::SizeT
            && (*operator == Binary::Subtract || left.may_have_wrapped() || right.may_have_wrapped())
    }
}

impl Qualified {
    /// Its name in a message that must tell it from a type of the same size.
    pub(super) fn spelled(&self) -> String {
        match self.identity {
            Identity::LongLong => self.ty.to_string().replace("ulong", "unsigned long").replace("long", "long long"),
            Identity::SignedChar => format!("signed {}", self.ty),
            Identity::Enum { .. } => "enum".into(),
            _ => self.ty.to_string(),
        }
    }
}

/// That of a result of type `scalar`, after the usual arithmetic conversions of these operands.
pub(super) fn arithmetic_identity(scalar: Scalar, operands: &[&Expression]) -> Identity {
    let kept = match scalar {
        Scalar::Long | Scalar::ULong => Identity::LongLong,
        Scalar::UInt => Identity::SizeT,
        _ => return Identity::Plain,
    };
    if operands.iter().any(|operand| operand.identity == kept) { kept } else { Identity::Plain }
}

impl Lowering {
    /// That of what a comparison gives.
    pub(super) fn truth_identity(&self) -> Identity {
        if self.is_cpp() { Identity::Truth } else { Identity::Plain }
    }

    /// That of a `size_t`. CUDA's is simply an `unsigned long`.
    pub(super) fn size_identity(&self) -> Identity {
        if self.is_cpp() { Identity::Plain } else { Identity::SizeT }
    }

    /// That of a built-in type, from its words.
    pub(super) fn identity_named(&self, word: &str) -> Identity {
        match word {
            "long long" => Identity::LongLong,
            "signed char" if self.is_cpp() => Identity::SignedChar,
            "size_t" => Identity::SizeT,
            _ => Identity::Plain,
        }
    }

    pub(super) fn warn_of_widened_size(&mut self, value: &Expression, to: &Type) {
        if *to == Type::Number(Scalar::Long, 1) && value.may_have_wrapped() {
            let message = "The width of size_t decides this. With 32 bits, as here, the difference is never negative; \
                with 64, as on most devices, it can be. Cast first, as in (long)get_global_id(0) - 1.";
            self.warn(self.span, message);
        }
    }
}
