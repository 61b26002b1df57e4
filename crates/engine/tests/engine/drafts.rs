//! Drafting a course's exercises and steps from an experiment.

use ndrange_content::CONTENT;
use ndrange_course::Course;
use ndrange_experiment::{Experiment, Key};
use ndrange_teaching::{Mark, new_course, with_exercise, with_step};
use pollster::block_on;

use crate::common::local_engine;
use crate::courses::{mistakes, read};

fn exercise_from(course: &Course, experiment: &Experiment) -> Result<Course, String> {
    block_on(with_exercise(course, experiment, &CONTENT.builtins, &local_engine())).map(|text| read(&text))
}

fn step_from(course: &Course, experiment: &Experiment) -> Course {
    read(&block_on(with_step(course, experiment, &local_engine())).unwrap())
}

fn launch(link: &str, source: &str) -> Experiment {
    let mut experiment = Experiment::from_link(link);
    experiment.set(Key::Source, source);
    experiment
}

fn blank() -> Course {
    read(&new_course("a"))
}

#[test]
fn each_kernel_of_the_gallery_becomes_an_exercise_and_a_step_without_a_mistake() {
    for kernel in CONTENT.gallery.iter().chain(&CONTENT.translations) {
        // Those that play for many rounds are past an exercise's budget of time in a test build.
        if kernel.experiment.gives(Key::Repeat) {
            continue;
        }
        let course = step_from(&exercise_from(&blank(), &kernel.experiment).unwrap(), &kernel.experiment);
        assert_eq!(mistakes(&course), [], "{}", course.text);
        assert_eq!((course.exercises.len(), course.lessons.len()), (1, 1), "{}", course.text);
    }
}

#[test]
fn a_drafted_exercise_has_a_starter_launches_hints_and_budgets() {
    let source = "// Twice { each.\nkernel void twice(global const int *in, global int *out, int n) {\n  int i = get_global_id(0); // }\n  if (i < n) { out[i] = 2 * in[i]; }\n}";
    let first = exercise_from(&blank(), &launch("global=60&local=16&fit=pad", source)).unwrap();
    let course = exercise_from(&first, &launch("global=64", source)).unwrap();
    let [exercise, second] = &course.exercises[..] else { panic!("{}", course.text) };
    assert_eq!([&exercise.name, &second.name], ["twice", "twice-2"]);
    assert_eq!(exercise.rubric.reference.trim(), source);
    assert!(exercise.starter.ends_with("int n) {\n    // Your code goes here.\n}\n"), "{}", exercise.starter);
    assert_eq!(
        Vec::from_iter(exercise.rubric.launches.iter().map(|launch| launch.get(Key::Global))),
        ["60", "24", "76"]
    );
    assert_eq!(exercise.marking_launches, 1);
    assert_eq!(exercise.hints.len(), 2);
    assert_eq!(exercise.rubric.budgets.len(), 2);
    assert!(
        exercise.hints[1].contains("2 lines, and calls `get_global_id`") && course.text.contains("$1"),
        "{}",
        course.text
    );
}

#[test]
fn a_fragment_and_a_kernel_with_a_header_become_exercises_and_one_that_does_not_compile_does_not() {
    let with_header = launch(
        r#"global=8&files={"a.h":"%23define A (3 %26 7)\n"}"#,
        "#include \"a.h\"\nkernel void k(global int *out) { out[get_global_id(0)] = A; }",
    );
    for experiment in [launch("global=8", "int i = get_global_id(0);\nresult[i] = i;"), with_header] {
        let course = exercise_from(&blank(), &experiment).unwrap();
        assert_eq!(mistakes(&course), [], "{}", course.text);
    }
    assert!(exercise_from(&blank(), &launch("", "kernel void k(")).unwrap_err().contains("needs a kernel that runs"));
}

#[test]
fn launches_with_and_without_a_bug_become_steps_of_one_lesson() {
    let racing = launch("global=8", "kernel void k(global int *out) { out[0] += 1; }");
    let plain = [
        "",
        "global=1000&local=256",
        "global=64x48&local=8x8&item=9x3",
        "global=1",
        "global=30&local=8&fit=pad&offset=5",
    ];
    let mut course = blank();
    for link in plain {
        course = step_from(&course, &Experiment::from_link(link));
    }
    course = step_from(&course, &racing);
    assert_eq!(mistakes(&course), [], "{}", course.text);
    let probes = Vec::from_iter(course.lessons[0].steps.iter().map(|step| step.probe.name()));
    assert_eq!(probes.len(), 6);
    assert_eq!([probes[0], probes[1], probes[5]], ["get_local_id(0)", "verdict", "first finding"]);
}

