//! Improves the first guess by trying it. It must never hide a bug, so a near miss stays a miss.

use ndrange_experiment::{Parameter, ParameterKind, Spec};
use ndrange_findings::Fault;
use ndrange_simulator::Sample;

use super::trial::{Subject, length_of, with_length};

/// An access that goes past a guessed length by at most so many elements is taken for a slip.
const SLIP: u64 = 8;
const MOST_GROWN_BYTES: u64 = 64 << 20;
const MOST_LOCAL_BYTES: u64 = 64 << 10;
/// For all the trials of one search, with each counting for at least `TRIAL_COST`.
const SEARCH_STEPS: u64 = 3_000_000;
const TRIAL_COST: u64 = 50_000;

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

#[derive(Clone)]
pub struct Fit {
    pub specs: Vec<Spec>,
    pub sample: Sample,
    /// The kinds of fault that are left, counting each buffer that is too short.
    pub faults: usize,
    short_buffers: usize,
    bytes: u64,
}

impl Fit {
    pub fn works(&self) -> bool {
        self.sample.activity.has_effect
    }

    /// A guess may take faults away only if it takes no work away, or else it could hide them.
    fn is_better_than(&self, other: &Self) -> bool {
        let [writes, others] = [self, other].map(|fit| fit.sample.activity.global_writes);
        match (self.sample.halt.is_some(), other.sample.halt.is_some()) {
            (true, _) => false,
            (false, true) => self.works() && self.faults == 0,
            _ if !other.works() => self.works() && (others == 0 || self.faults <= other.faults),
            // A value that makes the buffers longer would only give a near miss more room.
            _ if other.faults > 0 && other.faults == other.short_buffers && self.bytes > other.bytes => false,
            _ => {
                (self.faults < other.faults && 2 * writes > others && 4 * self.sample.steps > other.sample.steps)
                    || (self.faults == 0 && writes > 8 * others)
            }
        }
    }
}

/// `None` if `specs` cannot run.
pub fn fit(subject: Subject, specs: &[Spec], guessed: &[Guessed]) -> Option<Fit> {
    let is_open = &Vec::from_iter(guessed.iter().map(|&own| own != Guessed::Nothing));
    let best = with_values(subject, specs, is_open)?;
    if best.works() || best.sample.activity.global_writes == 0 {
        return Some(best);
    }
    // It writes only what was there already, as sums and products of zeros do.
    let varied = |(place, spec): (usize, &Spec)| match subject.uses.parameters[place].is_read
        && guessed[place] == Guessed::All
    {
        true if spec.fill().is_some() && !subject.parameters[place].is_struct => spec.with_random_fill(place as u32),
        _ => spec.clone(),
    };
    let tried = with_values(subject, &Vec::from_iter(specs.iter().enumerate().map(varied)), is_open);
    tried.filter(|tried| tried.works() && tried.faults <= best.faults).or(Some(best))
}

/// Tries other values for the integers, until the kernel works without a fault.
fn with_values(subject: Subject, specs: &[Spec], is_open: &[bool]) -> Option<Fit> {
    let mut best = with_lengths(subject, specs.into(), is_open)?;
    let range = subject.range;
    let mut spent = best.sample.steps;
    let is_free = |&place: &usize| {
        let parameter = &subject.parameters[place];
        let own = subject.uses.parameters[place];
        is_open[place]
            && parameter.kind == ParameterKind::Value
            && !parameter.is_struct
            && !parameter.scalar.is_float()
            && own.guarded_axes == 0
    };
    let ends = [
        range.wanted[0],
        range.wanted[1],
        range.group[0],
        range.item_count(),
        range.item_count() / ndrange_launch::volume(range.group).max(1),
        range.item_count().saturating_mul(4),
    ];
    let mut candidates = Vec::new();
    for value in [1, 0, 16, 3].into_iter().chain(ends) {
        candidates.extend(Some(value).filter(|value| !candidates.contains(value)));
    }
    for place in (0..specs.len()).filter(is_free) {
        // Rows shorter than the launch's would overlap, where a few groups may not show it.
        let is_row = range.dim() > 1 && subject.uses.parameters[place].multiplied_axes != 0;
        for &value in candidates.iter().filter(|&&value| !is_row || value >= range.wanted[0].min(range.wanted[1])) {
            let is_busy = best.sample.activity.busy_items * 8 >= u64::from(ndrange_launch::volume(range.group));
            if (best.faults == 0 && best.sample.halt.is_none() && best.works() && is_busy) || spent > SEARCH_STEPS {
                return Some(best);
            }
            // Each candidate starts from the first lengths, so that one does not leave its buffers to the next.
            let keep = |own: usize| {
                if subject.parameters[own].kind == ParameterKind::Value { &best.specs[own] } else { &specs[own] }
                    .clone()
            };
            let mut changed = Vec::from_iter((0..specs.len()).map(keep));
            let candidate = Spec::Value(value.into());
            let is_new = changed[place] != candidate;
            changed[place] = candidate;
            if is_new && let Some(tried) = with_lengths(subject, changed, is_open) {
                spent += tried.sample.steps + TRIAL_COST;
                best = if tried.is_better_than(&best) { tried } else { best };
            }
        }
    }
    Some(best)
}

