use ndrange_gpu::Recorder;
use ndrange_gpu_work::GpuError;
use ndrange_launch::{Fit, GroupLimits, Launch, Plan, Range, per_axis};
use ndrange_trace::{BATCH_ITEMS, MAX_GROUPS_PER_AXIS, Packing, Provenance, Recording, Subgroups, dispatches};

use crate::support::{gpu, plan, random_launch, record};

#[test]
fn a_short_last_group_follows_the_specifications_example() {
    let trace = record(&mut Recorder::new(gpu()), &plan("global=10&local=4&offset=100&nonUniform=true"), false);
    let column = |value: fn(ndrange_trace::Item) -> u32| trace.items(0, 99).map(value).collect::<Vec<_>>();
    assert_eq!(column(|item| item.global_id[0]), (100..110).collect::<Vec<_>>());
    assert_eq!(column(|item| item.record.ids.group[0]), [0, 0, 0, 0, 1, 1, 1, 1, 2, 2]);
    assert_eq!(column(|item| item.record.ids.local[0]), [0, 1, 2, 3, 0, 1, 2, 3, 0, 1]);
    assert_eq!(column(|item| item.local_size[0]), [4, 4, 4, 4, 4, 4, 4, 4, 2, 2]);
    let shaders = trace.recording.unwrap().shaders;
    assert!(shaders[0].contains("@workgroup_size(4, 1, 1)") && shaders[1].contains("@workgroup_size(2, 1, 1)"));
}

#[test]
fn non_uniform_launches_follow_the_specifications_formulas() {
    let mut recorder = Recorder::new(gpu());
    let mut random = fastrand::Rng::with_seed(6);
    let mut short = 0;
    for _ in 0..150 {
        let launch = Launch { fit: Fit::Exact, non_uniform: true, ..random_launch(&mut random) };
        let Ok(plan) = Plan::new(&launch, &GroupLimits::WEBGPU_DEFAULT) else { continue };
        let [size, enqueued, offset] =
            [plan.launch().global, plan.local(), plan.launch().offset].map(|sizes| sizes.map(|size| size as u32));
        let trace = record(&mut recorder, &plan, false);
        for (index, item) in (0..).zip(trace.items(0, u32::MAX)) {
            let group = item.record.ids.group;
            let local = item.record.ids.local;
            let real = per_axis(|d| enqueued[d].min(size[d] - group[d] * enqueued[d]));
            let [x, y, z] = per_axis(|d| item.global_id[d] - offset[d]);
            assert_eq!(index, x + size[0] * (y + size[1] * z));
            assert_eq!(item.global_id, per_axis(|d| group[d] * enqueued[d] + local[d] + offset[d]));
            assert!(item.local_size == real && (0..3).all(|d| local[d] < real[d]));
            assert_eq!(item.record.ids.local_index, local[0] + real[0] * (local[1] + real[1] * local[2]));
        }
        assert_eq!(u128::from(trace.recording.unwrap().agreed), plan.item_count());
        short += usize::from((0..3).any(|d| size[d] % enqueued[d] > 0));
    }
    assert!(short > 50);
}

const LARGE: [&str; 7] = [
    "global=4,194,304&local=64",
    "global=200000&local=1",
    "global=1x70000&local=1x1",
    "global=2x1x66000&local=1x1x1",
    "global=4096x4096&local=16x16",
    "global=8193x257&local=1x256&nonUniform=true",
    "global=257x257x129&local=5x5x5&fit=split&offset=1x2x3",
];

#[test]
fn large_launches_run_in_pieces_within_webgpus_default_limits() {
    let mut recorder = Recorder::new(gpu());
    for link in LARGE {
        let trace = record(&mut recorder, &plan(link), false);
        for dispatch in dispatches(&trace.range) {
            assert!(dispatch.item_count() <= BATCH_ITEMS && dispatch.groups.iter().all(|&n| n <= MAX_GROUPS_PER_AXIS));
        }
        let count = trace.range.item_count();
        assert!((0..count).step_by(997).chain([count - 1]).all(|index| trace.items(index, 1).all(|item| item.agrees)));
        let recording = trace.recording.unwrap();
        assert!(recording.agreed == count && recording.dispatches.len() > 1, "{link}");
    }
}

#[test]
fn arrival_gives_each_item_its_own_ticket_across_dispatches() {
    let trace = record(&mut Recorder::new(gpu()), &plan("global=1100000&local=256&fit=split"), true);
    let mut tickets: Vec<_> = trace.items(0, u32::MAX).map(|item| item.record.arrival.unwrap()).collect();
    tickets.sort_unstable();
    assert!(tickets.into_iter().eq(0..1_100_000));
}

#[test]
fn subgroups_are_recorded_with_their_idle_lanes() {
    let trace = record(&mut Recorder::new(gpu()), &plan("global=30&local=10"), false);
    assert_eq!(trace.subgroup_provenance(), Provenance::Recorded);
    let width = trace.item_at([0; 3]).unwrap().record.lane.width;
    assert_eq!(trace.idle_lanes(), u64::from(3 * (10_u32.next_multiple_of(width) - 10)));
    assert_eq!(trace.subgroup_members([19, 0, 0]).iter().flatten().count() as u32, 10 % width);
}

#[test]
fn a_run_stops_when_told_and_the_next_one_works() {
    let mut recorder = Recorder::new(gpu());
    let range = Range::new(&plan("global=3M")).unwrap();
    assert_eq!(pollster::block_on(recorder.record(&range, false, &|done| done == 0)).err(), Some(GpuError::Stopped));
    assert_eq!(record(&mut recorder, &plan(""), false).recording.unwrap().agreed, 1024);
}

#[test]
fn records_that_nothing_wrote_never_agree() {
    let range = Range::new(&plan("global=1")).unwrap();
    let mut recording = Recording::new(&range, Packing::new(&range.parts, false), Subgroups::Absent);
    recording.add(&range, dispatches(&range)[0], &[0; 3]);
    assert_eq!((recording.agreed, recording.disagreeing), (0, vec![[0; 3]]));
}
