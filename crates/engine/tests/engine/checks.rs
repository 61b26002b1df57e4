//! The simulator's findings, against Oclgrind's and in their own right.

use std::collections::BTreeSet;
use std::process::Command;

use ndrange_experiment::{Experiment, Status};
use ndrange_findings::{Fault, Finding, Unordered, UnsetSource};
use ndrange_source::{Headers, Line};
use ndrange_text::Terms;

use crate::common::{kernel, refusal, simulate};

const LAUNCH: &str =
    r#"global=32&local=8&args=[{"length":32,"fill":"index"},{"length":32},{"localBytes":32},{"value":30}]"#;
/// The same launch, in the format of `oclgrind-kernel`.
const LAUNCH_FOR_OCLGRIND: &str =
    "k\n32 1 1\n8 1 1\n<size=128 range=0:1:31>\n<size=128 fill=0>\n<size=32>\n<size=4> 30\n";
/// What Oclgrind prints for each kind.
const PHRASES: [(&str, &str); 6] = [
    ("Invalid read", "out-of-bounds"),
    ("Invalid write", "out-of-bounds"),
    ("exceeds static array size", "out-of-bounds"),
    ("data race", "race"),
    ("divergence detected", "barrier-divergence"),
    ("ninitialized", "uninitialized"),
];

/// The names of categories, as scripts see them.
type Kinds = BTreeSet<&'static str>;

/// One kernel of `checks.txt`, whose first lines explain the format.
struct Section {
    heading: &'static str,
    name: &'static str,
    text: &'static str,
    our_kinds: Kinds,
    oclgrind_kinds: Kinds,
}

fn sections() -> Vec<Section> {
    let mut sections = Vec::new();
    for section in include_str!("../../../../tests/data/checks.txt").split("\n## ").skip(1) {
        let (heading, text) = section.split_once('\n').unwrap();
        let (name, kinds) = heading.split_once(':').unwrap();
        let (ours, oclgrinds) = kinds.split_once('|').unwrap_or((kinds, kinds));
        let our_kinds = ours.split_whitespace().collect();
        let oclgrind_kinds = oclgrinds.split_whitespace().collect();
        sections.push(Section { heading, name, text, our_kinds, oclgrind_kinds });
    }
    sections
}

/// Makes a whole source of a section's text. Unless something stands outside the kernel, the text starts on line 6.
fn source(text: &str) -> String {
    let (outside, inside) = text.split_once("\n--\n").unwrap_or(("", text));
    format!(
        "#define LOCAL barrier(CLK_LOCAL_MEM_FENCE)\n#define GLOBAL barrier(CLK_GLOBAL_MEM_FENCE)\n{outside}\n\
         __kernel void k(__global int *in, __global int *out, __local int *s, int n) {{\n\
         int i = get_global_id(0), l = get_local_id(0), g = get_group_id(0);\n{inside}\n}}\n"
    )
}

fn kinds_by_oclgrind(name: &str, source: &str) -> Kinds {
    let stem = format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"));
    let launch_file = format!("{stem}.sim");
    std::fs::write(format!("{stem}.cl"), source).unwrap();
    std::fs::write(&launch_file, format!("{stem}.cl\n{LAUNCH_FOR_OCLGRIND}")).unwrap();
    // Only with this option does Oclgrind count two writes of one value as a race.
    let mut kinds = run_oclgrind(&launch_file, &["--uniform-writes"]);
    if kinds.contains("race") && !run_oclgrind(&launch_file, &[]).contains("race") {
        kinds.remove("race");
        kinds.insert("same-value-race");
    }
    kinds
}

fn run_oclgrind(launch_file: &str, options: &[&str]) -> Kinds {
    // An optimiser would remove some of the bugs.
    let output = Command::new("oclgrind-kernel")
        .args(["--data-races", "--uninitialized", "--num-threads", "1", "--build-options", "-w -cl-opt-disable"])
        .args(options)
        .arg(launch_file)
        .output()
        .expect("these tests need Oclgrind");
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !log.contains("FATAL"), "{launch_file}: {log}");
    PHRASES.iter().filter(|(phrase, _)| log.contains(phrase)).map(|(_, kind)| *kind).collect()
}

