//! The members of a struct that is given as JSON. A member of an inner struct has a dotted name.

use serde_json::Value;

fn path_of(member: &str) -> impl Iterator<Item = &str> {
    member.split('.').filter(|name| !name.is_empty())
}

/// The numbers that `value` gives to a member, however they are nested in lists.
pub fn numbers_of(value: &Value, member: &str) -> Vec<Value> {
    match path_of(member).try_fold(value, |outer, name| outer.get(name)) {
        Some(Value::Array(parts)) => parts.iter().flat_map(|part| numbers_of(part, "")).collect(),
        Some(number) => vec![number.clone()],
        None => Vec::new(),
    }
}

pub fn set_member(value: &mut Value, member: &str, mut numbers: Vec<Value>) {
    let mut target = value;
    for name in path_of(member) {
        // Indexing turns a null into an object, and panics on any other value.
        if !target.is_object() {
            *target = Value::Null;
        }
        target = &mut target[name];
    }
    *target = if numbers.len() == 1 { numbers.remove(0) } else { numbers.into() };
}
