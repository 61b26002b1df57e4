//! Errors and warnings, with Oclgrind's Clang as the judge of which a source deserves.

use std::process::Command;

use ndrange_source::Severity;

use crate::common::simulate;

/// The body starts on line 3.
fn source(body: &str) -> String {
    let head = "kernel void k(global int *out, global float *a, int n) {\nint i = get_global_id(0);";
    if body.contains("kernel") { body.into() } else { format!("{head}\n{body}\n}}") }
}

/// The position of each diagnostic, as `line:column`, with its message.
fn diagnostics(body: &str, wanted: impl Fn(Severity) -> bool) -> Vec<(String, String)> {
    let mut diagnostics = Vec::new();
    for diagnostic in simulate("global=4", &source(body)).diagnostics {
        if wanted(diagnostic.severity) {
            let position = format!("{}:{}", diagnostic.span.line.number, diagnostic.span.column);
            diagnostics.push((position, diagnostic.message));
        }
    }
    diagnostics
}

/// What Oclgrind's Clang prints. If it has warnings or errors, it ends by saying how many were "generated".
fn clang_log(name: &str, body: &str) -> String {
    let stem = format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(format!("{stem}.cl"), source(body)).unwrap();
    std::fs::write(format!("{stem}.sim"), format!("{stem}.cl\nnone\n1 1 1\n1 1 1\n")).unwrap();
    let output = Command::new("oclgrind-kernel").arg(format!("{stem}.sim")).output();
    String::from_utf8_lossy(&output.expect("these tests need Oclgrind").stderr).into_owned()
}

#[test]
fn what_clang_refuses_although_it_could_run_is_refused() {
    for (body, position, words) in [
        ("out[i] = min(n, get_global_id(0));", "3:10", "ambiguous"),
        ("a[i] = max(a[i], 0);", "3:8", "ambiguous"),
        ("out[i] = clamp(i, 0u, n);", "3:10", "ambiguous"),
        ("kernel void k(global int *out, size_t n) { out[0] = n; }", "1:32", "cannot take a size_t"),
        ("kernel void main(global int *out) { out[0] = 1; }", "1:13", "called main"),
        ("a[i] = sqrt(i);", "3:8", "takes floats"),
    ] {
        let errors = diagnostics(body, |severity| severity != Severity::Note);
        assert!(
            matches!(&errors[..], [(at, message)] if at == position && message.contains(words)),
            "{body}: {errors:?}"
        );
        assert!(clang_log("refusal", body).contains("error"), "{body}");
    }
}

#[test]
fn what_clang_objects_to_runs_with_a_warning_at_its_column() {
    for (body, position, words) in [
        ("if (i = 0) out[i] = 1;", "3:7", "use =="),
        ("if (i < n); out[i] = 1;", "3:11", "whole body"),
        ("for (i = 0; i < 2; i++);\n{ out[i] = 1; }", "3:24", "whole body"),
        ("out[i] = out[i, 0];", "3:14", "comma"),
        ("float4 v = (1, 2, 3, 4); a[i] = v.x;", "3:13", "(float4)(1, 2, 3, 4)"),
        ("global int *own = a; own[i] = 1;", "3:19", "not converted"),
        ("const global int *fixed = out; global int *own = fixed; own[i] = 1;", "3:50", "const"),
        ("out[i] == 1;", "3:8", "single ="),
        ("out[i] + 1;", "3:1", "not used"),
        ("out[i] = i & 1 == 0;", "3:12", "(i & 1) == 0"),
        ("out[i] = 1 << i + 1;", "3:12", "shift"),
        ("int f(int x) { x++; }\nkernel void k(global int *out) { f(1); }", "1:21", "without returning"),
    ] {
        let warnings = diagnostics(body, |_| true);
        assert!(
            matches!(&warnings[..], [(at, message)] if at == position && message.contains(words)),
            "{body}: {warnings:?}"
        );
        assert!(simulate("global=4", &source(body)).has_run(), "{body}");
        assert!(clang_log("warning", body).contains(" generated."), "{body}");
    }
}

