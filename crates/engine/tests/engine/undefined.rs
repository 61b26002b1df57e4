//! What a language leaves undefined gets a finding or a warning, and what it defines gets none.

use ndrange_findings::Fault;
use ndrange_protocol::Report;

use crate::common::cuda::{in_harness, part};
use crate::common::{ints, simulate};

/// Runs a body in two blocks of 64 threads.
fn cuda(body: &str) -> Report {
    let report = simulate(part("launch"), &in_harness(body));
    assert!(report.has_run(), "{body}: {:?}", report.verdict.problems);
    report
}

fn opencl(body: &str) -> Report {
    let source = format!("kernel void k(global int *a, global int *out) {{ int i = get_global_id(0); {body} }}");
    let report = simulate(r#"global=16&local=8&args=[{"length":64,"fill":"index"},{"length":64}]"#, &source);
    assert!(report.has_run(), "{body}: {:?}", report.verdict.problems);
    report
}

fn kinds(report: &Report) -> Vec<&'static str> {
    report.run.findings.iter().map(|finding| finding.fault.kind()).collect()
}

fn warnings(report: &Report) -> Vec<String> {
    report.notes.iter().filter(|note| note.code() == "WARNING").map(|note| report.explain_note(note)).collect()
}

#[test]
fn only_a_thread_that_has_returned_is_excused_from_a_barrier() {
    const TILE: &str = "__shared__ int s[64]; s[t] = t; __syncthreads();";
    for body in [
        "for (int d = 32; d > 0; d /= 2) if (t < d) { s[t] += s[t + d]; __syncthreads(); } if (t == 0) out[i] = s[0];",
        "if (t < 32) { s[t] += s[t + 32]; __syncthreads(); }",
        "if (t < 32) __syncthreads(); if (t >= 32) return; out[i] = 1;",
        "for (int k = 0; k < t; k++) __syncthreads();",
        "switch (t / 32) { case 0: __syncthreads(); }",
    ] {
        assert_eq!(kinds(&cuda(&format!("{TILE} {body}"))), ["barrier-divergence"], "{body}");
    }
    let in_a_function = "__device__ void wait(int t) { if (t > 9) return; __syncthreads(); }\n--\nwait(t);";
    assert_eq!(kinds(&cuda(in_a_function)), ["barrier-divergence"]);
    for body in [
        "if (t > 9) return; __syncthreads(); out[i] = s[t];",
        "for (int d = 32; d > 0; d /= 2) { if (t >= d) return; s[t] += s[t + d]; __syncthreads(); }",
        "for (int k = 0; k < 6; k++) { if (k % 2) __syncthreads(); if (t > 60 - k) return; }",
        "if (n < 0) __syncthreads(); if (t > 9) return; __syncthreads();",
    ] {
        assert_eq!(kinds(&cuda(&format!("{TILE} {body}"))), [""; 0], "{body}");
    }
}

#[test]
fn a_mask_that_names_lanes_which_go_past_gets_a_warning() {
    let report = cuda("int v = t; if (t < 16) v = __shfl_xor_sync(~0u, v, 1); out[i] = v;");
    assert_eq!(kinds(&report), [""; 0]);
    assert!(warnings(&report)[0].starts_with("The mask names thread 16,"), "{:?}", report.notes);
    assert_eq!(ints(&report, 2)[14..18], [15, 14, 16, 17]);
    for body in [
        "int v = t; if (t < 16) v = __shfl_xor_sync(0xffffu, v, 1); out[i] = __shfl_sync(~0u, v, 3);",
        "if (t >= 16) return; out[i] = __shfl_xor_sync(~0u, t, 1); r[i] = 1;",
        "if (t < 16) out[i] = __shfl_xor_sync(~0u, t, 1);",
    ] {
        assert_eq!(warnings(&cuda(body)), [""; 0], "{body}");
    }
}

