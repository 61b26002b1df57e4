//! The keys of an experiment that only its cost depends on.

use ndrange_experiment::{Experiment, Key};
use ndrange_findings::CostModel;
use ndrange_launch::read_sizes;
use ndrange_text::{joined, quoted};

use crate::occupancy::{CARDS, Card, Demand, Occupancy};

/// The error is a sentence for the visitor.
pub fn cost_model(experiment: &Experiment) -> Result<CostModel, String> {
    Ok(CostModel {
        width: read_power_of_two(experiment, Key::SubgroupWidth)?,
        sector_bytes: read_power_of_two(experiment, Key::SectorBytes)?,
    })
}

fn read_power_of_two(experiment: &Experiment, key: Key) -> Result<u32, String> {
    let text = experiment.get(key);
    match text.trim().parse::<u32>() {
        Ok(size @ 4..=128) if size.is_power_of_two() => Ok(size),
        _ => Err(format!("{} is a power of two from 4 to 128, not {}.", key.name(), quoted(text))),
    }
}

/// `None` if no card is chosen.
pub fn card_of(experiment: &Experiment) -> Result<Option<Card>, String> {
    let key = experiment.get(Key::Card).trim();
    if key.is_empty() {
        return Ok(None);
    }
    match CARDS.into_iter().find(|card| card.key.eq_ignore_ascii_case(key)) {
        Some(card) => Ok(Some(card)),
        None => Err(format!("card is one of {}, not {}.", joined(CARDS.map(|card| card.key), ", "), quoted(key))),
    }
}

/// For groups of so many items. Without a kernel's own `local_bytes`, the typed ones count.
pub fn occupancy_of(
    experiment: &Experiment,
    card: Card,
    items: u32,
    local_bytes: Option<u32>,
) -> Result<Occupancy, String> {
    let local_bytes = match local_bytes {
        Some(bytes) => bytes,
        None => read_count(experiment, Key::LocalBytes)?,
    };
    let registers = read_count(experiment, Key::Registers)?;
    Ok(Occupancy { card, demand: Demand { items, registers, local_bytes } })
}

fn read_count(experiment: &Experiment, key: Key) -> Result<u32, String> {
    let sizes = read_sizes(experiment.get(key), Some(1)).map_err(|cause| cause.to_string())?;
    match sizes.axes[..] {
        [] => Ok(0),
        [count] => Ok(count.try_into().unwrap_or(u32::MAX)),
        _ => Err(format!("{} is one number.", key.name())),
    }
}
