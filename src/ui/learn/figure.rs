//! A step's figure, under the few controls that the step needs.

use leptos::prelude::*;
use ndrange_course::{Course, LessonStep, Place, Probe, Show as Figure};
use ndrange_experiment::{Key, View};
use ndrange_figures::explain::Phrase;
use ndrange_figures::sketch::items_sharing_x;
use ndrange_launch::Device;
use ndrange_text::shape;
use ndrange_trace::Provenance;

use super::outcome::is_changed;
use super::question::{Question, TimingQuestion};
use super::run_figure::{Drawn, RunFigure, keep_drawn};
use crate::ui::code::{Arguments, Editor, LaunchTabs, Timings};
use crate::ui::explore::{DimChoice, Grid, Headline, LaunchOccupancy, Problems, Selection, WaveModelFigure};
use crate::ui::hardware::{Chart, StudyCard};
use crate::ui::state::{Store, store};
use crate::ui::widgets::{Button, Fold, Listing, RefusedLaunch, SizeField, SketchFigure, Words};

#[component]
pub fn StepFigure(course: &'static Course, place: Place, hides_answer: Signal<bool>) -> impl IntoView {
    let Store { run, costs, .. } = *store();
    let step = course.step(place);
    let is_hidden = move || hides_answer.get();
    let has_kernel = step.setup.contains_key(&Key::Source);
    let drawn = keep_drawn(step);
    let shows_run = RwSignal::new(false);
    let figure = match step.show {
        Figure::ComputeUnits => view! { <WaveModelFigure is_question=hides_answer /> }.into_any(),
        Figure::Study(study) => {
            let card = move || view! { <StudyCard study /> };
            view! { <Show when=is_hidden fallback=card><Chart study report=None /></Show> }.into_any()
        }
        Figure::Occupancy => view! { <div class="panel"><LaunchOccupancy is_question=hides_answer /></div> }.into_any(),
        Figure::Timed(goal) => {
            // The question is about the whole kernel, and not about any one of its lines.
            Effect::new(move || costs.only_sites.set(Some(Vec::new())));
            view! {
                <Editor hides_answer />
                <Show when=move || !is_hidden() fallback=move || view! { <TimingQuestion goal /> }>
                    <Problems />
                    <div class="panel cost"><Timings only=goal /></div>
                </Show>
            }
            .into_any()
        }
        _ if has_kernel => view! { <Editor hides_answer /> <RunFigure step drawn hides_answer shows_run /> }.into_any(),
        _ => view! {
            <Show when=is_hidden fallback=move || view! { <LaunchAnswer step /> }><Question step /></Show>
        }
        .into_any(),
    };
    on_cleanup(move || costs.only_sites.set(None));
    let run_switch = move || {
        let text = move || if shows_run.get() { "Show the figure" } else { "Show the run" };
        let on_press = move || shows_run.update(|shows_run| *shows_run = !*shows_run);
        let is_offered = !is_hidden() && matches!(drawn.get(), Drawn::Sketches(_));
        is_offered.then(|| view! { <Button class="link" on_press>{text}</Button> })
    };
    // A question that is drawn from the sizes alone is never stale, and grey would tell that its launch is refused.
    let shows_a_result = move || !is_hidden() || matches!(drawn.get(), Drawn::Sketches(_));
    view! {
        <section
            class="card stage"
            class:with-kernel=has_kernel
            class:stale=move || shows_a_result() && run.looks_stale()
            aria-label="Figure"
        >
            {(!matches!(step.show, Figure::Study(_)))
                .then(|| view! { <StepControls course place hides_answer>{run_switch}</StepControls> })}
            {step.code.clone().map(|text| view! { <Listing label="Code" text /> })}
            {figure}
            <Show when=is_hidden>
                <p class="prompt">"Choose an answer, and it runs."</p>
            </Show>
        </section>
    }
}

/// The launch as it ran. One that did not run has no grid, since the last one would be of another launch.
#[component]
fn LaunchAnswer(step: &'static LessonStep) -> impl IntoView {
    let Store { current, run, .. } = *store();
    let has_job = Memo::new(move |_| run.verdict.read().as_ref().is_none_or(|verdict| verdict.job.is_some()));
    let sharing_x = move |x: Option<u64>| {
        let plan = run.plan()?;
        let sketch = items_sharing_x(&plan, x.unwrap_or(plan.launch().offset[0]), current.terms());
        Some(view! { <SketchFigure sketch label="The answer" provenance=Some(Provenance::Computed) /> })
    };
    // What the question asks for, where the headline and the arithmetic leave it out.
    let asked = move || {
        let words = match run.plan()? {
            plan if step.probe == Probe::Groups && plan.dim() > 1 => {
                format!("Along the axes, that is «group:{} groups».", shape(&plan.groups()[..plan.dim()]))
            }
            _ => {
                let value = run.with_selection(|trace, position| step.probe.function_value(trace, position))?;
                format!("In the selected item, «code:{}» gives {value}.", step.probe.name())
            }
        };
        Some(view! { <Words phrase=Phrase::new(words) /> })
    };
    move || {
        if !has_job.get() {
            return view! { <RefusedLaunch /> <Problems /> }.into_any();
        }
        if let Probe::ItemsPerX(x) = step.probe {
            return (move || sharing_x(x)).into_any();
        }
        let is_about_groups = step.is_about_groups();
        view! {
            {is_about_groups.then(|| view! { <Headline /> })}
            <p class="asked">{asked}</p>
            <Grid />
            {is_about_groups.then(|| view! { <Selection /> })}
        }
        .into_any()
    }
}

#[component]
fn StepControls(
    course: &'static Course,
    place: Place,
    hides_answer: Signal<bool>,
    children: Children,
) -> impl IntoView {
    let Store { current, navigation, .. } = *store();
    let step = course.step(place);
    let has_kernel = step.setup.contains_key(&Key::Source);
    let extent = course.experiment_at(place).extent_key();
    // A field must not show the answer, nor a term that the reader has not met.
    let hides_extent = move || hides_answer.get() && step.is_given_away_by(extent);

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
            <Show when=move || !hides_extent()><SizeField setting=extent /></Show>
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
            {children()}
            <Show when=move || !hides_answer.get()>
                <Button class="link away" on_press=open_outside>{open_text}</Button>
            </Show>
            {has_kernel.then(|| view! { <Fold label="Arguments"><Arguments /></Fold> })}
        </div>
    }
}
