//! Runs an answer beside the reference, on the simulator and with every check, so that a lucky race fails.

use ndrange_lab_core::content::{Budget, Exercise, Reason};
use ndrange_lab_core::cost::{cost_model, short};
use ndrange_lab_core::experiment::{Check, Experiment, Key};
use ndrange_lab_core::protocol::{Failure, Grade, Observers, Report, Request};
use ndrange_text::{joined, shape};
use ndrange_trace::{Focus, Verb};

use crate::comparison::first_difference;
use crate::engine::Engine;
use crate::guessing::Uses;
use crate::host::{Budgets, NoGpu};

/// Far more than any right answer takes, and little enough to refuse an endless loop at once.
const GROUP_STEPS: u64 = 1_000_000;

fn failure(reason: Reason, message: impl Into<String>) -> Failure {
    Failure { reason, message: message.into(), element: None, item: None }
}

impl Engine {
    /// One grade for each of the exercise's launches.
    pub fn grade(&mut self, exercise: &Exercise, source: &str) -> Vec<Grade> {
        exercise.launches.iter().map(|launch| self.grade_launch(exercise, launch.clone(), source)).collect()
    }

    fn grade_launch(&mut self, exercise: &Exercise, mut launch: Experiment, source: &str) -> Grade {
        let budgets = Budgets::default().with_group_steps(GROUP_STEPS);
        let reference = self.simulate(&request(&launch, &exercise.reference, false), budgets);
        // Guesses go by the parameters' names, which an answer may change.
        launch.set(Key::Args, serde_json::to_string(&reference.specs).unwrap_or_default());

        let attempt = request(&launch, source, exercise.needs_local_memory);
        let failure = judge(&self.simulate(&attempt, budgets), &reference, exercise.tolerance).or_else(|| {
            let message = "The numbers are right, but the task is to go through local memory.";
            (exercise.needs_local_memory && !self.reads_local_memory(&attempt))
                .then(|| failure(Reason::NoLocalMemory, message))
        });
        let failure = failure
            .or_else(|| self.missing_call(exercise, &attempt))
            .or_else(|| self.broken_budget(exercise, &launch, &attempt));
        Grade { link: launch.link(), title: title_of(&reference), failure }
    }

    fn missing_call(&mut self, exercise: &Exercise, attempt: &Request) -> Option<Failure> {
        let build = self.build(&attempt.source);
        let queries = Uses::of(build.program().ok()?, build.kernel(None).ok()?).queries;
        let missing =
            exercise.needs_calls.iter().find(|name| queries.iter().all(|query| query.function().0 != *name))?;
        Some(failure(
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
            Err(cause) => return Some(failure(Reason::Refused, cause)),
        };
        exercise.budgets.iter().find_map(|Budget { figure, most, words }| {
            let spent = figure.of(&profile).filter(|spent| spent > most)?;
            Some(failure(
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

fn request(launch: &Experiment, source: &str, history: bool) -> Request {
    Request { observers: Observers { check: Check::Always, history }, ..Request::for_source(launch, source, None) }
}

fn title_of(reference: &Report) -> String {
    reference.range.as_ref().map_or_else(String::new, |range| {
        let [global, local] = [range.wanted, range.group].map(|sizes| shape(&sizes[..range.dim()]));
        let offset = if range.offset[0] > 0 { format!(" from {}", range.offset[0]) } else { String::new() };
        format!("{global} in groups of {local}{offset}")
    })
}

fn judge(answer: &Report, reference: &Report, tolerance: f64) -> Option<Failure> {
    let types = |report: &Report| joined(report.parameters.iter().map(|parameter| &parameter.declared), ", ");
    if answer.kernel.is_some() && types(answer) != types(reference) {
        return Some(failure(
            Reason::Signature,
            format!("Keep the kernel's parameters as they were: {}.", types(reference)),
        ));
    }
    let wrong = first_wrong_value(answer, reference, tolerance);
    if let Some(finding) = answer.run.findings.first() {
        return Some(Failure {
            reason: Reason::Finding(finding.fault.category()),
            message: format!(
                "Line {}: {}",
                finding.line,
                finding.message_in(answer.language.terms(), answer.range.as_ref()?.dim())
            ),
            element: wrong.and_then(|wrong| wrong.element),
            item: finding.items.first().copied(),
        });
    }
    if !answer.has_run() {
        return Some(failure(Reason::Refused, answer.verdict.reasons()));
    }
    wrong
}

fn first_wrong_value(answer: &Report, reference: &Report, tolerance: f64) -> Option<Failure> {
    answer.parameters.iter().zip(&answer.run.buffers).zip(&reference.run.buffers).find_map(
        |((parameter, own), right)| {
            let (index, [own, right]) = first_difference(parameter.scalar, own.as_ref()?, right.as_ref()?, tolerance)?;
            let message = format!("{}[{index}] is {own}, and should be {right}.", parameter.name);
            Some(Failure { element: Some((parameter.name.clone(), index)), ..failure(Reason::WrongValue, message) })
        },
    )
}
