//! What the checks and the compiler say about images. `tests/native/exported.rs` compares their results with PoCL's.

use ndrange_experiment::Status;
use ndrange_findings::Category::{ImageMisuse, OutOfBounds, Race, Uninitialized};

use crate::common::simulate;

fn with_images(body: &str) -> String {
    format!(
        "kernel void k(read_only image2d_t in, write_only image2d_t out) {{\nint2 at = (int2)(get_global_id(0), get_global_id(1));\n{body}\n}}"
    )
}

#[test]
fn each_misuse_is_found_at_its_line() {
    for (body, category, words) in [
        ("write_imagef(out, at + 1, 1.0f);", OutOfBounds, "writes out at (4, 1), but out is 4 × 3"),
        ("write_imagef(out, at, read_imagef(in, at - 1));", OutOfBounds, "reads in at (-1, -1)"),
        (
            "const sampler_t sampler = CLK_FILTER_LINEAR; write_imagef(out, at, read_imagef(in, sampler, convert_float2(at)));",
            OutOfBounds,
            "CLK_ADDRESS_CLAMP_TO_EDGE",
        ),
        ("write_imagef(out, at / 2, (float)at.x / 4);", Race, "writes out[0]"),
        ("float4 colour; colour.x = 1; write_imagef(out, at, colour);", Uninitialized, "colour"),
        (
            "const sampler_t sampler = CLK_FILTER_LINEAR; write_imagef(out, at, read_imagef(in, sampler, at));",
            ImageMisuse,
            "sampler",
        ),
        (
            "const sampler_t sampler = CLK_ADDRESS_REPEAT; write_imagef(out, at, read_imagef(in, sampler, convert_float2(at)));",
            ImageMisuse,
            "only normalized",
        ),
        ("write_imagef(out, at, read_imagef(in, at) + read_imageui(in, at).x);", ImageMisuse, "rgba8unorm"),
    ] {
        let report = simulate("global=4x3", &with_images(body));
        let first = report.run.findings.first().unwrap_or_else(|| panic!("{body}: {}", report.verdict.reasons()));
        assert_eq!((first.fault.category(), first.line.number), (category, 3), "{body}");
        assert!(report.explain(0).contains(words), "{}", report.explain(0));
    }
}

#[test]
fn what_real_compilers_refuse_is_named() {
    for (body, words) in [
        ("read_imagef(out, at);", "write_only"),
        ("write_imagef(in, at, 1.0f);", "Put write_only"),
        ("write_imagef(out, convert_float2(at), 1.0f);", "int2"),
        ("write_imagef(out, at, (int4)(1));", "convert_float4"),
        ("float4 texel = in[0];", "no array"),
        ("image2d_t other = in;", "only a parameter"),
        ("global int *words = (global int *)in;", "image2d_t"),
    ] {
        let verdict = simulate("global=4x3", &with_images(body)).verdict;
        assert!(
            verdict.status == Status::Invalid && verdict.reasons().contains(words),
            "{body}: {}",
            verdict.reasons()
        );
    }
}

#[test]
fn a_wrong_argument_is_named() {
    for (first, words) in [
        (r#"{"image":{"width":2,"height":1,"format":"r32float","data":[1]}}"#, "needs 2 numbers, not 1"),
        (r#"{"image":{"format":"rgb8"}}"#, "cannot have the format"),
        (r#"{"image":{"width":0}}"#, "from 1 to 8,192"),
        (r#"{"image":{"width":4000000000,"height":4000000000}}"#, "256 MiB"),
        (r#"{"length":4}"#, "needs an image"),
        (r#"{"file":"cat.png"}"#, "does not have the file"),
    ] {
        let reasons = simulate(&format!("global=4x3&args=[{first},null]"), &with_images("")).verdict.reasons();
        assert!(reasons.contains(words), "{first}: {reasons}");
    }
}

#[test]
fn a_pasted_kernel_gets_a_picture_and_an_output_of_its_size() {
    let body = "write_imageui(out, at, 255 - read_imageui(in, at));";
    for (link, pixels) in [("global=8x6", 48), (r#"global=5x2&args=[{"file":"shapes 5x2"},null]"#, 10)] {
        let report = simulate(link, &with_images(body));
        let [given, made] = ["in", "out"].map(|name| report.buffer(name).unwrap().to_vec());
        assert!(
            report.run.findings.is_empty() && given.len() == 4 * pixels && given.iter().any(|&level| level != given[0])
        );
        assert_eq!(made, Vec::from_iter(given.iter().map(|level| 255 - level)));
    }
}
