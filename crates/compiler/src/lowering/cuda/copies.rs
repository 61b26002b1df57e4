//! Copies of structs for which the source has a constructor or an `operator=`, be it only in a member.

use crate::builders::node;
use crate::diagnostic::Result;
use crate::ir::{Action, Expression, Function, Handle, Node, Place};
use crate::lowering::state::Lowering;
use crate::lowering::values::Object;
use crate::syntax::cuda::tree::CONSTRUCTOR;
use crate::syntax::tree::{self, BaseType, Callable, CudaForm, CudaType, Entry, Form, Initializer};
use crate::types::{Record, Type};

/// Whether a constructor or an `operator=` takes another such struct.
pub(super) fn copies_its_struct(callable: &Callable, record: &Record) -> bool {
    let Some((first, _)) = callable.parameters.first() else { return false };
    let name = match &first.specifiers.base {
        BaseType::Typedef(name) | BaseType::Cuda(CudaType::Instance(name, _)) => Some(&name.text),
        other => other.tag(),
    };
    name.is_some_and(|name| **name == *record.name)
        && first.declarator.derivations.is_empty()
        && callable.template.parameters.is_empty()
        && callable.parameters[1..].iter().all(|(_, default)| default.is_some())
}

impl Lowering {
    /// Whether a method of this name runs when a `ty` is copied.
    pub(super) fn copies_by(&self, method: &str, ty: &Type) -> bool {
        let Some(class) = self.class_of(ty.element()) else { return false };
        if method == CONSTRUCTOR { class.has_copy_constructor } else { class.has_copy_assignment }
    }

    pub(in crate::lowering) fn has_copy_constructor(&self, ty: &Type) -> bool {
        self.copies_by(CONSTRUCTOR, ty)
    }

    /// What a new `ty` starts as, if `value` is given for it. A temporary becomes that object, with no copy.
    pub(in crate::lowering) fn copied(&mut self, value: Expression, ty: &Type) -> Result<Expression> {
        if value.ty == *ty && self.is_lvalue(&value) { self.constructed_copy(value) } else { Ok(value) }
    }

    /// A function's own variable becomes its result with no copy, as in nvcc. A parameter is moved from.
    pub(super) fn copied_for_return(&mut self, function: Handle<Function>, value: Expression) -> Result<Expression> {
        let function = &self.program.functions[function];
        if value.ty != function.returns || !self.has_copy_constructor(&value.ty) {
            return Ok(value);
        }
        match *value.node {
            Node::Read(Place::Variable(variable)) if function.parameters.contains(&variable) => {
                let moved = self.evaluate_now(value);
                self.constructed_copy(moved)
            }
            Node::Read(Place::Variable(_)) => Ok(value),
            _ => self.constructed_copy(value),
        }
    }

    fn constructed_copy(&mut self, value: Expression) -> Result<Expression> {
        if !self.has_copy_constructor(&value.ty) {
            return Ok(value);
        }
        let copy = self.temporary(value.ty.clone());
        self.copy_by(CONSTRUCTOR, &self.object_of(copy), value)?;
        Ok(self.read_variable(copy))
    }

    /// Makes an object from a value of its own type.
    pub(super) fn copy_into(&mut self, object: &Object, value: Expression) -> Result<()> {
        if self.is_lvalue(&value) {
            return self.copy_by(CONSTRUCTOR, object, value);
        }
        self.store_plainly(object, value);
        Ok(())
    }

    /// What `= {value}` assigns. It is the value itself, if an `operator=` of the struct takes other things than its like.
    pub(in crate::lowering) fn assigned_value<'a>(
        &self,
        ty: &Type,
        value: &'a tree::Expression,
    ) -> &'a tree::Expression {
        if let (Form::Cuda(CudaForm::Braced(Initializer::List(_, entries))), Type::Record(record)) = (&*value.form, ty)
            && let [Entry { value: Initializer::Value(only), .. }] = &entries[..]
            && self.methods_of(ty, "operator=").iter().any(|method| !copies_its_struct(&method.callable, record))
        {
            return only;
        }
        value
    }

    /// Says whether it has assigned a struct member by member, since one of them has an `operator=`.
    pub(in crate::lowering) fn assign_members(&mut self, object: &Object, value: &Expression) -> Result<bool> {
        let is_needed = value.ty == object.qualified.ty && self.copies_by("operator=", &value.ty);
        if is_needed {
            self.copy_by("operator=", object, value.clone())?;
        }
        Ok(is_needed)
    }

    /// A store with no conversion, and no check that the object may be changed.
    pub(super) fn store_plainly(&mut self, object: &Object, value: Expression) {
        self.emit(Action::Store { place: object.place.clone(), lanes: None, value });
    }

    fn copy_by(&mut self, method: &str, object: &Object, value: Expression) -> Result<()> {
        let ty = value.ty.clone();
        if !self.copies_by(method, &ty) {
            self.store_plainly(object, value);
            return Ok(());
        }
        let mut methods = self.methods_of(&ty, method);
        methods.retain(|method| method.owner.as_ref().is_some_and(|owner| copies_its_struct(&method.callable, owner)));
        if let Some(choice) = self.choose_overload(&methods, &[], std::slice::from_ref(&value), false)? {
            let this = self.address(object, ty);
            self.chosen_call(choice, Some(this), vec![value])?;
            return Ok(());
        }
        let source = self.as_object(value);
        let mut pairs = Vec::new();
        if let Type::Array(_, length) = ty {
            for index in 0..length {
                pairs.push([self.element_of(object, index)?, self.element_of(&source, index)?]);
            }
        } else if let Type::Record(record) = &ty {
            for member in record.members() {
                pairs.push([self.member_at(object, member)?, self.member_at(&source, member)?]);
            }
        }
        for [to, Object { place, qualified, .. }] in pairs {
            self.copy_by(method, &to, node(qualified.ty, Node::Read(place)).known_as(qualified.identity))?;
        }
        Ok(())
    }
}
