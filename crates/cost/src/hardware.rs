//! The hardware that the model of compute units assumes.

use ndrange_experiment::{Experiment, Key};
use ndrange_launch::{Device, Plan, product, read_sizes};
use ndrange_trace::{MODELLED_SUBGROUP_WIDTH, Trace};

use crate::occupancy::Occupancy;
use crate::settings::{card_of, occupancy_of};
use crate::waves::{MAX_UNITS, WaveModel};

#[derive(Clone, PartialEq)]
pub struct Hardware {
    pub units: u32,
    /// `None` for the subgroups of the present run.
    pub width: Option<u32>,
    pub origin: String,
}

impl Hardware {
    /// `judging` is the device that judges the launch, and `estimate` the units that were measured.
    pub fn of(experiment: &Experiment, judging: Option<Device>, estimate: Option<u32>) -> Result<Self, String> {
        match (card_of(experiment)?, experiment.get(Key::Units)) {
            (Some(card), typed) if typed.trim().is_empty() => Ok(Self {
                units: card.units,
                width: Some(MODELLED_SUBGROUP_WIDTH),
                origin: format!("as on the {}", card.name),
            }),
            (_, typed) => hardware(typed, judging, estimate),
        }
    }

    /// Its units are places for one group each.
    pub fn schedule(&self, trace: &Trace, groups_on_a_unit: u32) -> Option<WaveModel> {
        let units = Some(self.units * groups_on_a_unit).filter(|&places| places > 0)?;
        let own_width = trace.item_at([0; 3])?.record.lane.width;
        Some(WaveModel { range: trace.range.clone(), units, width: self.width.unwrap_or(own_width) })
    }
}

/// Of a launch's groups. `None` unless a card is chosen.
pub fn occupancy_in(experiment: &Experiment, plan: &Plan) -> Option<Result<Occupancy, String>> {
    let card = card_of(experiment).ok()??;
    let items = product(plan.largest_group());
    Some(occupancy_of(experiment, card, items.try_into().unwrap_or(u32::MAX), None))
}

pub fn groups_on_a_unit(occupancy: &Option<Result<Occupancy, String>>) -> u32 {
    occupancy.as_ref().map_or(1, |found| found.as_ref().map_or(0, Occupancy::groups))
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
