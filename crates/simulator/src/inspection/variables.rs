//! Follows the values of the source's variables, and picks those that the stepper shows at a moment.

use std::ops::Range;

use ndrange_findings::Stop;
use ndrange_source::Line;

use super::describe::{describe, pointee};
use super::leaves::leaves_of;
use crate::bytecode::{Site, SourceVariable, Storage};
use crate::object::Object;
use crate::value::Value;

const MAX_SHOWN_VARIABLES: usize = 48;

pub struct Variables<'a> {
    variables: &'a [SourceVariable],
    /// What the leaves of all variables hold, one variable after another.
    pub values: Vec<Value>,
    /// Where each variable's leaves lie in `values`.
    ranges: Vec<Range<usize>>,
}

impl<'a> Variables<'a> {
    pub fn new(variables: &'a [SourceVariable]) -> Self {
        let mut ranges = Vec::new();
        let mut end = 0;
        for variable in variables {
            let start = end;
            end += leaves_of(&variable.ty).len();
            ranges.push(start..end);
        }
        Self { variables, values: vec![Value::default(); end], ranges }
    }

    /// The name and the value of each variable that is worth showing here.
    pub fn shown_at(&self, site: Site, line: Line, stop: Stop, objects: &[Object]) -> Vec<(String, String)> {
        let mut shown = Vec::new();
        for (variable, range) in self.variables.iter().zip(&self.ranges) {
            let values = &self.values[range.clone()];
            let first_value = values.first().copied().filter(|value| value.is_set());
            let is_declared = stop != Stop::Line || is_declared_at(variable, first_value, site, line);
            if variable.scope.contains(&line) && is_declared && !is_unmoved_buffer(variable, first_value, objects) {
                shown.push((variable.name.to_string(), describe(&variable.ty, values, objects)));
            }
            if shown.len() == MAX_SHOWN_VARIABLES {
                break;
            }
        }
        shown
    }
}

/// `first_value` is that of the variable's first leaf, if it is set.
fn is_declared_at(variable: &SourceVariable, first_value: Option<Value>, site: Site, line: Line) -> bool {
    if variable.is_parameter || *variable.scope.start() < line {
        return true;
    }
    // On its own line, a variable still holds the last turn's value until its declaration has run again.
    matches!(variable.storage, Storage::Registers(_)) && first_value.is_some() && site >= variable.first_site
}

/// It would say nothing to show that `out` is `&out[0]`.
fn is_unmoved_buffer(variable: &SourceVariable, first_value: Option<Value>, objects: &[Object]) -> bool {
    let Some(pointer) = first_value else { return false };
    let is_pointer = variable.ty.target().is_some();
    is_pointer && pointee(pointer, objects).is_some_and(|(object, index)| object.name == variable.name && index == 0)
}
