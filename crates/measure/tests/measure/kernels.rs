//! "Time it" and the sweep of local sizes, begun on an idle GPU.

use ndrange_measure::{KernelTimes, LeftOut, Speed};

use crate::model::{EXACT, ModelGpu, ROUNDED, WALL};
use crate::speeds::{Governor, Trouble};

/// The kernel, beside a copy and an empty launch.
fn time_it(gpu: &mut ModelGpu, best_ms: f64) -> KernelTimes {
    gpu.time_kernels(vec![vec![best_ms], vec![0.01], vec![0.002]])
}

fn is_near(times: &KernelTimes, variant: usize, ms: f64) -> bool {
    times.spread_of(variant).is_some_and(|spread| (spread.median / ms - 1.0).abs() < 0.05)
}

#[test]
fn small_kernels_and_large_get_their_warm_time() {
    for governor in [Governor::H100, Governor::Gradual] {
        for clock in [EXACT, ROUNDED, WALL] {
            // The last would be too slow to time at the idle clock.
            for (seed, best_ms) in (0..).zip([0.003, 0.07, 2.3, 30.0, 250.0]) {
                let mut gpu = ModelGpu::idle(governor, Trouble::None, clock, seed);
                let times = time_it(&mut gpu, best_ms);
                assert!(is_near(&times, 0, best_ms) && times.speed == Speed::Steady, "{governor:?}: {times:?}");
                assert!(gpu.seconds() < 10.0, "{} s for {best_ms}", gpu.seconds());
            }
        }
    }
}

#[test]
fn a_spell_of_other_work_is_waited_out() {
    for clock in [EXACT, ROUNDED, WALL] {
        for seed in 0..20 {
            let from_ms = 100.0 * seed as f64 + 300.0;
            let trouble = Trouble::Shared { from_ms, until_ms: from_ms + 1200.0 };
            let times = time_it(&mut ModelGpu::idle(Governor::H100, trouble, clock, seed), 0.4);
            assert!(is_near(&times, 0, 0.4) && times.speed == Speed::Steady, "from {from_ms} ms: {times:?}");
        }
    }
}

#[test]
fn a_time_that_is_not_the_warm_one_says_so() {
    let throttled = Trouble::Throttles { from_ms: 1000.0 };
    let times = time_it(&mut ModelGpu::idle(Governor::H100, throttled, ROUNDED, 0), 0.4);
    assert!(is_near(&times, 0, 0.4 / 0.6) && is_near(&times, 1, 0.01 / 0.6));
    assert_eq!(times.speed, Speed::Slowed);

    let shared = Trouble::Shared { from_ms: 0.0, until_ms: f64::INFINITY };
    for seed in 0..10 {
        let times = time_it(&mut ModelGpu::idle(Governor::H100, shared, ROUNDED, seed), 30.0);
        assert_ne!(times.speed, Speed::Steady, "seed {seed}");
    }

    let mut erratic = ModelGpu::idle(Governor::H100, Trouble::Erratic, ROUNDED, 0);
    assert_eq!(time_it(&mut erratic, 0.4).speed, Speed::Unsteady);
    assert!(erratic.seconds() < 10.0);
}

#[test]
fn a_sweep_has_all_sizes_at_one_speed_even_those_that_are_timed_once() {
    let mut sizes = Vec::from_iter((0..12).map(|power| 0.05 * f64::from(1 << power)));
    sizes.push(1000.0);
    for seed in 0..10 {
        let trouble = Trouble::Throttles { from_ms: 2500.0 + 200.0 * seed as f64 };
        let times = ModelGpu::idle(Governor::H100, trouble, ROUNDED, seed).time_kernels(vec![sizes.clone()]);
        let speed = if times.speed == Speed::Slowed { 0.6 } else { 1.0 };
        assert!((0..12).all(|size| is_near(&times, size, sizes[size] / speed)), "seed {seed}: {times:?}");
        assert_eq!(times.left_out, [(12, LeftOut::TooSlow)]);
    }
    let times = ModelGpu::idle(Governor::H100, Trouble::None, ROUNDED, 0).time_kernels(vec![sizes]);
    assert_eq!([8, 11].map(|size| times.points[size].samples.len()), [5, 1]);
}
