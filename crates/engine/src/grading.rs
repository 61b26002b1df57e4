//! Holds an answer against what the reference gave. It runs on the simulator with every check, so that a lucky race fails.

use ndrange_compiler::ir::WorkItemQuery;
use ndrange_cost::{cost_model, short};
use ndrange_experiment::{Experiment, Language, Spec};
use ndrange_findings::{Focus, Verb};
use ndrange_protocol::{
    Budget, Contents, Expectation, ExpectedBuffer, ExpectedParameter, Failure, Given, Grade, Reason, Report, Request,
    Rubric,
};
use ndrange_text::joined;
use ndrange_values::Scalar;

use crate::comparison::first_difference;
use crate::engine::Engine;
use crate::environment::NoGpu;
use crate::expecting::{checked, refusal_in};
use crate::guessing::Uses;

impl Engine {
    /// One grade for each of the rubric's launches.
    pub fn grade(&mut self, rubric: &Rubric, source: &str) -> Vec<Grade> {
        let language = Language::of_source(source);
        if language != rubric.language {
            let failure = Some(Failure::new(
                Reason::Refused,
                format!("This exercise cannot be answered in {}.", language.name()),
            ));
            return vec![Grade { link: rubric.launches[0].link(), title: language.name().into(), failure }];
        }
        let grade = |(place, launch): (usize, &Experiment)| match self.expectation(rubric, place) {
            Ok(expected) => {
                let launch = expected.spelled_out(launch);
                let failure = self.failure_on(&launch, rubric, &expected, source);
                Grade { link: launch.link(), title: expected.title.clone(), failure }
            }
            Err(failure) => {
                Grade { link: launch.link(), title: format!("launch {}", place + 1), failure: Some(failure) }
            }
        };
        rubric.launches.iter().enumerate().map(grade).collect()
    }

    fn failure_on(
        &mut self,
        launch: &Experiment,
        rubric: &Rubric,
        expected: &Expectation,
        source: &str,
    ) -> Option<Failure> {
        let mut attempt = checked(launch, source, rubric.needs_local_memory);
        if rubric.language != Language::OpenCl && !launch.is_sequence() {
            attempt.launch.arguments = Ok(Some(expected.parameters.iter().map(given).collect()));
        }
        let failure = judge(&self.simulate_for_grading(&attempt), expected, rubric.tolerance).or_else(|| {
            let message = format!(
                "The numbers are right, but the task is to go through {}.",
                rubric.language.terms().local_memory
            );
            (rubric.needs_local_memory && !self.reads_local_memory(&attempt))
                .then(|| Failure::new(Reason::NoLocalMemory, message))
        });
        failure.or_else(|| self.missing_call(rubric, &attempt)).or_else(|| self.broken_budget(rubric, launch, &attempt))
    }

    fn missing_call(&mut self, rubric: &Rubric, attempt: &Request) -> Option<Failure> {
        let build = self.build(&attempt.source);
        let queries = Uses::of(build.program().ok()?, build.kernel(attempt.launch.kernel.as_deref()).ok()?).queries;
        let is_called = |name: &str| {
            let is_linear = name == "get_local_id" && queries.contains(&WorkItemQuery::LocalLinearId);
            queries.iter().any(|query| query.function().0 == name) || (is_linear && rubric.language == Language::Wgsl)
        };
        let missing = match (rubric.needs_calls.iter().find(|name| !is_called(name))?.as_str(), rubric.language) {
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

    fn broken_budget(&mut self, rubric: &Rubric, launch: &Experiment, attempt: &Request) -> Option<Failure> {
        if rubric.budgets.is_empty() {
            return None;
        }
        let profile = match cost_model(launch).and_then(|model| self.profile(attempt, model, true)) {
            Ok(profile) => profile,
            Err(cause) => return Some(Failure::new(Reason::Refused, cause)),
        };
        for (place, Budget { figure, most, words }) in rubric.budgets.iter().enumerate() {
            if let Some(spent) = figure.of(&profile)
                && spent > *most
            {
                let cause = format!(
                    "The numbers are right, but {words}: {}, where the budget is {}.",
                    short(spent),
                    short(*most)
                );
                return Some(Failure { budget: Some(place), ..Failure::new(Reason::OverBudget, cause) });
            }
        }
        None
    }

    fn reads_local_memory(&mut self, request: &Request) -> bool {
        let first = self.inspect(request, &Focus::default(), &NoGpu).unwrap_or_default();
        first.by_item.iter().any(|visit| first.regions[visit.region].is_local && visit.verb != Verb::Writes)
    }
}

/// An answer may size its local memory as it likes.
fn given(ExpectedParameter { spec, bytes, .. }: &ExpectedParameter) -> Given {
    match (bytes, spec) {
        (Some(bytes), _) => Given::Spec(Spec::Bytes(bytes.clone())),
        (None, Spec::Local(_)) => Given::Guess,
        (None, _) => Given::Spec(spec.clone()),
    }
}

fn has_parameters_of(answer: &Report, expected: &Expectation) -> bool {
    let own = answer.parameters.iter().filter(|own| !own.is_implicit);
    let right = expected.parameters.iter();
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
            cause: answer.explain(0),
            line: Some(answer.headers.name(finding.line)),
            budget: None,
            element: wrong.and_then(|wrong| wrong.element),
            item: finding.items.first().copied(),
        });
    }
    if answer.has_run() { wrong } else { Some(refusal_in(answer)) }
}

fn wrong_value(own: &Contents, expected: &ExpectedBuffer, tolerance: f64) -> Option<Failure> {
    let name = own.name;
    let after = own.after.to_vec();
    let right = expected.bytes_for(own);
    if after.len() != right.len() && !own.parameter.is_implicit {
        return Some(Failure::new(Reason::Signature, format!("Keep the type of {name} as it was.")));
    }
    let scalar = own.before.image().map_or(own.parameter.shown_as(), |shape| shape.format.scalar);
    let (index, [own, right]) = first_difference(scalar, &after, &right, tolerance)?;
    let message = format!("{name}[{index}] is {own}, and should be {right}.");
    Some(Failure { element: Some((name.into(), index)), ..Failure::new(Reason::WrongValue, message) })
}
