//! Grades an answer on each launch of a rubric: first its results, and then the way that it comes by them.

use ndrange_compiler::ir::WorkItemQuery;
use ndrange_cost::{cost_model, short};
use ndrange_experiment::{Experiment, Key, Language, Spec};
use ndrange_findings::{Focus, Verb};
use ndrange_protocol::{Budget, Expectation, ExpectedParameter, Failure, Given, Grade, Reason, Request, Rubric};
use ndrange_text::grouped;

use super::results::wrong_result;
use super::simulation::{checked_request, may_change_signedness};
use crate::engine::Engine;
use crate::environment::NoGpu;
use crate::guessing::Uses;
use crate::memory_limits::VariableBytes;

const MOST_LOCAL_BYTES: u64 = 64 << 10;
const FLOAT_LITERALS: &str = "-cl-single-precision-constant";

impl Engine {
    /// One grade for each of the rubric's launches.
    pub fn grade(&mut self, rubric: &Rubric, source: &str) -> Vec<Grade> {
        let language = Language::of_source(source);
        if language != rubric.language {
            let cause = format!(
                "This exercise cannot be answered in {}. Write it in {}.",
                language.name(),
                rubric.language.name()
            );
            let failure = Some(Failure::new(Reason::Refused, cause));
            return vec![Grade { link: rubric.launches[0].link(), title: language.name().into(), failure }];
        }
        (0..rubric.launches.len()).map(|index| self.grade_launch(rubric, index, source)).collect()
    }

    pub(crate) fn grade_launch(&mut self, rubric: &Rubric, index: usize, source: &str) -> Grade {
        let launch = &rubric.launches[index];
        match self.expectation(rubric, index) {
            Ok(expected) => {
                let mut launch = expected.spelled_out(launch);
                if let Some(kernel) = self.namesake_of_reference(&launch, &expected, source) {
                    launch.set(Key::Kernel, kernel);
                }
                let mut failure = self.failure_on(&launch, rubric, &expected, source);
                // The stored results may be those of float literals. An answer that gives them with doubles is right too.
                if failure.is_some() && rubric.language == Language::OpenCl && !expected.has_double_literals {
                    let mut with_floats = launch.clone();
                    with_floats.set(Key::Options, format!("{} {FLOAT_LITERALS}", launch.get(Key::Options)));
                    let failure_with_floats = self.failure_on(&with_floats, rubric, &expected, source);
                    if failure_with_floats != failure && (failure_with_floats.is_none() || !source.contains("double")) {
                        launch = with_floats;
                        failure = failure_with_floats;
                    }
                }
                Grade { link: launch.link(), title: expected.title.clone(), failure }
            }
            Err(failure) => {
                Grade { link: launch.link(), title: format!("launch {}", index + 1), failure: Some(*failure) }
            }
        }
    }

    /// The answer's kernel that has the reference's name, if an attempt or a helper stands before it.
    fn namesake_of_reference(&mut self, launch: &Experiment, expected: &Expectation, source: &str) -> Option<String> {
        let wanted = expected.kernel.clone().filter(|_| !launch.gives(Key::Kernel))?;
        let names = self.build(&checked_request(launch, source, false).source).kernel_names();
        names.iter().skip(1).any(|name| *name == wanted).then_some(wanted)
    }

    fn failure_on(
        &mut self,
        launch: &Experiment,
        rubric: &Rubric,
        expected: &Expectation,
        source: &str,
    ) -> Option<Failure> {
        let mut answer = checked_request(launch, source, rubric.needs_local_memory);
        if may_change_signedness(rubric.language) && !launch.is_sequence() {
            answer.launch.arguments = Ok(Some(expected.parameters.iter().map(argument_for).collect()));
        }
        let report = self.simulate_for_grading(&answer);
        wrong_result(&report, expected, rubric)
            .or_else(|| self.too_much_local_memory(&answer))
            .or_else(|| self.missing_local_memory(rubric, &answer))
            .or_else(|| self.missing_call(rubric, &answer))
            .or_else(|| self.broken_budget(rubric, launch, &answer))
    }

