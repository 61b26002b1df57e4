//! Starts and cancels the timed experiments, one at a time, and keeps their reports.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_course::Content;
use ndrange_experiment::Key;
use ndrange_gpu::{TimerOptions, measure};
use ndrange_gpu_work::GpuError;
use ndrange_measure::{Measurement, Study, UnevenSetup};

use super::connection::Connection;
use super::current_experiment::CurrentExperiment;
use super::current_run::CurrentRun;
use crate::ui::browser::timing::until;

/// Redrawing a chart takes GPU time too, so it happens only so often.
const REDRAW_MS: f64 = 120.0;

#[derive(Clone, Default, PartialEq)]
pub struct Timing {
    pub report: Option<Measurement>,
    /// Why the last run did not finish.
    pub trouble: Option<String>,
    /// Whether the visitor has asked for the stored run instead.
    pub wants_stored: bool,
}

pub struct Studies {
    content: &'static Content,
    current: &'static CurrentExperiment,
    connection: &'static Connection,
    run: &'static CurrentRun,
    pub running: RwSignal<Option<Study>>,
    /// Counts starts and cancels: a run goes on while this is still its own.
    turn: StoredValue<u32>,
    busy: RwSignal<bool>,
    timings: [RwSignal<Timing>; 3],
}

impl Studies {
    pub fn new(
        content: &'static Content,
        current: &'static CurrentExperiment,
        connection: &'static Connection,
        run: &'static CurrentRun,
    ) -> Self {
        let timings = Study::ALL.map(|_| RwSignal::default());
        Self {
            content,
            current,
            connection,
            run,
            running: RwSignal::new(None),
            turn: StoredValue::new(0),
            busy: RwSignal::new(false),
            timings,
        }
    }

    pub fn timing(&self, study: Study) -> Timing {
        self.timings[study as usize].get()
    }

    /// This adapter's report, or else the stored one if there is no GPU or the visitor asked for that.
    pub fn report(&self, study: Study) -> Option<Measurement> {
        let Timing { report, wants_stored, .. } = self.timing(study);
        let is_stored = wants_stored || (report.is_none() && self.connection.trouble().is_some());
        if is_stored { self.content.stored_run(study).cloned() } else { report.filter(|_| !self.is_outdated(study)) }
    }

    /// Whether the settings have changed since they were measured.
    pub fn is_outdated(&self, study: Study) -> bool {
        let measured = self.timing(study).report.map(|report| report.uneven);
        study == Study::Uneven && measured.is_some() && measured != self.uneven_setup().ok()
    }

    pub fn show_stored(&self, study: Study) {
        self.cancel();
        self.timings[study as usize].set(Timing { wants_stored: true, ..Timing::default() });
    }

    pub fn uneven_setup(&self) -> Result<UnevenSetup, String> {
        let launch = self.current.settings().map(|settings| settings.launch);
        UnevenSetup::read(&self.current.text(Key::UnevenSize), &self.current.text(Key::UnevenKernel), launch.as_ref())
    }

    pub fn cancel(&self) {
        self.turn.update_value(|turn| *turn += 1);
        if let Some(study) = self.running.try_update(Option::take).flatten() {
            self.timings[study as usize].update(|timing| {
                timing.trouble = Some("The measurement was cancelled, so there is no conclusion.".into())
            });
        }
    }

    pub fn start(&'static self, study: Study) {
        self.cancel();
        let timing = self.timings[study as usize];
        let turn = self.turn.get_value();
        let connection = self.connection;
        let setup = match untrack(|| self.uneven_setup()) {
            Err(cause) if study == Study::Uneven => return timing.update(|timing| timing.trouble = Some(cause)),
            setup => setup.unwrap_or_default(),
        };
        timing.set(Timing::default());
        self.running.set(Some(study));
        spawn_local(async move {
            // Nothing else of this page's may be on the GPU.
            until(move || !self.busy.get() && self.run.is_settled()).await;
            let is_wanted = || self.turn.get_value() == turn;
            let generation = untrack(|| connection.generation());
            let mut result = Ok(None);
            if let Some(gpu) = connection.gpu().filter(|_| is_wanted()) {
                let drawn_at = std::cell::Cell::new(0.0);
                let observer = |report: &Measurement| {
                    if is_wanted() && js_sys::Date::now() - drawn_at.get() > REDRAW_MS {
                        drawn_at.set(js_sys::Date::now());
                        timing.update(|timing| timing.report = Some(report.clone()));
                    }
                    is_wanted()
                };
                let limits = gpu.adapter.limits.group;
                self.busy.set(true);
                result = measure(gpu, (study, setup), limits, TimerOptions::default(), &observer).await.map(Some);
                self.busy.set(false);
            }
            if result == Err(GpuError::Lost) {
                connection.report_loss(generation);
            }
            if is_wanted() {
                self.running.set(None);
                timing.update(|timing| match result {
                    Ok(report) => timing.report = report,
                    Err(error) => timing.trouble = Some(error.to_string()),
                });
            }
        });
    }
}
