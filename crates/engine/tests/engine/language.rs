//! What the compiler and the simulator say about kernels that are wrong, odd or hostile to their limits.

use std::time::{Duration, Instant};

use ndrange_experiment::Status;
use ndrange_findings::Fault;
use ndrange_source::Line;
use ndrange_values::Argument;

use crate::common::{ints, kernel, language_kernels, refusal, simulate};

#[track_caller]
fn check_refusal(source: &str, status: Status, line: u32, words: &str) {
    let (actual_status, problems) =
        refusal(&simulate("global=4", source)).unwrap_or_else(|| panic!("this ran: {source}"));
    assert!(
        (actual_status, problems[0].line) == (status, Some(Line::in_main(line))) && problems[0].message.contains(words),
        "{actual_status:?} {problems:?}"
    );
}

#[test]
fn mistakes_get_their_line_and_a_remedy() {
    for (body, words) in [
        ("out[i] = 1\nout[i] = 2;", "“;” is missing before “out”"),
        ("out[i] = j;", "“j” is not declared"),
        ("out[threadIdx.x] = 1;", "use get_local_id(0)"),
        ("out[i] = sqrtf(2.0f);", "OpenCL calls it sqrt"),
        ("out[i] = get_global_id();", "takes 1 argument, not 0"),
        ("out[1.0f] = 1;", "must be an integer"),
        ("int *p = out;", "keeps its address space"),
        ("__local int s = 0;", "cannot be initialized"),
        ("if (i) { __local int s[4]; }", "top level of the kernel"),
        ("int local = 1;", "“local” is a keyword"),
        ("int v[i];", "known before the kernel runs"),
        ("const int c = 1; c++;", "const"),
        ("float4 f = (int4)(1);", "Use convert_float4"),
        ("float2 f = 0; f.z = 1;", "no lanes called “z”"),
        ("float2 f = 0; f++;", "Use +="),
        ("float f = 1.5f % 2;", "Use fmod"),
        ("out[i] = abs(1.5f);", "Use fabs"),
        ("atomic_add(out[i], 1);", "needs the address"),
        ("int i;", "declared twice"),
        ("goto end;", "no label “end”"),
        ("break;", "inside a loop"),
        ("return 1;", "cannot return a value"),
        ("/* open", "never ends"),
    ] {
        check_refusal(&kernel(body), Status::Invalid, 3, words);
    }
    check_refusal("__kernel void k(int *p) {}", Status::Invalid, 1, "Put __global");
    check_refusal(
        "int f(int n);\nint g(int n) { return f(n); }\nint f(int n) { return g(n); } kernel void k() {}",
        Status::Invalid,
        2,
        "no recursion",
    );
}

#[test]
fn valid_opencl_that_is_not_taken_is_unsupported_not_invalid() {
    check_refusal("__kernel void k(__read_only image3d_t picture) {}", Status::Unsupported, 1, "only image2d_t");
    check_refusal("#include \"mine.h\"\nkernel void k() {}", Status::Unsupported, 1, "Add that file");
    check_refusal(&kernel("out[i] = work_group_reduce_add(i);"), Status::Unsupported, 3, "not in OpenCL C 1.2");
}

