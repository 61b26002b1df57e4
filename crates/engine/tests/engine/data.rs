//! Files as data for a buffer, and buffers as files. NumPy is the judge of `.npy`.

use std::process::Command;

use ndrange_experiment::{Experiment, FileContents, FileSpec, Key, ReadChoice, Spec};
use ndrange_export::{npy, table_rows};
use ndrange_import::data::read_data;
use ndrange_protocol::{Report, buffers_of};

use crate::common::{ints, simulate};

/// Runs a kernel that does nothing with a buffer `x` of this type. An empty `layout` leaves it to the page.
fn run_with(ty: &str, contents: FileContents, layout: &str) -> Result<Report, String> {
    run_as_chosen(ty, contents, layout, &[])
}

fn run_as_chosen(ty: &str, contents: FileContents, layout: &str, choices: &[ReadChoice]) -> Result<Report, String> {
    let source = format!("kernel void k(global {ty} *x, int width, int height) {{}}");
    let read = read_data(&contents, &simulate("", &source).parameters[0], choices).map_err(|cause| cause.text)?;
    let mut experiment = Experiment::from_link("global=1");
    let spec = |name: &str| {
        Spec::File(FileSpec {
            name: name.into(),
            layout: serde_json::from_value(layout.into()).ok(),
            ..FileSpec::default()
        })
    };
    experiment.add_file("my \"file\"", read.file, |experiment, name| {
        experiment.set_arguments(&[Some(spec(name)), None, None]);
    });
    assert!(!experiment.get(Key::Data).is_empty());
    Ok(simulate(&experiment.link(), &source))
}

fn numbers(report: &Report) -> String {
    let values = buffers_of(report).remove(0).after;
    ndrange_text::joined(values.scalars(0..u32::MAX), " ")
}

fn binary(bytes: &[u8]) -> FileContents {
    FileContents::Binary(bytes.to_vec().into())
}

#[test]
fn a_table_is_read_as_people_save_it() {
    for text in [
        "1.5,2,-3\n4,1000,0.25",
        "\u{feff}a,b,c\r\n1.5,2,-3\r\n\r\n4,1e3,.25\r\n,,\r\n",
        "sep=;\nMy results;;\n\na;b;c\n1,5;2;−3\n4;1.000;0,25\n",
        "1.5;2;-3\n4;1000;0.250\n",
        "# saved by numpy\n 1.5  2 -3\n 4 1000 0.25\n",
        "1.5\t2\t-3\t\r4\t1000\t0.25\t\r",
        "\"1.5\", 2, -3\n4,\"1,000\",0.25",
        ",0,1,2\n0,1.5,2,-3\n1,4,1000,0.25\n",
        "index,x,source\n0,1.5,a\n1,2,a\n2,-3,a\n3,4,a\n4,1000,a\n5,0.25,a\n",
    ] {
        let outcome = run_with("float", FileContents::Text(text.into()), "").map(|report| numbers(&report));
        assert_eq!(outcome.as_deref(), Ok("1.5 2 -3 4 1000 0.25"), "{text}");
    }
}

#[test]
fn a_doubtful_table_is_refused_with_its_cause() {
    for (ty, text, words) in [
        ("float", "1,5\n2,25\n", "one number or two"),
        ("int", "value\n1,234\n5,678\n", "one number or two"),
        ("int", "1.000\n2.500\n", "group thousands"),
        ("float", "1;2\n3;1.100\n", "group thousands"),
        ("float", "1,2,3\n#DIV/0!,5,6\n7,8,9\n", "“#DIV/0!” is not a number"),
        ("float", "#N/A\n2\n3\n", "heading or a value"),
        ("float", "n/a\n2\n3\n", "heading or a value"),
        ("float", "about 1.5\n2\n3\n", "heading or a value"),
        ("float", "１\n2\n3\n", "heading or a value"),
        ("float", "1,2,3\n\n4,5\n", "Line 3 has 2 cells"),
        ("float", "1,2,3\n4,,6\n", "Line 2 has an empty cell"),
        ("float", "a,b\n1.5,ten\n2.5,3\n", "“ten” is not a number"),
        ("float", "n,x\na,1\nb,2\nTotal,3\n", "Line 4 looks like a total"),
        ("float", "0,1,2\n1.5,2,3\n", "headings or data"),
        ("int", "1\n2.5\n", "number 2 is 2.5"),
        ("uchar", "1\n256\n", "cannot hold"),
        ("float", "1e60\n", "cannot hold"),
        ("float", "no numbers here", "no numbers"),
    ] {
        let cause = run_with(ty, FileContents::Text(text.into()), "").err().unwrap_or_default();
        assert!(cause.contains(words), "{text}: {cause}");
    }
}

