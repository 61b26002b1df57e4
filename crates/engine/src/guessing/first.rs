//! The first guess at each argument. What the code does with a parameter decides, and otherwise its name.

use ndrange_lab_core::protocol::{Parameter, ParameterKind, Spec};
use ndrange_launch::{Range, per_axis, volume};

use super::uses::{ParameterUse, Uses};

/// The width of a filter.
const WINDOW: u64 = 3;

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

pub fn first_guess(parameters: &[Parameter], uses: &Uses, range: &Range) -> Vec<Spec> {
    let end = |sizes: [u32; 3]| per_axis(|axis| u64::from(range.offset[axis]) + u64::from(sizes[axis]));
    let product = |sizes: [u64; 3]| sizes.into_iter().fold(1, u64::saturating_mul);
    let (wanted, covered) = (end(range.wanted), product(end(range.extent)));
    let is_buffer = |parameter: &Parameter| parameter.kind == ParameterKind::Buffer && !parameter.is_implicit;
    let last_buffer =
        parameters.iter().rposition(is_buffer).filter(|&last| parameters.iter().position(is_buffer) != Some(last));

    let names_an_output = parameters.iter().any(|parameter| is_buffer(parameter) && is_named(parameter, &OUTPUT_NAMES));

    let spec = |(place, parameter): (usize, &Parameter)| {
        let (has, own) = (|words: &[&str]| is_named(parameter, words), uses.parameters[place]);
        let value = |value: u64| Spec { value: Some(value.into()), ..Spec::default() };
        match parameter.kind {
            ParameterKind::Local => Spec {
                local_bytes: Some(volume(range.group).saturating_mul(parameter.element_bytes)),
                ..Spec::default()
            },
            ParameterKind::Buffer => {
                let is_last = last_buffer == Some(place) && !names_an_output && !has(&INPUT_NAMES);
                // What is both read and written may be a sum that starts at 0, or data that is changed in place.
                let is_output = match (own.is_read, own.is_written) {
                    (true, false) => false,
                    // CUDA starts a `__device__` variable as zeros.
                    _ if parameter.is_implicit => true,
                    (false, true) => true,
                    _ => !parameter.is_const && (has(&OUTPUT_NAMES) || (is_last && (own.is_added_to || !own.is_read))),
                };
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
            ParameterKind::Value => {
                let by_name = match AXIS_NAMES.iter().position(|names| has(names)) {
                    _ if has(&GROUP_NAMES) && has(&["size", "width", "dim"]) => Some(range.group[0].into()),
                    Some(axis) => Some(wanted[axis]),
                    None if has(&COUNT_NAMES) => Some(product(wanted)),
                    None => has(&SIDE_NAMES).then_some(wanted[0]),
                };
                value(by_use(own, wanted, range.dim(), by_name).or(by_name).unwrap_or(1))
            }
        }
    };
    parameters.iter().enumerate().map(spec).collect()
}

/// `ends` are where the unpadded range ends on each axis.
fn by_use(own: ParameterUse, ends: [u64; 3], dim: usize, by_name: Option<u64>) -> Option<u64> {
    let single = |axes: u8| axes.is_power_of_two().then(|| axes.trailing_zeros() as usize).filter(|&axis| axis < dim);
    match (single(own.guarded_axes), single(own.multiplied_axes)) {
        _ if own.is_window && own.multiplied_axes == 0 && !own.is_a_bound => Some(WINDOW),
        (Some(axis), _) => Some(ends[axis]),
        _ if own.guarded_axes != 0 => by_name.or(Some(ends.into_iter().fold(1, u64::saturating_mul))),
        // The length of a row is the extent of the axis that runs along it.
        (_, Some(axis)) if dim == 2 && by_name.is_none_or(|named| named < ends[1 - axis]) => Some(ends[1 - axis]),
        _ => None,
    }
}
