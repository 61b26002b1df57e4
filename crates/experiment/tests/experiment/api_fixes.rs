//! CUDA's and WebGPU's refusals come with fixes, as OpenCL's do.

use ndrange_experiment::{EXAMPLES, Experiment, Language, Reading, Status, Verdict};

fn judge(experiment: &Experiment) -> Verdict {
    Verdict::of(&Reading::of(experiment).settings, None)
}

#[test]
fn each_fix_is_valid_and_still_covers_the_problem() {
    for (link, items, labels) in [
        (
            "language=wgsl&groups=70000&local=64",
            4_480_000,
            &["Use 35,000 workgroups of 128", "Use 35,000 × 2 workgroups of 64 × 1"][..],
        ),
        ("language=wgsl&groups=70000&local=256", 17_920_000, &["Use 35,000 × 2 workgroups of 256 × 1"]),
        ("language=wgsl&groups=4&local=512", 2048, &["Use 8 workgroups of 256", "Judge it on an H100"]),
        ("language=wgsl&source=x&groups=70000", 70_000, &[]),
        ("language=cuda&groups=1x70000&local=1024", 71_680_000, &["Use 2 × 35,000 blocks of 512 × 2"]),
        ("language=cuda&groups=4&local=2048", 8192, &["Use 8 blocks of 1,024"]),
        ("language=cuda&groups=1x70000&local=4x4", 1_120_000, &["Use 1 × 35,000 blocks of 4 × 8"]),
        ("language=cuda&groups=1&local=1x1x128", 128, &["Use 1 × 1 × 2 blocks of 1 × 1 × 64"]),
        ("language=cuda&groups=0&local=32", 0, &["Use 1 block of 32"]),
        ("language=cuda&groups=4&local=0", 0, &["Use 1 block of 64"]),
    ] {
        let refused = Experiment::from_link(link);
        let fixes = judge(&refused).fixes;
        assert_eq!(Vec::from_iter(fixes.iter().map(|fix| &fix.label)), labels, "{link}");
        for fix in fixes {
            let mut fixed = refused.clone();
            fixed.apply(&fix);
            let verdict = judge(&fixed);
            assert_ne!(verdict.status, Status::Invalid, "{link}: {}", fix.label);
            assert!(verdict.plan.unwrap().item_count() >= items, "{link}: {}", fix.label);
        }
    }
}

#[test]
fn a_fix_keeps_a_problem_that_is_padded() {
    let mut experiment = Experiment::from_link("language=wgsl&global=1000&local=512&fit=pad");
    let fix = judge(&experiment).fixes.remove(0);
    experiment.apply(&fix);
    let plan = judge(&experiment).plan.unwrap();
    assert_eq!((plan.launch().global, plan.extent(), plan.local()), ([1000, 1, 1], [1024, 1, 1], [256, 1, 1]));
}

#[test]
fn a_refusal_is_in_the_words_of_its_api() {
    let reasons = |link| judge(&Experiment::from_link(link)).reasons();
    assert!(reasons("language=wgsl&source=x&groups=70000").contains("dispatch 35,000 × 2 and make the index"));
    assert!(
        reasons("language=cuda&groups=100000&local=256")
            .contains("CUDA, but too large to draw: it has 25,600,000 threads")
    );
    for api in [Language::OpenCl, Language::Cuda, Language::Wgsl] {
        let example = EXAMPLES.iter().find(|example| example.name == "Invalid").unwrap();
        assert_eq!(judge(&example.for_api(api).in_api(api)).status, Status::Invalid);
    }
}

#[test]
fn a_device_with_a_name_is_called_by_it() {
    let reasons = |link| judge(&Experiment::from_link(link)).reasons();
    assert!(reasons("local=128&maxGroup=64&deviceName=Mali").contains("on “Mali”"));
    assert!(reasons("local=128&maxGroup=64").contains("with the typed limits"));
}