#[test]
fn a_picture_takes_each_layout_and_gives_its_size() {
    let text = b"P3\n# two by two\n2 2 255\n255 0 0  0 255 0\n0 0 255  1 2 3\n";
    let raw = b"P6 2 2\r\n255\r\n\xff\0\0\0\xff\0\0\0\xff\x01\x02\x03";
    for (ty, layout, expected) in [
        ("uchar", "grey", "76 150 29 2"),
        ("int", "rgb", "255 0 0 0 255 0 0 0 255 1 2 3"),
        ("uchar4", "", "255 0 0 255 0 255 0 255 0 0 255 255 1 2 3 255"),
        ("uchar3", "", "255 0 0 0 0 255 0 0 0 0 255 0 1 2 3 0"),
        ("float", "rgbPlanes", "1 0 0 0.003921569 0 1 0 0.007843138 0 0 1 0.011764706"),
        ("uint", "packed", "4278190335 4278255360 4294901760 4278387201"),
    ] {
        for file in [&text[..], raw] {
            let report = run_with(ty, binary(file), layout).unwrap();
            assert_eq!(numbers(&report), expected);
            assert_eq!(report.specs[1].value().unwrap(), 2, "the width");
            assert_eq!(report.specs[2].value().unwrap(), 2, "the height");
        }
    }
    assert_eq!(numbers(&run_with("uchar", binary(b"P5 2 1 1000\n\x03\xe8\x01\xf4"), "").unwrap()), "255 128");
}

#[test]
fn a_damaged_or_huge_file_is_refused() {
    for (file, words) in [
        (&b"P6 2 2 255\n123"[..], "cut short"),
        (b"P2 2 1 255\n1 2 3", "damaged"),
        (b"P2 1 1 15\n16", "largest value is 15"),
        (b"P5 99999 99999 255\n", "limit"),
        (b"P5 0 4 255\n", "no numbers"),
        (b"P5 2", "header"),
        (&picture_file("alpha.png")[..50], "cut short"),
        (b"P4 1 1\n\0", "cannot read this file"),
        (b"\x93NUMPY\x01\0\xff\0{", "header"),
    ] {
        let cause = run_with("uchar", binary(file), "").err().unwrap_or_default();
        assert!(cause.contains(words), "{file:?}: {cause}");
    }
}

#[test]
fn no_mutant_of_a_file_panics() {
    let parameter = simulate("", "kernel void k(global float3 *x) {}").parameters.remove(0);
    let header = b"\x93NUMPY\x01\0\x3a\0{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }abcdefghijkl";
    assert!(read_data(&binary(header), &parameter, &[]).is_ok());
    let png = picture_file("palette.png");
    let originals = [&header[..], &png, b"P3 1 2 255\n1 2 3 4 5 6", b"P5 2 1 300\nabcd", b"a;x\n1,5;\"2\"\n3;4\n"];
    let mut random = fastrand::Rng::with_seed(17);
    for _ in 0..4000 {
        let mut file = originals[random.usize(..originals.len())].to_vec();
        for _ in 0..random.usize(1..4) {
            let index = random.usize(..file.len());
            let byte = *random.choice(b"0129,;.\n\" #()-\x80").unwrap();
            if random.usize(..2) == 1 {
                file.remove(index);
            }
            if random.bool() {
                file.insert(index, byte);
            }
        }
        let _ = read_data(&binary(&file), &parameter, &[]);
        let _ = read_data(&FileContents::Text(String::from_utf8_lossy(&file).into()), &parameter, &[]);
    }
}

