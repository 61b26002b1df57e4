//! `window.ndrangeLab`. `docs/links-and-scripts.md` describes it.

use js_sys::{Array, Object, Promise, Reflect};
use leptos::prelude::*;
use ndrange_lab_core::experiment::{Code, Experiment, Key, Problem, Status, Verdict};
use ndrange_launch::Plan;
use ndrange_text::joined;
use ndrange_trace::Item;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

use super::answer::answer;
use super::bridge::Bridge;
use super::browser::{next_frame, started, until};
use super::course::Course;
use super::lab::Lab;

const MOST_ITEMS_PER_CALL: f64 = 65_536.0;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = String, catch)]
    fn js_string(value: &JsValue) -> Result<String, JsValue>;
    #[wasm_bindgen(js_namespace = ndrangeLabBoot, js_name = jsonOfArguments, catch)]
    fn json_of_arguments(value: &JsValue) -> Result<String, JsValue>;
    #[wasm_bindgen(js_namespace = ndrangeLabWorkbench, js_name = addResults)]
    fn add_results(result: &JsValue, answer: JsValue);
}

pub fn expose(course: Course) {
    let lab = course.lab;
    let run = move |experiment: JsValue| match read_experiment(&experiment) {
        Some(experiment) => {
            lab.replace(experiment);
            lab.rerun();
            result(lab)
        }
        None => {
            let problem = Problem::new(Code::Unreadable, "An experiment is an object, such as { global: 1024 }.");
            Promise::resolve(&describe(Status::Unreadable, &[problem], None, None, no_items()))
        }
    };
    let run = Closure::<dyn Fn(JsValue) -> Promise>::new(run);
    let current = Closure::<dyn Fn() -> Promise>::new(move || result(lab));
    started(run.into_js_value(), current.into_js_value(), Bridge::new(course).into());
}

/// Values become the text that a person would have typed, so that scripts take the controls' path.
fn read_experiment(value: &JsValue) -> Option<Experiment> {
    if value.is_null_or_undefined() {
        return Some(Experiment::default());
    }
    let entries = Object::try_from(value).filter(|_| !Array::is_array(value)).map(Object::entries)?;
    let scalar = |value: JsValue| js_string(&value).unwrap_or_else(|_| "?".into());
    let pair = |entry: JsValue| {
        let entry = Array::from(&entry);
        let (name, value) = (scalar(entry.get(0)), entry.get(1));
        let text = match value {
            _ if value.is_null_or_undefined() => return None,
            _ if !value.is_object() => scalar(value),
            _ if name == Key::Args.name() => json_of_arguments(&value).unwrap_or_else(|_| "?".into()),
            _ if Array::is_array(&value) || js_sys::ArrayBuffer::is_view(&value) => {
                format!("{{{}}}", joined(Array::from(&value).iter().take(100).map(scalar), ", "))
            }
            _ => scalar(value),
        };
        Some((name, text))
    };
    Some(Experiment::from_pairs(entries.iter().filter_map(pair)))
}

fn result(lab: Lab) -> Promise {
    let identity =
        move || lab.reading.with(|reading| (reading.settings.clone(), reading.kernel.clone(), lab.reruns.get()));
    let asked = untrack(identity);
    let is_replaced = move || identity() != asked;
    future_to_promise(async move {
        let verdict = loop {
            let replaced = is_replaced.clone();
            until(move || replaced() || lab.is_settled()).await;
            if !untrack(&is_replaced) {
                next_frame().await;
            }
            match untrack(|| (is_replaced(), lab.is_settled(), lab.verdict.get())) {
                (true, ..) => {
                    let problem = Problem::new(Code::Replaced, "Another experiment took this one's place.");
                    return Ok(describe(Status::Stopped, &[problem], None, None, no_items()));
                }
                (_, true, Some(verdict)) => break verdict,
                // The device was lost meanwhile.
                _ => {}
            }
        };
        let Verdict { status, problems, plan, .. } = verdict;
        if status != Status::Ran {
            return Ok(describe(status, &problems, plan.as_ref(), None, no_items()));
        }
        let agreed = lab.trace.read_untracked().as_ref().and_then(|trace| Some(trace.recording.as_ref()?.agreed));
        let run = lab.runs.read_untracked().count();
        let items = move |start: JsValue, count: JsValue| {
            if untrack(|| is_replaced() || !lab.fresh.get() || lab.runs.read().count() != run) {
                return Promise::reject(&js_sys::Error::new("This run has been replaced, and its items are gone."));
            }
            match (whole_number(&start, 0.0), whole_number(&count, MOST_ITEMS_PER_CALL)) {
                (Some(start), Some(count)) => Promise::resolve(&items(lab, start, count.min(MOST_ITEMS_PER_CALL))),
                _ => Promise::reject(&js_sys::RangeError::new("items(start, count) takes whole numbers from 0.")),
            }
        };
        let items = Closure::<dyn Fn(JsValue, JsValue) -> Promise>::new(items).into_js_value();
        let result = describe(status, &problems, plan.as_ref(), agreed, items);
        if let Some(answer) = untrack(|| lab.with_finished(answer)) {
            add_results(&result, answer);
        }
        Ok(result)
    })
}

