//! Holds an answer's parameters, findings and buffers against those of the reference.

use ndrange_experiment::Parameter;
use ndrange_protocol::{Contents, Expectation, ExpectedBuffer, ExpectedParameter, Failure, Reason, Report};
use ndrange_text::joined;

use super::simulation::{may_change_signedness, refusal_in};
use crate::comparison::{Difference, first_difference};

/// `None` if the answer ran without a bug, and left the right numbers.
pub fn wrong_result(answer: &Report, expected: &Expectation, tolerance: f64) -> Option<Failure> {
    if answer.kernel.is_some() && !has_parameters_of(answer, expected) {
        let types = joined(expected.parameters.iter().map(|parameter| &parameter.declared), ", ");
        return Some(Failure::new(Reason::Signature, format!("Keep the kernel's parameters as they were: {types}.")));
    }
    let contents = answer.contents();
    let mut buffers = contents.iter().zip(&expected.buffers);
    let wrong_value = buffers.find_map(|(buffer, expected)| wrong_value_in(buffer, expected, tolerance));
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

fn wrong_value_in(buffer: &Contents, expected: &ExpectedBuffer, tolerance: f64) -> Option<Failure> {
    let name = buffer.name;
    let actual_bytes = buffer.after.to_vec();
    let expected_bytes = expected.bytes_for(buffer);
    if actual_bytes.len() != expected_bytes.len() && !buffer.parameter.is_implicit {
        return Some(Failure::new(Reason::Signature, format!("Keep the type of {name} as it was.")));
    }
    let scalar = buffer.before.image().map_or(buffer.parameter.shown_as(), |shape| shape.format.scalar);
    let Difference { index, actual, expected } = first_difference(scalar, &actual_bytes, &expected_bytes, tolerance)?;
    let message = format!("{name}[{index}] is {actual}, and should be {expected}.");
    Some(Failure { element: Some((name.into(), index)), ..Failure::new(Reason::WrongValue, message) })
}
