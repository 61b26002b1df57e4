//! The baseline: a kernel with its launch, which the visitor has pinned to compare their next ones with.

use std::collections::BTreeMap;

use ndrange_experiment::{Echo, Experiment, Key, Reading};
use ndrange_launch::write_sizes;
use serde_json::Value;

/// The experiment's kernel and launch, as the text of the key `baseline`.
pub fn pinned(experiment: &Experiment) -> String {
    let mut standalone = experiment.without_lesson();
    standalone.release_guesses();
    let baseline = with_kernel_and_launch_of(Experiment::default(), &standalone).without(&[Key::Data]);
    serde_json::to_string(&baseline.pairs()).unwrap_or_default()
}

/// The baseline as an experiment to run. It has its own kernel and launch, and the experiment's data files, device and
/// model. `None` if nothing is pinned.
pub fn baseline_of(experiment: &Experiment) -> Option<Result<Experiment, String>> {
    let text = experiment.get(Key::Baseline);
    if text.trim().is_empty() {
        return None;
    }
    let Some(baseline) = read_baseline(text) else {
        return Some(Err("The baseline is not an object with a source.".into()));
    };
    let surroundings = experiment.without_lesson().without(&[Key::Baseline]);
    Some(Ok(with_kernel_and_launch_of(surroundings, &baseline).with_keys_of(experiment, &[Key::Data])))
}

fn read_baseline(json: &str) -> Option<Experiment> {
    let values: BTreeMap<String, Value> = serde_json::from_str(json).ok()?;
    let as_typed = |value: Value| match value {
        Value::String(text) => text,
        other => other.to_string(),
    };
    let baseline = Experiment::from_pairs(values.into_iter().map(|(name, value)| (name, as_typed(value))));
    baseline.has_source().then_some(baseline)
}

fn with_kernel_and_launch_of(experiment: Experiment, other: &Experiment) -> Experiment {
    experiment.with_keys_of(other, &Key::OF_LAUNCH).with_keys_of(other, &Key::OF_KERNEL)
}

/// With each side of the launch, and of the baseline's, so many times as long. Buffers and sizes are then guessed anew.
pub fn enlarged(experiment: &Experiment, factor: u64) -> Experiment {
    let mut larger = experiment.clone();
    // The first echo is that of the global size, or of the number of groups if that was given in its place.
    if let [Echo { key, sizes: Ok(sides), .. }, ..] = &Reading::of(experiment).echoes {
        let longer_sides = Vec::from_iter(sides.iter().map(|side| side.saturating_mul(factor)));
        larger.set(*key, write_sizes(&longer_sides));
    }
    larger.set(Key::Args, "");
    larger.set(Key::Guessed, "");
    if let Some(Ok(baseline)) = baseline_of(experiment) {
        larger.set(Key::Baseline, pinned(&enlarged(&baseline, factor)));
    }
    larger
}