/// What is said of a file for a buffer `x`, whether it is taken or not, with the ways to read it that are offered.
fn message_on(ty: &str, contents: &FileContents) -> (String, Vec<ReadChoice>) {
    let parameter = simulate("", &format!("kernel void k(global {ty} *x) {{}}")).parameters.remove(0);
    let message = read_data(contents, &parameter, &[]).map_or_else(|cause| cause, |read| read.remarks);
    (message.text, message.offers.into_iter().map(|(_, choice)| choice).collect())
}

#[test]
fn a_doubt_about_a_table_is_named_and_each_answer_gives_its_numbers() {
    use ReadChoice::*;
    let both = |as_heading, as_data| vec![(FirstRowIsHeadings, as_heading), (FirstRowIsData, as_data)];
    for (text, doubt, answers) in [
        ("0\n1.5\n2.5\n", "Line 1 may be headings", both("1.5 2.5", "0 1.5 2.5")),
        ("0\n5\n7\n", "Line 1 may be headings", both("5 7", "0 5 7")),
        ("0,1,2\n7,8,9\n", "Line 1 may be headings", both("7 8 9", "0 1 2 7 8 9")),
        ("0\t1\n7\t8\n", "Line 1 may be headings", both("7 8", "0 1 7 8")),
        ("v\n1.5\n\"\"\n3.5\n", "Line 3 is a row with no number", vec![(SkipEmptyRows, "1.5 3.5")]),
        ("v\n\"\"\n1.5\n", "Line 2 is a row with no number", vec![(SkipEmptyRows, "1.5")]),
        ("v\r\n1.5\r\n\"\"\r\n", "Line 3 is a row with no number", vec![(SkipEmptyRows, "1.5")]),
        ("a,b\n1.5,2.0\n,\n3.5,4.0\n", "Line 3 is a row with no number", vec![(SkipEmptyRows, "1.5 2 3.5 4")]),
        ("1,5\n2,25\n", "one number or two", vec![(TwoColumns, "1 5 2 25")]),
    ] {
        let contents = || FileContents::Text(text.into());
        let cause = run_with("float", contents(), "").err().unwrap_or_default();
        assert!(cause.contains(doubt), "{text}: {cause}");
        assert_eq!(message_on("float", &contents()).1, Vec::from_iter(answers.iter().map(|(choice, _)| *choice)));
        for (choice, expected) in answers {
            assert_eq!(numbers(&run_as_chosen("float", contents(), "", &[choice]).unwrap()), expected, "{text}");
        }
    }
}

#[test]
fn a_table_with_one_likely_reading_gets_it_and_says_what_it_assumed() {
    for (ty, text, expected, remark) in [
        ("float", "# a,x,c\n1.0e+00,2.5e+00,3.0e+00\n4.0e+00,5.0e+00,6.0e+00\n", "2.5 5", "Only the column “x”"),
        ("int", "# a x c\n1.000000000000000000e+00 -2.000000000000000000e+01 3.0e+00\n", "-20", "Only the column “x”"),
        ("int", "# a, x, c\n1 2 3\n4 5 6\n", "2 5", "Only the column “x”"),
        ("int", "# a,b\n0,1\n5,6\n", "0 1 5 6", ""),
        ("int", "# index of\n7 2\n9 4\n", "7 2 9 4", ""),
        ("int", "# the values of x\n1 2 3\n", "1 2 3", ""),
        ("int", "0\n1\n2\n", "0 1 2", "Line 1 is taken for data"),
        ("int", "0,1,2\n3,4,5\n", "0 1 2 3 4 5", "Line 1 is taken for data"),
        ("float", "0\n0.5\n1\n", "0 0.5 1", "Line 1 is taken for data"),
        ("float", "0.0\n1.5\n", "0 1.5", ""),
        ("float", ",0\n0,1.5\n1,2.5\n", "1.5 2.5", ""),
        ("float", "a,b\n1.5,\n2.5,\n", "1.5 2.5", "The column “b” has no number"),
        ("float", "v\n1.5\n\n3.5\n", "1.5 3.5", "Line 3 has no number"),
        ("float", "a,b\n1.5,2.5\n,\n", "1.5 2.5", "Line 3 has no number"),
    ] {
        let contents = || FileContents::Text(text.into());
        assert_eq!(run_with(ty, contents(), "").map(|report| numbers(&report)).as_deref(), Ok(expected), "{text}");
        let (said, _) = message_on(ty, &contents());
        assert!(said.starts_with(remark) && said.is_empty() == remark.is_empty(), "{text}: {said}");
        assert!(ndrange_text::looks_like_table(text), "{text}");
    }
    let all = run_as_chosen("int", FileContents::Text("# a x\n1 2\n".into()), "", &[ReadChoice::AllColumns]);
    assert_eq!(numbers(&all.unwrap()), "1 2");
    for other in ["", "# only a comment", "Global size:\nLocal size:\n64", "kernel void k() {\n}", "1 2 3\nglobal=64"] {
        assert!(!ndrange_text::looks_like_table(other), "{other}");
    }
}

