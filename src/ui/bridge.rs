//! What the views in `lazy/` can ask of the page. `lazy/types.d.ts` declares it for them.

use js_sys::{Error, Promise};
use leptos::prelude::*;
use ndrange_lab_core::content::{Exercise, GalleryKernel};
use ndrange_lab_core::experiment::{EngineChoice, Experiment, Key, Problem};
use ndrange_lab_core::protocol::{Call, Reply, Request};
use ndrange_launch::per_axis;
use ndrange_measure::Study;
use ndrange_trace::{Focus, Inspection, Truth};
use serde_json::json;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

use super::answer::to_js;
use super::browser::{unless, until};
use super::course::Course;
use super::lab::Lab;
use super::worker::unexpected;

#[wasm_bindgen]
pub struct Bridge {
    course: Course,
    lab: Lab,
}

impl Bridge {
    pub fn new(course: Course) -> Self {
        Self { course, lab: course.lab }
    }

    /// The promise rejects with a sentence for the visitor.
    fn errand(&self, call: Result<Call, Problem>) -> Promise {
        let workers = self.lab.workers.get_value();
        future_to_promise(async move {
            let reply = async { workers.errands.ask(call?).await }.await;
            let outcome = match reply {
                Ok(Reply::Graded(grades)) => Ok(to_js(&grades)),
                Ok(Reply::Read(readings)) => readings.map(|readings| to_js(&readings)),
                Ok(Reply::Written(program)) => program.map(JsValue::from),
                other => Err(other.err().unwrap_or_else(unexpected).message),
            };
            outcome.map_err(|message| Error::new(&message).into())
        })
    }
}

// The views call these from within the page's effects, which must not come to depend on what the calls read.
#[wasm_bindgen]
impl Bridge {
    /// `how` is a key, to type `text` into it; or it says what to do with the link in `text`.
    pub fn change(&self, how: &str, text: String) {
        let lab = self.lab;
        untrack(|| match (Key::named(how), how) {
            (Some(Key::Item), _) => lab.change(false, |experiment| experiment.set(Key::Item, text)),
            (Some(key), _) => {
                lab.wants_editor.set(true);
                lab.type_into(key, text);
            }
            (_, "complete") => lab.change(false, |experiment| *experiment = Experiment::from_link(&text)),
            _ => lab.replace(Experiment::from_link(&text)),
        });
    }

    #[wasm_bindgen(js_name = setMode)]
    pub fn set_mode(&self, mode: String) {
        self.lab.set(Key::Mode, mode);
    }

    /// `ids` holds three numbers for each item.
    pub fn mark(&self, ids: &[u32], are_from_gpu: bool) {
        self.lab.marked_truth.set(if are_from_gpu { Truth::Recorded } else { Truth::Modelled });
        self.lab.marked.set(ids.chunks_exact(3).map(|id| per_axis(|axis| id[axis].into())).collect());
    }

    pub fn cancel(&self) {
        self.lab.cancels.update(|count| *count += 1);
    }

    /// The experiment, with a lesson's settings spelled out.
    pub fn link(&self) -> String {
        self.lab.experiment.read_untracked().without_lesson().link()
    }

    pub fn samples(&self) -> JsValue {
        let measurements = untrack(|| Study::ALL.map(|study| self.course.studies.report(study)));
        to_js(&Vec::from_iter(measurements.iter().flatten().flat_map(|measurement| measurement.samples())))
    }

    pub fn gallery(&self) -> JsValue {
        let entry =
            |GalleryKernel { title, experiment }: &GalleryKernel| json!({ "title": title, "link": experiment.link() });
        to_js(&Vec::from_iter(self.lab.content.gallery.iter().map(entry)))
    }

    pub fn exercises(&self) -> JsValue {
        let entry = |Exercise { name, title, task, hints, starter, launches, .. }: &Exercise| json!({ "name": name, "title": title, "task": task, "hints": hints, "starter": starter, "link": launches[0].link() });
        to_js(&Vec::from_iter(self.lab.content.exercises.iter().map(entry)))
    }

    pub fn grade(&self, name: &str, source: String) -> Promise {
        let exercise = self.lab.content.exercise(name).cloned().ok_or_else(unexpected);
        self.errand(exercise.map(|exercise| Call::Grade { exercise, source }))
    }

    #[wasm_bindgen(js_name = readPasted)]
    pub fn read_pasted(&self, text: String) -> Promise {
        self.errand(Ok(Call::ReadPasted(text)))
    }

    #[wasm_bindgen(js_name = hostProgram)]
    pub fn host_program(&self) -> Promise {
        let mut experiment = self.lab.experiment.get_untracked();
        // The program is for another device, so it does not matter whether this GPU can run it.
        experiment.set(Key::Engine, EngineChoice::Simulator.key());
        self.errand(Request::of(&experiment, untrack(|| self.lab.connection.limits())).map(Call::WriteHostProgram))
    }

    /// Looks into the last run. Resolves to null if that is not possible, or another run replaces it first.
    pub fn inspect(&self, focus: JsValue) -> Promise {
        let (lab, focus) = (self.lab, serde_wasm_bindgen::from_value(focus).unwrap_or_default());
        let run = lab.runs.read_untracked().count();
        future_to_promise(async move { Ok(to_js(&inspect(lab, run, focus).await)) })
    }
}

async fn inspect(lab: Lab, run: u32, focus: Focus) -> Option<Inspection> {
    let is_replaced = move || lab.runs.read().count() != run;
    // While an edit is running, the worker has no history. But the edit may yet be taken back.
    until(move || is_replaced() || lab.fresh.get()).await;
    let (request, has_history) = untrack(|| {
        lab.with_finished(|finished| {
            Some((finished.task.request.clone()?.ok()?, finished.report.as_ref()?.has_history))
        })
        .filter(|_| !is_replaced())
    })?;
    let (workers, call) = (lab.workers.get_value(), Call::Inspect((*request).clone(), focus));
    let reply = match has_history {
        true => workers.runs.ask(call).await,
        false => unless(until(is_replaced), workers.inspections.ask(call)).await?,
    };
    if let Ok(Reply::Inspected(inspection)) = reply { inspection } else { None }
}
