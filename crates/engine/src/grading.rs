//! Runs an answer beside the reference, on the simulator and with every check, so that a lucky race fails.

use ndrange_compiler::ir::WorkItemQuery;
use ndrange_lab_core::content::{Budget, Exercise, Reason};
use ndrange_lab_core::cost::{cost_model, short};
use ndrange_lab_core::experiment::{Check, Experiment, Key, Language};
use ndrange_lab_core::protocol::{Contents, Failure, Given, Grade, Observers, Parameter, Report, Request, Spec};
use ndrange_text::{counted, joined, shape};
use ndrange_trace::{Argument, Focus, Verb};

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
    /// One grade for each of the exercise's launches. The source decides the language.
    pub fn grade(&mut self, exercise: &Exercise, source: &str) -> Vec<Grade> {
        let language = Language::of_source(source);
        let Some(exercise) = exercise.in_language(language) else {
            let failure =
                Some(failure(Reason::Refused, format!("This exercise cannot be answered in {}.", language.name())));
            return vec![Grade { link: exercise.launches[0].link(), title: language.name().into(), failure }];
        };
        exercise.launches.iter().map(|launch| self.grade_launch(exercise, launch.clone(), source)).collect()
    }

    fn grade_launch(&mut self, exercise: &Exercise, mut launch: Experiment, source: &str) -> Grade {
        let budgets = Budgets::default().with_group_steps(GROUP_STEPS);
        let reference = self.simulate(&request(&launch, &exercise.reference, false), budgets);
        // Guesses go by the parameters' names, which an answer may change. A sequence spells out its arguments.
        let listed = reference.parameters.iter().filter(|parameter| !parameter.is_implicit).count();
        if !launch.is_sequence() {
            launch.set(
                Key::Args,
                serde_json::to_string(&reference.specs[..listed.min(reference.specs.len())]).unwrap_or_default(),
            );
        }
        let mut attempt = request(&launch, source, exercise.needs_local_memory);
        if exercise.language != Language::OpenCl && !launch.is_sequence() {
            attempt.launch.arguments = Ok(Some(reference.arguments.iter().take(listed).map(as_bytes).collect()));
        }
        let say = |sentence| exercise.language.terms().say(sentence);
        let failure = judge(&self.simulate(&attempt, budgets), &reference, exercise.tolerance).or_else(|| {
            let message = say("The numbers are right, but the task is to go through local memory.");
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
            let (spent, words) =
                (figure.of(&profile).filter(|spent| spent > most)?, exercise.language.terms().say(words));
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

fn listed(report: &Report) -> impl Iterator<Item = &Parameter> {
    report.parameters.iter().filter(|parameter| !parameter.is_implicit)
}

/// In this form it suits a signed type and an unsigned one alike.
fn as_bytes(argument: &Argument) -> Given {
    match argument {
        Argument::Value(bytes) => Given::Spec(Spec { bytes: Some(bytes.clone()), ..Spec::default() }),
        Argument::Buffer(bytes) => Given::Spec(Spec { bytes: Some(bytes.to_vec()), ..Spec::default() }),
        Argument::Image(..) => Given::Held(Spec::default(), argument.clone()),
        Argument::Local(_) => Given::Guess,
    }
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
        reference.language.terms().say(&format!("{global} in groups of {local}{offset}"))
    })
}

fn judge(answer: &Report, reference: &Report, tolerance: f64) -> Option<Failure> {
    let types = |report: &Report| joined(listed(report).map(|parameter| &parameter.declared), ", ");
    // A student who comes from CUDA or WGSL may well write an unsigned type for a count, which changes no result.
    let kinds =
        |report: &Report| Vec::from_iter(listed(report).map(|own| (own.shown_as().is_float(), own.shown_as().size())));
    let are_alike = if answer.language == Language::OpenCl {
        types(answer) == types(reference)
    } else {
        kinds(answer) == kinds(reference)
    };
    if answer.kernel.is_some() && !are_alike {
        return Some(failure(
            Reason::Signature,
            format!("Keep the kernel's parameters as they were: {}.", types(reference)),
        ));
    }
    let wrong = first_wrong_value(answer, reference, tolerance);
    if let Some(finding) = answer.run.findings.first() {
        return Some(Failure {
            reason: Reason::Finding(finding.fault.category()),
            message: format!("Line {}: {}", finding.line, answer.explain(0)),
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
    answer.contents().into_iter().zip(reference.contents()).find_map(
        |(Contents { name, parameter, after, .. }, right)| {
            let (index, [own, right]) = first_difference(parameter.shown_as(), after, right.after, tolerance)?;
            let message = format!("{name}[{index}] is {own}, and should be {right}.");
            Some(Failure { element: Some((name.into(), index)), ..failure(Reason::WrongValue, message) })
        },
    )
}
