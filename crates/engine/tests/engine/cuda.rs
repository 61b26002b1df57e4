//! CUDA as a student brings it: whole files, mistakes, bugs, and launches by CUDA's rules.

use ndrange_engine::Engine;
use ndrange_experiment::{Experiment, Key, Language, Reading, Status, Verdict};
use ndrange_findings::{CostModel, Counter};
use ndrange_import::read_pasted;
use ndrange_protocol::Request;
use ndrange_source::Line;

use crate::common::cuda::{BUGS, KERNELS, in_harness, part, sections};
use crate::common::mutants::run_mutants;
use crate::common::{ints, request, simulate};

#[test]
fn findings_agree_with_compute_sanitizer_where_it_looks() {
    let stored = Vec::from_iter(sections(include_str!("../../../../tests/data/cuda-sanitizer.txt")));
    let mut confirmed = 0;
    for ((name, text), (stored_name, tools)) in sections(BUGS).zip(&stored) {
        let report = simulate(part("launch"), &in_harness(text));
        let kind = report.run.findings.first().map(|finding| finding.fault.kind());
        assert_eq!((name, kind), (*stored_name, name.split(": ").nth(1)));
        // It looks for races only in shared memory, and for unset values only in global memory.
        let tool = match kind.unwrap() {
            "race" if text.contains("__shared__") => "racecheck",
            "out-of-bounds" => "memcheck",
            // It tests the mask of __syncwarp, but not that of a shuffle.
            "barrier-divergence" if !text.contains("__shfl") => "synccheck",
            "assertion" => "assert",
            _ => "",
        };
        assert_eq!(tools.trim(), tool, "{name}");
        if !tool.is_empty() {
            confirmed += 1;
        }
    }
    assert!(confirmed >= 20 && stored.len() == sections(BUGS).count());
}

#[test]
fn findings_speak_of_threads_and_blocks() {
    let message = |body: &str| {
        let report = simulate(part("launch"), &in_harness(body));
        report.run.findings[0].message(report.language.terms(), &report.headers, 1)
    };
    assert!(message("out[t] = i;").contains("Threads 0 and 64 are in different blocks"));
    assert!(message("__shared__ int s[64]; s[t] = 1; out[i] = s[0];").contains("Put __syncthreads() between the two"));
}

#[test]
fn mistakes_and_what_is_not_taken_are_named_at_their_line() {
    use Status::{Invalid, Unsupported};
    for (text, status, line, words) in [
        ("out[i] = get_global_id(0);", Invalid, 4, "is OpenCL"),
        ("int twice(int x) { return 2 * x; }\n--\nout[i] = twice(i);", Invalid, 4, "“twice” is host code"),
        ("int size = 4;\n--\nout[i] = size;", Invalid, 4, "“size” is host code"),
        ("#include \"mine.h\"\n--\nout[i] = SIZE;", Invalid, 4, "comes from mine.h"),
        ("__shared__ int s = 0;", Invalid, 4, "cannot be initialized"),
        ("__constant__ int c[2];\n--\nc[0] = 1;", Invalid, 4, "__constant__"),
        ("atomicMax(r, 1.0f);", Invalid, 4, "no atomicMax for a float *"),
        ("atomicAdd(out[i], 1);", Invalid, 4, "needs an address"),
        ("__device__ void f2(int &x) {}\n--\nf2(i + 1);", Invalid, 4, "needs a variable"),
        ("__device__ int g(int *p) { return 1; }\n--\ng(f);", Invalid, 4, "does not take (float *)"),
        ("__device__ int g() { return x; }\n--\n", Invalid, 1, "“x” is not declared"),
        ("float3 v; v = v + v;", Invalid, 4, "not a float3"),
        ("static_assert(sizeof(long) == 4);", Invalid, 4, "static_assert fails"),
        ("asm volatile(\"exit;\");", Unsupported, 4, "PTX"),
        ("nvcuda::wmma::fragment<a, 16> x;", Unsupported, 4, "tensor cores"),
        ("r[i] = tex2D<float>(0, 1, 2);", Unsupported, 4, "textures"),
        ("curandState state;", Unsupported, 4, "libraries"),
        ("half h = f[i];", Unsupported, 4, "16-bit floats"),
        ("auto g = [&](int x) { return x; };", Unsupported, 4, "lambdas"),
        ("k<<<1, 1>>>(a, f, out, r, n);", Unsupported, 4, "launch other kernels"),
        ("struct A {}; struct B : A {};\n--\nB b;", Unsupported, 1, "inherit"),
        ("__device__ int g(int x) { return g(x); }\n--\ng(1);", Unsupported, 1, "recursion"),
        ("template <int N> __device__ int g() { return g<N + 1>(); }\n--\ng<0>();", Unsupported, 1, "limit"),
        ("template <int N> struct S { S<N + 1> next; };\n--\nS<0> s;", Unsupported, 1, "limit"),
    ] {
        let verdict = simulate(part("launch"), &in_harness(text)).verdict;
        let problem = verdict.problems.first().unwrap_or_else(|| panic!("{text} ran"));
        assert!(
            (verdict.status, problem.line) == (status, Some(Line::in_main(line))) && problem.message.contains(words),
            "{text}: {verdict:?}"
        );
    }
}

