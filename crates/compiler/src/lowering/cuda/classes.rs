//! Structs with methods: their names, and how they are constructed.

use std::ops::Range;
use std::rc::Rc;

use ndrange_text::quoted;

use super::copies::copies_its_struct;
use crate::builders::{constant, offset};
use crate::diagnostic::{Result, host_code};
use crate::ir::{Expression, Handle, Variable};
use crate::lowering::state::Lowering;
use crate::lowering::symbols::{Class, ClassInstance, CudaSymbol, Overload, Scope, Symbol};
use crate::lowering::values::Object;
use crate::syntax::cuda::tree::CONSTRUCTOR;
use crate::syntax::tree::{self, CudaForm, Form, Initializer, Name};
use crate::types::{Qualified, Scalar, Space, Type};

/// Each element's constructor is a call of its own, so an array's length has a limit.
const MAX_CONSTRUCTED: u32 = 256;

impl Lowering {
    pub(in crate::lowering) fn class(
        &mut self,
        written: &tree::Record,
        instance: Option<ClassInstance>,
    ) -> Result<Type> {
        if written.members.is_none()
            && let Some(Symbol::Typedef(qualified)) = written.tag.as_ref().and_then(|tag| self.look_up(&tag.text))
        {
            return Ok(qualified.ty.clone());
        }
        let record = self.declared_record(written)?;
        let ty = Type::Record(record.clone());
        if let Some(tag) = &written.tag {
            self.declare(tag.text.clone(), Symbol::Typedef(Qualified::private(ty.clone())))?;
        }
        if written.members.is_none() {
            return Ok(ty);
        }
        // A member may point to the instance that is being made.
        let index = self.cuda.classes.len();
        self.cuda.classes.push(Class {
            record: record.clone(),
            scope: Scope::default(),
            defaults: written.class.defaults.clone(),
            has_defaulted_constructor: written.class.has_defaulted_constructor,
            has_host_constructor: written.class.has_host_constructor,
            has_copy_constructor: false,
            has_copy_assignment: false,
            instance,
        });
        let mut scope = self.scoped(self.span, |this| {
            for declaration in &written.class.statics {
                this.declaration(declaration)?;
            }
            this.lay_out(&record, written)?;
            Ok(this.names_for_methods())
        })?;
        scope.extend(record.members().iter().map(|member| (member.name.clone(), Symbol::Cuda(CudaSymbol::Member))));
        for callable in &written.class.functions {
            let name = callable.name.text.clone();
            let overload = Overload::of(callable, Some(record.clone()));
            let is_friend = callable.is_static && name.starts_with("operator");
            overload.add_to(if is_friend { &mut self.scopes[0] } else { &mut scope }, name);
        }
        let copies_by = |name: &str| {
            let mut functions = written.class.functions.iter();
            functions.any(|callable| *callable.name.text == *name && copies_its_struct(callable, &record))
                || record.members().iter().any(|member| self.copies_by(name, &member.ty))
        };
        let has_copy_constructor = copies_by(CONSTRUCTOR);
        let has_copy_assignment = copies_by("operator=");
        let class = &mut self.cuda.classes[index];
        class.scope = scope;
        class.has_copy_constructor = has_copy_constructor;
        class.has_copy_assignment = has_copy_assignment;
        Ok(ty)
    }

    /// The names in the open scopes that mean the same whenever a method runs.
    fn names_for_methods(&self) -> Scope {
        let is_static = |(_, symbol): &(&Rc<str>, &Symbol)| match symbol {
            Symbol::Variable(variable, _) => self.program.variables[*variable].qualified.space == Space::Constant,
            other => matches!(other, Symbol::Typedef(_) | Symbol::Enumerator(_) | Symbol::Tag(_)),
        };
        self.scopes[1..]
            .iter()
            .flatten()
            .filter(is_static)
            .map(|(name, symbol)| (name.clone(), symbol.clone()))
            .collect()
    }

    fn needs_constructing(&self, ty: &Type) -> bool {
        self.class_of(ty.element()).is_some_and(|class| {
            class.scope.contains_key(CONSTRUCTOR)
                || class.has_host_constructor
                || !class.defaults.is_empty()
                || class.record.members().iter().any(|member| self.needs_constructing(&member.ty))
        })
    }

