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
pub struct StudyState {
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
    /// Counts starts and cancels: a run goes on only while this is as it was at its start.
    turn: StoredValue<u32>,
    busy: RwSignal<bool>,
    waves: RwSignal<StudyState>,
    lanes: RwSignal<StudyState>,
    uneven: RwSignal<StudyState>,
}

impl Studies {
    pub fn new(
        content: &'static Content,
        current: &'static CurrentExperiment,
        connection: &'static Connection,
        run: &'static CurrentRun,
    ) -> Self {
        Self {
            content,
            current,
            connection,
            run,
            running: RwSignal::new(None),
            turn: StoredValue::new(0),
            busy: RwSignal::new(false),
            waves: RwSignal::default(),
            lanes: RwSignal::default(),
            uneven: RwSignal::default(),
        }
    }

    fn signal_of(&self, study: Study) -> RwSignal<StudyState> {
        match study {
            Study::Waves => self.waves,
            Study::Lanes => self.lanes,
            Study::Uneven => self.uneven,
        }
    }

    pub fn state(&self, study: Study) -> StudyState {
        self.signal_of(study).get()
    }

    /// This adapter's report, or else the stored one if there is no GPU or the visitor asked for that.
    pub fn report(&self, study: Study) -> Option<Measurement> {
        let StudyState { report, wants_stored, .. } = self.state(study);
        let is_stored = wants_stored || (report.is_none() && self.connection.trouble().is_some());
        if is_stored {
            return self.content.stored_run(study).cloned();
        }
        let report = report?;
        (!self.is_outdated(study)).then_some(report)
    }

    /// Whether the settings have changed since they were measured.
    pub fn is_outdated(&self, study: Study) -> bool {
        let measured = self.state(study).report.map(|report| report.uneven);
        study == Study::Uneven && measured.is_some() && measured != self.uneven_setup().ok()
    }

    pub fn show_stored(&self, study: Study) {
        self.cancel();
        self.signal_of(study).set(StudyState { wants_stored: true, ..StudyState::default() });
    }

    pub fn uneven_setup(&self) -> Result<UnevenSetup, String> {
        let launch = self.current.settings().map(|settings| settings.launch);
        UnevenSetup::read(&self.current.text(Key::UnevenSize), &self.current.text(Key::UnevenKernel), launch.as_ref())
    }

    pub fn cancel(&self) {
        self.turn.update_value(|turn| *turn += 1);
        if let Some(study) = self.running.try_update(Option::take).flatten() {
            self.signal_of(study).update(|state| {
                state.trouble = Some("The measurement was cancelled, so there is no conclusion.".into());
            });
        }
    }

    pub fn start(&'static self, study: Study) {
        self.cancel();
        let state = self.signal_of(study);
        let turn = self.turn.get_value();
        let connection = self.connection;
        let setup = match untrack(|| self.uneven_setup()) {
            Err(cause) if study == Study::Uneven => {
                state.update(|state| state.trouble = Some(cause));
                return;
            }
            setup => setup.unwrap_or_default(),
        };
        state.set(StudyState::default());
        self.running.set(Some(study));
        spawn_local(async move {
            // Nothing else of this page's may be on the GPU.
            until(move || !self.busy.get() && self.run.is_settled()).await;
            let is_wanted = || self.turn.get_value() == turn;
            let generation = untrack(|| connection.generation());
            let mut result = Ok(None);
            if let Some(gpu) = connection.gpu()
                && is_wanted()
            {
                let drawn_at = std::cell::Cell::new(0.0);
                let observer = |report: &Measurement| {
                    if is_wanted() && js_sys::Date::now() - drawn_at.get() > REDRAW_MS {
                        drawn_at.set(js_sys::Date::now());
                        state.update(|state| state.report = Some(report.clone()));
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
                state.update(|state| match result {
                    Ok(report) => state.report = report,
                    Err(error) => state.trouble = Some(error.to_string()),
                });
            }
        });
    }
}
