//! Awkward launches for an exercise, in which the sizes, the integers and the buffers agree.

use ndrange_compiler::arithmetic::Binary;
use ndrange_compiler::ir::{Action, Expression, Node, Place};
use ndrange_experiment::{Experiment, Fill, Filling, Key, ParameterKind, Spec};
use ndrange_launch::{Sizes, per_axis, product};
use ndrange_protocol::{Checked, Request};

use super::bench::{Bench, Case, Shape};
use crate::engine::Engine;
use crate::guessing::Role;
use crate::preparation::prepare_without_buffers;

/// A larger launch is made smaller, so that an answer is checked at once.
const MOST_ITEMS: u64 = 16_384;
/// An inner size goes in such steps, unless a tile has others.
const INNER_STEP: u64 = 8;
const MOST_SMALL_INTEGER: u64 = 3;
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
            for (key, text) in &case.launch_keys {
                launch.set(*key, text);
            }
            let spelled_out = Some(Vec::from_iter(case.specs.iter().cloned().map(Some)));
            for arguments in [bench.with_other_integers(&case, variation), spelled_out].into_iter().flatten() {
                let listed =
                    arguments.into_iter().zip(&report.parameters).filter(|(_, parameter)| !parameter.is_implicit);
                launch.set_arguments(&Vec::from_iter(listed.map(|(spec, _)| spec)));
                launches.push(launch.clone());
            }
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
            let ragged = self.ragged(whole, u8::MAX).filter(|_| !self.divides_a_size());
            if variation == Variation::Wide && self.strides_to_a_size() {
                let Shape { sizes: [size, ..], .. } = ragged.unwrap_or(whole);
                shapes.push(Shape { sizes: [size + 2 * whole.sizes[0], 1, 1], ..whole });
            }
            shapes.extend(ragged);
            shapes.push(whole);
        }
        shapes
    }

    /// With `n / 4` or `n / TILE`, a kernel leaves out the rest. It is then clean at an awkward size, and yet wrong.
    fn divides_a_size(&self) -> bool {
        let is_dividing = |expression: &Expression| {
            let Node::Binary(Binary::Divide | Binary::ShiftRight | Binary::ShiftRightOut, dividend, _) =
                &*expression.node
            else {
                return false;
            };
            let is_parameter = |part: &Expression| matches!(*part.node, Node::Read(Place::Variable(variable)) if self.prepared.function().parameters.contains(&variable));
            let rounds_up = |part: &Expression| matches!(*part.node, Node::Binary(Binary::Add, ..));
            dividend.nodes().into_iter().any(is_parameter) && !dividend.nodes().into_iter().any(rounds_up)
        };
        let statements = self.prepared.program.statements_reached_from(self.prepared.kernel);
        statements
            .iter()
            .flat_map(|statement| statement.action.expressions())
            .flat_map(Expression::nodes)
            .any(is_dividing)
    }

    /// Whether it has a loop that takes a launch's worth of elements in each turn.
    fn strides_to_a_size(&self) -> bool {
        let uses = self.uses();
        let statements = self.prepared.program.statements_reached_from(self.prepared.kernel);
        let has_loop = statements.iter().any(|statement| matches!(statement.action, Action::Loop { .. }));
        let has_bound = uses.sizes_along(0, 1).iter().any(|size| uses.parameters[size.slot].guarded_axes != 0);
        self.dim() == 1 && uses.strides_over_launch() && has_loop && has_bound && !self.divides_a_size()
    }

    /// The case's arguments with other values for the guessed integers that no axis decides, such as a filter's width or
    /// a product's inner size. The buffers are left to follow those. `None` if there are no such integers.
    fn with_other_integers(&self, case: &Case, variation: Variation) -> Option<Vec<Option<Spec>>> {
        let uses = self.uses();
        let dim = self.dim();
        let number = variation as u64;
        // With more, some are bound to be equal, as the columns of one matrix and the rows of the next are.
        let has_few_sizes =
            uses.integers.iter().filter(|integer| uses.role_of(integer, dim).is_size()).count() <= dim + 1;
        let mut specs = case.specs.clone();
        for integer in self.trial(case).guessed_integers(&case.specs, &self.prepared.guessed) {
            let usage = uses.parameters[integer.slot];
            let value = integer.value_in(&specs[integer.parameter])?;
            let is_a_side =
                (0..dim).any(|axis| uses.sizes_along(axis, dim).first().is_some_and(|side| side.slot == integer.slot));
            let other = match uses.role_of(integer, dim) {
                _ if is_a_side || usage.is_a_bound => value,
                Role::Side(_) | Role::Count if usage.bounds_a_loop && has_few_sizes => {
                    let step = uses.tile_sides.iter().copied().max().unwrap_or(INNER_STEP);
                    let shortfall = value.next_multiple_of(step) - value;
                    let mut others = (2..).map(|count| (count + number) * step - shortfall);
                    others.find(|other| !case.shape.sizes.contains(other))?
                }
                // An odd one stays odd.
                _ if value <= MOST_SMALL_INTEGER => value + 2 * number,
                _ => value,
            };
            integer.set_in(&mut specs, other);
        }
        if variation == Variation::Small || specs == case.specs {
            return None;
        }
        let mut arguments = self.prepared.given.clone();
        for (index, spec) in specs.into_iter().enumerate() {
            if self.parameters()[index].kind == ParameterKind::Value {
                arguments[index] = Some(spec);
            }
        }
        Some(arguments)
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
        let group = self.run.shape.group;
        let names_its_size = |line: &str| {
            let is_constant = line.contains("#define") || line.contains("const ");
            is_constant
                && line
                    .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                    .any(|word| word.parse() == Ok(group[0]))
        };
        let is_stated = !uses.tile_sides.is_empty()
            || self.prepared.build.source.text.lines().any(names_its_size)
            || uses.stated_group.iter().chain([&uses.local_row_length]).any(Option::is_some)
            || self.prepared.function().required_group.is_some()
            || self.prepared.program.semantics().source_fixes_group_size;
        self.scaled_groups().into_iter().filter(|&other| !is_stated && product(other) > 1).collect()
    }
}
