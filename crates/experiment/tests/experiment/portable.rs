//! A link gives its recipient the run that its sender had.

use ndrange_experiment::{Experiment, Reading, Spec, View};
use ndrange_launch::{GroupLimits, Plan};

const ADAPTERS: [GroupLimits; 2] = [GroupLimits::WEBGPU_DEFAULT, GroupLimits::NVIDIA];

fn local_size(experiment: &Experiment, adapter: GroupLimits) -> Option<[u64; 3]> {
    let settings = Reading::of(experiment).settings.unwrap();
    Plan::new(&settings.launch, &settings.limits(Some(adapter))).ok().map(|plan| plan.local())
}

#[test]
fn a_shared_launch_is_the_senders_on_any_adapter() {
    for link in ["global=1009", "global=1024x1024&local=32x32", "global=1000x6", "global=512&local=512&maxSizes=999"] {
        for (sender, recipient) in ADAPTERS.into_iter().zip(ADAPTERS.into_iter().rev()) {
            let original = Experiment::from_link(link);
            let shared = Experiment::from_link(&original.clone().with_limits_spelled_out(Some(sender)).link());
            assert_eq!(local_size(&shared, recipient), local_size(&original, sender), "{link}");
        }
    }
}

#[test]
fn a_launch_that_every_adapter_takes_alike_keeps_its_short_link() {
    for link in ["global=1024", "global=48&local=16", "global=1009&device=h100"] {
        assert_eq!(Experiment::from_link(link).with_limits_spelled_out(Some(GroupLimits::NVIDIA)).link(), link);
    }
}

#[test]
fn a_guess_that_was_spelled_out_becomes_a_guess_again() {
    let original = Experiment::from_link(r#"source=x&args=[null,{"value":7}]"#);
    let ran = [Spec::zeros(4), Spec::Value(7.into())];
    let mut shared = Experiment::from_link(&original.clone().with_guesses_spelled_out(&ran).link());
    assert!(shared.pairs()["args"].starts_with(r#"[{"length":4}"#));
    shared.release_guesses();
    assert_eq!(shared.link(), original.link());
}

#[test]
fn without_a_view_the_other_keys_choose_the_place() {
    for (link, view) in [
        ("global=8", View::Explore),
        ("source=x", View::Code),
        ("exercise=guard&source=x", View::Learn),
        ("lesson=groups", View::Learn),
        ("unevenSize=9", View::Gpu),
        ("source=x&view=explore", View::Explore),
    ] {
        assert_eq!(Experiment::from_link(link).view(), view, "{link}");
    }
}
