//! The page's frame.

use leptos::prelude::*;

use super::browser::toggle_theme;
use super::lab::Lab;
use super::widgets::{block, button, live, mark, paragraph, span, symbol_button, text};
use super::{code, controls, grid, item, limits, records, verdict};
use crate::experiment::{EXAMPLES, Example};
use crate::trace::Truth;

pub fn page(lab: Lab) -> AnyView {
    let stale = Memo::new(move |_| lab.looks_stale());
    view! {
        <header class="masthead">
            <h1>"NDRange Lab"</h1>
            <nav class="examples" aria-label="Examples">
                <span class="faint">"Examples"</span>
                {EXAMPLES.iter().map(|example| example_button(lab, example)).collect_view()}
            </nav>
            {live(move || Some(adapter_name(lab)))}
            {symbol_button("◐", "Switch between light and dark".into(), Box::new(toggle_theme))}
        </header>
        <main>
            <div class="explorer">
                <section class="stage" aria-label="Result" class:stale=stale>
                    {banners(lab)}
                    {verdict::headline(lab)}
                    {grid::grid(lab)}
                    {item::strip(lab)}
                </section>
                <section class="side" aria-label="Launch">{controls::controls(lab)} {limits::glance(lab)}</section>
            </div>
            <div class="folds" class:stale=stale>
                {[item::fold(lab), records::fold(lab), code::fold(lab), limits::fold(lab)]}
            </div>
        </main>
        <footer>{truth_key()}</footer>
    }
    .into_any()
}

fn example_button(lab: Lab, example: &'static Example) -> AnyView {
    let link = example.experiment().link();
    let is_current = move || (lab.experiment.read().link() == link).to_string();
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
    view! { <div class="banners" role="status">{trouble} {notices}</div> }.into_any()
}

fn truth_key() -> AnyView {
    let meanings = [
        (Truth::Recorded, " written by a shader on this adapter"),
        (Truth::Computed, " worked out from OpenCL's rules"),
        (Truth::Modelled, " an imitation of a driver or a GPU"),
    ];
    block("truths", meanings.map(|(truth, meaning)| paragraph("", vec![mark(truth), text(meaning)])).into())
}
