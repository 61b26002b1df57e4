//! The bridge to `lazy/workbench/`, the editor and its views, which are loaded when a visitor first needs them.

use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_lab_core::experiment::{Experiment, Key};
use ndrange_launch::per_axis;
use ndrange_trace::Truth;
use wasm_bindgen::prelude::*;

use super::lab::Lab;
use super::widgets::{self, block, button};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = ndrangeLabBoot, js_name = loadWorkbench)]
    fn load() -> js_sys::Promise;
}

#[wasm_bindgen(js_namespace = ndrangeLabWorkbench)]
extern "C" {
    fn mount(source: &web_sys::Element, results: &web_sys::Element, change: JsValue, mark: JsValue);
    fn show(link: &str, source: &str, selected: Vec<u32>);
    #[wasm_bindgen(js_name = compileOnly)]
    fn compile_only(link: &str, limits: Vec<f64>);
}

pub const NOT_LOADED: &str = "The kernel workbench did not load. Check the connection, then reload.";

pub async fn loaded() -> bool {
    wasm_bindgen_futures::JsFuture::from(load()).await.is_ok()
}

/// `how` is a key, to type `text` into it; or it says what to do with the link in `text`.
fn change(lab: Lab, how: &str, text: String) {
    match (Key::named(how), how) {
        (Some(Key::Item), _) => lab.change(false, |experiment| experiment.set(Key::Item, text)),
        (Some(key), _) => {
            lab.wants_editor.set(true);
            lab.type_into(key, text);
        }
        (_, "complete") => lab.change(false, |experiment| *experiment = Experiment::from_link(&text)),
        _ => lab.replace(Experiment::from_link(&text)),
    }
}

/// Whether it is open, and the places of the editor and of the results.
pub fn parts(lab: Lab) -> (Memo<bool>, AnyView, AnyView) {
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
            if !loaded().await {
                return source.set_text_content(Some(NOT_LOADED));
            }
            let change = Closure::<dyn Fn(String, String)>::new(move |how: String, text| change(lab, &how, text));
            let mark = move |ids: Vec<u32>, are_from_gpu: bool| {
                lab.marked_truth.set(if are_from_gpu { Truth::Recorded } else { Truth::Modelled });
                lab.marked.set(ids.chunks_exact(3).map(|id| per_axis(|axis| id[axis].into())).collect())
            };
            mount(
                &source,
                &results,
                change.into_js_value(),
                Closure::<dyn Fn(Vec<u32>, bool)>::new(mark).into_js_value(),
            );
            mounted.set(true);
        });
    });
    let shown = Memo::new(move |_| {
        let experiment = mounted.get().then(|| lab.experiment.get())?;
        let selected = lab.with_selection(|trace, position| Some(trace.range.id_at(position).to_vec()));
        Some((experiment.link(), experiment.get(Key::Source).to_owned(), selected.unwrap_or_default()))
    });
    Effect::new(move || {
        if let Some((link, source, selected)) = shown.get() {
            show(&link, &source, selected);
        }
    });
    // A launch that is refused runs nothing, but its source still deserves the compiler's remarks.
    let refused = Memo::new(move |_| {
        let is_refused = mounted.get() && !lab.connection.is_connecting() && lab.request.read().is_none();
        Some(lab.experiment.get())
            .filter(|experiment| is_refused && experiment.has_source())
            .map(|experiment| experiment.link())
    });
    Effect::new(move || {
        if let Some(link) = refused.get() {
            lab.forget_kernel_run();
            compile_only(&link, untrack(|| lab.connection.limit_numbers()));
        }
    });
    let host = |node: NodeRef<Div>, class: &'static str| {
        view! { <div node_ref=node class=class hidden=move || !open.get()>"Loading…"</div> }.into_any()
    };
    (open, host(source, "source"), host(results, "results"))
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
