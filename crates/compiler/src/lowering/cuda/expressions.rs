//! The names and the expressions that only CUDA has.

use ndrange_text::quoted;

use crate::builders::{constant, node, nothing};
use crate::diagnostic::Result;
use crate::ir::{Expression, Node, WorkItemQuery};
use crate::lowering::state::Lowering;
use crate::lowering::symbols::{CudaSymbol, Symbol};
use crate::lowering::values::Operand;
use crate::semantics::Library;
use crate::syntax::tree::{self, CudaForm, Form, Initializer, Suffix, TypeName};
use crate::types::{Scalar, Type};

const BUILT_IN_VARIABLES: [(&str, WorkItemQuery); 4] = [
    ("threadIdx", WorkItemQuery::LocalId),
    ("blockIdx", WorkItemQuery::GroupId),
    ("blockDim", WorkItemQuery::LocalSize),
    ("gridDim", WorkItemQuery::GroupCount),
];

fn along(query: WorkItemQuery, axis: usize) -> Expression {
    node(Type::UINT, Node::WorkItem(query, constant(Scalar::UInt, axis as u64)))
}

impl Lowering {
    fn built_in_variable(&self, name: &str) -> Option<WorkItemQuery> {
        let &(_, query) = BUILT_IN_VARIABLES.iter().find(|(variable, _)| *variable == name)?;
        // A source may declare something else of that name.
        let is_visible = self.semantics().library == Library::Cuda && self.look_up(name).is_none();
        is_visible.then_some(query)
    }

    /// `threadIdx.x`, which needs no struct.
    pub(in crate::lowering) fn built_in_member(&self, base: &tree::Expression, suffix: &Suffix) -> Option<Expression> {
        let (Form::Name(name), Suffix::Member(member)) = (&*base.form, suffix) else { return None };
        Some(along(self.built_in_variable(name)?, ["x", "y", "z"].iter().position(|axis| **axis == **member)?))
    }

    /// `None` if the name means what it would in C.
    pub(in crate::lowering) fn cuda_named(&mut self, name: &str) -> Result<Option<Operand>> {
        if let (Some(query), Some(Symbol::Typedef(of))) =
            (self.built_in_variable(name), self.scopes[0].get("uint3").cloned())
        {
            let whole = self.temporary(of.ty.clone());
            for (axis, member) in self
                .class_of(&of.ty)
                .map(|class| class.record.members().to_vec())
                .unwrap_or_default()
                .iter()
                .enumerate()
            {
                let part = self.member_at(&self.object_of(whole), member)?;
                self.store(part, along(query, axis))?;
            }
            return Ok(Some(Operand::Value(self.read_variable(whole))));
        }
        if let Some((owner, name)) = self.within_struct(name).filter(|_| self.look_up(name).is_none()) {
            // An enumerator may be named with its enum or without it.
            return if owner.is_integer() { self.named(&name.into()) } else { self.static_member(&owner, name) }
                .map(Some);
        }
        Ok(Some(Operand::Object(match self.cuda_symbol(name).cloned() {
            Some(CudaSymbol::Reference(variable)) => self.behind(self.read_variable(variable))?,
            Some(CudaSymbol::Global(global)) => self.global_object(&global)?,
            Some(CudaSymbol::Unusable(error)) => return self.unusable(&error),
            Some(CudaSymbol::Member) => {
                let Some(this) = self.body.frame.this else {
                    return self.span.invalid(format!("{} is a member, and here there is no object.", quoted(name)));
                };
                return self.member(Operand::Object(self.behind(self.read_variable(this))?), name).map(Some);
            }
            _ => return Ok(None),
        })))
    }

    fn static_member(&mut self, owner: &Type, name: &str) -> Result<Operand> {
        match self.class_of(owner).and_then(|class| class.scope.get(name)) {
            Some(Symbol::Enumerator(value)) => Ok(Operand::Value(value.clone())),
            Some(Symbol::Variable(variable, _)) => Ok(Operand::Object(self.object_of(*variable))),
            _ => self.span.invalid(format!("{owner} has no constant {}.", quoted(name))),
        }
    }

    pub(in crate::lowering) fn cuda_expression(&mut self, form: &CudaForm) -> Result<Operand> {
        let span = self.span;
        let mut type_of = |ty: &TypeName| self.type_of(ty).map(|of| of.ty).inspect(|_| self.span = span);
        match form {
            CudaForm::Call(call) => self.cuda_call(call),
            CudaForm::Construction(ty, initializer) => {
                type_of(ty).and_then(|ty| self.constructed(ty, initializer)).map(Operand::Value)
            }
            CudaForm::Braced(_) => span.unsupported("NDRange Lab needs a type before these braces."),
            CudaForm::Static(ty, name) => type_of(ty).and_then(|ty| self.static_member(&ty, name)),
            CudaForm::StaticCall(ty, call) => type_of(ty).and_then(|ty| self.static_call(&ty, &call.name, call)),
            CudaForm::Assertion(at, condition) => match self.integer_constant(condition, "This condition")? {
                0 => at.invalid("This static_assert fails."),
                _ => Ok(Operand::Value(nothing())),
            },
        }
    }

    fn constructed(&mut self, ty: Type, initializer: &Initializer) -> Result<Expression> {
        match initializer {
            Initializer::Arguments(_, arguments) if !ty.is_aggregate() && arguments.len() < 2 => {
                let value = arguments.first().map_or(Ok(constant(Scalar::Int, 0)), |only| self.value(only))?;
                self.explicitly_converted(value, &ty)
            }
            _ => self.compound_literal(ty, initializer).map(|operand| self.read(operand)),
        }
    }

    /// As `value`, but braces make a `ty`.
    pub(in crate::lowering) fn value_for(&mut self, value: &tree::Expression, ty: &Type) -> Result<Expression> {
        match &*value.form {
            Form::Cuda(CudaForm::Braced(initializer)) => {
                self.span = value.span;
                self.constructed(ty.clone(), initializer)
            }
            _ => self.value(value),
        }
    }

    /// `reinterpret_cast<float4 &>(values[i])`
    pub(in crate::lowering) fn cast_to_reference(&mut self, value: Expression, ty: Type) -> Result<Operand> {
        let object = self.as_object(value);
        let pointer = self.address(&object, ty);
        self.behind(pointer).map(Operand::Object)
    }
}
