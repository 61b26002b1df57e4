//! A launch that suits a kernel: with its axes, its tiles, and little enough work to be checked at once.

use ndrange_experiment::{Experiment, KernelData, Key, Reading, Suggestion, Verdict};
use ndrange_launch::{Sizes, write_sizes};
use ndrange_text::shape;

use super::first::first_guess;
use super::fitting::{Guessed, fit};
use super::trial::Trial;

/// It leaves a margin below the steps up to which a launch is checked unasked, since a trial only estimates them.
const MOST_STEPS_TO_CHECK: u64 = 3_000_000;
/// Every adapter runs groups of so many items.
const PORTABLE_GROUP_ITEMS: u64 = 256;
/// A launch has several groups along each axis, since one alone would hide the races between groups.
const GROUPS_PER_AXIS: u64 = 4;
/// So many group sizes that follow from a kernel's tiles are tried.
const MOST_TILE_CANDIDATES: usize = 4;

/// The trial's own range plays no part.
pub fn guessed_launch(trial: Trial) -> Suggestion {
    let mut launch = in_work_items(trial);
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
    has_faults: bool,
}

/// The launch as OpenCL would have it, with a global size.
fn in_work_items(trial: Trial) -> Suggestion {
    let launches = match trial.program.functions[trial.kernel].required_group {
        Some(group) => launches_with_group(trial, group),
        // Every item would do the very same, so the kernel is a task for one.
        None if trial.uses.is_single_item_kernel() => return suggestion(&[1], &[]),
        None => launches_with_any_group(trial),
    };
    let mut best = &launches[0];
    let mut least_flaws = None;
    for launch in &launches {
        let Some(flaws) = flaws_of(trial, launch) else { continue };
        if least_flaws.is_none_or(|least| flaws < least) {
            best = launch;
            least_flaws = Some(flaws);
        }
        // A kernel with no parameters is idle under any launch.
        if !flaws.is_heavy && !flaws.has_faults && (!flaws.is_idle || trial.parameters.is_empty()) {
            break;
        }
    }
    best.clone()
}

/// `None` if the kernel cannot run under this launch.
fn flaws_of(trial: Trial, launch: &Suggestion) -> Option<LaunchScore> {
    let range = &verdict_on(launch).job?.range;
    let specs = first_guess(KernelData { parameters: trial.parameters, shapes: &[] }, trial.uses, range, None);
    let guessed: Vec<Guessed> = trial.parameters.iter().map(Guessed::at_most).collect();
    let fitted = fit(Trial { range, held: &[], ..trial }, &specs, &guessed)?;
    Some(LaunchScore {
        is_heavy: fitted.sample.steps_of_launch(range).is_none_or(|steps| steps > MOST_STEPS_TO_CHECK),
        is_idle: !fitted.changes_memory(),
        has_faults: fitted.faults > 0,
    })
}

/// It is judged for a device with generous limits.
fn verdict_on(launch: &Suggestion) -> Verdict {
    let mut experiment = Experiment::from_link("device=h100");
    experiment.apply(launch);
    Verdict::of(&Reading::of(&experiment).settings, None)
}

/// For a kernel whose source sets the size of its groups.
fn launches_with_group(trial: Trial, group: Sizes) -> Vec<Suggestion> {
    let group_dim = group.iter().rposition(|&size| size > 1).map_or(1, |axis| axis + 1);
    let dim = trial.uses.dim.max(group_dim);
    let group_counts = if !trial.program.semantics().source_fixes_group_size {
        vec![GROUPS_PER_AXIS]
    } else if trial.uses.tells_groups_apart() {
        // A shader's workgroups may be tiny, and its arrays may have fixed lengths that only a few workgroups fit.
        let least_width = match dim {
            1 => 64,
            2 => 16,
            _ => 4,
        };
        vec![(least_width / group[0]).max(GROUPS_PER_AXIS), GROUPS_PER_AXIS, 2, 1]
    } else {
        vec![1]
    };
    group_counts.into_iter().map(|count| suggestion(&group.map(|size| count * size)[..dim], &group[..dim])).collect()
}

fn launches_with_any_group(trial: Trial) -> Vec<Suggestion> {
    let dim = trial.uses.dim.max(1);
    // A kernel that cannot tell its groups apart is written for one.
    let is_for_one_group = trial.uses.reads_an_id() && !trial.uses.tells_groups_apart();
    let mut launches = Vec::new();
    if dim == 1 && is_for_one_group {
        launches.push(suggestion(&[PORTABLE_GROUP_ITEMS], &[PORTABLE_GROUP_ITEMS]));
    } else if dim == 1 {
        launches.push(suggestion(&[1024], &[]));
    }
    let usual_sides: &[u64] = match dim {
        1 => &[64, 16, 8],
        2 => &[16, 8, 4],
        _ => &[4, 2],
    };
    let groups = if is_for_one_group { 1 } else { GROUPS_PER_AXIS };
    for &side in sides_from_tiles(trial, dim).iter().chain(usual_sides) {
        launches.push(suggestion(&vec![groups * side; dim], &vec![side; dim]));
    }
    launches
}

/// The sides of the groups that the kernel's `__local` arrays may be made for.
fn sides_from_tiles(trial: Trial, dim: usize) -> Vec<u64> {
    let widest = 1 << (trial.program.semantics().portable_group_size.ilog2() / dim as u32);
    let mut sides = Vec::new();
    for &tile_side in &trial.uses.tile_sides {
        // A tile may have a border, or a column of padding.
        let power_of_two = 1 << tile_side.max(1).ilog2();
        for side in [tile_side, power_of_two] {
            // It may be a square that is stored flat, or hold two elements for each item.
            let is_flat_square = dim == 2 && side.isqrt().pow(2) == side;
            sides.extend([side, if is_flat_square { side.isqrt() } else { side / 2 }]);
        }
    }
    sides.retain(|side| (2..=widest).contains(side));
    sides.dedup();
    sides.truncate(MOST_TILE_CANDIDATES);
    sides
}

/// An empty `local` is NULL.
fn suggestion(global: &[u64], local: &[u64]) -> Suggestion {
    let changes = vec![
        (Key::Global, write_sizes(global)),
        (Key::Local, write_sizes(local)),
        (Key::Dim, String::new()),
        (Key::Offset, String::new()),
    ];
    Suggestion { label: format!("Run it on {}", shape(global)), changes }
}
