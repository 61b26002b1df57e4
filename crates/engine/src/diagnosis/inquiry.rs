//! Finds what a finding depends on, by changing one guess at a time.
//!
//! A guess under which a fault goes away is never taken in its place. It only makes the fault a question or a condition.

use std::cell::OnceCell;

use ndrange_experiment::{Fill, ParameterKind};
use ndrange_findings::{Fault, Finding, Race, Unordered};
use ndrange_launch::{Ids, Sizes, per_axis};

use super::bench::{Bench, Case, Shape, Tried};
use super::cause::Cause;
use super::tightening::{loose_tests, tightened};
use crate::guessing::length_of;

/// A kernel with more tests than this has them tightened only all at once.
const MOST_TESTS_TRIED_ALONE: usize = 6;

/// Whether two findings of different cases are one fault.
pub fn is_same_fault(one: &Finding, other: &Finding) -> bool {
    let name = |finding: &Finding| finding.fault.element().map(|(name, _)| name.to_string());
    let has_same_line = match (race_of(one), race_of(other)) {
        (Some(first), Some(second)) if first.has_same_buffer_and_lines(second) => true,
        _ => one.line == other.line,
    };
    let is_same_kind =
        one.fault.category() == other.fault.category() || (race_of(one).is_some() && race_of(other).is_some());
    has_same_line && is_same_kind && name(one) == name(other)
}

fn race_of(finding: &Finding) -> Option<&Race> {
    if let Fault::Race(race) = &finding.fault { Some(race) } else { None }
}

/// The search for the causes of one case's findings. Each other guess is tried once, when it is first needed.
pub struct Inquiry<'a> {
    bench: &'a Bench<'a>,
    case: &'a Case,
    /// `None` if the case is too large to be run again.
    tried: Option<&'a Tried>,
    suspects: Vec<Ids>,
    rounded: OnceCell<Option<Tried>>,
    squared: OnceCell<Option<Tried>>,
    one_group: OnceCell<Option<Tried>>,
    other_groups: OnceCell<Vec<Tried>>,
    other_values: OnceCell<Vec<(String, Tried)>>,
    other_data: OnceCell<Vec<Tried>>,
}

impl<'a> Inquiry<'a> {
    pub fn new(bench: &'a Bench<'a>, case: &'a Case, tried: Option<&'a Tried>, suspects: Vec<Ids>) -> Self {
        Self {
            bench,
            case,
            tried,
            suspects,
            rounded: OnceCell::new(),
            squared: OnceCell::new(),
            one_group: OnceCell::new(),
            other_groups: OnceCell::new(),
            other_values: OnceCell::new(),
            other_data: OnceCell::new(),
        }
    }

    /// The first rule that applies decides.
    pub fn cause_of(&self, finding: &Finding) -> Cause {
        let function = self.bench.prepared.function();
        let has_guessed_tiles = !function.guessed_template_parameters.is_empty()
            && function.template_arguments.contains(|letter: char| letter.is_ascii_digit());
        if has_guessed_tiles {
            return Cause::TemplateArguments;
        }
        if finding.fault == Fault::FailedAssertion {
            return Cause::NeedsAssertion(finding.line);
        }
        let cause = self
            .at_the_edge(finding)
            .or_else(|| self.with_unequal_sides(finding))
            .or_else(|| self.one_too_many(finding))
            .or_else(|| self.by_the_code(finding))
            .or_else(|| self.past_a_guessed_end(finding))
            .or_else(|| self.by_the_launch(finding))
            .or_else(|| self.by_the_arguments(finding));
        match (cause, race_of(finding)) {
            (Some(cause), _) => cause,
            (None, Some(race)) if race.same_value => Cause::NeedsSameValue(race.buffer.to_string()),
            (None, _) if self.bench.is_spent() && !is_never_meant(self.bench, finding) => Cause::Untried,
            (None, _) => Cause::Certain,
        }
    }

    pub fn is_never_meant(&self, finding: &Finding) -> bool {
        is_never_meant(self.bench, finding)
    }

    fn check(&self, case: Option<Case>) -> Option<Tried> {
        self.bench.check(case?, &self.suspects)
    }

    /// Whether the kernel does its work in the other case too, and without this fault.
    fn is_gone_in(&self, other: &Tried, finding: &Finding) -> bool {
        let has_it = |tried: &Tried| tried.findings.iter().any(|found| is_same_fault(found, finding));
        let was_seen = self.tried.is_some_and(has_it);
        was_seen && other.has_ended && other.activity.global_writes > 0 && !has_it(other)
    }

    /// As `is_gone_in`, and no new fault has taken its place.
    fn is_mended_in(&self, other: &Tried, finding: &Finding) -> bool {
        let is_known = |found| self.tried.iter().flat_map(|tried| &tried.findings).any(|old| is_same_fault(old, found));
        self.is_gone_in(other, finding) && other.findings.iter().all(is_known)
    }

