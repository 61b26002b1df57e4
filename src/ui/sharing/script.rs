//! `window.ndrangeLab`. `docs/links-and-scripts.md` describes it.

use js_sys::{Array, Object, Promise};
use leptos::prelude::*;
use ndrange_cost::Goal;
use ndrange_course::{Activity, Course, is_course, packed_keys};
use ndrange_experiment::{Code, Experiment, KernelText, Key, Origin, Problem, Setting, Status, Verdict};
use ndrange_protocol::{Ask, Pasted, Reason};
use ndrange_text::{joined, quoted};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};

use super::script_result::{
    Unsolved, add_findings, add_output, add_profile, describe, describe_imports, graded, items, no_items, timed,
};
use crate::ui::browser::boot::{json_of_arguments, started};
use crate::ui::browser::timing::{next_frame, until};
use crate::ui::state::{CourseMissing, Store};

const MOST_ITEMS_PER_CALL: f64 = 65_536.0;
/// Only so much of an array that stands for a size is read.
const MOST_AXES_READ: usize = 100;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = String, catch)]
    fn js_string(value: &JsValue) -> Result<String, JsValue>;
}

pub fn expose_to_scripts(store: &'static Store) {
    let function = |body: fn(&'static Store, JsValue) -> Promise| {
        Closure::<dyn Fn(JsValue) -> Promise>::new(move |argument| body(store, argument)).into_js_value()
    };
    started(
        function(run_experiment),
        Closure::<dyn Fn() -> Promise>::new(move || result_once_open(store)).into_js_value(),
        function(|store, text| future_to_promise(read(store, text))),
        function(|store, experiment| future_to_promise(time(store, experiment))),
        function(|store, experiment| future_to_promise(grade(store, experiment))),
    );
}

fn run_experiment(store: &'static Store, experiment: JsValue) -> Promise {
    let Some(mut experiment) = read_experiment(&experiment) else {
        return Promise::resolve(&not_run(Status::Unreadable, not_an_object()));
    };
    // A script acts for the visitor, so an answer that it gives is theirs.
    if experiment.has_source() && experiment.gives(Key::Exercise) {
        experiment.set_origin(Setting::Source, Origin::Typed);
    }
    store.navigation.open(experiment);
    store.run.rerun();
    result_once_open(store)
}

async fn read(store: &'static Store, text: JsValue) -> Result<JsValue, JsValue> {
    let text = text.as_string().unwrap_or_default();
    if is_course(&text) {
        return Ok(describe_imports(course_imports(&text, &store.content.course)));
    }
    let imports = store.paste.read_text(text, Default::default()).await.map_err(|cause| js_sys::Error::new(&cause))?;
    Ok(describe_imports(imports.unwrap_or_default()))
}

async fn time(store: &'static Store, experiment: JsValue) -> Result<JsValue, JsValue> {
    let unreadable = |problem| Ok(timed(Err((Status::Unreadable, problem)), &Default::default()));
    let Some(experiment) = read_experiment(&experiment) else { return unreadable(not_an_object()) };
    // The page's own run must be off the GPU.
    until(move || store.run.is_settled()).await;
    let experiment = match course_of(store, &experiment).await {
        Ok(course) => course.attach(experiment),
        Err(cause) => return unreadable(Problem::new(Code::Unreadable, cause)),
    };
    Ok(timed(store.stopwatch.time(Goal::Time, &experiment, &|_| {}).await, &experiment.headers()))
}

async fn grade(store: &'static Store, experiment: JsValue) -> Result<JsValue, JsValue> {
    Ok(graded(reason_to_fail(store, read_experiment(&experiment)).await.err()))
}

