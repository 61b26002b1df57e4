//! What a kernel is told when nothing is typed: that it has a bug, a condition or a question, or that it is clean.

use ndrange_engine::NoGpu;
use ndrange_experiment::{Experiment, Key, Status};
use ndrange_import::read_pasted;
use ndrange_protocol::Standing::{self, Bug, Clean, Condition, Question};
use ndrange_protocol::{Diagnosis, Report, Request};
use pollster::block_on;

use crate::common::engine;

pub struct Told {
    experiment: Experiment,
    pub report: Report,
    pub diagnosis: Diagnosis,
}

impl Told {
    /// The launch is the source's own or a guess, unless `link` gives one.
    pub fn of(link: &str, source: &str) -> Self {
        let mut experiment = Experiment::from_link(link);
        experiment.set(Key::Source, source);
        experiment.set(Key::Engine, "simulator");
        if !experiment.gives(experiment.extent_key()) {
            experiment = engine(Default::default()).with_own_launch(experiment);
        }
        Self::of_experiment(experiment)
    }

    fn of_experiment(experiment: Experiment) -> Self {
        let mut engine = engine(Default::default());
        let request = Request::of(&experiment, None).unwrap();
        let report = block_on(engine.run(&request, &NoGpu));
        let diagnosis = engine.diagnosis_of(&request, &experiment, &report);
        Self { experiment, report, diagnosis }
    }

    /// After the button of its first concern is pressed.
    fn after_offer(&self) -> Self {
        let mut experiment = self.experiment.clone();
        experiment.apply(self.diagnosis.concerns[0].offer.as_ref().unwrap_or_else(|| panic!("{}", self.words())));
        Self::of_experiment(experiment)
    }

    /// All that the visitor reads.
    pub fn words(&self) -> String {
        let Self { report, diagnosis, .. } = self;
        let mut words = vec![report.verdict.reasons(), diagnosis.headline.clone(), diagnosis.guesses.clone()];
        for concern in &diagnosis.concerns {
            words.push(concern.summary.clone());
            words.extend(concern.findings.iter().map(|met| format!("[{}] {}", met.finding.fault.kind(), met.message)));
        }
        words.extend(diagnosis.other_notes(report).map(|note| report.explain_note(note)));
        words.join("\n")
    }

    fn has_changed_a_buffer(&self) -> bool {
        self.report.contents().iter().any(|buffer| buffer.before.buffer() != Some(buffer.after))
    }
}

fn assert_told(cases: &[(&str, Standing, &str)]) {
    let mut surprises = Vec::new();
    for (source, standing, words) in cases {
        let told = Told::of("", source);
        if !told.report.has_run() || told.diagnosis.standing() != *standing || !told.words().contains(words) {
            surprises.push(format!("{source}\nwas to be {standing:?}, with “{words}”:{}", told.words()));
        }
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n\n"));
}

const ID: &str = "int i = blockIdx.x * blockDim.x + threadIdx.x;";

fn program(kernel: &str, host: &str) -> String {
    format!("__global__ void {}\nint main() {{ {host} }}", kernel.replace("ID", ID))
}

#[test]
fn what_the_host_code_states_is_neither_stretched_nor_shrunk() {
    let unguarded = "k(float *a, int n) { ID a[i] = 1; }";
    let ones = "ones(float *v, int n) { ID if (i < n) v[i] = 1; }";
    let flip = "flip(float *v, int n) { __shared__ float t[64]; ID if (i < n) t[threadIdx.x] = v[i]; __syncthreads();
        if (i < n) v[i] = t[63 - threadIdx.x]; }";
    let ahead = "k(const float *in, float *out, int n) { ID if (i < n) out[i] = in[i + 2]; }";
    assert_told(&[
        (
            &program(unguarded, "int n = 1000; float *a; cudaMalloc(&a, n * sizeof(float)); k<<<4, 256>>>(a, n);"),
            Bug,
            "Thread 1000 writes a[1000]",
        ),
        (&program(ones, "float *v; cudaMalloc(&v, 128); ones<<<1, 128>>>(v, 128);"), Bug, "Thread 32 writes v[32]"),
        (
            &program(
                ahead,
                "int n = 256; float *a, *b; cudaMalloc(&a, (n + 2) * sizeof(float)); cudaMalloc(&b, n * 4); k<<<1, 256>>>(a, b, n);",
            ),
            Clean,
            "",
        ),
        (&program(flip, "float *v; flip<<<2, 64>>>(v, 100);"), Bug, "[uninitialized]"),
        (&program(ones, "float *v; cudaMalloc(&v, 4096 * 4); ones<<<64, 1>>>(v, 4096);"), Clean, "4,032 of its 4,096"),
        (
            &program(ones, "int n = 1000, t = 256; float *v; cudaMalloc(&v, n * 4); ones<<<n / t, t>>>(v, n);"),
            Clean,
            "232 of its 1,000",
        ),
    ]);
}