#[test]
fn a_stored_pointer_keeps_its_object() {
    for distance in [2048, 1 << 20, -2048] {
        let stray = format!("struct V {{ P int *p; }} v; v.p = (P int *)a + {distance}; *v.p = 7;");
        for report in [cuda(&stray.replace("P ", "")), opencl(&stray.replace('P', "global"))] {
            let Fault::OutOfBounds { buffer, index, .. } = &report.run.findings[0].fault else { panic!("{stray}") };
            assert_eq!((&**buffer, *index), ("a", distance));
        }
        let back = format!("struct V {{ int *p; }} v; v.p = out + {distance}; v.p[i - ({distance})] = 7;");
        assert_eq!(ints(&cuda(&back), 2)[..128], [7; 128]);
    }
}

#[test]
fn an_index_of_cuda_has_64_bits() {
    for (body, wanted) in [
        ("out[(1UL << 32) + i] = 7;", 1 << 32),
        ("int *p = out + 1; if (i < 9) p[threadIdx.x - 1] = 7;", 1 << 32),
        ("if (i == 0) out[-(1L << 40)] = 7;", -(1 << 40)),
    ] {
        let report = cuda(body);
        assert!(matches!(report.run.findings[0].fault, Fault::OutOfBounds { index, .. } if index == wanted), "{body}");
        assert_eq!(ints(&report, 2)[0], 0, "{body}");
    }
    assert_eq!(kinds(&cuda("int *p = out + 1; p[(size_t)i - 1] = 7;")), [""; 0]);
    assert_eq!(kinds(&opencl("global int *p = out + 1; p[get_global_id(0) - 1] = 7;")), [""; 0]);
}

#[test]
fn a_misaligned_access_is_a_finding_unless_its_struct_is_packed() {
    for report in [
        cuda("if (i == 0) *(float4 *)(r + 1) = make_float4(1, 2, 3, 4);"),
        cuda("__shared__ int s[8]; if (i == 0) *(double *)(s + 1) = 1;"),
        cuda("out[i] = *(int *)((char *)a + 2);"),
        opencl("if (i == 0) *(global int4 *)(out + 1) = 1;"),
    ] {
        assert_eq!(kinds(&report), ["misaligned"]);
    }
    for report in [
        cuda("if (i == 0) *(float4 *)(r + 4) = make_float4(1, 2, 3, 4);"),
        cuda("r[i] = ((float3 *)f)[1].y; float3 v = ((float3 *)f)[1]; out[i] = v.z;"),
        opencl("out[i] = vload4(0, a + 1).y;"),
        opencl("struct __attribute__((packed)) P { char c; int x; }; out[i] = ((global struct P *)a)[1].x;"),
    ] {
        assert_eq!(kinds(&report), [""; 0]);
    }
}

#[test]
fn a_float_that_its_integer_cannot_hold_is_a_finding_and_converts_as_on_a_card() {
    for (body, wanted) in [
        ("float x = 200; uchar c = x * 1.5f; out[i] = c;", 44),
        ("out[i] = (int)3e9f;", i32::MAX),
        ("float x = -1; out[i] = (uint)x;", 0),
    ] {
        let as_cuda = cuda(&body.replace("uchar", "unsigned char"));
        for (report, out) in [(as_cuda, 2), (opencl(body), 1)] {
            assert_eq!((kinds(&report), ints(&report, out)[0]), (vec!["conversion-overflow"], wanted), "{body}");
        }
    }
    let report = opencl("out[i] = (int)3e9f;");
    let message = report.run.findings[0].message(report.language.terms(), &report.headers, 1);
    assert!(message.starts_with("Item 0 converts 3000000000.0 to an int,"), "{message}");
    let defined = "float x = 255.9f, y = -0.9f, z = -2147483648.0f; out[i] = (uchar)x + (uint)y + (int)z + convert_uchar_sat(x * 9);";
    assert_eq!(kinds(&opencl(defined)), [""; 0]);
}

#[test]
fn a_shift_of_cuda_by_the_width_shifts_every_bit_out_and_gets_a_warning() {
    let report = cuda("int lane = t % 32; out[i] = (1u << (lane + 1)) - 1; r[i] = -8 >> (lane + 1);");
    assert_eq!(ints(&report, 2)[30..32], [i32::MAX, -1]);
    assert!(warnings(&report)[0].starts_with("Thread 31 shifts a number of 32 bits by 32,"), "{:?}", report.notes);
    assert_eq!(warnings(&cuda("out[i] = (1ull << (t % 32 + 1)) - 1;")), [""; 0]);
    assert_eq!(ints(&opencl("out[i] = 1u << (32 + i);"), 1)[..2], [1, 2]);
}

