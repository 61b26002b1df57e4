//! What a step's question says before the prediction, and that its answer agrees with its figure.

use ndrange_content::CONTENT;
use ndrange_course::{Answer, CostEvidence, Course, Evidence, LessonStep, Probe};
use ndrange_experiment::{Experiment, Key, Language, Reading, Verdict};
use ndrange_figures::explain::Phrase;
use ndrange_figures::sketch::items_sharing_x;
use ndrange_protocol::{CheckResult, Sketch, Tone};
use ndrange_trace::{Provenance, Trace};

use crate::courses::{mistakes, read};
use crate::step_figures::{cells, heading, opened};

const COPY: &str =
    "source:\n  kernel void k(global const float *in, global float *out) { out[get_global_id(0)] = in[0]; }";

/// Its one step has `right` as its right choice.
fn course_with(setup: &str, fields: &str, right: &str) -> Course {
    read(&format!(
        "name: l\ntitle: L\n## s\ntitle: S\ntext: T\nask: Q?\nexplain: E\nsetup: {setup}&device=h100\n{fields}\n\
         choice: {right}\nchoice: Other | No."
    ))
}

fn only_step(course: &Course) -> (&LessonStep, Experiment) {
    let place = course.places().next().unwrap();
    (course.step(place), course.experiment_at(place))
}

fn builtin(name: &str) -> (&'static LessonStep, Experiment) {
    let experiment = opened(name);
    (CONTENT.course.step(CONTENT.course.place_of(&experiment).unwrap()), experiment)
}

fn verdict_on(experiment: &Experiment) -> Verdict {
    Verdict::of(&Reading::of(experiment).settings, None)
}

fn question((step, experiment): &(&LessonStep, Experiment)) -> Sketch {
    let limits = Reading::of(experiment).settings.unwrap().limits(None);
    step.question(experiment, verdict_on(experiment).plan.as_ref(), limits).unwrap()
}

fn answer((step, experiment): &(&LessonStep, Experiment)) -> Answer {
    let verdict = verdict_on(experiment);
    let trace = verdict.job.as_ref().map(|job| Trace::computed(job.range.clone()));
    let evidence = Evidence {
        verdict: &verdict,
        run: trace.as_ref().map(|trace| (trace, [0; 3])),
        wave_model: None,
        measurement: None,
        checks: CheckResult::Unchecked,
        element: &|_, _| None,
        cost: CostEvidence::default(),
    };
    step.probe.answer(&evidence).unwrap()
}

/// Its heading, and then the caption of each panel.
fn words(sketch: &Sketch) -> Vec<String> {
    let captions = sketch.panels.iter().map(|panel| Phrase::new(&panel.caption).plain());
    std::iter::once(heading(sketch)).chain(captions).collect()
}

#[test]
fn the_question_about_work_dim_draws_both_sizes_alike_whether_or_not_they_are_read() {
    let one = question(&builtin("dimensions/one"));
    assert_eq!(words(&one), ["OpenCL gets these sizes, and work_dim 1.", "global[0] is 10", "global[1] is 10"]);
    assert_eq!(one.panels, question(&builtin("dimensions/two")).panels);
}

#[test]
fn the_question_about_groups_in_two_dimensions_asks_for_each_axis_as_its_choices_do() {
    let step = builtin("three-apis/items-or-groups");
    let asked = words(&question(&step));
    assert_eq!(asked[..2], ["How many such groups fit along each axis?", "the launch: 512 × 128 items"]);
    assert!(asked[2].starts_with("one group: 64 × 1 items"));
    assert!(step.0.choices.iter().all(|choice| choice.value.split(" × ").count() == 2));
    assert_eq!(answer(&step).value, "8 × 128");
}

