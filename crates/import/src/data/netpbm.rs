//! PGM and PPM pictures, in text or in binary.

use super::array::{Array, level_type};
use super::errors::FileError;
use super::raster::{Raster, check_size};

/// Its sides are divided by `divisor`.
pub fn read_netpbm(file: &[u8], divisor: u32) -> Result<Array, FileError> {
    let (magic, mut rest) = file.split_at_checked(2).ok_or(FileError::UnknownFormat)?;
    let (channels, is_text) = match magic {
        b"P2" => (1, true),
        b"P3" => (3, true),
        b"P5" => (1, false),
        b"P6" => (3, false),
        _ => return Err(FileError::UnknownFormat),
    };
    let width = take_number(&mut rest).ok_or(FileError::NetpbmHeader)?;
    let height = take_number(&mut rest).ok_or(FileError::NetpbmHeader)?;
    let Some(Ok(white @ 1..)) = take_number(&mut rest).map(u16::try_from) else {
        return Err(FileError::NetpbmHeader);
    };
    let size = [width, height];
    check_size(size, divisor)?;
    let levels = if is_text {
        &text_levels(rest, white)?
    } else {
        let pixel_bytes = channels * level_type(white).size() as usize;
        let byte_count = (width as usize).saturating_mul(height as usize).saturating_mul(pixel_bytes);
        binary_levels(rest, byte_count).ok_or(FileError::Damaged)?
    };
    Raster { size, channels, white, levels }.picture(divisor)
}

/// Takes the next number, after any spaces and comments.
fn take_number(rest: &mut &[u8]) -> Option<u32> {
    while let [b'#', comment @ ..] = rest.trim_ascii_start() {
        let line_end = comment.iter().position(|byte| b"\r\n".contains(byte))?;
        *rest = &comment[line_end..];
    }
    let text = rest.trim_ascii_start();
    let digit_count = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    *rest = &text[digit_count..];
    str::from_utf8(&text[..digit_count]).ok()?.parse().ok()
}

/// Gives them as a binary file would hold them.
fn text_levels(mut rest: &[u8], white: u16) -> Result<Vec<u8>, FileError> {
    let unused_bytes = size_of::<u32>() - level_type(white).size() as usize;
    let mut levels = Vec::new();
    while let Some(level) = take_number(&mut rest) {
        if level > white.into() {
            return Err(FileError::LevelAboveWhite { white, level });
        }
        levels.extend_from_slice(&level.to_be_bytes()[unused_bytes..]);
    }
    Ok(levels)
}

/// `None` unless they take exactly so many bytes.
fn binary_levels(rest: &[u8], byte_count: usize) -> Option<&[u8]> {
    // One space ends the header. A program on Windows may have written a line break of two.
    let gap = if rest.starts_with(b"\r\n") && rest.len() - 2 == byte_count { 2 } else { 1 };
    let (levels, surplus) = rest.get(gap..)?.split_at_checked(byte_count)?;
    surplus.trim_ascii().is_empty().then_some(levels)
}
