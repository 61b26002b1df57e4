//! Runs the visitor's kernel: the workbench's worker does it, and borrows the page's GPU.

use js_sys::{Array, Function, Promise, Reflect, Uint8Array};
use leptos::prelude::*;
use ndrange_lab_core::experiment::{Key, Problem, Status, Suggestion, Verdict, compute_instead};
use ndrange_launch::{per_axis, write_sizes};
use ndrange_trace::{Binding, GpuError, GpuProgram, Piece};
use wasm_bindgen::prelude::*;

use super::lab::{Lab, Request};
use super::workbench::{NOT_LOADED, loaded};

#[wasm_bindgen(js_namespace = ndrangeLabWorkbench)]
extern "C" {
    #[wasm_bindgen(js_name = run)]
    fn run_in_worker(link: &str, limits: Vec<f64>, progress: JsValue, on_gpu: JsValue) -> Promise;
    fn overtake();
    #[wasm_bindgen(js_name = addResults)]
    pub fn add_results(result: &JsValue);
}

#[derive(Clone, PartialEq)]
pub struct KernelOutcome {
    pub verdict: Verdict,
    /// As `args`, with the guesses filled in.
    pub arguments: String,
    pub on_gpu: bool,
    /// The kind of the first finding, or nothing; `None` if the run was not checked.
    pub finding: Option<String>,
}

fn field(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

/// `program` is as `worker/src/main.rs` sends it. `proceed` takes the items done, and says whether to go on.
async fn run_on_gpu(lab: Lab, program: JsValue, proceed: Function) -> Result<JsValue, JsValue> {
    let list = |name| Array::from(&field(&program, name)).to_vec();
    let piece = |piece: JsValue| {
        let number = |place| field(&piece, place).as_f64().unwrap_or(1.0) as u32;
        Piece {
            wgsl: field(&piece, "0").as_string().unwrap_or_default(),
            groups: number("1"),
            group_items: number("2"),
        }
    };
    let binding = |(bytes, writable): (JsValue, JsValue)| Binding {
        bytes: Uint8Array::from(bytes).to_vec(),
        writable: writable.is_truthy(),
    };
    let program = GpuProgram {
        pieces: list("pieces").into_iter().map(piece).collect(),
        bindings: list("bytes").into_iter().zip(list("writable")).map(binding).collect(),
        may_be_slow: field(&program, "mayBeSlow").is_truthy(),
    };
    let proceed = |done: u32| proceed.call1(&JsValue::NULL, &done.into()).is_ok_and(|answer| answer.is_truthy());
    let generation = untrack(|| lab.connection.generation());
    let outcome = match lab.connection.gpu() {
        Some(gpu) => gpu.run(&program, &proceed).await,
        None => Err(GpuError::NoAdapter),
    };
    if outcome == Err(GpuError::Lost) {
        lab.connection.report_loss(generation);
    }
    let bindings = outcome.map_err(|error| error.to_string())?;
    Ok(Array::from_iter(bindings.iter().map(|bytes| Uint8Array::from(&bytes[..]))).into())
}

/// `None` if an edit overtook the run.
pub async fn run(lab: Lab, request: &Request) -> Option<KernelOutcome> {
    let settings = lab.reading.read_untracked().settings.clone();
    let (link, adapter) =
        untrack(|| (lab.experiment.read().link(), lab.connection.adapter().map(|adapter| adapter.limits)));
    let mut reply = JsValue::UNDEFINED;
    if loaded().await && lab.request.read_untracked().as_ref() == Some(request) {
        let progress = Closure::<dyn Fn(u32)>::new(move |done| lab.progress.set(Some(done))).into_js_value();
        let on_gpu = Closure::<dyn Fn(JsValue, Function) -> Promise>::new(move |program, proceed| {
            wasm_bindgen_futures::future_to_promise(run_on_gpu(lab, program, proceed))
        });
        let limits = untrack(|| lab.connection.limit_numbers());
        let running = run_in_worker(&link, limits, progress, on_gpu.into_js_value());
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
            let names_a_kernel = has("CL_INVALID_KERNEL_NAME") && !untrack(|| lab.text(Key::Kernel)).is_empty();
            verdict.fixes.extend(names_a_kernel.then(|| Suggestion::one("Run the first kernel", Key::Kernel, "")));
            verdict.fixes.extend((has("BEYOND_WGSL") || has("GPU_FAILED")).then(compute_instead));
            verdict = verdict.overruled(status, problems);
        }
        Some(_) => {}
    }
    let finding =
        (!field(&reply, "unchecked").is_truthy()).then(|| text(&field(&field(&reply, "findings"), "0"), "kind"));
    Some(KernelOutcome {
        verdict,
        arguments: text(&reply, "args"),
        on_gpu: field(&reply, "notOnGpu").is_null(),
        finding,
    })
}
