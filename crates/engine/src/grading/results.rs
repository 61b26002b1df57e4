//! Holds an answer's parameters, findings and buffers against those of the reference.

use ndrange_experiment::Parameter;
use ndrange_protocol::{
    Contents, Expectation, ExpectedBuffer, ExpectedParameter, Failure, Likeness, Reason, Report, Rubric,
};
use ndrange_text::{joined, quoted, sort_by};
use ndrange_values::{Number, Scalar};

use super::simulation::{may_change_signedness, refusal_in};
use crate::comparison::{Difference, first_difference};

/// `None` if the answer ran without a bug, and left the right numbers.
pub fn wrong_result(answer: &Report, expected: &Expectation, rubric: &Rubric) -> Option<Failure> {
    if answer.kernel.is_some() && !has_parameters_of(answer, expected) {
        let types = joined(expected.parameters.iter().map(|parameter| &parameter.declared), ", ");
        return Some(Failure::new(Reason::Signature, format!("Keep the kernel's parameters as they were: {types}.")));
    }
    let is_unknown = |name: &&String| expected.buffers.iter().all(|buffer| buffer.name != **name);
    if let Some(name) = rubric.loose_buffers.iter().map(|(name, _)| name).find(is_unknown) {
        return Some(Failure::new(
            Reason::Refused,
            format!("The reference has no buffer {} to compare.", quoted(name)),
        ));
    }
    let contents = answer.contents();
    let mut buffers = contents.iter().zip(&expected.buffers);
    let wrong_value = buffers.find_map(|(buffer, expected)| wrong_value_in(buffer, expected, rubric));
    if let Some(finding) = answer.run.findings.first() {
        return Some(Failure {
            reason: Reason::Finding(finding.fault.category()),
            cause: answer.explain(0),
            line: Some(answer.headers.name(finding.line)),
            budget: None,
            element: wrong_value.and_then(|failure| failure.element),
            item: finding.items.first().copied(),
        });
    }
    if answer.has_run() { wrong_value } else { Some(refusal_in(answer)) }
}

fn has_parameters_of(answer: &Report, expected: &Expectation) -> bool {
    let listed: Vec<&Parameter> = answer.parameters.iter().filter(|parameter| !parameter.is_implicit).collect();
    let has_same_type = if may_change_signedness(answer.language) { has_same_width } else { has_same_declaration };
    listed.len() == expected.parameters.len()
        && listed.iter().zip(&expected.parameters).all(|(parameter, expected)| has_same_type(parameter, expected))
}

fn has_same_declaration(parameter: &Parameter, expected: &ExpectedParameter) -> bool {
    parameter.declared == expected.declared
}

/// Whether both are floats or both are integers, and of one size.
fn has_same_width(parameter: &Parameter, expected: &ExpectedParameter) -> bool {
    let scalar = parameter.shown_as();
    scalar.is_float() == expected.scalar.is_float() && scalar.size() == expected.scalar.size()
}

fn wrong_value_in(buffer: &Contents, expected: &ExpectedBuffer, rubric: &Rubric) -> Option<Failure> {
    let name = buffer.name;
    let actual_bytes = buffer.after.to_vec();
    let expected_bytes = expected.bytes_for(buffer);
    if actual_bytes.len() != expected_bytes.len() && !buffer.parameter.is_implicit {
        return Some(Failure::new(Reason::Signature, format!("Keep the type of {name} as it was.")));
    }
    let scalar = buffer.before.image().map_or(buffer.parameter.shown_as(), |shape| shape.format.scalar);
    let tolerance = rubric.tolerance;
    let message = match rubric.likeness_of(&expected.name) {
        Some(Likeness::SameSum) => {
            let [actual, expected] = differing_sums(scalar, &actual_bytes, &expected_bytes, tolerance)?;
            format!("The elements of {name} add up to {actual}, and should add up to {expected}.")
        }
        Some(Likeness::AnyOrder) => {
            let size = buffer.parameter.element_bytes as usize;
            let [actual, expected] = [&actual_bytes, &expected_bytes].map(|bytes| sorted(scalar, size, bytes));
            let Difference { actual, expected, .. } = first_difference(scalar, &actual, &expected, tolerance)?;
            format!("With both put in order, {name} has {actual} where it should have {expected}.")
        }
        None => {
            let Difference { index, actual, expected } =
                first_difference(scalar, &actual_bytes, &expected_bytes, tolerance)?;
            let message = format!("{name}[{index}] is {actual}, and should be {expected}.");
            return Some(Failure { element: Some((name.into(), index)), ..Failure::new(Reason::WrongValue, message) });
        }
    };
    Some(Failure::new(Reason::WrongValue, message))
}

/// Rounding grows with the terms and not with their sum, so floats may be off by `tolerance` of the terms' magnitudes.
fn differing_sums(scalar: Scalar, actual: &[u8], expected: &[u8], tolerance: f64) -> Option<[f64; 2]> {
    let numbers = |bytes| scalar.values_in(bytes).map(|bits| Number::of(scalar, bits).to_f64());
    let sums = [actual, expected].map(|bytes| numbers(bytes).sum::<f64>());
    let magnitude = numbers(expected).map(f64::abs).sum::<f64>().max(1.0);
    let allowance = if scalar.is_float() { tolerance * magnitude } else { 0.0 };
    let is_close = (sums[0] - sums[1]).abs() <= allowance;
    (!is_close).then_some(sums)
}

/// With its elements of `size` bytes in the order of their numbers.
fn sorted(scalar: Scalar, size: usize, bytes: &[u8]) -> Vec<u8> {
    let mut elements = Vec::from_iter(bytes.chunks(size.max(1)));
    let numbers = |element| scalar.values_in(element).map(|bits| Number::of(scalar, bits).to_f64());
    sort_by(&mut elements, |one, other| {
        let mut orders = numbers(one).zip(numbers(other)).map(|(one, other)| one.total_cmp(&other));
        orders.find(|order| order.is_ne()).unwrap_or_else(|| one.cmp(other))
    });
    elements.concat()
}
