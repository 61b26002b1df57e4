//! What WGSL lacks runs on the GPU all the same, and gives what the simulator gives.

use std::rc::Rc;

use ndrange_engine::{Budgets, Environment};
use ndrange_experiment::Key;
use ndrange_gpu::Gpu;
use ndrange_gpu_work::{AdapterLimits, GpuProgram, GpuRun};
use ndrange_protocol::Report;

use crate::common::cuda::{in_harness, part};
use crate::common::{engine, ints, kernel, refusal, request, simulate};
use crate::kernels::{OnGpu, run_on};
use crate::support::gpu;

/// Gives the GPU's report, once it is seen to agree with a simulation that found nothing.
fn alike_on_both(link: &str, source: &str) -> Report {
    let simulated = simulate(&format!("{link}&engine=auto"), source);
    assert_eq!((refusal(&simulated), &simulated.run.findings[..]), (None, &[][..]), "{source}");
    let on_gpu = run_on(&gpu(), &format!("{link}&check=never"), source);
    assert_eq!((refusal(&on_gpu), &on_gpu.not_on_gpu), (None, &None), "{source}");
    assert_eq!(on_gpu.run.printed, simulated.run.printed, "{source}");
    assert!(on_gpu.run.buffers == simulated.run.buffers && on_gpu.run.findings.is_empty(), "{source}");
    on_gpu
}

fn cuda(body: &str) -> Report {
    alike_on_both(part("launch"), &in_harness(body))
}

#[test]
fn a_literal_with_no_suffix_is_a_double_on_both_engines() {
    let report = cuda(
        "int v = 9 + n / 999, many = 16777217 + n / 999; out[i] = t == 0 ? (int)(v * 10 * 0.7) : t == 1 ? ceil(many / 256.0) \
         : fmod((2000000000 + t) * 16807.0, 2147483647.0);",
    );
    let seeds = (2..6).map(|seed| ((2_000_000_000_u64 + seed) * 16807 % 2_147_483_647) as i32);
    assert_eq!(ints(&report, 2)[..6], Vec::from_iter([62, 65537].into_iter().chain(seeds)));

    let grey = kernel("out[i] = (int)(0.299 * i + 0.587 * i + 0.114 * i);");
    let in_doubles = (0..256).map(f64::from).map(|v| 0.114_f64.mul_add(v, 0.299_f64.mul_add(v, 0.587 * v)) as i32);
    assert_eq!(ints(&alike_on_both("global=256", &grey), 0), Vec::from_iter(in_doubles));
    let apart = (0..256).map(f64::from).map(|v| (0.299 * v + 0.587 * v + 0.114 * v) as i32);
    let unfused = format!("#pragma OPENCL FP_CONTRACT OFF\n{grey}");
    assert_eq!(ints(&alike_on_both("global=256", &unfused), 0), Vec::from_iter(apart));
    let in_floats = simulate("global=256&options=-cl-single-precision-constant", &grey);
    assert_ne!(in_floats.run.buffers, simulate("global=256", &grey).run.buffers);
}

#[test]
fn a_needless_double_is_offered_a_suffix() {
    let offer = |source: &str| {
        let notes = simulate(part("launch"), source).notes;
        let note = notes.into_iter().find(|note| note.code() == "NEEDLESS_DOUBLE")?;
        Some((note.line?.number, note.fix.map(|fix| fix.changes)))
    };
    let with_suffix = |suffix| {
        in_harness(&format!(
            "#define STEP 1e-2{suffix}\n--\nout[i] = 1.5;\nr[i] = f[i] * 0.1{suffix} + STEP + 2.f + 0x1e;"
        ))
    };
    assert_eq!(offer(&with_suffix("")), Some((5, Some(vec![(Key::Source, with_suffix("f"))]))));
    let of_two_lines = |suffix| in_harness(&format!("r[i] = f[i] * 0.3{suffix}\n + f[i] * 1e30{suffix};"));
    assert_eq!(offer(&of_two_lines("")).unwrap().1, Some(vec![(Key::Source, of_two_lines("f"))]));
    for body in ["r[i] = fmax(pow(f[i], 2) - 1.0, 0.0);", "r[i] = 2.0 * M_PI * f[i];", "r[i] = pow(f[i], 2);"] {
        assert_eq!(offer(&in_harness(body)).unwrap().1, None, "{body}");
    }
    for body in [
        "out[i] = fmod(i * 16807.0, 2147483647.0);",
        "r[i] = f[i] * 1e-50 * 1e48;",
        "r[i] = 0.1;",
        "r[i] = f[i] * 0.1f;",
        "double x = f[i]; r[i] = x * 0.1;",
        "r[i] = (double)f[i] * 0.1;",
    ] {
        assert_eq!(offer(&in_harness(body)), None, "{body}");
    }
}

