//! The names and the expressions that only CUDA has.

use ndrange_text::quoted;

use super::library::WARP_SIZE;
use crate::builders::{constant, node, nothing};
use crate::diagnostic::Result;
use crate::ir::{Expression, Node, WorkItemQuery};
use crate::lowering::state::Lowering;
use crate::lowering::symbols::{CudaSymbol, Symbol};
use crate::lowering::values::Operand;
use crate::semantics::Library;
use crate::syntax::tree::{self, CudaForm, Form, Initializer, Suffix, TypeName};
use crate::types::{Qualified, Scalar, Type};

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
        let query = self.built_in_variable(name)?;
        let axis = ["x", "y", "z"].iter().position(|axis| **axis == **member)?;
        Some(along(query, axis))
    }

    /// `None` if the name means what it would in C.
    pub(in crate::lowering) fn cuda_named(&mut self, name: &str) -> Result<Option<Operand>> {
        if let (Some(query), Some(Symbol::Typedef(qualified))) =
            (self.built_in_variable(name), self.scopes[0].get("uint3").cloned())
        {
            return self.whole_built_in_variable(query, qualified.ty).map(Some);
        }
        if name == "warpSize" && self.look_up(name).is_none() {
            self.cuda.reads_of_warp_size += 1;
            return Ok(Some(Operand::Value(constant(Scalar::Int, WARP_SIZE))));
        }
        if self.look_up(name).is_none()
            && let Some((owner, name)) = self.within_struct(name)
        {
            // An enumerator may be named with its enum or without it.
            let operand =
                if owner.is_integer() { self.named(&name.into())? } else { self.static_member(&owner, name)? };
            return Ok(Some(operand));
        }
        Ok(Some(Operand::Object(match self.cuda_symbol(name).cloned() {
            Some(CudaSymbol::Reference(variable)) => self.dereference(self.read_variable(variable))?,
            Some(CudaSymbol::Global(global)) => self.global_object(&global)?,
            Some(CudaSymbol::Unusable(error)) => return self.unusable(&error),
            Some(CudaSymbol::Member) => {
                let Some(this) = self.body.frame.this else {
                    return self.span.invalid(format!("{} is a member, and here there is no object.", quoted(name)));
                };
                return self.member(Operand::Object(self.dereference(self.read_variable(this))?), name).map(Some);
            }
            _ => return Ok(None),
        })))
    }

    /// `threadIdx` and its kin as a struct, which has a member for each axis.
    fn whole_built_in_variable(&mut self, query: WorkItemQuery, uint3: Type) -> Result<Operand> {
        let members = self.class_of(&uint3).map(|class| class.record.members().to_vec()).unwrap_or_default();
        let variable = self.temporary(uint3);
        for (axis, member) in members.iter().enumerate() {
            let part = self.member_at(&self.object_of(variable), member)?;
            self.store(part, along(query, axis))?;
        }
        Ok(Operand::Value(self.read_variable(variable)))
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

        match form {
            CudaForm::Call(call) => self.cuda_call(call),
            CudaForm::Construction(ty, initializer) => {
                let qualified = self.type_in_expression(ty)?;
                self.constructed(&qualified, initializer).map(Operand::Value)
            }
            CudaForm::Braced(_) => span.unsupported("NDRange Lab needs a type before these braces."),
            CudaForm::Static(ty, name) => {
                let owner = self.type_in_expression(ty)?.ty;
                self.static_member(&owner, name)
            }
            CudaForm::StaticCall(ty, call) => {
                let owner = self.type_in_expression(ty)?.ty;
                self.static_call(&owner, &call.name, call)
            }
            CudaForm::Assertion(at, condition) => match self.integer_constant(condition, "This condition")? {
                0 => at.invalid("This static_assert fails."),
                _ => Ok(Operand::Value(nothing())),
            },
        }
    }

    /// Afterwards, an error still belongs to the expression.
    fn type_in_expression(&mut self, written: &TypeName) -> Result<Qualified> {
        let span = self.span;
        let qualified = self.type_of(written)?;
        self.span = span;
        Ok(qualified)
    }

    fn constructed(&mut self, qualified: &Qualified, initializer: &Initializer) -> Result<Expression> {
        match initializer {
            Initializer::Arguments(_, arguments) if !qualified.ty.is_aggregate() && arguments.len() < 2 => {
                let value = match arguments.first() {
                    Some(only) => self.value(only)?,
                    None => constant(Scalar::Int, 0),
                };
                self.explicitly_converted(value, qualified)
            }
            _ => {
                let literal = self.compound_literal(qualified.ty.clone(), initializer)?;
                Ok(self.read(literal).known_as(qualified.identity))
            }
        }
    }

    /// As `value`, but braces make a `wanted`.
    pub(in crate::lowering) fn value_for(
        &mut self,
        value: &tree::Expression,
        wanted: &Qualified,
    ) -> Result<Expression> {
        match &*value.form {
            Form::Cuda(CudaForm::Braced(initializer)) => {
                self.span = value.span;
                self.constructed(wanted, initializer)
            }
            _ => self.value(value),
        }
    }
}
