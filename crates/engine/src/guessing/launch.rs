//! A launch that suits a kernel: with its axes, its tiles, and little enough work to be checked at once.

use ndrange_compiler::Dialect;
use ndrange_experiment::{Experiment, Key, Reading, Suggestion, Verdict};
use ndrange_launch::{Sizes, write_sizes};
use ndrange_text::shape;

use super::first::first_guess;
use super::fitting::{Guessed, fit};
use super::trial::Subject;

/// A launch of more steps is not checked unasked.
const LIGHT_STEPS: u64 = 3_000_000;

/// Each is a global size and a local size along every axis, where 0 is NULL. All have several groups, so that a
/// smaller one hides no race.
fn candidates(subject: Subject) -> Vec<[u64; 2]> {
    let uses = subject.uses;
    let dim = subject.uses.dim.max(1);
    let most = [256, 16, 4][dim - 1];
    // CUDA's blocks can be larger than every adapter's groups.
    let widest_tile = if subject.program.dialect == Dialect::Cuda { [1024, 32, 8][dim - 1] } else { most };
    // A tile may have a border, or a column of padding.
    let sides = uses.tile_sides.iter().flat_map(|&side| [side, 1 << side.max(1).ilog2()]);
    let mut tiles = Vec::from_iter(
        sides
            .flat_map(|side| [side, if dim == 2 && side.isqrt().pow(2) == side { side.isqrt() } else { side / 2 }])
            .filter(|side| (2..=widest_tile).contains(side)),
    );
    tiles.dedup();
    let of_tiles = tiles.into_iter().take(4).map(|side| [4 * side, side]);
    let all: Vec<_> = match dim {
        1 => [[1024, 0]].into_iter().chain(of_tiles).chain([[256, 64], [64, 16], [32, 8]]).collect(),
        2 => of_tiles.chain([[64, 16], [32, 8], [16, 4]]).collect(),
        _ => of_tiles.chain([[16, 4], [8, 2]]).collect(),
    };
    // A kernel that cannot tell its groups apart is written for one.
    let for_one_group = |[_, local]: [u64; 2]| [if local == 0 { most } else { local }; 2];
    if uses.reads_an_id() && !uses.tells_groups_apart() { all.into_iter().map(for_one_group).collect() } else { all }
}

fn suggestion(global: &[u64], local: &[u64]) -> Suggestion {
    let label = format!("Run it on {}", shape(global));
    let sizes = [(Key::Global, write_sizes(global)), (Key::Local, write_sizes(local))];
    Suggestion {
        label,
        changes: sizes.into_iter().chain([(Key::Dim, String::new()), (Key::Offset, String::new())]).collect(),
    }
}

/// The subject's own range plays no part.
pub fn suited_launch(subject: Subject) -> Suggestion {
    let mut launch = in_work_items(subject);
    let program = subject.program;
    let mut experiment = Experiment::from_link("device=h100");
    experiment.apply(&launch);
    // The other two APIs count groups, and have no NULL.
    let counts_groups = program.is_wgsl() || program.dialect == Dialect::Cuda;
    if let Some(plan) = Verdict::of(&Reading::of(&experiment).settings, None).plan.filter(|_| counts_groups) {
        let [groups, local] = [plan.groups(), plan.local()].map(|sizes| write_sizes(&sizes[..plan.dim()]));
        launch
            .changes
            .extend([(Key::Groups, groups), (Key::Local, if program.is_wgsl() { String::new() } else { local })]);
    }
    launch
}

fn in_work_items(subject: Subject) -> Suggestion {
    let (dim, required): (_, Option<Sizes>) =
        (subject.uses.dim.max(1), subject.program.functions[subject.kernel].required_group);
    let launches: Vec<_> = match required {
        Some(group) => {
            let dim = dim.max(group.iter().rposition(|&size| size > 1).map_or(1, |axis| axis + 1));
            let counts = match subject.program.is_wgsl() {
                true if !subject.uses.tells_groups_apart() => vec![1],
                // Its arrays may have fixed lengths that only a few workgroups fit, and its workgroups may be tiny.
                true => vec![([64, 16, 4][dim - 1] / group[0]).max(4), 4, 2, 1],
                false => vec![4],
            };
            counts.into_iter().map(|count| suggestion(&group.map(|size| count * size)[..dim], &group[..dim])).collect()
        }
        // Every item would do the very same, so the kernel is a task for one.
        None if subject.uses.is_a_task() => return suggestion(&[1], &[]),
        None => candidates(subject)
            .into_iter()
            .map(|[global, local]| suggestion(&vec![global; dim], &vec![local; if local > 0 { dim } else { 0 }]))
            .collect(),
    };
    // The least of these is best: whether it is heavy, whether it is idle, and its faults.
    let mut best: Option<((bool, bool, usize), &Suggestion)> = None;
    for launch in &launches {
        let mut experiment = Experiment::from_link("device=h100");
        experiment.apply(launch);
        let Some(job) = Verdict::of(&Reading::of(&experiment).settings, None).job else { continue };
        let subject = Subject { range: &job.range, held: &[], ..subject };
        let specs = first_guess(subject.parameters, subject.uses, &job.range, None);
        let Some(tried) = fit(subject, &specs, &Vec::from_iter(subject.parameters.iter().map(Guessed::at_most))) else {
            continue;
        };
        let is_heavy = tried.sample.steps_of_launch(&job.range).is_none_or(|steps| steps > LIGHT_STEPS);
        let rank = (is_heavy, !tried.works(), usize::from(tried.faults > 0));
        best = best.filter(|(known, _)| *known <= rank).or(Some((rank, launch)));
        if !is_heavy && tried.faults == 0 && (tried.works() || subject.parameters.is_empty()) {
            break;
        }
    }
    best.map_or(&launches[0], |(_, launch)| launch).clone()
}