#[test]
fn the_kinds_found_agree_with_oclgrind_or_the_manual_says_why_not() {
    let manual = include_str!("../../../../docs/checks.md");
    let mut clean = 0;
    let mut buggy = 0;
    let mut surprises = Vec::new();
    for Section { name, text, our_kinds, oclgrind_kinds, .. } in sections() {
        let source = source(text);
        let report = simulate(LAUNCH, &source);
        assert_eq!(refusal(&report), None, "{name}");
        assert_eq!(report.unchecked, None, "{name}");
        let found_here: Kinds = report.run.findings.iter().map(|finding| finding.fault.kind()).collect();
        let found_by_oclgrind = kinds_by_oclgrind(name, &source);
        if found_here != our_kinds || found_by_oclgrind != oclgrind_kinds {
            surprises.push(format!("{name}: {found_here:?} | {found_by_oclgrind:?}"));
        }
        if our_kinds != oclgrind_kinds {
            if !manual.contains(&format!("`{name}`")) {
                surprises.push(format!("{name} differs from Oclgrind, and docs/checks.md does not say why"));
            }
        } else if our_kinds.is_empty() {
            clean += 1;
        } else {
            buggy += 1;
        }
    }
    assert!(surprises.is_empty(), "{surprises:#?}");
    println!("Both agree on {clean} correct kernels and {buggy} with a bug");
    assert!(clean >= 30 && buggy >= 30);
}

fn message_of(finding: &Finding) -> String {
    finding.message(&Terms::OPENCL, &Headers::default(), 1)
}

fn only_finding(link: &str, source: &str) -> Finding {
    let findings = simulate(link, source).run.findings;
    assert_eq!(findings.len(), 1, "{source}\n{findings:#?}");
    findings[0].clone()
}

#[test]
fn a_finding_names_its_line_element_items_cause_and_remedy() {
    for (body, line, words) in [
        (
            "if (i == 7 || i == 8) out[2] = i;",
            6,
            "Item 7 writes out[2], and item 8 writes it. Items 7 and 8 are in different groups, and a barrier does not cross",
        ),
        (
            "s[l] = i;\nout[i] = s[l / 2];",
            7,
            "Item 0 writes s[0] on line 6, and item 1 reads it on line 7, with no barrier between",
        ),
        ("s[l] = i; GLOBAL;\nout[i] = s[l ^ 1];", 7, "Add CLK_LOCAL_MEM_FENCE to its flags. It happened 32 times."),
        ("out[0] += 1;", 6, "are in different groups"),
        ("out[g] = l / 2;", 6, "one write is lost"),
        ("out[i / 2]++;", 6, "use an atomic such as atomic_add"),
        ("int m[3][4] = {0};\nout[i] = m[1][l - 1];", 7, "uses index -1 along a side of m that has 4 elements"),
        (
            "if (i >= n) return;\nLOCAL;",
            7,
            "Item 24 waits at this barrier, but item 30 of its group finishes without it",
        ),
        ("if (l) LOCAL;\nelse LOCAL;", 7, "item 1 of its group waits at the one on line 6"),
        (
            "if (l != 5) s[l] = 1; LOCAL; int v = s[5] * 2;\nout[i] = v;",
            7,
            "uses s[5] in a result, but it has not been set. Local memory",
        ),
        ("for (int k; k < n; k++) out[i]++;", 6, "uses k to decide a branch"),
        ("int k;\nout[k] = 1;", 7, "uses k in an address"),
    ] {
        let finding = only_finding(LAUNCH, &source(body));
        let message = message_of(&finding);
        assert_eq!(finding.line, Line::in_main(line), "{body}: {message}");
        assert!(message.contains(words), "{body}: {message}");
    }
    assert_eq!(only_finding(LAUNCH, &source("if (i >= n) return; LOCAL;")).items, [[30, 0, 0], [31, 0, 0]]);
}

#[test]
fn enqueues_are_ordered_and_races_name_items_by_their_global_ids() {
    let last_of_each = kernel("if (i == 7 || i == 9) out[0] = i;");
    assert_eq!(simulate("global=10&local=4&fit=split", &last_of_each).run.findings, []);
    assert_eq!(only_finding("global=12&local=4", &last_of_each).items, [[7, 0, 0], [9, 0, 0]]);
    let one_axis = only_finding("global=4x2&local=2x1&offset=1x5", &kernel("out[i] = i;"));
    assert_eq!(one_axis.fault.kind(), "same-value-race");
    assert_eq!(one_axis.items[..2], [[1, 5, 0], [1, 6, 0]]);
}

#[test]
fn a_run_that_is_stopped_still_says_what_it_found() {
    let report = simulate("global=1", &kernel("int done; while (done != 1);"));
    assert_eq!(refusal(&report).unwrap().0, Status::Stopped);
    let done = UnsetSource::Variable("done".into());
    assert!(matches!(&report.run.findings[0].fault, Fault::Uninitialized { source, .. } if *source == done));
}

