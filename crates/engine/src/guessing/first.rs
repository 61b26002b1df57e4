//! The first guess at each argument. What the code does with a parameter decides, and otherwise its name.

use ndrange_experiment::{DataShape, Fill, Filling, Parameter, ParameterKind, Spec, set_member};
use ndrange_launch::{Range, per_axis, volume};
use ndrange_values::ResourceShape;
use serde_json::Value;

use super::images::{guessed_image, guessed_sampler};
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

/// A vector with such a name holds the launch's size along each axis.
const SHAPE_NAMES: [&str; 6] = ["size", "dim", "grid", "shape", "resolution", "extent"];

fn is_named(name: &str, words: &[&str]) -> bool {
    let name = name.to_lowercase();
    words.iter().any(|word| if word.len() < 3 { name == *word } else { name.contains(word) })
}

/// Sizes follow `data` where there is some, and otherwise the launch.
pub fn first_guess(parameters: &[Parameter], uses: &Uses, range: &Range, data: Option<DataShape>) -> Vec<Spec> {
    let end = |sizes: [u32; 3]| per_axis(|axis| u64::from(range.offset[axis]) + u64::from(sizes[axis]));
    let product = |sizes: [u64; 3]| sizes.into_iter().fold(1, u64::saturating_mul);
    let picture = data.filter(|data| data.size[1] > 1).map(|data| [data.size[0].into(), data.size[1].into(), 1]);
    let of_data =
        if range.dim() == 1 { data.map(|data| [data.elements(), 1, 1]) } else { picture.filter(|_| range.dim() == 2) };
    let wanted = of_data.unwrap_or(end(range.wanted));
    // A launch that only rounds the data's size up to whole groups needs a guard, and no longer buffers.
    let fits_data = (0..3)
        .all(|axis| wanted[axis].next_multiple_of(range.group[axis].max(1).into()) == u64::from(range.extent[axis]));
    let covered = product(of_data.filter(|_| fits_data).unwrap_or(end(range.extent)));
    let is_buffer = |parameter: &Parameter| parameter.kind == ParameterKind::Buffer && !parameter.is_implicit;
    let last_buffer =
        parameters.iter().rposition(is_buffer).filter(|&last| parameters.iter().position(is_buffer) != Some(last));

    let names_an_output =
        parameters.iter().any(|parameter| is_buffer(parameter) && is_named(&parameter.name, &OUTPUT_NAMES));

    let spec = |(place, parameter): (usize, &Parameter)| {
        let has = |words: &[&str]| is_named(&parameter.name, words);
        let own = uses.parameters[place];
        let value = |value: u64| Spec::Value(value.into());
        match parameter.kind {
            ParameterKind::Image => guessed_image(
                parameter,
                data.map_or([0, 1].map(|axis| wanted[axis].try_into().unwrap_or(u32::MAX)), |data| data.size),
            ),
            ParameterKind::Sampler => guessed_sampler(parameter),
            ParameterKind::Local => Spec::Local(volume(range.group).saturating_mul(parameter.element_bytes)),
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
                let is_mixed = parameter.is_struct && parameter.shown_as() == parameter.scalar;
                let fill = Some(if is_output || is_mixed { Fill::zero() } else { Fill::Index });
                let Some(shape) = &parameter.resource else {
                    let length = Some(covered.saturating_mul(parameter.scalars_per_element().into()));
                    return Spec::Filled(Filling { length, fill, seed: None });
                };
                let bytes = covered.saturating_mul(shape.stride.into()).saturating_add(shape.fixed_bytes.into());
                let is_one_number = matches!(&shape.members[..], [only] if only.count == Some(1)) && parameter.is_const;
                let has_values = (parameter.is_struct && !is_output) || is_one_number;
                let value = has_values.then(|| member_values(&parameter.name, shape, wanted, range)).flatten();
                let is_all_members =
                    shape.members.iter().all(|member| member.numbers().is_some_and(|count| count <= 16));
                let length = Some(bytes / u64::from(parameter.scalar.size()));
                let buffer = Spec::Filled(Filling { length, fill, seed: None });
                match value {
                    Some(value) if is_all_members => Spec::Value(value),
                    Some(value) => buffer.with_value(value),
                    None => buffer,
                }
            }
            ParameterKind::Value if parameter.resource.is_some() && parameter.lanes > 1 && has(&SHAPE_NAMES) => {
                Spec::Value(shape_of(wanted, parameter.lanes).into())
            }
            ParameterKind::Value if parameter.is_struct => {
                Spec::Bytes(vec![0; parameter.element_bytes.min(1 << 16) as usize])
            }
            ParameterKind::Value if parameter.scalar.is_float() => value(2),
            ParameterKind::Value if parameter.scalar.size() < 4 => value(1),
            ParameterKind::Value => {
                let side = AXIS_NAMES.iter().position(|names| has(names)).zip(picture).map(|(axis, sides)| sides[axis]);
                let by_name = by_name(&parameter.name, wanted, range);
                value(
                    side.filter(|_| !own.is_window)
                        .or(by_use(own, wanted, range.dim(), by_name))
                        .or(by_name)
                        .unwrap_or(1),
                )
            }
        }
    };
    parameters.iter().enumerate().map(spec).collect()
}

fn by_name(name: &str, ends: [u64; 3], range: &Range) -> Option<u64> {
    let has = |words: &[&str]| is_named(name, words);
    match AXIS_NAMES.iter().position(|names| has(names)) {
        _ if has(&GROUP_NAMES) && has(&["size", "width", "dim"]) => Some(range.group[0].into()),
        Some(axis) => Some(ends[axis]),
        None if has(&COUNT_NAMES) => Some(ends.into_iter().fold(1, u64::saturating_mul)),
        None => has(&SIDE_NAMES).then_some(ends[0]),
    }
}

fn shape_of(ends: [u64; 3], lanes: u8) -> Vec<Value> {
    ends.into_iter().chain([1]).take(lanes.into()).map(Value::from).collect()
}

/// For the short members of a WGSL struct, by their names alone. `None` if it has none.
fn member_values(variable: &str, shape: &ResourceShape, ends: [u64; 3], range: &Range) -> Option<Value> {
    let mut value = Value::Null;
    for member in &shape.members {
        let Some(count) = member.numbers().filter(|&count| count <= 16) else { continue };
        let name = member.name.rsplit('.').find(|name| !name.is_empty()).unwrap_or(variable);
        // A float called `m` or `k` is seldom a size.
        let size = by_name(name, ends, range).filter(|_| !member.scalar.is_float() || name.len() > 2);
        let numbers = match count {
            2..=4 if member.count == Some(1) && is_named(name, &SHAPE_NAMES) => shape_of(ends, member.lanes),
            _ => vec![size.unwrap_or(if member.scalar.is_float() { 2 } else { 1 }).into(); count],
        };
        set_member(&mut value, &member.name, numbers);
    }
    Some(value).filter(|value| !value.is_null())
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