#[test]
fn a_missing_guard_is_a_bug_under_sizes_that_were_typed() {
    let source = format!("__global__ void k(float *a, int n) {{ {ID} a[i] = 1; }}");
    for link in [r#"groups=4&local=256&args=[null,{"value":1000}]"#, "global=1000&local=256"] {
        let told = Told::of(link, &source);
        assert_eq!(told.diagnosis.standing(), Bug, "{link}: {}", told.words());
        assert_eq!(told.report.run.findings[0].count, 24);
    }
}

#[test]
fn rows_of_three_floats_are_too_short_for_float3() {
    let source = r#"import numpy as np, pyopencl as cl
points = np.zeros((8, 3), dtype=np.float32)
buf = cl.Buffer(ctx, cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR, hostbuf=points)
prg = cl.Program(ctx, """
__kernel void lift(__global float3 *p) { p[get_global_id(0)].y += 1; }
""").build()
prg.lift(queue, (8,), None, buf)"#;
    assert_told(&[(source, Bug, "A vector of three numbers takes the room of four")]);
    assert_eq!(Told::of("", source).report.run.findings[0].line.number, 5);
}

const FILL: &str = "kernel void fill(global float *m, int rows, int cols) {
    int r = get_global_id(1), c = get_global_id(0);
    if (r <= rows && c <= cols)
        m[r * cols + c] = 1;
}";

#[test]
fn awkward_cases_show_what_a_round_guess_hides() {
    assert_told(&[
        (FILL, Bug, "The test on line 3 lets one too many through."),
        (
            "kernel void k(global float *m, int width, int height) { int x = get_global_id(0), y = get_global_id(1);
                if (x < width && y < height) m[y * height + x] = 1; }",
            Bug,
            "One side may stand where the other belongs",
        ),
        (
            "kernel void k(global int *out) { if (get_local_id(0) < 16) barrier(1); out[get_global_id(0)] = 1; }",
            Bug,
            "[barrier-divergence]",
        ),
        (
            "kernel void k(global const float *in, global float *out, int count) { local float t[64]; int l = get_local_id(0);
                float s = 0;
                for (int at = 0; at < count; at += 64) { t[l] = in[at + l]; barrier(1); for (int j = 0; j < 64; j++) s += t[j]; }
                out[get_global_id(0)] = s; }",
            Bug,
            "[race]",
        ),
        (
            "kernel void k(global int *v, int n) { local int base; int me = get_local_id(0);
                if (me + 1 == n) base = v[me]; v[me] += base; }",
            Bug,
            "[race]",
        ),
        (
            "__global__ void k(float *out) { int i = threadIdx.x; out[i] = 1; }
             int main() { float *out; cudaMalloc(&out, 4096); k<<<4, 256>>>(out); }",
            Bug,
            "Three quarters of “out” is never written",
        ),
        (
            "__global__ void k(float *out, int n) { int i = blockIdx.x * gridDim.x + threadIdx.x; if (i < n) out[i] = 1; }",
            Bug,
            "of its 1,024",
        ),
        (
            "@group(0) @binding(0) var<storage, read_write> v: array<u32>;
             @compute @workgroup_size(64) fn k(@builtin(global_invocation_id) global: vec3u, @builtin(local_invocation_id) local: vec3u) {
                v[global.x * 64u + local.x] = 1u; }",
            Condition,
            "global ID",
        ),
    ]);
}