#[test]
fn a_draft_fails_an_answer_that_ignores_its_inputs_or_is_off_by_half_of_a_tiny_result() {
    let kernel = |name: &str, value: &str| {
        format!(
            "kernel void {name}(global const float *x, global float *y, float a) {{ int i = get_global_id(0); y[i] = {value}; }}\n"
        )
    };
    for (right, wrong, passed) in
        [("a * x[i]", "a * i", 2), ("a * x[i]", "2 * x[i]", 2), ("1e-9f * x[i]", "5e-10f * x[i]", 0)]
    {
        let course =
            exercise_from(&blank(), &launch("global=64&local=16", &(kernel("k", right) + &kernel("other", right))))
                .unwrap();
        let mark = block_on(Mark::of(&course.exercises[0], Some(&kernel("k", wrong)), &local_engine()));
        assert!(!mark.is_solved(), "{}", course.text);
        assert_eq!(mark.launches_passed(), passed, "{}", course.text);
        assert_eq!(mistakes(&course), [], "{}", course.text);
        assert!(!course.exercises[0].starter.contains(right), "{}", course.text);
    }
}

fn is_solved_by(course: &Course, answer: &str) -> bool {
    block_on(Mark::of(&course.exercises[0], Some(answer), &local_engine())).is_solved()
}

#[test]
fn a_draft_asks_for_a_guard_if_its_reference_has_one() {
    let opencl =
        "kernel void k(global const int *x, global int *y, int n) { int i = get_global_id(0); GUARD y[i] = x[i] + n; }";
    let picture = "kernel void k(global int *y, int w, int n) { int x = get_global_id(0), i = get_global_id(1); if (x >= w) return; GUARD y[i * w + x] = x + 1; }";
    let cuda = "__global__ void k(const int *x, int *y, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; GUARD y[i] = x[i] + n; }";
    let wgsl = "@group(0) @binding(0) var<storage, read_write> y: array<u32>;
        @compute @workgroup_size(16) fn k(@builtin(global_invocation_id) id: vec3u) { let i = id.x; let n = arrayLength(&y); GUARD { y[i] = i + 1; } }";
    for (link, source) in [
        ("global=1024", opencl),
        ("global=16&local=16", opencl),
        ("global=32x32&local=8x8", picture),
        ("groups=4&local=32", cuda),
        ("groups=4", wgsl),
    ] {
        let [guarded, bare] = ["if (i < n)", ""].map(|guard| source.replace("GUARD", guard));
        let course = exercise_from(&blank(), &launch(link, &guarded)).unwrap();
        assert_eq!((mistakes(&course), is_solved_by(&course, &bare)), (vec![], false), "{}", course.text);
        let course = exercise_from(&blank(), &launch(link, &bare)).unwrap();
        assert_eq!((mistakes(&course), is_solved_by(&course, &guarded)), (vec![], true), "{}", course.text);
    }
}

#[test]
fn a_draft_fills_a_buffer_that_is_changed_in_place_and_leaves_a_sum_at_zero() {
    let kernel = |body: &str| {
        format!("kernel void k(float a, global const float *x, global float *y) {{ int i = get_global_id(0); {body} }}")
    };
    for (reference, answer, is_right) in [
        ("y[i] = a * x[i] + y[i];", "y[i] = a * x[i];", false),
        ("y[i] += a * x[i];", "y[i] = a * x[i];", false),
        ("y[i] += a * x[i];", "y[i] = fma(a, x[i], y[i]);", true),
        ("for (int j = 0; j < 4; j++) y[i] += a * x[i];", "y[i] = 4 * a * x[i];", true),
    ] {
        let course = exercise_from(&blank(), &launch("global=64&local=16", &kernel(reference))).unwrap();
        assert_eq!((mistakes(&course), is_solved_by(&course, &kernel(answer))), (vec![], is_right), "{}", course.text);
    }
}
