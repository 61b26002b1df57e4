//! Drafting a course's exercises and steps from an experiment.

use ndrange_content::CONTENT;
use ndrange_course::Course;
use ndrange_experiment::{Experiment, Key};
use ndrange_teaching::{Mark, doubts_about, new_course, with_exercise, with_step};
use pollster::block_on;

use crate::common::local_engine;
use crate::courses::{mistakes, read};

fn exercise_from(course: &Course, experiment: &Experiment) -> Result<Course, String> {
    block_on(with_exercise(course, experiment, &CONTENT.builtins, false, &local_engine())).map(|text| read(&text))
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
        for course in [exercise_from(&blank(), &kernel.experiment).unwrap(), step_from(&blank(), &kernel.experiment)] {
            assert_eq!(mistakes(&course), [], "{}", course.text);
            assert_eq!(course.exercises.len() + course.lessons.len(), 1, "{}", course.text);
        }
    }
}

#[test]
fn a_drafted_exercise_has_a_starter_launches_and_hints() {
    let source = "// Twice { each.\nkernel void twice(global const int *in, global int *out, int n) {\n  int i = get_global_id(0); // }\n  if (i < n) { out[i] = 2 * in[i]; }\n}";
    let first = exercise_from(&blank(), &launch("global=60&local=16&fit=pad", source)).unwrap();
    let course = exercise_from(&first, &launch("global=64", source)).unwrap();
    let [exercise, second] = &course.exercises[..] else { panic!("{}", course.text) };
    assert_eq!([&exercise.name, &second.name], ["twice", "twice-2"]);
    assert_eq!(exercise.rubric.reference.trim(), source);
    assert!(exercise.starter.ends_with("int n) {\n    // Your code goes here.\n}\n"), "{}", exercise.starter);
    let sizes = exercise.rubric.launches.iter().map(|launch| [Key::Global, Key::Local].map(|key| launch.get(key)));
    assert_eq!(Vec::from_iter(sizes), [["60", "16"], ["29", "16"], ["29", "8"], ["77", "16"]]);
    assert_eq!(exercise.marking_launches, 1);
    assert_eq!(exercise.hints.len(), 2);
    assert_eq!(exercise.rubric.budgets.len(), 0);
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
        [("a * x[i]", "a * i", 0), ("a * x[i]", "2 * x[i]", 1), ("1e-9f * x[i]", "5e-10f * x[i]", 0)]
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

fn doubts(course: &Course) -> Vec<String> {
    block_on(doubts_about(course, &local_engine())).unwrap().into_iter().map(|doubt| doubt.message).collect()
}

const SCALE: &str = "__global__ void k(const float *x, float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = 2 * x[i];
}";

