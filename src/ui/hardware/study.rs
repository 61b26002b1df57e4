//! A timed experiment: its button, progress, chart and conclusion.

use leptos::prelude::*;
use ndrange_experiment::Key;
use ndrange_measure::{Measurement, Study};
use ndrange_text::counted;
use ndrange_trace::Provenance;

use super::chart::Chart;
use crate::ui::state::{Store, store};
use crate::ui::widgets::{Button, Mark, SettingField, SettingSelect};

#[component]
pub fn StudyCard(study: Study) -> impl IntoView {
    let Store { connection, studies, .. } = *store();
    let (title, question) = match study {
        Study::Waves => ("Waves", "How many groups run at once? The time jumps whenever one more group has to wait."),
        Study::Lanes => ("Lanes", "How wide is a subgroup, and what do idle lanes cost?"),
        Study::Uneven => (
            "Sizes that do not divide",
            "If groups do not fit the size evenly, is it faster to let the driver choose, to round up, or to launch \
             twice?",
        ),
    };
    let is_running = move || studies.running.get() == Some(study);
    let has_gpu = move || connection.trouble().is_none();
    let is_outdated = move || studies.is_outdated(study) && !is_running();
    let action = move || {
        let is_outdated = is_outdated();
        if is_running() {
            "Cancel"
        } else if is_outdated {
            "Measure again"
        } else {
            "Measure"
        }
    };
    let on_press = move || if is_running() { studies.cancel() } else { studies.start(study) };
    let report = Memo::new(move |_| studies.report(study));
    let progress = move || (report.read().as_ref().map_or(0.0, |report| report.progress * 100.0) as u32).to_string();
    let trouble = move || {
        let outdated = is_outdated().then(|| "The settings have changed since the last measurement.".into());
        let is_retrying = is_running() && report.read().as_ref().is_some_and(|report| report.is_retry);
        let retrying = is_retrying.then(|| "That showed nothing clearly. Measuring again, with longer samples…".into());
        studies.state(study).trouble.or(outdated).or(retrying)
    };
    let stored = move || report.get()?.source.map(|source| format!("A stored run, not your GPU: {source}"));
    view! {
        <section class="study" aria-label=title>
            <div class="toolbar">
                <h4>{title}</h4>
                <Show when=is_running>
                    <progress aria-label="Progress" max="100" value=progress />
                </Show>
                <Show when=has_gpu>
                    <Button class="primary last" on_press>{action}</Button>
                </Show>
            </div>
            <p class="faint">{question}</p>
            <Show when=move || study == Study::Uneven && has_gpu()>
                <UnevenSettings />
            </Show>
            <p class="stored">{stored}</p>
            {move || view! { <Chart study report=report.get() /> }}
            <div class="words" role="status">
                <p class="strong">{trouble}</p>
                {move || report.get().filter(Measurement::is_finished).map(|report| view! { <Conclusion report /> })}
            </div>
        </section>
    }
}

#[component]
fn UnevenSettings() -> impl IntoView {
    let studies = store().studies;
    let echo = move || {
        let (class, text) = match studies.uneven_setup() {
            Ok(setup) => ("faint", counted(setup.items, "item")),
            Err(cause) => ("wrong", cause),
        };
        view! { <span class=class>{text}</span> }
    };
    view! {
        <div class="toolbar">
            <SettingField setting=Key::UnevenSize label="Size" placeholder="your own" />
            <SettingSelect setting=Key::UnevenKernel label="Kernel" options=&[("light", "Light"), ("heavy", "Heavy")] />
            {echo}
        </div>
    }
}

#[component]
fn Conclusion(report: Measurement) -> impl IntoView {
    let mut sentences = report.conclusion().into_iter();
    let finding = sentences.next();
    let rest = String::from_iter(sentences.map(|next| format!(" {next}")));
    view! {
        <p role="note" aria-label="Conclusion"><b>{finding}</b> {rest}</p>
        <p class="faint method">{report.method()} " " <Mark provenance=Provenance::Recorded /></p>
    }
}
