//! Works out the arguments that depend on `round`.

use ndrange_experiment::{in_round, mentions_round};
use ndrange_launch::evaluate;
use ndrange_text::quoted;
use serde_json::Value;

/// Whether the value mentions `round` anywhere.
pub fn varies(value: &Value) -> bool {
    match value {
        Value::String(text) => mentions_round(text),
        Value::Array(parts) => parts.iter().any(varies),
        Value::Object(members) => members.values().any(varies),
        _ => false,
    }
}

/// The value with each formula in it worked out. The error is a sentence for the visitor.
pub fn value_in_round(value: &Value, round: u32) -> Result<Value, String> {
    match value {
        Value::String(text) if mentions_round(text) => match evaluate(&in_round(text, round)) {
            // It is text, since JSON's numbers cannot hold every 64-bit integer.
            Ok(amount) => Ok(amount.to_string().into()),
            Err(cause) => Err(format!("Cannot work out {}. {cause}", quoted(text))),
        },
        Value::Array(parts) => parts.iter().map(|part| value_in_round(part, round)).collect(),
        Value::Object(members) => {
            let mut in_this_round = serde_json::Map::new();
            for (name, member) in members {
                in_this_round.insert(name.clone(), value_in_round(member, round)?);
            }
            Ok(Value::Object(in_this_round))
        }
        _ => Ok(value.clone()),
    }
}