    /// For a fault that comes only if the groups do not divide the problem.
    fn at_the_edge(&self, finding: &Finding) -> Option<Cause> {
        let bench = self.bench;
        let sizes = self.case.shape.sizes;
        let covered = bench.covered(self.case);
        let ragged_axes = Vec::from_iter((0..bench.dim()).filter(|&axis| sizes[axis] < covered[axis]));
        let is_padding = |item: &Ids| {
            ragged_axes.iter().any(|&axis| bench.uses().span(axis).is_none() && u64::from(item[axis]) >= sizes[axis])
        };
        let is_by_padding = match race_of(finding) {
            Some(race) => is_padding(&race.earlier.item) || is_padding(&race.later.item),
            None => finding.items.first().is_some_and(is_padding),
        };
        let has_guard = ragged_axes.iter().all(|axis| bench.guarded_axes() & 1 << axis != 0);
        // The sizes were given, so no other is of any interest.
        let is_given = !bench.ours.sizes || (!bench.ours.extent && self.case.range.padding_count() > 0);
        if is_given {
            let is_stray = matches!(finding.fault, Fault::OutOfBounds { .. } | Fault::OutsideImage { .. });
            let is_certain = is_by_padding && is_stray && self.by_the_code(finding).is_none();
            let is_launch_given = !bench.ours.extent || has_guard;
            return (is_certain && is_launch_given)
                .then(|| self.one_too_many(finding).unwrap_or(Cause::Padding { has_guard }));
        }
        let rounded = self.rounded.get_or_init(|| self.check(bench.rounded(self.case))).as_ref()?;
        if !self.is_gone_in(rounded, finding) {
            return None;
        }
        let loose_test = self.one_too_many(finding);
        // A loop that strides over the launch may leave a result for each item, whatever the size of the problem.
        let has_result_for_each =
            bench.uses().strides_over_launch() && matches!(finding.fault, Fault::OutOfBounds { writes: true, .. });
        let is_promised = ragged_axes.iter().all(|axis| bench.uses().promised_axes & 1 << axis != 0)
            && is_by_padding
            && !has_result_for_each
            && bench.suspect_number(finding, true).is_none()
            && race_of(finding).is_none_or(|race| !race.same_value);
        if loose_test.is_some() {
            loose_test
        } else if is_promised {
            self.by_the_code(finding).or(Some(Cause::Padding { has_guard }))
        } else {
            Some(Cause::NeedsMultiple(self.least_multiple(finding, &ragged_axes)))
        }
    }

    /// A kernel that takes four elements at a time needs a multiple of four, and not of its group.
    fn least_multiple(&self, finding: &Finding, ragged_axes: &[usize]) -> Sizes {
        let Shape { group, sizes, .. } = self.case.shape;
        let step = |axis: usize| self.bench.uses().span(axis).unwrap_or(group[axis]);
        let whole_steps = per_axis(|axis| if ragged_axes.contains(&axis) { step(axis) } else { 1 });
        for factor in [2, 4, 8, 16, 32] {
            let multiple = whole_steps.map(|step| step.min(factor));
            // An odd number of these, so that it is no multiple of twice as many.
            let odd_multiple = |axis: usize| {
                let is_ragged = multiple[axis] < whole_steps[axis];
                sizes[axis].next_multiple_of(whole_steps[axis]) - if is_ragged { multiple[axis] } else { 0 }
            };
            let shape = Shape { sizes: per_axis(odd_multiple), ..self.case.shape };
            if multiple != whole_steps
                && self
                    .check(self.bench.reshaped(self.case, shape))
                    .is_some_and(|other| self.is_mended_in(&other, finding))
            {
                return multiple;
            }
        }
        whole_steps
    }

    fn with_unequal_sides(&self, finding: &Finding) -> Option<Cause> {
        let bench = self.bench;
        let squared = self.squared.get_or_init(|| self.check(bench.squared(self.case, u64::max))).as_ref()?;
        if !self.is_gone_in(squared, finding) {
            return None;
        }
        // If the smaller square has it too, the sides are not swapped. One is too short for the kernel's unrolling.
        let smaller = self.check(bench.squared(self.case, u64::min));
        if smaller.is_some_and(|smaller| !self.is_gone_in(&smaller, finding)) {
            return Some(Cause::NeedsMultiple(squared.case.shape.sizes));
        }
        let names_both = bench.guarded_axes() & 0b11 == 0b11 && !bench.uses().sizes_along(0, bench.dim()).is_empty();
        let is_certain =
            names_both && bench.suspect_number(finding, true).is_none() && bench.suspect_data(finding).is_none();
        Some(if is_certain { Cause::SwappedSides } else { Cause::NeedsSquare })
    }