#[test]
fn what_is_not_taken_stops_only_the_kernel_that_needs_it() {
    let source = "__global__ void first(int *out) { asm(\"exit;\"); }\n__global__ void second(int *out) { out[threadIdx.x] = 7; }";
    let report = simulate("global=2&local=2", source);
    assert_eq!(ints(&report, 0), [7, 7]);
    assert!(report.explain_note(&report.notes[0]).starts_with("“first” cannot run here"));
    assert_eq!(simulate("kernel=first", source).verdict.status, Status::Unsupported);
}

#[test]
fn a_function_of_ones_own_comes_before_one_from_a_used_namespace() {
    let outside =
        "using namespace cooperative_groups; __device__ int reduce(thread_group g, int x) { return x + g.size(); }";
    let source = in_harness(&format!("{outside}\n--\nout[i] = reduce(this_thread_block(), 1);"));
    assert_eq!(ints(&simulate(part("launch"), &source), 2)[0], 65);
}

#[test]
fn a_format_that_a_real_card_misreads_gets_a_warning() {
    let report = simulate(part("launch"), &in_harness("printf(\"%zu %d\", sizeof(int), 1);"));
    let notes = &report.notes;
    assert!(report.explain_note(&notes[0]).contains("no %z") && notes[0].line == Some(Line::in_main(4)), "{notes:?}");
}

const PROGRAM: &str = "#include <stdio.h>
#define THREADS 4
__global__ void other() {}
template <typename T, int BY> __global__ void fill(T *out) {
    extern __shared__ int s[];
    s[threadIdx.x] = blockIdx.x;
    out[blockIdx.x * blockDim.x + threadIdx.x] = BY * s[threadIdx.x];
}
int main() {
    const int by = 5;
    int *out;
    cudaMalloc(&out, 64);
    fill<int, by><<<2, THREADS, THREADS * sizeof(int)>>>(out);
}
";

#[test]
fn a_whole_file_gives_its_kernel_its_launch_and_its_template_arguments() {
    let [reading] = &read_pasted(PROGRAM).unwrap()[..] else { panic!("one launch") };
    let mut experiment = Experiment::from_pairs(reading.keys.clone());
    assert_eq!([Key::Kernel, Key::SharedBytes].map(|key| experiment.get(key)), ["fill", "16"]);
    let run = |experiment: &Experiment| {
        Engine::default().simulate(&Request::of(experiment, None).unwrap(), Default::default())
    };
    // The buffer has the 64 bytes that the host code allocates.
    assert_eq!(ints(&run(&experiment), 0), [0, 0, 0, 0, 5, 5, 5, 5, 0, 0, 0, 0, 0, 0, 0, 0]);
    assert!(
        run(&experiment)
            .diagnostics
            .iter()
            .any(|note| note.message.starts_with("main did not run") && note.span.line == Line::in_main(9))
    );
    experiment.set(Key::Kernel, "fill<int, 2 * 4>");
    assert_eq!(ints(&run(&experiment), 0)[4], 8);
    experiment.set(Key::Kernel, "fill<3, int>");
    assert!(run(&experiment).verdict.reasons().contains("“T” is a type"));
    let guessed = simulate("kernel=fill", PROGRAM.split("int main").next().unwrap());
    assert!(guessed.notes.iter().any(|note| guessed.explain_note(note).contains("runs as fill<float, 16>")));
}

