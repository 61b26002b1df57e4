//! Values that naga has worked out. An array, a struct or a matrix among them becomes a table in constant memory.

use naga::{Arena, Literal};
use ndrange_compiler::builders::{constant, converted, node};
use ndrange_compiler::ir::{Action, Expression, Handle, Node, Place, Statement, Variable};
use ndrange_compiler::types::{Scalar, Space, Type};

use crate::body::{Body, NagaExpression, moved};
use crate::module::HIDDEN;
use crate::term::zero;
use crate::types::{Result, offset_of_part};

/// A constant, taken apart into its scalars and vectors.
struct Flattened {
    ty: Type,
    /// Each with its offset in bytes. What is not listed is zero.
    numbers: Vec<(u32, Expression)>,
}

impl Flattened {
    fn of_number(number: Expression) -> Self {
        Self { ty: number.ty.clone(), numbers: vec![(0, number)] }
    }
}

impl Body<'_, '_> {
    /// `None` if it is worked out at run time.
    pub fn constant(&mut self, arena: &Arena<naga::Expression>, handle: NagaExpression) -> Result<Option<Expression>> {
        let declared = if let naga::Expression::Constant(declared) = arena[handle] { Some(declared) } else { None };
        if let Some(declared) = declared
            && let Some(&table) = self.lowering.tables.get(&declared)
        {
            self.set_once.insert(table);
            return Ok(Some(self.read(table)));
        }
        let Some(mut flattened) = self.flattened(arena, handle)? else { return Ok(None) };
        if !flattened.ty.is_aggregate() {
            return Ok(flattened.numbers.pop().map(|(_, number)| number));
        }
        let name = declared.and_then(|declared| self.lowering.module.constants[declared].name.as_deref());
        let table = self.add_table(name.unwrap_or("a constant"), flattened);
        if let Some(declared) = declared {
            self.lowering.tables.insert(declared, table);
        }
        self.set_once.insert(table);
        Ok(Some(self.read(table)))
    }

    fn add_table(&mut self, name: &str, contents: Flattened) -> Handle<Variable> {
        let table = self.lowering.variable(name, contents.ty, Space::Constant, HIDDEN);
        let start = self.address(Place::Variable(table));
        let line = self.span().line;
        let statements = &mut self.lowering.program.constants;
        statements.push(Statement { line, action: Action::Clear(table) });
        for (offset, value) in contents.numbers {
            let place = Place::Deref(moved(start.clone(), offset));
            statements.push(Statement { line, action: Action::Store { place, lanes: None, value } });
        }
        table
    }

    /// `None` if it is no constant.
    fn flattened(&mut self, arena: &Arena<naga::Expression>, handle: NagaExpression) -> Result<Option<Flattened>> {
        self.lowering.types.count_parts(1)?;
        let module = self.lowering.module;
        let number = match arena[handle] {
            naga::Expression::Literal(literal) => {
                constant(self.lowering.types.scalar(literal.scalar())?, bits_of(literal).into())
            }
            naga::Expression::Constant(declared) => {
                return self.flattened(&module.global_expressions, module.constants[declared].init);
            }
            naga::Expression::ZeroValue(ty) => {
                let ty = self.lowering.types.named(ty)?;
                if ty.is_aggregate() {
                    return Ok(Some(Flattened { ty, numbers: Vec::new() }));
                }
                zero(ty)
            }
            naga::Expression::Splat { size, value } => {
                let Some(mut lane) = self.flattened(arena, value)? else { return Ok(None) };
                let scalar = lane.ty.number().map_or(Scalar::Int, |(scalar, _)| scalar);
                let (_, number) = lane.numbers.remove(0);
                converted(number, scalar, size.into())
            }
            naga::Expression::Compose { ty, ref components } => {
                let ty = self.lowering.types.named(ty)?;
                let mut numbers = Vec::new();
                for (index, &component) in (0..).zip(components) {
                    let Some(part) = self.flattened(arena, component)? else { return Ok(None) };
                    let start = offset_of_part(&ty, index);
                    numbers.extend(part.numbers.into_iter().map(|(offset, number)| (start + offset, number)));
                }
                if ty.is_aggregate() {
                    return Ok(Some(Flattened { ty, numbers }));
                }
                node(ty, Node::Compose(numbers.into_iter().map(|(_, number)| number).collect()))
            }
            _ => return Ok(None),
        };
        Ok(Some(Flattened::of_number(number)))
    }
}

fn bits_of(literal: Literal) -> u32 {
    match literal {
        Literal::F32(value) => value.to_bits(),
        Literal::I32(value) => value as u32,
        Literal::U32(value) => value,
        Literal::Bool(value) => value.into(),
        // The type of any other literal is refused.
        _ => 0,
    }
}