#[test]
fn a_question_speaks_its_steps_language_and_keeps_the_answer_to_itself() {
    for (setup, asked, right, expected) in [
        ("language=cuda&groups=4&local=8", "items", "32", ["The launch has 4 blocks.", "block 0: 8 threads"]),
        ("language=cuda&global=32&local=8", "items", "32", ["The launch has 4 blocks.", "block 0: 8 threads"]),
        ("groups=4&local=8", "items", "32", ["The launch has 4 groups.", "group 0: 8 items"]),
        ("global=64&local=16", "global size", "64", ["The launch has 4 groups.", "group 0: 16 items"]),
        (
            "global=30&local=8&fit=pad",
            "items",
            "32",
            ["Whole groups must cover all of the data.", "the data: 30 items"],
        ),
        (
            "language=cuda&groups=2x3&local=8x2",
            "global size",
            "16 × 6",
            ["The launch has 2 × 3 blocks.", "block (0, 0): 8 × 2 threads"],
        ),
        (
            "language=wgsl&global=64&local=16",
            "groups",
            "4",
            ["How many such workgroups does the launch hold?", "the launch: 64 invocations"],
        ),
    ] {
        let course = course_with(setup, &format!("answer: {asked}"), right);
        assert_eq!(mistakes(&course), []);
        let words = words(&question(&only_step(&course)));
        assert_eq!(words[..2], expected);
        assert!(words.iter().all(|text| !text.contains(&format!(" {right} "))), "{words:?}");
    }
}

#[test]
fn a_size_is_hidden_only_if_it_is_the_answer() {
    let hidden = |asked: &str| {
        let course = course_with("groups=4&local=8", &format!("answer: {asked}"), "4");
        [Key::Global, Key::Groups].map(|extent| only_step(&course).0.is_given_away_by(extent))
    };
    assert_eq!(["global size", "groups", "items"].map(hidden), [[true, false], [false, true], [false, false]]);
}

#[test]
fn the_check_names_a_figure_that_would_be_wrong() {
    let counted = format!("{COPY}\nshow: counts\nanswer: count globalLoadSectors\ndraw: load sectors");
    let lanes = format!("{COPY}\nanswer: get_num_sub_groups()\ndraw: lanes");
    for (setup, fields, right, cause) in [
        ("global=4x4&local=2x2", "answer: items\ndraw: loop", "16", "a launch of one dimension"),
        ("global=30&local=8&fit=pad", "answer: items\ndraw: loop", "32", "with no padding"),
        ("global=32&local=32", "answer: groups\ndraw: loop", "1", "needs “answer: items”"),
        ("global=32&local=32", &format!("{counted}\ndraw buffers: in, nope"), "1", "no buffer called “nope”"),
        ("global=96&local=96&subgroupWidth=16", &lanes, "3", "subgroups of 32 lanes"),
    ] {
        let found = mistakes(&course_with(setup, fields, right));
        assert!(found.len() == 1 && found[0].message.contains(cause), "{found:?}");
        let silent = String::from_iter(fields.split_inclusive('\n').filter(|line| !line.starts_with("draw")));
        assert_eq!(mistakes(&course_with(setup, &silent, right)), []);
    }
}

#[test]
fn a_refusal_that_has_no_number_has_a_word() {
    for setup in ["language=wgsl&groups=70000&local=2", "language=cuda&groups=1&local=2048"] {
        assert_eq!(mistakes(&course_with(setup, "answer: verdict", "It is refused")), []);
    }
}

#[test]
fn a_step_about_subgroups_does_not_run_on_the_students_adapter() {
    let course = course_with("global=96&local=96", &format!("{COPY}\nanswer: get_num_sub_groups()\ndraw: lanes"), "3");
    assert_eq!(mistakes(&course), []);
    let step = only_step(&course);
    assert_eq!((step.1.get(Key::Engine), answer(&step).provenance), ("simulator", Provenance::Modelled));
}

#[test]
fn the_items_that_share_an_x_are_as_many_in_the_answer_as_in_its_figure() {
    for (keys, count) in
        [("", 10), ("&global=5x5", 0), ("&global=10x5", 5), ("&global=5x5&offset=5x0", 5), ("&offset=8x0", 0)]
    {
        let step = builtin(&format!("dimensions/opposite{keys}"));
        assert_eq!(step.0.probe, Probe::ItemsPerX(Some(7)));
        let sketch = items_sharing_x(&verdict_on(&step.1).plan.unwrap(), 7, Language::OpenCl.terms());
        assert_eq!(heading(&sketch), format!("get_global_id(0) is 7 in {count} items."));
        assert_eq!((answer(&step).value, cells(&sketch, Tone::Chosen)), (count.to_string(), count));
    }
    // A step that selects no item of its launch asks about the first x.
    for setup in ["global=4x3&local=2x1&offset=8x0", "global=4x3&local=2x1&item=9x0"] {
        assert_eq!(mistakes(&course_with(setup, "answer: items per x", "3")), []);
    }
}
