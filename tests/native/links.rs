use ndrange_experiment::{EXAMPLES, Experiment, Key, Reading, Status};

use crate::support::judge;

fn rewritten(link: &str) -> String {
    Experiment::from_link(link).link()
}

#[test]
fn written_links_have_unambiguous_sizes_and_no_defaults() {
    assert_eq!(rewritten(""), "global=1024");
    assert_eq!(rewritten("#global=65,536&dim=1&fit=exact&local=None"), "global=65536&dim=1");
    assert_eq!(rewritten("global=64,512&local=8,128&offset=(0,16)"), "global=64x512&local=8x128&offset=0%2C%2016");
    assert_eq!(rewritten("global=1000+24"), "global=1024");
}

#[test]
fn unreadable_text_survives_the_link() {
    let mut experiment = Experiment::default();
    experiment.set(Key::Global, "<b>N</b> & 100% = é+#");
    assert_eq!(experiment.link(), "global=%3Cb%3EN%3C%2Fb%3E%20%26%20100%25%20%3D%20%C3%A9%2B%23");
    assert_eq!(Experiment::from_link(&experiment.link()), experiment);
}

#[test]
fn unknown_keys_get_a_notice_and_bad_values_a_refusal() {
    assert_eq!(judge("globl=5").status, Status::Ran);
    assert!(Reading::of(&Experiment::from_link("globl=5")).notices[0].contains("“globl”"));
    for (link, cause) in [
        ("fit=stretch", "exact, pad, split"),
        ("device=voodoo", "gtx-1650-ti"),
        ("nonUniform=maybe", "false, true"),
        ("dim=1.5", "whole number"),
        ("dim=1x2", "one number"),
        ("maxGroup=0", "between 1 and"),
        ("global=", "Type a size"),
        ("global=%FF%", "not expected"),
        ("v=2", "version 1"),
    ] {
        let verdict = judge(link);
        assert_eq!(verdict.status, Status::Unreadable, "{link}");
        assert!(verdict.problems[0].message.contains(cause), "{link}: {:?}", verdict.problems);
    }
}

#[test]
fn every_example_runs_on_default_limits_but_the_invalid_one() {
    for example in EXAMPLES {
        assert_eq!(example.experiment().link(), example.link);
        let expected = if example.name == "Invalid" { Status::Invalid } else { Status::Ran };
        assert_eq!(judge(&example.experiment().link()).status, expected, "{}", example.name);
    }
}
