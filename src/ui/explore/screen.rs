//! The first screen.

use leptos::prelude::*;
use ndrange_course::{Activity, Lesson, Place};
use ndrange_experiment::{EXAMPLES, Example, Key, Status};

use super::as_code::AsCode;
use super::controls::LaunchControls;
use super::grid::{ColourSelect, Grid};
use super::headline::Headline;
use super::limits::Limits;
use super::problems::Problems;
use super::records::Records;
use super::selection::Selection;
use super::wave_model::WaveModelFigure;
use crate::ui::state::{Store, store};
use crate::ui::widgets::{Button, Link, Menu, RefusedLaunch, Tabs, index_in};

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Picture,
    Table,
    AsCode,
    ComputeUnits,
}

const TABS: [Tab; 4] = [Tab::Picture, Tab::Table, Tab::AsCode, Tab::ComputeUnits];

#[component]
pub fn Explore() -> impl IntoView {
    let Store { current, run, .. } = *store();
    let names_only_units = untrack(|| !current.text(Key::Units).is_empty() && current.text(Key::DeviceName).is_empty());
    let tab = RwSignal::new(if names_only_units { Tab::ComputeUnits } else { Tab::Picture });
    let is_picture = move || tab.get() == Tab::Picture;
    view! {
        <div class="explore">
            <div class="side">
                <LaunchControls />
                <Limits />
                <Introduction />
            </div>
            <section class="card result" class:stale=move || run.looks_stale() aria-label="Result">
                <Headline explains_squares=is_picture />
                <div class="toolbar">
                    <Tabs
                        label="View"
                        class="segmented"
                        names=["Picture", "Table", "As code", "On compute units"]
                        chosen=move || index_in(&TABS, &tab.get())
                        on_choose=move |index: usize| tab.set(TABS[index])
                    />
                    <Menu label="Examples" text="Examples" class="drops">
                        {EXAMPLES.iter().map(|example| view! { <ExampleButton example /> }).collect_view()}
                    </Menu>
                    <Show when=is_picture>
                        <ColourSelect />
                    </Show>
                </div>
                <div class="panel" role="tabpanel" aria-label="View">
                    {move || match tab.get() {
                        Tab::Picture => view! { <Picture /> }.into_any(),
                        Tab::Table => view! { <Records /> }.into_any(),
                        Tab::AsCode => view! { <AsCode /> }.into_any(),
                        Tab::ComputeUnits => view! { <WaveModelFigure /> }.into_any(),
                    }}
                </div>
                <Show when=move || matches!(tab.get(), Tab::Picture | Tab::Table)>
                    <Selection />
                </Show>
            </section>
        </div>
    }
}

/// A launch that was opened only to be refused is drawn with what breaks the rule. While the visitor edits, the last
/// grid stays instead, so that the picture does not jump at each key.
#[component]
fn Picture() -> impl IntoView {
    let Store { current, run, .. } = *store();
    let opening_of_last_run = Memo::new(move |last: Option<&Option<u32>>| {
        let opening = current.openings.get();
        if run.fresh.get() { Some(opening) } else { last.copied().flatten() }
    });
    let has_nothing_to_keep = move || {
        let is_refused = run.verdict.read().as_ref().is_some_and(|verdict| verdict.status == Status::Invalid);
        opening_of_last_run.get() != Some(current.openings.get()) && is_refused
    };
    view! {
        <Show when=has_nothing_to_keep fallback=|| view! { <Grid /> }>
            <div class="refused"><RefusedLaunch /> <Problems /></div>
        </Show>
    }
}

#[component]
fn ExampleButton(example: &'static Example) -> impl IntoView {
    let Store { current, navigation, .. } = *store();
    let on_press =
        move || navigation.open(current.experiment.get().with_launch_of(example.for_api(current.language())));
    view! { <Button on_press>{example.name}</Button> }
}

/// Says what the page is for, and leads to the lessons.
#[component]
fn Introduction() -> impl IntoView {
    let course = &store().content.course;
    let start_of = move |lesson| course.experiment_for(Activity::Step(Place { lesson, step: 0 }));
    let question = move |(index, lesson): (usize, &'static Lesson)| {
        let question = lesson.question.as_deref()?;
        Some(view! { <Link class="question" to=start_of(index)>{question}</Link> })
    };
    let start = course.path().first().map(|&first| view! { <Link to=course.experiment_for(first)>"Start here"</Link> });
    view! {
        <section class="card invitation" aria-label="New to GPUs?">
            <h3>"New to GPUs? " {start}</h3>
            <p>"This page shows how a GPU runs a program, called a kernel, by running one on yours."</p>
            {course.lessons.iter().enumerate().filter_map(question).collect_view()}
        </section>
    }
}
