//! Holds an answer against what the reference gave. It runs on the simulator with every check, so that a lucky race fails.

use ndrange_compiler::ir::WorkItemQuery;
use ndrange_findings::{Focus, Verb};
use ndrange_lab_core::content::{Budget, Exercise, Reason};
use ndrange_lab_core::cost::{cost_model, short};
use ndrange_lab_core::experiment::{Experiment, Language};
use ndrange_lab_core::output::{Expectation, ExpectedBuffer, ExpectedParameter};
use ndrange_lab_core::protocol::{Contents, Failure, Given, Grade, Report, Request, Spec};
use ndrange_text::joined;
use ndrange_values::Scalar;

use crate::comparison::first_difference;
use crate::engine::Engine;
use crate::expecting::{checked, refusal_in};
use crate::guessing::Uses;
use crate::host::NoGpu;

impl Engine {
    /// One grade for each of the exercise's launches. The source decides the language.
    pub fn grade(&mut self, exercise: &Exercise, source: &str) -> Vec<Grade> {
        let language = Language::of_source(source);
        let Some(exercise) = exercise.in_language(language) else {
            let failure = Some(Failure::new(
                Reason::Refused,
                format!("This exercise cannot be answered in {}.", language.name()),
            ));
            return vec![Grade { link: exercise.launches[0].link(), title: language.name().into(), failure }];
        };
        let grade = |(place, launch): (usize, &Experiment)| match self.expectation(exercise, place) {
            Ok(expected) => {
                let launch = expected.spelled_out(launch);
                let failure = self.failure_on(&launch, exercise, &expected, source);
                Grade { link: launch.link(), title: expected.title.clone(), failure }
            }
            Err(failure) => {
                Grade { link: launch.link(), title: format!("launch {}", place + 1), failure: Some(failure) }
            }
        };
        exercise.launches.iter().enumerate().map(grade).collect()
    }

    fn failure_on(
        &mut self,
        launch: &Experiment,
        exercise: &Exercise,
        expected: &Expectation,
        source: &str,
    ) -> Option<Failure> {
        let mut attempt = checked(launch, source, exercise.needs_local_memory);
        if exercise.language != Language::OpenCl && !launch.is_sequence() {
            attempt.launch.arguments = Ok(Some(expected.parameters.iter().map(given).collect()));
        }
        let failure = judge(&self.simulate_for_grading(&attempt), expected, exercise.tolerance).or_else(|| {
            let message =
                exercise.language.terms().say("The numbers are right, but the task is to go through local memory.");
            (exercise.needs_local_memory && !self.reads_local_memory(&attempt))
                .then(|| Failure::new(Reason::NoLocalMemory, message))
        });
        failure
            .or_else(|| self.missing_call(exercise, &attempt))
            .or_else(|| self.broken_budget(exercise, launch, &attempt))
    }

    fn missing_call(&mut self, exercise: &Exercise, attempt: &Request) -> Option<Failure> {
        let build = self.build(&attempt.source);
        let queries = Uses::of(build.program().ok()?, build.kernel(attempt.launch.kernel.as_deref()).ok()?).queries;
        let is_called = |name: &str| {
            let is_linear = name == "get_local_id" && queries.contains(&WorkItemQuery::LocalLinearId);
            queries.iter().any(|query| query.function().0 == name) || (is_linear && exercise.language == Language::Wgsl)
        };
        let missing = match (exercise.needs_calls.iter().find(|name| !is_called(name))?.as_str(), exercise.language) {
            ("get_group_id", Language::Cuda) => "blockIdx",
            ("get_group_id", Language::Wgsl) => "workgroup_id",
            ("get_local_id", Language::Cuda) => "threadIdx",
            ("get_local_id", Language::Wgsl) => "local_invocation_id",
            (name, _) => name,
        };
        Some(Failure::new(
            Reason::MissingCall,
            format!("The numbers are right, but the task is to work them out with {missing}."),
        ))
    }