#[test]
fn no_guess_hides_a_bug_that_the_arguments_do_not_cause() {
    let mut hidden = Vec::new();
    for section in sections() {
        if section.our_kinds.is_empty() {
            continue;
        }
        // The launch is padded as the file's own is, whose `n` is 30.
        if simulate("global=30&local=8&fit=pad", &source(section.text)).run.findings.is_empty() {
            hidden.push(section.heading);
        }
    }
    assert_eq!(hidden, [""; 0], "guessed arguments hide these bugs");
}

#[test]
fn a_race_between_two_turns_of_a_loop_names_the_next_turn() {
    let body = "for (int turn = 0; turn < 3; turn++) {\ns[l] = turn;\nLOCAL;\nout[i] += s[l ^ 1];\n}";
    assert!(message_of(&only_finding(LAUNCH, &source(body))).contains("starts the next turn"));
}

/// The buffer and the cause of each race that is found. There must be no other finding.
fn races_in(source: &str) -> Vec<(String, Unordered)> {
    let report = simulate(LAUNCH, source);
    assert_eq!(refusal(&report), None, "{source}");
    let mut races = Vec::new();
    for finding in report.run.findings {
        let Fault::Race(race) = finding.fault else { panic!("{source}\n{finding:#?}") };
        races.push((race.buffer.to_string(), race.cause));
    }
    races.dedup();
    races
}

/// The kernel of a section as it is written, all on one line, and with comments and blank lines after each line.
fn layouts_of(text: &str) -> [String; 3] {
    let (outside, inside) = text.split_once("\n--\n").unwrap_or(("", text));
    ["\n", " ", "\n\n// A comment.\n\n\n"].map(|line_break| {
        let outside = outside.replace('\n', line_break);
        let inside = inside.replace('\n', line_break);
        source(&format!("{outside}\n--\n{inside}"))
    })
}

#[test]
fn the_advice_for_a_race_in_a_loop_depends_on_neither_layout_nor_functions() {
    let functions = "void put(__local int *p, int v) { *p = v; }\n\
        int get(__local int *p) { return *p; }\n\
        void wait(void) { LOCAL; }\n\
        int swap(__local int *s, int l, int v) { s[l] = v;\nLOCAL;\nreturn s[l ^ 1]; }";
    for (turn, cause) in [
        ("s[l] = k;\nLOCAL;\nout[i] += s[l ^ 1];", Unordered::NextTurn),
        ("put(s + l, k);\nLOCAL;\nout[i] += get(s + (l ^ 1));", Unordered::NextTurn),
        ("s[l] = k;\nwait();\nout[i] += s[l ^ 1];", Unordered::NextTurn),
        ("out[i] += swap(s, l, k);", Unordered::NextTurn),
        ("s[l] = k;\nout[i] += s[l / 2];\nLOCAL;", Unordered::NoBarrier),
        ("put(s + l, k);\nout[i] += s[l / 2];\nwait();", Unordered::NoBarrier),
        ("LOCAL;\nput(s + l, k);\nout[i] += s[l / 2];", Unordered::NoBarrier),
    ] {
        for source in layouts_of(&format!("{functions}\n--\nfor (int k = 0; k < 3; k++) {{\n{turn}\n}}")) {
            assert_eq!(races_in(&source), [("s".into(), cause)], "{source}");
        }
    }
}

#[test]
fn the_advice_for_a_race_in_a_loop_is_the_same_with_a_function_from_a_header() {
    let header = "void put(__local int *p, int v) { *p = v; barrier(CLK_LOCAL_MEM_FENCE); }";
    let mut experiment = Experiment::from_link(LAUNCH);
    experiment.set_headers(&Headers([("put.h".into(), header.into())].into()));
    let source = source("#include \"put.h\"\n--\nfor (int k = 0; k < 3; k++) { put(s + l, k); out[i] += s[l ^ 1]; }");
    let report = simulate(&experiment.link(), &source);
    assert!(matches!(&report.run.findings[0].fault, Fault::Race(race) if race.cause == Unordered::NextTurn));
}

/// It adds 1 to `out[0]`, starting from the value in `old`.
const RETRY_LOOP: &str =
    "int seen;\ndo {\nseen = old;\nold = atomic_cmpxchg(out, seen, seen + 1);\n} while (old != seen);";

