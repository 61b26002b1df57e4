//! The experiments on GPUs of many shapes, at a steady speed.

use ndrange_gpu_work::GpuError;
use ndrange_measure::{Study, UnevenSetup, Way};

use crate::model::{ModelGpu, ROUNDED, WALL};

#[test]
fn the_search_finds_few_units_or_many_in_seconds_of_short_submissions() {
    for units in [2, 3, 7, 16, 46, 64, 132, 200, 304] {
        for (free_groups, clock) in [(1, ROUNDED), (2, ROUNDED), (1, WALL)] {
            let mut gpu = ModelGpu::steady(units, 32);
            gpu.free_groups = free_groups;
            gpu.clock = clock;
            assert_eq!(gpu.measure(Study::Waves).period(), Some(units), "{free_groups} {clock:?}");
            assert!(gpu.seconds() < 8.0 && gpu.longest_submission_ms < 100.0, "{units}: {} s", gpu.seconds());
        }
    }
    assert_eq!(ModelGpu::steady(1, 32).measure(Study::Waves).conclusion()[0], "No clear staircase.");
}

#[test]
fn lanes_finds_each_width() {
    for width in [4, 8, 16, 32, 64] {
        let mut gpu = ModelGpu::steady(20, width);
        assert_eq!(gpu.measure(Study::Lanes).period(), Some(width));
        assert!(gpu.longest_submission_ms < 100.0);
    }
}

#[test]
fn a_way_that_would_stall_the_screen_is_not_run_and_a_wrong_one_stops_the_timing() {
    let mut gpu = ModelGpu::steady(8, 32);
    let large = UnevenSetup { items: 1_000_003, heavy: true, ..UnevenSetup::default() };
    let report = gpu.measure_with(Study::Uneven, large, &|_| true).unwrap();
    assert!(report.spread_at(Way::Null as u32).is_none() && report.spread_at(Way::Guarded as u32).is_some());
    assert!(report.conclusion()[0].contains("over 100 ms") && gpu.longest_submission_ms < 100.0);

    let mut faulty = ModelGpu::steady(8, 32);
    faulty.faulty_split = true;
    let result = faulty.measure_with(Study::Uneven, UnevenSetup::default(), &|_| true);
    assert_eq!(result, Err(GpuError::WrongOutput("Two launches")));
}
