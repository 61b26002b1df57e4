use std::cell::Cell;

use ndrange_experiment::{Experiment, Reading, Status, Verdict};
use ndrange_gpu_work::AdapterLimits;
use ndrange_launch::Enqueue;
use proptest::array::uniform3;
use proptest::collection::vec;
use proptest::prop_assert;
use proptest::sample::select;
use proptest::strategy::Strategy;

use crate::common::seeded;
use crate::support::{computed, judge, plan};

#[track_caller]
fn check_refusal(link: &str, expected: &[(i32, &str)]) {
    let verdict = judge(link);
    assert_eq!((verdict.status, verdict.problems.len()), (Status::Invalid, expected.len()), "{:?}", verdict.problems);
    for (problem, &(number, arithmetic)) in verdict.problems.iter().zip(expected) {
        assert_eq!(problem.code.number(), Some(number));
        assert!(problem.message.contains(arithmetic), "{}", problem.message);
    }
}

#[test]
fn each_rule_gives_its_code_and_arithmetic() {
    check_refusal("global=64x64x64&local=8x8x8", &[(-54, "8 × 8 × 8 = 512")]);
    check_refusal("global=288x112&local=144x4&maxSizes=256x256x256", &[(-54, "144 × 4 = 576")]);
    check_refusal("global=64x64&local=8x8&maxGroup=1024&maxSizes=1024x1x1", &[(-55, "in y, 8 > 1")]);
    check_refusal("global=1000&local=256", &[(-54, "1000 = 3 × 256 + 232")]);
    check_refusal("local=0", &[(-54, "local size is 0")]);
    check_refusal("local=0&fit=pad", &[(-54, "local size is 0")]);
    check_refusal("dim=0", &[(-53, "not 0")]);
    check_refusal("dim=4", &[(-53, "not 4")]);
    check_refusal("offset=2^64-1", &[(-56, "1024 + 18446744073709551615")]);
    check_refusal("global=2^64-1&local=2&fit=pad", &[(-63, "rounded up")]);
}

#[test]
fn every_broken_rule_is_listed() {
    check_refusal(
        "global=1000&local=8192&device=h100",
        &[(-54, "1,024 on an H100"), (-55, "8192 > 1024"), (-54, "0 × 8192")],
    );
}

#[test]
fn a_refusal_by_this_adapter_says_so() {
    let settings = Reading::of(&Experiment::from_link("local=512")).settings;
    let verdict = Verdict::of(&settings, Some(&AdapterLimits::webgpu_default()));
    assert!(verdict.problems[0].message.ends_with("on a device with this adapter's limits."));
}

#[test]
fn a_size_that_does_not_divide_gets_the_usual_fixes() {
    let labels: Vec<_> = judge("global=1000&local=256").fixes.into_iter().map(|fix| fix.label).collect();
    assert_eq!(
        labels,
        ["Pad to 1,024", "Use local 250", "Split off the remainder", "Allow non-uniform groups", "Pass NULL"]
    );
}

#[test]
fn any_refused_launch_has_fixes_and_each_leads_to_a_valid_one() {
    let size = select(&["0", "1", "3", "8", "64", "100", "257", "1000", "4096", "2^32", "2^64-1"][..]);
    let setting = |key: &'static str, values: &'static [&'static str]| {
        select(values).prop_map(move |value| format!("&{key}={value}"))
    };
    let settings = vec![
        setting("dim", &["", "", "", "0", "1", "2", "4"]),
        setting("fit", &["exact", "pad", "split"]),
        setting("nonUniform", &["true", "false"]),
        setting("maxGroup", &["", "", "1", "100", "2^32-1"]),
        setting("maxSizes", &["", "", "1x1x1", "7x5x3", "2^31 x 2^31 x 2^31"]),
        setting("driver", &["nvidia", "amd", "pocl", "clvk"]),
    ];
    let links = (uniform3(vec(size, 1..=3)), 0..3, settings).prop_map(|(sizes, third, settings)| {
        let [global, local, offset] = sizes.map(|axes| axes.join(", "));
        format!(
            "global={global}&local={}&offset={offset}{}",
            if third == 0 { "NULL" } else { &local },
            settings.concat()
        )
    });
    let fixes_tried = Cell::new(0);
    let outcome = seeded::runner(5000).run(&links, |link| {
        let verdict = judge(&link);
        prop_assert!(verdict.status != Status::Unreadable);
        prop_assert!(verdict.status != Status::Invalid || !verdict.fixes.is_empty());
        for fix in verdict.fixes.iter().filter(|_| verdict.status == Status::Invalid) {
            let mut experiment = Experiment::from_link(&link);
            experiment.apply(fix);
            prop_assert!(judge(&experiment.link()).plan.is_some() && !fix.label.is_empty(), "{fix:?}");
            fixes_tried.update(|count| count + 1);
        }
        Ok(())
    });
    outcome.unwrap();
    assert!(fixes_tried.get() > 3000);
}