/// Waits for a hosted one to arrive.
async fn course_of(Store { courses, .. }: &'static Store, experiment: &Experiment) -> Result<&'static Course, String> {
    loop {
        match untrack(|| courses.named_by(experiment)) {
            Ok(course) => return Ok(course),
            Err(CourseMissing::Failed(cause)) => return Err(cause),
            Err(CourseMissing::Loading) => {
                until(|| !courses.fetched.read().values().any(|state| *state == Err(CourseMissing::Loading))).await;
            }
        }
    }
}

/// One for each lesson and each exercise. Its link holds the whole course.
fn course_imports(text: &str, built_in: &Course) -> Vec<Pasted> {
    let course = Course { keys: packed_keys(text), ..Course::read(text, built_in) };
    let import = |activity| {
        let title = match activity {
            Activity::Step(place) if place.step == 0 => &course.lessons[place.lesson].title,
            Activity::Step(_) => return None,
            Activity::Exercise(index) => &course.exercises[index].title,
        };
        Some(Pasted { keys: course.experiment_for(activity).pairs().into_iter().collect(), ..Pasted::new(title) })
    };
    course.path().into_iter().filter_map(import).collect()
}

/// It marks nothing as solved, since the answer need not be the visitor's.
async fn reason_to_fail(store: &'static Store, experiment: Option<Experiment>) -> Result<(), Unsolved> {
    let refused = |message: String| (Reason::Refused, message);
    let experiment = experiment.ok_or_else(|| refused(not_an_object().message))?;
    let name = experiment.get(Key::Exercise);
    let exercise = course_of(store, &experiment)
        .await
        .map_err(refused)?
        .exercise(name)
        .ok_or_else(|| refused(format!("There is no exercise called {}.", quoted(name))))?;
    let source = KernelText::of(&experiment).unpacked().map_err(|problem| refused(problem.message))?;
    let grades = store.workers.quick.grade(exercise.rubric_for(&source), &source).await;
    match grades.map_err(refused)?.into_iter().find_map(|grade| grade.failure) {
        Some(failure) => Err((failure.reason, failure.message())),
        None => Ok(()),
    }
}

fn not_an_object() -> Problem {
    Problem::new(Code::Unreadable, "An experiment is an object, such as { global: 1024 }.")
}

/// Values become the text that a person would have typed, so that scripts take the controls' path.
fn read_experiment(value: &JsValue) -> Option<Experiment> {
    if value.is_null_or_undefined() {
        return Some(Experiment::default());
    }
    let object = Object::try_from(value)?;
    if Array::is_array(value) {
        return None;
    }
    let mut pairs = Vec::new();
    for entry in Object::entries(object).iter() {
        let entry = Array::from(&entry);
        let name = scalar_text(entry.get(0));
        let value = entry.get(1);
        if !value.is_null_or_undefined() {
            let text = setting_text(&name, value);
            pairs.push((name, text));
        }
    }
    Some(Experiment::from_pairs(pairs))
}

fn scalar_text(value: JsValue) -> String {
    js_string(&value).unwrap_or_else(|_| "?".into())
}

fn setting_text(name: &str, value: JsValue) -> String {
    if value.is_object() && Key::named(name).is_some_and(|key| Key::IN_JSON.contains(&key)) {
        return json_of_arguments(&value).unwrap_or_else(|_| "?".into());
    }
    if Array::is_array(&value) || js_sys::ArrayBuffer::is_view(&value) {
        return format!("{{{}}}", joined(Array::from(&value).iter().take(MOST_AXES_READ).map(scalar_text), ", "));
    }
    scalar_text(value)
}

fn result_once_open(store: &'static Store) -> Promise {
    let missing = store.current_course.missing;
    let is_opening = store.current.is_opening;
    if missing.get_untracked().is_none() && !is_opening.get_untracked() {
        return result(store);
    }
    future_to_promise(async move {
        until(move || missing.get() != Some(CourseMissing::Loading) && !is_opening.get()).await;
        match missing.get_untracked() {
            Some(CourseMissing::Failed(cause)) => {
                Ok(not_run(Status::Unreadable, Problem::new(Code::Unreadable, cause)))
            }
            _ => JsFuture::from(result(store)).await,
        }
    })
}

fn not_run(status: Status, problem: Problem) -> JsValue {
    describe(status, &[problem], &Default::default(), None, None, no_items())
}

fn result(store: &'static Store) -> Promise {
    let Store { current, run, edits, costs, data_files, diagnoses, .. } = *store;
    let is_settled = move || !data_files.are_moving_on.get() && run.is_settled() && !diagnoses.is_pending();
    let identity = move || (current.reading().settings.clone(), current.reading().kernel.clone(), run.reruns.get());
    let asked = untrack(identity);
    let reruns = run.reruns.get_untracked();
    let is_replaced = move || identity() != asked;
    future_to_promise(async move {
        let verdict = loop {
            let replaced = is_replaced.clone();
            until(move || {
                replaced() || (is_settled() && !(current.text(Key::Profile) == "true" && costs.kernel.is_pending()))
            })
            .await;
            if !untrack(&is_replaced) {
                next_frame().await;
            }
            // A guess of the page's completes the experiment, and is no other one.
            if untrack(&is_replaced) && edits.was_amended() && run.reruns.get_untracked() == reruns {
                return JsFuture::from(result(store)).await;
            }
            if untrack(&is_replaced) {
                let problem = Problem::new(Code::Replaced, "Another experiment took this one's place.");
                return Ok(not_run(Status::Stopped, problem));
            }
            // It is no longer settled if the device was lost meanwhile.
            if untrack(is_settled)
                && let Some(verdict) = run.verdict.get_untracked()
            {
                break verdict;
            }
        };
        let Verdict { status, problems, plan, .. } = verdict;
        if status != Status::Ran {
            let result =
                describe(status, &problems, &current.headers.read_untracked(), plan.as_ref(), None, no_items());
            if let Some(outcome) = run.outcome.get_untracked()
                && status == Status::Stopped
                && let Some(diagnosis) = untrack(|| diagnoses.of(&outcome))
            {
                add_findings(&result, &outcome, &diagnosis);
            }
            return Ok(result);
        }
        let agreed = run.trace.read_untracked().as_ref().and_then(|trace| Some(trace.recording.as_ref()?.agreed));
        let run_count = run.runs.read_untracked().count();
        let items = move |start: JsValue, count: JsValue| {
            if untrack(|| is_replaced() || !run.fresh.get() || run.runs.read().count() != run_count) {
                return Promise::reject(&js_sys::Error::new("This run has been replaced, and its items are gone."));
            }
            match (whole_number(&start, 0.0), whole_number(&count, MOST_ITEMS_PER_CALL)) {
                (Some(start), Some(count)) => Promise::resolve(&items(run, start, count.min(MOST_ITEMS_PER_CALL))),
                _ => Promise::reject(&js_sys::RangeError::new("items(start, count) takes whole numbers from 0.")),
            }
        };
        let items = Closure::<dyn Fn(JsValue, JsValue) -> Promise>::new(items).into_js_value();
        let result = describe(status, &problems, &current.headers.read_untracked(), plan.as_ref(), agreed, items);
        if let Some(output) = run.output.get_untracked() {
            add_output(&result, &output);
            if let Some(diagnosis) = untrack(|| diagnoses.of(&output)) {
                add_findings(&result, &output, &diagnosis);
            }
            if untrack(|| current.text(Key::Profile)) == "true" {
                let profile = untrack(|| costs.kernel.current()).and_then(Result::ok);
                add_profile(&result, profile.as_deref(), &output.report.headers);
            }
        }
        Ok(result)
    })
}

fn whole_number(value: &JsValue, default: f64) -> Option<f64> {
    let number = if value.is_undefined() { default } else { value.as_f64()? };
    (number >= 0.0 && number == number.floor()).then_some(number)
}
