//! What an exercise's reference gives. It is worked out once, however many answers are held against it.

use std::rc::Rc;

use ndrange_protocol::{Expectation, ExpectedParameter, Failure, Reason, Report, Rubric};
use ndrange_text::{counted, shape};
use ndrange_values::Argument;

use super::simulation::{checked_request, may_change_signedness, refusal_in};
use crate::engine::Engine;

const KEPT_EXPECTATIONS: usize = 256;
/// A larger one is worked out each time.
const MOST_KEPT_BYTES: usize = 1 << 18;

impl Engine {
    /// The expectation for each launch, packed for a student's copy. The error is a sentence for the teacher.
    pub fn expect(&mut self, rubric: &Rubric) -> Result<Vec<String>, String> {
        let mut packed = Vec::new();
        for index in 0..rubric.launches.len() {
            let expectation = self.expectation(rubric, index).map_err(|failure| failure.cause)?;
            packed.push(expectation.packed()?);
        }
        Ok(packed)
    }

    /// For the rubric's launch at `index`.
    pub(super) fn expectation(&mut self, rubric: &Rubric, index: usize) -> Result<Rc<Expectation>, Box<Failure>> {
        let launch = &rubric.launches[index];
        if let Some(packed) = rubric.expected.get(index) {
            let unpacked = Expectation::unpacked(packed, launch);
            return unpacked.map(Rc::new).map_err(|cause| Failure::new(Reason::Refused, cause).into());
        }
        let request = checked_request(launch, &rubric.reference, false);
        if let Some((_, expectation)) = self.expectations.iter().find(|(earlier, _)| *earlier == request) {
            return Ok(expectation.clone());
        }
        let reference = self.simulate_for_grading(&request);
        if !reference.has_run() {
            return Err(refusal_in(&reference).into());
        }
        let expectation =
            Rc::new(Expectation::new(launch, title_of(&reference), parameters_of(&reference), &reference));
        let byte_count: usize = reference.contents().iter().map(|buffer| buffer.after.len()).sum();
        if byte_count <= MOST_KEPT_BYTES {
            self.expectations.truncate(KEPT_EXPECTATIONS - 1);
            self.expectations.push_front((request, expectation.clone()));
        }
        Ok(expectation)
    }
}

fn parameters_of(reference: &Report) -> Vec<ExpectedParameter> {
    // Bytes suit a signed type and an unsigned one alike, where a negative number would not.
    let needs_bytes = may_change_signedness(reference.language) && reference.sequence.is_none();
    let mut parameters = Vec::new();
    for (index, (parameter, spec)) in reference.parameters.iter().zip(&reference.specs).enumerate() {
        if parameter.is_implicit {
            continue;
        }
        let bytes = match reference.arguments.get(index) {
            Some(Argument::Value(bytes)) if needs_bytes => Some(bytes.clone()),
            Some(Argument::Buffer(bytes)) if needs_bytes => Some(bytes.to_vec()),
            _ => None,
        };
        parameters.push(ExpectedParameter::new(parameter, spec, bytes));
    }
    parameters
}

/// Such as `29 in groups of 8`, or `256 elements for 3 rounds`.
pub fn title_of(reference: &Report) -> String {
    if let Some(sequence) = &reference.sequence {
        let length =
            sequence.buffers.first().map_or(0, |first| first.after.len() as u32 / first.parameter.element_bytes);
        let elements = counted(length, "element");
        return if sequence.rounds > 1 { format!("{elements} for {} rounds", sequence.rounds) } else { elements };
    }
    let Some(range) = &reference.range else { return String::new() };
    let global = shape(&range.wanted[..range.dim()]);
    let local = shape(&range.group[..range.dim()]);
    let offset = if range.offset[0] > 0 { format!(" from {}", range.offset[0]) } else { String::new() };
    format!("{global} in {}s of {local}{offset}", reference.language.terms().group)
}