#[test]
fn one_press_runs_the_case_that_shows_a_bug() {
    let told = Told::of("", FILL);
    assert!(told.report.run.findings.is_empty() && told.diagnosis.figure.is_some());
    assert!(told.diagnosis.headline.starts_with("Fine at 64 × 64, but out of bounds at"), "{}", told.words());
    let shown = told.after_offer();
    assert_eq!(shown.report.run.findings[0], told.diagnosis.concerns[0].findings[0].finding);
    assert_eq!(shown.diagnosis.standing(), Bug, "{}", shown.words());
}

#[test]
fn a_kernel_that_is_right_for_some_sizes_gets_its_condition() {
    assert_told(&[
        (&format!("__global__ void k(float *a, int n) {{ {ID} a[i] = 1; }}"), Condition, "“n” is a multiple of 256"),
        ("kernel void k(global int *a) { a[get_global_id(0)] = 1; }", Condition, "the global size is exactly"),
        (
            "kernel void k(global int *a, int n) { local int t[64]; int l = get_local_id(0), i = get_global_id(0);
                t[l] = i < n ? a[i] : 0; barrier(1); if (i < n) a[i] = t[63 - l]; }",
            Condition,
            "Needs groups of 64",
        ),
        (
            "__global__ void k(float *m, int width, int height) { int r = blockIdx.y * 16 + threadIdx.x / 16;
                int x = blockIdx.x * 16 + threadIdx.x % 16; if (r < height && x < width) m[r * width + x] = 1; }",
            Condition,
            "Needs blocks of at most 256 × 1",
        ),
        (
            "__global__ void k(int *a, int n) { int i = blockIdx.x; if (i < n) a[i] += 1; }",
            Condition,
            "Needs blocks of 1.",
        ),
        // Its one test is about a neighbour, and so claims nothing of the padding.
        (
            "kernel void k(global int *a, global int *b, int n) { int i = get_global_id(0); b[i] = i + 1 < n ? a[i + 1] : 0; }",
            Condition,
            "multiple",
        ),
    ]);
}

#[test]
fn a_guess_that_may_be_the_cause_is_asked_for() {
    let rows = "kernel void k(global const int *start, global int *len, int rows) { int r = get_global_id(0);
        if (r < rows) len[r] = start[r + 1] - start[r]; }";
    let tiles = "template <int BM, int BK, int TM> __global__ void k(const float *a, float *c) { __shared__ float t[BM * BK / TM / 4];
        t[threadIdx.x * TM] = a[threadIdx.x]; __syncthreads(); c[blockIdx.x * BM + threadIdx.x] = t[threadIdx.x]; }";
    let matrix = "struct M { int stride; float *elements; };
        __global__ void k(M m) { m.elements[(blockIdx.y * 16 + threadIdx.y) * m.stride + blockIdx.x * 16 + threadIdx.x] = threadIdx.y; }";
    assert_told(&[
        (rows, Question, "Does “start” have “rows” + 1 elements?"),
        (tiles, Question, "What are “BM”, “BK” and “TM”?"),
        (matrix, Question, "What is “m.stride”?"),
    ]);
    assert_ne!(Told::of("", rows).after_offer().diagnosis.standing(), Question);
}

#[test]
fn a_template_that_cannot_be_guessed_leaves_the_other_kernel_to_run() {
    let source = format!(
        "template <class F> __global__ void each(float *p, F f) {{ {ID} p[i] = f(p[i]); }}
         __global__ void plain(float *p, int n) {{ {ID} if (i < n) p[i] += 1; }}"
    );
    let told = Told::of("", &source);
    assert_eq!((told.report.kernel.as_deref(), told.diagnosis.standing()), (Some("plain"), Clean), "{}", told.words());
    assert!(told.words().contains("What is F?"), "{}", told.words());
}

