//! The hardware that the model of compute units assumes.

use ndrange_experiment::{Experiment, Key, Origin, Setting};
use ndrange_launch::{Device, Plan, product, read_sizes};
use ndrange_text::quoted;
use ndrange_trace::{MODELLED_SUBGROUP_WIDTH, Trace};

use crate::occupancy::Occupancy;
use crate::settings::{card_of, occupancy_of};
use crate::waves::{MAX_UNITS, WaveModel};

#[derive(Clone, PartialEq)]
pub struct Hardware {
    pub units: u32,
    /// `None` for the subgroups of the present run.
    pub width: Option<u32>,
    /// Where the number of units comes from, in words such as "as typed".
    pub origin: String,
}

impl Hardware {
    /// `judging` is the device that judges the launch, and `estimate` the units that were measured.
    ///
    /// A number that was given comes first. Then come the chosen card, that device, the estimate, and a small real card.
    pub fn of(experiment: &Experiment, judging: Option<Device>, estimate: Option<u32>) -> Result<Self, String> {
        let typed = experiment.get(Key::Units);
        let typed_device = Device::ALL.into_iter().find(|device| device.key() == typed);
        // One card's units must not hold another card's groups.
        if let Some(card) = card_of(experiment)?
            && (typed.trim().is_empty() || typed_device.is_some())
        {
            return Ok(Self::like(card.name, card.units));
        }
        if let Some(hardware) = typed_device.and_then(Self::of_device) {
            return Ok(hardware);
        }
        let hardware = match read_sizes(typed, Some(1)).map_err(|cause| cause.to_string())?.axes[..] {
            [] => {
                let estimated = estimate.map(|units| Self::with_units(units, estimate));
                judging.and_then(Self::of_device).or(estimated).or_else(|| Self::of_device(Device::Gtx1650Ti))
            }
            [units] if (1..=MAX_UNITS.into()).contains(&units) => {
                let mut hardware = Self::with_units(units as u32, estimate);
                let name = experiment.get(Key::DeviceName);
                if !name.is_empty() && experiment.origin(Setting::Units) != Origin::Typed {
                    hardware.origin = format!("as on {}", quoted(name));
                }
                Some(hardware)
            }
            _ => None,
        };
        hardware.ok_or_else(|| format!("Type one number from 1 to {MAX_UNITS}."))
    }

    fn like(name: &str, units: u32) -> Self {
        Self { units, width: Some(MODELLED_SUBGROUP_WIDTH), origin: format!("as on the {name}") }
    }

    /// `None` if its number of compute units is not known.
    fn of_device(device: Device) -> Option<Self> {
        Some(Self::like(device.name(), device.compute_units()?))
    }

    fn with_units(units: u32, estimate: Option<u32>) -> Self {
        let origin = if estimate == Some(units) { "as measured on your GPU" } else { "as typed" };
        Self { units, width: None, origin: origin.into() }
    }

    /// The waves in which a launch would run. The model has one unit for each group that can run at one time.
    pub fn wave_model(&self, trace: &Trace, groups_on_a_unit: u32) -> Option<WaveModel> {
        let units = self.units * groups_on_a_unit;
        if units == 0 {
            return None;
        }
        let traced_width = trace.item_at([0; 3])?.record.lane.width;
        Some(WaveModel { range: trace.range.clone(), units, width: self.width.unwrap_or(traced_width) })
    }
}

/// Names a card under `units` or `card`. If the other key names one too, it follows.
pub fn choose_card(experiment: &mut Experiment, key: Key, card: &str) {
    let names_device = Device::ALL.iter().any(|device| device.key() == experiment.get(Key::Units));
    if key == Key::Units && !experiment.get(Key::Card).is_empty() {
        experiment.set(Key::Card, card);
    } else if key == Key::Card && names_device && !card.is_empty() {
        experiment.set(Key::Units, "");
    }
    experiment.set(key, card);
}

/// The occupancy of a launch's groups. `None` unless a card is chosen.
pub fn occupancy_in(experiment: &Experiment, plan: &Plan) -> Option<Result<Occupancy, String>> {
    let Ok(Some(card)) = card_of(experiment) else { return None };
    let items = product(plan.largest_group());
    Some(occupancy_of(experiment, card, items.try_into().unwrap_or(u32::MAX), None))
}

/// Without a card, a unit holds one group. With settings that cannot be read, it holds none.
pub fn groups_on_a_unit(occupancy: &Option<Result<Occupancy, String>>) -> u32 {
    match occupancy {
        None => 1,
        Some(Ok(occupancy)) => occupancy.groups(),
        Some(Err(_)) => 0,
    }
}
