//! A launch that suits a kernel: with its axes, its tiles, and little enough work to be checked at once.
//!
//! The source decides the size of a group. Trials only tell whether a launch does any work, or too much.

use ndrange_experiment::{Experiment, KernelData, Key, Reading, Spec, Suggestion, Verdict};
use ndrange_launch::{Sizes, per_axis, write_sizes};
use ndrange_text::shape;

use super::first::{Known, first_guess};
use super::fitting::fit;
use super::guessed::Guessed;
use super::trial::Trial;
use crate::arguments;

/// It leaves a margin below the steps up to which a launch is checked unasked, since a trial only estimates them.
const MOST_STEPS_TO_CHECK: u64 = 3_000_000;
/// Every adapter runs groups of so many items.
const PORTABLE_GROUP_ITEMS: u64 = 256;
/// A launch has several groups along each axis, since one alone would hide the races between groups.
const GROUPS_PER_AXIS: u64 = 4;
/// A shorter array in local memory has a few values for the whole group, and is no tile.
const SHORTEST_TILE: [u64; 3] = [8, 4, 2];
const WARP: u64 = 32;

/// The trial's own range plays no part. `given` is what the visitor or their host code gives for each parameter.
pub fn guessed_launch(trial: Trial, given: &[Option<Spec>]) -> Suggestion {
    let mut launch = in_work_items(trial, given);
    let semantics = trial.program.semantics();
    if semantics.launch_counts_groups
        && let Some(plan) = verdict_on(&launch).plan
    {
        let dim = plan.dim();
        let local = if semantics.source_fixes_group_size { String::new() } else { write_sizes(&plan.local()[..dim]) };
        launch.changes.push((Key::Groups, write_sizes(&plan.groups()[..dim])));
        launch.changes.push((Key::Local, local));
    }
    launch
}

/// How well a launch suits a kernel. The least is the best, and the fields count in their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct LaunchScore {
    is_heavy: bool,
    is_idle: bool,
}

/// A launch in whole groups.
#[derive(Clone, Copy)]
struct Candidate {
    dim: usize,
    groups: Sizes,
    group: Sizes,
    /// Whether the kernel is content with whatever group the driver chooses.
    leaves_group_open: bool,
}

impl Candidate {
    fn new(dim: usize, groups: u64, group: Sizes) -> Self {
        Self { dim, groups: per_axis(|axis| if axis < dim { groups } else { 1 }), group, leaves_group_open: false }
    }

    fn suggestion(self) -> Suggestion {
        let global = &per_axis(|axis| self.groups[axis].saturating_mul(self.group[axis]))[..self.dim];
        let local = if self.leaves_group_open { &[] } else { &self.group[..self.dim] };
        let changes = vec![
            (Key::Global, write_sizes(global)),
            (Key::Local, write_sizes(local)),
            (Key::Dim, String::new()),
            (Key::Offset, String::new()),
        ];
        Suggestion { label: format!("Run it on {}", shape(global)), changes }
    }

    /// With enough groups for each size that a guard is given. `None` if there is no such size.
    fn covering(mut self, trial: Trial, given: &[Option<Spec>]) -> Option<Self> {
        let mut has_size = false;
        for axis in 0..self.dim {
            if let Some((size, true)) = trial.uses.given_size(axis, self.dim, given) {
                self.groups[axis] = size.div_ceil(trial.uses.span(axis).unwrap_or(self.group[axis]));
                has_size = true;
            }
        }
        self.leaves_group_open &= self.groups[0] == GROUPS_PER_AXIS;
        (has_size && verdict_on(&self.suggestion()).job.is_some()).then_some(self)
    }
}

