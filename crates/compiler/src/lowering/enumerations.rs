//! Enums: the type that holds their values, and C++'s rules for mixing them with numbers.

use super::state::Lowering;
use super::symbols::Symbol;
use crate::arithmetic::{Binary, saturated};
use crate::builders::constant;
use crate::diagnostic::Result;
use crate::ir::Expression;
use crate::syntax::tree::{self, Name, Specifiers};
use crate::types::{Identity, Qualified, Scalar, Type};

/// The first type that holds all of these values.
fn scalar_holding(values: &[i128]) -> Scalar {
    let holds_all = |scalar: &Scalar| values.iter().all(|&value| saturated(*scalar, value) == value);
    [Scalar::Int, Scalar::UInt, Scalar::Long].into_iter().find(holds_all).unwrap_or(Scalar::ULong)
}

fn is_scoped(identity: Identity) -> bool {
    matches!(identity, Identity::Enum { is_scoped: true, .. })
}

impl Expression {
    pub(super) fn is_of_enum(&self) -> bool {
        matches!(self.identity, Identity::Enum { .. })
    }

    /// Whether it needs a cast to become a `to`, since one of the two types is an enum.
    pub(super) fn needs_cast_to(&self, to: &Qualified) -> bool {
        let is_strict = matches!(to.identity, Identity::Enum { .. }) || is_scoped(self.identity);
        is_strict && self.identity != to.identity && self.ty.number().is_some() && to.ty.number().is_some()
    }
}

impl Lowering {
    pub(super) fn enumeration(
        &mut self,
        tag: Option<&Name>,
        underlying: Option<&Specifiers>,
        is_scoped: bool,
        enumerators: &[(Name, Option<tree::Expression>)],
    ) -> Result<Qualified> {
        let chosen = match underlying {
            Some(underlying) => {
                Some(self.base_type(underlying)?.ty).filter(Type::is_integer).and_then(|ty| ty.scalar())
            }
            None => None,
        };
        if enumerators.is_empty()
            && let Some(Symbol::Typedef(qualified)) = tag.and_then(|tag| self.look_up(&tag.text))
        {
            return Ok(qualified.clone());
        }
        let mut values = Vec::new();
        for (name, given) in enumerators {
            let value = match given {
                Some(given) => self.integer_constant(given, "An enumerator")?,
                None => values.last().map_or(0, |last| last + 1),
            };
            self.span = name.span;
            let scalar = chosen.unwrap_or(scalar_holding(&[value]));
            self.declare(name.text.clone(), Symbol::Enumerator(constant(scalar, value as u64)))?;
            values.push(value);
        }
        let scalar = chosen.unwrap_or(scalar_holding(&values));
        if !self.is_cpp() {
            return Ok(Qualified::private(Type::Number(scalar, 1)));
        }
        // After the closing brace, each enumerator has the enum's own type.
        self.cuda.enums = self.cuda.enums.wrapping_add(1);
        let identity = Identity::Enum { number: self.cuda.enums, is_scoped };
        for ((name, _), value) in enumerators.iter().zip(values) {
            self.redeclare(name.text.clone(), Symbol::Enumerator(constant(scalar, value as u64).known_as(identity)));
        }
        let qualified = Qualified { identity, ..Qualified::private(Type::Number(scalar, 1)) };
        if let Some(tag) = tag {
            self.declare(tag.text.clone(), Symbol::Typedef(qualified.clone()))?;
        }
        Ok(qualified)
    }

    pub(super) fn check_enum_conversion(&self, value: &Expression, to: &Qualified) -> Result<()> {
        if value.needs_cast_to(to) {
            return self.span.invalid("C++ needs a cast to make an enum of a number, or a number of an enum class.");
        }
        Ok(())
    }

    pub(super) fn check_enum_operands(&self, operator: Binary, left: &Expression, right: &Expression) -> Result<()> {
        let compares_alike = operator.gives_truth() && left.identity == right.identity;
        if (is_scoped(left.identity) || is_scoped(right.identity)) && !compares_alike {
            return self.span.invalid("An enum class is no number. Cast it to int first.");
        }
        Ok(())
    }
}
