//! A timed experiment's card: its button, progress, chart and conclusion.

use leptos::prelude::*;
use ndrange_lab_core::content::Show;
use ndrange_lab_core::experiment::Key;
use ndrange_measure::Study;
use ndrange_text::grouped;
use ndrange_trace::Truth;

use super::chart::chart;
use super::course::Course;
use super::widgets::{self, block, live, mark, paragraph, segmented_setting, span, text, text_setting};

pub fn fold(course: Course) -> AnyView {
    let show = Memo::new(move |_| course.show());
    // A card that a lesson has put on the stage is not shown twice.
    let card = |study| live(move || (show.get() != Show::Study(study)).then(|| card(course, study)));
    let cards = block("studies", Study::ALL.map(card).into());
    widgets::fold("measure", "Measure your GPU", "Three experiments, a few seconds each", vec![cards])
}

pub fn card(course: Course, study: Study) -> AnyView {
    let (lab, studies) = (course.lab, course.studies);
    let (title, question) = match study {
        Study::Waves => ("Waves", "How many groups run at once? The width of a step estimates the compute units."),
        Study::Lanes => ("Lanes", "How wide is a subgroup, and what do idle lanes cost?"),
        Study::Uneven => ("Sizes that do not divide", "Pass NULL, pad and guard, or launch twice?"),
    };
    let running = Memo::new(move |_| studies.running.get() == Some(study));
    let toggle = move |_| if running.get_untracked() { studies.cancel() } else { studies.start(study) };
    let report = Memo::new(move |_| studies.report(study));
    let options = (study == Study::Uneven).then(|| {
        let echo = live(move || {
            Some(match studies.uneven_setup() {
                Ok(setup) => span("faint", format!("{} items", grouped(setup.items))),
                Err(cause) => span("wrong", cause),
            })
        });
        let kernels = segmented_setting(lab, Key::UnevenKernel, "Kernel", vec![("light", "Light"), ("heavy", "Heavy")]);
        block("toolbar", vec![text_setting(lab, Key::UnevenSize, "Size", "your own"), kernels, echo])
    });
    let progress = live(move || {
        let share = report.get().map_or(0.0, |report| report.progress);
        running.get().then(|| {
            view! { <progress aria-label=title max="100" value=((share * 100.0) as u32).to_string() /> }.into_any()
        })
    });
    let words = live(move || {
        let mut words = Vec::new();
        words.extend(studies.outcome(study).trouble.map(|trouble| paragraph("strong", vec![text(trouble)])));
        if let Some(report) = report.get().filter(|report| report.is_finished()) {
            let mut sentences = report.conclusion().into_iter();
            let finding = span("strong", sentences.next().unwrap_or_default());
            words.push(paragraph(
                "conclusion",
                vec![finding, text(sentences.map(|next| format!(" {next}")).collect::<String>())],
            ));
            words.push(paragraph("faint", vec![mark(Truth::Recorded), text(format!(" {}", report.method()))]));
        }
        Some(words.into_any())
    });
    let stored = live(move || {
        let source = report.get()?.source?;
        Some(paragraph("banner", vec![span("strong", "A stored run, not your GPU: "), text(source)]))
    });
    view! {
        <section class="study" id=format!("study-{}", study.key()) aria-label=title>
            <div class="toolbar">
                <h3>{title}</h3>
                {progress}
                <button type="button" class="fix" hidden=move || lab.connection.trouble().is_some() on:click=toggle>
                    {move || if running.get() { "Cancel" } else { "Measure" }}
                </button>
            </div>
            {paragraph("faint", vec![text(question)])}
            {stored}
            <div hidden=move || lab.connection.trouble().is_some()>{options}</div>
            {live(move || Some(chart(study, report.get().as_ref())))}
            <div class="words" role="status">{words}</div>
        </section>
    }
    .into_any()
}
