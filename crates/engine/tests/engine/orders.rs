//! The simulator in lockstep, against itself one work-item at a time.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use ndrange_compiler::{compile, compile_cuda};
use ndrange_experiment::Code;
use ndrange_findings::{Fault, KernelRun};

use ndrange_simulator::{Budget, Order, Simulator};

use crate::common::{cuda, harness_part, ints, language_kernels, simulate, simulate_in_full};

/// One by one, and in lockstep.
fn in_both_orders(link: &str, source: &str) -> [KernelRun; 2] {
    let report = simulate(&format!("{link}&options=-DFROM_OPTIONS=4"), source);
    let program =
        if source.contains("__global__") { compile_cuda(source, "", "") } else { compile(source, "-DFROM_OPTIONS=4") }
            .unwrap();
    let (kernel, _) =
        program.functions.iter().find(|(_, function)| Some(&*function.name) == report.kernel.as_deref()).unwrap();
    let simulator = Simulator {
        program: &program,
        kernel,
        range: report.range.as_ref().unwrap(),
        arguments: &report.arguments,
        budget: Budget::default(),
        progress: &|_| ControlFlow::Continue(()),
    };
    [Order::OneByOne, Order::Lockstep].map(|order| simulator.run_in(order).run)
}

#[test]
fn a_right_kernel_gives_the_same_in_both() {
    let opencl = language_kernels().map(|(name, source)| (name, harness_part("launch"), source));
    let of_cuda =
        cuda::sections(cuda::KERNELS).map(|(name, text)| (name, cuda::part("launch"), cuda::in_harness(text)));
    let mut differing = Vec::new();
    for (name, link, source) in opencl.chain(of_cuda) {
        let [one_by_one, lockstep] = in_both_orders(link, &source);
        assert_eq!(lockstep.findings, [], "{name}");
        // The order of atomics shows in tickets, and in the last digits of a sum.
        if one_by_one != lockstep && !source.contains("atom") {
            differing.push(name);
        }
    }
    assert_eq!(differing, [""; 0]);
}

#[test]
fn each_of_the_bugs_is_found_first_in_both() {
    for (name, text) in cuda::sections(cuda::BUGS) {
        let kinds =
            in_both_orders(cuda::part("launch"), &cuda::in_harness(text)).map(|run| run.findings[0].fault.kind());
        assert_eq!(kinds[0], kinds[1], "{name}");
    }
}

/// Each line has a few items touch one of six arrays, at places that do not depend on what they hold.
fn kernel_that_may_race(random: &mut fastrand::Rng) -> String {
    let mut source = String::from(
        "kernel void k(global int *a, global int *b, global int *c) { int l = get_local_id(0), i = get_global_id(0), x = 0;
         local int d[512], e[512], f[512];\n",
    );
    for _ in 0..random.usize(2..12) {
        let array = ["a", "b", "c", "d", "e", "f"][random.usize(..6)];
        let id = if array < "d" { "i" } else { "l" };
        let element = format!(
            "{array}[({id} + {}) / {} % 512]",
            [0, 0, 1, 130][random.usize(..4)],
            [1, 1, 1, 2, 200][random.usize(..5)]
        );
        let test = ["1", "l == 0", "l == 199", "l % 64 == 3", "l % 2"][random.usize(..5)];
        source += &match random.u32(..9) {
            0..3 => format!("if ({test}) x += {element};\n"),
            3..5 => format!("if ({test}) {element} = i;\n"),
            5 => format!("if ({test}) atomic_inc(&{element});\n"),
            6 => format!(
                "for (int k = 0; k < l % 3; k++) if ({test}) ((char {} *)&{element})[k] = 1;\n",
                if array < "d" { "global" } else { "local" }
            ),
            _ => format!("barrier({});\n", random.u32(1..4)),
        };
    }
    source + "}"
}

fn raced_on(run: KernelRun) -> BTreeSet<String> {
    let buffer_of = |fault| if let Fault::Race(race) = fault { Some(race.buffer.to_string()) } else { None };
    run.findings.into_iter().filter_map(|finding| buffer_of(finding.fault)).collect()
}

#[test]
fn the_same_arrays_race_in_both() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut racing = 0;
    for _ in 0..300 {
        let source = kernel_that_may_race(&mut random);
        let [one_by_one, lockstep] =
            in_both_orders(r#"global=400&local=200&args=[{"length":512},{"length":512},{"length":512}]"#, &source)
                .map(raced_on);
        assert_eq!(one_by_one, lockstep, "{source}");
        racing += usize::from(!lockstep.is_empty());
    }
    assert!((100..280).contains(&racing), "{racing}");
}

#[test]
fn threads_that_wait_for_each_other_for_ever_are_stopped() {
    for body in [
        "while (atomicCAS(out, -1, -2) != -1) {}",
        "while (atomicAdd(out, 0) != -1) {}",
        "for (;;) out[i] = __shfl_xor_sync(~0u, t, 1);",
        "for (;;) if (t % 2) __syncwarp(0xaaaaaaaa); else __syncwarp(0x55555555);",
        "for (;;) { __syncthreads(); while (atomicExch(out, 1)) {} }",
    ] {
        let verdict = simulate(cuda::part("launch"), &cuda::in_harness(body)).verdict;
        assert_eq!(verdict.problems[0].code, Code::OutOfSteps, "{body}");
    }
}

#[test]
fn lanes_that_were_held_up_are_in_the_next_active_mask() {
    for first in
        ["if (t & 1) v = __shfl_sync(0xaaaaaaaa, t, 1);", "for (int k = 0; k < t % 4; k++) v += __activemask();"]
    {
        let source = cuda::in_harness(&format!("int v = 0; {first} out[i] = __popc(__activemask());"));
        let [one_by_one, lockstep] = in_both_orders(cuda::part("launch"), &source);
        assert!(one_by_one == lockstep, "{first}");
    }
}

#[test]
fn the_same_arrays_race_in_both_where_warps_wait_for_themselves() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut racing = 0;
    for _ in 0..200 {
        let mut body = String::from("__shared__ int d[64], e[64]; int x = d[t] = e[t] = 0; __syncthreads();\n");
        for _ in 0..random.usize(2..8) {
            let element =
                format!("{}[{}]", ["d", "e"][random.usize(..2)], ["0", "t", "t ^ 1", "t / 32"][random.usize(..4)]);
            let test = ["1", "t == 0", "t == 40"][random.usize(..3)];
            body += &match random.u32(..7) {
                0..2 => format!("x += {element};\n"),
                2..4 => format!("if ({test}) {element} = x + i + 1;\n"),
                4..6 => "__syncwarp();\n".into(),
                _ => "__syncthreads();\n".into(),
            };
        }
        let [one_by_one, lockstep] = in_both_orders(cuda::part("launch"), &cuda::in_harness(&body)).map(raced_on);
        assert_eq!(one_by_one, lockstep, "{body}");
        racing += usize::from(!lockstep.is_empty());
    }
    assert!((40..160).contains(&racing), "{racing}");
}

#[test]
fn threads_that_take_turns_come_to_their_end() {
    let body = "volatile int *turn = out; while (*turn != i) {} *turn = i + 1;";
    let report = simulate_in_full(cuda::part("launch"), &cuda::in_harness(body));
    assert_eq!((ints(&report, 2)[0], report.run.findings[0].fault.kind()), (128, "race"));
}
