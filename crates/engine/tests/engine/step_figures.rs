//! What each lesson step draws, before and after its answer.

use ndrange_content::CONTENT;
use ndrange_course::{Drawing, Probe, Show};
use ndrange_engine::Engine;
use ndrange_experiment::{Experiment, Key, Language, Reading};
use ndrange_figures::explain::Phrase;
use ndrange_figures::sketch::{Given, LaunchQuestion, refusal};
use ndrange_findings::CostModel;
use ndrange_launch::GroupLimits;
use ndrange_protocol::{Panel, Request, Sketch, StepSketches, Subject, SubjectKind, Tone};
use proptest::prelude::*;
use strum::VariantArray;

use crate::courses::{EXAMPLE, mistakes, read};

pub fn opened(step: &str) -> Experiment {
    CONTENT.course.attach(Experiment::from_link(&format!("lesson={}", step.replace('/', "&step="))))
}

/// With one piece of the step's source replaced.
fn drawn_with(step: &str, old: &str, new: &str) -> StepSketches {
    let mut experiment = opened(step);
    let place = CONTENT.course.place_of(&experiment).unwrap();
    let Drawing::Run(subject) = &CONTENT.course.step(place).drawing else { panic!("{step}") };
    experiment.set(Key::Source, experiment.get(Key::Source).replace(old, new));
    Engine::default().draw(experiment.without_lesson(), subject).unwrap()
}

fn drawn(step: &str) -> StepSketches {
    drawn_with(step, "", "")
}

pub fn heading(sketch: &Sketch) -> String {
    Phrase::new(&sketch.heading).plain()
}

fn shapes(panel: &Panel, is_line: bool, tone: Tone) -> usize {
    let path = panel.paths.iter().find(|path| path.is_line == is_line && path.tone == tone);
    path.map_or(0, |path| path.data.matches('M').count())
}

pub fn cells(sketch: &Sketch, tone: Tone) -> usize {
    sketch.panels.iter().map(|panel| shapes(panel, false, tone)).sum()
}

fn lines(sketch: &Sketch, tone: Tone) -> usize {
    sketch.panels.iter().map(|panel| shapes(panel, true, tone)).sum()
}

fn texts(sketch: &Sketch, tone: Tone) -> Vec<&str> {
    let labels = sketch.panels.iter().flat_map(|panel| &panel.labels);
    labels.filter(|label| label.tone == tone && label.letter_width > 0.0).map(|label| label.text.as_str()).collect()
}

#[test]
fn every_step_with_a_kernel_draws_its_question_without_the_answer_and_then_the_answer() {
    let mut steps = 0;
    for place in CONTENT.course.places() {
        let step = CONTENT.course.step(place);
        let experiment = CONTENT.course.experiment_at(place);
        let link = experiment.link();
        let Drawing::Run(subject) = &step.drawing else {
            assert!(!experiment.has_source() || matches!(step.show, Show::Timed(_)), "{link}");
            continue;
        };
        let StepSketches { question, answer, .. } =
            Engine::default().draw(experiment.without_lesson(), subject).unwrap();
        let right = &step.choices.iter().find(|choice| choice.rebuttal.is_none()).unwrap().value;
        let said = match (&step.probe, right.as_str()) {
            (Probe::FirstFinding, "Nothing") => "nothing",
            (Probe::FirstFinding, "A race") => "Race",
            (Probe::FirstFinding, _) => "divergence",
            (_, number) => number,
        };
        assert!(heading(&answer).split(' ').any(|word| word.trim_end_matches(['.', ',']) == said), "{link}");
        assert!(!question.panels.is_empty() && question.panels != answer.panels, "{link}");
        let telling = [Tone::Good, Tone::Fair, Tone::Wrong].map(|tone| lines(&question, tone));
        assert_eq!((telling, cells(&question, Tone::Wrong)), ([0; 3], 0), "{link}");
        steps += 1;
    }
    assert_eq!(steps, 27);
}

#[test]
fn a_count_is_drawn_from_the_accesses_that_it_counts() {
    let StepSketches { answer, line, .. } = drawn("local-memory/scratchpad");
    assert_eq!(heading(&answer), "Global memory gets 16 atomics, and local memory 1,024.");
    assert_eq!((lines(&answer, Tone::Fair), line.unwrap().number), (16, 8));

    let naive = drawn("tiling/naive").answer;
    assert!(heading(&naive).ends_with("makes 64 + 64 = 128 global loads."));
    let marked = |sketch: &Sketch| Vec::from_iter(sketch.panels.iter().map(|panel| shapes(panel, false, Tone::Chosen)));
    assert_eq!((marked(&naive), marked(&drawn("tiling/tiles").answer)), (vec![64, 64, 1], vec![4, 4, 1]));

    // A reduction of 256 numbers makes 255 sums of two.
    let tree = drawn("reduction/tree").answer;
    assert_eq!((cells(&tree, Tone::Good), lines(&tree, Tone::Good)), (256 + 255, 2 * 255));
}