#[test]
fn an_atomic_on_a_threads_own_variable_is_a_finding() {
    assert_eq!(kinds(&cuda("int x = 0; atomicAdd(&x, 1); out[i] = x;")), ["invalid-atomic"]);
}

#[test]
fn comments_do_not_decide_whether_a_compare_and_swap_loop_is_a_race() {
    let body = "int old = *out, seen;\n// One.\n// Two.\ndo { seen = old; old = atomicCAS(out, seen, seen + 1); } while (old != seen);";
    let report = cuda(body);
    assert_eq!((kinds(&report), ints(&report, 2)[0]), (vec![], 128));
}

#[test]
fn what_fences_and_atomics_order_is_no_race_and_is_one_without_the_fence() {
    const LAST: &str = "__device__ unsigned done;\n--\n__shared__ bool last;";
    for body in [
        "if (i == 0) { r[0] = 5; FENCE; atomicExch(out, 1); } if (i == 64) { while (!atomicAdd(out, 0)); FENCE; r[1] = r[0]; }",
        "if (i == 1) { while (!atomicAdd(out, 0)); r[1] = r[0]; } else if (i == 2) { r[0] = 5; FENCE; atomicAdd(out, 1); }",
        "while (atomicCAS(out, 0, 1)); FENCE; r[0] += 1; FENCE; atomicExch(out, 0);",
        "if (i < 9) { while (atomicAdd(&out[i], 0) < (i > 0)); r[i + 1] = r[0] + r[i]; FENCE; atomicAdd(&out[i + 1], 1); }",
        &format!(
            "{LAST} if (t == 0) {{ r[blockIdx.x] = 1; FENCE; last = atomicInc(&done, 9) == 1; }} __syncthreads(); if (last) {{ out[t] = r[t % 2]; if (t == 0) done = 0; }}"
        ),
        &format!(
            "{LAST} r[i] = 1; FENCE; __syncthreads(); if (t == 0) last = atomicInc(&done, 9) == 1; __syncthreads(); if (last) out[t] = r[t] + r[t + 64];"
        ),
        &format!(
            "{LAST} r[i] = 1; __syncthreads(); if (t == 0) {{ FENCE; last = atomicInc(&done, 9) == 1; }} __syncthreads(); if (last) out[t] = r[t] + r[t + 64];"
        ),
        "r[i] = 1; FENCE; __syncwarp(); if (t % 32 == 0 && atomicAdd(out, 1) == 3) for (int k = 0; k < 128; k++) out[1] += r[k];",
        "r[i] = 1; __syncwarp(); if (t % 32 == 0) { FENCE; if (atomicAdd(out, 1) == 3) for (int k = 0; k < 128; k++) out[1] += r[k]; }",
        "int last = 0; if (t == 0) { r[blockIdx.x] = 1; FENCE; last = atomicAdd(out, 1); } __syncwarp(); if (__shfl_sync(~0u, last, 0)) out[1 + t] = r[t % 2];",
        &format!(
            "{LAST} r[i] = 1; __syncwarp(); if (t % 32 == 0) {{ FENCE; }} __syncthreads(); if (t == 0) last = atomicInc(&done, 9) == 1; __syncthreads(); if (last) out[t] = r[t] + r[t + 64];"
        ),
        "int mine = atomicAdd(out + 1, 1); while (atomicAdd(out, 0) != mine); r[0] += 1; FENCE; atomicAdd(out, 1);",
        "for (int k = 0; k < 40; k++) { int b = (i * 7 + k * k) % 64; while (atomicCAS(&out[b], 0, 1)); r[b] += 1; FENCE; atomicExch(&out[b], 0); }",
    ] {
        assert_eq!(kinds(&cuda(&body.replace("FENCE", "__threadfence()"))), [""; 0], "{body}");
        assert_eq!(kinds(&cuda(&body.replace("FENCE", "")))[0], "race", "{body}");
    }
    for body in [
        "if (i == 0) { __threadfence(); r[0] = 5; atomicExch(out, 1); } if (i == 64) { while (!atomicAdd(out, 0)); r[1] = r[0]; }",
        "if (i == 0) { r[0] = 5; __threadfence_block(); atomicExch(out, 1); } if (i == 64) { while (!atomicAdd(out, 0)); r[1] = r[0]; }",
        "if (i == 0) { r[0] = 5; __threadfence(); atomicExch(out, 1); } if (i == 64) { atomicAdd(out + 1, 0); r[1] = r[0]; }",
        "if (i == 0) { r[0] = 5; __threadfence(); atomicExch(out, 1); } if (i == 64) while (!atomicAdd(out, 0)); if (i == 65) r[1] = r[0];",
        "if (i == 0) { r[0] = 5; __threadfence(); atomicExch(out, 1); r[0] = 6; } if (i == 64) { while (!atomicAdd(out, 0)); r[1] = r[0]; }",
        "if (i == 0) { r[0] = 5; __threadfence(); atomicExch(out, 1); } if (i == 64) { out[1] = atomicAdd(out, 0); r[1] = r[0]; }",
        "if (i < 3) { r[1 + i] = r[0]; if (i < 2) { __threadfence(); atomicAdd(out, 1); } } if (i == 64) { while (atomicAdd(out, 0) < 2); r[0] = 1; }",
        &format!(
            "{LAST} __threadfence(); r[i] = 1; __syncthreads(); if (t == 0) last = atomicInc(&done, 9) == 1; __syncthreads(); if (last) out[t] = r[t];"
        ),
    ] {
        assert_eq!(kinds(&cuda(body)), ["race"], "{body}");
    }
    let lock = "while (atomic_cmpxchg(out, 0, 1)); FENCE; out[1]++; FENCE; atomic_xchg(out, 0);";
    assert_eq!(kinds(&opencl(&lock.replace("FENCE", "mem_fence(CLK_GLOBAL_MEM_FENCE)"))), [""; 0]);
    let in_one_group = format!("if (i < 8) {{ {lock} }}");
    assert_eq!(kinds(&opencl(&in_one_group.replace("FENCE", "mem_fence(CLK_LOCAL_MEM_FENCE)")))[0], "race");
}

