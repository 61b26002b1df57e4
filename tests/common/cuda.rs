//! The CUDA test kernels, and what a real card gave for them.

use ndrange_protocol::Report;
use ndrange_values::Number;

pub const KERNELS: &str = include_str!("../data/cuda-kernels.txt");
pub const BUGS: &str = include_str!("../data/cuda-bugs.txt");

/// Of the larger of the value and 1.
const TOLERANCE: f64 = 1e-5;

pub fn part(name: &str) -> &'static str {
    KERNELS.split_once(&format!("\n{name}:")).unwrap().1.split("\n\n").next().unwrap().trim()
}

pub fn in_harness(text: &str) -> String {
    let (outside, inside) = text.split_once("\n--\n").unwrap_or(("", text));
    part("harness").replace("OUTSIDE", outside).replace("INSIDE", inside)
}

/// Each name and text.
pub fn sections(file: &str) -> impl Iterator<Item = (&str, &str)> {
    file.split("\n## ").skip(1).map(|section| section.split_once('\n').unwrap_or((section, "")))
}

/// `stored` has a line for each buffer that is not all zeros, and one for each line that was printed.
pub fn difference(report: &Report, stored: &str) -> Option<String> {
    if !report.has_run() || !report.run.findings.is_empty() {
        return Some(format!("{:?} {:?}", report.verdict.problems, report.run.findings));
    }
    let after = |start: &str| Vec::from_iter(stored.lines().filter_map(|line| line.strip_prefix(start)));
    if after("printed: ") != Vec::from_iter(report.run.printed.lines()) {
        return Some(format!("printed {}", report.run.printed));
    }
    let mut written = report.parameters.iter().zip(&report.run.buffers).filter(|(parameter, _)| !parameter.is_const);
    written.find_map(|(parameter, bytes)| {
        let bytes = bytes.as_ref()?.to_vec();
        let theirs = after(&format!("{}: ", parameter.name)).concat();
        let theirs = theirs.split_whitespace().map(|number| number.parse().unwrap()).chain(std::iter::repeat(0.0));
        let ours = parameter.scalar.values_in(&bytes).map(|bits| Number::of(parameter.scalar, bits).to_f64());
        let room = |right: f64| if parameter.scalar.is_float() { TOLERANCE * right.abs().max(1.0) } else { 0.0 };
        let (index, (ours, theirs)) = ours
            .zip(theirs)
            .enumerate()
            .find(|(_, (ours, theirs))| ours.is_nan() || (ours - theirs).abs() > room(*theirs))?;
        Some(format!("{}[{index}] is {ours}, and {theirs} on the card", parameter.name))
    })
}
