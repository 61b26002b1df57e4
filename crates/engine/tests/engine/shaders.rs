//! WGSL as a student brings it: mistakes, holes, resources, bugs, and launches by WebGPU's rules.

use std::collections::BTreeMap;

use ndrange_course::Content;
use ndrange_engine::Budgets;
use ndrange_experiment::{Experiment, Key, Language, Status};
use ndrange_import::read_pasted;
use ndrange_protocol::{Reason, Report, Request, first_failure};
use ndrange_source::{DiagnosticKind, Line};

use crate::common::mutants::run_mutants;
use crate::common::shaders::{all, in_harness, launch};
use crate::common::{engine, ints, refusal, request, simulate};

const OUT: &str = "@group(0) @binding(0) var<storage, read_write> out: array<i32>;";

/// `before` has further declarations, and `size` is that of the workgroup.
fn shader(before: &str, size: &str, body: &str) -> String {
    format!(
        "{OUT}\n{before}\n@compute @workgroup_size({size})\nfn main(@builtin(global_invocation_id) id: vec3u) {{\n{body}\n}}"
    )
}

/// As the page runs a source that was pasted with no launch.
fn first_paste(source: &str) -> Report {
    let mut experiment = Experiment::default();
    experiment.apply(&engine(Budgets::default()).guess_launch(&request("", source, None)).unwrap());
    simulate(&experiment.link(), source)
}

#[test]
fn mistakes_and_what_is_not_taken_are_named_at_their_line() {
    use Status::{Invalid, Unsupported};
    let texture = "@group(1) @binding(0) var picture: texture_3d<f32>;\n--\n";
    for (text, status, line, words) in [
        ("out[i] = 1".into(), Invalid, 11, "Expected “;”"),
        ("out[i] = missing;".into(), Invalid, 10, "“missing”"),
        ("out[i] = i;".into(), Invalid, 10, "“i32”"),
        ("out[i] = a[i] + f[i];".into(), Invalid, 10, "f32"),
        ("fn g() -> i32 { if a[0] > 1 { return 1; } }\n--\n".into(), Invalid, 7, "Every path"),
        ("a[i] = 1;".into(), Invalid, 10, "var<storage, read_write>"),
        ("r[i] = i * 2.0;".into(), Invalid, 10, "f32(x)"),
        ("if (i < 9) out[i] = 1;".into(), Invalid, 10, "needs braces"),
        ("out[i] = i < 9 ? 1 : 2;".into(), Invalid, 10, "select("),
        ("atomicAdd(&out[0], 1);".into(), Invalid, 10, "atomic<u32>"),
        ("out[i] = threadIdx.x;".into(), Invalid, 10, "“threadIdx”"),
        (format!("{texture}r[i] = textureLoad(picture, id, 0).x;"), Unsupported, 10, "textures"),
        ("out[i] = subgroupAdd(1);".into(), Unsupported, 10, "subgroups"),
        (format!("out[i] = {}1{};", "(".repeat(500), ")".repeat(500)), Unsupported, 10, "100 levels"),
        (format!("out[i] = {}1;", "a[i] + ".repeat(5000)), Unsupported, 10, "200 operators"),
        (format!("{}{{}}", "if t == 0 { t2(); } else ".repeat(500)), Unsupported, 10, "100 levels"),
        ("out[0] += 1;".repeat(40_000), Unsupported, 10, "100,000 operators and statements in one function"),
        (format!("{}\n--\n", "const c = 1;".repeat(2000)), Unsupported, 7, "1,000 declarations"),
        ("var<workgroup> big: array<f32, 100000000>;\n--\nbig[t] = 1;".into(), Unsupported, 7, "256 MiB"),
        ("var big: array<f32, 20000>;".into(), Invalid, 10, "65,536 bytes"),
        ("out[i] = a[i] & 1 | 2;".into(), Invalid, 10, "brackets to say which of “&” and “|”"),
        ("if i >= 128 { return; }\nworkgroupBarrier();".into(), Invalid, 11, "line 10 depends on the invocation's"),
        ("if out[0] > 0 {\nstorageBarrier(); }".into(), Invalid, 11, "line 10 depends on memory"),
        ("out[i] = 1;\nloop {}".into(), Invalid, 11, "never ends"),
        ("@group(7) @binding(0) var<uniform> far: i32;\n--\nout[i] = far;".into(), Invalid, 7, "four bind groups"),
        ("var v = vec3(1); v.xy = vec2(2);".into(), Unsupported, 10, "each lane"),
    ] {
        let verdict = simulate(launch(), &in_harness(&text)).verdict;
        let problem = verdict.problems.first().unwrap_or_else(|| panic!("{text} ran"));
        assert!(
            (verdict.status, problem.line) == (status, Some(Line::in_main(line))) && problem.message.contains(words),
            "{text:.80}: {verdict:?}"
        );
    }
    let halves = simulate("", &format!("// Halves.\nenable f16;\n{}", shader("", "1", ""))).verdict;
    assert_eq!((halves.status, halves.problems[0].line), (Unsupported, Some(Line::in_main(2))));
}