#[test]
fn what_clang_takes_gets_no_warning() {
    for body in [
        "if ((i = n)) out[0] = 1;",
        "for (int j = 0, k = 1; j < 2; j++, k++) out[i] = k;",
        "(void)n; i && (out[i] = 1);",
        "global void *any = a; global int *own = any; own[i] = 1;",
        "out[i] = min((short)1, (short)2) + (int)max(a[i], 0.0f); a[i] = max((float4)(1), 0.0f).x;",
        "while (atomic_inc(out) < 0);",
    ] {
        assert_eq!(diagnostics(body, |_| true), [], "{body}");
        assert!(!clang_log("clean", body).contains(" generated."), "{body}");
    }
}

#[test]
fn each_mistake_is_named_once_at_its_column() {
    for (body, expected) in [
        ("out[get_global_id[0]] = 1;", &[("3:5", "round brackets")][..]),
        ("for (int k = 0, k < 3, k++) out[k] = 1;", &[("3:5", "semicolons")]),
        ("_kernel void k() { }", &[("1:1", "two underscores")]),
        ("barrier();", &[("3:1", "barrier(CLK_LOCAL_MEM_FENCE)")]),
        ("float4 v = float4(1, 2, 3, 4);\na[i] = v.x;", &[("3:12", "(float4)(…)")]),
        ("kernel void k(global float **rows) { }", &[("1:30", "pointer to a pointer")]),
        ("out[i] = 1; }", &[("4:1", "closes nothing")]),
        ("if (i) out[i] = 1; }\nout[i] = 2;", &[("4:1", "“}” on line 3")]),
        ("#include <stdio.h>\nkernel void k() { x = 1; }", &[("1:1", "built in"), ("2:19", "not declared")]),
        ("out[i] = 1\nout[i] = y + 1;\nout[i] = y;\na[i] = a;", &[("3:10", "“;”"), ("4:10", "“y”"), ("6:6", "index")]),
        ("flaot x = 1;\na[i] = x;\nout(i) = 1;", &[("3:1", "not a type"), ("5:1", "square")]),
        (
            "if (i < n {\nbreak; z = 1;\n} else { out[i] = 1; }\nreturn 1;",
            &[("3:9", "“)”"), ("4:8", "“z”"), ("6:8", "void")],
        ),
        ("for (int j = 0, j < n; j++) {\nout[0] = w;\n}", &[("3:17", "“;”"), ("4:10", "“w”")]),
        ("int row[2] = {1 2};\nout[i] = row[0];\nq++;", &[("3:15", "“,”"), ("5:1", "“q”")]),
        ("kernel void k(int *a, int *b) { a[0] = b[0]; }", &[("1:20", "__global"), ("1:28", "__global")]),
        ("kernel void k(global int *a global int *b) {\na[0] = b[0];\nc = 1;\n}", &[("1:27", "“,”"), ("3:1", "“c”")]),
        ("kernel void k() { if (1) {\n}\nkernel void other() { }", &[("2:1", "“}”")]),
        (
            "typedef struct { int x : 1; } S;\nkernel void k() { S s; s.x = u; v = 1; }",
            &[("1:22", "bit-fields"), ("2:33", "“v”")],
        ),
    ] {
        let errors = diagnostics(body, |severity| severity != Severity::Note);
        assert_eq!(errors.len(), expected.len(), "{body}: {errors:#?}");
        for ((at, message), (position, words)) in errors.iter().zip(expected) {
            assert!(at == position && message.contains(words), "{body}: {errors:#?}");
        }
        assert_eq!(simulate("global=4", &source(body)).verdict.problems.len(), expected.len(), "{body}");
        assert!(clang_log("error", body).contains("error"), "{body}");
    }
}
