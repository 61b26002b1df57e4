//! One buffer as a file that NumPy, a spreadsheet or this page can open.

use ndrange_text::joined;
use ndrange_values::{Scalar, Values};

/// The start of a `.npy` file of version 1.0.
const NPY_MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
/// The numbers of a `.npy` file start at a multiple of so many bytes.
const NPY_ALIGNMENT: usize = 64;

/// `shape` counts its numbers without their padding.
pub fn npy(values: &Values, shape: &[u32]) -> Vec<u8> {
    let header = npy_header(values.scalar, shape);
    let mut file = NPY_MAGIC.to_vec();
    file.extend_from_slice(&(header.len() as u16).to_le_bytes());
    file.extend_from_slice(header.as_bytes());
    let size = values.scalar.size() as usize;
    for element in values.bytes.to_vec().chunks_exact(values.stride as usize * size) {
        file.extend_from_slice(&element[..values.lanes as usize * size]);
    }
    file
}

/// A Python dictionary, padded with spaces and ended by a line break.
fn npy_header(scalar: Scalar, shape: &[u32]) -> String {
    let kind = if scalar.is_float() {
        'f'
    } else if scalar.is_signed() {
        'i'
    } else {
        'u'
    };
    let size = scalar.size();
    let sides = joined(shape.iter().map(|side| format!("{side},")), " ");
    let dictionary = format!("{{'descr': '<{kind}{size}', 'fortran_order': False, 'shape': ({sides})}}");
    let other_bytes = NPY_MAGIC.len() + size_of::<u16>() + "\n".len();
    let width = (dictionary.len() + other_bytes).next_multiple_of(NPY_ALIGNMENT) - other_bytes;
    format!("{dictionary:width$}\n")
}

/// So many rows from `start`. A row holds all but the first axis of `shape`.
pub fn table_rows(values: &Values, shape: &[u32], start: u32, count: u32) -> String {
    let columns: u32 = shape[1..].iter().product();
    // This includes the padding of vectors.
    let stored_per_row = columns / values.lanes * values.stride;
    let end = start.saturating_add(count).min(shape[0]);
    let numbers = values.scalars(start * stored_per_row..end * stored_per_row);
    let mut text = String::new();
    // Without a heading, two columns could be read as one with decimal commas. No parameter can have these names.
    if start == 0 && columns == 2 {
        text += "column 1,column 2\r\n";
    }
    for row in numbers.chunks(stored_per_row.max(1) as usize) {
        let cells = row.chunks(values.stride as usize).flat_map(|element| &element[..values.lanes as usize]);
        text += &joined(cells, ",");
        text += "\r\n";
    }
    text
}
