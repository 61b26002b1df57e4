//! Chooses the launches of a drafted exercise, by trying them on its reference.
//!
//! Throughout, `typed` is the launch as its teacher gave it, with the reference as its source and without guesses.

use ndrange_experiment::{Experiment, Fill, Key, Language, Spec};
use ndrange_findings::{CostModel, Counter, Profile, Verb};
use ndrange_launch::write_sizes;
use ndrange_protocol::{Buffer, buffers_of};
use serde_json::Value;

use super::trial::Trial;
use crate::diagnosis::Variation;
use crate::engine::Engine;

/// The seeds of two launches lie so far apart.
const SEED_STEP: u32 = 100;

pub struct DraftLaunches {
    /// Those that students see. There is at least one.
    pub shown: Vec<Trial>,
    pub for_marking: Option<Trial>,
}

impl DraftLaunches {
    pub fn all(&self) -> impl Iterator<Item = &Trial> {
        self.shown.iter().chain(&self.for_marking)
    }
}

impl Engine {
    /// Students get the teacher's launch, a wide one and a tall one in other groups. The one for marking is larger.
    /// Where the reference has a guard, the groups do not divide these three. Each has data of its own.
    pub(super) fn launches_like(&mut self, original: Trial, typed: &Experiment) -> DraftLaunches {
        let mut first = self.varied(typed, Variation::Small).unwrap_or(original);
        // A shader chooses its own workgroup, so a number of workgroups would not cover the problem for every answer.
        if let Some(range) =
            first.report.range.as_ref().filter(|_| first.report.language == Language::Wgsl && !typed.is_sequence())
        {
            first.launch.set(Key::Global, write_sizes(&range.wanted.map(u64::from)[..range.dim()]));
        }
        let mut shown = vec![first];
        for variation in [Variation::Wide, Variation::TallInOtherGroups] {
            let trial = self.varied(typed, variation);
            shown.extend(trial.filter(|trial| shown.iter().all(|other| other.launch != trial.launch)));
        }
        let for_marking = self.varied(typed, Variation::Larger);
        let for_marking = for_marking.or_else(|| Trial::if_clean(shown[0].launch.clone(), self));
        let mut launches = DraftLaunches { shown, for_marking };
        let sums = self.atomic_targets(&launches.shown[0]);
        for (number, trial) in (0..).zip(launches.shown.iter_mut().chain(&mut launches.for_marking)) {
            if let Some(refilled) = Trial::if_clean(with_other_data(trial, typed, number, &sums), self) {
                *trial = refilled;
            }
            if let Some(filled) = self.with_old_values(trial, typed) {
                *trial = filled;
            }
        }
        launches.for_marking.take_if(|trial| launches.shown.iter().any(|shown| shown.launch == trial.launch));
        launches
    }

    /// The names of the buffers that atomics work on.
    pub(super) fn atomic_targets(&mut self, trial: &Trial) -> Vec<String> {
        let Ok(profile) = self.profile(&trial.request(), CostModel::default(), false) else { return Vec::new() };
        let accesses = profile.sites.into_iter().filter_map(|site| site.access);
        accesses.filter(|access| access.verb == Verb::Updates).map(|access| access.buffer).collect()
    }

    fn varied(&mut self, typed: &Experiment, variation: Variation) -> Option<Trial> {
        self.variations(typed, variation).into_iter().find_map(|launch| Trial::if_clean(launch, self))
    }

    /// The same launch with random numbers in each buffer that is changed in place. Zeros would hide whether an answer
    /// uses a buffer's old values, as `y[i] += a * x[i]` does.
    fn with_old_values(&mut self, trial: &Trial, typed: &Experiment) -> Option<Trial> {
        let profile = self.profile(&trial.request(), CostModel::default(), false).ok()?;
        let buffers = buffers_of(&trial.report);
        let filled = trial.with_guesses_changed(typed, |index, parameter, spec| {
            let has_zeros = spec.fill() == Some(&Fill::zero()) && !parameter.is_struct;
            if has_zeros && is_changed_in_place(&parameter.name, &buffers, &profile) {
                return spec.refilled(Fill::Random, index as u32);
            }
            spec
        })?;
        Trial::if_clean(filled, self)
    }
}

/// Whether the buffer is read, but no more often than it has elements. A sum that is read many times, or by atomics,
/// does not count, since a right answer may as well store it once.
fn is_changed_in_place(name: &str, buffers: &[Buffer], profile: &Profile) -> bool {
    let sites = profile.sites.iter().filter(|site| site.access.as_ref().is_some_and(|access| access.buffer == name));
    let loads: u64 = sites.map(|site| site.counters[Counter::GlobalLoads]).sum();
    loads > 0 && buffers.iter().any(|buffer| buffer.name == name && loads <= buffer.after.element_count().into())
}

/// The launch with this number gets random data of its own. On 0, 1, 2, … a plain copy would pass for a stencil.
/// The buffers named in `sums` keep the values that they start from.
fn with_other_data(Trial { launch, report }: &Trial, typed: &Experiment, number: u32, sums: &[String]) -> Experiment {
    let mut other = launch.clone();
    if launch.is_sequence() {
        let typed = typed.typed_buffers();
        for (index, (name, spec)) in launch.typed_buffers().into_iter().enumerate() {
            let was_typed = typed.get(&name).is_some_and(Option::is_some);
            other.set_buffer(&name, spec.map(|spec| with_other_fill(spec, number, index, was_typed)));
        }
        return other;
    }
    let typed = typed.typed_arguments();
    let mut arguments = Vec::new();
    for (index, (spec, parameter)) in launch.typed_arguments().into_iter().zip(&report.parameters).enumerate() {
        let was_typed = typed.get(index).is_some_and(Option::is_some);
        let is_a_sum = sums.contains(&parameter.name);
        let spec = if is_a_sum { spec } else { spec.map(|spec| with_other_fill(spec, number, index, was_typed)) };
        let is_guessed_float = !was_typed && !is_a_sum && parameter.scalar.is_float();
        arguments.push(if is_guessed_float { spec.map(|spec| with_other_value(spec, number)) } else { spec });
    }
    other.set_arguments(&arguments);
    other
}

/// What the teacher has typed may matter to the task, as a sorted input does, so there only random numbers change.
fn with_other_fill(spec: Spec, number: u32, index: usize, was_typed: bool) -> Spec {
    let may_change = match spec.fill() {
        Some(Fill::Random | Fill::Binary) => number > 0,
        Some(Fill::Index) => !was_typed,
        _ => false,
    };
    if !may_change {
        return spec;
    }
    let seed = spec.filling().and_then(|filling| filling.seed).unwrap_or(0);
    let fill = if spec.fill() == Some(&Fill::Binary) { Fill::Binary } else { Fill::Random };
    spec.refilled(fill, seed.wrapping_add(number * SEED_STEP + index as u32))
}

/// A single number, such as a factor, grows by `step`. A buffer stays as it is.
fn with_other_value(spec: Spec, step: u32) -> Spec {
    match spec.value().and_then(Value::as_f64) {
        Some(number) => spec.with_value((number + f64::from(step)).into()),
        None => spec,
    }
}
