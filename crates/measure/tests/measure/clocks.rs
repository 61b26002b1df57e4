//! The experiments, begun on an idle GPU whose clock ramps, throttles and is shared.

use std::cell::{Cell, RefCell};

use ndrange_gpu_work::GpuError;
use ndrange_measure::{Clock, Comparison, Measurement, Speed, Study, UnevenSetup, Way, Work};

use crate::model::{EXACT, ModelGpu, ROUNDED, WALL};
use crate::speeds::{Governor, Trouble};

const FIGURES: [(Study, u32); 2] = [(Study::Waves, 132), (Study::Lanes, 32)];
const SEEDS: u64 = 10;
const SHARED_THROUGHOUT: Trouble = Trouble::Shared { from_ms: 0.0, until_ms: f64::INFINITY };

/// Runs Waves and Lanes for each seed and clock, and says in which share of the runs they found their figure.
/// `trouble` is given a moment, which moves through the run with the seed.
fn share_found(governor: Governor, trouble: &dyn Fn(f64) -> Trouble, clocks: &[Clock], most_seconds: f64) -> f64 {
    let mut runs = 0.0;
    let mut found = 0.0;
    for &clock in clocks {
        for seed in 0..SEEDS {
            for (study, figure) in FIGURES {
                let trouble = trouble(300.0 * seed as f64);
                let mut gpu = ModelGpu::idle(governor, trouble, clock, seed);
                let period = gpu.measure(study).period();
                let case = format!("{study:?}, {trouble:?}, {clock:?}, seed {seed}");
                assert!(period.is_none_or(|period| period == figure), "{period:?} for {case}");
                assert!(gpu.seconds() < most_seconds, "{} s for {case}", gpu.seconds());
                runs += 1.0;
                found += f64::from(period.is_some());
            }
        }
    }
    found / runs
}

#[test]
fn from_idle_every_run_finds_its_figure_within_eight_seconds() {
    assert_eq!(share_found(Governor::H100, &|_| Trouble::None, &[EXACT, ROUNDED, WALL], 8.0), 1.0);
    assert_eq!(share_found(Governor::Gradual, &|_| Trouble::None, &[EXACT, ROUNDED], 8.0), 1.0);
}

#[test]
fn a_clock_that_falls_or_wavers_hides_no_figure() {
    let troubles: [&dyn Fn(f64) -> Trouble; 3] =
        [&|from_ms| Trouble::Throttles { from_ms }, &|ms| Trouble::Cycles { period_ms: 600.0 + ms }, &|_| {
            Trouble::Sags
        }];
    for trouble in troubles {
        assert_eq!(share_found(Governor::H100, trouble, &[EXACT, ROUNDED], 8.0), 1.0, "{:?}", trouble(0.0));
    }
}

#[test]
fn nor_does_a_screen_or_a_spell_of_other_work() {
    let spell = |from_ms| Trouble::Shared { from_ms, until_ms: from_ms + 1200.0 };
    assert_eq!(share_found(Governor::H100, &spell, &[EXACT, ROUNDED, WALL], 15.0), 1.0);
    assert_eq!(share_found(Governor::H100, &|_| Trouble::Draws, &[EXACT, ROUNDED, WALL], 15.0), 1.0);
}

#[test]
fn a_gpu_that_is_never_at_peace_gives_the_right_figure_or_none() {
    assert!(share_found(Governor::H100, &|_| SHARED_THROUGHOUT, &[EXACT, ROUNDED, WALL], 25.0) > 0.75);
    share_found(Governor::H100, &|_| Trouble::Erratic, &[EXACT, ROUNDED, WALL], 25.0);
    let report = ModelGpu::idle(Governor::H100, Trouble::Erratic, ROUNDED, 0).measure(Study::Lanes);
    assert!(report.conclusion().concat().contains("speed kept changing"));
    assert_eq!(Measurement::from_text(&report.to_text()).unwrap().speed, Speed::Unsteady);
}

