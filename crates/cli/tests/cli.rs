//! The built command, run in a folder outside the project.

use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

const COURSE: &str = include_str!("../../../docs/example-course.txt");
const HAND_IN: &str = include_str!("../../../tests/data/hand-in-1.json");
const TWICE: &str = "kernel void twice(global int *out) {\n    int i = get_global_id(0);\n    out[i] = 2 * i;\n}\n";

struct Output {
    code: i32,
    out: String,
    error: String,
}

impl Output {
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

/// Runs the command in a new folder that holds `files`.
fn ndrange(files: &[(&str, impl AsRef<[u8]>)], arguments: &str) -> Output {
    let folder = TempDir::new().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    let output =
        Command::new(env!("CARGO_BIN_EXE_ndrange")).current_dir(&folder).args(arguments.split(' ')).output().unwrap();
    Output {
        code: output.status.code().unwrap(),
        out: String::from_utf8(output.stdout).unwrap(),
        error: String::from_utf8(output.stderr).unwrap(),
    }
}

#[test]
fn run_gives_the_buffers_of_a_kernel_in_each_language() {
    let cuda = "__global__ void twice(int *out) { out[threadIdx.x] = 2 * threadIdx.x; }\nint main() { int *d; twice<<<1, 4>>>(d); }";
    let wgsl = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;\n@compute @workgroup_size(4) fn twice(@builtin(local_invocation_index) i: u32) { out[i] = 2 * i; }";
    for (source, options) in [(TWICE, " --global 4"), (cuda, ""), (wgsl, " --groups 1")] {
        let output = ndrange(&[("k", source)], &format!("run k --json{options}"));
        assert_eq!(output.code, 0, "{}", output.out);
        assert_eq!(output.json()["buffers"], json!({ "out": [0, 2, 4, 6] }), "{}", output.out);
    }
    assert!(ndrange(&[("k", TWICE)], "run k --global 4").out.starts_with("out[4] = 0, 2, 4, 6\ntwice ran as 4 "));
}

#[test]
fn a_saved_experiment_runs_and_a_file_from_windows_reads_as_a_plain_one() {
    let saved =
        json!({ "format": "ndrange-lab experiment", "version": 1, "experiment": { "global": "2", "source": TWICE } });
    let utf16 =
        Vec::from_iter(format!("\u{feff}{}", TWICE.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes));
    for (content, options) in [(saved.to_string().into_bytes(), ""), (utf16, " --global 2")] {
        assert_eq!(
            ndrange(&[("k", content)], &format!("run k --json{options}")).json()["buffers"],
            json!({ "out": [0, 2] })
        );
    }
}

#[test]
fn the_exit_code_tells_a_finding_from_a_failure() {
    for (source, arguments, code, words) in [
        (TWICE, "check k", 0, "The launch is a guess"),
        (&TWICE.replace("out[i]", "out[0]"), "check k --global 8", 1, "error[race]"),
        (TWICE, "check nope", 2, "Cannot read nope"),
        (TWICE, "check k --set colur=1", 2, "no key called colur"),
        (TWICE, "check k --global many", 2, "UNREADABLE"),
        (&TWICE.replace("2 * i", "2 * j"), "check k", 3, "k:3:18"),
        (TWICE, "check k --global 10 --local 4", 3, "CL_INVALID_WORK_GROUP_SIZE"),
    ] {
        let output = ndrange(&[("k", source)], arguments);
        assert!(output.code == code && output.error.contains(words), "{arguments}: {} {}", output.code, output.error);
    }
}

#[test]
fn headers_come_from_the_kernels_folder_and_from_nowhere_above_it() {
    let source = |header: &str| format!("#include \"{header}\"\n{}", TWICE.replace("2 * i", "f(i)"));
    let header = "int f(int i) {\n    return 6 / i;\n}".to_owned();
    let output = ndrange(&[("in/k", source("f.h")), ("in/f.h", header.clone())], "check in/k --global 4");
    assert!(output.code == 1 && output.error.contains("f.h:2:5"), "{}", output.error);
    assert_eq!(ndrange(&[("in/k", source("../f.h")), ("f.h", header)], "check in/k --global 4").code, 3);
}

#[test]
fn a_header_finds_the_one_beside_it_first() {
    let source = format!("#include \"b.h\"\n#include \"inc/a.h\"\n{}", TWICE.replace("2 * i", "OUTER + INNER + MORE"));
    let files = [
        ("lab/k.cl", &*source),
        ("lab/b.h", "#define OUTER 1"),
        ("lab/inc/a.h", "#include \"b.h\"\n#include \"deep/c.h\""),
        ("lab/inc/b.h", "#define INNER 20"),
        ("lab/inc/deep/c.h", "#define NEXT \"../d.h\"\n#include NEXT"),
        ("lab/inc/d.h", "#include \"e.h\""),
        ("lab/e.h", "#define MORE 300"),
    ];
    let output = ndrange(&files, "run lab/k.cl --global 1");
    assert!(output.out.starts_with("out[1] = 321"), "{}", output.error);

    let cuda = "#include \"inc/a.h\"\n__global__ void k(int *out) { out[0] = INNER; }\nint main() { k<<<1, 1>>>(0); }";
    let files = [("k.cu", cuda), ("inc/a.h", "#include \"b.h\""), ("inc/b.h", "#define INNER 20")];
    let output = ndrange(&files, "run k.cu");
    assert!(output.out.starts_with("out[1] = 20"), "{}", output.error);

    let files = [("lab/k.cu", cuda), ("lab/inc/a.h", "#include \"../../b.h\""), ("b.h", "#define INNER 20")];
    assert_eq!(ndrange(&files, "run lab/k.cu").code, 3);
}

#[test]
fn cost_gives_the_counts_and_names_the_costly_line() {
    let files = [("k", TWICE.replace("out[i]", "out[8 * i]"))];
    let totals = &ndrange(&files, "cost k --global 64 --local 32 --json").json()["profile"]["totals"];
    assert_eq!([&totals["globalStoreRequests"], &totals["globalStoreSectors"]], [2, 64]);
    assert!(ndrange(&files, "cost k --global 64 --local 32").error.contains("strided by 8"));
}

#[test]
fn a_course_is_checked_and_copied_only_without_a_mistake() {
    assert_eq!(ndrange(&[("c", COURSE)], "course check c --json").json()["mistakes"], json!([]));
    assert!(ndrange(&[("c", COURSE)], "course copy c").out.contains("\nexpected:\n"));
    let broken = COURSE.replace("choice: 25", "choice: 26");
    for command in ["course check c", "course copy c"] {
        let output = ndrange(&[("c", &broken)], command);
        assert_eq!(output.code, 1, "{}", output.error);
        assert!(output.error.contains("│ choice: 26"), "{}", output.error);
        assert!(!output.out.contains("course:"), "{}", output.out);
    }
    assert_eq!(ndrange(&[("c", TWICE)], "course check c").code, 2);
}

#[test]
fn grade_marks_a_folder_in_which_a_damaged_file_costs_only_its_row() {
    let right = HAND_IN.replace("get_local_id", "get_global_id").replace('Ø', "B");
    let files = [
        ("c", COURSE),
        ("class/a.json", HAND_IN),
        ("class/b/b.json", &right),
        ("class/c.json", "{"),
        ("class/.hidden", ""),
    ];
    let output = ndrange(&files, "grade c class --json");
    let points = Vec::from_iter(output.json()["files"].as_array().unwrap().iter().map(|file| file["points"].as_f64()));
    assert_eq!(output.code, 1);
    assert_eq!(points, [Some(2.0), Some(3.0), None]);
    assert_eq!(output.error, "");
    assert_eq!(ndrange(&files, "grade c class/b").code, 0);
    assert_eq!(csv::Reader::from_reader(ndrange(&files, "grade c class --csv").out.as_bytes()).records().count(), 3);
    assert_eq!(ndrange(&files, "grade c nowhere").code, 2);
}

#[test]
fn gradescope_gets_a_score_for_each_exercise_and_nothing_of_a_launch_for_marking() {
    let results = |answers: &str| {
        ndrange(&[("c", COURSE), ("s/a.json", answers), ("s/notes.txt", "")], "grade c s --gradescope").json()
    };
    let half_right = results(HAND_IN);
    assert_eq!(half_right["score"], json!(2.0));
    assert_eq!(half_right["tests"][0]["status"], "failed");
    assert_eq!(half_right["tests"][1]["max_score"], json!(2.0));
    let fixed_factor = results(&HAND_IN.replace("* factor", "* 3"));
    assert_eq!(fixed_factor["tests"][1]["output"], "It fails on a launch that is kept for marking: wrong-value.");
    assert_eq!(results("{")["score"], 0.0);
}

#[test]
fn control_characters_in_a_file_never_reach_the_terminal() {
    let output = ndrange(&[("k", TWICE.replace("2 * i;", "j; // \u{1b}[2J"))], "check k");
    assert!(output.error.contains("[2J") && !output.error.contains('\u{1b}'));
}

#[test]
fn control_characters_in_names_and_errors_stay_text_in_every_format() {
    let controls = "\u{1b}[2J\u{9b}2J\u{7}\u{7f}";
    let in_json = json!("#error stop\u{1b}[2J\n").to_string();
    let answers = HAND_IN.replace("__kernel", &format!("{}__kernel", in_json.trim_matches('"')));
    let name = format!("class/a{controls}\nBob.json");
    let kernel = TWICE.replace("out[i] = 2 * i;", &format!("printf(\"{controls}\");"));
    let files = [("c", COURSE.to_owned()), (&name, answers), ("k", kernel)];
    let wrong_option = format!("grade c --{controls}");
    let missing_file = format!("check {controls} --json");
    let grading = ["grade c class", "grade c class --csv", "grade c class --json", "grade c class --gradescope"];
    for command in
        grading.into_iter().chain(["run k --global 1", "run k --global 1 --json", &wrong_option, &missing_file])
    {
        let output = ndrange(&files, command);
        let text = (output.out + &output.error).replace("\r\n", "\n");
        assert!(text.contains("2J"), "{command:?}: {text:?}");
        assert!(!text.contains(|next: char| next.is_control() && next != '\n'), "{command:?}: {text:?}");
    }
    let table = ndrange(&files, "grade c class --csv").out;
    assert!(table.contains("stop [2J"), "{table}");
    assert!(!ndrange(&files, "grade c class").out.contains("\nBob"));
    assert_eq!(ndrange(&files, "grade c class --json").json()["files"][0]["file"], name);
}

#[test]
fn cost_does_not_run_the_groups_that_it_does_not_count() {
    // All of its groups together would be stopped, long after the budget of two billion steps.
    let source = "kernel void k(global int *out) { int x = 0; for (int j = 0; j < 9000; j++) x ^= out[j & 3] + j; out[4 + get_global_id(0)] = x; }";
    let output = ndrange(&[("k", source)], r#"cost k --global 2^20 --local 32 --args [{"length":1048580}] --json"#);
    let result = output.json();
    assert_eq!((output.code, &result["status"], &result["checked"]), (0, &json!("ran"), &json!(false)));
    assert_eq!(result["profile"]["totals"]["globalStoreRequests"], 32_768);
}

#[test]
fn a_launch_that_is_too_large_to_record_is_run_and_checked() {
    let source = "kernel void k(global int *out) { if (get_global_id(0) >= 1 << 24) out[0] = get_local_id(0); }";
    let output = ndrange(&[("k", source)], "check k --global 2^24+64 --local 64 --json");
    assert_eq!((output.code, &output.json()["findings"][0]["kind"]), (1, &json!("race")));
    let output = ndrange(&[("k", source)], "check k --global 2^28+64 --local 64");
    assert!(output.code == 3 && output.error.contains("up to 268,435,456"), "{}", output.error);
}

#[test]
fn json_has_every_number_of_long_buffers() {
    let source =
        "kernel void k(global int *a, global float *b) { int i = get_global_id(0); a[i] = i; b[i] = i / 2.0f; }";
    let buffers = &ndrange(&[("k", source)], "run k --global 10000 --local 10 --json").json()["buffers"];
    assert_eq!(buffers["a"], json!(Vec::from_iter(0..10_000)));
    assert_eq!(buffers["b"][9999], 4999.5);
}

#[test]
fn a_bug_a_condition_and_a_question_each_have_their_words_and_their_exit_code() {
    let unguarded = "__global__ void k(float *a, int n) { a[blockIdx.x * blockDim.x + threadIdx.x] = n; }";
    let swapped = "kernel void k(global int *m, int width, int height) {
        int x = get_global_id(0), y = get_global_id(1);
        if (x < width && y < height) m[y * height + x] = 1;
    }";
    let rows = "kernel void k(global const int *start, global int *length, int rows) {
        int r = get_global_id(0);
        if (r < rows) length[r] = start[r + 1] - start[r];
    }";
    for (source, options, code, words) in [
        (unguarded, " --global 1000 --local 256", 1, "1000"),
        (unguarded, "", 0, "multiple of"),
        (swapped, "", 1, "Guessed: "),
        (rows, "", 4, "“rows” + 1"),
    ] {
        let output = ndrange(&[("k", source)], &format!("check k{options}"));
        let said = output.out + &output.error;
        assert!(output.code == code && said.contains(words), "{source}{options}: {} {said}", output.code);
    }
}