#[test]
fn sizes_and_buffers_agree_in_each_drafted_launch_whatever_was_typed() {
    let striding = SCALE.replace("if (i < n)", "for (; i < n; i += gridDim.x * blockDim.x)");
    let host_code = format!(
        "{SCALE}\nint main() {{ float *x, *y; cudaMalloc(&x, 4000); cudaMalloc(&y, 4000); k<<<4, 256>>>(x, y, 1000); }}"
    );
    for experiment in [
        launch(r#"groups=4&local=256&args=[null,null,{"value":1000}]"#, SCALE),
        launch(r#"groups=4&local=256&args=[{"length":1000,"fill":"random"},{"length":1000},{"value":1000}]"#, SCALE),
        launch(r#"groups=4096&local=256&args=[null,null,{"value":1048000}]"#, SCALE),
        launch("groups=4&local=256", &host_code),
    ] {
        let course = exercise_from(&blank(), &experiment).unwrap();
        assert_eq!((mistakes(&course), doubts(&course)), (vec![], vec![]), "{}", course.text);
        assert_eq!(course.exercises[0].rubric.launches.len(), 4, "{}", course.text);
        assert!(is_solved_by(&course, &striding), "{}", course.text);
        assert!(!is_solved_by(&course, &SCALE.replace("blockDim.x", "256")), "{}", course.text);
    }
}

const STENCIL: &str = "kernel void k(global const float *in, global float *out, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    int i = y * width + x;
    bool is_inner = x > 0 && y > 0 && x < width - 1 && y < height - 1;
    out[i] = is_inner ? (in[i - 1] + in[i + 1] + in[i - width] + in[i + width]) / 4 : in[i];
}";

#[test]
fn a_drafted_stencil_fails_a_copy_and_swapped_sides_on_a_launch_that_students_see() {
    let course = exercise_from(&blank(), &launch("global=32x32&local=8x8", STENCIL)).unwrap();
    assert_eq!((mistakes(&course), doubts(&course)), (vec![], vec![]), "{}", course.text);
    let exercise = &course.exercises[0];
    for (old, new) in
        [("is_inner ?", "false ?"), ("y * width", "y * height"), ("int width, int height", "int height, int width")]
    {
        let mark = block_on(Mark::of(exercise, Some(&STENCIL.replace(old, new)), &local_engine()));
        assert!(mark.grades[..exercise.shown_launches()].iter().any(|grade| grade.failure.is_some()), "{new}");
    }
}

#[test]
fn the_check_names_the_wrong_answers_that_a_weak_exercise_passes_and_its_advice_stops_them() {
    let arguments = r#"[{"length":1024,"fill":"index"},{"length":1024},{"value":32},{"value":32}]"#;
    let head = STENCIL.lines().next().unwrap();
    let reference = STENCIL.replace('\n', "\n  ");
    let mut text = format!(
        "name: a\ntitle: A\ntask: A\nstarter:\n  {head}\n  }}\nreference:\n  {reference}\nlaunch: global=32x32&local=8x8&args={arguments}\n"
    );
    let found = doubts(&read(&text));
    for words in ["only copies its input", "swaps width and height", "lacks this guard", "has > for >= here"] {
        assert!(found.iter().any(|doubt| doubt.contains(words)), "{words}: {found:?}");
    }
    for doubt in &found {
        text += doubt.split(['“', '”']).nth(1).unwrap();
        text.push('\n');
    }
    assert_eq!((mistakes(&read(&text)), doubts(&read(&text))), (vec![], vec![]), "{text}");
}

#[test]
fn a_drafted_budget_passes_an_answer_in_vectors_and_fails_a_strided_one() {
    let copy = |body: &str| {
        format!("kernel void k(global const float *x, global float *y) {{ int i = get_global_id(0); {body} }}")
    };
    let experiment = launch("global=1024&local=64", &copy("y[i] = x[i];"));
    let text = block_on(with_exercise(&blank(), &experiment, &[], true, &local_engine())).unwrap();
    let kind = |body: &str| block_on(Mark::of(&read(&text).exercises[0], Some(&copy(body)), &local_engine())).kind();
    assert_eq!(kind("if (4 * i < get_global_size(0)) vstore4(vload4(i, x), i, y);"), "solved", "{text}");
    assert_eq!(kind("int n = get_global_size(0), j = i * 8 % n + i * 8 / n; y[j] = x[j];"), "over-budget", "{text}");
}

#[test]
fn a_step_that_shows_an_exercises_solution_is_a_mistake_unless_it_says_so() {
    let experiment = launch("groups=2&local=8", SCALE);
    let course = step_from(&exercise_from(&blank(), &experiment).unwrap(), &experiment);
    let [leak] = &mistakes(&course)[..] else { panic!("{}", course.text) };
    assert!(leak.message.contains("shows the solution of the exercise “k”"));
    assert_eq!(mistakes(&read(&format!("{}gives away: k\n", course.text))), []);
}

#[test]
fn a_draft_passes_other_right_answers_and_fails_those_that_take_a_guess_for_granted() {
    let vector = "__global__ void k(const int *a, int *b, int *count, int n, int by) { int i = blockIdx.x * blockDim.x + threadIdx.x; BODY }";
    let product = "__global__ void k(const float *a, const float *b, float *c, int M, int N, int K) {
        int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y; float s = 0;
        if (y < M && x < N) { for (int j = 0; j < K; j++) s += BODY * b[j * N + x]; c[y * N + x] = s; } }";
    let shader = "@group(0) @binding(0) var<storage, read_write> y: array<u32>;
        @compute @workgroup_size(BODY) fn k(@builtin(global_invocation_id) id: vec3u) { if (id.x < arrayLength(&y)) { y[id.x] = id.x; } }";
    let striding = "for (; i < n; i += gridDim.x * blockDim.x) b[i] = 2 * a[i];";
    let in_fours = "if (i < n / 4) for (int j = 4 * i; j < 4 * i + 4; j++) b[j] = 2 * a[j];";
    let append = "if (i < n && a[i] % 2) b[atomicAdd(count, 1)] = a[i];";
    for (link, frame, reference, answer, is_right) in [
        ("groups=4&local=64", vector, in_fours, "if (i < n) b[i] = 2 * a[i];", true),
        ("groups=4&local=64", vector, append, &*append.replace("a[i]", "a[n - 1 - i]"), true),
        ("groups=4", shader, "64", "32", true),
        ("groups=4&local=64", vector, striding, "if (i < n) b[i] = 2 * a[i];", false),
        ("groups=4&local=64", vector, "if (i < n) b[i] = a[i] << by;", "if (i < n) b[i] = a[i] << 1;", false),
        ("groups=2x2&local=16x16", product, "a[y * K + j]", "a[y * N + j]", false),
    ] {
        let course = exercise_from(&blank(), &launch(link, &frame.replace("BODY", reference))).unwrap();
        let is_solved = is_solved_by(&course, &frame.replace("BODY", answer));
        assert_eq!((mistakes(&course), is_solved), (vec![], is_right), "{answer}\n{}", course.text);
    }
    let clamp = vector.replace("BODY", "if (i < n) b[i] = max(a[i], 0);");
    let course = exercise_from(&blank(), &launch("groups=4&local=64", &clamp)).unwrap();
    assert!(doubts(&course).concat().contains("the reference only copies its input"));
}
