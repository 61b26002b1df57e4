//! Kernels that a real compiler, card or browser refuses for their memory. CUDA's limits and codes were read on an H200.

use crate::common::{kernel, simulate};

/// The code and the message of the refusal, or nothing if it ran.
fn refusal(link: &str, source: &str) -> String {
    let report = simulate(link, source);
    report
        .verdict
        .problems
        .first()
        .map(|problem| format!("{}: {}", problem.code.name(), problem.message))
        .unwrap_or_default()
}

fn assert_refused(link: &str, source: &str, code: &str, words: &str) {
    let refusal = refusal(link, source);
    assert!(refusal.starts_with(code) && refusal.contains(words), "{link}: {refusal}");
}

#[test]
fn static_and_dynamic_shared_memory_share_one_limit() {
    let source = "__global__ void k(int *out) {
        extern __shared__ int dynamic[]; __shared__ int fixed[256];
        fixed[0] = dynamic[0] = 1; *out = fixed[0];
    }";
    let link = |bytes: u32| format!("groups=1&local=1&sharedBytes={bytes}");
    assert_eq!(refusal(&link(48_128), source), "");
    assert_refused(
        &link(48_129),
        source,
        "cudaErrorInvalidValue",
        "49,153 bytes of shared memory, and the limit is 49,152",
    );
    let asking = format!(
        "{source}\nvoid ask() {{ cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 231424); }}"
    );
    assert_eq!(refusal(&link(231_424), &asking), "");
    assert_refused(&link(231_425), &asking, "cudaErrorInvalidValue", "the limit is 232,448 on an H100");
    assert_refused(&link(4), &asking.replace("[256]", "[16384]"), "cudaErrorInvalidValue", "the limit is 49,152");
}

#[test]
fn launch_bounds_limit_a_block() {
    for head in [
        "__global__ void __launch_bounds__(256) k",
        "__launch_bounds__(16 * 16, 2) __global__ void k",
        "template <int N = 256> __global__ __launch_bounds__(N) void k",
    ] {
        let source = format!("{head}(int *out) {{ out[threadIdx.y * 16 + threadIdx.x] = 1; }}");
        assert_eq!(refusal("language=cuda&groups=1&local=16x16", &source), "");
        assert_refused("language=cuda&groups=1&local=512", &source, "cudaErrorInvalidValue", "allows 256 threads");
        assert_refused("language=cuda&groups=1&local=16x17", &source, "cudaErrorInvalidValue", "has 272");
    }
}

#[test]
fn a_named_card_limits_local_memory() {
    let source = |ints: u32| kernel(&format!("__local int s[{ints}]; s[i] = 1; out[i] = s[i];"));
    assert_eq!(refusal("global=1&device=h100", &source(12_288)), "");
    assert_refused("global=1&device=h100", &source(1 << 20), "CL_OUT_OF_RESOURCES", "49,152 on an H100");
    let given = "__kernel void k(__local int *s) { s[0] = 1; }";
    assert_refused(
        r#"global=1&device=gtx-1650-ti&args=[{"localBytes":65536}]"#,
        given,
        "CL_OUT_OF_RESOURCES",
        "65,536 bytes",
    );
}

#[test]
fn webgpu_limits_workgroup_memory() {
    let source = |floats: u32| {
        format!(
            "@group(0) @binding(0) var<storage, read_write> out: array<f32>;
            var<workgroup> tile: array<f32, {floats}>;
            @compute @workgroup_size(1) fn main() {{ out[0] = tile[0]; }}"
        )
    };
    assert_eq!(refusal("groups=1&device=webgpu-default", &source(4096)), "");
    assert_refused("groups=1&device=webgpu-default", &source(8000), "GPUValidationError", "32,000 bytes");
    assert_refused("groups=1", &source(8000), "GPUValidationError", "the limit is 16,384");
    assert_eq!(refusal("groups=1&device=h100", &source(8000)), "");
}

#[test]
fn private_memory_has_a_limit() {
    let body = |ints: u32| format!("int a[{ints}] = {{0}}; *out = a[1];");
    assert_eq!(refusal("global=1", &kernel(&body(131_072))), "");
    assert_refused(
        "global=1024",
        &kernel(&body(16_000_000)),
        "TOO_LARGE",
        "64,000,000 bytes, and the limit is 524,288",
    );
    let cuda = format!("__device__ void f(int *out) {{ {} }} __global__ void k(int *out) {{ f(out); }}", body(131_100));
    assert_refused("groups=1&local=1", &cuda, "cudaErrorInvalidValue", "the limit is 524,288");
}