/// The launch as OpenCL would have it, with a global size.
fn in_work_items(trial: Trial, given: &[Option<Spec>]) -> Suggestion {
    let candidates = match trial.program.functions[trial.kernel].required_group {
        Some(group) => launches_with_group(trial, group),
        // Every item would do the very same, so the kernel is a task for one.
        None if trial.uses.is_single_item_kernel() => {
            return Candidate { leaves_group_open: true, ..Candidate::new(1, 1, [1; 3]) }.suggestion();
        }
        None => launches_with_any_group(trial),
    };
    if let Some(covering) = candidates[0].covering(trial, given) {
        return covering.suggestion();
    }
    let mut best = candidates[0];
    let mut best_score = None;
    for candidate in candidates {
        let Some(score) = score_of(trial, &candidate.suggestion(), given) else { continue };
        if best_score.is_none_or(|best| score < best) {
            best = candidate;
            best_score = Some(score);
        }
        // A kernel with no parameters is idle under any launch.
        if !score.is_heavy && (!score.is_idle || trial.parameters.is_empty()) {
            break;
        }
    }
    best.suggestion()
}

/// `None` if the kernel cannot run under this launch.
fn score_of(trial: Trial, launch: &Suggestion, given: &[Option<Spec>]) -> Option<LaunchScore> {
    let range = &verdict_on(launch).job?.range;
    let data = KernelData { parameters: trial.parameters, shapes: &[] };
    let mut specs = first_guess(data, trial.uses, range, Known { given, ..Known::default() }).specs;
    let mut guessed: Vec<Guessed> = trial.parameters.iter().map(Guessed::at_most).collect();
    // Only values count, since a buffer's length is no sign of how much work there is.
    for (index, spec) in given.iter().enumerate().take(specs.len()) {
        if matches!(spec, Some(Spec::Value(_))) {
            arguments::apply(std::slice::from_ref(spec), &mut specs[index..]);
            guessed[index] = Guessed::Nothing;
        }
    }
    let fitted = fit(Trial { range, held: &[], ..trial }, &specs, &guessed)?;
    let has_smaller_size = trial.uses.sizes_along(0, range.dim()).iter().any(|integer| {
        let value_in = |specs: &[Spec]| integer.value_in(&specs[integer.parameter]);
        value_in(&fitted.specs) < value_in(&specs) && trial.uses.parameters[integer.slot].guarded_axes != 0
    });
    let steps = fitted.sample.steps_of_launch(range);
    Some(LaunchScore {
        is_heavy: has_smaller_size || steps.is_none_or(|steps| steps > MOST_STEPS_TO_CHECK),
        is_idle: !fitted.changes_memory(),
    })
}

/// It is judged for a device with generous limits.
fn verdict_on(launch: &Suggestion) -> Verdict {
    let mut experiment = Experiment::from_link("device=h100");
    experiment.apply(launch);
    Verdict::of(&Reading::of(&experiment).settings, None)
}

/// For a kernel whose source sets the size of its groups.
fn launches_with_group(trial: Trial, group: Sizes) -> Vec<Candidate> {
    let group_dim = group.iter().rposition(|&size| size > 1).map_or(1, |axis| axis + 1);
    let dim = trial.uses.dim.max(group_dim);
    let group_counts = if !trial.uses.tells_groups_apart() {
        vec![1]
    } else if trial.program.semantics().source_fixes_group_size {
        // A shader's workgroups may be tiny.
        let least_width = [64, 16, 4][dim - 1];
        let most = fitting_groups(trial, group, dim);
        vec![(least_width / group[0]).max(GROUPS_PER_AXIS).min(most), 2.min(most), 1]
    } else {
        vec![GROUPS_PER_AXIS, 2]
    };
    group_counts.into_iter().map(|count| Candidate::new(dim, count, group)).collect()
}

/// The groups along each axis for which a shader's arrays of a fixed length have an element for each item.
fn fitting_groups(trial: Trial, group: Sizes, dim: usize) -> u64 {
    let mut most = u64::MAX;
    for (parameter, usage) in trial.parameters.iter().zip(&trial.uses.parameters) {
        let Some(shape) = parameter.resource.as_ref().filter(|shape| shape.stride == 0) else { continue };
        let longest = shape.members.iter().filter_map(|member| member.count).max();
        if let Some(length) = longest.filter(|_| usage.is_indexed_by_global_id) {
            let groups = u64::from(length) / group.iter().product::<u64>();
            most = most.min((groups as f64).powf(1.0 / dim as f64) as u64);
        }
    }
    most.max(1)
}

