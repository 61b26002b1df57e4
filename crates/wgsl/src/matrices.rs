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
    let mut products = Vec::new();
    for (index, &row) in rows.iter().enumerate() {
        let mut product = first.lane(row);
        if !rest.is_empty() {
            let other_rows = Vec::from_iter(rows.iter().copied().filter(|&other| other != row));
            product = product * determinant(rest, &other_rows);
        }
        products.push(if index % 2 == 0 { product } else { product.negated() });
    }
    folded(products.into_iter(), Binary::Add)
}

impl Body<'_, '_> {
    /// A scalar or a vector stands for itself.
    fn columns(&mut self, value: Expression) -> Vec<Term> {
        let Type::Array(_, count) = value.ty else { return vec![Term(self.saved(value))] };
        let mut columns = Vec::new();
        for index in 0..count {
            let column = self.part(value.clone(), index);
            columns.push(Term(self.saved(column)));
        }
        columns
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
            // What is left is a product: with a scalar, of a vector and a matrix in either order, or of two matrices.
            (_, [factor], columns) | (_, columns, [factor]) if factor.width() == 1 => {
                self.matrix(ty, columns.iter().map(|column| column * factor))
            }
            (_, [row], columns) => Term::vector(columns.iter().map(|column| row.dot(column))).0,
            (_, columns, [vector]) => times_vector(columns, vector).0,
            _ => self.matrix(ty, right.iter().map(|column| times_vector(&left, column))),
        }
    }

    pub fn transposed(&mut self, matrix: Expression, ty: Type) -> Expression {
        let columns = self.columns(matrix);
        let row = |index: u8| Term::vector(columns.iter().map(|column| column.lane(index)));
        self.matrix(ty, (0..columns[0].width()).map(row))
    }

    pub fn determinant(&mut self, matrix: Expression) -> Expression {
        let columns = self.columns(matrix);
        determinant(&columns, &Vec::from_iter(0..columns[0].width())).0
    }
}
