//! PGM and PPM pictures, in text or in binary.

use super::array::{Array, DAMAGED, count_within_limit};

/// The next number, after any spaces and comments.
fn number(rest: &mut &[u8]) -> Option<u32> {
    while let [b'#', comment @ ..] = rest.trim_ascii_start() {
        *rest = &comment[comment.iter().position(|byte| b"\r\n".contains(byte))?..];
    }
    let text = rest.trim_ascii_start();
    let digits;
    (digits, *rest) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    str::from_utf8(digits).ok()?.parse().ok()
}

/// Its levels are scaled to 255.
pub fn read_netpbm(file: &[u8]) -> Result<Array, String> {
    let [b'P', kind @ (b'2' | b'3' | b'5' | b'6'), rest @ ..] = file else {
        return Err("NDRange Lab cannot read this file. It takes a picture, PPM, PGM, CSV or .npy.".into());
    };
    let mut rest = rest;
    let channels = if b"25".contains(kind) { 1 } else { 3 };
    let [Some(width), Some(height), Some(white @ 1..=65_535)] = [(); 3].map(|()| number(&mut rest)) else {
        return Err("This picture's header is damaged. It needs a width, a height and a largest value.".into());
    };
    let count = count_within_limit(&[width, height])? * channels;
    let levels = if b"23".contains(kind) {
        Vec::from_iter(std::iter::from_fn(|| number(&mut rest)).take(count + 1))
    } else {
        let size = if white > 255 { 2 } else { 1 };
        // One space ends the header. A program on Windows may have written a line break of two.
        let gap = if rest.starts_with(b"\r\n") && rest.len() == count * size + 2 { 2 } else { 1 };
        let (raster, surplus) = rest.get(gap..).and_then(|rest| rest.split_at_checked(count * size)).ok_or(DAMAGED)?;
        let levels = raster.chunks(size).map(|bytes| bytes.iter().fold(0, |level, &byte| level << 8 | u32::from(byte)));
        levels.filter(|_| surplus.trim_ascii().is_empty()).collect()
    };
    if levels.len() != count {
        return Err(DAMAGED.into());
    }
    if let Some(level) = levels.iter().find(|&&level| level > white) {
        return Err(format!("This picture says that its largest value is {white}, but it holds {level}."));
    }
    let pixel = |own: &[u32]| {
        [own[0], own[channels / 2], own[channels - 1], white].map(|level| ((level * 255 + white / 2) / white) as u8)
    };
    Ok(Array::picture([width, height], levels.chunks(channels).flat_map(pixel).collect()))
}