    pub(in crate::lowering) fn has_constructor(&self, ty: &Type) -> bool {
        self.class_of(ty).is_some_and(|class| class.scope.contains_key(CONSTRUCTOR))
    }

    /// As for a declaration that gives no value.
    pub(in crate::lowering) fn construct_by_default(&mut self, object: &Object) -> Result<()> {
        let ty = &object.qualified.ty;
        if self.has_constructor(ty) || self.class_of(ty).is_some_and(|class| class.has_host_constructor) {
            return self.construct(object, Vec::new());
        }
        self.construct_parts(object, 0..u32::MAX)
    }

    /// Gives their defaults to those elements or members that exist in this range, and that no initializer reaches.
    pub(in crate::lowering) fn construct_parts(&mut self, object: &Object, parts: Range<u32>) -> Result<()> {
        if parts.is_empty() || !self.needs_constructing(&object.qualified.ty) {
            return Ok(());
        }
        let Type::Array(_, length) = object.qualified.ty else { return self.fill_members(object, &[], parts) };
        for index in parts.start..parts.end.min(length) {
            let element = self.element_of(object, index)?;
            self.construct_by_default(&element)?;
        }
        Ok(())
    }

    /// An element of an array of structs that are made or copied one by one.
    pub(super) fn element_of(&mut self, array: &Object, index: u32) -> Result<Object> {
        let Type::Array(element, _) = &array.qualified.ty else { return self.follows_from_an_error() };
        if array.qualified.ty.size() / element.element().size().max(1) > MAX_CONSTRUCTED {
            return self.span.unsupported(format!("NDRange Lab constructs arrays of up to {MAX_CONSTRUCTED} structs."));
        }
        let start = self.address(array, (**element).clone());
        self.dereference(offset(start, constant(Scalar::Int, index.into()), element.size().into()))
    }

    fn construct(&mut self, object: &Object, arguments: Vec<Expression>) -> Result<()> {
        let ty = &object.qualified.ty;
        if let Some(choice) = self.choose_overload(&self.methods_of(ty, CONSTRUCTOR), &[], &arguments, false)? {
            let this = self.address(object, object.ty());
            self.chosen_call(choice, Some(this), arguments)?;
            return Ok(());
        }
        match self.class_of(ty) {
            // A constructor that is `= default` is not kept.
            Some(class) if arguments.is_empty() && class.has_defaulted_constructor => {
                self.construct_parts(object, 0..u32::MAX)
            }
            Some(class) if class.has_host_constructor => self.unusable(&host_code(&class.record.name)),
            _ => self.no_match(&ty.to_string(), &arguments),
        }
    }

    /// Says whether the initializer is one for a constructor, which has then run on the object itself.
    pub(in crate::lowering) fn construct_from(&mut self, object: &Object, initializer: &Initializer) -> Result<bool> {
        let span = self.span;
        let ty = &object.qualified.ty;
        if !self.has_constructor(ty) {
            return Ok(false);
        }
        let mut arguments = match initializer {
            Initializer::Value(value) => match &*value.form {
                Form::Cuda(CudaForm::Construction(written, inner)) if self.type_of(written)?.ty == *ty => {
                    self.span = value.span;
                    return self.construct_from(object, inner);
                }
                _ => return Ok(false),
            },
            Initializer::Arguments(_, arguments) => self.arguments_for(&self.methods_of(ty, CONSTRUCTOR), arguments)?,
            Initializer::List(_, entries) => self.listed_arguments(entries)?,
        };
        self.span = span;
        match &arguments[..] {
            [only] if only.ty == *ty => self.copy_into(object, arguments.remove(0))?,
            // Empty brackets make zeros where the source's own code does not run.
            [] if self.class_of(ty).is_some_and(|class| class.has_defaulted_constructor) => {
                let zeros = self.temporary(ty.clone());
                self.clear(zeros);
                self.store_plainly(object, self.read_variable(zeros));
                self.construct(object, arguments)?;
            }
            _ => self.construct(object, arguments)?,
        }
        Ok(true)
    }

