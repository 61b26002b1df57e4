//! Drafts an exercise from a kernel, for its teacher to reword.

use ndrange_cost::Figure;
use ndrange_course::{Builtin, Course};
use ndrange_experiment::{Experiment, KernelText};
use ndrange_findings::Profile;
use ndrange_protocol::{Ask, Report, buffers_of, results_of};
use ndrange_text::{capitalised, counted, joined};

use crate::draft_launches::launches_like;
use crate::launch_fields::launch_fields;
use crate::starter::with_body;
use crate::trial::Trial;
use crate::writing::{field, free_name, run_of};

/// Each figure that gets a budget, with what is said to an answer that exceeds it.
const BUDGETS: [(&str, &str); 2] = [
    ("(globalLoads + globalStores + globalAtomics) / items", "each item makes too many global accesses"),
    (
        "(globalLoadSectors + globalStoreSectors) / (globalLoadRequests + globalStoreRequests)",
        "each request touches too many sectors",
    ),
];
/// A budget is so many times what the reference needs, to leave room for answers that are written another way.
const ALLOWANCE: f64 = 2.0;
/// An answer's floats must agree with the reference's in about so many digits.
const AGREEING_DIGITS: i32 = 4;

/// The course's text, with an exercise at its end. The error is a sentence for the teacher.
pub async fn with_exercise(
    course: &Course,
    experiment: &Experiment,
    builtins: &[Builtin],
    engine: &impl Ask,
) -> Result<String, String> {
    let typed = run_of(experiment);
    let source = KernelText::of(experiment).unpacked().map_err(|problem| problem.message)?;
    let original = Trial::of(typed.clone(), &source, engine).await?;
    let report = &original.report;
    let kernel = match &report.kernel {
        Some(kernel) if report.has_run() => kernel.clone(),
        _ => return Err(format!("An exercise needs a kernel that runs. {}", report.verdict.reasons())),
    };
    let reference = report.wrapper.clone().unwrap_or(source);
    let starter = with_body(&reference, &kernel, "Your code goes here.").unwrap_or(reference.clone());
    let task = task_field(report, &kernel);
    let hints = hint_fields(report, &reference, &starter, builtins);
    let starter = without_unused_kernels(starter, report, &kernel);

    let launches = launches_like(original, &typed, &reference, engine).await;
    let mut profiles = Vec::new();
    for trial in launches.all() {
        if let Ok(profile) = engine.count(&trial.launch).await {
            profiles.push(profile);
        }
    }
    let fields = [
        field("name", &free_name(&kernel, |name| course.exercise(name).is_some())),
        field("title", &capitalised(&kernel.replace('_', " "))),
        task,
        hints,
        launch_fields(&launches),
        tolerance_field(&launches.shown[0].report),
        budget_fields(&profiles),
        field("starter", &starter),
        field("reference", &reference),
    ];
    Ok(format!("{}\n\n{}", course.text.trim_end(), fields.concat()))
}

/// A kernel that is never launched is often another solution, so it loses its body too.
fn without_unused_kernels(mut starter: String, report: &Report, kernel: &str) -> String {
    for name in &report.kernels {
        let is_launched = match &report.sequence {
            Some(sequence) => sequence.kernels.contains(name),
            None => name == kernel,
        };
        if !is_launched && let Some(shorter) = with_body(&starter, name, "This exercise does not use it.") {
            starter = shorter;
        }
    }
    starter
}

fn task_field(report: &Report, kernel: &str) -> String {
    let mut outputs = Vec::new();
    let mut inputs = Vec::new();
    for buffer in buffers_of(report) {
        let names = if buffer.has_changed { &mut outputs } else { &mut inputs };
        names.push(format!("`{}`", buffer.name));
    }
    let outputs = outputs.join(" and ");
    let mut task = format!("Write the body of `{kernel}`, so that it leaves the expected values in {outputs}.");
    if !inputs.is_empty() {
        task += &format!(" It may read {}.", inputs.join(" and "));
    }
    field("task", &task)
}

/// They say what can be said of the reference without giving it away.
fn hint_fields(report: &Report, reference: &str, starter: &str, builtins: &[Builtin]) -> String {
    let work_item = report.language.terms().work_item;
    let first = format!("Pick one element of the result, and ask which {work_item} should write it.");

    // The starter has a comment of one line where the reference has its body.
    let body_lines = (reference.lines().count() + 1).saturating_sub(starter.lines().count()).max(1);
    let mut second = format!("One solution has {}", counted(body_lines as u32, "line"));
    let mut called = Vec::new();
    for builtin in builtins {
        let call = format!("{}(", builtin.name);
        if reference.matches(&call).count() > starter.matches(&call).count() {
            called.push(format!("`{}`", builtin.name));
        }
    }
    if !called.is_empty() {
        second += &format!(", and calls {}", joined(called, ", "));
    }
    second.push('.');
    field("hint", &first) + &field("hint", &second)
}

/// A tolerance is a share of the expected value, or of 1 if that is more. So tiny results need a smaller one.
fn tolerance_field(report: &Report) -> String {
    // The largest magnitude in each buffer of floats that the reference writes.
    let mut magnitudes = Vec::new();
    for buffer in results_of(report) {
        if buffer.has_changed
            && buffer.after.scalar.is_float()
            && let Some(summary) = buffer.after.summary()
        {
            magnitudes.push(summary.least.to_f64().abs().max(summary.most.to_f64().abs()));
        }
    }
    let Some(smallest) = magnitudes.into_iter().filter(|&magnitude| magnitude > 0.0).reduce(f64::min) else {
        return String::new();
    };
    let exponent = smallest.min(1.0).log10().ceil() as i32 - AGREEING_DIGITS;
    field("tolerance", &format!("1e{exponent}"))
}

fn budget_fields(profiles: &[Box<Profile>]) -> String {
    let mut fields = String::new();
    for (name, words) in BUDGETS {
        if let Some(figure) = Figure::named(name)
            && let Some(most) = profiles.iter().filter_map(|profile| figure.of(profile)).reduce(f64::max)
        {
            fields += &field("budget", &format!("{name} <= {} | {words}", (most * ALLOWANCE).ceil()));
        }
    }
    fields
}
