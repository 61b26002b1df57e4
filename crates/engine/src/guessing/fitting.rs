//! Improves the first guess by trying other values and other contents. It must never hide a bug.

use ndrange_experiment::{Fill, Parameter, ParameterKind, Spec};
use ndrange_launch::{Range, volume};

use super::lengths::{Fit, fit_lengths};
use super::trial::Trial;

/// For all the trials of one search, with each counting for at least `TRIAL_COST`.
const SEARCH_STEPS: u64 = 3_000_000;
const TRIAL_COST: u64 = 50_000;
/// Arguments are good enough if one in so many of a group's items touches memory.
const BUSY_RATIO: u64 = 8;

/// How much of an argument is a guess.
#[derive(Clone, Copy, PartialEq)]
pub enum Guessed {
    Nothing,
    Length,
    All,
}

impl Guessed {
    /// A resource of WGSL has the size of its type, unless it ends in a runtime array.
    pub fn at_most(parameter: &Parameter) -> Self {
        let is_fixed = parameter.kind == ParameterKind::Buffer
            && parameter.resource.as_ref().is_some_and(|shape| shape.stride == 0);
        if is_fixed || matches!(parameter.kind, ParameterKind::Image | ParameterKind::Sampler) {
            Self::Nothing
        } else {
            Self::All
        }
    }
}

impl Fit {
    /// Whether the kernel changed a value in global memory.
    pub fn changes_memory(&self) -> bool {
        self.sample.activity.has_effect
    }

    fn is_good_enough(&self, range: &Range) -> bool {
        let is_busy = self.sample.activity.busy_items * BUSY_RATIO >= u64::from(volume(range.group));
        self.faults == 0 && self.sample.halt.is_none() && self.changes_memory() && is_busy
    }

    fn is_better_than(&self, other: &Self) -> bool {
        if self.sample.halt.is_some() {
            return false;
        }
        if other.sample.halt.is_some() {
            return self.changes_memory() && self.faults == 0;
        }
        let writes = self.sample.activity.global_writes;
        let other_writes = other.sample.activity.global_writes;
        if !other.changes_memory() {
            return self.changes_memory() && (other_writes == 0 || self.faults <= other.faults);
        }
        // A value that makes the buffers longer would only give a near miss more room.
        if other.faults > 0 && other.faults == other.short_buffers && self.byte_count > other.byte_count {
            return false;
        }
        // A guess may take faults away only if it takes no work away, or else it could hide them.
        let keeps_the_work = 2 * writes > other_writes && 4 * self.sample.steps > other.sample.steps;
        let does_far_more = writes > 8 * other_writes;
        (self.faults < other.faults && keeps_the_work) || (self.faults == 0 && does_far_more)
    }
}

/// `None` if `specs` cannot run.
pub fn fit(trial: Trial, specs: &[Spec], guessed: &[Guessed]) -> Option<Fit> {
    let is_guessed: Vec<bool> = guessed.iter().map(|&guessed| guessed != Guessed::Nothing).collect();
    let best = fit_integers(trial, specs, &is_guessed)?;
    let mut other_fills = Vec::new();
    // It writes only what was there already, as sums and products of zeros do.
    if !best.changes_memory() && best.sample.activity.global_writes > 0 {
        other_fills = vec![Fill::Random, Fill::Binary];
    }
    // On any other board, all cells but a few at the corners would die.
    if trial.uses.counts_neighbours() {
        other_fills.insert(0, Fill::Binary);
    }
    for fill in other_fills {
        if let Some(other) = fit_integers(trial, &with_inputs(trial, specs, guessed, &fill), &is_guessed)
            && other.changes_memory()
            && other.faults <= best.faults
        {
            return Some(other);
        }
    }
    Some(best)
}

/// `specs`, with this fill for each guessed buffer that the kernel reads.
fn with_inputs(trial: Trial, specs: &[Spec], guessed: &[Guessed], fill: &Fill) -> Vec<Spec> {
    let mut specs = specs.to_vec();
    for (index, spec) in specs.iter_mut().enumerate() {
        let is_guessed_input = guessed[index] == Guessed::All && trial.uses.parameters[index].is_read;
        if is_guessed_input && spec.fill().is_some() && !trial.parameters[index].is_struct {
            *spec = spec.refilled(fill.clone(), index as u32);
        }
    }
    specs
}

/// Tries other values for the integers, one at a time, until the kernel works without a fault.
fn fit_integers(trial: Trial, first_specs: &[Spec], is_guessed: &[bool]) -> Option<Fit> {
    let range = trial.range;
    let mut best = fit_lengths(trial, first_specs, is_guessed)?;
    let mut spent_steps = best.sample.steps;
    for (index, parameter) in trial.parameters.iter().enumerate() {
        let usage = trial.uses.parameters[index];
        let is_integer = parameter.kind == ParameterKind::Value && !parameter.is_struct && !parameter.scalar.is_float();
        if !is_guessed[index] || !is_integer || usage.guarded_axes != 0 {
            continue;
        }
        // Rows shorter than the launch's would overlap, where a few groups may not show it.
        let is_row_length = range.dim() > 1 && usage.multiplied_axes != 0;
        let least = if is_row_length { range.wanted[0].min(range.wanted[1]) } else { 0 };
        for value in candidate_values(range) {
            if best.is_good_enough(range) || spent_steps > SEARCH_STEPS {
                return Some(best);
            }
            let candidate = Spec::Value(value.into());
            if value < least || candidate == best.specs[index] {
                continue;
            }
            // Each candidate starts from the first lengths, so that one does not leave its buffers to the next.
            let mut specs = with_values_of(trial, &best, first_specs);
            specs[index] = candidate;
            let Some(tried) = fit_lengths(trial, &specs, is_guessed) else { continue };
            spent_steps += tried.sample.steps + TRIAL_COST;
            if tried.is_better_than(&best) {
                best = tried;
            }
        }
    }
    Some(best)
}

/// `specs`, but with what `fit` has for each parameter that is passed by value.
fn with_values_of(trial: Trial, fit: &Fit, specs: &[Spec]) -> Vec<Spec> {
    let mut specs = specs.to_vec();
    for (index, parameter) in trial.parameters.iter().enumerate() {
        if parameter.kind == ParameterKind::Value {
            specs[index] = fit.specs[index].clone();
        }
    }
    specs
}

/// Common small numbers, and then the sizes of the launch, each once.
fn candidate_values(range: &Range) -> Vec<u32> {
    let items = range.item_count();
    let groups = items / volume(range.group).max(1);
    let mut values = vec![1, 0, 16, 3];
    for size in [range.wanted[0], range.wanted[1], range.group[0], items, groups, items.saturating_mul(4)] {
        if !values.contains(&size) {
            values.push(size);
        }
    }
    values
}
