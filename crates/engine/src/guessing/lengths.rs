//! Makes a guessed buffer as long as its kernel plainly needs. It must never hide a bug, so a near miss stays a miss.

use ndrange_experiment::{ParameterKind, Spec};
use ndrange_simulator::{NeededLength, Sample};

use super::guessed::Guessed;
use super::names::element_count;
use super::roles::covered_sizes;
use super::trial::{Trial, length_of, with_length};

/// An access that goes past a guessed length by at most so many elements is taken for a mistake in the kernel.
const NEAR_MISS: u64 = 8;
const NEAR_MISS_IN_LOCAL_MEMORY: u64 = 1;
const MOST_GROWN_BYTES: u64 = 64 << 20;
const MOST_LOCAL_BYTES: u64 = 64 << 10;
/// An index that is read from a buffer can go further once that has grown, so buffers get a second chance to.
const GROWTH_PASSES: usize = 2;

/// Arguments, and how the kernel fared with them.
pub struct Fit {
    pub specs: Vec<Spec>,
    pub sample: Sample,
}

/// Grows the buffers of `first_specs` whose lengths are guesses. `None` if the arguments cannot run.
pub fn fit_lengths(trial: Trial, first_specs: &[Spec], guessed: &[Guessed]) -> Option<Fit> {
    let mut specs = first_specs.to_vec();
    let mut sample = trial.sample(&specs)?;
    let covered = element_count(covered_sizes(trial.uses, trial.range)).max(1);
    for _ in 0..GROWTH_PASSES {
        let mut grown = specs.clone();
        for (index, &NeededLength { by_first_item: first_item_needs, by_any_item: needed }) in
            sample.needs.iter().enumerate()
        {
            let parameter = &trial.parameters[index];
            if !guessed[index].has_length() || parameter.kind == ParameterKind::Value {
                continue;
            }
            // What only the padding needs is for a guard to stop, and is no reason for a longer buffer.
            let with_padding = if parameter.kind == ParameterKind::Local { 1 } else { covered };
            let guessed = length_of(parameter, &first_specs[index]).max(with_padding);
            let length = intended_length(trial, index, Reach { guessed, needed, first_item_needs });
            let fits = parameter.kind == ParameterKind::Buffer
                || length * u64::from(parameter.element_bytes) <= MOST_LOCAL_BYTES;
            if fits && length > guessed.max(length_of(parameter, &specs[index])) {
                grown[index] = with_length(parameter, &specs[index], length);
            }
        }
        if grown == specs || trial.byte_count(&grown) > MOST_GROWN_BYTES {
            break;
        }
        sample = trial.sample(&grown)?;
        specs = grown;
    }
    Some(Fit { specs, sample })
}

/// How far a kernel goes into a buffer, in elements.
struct Reach {
    /// The first guess, which is one element for each item.
    guessed: u64,
    needed: u64,
    first_item_needs: u64,
}

/// The length that the kernel was written for. The first rule that applies decides.
fn intended_length(trial: Trial, index: usize, Reach { guessed, needed, first_item_needs }: Reach) -> u64 {
    let range = trial.range;
    let usage = trial.uses.parameters[index];
    let is_local = trial.parameters[index].kind == ParameterKind::Local;
    if needed <= guessed {
        return guessed;
    }
    // Each group has local memory of its own, so a global ID has no business there.
    if is_local && usage.is_indexed_across_groups {
        return guessed;
    }
    // A filter's input has a border, and a task for one item has no edge to slip over.
    let is_filter_input = !usage.is_written && trial.uses.parameters.iter().any(|other| other.is_window);
    if is_filter_input || (range.item_count() == 1 && !trial.uses.reads_an_id()) {
        return needed;
    }
    let excess = needed - guessed;
    let near_miss = if is_local { NEAR_MISS_IN_LOCAL_MEMORY } else { NEAR_MISS };
    if excess <= near_miss {
        return guessed;
    }
    // A matrix has whole rows, however odd their length is.
    let row = u64::from(range.wanted[0]);
    if row > NEAR_MISS && needed >= 2 * guessed && needed.is_multiple_of(row) {
        return needed;
    }
    // The first item goes as far as any, so the size is the source's own. One more than a round one is a mistake.
    if needed == first_item_needs && range.item_count() > 1 {
        let is_one_past_a_round_size = needed % 16 == 1 || needed % 10 == 1;
        return if is_one_past_a_round_size { needed - 1 } else { needed };
    }
    if is_local {
        return needed;
    }
    // In more than one dimension, a missing test at the edge goes a row or a slice too far.
    let row_or_slice: u64 = range.extent[..range.dim().max(1) - 1].iter().map(|&side| u64::from(side)).product();
    let multiple = needed / guessed;
    if multiple == 1 && excess <= 2 * row_or_slice + NEAR_MISS {
        return guessed;
    }
    // With several elements for each item, just one more is a mistake.
    if multiple > 1 && needed % guessed <= 1 {
        return multiple * guessed;
    }
    // A stride need not reach the last element of its last step.
    if 2 * needed >= 3 * guessed {
        return needed.next_multiple_of(guessed);
    }
    // What is left is an offset. One of less than a group is a mistake, and a larger one is meant.
    if excess >= u64::from(range.group[0]) { needed } else { guessed }
}