    /// A run takes any amount on an OpenCL device that is not named, since that may be a CPU. An answer is for a GPU.
    fn too_much_local_memory(&mut self, answer: &Request) -> Option<Failure> {
        let build = self.build(&answer.source);
        let bytes = VariableBytes::of(build.program().ok()?, build.kernel(answer.launch.kernel.as_deref()).ok()?).local;
        let flaw = format!("it takes {} bytes of local memory, and GPUs give a group 64 KiB at most", grouped(bytes));
        (bytes > MOST_LOCAL_BYTES).then(|| despite_right_numbers(Reason::Refused, &flaw))
    }

    /// It goes by what the first work-item reads.
    fn missing_local_memory(&mut self, rubric: &Rubric, answer: &Request) -> Option<Failure> {
        if !rubric.needs_local_memory {
            return None;
        }
        let first = self.inspect(answer, &Focus::default(), &NoGpu).unwrap_or_default();
        if first.by_item.iter().any(|visit| first.regions[visit.region].is_local && visit.verb != Verb::Writes) {
            return None;
        }
        let local_memory = rubric.language.terms().local_memory;
        Some(despite_right_numbers(Reason::NoLocalMemory, &format!("the task is to go through {local_memory}")))
    }

    fn missing_call(&mut self, rubric: &Rubric, answer: &Request) -> Option<Failure> {
        let build = self.build(&answer.source);
        let program = build.program().ok()?;
        let kernel = build.kernel(answer.launch.kernel.as_deref()).ok()?;
        let queries = Uses::of(program, kernel).queries;
        let is_called = |function: &str| queries.iter().any(|&query| counts_as(query, function, rubric.language));
        let missing = rubric.needs_calls.iter().find(|function| !is_called(function))?;
        let name = name_in(rubric.language, missing);
        Some(despite_right_numbers(Reason::MissingCall, &format!("the task is to work them out with {name}")))
    }

    fn broken_budget(&mut self, rubric: &Rubric, launch: &Experiment, answer: &Request) -> Option<Failure> {
        if rubric.budgets.is_empty() {
            return None;
        }
        let profile = match cost_model(launch).and_then(|model| self.profile(answer, model, true)) {
            Ok(profile) => profile,
            Err(cause) => return Some(Failure::new(Reason::Refused, cause)),
        };
        for (index, Budget { figure, most, words, .. }) in rubric.budgets.iter().enumerate() {
            if let Some(spent) = figure.of(&profile)
                && spent > *most
            {
                let flaw = format!("{words}: {}, where the budget is {most}", told_from(spent, *most));
                return Some(Failure { budget: Some(index), ..despite_right_numbers(Reason::OverBudget, &flaw) });
            }
        }
        None
    }
}

fn despite_right_numbers(reason: Reason, flaw: &str) -> Failure {
    Failure::new(reason, format!("The numbers are right, but {flaw}."))
}

/// With as many digits as it takes to show that it is more than `most`.
fn told_from(spent: f64, most: f64) -> String {
    if short(spent) != short(most) {
        return short(spent);
    }
    let differs = |digits: &usize| format!("{spent:.digits$}") != format!("{most:.digits$}");
    let digits = (1..f64::DIGITS as usize).find(differs).unwrap_or(f64::DIGITS as usize);
    format!("{spent:.digits$}")
}

fn argument_for(expected: &ExpectedParameter) -> Given {
    match (&expected.bytes, &expected.spec) {
        (Some(bytes), _) => Given::Spec(Spec::Bytes(bytes.clone())),
        // An answer may size its local memory as it likes.
        (None, Spec::Local(_)) => Given::Guess,
        (None, spec) => Given::Spec(spec.clone()),
    }
}

/// Whether a query meets a rubric's demand for a work-item function, which it names as OpenCL does.
fn counts_as(query: WorkItemQuery, function: &str, language: Language) -> bool {
    match (language, query, function) {
        // `local_invocation_index` is as usual in WGSL as `local_invocation_id`.
        (Language::Wgsl, WorkItemQuery::LocalLinearId, "get_local_id") => true,
        _ => query.function().0 == function,
    }
}

/// What a language calls one of OpenCL's work-item functions.
fn name_in(language: Language, function: &str) -> &str {
    match (language, function) {
        (Language::Cuda, "get_group_id") => "blockIdx",
        (Language::Cuda, "get_local_id") => "threadIdx",
        (Language::Wgsl, "get_group_id") => "workgroup_id",
        (Language::Wgsl, "get_local_id") => "local_invocation_id",
        _ => function,
    }
}