#[test]
fn a_launch_without_its_third_number_has_no_dynamic_shared_memory() {
    let text = PROGRAM.replace(", THREADS * sizeof(int)", "");
    let report = simulate(&Experiment::from_pairs(read_pasted(&text).unwrap()[0].keys.clone()).link(), &text);
    assert!(
        report.explain_note(&report.notes[0]).contains("no bytes")
            && report.run.findings[0].fault.element() == Some(("s", 0))
    );
}

#[test]
fn a_struct_with_pointers_is_given_member_by_member() {
    let source =
        "struct Row { int width; int *cells; };\n__global__ void k(Row row) { row.cells[threadIdx.x] = row.width; }";
    let report = simulate(r#"global=2&local=2&args=[{"value":9},null]"#, source);
    assert_eq!((ints(&report, 1), &*report.parameters[1].name), (vec![9, 9], "row.cells"));
}

#[test]
fn shuffles_leave_the_counts_whole() {
    let source = in_harness("float v = f[i]; v += __shfl_xor_sync(~0u, v, 1); r[i] = v;");
    let totals =
        Engine::default().profile(&request(part("launch"), &source, None), CostModel::default(), true).unwrap().totals;
    assert_eq!(
        [Counter::GlobalLoadSectors, Counter::GlobalStoreRequests, Counter::IdleLanes].map(|counter| totals[counter]),
        [16, 4, 0]
    );
}

#[test]
fn the_source_decides_the_language() {
    for (source, language) in [
        ("out[threadIdx.x] = 1;", Language::Cuda),
        ("// As __global__ void in CUDA.\nout[get_global_id(0)] = 1;", Language::OpenCl),
        ("__kernel void k(__global int *out) { out[threadIdx.x] = 1; }", Language::OpenCl),
        ("__global__ void k__kernel(int *out) { /* get_global_id */ }", Language::Cuda),
        ("@compute @workgroup_size(1) fn main() {}", Language::Wgsl),
    ] {
        assert_eq!(Language::of_source(source), language, "{source}");
    }
    assert_eq!(ints(&simulate("groups=1&local=3", "out[threadIdx.x] = threadIdx.x;"), 0), [0, 1, 2]);
}

#[test]
fn each_launch_is_judged_by_its_own_rules() {
    let code = |experiment: &Experiment| {
        Verdict::of(&Reading::of(experiment).settings, None).problems.first().map(|problem| problem.code.name())
    };
    let cuda = Some("cudaErrorInvalidConfiguration");
    let webgpu = Some("GPUValidationError");
    for (link, refusal) in [
        ("language=cuda&groups=70000&local=1", None),
        ("language=cuda&groups=2&local=32x32", None),
        ("language=cuda&groups=1&local=1025", cuda),
        ("language=cuda&groups=1&local=1x1x65", cuda),
        ("language=wgsl&groups=0&local=1", None),
        ("groups=1x70000&local=1", None),
        ("language=cuda&groups=1&local=8&offset=4", cuda),
        ("language=cuda&global=1000&local=256", None),
        ("language=wgsl&groups=1&local=257", webgpu),
        ("groups=4", Some("UNREADABLE")),
        ("language=metal", Some("UNREADABLE")),
    ] {
        assert_eq!(code(&Experiment::from_link(link)), refusal, "{link}");
    }
    for (text, refusal) in [
        ("k<<<dim3(1, 70000), 1>>>(a);", cuda),
        ("k<<<0, 64>>>(a);", cuda),
        ("@workgroup_size(1) fn main() {}\npass.dispatchWorkgroups(70000);", webgpu),
    ] {
        assert_eq!(code(&Experiment::from_pairs(read_pasted(text).unwrap()[0].keys.clone())), refusal, "{text}");
    }
}

#[test]
fn no_mutant_of_a_kernel_makes_the_compiler_panic() {
    let sources = Vec::from_iter(sections(KERNELS).map(|(_, text)| in_harness(text)));
    let statuses = run_mutants("language=cuda&groups=1&local=33", &sources);
    assert!(statuses.contains(&Status::Ran) && statuses.contains(&Status::Invalid));
}
