//! What happened, in a sentence; or why nothing ran, with the fixes.

use leptos::prelude::*;

use super::lab::Lab;
use super::widgets::{block, button, live, mark, paragraph, phrase, span, suggestions, text};
use crate::experiment::{NotOnGpu, Problem, Status};
use crate::explain::summary;
use crate::text::{counted, grouped};
use crate::trace::Truth;

pub fn headline(lab: Lab) -> AnyView {
    let sentence = live(move || {
        let (status, plan) = match lab.verdict.get() {
            Some(verdict) => (verdict.status, verdict.plan),
            None => return Some(paragraph("headline", vec![text("Looking for a GPU…")])),
        };
        let Some(plan) = plan else {
            let refusal =
                if status == Status::Invalid { "OpenCL refuses this launch." } else { "This cannot be read yet." };
            return Some(paragraph("headline", vec![text(refusal)]));
        };
        let on_gpu = status == Status::Ran && not_on_gpu(lab).is_none();
        let verb = match (on_gpu, lab.fresh.get()) {
            (true, true) => "ran",
            (true, false) => "run",
            (false, _) => "would run",
        };
        Some(paragraph("headline", vec![phrase(summary::headline(&plan, verb))]))
    });
    let remarks = move || {
        let remarks = lab.verdict.read().as_ref().and_then(|verdict| verdict.plan.as_ref().map(summary::remarks));
        remarks.into_iter().flatten().map(|remark| paragraph("", vec![phrase(remark)])).collect_view()
    };
    view! {
        <div class="summary" role="status">
            {sentence}
            <div class="remarks">{live(move || evidence(lab))} {remarks}</div>
        </div>
    }
    .into_any()
}

fn not_on_gpu(lab: Lab) -> Option<NotOnGpu> {
    match lab.fresh.get() {
        true => lab.finished.get()?.not_on_gpu,
        false => lab.request.get()?.job.not_on_gpu,
    }
}

/// Where the IDs come from, and how many passed the check.
fn evidence(lab: Lab) -> Option<AnyView> {
    let verdict = lab.verdict.get()?;
    let Some(job) = verdict.job else {
        return verdict
            .plan
            .map(|_| paragraph("evidence", vec![mark(Truth::Computed), text(" Judged and counted, but not run.")]));
    };
    let total = job.range.item_count();
    if let Some(reason) = not_on_gpu(lab) {
        let cause = format!(" {} These IDs come from OpenCL's formulas.", reason.problem().message);
        return Some(paragraph(
            "evidence",
            vec![mark(Truth::Computed), span("strong", " Not run on a GPU."), text(cause)],
        ));
    }
    if !lab.fresh.get() {
        let progress = format!("Recording… {} of {}", grouped(lab.progress.get()), grouped(total));
        return Some(paragraph("evidence", vec![text(progress)]));
    }
    let (agreed, first_wrong) = lab.trace.with(|trace| {
        let recording = trace.as_ref()?.recording.as_ref()?;
        Some((recording.agreed, recording.disagreeing.first().copied()))
    })?;
    let tally = format!(" {} of {} records agree with OpenCL's formulas. ", grouped(agreed), grouped(total));
    let mut content = vec![mark(Truth::Recorded), text(tally)];
    content.push(match first_wrong {
        None => button("link", "Run again", move || lab.rerun()),
        Some(position) => {
            let label = format!("Show the first of {} that did not", counted(total - agreed, "item"));
            button("link", label, move || lab.select(position))
        }
    });
    (total > 0).then(|| paragraph(if agreed == total { "evidence" } else { "evidence wrong" }, content))
}

/// Lies over the last picture.
pub fn problems(lab: Lab) -> AnyView {
    let card = live(move || {
        let verdict = lab.verdict.get().filter(|verdict| !verdict.problems.is_empty())?;
        let problem = |Problem { code, number, message }| {
            let code = number.map(|number: i32| span("error-code", format!("−{} {code}", -number)));
            paragraph("problem", code.into_iter().chain([text(message)]).collect())
        };
        let mut content: Vec<_> = verdict.problems.into_iter().map(problem).collect();
        if verdict.status == Status::Unreadable {
            content.push(block("fixes", vec![button("", "Start again", move || lab.replace(Default::default()))]));
        } else {
            content.push(block("fixes", vec![suggestions(lab, "fix", verdict.fixes)]));
        }
        if lab.trace.read().is_some() {
            content.push(paragraph("faint", vec![text("The faded picture is stale: it shows an earlier launch.")]));
        }
        Some(block(if verdict.status == Status::Unsupported { "problems mild" } else { "problems" }, content))
    });
    view! { <div class="overlay" role="alert">{card}</div> }.into_any()
}