fn picture_file(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../tests/data/pictures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn a_picture_gives_the_levels_that_its_file_holds() {
    let deep_pgm = b"P5 3 1 4095\n\0\x64\x03\xe8\x0f\xff".to_vec();
    for (file, ty, layout, expected) in [
        (picture_file("gamma.png"), "uchar", "rgb", "64 64 64 200 100 50"),
        (picture_file("alpha.png"), "uchar4", "", "200 100 50 0 200 100 50 1 200 100 50 128"),
        (picture_file("palette.png"), "uchar4", "", "200 100 50 0 1 2 3 255 200 100 50 0"),
        (picture_file("grey-16-keyed.png"), "ushort4", "", "1 1 1 0 256 256 256 65535"),
        (picture_file("grey-16.png"), "ushort", "", "100 1000 4095"),
        (picture_file("rgb-16-interlaced.png"), "int", "rgbPlanes", "1 4000 2 50000 300 65535"),
        (picture_file("rgb-16-interlaced.png"), "uchar", "rgb", "0 0 1 16 195 255"),
        (deep_pgm.clone(), "ushort", "", "100 1000 4095"),
        (deep_pgm.clone(), "short", "", "100 1000 4095"),
        (deep_pgm.clone(), "float", "", "0.024420025 0.24420024 1"),
        (b"P2 3 1 65535 100 1000 4095".to_vec(), "int", "", "100 1000 4095"),
        (b"P2 3 1 15 0 7 15".to_vec(), "uchar", "", "0 7 15"),
    ] {
        assert_eq!(numbers(&run_with(ty, binary(&file), layout).unwrap()), expected);
    }
    assert!(message_on("uchar", &binary(&deep_pgm)).0.contains("up to 4,095"));
    assert!(message_on("short", &binary(b"P2 1 1 65535 40000")).0.contains("level 40000"));
}

#[test]
fn an_image_takes_a_picture_of_16_bits_in_a_format_that_holds_it() {
    let source = "kernel void k(read_only image2d_t x, global uint *out) { out[0] = read_imageui(x, (int2)(1, 0)).x; }";
    let read = read_data(&binary(&picture_file("grey-16.png")), &simulate("", source).parameters[0], &[]).unwrap();
    let mut experiment = Experiment::from_link(r#"global=1&args=[{"file":"f"},null]"#);
    experiment.add_file("f", read.file, |_, _| {});
    assert_eq!(ints(&simulate(&experiment.link(), source), 1)[0], 1000);
}

#[test]
fn a_picture_that_is_too_large_is_shrunk_on_request() {
    let mut pgm = b"P5 2052 2050 255\n".to_vec();
    pgm.extend((0..2052 * 2050).map(|index| [10, 20, 100, 200][index % 4]));
    let (cause, offers) = message_on("uchar", &binary(&pgm));
    assert!(cause.contains("2,052 × 2,050") && cause.contains("1,026 × 1,025"), "{cause}");
    let report = run_as_chosen("uchar", binary(&pgm), "", &offers).unwrap();
    assert_eq!(report.data_shape.unwrap().size, [1026, 1025]);
    assert_eq!(report.buffer("x").unwrap().to_vec()[..4], [15, 150, 15, 150]);
    assert_eq!(message_on("uchar", &FileContents::Oversized([8000, 6000])).1, [ReadChoice::Shrink(4)]);
}

#[test]
fn bytes_from_numpy_are_numbers_until_they_are_called_a_picture() {
    with_numpy(
        "np.save('bytes', np.array([[[255, 0, 0], [0, 9, 0]]], 'u1'))\nnp.save('bools', np.eye(4, dtype=bool)[None, :2])",
    );
    let file = |name: &str| binary(&std::fs::read(format!("{}/{name}.npy", env!("CARGO_TARGET_TMPDIR"))).unwrap());
    for ty in ["uchar", "float"] {
        assert_eq!(numbers(&run_with(ty, file("bytes"), "").unwrap()), "255 0 0 0 9 0");
        assert_eq!(numbers(&run_with(ty, file("bools"), "").unwrap()), "1 0 0 0 0 1 0 0");
    }
    let (_, offers) = message_on("uchar", &file("bytes"));
    assert_eq!(numbers(&run_as_chosen("uchar", file("bytes"), "", &offers).unwrap()), "76 5");
    assert_eq!(numbers(&run_with("uchar4", file("bytes"), "").unwrap()), "255 0 0 255 0 9 0 255");
}

fn with_numpy(code: &str) {
    let program = format!("import os, numpy as np\nos.chdir({:?})\n{code}", env!("CARGO_TARGET_TMPDIR"));
    let succeeds =
        |python: &str| Command::new(python).args(["-c", &program]).status().is_ok_and(|status| status.success());
    assert!(succeeds("/usr/bin/python3") || succeeds("python3"), "this needs Python with NumPy, and must hold: {code}");
}

#[test]
fn numpy_and_the_page_read_each_others_files() {
    let cases = [
        ("float", "(np.arange(6).reshape(2, 3) / 4).astype('f4')"),
        ("double", "np.asfortranarray(np.arange(12).reshape(3, 4) / 7).astype('>f8')"),
        ("int", "np.arange(-3, 3)"),
        ("ulong", "np.array([2 ** 64 - 1, 5], 'u8')"),
        ("short", "np.array([[1, -2], [3, 4]], 'i1')"),
        ("float", "np.array([0.5, np.inf, -2], 'f2')"),
        ("uchar", "np.array([True, False])"),
        ("float3", "np.arange(12, dtype='f4').reshape(4, 3)"),
        ("uchar4", "np.asfortranarray(np.arange(24, dtype='u1').reshape(2, 3, 4))"),
    ];
    let mut saving = String::from("np.save('complex', np.ones(2, 'c8'))\n");
    let mut checking = String::new();
    for (number, (_, array)) in cases.iter().enumerate() {
        saving += &format!("np.save('theirs{number}', {array})\n");
        checking += &format!("assert np.array_equal(np.load('ours{number}.npy'), {array}), {number}\n");
    }
    with_numpy(&saving);
    let path = |name: String| format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"));
    for (number, (ty, _)) in cases.iter().enumerate() {
        let report = run_with(ty, binary(&std::fs::read(path(format!("theirs{number}.npy"))).unwrap()), "").unwrap();
        let buffer = buffers_of(&report).remove(0);
        let shape = buffer.shape(buffer.columns(None), buffer.layout);
        std::fs::write(path(format!("ours{number}.npy")), npy(&buffer.after, &shape)).unwrap();
        let table = table_rows(&buffer.after, &shape, 0, 1) + &table_rows(&buffer.after, &shape, 1, u32::MAX);
        assert_eq!(numbers(&run_with(ty, FileContents::Text(table), "").unwrap()), numbers(&report));
    }
    with_numpy(&checking);
    let complex = run_with("float", binary(&std::fs::read(path("complex.npy".into())).unwrap()), "");
    assert!(complex.err().unwrap().contains("<c8"));
}
