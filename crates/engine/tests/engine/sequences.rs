//! Launches in sequence. `tests/native/exported.rs` compares their results with PoCL's and the GPU's.

use ndrange_engine::Budgets;
use ndrange_experiment::{Experiment, Key, Status};
use ndrange_findings::{CostModel, Counter};
use ndrange_protocol::Report;

use crate::common::{engine, request, simulate, simulate_in_full};

const KERNELS: &str = "kernel void fill(global int *a, int value) { a[get_global_id(0)] += value; }
kernel void add(global const int *a, global int *b) { b[get_global_id(0)] = a[get_global_id(0)] + 1; }
kernel void stray(global int *b) { b[get_global_id(0) + 1] = 1; }";

fn ints(report: &Report, name: &str) -> Vec<i32> {
    assert!(report.has_run(), "{}", report.verdict.reasons());
    report.buffer(name).unwrap().chunks(4).map(bytemuck::pod_read_unaligned).collect()
}

fn from_gallery(name: &str) -> Report {
    let source = std::fs::read_to_string(format!("../../content/gallery/{name}.cl")).unwrap();
    simulate_in_full(source.lines().nth(1).unwrap().strip_prefix("// Launch: ").unwrap(), &source)
}

/// What the first buffer held before the run.
fn first_ints(report: &Report) -> Vec<i32> {
    report.contents()[0].before.buffer().unwrap().chunks(4).map(bytemuck::pod_read_unaligned).collect()
}

#[test]
fn the_gallerys_sequences_do_what_they_say() {
    let sum = from_gallery("18-full-reduction");
    assert_eq!(ints(&sum, "total"), [first_ints(&sum).iter().sum::<i32>()]);
    let scan = from_gallery("19-scan-across-groups");
    assert_eq!(ints(&scan, "data"), Vec::from_iter((1..=1024).map(|end| first_ints(&scan)[..end].iter().sum::<i32>())));
    let sort = from_gallery("20-bitonic-sort");
    let mut sorted = first_ints(&sort);
    sorted.sort_unstable();
    assert_eq!(ints(&sort, "keys"), sorted);
    let clear = from_gallery("16-equalise").buffer("clear").unwrap().to_vec();
    assert!(clear.iter().min() < Some(&40) && clear.iter().max() == Some(&255));
}

#[test]
fn launches_are_joined_by_name_and_a_guessed_length_suits_them_all() {
    let report = simulate(
        r#"launches=[{"kernel":"fill","global":2,"args":[null,{"value":5}]},{"kernel":"add","global":[4]}]"#,
        KERNELS,
    );
    assert_eq!((ints(&report, "a"), ints(&report, "b")), (vec![5, 6, 2, 3], vec![6, 7, 3, 4]));
}

#[test]
fn buffers_are_named_as_after_the_last_swap() {
    let link = r#"global=1&kernel=add&buffers={"a":{"data":[10]},"b":{"data":[0]}}&swap=[["a","b"]]&repeat=5"#;
    for (stop, a, b) in [("", 15, 14), ("2", 12, 11), ("99", 15, 14)] {
        let report = simulate(&format!("{link}&stopAfter={stop}"), KERNELS);
        assert_eq!((ints(&report, "a")[0], ints(&report, "b")[0]), (a, b));
        assert_eq!(report.sequence.unwrap().buffers[0].passed_as.as_deref(), Some("b"));
    }
    let start = simulate(&format!("{link}&stopAfter=0"), KERNELS);
    assert_eq!((ints(&start, "a")[0], ints(&start, "b")[0]), (10, 0));
}

#[test]
fn sizes_and_values_follow_the_round() {
    let report = simulate(
        r#"repeat=3&buffers={"a":{"length":4}}&launches=[{"global":"4 >> round","args":[{"buffer":"a"},{"value":"-10 ** round"}]}]"#,
        KERNELS,
    );
    assert_eq!(ints(&report, "a"), [-111, -11, -1, -1]);
    let source = "kernel void k(global int *a, float x, int2 pair, long far) { a[0] += 100 * x; a[1] += pair.y; a[2] += far >> 40; }";
    let args =
        r#"[{"length":3},{"value":"(1 << round) * 0.25f - round / 2"},{"value":[0,"round"]},{"value":"round << 40"}]"#;
    assert_eq!(ints(&simulate(&format!("global=1&repeat=3&args={args}"), source), "a"), [75, 3, 3]);
}

#[test]
fn a_finding_names_its_launch_and_is_counted_over_the_rounds() {
    let report = simulate(
        r#"repeat=3&buffers={"b":{"length":4}}&launches=[{"kernel":"stray","global":4},{"kernel":"add","global":4}]"#,
        KERNELS,
    );
    let origin = report.origin(0).unwrap();
    assert_eq!(report.run.findings.len(), 1);
    assert_eq!(report.run.findings[0].count, 3);
    assert_eq!((origin.launch, origin.round), (0, Some(0)));
}

