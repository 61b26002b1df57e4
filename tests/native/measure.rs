use std::cell::Cell;

use ndrange_content::CONTENT;
use ndrange_gpu::{Timer, TimerOptions, measure};
use ndrange_gpu_work::GpuError;
use ndrange_measure::{
    Bench, Comparison, Measurement, Output, Point, Spread, Study, TimedLaunch, UnevenSetup, Work, compare, period,
};

use crate::support::gpu;

/// Roughly normal, around 1.
fn noise(random: &mut fastrand::Rng, deviation: f64) -> f64 {
    (1.0 + deviation * ((0..12).map(|_| random.f64()).sum::<f64>() - 6.0)).max(0.01)
}

fn curve(xs: impl Iterator<Item = u32>, mut time: impl FnMut(u32) -> f64) -> Vec<Point> {
    xs.map(|x| Point { x, samples: (0..7).map(|_| time(x)).collect() }).collect()
}

#[test]
fn real_curves_give_the_h100s_units_and_lanes() {
    let like_chrome = |text| Measurement::from_text(text).unwrap().period();
    assert_eq!(CONTENT.stored_run(Study::Waves).unwrap().clone().period(), Some(132));
    assert_eq!(CONTENT.stored_run(Study::Lanes).unwrap().clone().period(), Some(32));
    assert_eq!(like_chrome(include_str!("../data/h100-waves-like-chrome.txt")), Some(132));
    assert_eq!(like_chrome(include_str!("../data/h100-lanes-like-chrome.txt")), Some(32));
}

#[test]
fn stored_runs_name_their_source_and_survive_being_written_again() {
    for study in Study::ALL {
        let report = CONTENT.stored_run(study).unwrap().clone();
        assert!(report.source.as_ref().unwrap().contains("H100") && !report.software);
        assert_eq!(Measurement::from_text(&report.to_text()), Some(report));
    }
    let said = CONTENT.stored_run(Study::Uneven).unwrap().clone().conclusion().join(" ");
    assert!(
        said.contains("picks groups of 1") && said.contains("too close to call") && said.contains("15 elements"),
        "{said}"
    );
}

#[test]
fn noisy_staircases_give_their_period_and_never_another() {
    let mut random = fastrand::Rng::with_seed(8);
    let mut found = [0; 3];
    for _ in 0..200 {
        let true_period = random.u32(2..200);
        let rise = 0.5 + random.f64() / 2.0;
        for (count, deviation) in found.iter_mut().zip([0.02, 0.06, 0.3]) {
            let points = curve(1..=5 * true_period, |x| {
                let stall = if random.u8(..40) == 0 { 3.0 } else { 1.0 };
                (1.0 + rise * f64::from((x - 1) / true_period)) * noise(&mut random, deviation) * stall
            });
            let sparse: Vec<_> =
                points.into_iter().filter(|point| point.x % true_period <= 1 || point.x % 37 == 0).collect();
            let estimate = period(&sparse);
            assert!(estimate.is_none_or(|estimate| estimate == true_period), "{estimate:?} for {true_period}");
            *count += u32::from(estimate.is_some());
        }
    }
    assert!(found[0] >= 190, "{found:?}");
}

#[test]
fn flat_linear_and_pure_noise_curves_give_nothing() {
    let mut random = fastrand::Rng::with_seed(9);
    let shapes: [fn(f64) -> f64; 5] =
        [|_| 3.0, |x| x, |x| 3.0 + 0.1 * x, |x| x.max(16.0), |x| if x > 16.0 { 6.0 } else { 3.0 }];
    for _ in 0..300 {
        let tread = random.u32(2..40);
        for (shape, deviation) in
            shapes.iter().flat_map(|shape| [0.0, 0.01, 0.1, 0.5].map(|deviation| (shape, deviation)))
        {
            let ends = (1..=5 * tread).filter(|x| x % tread <= 1);
            assert_eq!(period(&curve(ends, |x| shape(x.into()) * noise(&mut random, deviation))), None);
            assert_eq!(period(&curve(1..=40, |x| shape(x.into()) * noise(&mut random, deviation))), None);
        }
        assert_eq!(period(&curve(1..=100, |_| random.f64())), None);
    }
    assert_eq!(period(&[]), None);
}

#[test]
fn overlapping_spreads_are_too_close_to_call() {
    let around = |median: f64, width: f64| Spread { low: median - width / 2.0, median, high: median + width / 2.0 };
    assert_eq!(compare(around(12.0, 3.0), around(10.0, 1.0)), Comparison::TooClose);
    assert_eq!(compare(around(10.2, 0.0), around(10.0, 0.0)), Comparison::TooClose);
    assert_eq!(compare(around(20.0, 1.0), around(10.0, 1.0)), Comparison::Ratio(2.0));
}

#[test]
fn on_a_real_adapter_the_ways_agree_and_a_missing_item_is_noticed() {
    let mut timer = pollster::block_on(Timer::new(gpu(), TimerOptions::default())).unwrap();
    let mut output = |launches: &[(u32, u32, u32, Option<u32>)]| {
        let launches =
            launches.iter().map(|&(groups, local, offset, guard)| TimedLaunch { groups, local, offset, guard });
        pollster::block_on(timer.output(&Work { launches: launches.collect(), rounds: 3 }, 70_001)).unwrap()
    };
    let folded = output(&[(70_001, 1, 0, None)]);
    assert_eq!((folded.written, folded.written_beyond), (70_001, 0));
    assert_eq!(output(&[(274, 256, 0, Some(70_001))]), folded);
    assert_eq!(output(&[(273, 256, 0, None), (1, 113, 69_888, None)]), folded);
    assert_eq!(output(&[(274, 256, 0, None)]), Output { written_beyond: 143, ..folded });
    assert_ne!(output(&[(274, 256, 0, Some(70_000))]).hash, folded.hash);
}

#[test]
fn a_real_run_names_its_clock_and_stops_when_told() {
    let gpu = gpu();
    let run = |wall_clock, observer: &dyn Fn(&Measurement) -> bool| {
        let options = TimerOptions { wall_clock, ..TimerOptions::default() };
        pollster::block_on(measure(
            gpu.clone(),
            (Study::Uneven, UnevenSetup::default()),
            gpu.adapter.limits.group,
            options,
            observer,
        ))
    };
    let report = run(true, &|_| true).unwrap();
    assert!(report.method().contains("wall clock, less a fixed cost") && report.written_beyond == 15);
    assert_eq!(report.conclusion().concat().contains("software adapter"), gpu.adapter.software);
    let looks = Cell::new(0);
    assert_eq!(run(false, &|_| looks.replace(looks.get() + 1) < 5), Err(GpuError::Stopped));
    assert_eq!(looks.get(), 6);
}