#[test]
fn past_a_limit_comes_a_refusal_and_below_it_a_result() {
    for deep in ["(", "-", "{", "if (i) ", "(int)", "i ? 1 : ", "i = ", "out["] {
        check_refusal(&kernel(&deep.repeat(5000)), Status::Unsupported, 3, "nested deeper");
    }
    let doubling: String = (0..40).map(|level| format!("#define M{} M{level} M{level}\n", level + 1)).collect();
    check_refusal(&format!("{doubling}kernel void k() {{ M40 }}"), Status::Unsupported, 41, "2,000,000 tokens");
    check_refusal(&kernel("int huge[1 << 30];"), Status::Unsupported, 3, "64 MiB");
    check_refusal(&kernel(&" ".repeat(1 << 20)), Status::Unsupported, 1, "1 MiB");
    check_refusal(&kernel("while (1) i++;"), Status::Stopped, 3, "ever end");
    assert_eq!(ints(&simulate("global=2", &kernel(&format!("out[i] = 0{};", " + i".repeat(50_000)))), 0), [0, 50_000]);
    let too_much = simulate(r#"args=[{"length":1000000000}]"#, &kernel(""));
    assert_eq!(refusal(&too_much).unwrap().0, Status::Unsupported);
}

#[test]
fn pasted_text_runs_unchanged() {
    let pasted =
        "\u{feff}// 核 — ядро\r\nkernel void k(global int *out) {\r\n\tout[0]\u{a0}= N – ‘a’; printf(“%d\\n”, N);\r\n}";
    let report = simulate("global=1&options=–cl-std=CL1.2 –DN=100", pasted);
    assert_eq!((ints(&report, 0), &*report.run.printed), (vec![3], "100\n"));
}

#[test]
fn a_fragment_is_wrapped_and_keeps_its_lines() {
    let report = simulate("global=6&local=3", "int i = get_global_id(0);\nif (i < n) result[i] = get_local_id(0);");
    assert!(report.wrapper.as_ref().unwrap().starts_with("__kernel void fragment(int n, __global int *result) {"));
    assert_eq!(ints(&report, 1), [0, 1, 2, 0, 1, 2]);
    check_refusal("int i = 0;\nresult[i] = ;", Status::Invalid, 2, "value is missing");
}

#[test]
fn guesses_cover_the_offset_and_end_with_the_wanted_range() {
    let report = simulate(
        "global=10&local=4&offset=5&fit=pad",
        "kernel void k(global const float4 *a, global int *c, int n, local float2 *s) {}",
    );
    let expected = r#"[{"length":60,"fill":"index"},{"length":15,"fill":0},{"value":15},{"localBytes":32}]"#;
    assert_eq!(serde_json::to_string(&report.specs).unwrap(), expected);
}

#[test]
fn guesses_know_the_names_that_benchmarks_use() {
    let report = simulate(
        "global=16x8&local=4x2",
        "kernel void k(global int *out, global int *in, int ni, int hA, int lda, int size, int blockSize, int nBodies) {}",
    );
    let mut values = Vec::new();
    for spec in &report.specs {
        let value_or_fill = spec.value().cloned().or(spec.fill().cloned().map(Into::into));
        values.push(value_or_fill.unwrap().to_string());
    }
    assert_eq!(values, ["0", "\"index\"", "16", "8", "16", "16", "4", "128"]);
}

#[test]
fn the_random_fill_follows_its_documented_formula() {
    let report = simulate(r#"global=1&args=[{"length":3,"fill":"random","seed":7}]"#, &kernel(""));
    assert_eq!(report.arguments, [Argument::Buffer(bytemuck::cast_slice(&[79, 1, 34]).to_vec().into())]);
}

#[test]
fn arguments_that_do_not_fit_are_named() {
    for (args, code, words) in [
        ("[", "UNREADABLE", "Cannot read args"),
        ("[]", "CL_INVALID_KERNEL_ARGS", "1 parameter, but args has 0"),
        (r#"[{"data":[1.5]}]"#, "CL_INVALID_ARG_VALUE", "cannot hold “1.5”"),
        (r#"[{"value":1}]"#, "CL_INVALID_ARG_VALUE", "needs data, or a length"),
    ] {
        let (_, problems) = refusal(&simulate(&format!("args={args}"), &kernel(""))).unwrap();
        assert!(problems[0].code.name() == code && problems[0].message.contains(words), "{problems:?}");
    }
}

#[test]
fn a_required_group_size_replaces_null_and_refuses_any_other() {
    let source = format!("__attribute__((reqd_work_group_size(2, 1, 1))) {}", kernel("out[i] = get_local_id(0);"));
    assert_eq!(ints(&simulate("global=4", &source), 0), [0, 1, 0, 1]);
    assert_eq!(refusal(&simulate("global=4&local=4", &source)).unwrap().1[0].code.number(), Some(-54));
}

#[test]
fn short_groups_have_their_own_size_and_barriers() {
    let body = "barrier(CLK_LOCAL_MEM_FENCE); out[get_global_linear_id()] = 10 * get_enqueued_local_size(0) + get_local_size(0) + get_global_size(7);";
    assert_eq!(ints(&simulate("global=5&local=3&nonUniform=true", &kernel(body)), 0), [34, 34, 34, 33, 33]);
}

#[test]
fn stray_accesses_are_reported_and_never_land_elsewhere() {
    let report = simulate(
        r#"global=16&local=16&args=[{"length":10}]"#,
        &kernel("out[i] = i;\nout[0] += out[i + 0x40000000] + 1 / (i - 3) * 0;"),
    );
    assert_eq!(ints(&report, 0), (0..10).collect::<Vec<_>>());
    let write = report.run.findings.iter().find(|finding| finding.line == Line::in_main(3)).unwrap();
    assert_eq!(
        (&write.fault, write.count),
        (&Fault::OutOfBounds { buffer: "out".into(), index: 10, length: 10, writes: true }, 6)
    );
    assert!(
        report
            .run
            .findings
            .iter()
            .any(|finding| finding.fault == Fault::DivisionByZero && finding.items == [[3, 0, 0]])
    );
    let early = simulate("global=4&local=4", &kernel("if (i == 2) return;\nbarrier(CLK_LOCAL_MEM_FENCE);"));
    assert_eq!((early.run.findings[0].line.number, early.run.findings[0].fault.kind()), (4, "barrier-divergence"));
}

#[test]
fn a_missing_initialization_is_not_hidden_by_zeros() {
    let body = "int sum, own[1]; __local int shared; out[0] = sum; out[1] = own[0]; out[2] = shared;";
    assert!(!ints(&simulate(r#"global=1&args=[{"length":3}]"#, &kernel(body)), 0).contains(&0));
}

#[test]
fn printf_writes_what_c_does() {
    let call = r#"printf("%d|%5u|%-4x|%+.2f|%e|%g %g|%c%s|%v2hld|%ld|%03d%%|%#X|%a\n", -1, 7u, 255, 2.5f, 12345.0f, 0.0001f, 1e6f, 'a', "bc", (int2)(1, -2), -1L << 40, 5, 255, 1.5f);"#;
    let expected = "-1|    7|ff  |+2.50|1.234500e+04|0.0001 1e+06|abc|1,-2|-1099511627776|005%|0XFF|0x1.8p+0\n";
    assert_eq!(simulate("global=1", &kernel(call)).run.printed, expected);
}

#[test]
fn a_function_inside_the_loop_of_a_broken_kernel_is_refused() {
    let source = "kernel void k(global const *in) { for (int i = 0; i < 4; i++) { int f(int x) { return x; } } }";
    assert!(refusal(&simulate("global=1", source)).is_some());
}

/// What a mutation may put in place of a word.
const ODD_WORDS: [&str; 21] = [
    "0",
    "-1",
    "2147483647",
    "4294967296",
    "void ",
    "half ",
    "image2d_t ",
    "sampler_t s; __kernel void other() {}",
    "[]",
    "{}",
    "()",
    "*",
    "&",
    "#",
    "##",
    "\\",
    "\"",
    "'",
    "struct ",
    "é",
    "\n#",
];

/// One of the kernels, each given word by word, with a few words removed, replaced or added.
fn mutant(kernels: &[Vec<&str>], seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut words = random.choice(kernels).unwrap().clone();
    let donor = random.choice(kernels).unwrap();
    for _ in 0..random.u8(1..4) {
        let at = random.usize(..words.len());
        let from = random.usize(..donor.len());
        match random.u8(..4) {
            0 => {
                words.remove(at);
            }
            1 => words[at] = random.choice(ODD_WORDS).unwrap(),
            2 => words[at] = words[random.usize(..words.len())],
            _ => {
                words.splice(at..at, donor[from..].iter().take(random.usize(1..12)).copied());
            }
        }
    }
    words.concat()
}

/// `FUZZ_SECONDS=1200 cargo test mutated` makes a long run, with other seeds each time.
#[test]
fn mutated_kernels_never_panic() {
    const MUTANTS_IN_A_SHORT_RUN: u64 = 3000;
    let ends_a_word = |next: char| !next.is_alphanumeric() && next != '_';
    let sources: Vec<_> = language_kernels().map(|(_, source)| source).collect();
    let kernels: Vec<Vec<_>> = sources.iter().map(|source| source.split_inclusive(ends_a_word).collect()).collect();
    let long_run = std::env::var("FUZZ_SECONDS").ok().map(|seconds| Duration::from_secs(seconds.parse().unwrap()));
    let first_seed = if long_run.is_some() { u64::from(std::process::id()) << 32 } else { 0 };
    let start = Instant::now();
    let mut tried = 0;
    let mut ran = 0;
    let mut slowest = Duration::ZERO;
    while long_run.map_or(tried < MUTANTS_IN_A_SHORT_RUN, |time| start.elapsed() < time) {
        let seed = first_seed + tried;
        let source = mutant(&kernels, seed);
        let began = Instant::now();
        let has_run =
            std::panic::catch_unwind(|| simulate("global=2&local=2&options=-DFROM_OPTIONS=4", &source).has_run());
        if has_run.unwrap_or_else(|_| panic!("seed {seed}:\n{source}")) {
            ran += 1;
        }
        tried += 1;
        slowest = slowest.max(began.elapsed());
    }
    println!("{tried} mutants, of which {ran} ran; the slowest took {slowest:?}");
    assert!(ran > tried / 50);
}

#[test]
fn a_kernel_with_3d_images_does_not_stop_the_others_in_its_file() {
    let source = "__constant sampler_t near = CLK_FILTER_NEAREST | CLK_ADDRESS_NONE;
        typedef struct __attribute__((packed)) { int step; } Plain;
        float4 fetch(__read_only image3d_t in, int2 at) { return read_imagef(in, near, at); }
        __kernel __attribute__((reqd_work_group_size(1, 1, 1))) void textured(__global float4 *out,
            image3d_t in) { if (out) { out[0] = fetch(in, (int2)(0, 0)); } }
        __kernel void plain(__global uchar *out) { Plain near = {7}; out[get_global_id(0)] = near.step; }";
    let report = simulate("global=2", source);
    assert_eq!((report.kernels, &report.run.buffers[0]), (vec!["plain".into()], &Some(vec![7, 7].into())));
    assert!(report.diagnostics[0].message.contains("“textured” cannot run"));
    let (status, problems) = refusal(&simulate("global=2&kernel=textured", source)).unwrap();
    assert_eq!((status, problems[0].line), (Status::Unsupported, Some(Line::in_main(5))));
}

#[test]
fn only_the_functions_that_opencl_lists_have_fast_forms() {
    for call in ["fast_sin(x)", "fast_divide(x, x)", "native_popcount(i)", "half_max(x, x)", "native_length(x)"] {
        let (name, _) = call.split_once('(').unwrap();
        check_refusal(&kernel(&format!("float x = i; out[i] = {call};")), Status::Invalid, 3, name);
    }
    let sum = "out[i] = native_sqrt(4.0f) + half_divide(6.0f, 2.0f) + native_recip(0.25f) + fast_length(-5.0f);";
    assert_eq!(ints(&simulate("global=1", &kernel(sum)), 0), [14]);
}

#[test]
fn a_wrong_count_of_arguments_names_the_function_as_it_was_written() {
    check_refusal(&kernel("out[i] = native_divide(1.0f);"), Status::Invalid, 3, "native_divide takes 2 arguments");
    check_refusal(&kernel("out[i] = isnormal(1.0f, 2.0f);"), Status::Invalid, 3, "isnormal takes 1 argument");
}

#[test]
fn a_result_that_the_width_of_size_t_decides_gets_a_warning() {
    for (body, warns) in [
        ("long left = get_global_id(0) - 1; out[i] = left < 0;", true),
        ("size_t id = get_global_id(0); out[i] = (long)(2 * (id - 1)) < 0;", true),
        ("long left = (long)get_global_id(0) - 1; out[i] = left < 0;", false),
        ("int left = get_global_id(0) - 1; long right = get_global_id(0) + 1; out[i] = left + right;", false),
        ("uint id = get_global_id(0); long left = id - 1; out[i] = left < 0;", false),
    ] {
        let report = simulate("global=1", &kernel(body));
        let has_warning = report.diagnostics.iter().any(|note| note.message.contains("width of size_t"));
        assert_eq!((report.has_run(), has_warning), (true, warns), "{body}");
    }
}

#[test]
fn sampler_flags_in_a_call_get_a_warning() {
    for (sampler, warns) in
        [("CLK_ADDRESS_CLAMP", true), ("(CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST)", true), ("s", false)]
    {
        let source = format!(
            "const sampler_t s = CLK_ADDRESS_CLAMP;
            __kernel void k(image2d_t in, __global float4 *out) {{ *out = read_imagef(in, {sampler}, (int2)(0, 0)); }}"
        );
        let report = simulate("global=1", &source);
        let has_warning = report.diagnostics.iter().any(|note| note.message.contains("texel 0"));
        assert_eq!((report.has_run(), has_warning), (true, warns), "{sampler}");
    }
}

#[test]
fn pown_and_rootn_keep_every_bit_of_their_integer() {
    let body = "int n = 16777217 + i; out[0] = pown(-1.0f, n); out[1] = round(rootn(-8.0f, n)); out[2] = pown(2.0f, i - 3) * 64;";
    assert_eq!(ints(&simulate(r#"global=1&args=[{"length":3}]"#, &kernel(body)), 0), [-1, -1, 8]);
}