#[test]
fn a_mutable_member_may_be_written_in_a_const_struct() {
    let counter = "struct Counter { mutable int calls; __device__ int next() const { return ++calls; } };";
    let report = cuda(&format!("{counter}\n--\nconst Counter c{{5}}; c.next(); out[i] = c.next();"));
    assert_eq!((ints(&report, 2)[0], kinds(&report)), (7, vec![]));
}

#[test]
fn a_division_by_a_power_of_two_rounds_towards_zero() {
    let dividends = [i32::MIN, i32::MIN + 1, -9, -8, -7, -1, 0, 1, 7, 8, 9, i32::MAX];
    let source = "kernel void k(global int *a, global int4 *out, int d) { int i = get_global_id(0);
        out[i] = (int4)(a[i] / d, a[i] % d, (uint)a[i] / d, (uint)a[i] % d); }";
    for d in [1, 2, 8, 1 << 30, i32::MIN, -8, 7] {
        let link = format!(r#"global=12&local=12&args=[{{"data":{dividends:?}}},{{"length":48}},{{"value":{d}}}]"#);
        let of = |a: i32| [a / d, a % d, (a as u32 / d as u32) as i32, (a as u32 % d as u32) as i32];
        assert_eq!(ints(&simulate(&link, source), 1), dividends.map(of).concat(), "{d}");
    }
}

#[test]
fn a_barrier_is_missed_whichever_others_were_skipped() {
    let skipped = "for (int k = 0; k < a[0] - a[0]; k++) __syncthreads();";
    assert_eq!(
        kinds(&cuda(&format!("if (t < 16) {{ {skipped} out[i] = 1; __syncthreads(); }}"))),
        ["barrier-divergence"]
    );
    assert_eq!(kinds(&cuda(&format!("if (t >= 16) {{ {skipped} return; }} __syncthreads(); out[i] = 1;"))), [""; 0]);
}