#[test]
fn a_branch_is_drawn_lane_by_lane_even_where_no_subgroup_diverges() {
    let StepSketches { answer, line, .. } = drawn("divergence/by-subgroup");
    assert_eq!((cells(&answer, Tone::Lane), lines(&answer, Tone::Wrong), line.unwrap().number), (128, 0, 4));
    assert_eq!(lines(&drawn_with("divergence/by-subgroup", "32", "16").answer, Tone::Wrong), 8);
    assert_eq!(lines(&drawn("reduction/lower-half").answer, Tone::Wrong), 6);
}

#[test]
fn a_branch_is_still_drawn_when_the_whole_group_takes_one_way() {
    let agreed = drawn_with("divergence/by-lane", "i % 2", "i < 256").answer;
    assert_eq!(heading(&agreed), "On line 4, 0 of 8 subgroups diverge.");
    assert_eq!([cells(&agreed, Tone::Lane), cells(&agreed, Tone::Member), lines(&agreed, Tone::Wrong)], [256, 0, 0]);
    let small = drawn("divergence/by-subgroup&local=32").answer;
    assert_eq!(heading(&small), "On line 4, 0 of 1 subgroup diverges. That is in one group, and the whole run has 0.");
    let after_a_loop = drawn_with("divergence/by-lane", "if (i % 2)", "for (int k = 0; k < 3; k++) v++;\nif (i < 256)");
    assert_eq!(after_a_loop.line.unwrap().number, 5);
}

#[test]
fn the_counts_that_stand_in_for_a_figure_keep_to_its_subject() {
    let lines_shown = |step: &str| {
        let experiment = opened(step);
        let drawing = &CONTENT.course.step(CONTENT.course.place_of(&experiment).unwrap()).drawing;
        let request = Request::of(&experiment, None).unwrap();
        let profile = Engine::default().profile(&request, CostModel::default(), false).unwrap();
        let shown = profile.sites.into_iter().filter(|site| drawing.is_about(site));
        Vec::from_iter(shown.map(|site| (site.line.number, site.access.map(|access| access.buffer))))
    };
    let branches = lines_shown("divergence/by-lane");
    assert!(branches.contains(&(4, None)) && branches.iter().all(|(_, buffer)| buffer.is_none()));
    assert_eq!(lines_shown("bank-conflicts/stride"), [(6, Some("words".into()))]);
}

#[test]
fn lanes_that_a_branch_leaves_idle_are_not_drawn_as_busy() {
    let guarded = drawn_with("local-size/lanes&global=32&local=32", "sum[i] =", "if (i < 8) sum[i] =").answer;
    assert!(heading(&guarded).starts_with("The group takes 32 of 32 lanes, but the test on line 3 holds in only 8."));
    assert_eq!([cells(&guarded, Tone::Lane), cells(&guarded, Tone::Padding)], [8, 24]);
    let StepSketches { question, answer, .. } = drawn("local-size/lanes&global=96&local=96");
    assert_eq!([lines(&question, Tone::Lane), cells(&answer, Tone::Lane)], [1, 96]);
}

#[test]
fn a_request_stays_the_one_that_was_asked_about_once_it_is_mended() {
    assert_eq!(texts(&drawn("bank-conflicts/column").answer, Tone::Wrong), ["32"]);
    let padded = drawn_with("bank-conflicts/column", "[32][32]", "[32][33]").answer;
    assert_eq!(heading(&padded), "On line 8, one request to tile takes 1 turn.");
    assert_eq!(texts(&padded, Tone::Good), ["1"; 32]);
    let shared = drawn_with("bank-conflicts/stride", "words[2 * l]", "words[0]").answer;
    assert_eq!((texts(&shared, Tone::Good), lines(&shared, Tone::Good)), (vec!["1"], 32));
    let strided = drawn_with("coalescing/stride", "8 * i", "2 * i").answer;
    assert_eq!(heading(&strided), "On line 3, one request to in touches 8 sectors.");
}