#[test]
fn all_times_of_a_run_are_of_one_speed_and_a_low_one_is_named() {
    let mut speeds = Vec::new();
    for seed in 0..SEEDS {
        let trouble = Trouble::Throttles { from_ms: 1000.0 + 300.0 * seed as f64 };
        let mut gpu = ModelGpu::idle(Governor::H100, trouble, ROUNDED, seed);
        let report = gpu.measure(Study::Lanes);
        let first = report.spread_at(1).unwrap().median;
        for point in &report.points {
            let expected = first * f64::from(point.x.div_ceil(32));
            assert!(point.samples.iter().all(|ms| (ms / expected - 1.0).abs() < 0.1), "{point:?} for seed {seed}");
        }
        speeds.push(report.speed);
    }
    assert_eq!([speeds[0], speeds[9]], [Speed::Slowed, Speed::Steady]);
}

#[test]
fn the_four_ways_show_their_warm_times_though_launches_so_short_let_the_clock_fall() {
    for governor in [Governor::H100, Governor::Gradual] {
        for clock in [EXACT, ROUNDED, WALL] {
            let mut gpu = ModelGpu::idle(governor, Trouble::None, clock, 0);
            let report = gpu.measure(Study::Uneven);
            let guarded_ms = report.spread_at(Way::Guarded as u32).unwrap().median;
            assert!((guarded_ms / gpu.best_ms(&Work::plain(256, 256, 1)) - 1.0).abs() < 0.05, "{governor:?} {clock:?}");
            assert_eq!(report.compare_ways(Way::Guarded, Way::Unguarded), Some(Comparison::TooClose));
            assert_eq!(report.speed, Speed::Steady);
        }
    }
}

#[test]
fn a_browser_that_is_slow_to_answer_does_not_let_the_clock_fall() {
    for (study, figure) in FIGURES {
        let mut gpu = ModelGpu::idle(Governor::H100, Trouble::None, ROUNDED, 0);
        gpu.polls_every_ms = Some(100.0);
        let report = gpu.measure(study);
        assert_eq!((report.period(), report.speed, gpu.speeds.clock), (Some(figure), Speed::Steady, 1.0));
        assert!(gpu.seconds() < 30.0 && gpu.longest_submission_ms < 100.0, "{}", gpu.longest_submission_ms);
    }
}

#[test]
fn a_run_that_shows_nothing_is_made_once_more_but_not_on_a_software_adapter() {
    for (is_software, expected) in [(false, &[false, true][..]), (true, &[false])] {
        let mut gpu = ModelGpu::steady(1, 32);
        gpu.is_software = is_software;
        let tries = RefCell::new(Vec::new());
        let observer = |report: &Measurement| {
            tries.borrow_mut().push(report.is_retry);
            !report.is_finished()
        };
        let report = gpu.measure_with(Study::Waves, UnevenSetup::default(), &observer).unwrap();
        let mut tries = tries.into_inner();
        tries.dedup();
        assert_eq!((report.period(), &tries[..]), (None, expected));
    }
}

#[test]
fn a_software_adapter_is_not_waited_for() {
    for (study, _) in FIGURES {
        let mut gpu = ModelGpu::idle(Governor::Fixed, Trouble::Erratic, ROUNDED, 0);
        gpu.is_software = true;
        assert_eq!(gpu.measure(study).speed, Speed::Unsteady);
        assert!(gpu.seconds() < 5.0, "{} s", gpu.seconds());
    }
}

#[test]
fn a_cancel_lets_no_further_batch_start() {
    for study in Study::ALL {
        for last_look in [0, 3, 20, 50, 100, 200] {
            let mut gpu = ModelGpu::idle(Governor::H100, Trouble::None, ROUNDED, 0);
            let looks = Cell::new(0);
            let observer = |_: &Measurement| looks.replace(looks.get() + 1) < last_look;
            assert_eq!(gpu.measure_with(study, UnevenSetup::default(), &observer), Err(GpuError::Stopped));
            assert_eq!(looks.get(), last_look + 1);
            assert!(gpu.batches <= last_look);
        }
    }
}