fn whole_number(value: &JsValue, default: f64) -> Option<f64> {
    let number = if value.is_undefined() { Some(default) } else { value.as_f64() };
    number.filter(|&number| number >= 0.0 && number == number.floor())
}

fn no_items() -> JsValue {
    Closure::<dyn Fn() -> Promise>::new(|| Promise::resolve(&JsValue::from(Array::new()))).into_js_value()
}

fn object<'a>(fields: impl IntoIterator<Item = (&'a str, JsValue)>) -> JsValue {
    let object = Object::new();
    for (name, value) in fields {
        let _ = Reflect::set(&object, &name.into(), &value);
    }
    object.into()
}

fn list(values: impl IntoIterator<Item = JsValue>) -> JsValue {
    Array::from_iter(values).into()
}

fn describe(status: Status, problems: &[Problem], plan: Option<&Plan>, agreed: Option<u32>, items: JsValue) -> JsValue {
    let triple = |sizes: [u64; 3]| list(sizes.map(|size| (size as f64).into()));
    let enqueues = plan.iter().flat_map(|plan| {
        plan.enqueues().iter().map(|enqueue| {
            object([
                ("dim", (plan.dim() as u32).into()),
                ("global", triple(enqueue.global)),
                ("local", triple(enqueue.local)),
                ("offset", triple(enqueue.offset)),
                ("groups", triple(enqueue.groups())),
            ])
        })
    });
    let error = |problem: &Problem| {
        let texts = [("code", problem.code.name().into()), ("message", problem.message.as_str().into())];
        object(texts.into_iter().chain(problem.line.map(|line| ("line", line.into()))))
    };
    object([
        ("status", status.key().into()),
        ("engine", if agreed.is_some() { "gpu" } else { "simulator" }.into()),
        ("errors", list(problems.iter().map(error))),
        ("enqueues", list(enqueues)),
        ("itemCount", plan.map_or(0.0, |plan| plan.extent().iter().map(|&size| size as f64).product()).into()),
        (
            "agreed",
            agreed.filter(|_| plan.is_some_and(|plan| plan.item_count() > 0)).map_or(JsValue::NULL, JsValue::from),
        ),
        ("items", items),
        ("buffers", object([])),
        ("printed", "".into()),
        ("findings", JsValue::NULL),
    ])
}

fn items(lab: Lab, start: f64, count: f64) -> JsValue {
    let trace = lab.trace.read_untracked();
    let Some(trace) = trace.as_ref() else { return list([]) };
    let triple = |ids: [u32; 3]| list(ids.map(JsValue::from));
    let describe = |Item { enqueue, global_id, local_size, padding, record, .. }| {
        let fields = [
            ("enqueue", (enqueue as u32).into()),
            ("globalId", triple(global_id)),
            ("localId", triple(record.ids.local)),
            ("groupId", triple(record.ids.group)),
            ("localSize", triple(local_size)),
            ("padding", padding.into()),
        ];
        object(fields.into_iter().chain(record.arrival.map(|arrival| ("arrival", arrival.into()))))
    };
    list(trace.items(start as u32, count as u32).map(describe))
}
