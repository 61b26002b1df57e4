//! PGM and PPM pictures, in text or in binary.

use super::array::{Array, count_within_limit};
use super::errors::FileError;

/// The picture's levels are scaled to 255.
pub fn read_netpbm(file: &[u8]) -> Result<Array, FileError> {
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
    let Some(white @ 1..=65_535) = take_number(&mut rest) else {
        return Err(FileError::NetpbmHeader);
    };
    let count = count_within_limit(&[width, height])? * channels;
    let levels = if is_text { text_levels(rest, count) } else { binary_levels(rest, count, white) };
    let levels = levels.ok_or(FileError::Damaged)?;
    if let Some(&level) = levels.iter().find(|&&level| level > white) {
        return Err(FileError::LevelAboveWhite { white, level });
    }
    let mut rgba = Vec::with_capacity(count / channels * 4);
    for pixel in levels.chunks(channels) {
        let opaque = match *pixel {
            [red, green, blue] => [red, green, blue, white],
            _ => [pixel[0], pixel[0], pixel[0], white],
        };
        rgba.extend(opaque.map(|level| ((level * 255 + white / 2) / white) as u8));
    }
    Ok(Array::picture([width, height], rgba))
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

/// `None` unless there are exactly `count` levels.
fn text_levels(mut rest: &[u8], count: usize) -> Option<Vec<u32>> {
    let mut levels = Vec::new();
    for _ in 0..count {
        levels.push(take_number(&mut rest)?);
    }
    take_number(&mut rest).is_none().then_some(levels)
}

/// `None` unless there are exactly `count` levels. A level of two bytes is big-endian.
fn binary_levels(rest: &[u8], count: usize, white: u32) -> Option<Vec<u32>> {
    let level_size = if white > 255 { 2 } else { 1 };
    let raster_size = count * level_size;
    // One space ends the header. A program on Windows may have written a line break of two.
    let gap = if rest.starts_with(b"\r\n") && rest.len() == raster_size + 2 { 2 } else { 1 };
    let (raster, surplus) = rest.get(gap..)?.split_at_checked(raster_size)?;
    if !surplus.trim_ascii().is_empty() {
        return None;
    }
    let level = |bytes: &[u8]| bytes.iter().fold(0, |level, &byte| level << 8 | u32::from(byte));
    Some(raster.chunks(level_size).map(level).collect())
}
