//! Awkward launches for an exercise, in which the sizes, the integers and the buffers agree.

use ndrange_experiment::{Experiment, Fill, Filling, Key, Spec};
use ndrange_launch::{Sizes, per_axis, product};
use ndrange_protocol::{Checked, Request};

use super::bench::{Bench, Shape};
use crate::engine::Engine;
use crate::preparation::prepare_without_buffers;

/// A larger launch is made smaller, so that an answer is checked at once.
const MOST_ITEMS: u64 = 16_384;
/// As `hostArgs` it gives no argument, and keeps the source's own host code from being read.
const NO_HOST_ARGUMENTS: &str = "{}";

#[derive(Clone, Copy, PartialEq)]
pub enum Variation {
    /// There is none if the launch is small already.
    Small,
    Wide,
    TallInOtherGroups,
    Larger,
}

impl Engine {
    /// Launches like `typed`, of which the most awkward comes first. Its kernel may not be right on all of them.
    pub(crate) fn variations(&mut self, typed: &Experiment, variation: Variation) -> Vec<Experiment> {
        let Some(experiment) = self.with_open_sizes(typed) else { return Vec::new() };
        let request = request_of(&experiment);
        let build = self.build(&request.source);
        let (report, Some(prepared)) = prepare_without_buffers(&request, &build) else { return Vec::new() };
        let checked = Checked { request, experiment, findings: Vec::new() };
        let mut bench = Bench::new(&checked, &prepared, &report);
        bench.ours.extent = true;

        let mut launches = Vec::new();
        for shape in bench.shapes_for(variation) {
            let Some(case) = bench.reshaped(&bench.run, shape) else { continue };
            let mut launch = checked.experiment.clone();
            for (key, text) in case.launch_keys {
                launch.set(key, text);
            }
            let listed = case.specs.into_iter().zip(&report.parameters).filter(|(_, parameter)| !parameter.is_implicit);
            launch.set_arguments(&Vec::from_iter(listed.map(|(spec, _)| Some(spec))));
            launches.push(launch);
        }
        launches
    }

    /// Without the lengths and the sizes that were typed, so that they can follow another launch. Fills stay.
    fn with_open_sizes(&mut self, typed: &Experiment) -> Option<Experiment> {
        if typed.is_sequence() {
            return None;
        }
        let request = request_of(typed);
        let build = self.build(&request.source);
        let prepared = prepare_without_buffers(&request, &build).1?;
        let mut arguments = typed.typed_arguments();
        for argument in &mut arguments {
            match argument {
                Some(Spec::Filled(Filling { length, fill, .. })) => {
                    *length = None;
                    fill.get_or_insert_with(Fill::zero);
                }
                Some(Spec::Local(_)) => *argument = None,
                _ => {}
            }
        }
        // Contents that are spelled out keep their length, and so the sizes must stay too.
        let is_spelled_out = |argument: &Option<Spec>| argument.as_ref().is_some_and(|spec| spec.data().is_some());
        let has_fixed_size = arguments
            .iter()
            .zip(&prepared.uses.parameters)
            .any(|(argument, usage)| is_spelled_out(argument) && usage.is_indexed_across_groups);
        for integer in prepared.uses.integers.iter().filter(|_| !has_fixed_size) {
            if prepared.uses.role_of(integer, prepared.job.range.dim()).is_size()
                && let Some(argument) = arguments.get_mut(integer.parameter)
            {
                *argument = None;
            }
        }
        let mut experiment = typed.clone();
        experiment.set_arguments(&arguments);
        experiment.set(Key::HostArgs, NO_HOST_ARGUMENTS);
        Some(experiment)
    }
}

fn request_of(experiment: &Experiment) -> Request {
    Request::for_source(experiment, experiment.get(Key::Source), None)
}

impl Bench<'_> {
    fn shapes_for(&self, variation: Variation) -> Vec<Shape> {
        let Shape { group, sizes, .. } = self.run.shape;
        let mut groups = if variation == Variation::TallInOtherGroups { self.half_and_double() } else { Vec::new() };
        if !self.ours.sizes {
            let covering =
                |group: Sizes| Shape { groups: per_axis(|axis| sizes[axis].div_ceil(group[axis])), group, sizes };
            return groups.into_iter().map(covering).collect();
        }
        let small = self.few_groups();
        if variation == Variation::Small {
            return Vec::from_iter((small != self.run.shape.groups).then(|| self.filled(small, group)));
        }
        if variation != Variation::TallInOtherGroups || self.has_two_sides() {
            groups.push(group);
        }
        let mut shapes = Vec::new();
        for group in groups {
            let whole = self.filled(self.counts_for(variation, small, group), group);
            shapes.extend(self.ragged(whole, u8::MAX));
            shapes.push(whole);
        }
        shapes
    }

    /// The numbers of groups for about `MOST_ITEMS` items at most, in the run's proportions.
    fn few_groups(&self) -> Sizes {
        let excess = (f64::from(self.run.range.item_count()) / MOST_ITEMS as f64).max(1.0);
        let divisor = excess.powf(1.0 / self.dim() as f64);
        self.run.shape.groups.map(|count| ((count as f64 / divisor) as u64).max(1))
    }

    fn counts_for(&self, variation: Variation, small: Sizes, group: Sizes) -> Sizes {
        if !self.uses().tells_groups_apart() {
            return small;
        }
        let resized = |count: u64| match variation {
            Variation::Wide => count.div_ceil(2),
            Variation::Larger => count + 1,
            // One group would hide a wrong ID.
            _ => count.max(2),
        };
        let mut counts = per_axis(|axis| if axis < self.dim() { resized(small[axis]) } else { 1 });
        if self.has_two_sides() {
            let (long, short) = if variation == Variation::TallInOtherGroups { (1, 0) } else { (0, 1) };
            counts[long] = counts[long].max(counts[short] * group[short] / group[long] + 1);
        }
        counts
    }

    /// There are none if the source itself says how large a group is.
    fn half_and_double(&self) -> Vec<Sizes> {
        let uses = self.uses();
        let is_stated = uses.stated_group.iter().chain([&uses.local_row_length]).any(Option::is_some)
            || self.prepared.function().required_group.is_some()
            || self.prepared.program.semantics().source_fixes_group_size;
        let group = self.run.shape.group;
        let scaled = [group.map(|side| side.div_ceil(2)), group.map(|side| if side > 1 { 2 * side } else { 1 })];
        let is_of_use = |&other: &Sizes| !is_stated && other != group && product(other) > 1 && self.is_portable(other);
        scaled.into_iter().filter(is_of_use).collect()
    }
}
