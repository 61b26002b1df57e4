//! Values that naga has worked out. An array, a struct or a matrix among them becomes a table in constant memory.

use naga::{Arena, Literal};
use ndrange_compiler::builders::{constant, converted, node};
use ndrange_compiler::ir::{Action, Expression, Node, Place, Statement};
use ndrange_compiler::types::{Scalar, Space, Type};
use ndrange_source::Line;

use crate::body::{Body, NagaExpression, moved};
use crate::term::zero;
use crate::types::{Result, part_of};

/// A constant's type, and its scalars and vectors with their offsets. What is not listed is zero.
type Numbers = (Type, Vec<(u32, Expression)>);

impl Body<'_, '_> {
    /// `None` if it is worked out at run time.
    pub fn constant(&mut self, arena: &Arena<naga::Expression>, handle: NagaExpression) -> Result<Option<Expression>> {
        let declared = if let naga::Expression::Constant(declared) = arena[handle] { Some(declared) } else { None };
        if let Some(&table) = declared.and_then(|declared| self.shared.tables.get(&declared)) {
            self.unchanging.insert(table);
            return Ok(Some(self.read(table)));
        }
        let Some((ty, mut numbers)) = self.numbers(arena, handle)? else { return Ok(None) };
        if !ty.is_aggregate() {
            return Ok(numbers.pop().map(|(_, number)| number));
        }
        let name = declared.and_then(|declared| self.shared.module.constants[declared].name.as_deref());
        let table = self.shared.variable(name.unwrap_or("a constant"), ty, Space::Constant, [Line::PRELUDE; 2]);
        let start = self.address(Place::Variable(table));
        let line = self.span().line;
        let store =
            |(bytes, value)| Action::Store { place: Place::Behind(moved(start.clone(), bytes)), lanes: None, value };
        let actions = [Action::Clear(table)].into_iter().chain(numbers.into_iter().map(store));
        self.shared.program.constants.extend(actions.map(|action| Statement { line, action }));
        self.shared.tables.extend(declared.map(|declared| (declared, table)));
        self.unchanging.insert(table);
        Ok(Some(self.read(table)))
    }

    fn numbers(&mut self, arena: &Arena<naga::Expression>, handle: NagaExpression) -> Result<Option<Numbers>> {
        self.shared.types.spend(1)?;
        let module = self.shared.module;
        let single = |value: Expression| (value.ty.clone(), vec![(0, value)]);
        Ok(match arena[handle] {
            naga::Expression::Literal(literal) => {
                let bits = match literal {
                    Literal::F32(value) => value.to_bits(),
                    Literal::I32(value) => value as u32,
                    Literal::U32(value) => value,
                    other => (other == Literal::Bool(true)).into(),
                };
                Some(single(constant(self.shared.types.scalar(literal.scalar())?, bits.into())))
            }
            naga::Expression::Constant(declared) => {
                self.numbers(&module.global_expressions, module.constants[declared].init)?
            }
            naga::Expression::ZeroValue(ty) => {
                let ty = self.shared.types.named(ty)?;
                Some(if ty.is_aggregate() { (ty, Vec::new()) } else { single(zero(ty)) })
            }
            naga::Expression::Splat { size, value } => self.numbers(arena, value)?.map(|(ty, mut numbers)| {
                let scalar = ty.number().map_or(Scalar::Int, |(scalar, _)| scalar);
                single(converted(numbers.remove(0).1, scalar, size.into()))
            }),
            naga::Expression::Compose { ty, ref components } => {
                let ty = self.shared.types.named(ty)?;
                let mut all = Vec::new();
                for (index, &component) in (0..).zip(components) {
                    let Some((_, numbers)) = self.numbers(arena, component)? else { return Ok(None) };
                    let start = part_of(&ty, index).1;
                    all.extend(numbers.into_iter().map(|(bytes, number)| (start + bytes, number)));
                }
                Some(match ty.is_aggregate() {
                    true => (ty, all),
                    false => single(node(ty, Node::Compose(all.into_iter().map(|(_, number)| number).collect()))),
                })
            }
            _ => None,
        })
    }
}
