//! Files as data for a buffer, and buffers as files. NumPy is the judge of `.npy`.

use std::process::Command;

use ndrange_experiment::{Experiment, FileContents, FileSpec, Key, Spec};
use ndrange_export::{npy, table_rows};
use ndrange_import::data::read_data;
use ndrange_protocol::{Report, buffers_of};

use crate::common::simulate;

/// Runs a kernel that does nothing with a buffer `x` of this type. An empty `layout` leaves it to the page.
fn run_with(ty: &str, contents: FileContents, layout: &str) -> Result<Report, String> {
    let source = format!("kernel void k(global {ty} *x, int width, int height) {{}}");
    let (file, _) = read_data(&contents, &simulate("", &source).parameters[0])?;
    let mut experiment = Experiment::from_link("global=1");
    let spec = |name: &str| {
        Spec::File(FileSpec {
            name: name.into(),
            layout: serde_json::from_value(layout.into()).ok(),
            ..FileSpec::default()
        })
    };
    experiment
        .add_file("my \"file\"", file, |experiment, name| experiment.set_arguments(&[Some(spec(name)), None, None]));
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
    assert!(read_data(&binary(header), &parameter).is_ok());
    let originals = [&header[..], b"P3 1 2 255\n1 2 3 4 5 6", b"P5 2 1 300\nabcd", b"a;x\n1,5;\"2\"\n3;4\n"];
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
        let _ = read_data(&binary(&file), &parameter);
        let _ = read_data(&FileContents::Text(String::from_utf8_lossy(&file).into()), &parameter);
    }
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
