//! What the name of a parameter says about it.

/// The size along x, along y and along z.
const AXIS_NAMES: [&[&str]; 3] = [
    &["w", "wa", "wb", "nx", "width", "cols", "columns", "pitch", "lda", "ldb", "ldc"],
    &["h", "ha", "hb", "ny", "height", "rows"],
    &["d", "nz", "depth"],
];
/// A name with one of each of these, such as `blockSize`, is the size of a group.
pub const GROUP_NAMES: [&str; 4] = ["block", "tile", "local", "group"];
pub const GROUP_SIZE_NAMES: [&str; 3] = ["size", "width", "dim"];
pub const START_NAMES: [&str; 3] = ["first", "start", "begin"];
/// In more than one dimension, these are one side of a square.
pub const SIDE_NAMES: [&str; 11] = ["n", "m", "k", "ni", "nj", "nk", "nl", "sz", "dim", "size", "order"];
pub const COUNT_NAMES: [&str; 9] = ["count", "len", "num", "total", "elem", "points", "bodies", "items", "pixels"];
pub const CHANNEL_NAMES: [&str; 4] = ["chan", "bpp", "components", "nc"];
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

/// Whether it names a side of the data, or a count of its elements or channels.
pub fn names_a_size(name: &str) -> bool {
    let sizes = named_axis(name).is_some()
        || [&COUNT_NAMES[..], &SIDE_NAMES, &CHANNEL_NAMES].iter().any(|words| is_named(name, words));
    sizes && !is_named(name, &GROUP_NAMES)
}

/// The axis of `buffer` whose size it names, as `wA` and `numAColumns` name the width of `A`.
pub fn axis_of_buffer(name: &str, buffer: &str) -> Option<usize> {
    let plain = |name: &str| name.to_lowercase().replace('_', "");
    let name = plain(name);
    let name = name.strip_prefix("num").unwrap_or(&name);
    let buffer = plain(buffer);
    let sides = [name.strip_prefix(&buffer), name.strip_suffix(&buffer)];
    AXIS_NAMES[..2].iter().position(|words| sides.iter().flatten().any(|side| words.contains(side)))
}

pub fn element_count(sizes: [u64; 3]) -> u64 {
    sizes.into_iter().fold(1, u64::saturating_mul)
}

/// The axis along which a variable of this name counts, as `row` counts along y.
pub fn coordinate_axis(name: &str) -> Option<usize> {
    [["x", "col"], ["y", "row"]].iter().position(|words| words.contains(&name.to_lowercase().as_str()))
}
