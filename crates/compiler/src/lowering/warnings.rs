//! Code that is valid, and is probably not what was meant. Clang warns of most of these too.

use ndrange_text::quoted;

use super::state::Lowering;
use crate::arithmetic::Binary;
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::tree::{Expression, Form, Prefix, Statement, StatementForm, Suffix};

fn is_comparison(operator: Binary) -> bool {
    operator.gives_truth() && !matches!(operator, Binary::And | Binary::Or)
}

/// The operator that is applied last.
fn last_operator(expression: &Expression) -> Option<(Span, Binary)> {
    let Form::Operations(_, rest) = &*expression.form else { return None };
    rest.last().map(|last| (last.span, last.operator))
}

fn does_nothing(expression: &Expression) -> bool {
    match &*expression.form {
        Form::Number(_) | Form::Name(_) => true,
        Form::Bracketed(inner) => does_nothing(inner),
        Form::Prefixed(prefix, _) => !matches!(prefix, Prefix::Step(_)),
        Form::Suffixed(_, suffixes) => !matches!(suffixes.last(), Some((_, Suffix::Step(_) | Suffix::Method { .. }))),
        Form::Operations(..) => !matches!(last_operator(expression), Some((_, Binary::And | Binary::Or))),
        _ => false,
    }
}

impl Lowering {
    pub(super) fn warn_of_left_out(&mut self, kernel: &str, reason: &Diagnostic) {
        self.warn(reason.span, format!("{} cannot run here. {}", quoted(kernel), reason.message));
    }

    /// `sampler` is a constant. It is fine if it is the name of one.
    pub(super) fn warn_of_sampler(&mut self, sampler: &Expression) {
        match &*sampler.form {
            Form::Name(_) => {}
            Form::Bracketed(inner) => self.warn_of_sampler(inner),
            _ => {
                let message = "OpenCL takes these flags only in the declaration of a sampler. Written into the call, \
                    they make an NVIDIA card read texel 0 every time. Declare const sampler_t sampler = …; and pass that.";
                self.warn(sampler.span, message);
            }
        }
    }

    pub(super) fn warn_of_condition(&mut self, condition: &Expression) {
        if let Form::Assignment { at, operator: None, .. } = &*condition.form {
            self.warn(*at, "A single = assigns, even in a condition. To compare, use ==.");
        }
    }

    pub(super) fn warn_of_body(&mut self, condition: &Expression, body: &Statement) {
        if matches!(*body.form, StatementForm::Empty)
            && body.span.line == condition.span.line
            && body.span != condition.span
        {
            self.warn(
                body.span,
                "This “;” is the whole body, so what follows does not depend on the condition. Delete it.",
            );
        }
    }

    pub(super) fn warn_of_statement(&mut self, expression: &Expression) {
        match last_operator(expression) {
            Some((span, Binary::Equal)) => {
                self.warn(span, "This compares, and the result is not used. To assign, use a single =.");
            }
            _ if does_nothing(expression) => self.warn(expression.span, "This value is worked out, and not used."),
            _ => {}
        }
    }

    pub(super) fn warn_of_sequence(&mut self, dropped: &[Expression]) {
        if let Some(useless) = dropped.iter().find(|expression| does_nothing(expression)) {
            let advice = "An index is written a[i][j] or a[i * width + j], and a vector (float4)(1, 2, 3, 4).";
            self.warn(
                useless.span,
                format!("A comma here throws away the value before it, and keeps only the last. {advice}"),
            );
        }
    }

    pub(super) fn warn_of_precedence(&mut self, span: Span, operator: Binary, right: &Expression) {
        match (operator, last_operator(right).map(|(_, inner)| inner)) {
            (Binary::BitAnd | Binary::BitOr | Binary::BitXor, Some(inner)) if is_comparison(inner) => {
                self.warn(span, "The comparison is worked out before this operator. Add brackets, as in (i & 1) == 0.");
            }
            (Binary::ShiftLeft | Binary::ShiftRight, Some(Binary::Add | Binary::Subtract)) => {
                self.warn(span, "The sum is worked out before this shift. Add brackets to say which you mean.");
            }
            _ => {}
        }
    }
}
