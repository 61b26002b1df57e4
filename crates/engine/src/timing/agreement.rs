//! Whether a kernel and its baseline left the same numbers.

use ndrange_protocol::{Agreement, Report, Request};
use ndrange_values::{Bytes, Scalar};

use crate::comparison::first_difference;
use crate::engine::Engine;
use crate::environment::Environment;

/// Two orders of adding a few thousand floats differ by about this much.
const ROUNDING: f64 = 1e-4;

impl Engine {
    /// The error is a sentence for the visitor.
    pub async fn compare(
        &mut self,
        request: &Request,
        baseline: &Request,
        environment: &impl Environment,
    ) -> Result<Agreement, String> {
        let report = self.run(request, environment).await;
        let baseline_report = self.run(baseline, environment).await;
        for report in [&report, &baseline_report] {
            if !report.has_run() {
                return Err(report.verdict.reasons());
            }
        }
        Ok(agreement(&outputs_of(&report), &outputs_of(&baseline_report)))
    }
}

/// A buffer that is not `const`, after the run.
struct Output<'a> {
    name: &'a str,
    scalar: Scalar,
    bytes: &'a Bytes,
}

fn outputs_of(report: &Report) -> Vec<Output<'_>> {
    let mut outputs = Vec::new();
    for buffer in report.contents() {
        if !buffer.parameter.is_const {
            let scalar = buffer.before.image().map_or(buffer.parameter.scalar, |shape| shape.format.scalar);
            outputs.push(Output { name: buffer.name, scalar, bytes: buffer.after });
        }
    }
    outputs
}

/// Outputs are paired by name if the baseline has all their names, and otherwise by their order.
fn agreement(outputs: &[Output], baselines: &[Output]) -> Agreement {
    if outputs.is_empty() {
        return Agreement::Unlike;
    }
    let namesake = |output: &Output| baselines.iter().find(|baseline| baseline.name == output.name);
    let pairs_by_name = outputs.iter().all(|output| namesake(output).is_some());
    let mut agreement = Agreement::Same;
    for (index, output) in outputs.iter().enumerate() {
        let baseline = if pairs_by_name { namesake(output) } else { baselines.get(index) };
        let Some(baseline) = baseline else { return Agreement::Unlike };
        if baseline.scalar != output.scalar || baseline.bytes.len() != output.bytes.len() {
            return Agreement::Unlike;
        }
        if baseline.bytes == output.bytes {
            continue;
        }
        let difference = first_difference(output.scalar, &output.bytes.to_vec(), &baseline.bytes.to_vec(), ROUNDING);
        if let Some(difference) = difference {
            return Agreement::Differs {
                element: format!("{}[{}]", output.name, difference.index),
                value: difference.actual.to_string(),
                baseline: difference.expected.to_string(),
            };
        }
        agreement = Agreement::WithinRounding;
    }
    agreement
}
