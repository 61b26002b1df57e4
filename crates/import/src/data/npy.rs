//! NumPy's `.npy` files.

use ndrange_experiment::{Parameter, ParameterKind, ReadChoice};
use ndrange_values::Scalar;

use super::array::{Array, BYTE_WHITE, count_of_numbers, may_be_pixels};
use super::errors::FileError;
use super::raster::{Raster, check_size};
use super::remarks::Remark;

pub const MAGIC: &[u8] = b"\x93NUMPY";

struct Header<'a> {
    /// The byte order and the type of the numbers, such as `<f4`.
    descr: &'a str,
    is_fortran_order: bool,
    shape: Vec<u32>,
}

/// Splits a file into its header and the bytes of its numbers.
fn split_header(file: &[u8]) -> Option<(Header<'_>, &[u8])> {
    let [major_version, _minor_version, rest @ ..] = file.strip_prefix(MAGIC)? else { return None };
    let (length_bytes, rest) = rest.split_at_checked(if *major_version == 1 { 2 } else { 4 })?;
    let length = length_bytes.iter().rev().fold(0, |length, &byte| length << 8 | usize::from(byte));
    let (dictionary, numbers) = rest.split_at_checked(length)?;
    Some((read_header(str::from_utf8(dictionary).ok()?)?, numbers))
}

/// The header is a Python dictionary, such as `{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3)}`.
fn read_header(dictionary: &str) -> Option<Header<'_>> {
    let descr = text_after_key(dictionary, "descr")?;
    let descr = if descr.starts_with('[') { "records" } else { descr.split(['\'', '"']).nth(1)? };
    let is_fortran_order = text_after_key(dictionary, "fortran_order")?.starts_with("True");
    let (sides, _) = text_after_key(dictionary, "shape")?.strip_prefix('(')?.split_once(')')?;
    let mut shape = Vec::new();
    for side in sides.split(',').map(str::trim).filter(|side| !side.is_empty()) {
        // Python 2 writes an L after a long integer.
        let side: u64 = side.trim_end_matches('L').parse().ok()?;
        shape.push(side.try_into().unwrap_or(u32::MAX));
    }
    Some(Header { descr, is_fortran_order, shape })
}

fn text_after_key<'a>(dictionary: &'a str, key: &str) -> Option<&'a str> {
    let (_, rest) = dictionary.split_once(key)?;
    let (_, value) = rest.split_once(':')?;
    Some(value.trim_start())
}

fn scalar_named(descr: &str) -> Option<Scalar> {
    Some(match descr.trim_start_matches(['<', '>', '|', '=']).as_bytes() {
        b"b1" => Scalar::UChar,
        b"f2" => Scalar::Half,
        b"f4" => Scalar::Float,
        b"f8" => Scalar::Double,
        [kind @ (b'i' | b'u'), size @ (b'1' | b'2' | b'4' | b'8')] => {
            Scalar::integer((size - b'0').into(), *kind == b'i')
        }
        _ => return None,
    })
}

/// Gives the file's numbers, unless the visitor or the parameter calls them a picture.
pub fn read_npy(
    file: &[u8],
    parameter: &Parameter,
    choices: &[ReadChoice],
    remarks: &mut Vec<Remark>,
) -> Result<Array, FileError> {
    let (header, stored) = split_header(file).ok_or(FileError::NpyHeader)?;
    let Header { descr, is_fortran_order, shape } = header;
    let scalar = scalar_named(descr).ok_or_else(|| FileError::NpyType(descr.into()))?;
    let divisor = ReadChoice::divisor(choices);
    // Booleans are kept as bytes too.
    let may_be_picture = may_be_pixels(scalar, &shape) && descr.ends_with("u1");
    let count = if may_be_picture {
        check_size([shape[1], shape[0]], divisor)?;
        shape.iter().fold(1, |count: usize, &side| count.saturating_mul(side as usize))
    } else {
        count_of_numbers(scalar, &shape)?
    };
    let size = scalar.size() as usize;
    if stored.len() != count * size {
        return Err(FileError::Damaged);
    }
    let mut bytes = if is_fortran_order { in_c_order(stored, &shape, size) } else { stored.to_vec() };
    let is_big_endian = descr.starts_with('>');
    if is_big_endian {
        for number in bytes.chunks_mut(size) {
            number.reverse();
        }
    }
    if may_be_picture {
        // Only as a picture do threes fit an image, or vectors of four.
        let needs_alpha = shape[2] == 3 && (parameter.kind == ParameterKind::Image || parameter.lanes == 4);
        if needs_alpha || divisor > 1 || choices.contains(&ReadChoice::AsPicture) {
            let size = [shape[1], shape[0]];
            return Raster { size, channels: shape[2] as usize, white: BYTE_WHITE, levels: &bytes }.picture(divisor);
        }
        remarks.push(Remark::MayBePicture);
    }
    Ok(Array { scalar, shape, white: None, bytes })
}

/// In Fortran's order the first axis changes fastest, and in C's the last. Each number has `size` bytes.
fn in_c_order(stored: &[u8], shape: &[u32], size: usize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(stored.len());
    for c_index in 0..stored.len() / size {
        let mut rest = c_index;
        let mut fortran_index = 0;
        for &side in shape.iter().rev() {
            fortran_index = fortran_index * side as usize + rest % side as usize;
            rest /= side as usize;
        }
        bytes.extend_from_slice(&stored[fortran_index * size..][..size]);
    }
    bytes
}
