//! The whole path at a glance, and its ending.

use leptos::prelude::*;
use ndrange_lab_core::content::{Activity, Chapter, Motif, Term, Unit};
use ndrange_lab_core::experiment::{Experiment, View};
use ndrange_text::{counted, joined};
use ndrange_trace::Truth;

use super::motif::MotifPicture;
use crate::ui::state::{Course, Store, store};
use crate::ui::widgets::{Link, Mark, Table};

#[component]
pub fn Overview() -> impl IntoView {
    let Store { content, course, .. } = *store();
    let onward = move || {
        let path = content.path();
        let (text, to) = match path.iter().position(|&activity| !course.is_done(activity)) {
            Some(0) if !path.iter().any(|&activity| course.is_done(activity)) => {
                ("Start the first lesson".into(), content.experiment_for(path[0]))
            }
            Some(next) => (format!("Continue: {}", content.title_of(path[next])), content.experiment_for(path[next])),
            None => ("You have done it all".into(), course.after(*path.last()?)),
        };
        Some(view! { <Link class="button primary" to>{text} " ›"</Link> })
    };
    let chapter = |(number, chapter): (u32, &'static Chapter)| {
        view! {
            <h3 class="chapter">{format!("{number}. {}", chapter.title)}</h3>
            <div class="unit-cards">{move || chapter.units.iter().map(|unit| view! { <UnitCard unit /> }).collect_view()}</div>
        }
    };
    let term = |Term { opencl, cuda, webgpu, meaning }: &'static Term| {
        view! { <tr><th scope="row">{opencl.as_str()}</th> {[cuda, webgpu, meaning].map(|text| view! { <td>{text.as_str()}</td> }).collect_view()}</tr> }
    };
    view! {
        <div class="reading-page">
            <header class="opening">
                <div>
                    <h2>"Learn how a GPU runs your code"</h2>
                    <p>"Predict what will happen, then watch it happen on your own hardware."</p>
                    <p class="marks">
                        "Each result is " <Mark truth=Truth::Recorded /> " on your GPU, " <Mark truth=Truth::Computed /> " from the rules, or "
                        <Mark truth=Truth::Modelled /> " by an imitation."
                    </p>
                </div>
                {onward}
            </header>
            {(1..).zip(&content.chapters).map(chapter).collect_view()}
            <h3 class="chapter">"The same things in three vocabularies"</h3>
            <div class="card glossary">
                <Table label="Glossary" headings=["OpenCL", "CUDA", "WebGPU", "Meaning"]>{content.glossary.iter().map(term).collect_view()}</Table>
            </div>
        </div>
    }
}

/// How many of them are lesson steps, and how many exercises.
fn tally(activities: impl Iterator<Item = Activity>) -> [u32; 2] {
    activities.fold([0, 0], |[steps, exercises], activity| match activity {
        Activity::Step(_) => [steps + 1, exercises],
        Activity::Exercise(_) => [steps, exercises + 1],
    })
}

#[component]
fn UnitCard(unit: &'static Unit) -> impl IntoView {
    let Store { content, course, .. } = *store();
    let open = Vec::from_iter(unit.activities.iter().filter(|&&activity| !untrack(|| course.is_done(activity))));
    let (total, resume) = (unit.activities.len(), **open.first().unwrap_or(&&unit.activities[0]));
    let progress = move || match unit.activities.iter().filter(|&&activity| course.is_done(activity)).count() {
        0 => String::new(),
        done if done == total => "✓ done".into(),
        done => format!("{done} of {total}"),
    };
    let counts =
        tally(unit.activities.iter().copied()).into_iter().zip(["step", "exercise"]).filter(|(count, _)| *count > 0);
    let size = joined(counts.map(|(count, noun)| counted(count, noun)), ", ");
    view! {
        <Link class="card unit-card" to=content.experiment_for(resume)>
            <MotifPicture motif=unit.motif />
            <b>{unit.title.as_str()}</b>
            <span class="faint">{size} " " <span class="local">{progress}</span></span>
        </Link>
    }
}

#[component]
pub fn Ending() -> impl IntoView {
    let Store { content, course, .. } = *store();
    let [steps, exercises] = tally(content.path().into_iter());
    let record = move || {
        let [answered, solved] = tally(content.path().into_iter().filter(|&activity| course.is_done(activity)));
        format!(
            "You have answered {answered} of its {} and solved {solved} of its {}.",
            counted(steps, "question"),
            counted(exercises, "exercise")
        )
    };
    view! {
        <section class="card ending" aria-label="The end">
            <MotifPicture motif=Motif::Tree />
            <h2>"That is the end of the path"</h2>
            <p>{record}</p>
            <p>"You have seen how a launch becomes groups, how groups share a GPU, how work-items share memory safely, and what all that costs."</p>
            <div class="toolbar">
                <Link class="button primary" to=Experiment::default().in_view(View::Code)>"Write a kernel of your own"</Link>
                <Link class="button" to=Experiment::default().in_view(View::Gpu)>"Measure your GPU"</Link>
                <Link class="button" to=Course::overview()>"All lessons"</Link>
            </div>
        </section>
    }
}