#[test]
fn only_the_accesses_and_barriers_that_a_finding_is_about_are_red() {
    let between = drawn("races/between").answer;
    assert_eq!((texts(&between, Tone::Wrong), lines(&between, Tone::Good)), (vec!["[4]", "[4]"], 6));
    assert_eq!(cells(&drawn("barriers/return").answer, Tone::Wrong), 2);
    let mended = drawn_with("races/within", "10 * own;", "10 * own; barrier(CLK_LOCAL_MEM_FENCE);").answer;
    assert_eq!((cells(&mended, Tone::Wrong), lines(&mended, Tone::Good)), (0, 7));
    assert_eq!(texts(&drawn("races/atomic").answer, Tone::Good), ["total[0] ends as 8"]);
    let plain = drawn_with("races/atomic", "atomic_add(&total[0], 1)", "total[0] += 1").answer;
    assert_eq!(cells(&plain, Tone::Wrong), 16);
    assert_eq!(lines(&drawn("second-launch/two-launches").answer, Tone::Good), 2);

    // The row that says where the bug is must not be in the question.
    let StepSketches { question, answer, .. } = drawn_with("barriers/guard", "if (i >= n) return;", "");
    assert_eq!(
        (texts(&answer, Tone::Wrong), answer.panels[0].height > question.panels[0].height),
        (vec!["✗"; 2], true)
    );
}

#[test]
fn an_element_is_traced_back_through_rounds_and_their_swaps() {
    let StepSketches { question, answer, .. } = drawn("second-launch/rounds");
    assert_eq!(
        (texts(&question, Tone::Member).concat(), texts(&question, Tone::Chosen)),
        ("10000000".into(), vec!["?"])
    );
    assert_eq!(texts(&question, Tone::Blank), [""; 0]);
    assert_eq!((texts(&answer, Tone::Good).concat(), texts(&answer, Tone::Chosen)), ("10011021".into(), vec!["3"]));
    assert_eq!(texts(&drawn("scan/doubling").answer, Tone::Good).concat(), "11111111222244");
    assert_eq!(texts(&drawn("scan/in-groups").answer, Tone::Good), ["1", "1"]);
}

#[test]
fn a_step_that_does_not_say_what_to_draw_gets_the_figure_that_suits_its_answer() {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../content/lessons")).unwrap() {
        let text = std::fs::read_to_string(entry.unwrap().path()).unwrap();
        let silent = String::from_iter(text.split_inclusive('\n').filter(|line| !line.starts_with("draw")));
        let kinds = |text: &str| {
            let course = read(text);
            assert_eq!(course.mistakes, []);
            let kind = |drawing: &Drawing| if let Drawing::Run(subject) = drawing { Some(subject.kind) } else { None };
            Vec::from_iter(course.lessons[0].steps.iter().map(|step| kind(&step.drawing)))
        };
        assert_eq!(kinds(&silent), kinds(&text));
    }
    // Such a figure may not fit, which is no mistake of the teacher's.
    let large = EXAMPLE.replace(r#"global=16&local=4&device=h100&args=[{"length":16}]"#, "global=4096&device=h100");
    assert_ne!(large, EXAMPLE);
    assert_eq!(mistakes(&read(&large)), []);
}

#[test]
fn any_subject_of_any_step_gives_a_figure_or_a_sentence() {
    let mut engine = Engine::default();
    for step in ["barriers/return", "scan/across-groups", "races/atomic", "bank-conflicts/stride"] {
        for &kind in SubjectKind::VARIANTS {
            for keys in ["", "&global=0", "&global=6x2&local=3x1&fit=split&subgroupWidth=4&sectorBytes=4"] {
                let subject = Subject { kind, buffers: Vec::new(), line: None, element: None };
                match engine.draw(opened(&format!("{step}{keys}")).without_lesson(), &subject) {
                    Ok(sketches) => assert!(sketches.answer.panels.iter().all(is_sound), "{step} {kind:?} {keys}"),
                    Err(cause) => assert!(cause.ends_with(['.', '?']), "{cause}"),
                }
            }
        }
    }
}