/// Grows the buffers that the kernel plainly needs longer. An index that is read from one can call for another round.
fn with_lengths(subject: Subject, first: Vec<Spec>, is_open: &[bool]) -> Option<Fit> {
    let parameters = subject.parameters;
    let mut specs = first.clone();
    let mut sample = subject.sample(&specs)?;
    for _ in 0..2 {
        let mut grown = specs.clone();
        for (place, need) in sample.needs.iter().enumerate().filter(|&(place, _)| is_open[place]) {
            let parameter = &parameters[place];
            let length = length_of(&parameters[place], &first[place]);
            let plain = plain_length(subject, place, length, *need).max(length_of(parameter, &specs[place]));
            let fits = parameter.kind == ParameterKind::Buffer
                || plain * u64::from(parameter.element_bytes) <= MOST_LOCAL_BYTES;
            if parameter.kind != ParameterKind::Value && fits {
                grown[place] = with_length(parameter, &specs[place], plain);
            }
        }
        if grown == specs || subject.bytes(&grown) > MOST_GROWN_BYTES {
            break;
        }
        sample = subject.sample(&grown)?;
        specs = grown;
    }
    let is_short = |place: &usize| sample.needs[*place][1] > length_of(&parameters[*place], &specs[*place]);
    let is_of_length = |fault: &Fault| matches!(fault, Fault::OutOfBounds { buffer, index: 0.., .. } if parameters.iter().any(|own| *own.name == **buffer));
    let short_buffers = (0..sample.needs.len()).filter(is_short).count();
    let faults = short_buffers + sample.findings.iter().filter(|finding| !is_of_length(&finding.fault)).count();
    Some(Fit { bytes: subject.bytes(&specs), specs, sample, faults, short_buffers })
}

/// The length that the kernel was written for, given one element for each item and what its accesses need.
fn plain_length(subject: Subject, place: usize, length: u64, [of_first, need]: [u64; 2]) -> u64 {
    let range = subject.range;
    let length = length.max(1);
    let has_window =
        subject.uses.parameters.iter().any(|own| own.is_window) && !subject.uses.parameters[place].is_written;
    let times = need / length;
    let is_local = subject.parameters[place].kind == ParameterKind::Local;
    // In more than one dimension, a missing test at the edge goes a row or a slice too far.
    let edge = range.extent[..range.dim().max(1) - 1].iter().map(|&side| u64::from(side)).product::<u64>();
    match need {
        _ if need <= length => length,
        // Each group has local memory of its own, so a global ID has no business there.
        _ if is_local && subject.uses.parameters[place].is_indexed_across_groups => length,
        // A task for one item has no edge to slip over.
        _ if has_window || (range.item_count() == 1 && !subject.uses.reads_an_id()) => need,
        _ if need <= length + if is_local { 1 } else { SLIP } => length,
        // The first item goes as far as any, so the size is the source's own. One more than a round one is a slip.
        _ if need == of_first && range.item_count() > 1 => need - u64::from(need % 16 == 1 || need % 10 == 1),
        _ if is_local => need,
        _ if times == 1 && need <= length + 2 * edge + SLIP => length,
        // A stride need not reach the last element of its last step.
        _ if need % length <= 1 && times > 1 => times * length,
        _ if 2 * need >= 3 * length => need.next_multiple_of(length),
        // What is left is an offset: a shift within the launch is a slip, and a block beyond it is a plan.
        _ if need - length >= u64::from(range.group[0]) => need,
        _ => length,
    }
}
