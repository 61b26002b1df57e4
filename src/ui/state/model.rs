//! The hardware that the model of compute units assumes, and the schedule that follows from it.

use leptos::prelude::*;
use ndrange_lab_core::experiment::Key;
use ndrange_lab_core::schedule::{MAX_UNITS, Schedule};
use ndrange_launch::{Device, read_sizes};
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
    /// `None` while the last picture is of an earlier launch.
    pub schedule: Memo<Option<Schedule>>,
}

impl Model {
    pub fn new(lab: &'static Lab, studies: &'static Studies) -> Self {
        let estimate =
            Memo::new(move |_| studies.timing(Study::Waves).report?.period().filter(|&units| units <= MAX_UNITS));
        let hardware = Memo::new(move |_| {
            hardware(&lab.text(Key::Units), lab.settings().map(|settings| settings.device), estimate.get())
        });
        let schedule = Memo::new(move |_| {
            let Hardware { units, width, .. } = hardware.get().ok()?;
            let trace = lab.trace.read();
            let trace = trace.as_ref().filter(|_| !lab.looks_stale())?;
            let own_width = trace.item_at([0; 3])?.record.lane.width;
            Some(Schedule { range: trace.range.clone(), units, width: width.unwrap_or(own_width) })
        });
        Self { hardware, estimate, schedule }
    }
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
