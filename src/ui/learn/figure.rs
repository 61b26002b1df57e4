//! A step's figure, under the few controls that the step needs.

use leptos::prelude::*;
use ndrange_cost::baseline_of;
use ndrange_course::{Course, LessonStep, Place, Probe, Show as Figure};
use ndrange_experiment::{Key, View};
use ndrange_launch::Device;

use super::outcome::is_changed;
use super::question::Question;
use crate::ui::code::{Arguments, Counts, Editor, LaunchTabs, Results, Tab, Timings};
use crate::ui::explore::{DimChoice, Grid, Headline, LaunchOccupancy, Problems, Selection, WaveModelFigure};
use crate::ui::hardware::{Chart, StudyCard};
use crate::ui::state::{Store, store};
use crate::ui::widgets::{Button, Fold, Listing, SizeField};

#[component]
pub fn StepFigure(course: &'static Course, place: Place, hides_answer: Signal<bool>) -> impl IntoView {
    let run = store().run;
    let step = course.step(place);
    let is_hidden = move || hides_answer.get();
    let has_kernel = step.setup.contains_key(&Key::Source);
    let (tab, buffer) = match &step.probe {
        Probe::Element { buffer, .. } => (Tab::Output, buffer.as_str()),
        _ => (Tab::Bugs, ""),
    };
    let question = move || view! { <Question step /> };
    let figure = match step.show {
        Figure::ComputeUnits => view! { <WaveModelFigure is_question=hides_answer /> }.into_any(),
        Figure::Study(study) => {
            let card = move || view! { <StudyCard study /> };
            view! { <Show when=is_hidden fallback=card><Chart study report=None /></Show> }.into_any()
        }
        Figure::Occupancy => view! { <div class="panel"><LaunchOccupancy is_question=hides_answer /></div> }.into_any(),
        Figure::Counts => view! {
            <Editor hides_answer />
            <Show when=move || !is_hidden() fallback=question>
                <Problems />
                <div class="panel cost"><Counts /></div>
            </Show>
        }
        .into_any(),
        Figure::Timed(goal) => view! {
            <Editor hides_answer />
            <Show when=move || !is_hidden() fallback=move || view! { <BaselinePreview step /> }>
                <Problems />
                <div class="panel cost"><Timings only=goal /></div>
            </Show>
        }
        .into_any(),
        Figure::Grid if has_kernel => view! {
            <Editor hides_answer />
            <Show when=move || !is_hidden() fallback=question><Results tab=RwSignal::new(tab) buffer /></Show>
        }
        .into_any(),
        Figure::Grid if !step.is_about_groups() => view! {
            <Show when=move || !is_hidden() fallback=question><Grid /></Show>
        }
        .into_any(),
        Figure::Grid => view! {
            <Show when=move || !is_hidden() fallback=question><Headline /> <Grid /> <Selection /></Show>
        }
        .into_any(),
    };
    view! {
        <section
            class="card stage"
            class:with-kernel=has_kernel
            class:stale=move || !is_hidden() && run.looks_stale()
            aria-label="Figure"
        >
            {(!matches!(step.show, Figure::Study(_))).then(|| view! { <StepControls course place hides_answer /> })}
            {step.code.clone().map(|text| view! { <Listing label="Code" text /> })}
            {figure}
            <Show when=is_hidden>
                <p class="prompt">"Choose an answer, and it runs."</p>
            </Show>
        </section>
    }
}

/// What the step's kernel is to be timed against.
#[component]
fn BaselinePreview(step: &'static LessonStep) -> impl IntoView {
    let experiment = untrack(|| store().current.experiment.get());
    let Some(Ok(baseline)) = baseline_of(&experiment) else { return view! { <Question step /> }.into_any() };
    let has_other_source = baseline.get(Key::Source) != experiment.get(Key::Source);
    let caption = if has_other_source {
        "The baseline is this kernel:".into()
    } else {
        format!("The baseline is the same kernel, with a local size of {}.", baseline.get(Key::Local))
    };
    view! {
        <div class="panel cost">
            <p class="strong">{caption}</p>
            {has_other_source.then(|| view! {
                <Listing label="The baseline's source" text=baseline.get(Key::Source).to_string() />
            })}
        </div>
    }
    .into_any()
}

#[component]
fn StepControls(course: &'static Course, place: Place, hides_answer: Signal<bool>) -> impl IntoView {
    let Store { current, navigation, .. } = *store();
    let step = course.step(place);
    let has_kernel = step.setup.contains_key(&Key::Source);
    let extent = course.experiment_at(place).extent_key();
    // A field must not show the answer, nor a term that the reader has not met.
    let hides_global = move || hides_answer.get() && (step.probe == Probe::GlobalSize || step.draws_loop);

    let device = move || {
        let device = current.settings()?.device;
        matches!(device, Device::Gtx1650Ti | Device::H100)
            .then(|| view! { <span class="mark modelled">{format!("a model of the {}", device.name())}</span> })
    };
    let (open_text, view) = if has_kernel { ("Open in Code", View::Code) } else { ("Open in Explore", View::Explore) };
    let open_outside = move || navigation.open(current.experiment.get().without_lesson().in_view(view));
    view! {
        <div class="sizes">
            <LaunchTabs />
            <Show when=move || !hides_global()><SizeField setting=extent /></Show>
            <Show when=move || step.is_about_groups() || is_changed(current, course, place)>
                <SizeField setting=Key::Local />
            </Show>
            {step.setup.contains_key(&Key::Dim).then(|| view! { <DimChoice /> })}
            <span class="last">{device}</span>
            <Show when=move || is_changed(current, course, place)>
                <Button class="link" on_press=move || navigation.open(course.experiment_at(place))>
                    "Reset this step"
                </Button>
            </Show>
            <Show when=move || !hides_answer.get()>
                <Button class="link away" on_press=open_outside>{open_text}</Button>
            </Show>
            {has_kernel.then(|| view! { <Fold label="Arguments"><Arguments /></Fold> })}
        </div>
    }
}
