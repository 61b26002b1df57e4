//! Starts and cancels the timed experiments, one at a time, and keeps their reports.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_gpu::{TimerOptions, measure};
use ndrange_lab_core::experiment::Key;
use ndrange_measure::{Measurement, Study, UnevenSetup};
use ndrange_trace::GpuError;

use super::browser::until;
use super::lab::Lab;

/// Redrawing a chart takes GPU time too, so it happens only so often.
const REDRAW_MS: f64 = 120.0;

#[derive(Clone, Default, PartialEq)]
pub struct Outcome {
    pub report: Option<Measurement>,
    /// Why the last run did not finish.
    pub trouble: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Studies {
    lab: Lab,
    pub running: RwSignal<Option<Study>>,
    /// Counts starts and cancels: a run goes on while this is still its own.
    turn: StoredValue<u32>,
    busy: RwSignal<bool>,
    outcomes: [RwSignal<Outcome>; 3],
}

impl Studies {
    pub fn new(lab: Lab) -> Self {
        let outcomes = Study::ALL.map(|_| RwSignal::default());
        Self { lab, running: RwSignal::new(None), turn: StoredValue::new(0), busy: RwSignal::new(false), outcomes }
    }

    pub fn outcome(self, study: Study) -> Outcome {
        self.outcomes[study as usize].get()
    }

    /// This adapter's report; with no GPU, the stored one.
    pub fn report(self, study: Study) -> Option<Measurement> {
        self.outcome(study)
            .report
            .or_else(|| self.lab.connection.trouble().and_then(|_| self.lab.content.stored_run(study).cloned()))
    }

    pub fn uneven_setup(self) -> Result<UnevenSetup, String> {
        let launch = self.lab.settings().map(|settings| settings.launch);
        UnevenSetup::read(&self.lab.text(Key::UnevenSize), &self.lab.text(Key::UnevenKernel), launch.as_ref())
    }

    pub fn cancel(self) {
        self.turn.update_value(|turn| *turn += 1);
        if let Some(study) = self.running.try_update(Option::take).flatten() {
            self.outcomes[study as usize]
                .update(|outcome| outcome.trouble = Some("Cancelled, so there is no conclusion.".into()));
        }
    }

    pub fn start(self, study: Study) {
        self.cancel();
        let (outcome, turn, connection) = (self.outcomes[study as usize], self.turn.get_value(), self.lab.connection);
        let setup = match untrack(|| self.uneven_setup()) {
            Err(cause) if study == Study::Uneven => return outcome.update(|outcome| outcome.trouble = Some(cause)),
            setup => setup.unwrap_or_default(),
        };
        outcome.set(Outcome::default());
        self.running.set(Some(study));
        spawn_local(async move {
            // Nothing else of this page's may be on the GPU.
            until(move || !self.busy.get() && self.lab.is_settled()).await;
            let is_wanted = || self.turn.get_value() == turn;
            let (generation, mut result) = (untrack(|| connection.generation()), Ok(None));
            if let Some(gpu) = connection.gpu().filter(|_| is_wanted()) {
                let drawn_at = std::cell::Cell::new(0.0);
                let observer = |report: &Measurement| {
                    if is_wanted() && js_sys::Date::now() - drawn_at.get() > REDRAW_MS {
                        drawn_at.set(js_sys::Date::now());
                        outcome.update(|outcome| outcome.report = Some(report.clone()));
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
                outcome.update(|outcome| match result {
                    Ok(report) => outcome.report = report,
                    Err(error) => outcome.trouble = Some(error.to_string()),
                });
            }
        });
    }
}
