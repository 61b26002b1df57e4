//! A launch that has been tried on the reference of a drafted exercise.

use ndrange_experiment::{Experiment, Key, Parameter, Spec};
use ndrange_protocol::{Report, Request, results_of};

use crate::engine::Engine;
use crate::environment::Budgets;
use crate::grading::{checked_request, grading_budgets};

pub struct Trial {
    /// It has the reference as its source, and all of its arguments are spelled out.
    pub launch: Experiment,
    pub report: Report,
}

impl Trial {
    pub fn of(mut launch: Experiment, budgets: Budgets, engine: &mut Engine) -> Self {
        let report = engine.simulate(&checked_request(&launch, launch.get(Key::Source), false), budgets);
        // Guesses go by what a kernel does, so the starter would get other ones. They are therefore written down.
        if let Some(sequence) = &report.sequence {
            for buffer in &sequence.buffers {
                launch.set_buffer(&buffer.name, Some(buffer.spec.clone()));
            }
        } else {
            let mut arguments = Vec::new();
            for (parameter, spec) in report.parameters.iter().zip(&report.specs) {
                if !parameter.is_implicit {
                    arguments.push(Some(spec.clone()));
                }
            }
            launch.set_arguments(&arguments);
        }
        Self { launch, report }
    }

    pub fn request(&self) -> Request {
        checked_request(&self.launch, self.launch.get(Key::Source), false)
    }

    /// `None` unless the run is clean: it ends, it has no finding, and it changes a buffer.
    pub fn if_clean(launch: Experiment, engine: &mut Engine) -> Option<Self> {
        let trial = Self::of(launch, grading_budgets(), engine);
        let report = &trial.report;
        let is_clean = report.has_run()
            && report.run.findings.is_empty()
            && results_of(report).iter().any(|buffer| buffer.has_changed);
        is_clean.then_some(trial)
    }

    /// Its launch, with `change` applied to each argument that the teacher has not `typed`. `change` also gets the
    /// argument's index. `None` if that changes nothing, and for a sequence.
    pub fn with_guesses_changed(
        &self,
        typed: &Experiment,
        change: impl Fn(usize, &Parameter, Spec) -> Spec,
    ) -> Option<Experiment> {
        let typed = typed.typed_arguments();
        let before = self.launch.typed_arguments();
        let mut after = Vec::new();
        for (index, (spec, parameter)) in before.iter().zip(&self.report.parameters).enumerate() {
            let was_typed = typed.get(index).is_some_and(Option::is_some);
            let spec = spec.clone();
            after.push(if was_typed { spec } else { spec.map(|spec| change(index, parameter, spec)) });
        }
        let mut launch = self.launch.clone();
        launch.set_arguments(&after);
        (after != before && !launch.is_sequence()).then_some(launch)
    }
}
