//! A source with its headers.

use ndrange_experiment::{Experiment, Key, Status};
use ndrange_protocol::Report;
use ndrange_source::{DiagnosticKind, Headers, NamedLine};

use crate::common::{ints, kernel, simulate};

fn run(source: &str, files: &[(&str, &str)]) -> Report {
    let mut experiment = Experiment::from_link("global=4");
    experiment.set_headers(&Headers(files.iter().map(|&(name, text)| (name.into(), text.into())).collect()));
    assert!(experiment.gives(Key::Files));
    simulate(&experiment.link(), source)
}

#[test]
fn headers_are_found_whatever_their_folder_and_read_once_if_guarded() {
    let files = [
        ("twice.h", "#pragma once\n#include \"sizes.h\"\nint twice(int x) { return TWO * x; }"),
        (
            "sizes.h",
            "\u{feff}#ifndef SIZES\r\n#define SIZES\r\n#define TWO 2\r\nconstant int one = 1;\r\n#include <twice.h>\r\n#endif",
        ),
    ];
    let includes = "#include \"../lib/twice.h\"\n#define NAME \"sizes.h\"\n#include NAME\n#include \"twice.h\"\n#if 0\n#include \"absent.h\"\n#endif\n";
    assert_eq!(ints(&run(&(includes.to_owned() + &kernel("out[i] = twice(i) + one;")), &files), 0), [1, 3, 5, 7]);
    let cuda = "#include \"twice.cuh\"\n__global__ void k(int *out) { out[threadIdx.x] = twice(3); }";
    assert_eq!(
        ints(&run(cuda, &[("twice.cuh", "template <class T> __device__ T twice(T x) { return 2 * x; }")]), 0)[0],
        6
    );
}

#[test]
fn errors_and_findings_name_their_file() {
    let source = "#include \"b.h\"\n".to_owned() + &kernel("put(out, i);\nout[0] = i;");
    let wrong = run(&source, &[("a.h", ""), ("b.h", "\nvoid put(global int *to, int i) { to[i] = absent; }")]);
    assert_eq!(
        wrong.headers.name(wrong.verdict.problems[0].line.unwrap()),
        NamedLine { header: Some("b.h".into()), number: 2 }
    );
    let racing = run(&source, &[("a.h", ""), ("b.h", "\n\nvoid put(global int *to, int i) { to[i] = 7; }")]);
    let messages = Vec::from_iter((0..racing.run.findings.len()).map(|index| racing.explain(index)));
    assert!(
        messages.iter().any(|message| message.contains("on line 3 of b.h") && message.contains("on line 5")),
        "{messages:?}"
    );
}

#[test]
fn a_missing_header_is_asked_for_by_name() {
    for source in [
        "#include \"util.h\"\nkernel void k() {}",
        "#include \"util.h\"\n__global__ void k(int *out) { out[0] = SIZE; }",
    ] {
        assert_eq!(run(source, &[("other.h", "")]).diagnostics[0].kind, DiagnosticKind::NeedsFile("util.h".into()));
    }
}

#[test]
fn headers_that_never_end_are_refused() {
    let source = "#include \"0.h\"\nkernel void k() {}";
    assert!(run(source, &[("0.h", "#include \"0.h\"")]).verdict.reasons().contains("includes itself"));
    // Each header includes the next nine times.
    let mut texts = vec![("11.h".to_owned(), String::new())];
    for level in 0..11 {
        texts.push((format!("{level}.h"), format!("#include \"{}.h\"\n", level + 1).repeat(9)));
    }
    let report = run(source, &Vec::from_iter(texts.iter().map(|(name, text)| (name.as_str(), text.as_str()))));
    assert_eq!(report.verdict.status, Status::Unsupported);
    assert_eq!(simulate("files=[1]", &kernel("")).verdict.status, Status::Unreadable);
}

#[test]
fn the_line_macro_counts_within_its_own_file() {
    let source = "#include \"a.h\"\n".to_owned() + &kernel("out[i] = i == 0 ? line_in_header() : __LINE__;");
    let report = run(&source, &[("a.h", "\nint line_in_header() { return __LINE__; }")]);
    assert_eq!(ints(&report, 0)[..2], [2, 4]);
}

#[test]
fn messages_that_name_another_line_name_its_file() {
    let source = "#include \"a.h\"\n".to_owned() + &kernel("spin(out);");
    let endless = run(&source, &[("a.h", "\nvoid spin(global int *out) { while (out[1] >= 0) {} }")]);
    assert!(endless.verdict.reasons().contains("on line 2 of a.h ever end"), "{}", endless.verdict.reasons());
    let clashing = run("#include \"a.h\"\nint half_of(float x) { return 0; }", &[("a.h", "int half_of(int x);")]);
    assert!(clashing.verdict.reasons().contains("other types on line 1 of a.h"), "{}", clashing.verdict.reasons());
}