#[test]
fn a_kernel_that_does_too_much_to_draw_is_turned_down() {
    let barriers = "for (int k = 0; k < 300; k++) { t[l] = k; barrier(CLK_LOCAL_MEM_FENCE); }";
    for (kind, body, words) in [
        (SubjectKind::Accesses, barriers, "more than 100 rows"),
        (SubjectKind::Phases, barriers, "more than 12 rows"),
        (SubjectKind::Values, barriers, "19,200 accesses"),
        (SubjectKind::Branches, "if (l == 0) for (int k = 0; k < 70000; k++) t[0] = k;", "too many tests"),
        (SubjectKind::Atomics, "atomic_inc(out + l);", "more than 32 elements"),
        (SubjectKind::Loads, "for (int k = 0; k < 2000; k++) t[l] = out[64 * k + l];", "too many cells"),
    ] {
        let source = format!("kernel void k(global int *out) {{ local int t[64]; int l = get_local_id(0); {body} }}");
        let keys = [("global", "64"), ("local", "64"), ("args", r#"[{"length":128000}]"#), ("source", &source)];
        let subject = Subject { kind, buffers: Vec::new(), line: None, element: None };
        let cause = Engine::default().draw(Experiment::from_pairs(keys), &subject).unwrap_err();
        assert!(cause.contains(words), "{cause}");
    }
}

fn is_sound(panel: &Panel) -> bool {
    let bytes: usize = panel.paths.iter().map(|path| path.data.len()).sum();
    let is_finite = panel.paths.iter().all(|path| !path.data.contains("NaN") && !path.data.contains("inf"));
    panel.width > 0.0 && panel.height > 0.0 && bytes < 500_000 && is_finite
}

fn given(experiment: &Experiment) -> Given {
    let settings = Reading::of(experiment).settings.unwrap();
    Given {
        launch: settings.launch,
        limits: settings.limits(None),
        item: None,
        shows_group: true,
        terms: Language::OpenCl.terms(),
    }
}

fn refused(experiment: &Experiment) -> Option<Sketch> {
    let Given { launch, limits, .. } = given(experiment);
    refusal(&launch, &limits, Language::OpenCl.terms())
}

#[test]
fn a_refused_launch_is_drawn_with_the_items_that_break_the_rule() {
    let prime = refused(&opened("uneven-sizes/refused")).unwrap();
    assert_eq!(heading(&prime), "1,031 items make 16 whole groups of 64, with 7 left over.");
    assert_eq!([cells(&prime, Tone::Member), cells(&prime, Tone::Wrong), lines(&prime, Tone::Group)], [1024, 7, 16]);
    let image = refused(&opened("limits/divides")).unwrap();
    assert_eq!(heading(&image), "Along y, 360 items make 22 whole groups of 16, with 8 left over.");
    assert_eq!([lines(&image, Tone::Group), lines(&image, Tone::Unknown)], [40 * 22, 40]);
    for (step, allowed) in [("limits/product", 256), ("limits/axis", 64)] {
        let group = refused(&opened(step)).unwrap();
        assert_eq!([cells(&group, Tone::Member), cells(&group, Tone::Wrong)], [allowed; 2]);
    }
    for step in ["limits/other-device", "uneven-sizes/pad", "uneven-sizes/null"] {
        assert_eq!(refused(&opened(step)), None);
    }
}

#[test]
fn a_question_about_a_launch_has_all_of_its_items_and_does_not_sort_them_into_groups() {
    let deep = given(&opened("limits/axis")).sketch(&LaunchQuestion::Verdict);
    assert_eq!([cells(&deep, Tone::Item), cells(&deep, Tone::Member)], [4 * 4 * 128, 128]);
    let lanes = given(&opened("subgroups/split-again")).sketch(&LaunchQuestion::Lanes);
    assert_eq!((cells(&lanes, Tone::Member), lanes.panels[0].width < lanes.panels[1].width), (96, true));
    for step in ["kernels/bundles", "compute-units/more-groups", "uneven-sizes/pad"] {
        let given = given(&opened(step));
        assert_ne!(given.sketch(&LaunchQuestion::Groups).panels[0].width, given.launch.local.unwrap()[0] as f64);
    }
}

proptest! {
    #[test]
    fn a_launch_of_any_size_is_drawn_in_little_room(
        dim in 0..5_u64,
        sizes in prop::array::uniform6(prop_oneof![0..40_u64, 0..5000_u64, any::<u64>()]),
        has_limits: bool,
    ) {
        let mut given = given(&opened("limits/axis"));
        given.launch.dim = dim;
        given.launch.global = [sizes[0], sizes[1], sizes[2]];
        given.launch.local = Some([sizes[3], sizes[4], sizes[5]]);
        given.item = given.launch.local;
        if !has_limits {
            given.limits = GroupLimits { items: u64::MAX, sizes: [u64::MAX; 3] };
        }
        let questions = [LaunchQuestion::Call("f()"), LaunchQuestion::SizeOfGroups, LaunchQuestion::Loop];
        let refusal = refusal(&given.launch, &given.limits, Language::Cuda.terms());
        for sketch in questions.iter().map(|question| given.sketch(question)).chain(refusal) {
            prop_assert!(sketch.panels.iter().all(is_sound));
        }
    }
}
