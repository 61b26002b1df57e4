//! A launch that has been tried on the reference of a drafted exercise.

use ndrange_experiment::{Check, Experiment, Key, Parameter, Spec};
use ndrange_protocol::{Ask, Report, results_of};

pub struct Trial {
    /// All of its arguments are spelled out.
    pub launch: Experiment,
    pub report: Box<Report>,
}

impl Trial {
    pub async fn of(mut launch: Experiment, source: &str, engine: &impl Ask) -> Result<Self, String> {
        launch.set(Key::Source, source);
        let report = engine.simulate(&launch, Check::Always).await?;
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
        Ok(Self { launch, report })
    }

    /// `None` unless the run is clean: it ends, it has no finding, and it changes a buffer.
    pub async fn if_clean(launch: Experiment, source: &str, engine: &impl Ask) -> Option<Self> {
        let trial = Self::of(launch, source, engine).await.ok()?;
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
