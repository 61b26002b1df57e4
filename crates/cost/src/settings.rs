//! The keys of an experiment that only its cost depends on.

use std::collections::BTreeMap;

use ndrange_experiment::{Echo, Experiment, Key, Reading};
use ndrange_findings::CostModel;
use ndrange_launch::{read_sizes, write_sizes};
use ndrange_text::{joined, quoted};

use crate::occupancy::{CARDS, Card, Demand, Occupancy};

/// The error is a sentence for the visitor.
pub fn cost_model(experiment: &Experiment) -> Result<CostModel, String> {
    let power_of_two = |key: Key| {
        let size = experiment
            .get(key)
            .trim()
            .parse()
            .ok()
            .filter(|size: &u32| size.is_power_of_two() && (4..=128).contains(size));
        size.ok_or_else(|| {
            format!("{} is a power of two from 4 to 128, not {}.", key.name(), quoted(experiment.get(key)))
        })
    };
    Ok(CostModel { width: power_of_two(Key::SubgroupWidth)?, sector_bytes: power_of_two(Key::SectorBytes)? })
}

pub fn card_of(experiment: &Experiment) -> Result<Option<Card>, String> {
    let key = experiment.get(Key::Card).trim();
    let found = CARDS.into_iter().find(|card| card.key.eq_ignore_ascii_case(key));
    let unknown = || format!("card is one of {}, not {}.", joined(CARDS.map(|card| card.key), ", "), quoted(key));
    if key.is_empty() { Ok(None) } else { found.map(Some).ok_or_else(unknown) }
}

/// For groups of so many items. Without a kernel's own `local_bytes`, the typed ones count.
pub fn occupancy_of(
    experiment: &Experiment,
    card: Card,
    items: u32,
    local_bytes: Option<u32>,
) -> Result<Occupancy, String> {
    let typed = |key: Key| match read_sizes(experiment.get(key), Some(1)).map_err(|cause| cause.to_string())?.axes[..] {
        [] => Ok(0),
        [count] => Ok(count.try_into().unwrap_or(u32::MAX)),
        _ => Err(format!("{} is one number.", key.name())),
    };
    let local_bytes = local_bytes.map_or_else(|| typed(Key::LocalBytes), Ok)?;
    Ok(Occupancy { card, demand: Demand { items, registers: typed(Key::Registers)?, local_bytes } })
}

/// The experiment's kernel and launch, as the text of the key `baseline`.
pub fn pinned(experiment: &Experiment) -> String {
    let mut own = experiment.without_lesson();
    own.release_guesses();
    let kept = Experiment::default()
        .with_keys_of(&own, &Key::OF_LAUNCH)
        .with_keys_of(&own, &Key::OF_KERNEL)
        .without(&[Key::Data]);
    serde_json::to_string(&kept.pairs()).unwrap_or_default()
}

/// It has its own kernel and launch, and the experiment's data files, device and model.
pub fn baseline_of(experiment: &Experiment) -> Option<Result<Experiment, String>> {
    let text = Some(experiment.get(Key::Baseline)).filter(|text| !text.trim().is_empty())?;
    let as_typed = |(name, value): (String, serde_json::Value)| {
        (name, value.as_str().map_or_else(|| value.to_string(), String::from))
    };
    let pairs = serde_json::from_str::<BTreeMap<String, serde_json::Value>>(text);
    let own =
        pairs.map(|pairs| Experiment::from_pairs(pairs.into_iter().map(as_typed))).ok().filter(Experiment::has_source);
    let whole = |own: Experiment| {
        experiment
            .without_lesson()
            .without(&[Key::Baseline])
            .with_keys_of(&own, &Key::OF_LAUNCH)
            .with_keys_of(&own, &Key::OF_KERNEL)
            .with_keys_of(experiment, &[Key::Data])
    };
    Some(own.map(whole).ok_or_else(|| "The baseline is not an object with a source.".into()))
}

/// With each side of the launch, and of the baseline's, so many times as long. Buffers and sizes are then guessed anew.
pub fn enlarged(experiment: &Experiment, factor: u64) -> Experiment {
    let mut larger = experiment.clone();
    if let [Echo { key, sizes: Ok(sides), .. }, ..] = &Reading::of(experiment).echoes {
        larger.set(*key, write_sizes(&Vec::from_iter(sides.iter().map(|side| side.saturating_mul(factor)))));
    }
    larger.set(Key::Args, "");
    larger.set(Key::Guessed, "");
    if let Some(Ok(baseline)) = baseline_of(experiment) {
        larger.set(Key::Baseline, pinned(&enlarged(&baseline, factor)));
    }
    larger
}
