//! What an exercise's reference gives. It is worked out once, however many answers are held against it.

use std::rc::Rc;

use ndrange_experiment::{Check, Experiment, Language};
use ndrange_protocol::{Expectation, ExpectedParameter, Failure, Observers, Reason, Report, Request, Rubric};
use ndrange_simulator::Budget;
use ndrange_text::{counted, shape};
use ndrange_values::Argument;

use crate::engine::Engine;
use crate::environment::Budgets;

/// Far more than a right answer takes, and little enough to refuse an endless loop at once.
const STEPS: Budget = Budget { group_steps: 1_000_000, launch_steps: 20_000_000 };
const KEPT_EXPECTATIONS: usize = 256;
/// A larger one is worked out each time.
const MOST_KEPT_BYTES: usize = 1 << 18;

pub fn checked(launch: &Experiment, source: &str, history: bool) -> Request {
    Request { observers: Observers { check: Check::Always, history }, ..Request::for_source(launch, source, None) }
}

/// For a report on a kernel that did not run.
pub fn refusal_in(report: &Report) -> Failure {
    let line = report.verdict.problems.first().and_then(|problem| problem.line).map(|line| report.headers.name(line));
    Failure { line, ..Failure::new(Reason::Refused, report.verdict.reasons()) }
}

impl Engine {
    pub(crate) fn simulate_for_grading(&mut self, request: &Request) -> Report {
        self.simulate(request, Budgets { simulator: STEPS, ..Budgets::default() })
    }

    /// Each launch's, packed for a student's copy. The error is a sentence for the teacher.
    pub fn expect(&mut self, rubric: &Rubric) -> Result<Vec<String>, String> {
        let packed = |place| self.expectation(rubric, place).map_err(|failure| failure.cause)?.packed();
        (0..rubric.launches.len()).map(packed).collect()
    }

    pub(crate) fn expectation(&mut self, rubric: &Rubric, place: usize) -> Result<Rc<Expectation>, Failure> {
        let launch = &rubric.launches[place];
        if let Some(packed) = rubric.expected.get(place) {
            return Expectation::unpacked(packed, launch)
                .map(Rc::new)
                .map_err(|cause| Failure::new(Reason::Refused, cause));
        }
        let request = checked(launch, &rubric.reference, false);
        if let Some((_, known)) = self.expectations.iter().find(|(known, _)| *known == request) {
            return Ok(known.clone());
        }
        let reference = self.simulate_for_grading(&request);
        if !reference.has_run() {
            return Err(refusal_in(&reference));
        }
        let expectation =
            Rc::new(Expectation::new(launch, title_of(&reference), parameters_of(&reference), &reference));
        if reference.contents().iter().map(|own| own.after.len()).sum::<usize>() <= MOST_KEPT_BYTES {
            self.expectations.truncate(KEPT_EXPECTATIONS - 1);
            self.expectations.push_front((request, expectation.clone()));
        }
        Ok(expectation)
    }
}

fn parameters_of(reference: &Report) -> Vec<ExpectedParameter> {
    let needs_bytes = reference.language != Language::OpenCl && reference.sequence.is_none();
    let bytes = |argument: &Argument| match argument {
        Argument::Value(bytes) if needs_bytes => Some(bytes.clone()),
        Argument::Buffer(bytes) if needs_bytes => Some(bytes.to_vec()),
        _ => None,
    };
    let all = reference.parameters.iter().zip(&reference.specs).enumerate();
    all.filter(|(_, (parameter, _))| !parameter.is_implicit)
        .map(|(place, (parameter, spec))| {
            ExpectedParameter::new(parameter, spec, reference.arguments.get(place).and_then(bytes))
        })
        .collect()
}

fn title_of(reference: &Report) -> String {
    if let Some(sequence) = &reference.sequence {
        let elements =
            sequence.buffers.first().map_or(0, |first| first.after.len() as u32 / first.parameter.element_bytes);
        return counted(elements, "element")
            + &if sequence.rounds > 1 { format!(" for {} rounds", sequence.rounds) } else { String::new() };
    }
    reference.range.as_ref().map_or_else(String::new, |range| {
        let [global, local] = [range.wanted, range.group].map(|sizes| shape(&sizes[..range.dim()]));
        let offset = if range.offset[0] > 0 { format!(" from {}", range.offset[0]) } else { String::new() };
        format!("{global} in {}s of {local}{offset}", reference.language.terms().group)
    })
}
