//! The files that the page can save.

use js_sys::Array;
use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_experiment::{EngineChoice, Key, Language, experiment_file};
use ndrange_export::tables;
use ndrange_measure::Study;
use ndrange_protocol::{Call, Reply, Request};
use ndrange_text::grouped;
use ndrange_trace::Provenance;

use super::backup::backup_parts;
use super::picture::png;
use crate::ui::browser::files::save_parts;
use crate::ui::browser::timing::{sleep, until};
use crate::ui::state::{CurrentRun, Store, store};
use crate::ui::widgets::Button;

const ROWS_AT_ONCE: u32 = 16_384;

#[derive(Clone, Copy, PartialEq)]
pub enum Export {
    Picture,
    Records,
    Buffers,
    Measurements,
    Experiment,
    HostProgram,
    Workbook,
}

impl Export {
    pub const ALL: [Self; 7] = [
        Self::Picture,
        Self::Records,
        Self::Buffers,
        Self::Measurements,
        Self::Experiment,
        Self::HostProgram,
        Self::Workbook,
    ];

    /// Its button's text, and its file's name.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Picture => ("Picture (PNG)", "ndrange-lab.png"),
            Self::Records => ("Records (CSV)", "ndrange-lab-records.csv"),
            Self::Buffers => ("Buffers (CSV)", "ndrange-lab-buffers.csv"),
            Self::Measurements => ("Measurements (CSV)", "ndrange-lab-measurements.csv"),
            Self::Experiment => ("Experiment (JSON)", "ndrange-lab.json"),
            Self::HostProgram => {
                let experiment = store().current.experiment.read_untracked();
                match experiment.has_source().then(|| experiment.language()) {
                    Some(Language::Cuda) => ("Host program (CUDA)", "ndrange-lab.cu"),
                    Some(Language::Wgsl) => ("Host page (HTML)", "ndrange-lab.html"),
                    _ => ("Host program (C)", "ndrange-lab.c"),
                }
            }
            Self::Workbook => ("All my work (JSON)", "ndrange-lab-work.json"),
        }
    }

    /// The parts of its file, or the reason why there is none.
    async fn parts(self, store: &'static Store, with_answer: bool) -> Result<Array, String> {
        let Store { current, connection, workers, run, history, studies, .. } = *store;
        let text = match self {
            Self::Picture => {
                wait_for_run(run).await?;
                return Ok(Array::of1(&png(store).await.ok_or("No picture is in view. Show one first.")?));
            }
            Self::Records => {
                wait_for_run(run).await?;
                let rows = |start, count| {
                    run.trace.read().as_ref().map(|trace| tables::records(trace, start, count)).unwrap_or_default()
                };
                let total = run.trace.read_untracked().as_ref().map_or(0, |trace| trace.range.item_count());
                return table(run, total, &rows).await;
            }
            Self::Buffers => {
                wait_for_run(run).await?;
                let output = run
                    .output
                    .get_untracked()
                    .filter(|output| !output.results().is_empty())
                    .ok_or("Only a kernel in Code has buffers.")?;
                let source = if output.provenance() == Provenance::Recorded { "recorded" } else { "modelled" };
                let total = output.results().iter().map(|buffer| buffer.after.scalar_count()).max().unwrap_or(0);
                return table(run, total, &|start, count| tables::buffers(output.results(), source, start, count))
                    .await;
            }
            Self::Measurements => {
                let reports =
                    untrack(|| Vec::from_iter(Study::ALL.into_iter().filter_map(|study| studies.report(study))));
                if reports.is_empty() {
                    return Err("Nothing has been measured yet. Run an experiment under “Your GPU”.".into());
                }
                tables::measurements(&reports)
            }
            Self::Experiment => {
                until(move || run.is_settled()).await;
                experiment_file(&untrack(|| history.portable(with_answer)).without(&Key::OF_FRAME))
            }
            Self::HostProgram => {
                let mut experiment = current.experiment.get_untracked();
                // The program is for another device, so it does not matter whether this GPU can run it.
                experiment.set(Key::Engine, EngineChoice::Simulator.key());
                let request =
                    Request::of(&experiment, untrack(|| connection.limits())).map_err(|problem| problem.message)?;
                workers
                    .ask(Call::WriteHostProgram(request), |reply| {
                        if let Reply::Written(program) = reply { Some(program) } else { None }
                    })
                    .await??
            }
            Self::Workbook => return backup_parts(store).await,
        };
        Ok(Array::of1(&text.into()))
    }
}

/// Waits for the run to end. The error says why nothing ran.
async fn wait_for_run(run: &'static CurrentRun) -> Result<(), String> {
    until(move || run.is_settled()).await;
    match run.verdict.get_untracked().and_then(|verdict| verdict.problems.into_iter().next()) {
        Some(problem) => Err(format!("Nothing ran. {}", problem.message)),
        None => Ok(()),
    }
}

/// It pauses between pieces, so that the tab stays alive.
async fn table(run: &CurrentRun, total: u32, rows: &dyn Fn(u32, u32) -> String) -> Result<Array, String> {
    if total > tables::MAX_ROWS {
        return Err(format!("That would be {} rows, and the limit is {}.", grouped(total), grouped(tables::MAX_ROWS)));
    }
    let parts = Array::new();
    let run_count = run.runs.read_untracked().count();
    for start in (0..total.max(1)).step_by(ROWS_AT_ONCE as usize) {
        if run.runs.read_untracked().count() != run_count {
            return Err("Another run took this one's place before it was saved.".into());
        }
        parts.push(&untrack(|| rows(start, ROWS_AT_ONCE)).into());
        sleep(0).await;
    }
    Ok(parts)
}

#[component]
pub fn ExportButtons(exports: &'static [Export], #[prop(optional, into)] with_answer: Signal<bool>) -> impl IntoView {
    let store = store();
    let news = RwSignal::new(String::new());
    let button = move |&export: &Export| {
        let (text, name) = export.names();
        let on_press = move || {
            news.set("Working…".into());
            let parts = export.parts(store, with_answer.get());
            spawn_local(async move {
                news.set(save_parts(name, parts.await).unwrap_or_else(|cause| cause));
            });
        };
        view! { <Button on_press>{text}</Button> }
    };
    view! {
        <span class="fixes">{exports.iter().map(button).collect_view()}</span>
        " " <span role="status">{news}</span>
    }
}