#[test]
fn the_read_that_a_compare_and_swap_loop_expects_is_no_race_in_any_layout() {
    for text in [
        &format!("int old = out[0];\n{RETRY_LOOP}"),
        &format!("uint first = out[0];\nint old = l < 9 ? (int)first : 0;\n{RETRY_LOOP}"),
        &format!("float first = ((__global float *)out)[0];\nint old = as_int(first);\n{RETRY_LOOP}"),
        &format!("float first = ((__global float *)out)[0];\nint old = *(int *)&first;\n{RETRY_LOOP}"),
        &format!("int peek(__global int *p) {{ return *p; }}\n--\nint old = peek(out);\n{RETRY_LOOP}"),
        &format!("atomic_inc(out);\nint old = out[0];\n{RETRY_LOOP}"),
        "union { int bits; float real; } old;\ndo {\nold.real = *(__global float *)out;\n\
         } while (atomic_cmpxchg(out, old.bits, as_int(old.real + 1)) != old.bits);",
        "typedef union { int bits; float real; } Word;\n--\nWord old;\ndo {\nold = *(__global Word *)out;\n\
         } while (atomic_cmpxchg(out, old.bits, old.bits + 1) != old.bits);",
        "bool bump(__global int *p, int old) { return atomic_cmpxchg(p, old, old + 1) == old; }\n--\n\
         while (!bump(out, out[0])) {\n}",
        "int old = out[0];\nint seen = atomic_cmpxchg(out, old, old + 1);\n\
         while (seen != old) {\nold = seen;\nseen = atomic_cmpxchg(out, old, old + 1);\n}",
        "int old;\ndo {\nold = out[0];\n} while (atomic_cmpxchg(out, old, out[0] + 1) != old);",
        "while (1) {\nint old = out[0] & ~1;\nif (atomic_cmpxchg(out, old, old + 2) == old) break;\n}",
        "while (out[0] < i) {\nint old = out[0];\natomic_cmpxchg(out, old, max(old, i));\n}",
        "for (int slot = 0; ; slot++) {\nif (out[slot] == 0 && atomic_cmpxchg(out + slot, 0, i + 1) == 0) break;\n}",
    ] {
        for source in layouts_of(text) {
            assert_eq!(races_in(&source), [], "{source}");
        }
    }
}

#[test]
fn any_other_race_beside_a_compare_and_swap_loop_is_reported_in_any_layout() {
    let same = "int same(int v) { return v; }\n--\n";
    for (text, buffer) in [
        (format!("int old = out[0];\natomic_inc(in); s[l] = in[0];\n{RETRY_LOOP}"), "in"),
        // Only the first item makes the second read, so no later item shows the race in its place.
        (format!("int old = out[0];\nif (i == 0) in[0] = out[0];\n{RETRY_LOOP}"), "out"),
        (format!("int old = out[0];\nin[i] = old;\nold = 0;\n{RETRY_LOOP}"), "out"),
        (format!("int old = out[0];\n{RETRY_LOOP}\nold = out[0];\nin[i] = old;"), "out"),
        (format!("{same}in[i] = same(out[0]);\nint old = same(out[0]);\n{RETRY_LOOP}"), "out"),
        (format!("int old = out[0];\nif (i == 31) out[0] = 7;\n{RETRY_LOOP}"), "out"),
        // These loops do not try again after a failure.
        ("for (int k = 0; k < 2; k++) {\nint old = out[0];\natomic_cmpxchg(out, old, old + 1);\n}".into(), "out"),
        ("do {\nint old = out[0];\natomic_cmpxchg(out, old, old + 1);\n} while (0);".into(), "out"),
        ("void bump(__global int *p) { int old = *p; atomic_cmpxchg(p, old, old + 1); }\n--\nfor (int k = 0; k < 2; k++) bump(out);".into(), "out"),
        ("atomic_inc(in);\nint old;\ndo {\nold = out[0];\ns[l] = in[0];\n} while (atomic_cmpxchg(out, old, old + 1) != old);".into(), "in"),
        ("int old = out[0];\natomic_cmpxchg(out, old, old + 1);".into(), "out"),
    ] {
        for source in layouts_of(&text) {
            let races = races_in(&source);
            assert!(!races.is_empty() && races.iter().all(|(name, _)| name == buffer), "{source}\n{races:?}");
        }
    }
}

#[test]
fn a_loop_that_never_ends_still_shows_its_race() {
    let report = simulate("global=4&local=4", &kernel("for (int j = 0; j < 10; i++) out[j] += 1;"));
    assert_eq!(refusal(&report).unwrap().0, Status::Stopped);
    assert_eq!(report.run.findings[0].fault.kind(), "race");
}

#[test]
fn hundreds_of_compare_and_swap_loops_through_one_helper_are_no_race() {
    let helper = "bool bump(__global int *p, int *old) {
        int expected = *old; *old = atomic_cmpxchg(p, expected, expected + 1); return *old == expected;
    }";
    let loops = "{ int old = out[0]; while (!bump(out, &old)) {} }\n".repeat(800);
    assert_eq!(races_in(&source(&format!("{helper}\n--\n{loops}"))), []);
}
