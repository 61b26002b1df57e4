//! A PNG with exactly the given pixels. A browser's canvas changes the colours of those that are not opaque.

use miniz_oxide::deflate::compress_to_vec_zlib;

const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
/// The rest of the header: 8 bits, RGBA, and the usual compression and filters without interlacing.
const FORMAT: [u8; 5] = [8, 6, 0, 0, 0];
const NO_FILTER: u8 = 0;
/// A fast one, since a picture may have millions of pixels.
const COMPRESSION_LEVEL: u8 = 2;

/// A last row that is short ends in transparent pixels.
pub fn png(rgba: &[u8], width: u32) -> Vec<u8> {
    let row_bytes = 4 * width.max(1) as usize;
    let height = rgba.len().div_ceil(row_bytes);
    let mut rows = Vec::with_capacity(height * (row_bytes + 1));
    for row in rgba.chunks(row_bytes) {
        rows.push(NO_FILTER);
        rows.extend_from_slice(row);
    }
    rows.resize(height * (row_bytes + 1), 0);

    let mut file = SIGNATURE.to_vec();
    add_chunk(&mut file, b"IHDR", &[&width.to_be_bytes()[..], &(height as u32).to_be_bytes(), &FORMAT].concat());
    add_chunk(&mut file, b"IDAT", &compress_to_vec_zlib(&rows, COMPRESSION_LEVEL));
    add_chunk(&mut file, b"IEND", &[]);
    file
}

fn add_chunk(file: &mut Vec<u8>, kind: &[u8; 4], contents: &[u8]) {
    file.extend((contents.len() as u32).to_be_bytes());
    let start = file.len();
    file.extend_from_slice(kind);
    file.extend_from_slice(contents);
    let checksum = ndrange_values::crc32(&file[start..]);
    file.extend(checksum.to_be_bytes());
}
