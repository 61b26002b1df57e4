//! What the name of a parameter says about it.

use ndrange_launch::Range;

/// The size along x, along y and along z.
const AXIS_NAMES: [&[&str]; 3] = [
    &["w", "wa", "wb", "nx", "width", "cols", "columns", "pitch", "lda", "ldb", "ldc"],
    &["h", "ha", "hb", "ny", "height", "rows"],
    &["d", "nz", "depth"],
];
/// A name with one of each of these, such as `blockSize`, is the size of a group.
const GROUP_NAMES: [&str; 4] = ["block", "tile", "local", "group"];
const GROUP_SIZE_NAMES: [&str; 3] = ["size", "width", "dim"];
/// In more than one dimension, these are one side of a square.
const SIDE_NAMES: [&str; 11] = ["n", "m", "k", "ni", "nj", "nk", "nl", "sz", "dim", "size", "order"];
const COUNT_NAMES: [&str; 9] = ["count", "len", "num", "total", "elem", "points", "bodies", "items", "pixels"];
pub const OUTPUT_NAMES: [&str; 5] = ["out", "res", "dst", "dest", "sum"];
pub const INPUT_NAMES: [&str; 3] = ["in", "input", "src"];
/// A vector with such a name holds the launch's size along each axis.
pub const SHAPE_NAMES: [&str; 6] = ["size", "dim", "grid", "shape", "resolution", "extent"];

/// A word of one or two letters must be the whole name, and a longer one may be a part of it.
pub fn is_named(name: &str, words: &[&str]) -> bool {
    let name = name.to_lowercase();
    words.iter().any(|word| if word.len() < 3 { name == *word } else { name.contains(word) })
}

/// The axis whose size it names, as `width` names that of x.
pub fn named_axis(name: &str) -> Option<usize> {
    AXIS_NAMES.iter().position(|words| is_named(name, words))
}

/// The number that such a name stands for, where `sizes` are those of the problem along each axis.
pub fn size_by_name(name: &str, sizes: [u64; 3], range: &Range) -> Option<u64> {
    if is_named(name, &GROUP_NAMES) && is_named(name, &GROUP_SIZE_NAMES) {
        Some(range.group[0].into())
    } else if let Some(axis) = named_axis(name) {
        Some(sizes[axis])
    } else if is_named(name, &COUNT_NAMES) {
        Some(element_count(sizes))
    } else if is_named(name, &SIDE_NAMES) {
        Some(sizes[0])
    } else {
        None
    }
}

pub fn element_count(sizes: [u64; 3]) -> u64 {
    sizes.into_iter().fold(1, u64::saturating_mul)
}
