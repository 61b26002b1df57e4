//! The visitor's kernels on the GPU's clock. No test here depends on how long anything takes.

use ndrange_cost::{Role, Sweep, Timing};
use ndrange_engine::Engine;
use ndrange_gpu::{TimerOptions, time_kernels};
use ndrange_protocol::TimedKernels;
use pollster::block_on;

use crate::common::{kernel, request};
use crate::kernels::OnGpu;
use crate::support::gpu;

fn timed(link: &str, source: &str, is_sweep: bool) -> (Timing, Vec<String>) {
    let gpu = gpu();
    let mut engine = Engine::default();
    let request = request(&format!("{link}&engine=gpu&check=never"), source, Some(gpu.adapter.limits));
    let host = OnGpu(&gpu);
    let timed = if is_sweep {
        block_on(engine.prepare_sweep(&request, &host))
    } else {
        block_on(engine.prepare_timing(&request, None, &host))
    };
    let TimedKernels { kernels, timing } = timed.unwrap();
    let times = block_on(time_kernels(gpu.clone(), &kernels, TimerOptions::default(), &|_| true)).unwrap();
    (Timing { times: Some(times), ..timing }, kernels[0].variants.iter().map(|pieces| pieces[0].wgsl.clone()).collect())
}

#[test]
fn the_checks_are_left_out_only_after_a_clean_run() {
    for (body, is_guarded) in [("for (int k = 0; k < i; k++) out[i] = k;", false), ("out[i - 1] = 1;", true)] {
        let (timing, shaders) = timed("global=64&local=16", &kernel(body), false);
        assert_eq!(
            (timing.entries[0].is_guarded, shaders[0].contains("report_fault") || shaders[0].contains("out_of_steps")),
            (is_guarded, is_guarded)
        );
        assert!([Role::Kernel, Role::Copy, Role::Empty].iter().all(|&role| timing.spread_of(role).is_some()));
    }
}

#[test]
fn a_kernel_that_changes_its_input_is_restored_before_each_launch() {
    // With its own output as input, this would never end.
    let (timing, _) = timed(
        r#"global=64&args=[{"fill":1,"length":64}]"#,
        &kernel("while (out[i] != 2) out[i] += 1; out[i] = 3;"),
        false,
    );
    assert!(
        timing.entries[0].is_restored && timing.entries[0].bytes == 512 && timing.spread_of(Role::Kernel).is_some()
    );
    assert!(timing.method().contains("restored"));
}

#[test]
fn a_sweep_says_why_it_leaves_sizes_out() {
    let (timing, _) = timed("global=96&local=16&maxGroup=48", &kernel("out[i] += get_local_size(0) < 8;"), true);
    let sweep = Sweep::of(&timing).unwrap();
    let outcome = |size| sweep.sizes.iter().find(|swept| swept.local[0] == size).unwrap().time.clone().map(drop);
    assert_eq!([8, 12, 16, 24, 32, 48].map(outcome), [const { Ok(()) }; 6]);
    for (size, words) in [(4, "changes the output"), (33, "96"), (96, "48")] {
        assert!(outcome(size).unwrap_err().contains(words), "{size}: {:?}", outcome(size));
    }
    assert_eq!(timing.null_local, Some([48, 1, 1]));
}

#[test]
fn a_sweep_resizes_the_local_memory_that_it_guessed() {
    let source = "kernel void k(global int *out, local int *own) {
        own[get_local_id(0)] = get_global_id(0); barrier(CLK_LOCAL_MEM_FENCE); out[get_global_id(0)] = own[get_local_id(0)];
    }";
    assert!(Sweep::of(&timed("global=32&local=4", source, true).0).unwrap().median_of([32, 1, 1]).is_some());
}

#[test]
fn a_long_buffer_counts_only_for_the_bytes_that_are_asked_of_it() {
    for (body, bytes) in [("out[i] = 1;", 256), ("if (i == 0) out[0] = 1;", 4), ("atomic_inc(out);", 16)] {
        let (timing, _) = timed(r#"global=64&local=64&args=[{"fill":1,"length":4096}]"#, &kernel(body), false);
        assert_eq!(timing.entries[0].bytes, bytes, "{body}");
    }
}

#[test]
fn a_timed_loop_has_the_form_that_a_browser_leaves_unguarded() {
    let source = "kernel void last(global int *out, int n) { for (int k = 0; k < n; k++) out[get_global_id(0)] = k; }";
    let (_, shaders) = timed(r#"global=64&args=[{"length":64},{"value":9}]"#, source, false);
    assert!(shaders[0].contains("for (var k = 0; k < 9; k += 1) {"), "{}", shaders[0]);
}
