//! The part of a course that the cursor is in, as students will read it.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_course::{Activity, Chapter, Choice, Course, Exercise, LessonStep};
use ndrange_experiment::Experiment;
use ndrange_protocol::{Ask, Expectation};
use ndrange_text::joined;
use ndrange_trace::Provenance;

use crate::ui::browser::timing::sleep;
use crate::ui::code::{BufferPicture, Drawing};
use crate::ui::state::{Shared, store};
use crate::ui::widgets::{Button, Listing, Mark, Markdown};

/// A burst of keystrokes is run once.
const PAUSE_MS: u64 = 300;

#[component]
pub fn Preview(
    course: Memo<Shared<Course>>,
    line: RwSignal<u32>,
    #[prop(into)] on_try: Callback<Experiment>,
) -> impl IntoView {
    let activity = Memo::new(move |_| course.read().part_at(line.get() as usize).map(|(_, activity)| activity));
    let part = move || (activity.get(), course.get());
    let exercise = Memo::new(move |_| match part() {
        (Some(Activity::Exercise(index)), course) => Some(course.exercises[index].clone()),
        _ => None,
    });
    let body = move || match part() {
        (Some(Activity::Step(place)), course) => view! { <StepPreview step=course.step(place).clone() /> }.into_any(),
        (Some(Activity::Exercise(index)), course) => {
            view! { <ExercisePreview exercise=course.exercises[index].clone() /> }.into_any()
        }
        (None, course) => view! { <Outline course /> }.into_any(),
    };
    let try_it = move || {
        if let (Some(activity), course) = part() {
            on_try.run(course.experiment_for(activity));
        }
    };
    view! {
        <div class="preview-pane" tabindex="0" role="region" aria-label="Preview">
            <div class="toolbar">
                <span class="faint">"Preview of the part at the cursor"</span>
                <Show when=move || activity.get().is_some()>
                    <Button class="link last" on_press=try_it>"Try it as a student"</Button>
                </Show>
            </div>
            {body}
            <ExpectedPicture exercise />
        </div>
    }
}

#[component]
fn Outline(course: Shared<Course>) -> impl IntoView {
    let chapter = |Chapter { title, units }: &Chapter| {
        view! {
            <p>
                <b>{title.clone()}</b>
                <span class="line">{joined(units.iter().map(|unit| &unit.title), " · ")}</span>
            </p>
        }
    };
    let advice = "To add an exercise, open a kernel in Code and choose “Make this an exercise” from the menu ⋯. \
        “Make this a lesson step” is beside it. A line such as `unit: lesson groups, exercise guard` reuses ours.";
    view! {
        <h3>{course.title.clone()}</h3>
        <p><Markdown text=&course.about /></p>
        {course.chapters.iter().map(chapter).collect_view()}
        <p class="hint"><Markdown text=advice /></p>
    }
}

#[component]
fn StepPreview(step: LessonStep) -> impl IntoView {
    let choice = |Choice { value, rebuttal }: Choice| {
        let (class, sign) = if rebuttal.is_some() { ("wrong", "✗ ") } else { ("local", "✓ ") };
        view! { <p><b class=class>{sign} {value}</b> " " <Markdown text=rebuttal.unwrap_or_default() /></p> }
    };
    view! {
        <h3>{step.title}</h3>
        <p><Markdown text=step.text /></p>
        <p class="strong"><Markdown text=step.ask /></p>
        {step.choices.into_iter().map(choice).collect_view()}
        <p><Markdown text=step.explain /></p>
    }
}

#[component]
fn ExercisePreview(exercise: Exercise) -> impl IntoView {
    let Exercise { title, task, hints, starter, rubric, marking_launches, points, .. } = exercise;
    let launches = rubric.launches;
    let hint = |(number, text): (u32, String)| {
        view! { <p class="hint"><b>{format!("Hint {number}. ")}</b> <Markdown text /></p> }
    };
    let shown = launches.len() - marking_launches;
    let facts = format!("Launches: {shown} for students, and {marking_launches} for marking only. Points: {points}.");
    view! {
        <h3>{title}</h3>
        <p><Markdown text=task /></p>
        {(1..).zip(hints).map(hint).collect_view()}
        <Listing label="Starter" text=starter.trim_end().to_owned() />
        <p class="faint">"Students see all of this starter, with its comments. " {facts}</p>
    }
}

/// What the reference gives on the first launch.
#[component]
fn ExpectedPicture(exercise: Memo<Option<Exercise>>) -> impl IntoView {
    let workers = store().workers;
    let picture = RwSignal::new(None::<Shared<Drawing>>);
    let reference_run = Memo::new(move |_| {
        let exercise = exercise.read();
        let rubric = &exercise.as_ref()?.rubric;
        Some((rubric.launches[0].clone(), rubric.reference.clone()))
    });
    Effect::new(move || {
        let asked = reference_run.get();
        let exercise = exercise.get_untracked();
        picture.set(None);
        spawn_local(async move {
            sleep(PAUSE_MS).await;
            let is_wanted = || reference_run.try_get_untracked().as_ref() == Some(&asked);
            let Some(mut exercise) = exercise else { return };
            if !is_wanted() {
                return;
            }
            exercise.rubric.launches.truncate(1);
            let packed = workers.quick.expect(&exercise.rubric).await.unwrap_or_default();
            if is_wanted() {
                let launch = &exercise.rubric.launches[0];
                picture.set(packed.first().and_then(|packed| drawing(&Expectation::unpacked(packed, launch).ok()?)));
            }
        });
    });
    view! {
        <Show when=move || picture.read().is_some()>
            <p class="strong">"Expected on the first launch " <Mark provenance=Provenance::Modelled /></p>
            <BufferPicture
                drawing=Memo::new(move |_| picture.get())
                label="Expected output"
                caption=vec!["The expected output, modelled".into()]
            />
        </Show>
    }
}

fn drawing(expectation: &Expectation) -> Option<Shared<Drawing>> {
    let buffer = expectation.buffers.get(expectation.leading)?;
    let values = buffer.values()?;
    Some(Shared::new(
        Drawing::new("", &values, values.summary(), buffer.columns).in_layout(buffer.layout, values.summary()),
    ))
}
