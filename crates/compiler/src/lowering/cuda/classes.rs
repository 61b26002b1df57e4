//! Structs with methods: their names, how they are constructed, and how they are converted.

use std::rc::Rc;

use ndrange_text::quoted;

use super::overloads::{Choice, Distance};
use crate::builders::{constant, offset};
use crate::diagnostic::Result;
use crate::ir::{Action, Expression, Handle, Variable};
use crate::lowering::state::Lowering;
use crate::lowering::symbols::{Class, ClassInstance, CudaSymbol, Overload, Scope, Symbol};
use crate::lowering::values::Object;
use crate::syntax::cuda::tree::{CONSTRUCTOR, CONVERSION};
use crate::syntax::tree::{self, Initializer, Name};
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
        let defaults = written.class.defaults.clone();
        self.cuda.classes.push(Class { record: record.clone(), scope: Scope::default(), defaults, instance });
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
        self.cuda.classes[index].scope = scope;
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
                || !class.defaults.is_empty()
                || class.record.members().iter().any(|member| self.needs_constructing(&member.ty))
        })
    }

    /// As for a declaration that gives no value.
    pub(in crate::lowering) fn construct_by_default(&mut self, object: &Object) -> Result<()> {
        let ty = &object.qualified.ty;
        if !self.needs_constructing(ty) {
            return Ok(());
        }
        if let Type::Array(element, length) = ty {
            return self.construct_elements(object, element, *length);
        }
        if self.methods_of(ty, CONSTRUCTOR).is_empty() {
            self.fill_members(object, &[], 0)
        } else {
            self.construct(object, Vec::new())
        }
    }

    fn construct_elements(&mut self, array: &Object, element: &Type, length: u32) -> Result<()> {
        let structs = array.qualified.ty.size() / element.element().size().max(1);
        if structs > MAX_CONSTRUCTED {
            return self.span.unsupported(format!("NDRange Lab constructs arrays of up to {MAX_CONSTRUCTED} structs."));
        }
        let start = self.address(array, element.clone());
        for index in 0..length {
            let pointer = offset(start.clone(), constant(Scalar::Int, index.into()), element.size().into());
            self.construct_by_default(&self.dereference(pointer)?)?;
        }
        Ok(())
    }

    fn constructor(&mut self, ty: &Type, arguments: &[Expression]) -> Result<Option<Choice>> {
        self.choose_overload(&self.methods_of(ty, CONSTRUCTOR), &[], arguments, false)
    }

    fn construct(&mut self, object: &Object, arguments: Vec<Expression>) -> Result<()> {
        match self.constructor(&object.qualified.ty, &arguments)? {
            Some(choice) => {
                let this = self.address(object, object.ty());
                self.chosen_call(choice, Some(this), arguments)?;
                Ok(())
            }
            // A constructor that is `= default` is not kept.
            None if arguments.is_empty() => self.fill_members(object, &[], 0),
            None => self.no_match(&object.qualified.ty.to_string(), &arguments),
        }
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
            None => self.fill_members(&object, initializers, 0),
        }
    }

    /// Gives each member from `first` on its initializer, or else its default.
    fn fill_members(&mut self, object: &Object, initializers: &[(Name, Initializer)], first: usize) -> Result<()> {
        let Some(Class { record, defaults, scope, .. }) = self.class_of(&object.qualified.ty) else { return Ok(()) };
        let record = record.clone();
        let defaults = defaults.clone();
        let scope = scope.clone();
        for member in record.members().iter().skip(first) {
            let part = self.member_at(object, member)?;
            let value = self.temporary(member.ty.clone());
            if let Some((_, initializer)) = initializers.iter().find(|(name, _)| name.text == member.name) {
                self.initialize(value, initializer)?;
            } else if let Some((_, default)) = defaults.iter().find(|(name, _)| *name == member.name) {
                // A default sees the struct's names and its other members, but runs in the present function.
                let function = self.body.function;
                let pointer = self.address(object, object.ty());
                let pointer = self.temporary_holding(pointer);
                self.at_declaration(scope.clone(), |this| {
                    this.body.function = function;
                    this.body.frame.this = Some(pointer);
                    this.initialize(value, default)
                })?;
            } else {
                self.construct_by_default(&part)?;
                continue;
            }
            self.emit(Action::Store { place: part.place, lanes: None, value: self.read_variable(value) });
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
        let has_constructor = !self.methods_of(&object.qualified.ty, CONSTRUCTOR).is_empty();
        let mut arguments = match initializer {
            Initializer::Value(_) => return Ok(false),
            Initializer::Arguments(_, arguments) => self.values(arguments)?,
            Initializer::List(_, entries) if has_constructor || !ty.is_aggregate() => {
                let value = |entry: &tree::Entry| match &entry.value {
                    Initializer::Value(value) => self.value(value),
                    other => other.span().unsupported("NDRange Lab needs a type before these braces."),
                };
                entries.iter().map(value).collect::<Result<_>>()?
            }
            Initializer::List(_, entries) => {
                self.fill_from_list(variable, initializer)?;
                // The members that the list does not reach keep their defaults.
                if matches!(ty, Type::Array(..)) && entries.is_empty() {
                    self.construct_by_default(&object)?;
                } else {
                    self.fill_members(&object, &[], entries.len())?;
                }
                return Ok(true);
            }
        };
        self.span = span;
        match &arguments[..] {
            [] if ty.is_aggregate() && !has_constructor => {
                self.clear(variable);
                self.construct_by_default(&object)?;
            }
            [] if !ty.is_aggregate() => {
                self.store(object, constant(Scalar::Int, 0))?;
            }
            [only] if only.ty == ty || !has_constructor => {
                let value = self.explicitly_converted(arguments.remove(0), &ty)?;
                self.store(object, value)?;
            }
            _ => self.construct(&object, arguments)?,
        }
        Ok(true)
    }

    pub(in crate::lowering) fn explicitly_converted(&mut self, value: Expression, to: &Type) -> Result<Expression> {
        let value = self.user_converted(value, to)?;
        self.cast(value, to)
    }

    /// `value` after a constructor or a conversion of the source's has made a `to` of it, or else as it is.
    pub(in crate::lowering) fn user_converted(&mut self, value: Expression, to: &Type) -> Result<Expression> {
        let involves_struct = matches!(value.ty, Type::Record(_)) || matches!(to, Type::Record(_));
        if !self.is_cpp() || !involves_struct || value.ty == *to {
            return Ok(value);
        }
        if let Some(overload) = self.conversion_operator(&value.ty, to)? {
            let this = self.pointer_to(value);
            let choice = Choice { overload, template_values: Vec::new(), distances: Vec::new() };
            let result = self.chosen_call(choice, Some(this), Vec::new())?;
            return Ok(self.read(result));
        }
        // C++ makes only one such conversion, so this cannot go round in a circle.
        let constructor = self.constructor(to, std::slice::from_ref(&value))?;
        if constructor.is_none_or(|choice| choice.distances == [Distance::UserDefined]) {
            return Ok(value);
        }
        let temporary = self.temporary(to.clone());
        self.construct(&self.object_of(temporary), vec![value])?;
        Ok(self.read_variable(temporary))
    }

    /// The first method of `from` that gives a `to`, or else the first that gives something that C turns into one.
    fn conversion_operator(&mut self, from: &Type, to: &Type) -> Result<Option<Overload>> {
        let mut exact = None;
        let mut similar = None;
        for overload in self.methods_of(from, CONVERSION) {
            let Some(returns) = &overload.callable.returns else { continue };
            let ty = self.at_declaration(self.scope_of(&overload, &[]), |this| this.type_of(returns))?.ty;
            let is_similar = match (&ty, to) {
                (Type::Number(..), Type::Number(..)) => true,
                (Type::Pointer(given), Type::Pointer(wanted)) => given.ty == wanted.ty,
                _ => false,
            };
            if ty == *to {
                exact.get_or_insert(overload);
            } else if is_similar {
                similar.get_or_insert(overload);
            }
        }
        Ok(exact.or(similar))
    }
}
