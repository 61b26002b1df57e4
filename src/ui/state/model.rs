//! The hardware that the model of compute units assumes, and the schedule that follows from it.

use leptos::prelude::*;
use ndrange_lab_core::cost::{Occupancy, card_of, occupancy_of};
use ndrange_lab_core::experiment::Key;
use ndrange_lab_core::schedule::{MAX_UNITS, Schedule};
use ndrange_launch::{Device, product, read_sizes};
use ndrange_measure::Study;
use ndrange_trace::MODELLED_SUBGROUP_WIDTH;

use super::lab::Lab;
use super::studies::Studies;

#[derive(Clone, PartialEq)]
pub struct Hardware {
    pub units: u32,
    /// `None` for the subgroups of the present run.
    pub width: Option<u32>,
    pub origin: String,
}

pub struct Model {
    pub hardware: Memo<Result<Hardware, String>>,
    pub estimate: Memo<Option<u32>>,
    /// Of the present launch's groups. `None` unless a card is chosen.
    pub occupancy: Memo<Option<Result<Occupancy, String>>>,
    /// Its units are places for one group each, of which a compute unit has `groups_on_a_unit`. It is `None` while the
    /// last picture is of an earlier launch.
    pub schedule: Memo<Option<Schedule>>,
}

impl Model {
    pub fn new(lab: &'static Lab, studies: &'static Studies) -> Self {
        let estimate =
            Memo::new(move |_| studies.timing(Study::Waves).report?.period().filter(|&units| units <= MAX_UNITS));
        let hardware = Memo::new(move |_| match (card_of(&lab.experiment.read())?, lab.text(Key::Units)) {
            (Some(card), typed) if typed.trim().is_empty() => Ok(Hardware {
                units: card.units,
                width: Some(MODELLED_SUBGROUP_WIDTH),
                origin: format!("as on the {}", card.name),
            }),
            (_, typed) => hardware(&typed, lab.settings().map(|settings| settings.device), estimate.get()),
        });
        let occupancy = Memo::new(move |_| {
            let (card, items) = (card_of(&lab.experiment.read()).ok()??, product(lab.plan()?.largest_group()));
            Some(occupancy_of(&lab.experiment.read(), card, items.try_into().unwrap_or(u32::MAX), None))
        });
        let schedule = Memo::new(move |_| {
            let Hardware { units, width, .. } = hardware.get().ok()?;
            let units = Some(units * groups_on_a_unit(occupancy)).filter(|&places| places > 0)?;
            let trace = lab.trace.read();
            let trace = trace.as_ref().filter(|_| !lab.looks_stale())?;
            let own_width = trace.item_at([0; 3])?.record.lane.width;
            Some(Schedule { range: trace.range.clone(), units, width: width.unwrap_or(own_width) })
        });
        Self { hardware, estimate, occupancy, schedule }
    }

    pub fn groups_on_a_unit(&self) -> u32 {
        groups_on_a_unit(self.occupancy)
    }
}

fn groups_on_a_unit(occupancy: Memo<Option<Result<Occupancy, String>>>) -> u32 {
    occupancy.get().map_or(1, |found| found.map_or(0, |occupancy| occupancy.groups()))
}

/// What was typed; else the device that judges the launch; else the estimate; else a small real card.
fn hardware(typed: &str, judging: Option<Device>, estimate: Option<u32>) -> Result<Hardware, String> {
    let named = |device: Device| {
        Some(Hardware {
            units: device.compute_units()?,
            width: Some(MODELLED_SUBGROUP_WIDTH),
            origin: format!("as on the {}", device.name()),
        })
    };
    let own = |units, origin: &str| Hardware { units, width: None, origin: origin.into() };
    let estimated = estimate.map(|units| own(units, "as measured on your GPU"));
    let found = match Device::ALL.into_iter().find(|device| device.key() == typed).and_then(named) {
        Some(hardware) => Some(hardware),
        None => match read_sizes(typed, Some(1)).map_err(|cause| cause.to_string())?.axes[..] {
            [] => judging.and_then(named).or(estimated).or_else(|| named(Device::Gtx1650Ti)),
            [units] => (1..=MAX_UNITS.into()).contains(&units).then(|| {
                own(units as u32, if estimate == Some(units as u32) { "as measured on your GPU" } else { "as typed" })
            }),
            _ => None,
        },
    };
    found.ok_or_else(|| format!("Type one number from 1 to {MAX_UNITS}."))
}
