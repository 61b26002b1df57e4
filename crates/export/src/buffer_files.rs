//! One buffer as a file that NumPy, a spreadsheet or this page can open.

use ndrange_text::joined;
use ndrange_values::Values;

/// `shape` counts its numbers without their padding.
pub fn npy(values: &Values, shape: &[u32]) -> Vec<u8> {
    let scalar = values.scalar;
    let size = values.scalar.size() as usize;
    let kind = if scalar.is_float() {
        'f'
    } else if scalar.is_signed() {
        'i'
    } else {
        'u'
    };
    let sides = joined(shape.iter().map(|side| format!("{side},")), " ");
    let header = format!("{{'descr': '<{kind}{size}', 'fortran_order': False, 'shape': ({sides})}}");
    // The numbers start at a multiple of 64 bytes.
    let header = format!("{header:0$}\n", (header.len() + 11).next_multiple_of(64) - 11);
    let mut file = [&b"\x93NUMPY\x01\x00"[..], &(header.len() as u16).to_le_bytes(), header.as_bytes()].concat();
    values
        .bytes
        .to_vec()
        .chunks_exact(values.stride as usize * size)
        .for_each(|element| file.extend(&element[..values.lanes as usize * size]));
    file
}

/// So many rows from `start`. A row holds all but the first axis of `shape`.
pub fn table_rows(values: &Values, shape: &[u32], start: u32, count: u32) -> String {
    let per_row: u32 = shape[1..].iter().product();
    let stored = per_row / values.lanes * values.stride;
    let numbers = values.scalars(start * stored..start.saturating_add(count).min(shape[0]) * stored);
    let row = |row: &[_]| {
        joined(row.chunks(values.stride as usize).flat_map(|element| &element[..values.lanes as usize]), ",") + "\r\n"
    };
    // Without a heading, two columns could be read as one with decimal commas. No parameter can have these names.
    let heading = if start == 0 && per_row == 2 { "column 1,column 2\r\n" } else { "" };
    String::from_iter([heading.into()].into_iter().chain(numbers.chunks(stored.max(1) as usize).map(row)))
}
