//! The conversions that a source defines: constructors that take one value, and methods such as `operator float`.

use super::ranking::{Choice, Distance};
use crate::diagnostic::Result;
use crate::ir::Expression;
use crate::lowering::conversions::points_alike;
use crate::lowering::state::Lowering;
use crate::lowering::symbols::Overload;
use crate::syntax::cuda::tree::{CONSTRUCTOR, CONVERSION};
use crate::types::{Qualified, Type};

impl Lowering {
    pub(in crate::lowering) fn explicitly_converted(
        &mut self,
        value: Expression,
        to: &Qualified,
    ) -> Result<Expression> {
        self.warn_of_widened_size(&value, &to.ty);
        let value = self.copied(value, &to.ty)?;
        let value = self.user_converted(value, &to.ty, true)?;
        let value = self.cast(value, &to.ty)?;
        Ok(self.rvalue(value).known_as(to.identity))
    }

    /// `value` after a constructor or a conversion of the source's has made a `to` of it, or else as it is.
    ///
    /// Those that are `explicit` count only if `is_explicit`, as in a cast or a condition.
    pub(in crate::lowering) fn user_converted(
        &mut self,
        value: Expression,
        to: &Type,
        is_explicit: bool,
    ) -> Result<Expression> {
        let involves_struct = matches!(value.ty, Type::Record(_)) || matches!(to, Type::Record(_));
        if !self.is_cpp() || !involves_struct || value.ty == *to {
            return Ok(value);
        }
        if let Some((choice, _)) = self.conversion_operator(&value, to, is_explicit)? {
            let this = self.pointer_to(value);
            let result = self.chosen_call(choice, Some(this), Vec::new())?;
            return Ok(self.read(result));
        }
        let Some(choice) = self.converting_constructor(&value, to, is_explicit)? else { return Ok(value) };
        let temporary = self.temporary(to.clone());
        let this = self.address(&self.object_of(temporary), to.clone());
        self.chosen_call(choice, Some(this), vec![value])?;
        Ok(self.read_variable(temporary))
    }

    /// A struct with a conversion to a number or a pointer becomes that, for one of C's own operators or functions.
    pub(in crate::lowering) fn numeric(&mut self, value: Expression) -> Result<Expression> {
        if !value.ty.is_aggregate() {
            return Ok(value);
        }
        let methods = self.usable_methods(&value.ty, CONVERSION, false);
        let mut types = Vec::from_iter(methods.iter().filter_map(|method| self.return_type(method, &[])));
        types.retain(|qualified| !qualified.ty.is_aggregate());
        match types.split_first() {
            Some((first, rest)) if rest.iter().all(|other| other == first) => {
                self.user_converted(value, &first.ty, false)
            }
            _ => Ok(value),
        }
    }

    /// `None` unless the source says how to make a `to` of this argument.
    pub(super) fn user_distance(&mut self, argument: &Expression, to: &Type) -> Option<Distance> {
        if self.cuda.is_converting {
            return None;
        }
        if let Some((_, distance)) = self.conversion_operator(argument, to, false).ok()? {
            return Some(distance);
        }
        self.converting_constructor(argument, to, false).ok()??;
        Some(Distance::UserDefined)
    }

    fn usable_methods(&self, ty: &Type, name: &str, is_explicit: bool) -> Vec<Overload> {
        let mut methods = self.methods_of(ty, name);
        // A definition outside the struct does not say `explicit` again, and is found through its prototype.
        methods.retain(|method| is_explicit || (!method.callable.is_explicit && *method.callable.name.text == *name));
        methods
    }

    fn converting_constructor(&mut self, value: &Expression, to: &Type, is_explicit: bool) -> Result<Option<Choice>> {
        let constructors = self.usable_methods(to, CONSTRUCTOR, is_explicit);
        // C++ makes only one such conversion, so this cannot go round in a circle.
        let outer = std::mem::replace(&mut self.cuda.is_converting, true);
        let choice = self.choose_overload(&constructors, &[], std::slice::from_ref(value), false);
        self.cuda.is_converting = outer;
        choice
    }

    /// The method of `value` that gives a `to`, or else one that gives something that C turns into one.
    fn conversion_operator(
        &mut self,
        value: &Expression,
        to: &Type,
        is_explicit: bool,
    ) -> Result<Option<(Choice, Distance)>> {
        let mut exact = Vec::new();
        let mut similar = Vec::new();
        for overload in self.usable_methods(&value.ty, CONVERSION, is_explicit) {
            let Some(returns) = self.return_type(&overload, &[]) else { continue };
            let is_similar = match (&returns.ty, to) {
                (Type::Number(..), Type::Number(..)) => true,
                (Type::Pointer(given), Type::Pointer(wanted)) => points_alike(given, wanted),
                _ => false,
            };
            if returns.ty == *to {
                exact.push(overload);
            } else if is_similar && !overload.callable.is_explicit {
                similar.push(overload);
            }
        }
        let is_const = self.is_const_lvalue(value);
        for (overloads, distance) in [(exact, Distance::UserDefined), (similar, Distance::UserDefinedAndConversion)] {
            if let Some(choice) = self.choose_overload(&overloads, &[], &[], is_const)? {
                return Ok(Some((choice, distance)));
            }
        }
        Ok(None)
    }
}
