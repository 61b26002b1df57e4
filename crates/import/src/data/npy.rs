//! NumPy's `.npy` files.

use ndrange_text::quoted;
use ndrange_values::Scalar;

use super::array::{Array, DAMAGED, count_within_limit};

pub const MAGIC: &[u8] = b"\x93NUMPY";

struct Header<'a> {
    /// Such as `<f4`.
    descr: &'a str,
    is_fortran_order: bool,
    shape: Vec<u32>,
}

/// With the bytes that follow it.
fn header(file: &[u8]) -> Option<(Header<'_>, &[u8])> {
    let (length, rest) = file.get(MAGIC.len() + 2..)?.split_at_checked(if file[MAGIC.len()] == 1 { 2 } else { 4 })?;
    let (text, rest) =
        rest.split_at_checked(length.iter().rev().fold(0, |length, &byte| length << 8 | usize::from(byte)))?;
    let field = |name: &str| Some(str::from_utf8(text).ok()?.split_once(name)?.1.split_once(':')?.1.trim_start());
    let descr = field("descr")?;
    let sides =
        field("shape")?.strip_prefix('(')?.split_once(')')?.0.split(',').map(str::trim).filter(|side| !side.is_empty());
    let shape = sides
        .map(|side| side.trim_end_matches('L').parse::<u64>().ok().map(|side| side.try_into().unwrap_or(u32::MAX)))
        .collect::<Option<_>>()?;
    let descr = if descr.starts_with('[') { "records" } else { descr.split(['\'', '"']).nth(1)? };
    Some((Header { descr, is_fortran_order: field("fortran_order")?.starts_with("True"), shape }, rest))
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

/// Bytes in rows of threes or fours are taken for a picture.
pub fn read_npy(file: &[u8]) -> Result<Array, String> {
    let (Header { descr, is_fortran_order, shape }, stored) =
        header(file).ok_or("This .npy file's header is damaged or cut short.")?;
    let scalar = scalar_named(descr).ok_or_else(|| {
        format!("This .npy file holds {}, and NDRange Lab takes only plain integers and floats.", quoted(descr))
    })?;
    let channels = if let (Scalar::UChar, &[_, _, channels @ (3 | 4)]) = (scalar, &shape[..]) {
        Some(channels as usize)
    } else {
        None
    };
    let count = count_within_limit(&shape[..channels.map_or(shape.len(), |_| 2)])? * channels.unwrap_or(1);
    let size = scalar.size() as usize;
    if stored.len() != count * size {
        return Err(DAMAGED.into());
    }
    // In Fortran's order it is the first axis that changes fastest.
    let transposed = |index: usize| {
        shape
            .iter()
            .rev()
            .fold((0, index), |(place, rest), &side| {
                (place * side as usize + rest % side as usize, rest / side as usize)
            })
            .0
    };
    let mut bytes = match is_fortran_order {
        true => (0..count).flat_map(|index| &stored[transposed(index) * size..][..size]).copied().collect(),
        false => stored.to_vec(),
    };
    if descr.starts_with('>') {
        bytes.chunks_mut(size).for_each(<[u8]>::reverse);
    }
    Ok(match channels {
        Some(channels) => Array::picture(
            [shape[1], shape[0]],
            bytes
                .chunks(channels)
                .flat_map(|pixel| [pixel[0], pixel[1], pixel[2], *pixel.get(3).unwrap_or(&255)])
                .collect(),
        ),
        None => Array { scalar, shape, is_picture: false, bytes },
    })
}