fn launches_with_any_group(trial: Trial) -> Vec<Candidate> {
    let uses = trial.uses;
    let dim = uses.dim.max(1);
    // A kernel that cannot tell its groups apart is written for one.
    let is_for_one_group = uses.reads_an_id() && !uses.tells_groups_apart();
    let counts: &[u64] = if is_for_one_group { &[1] } else { &[GROUPS_PER_AXIS, 2] };
    if let Some(group) = group_in_source(trial, dim) {
        return counts.iter().map(|&count| Candidate::new(dim, count, group)).collect();
    }
    let sides: &[u64] = match dim {
        1 => &[PORTABLE_GROUP_ITEMS, 64, 16, 8],
        2 => &[16, 8, 4],
        _ => &[4, 2],
    };
    let mut launches = Vec::new();
    for &side in sides {
        let group =
            per_axis(|axis| if axis < dim && (uses.item_axes & 1 << axis != 0 || uses.dim == 0) { side } else { 1 });
        // With one item in each, more groups make up for them.
        let count = if group == [1; 3] { counts[0] * side.min(16) } else { counts[0] };
        let leaves_group_open = group[0] == PORTABLE_GROUP_ITEMS && !is_for_one_group;
        launches.push(Candidate { leaves_group_open, ..Candidate::new(dim, count, group) });
    }
    launches
}

/// The group that the kernel's constants or its tiles are made for.
fn group_in_source(trial: Trial, dim: usize) -> Option<Sizes> {
    let uses = trial.uses;
    let most_items = trial.program.semantics().portable_group_size;
    let item_axes = Vec::from_iter((0..dim).filter(|axis| uses.item_axes & 1 << axis != 0));
    let fits =
        |group: &Sizes| (2..=most_items).contains(&group.iter().fold(1, |items, side| side.saturating_mul(items)));
    let with_sides = |side: &dyn Fn(usize) -> Option<u64>| {
        let mut group = [1; 3];
        for &axis in &item_axes {
            group[axis] = side(axis)?;
        }
        Some(group).filter(fits)
    };
    // A group with one axis may cover a square, row by row.
    if item_axes == [0]
        && let (Some(columns), Some(rows)) = (uses.local_row_length, uses.span(1))
        && uses.span(0) == Some(columns)
        && let Some(group) = with_sides(&|_| Some(columns * rows))
    {
        return Some(group);
    }
    let halved = |side: u64| if uses.doubles_local_id && item_axes.len() == 1 { side / 2 } else { side };
    if let Some(group) = with_sides(&|axis| uses.stated_group[axis].map(halved)) {
        return Some(group);
    }
    let shortest = SHORTEST_TILE[item_axes.len().max(1) - 1];
    // One element for each warp says nothing of how many warps there are.
    let is_for_warps = |side: u64| side <= WARP && uses.local_row_length == Some(WARP);
    let mut tiles = uses.tile_sides.iter().copied().filter(|&side| side >= shortest && !is_for_warps(side));
    tiles.find_map(|tile| {
        // A square tile may be stored flat.
        let is_flat = item_axes.len() == 2 && (tile > WARP + 8 || !uses.has_tile_with_rows);
        let side = without_border(if is_flat { tile.isqrt() } else { halved(tile) });
        with_sides(&|_| Some(side)).or_else(|| with_sides(&|_| Some(side / 2)).filter(|_| item_axes.len() == 2))
    })
}

/// A tile may have a border, or a column of padding.
fn without_border(side: u64) -> u64 {
    let is_round = side.is_multiple_of(WARP) || side.is_multiple_of(50);
    if is_round { side } else { 1 << side.max(1).ilog2() }
}