    /// The values in braces, which C++ works out from left to right.
    fn listed_arguments(&mut self, entries: &[tree::Entry]) -> Result<Vec<Expression>> {
        let mut arguments = Vec::<Expression>::new();
        for entry in entries {
            let Initializer::Value(value) = &entry.value else {
                return entry.value.span().unsupported("NDRange Lab needs a type before these braces.");
            };
            let (effects, value) = self.collecting(|this| this.value(value));
            if !effects.is_empty() {
                for earlier in arguments.iter_mut().filter(|earlier| !earlier.ty.is_aggregate()) {
                    *earlier = self.evaluate_now(earlier.clone());
                }
            }
            self.block.extend(effects);
            arguments.push(value?);
        }
        Ok(arguments)
    }

    /// What a constructor does before its body.
    pub(super) fn initialize_members(&mut self, initializers: &[(Name, Initializer)]) -> Result<()> {
        let Some(this) = self.body.frame.this else { return Ok(()) };
        let object = self.dereference(self.read_variable(this))?;
        let members =
            self.class_of(&object.qualified.ty).map(|class| class.record.members().to_vec()).unwrap_or_default();
        match initializers.iter().find(|(name, _)| members.iter().all(|member| member.name != name.text)) {
            // A constructor may name its own struct, to hand over to another constructor.
            Some((name, Initializer::Arguments(_, arguments)))
                if matches!(self.look_up(&name.text), Some(Symbol::Typedef(_))) =>
            {
                let arguments = self.values(arguments)?;
                self.construct(&object, arguments)
            }
            Some((name, _)) => {
                name.span.invalid(format!("{} has no member {}.", object.qualified.ty, quoted(&name.text)))
            }
            None => self.fill_members(&object, initializers, 0..u32::MAX),
        }
    }

    /// Gives each member in this range its initializer, or else its default.
    fn fill_members(&mut self, object: &Object, initializers: &[(Name, Initializer)], parts: Range<u32>) -> Result<()> {
        let Some(Class { record, defaults, scope, .. }) = self.class_of(&object.qualified.ty) else { return Ok(()) };
        let record = record.clone();
        let defaults = defaults.clone();
        let scope = scope.clone();
        for member in record.members().iter().take(parts.end as usize).skip(parts.start as usize) {
            let part = self.member_at(object, member)?;
            if let Some((_, initializer)) = initializers.iter().find(|(name, _)| name.text == member.name) {
                self.initialize_member(&part, initializer)?;
            } else if let Some((_, default)) = defaults.iter().find(|(name, _)| *name == member.name) {
                // A default sees the struct's names and its other members, but runs in the present function.
                let function = self.body.function;
                let pointer = self.address(object, object.ty());
                let pointer = self.temporary_holding(pointer);
                self.at_declaration(scope.clone(), |this| {
                    this.body.function = function;
                    this.body.frame.this = Some(pointer);
                    this.initialize_member(&part, default)
                })?;
            } else {
                self.construct_by_default(&part)?;
            }
        }
        Ok(())
    }

    fn initialize_member(&mut self, member: &Object, initializer: &Initializer) -> Result<()> {
        if !self.construct_from(member, initializer)? {
            let value =
                self.variable("", Qualified { identity: member.qualified.identity, ..Qualified::private(member.ty()) });
            self.initialize(value, initializer)?;
            self.store_plainly(member, self.read_variable(value));
        }
        Ok(())
    }

    /// Says whether it has dealt with an initializer that means more in C++ than in C.
    pub(in crate::lowering) fn initialize_as_cuda(
        &mut self,
        variable: Handle<Variable>,
        initializer: &Initializer,
    ) -> Result<bool> {
        let span = self.span;
        let object = self.object_of(variable);
        let ty = object.ty();
        if self.construct_from(&object, initializer)? {
            return Ok(true);
        }
        let mut arguments = match initializer {
            Initializer::Arguments(_, arguments) => self.values(arguments)?,
            Initializer::List(_, entries) if !ty.is_aggregate() => self.listed_arguments(entries)?,
            _ => return Ok(false),
        };
        self.span = span;
        match arguments.len() {
            0 if ty.is_aggregate() => {
                self.clear(variable);
                self.construct_by_default(&object)?;
            }
            0 => {
                self.store(object, constant(Scalar::Int, 0))?;
            }
            1 => {
                let value = self.explicitly_converted(arguments.remove(0), &object.qualified)?;
                self.store(object, value)?;
            }
            _ => self.construct(&object, arguments)?,
        }
        Ok(true)
    }
}