#[test]
fn a_shader_just_within_the_limits_runs() {
    let chain = String::from_iter((1..900).map(|n| format!("fn f{n}() -> i32 {{ return f{}() + 1; }}", n - 1)));
    for (before, body, expected) in [
        (String::new(), format!("let x = i32(id.x) + 1; out[0] = {}x;", "x + ".repeat(190)), 191),
        (String::new(), format!("out[0] = {}i32(id.x){};", "abs(".repeat(60), ")".repeat(60)), 0),
        (String::new(), format!("{}{{ out[0] = 7; }}", "if id.x == 1 { return; } else ".repeat(90)), 7),
        (format!("fn f0() -> i32 {{ return 0; }} {chain}"), "out[0] = f899();".into(), 899),
    ] {
        // naga needs a large stack when it is built without optimisation.
        let run = std::thread::Builder::new()
            .stack_size(64 << 20)
            .spawn(move || ints(&simulate("groups=1", &shader(&before, "1", &body)), 0));
        assert_eq!(run.unwrap().join().unwrap(), [expected]);
    }
}

/// WGSL's specification asks for this, though Chromium 156 and Firefox ESR keep the last turn's value.
#[test]
fn a_variable_with_no_initializer_is_zero_in_each_turn_of_a_loop() {
    let body = "for (var j = 0; j < 3; j++) { var n: i32; n += j + 1; out[j] = n; }";
    assert_eq!(ints(&simulate(r#"groups=1&args=[{"length":3}]"#, &shader("", "1", body)), 0), [1, 2, 3]);
}

#[test]
fn holes_and_overrides_are_asked_for_and_filled() {
    let source = shader("override gain: i32; // ${unused}", "${size * 2}", "out[id.x] = gain + {{bias}};");
    let asked = |options: &str| {
        let mut names = Vec::new();
        for diagnostic in simulate(&format!("groups=1&options={options}"), &source).diagnostics {
            let DiagnosticKind::NeedsValue(name) = diagnostic.kind else { panic!("{}", diagnostic.message) };
            names.push(name);
        }
        names
    };
    assert_eq!(asked(""), ["size*2", "bias"]);
    assert_eq!(asked("-D size*2=2 -Dbias=3"), ["gain"]);
    assert_eq!(ints(&simulate("groups=1&options=-D size*2=2 -Dbias=3 -D gain=4", &source), 0), [7, 7]);
    assert!(
        simulate("options=-D size*2=2 -Dbias=3 -D gain=4.5", &source)
            .verdict
            .reasons()
            .contains("“gain” cannot be “4.5”")
    );
}

#[test]
fn the_shader_sets_the_workgroup_size_and_webgpu_judges_the_dispatch() {
    let source = shader("override side = 2u;", "side, 3", "out[id.y * side + id.x] = 1;");
    for (link, extent) in [
        ("groups=1", [2, 3, 1]),
        ("groups=1&local=64", [2, 3, 1]),
        ("global=1x2", [2, 3, 1]),
        ("groups=1x2&options=-D side=5", [5, 6, 1]),
    ] {
        assert_eq!(simulate(link, &source).range.unwrap().extent, extent, "{link}");
    }
    for link in ["groups=70000", "global=140000", "groups=1&options=-D side=100", "offset=1"] {
        assert_eq!(simulate(link, &source).verdict.problems[0].code.name(), "GPUValidationError", "{link}");
    }
}

#[test]
fn resources_take_their_arguments_in_wgsls_layout() {
    let declarations = "struct Inner { k: i32 } struct Table { scale: vec3i, inner: Inner, rows: array<vec3i> }
        @group(1) @binding(0) var<uniform> n: i32; @group(0) @binding(4) var<storage> table: Table;
        @group(2) @binding(0) var unused: sampler;";
    let source = shader(
        declarations,
        "1",
        "out[0] = table.scale.z + table.inner.k + table.rows[1].x + n + i32(arrayLength(&table.rows));",
    );
    let run = |table: &str, n: &str| simulate(&format!("groups=1&args=[null,{table},{n},null]"), &source);
    let members = r#"{"value":{"scale":[0,0,10],"inner":{"k":200},"rows":[[1,2,3],[3000,5,6]]}}"#;
    assert_eq!(ints(&run(members, r#"{"value":40000}"#), 0), [43212]);
    let words = [0, 0, 10, 200, 1, 2, 3, 0, 3000, 5, 6, 0];
    let bytes = format!(r#"{{"bytes":{:?}}}"#, bytemuck::cast_slice::<i32, u8>(&words));
    assert_eq!(ints(&run(&bytes, r#"{"data":[40000]}"#), 0), [43212]);
    for (table, words) in [
        (r#"{"value":{"scael":1}}"#, "and not “scael”"),
        (r#"{"value":{"scale":[1,2]}}"#, "needs 3 numbers for “scale”"),
    ] {
        assert!(run(table, "null").verdict.reasons().contains(words), "{table}");
    }
}

#[test]
fn a_pasted_shader_runs_cleanly_on_guesses() {
    for (before, size, body) in [
        ("", "64", "out[id.x] = 2;"),
        (
            "struct P { width: u32, height: u32 } @group(0) @binding(1) var<uniform> p: P;",
            "8, 8",
            "if all(id.xy < vec2(p.width, p.height)) { out[id.y * p.width + id.x] = 1; }",
        ),
        (
            "@group(0) @binding(1) var<uniform> grid: vec2f;",
            "8, 8",
            "let cell = vec3i(id); out[cell.y * i32(grid.x) + cell.x] = 1;",
        ),
        (
            "struct M { size: vec2f, numbers: array<f32> } @group(0) @binding(1) var<storage> m: M;",
            "8, 8",
            "let i = id.y * u32(m.size.x) + id.x; out[i] = i32(m.numbers[i]);",
        ),
        (
            "struct B { at: vec2f, speed: vec2f } @group(0) @binding(1) var<storage> all: array<B>;",
            "64",
            "out[id.x] = i32(all[id.x].speed.y);",
        ),
        ("@group(0) @binding(1) var<storage> size: vec2u;", "8, 8", "out[id.y * size.x + id.x] = 1;"),
        ("@group(0) @binding(1) var<storage> few: array<i32, 64>;", "64", "out[id.x] = few[id.x];"),
    ] {
        let report = first_paste(&shader(before, size, body));
        assert!(
            ints(&report, 0).last() > Some(&0) && report.run.findings.is_empty() && report.notes.is_empty(),
            "{body}: {report:?}"
        );
    }
}

#[test]
fn findings_speak_of_invocations_and_workgroups() {
    let shared = "var<workgroup> s: array<i32, 64>;\n--\n";
    for (text, kind, words) in [
        ("out[i + 1] = 1;".into(), "out-of-bounds", "Invocation 127 writes out[128]"),
        ("var m: array<vec2i, 9>; out[i] = m[0][t % 3];".into(), "out-of-bounds", "index 2 along a side of m"),
        ("var list = array(1, 2, 3); out[i] = list[t % 4];".into(), "out-of-bounds", "list[3]"),
        ("out[t] = i32(i);".into(), "race", "in different workgroups"),
        (format!("{shared}s[t] = a[i]; out[i] = s[63 - t];"), "race", "Put workgroupBarrier()"),
        ("out[i] = a[i]; workgroupBarrier(); r[i] = f32(out[i ^ 1]);".into(), "race", "Add storageBarrier()"),
    ] {
        let report = simulate(launch(), &in_harness(&text));
        let finding = &report.run.findings[0];
        let message = finding.message(report.language.terms(), &report.headers, 1);
        assert!(
            (finding.fault.kind(), finding.line.number) == (kind, 10) && message.contains(words),
            "{text}: {message}"
        );
    }
}

/// `tests/browser/languages.test.js` holds the same verdicts against Chromium.
#[test]
fn each_probe_of_the_static_rules_gets_its_verdict() {
    let (header, probes) = include_str!("../../../../tests/data/wgsl-rules.txt").split_once("\n## ").unwrap();
    let harness = header.split_once("\nharness:\n").unwrap().1;
    let mut differences = Vec::new();
    let probes = Vec::from_iter(probes.lines().filter_map(|line| line.split_once(": ")));
    for &(expected, text) in &probes {
        let (outside, inside) = text.split_once(" -- ").unwrap_or(("", text));
        let source = if text.contains("@compute") {
            harness.split_once("@compute").unwrap().0.replace("OUTSIDE", text)
        } else {
            harness.replace("OUTSIDE", outside).replace("INSIDE", inside)
        };
        let expected = match expected {
            "takes" => Status::Ran,
            "unsupported" => Status::Unsupported,
            _ => Status::Invalid,
        };
        let verdict = simulate("groups=1&language=wgsl", &source).verdict;
        if verdict.status != expected {
            differences.push(format!("{text}: {:?} {}", verdict.status, verdict.reasons()));
        }
    }
    assert!(differences.is_empty() && probes.len() > 300, "{differences:#?}");
}

#[test]
fn a_shader_that_browsers_refuse_earns_no_marks() {
    let exercise = ndrange_content::CONTENT.course.exercise("guard").unwrap();
    let rubric = &exercise.in_language(Language::Wgsl).unwrap().rubric;
    let reason = |source: &str| {
        let grades = engine(Budgets::default()).grade(rubric, source);
        first_failure(&grades).map(|(_, failure)| failure.reason)
    };
    assert_eq!(reason(&rubric.reference), None);
    let body = rubric.reference.trim_end().strip_suffix('}').unwrap();
    assert_eq!(reason(&format!("{body} if sum[0] == 0 {{ workgroupBarrier(); }} }}")), Some(Reason::Refused));
}

#[test]
fn a_float_beyond_an_integers_range_gives_the_nearest_value_that_both_types_hold() {
    let body =
        "let x = f32(id.x + 1) * 5e9; out[0] = i32(x); out[1] = i32(-x); out[2] = i32(u32(x)); out[3] = i32(u32(-x));";
    let report = simulate(r#"groups=1&args=[{"length":4}]"#, &shader("", "1", body));
    assert_eq!(ints(&report, 0), [2_147_483_520, i32::MIN, 4_294_967_040_u32 as i32, 0]);
    assert!(report.run.findings.is_empty());
}

#[test]
fn every_line_end_of_wgsl_ends_a_comment() {
    for end in ["\r", "\u{b}", "\u{c}", "\u{85}", "\u{2028}", "\u{2029}"] {
        let source = shader("", "1", &format!("// Three.{end}out[0] = 3;"));
        assert_eq!(ints(&simulate("groups=1", &source), 0), [3], "{end:?}");
    }
    let source = format!("// From an old Mac.\n{}", shader("", "1", "out[0] = 3;"));
    assert_eq!(ints(&simulate("groups=1", &source.replace('\n', "\r")), 0), [3]);
}

#[test]
fn open_finds_a_shader_by_itself_and_within_javascript() {
    let source = shader("", "8", "out[id.x] = 3;");
    let host =
        format!("const module = device.createShaderModule({{ code: `{source}` }});\npass.dispatchWorkgroups(2);");
    for (text, items) in [(&source, 1024), (&host, 16)] {
        let [reading] = &read_pasted(text).unwrap()[..] else { panic!("one reading") };
        let experiment = Experiment::from_pairs(reading.keys.clone());
        assert!(reading.unresolved.is_empty() && experiment.get(Key::Source) == source);
        let report = engine(Budgets::default()).simulate(&Request::of(&experiment, None).unwrap(), Budgets::default());
        assert_eq!(ints(&report, 0), vec![3; items]);
    }
}

#[test]
fn open_fills_a_hole_from_the_hosts_constant() {
    let source = shader("", "${size}", "out[id.x] = ${step};");
    let host = format!("const size = 32; const step = 1 + 2; const code = `{source}`;\npass.dispatchWorkgroups(2);");
    assert_eq!(Experiment::from_pairs(read_pasted(&host).unwrap()[0].keys.clone()).get(Key::Options), "-D size=32");
}

#[test]
fn a_file_saved_on_windows_runs_as_a_plain_one() {
    let source = shader("", "2", "out[id.x] = 3;\nout[9] = 1;");
    let report = simulate("groups=1", &format!("\u{feff}{}", source.replace('\n', "\r\n").replace("= 3", "=\u{a0}3")));
    assert_eq!((ints(&report, 0), report.run.findings[0].line.number), (vec![3, 3], 6));
}

#[test]
fn each_translation_in_the_gallery_gives_its_originals_buffers() {
    let mut files = BTreeMap::new();
    for folder in ["gallery", "translations"] {
        for entry in std::fs::read_dir(format!("../../content/{folder}")).unwrap() {
            let path = entry.unwrap().path();
            let name = format!("{folder}/{}", path.file_name().unwrap().display());
            files.insert(name, std::fs::read_to_string(path).unwrap());
        }
    }
    let content = Content::read(&files);
    let buffers = |experiment: &Experiment| {
        let report = engine(Budgets::default()).simulate(&Request::of(experiment, None).unwrap(), Budgets::default());
        assert!(refusal(&report).is_none() && report.run.findings.is_empty(), "{report:?}");
        Vec::from_iter(report.run.buffers.iter().flatten().map(|bytes| bytes.to_vec()))
    };
    assert_eq!(content.translations.len(), 12);
    for translation in &content.translations {
        let original = content.gallery_kernel(&translation.name).unwrap();
        assert!(
            buffers(&translation.experiment) == buffers(&original.experiment),
            "{}",
            translation.experiment.get(Key::Source)
        );
    }
}

#[test]
fn no_mutant_of_a_shader_makes_the_front_end_panic() {
    let statuses = run_mutants("language=wgsl&groups=1", &Vec::from_iter(all().map(|(_, source)| source)));
    assert!(statuses.contains(&Status::Ran) && statuses.contains(&Status::Invalid));
}
