//! Lowers the ways to reach a value: variables, loads, members, indices and swizzles.

use naga::TypeInner;
use ndrange_compiler::builders::{constant, offset, swizzled};
use ndrange_compiler::ir::{Action, Expression, Node, Place};
use ndrange_compiler::types::{Scalar, Type};

use crate::body::{Body, NagaExpression, Value, moved};
use crate::term::Term;
use crate::types::{Result, offset_of_part, type_of_part};

impl Body<'_, '_> {
    pub fn global(&mut self, global: naga::Handle<naga::GlobalVariable>) -> Value {
        let variable = self.variable_for(global);
        let value = self.read(variable);
        let is_texture_or_sampler = self.lowering.module.global_variables[global].space == naga::AddressSpace::Handle;
        if is_texture_or_sampler {
            Value::Plain(value)
        } else if value.ty.target().is_some() {
            Value::behind(value)
        } else {
            Value::Reference(Place::Variable(variable), None)
        }
    }

    pub fn load(&mut self, pointer: NagaExpression, ty: Type) -> Result<Expression> {
        if self.is_atomic(pointer) {
            return self.atomic_load(pointer, ty);
        }
        Ok(match self.value(pointer)? {
            Value::Reference(Place::Variable(variable), Some(lane)) => swizzled(self.read(variable), vec![lane]),
            Value::Reference(place, _) => Expression::new(ty, Node::Read(place)),
            Value::Plain(_) => unreachable!("naga loads only through a pointer"),
        })
    }

    pub fn is_atomic(&self, pointer: NagaExpression) -> bool {
        self.naga_type(pointer).is_atomic_pointer(&self.lowering.module.types)
    }

    /// `id.x` reads only that ID, from which the page can tell which axes a shader uses.
    pub fn swizzle(&self, vector: Expression, lanes: &[u8]) -> Expression {
        if let Node::Compose(ids) = &*vector.node
            && self.is_stable(&vector)
        {
            let id = |lane: u8| ids[usize::from(lane)].clone();
            if let [lane] = *lanes {
                return id(lane);
            }
            return Term::vector(lanes.iter().map(|&lane| Term(id(lane)))).0;
        }
        swizzled(vector, lanes.into())
    }

    /// A member, or an element or a lane whose index is a constant.
    pub fn constant_access(&mut self, base: NagaExpression, index: u32) -> Result<Value> {
        let whole = self.referent_type(base)?;
        Ok(match self.value(base)? {
            Value::Plain(vector) if !whole.is_aggregate() => Value::Plain(self.swizzle(vector, &[index as u8])),
            Value::Plain(aggregate) => Value::Plain(self.part(aggregate, index)),
            Value::Reference(place @ Place::Variable(_), _) if !whole.is_aggregate() => {
                Value::Reference(place, Some(index as u8))
            }
            Value::Reference(place, _) => Value::behind(moved(self.address(place), offset_of_part(&whole, index))),
        })
    }

    /// An element or a lane whose index is known only at run time.
    pub fn dynamic_access(&mut self, base: NagaExpression, index: NagaExpression, ty: Type) -> Result<Value> {
        let whole = self.referent_type(base)?;
        let value = self.value(base)?;
        let mut index = self.plain(index)?;
        let length = if let Type::Array(_, length) = whole { length } else { whole.lanes().into() };
        // A whole variable has bounds of its own, but an index can stray within them: out of a row or a member, or
        // into the padding of a vec3.
        let is_inner = self.base_of(base).is_some();
        if length > 0 && (is_inner || length == 3) {
            index = self.saved(index);
            self.emit(Action::CheckIndex { array: self.name_of(base).into(), index: index.clone(), length });
        }
        let stride = type_of_part(&whole, 0).size().into();
        Ok(match value {
            Value::Reference(place, _) => Value::behind(offset(self.address(place), index, stride)),
            Value::Plain(value) => {
                let place = self.place_of(value);
                let pointer = offset(self.address(place), index, stride);
                Value::Plain(Expression::new(ty, Node::Read(Place::Deref(pointer))))
            }
        })
    }

    /// The array is the whole of a buffer, or the last member of a struct that is.
    pub fn array_length(&mut self, array: NagaExpression) -> Result<Expression> {
        // This counts as the reference's use, though only its type matters.
        self.value(array)?;
        let root = self.root_of(array);
        let naga::Expression::GlobalVariable(global) = self.function.expressions[root] else {
            return self.span().unsupported("NDRange Lab takes arrayLength only of a variable of the module.");
        };
        let bytes_before = match self.referent_type(root)? {
            Type::Record(record) => record.members().last().map_or(0, |member| member.offset),
            _ => 0,
        };
        let stride = type_of_part(&self.referent_type(array)?, 0).size();
        let mut bytes = Term(Expression::new(Type::UINT, Node::BufferBytes(self.lowering.globals[&global])));
        if bytes_before > 0 {
            let start = Term(constant(Scalar::UInt, bytes_before.into()));
            bytes = bytes.call("max", std::slice::from_ref(&start)) - start;
        }
        Ok((bytes / i64::from(stride)).0)
    }

    fn naga_type(&self, handle: NagaExpression) -> &TypeInner {
        self.info[handle].ty.inner_with(&self.lowering.module.types)
    }

    /// The type of a value, or of what a reference refers to.
    fn referent_type(&mut self, handle: NagaExpression) -> Result<Type> {
        match self.naga_type(handle).pointer_base_type() {
            Some(base) => self.lowering.types.resolved(&base),
            None => self.type_of(handle),
        }
    }

    /// What an index or a member is taken of. `None` for any other expression.
    fn base_of(&self, handle: NagaExpression) -> Option<NagaExpression> {
        match self.function.expressions[handle] {
            naga::Expression::Access { base, .. } | naga::Expression::AccessIndex { base, .. } => Some(base),
            _ => None,
        }
    }

    /// The expression that a chain of indices and members starts from.
    fn root_of(&self, mut handle: NagaExpression) -> NagaExpression {
        while let Some(base) = self.base_of(handle) {
            handle = base;
        }
        handle
    }

    fn name_of(&self, handle: NagaExpression) -> &str {
        let root = self.root_of(handle);
        let module = self.lowering.module;
        let name = match self.function.expressions[root] {
            naga::Expression::GlobalVariable(global) => module.global_variables[global].name.as_ref(),
            naga::Expression::LocalVariable(local) => self.function.local_variables[local].name.as_ref(),
            naga::Expression::Constant(constant) => module.constants[constant].name.as_ref(),
            _ => self.function.named_expressions.get(&root),
        };
        name.map_or("a value", String::as_str)
    }
}
