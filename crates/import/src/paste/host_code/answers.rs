//! The names by which unknown values are asked for, and the visitor's answers.

use std::collections::BTreeMap;

use ndrange_launch::read_sizes;

use super::language::HostLanguage;
use super::operators::literal;
use super::value::{Content, NO_NAME, Value};

/// The values that the visitor has filled in, by name.
#[derive(Clone, Copy)]
pub struct Answers<'a> {
    pub texts: &'a BTreeMap<String, String>,
    pub language: HostLanguage,
}

impl Answers<'_> {
    fn get(self, name: &str) -> Option<Value> {
        let sizes = read_sizes(self.texts.get(name)?, None).ok()?.axes;
        let number = |size: &u64| literal(&size.to_string(), self.language);
        match &sizes[..] {
            [] => None,
            // NumPy's shape is a tuple even if it has one axis.
            [size] if !name.ends_with("shape") => Some(number(size)),
            _ => Some(Value::list(sizes.iter().map(number).collect())),
        }
    }

    /// The answer for `name`, or else an unknown value that asks for one.
    pub fn unknown(self, name: &str) -> Value {
        self.get(name).unwrap_or_else(|| Content::Unknown([name.into()].into()).into())
    }

    /// The answer for `name`, or else `value` as an assumption about it.
    pub fn assumed(self, name: &str, value: Value) -> Value {
        self.get(name).unwrap_or_else(|| value.assuming(&[name.into()].into()))
    }

    /// Gives `name` to whatever in the value has none yet.
    pub fn named(self, name: &str, mut value: Value) -> Value {
        if let Content::List(parts) = &mut value.content {
            for (index, part) in parts.iter_mut().enumerate() {
                *part = self.named(&format!("{name}[{index}]"), part.clone());
            }
        } else if value.is_unknown() && value.lacks_name() {
            return self.unknown(name);
        }
        if value.assumed.remove(NO_NAME) { self.assumed(name, value) } else { value }
    }
}
