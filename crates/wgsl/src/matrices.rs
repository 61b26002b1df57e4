//! Operations on matrices, column by column.

use naga::BinaryOperator;
use ndrange_compiler::arithmetic::Binary;
use ndrange_compiler::ir::Expression;
use ndrange_compiler::types::Type;

use crate::body::Body;
use crate::term::{Term, folded};

fn times_vector(columns: &[Term], vector: &Term) -> Term {
    folded(columns.iter().zip(vector.lanes()).map(|(column, factor)| column * factor), Binary::Add)
}

/// By its minors along the first column, with only the given rows.
fn determinant(columns: &[Term], rows: &[u8]) -> Term {
    let [first, rest @ ..] = columns else { unreachable!("a matrix has columns") };
    let signed = |(place, &row): (usize, &u8)| {
        let others = Vec::from_iter(rows.iter().copied().filter(|&other| other != row));
        let product = if rest.is_empty() { first.lane(row) } else { first.lane(row) * determinant(rest, &others) };
        if place % 2 == 0 { product } else { product.negated() }
    };
    folded(rows.iter().enumerate().map(signed), Binary::Add)
}

impl Body<'_, '_> {
    /// A scalar or a vector stands for itself.
    fn columns(&mut self, value: Expression) -> Vec<Term> {
        let Type::Array(_, count) = value.ty else { return vec![Term(self.kept(value))] };
        let column = |index| {
            let column = self.part(value.clone(), index);
            Term(self.kept(column))
        };
        (0..count).map(column).collect()
    }

    fn matrix(&mut self, ty: Type, columns: impl Iterator<Item = Term>) -> Expression {
        self.composed(ty, columns.map(|column| column.0).collect())
    }

    /// One operand at least is a matrix.
    pub fn matrix_operation(
        &mut self,
        operator: BinaryOperator,
        left: Expression,
        right: Expression,
        ty: Type,
    ) -> Expression {
        let left = self.columns(left);
        let right = self.columns(right);
        match (operator, &left[..], &right[..]) {
            (BinaryOperator::Add, ..) => self.matrix(ty, left.iter().zip(&right).map(|(left, right)| left + right)),
            (BinaryOperator::Subtract, ..) => {
                self.matrix(ty, left.iter().zip(&right).map(|(left, right)| left - right))
            }
            (_, [factor], columns) | (_, columns, [factor]) if factor.width() == 1 => {
                self.matrix(ty, columns.iter().map(|column| column * factor))
            }
            (_, [row], columns) => {
                Term::vector(columns.iter().map(|column| row.call("dot", std::slice::from_ref(column)))).0
            }
            (_, columns, [vector]) => times_vector(columns, vector).0,
            _ => self.matrix(ty, right.iter().map(|column| times_vector(&left, column))),
        }
    }

    pub fn transposed(&mut self, matrix: Expression, ty: Type) -> Expression {
        let columns = self.columns(matrix);
        self.matrix(ty, (0..columns[0].width()).map(|row| Term::vector(columns.iter().map(|column| column.lane(row)))))
    }

    pub fn determinant(&mut self, matrix: Expression) -> Expression {
        let columns = self.columns(matrix);
        determinant(&columns, &Vec::from_iter(0..columns[0].width())).0
    }
}
