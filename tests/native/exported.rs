//! Images and sequences on the simulator and on the GPU, against their exported programs on PoCL.

use std::collections::BTreeMap;
use std::process::Command;
use std::rc::Rc;

use ndrange_engine::Budgets;
use ndrange_findings::Category;
use ndrange_gpu::Gpu;
use ndrange_protocol::{Report, buffers_of, shared_buffers_of};
use ndrange_source::Line;
use ndrange_values::{Number, Scalar};

use crate::common::cuda::sections;
use crate::common::{engine, request, simulate_in_full};
use crate::kernels::{FLOAT_TOLERANCE, run_on};
use crate::support::gpu;

type Buffers = BTreeMap<String, Vec<f64>>;

/// Each name, link and source.
fn cases(file: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    sections(file).map(|(name, text)| text.split_once('\n').map(|(link, source)| (name, link, source)).unwrap())
}

fn on_pocl(name: &str, link: &str, source: &str) -> Buffers {
    let binary = format!("{}/{}", env!("CARGO_TARGET_TMPDIR"), name.replace(|next: char| !next.is_alphanumeric(), "-"));
    std::fs::write(
        format!("{binary}.c"),
        engine(Budgets::default()).host_program(&request(link, source, None)).unwrap(),
    )
    .unwrap();
    let build = ["-Wall", "-Werror", &format!("{binary}.c"), "-o", &binary, "-lOpenCL"];
    assert!(Command::new("cc").args(build).status().unwrap().success(), "{name}");
    let output = Command::new(&binary).output().unwrap();
    let mut buffers = Buffers::new();
    assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
    for (element, numbers) in
        String::from_utf8(output.stdout).unwrap().lines().filter_map(|line| line.split_once("] = "))
    {
        let numbers = numbers.split(' ').map(|number| number.parse::<f64>().unwrap());
        buffers.entry(element.split('[').next().unwrap().into()).or_default().extend(numbers);
    }
    buffers
}

/// A half is given as its bits, as the program prints it. Each comes with whether it may be off by rounding.
fn numbers_in(report: &Report) -> Vec<(String, Vec<f64>, bool)> {
    assert!(
        report.has_run() && report.run.findings.is_empty(),
        "{} {:?}",
        report.verdict.reasons(),
        report.run.findings
    );
    let buffers = shared_buffers_of(report).unwrap_or_else(|| buffers_of(report));
    assert!(buffers.iter().any(|buffer| buffer.has_changed));
    let each = buffers.into_iter().map(|mut buffer| {
        buffer.after.scalar = if buffer.after.scalar == Scalar::Half { Scalar::UShort } else { buffer.after.scalar };
        (
            buffer.name,
            buffer.after.scalars(0..u32::MAX).into_iter().map(Number::to_f64).collect(),
            buffer.after.scalar.is_float(),
        )
    });
    each.collect()
}

fn difference(ours: &Report, theirs: &Buffers, room: f64) -> Option<String> {
    numbers_in(ours).into_iter().find_map(|(name, ours, is_float)| {
        let allowed = |right: f64| if is_float { f64::from(FLOAT_TOLERANCE) * right.abs().max(1.0) } else { room };
        assert_eq!(ours.len(), theirs[&name].len(), "{name}");
        let place = ours
            .iter()
            .zip(&theirs[&name])
            .position(|(value, right)| (value - right).abs().total_cmp(&allowed(*right)).is_gt())?;
        Some(format!("{name}[{place}] is {}, and should be {}", ours[place], theirs[&name][place]))
    })
}

/// `room` is how far an integer may be off.
pub fn differences_from_pocl(gpu: &Rc<Gpu>, name: &str, link: &str, source: &str, room: f64) -> Vec<String> {
    let theirs = on_pocl(name, link, source);
    let reports = [
        ("simulator", simulate_in_full(link, source)),
        ("GPU", run_on(gpu, &format!("{link}&engine=gpu&check=never"), source)),
    ];
    reports
        .iter()
        .filter_map(|(engine, report)| Some(format!("{name}, {engine}: {}", difference(report, &theirs, room)?)))
        .collect()
}

fn assert_all_agree(file: &str, at_least: usize) {
    let gpu = gpu();
    let differences = Vec::from_iter(
        cases(file).flat_map(|(name, link, source)| differences_from_pocl(&gpu, name, link, source, 0.0)),
    );
    assert!(differences.is_empty() && cases(file).count() >= at_least, "{differences:#?}");
}

#[test]
fn images_agree_with_pocl() {
    assert_all_agree(include_str!("../data/images.txt"), 25);
}

#[test]
fn sequences_agree_with_pocl() {
    assert_all_agree(include_str!("../data/sequences.txt"), 15);
}

/// The browser tests also hand these to the browser as they are.
#[test]
fn both_engines_agree_on_textures() {
    let gpu = gpu();
    for (name, link, source) in cases(include_str!("../data/textures.txt")) {
        let simulated =
            numbers_in(&simulate_in_full(link, source)).into_iter().map(|(name, numbers, _)| (name, numbers)).collect();
        assert_eq!(
            difference(&run_on(&gpu, &format!("{link}&engine=gpu&check=never"), source), &simulated, 0.0),
            None,
            "{name}"
        );
    }
}

#[test]
fn the_gpu_reports_a_stray_texel_in_a_round_that_is_not_checked() {
    let source = "kernel void k(write_only image2d_t out, int shift) {\nwrite_imagef(out, (int2)(get_global_id(0) - shift, 0), 1.0f);\n}";
    let report = run_on(&gpu(), r#"global=4&repeat=9&check=never&args=[null,{"value":"round / 8"}]"#, source);
    let finding = &report.run.findings[0];
    assert_eq!(
        (report.not_on_gpu.as_ref(), finding.fault.category(), finding.line, finding.count),
        (None, Category::OutOfBounds, Line::in_main(2), 1)
    );
    assert!(report.explain(0).contains("at (-1, 0)"));
}

#[test]
fn an_endless_loop_in_a_later_round_ends_the_sequence() {
    let source = "kernel void k(global int *x, int own) {\nwhile (own == 3 && x[0] >= 0) x[1]++;\n}";
    let verdict =
        run_on(&gpu(), r#"global=1&repeat=5000&engine=gpu&args=[{"length":2},{"value":"round"}]"#, source).verdict;
    assert_eq!((verdict.problems[0].code.name(), verdict.problems[0].line), ("OUT_OF_STEPS", Some(Line::in_main(2))));
}

/// PoCL departs from the specification here, so it cannot be the judge.
#[test]
fn an_image_without_alpha_is_opaque_and_so_is_its_border() {
    let source = "kernel void k(read_only image2d_t in, global uint *alpha) {
        const sampler_t sampler = CLK_ADDRESS_CLAMP;
        alpha[get_global_id(0)] = read_imageui(in, sampler, (int2)(get_global_id(0), 0)).w;
    }";
    let link = r#"global=2&args=[{"image":{"width":1,"height":1,"format":"r32uint","fill":7}},{"length":2}]"#;
    for report in [simulate_in_full(link, source), run_on(&gpu(), &format!("{link}&engine=gpu"), source)] {
        assert_eq!(numbers_in(&report)[1].1, [1.0, 1.0]);
    }
}
