//! Drafts an exercise from a kernel, for its teacher to reword.

use ndrange_cost::Figure;
use ndrange_experiment::{KernelText, Key, Parameter};
use ndrange_findings::CostModel;
use ndrange_protocol::{Drafting, Likeness, Report, buffers_of, results_of};
use ndrange_text::{capitalised, counted, field, joined};

use super::launch_fields::launch_fields;
use super::launches::DraftLaunches;
use super::starter::with_body;
use super::trial::Trial;
use crate::engine::Engine;
use crate::guessing::Uses;

/// It rewards both coalescing and reuse, and does not care how an answer shares the work among its items.
const BUDGETED_FIGURE: &str = "globalBytesMoved / items";
/// A budget is so many times what the reference needs, to leave room for answers that are written another way.
/// The model has no cache, so an item that takes four neighbours one by one moves four times the bytes.
const ALLOWANCE: f64 = 4.0;
/// An answer's floats must agree with the reference's in about so many digits.
const AGREEING_DIGITS: i32 = 4;

impl Engine {
    /// The kernel's name, and all fields of the exercise but its own name. The error is a sentence for the teacher.
    pub fn draft(
        &mut self,
        Drafting { experiment, builtins, has_budget }: &Drafting,
    ) -> Result<(String, String), String> {
        let mut typed = experiment.run_keys().with_keys_of(experiment, &[Key::HostArgs]);
        let source = KernelText::of(experiment).unpacked().map_err(|problem| problem.message)?;
        typed.set(Key::Source, &*source);
        let original = Trial::of(typed.clone(), self.budgets, self);
        let report = &original.report;
        let kernel = match &report.kernel {
            Some(kernel) if report.has_run() => kernel.clone(),
            _ => return Err(format!("An exercise needs a kernel that runs. {}", report.verdict.reasons())),
        };
        let reference = report.wrapper.clone().unwrap_or(source);
        let starter = with_body(&reference, &kernel, "Your code goes here.").unwrap_or(reference.clone());
        let mut task = task_for(report, &kernel);
        let hints = hint_fields(report, &reference, &starter, builtins);
        let starter = without_unused_kernels(starter, report, &kernel);

        let launches = self.launches_like(original, &typed);
        let group_of = |trial: &Trial| trial.report.range.as_ref().map(|range| range.group);
        if launches.all().any(|trial| group_of(trial) != group_of(&launches.shown[0])) {
            task += &format!(
                " It is launched in {}s of more than one size.",
                launches.shown[0].report.language.terms().group
            );
        }
        let fields = [
            field("title", &capitalised(&kernel.replace('_', " "))),
            field("task", &task),
            hints,
            launch_fields(&launches),
            self.compare_fields(&launches.shown[0]),
            tolerance_field(&launches.shown[0].report),
            if *has_budget { self.budget_field(&launches).unwrap_or_default() } else { String::new() },
            field("starter", &starter),
            field("reference", &reference),
        ];
        Ok((kernel, fields.concat()))
    }

    /// Where an atomic hands out the places in a list, any order is right.
    fn compare_fields(&mut self, trial: &Trial) -> String {
        let counters = self.atomic_targets(trial);
        let request = trial.request();
        let build = self.build(&request.source);
        let (Ok(program), Ok(kernel)) = (build.program(), build.kernel(request.launch.kernel.as_deref())) else {
            return String::new();
        };
        let parameters = Vec::from_iter(trial.report.parameters.iter().take(u64::BITS as usize));
        let mut fields = String::new();
        for (list, usage) in parameters.iter().zip(Uses::of(program, kernel).parameters) {
            let is_placed_by = |(index, other): (usize, &&Parameter)| {
                usage.addressed_by.data & 1 << index != 0 && counters.contains(&other.name)
            };
            if usage.is_written && !trial.launch.is_sequence() && parameters.iter().enumerate().any(is_placed_by) {
                fields += &field("compare", &format!("{} {}", list.name, Likeness::AnyOrder.words()));
            }
        }
        fields
    }

    fn budget_field(&mut self, launches: &DraftLaunches) -> Option<String> {
        let figure = Figure::named(BUDGETED_FIGURE)?;
        let mut most = 0.0_f64;
        for trial in launches.all() {
            most = most.max(figure.of(&self.profile(&trial.request(), CostModel::default(), false).ok()?)?);
        }
        let most = (most * ALLOWANCE).ceil();
        Some(field("budget", &format!("{BUDGETED_FIGURE} <= {most} | too many global bytes move for each item")))
    }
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

fn task_for(report: &Report, kernel: &str) -> String {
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
    task
}

/// They say what can be said of the reference without giving it away.
fn hint_fields(report: &Report, reference: &str, starter: &str, builtins: &[String]) -> String {
    let work_item = report.language.terms().work_item;
    let first = format!("Pick one element of the result, and ask which {work_item} should write it.");

    // The starter has a comment of one line where the reference has its body.
    let body_lines = (reference.lines().count() + 1).saturating_sub(starter.lines().count()).max(1);
    let mut second = format!("One solution has {}", counted(body_lines as u32, "line"));
    let mut called = Vec::new();
    for builtin in builtins {
        let call = format!("{builtin}(");
        if reference.matches(&call).count() > starter.matches(&call).count() {
            called.push(format!("`{builtin}`"));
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
