//! PNG pictures. A browser would correct their colours, multiply them by alpha and cut them to 8 bits.

use zune_png::PngDecoder;
use zune_png::zune_core::bit_depth::BitDepth;
use zune_png::zune_core::bytestream::ZCursor;
use zune_png::zune_core::options::DecoderOptions;

use super::array::{Array, BYTE_WHITE};
use super::errors::FileError;
use super::raster::{Raster, check_size};

pub const MAGIC: &[u8] = b"\x89PNG";
const SIGNATURE_BYTES: usize = 8;
const CHECKSUM_BYTES: usize = 4;
/// A picture is decoded whole before it is shrunk, and may have 8 bytes for each pixel.
const MOST_PIXELS_TO_SHRINK: u64 = 52_000_000;

/// Its sides are divided by `divisor`.
pub fn read_png(file: &[u8], divisor: u32) -> Result<Array, FileError> {
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = PngDecoder::new_with_options(ZCursor::new(file), options);
    decoder.decode_headers().map_err(|_| FileError::Damaged)?;
    let (width, height) = decoder.dimensions().ok_or(FileError::Damaged)?;
    if width as u64 * height as u64 > MOST_PIXELS_TO_SHRINK {
        return Err(FileError::TooLarge);
    }
    let size = [width as u32, height as u32];
    check_size(size, divisor)?;
    let mut levels = decoder.decode_raw().map_err(|_| FileError::Damaged)?;
    let channels = decoder.colorspace().ok_or(FileError::Damaged)?.num_components();
    let white = if decoder.depth() == Some(BitDepth::Sixteen) { u16::MAX } else { BYTE_WHITE };
    if white > BYTE_WHITE
        && let Some(key) = chunk(file, b"tRNS")
    {
        set_alpha_by_key(&mut levels, key);
    }
    Raster { size, channels, white, levels: &levels }.picture(divisor)
}

/// The contents of the first chunk of this kind.
fn chunk<'a>(file: &'a [u8], wanted: &[u8; 4]) -> Option<&'a [u8]> {
    let mut rest = file.get(SIGNATURE_BYTES..)?;
    loop {
        let (length, after_length) = rest.split_first_chunk()?;
        let (kind, after_kind) = after_length.split_first_chunk()?;
        let (contents, after_contents) = after_kind.split_at_checked(u32::from_be_bytes(*length) as usize)?;
        if kind == wanted {
            return Some(contents);
        }
        rest = after_contents.get(CHECKSUM_BYTES..)?;
    }
}

/// Makes the pixels whose colour is `key` transparent. At 16 bits, zune-png 0.5 compares them in the wrong byte order.
fn set_alpha_by_key(levels: &mut [u8], key: &[u8]) {
    for pixel in levels.chunks_exact_mut(key.len() + size_of::<u16>()) {
        let (colour, alpha) = pixel.split_at_mut(key.len());
        alpha.fill(if colour == key { 0 } else { u8::MAX });
    }
}