    fn one_too_many(&self, finding: &Finding) -> Option<Cause> {
        let is_past_an_end = matches!(
            finding.fault,
            Fault::OutOfBounds { index: 0.., .. } | Fault::BeyondInnerArray { .. } | Fault::OutsideImage { .. }
        );
        let is_ragged = self.case.shape.sizes != self.bench.covered(self.case);
        if !(is_past_an_end || (is_ragged && race_of(finding).is_some())) || self.by_the_code(finding).is_some() {
            return None;
        }
        let prepared = self.bench.prepared;
        let tests = loose_tests(prepared.program, prepared.kernel);
        let mends = |tests: &[_]| {
            let program = tightened(prepared.program, prepared.kernel, tests);
            let other = self.bench.check_as(&program, self.case.clone(), &self.suspects);
            other.is_some_and(|other| self.is_mended_in(&other, finding))
        };
        if tests.is_empty() || !mends(&tests) {
            return None;
        }
        let is_few = (2..=MOST_TESTS_TRIED_ALONE).contains(&tests.len());
        let alone = tests.iter().find(|test| is_few && mends(&[**test]));
        let test = alone.unwrap_or(&tests[0]);
        match self.bench.buffer_of(finding).filter(|&index| prepared.guessed[index].has_length()) {
            Some(index) if !test.is_plain => Some(Cause::NeedsOneMore(index)),
            _ => Some(Cause::OneTooMany(test.line)),
        }
    }

    /// For a fault at an address or a value into which a guess goes that the launch does not decide.
    fn by_the_code(&self, finding: &Finding) -> Option<Cause> {
        let bench = self.bench;
        if is_never_meant(bench, finding) {
            return None;
        }
        if let Some(name) = bench.suspect_number(finding, false) {
            return Some(Cause::Number(name.into()));
        }
        let index = bench.suspect_data(finding)?;
        let is_random = self.case.specs[index].fill() == Some(&Fill::Random);
        let is_scatter = is_random && race_of(finding).is_some_and(Race::has_two_writes);
        Some(if is_scatter { Cause::NeedsDistinct(index) } else { Cause::Data(Some(index)) })
    }

    fn past_a_guessed_end(&self, finding: &Finding) -> Option<Cause> {
        let bench = self.bench;
        let index = bench.buffer_of(finding)?;
        let parameter = &bench.parameters()[index];
        let guessed = bench.prepared.guessed[index];
        match finding.fault {
            Fault::OutOfBounds { index: ..0, .. } => {
                let argument = bench.prepared.stated.arguments.get(index)?.as_ref()?;
                argument.offset.map(|_| Cause::Start(index))
            }
            Fault::OutOfBounds { index: reached, .. } if guessed.has_length() => {
                // Each group has local memory of its own, so no length suits a global ID.
                let group = self.case.shape.group;
                let is_in_first_group = |item: &Ids| (0..3).all(|axis| u64::from(item[axis]) < group[axis]);
                let is_misused = parameter.kind == ParameterKind::Local
                    && bench.uses().parameters[index].is_indexed_across_groups
                    && !finding.items.iter().any(is_in_first_group);
                let sample = bench.trial(self.case).sample(&self.case.specs);
                let needed = sample.and_then(|sample| Some(sample.needs.get(index)?.by_any_item)).unwrap_or(0);
                (!is_misused).then(|| Cause::Length(index, needed.max(reached as u64 + 1)))
            }
            Fault::OutsideImage { at: [(0..), (0..)], .. }
                if guessed.has_contents() && bench.report.data_shape.is_none() =>
            {
                Some(Cause::Length(index, 0))
            }
            _ => None,
        }
    }