#[test]
fn a_class_comes_as_a_zip_and_each_row_has_its_folder() {
    let zip = include_bytes!("../../../tests/data/class.zip");
    let decomposed = HAND_IN.replace("Student Ø", "Zoe\u{308}");
    let composed = HAND_IN.replace("Student Ø", "Zo\u{eb}").replace("get_local_id", "get_global_id");
    let files = [
        ("c", COURSE.as_bytes()),
        ("in/1.zip", zip),
        ("in/2.zip", &zip[..200]),
        ("in/3.json", HAND_IN.as_bytes()),
        ("in/4.json", decomposed.as_bytes()),
        ("in/5.json", composed.as_bytes()),
    ];
    let class = ndrange(&files, "grade c in --json").json();
    let rows = class["files"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| (row["file"].as_str().unwrap(), row["points"].as_f64()))),
        [
            ("in/1.zip/Student Ø_101/answers.json", Some(2.0)),
            ("in/1.zip/Student B_102/work.zip/answers.json", Some(2.0)),
            ("in/1.zip/Student C_103/notes.txt", None),
            ("in/2.zip", None),
            ("in/3.json", None),
            ("in/4.json", Some(2.0)),
            ("in/5.json", Some(3.0)),
        ]
    );
    assert_eq!(rows[3]["error"], "The zip is damaged or cut short.");
    assert!(rows[4]["error"].as_str().unwrap().starts_with("It repeats “in/1.zip/"));
    assert_eq!(rows[6]["remarks"], json!(["2 files give this student's name."]));
}