    fn broken_budget(&mut self, exercise: &Exercise, launch: &Experiment, attempt: &Request) -> Option<Failure> {
        if exercise.budgets.is_empty() {
            return None;
        }
        let profile = match cost_model(launch).and_then(|model| self.profile(attempt, model, true)) {
            Ok(profile) => profile,
            Err(cause) => return Some(Failure::new(Reason::Refused, cause)),
        };
        exercise.budgets.iter().find_map(|Budget { figure, most, words }| {
            let (spent, words) =
                (figure.of(&profile).filter(|spent| spent > most)?, exercise.language.terms().say(words));
            Some(Failure::new(
                Reason::OverBudget,
                format!("The numbers are right, but {words}: {}, where the budget is {}.", short(spent), short(*most)),
            ))
        })
    }

    fn reads_local_memory(&mut self, request: &Request) -> bool {
        let first = self.inspect(request, &Focus::default(), &NoGpu).unwrap_or_default();
        first.by_item.iter().any(|visit| first.regions[visit.region].is_local && visit.verb != Verb::Writes)
    }
}

/// An answer may size its local memory as it likes.
fn given(ExpectedParameter { spec, bytes, .. }: &ExpectedParameter) -> Given {
    match bytes {
        Some(_) => Given::Spec(Spec { bytes: bytes.clone(), ..Spec::default() }),
        None if spec.local_bytes.is_some() => Given::Guess,
        None => Given::Spec(spec.clone()),
    }
}

fn has_parameters_of(answer: &Report, expected: &Expectation) -> bool {
    let (own, right) = (answer.parameters.iter().filter(|own| !own.is_implicit), expected.parameters.iter());
    // A student who comes from CUDA or WGSL may well write an unsigned type for a count, which changes no result.
    let kind = |scalar: Scalar| (scalar.is_float(), scalar.size());
    match answer.language {
        Language::OpenCl => own.map(|own| &own.declared).eq(right.map(|right| &right.declared)),
        _ => own.map(|own| kind(own.shown_as())).eq(right.map(|right| kind(right.scalar))),
    }
}

fn judge(answer: &Report, expected: &Expectation, tolerance: f64) -> Option<Failure> {
    if answer.kernel.is_some() && !has_parameters_of(answer, expected) {
        let types = joined(expected.parameters.iter().map(|parameter| &parameter.declared), ", ");
        return Some(Failure::new(Reason::Signature, format!("Keep the kernel's parameters as they were: {types}.")));
    }
    let wrong =
        answer.contents().iter().zip(&expected.buffers).find_map(|(own, right)| wrong_value(own, right, tolerance));
    if let Some(finding) = answer.run.findings.first() {
        return Some(Failure {
            reason: Reason::Finding(finding.fault.category()),
            message: answer.headers.say(&format!("Line {}: {}", finding.line, answer.explain(0))),
            line: Some(finding.line),
            element: wrong.and_then(|wrong| wrong.element),
            item: finding.items.first().copied(),
        });
    }
    if answer.has_run() { wrong } else { Some(refusal_in(answer)) }
}

fn wrong_value(own: &Contents, expected: &ExpectedBuffer, tolerance: f64) -> Option<Failure> {
    let (name, after, right) = (own.name, own.after.to_vec(), expected.bytes_for(own));
    if after.len() != right.len() && !own.parameter.is_implicit {
        return Some(Failure::new(Reason::Signature, format!("Keep the type of {name} as it was.")));
    }
    let scalar = own.before.image().map_or(own.parameter.shown_as(), |shape| shape.format.scalar);
    let (index, [own, right]) = first_difference(scalar, &after, &right, tolerance)?;
    let message = format!("{name}[{index}] is {own}, and should be {right}.");
    Some(Failure { element: Some((name.into(), index)), ..Failure::new(Reason::WrongValue, message) })
}
