//! What C++ and CUDA define or refuse, against what nvcc and a real card did.

use ndrange_experiment::{Language, Status};

use crate::common::cuda_cases::{LAUNCH, cases, in_harness, shown_values};
use crate::common::mutants::run_mutants;
use crate::common::simulate;

/// In the form in which the card's outcome is stored.
fn outcome(options: &str, text: &str) -> (String, String) {
    let report = simulate(&format!("{LAUNCH}&options={options}"), &in_harness(text));
    let outcome = match report.verdict.status {
        Status::Ran if report.run.findings.is_empty() => shown_values(report.run.buffers[0].as_ref().unwrap()),
        Status::Invalid => "refused".into(),
        Status::Unsupported => "not taken".into(),
        _ => "faulty".into(),
    };
    (outcome, format!("{} {:?}", report.verdict.reasons(), report.run.findings))
}

#[test]
fn each_case_gives_the_cards_values_or_is_refused_as_there() {
    let mut differences = String::new();
    for (text, on_the_card) in cases() {
        let right = if text.contains("// Not taken.") { "not taken" } else { on_the_card };
        let (ours, reasons) = outcome("", &text);
        if ours != right {
            differences += &format!("{text}\n  ours: {ours} {reasons}\n  right: {right}\n");
        }
    }
    assert!(differences.is_empty(), "{differences}");
    assert!(cases().len() >= 130);
}

#[test]
fn the_options_of_nvcc_that_change_a_result_count() {
    for (options, text, right) in [
        ("-DNDEBUG", "assert(t++ < 0); I(t)", "36"),
        ("--expt-relaxed-constexpr", "I(std::min(t, 3)) T(sqrt(t))", "3 14"),
        ("--expt-relaxed-constexpr", "constexpr int twice(int x) { return 2 * x; }\n--\nI(twice(t))", "72"),
        ("-arch=sm_90", "I(__CUDA_ARCH__)", "900"),
    ] {
        assert_eq!(outcome(options, text).0, right, "{text}");
    }
}

#[test]
fn a_refusal_names_its_cause() {
    for (text, words) in [
        ("atomicAdd((size_t *)out, 1);", "are for unsigned long long"),
        ("__shared__ int s[warpSize];", "warpSize is a variable"),
        ("const int table[2] = {1, 2};\n--\nI(table[t])", "“table” is host code"),
        ("I(std::min(t, 3))", "“min” from std is host code"),
        ("I(min(t, 1.f))", "no min for (int, float)"),
        ("I(sqrt(t))", "Use sqrtf"),
        ("long *p = out;", "points to long long"),
        ("__constant__ char c[131072];\n--\n", "131,072 bytes, and CUDA's limit is 65,536"),
    ] {
        let (outcome, reasons) = outcome("", text);
        assert!(outcome == "refused" && reasons.contains(words), "{text}: {reasons}");
    }
}

#[test]
fn a_constant_variable_is_not_const() {
    let outside = "struct S { int v; __device__ int get() { return v; } }; __constant__ S s[1] = {{7}};
        __device__ int first(S *list) { return list->get(); }";
    assert_eq!(outcome("", &format!("{outside}\n--\nI(s[0].get()) I(first(s))")).0, "7 7");
}

#[test]
fn a_string_starts_no_comment() {
    let source =
        "void list() { printf(\"data/*.bin\"); putchar('\"'); }\n__global__ void k(int *out) { *out = 1; /* \" */ }";
    assert_eq!(Language::of_source(source), Language::Cuda);
    assert!(simulate("groups=1&local=1", source).has_run());
}

#[test]
fn a_format_that_does_not_fit_its_values_gets_a_warning() {
    for (arguments, words) in [
        (r#""%f %d", 3, 1.5f"#, "%f gets an int"),
        (r#""%5d", 1.5f"#, "%5d gets a float"),
        (r#""%d", sizeof t"#, "%d gets a ulong"),
        (r#""%s", t"#, "%s gets an int"),
        (r#""%d %d", t"#, "takes 2 values, not 1"),
        (r#""%*d %.*f 100%% %lld %s %p %c", 4, 7, 2, 1.5f, *out, "a", out, 'a'"#, ""),
    ] {
        let report = simulate(LAUNCH, &in_harness(&format!("if (t == 0) printf({arguments});")));
        let warnings = String::from_iter(report.diagnostics.iter().map(|note| &*note.message));
        assert!(report.has_run() && warnings.contains(words) && warnings.is_empty() == words.is_empty(), "{warnings}");
    }
}

#[test]
fn no_mutant_of_a_case_makes_the_compiler_panic() {
    let sources = Vec::from_iter(cases().iter().map(|(text, _)| in_harness(text)));
    let statuses = run_mutants("language=cuda&groups=1&local=2", &sources);
    assert!(statuses.contains(&Status::Ran) && statuses.contains(&Status::Invalid));
}