#[test]
fn what_is_wrong_is_named_with_its_launch() {
    use Status::{Invalid, Unreadable, Unsupported};
    for (link, status, words) in [
        (r#"launches=[{"kernel":"absent"},{}]"#, Invalid, "In launch 1: There is no kernel called"),
        (r#"launches=[{"global":"8 >> round","local":4},{}]&repeat=3"#, Invalid, "In launch 1, where round is 2"),
        (r#"launches=[{"args":[{"buffer":"c"},null]}]"#, Invalid, "no buffer called"),
        (r#"args=[{"buffer":"c"},null]"#, Invalid, "no buffer called"),
        (r#"kernel=add&buffers={"a":null}&args=[{"buffer":"a"},{"buffer":"a"}]"#, Unsupported, "passed twice"),
        (r#"buffers={"c":null}&args=[null,{"buffer":"c"}]"#, Invalid, "cannot take"),
        (r#"swap=[["a","c"]]"#, Invalid, "no such buffer"),
        (r#"repeat=2&args=[null,{"value":"1 / round"}]"#, Unreadable, "1 / round"),
        (r#"repeat=40&args=[null,{"value":"1 << round"}]"#, Invalid, "where round is 31"),
        (r#"launches=[{"gloval":4}]"#, Unreadable, "gloval"),
        ("launches=[]", Unreadable, "1 to 32"),
        ("repeat=0", Unreadable, "from 1 up"),
        ("repeat=1e9", Unreadable, "200,000"),
        ("repeat=2000&global=round %2B 1", Unsupported, "1,000 different"),
        (r#"swap=[["a","a"]]"#, Invalid, "with itself"),
        ("swap=a,b", Unreadable, "pairs of names"),
        ("buffers=[1]", Unreadable, "Cannot read buffers"),
    ] {
        let verdict = simulate(link, KERNELS).verdict;
        assert!(
            verdict.status == status && verdict.reasons().contains(words),
            "{link}: {:?} {}",
            verdict.status,
            verdict.reasons()
        );
    }
}

#[test]
fn the_shown_launch_runs_by_itself_on_what_it_met() {
    let link = r#"launch=0&repeat=2&launches=[{"kernel":"fill","global":2,"args":[null,{"value":"round * 7"}]},{"kernel":"add","global":2}]"#;
    let shown = simulate(link, KERNELS).sequence.unwrap().shown;
    assert_eq!(ints(&engine(Budgets::default()).simulate(&shown, Budgets::default()), "a"), [7, 8]);
}

#[test]
fn counts_cover_every_launch_and_a_long_sequence_is_sampled() {
    for (repeat, is_sampled) in [(3, false), (5000, true)] {
        let link =
            format!(r#"repeat={repeat}&launches=[{{"kernel":"fill","global":64}},{{"kernel":"add","global":32}}]"#);
        let profile =
            engine(Budgets::default()).profile(&request(&link, KERNELS, None), CostModel::default(), false).unwrap();
        assert_eq!((profile.totals[Counter::GlobalStoreRequests], profile.is_sampled()), (3 * repeat, is_sampled));
    }
}

#[test]
fn playing_goes_on_from_the_last_round_or_starts_again() {
    let mut engine = engine(Budgets::default());
    let request = request(r#"global=1&repeat=9&stopAfter=1&args=[null,{"value":1}]"#, KERNELS, None);
    assert_eq!([2, 7, 0, 4].map(|rounds| engine.simulate_rounds(&request, rounds).unwrap()[0][0]), [2, 7, 0, 4]);
}

#[test]
fn a_step_back_goes_on_from_a_checkpoint_nearby() {
    let mut engine = engine(Budgets::default());
    let request = request(r#"global=1&repeat=10000&args=[null,{"value":1}]"#, KERNELS, None);
    assert!(pollster::block_on(engine.run(&request, &ndrange_engine::NoGpu)).has_run());
    for (rounds, most_turns) in [(9000, 256), (8999, 256), (17, 17), (9999, 256)] {
        let before = engine.effort().played_turns;
        let buffer = &engine.simulate_rounds(&request, rounds).unwrap()[0];
        assert_eq!(buffer[..4], rounds.to_le_bytes());
        assert!(engine.effort().played_turns - before <= most_turns, "{rounds}");
    }
}

#[test]
fn adding_a_launch_and_taking_it_out_again_keeps_what_was_typed() {
    let mut experiment = Experiment::from_link(r#"global=2&args=[{"data":[3,4]},{"value":1}]"#);
    experiment.set(Key::Source, KERNELS);
    let run = |experiment: &Experiment| simulate(&experiment.link(), KERNELS);
    experiment.add_launch("fill", &run(&experiment).parameters, "add");
    assert_eq!((experiment.get(Key::Kernel), ints(&run(&experiment), "b")), ("add", vec![5, 6]));
    experiment.set(Key::Global, "1");
    assert_eq!(ints(&run(&experiment), "a"), [4, 5]);
    experiment.remove_launch(&[]);
    experiment.remove_launch(&[Some("a".into()), None]);
    assert_eq!((experiment.is_sequence(), ints(&run(&experiment), "a")), (false, vec![4, 5]));
}

#[test]
fn leaving_a_refused_sequence_keeps_what_was_typed() {
    let link = r#"global=2&repeat=many&buffers={"a":{"data":[3,4]}}&args=[null,{"value":1}]"#;
    let mut experiment = Experiment::from_link(link);
    experiment.remove_launch(&[]);
    assert_eq!(experiment.pairs(), Experiment::from_link(link).without(&[Key::Repeat]).pairs());
}

#[test]
fn an_argument_may_be_arithmetic_with_reals_in_a_sequence_and_outside_one() {
    let source = "kernel void k(global int *out, float x) { out[0] = round(1000 * x); }";
    for (rounds, formula, expected) in
        [("&repeat=4", "0.5 * round %25 2", 1500), ("&repeat=4", "1e-3 * round", 3), ("", "(1 << 3) / 1e3", 8)]
    {
        let link = format!(r#"global=1{rounds}&args=[null,{{"value":"{formula}"}}]"#);
        assert_eq!(crate::common::ints(&crate::common::simulate(&link, source), 0)[0], expected, "{formula}");
    }
}
