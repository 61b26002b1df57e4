//! The page's frame.

use leptos::prelude::*;
use ndrange_lab_core::content::{Content, Probe, Show};
use ndrange_lab_core::experiment::{EXAMPLES, Example, Key};
use ndrange_trace::Truth;

use super::browser::{open_tool, set_mode, toggle_theme};
use super::course::Course;
use super::lab::Lab;
use super::widgets::{block, button, live, mark, paragraph, span, symbol_button, text};
use super::{code, controls, grid, item, lesson, limits, records, schedule, study, syllabus, verdict, workbench};

pub fn page(course: Course) -> AnyView {
    let lab = course.lab;
    let mode = Memo::new(move |_| lab.text(Key::Mode).trim().to_ascii_lowercase());
    Effect::new(move || set_mode(&mode.get()));
    let stale = Memo::new(move |_| lab.looks_stale());
    let veiled = Memo::new(move |_| course.is_veiled());
    let sizes_are_the_answer =
        move || course.place.get().is_some_and(|place| lab.content.step(place).probe == Probe::GlobalSize);
    let show = Memo::new(move |_| course.show());
    let in_place_of_grid = live(move || match show.get() {
        Show::Grid => None,
        Show::Schedule => Some(schedule::panel(course)),
        Show::Study(study) => Some(study::card(course, study)),
    });
    let (with_source, source, results) = workbench::parts(course);
    view! {
        <header class="masthead"><h1>"NDRange Lab"</h1> {masthead_controls(lab)}</header>
        <main class:veiled=veiled class:stale=stale class:with-source=with_source>
            <div class="screen">
                {syllabus::questions(course)}
                {lesson::lesson(course)}
                <div class="explorer">
                    {source}
                    <section class="stage" aria-label="Result">
                        {banners(lab)}
                        <p class="veil faint">"Make your prediction, and it runs."</p>
                        <div class="grid-view" hidden=move || show.get() != Show::Grid>
                            {[verdict::headline(lab), grid::grid(lab), item::strip(lab)]}
                        </div>
                        {in_place_of_grid}
                        {results}
                    </section>
                    <section class="side" class:secret=sizes_are_the_answer aria-label="Launch">{side(lab)}</section>
                </div>
            </div>
            {folds(course)}
        </main>
        <footer>{truth_key()}</footer>
    }
    .into_any()
}

fn masthead_controls(lab: Lab) -> AnyView {
    let link = Memo::new(move |_| lab.experiment.read().link());
    let examples = view! {
        <nav class="examples" aria-label="Examples">
            <span class="faint">"Examples"</span>
            {EXAMPLES.iter().map(|example| example_button(lab, link, example)).collect_view()}
        </nav>
    };
    let tools = ["Paste", "Share", "Present"].map(|name| button("", name, move || open_tool(name)));
    let theme = symbol_button("◐", "Switch between light and dark".into(), Box::new(toggle_theme));
    vec![examples.into_any(), live(move || Some(adapter_name(lab))), block("row tools", tools.into()), theme].into_any()
}

fn side(lab: Lab) -> AnyView {
    vec![controls::controls(lab), limits::glance(lab)].into_any()
}

fn folds(course: Course) -> AnyView {
    let lab = course.lab;
    let folds = vec![
        workbench::fold(lab),
        item::fold(lab),
        records::fold(lab),
        code::fold(lab),
        limits::fold(lab),
        schedule::fold(course),
        study::fold(course),
        syllabus::lessons_fold(course),
        syllabus::glossary_fold(lab.content),
    ];
    block("folds", folds)
}

fn example_button(lab: Lab, link: Memo<String>, example: &'static Example) -> AnyView {
    let is_current = move || (*link.read() == example.link).to_string();
    view! {
        <button type="button" aria-pressed=is_current on:click=move |_| lab.replace(example.experiment())>{example.name}</button>
    }
    .into_any()
}

fn adapter_name(lab: Lab) -> AnyView {
    let name = match lab.connection.adapter() {
        None if lab.connection.is_connecting() => "Looking for a GPU…".into(),
        None => "No GPU".into(),
        Some(adapter) => {
            let name = adapter.name.unwrap_or_else(|| "Unnamed adapter".into());
            if adapter.software { format!("Software adapter: {name}") } else { name }
        }
    };
    span("adapter faint", name)
}

fn banners(lab: Lab) -> AnyView {
    let connection = lab.connection;
    let trouble = live(move || {
        let Some(trouble) = connection.trouble() else {
            let replaced = connection.replaced.get() && connection.adapter().is_some();
            let news = "The GPU device was lost, as can happen in a background tab. The page got a new one and ran the launch again.";
            return replaced.then(|| paragraph("banner", vec![text(news)]));
        };
        let (cause, remedy) = trouble.words();
        let mut content = vec![span("strong", cause), text(format!(" {remedy} "))];
        content.extend(trouble.may_pass().then(|| button("link", "Try the GPU again", move || connection.retry())));
        Some(paragraph("banner", content))
    });
    let notices = Memo::new(move |_| lab.reading.read().notices.clone());
    let notices =
        move || notices.get().into_iter().map(|notice| paragraph("banner", vec![text(notice)])).collect_view();
    let content = content_trouble(lab.content).map(|trouble| paragraph("banner", vec![text(trouble)]));
    view! { <div class="banners" role="status">{trouble} {content} {notices}</div> }.into_any()
}

fn content_trouble(content: &Content) -> Option<String> {
    match &content.mistakes[..] {
        _ if *content == Content::default() => {
            Some("The lessons, exercises and gallery did not load. Check the connection, then reload.".into())
        }
        [] => None,
        [only] => Some(format!("This site's content has a mistake, in {only}")),
        all @ [first, ..] => Some(format!("This site's content has {} mistakes. The first is in {first}", all.len())),
    }
}

fn truth_key() -> AnyView {
    let meanings = [
        (Truth::Recorded, " written by a shader, or timed, on a real adapter"),
        (Truth::Computed, " worked out from OpenCL's rules"),
        (Truth::Modelled, " an imitation of a driver or a GPU"),
    ];
    let meanings = meanings.map(|(truth, meaning)| paragraph("", vec![mark(truth), text(meaning)]));
    block("truths", meanings.into_iter().chain([button("link", "Keys", || open_tool("Keys"))]).collect())
}
