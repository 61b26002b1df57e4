//! The whole path at a glance, and its ending.

use leptos::prelude::*;
use ndrange_course::{Activity, CardPicture, Chapter, Course, CoursePage, Term, Unit};
use ndrange_experiment::{Experiment, View};
use ndrange_text::{counted, joined};
use ndrange_trace::Provenance;

use super::card_picture::PictureOfCard;
use super::course_nav::ThirdPartyMark;
use super::other_courses::OtherCourses;
use crate::ui::state::{Store, store};
use crate::ui::widgets::{Link, Mark, Markdown, Table};

#[component]
pub fn Overview(course: &'static Course) -> impl IntoView {
    let Store { content, saved_progress, .. } = *store();
    let continue_link = move || {
        let path = course.path();
        let is_done = |activity: Activity| saved_progress.is_done(course, activity);
        let (text, to) = match path.iter().position(|&activity| !is_done(activity)) {
            Some(0) if !path.iter().copied().any(is_done) => {
                let kind = if matches!(path[0], Activity::Step(_)) { "lesson" } else { "exercise" };
                (format!("Start the first {kind}"), course.experiment_for(path[0]))
            }
            Some(next) => (format!("Continue: {}", course.title_of(path[next])), course.experiment_for(path[next])),
            None => ("You have done it all".into(), course.after(*path.last()?)),
        };
        Some(view! { <Link class="button primary" to>{text} " ›"</Link> })
    };
    let chapter = move |(number, chapter): (u32, &'static Chapter)| {
        // A teacher numbers their own chapters, or leaves them without a title.
        let title = if chapter.title.is_empty() { "To begin with" } else { &chapter.title };
        let heading = if course.is_built_in { format!("{number}. {title}") } else { title.into() };
        view! {
            <h3 class="chapter">{heading}</h3>
            <div class="unit-cards">
                {move || chapter.units.iter().map(|unit| view! { <UnitCard course unit /> }).collect_view()}
            </div>
        }
    };
    let term = |Term { opencl, cuda, webgpu, meaning }: &'static Term| {
        let cells = [cuda, webgpu, meaning].map(|text| view! { <td>{text.as_str()}</td> }).collect_view();
        view! { <tr><th scope="row">{opencl.as_str()}</th> {cells}</tr> }
    };
    let teachers_hint = course.is_teachers_copy().then_some(
        "This is the teacher's own copy, which holds the solutions. “Edit this course”, below, makes the copy for \
         students.",
    );
    view! {
        <div class="reading-page">
            <header class="opening">
                <div>
                    <ThirdPartyMark course />
                    <h2>{course.title.as_str()}</h2>
                    <p><Markdown text=&course.about /></p>
                    <p class="marks">
                        "Each result is "
                        <Mark provenance=Provenance::Recorded />
                        " on your GPU, "
                        <Mark provenance=Provenance::Computed />
                        " from the rules, or "
                        <Mark provenance=Provenance::Modelled /> " by a simulator."
                    </p>
                </div>
                <div class="toolbar"><HandInLink course /> {continue_link}</div>
            </header>
            <p class="hint">{teachers_hint}</p>
            {(1..).zip(&course.chapters).map(chapter).collect_view()}
            <OtherCourses course />
            <h3 class="chapter">"The same things in three vocabularies"</h3>
            <div class="card glossary">
                <Table label="Glossary" headings=["OpenCL", "CUDA", "WebGPU", "Meaning"]>
                    {content.glossary.iter().map(term).collect_view()}
                </Table>
            </div>
        </div>
    }
}

#[component]
fn HandInLink(course: &'static Course) -> impl IntoView {
    let is_offered = !course.is_built_in && !course.exercises.is_empty();
    is_offered.then(|| view! { <Link class="button" to=course.link_to(CoursePage::HandIn)>"Hand in"</Link> })
}

/// How many of some activities are of each kind.
#[derive(Default)]
struct Tally {
    steps: u32,
    exercises: u32,
}

fn tally(activities: impl Iterator<Item = Activity>) -> Tally {
    let mut tally = Tally::default();
    for activity in activities {
        match activity {
            Activity::Step(_) => tally.steps += 1,
            Activity::Exercise(_) => tally.exercises += 1,
        }
    }
    tally
}

#[component]
fn UnitCard(course: &'static Course, unit: &'static Unit) -> impl IntoView {
    let saved_progress = store().saved_progress;
    let first_undone = unit.activities.iter().find(|&&activity| !untrack(|| saved_progress.is_done(course, activity)));
    let resume = *first_undone.unwrap_or(&unit.activities[0]);
    let total = unit.activities.len();
    let progress =
        move || match unit.activities.iter().filter(|&&activity| saved_progress.is_done(course, activity)).count() {
            0 => String::new(),
            done if done == total => "✓ done".into(),
            done => format!("{done} of {total}"),
        };
    let change = move || {
        let is_outdated = unit.activities.iter().any(|&activity| saved_progress.is_outdated(course, activity));
        is_outdated.then_some("changed since you solved it")
    };
    let Tally { steps, exercises } = tally(unit.activities.iter().copied());
    let counts = [(steps, "step"), (exercises, "exercise")].into_iter().filter(|(count, _)| *count > 0);
    let size = joined(counts.map(|(count, noun)| counted(count, noun)), ", ");
    view! {
        <Link class="card unit-card" to=course.experiment_for(resume)>
            <PictureOfCard picture=unit.card_picture />
            <b>{unit.title.as_str()}</b>
            <span class="faint">{size} " " <span class="local">{progress}</span> " " <span class="wrong">{change}</span></span>
        </Link>
    }
}

#[component]
pub fn Ending(course: &'static Course) -> impl IntoView {
    let saved_progress = store().saved_progress;
    let Tally { steps, exercises } = tally(course.path().into_iter());
    let record = move || {
        let Tally { steps: answered, exercises: solved } =
            tally(course.path().into_iter().filter(|&activity| saved_progress.is_done(course, activity)));
        format!(
            "You have answered {answered} of its {} and solved {solved} of its {}.",
            counted(steps, "question"),
            counted(exercises, "exercise")
        )
    };
    let summary = course.is_built_in.then_some(
        "You have seen how a launch becomes groups, how groups share a GPU, how work-items share memory safely, and \
         what all that costs.",
    );
    view! {
        <section class="card ending" aria-label="The end">
            <PictureOfCard picture=CardPicture::Tree />
            <h2>"That is the end of the path"</h2>
            <p>{record}</p>
            <p>{summary}</p>
            <div class="toolbar">
                <HandInLink course />
                <Link class="button primary" to=Experiment::default().in_view(View::Code)>
                    "Write a kernel of your own"
                </Link>
                <Link class="button" to=Experiment::default().in_view(View::Gpu)>"Measure your GPU"</Link>
                <Link class="button" to=course.link_to(CoursePage::Overview)>"All lessons"</Link>
            </div>
        </section>
    }
}
