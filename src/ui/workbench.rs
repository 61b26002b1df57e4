//! Mounts `lazy/workbench/`, the editor and its views, when a visitor first needs them, and keeps them up to date.

use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_lab_core::experiment::{Experiment, Key};
use wasm_bindgen::prelude::*;

use super::answer::answer;
use super::bridge::Bridge;
use super::browser::{WORKBENCH_NOT_LOADED, workbench_has_loaded};
use super::course::Course;
use super::lab::Lab;
use super::widgets::{self, block, button};

#[wasm_bindgen(js_namespace = ndrangeLabWorkbench)]
extern "C" {
    fn mount(source: &web_sys::Element, results: &web_sys::Element, bridge: Bridge);
    fn show(link: &str, source: &str, selected: Vec<u32>);
    #[wasm_bindgen(js_name = showAnswer)]
    fn show_answer(answer: JsValue);
    #[wasm_bindgen(js_name = showProgress)]
    fn show_progress(done: Option<u32>);
}

/// Whether it is open, and the places of the editor and of the results.
pub fn parts(course: Course) -> (Memo<bool>, AnyView, AnyView) {
    let lab = course.lab;
    let (source, results, mounted) = (NodeRef::<Div>::new(), NodeRef::<Div>::new(), RwSignal::new(false));
    let open = Memo::new(move |_| {
        let experiment = lab.experiment.read();
        lab.wants_editor.get() || experiment.has_source() || !experiment.get(Key::Exercise).is_empty()
    });
    Effect::new(move || {
        let Some((source, results)) =
            source.get().zip(results.get()).filter(|_| open.get() && !mounted.get_untracked())
        else {
            return;
        };
        spawn_local(async move {
            if !workbench_has_loaded().await {
                return source.set_text_content(Some(WORKBENCH_NOT_LOADED));
            }
            // It may have been opened a second time while it loaded.
            if !mounted.get_untracked() {
                mount(&source, &results, Bridge::new(course));
                mounted.set(true);
            }
        });
    });
    keep_up_to_date(lab, mounted);
    let host = |node: NodeRef<Div>, class: &'static str| {
        view! { <div node_ref=node class=class hidden=move || !open.get()>"Loading…"</div> }.into_any()
    };
    (open, host(source, "source"), host(results, "results"))
}

/// Each effect reads one memo, for the reason given at `widgets::live`.
fn keep_up_to_date(lab: Lab, mounted: RwSignal<bool>) {
    let shown = Memo::new(move |_| {
        let experiment = mounted.get().then(|| lab.experiment.get())?;
        let source = lab.reading.read().kernel.as_ref().and_then(|text| text.unpacked().ok());
        let selected = lab.with_selection(|trace, position| Some(trace.range.id_at(position).to_vec()));
        Some((
            experiment.link(),
            source.unwrap_or_else(|| experiment.get(Key::Source).into()),
            selected.unwrap_or_default(),
        ))
    });
    Effect::new(move || {
        if let Some((link, source, selected)) = shown.get() {
            show(&link, &source, selected);
        }
    });

    let run =
        Memo::new(move |_| mounted.get().then(|| lab.experiment.read().has_source().then(|| lab.runs.read().count())));
    Effect::new(move || {
        if let Some(run) = run.get() {
            let answer = run.and_then(|_| answer(lab.runs.read_untracked().last()?));
            show_answer(answer.unwrap_or_default());
        }
    });

    let progress =
        Memo::new(move |_| mounted.get().then(|| lab.progress.get().filter(|_| lab.experiment.read().has_source())));
    Effect::new(move || {
        if let Some(done) = progress.get() {
            show_progress(done);
        }
    });
}

pub fn openers(lab: Lab) -> Vec<AnyView> {
    let opener = |label, open: fn(Lab)| {
        button("link", label, move || {
            open(lab);
            window().scroll_to_with_x_and_y(0.0, 0.0);
        })
    };
    vec![
        opener("Run your own kernel", |lab| lab.wants_editor.set(true)),
        opener("Exercises", |lab| lab.replace(Experiment::from_link("exercise=next"))),
    ]
}

pub fn fold(lab: Lab) -> AnyView {
    widgets::fold(
        "workbench",
        "Your own kernel",
        "Paste OpenCL C and find its bugs, or practise",
        vec![block("row", openers(lab))],
    )
}
