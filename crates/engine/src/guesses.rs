//! Arguments that let a pasted kernel run at once.

use ndrange_lab_core::protocol::{Parameter, ParameterKind, Spec};
use ndrange_launch::{Range, per_axis, volume};

const AXIS_NAMES: [&[&str]; 3] = [
    &["w", "wa", "wb", "nx", "width", "cols", "columns", "pitch", "lda", "ldb", "ldc"],
    &["h", "ha", "hb", "ny", "height", "rows"],
    &["d", "nz", "depth"],
];
const GROUP_NAMES: [&str; 4] = ["block", "tile", "local", "group"];
/// In more than one dimension, these are one side of a square.
const SIDE_NAMES: [&str; 11] = ["n", "m", "k", "ni", "nj", "nk", "nl", "sz", "dim", "size", "order"];
const COUNT_NAMES: [&str; 9] = ["count", "len", "num", "total", "elem", "points", "bodies", "items", "pixels"];
const OUTPUT_NAMES: [&str; 5] = ["out", "res", "dst", "dest", "sum"];
const INPUT_NAMES: [&str; 3] = ["in", "input", "src"];

fn is_named(parameter: &Parameter, words: &[&str]) -> bool {
    let name = parameter.name.to_lowercase();
    words.iter().any(|word| if word.len() < 3 { name == *word } else { name.contains(word) })
}

pub fn guess(parameters: &[Parameter], range: &Range) -> Vec<Spec> {
    let end = |sizes: [u32; 3]| per_axis(|axis| u64::from(range.offset[axis]) + u64::from(sizes[axis]));
    let product = |sizes: [u64; 3]| sizes.into_iter().fold(1, u64::saturating_mul);
    let (wanted, covered) = (end(range.wanted), product(end(range.extent)));
    let is_buffer = |parameter: &Parameter| parameter.kind == ParameterKind::Buffer;
    let last_buffer =
        parameters.iter().rposition(is_buffer).filter(|&last| parameters.iter().position(is_buffer) != Some(last));

    let names_an_output = parameters.iter().any(|parameter| is_buffer(parameter) && is_named(parameter, &OUTPUT_NAMES));

    let spec = |(place, parameter): (usize, &Parameter)| {
        let has = |words: &[&str]| is_named(parameter, words);
        let value = |value: u64| Spec { value: Some(value.into()), ..Spec::default() };
        match parameter.kind {
            ParameterKind::Local => Spec {
                local_bytes: Some(volume(range.group).saturating_mul(parameter.element_bytes)),
                ..Spec::default()
            },
            ParameterKind::Buffer => {
                let is_last = last_buffer == Some(place) && !names_an_output && !has(&INPUT_NAMES);
                let is_output = !parameter.is_const && (has(&OUTPUT_NAMES) || is_last);
                let fill = if is_output || parameter.is_struct { 0.into() } else { "index".into() };
                Spec {
                    length: Some(covered.saturating_mul(parameter.scalars_per_element().into())),
                    fill: Some(fill),
                    ..Spec::default()
                }
            }
            ParameterKind::Value if parameter.is_struct => {
                Spec { bytes: Some(vec![0; parameter.element_bytes.min(1 << 16) as usize]), ..Spec::default() }
            }
            ParameterKind::Value if parameter.scalar.is_float() => value(2),
            ParameterKind::Value if parameter.scalar.size() < 4 => value(1),
            ParameterKind::Value => value(match AXIS_NAMES.iter().position(|names| has(names)) {
                _ if has(&GROUP_NAMES) && has(&["size", "width", "dim"]) => range.group[0].into(),
                Some(axis) => wanted[axis],
                None if has(&COUNT_NAMES) => product(wanted),
                None if has(&SIDE_NAMES) => wanted[0],
                None => 1,
            }),
        }
    };
    parameters.iter().enumerate().map(spec).collect()
}
