//! A run as the plain objects that a script gets. `docs/links-and-scripts.md` describes them.

use js_sys::{Array, Object, Promise, Reflect};
use leptos::prelude::*;
use ndrange_cost::{Role, Timing};
use ndrange_experiment::{Code, Problem, Status};
use ndrange_findings::Profile;
use ndrange_launch::Plan;
use ndrange_measure::Clock;
use ndrange_protocol::{Diagnosis, Pasted, Reason, Untimed, json};
use ndrange_source::Headers;
use ndrange_trace::Item;
use wasm_bindgen::prelude::*;

use crate::ui::browser::boot::add_buffer;
use crate::ui::browser::json::plain;
use crate::ui::state::{CurrentRun, Outcome};

const NS_PER_MS: f64 = 1e6;

pub fn no_items() -> JsValue {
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

pub fn describe(
    status: Status,
    problems: &[Problem],
    headers: &Headers,
    plan: Option<&Plan>,
    agreed: Option<u32>,
    items: JsValue,
) -> JsValue {
    let has_items = plan.is_some_and(|plan| plan.item_count() > 0);
    object([
        ("status", status.key().into()),
        ("engine", if agreed.is_some() { "gpu" } else { "simulator" }.into()),
        ("errors", plain(&json::errors(problems, headers))),
        ("enqueues", plain(&json::enqueues(plan))),
        ("itemCount", plan.map_or(0.0, |plan| plan.extent().iter().map(|&size| size as f64).product()).into()),
        ("agreed", if has_items { agreed.map_or(JsValue::NULL, JsValue::from) } else { JsValue::NULL }),
        ("items", items),
        ("buffers", object([])),
        ("printed", "".into()),
        ("findings", JsValue::NULL),
        ("verdict", JsValue::NULL),
        ("notes", list([])),
    ])
}

pub fn items(run: &CurrentRun, start: f64, count: f64) -> JsValue {
    let trace = run.trace.read_untracked();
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

/// Adds what a kernel made to a result.
pub fn add_output(result: &JsValue, output: &Outcome) {
    let report = &output.report;
    let buffers = object([]);
    for buffer in output.results() {
        add_buffer(&buffers, &buffer.name, buffer.counted_in.name(), buffer.after.bytes.array());
    }
    let not_on_gpu = report.not_on_gpu.as_ref().map(|problem| {
        Object::assign(&object([("line", JsValue::NULL)]).into(), &plain(&json::error(problem, &report.headers)).into())
    });
    let fields = object([
        ("engine", if not_on_gpu.is_some() { "simulator" } else { "gpu" }.into()),
        ("notOnGpu", not_on_gpu.map_or(JsValue::NULL, JsValue::from)),
        ("buffers", buffers),
        ("printed", report.run.printed.as_str().into()),
        ("wgsl", report.wgsl.as_ref().map_or(JsValue::NULL, |shader| shader.text.as_str().into())),
        ("checked", report.unchecked.is_none().into()),
        ("notes", plain(&json::notes(report))),
    ]);
    Object::assign(result.unchecked_ref::<Object>(), &fields.into());
}

pub fn add_findings(result: &JsValue, outcome: &Outcome, diagnosis: &Diagnosis) {
    let _ = Reflect::set(result, &"findings".into(), &plain(&json::findings(&outcome.report, diagnosis)));
    let _ = Reflect::set(result, &"verdict".into(), &plain(&json::verdict(&outcome.report, diagnosis)));
}

pub fn describe_imports(imports: Vec<Pasted>) -> JsValue {
    let names = |names: Vec<String>| list(names.into_iter().map(JsValue::from));
    let describe = |Pasted { title, keys, unknown, assumed, .. }| {
        let given = keys.iter().filter(|(_, text)| !text.is_empty());
        object([
            ("title", title.into()),
            ("experiment", object(given.map(|(key, text)| (key.as_str(), text.into())))),
            ("unresolved", names(unknown)),
            ("assumed", names(assumed)),
        ])
    };
    list(imports.into_iter().map(describe))
}

/// `None` if the launch could not be counted.
pub fn add_profile(result: &JsValue, profile: Option<&Profile>, headers: &Headers) {
    let described = profile.map_or(JsValue::NULL, |profile| plain(&json::profile(profile, headers)));
    let _ = Reflect::set(result, &"profile".into(), &described);
}

pub fn timed(timing: Result<Timing, Untimed>, headers: &Headers) -> JsValue {
    let measured = timing.and_then(|timing| match (timing.spread_of(Role::Kernel), &timing.times) {
        (Some(spread), Some(times)) => Ok((spread, times.clock, times.speed)),
        _ => Err((Status::Unsupported, Problem::new(Code::TooLarge, "One launch takes too long to be timed."))),
    });
    match measured {
        Ok((spread, clock, speed)) => object([
            ("status", Status::Ran.key().into()),
            ("errors", list([])),
            ("medianNs", (spread.median * NS_PER_MS).into()),
            ("spreadNs", (spread.width() * NS_PER_MS).into()),
            ("clock", if matches!(clock, Clock::Timestamps { .. }) { "timestamps" } else { "wall" }.into()),
            ("speed", speed.key().into()),
        ]),
        Err((status, problem)) => object([
            ("status", status.key().into()),
            ("errors", plain(&json::errors(&[problem], headers))),
            ("medianNs", JsValue::NULL),
            ("spreadNs", JsValue::NULL),
            ("clock", JsValue::NULL),
            ("speed", JsValue::NULL),
        ]),
    }
}

/// Why an answer fails, as a kind and as a sentence.
pub type Unsolved = (Reason, String);

pub fn graded(unsolved: Option<Unsolved>) -> JsValue {
    let solved = unsolved.is_none().into();
    let (kind, reason) = match unsolved {
        Some((kind, message)) => (kind.name().into(), message.into()),
        None => (JsValue::NULL, JsValue::NULL),
    };
    object([("solved", solved), ("reason", reason), ("kind", kind)])
}
