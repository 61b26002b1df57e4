//! Works out the arguments that depend on `round`.

use ndrange_experiment::{in_round, mentions_round};
use ndrange_launch::evaluate;
use ndrange_text::quoted;
use serde_json::Value;

const LONGEST_FORMULA: usize = 200;

pub fn varies(value: &Value) -> bool {
    match value {
        Value::String(text) => mentions_round(text),
        Value::Array(parts) => parts.iter().any(varies),
        Value::Object(members) => members.values().any(varies),
        _ => false,
    }
}

/// The error is a sentence for the visitor.
pub fn value_in_round(value: &Value, round: u32) -> Result<Value, String> {
    let member = |(name, value): (&String, &Value)| Ok((name.clone(), value_in_round(value, round)?));
    match value {
        Value::String(text) if mentions_round(text) => {
            let formula = in_round(text, round);
            let number = match evaluate(&formula) {
                _ if formula.contains('.') => real(&formula)
                    .map(|real| real.to_string())
                    .ok_or("It is no arithmetic that NDRange Lab knows.".into()),
                whole => whole.map(|whole| whole.to_string()).map_err(|cause| cause.to_string()),
            };
            number.map(Value::from).map_err(|cause: String| format!("Cannot work out {}. {cause}", quoted(text)))
        }
        Value::Array(parts) => parts.iter().map(|part| value_in_round(part, round)).collect(),
        Value::Object(members) => members.iter().map(member).collect::<Result<_, _>>().map(Value::Object),
        _ => Ok(value.clone()),
    }
}

/// Sums and products with fractions in them. As in C, a part that has none is worked out in whole numbers.
fn real(formula: &str) -> Option<f64> {
    let formula = Some(formula.trim()).filter(|formula| formula.len() <= LONGEST_FORMULA)?;
    if !formula.contains('.') {
        return evaluate(formula).ok().map(|whole| whole as f64);
    }
    let last_of = |operators: [char; 2]| {
        let mut depth = 0;
        formula.char_indices().rev().find(|&(place, next)| {
            depth += i32::from(next == ')') - i32::from(next == '(');
            depth == 0
                && operators.contains(&next)
                && formula[..place].trim_end().ends_with(|last: char| last.is_ascii_digit() || ".f)".contains(last))
        })
    };
    let Some((place, operator)) = last_of(['+', '-']).or_else(|| last_of(['*', '/'])) else {
        return match formula.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
            Some(inner) => real(inner),
            None => formula
                .strip_prefix('-')
                .map_or_else(|| formula.trim_end_matches('f').parse().ok(), |rest| Some(-real(rest)?)),
        };
    };
    let left = real(&formula[..place])?;
    let right = real(&formula[place + 1..])?;
    Some(match operator {
        '+' => left + right,
        '-' => left - right,
        '*' => left * right,
        _ => left / right,
    })
}
