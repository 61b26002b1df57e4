//! Whether two runs left the same numbers.

use ndrange_protocol::{Agreement, Report, Request};
use ndrange_values::{Bytes, Number, Scalar};

use crate::engine::Engine;
use crate::environment::Environment;

/// Two orders of adding a few thousand floats differ by about this much.
const ROUNDING: f64 = 1e-4;

/// The first scalar's index, and its two values. Floats may differ by `tolerance` of the larger of the right one and 1.
pub fn first_difference(scalar: Scalar, own: &[u8], right: &[u8], tolerance: f64) -> Option<(u32, [Number; 2])> {
    let differing =
        (0..).zip(scalar.values_in(own).zip(scalar.values_in(right))).filter(|(_, (own, right))| own != right);
    let mut numbers = differing.map(|(index, (own, right))| (index, [own, right].map(|bits| Number::of(scalar, bits))));
    numbers.find(|(_, [own, right])| !own.is_close_to(*right, tolerance))
}

/// The name, the scalar and the contents of each buffer that is not `const`.
fn buffers(report: &Report) -> Vec<(&str, Scalar, &Bytes)> {
    let writable = report.contents().into_iter().filter(|own| !own.parameter.is_const);
    writable
        .map(|own| (own.name, own.before.image().map_or(own.parameter.scalar, |shape| shape.format.scalar), own.after))
        .collect()
}

fn agreement(own: &Report, baseline: &Report) -> Agreement {
    let ours = buffers(own);
    let theirs = buffers(baseline);
    let mut agreement = Agreement::Same;
    let has_same_names = ours.iter().all(|(name, ..)| theirs.iter().any(|(other, ..)| other == name));
    for (place, &(name, scalar, bytes)) in ours.iter().enumerate() {
        let other = if has_same_names { theirs.iter().find(|other| other.0 == name) } else { theirs.get(place) };
        let Some(&(_, _, right)) = other.filter(|other| other.1 == scalar && other.2.len() == bytes.len()) else {
            return Agreement::Unlike;
        };
        if bytes == right {
            continue;
        }
        agreement = Agreement::WithinRounding;
        if let Some((index, [own, baseline])) = first_difference(scalar, &bytes.to_vec(), &right.to_vec(), ROUNDING) {
            return Agreement::Differs {
                element: format!("{name}[{index}]"),
                own: own.to_string(),
                baseline: baseline.to_string(),
            };
        }
    }
    if ours.is_empty() { Agreement::Unlike } else { agreement }
}

impl Engine {
    /// The error is a sentence for the visitor.
    pub async fn compare(
        &mut self,
        own: &Request,
        baseline: &Request,
        environment: &impl Environment,
    ) -> Result<Agreement, String> {
        let reports = [self.run(own, environment).await, self.run(baseline, environment).await];
        match reports.iter().find(|report| !report.has_run()) {
            Some(refused) => Err(refused.verdict.reasons()),
            None => Ok(agreement(&reports[0], &reports[1])),
        }
    }
}
