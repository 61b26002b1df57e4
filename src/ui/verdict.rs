//! What happened, in a sentence; or why nothing ran, with the fixes.

use leptos::prelude::*;
use ndrange_lab_core::experiment::{NotOnGpu, Problem, Status, Verdict};
use ndrange_lab_core::explain::summary;
use ndrange_launch::{Ids, Plan};
use ndrange_text::grouped;
use ndrange_trace::Truth;

use super::lab::Lab;
use super::widgets::{block, button, live, mark, paragraph, phrase, span, suggestions, text};

/// Where the IDs come from.
#[derive(Clone, PartialEq)]
enum Evidence {
    NotRun,
    Computed(NotOnGpu),
    Recording { done: u32, total: u32 },
    Recorded { agreed: u32, total: u32, first_wrong: Option<Ids> },
}

#[derive(Clone, PartialEq)]
enum Summary {
    Starting,
    Refused(Status),
    Valid(Box<Plan>, Evidence),
}

/// `None` during a quick run, which would only make the words flicker.
fn summary(lab: Lab) -> Option<Summary> {
    let Some(Verdict { status, plan, job, .. }) = lab.verdict.get() else { return Some(Summary::Starting) };
    let Some(plan) = plan else { return Some(Summary::Refused(status)) };
    let evidence = match job.map(|job| job.range.item_count()) {
        None => Evidence::NotRun,
        Some(total) if !lab.fresh.get() => Evidence::Recording { done: lab.progress.get()?, total },
        Some(total) => match lab.with_finished(|finished| Some(finished.not_on_gpu.clone()))? {
            Some(reason) => Evidence::Computed(reason),
            None => lab.trace.with(|trace| {
                let recording = trace.as_ref()?.recording.as_ref()?;
                Some(Evidence::Recorded {
                    agreed: recording.agreed,
                    total,
                    first_wrong: recording.disagreeing.first().copied(),
                })
            })?,
        },
    };
    Some(Summary::Valid(Box::new(plan), evidence))
}

pub fn headline(lab: Lab) -> AnyView {
    let summary =
        Memo::new(move |last: Option<&Summary>| summary(lab).or_else(|| last.cloned()).unwrap_or(Summary::Starting));
    let words = live(move || {
        let mut remarks = Vec::new();
        let sentence = match summary.get() {
            Summary::Starting => text("Looking for a GPU…"),
            Summary::Refused(Status::Invalid) => text("OpenCL refuses this launch."),
            Summary::Refused(_) => text("This cannot be read yet."),
            Summary::Valid(plan, evidence) => {
                let verb = match evidence {
                    Evidence::Recorded { .. } => "ran",
                    Evidence::Recording { .. } => "are running",
                    Evidence::NotRun | Evidence::Computed(_) => "would run",
                };
                remarks.extend((plan.item_count() > 0).then(|| evidence_line(lab, &plan, evidence)));
                remarks.extend(summary::remarks(&plan).into_iter().map(|remark| paragraph("", vec![phrase(remark)])));
                phrase(summary::headline(&plan, verb))
            }
        };
        Some(vec![paragraph("headline", vec![sentence]), block("remarks", remarks)].into_any())
    });
    view! { <div class="summary" role="status">{words}</div> }.into_any()
}

fn evidence_line(lab: Lab, plan: &Plan, evidence: Evidence) -> AnyView {
    let mut class = "evidence";
    let mut content = match evidence {
        Evidence::NotRun => vec![mark(Truth::Computed), text(" Judged and counted, but not run.")],
        Evidence::Computed(reason) => {
            let cause = format!(" {} These IDs come from OpenCL's formulas. ", reason.problem().message);
            vec![mark(Truth::Computed), span("strong", " Not run on a GPU."), text(cause)]
        }
        Evidence::Recording { done, total } => {
            vec![text(format!("Running… {} of {}", grouped(done), grouped(total)))]
        }
        Evidence::Recorded { agreed, total, first_wrong } => {
            let tally = format!(" {} of {} records agree with OpenCL's formulas. ", grouped(agreed), grouped(total));
            let action = match first_wrong {
                None => button("link", "Run again", move || lab.rerun()),
                Some(position) => {
                    class = "evidence wrong";
                    button("link", "Show the first that does not", move || lab.select(position))
                }
            };
            vec![mark(Truth::Recorded), text(tally), action]
        }
    };
    if plan.driver_chose() {
        let choice = format!(" {}'s local size for NULL.", plan.launch().driver.name());
        content.push(view! { <span class="aside">{mark(Truth::Modelled)} {choice}</span> }.into_any());
    }
    paragraph(class, content)
}

/// Lies over the last picture.
pub fn problems(lab: Lab) -> AnyView {
    let card = live(move || {
        let verdict = lab.verdict.get().filter(|verdict| !verdict.problems.is_empty())?;
        let problem = |Problem { code, message, line }| {
            let message = line.map_or_else(String::new, |line| format!("Line {line}: ")) + &message;
            let code = code.number().map(|number| span("error-code", format!("−{} {}", -number, code.name())));
            paragraph("problem", code.into_iter().chain([text(message)]).collect())
        };
        let mut content: Vec<_> = verdict.problems.into_iter().map(problem).collect();
        if verdict.status == Status::Unreadable {
            content.push(block("fixes", vec![button("", "Start again", move || lab.replace(Default::default()))]));
        } else if verdict.status == Status::Stopped {
            content.push(block("fixes", vec![button("", "Run again", move || lab.rerun())]));
        } else {
            content.push(block("fixes", vec![suggestions(lab, "fix", verdict.fixes)]));
        }
        if lab.selected.get().is_some() {
            content.push(paragraph("faint", vec![text("The faded picture is stale: it shows an earlier launch.")]));
        }
        Some(block(if verdict.status == Status::Unsupported { "problems mild" } else { "problems" }, content))
    });
    view! { <div class="overlay" role="alert">{card}</div> }.into_any()
}
