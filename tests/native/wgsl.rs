//! What is particular to the GPU engine: its guards, its limits, and the reasons that it gives for declining.

use ndrange_experiment::{Code, Status};
use ndrange_findings::Fault;
use ndrange_protocol::{Report, Shader, Unchecked};
use ndrange_source::Line;

use crate::common::{ints, kernel, refusal, simulate};
use crate::kernels::run_on;
use crate::support::gpu;

fn on_gpu(link: &str, source: &str) -> Report {
    run_on(&gpu(), &format!("engine=gpu&check=never&{link}"), source)
}

#[test]
fn stray_accesses_are_reported_as_the_simulator_does_and_land_nowhere() {
    let link = r#"global=16&local=16&args=[{"length":10}]"#;
    for body in [
        "out[i] = i;",
        "out[i - 6] = i;",
        "out[i & 7] = out[i + 0x40000000];",
        "((__global int4 *)out)[i ? 0x40000000 : 0] = 1;",
        "((__global char *)out)[3 * i] = 1;",
        "int own[4] = {0}; own[i] = 5; if (i < 10) out[i] = own[i];",
        "__local int s[3][4]; s[i / 4][i % 4] = i; barrier(CLK_LOCAL_MEM_FENCE); if (i < 10) out[i] = s[2][3];",
        "__constant int table[2] = {1, 2}; if (i < 10) out[i] = table[i];",
        "atomic_inc(out + i);",
        "__global int *p = i < 9 ? out : 0; p[i] = 1;",
        "if (i < 10) out[i] = 7 / (i - 3) + 7 % (i - 4);",
        "int own[4]; for (int k = 0; k <= 4; k++) own[k] = k; if (i < 10) out[i] = own[3];",
    ] {
        let ours = on_gpu(link, &kernel(body));
        let simulated = simulate(&format!("{link}&check=never"), &kernel(body));
        let faults = |report: &Report| {
            let mut faults =
                Vec::from_iter(report.run.findings.iter().map(|found| (found.line, found.fault.kind(), found.count)));
            faults.sort_unstable();
            faults
        };
        assert!(!faults(&ours).is_empty(), "{body}");
        assert_eq!((faults(&ours), ints(&ours, 0)), (faults(&simulated), ints(&simulated, 0)), "{body}");
    }
    let found = &on_gpu(link, &kernel("out[i] = i;")).run.findings[0];
    assert_eq!(found.fault, Fault::OutOfBounds { buffer: "out".into(), index: 10, length: 10, writes: true });
    assert_eq!(found.items, Vec::from_iter((10..16).map(|x| [x, 0, 0])));
}

