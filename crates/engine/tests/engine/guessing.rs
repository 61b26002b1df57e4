//! Kernels as they are pasted, with no arguments given.

use ndrange_engine::Engine;
use ndrange_experiment::{Experiment, Fill, Key};
use ndrange_protocol::{Buffer, Report, buffers_of};
use ndrange_values::Number;

use crate::common::{kernel, request, simulate, simulate_in_full};

/// The launch that suits a source, as `global / local`, and its run there.
fn pasted(source: &str) -> (String, Report) {
    let mut experiment = Experiment::default();
    experiment.apply(&Engine::default().guess_launch(&request("", source, None)).unwrap());
    let launch = format!("{} / {}", experiment.get(Key::Global), experiment.get(Key::Local));
    (launch, simulate_in_full(&experiment.link(), source))
}

fn codes(report: &Report) -> Vec<&'static str> {
    report.notes.iter().map(|note| note.code()).collect()
}

#[test]
fn a_right_kernel_runs_cleanly_and_changes_a_buffer() {
    let xy = "int x = get_global_id(0), y = get_global_id(1);";
    let product = "kernel void product(global float *C, global float *A, global float *B, int wA, int wB)";
    let mut surprises = Vec::new();
    for (source, launch) in [
        (format!("{xy} out[y * get_global_size(0) + x] = y;"), "64x64 / 16x16"),
        (format!("{product} {{ {xy} float s = 0; for (int k = 0; k < wA; k++) s += A[y * wA + k] * B[k * wB + x]; C[y * wB + x] = s; }}"), "64x64 / 16x16"),
        ("int row = get_global_id(0); for (int col = 0; col < n; col++) out[row] += grid[row * n + col];".into(), "1024 / NULL"),
        ("int i = get_global_id(0); out[i] = in[2 * i + 1];".into(), "1024 / NULL"),
        ("#define N 1200\nint i = get_global_id(0); for (int j = 0; j < N; j++) out[i] += in[j];".into(), "1024 / NULL"),
        (format!("{xy} for (int r = 0; r < filterWidth; r++) for (int c = 0; c < filterWidth; c++) out[y * w + x] += in[(y + r) * w + x + c];"), "64x64 / 16x16"),
        (format!("{xy} int h = filterWidth / 2, s = 0; if (x < h || y < h || x >= cols - h || y >= rows - h) return; for (int r = -h; r <= h; r++) s += in[(y + r) * cols + x]; out[y * cols + x] = s;"), "64x64 / 16x16"),
        ("int j = get_global_id(0) + k + 1; if (j < n) out[j] = 5;".into(), "1024 / NULL"),
        ("int i = get_global_id(0); out[i + first] = 5;".into(), "1024 / NULL"),
        ("__local int tile[32]; int l = get_local_id(0); tile[l] = l; barrier(1); out[get_global_id(0)] = tile[31 - l];".into(), "128 / 32"),
        ("kernel void k(global int *out, local int *s) { int l = get_local_id(0); s[2 * l] = s[2 * l + 1] = l; out[get_global_id(0)] = s[2 * l]; }".into(), "1024 / NULL"),
        ("int i = get_global_id(0); for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];".into(), "1024 / NULL"),
        ("out[get_local_id(0)] = 5;".into(), "256 / 256"),
        ("out[3] = 5;".into(), "1 / NULL"),
        ("out[0] = a[0] * b[0];".into(), "1 / NULL"),
    ] {
        let (chosen, report) = pasted(&source);
        let has_changed = report.contents().iter().any(|buffer| buffer.before.buffer() != Some(buffer.after));
        let finding = report.run.findings.first();
        if !report.has_run() || !has_changed || finding.is_some() || chosen != launch {
            let problems = &report.verdict.problems;
            surprises.push(format!("{source}\n{chosen} {:?} {finding:?} {problems:?}", report.specs));
        }
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
}

#[test]
fn a_near_miss_stays_a_finding_and_its_note_can_change_the_guess() {
    for body in [
        "out[i] = in[i + 1];",
        "if (i < n) for (int j = i; j <= n; j += n) out[i] += in[j];",
        "out[i] = in[2 * i + 2];",
        "int s = 0; for (int c = 0; c <= n; c++) s += grid[i * n + c]; out[i] = s;",
        "for (int col = 0; col <= n; col++) out[i] += grid[i * n + col];",
        "for (int j = 0; j <= 2000; j++) out[i] += in[j];",
        "int y = get_global_id(1); out[y * width + i] = in[(y + 1) * width + i];",
    ] {
        let source = format!("int i = get_global_id(0); {body}");
        let (launch, report) = pasted(&source);
        assert_eq!(
            report.run.findings.first().map(|finding| finding.fault.kind()),
            Some("out-of-bounds"),
            "{body} {launch} {:?}",
            report.specs
        );
        assert_eq!(report.notes[0].code(), "GUESSED_LENGTH", "{body}");
        let mut experiment = Experiment::from_link(&format!("global={}", launch.replace(" / ", "&local=")));
        experiment.apply(report.notes[0].fix.as_ref().unwrap());
        assert_eq!(simulate_in_full(&experiment.link(), &source).run.findings, [], "{body}");
    }
}

#[test]
fn a_run_that_proves_little_says_why() {
    for (link, source, code) in [
        ("global=8", "out[get_global_id(1)] = 1;".into(), "UNUSED_AXIS"),
        ("global=8", "if (me < 4) { part[me] += part[me + 4]; barrier(CLK_GLOBAL_MEM_FENCE); }".into(), "NO_ID"),
        ("global=8", kernel("if (i > 99) out[i] = 1;"), "NOTHING_WRITTEN"),
        ("global=64", kernel("if (i < 2) out[i] = 1;"), "FEW_ITEMS_WORK"),
    ] {
        assert!(codes(&simulate(link, &source)).contains(&code), "{source}");
    }
    assert_eq!(codes(&simulate("global=8", &kernel("out[i] = 1;"))), [""; 0]);
}

#[test]
fn life_gets_a_board_of_zeros_and_ones() {
    let around = "for (int dy = -1; dy <= 1; dy++) for (int dx = -1; dx <= 1; dx++) if (dx || dy)";
    let on_torus = "cells[(y + dy + height) % height * width + (x + dx + width) % width]";
    let is_inside = "x + dx >= 0 && x + dx < width && y + dy >= 0 && y + dy < height";
    let rule = "n == 3 || (n == 2 && cells[y * width + x])";
    for (ty, count, rule) in [
        ("int", format!("{around} n += {on_torus};"), rule),
        ("uchar", format!("{around} n += {on_torus};"), "n < 2 || n > 3 ? 0 : n == 3 ? 1 : cells[y * width + x]"),
        ("char", format!("{around} if ({is_inside} && cells[(y + dy) * width + x + dx]) n++;"), rule),
        ("float", format!("{around} n += {on_torus} == 1.0f;"), rule),
        ("int", format!("{around} n += {on_torus};"), "n < 9 && (n | cells[y * width + x]) == 3"),
    ] {
        let source = format!(
            "kernel void life(global const {ty} *cells, global {ty} *next, int width, int height) {{
                int x = get_global_id(0), y = get_global_id(1), n = 0; {count} next[y * width + x] = {rule}; }}"
        );
        let (_, report) = pasted(&source);
        let boards = buffers_of(&report);
        let live_share = |board: &Buffer| {
            let summary = board.after.summary().unwrap();
            assert_eq!([summary.least, summary.most].map(Number::to_f64), [0.0, 1.0], "{source}");
            summary.sum.to_f64() / f64::from(board.after.element_count())
        };
        assert!((0.45..0.55).contains(&live_share(&boards[0])), "{source}");
        // Of a board that is half alive, 70 in 256 cells live on.
        assert!((0.22..0.33).contains(&live_share(&boards[1])), "{source}");
    }
    let (_, report) = pasted("int i = get_global_id(0), kind = in[i]; out[i] = kind == 2 ? 5 : kind == 3 ? 6 : 7;");
    assert!(report.specs.iter().all(|spec| spec.fill() != Some(&Fill::Binary)));
}
