//! The bridge to `workbench/`, the editor and worker that are loaded when a visitor first needs them.

use js_sys::{Array, Reflect};
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;

use super::lab::{Lab, Request};
use super::widgets;
use crate::experiment::{Key, Problem, Status, Suggestion, Verdict};
use crate::launch::{per_axis, write_sizes};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = ndrangeLabBoot, js_name = loadWorkbench)]
    fn load() -> js_sys::Promise;
}

#[wasm_bindgen(js_namespace = ndrangeLabWorkbench)]
extern "C" {
    fn simulate(link: &str, limits: Vec<u32>, progress: JsValue) -> js_sys::Promise;
    fn overtake();
    fn mount(host: &web_sys::Element, edit: JsValue);
    fn show(link: &str);
    #[wasm_bindgen(js_name = addResults)]
    pub fn add_results(result: &JsValue);
}

const NOT_LOADED: &str = "The kernel workbench did not load. Check the connection, then reload.";

#[derive(Clone, PartialEq)]
pub struct KernelOutcome {
    pub verdict: Verdict,
    /// As `args`, with the guesses filled in.
    pub arguments: String,
}

async fn loaded() -> bool {
    wasm_bindgen_futures::JsFuture::from(load()).await.is_ok()
}

fn field(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

/// `None` if an edit overtook the run.
pub async fn run(lab: Lab, request: &Request) -> Option<KernelOutcome> {
    let settings = lab.reading.read_untracked().settings.clone();
    let (link, adapter) =
        untrack(|| (lab.experiment.read().link(), lab.connection.adapter().map(|adapter| adapter.limits)));
    let mut reply = JsValue::UNDEFINED;
    if loaded().await && lab.request.read_untracked().as_ref() == Some(request) {
        let limits = adapter.iter().flat_map(|limits| [limits.group.items].into_iter().chain(limits.group.sizes));
        let progress = Closure::<dyn Fn(u32)>::new(move |done| lab.progress.set(Some(done))).into_js_value();
        let running = simulate(&link, limits.map(|limit| limit as u32).collect(), progress);
        // An edit need not wait for a long run.
        let asked = request.clone();
        let _watcher = RenderEffect::new(move |_| (lab.request.read().as_ref() != Some(&asked)).then(overtake));
        reply = wasm_bindgen_futures::JsFuture::from(running).await.unwrap_or_default();
    }

    let text = |object: &JsValue, name| field(object, name).as_string().unwrap_or_default();
    let required = field(&reply, "requiredLocal").dyn_into::<Array>().ok();
    let required = required.map(|sizes| per_axis(|axis| sizes.get(axis as u32).as_f64().unwrap_or(1.0) as u64));
    let mut verdict = Verdict::of(&settings.map(|settings| settings.with_local_for_null(required)), adapter.as_ref());
    match Status::ALL.into_iter().find(|status| status.key() == text(&reply, "status")) {
        None => verdict = verdict.overruled(Status::Unsupported, vec![Problem::new("NO_WORKBENCH", NOT_LOADED)]),
        Some(status) if status != Status::Ran && verdict.job.is_some() => {
            let problem = |error: JsValue| Problem {
                line: field(&error, "line").as_f64().map(|line| line as u32),
                ..Problem::new(&text(&error, "code"), text(&error, "message"))
            };
            let problems: Vec<_> = Array::from(&field(&reply, "errors")).iter().map(problem).collect();
            let has = |code: &str| problems.iter().any(|problem| problem.code.starts_with(code));
            if has("REPLACED") {
                return None;
            }
            let dim = verdict.plan.as_ref().map_or(3, |plan| plan.dim());
            let required = required.filter(|_| has("CL_INVALID_WORK_GROUP_SIZE"));
            verdict.fixes.extend(
                required.map(|sizes| Suggestion::one("Use the kernel's size", Key::Local, write_sizes(&sizes[..dim]))),
            );
            let arguments_are_wrong = has("CL_INVALID_KERNEL_ARGS") || has("CL_INVALID_ARG");
            verdict.fixes.extend(arguments_are_wrong.then(|| Suggestion::one("Guess the arguments", Key::Args, "")));
            verdict = verdict.overruled(status, problems);
        }
        Some(_) => {}
    }
    Some(KernelOutcome { verdict, arguments: text(&reply, "args") })
}

pub fn fold(lab: Lab) -> AnyView {
    let host = NodeRef::<leptos::html::Div>::new();
    let (open, mounted) = (RwSignal::new(false), RwSignal::new(false));
    let has_kernel =
        Memo::new(move |_| [Key::Source, Key::SourceZ].iter().any(|&key| !lab.text(key).trim().is_empty()));
    Effect::new(move || {
        if has_kernel.get() {
            open.set(true);
        }
    });
    Effect::new(move || {
        let Some(host) = host.get().filter(|_| open.get() && !mounted.get_untracked()) else { return };
        spawn_local(async move {
            if !loaded().await {
                return host.set_text_content(Some(NOT_LOADED));
            }
            let edit = move |name: String, text: String| {
                Key::named(&name).into_iter().for_each(|key| lab.type_into(key, text.clone()))
            };
            mount(&host, Closure::<dyn Fn(String, String)>::new(edit).into_js_value());
            mounted.set(true);
        });
    });
    Effect::new(move || {
        if mounted.get() {
            show(&lab.experiment.read().link());
        }
    });
    let host = view! { <div node_ref=host>"Loading…"</div> }.into_any();
    widgets::watched_fold(
        "workbench",
        "Your own kernel",
        "Paste OpenCL C, and run it under this launch",
        open,
        vec![host],
    )
}