#[test]
fn a_64_bit_index_that_is_proved_small_is_a_plain_word() {
    let small = cuda("size_t j = (size_t)blockIdx.x * blockDim.x + threadIdx.x; if (j < (size_t)n) out[j] = j % 7;");
    assert!(!small.wgsl.unwrap().text.contains("long_"));
    cuda("for (size_t j = i; j < 4 * (size_t)n; j += 128) out[i] += a[j % 128] * (j << 33 >> 31);");
    for body in ["out[(1UL << 32) + i] = 7;", "int *p = out + 1; if (i == 0) p[threadIdx.x - 1] = 7;"] {
        let report = run_on(&gpu(), &format!("{}&check=never&engine=gpu", part("launch")), &in_harness(body));
        assert_eq!((report.run.findings[0].fault.kind(), ints(&report, 2)[0]), ("out-of-bounds", 0), "{body}");
    }
}

#[test]
fn wide_numbers_go_through_calls_structs_vectors_switches_and_atomics() {
    cuda(
        "struct P { char c; double d; long l; };\n__device__ P twice(P p, double &old) { old = p.d; p.d *= 2.5; p.l <<= 33; return p; }\n--\n\
          double old; P p = twice(P{1, f[i] / 3.0, a[i]}, old); out[i] = p.l >> 30; r[i] = p.d - old;",
    );
    cuda(
        "long key = (long)(t % 3) << 32; switch (key) { case 0: out[i] = 1; break; case 1L << 32: out[i] = 2; break; default: out[i] = 3; }",
    );
    cuda("atomicAdd((unsigned long long *)out, 0xfffffff0ull + i);");
    let vectors = "double2 turned(double2 v, long2 by) { return v.yx * convert_double2(by); }
        kernel void k(global double4 *out, double2 given) { int i = get_global_id(0);
        double4 v = (double4)(given / 3, turned(given + i, (long2)(i, -7))); v.xz = v.zx; out[i] = v > 1.0 ? sqrt(v) : -v; }";
    alike_on_both(r#"global=8&args=[null,{"value":[0.1,7]}]"#, vectors);
}

#[test]
fn what_is_undefined_has_the_same_value_on_both_engines() {
    let source = in_harness(
        "int lane = t % 32; float big = 3e9f * (a[i] - 50); out[i] = (int)big ^ (unsigned char)(f[i] * 900) ^ (1u << lane + 1) ^ (-9 >> lane + 9) ^ (5L << lane + 40);",
    );
    let on_gpu = run_on(&gpu(), &format!("{}&engine=gpu", part("launch")), &source);
    assert_eq!((on_gpu.disagreement, on_gpu.run.findings[0].fault.kind()), (None, "conversion-overflow"));
    let divided = run_on(
        &gpu(),
        &format!("{}&engine=gpu&check=never", part("launch")),
        &in_harness("out[i] = (1L << 40) / (t * (1L << 33));"),
    );
    assert_eq!((divided.run.findings[0].fault.kind(), divided.run.findings[0].count), ("division-by-zero", 2));
}

#[test]
fn printf_prints_in_the_simulators_order() {
    let printed = cuda(
        r#"for (int k = 0; k < t % 3; k++) printf("%d:%*d|%-*.*f|%s|%lld|%g|%c\n", i, 4, 7, 8, 2, f[i], k ? "one" : "two", -1LL << 40, 0.1 * i, 'x');
        __syncthreads(); if (t < 2 || t == 40) printf("after %d\n", i); __syncwarp(); if (t == 0) printf("last\n");"#,
    )
    .run
    .printed;
    assert!(
        printed.starts_with("1:   7|0.") && printed.ends_with("after 64\nafter 65\nlast\nafter 104\n"),
        "{printed}"
    );
    let vector = kernel(r#"printf("%v2hld %d\n", (int2)(i, -1), (int)get_global_id(1));"#);
    alike_on_both("global=10x7&local=4x3&offset=5x6&fit=split", &vector);
}

#[test]
fn threads_that_return_or_branch_still_come_to_barriers() {
    for body in [
        "__shared__ int s[64]; if (t % 13 == 5) return; s[t] = a[i]; __syncthreads(); out[i] = t % 13 == 4 ? 0 : s[(t + 1) % 64];",
        "__shared__ int s[64]; s[t] = a[i]; for (int d = 32; d > 0; d /= 2) { __syncthreads(); if (t >= d) return; s[t] += s[t + d]; } out[i] = s[0];",
        "for (int k = 0; k < 9; k++) { for (int j = 0; j < k; j++) { switch (j + t) { case 9: return; case 11: continue; } out[i]++; } __syncthreads(); }",
        "__shared__ int flag; if (t == 0) flag = blockIdx.x; __syncthreads(); int mine = flag; if (mine) { out[i] = 1; __syncthreads(); } else { __syncthreads(); out[i] = 2; }",
        "int k = t / 64; do { if (k == 1) continue; if (k == 4) break; __syncthreads(); out[i] += k; } while (++k < 9); out[i] *= 2;",
        "__device__ int step(int *p, int x) { if (x > 999) return -1; *p += x; __syncthreads(); return *p; }\n--\nif (t > 9) return; r[i] = step(out + i, a[i]) + step(out + i, 1);",
    ] {
        cuda(body);
    }
}

#[test]
fn shuffles_and_votes_work_under_branches_and_in_a_short_warp() {
    const SUM: &str = "__device__ double sum(double v) { for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(~0u, v, d); return v; }\n--\n";
    cuda(&format!(
        "{SUM} __shared__ double s[2]; double v = sum(f[i]); if (t % 32 == 0) s[t / 32] = v; __syncthreads(); \
         if (t < 32) {{ v = sum(t < 2 ? s[t] : 0); if (t == 0) r[blockIdx.x] = v; }}"
    ));
    cuda(
        "unsigned mask = __ballot_sync(~0u, a[i] % 3); if (a[i] % 3) out[i] = __match_any_sync(mask, (long)a[i] % 5 << 32) ^ __activemask();",
    );
    cuda(
        "for (int k = 0; k <= t / 32; k++) out[i] += __shfl_xor_sync(~0u, a[i], 9, 8) + __shfl_up_sync(~0u, i, 3, 16) + __shfl_sync(~0u, i, 37, 4);",
    );
    let source = "__global__ void k(int *out) { int t = threadIdx.x + 5 * threadIdx.y; out[t] = __ballot_sync(~0u, t % 3) + __shfl_sync(~0u, t, 2); }";
    alike_on_both(r#"groups=1x1&local=5x8&args=[{"length":40}]"#, source);
}

#[test]
fn a_block_beyond_the_adapter_is_split_if_its_threads_share_nothing() {
    let ids = "int t = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z), b = blockIdx.x + gridDim.x * blockIdx.y;";
    let source = |rest| {
        format!(
            "__global__ void k(int *out) {{ {ids} out[b * 1024 + t] = t + 9999 * b + threadIdx.y * gridDim.y; {rest} }}"
        )
    };
    for local in ["1024x1x1", "1021x1x1", "32x32x1", "10x10x10"] {
        alike_on_both(
            &format!(r#"engine=gpu&groups=3x2x1&local={local}&args=[{{"length":6144}}]"#),
            &source(r#"if (t % 300 == 0) printf("%d ", t);"#),
        );
    }
    for shares in ["__syncthreads();", "__shared__ int s; if (t == 0) s = 1;"] {
        let report = run_on(&gpu(), "groups=1&local=512", &source(shares));
        assert!(report.has_run() && report.not_on_gpu.is_some(), "{shares}");
    }
}

/// Native wgpu has subgroups without being told to, and rejects the lines that tell a browser.
struct WithoutDirectives(Rc<Gpu>);

impl Environment for WithoutDirectives {
    async fn run_on_gpu(&self, mut program: GpuProgram) -> GpuRun {
        let (_, rest) = program.pieces[0].wgsl.split_once("subgroup_uniformity);").unwrap();
        program.pieces[0].wgsl = rest.into();
        OnGpu(&self.0).run_on_gpu(program).await
    }
}

#[test]
fn an_adapter_with_warps_gets_subgroups_and_is_not_trusted_if_they_are_others() {
    let source = in_harness("if (t < 32) out[i] = __shfl_xor_sync(~0u, 1L * i, 17) + __ballot_sync(~0u, t == 2);");
    let adapter = AdapterLimits { has_warps: true, ..AdapterLimits::webgpu_default() };
    let request = request(part("launch"), &source, Some(adapter));
    let report = pollster::block_on(engine(Budgets::default()).run(&request, &WithoutDirectives(gpu())));
    let wgsl = &report.wgsl.as_ref().unwrap().text;
    assert!(
        wgsl.contains("subgroupShuffle(") && wgsl.contains("subgroupBallot(") && !wgsl.contains("Barrier"),
        "{wgsl}"
    );
    // llvmpipe's subgroups have at most 16 lanes.
    assert!(report.not_on_gpu.as_ref().unwrap().message.contains("subgroups do not hold"), "{:?}", report.not_on_gpu);
    assert_eq!(ints(&report, 2)[..2], [21, 20]);
}

#[test]
fn lanes_that_meet_from_two_places_are_left_to_the_simulator() {
    let sum = "__device__ int sum(int v) { for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d); return v; }";
    for (body, reason) in [
        (format!("{sum}\n--\nif (t < 4) {{ out[i] = sum(0); return; }} out[i] = sum(1);"), "from two places"),
        (
            "if (t & 1) out[i] = __ballot_sync(~0u, 1); if (~t & 1) out[i] = __ballot_sync(~0u, 0);".into(),
            "from two places",
        ),
        ("for (int k = 0; k < 2; k++) if (k == t % 2) out[i] = __shfl_xor_sync(~0u, t, 1);".into(), "from two places"),
        (
            "if (t & 1) { __syncwarp(); out[i] = out[i - 1]; return; } out[i] = t; __syncwarp();".into(),
            "from two places",
        ),
        (
            r#"if (t < 3) out[i] = __shfl_sync(7, t, 1); __syncwarp(); if (t < 6) printf("%d", t);"#.into(),
            "print in order",
        ),
    ] {
        let report = run_on(&gpu(), part("launch"), &in_harness(&body));
        assert!(report.not_on_gpu.is_some_and(|problem| problem.message.contains(reason)), "{body}");
        assert_eq!(report.run.findings, [], "{body}");
    }
    cuda("if (t % 32 < 16) out[i] = __shfl_xor_sync(0xffff, t, 3); else out[i] = __shfl_xor_sync(0xffff0000, t, 1);");
    cuda("if (t >= 40) return; if (t < 4) out[i] = 9; out[i] += __ballot_sync(~0u, t & 1);");
}

#[test]
fn a_far_index_in_a_large_launch_is_named_as_the_kernel_has_it() {
    let source = "__global__ void k(int *out) { int *p = out + 4; if (blockIdx.x == 777) p[threadIdx.x - 1] = 5; }";
    let report = run_on(&gpu(), r#"groups=2000&local=64&engine=gpu&args=[{"length":128}]"#, source);
    assert_eq!(report.run.findings[0].fault.element(), Some(("out", (1 << 32) + 3)));
}

#[test]
fn opencls_native_functions_take_any_number_as_a_float() {
    let source = "kernel void k(global int *out) { int i = get_global_id(0); float x = i, c;
        out[i] = native_sqrt(i * i) + 0.5f + native_divide(8, 4.0) + max(native_sin(x * 0.0), 0.0f)
            + max(sincos(0.0 * x, &c), 0.0f) + (int)(half_recip(1) * 16777217.0 - 16777217.0); }";
    assert_eq!(ints(&run_on(&gpu(), "global=4&engine=gpu", source), 0), [2, 3, 4, 5]);
}