#[test]
fn every_kind_of_endless_loop_ends_on_the_budget() {
    for body in [
        "for (;;);",
        "while (out[0] == 0) out[i + 1]++;",
        "do { continue; } while (i >= 0);",
        "for (int k = 0; k < 4; k++) while (atomic_cmpxchg(out, 1, 2) != 1);",
        "for (;;) barrier(CLK_LOCAL_MEM_FENCE);",
        "for (;;) { barrier(CLK_LOCAL_MEM_FENCE); while (i == 3); }",
        "int p = 0; while (p < 9) p *= 2; if (p) barrier(CLK_LOCAL_MEM_FENCE);",
        "for (int k = 0; k < 8; k++) k = 0;",
    ] {
        let (status, problems) =
            refusal(&on_gpu(r#"global=64&local=16&args=[{"length":99}]"#, &kernel(body))).expect(body);
        assert_eq!(
            (status, problems[0].code, problems[0].line),
            (Status::Stopped, Code::OutOfSteps, Some(Line::in_main(3))),
            "{body}"
        );
    }
}

#[test]
fn what_wgsl_cannot_take_names_its_line_and_runs_on_the_simulator() {
    let wait = "\nbarrier(CLK_LOCAL_MEM_FENCE);";
    let gpu = gpu();
    for (body, line, words) in [
        ("\nout[i] = erf((double)i);".into(), 4, "no erf"),
        ("atom_max((global long *)out, i);".into(), 3, "no atomics of 64 bits"),
        ("\nmem_fence(CLK_GLOBAL_MEM_FENCE); atomic_inc(out);".into(), 4, "no fence"),
        ("char text[2] = {65, 0}; printf(\"%s\", text);".into(), 0, "no constant"),
        (
            "\nint x; struct { global int *p; int *q; } s = {out + 5000, &x}; s.p[-5000] = 0;".into(),
            4,
            "too far outside",
        ),
        ("goto end; end:;".into(), 3, "no goto"),
        ("out[i] = tgamma((float)i + 1);".into(), 3, "no tgamma"),
        ("int own[9999]; own[i] = 1;".into(), 3, "private memory"),
        ("__local int s[99999]; s[i] = 1;".into(), 3, "local memory"),
        (format!("if (i == 1) return;{wait}"), 4, "Only a part of a group"),
        (format!("for (int k = 0; k < i; k++) {{{wait} }}"), 4, "Only a part of a group"),
        (format!("switch (i / 2) {{ case 0:{wait} }}"), 3, "same case"),
    ] {
        let link = r#"global=4&local=2&args=[{"length":8}]"#;
        let (status, problems) = refusal(&run_on(&gpu, &format!("{link}&engine=gpu"), &kernel(&body))).expect(&body);
        assert!(
            (status, problems[0].line) == (Status::Unsupported, (line > 0).then(|| Line::in_main(line))),
            "{body}: {problems:?}"
        );
        assert!(problems[0].message.contains(words), "{body}: {problems:?}");
        let fallen_back = run_on(&gpu, link, &kernel(&body));
        assert_eq!((refusal(&fallen_back), fallen_back.not_on_gpu), (None, Some(problems[0].clone())));
    }
}

#[test]
fn every_shape_of_launch_gives_the_simulators_ids() {
    let queries =
        "get_global_size get_local_size get_enqueued_local_size get_local_id get_group_id get_num_groups get_global_id";
    let mixed: String = queries.split(' ').map(|query| format!("h = h * 31 + {query}(d);")).collect();
    let source = kernel(&format!(
        "uint h = get_local_linear_id(); barrier(CLK_LOCAL_MEM_FENCE); for (uint d = 0; d <= get_work_dim(); d++) {{ {mixed} }}
        atomic_add((__global uint *)out + get_global_linear_id(), h);"
    ));
    for link in [
        "global=7x5x3&local=3x2x2&nonUniform=true&offset=4x5x6",
        "global=9x9&local=4x4&fit=split",
        "global=140000&local=2",
        "global=0",
    ] {
        assert_eq!(ints(&on_gpu(link, &source), 0), ints(&simulate(link, &source), 0), "{link}");
    }
}

#[test]
fn more_buffers_than_bindings_share_them() {
    let count = 12;
    let parameters = Vec::from_iter((0..count).map(|k| format!("__global {} *b{k}", ["int", "float", "char"][k % 3])));
    let body: String = (1..count).step_by(2).map(|k| format!("b{k}[i] += b{}[i] + {k};", k - 1)).collect();
    let source = format!("__kernel void k({}) {{ int i = get_global_id(0); {body} }}", parameters.join(", "));
    let ours = on_gpu("global=7", &source);
    assert!(ours.wgsl.unwrap().text.contains("outputs"));
    assert_eq!(ours.run, simulate("global=7", &source).run);
}

#[test]
fn the_wgsl_reads_like_the_source_and_each_line_knows_its_own() {
    let Shader { text: wgsl, lines } =
        simulate("global=64&local=64", include_str!("../../content/gallery/06-reduction.cl")).wgsl.unwrap();
    println!("{wgsl}");
    let from = |line| {
        Vec::from_iter(
            wgsl.lines().zip(&lines).filter(|(_, origin)| **origin == Line::in_main(line)).map(|(code, _)| code.trim()),
        )
    };
    assert_eq!(from(4), ["let i = i32(get_global_id(0u));", "let own = i32(get_local_id(0u));"]);
    assert_eq!(from(7), ["workgroupBarrier();"]);
    assert!(from(6).contains(&"for (var stride = i32(get_local_size(0u) / 2u); stride > 0; stride /= 2) {"));
}

#[test]
fn a_gpu_run_is_checked_if_it_is_small_or_on_request() {
    let gpu = gpu();
    let racy = kernel("out[0] = i;");
    for (link, checked) in [
        ("global=2^16", true),
        ("global=2^17", false),
        ("global=2^17&check=always", true),
        ("global=8&check=never", false),
    ] {
        let report = run_on(&gpu, link, &racy);
        assert_eq!(
            (report.not_on_gpu, report.unchecked.is_none(), report.run.findings.len()),
            (None, checked, usize::from(!link.contains("never"))),
            "{link}"
        );
    }
    // A sample has the last group, and says how many it had.
    let report = run_on(&gpu, "global=2^20&local=64", &kernel("int v; if (i < 1048575) v = 1; out[i] = v;"));
    assert_eq!(report.run.findings[0].items, [[1_048_575, 0, 0]]);
    assert!(
        matches!(report.unchecked, Some(Unchecked::OnlyASample { groups: 3.., of: 16_384 })),
        "{:?}",
        report.unchecked
    );
    assert_eq!(simulate("global=2^17", &racy).run.findings.len(), 1);
    assert_eq!(simulate("global=8&check=never", &racy).run.findings, []);
}

#[test]
fn the_first_integer_on_which_the_engines_disagree_is_named() {
    // Only the GPU starts a variable as zero.
    let disagreement = |body| run_on(&gpu(), "global=4", &kernel(body)).disagreement;
    assert_eq!(disagreement("int v; if (i != 2) v = 1; out[i] = v;"), Some("out[2]".into()));
    assert_eq!(disagreement("out[i] = i;"), None);
}
