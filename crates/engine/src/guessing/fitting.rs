//! Improves the first guess until the kernel does some work and comes to an end.
//!
//! Faults play no part here. A guess that was chosen because a fault went away would hide a bug.

use ndrange_experiment::{Fill, Spec};
use ndrange_launch::{Range, volume};

use super::guessed::Guessed;
use super::lengths::{Fit, fit_lengths};
use super::trial::Trial;

/// For all the trials of one search, with each counting for at least `TRIAL_COST`.
const SEARCH_STEPS: u64 = 5_000_000;
const TRIAL_COST: u64 = 50_000;
/// Arguments are good enough if one in so many of a group's items touches memory.
const BUSY_RATIO: u64 = 8;

impl Fit {
    /// Whether the kernel changed a value in global memory.
    pub fn changes_memory(&self) -> bool {
        self.sample.activity.has_effect
    }

    fn is_good_enough(&self, range: &Range) -> bool {
        let is_busy = self.sample.activity.busy_items * BUSY_RATIO >= u64::from(volume(range.group));
        self.sample.halt.is_none() && self.changes_memory() && is_busy
    }

    fn does_more_than(&self, other: &Self) -> bool {
        let does_far_more = self.sample.activity.global_writes > 8 * other.sample.activity.global_writes;
        let works = |fit: &Self| fit.sample.halt.is_none() && fit.changes_memory();
        works(self) && (!works(other) || does_far_more)
    }
}

/// `None` if `specs` cannot run.
pub fn fit(trial: Trial, specs: &[Spec], guessed: &[Guessed]) -> Option<Fit> {
    let best = fit_integers(trial, specs, guessed)?;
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
        if let Some(other) = fit_integers(trial, &with_inputs(trial, specs, guessed, &fill), guessed)
            && other.changes_memory()
        {
            return Some(other);
        }
    }
    // A kernel that clears a buffer shows what it does only on one that is not clear.
    if !best.changes_memory() && best.sample.activity.global_writes > 0 {
        let mut dirty = best.specs.clone();
        for (index, spec) in dirty.iter_mut().enumerate() {
            let usage = trial.uses.parameters[index];
            if guessed[index].has_contents()
                && usage.is_written
                && !usage.is_read
                && spec.fill().is_some()
                && !trial.parameters[index].is_struct
            {
                *spec = spec.refilled(Fill::Index, 0);
            }
        }
        return fit_lengths(trial, &dirty, guessed).filter(Fit::changes_memory).or(Some(best));
    }
    Some(best)
}

/// `specs`, with this fill for each guessed buffer that the kernel reads.
pub fn with_inputs(trial: Trial, specs: &[Spec], guessed: &[Guessed], fill: &Fill) -> Vec<Spec> {
    let mut specs = specs.to_vec();
    for (index, spec) in specs.iter_mut().enumerate() {
        let is_guessed_input = guessed[index].has_contents() && trial.uses.parameters[index].is_read;
        if is_guessed_input && spec.fill().is_some() && !trial.parameters[index].is_struct {
            *spec = spec.refilled(fill.clone(), index as u32);
        }
    }
    specs
}

/// Tries other values for the integers, one at a time.
fn fit_integers(trial: Trial, first_specs: &[Spec], guessed: &[Guessed]) -> Option<Fit> {
    let range = trial.range;
    let mut best = fit_lengths(trial, first_specs, guessed)?;
    // Each candidate starts from the first lengths, so that one does not leave its buffers to the next.
    let mut best_values = first_specs.to_vec();
    let mut spent_steps = best.sample.steps;
    for integer in trial.guessed_integers(first_specs, guessed) {
        // A size follows the launch, unless the kernel would then take too long.
        let is_size = trial.uses.role_of(integer, range.dim()).axis(range.dim()).is_some();
        let is_endless = best.sample.halt.is_some();
        let usage = trial.uses.parameters[integer.slot];
        let is_settled = usage.guarded_axes != 0 || (is_size && usage.multiplied_axes != 0);
        if is_settled && !is_endless {
            continue;
        }
        let candidates = if is_size && is_endless { vec![32, 8] } else { candidate_values(range) };
        for value in candidates {
            if best.is_good_enough(range) || spent_steps > SEARCH_STEPS {
                return Some(best);
            }
            let mut specs = best_values.clone();
            integer.set_in(&mut specs, value.into());
            if specs == best_values {
                continue;
            }
            let Some(tried) = fit_lengths(trial, &specs, guessed) else { continue };
            spent_steps += tried.sample.steps + TRIAL_COST;
            if tried.does_more_than(&best) {
                best = tried;
                best_values = specs;
            }
        }
    }
    Some(best)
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
