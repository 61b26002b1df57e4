//! Random host programs, built by the C compiler and run with a stub that prints the launch.

use std::collections::BTreeMap;
use std::process::Command;

use fastrand::Rng;
use ndrange_import::read_pasted_with;

const PROGRAMS: u64 = 400;
const NAMES: [&str; 4] = ["a", "b", "c", "d"];

/// The reader is not shown this, as it would not be shown a header.
const HIDDEN: &str = r#"#include <math.h>
#include <stdio.h>
#include <stdlib.h>
static int outside(void) { return 37; }
static void query(size_t *size) { *size = 48; }
#define clEnqueueNDRangeKernel(q, k, dim, offset, global, local, ...) \
    printf("%zux%zu %zux%zu\n", global[0], global[1], local[0], local[1])
"#;

const HELPERS: &str = "#define DIV_UP(n, by) (((n) + (by) - 1) / (by))
#define SIDE 12 // SIDE 13
static size_t round_up(size_t n, size_t by) { if (n % by == 0) return n; return n + by - n % by; }
static void twice(size_t *size) { *size *= 2; }
";

fn expression(random: &mut Rng, depth: u32) -> String {
    if depth == 0 {
        let name = random.choice(NAMES).unwrap();
        let number = random.u32(1..300);
        return match random.usize(..6) {
            0..=2 => name.into(),
            3 => number.to_string(),
            4 => "SIDE".into(),
            _ => "g[0]".into(),
        };
    }
    let x = expression(random, depth - 1);
    let y = expression(random, depth - 1);
    let z = expression(random, depth - 1);
    let by = random.u32(2..17);
    match random.u8(..12) {
        0 => format!("{x} + {y} * {by}"),
        1 => format!("({x}) / {by}"),
        2 => format!("(int)({x}) % {by} + 1"),
        3 => format!("({x} > {y} ? {z} : {by})"),
        4 => format!("DIV_UP({x}, {by})"),
        5 => format!("round_up({x}, {by})"),
        6 => format!("ceil(({x}) / (float){by})"),
        7 => format!("(((int)({x}) + 63) & ~63)"),
        8 => format!("((size_t)({x}) << 2 >> 1)"),
        9 => format!("({x}) * 1.5f"),
        _ => x,
    }
}

fn statement(random: &mut Rng, depth: u32) -> String {
    let name = random.choice(["a", "b", "c", "d", "g[0]", "g[1]", "l[1]"]).unwrap();
    let value = expression(random, 1);
    // The kinds from 9 on have statements within them.
    let kind = random.u8(..if depth == 0 { 9 } else { 17 });
    let other = expression(random, 1);
    let mut inner = || statement(random, depth - 1);
    match kind {
        0 | 1 => format!("{name} = {value};"),
        2 => format!("{name} += {value};"),
        3 => format!("{name}++;"),
        4 => format!("fprintf(stderr, \"{name} = 5; /* \");  // {name} = 6;\n"),
        5 => "twice(&d);".into(),
        6 => format!("{{ int a = 7; b = a + {other}; }}"),
        7 => format!("{name} = outside();"),
        8 => "query(&d);".into(),
        9 | 10 => format!("if ({value} < {other}) {{ {} }} else {{ {} }}", inner(), inner()),
        11 => format!("if (outside() > 9) {{ {} }}", inner()),
        12 => format!("for (int i = 0; i < 3; i++) {{ {} if (i == 1) continue; {} }}", inner(), inner()),
        13 => format!("for (int i = 0; i < 4; i++) {{ if (outside() < 35 + i * 2) break; {} }}", inner()),
        14 => "while (d % 16) d++;".into(),
        15 => format!("switch (outside()) {{ case 37: {{ {} }} break; default: {name} = 2; }}", inner()),
        _ => format!("\n#if SIDE > 20\n{}\n#else\n{}\n#endif\n", inner(), inner()),
    }
}

fn body(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let statements = Vec::from_iter((0..random.u8(1..6)).map(|_| statement(random, 2))).join("\n");
    format!(
        "{{\nint a = 100; unsigned b = 64; float c = 10.5f; size_t d = 1000, g[2] = {{8, 8}}, l[2] = {{4}};\n\
         {statements}\n\
         g[1] += {}; l[0] = {};\nclEnqueueNDRangeKernel(queue, kernel, 2, NULL, g, l, 0, NULL, NULL);\n}}\n",
        expression(random, 2),
        expression(random, 1)
    )
}

#[test]
fn the_reader_gives_the_launch_that_a_program_makes_or_names_what_it_cannot_know() {
    let path = format!("{}/host_programs", env!("CARGO_TARGET_TMPDIR"));
    let bodies = Vec::from_iter((0..PROGRAMS).map(body));
    std::fs::write(format!("{path}.c"), format!("{HIDDEN}{HELPERS}int main(void) {{{}}}", bodies.concat())).unwrap();
    assert!(Command::new("cc").args(["-w", &format!("{path}.c"), "-lm", "-o", &path]).status().unwrap().success());
    let printed = String::from_utf8(Command::new(&path).output().unwrap().stdout).unwrap();
    assert_eq!(printed.lines().count(), bodies.len());

    let mut certain = 0;
    for (body, launch) in bodies.iter().zip(printed.lines()) {
        let text = format!("{HELPERS}int main(void) {body}");
        let pasted = read_pasted_with(&text, &BTreeMap::new()).unwrap().remove(0);
        assert_eq!(pasted.unresolved.is_empty(), pasted.unknown.is_empty(), "{text}\n{pasted:?}");
        if !pasted.assumed.is_empty() {
            continue;
        }
        for (wanted, real) in ["global", "local"].into_iter().zip(launch.split(' ')) {
            if let Some((_, read)) = pasted.keys.iter().find(|(key, _)| key == wanted) {
                assert_eq!(read.replace(", ", "x"), real, "{text}");
                certain += 1;
            }
        }
    }
    println!("{certain} of {} sizes were read for certain", 2 * PROGRAMS);
    assert!(certain > PROGRAMS);
}