#[test]
fn opencl_counts_items_not_groups() {
    assert_eq!(plan("global=512x128&local=64x1").groups(), [8, 128, 1]);
    assert_eq!(computed("global=512x128&local=64x1").item_at([511, 0, 0]).unwrap().global_id, [511, 0, 0]);
}

#[test]
fn axes_beyond_work_dim_are_ignored_and_missing_ones_are_1() {
    assert_eq!(plan("global=100x100&dim=1").enqueues()[0].global, [100, 1, 1]);
    assert!(computed("global=100x100&dim=1").items(0, 200).map(|item| item.global_id).eq((0..100).map(|x| [x, 0, 0])));
    assert_eq!(plan("global={4096,0,0}&local={64,0,0}&dim=1").item_count(), 4096);
    assert_eq!(
        plan("global=8&local=4&offset=2&dim=3").enqueues(),
        [Enqueue { global: [8, 1, 1], local: [4, 1, 1], offset: [2, 0, 0] }]
    );
    let echo = |link| Reading::of(&Experiment::from_link(link)).echoes[0].text.clone();
    assert_eq!(echo("global=100x100&dim=1"), "100; y is ignored, as work_dim is 1");
    assert_eq!(echo("global=8&dim=3"), "8 × 1 × 1; y and z are missing, and taken as 1");
}

#[test]
fn a_kernel_that_reads_only_axis_0_meets_each_element_100_times() {
    let mut writes = [0; 100];
    for item in computed("global=100x100").items(0, u32::MAX) {
        writes[item.global_id[0] as usize] += 1;
    }
    assert_eq!(writes, [100; 100]);
}

#[test]
fn an_offset_moves_only_the_global_id() {
    let trace = computed("global=40&local=40&offset=960");
    let ids = trace.items(0, 99).map(|item| (item.global_id[0], item.record.ids.group[0], item.record.ids.global[0]));
    assert!(ids.eq((0..40).map(|index| (960 + index, 0, index))));
}

#[test]
fn split_puts_the_whole_part_first_and_x_fastest() {
    let enqueue = |[x, y]: [u64; 2], [width, height]: [u64; 2], [left, top]: [u64; 2]| Enqueue {
        global: [x, y, 1],
        local: [width, height, 1],
        offset: [left, top, 0],
    };
    let expected = [
        enqueue([8, 6], [4, 3], [100, 0]),
        enqueue([2, 6], [2, 3], [108, 0]),
        enqueue([8, 1], [4, 1], [100, 6]),
        enqueue([2, 1], [2, 1], [108, 6]),
    ];
    assert_eq!(plan("global=10x7&local=4x3&offset=100&fit=split").enqueues(), expected);
    assert_eq!(plan("global=100&local=512&fit=split").enqueues(), [enqueue([100, 1], [100, 1], [0, 0])]);
}

#[test]
fn pad_and_split_replace_null_with_256_or_the_limit() {
    assert_eq!(plan("global=1000x3&fit=pad&device=h100").enqueues()[0].global, [1024, 3, 1]);
    assert_eq!(plan("global=1000&fit=split&maxGroup=128").local(), [128, 1, 1]);
}

#[test]
fn limits_of_the_page_or_of_webgpu_are_never_opencl_errors() {
    assert_eq!(judge("global=4,194,304&local=64").status, Status::Ran);
    assert_eq!(judge("global=2^24").status, Status::Ran);
    assert_eq!(judge("global=1&offset=2^32-1").status, Status::Ran);
    assert_eq!(plan("global=1,761,303,164&driver=amd").local(), [236, 1, 1]);
    let cases = [
        ("global=1,761,303,164&driver=amd", "TOO_LARGE"),
        ("global=2^24+1", "TOO_LARGE"),
        ("global=2^63 x 2^63 x 2^63", "TOO_LARGE"),
        ("global=2&offset=2^32-1", "IDS_PAST_32_BITS"),
        ("engine=gpu", "NO_GPU"),
        ("source=x&engine=gpu", "NO_GPU"),
    ];
    for (link, code) in cases {
        let verdict = judge(link);
        assert_eq!(
            (verdict.status, verdict.problems[0].code.name(), verdict.plan.is_some()),
            (Status::Unsupported, code, true)
        );
    }
}

#[test]
fn a_global_size_of_0_runs_nothing() {
    for link in ["global=0", "global=NULL", "global=4x0x4&local=2x2x2", "global=0&fit=split", "global=0, 2^60&fit=pad"]
    {
        assert_eq!(judge(link).status, Status::Ran, "{link}");
        let trace = computed(link);
        assert_eq!((trace.items(0, 9).count(), trace.idle_lanes()), (0, 0), "{link}");
    }
}