    fn by_the_launch(&self, finding: &Finding) -> Option<Cause> {
        let bench = self.bench;
        let race = race_of(finding);
        let is_across_groups = race.is_some_and(|race| race.cause == Unordered::DifferentGroups);
        if let Some(axis) = race.filter(|_| is_across_groups).and_then(|race| self.unread_axis_between(race)) {
            return Some(Cause::NeedsOneGroupAlong(axis));
        }
        let has_no_guess = bench.suspect_number(finding, true).is_none() && bench.suspect_data(finding).is_none();
        let is_overwriting = is_across_groups && has_no_guess && self.leaves_half_unwritten(finding);
        if is_overwriting && (bench.uses().tells_groups_apart() || !bench.ours.extent) && !bench.ours.group {
            return Some(Cause::Overwriting);
        }
        if is_never_meant(bench, finding)
            && !race.is_some_and(|race| race.in_local_memory && race.cause != Unordered::NextTurn)
        {
            return None;
        }
        let others = self.other_groups.get_or_init(|| {
            let shapes = bench.other_groups(self.case).into_iter();
            shapes.filter_map(|shape| self.check(bench.reshaped(self.case, shape))).collect()
        });
        if let Some(other) = others.iter().find(|other| self.is_mended_in(other, finding)) {
            let group = other.case.shape.group;
            let is_smaller = |shape: &Shape| (0..3).all(|axis| shape.group[axis] <= group[axis]);
            let mut smaller = others.iter().filter(|other| is_smaller(&other.case.shape));
            let is_upper_limit =
                group[0] > 1 && !is_smaller(&self.case.shape) && smaller.all(|other| other.findings.is_empty());
            return Some(Cause::NeedsGroup { group, is_upper_limit });
        }
        if is_never_meant(bench, finding) {
            return None;
        }
        if is_overwriting && bench.uses().tells_groups_apart() {
            return Some(Cause::Overwriting);
        }
        let one_group = self.one_group.get_or_init(|| self.check(bench.with_one_group(self.case)));
        if one_group.as_ref().is_some_and(|other| self.is_gone_in(other, finding)) {
            return Some(Cause::NeedsOneGroup);
        }
        if others.iter().any(|other| self.is_gone_in(other, finding)) {
            return Some(Cause::GroupSize);
        }
        is_overwriting.then_some(Cause::Overwriting)
    }

    /// The axis along which the two items' groups differ, if we guessed several groups there and the kernel, which does
    /// ask for its group along another, never asks along that one.
    fn unread_axis_between(&self, race: &Race) -> Option<usize> {
        let group_axes = self.bench.uses().group_axes;
        let group_of = |item: Ids, axis: usize| u64::from(item[axis]) / self.case.shape.group[axis];
        let differs = |&axis: &usize| group_of(race.earlier.item, axis) != group_of(race.later.item, axis);
        let axis = (0..self.bench.dim()).filter(|axis| group_axes & 1 << axis == 0).find(differs)?;
        (self.bench.ours.extent && group_axes != 0).then_some(axis)
    }

    fn leaves_half_unwritten(&self, finding: &Finding) -> bool {
        let Some(index) = self.bench.buffer_of(finding) else { return false };
        let whole = self.tried.filter(|tried| tried.is_whole);
        let Some(Some(written)) = whole.and_then(|tried| tried.activity.written.get(index)) else { return false };
        let length = length_of(&self.bench.parameters()[index], &self.case.specs[index]);
        written.elements > 1 && 2 * u64::from(written.elements) <= length
    }

    fn by_the_arguments(&self, finding: &Finding) -> Option<Cause> {
        let bench = self.bench;
        if is_never_meant(bench, finding) {
            return None;
        }
        let other_values = self.other_values.get_or_init(|| {
            let mut tried = Vec::new();
            for (integer, value) in bench.other_values(self.case) {
                tried.extend(
                    self.check(bench.with_value(self.case, integer, value)).map(|other| (integer.name.clone(), other)),
                );
            }
            tried
        });
        if let Some((name, _)) = other_values.iter().find(|(_, other)| self.is_gone_in(other, finding)) {
            return Some(Cause::Number(name.clone()));
        }
        if race_of(finding).is_some_and(|race| race.same_value) {
            return None;
        }
        let other_data = self.other_data.get_or_init(|| {
            bench.with_other_data(self.case).into_iter().filter_map(|case| self.check(Some(case))).collect()
        });
        other_data.iter().any(|other| self.is_gone_in(other, finding)).then_some(Cause::Data(None))
    }
}

/// Whether no kernel is written for arguments that merely keep it from coming to this fault.
fn is_never_meant(bench: &Bench, finding: &Finding) -> bool {
    match &finding.fault {
        Fault::BarrierDivergence { .. } | Fault::BarrierFlags { .. } | Fault::PrivateAtomic { .. } => true,
        Fault::Race(race) if race.in_local_memory => !race.has_two_writes(),
        // Items add to one element, wherever their own IDs would lead them.
        Fault::Race(race) => {
            let Some(usage) = bench.buffer_of(finding).map(|index| bench.uses().parameters[index]) else {
                return false;
            };
            let is_shared_sum = usage.is_added_to && !usage.is_indexed_across_groups && race.loses_a_write();
            let has_no_guess = bench.suspect_number(finding, true).is_none() && bench.suspect_data(finding).is_none();
            let is_common = finding.count > u64::from(bench.run.range.item_count()) / 4;
            // A kernel that never asks for its group is written for a launch of one.
            let may_have_groups = bench.uses().tells_groups_apart() || !bench.ours.extent;
            is_shared_sum
                && has_no_guess
                && (race.cause != Unordered::DifferentGroups || (is_common && may_have_groups))
        }
        _ => false,
    }
}
