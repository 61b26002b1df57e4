//! Sums and products with fractions in them, such as `(1 << 3) * 0.25f - 7 / 2`.
//!
//! As in C, a part that has no fraction is worked out in whole numbers, so `7 / 2` is 3. `expression.rs` does that.

use crate::expression::evaluate;
use crate::size_error::MAX_CHARACTERS;

pub fn evaluate_with_fractions(formula: &str) -> Option<f64> {
    let formula = formula.trim();
    if formula.len() > MAX_CHARACTERS {
        return None;
    }
    if !formula.contains('.') {
        return Some(evaluate(formula).ok()? as f64);
    }
    // The operator that binds most weakly is applied last, so the formula is split there.
    let Some((offset, operator)) = last_operator(formula, ['+', '-']).or_else(|| last_operator(formula, ['*', '/']))
    else {
        return operand(formula);
    };
    let left = evaluate_with_fractions(&formula[..offset])?;
    let right = evaluate_with_fractions(&formula[offset + 1..])?;
    Some(match operator {
        '+' => left + right,
        '-' => left - right,
        '*' => left * right,
        _ => left / right,
    })
}

/// The last of `operators` outside brackets that follows an operand, and so is no sign.
fn last_operator(formula: &str, operators: [char; 2]) -> Option<(usize, char)> {
    let ends_operand = |last: char| last.is_ascii_digit() || ".f)".contains(last);
    let mut depth = 0;
    for (offset, character) in formula.char_indices().rev() {
        match character {
            ')' => depth += 1,
            '(' => depth -= 1,
            _ => {}
        }
        if depth == 0 && operators.contains(&character) && formula[..offset].trim_end().ends_with(ends_operand) {
            return Some((offset, character));
        }
    }
    None
}

fn operand(text: &str) -> Option<f64> {
    if let Some(inside) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        return evaluate_with_fractions(inside);
    }
    if let Some(negated) = text.strip_prefix('-') {
        return Some(-evaluate_with_fractions(negated)?);
    }
    text.trim_end_matches('f').parse().ok()
}