#[test]
fn a_right_kernel_is_clean_and_does_its_work() {
    for (source, launch) in [
        ("kernel void k(global int *y, int first, int n) { int i = get_global_id(0); if (i >= first && i < n) y[i] = -1; }", "NULL"),
        (
            "kernel void k(global const float *a, global const float *b, global float *c, int n) { int i = get_global_id(0);
                if (i < n) for (int j = 0; j < n; j++) { float s = 0; for (int k = 0; k < n; k++) s += a[i * n + k] * b[k * n + j]; c[i * n + j] = s; } }",
            "16",
        ),
        (
            "__global__ void k(float *m, int ds) { int y = blockIdx.y * blockDim.y + threadIdx.y, x = blockIdx.x * blockDim.x + threadIdx.x;
                if (y < ds && x < ds) m[y * ds + x] = 1; }
             void launch(float *m, int n) { k<<<dim3((n + 31) / 32, (n + 7) / 8), dim3(32, 8)>>>(m, n); }",
            "32x8",
        ),
    ] {
        let told = Told::of("", source);
        let outcome = (told.diagnosis.standing(), told.has_changed_a_buffer(), told.experiment.get(Key::Local));
        assert_eq!(outcome, (Clean, true, launch), "{source}\n{}", told.words());
        assert!(told.diagnosis.tried.len() > 1 && told.diagnosis.guesses.starts_with("Guessed: "), "{}", told.words());
    }
}

#[test]
fn the_races_of_a_warps_reduction_are_one_bug_with_its_remedy() {
    let steps = String::from_iter([32, 16, 8, 4, 2, 1].map(|step| format!("s[t] += s[t + {step}];\n")));
    let source = format!(
        "__global__ void k(const int *in, int *out) {{ __shared__ volatile int s[64]; int t = threadIdx.x;
            s[t] = in[blockIdx.x * 64 + t]; __syncthreads(); if (t < 32) {{\n{steps}}} if (t == 0) out[blockIdx.x] = s[0]; }}"
    );
    let told = Told::of("", &source);
    assert_eq!(told.diagnosis.concerns.len(), 1, "{}", told.words());
    assert!(told.diagnosis.concerns[0].findings[0].message.contains("__syncwarp"), "{}", told.words());
}

#[test]
fn numba_is_named() {
    let source = "from numba import cuda\n#add two arrays\n@cuda.jit\ndef add(a, b):\n    a[cuda.grid(1)] += b\n";
    let told = Told::of("", source);
    assert_eq!(told.report.verdict.status, Status::Unsupported);
    assert!(told.words().contains("Numba"), "{}", told.words());
    assert!(read_pasted(source).unwrap_err().contains("Numba"));
}

#[test]
fn a_whole_host_file_runs_its_kernel_with_its_own_arguments() {
    let opencl = r#"#include <CL/cl.h>
const char *source = "__kernel void scale(__global float *v, float by) {\n"
    "  v[get_global_id(0)] *= by;\n"
    "}\n";
int main() {
    float data[4] = {1, 2, 3, 4}, by = 3;
    size_t global = 4;
    cl_kernel kernel = clCreateKernel(program, "scale", NULL);
    cl_mem v = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(data), data, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &v);
    clSetKernelArg(kernel, 1, sizeof(float), &by);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL);
}"#;
    let bindings = r#"#include <CL/opencl.hpp>
