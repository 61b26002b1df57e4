//! Draws what a step's question gives, where that needs no simulation.

use leptos::prelude::*;
use ndrange_cost::{Goal, baseline_of};
use ndrange_course::LessonStep;
use ndrange_experiment::Key;
use ndrange_figures::sketch::{sweep_question, timing_question};

use crate::ui::state::{Store, store};
use crate::ui::widgets::{Listing, SketchFigure};

pub const QUESTION: &str = "The question";

#[component]
pub fn Question(step: &'static LessonStep) -> impl IntoView {
    let Store { current, run, .. } = *store();
    move || {
        let sketch = step.question(&current.experiment.get(), run.plan().as_ref(), run.limits()?)?;
        Some(view! { <SketchFigure sketch label=QUESTION provenance=None /> })
    }
}

/// The lines of the baseline that the kernel has otherwise, with their numbers. `None` unless both are equally long.
fn differing_lines(kernel: &str, baseline: &str) -> Option<String> {
    let mut listing = String::new();
    for (number, (in_kernel, line)) in (1..).zip(kernel.lines().zip(baseline.lines())) {
        if in_kernel != line {
            listing += &format!("{number} {line}\n");
        }
    }
    (kernel.lines().count() == baseline.lines().count()).then_some(listing)
}

/// What the step's kernel is to be timed against.
#[component]
pub fn TimingQuestion(goal: Goal) -> impl IntoView {
    let Store { current, run, .. } = *store();
    move || {
        let experiment = current.experiment.get();
        let source = experiment.get(Key::Source);
        let mut listing = None;
        let sketch = match baseline_of(&experiment) {
            _ if goal == Goal::Sweep => sweep_question(current.settings()?.launch.axes(), &run.limits()?),
            Some(Ok(baseline)) if baseline.get(Key::Source) == source => timing_question(format!(
                "The baseline is the same kernel, with a local size of «local:{}».",
                baseline.get(Key::Local)
            )),
            Some(Ok(baseline)) => {
                let whole = baseline.get(Key::Source);
                listing = Some(match differing_lines(source, whole) {
                    Some(lines) => ("The baseline differs only in this:", lines),
                    None => ("The baseline is this kernel:", whole.into()),
                });
                timing_question(String::new())
            }
            _ => timing_question(String::new()),
        };
        let listing = listing.map(|(caption, text)| {
            view! { <p class="strong of-baseline">{caption}</p> <Listing label="The baseline's source" text /> }
        });
        Some(view! { {listing} <SketchFigure sketch label=QUESTION provenance=None /> })
    }
}
