//! The hardware that the model of compute units assumes, and the waves that follow from it.

use leptos::prelude::*;
use ndrange_cost::{Hardware, MAX_UNITS, Occupancy, WaveModel, groups_on_a_unit, occupancy_in};
use ndrange_measure::Study;

use super::current_experiment::CurrentExperiment;
use super::current_run::CurrentRun;
use super::studies::Studies;

pub struct ComputeUnits {
    pub hardware: Memo<Result<Hardware, String>>,
    /// The number of compute units that the Waves study found.
    pub estimate: Memo<Option<u32>>,
    /// Of the present launch's groups. `None` unless a card is chosen.
    pub occupancy: Memo<Option<Result<Occupancy, String>>>,
    /// Its units are places for one group each, of which a compute unit has `groups_on_a_unit`. It is `None` while the
    /// last picture is of an earlier launch.
    pub wave_model: Memo<Option<WaveModel>>,
}

impl ComputeUnits {
    pub fn new(current: &'static CurrentExperiment, run: &'static CurrentRun, studies: &'static Studies) -> Self {
        let estimate =
            Memo::new(move |_| studies.state(Study::Waves).report?.period().filter(|&units| units <= MAX_UNITS));
        let hardware = Memo::new(move |_| {
            Hardware::of(&current.experiment.read(), current.settings().map(|settings| settings.device), estimate.get())
        });
        let occupancy = Memo::new(move |_| occupancy_in(&current.experiment.read(), &run.plan()?));
        let wave_model = Memo::new(move |_| {
            let hardware = hardware.get().ok()?;
            let groups = groups_on_a_unit(&occupancy.read());
            let trace = run.trace.read();
            let trace = trace.as_ref()?;
            if run.looks_stale() { None } else { hardware.wave_model(trace, groups) }
        });
        Self { hardware, estimate, occupancy, wave_model }
    }

    pub fn groups_on_a_unit(&self) -> u32 {
        groups_on_a_unit(&self.occupancy.read())
    }
}