std::string source = R"(__kernel void scale(__global float *v, float by) { v[get_global_id(0)] *= by; })";
int main() {
    std::vector<float> data = {1, 2, 3, 4};
    cl::Buffer v(context, CL_MEM_COPY_HOST_PTR, sizeof(float) * data.size(), data.data());
    cl::Kernel kernel(program, "scale");
    kernel.setArg(0, v);
    kernel.setArg(1, 3.0f);
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(4));
}"#;
    let webgpu = "const module = device.createShaderModule({ code: `
  @group(0) @binding(0) var<storage, read_write> v: array<f32>;
  @compute @workgroup_size(1) fn scale(@builtin(global_invocation_id) id: vec3u) { v[id.x] *= 3.0; }` });
const data = new Float32Array([1, 2, 3, 4]);
const v = device.createBuffer({ size: data.byteLength, usage: GPUBufferUsage.STORAGE });
device.queue.writeBuffer(v, 0, data);
const group = device.createBindGroup({ layout, entries: [{ binding: 0, resource: { buffer: v } }] });
pass.setBindGroup(0, group);
pass.dispatchWorkgroups(data.length);";
    for source in [opencl, bindings, webgpu] {
        let told = Told::of("", source);
        assert!(told.report.has_run() && told.diagnosis.standing() == Clean, "{source}\n{}", told.words());
        let tripled = Vec::from_iter([3.0_f32, 6.0, 9.0, 12.0].into_iter().flat_map(f32::to_le_bytes));
        assert_eq!(told.report.contents()[0].after.to_vec(), tripled, "{source}");
    }
}

#[test]
fn the_launches_of_a_file_are_offered_as_a_sequence() {
    let source = format!(
        "__global__ void fill(int *v) {{ {ID} v[i] = i; }}
         __global__ void twice(int *v) {{ {ID} v[i] *= 2; }}
         int main() {{ int *v; cudaMalloc(&v, 16); fill<<<1, 4>>>(v); twice<<<2, 2>>>(v); }}"
    );
    let told = Told::of("", &source);
    let mut experiment = told.experiment.clone();
    experiment.apply(told.report.notes.iter().find_map(|note| note.fix.as_ref()).unwrap());
    let doubled = Vec::from_iter([0, 2, 4, 6].into_iter().flat_map(i32::to_le_bytes));
    assert_eq!(Told::of_experiment(experiment).report.contents()[0].after.to_vec(), doubled);
}

#[test]
fn a_bound_that_is_no_count_may_be_inclusive_and_a_kernel_for_one_block_is_not_blamed_for_more() {
    assert_told(&[
        (
            &format!("__global__ void k(int *prime, int limit) {{ {ID} if (i <= limit) prime[i] = i >= 2; }}"),
            Condition,
            "room for one more",
        ),
        (&format!("__global__ void k(int *a, int count) {{ {ID} if (i <= count) a[i] = 1; }}"), Bug, "one too many"),
        ("__global__ void k(float *a, const float *b) { a[threadIdx.x] += b[threadIdx.x]; }", Condition, "one block"),
    ]);
    assert_told(&[
        (
            "__global__ void k(float *y, int m) { int row = blockIdx.x * blockDim.y + threadIdx.y; if (row < m && threadIdx.x == 0) y[row] = row; }",
            Condition,
            "one block along y",
        ),
        (
            "__global__ void k(float *b, int nx, int ny) { int x = threadIdx.x + blockDim.x * blockIdx.x * 4, y = threadIdx.y + blockDim.y * blockIdx.y;
                if (x < nx && y < ny) for (int j = 0; j < 4; j++) b[(x + j * blockDim.x) * ny + y] = 1; }",
            Condition,
            "multiple of",
        ),
    ]);
    let window = "kernel void k(global const float *filter, global float *out, int size) {
        for (int k = -size / 2; k <= size / 2; k++) out[get_global_id(0)] += filter[k + size / 2]; }";
    assert_ne!(Told::of("", window).diagnosis.standing(), Bug);
    let clearing = format!("__global__ void k(int *a) {{ {ID} a[i] = 0; }}");
    assert!(Told::of("", &clearing).has_changed_a_buffer());
}

#[test]
fn what_host_code_changes_is_not_taken_as_it_was_before() {
    let with_host = |body: &str, host: &str| {
        format!("__global__ void k(int *a, int *b, size_t n) {{ {ID} {body} }}\nint main() {{ int *a, *b; {host} }}")
    };
    let fill = "if (i < n) a[i] = 1;";
    assert_told(&[
        (
            &with_host("b[i] = a[i - 1];", "cudaMalloc(&a, 4100); cudaMalloc(&b, 4096); k<<<4, 256>>>(&a[1], b, 0);"),
            Question,
            "What lies before",
        ),
        (
            &with_host(fill, "cudaMalloc(&a, 40); cudaMalloc(&b, 4000); std::swap(a, b); k<<<4, 256>>>(a, b, 1000);"),
            Clean,
            "",
        ),
        (&with_host(fill, "CHECK(cudaMalloc(&a, 40)); k<<<4, 256>>>(a, b, 1000);"), Bug, "40 bytes"),
        (
            &with_host(
                "b[i] = 9 / a[i];",
                "int h[2] = {0, 1}; for (int &x : h) x += 1; cudaMalloc(&a, 8); cudaMemcpy(a, h, 8, cudaMemcpyHostToDevice); k<<<1, 2>>>(a, b, 2);",
            ),
            Question,
            "What does “a” hold?",
        ),
        (
            &with_host(
                "((int *)((char *)a + i * n))[99] = 1;",
                "size_t pitch = 0; cudaMallocPitch(&a, &pitch, 400, 50); k<<<1, 50>>>(a, b, pitch);",
            ),
            Clean,
            "",
        ),
    ]);
}
