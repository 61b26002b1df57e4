//! Turns a picture's RGBA bytes into the numbers that a buffer or an image holds.

use ndrange_compiler::arithmetic::from_real;
use ndrange_experiment::PixelLayout;
use ndrange_values::{ImageFormat, Scalar};

/// The number that stands for the brightest level.
pub fn usual_white(scalar: Scalar) -> f64 {
    if scalar.is_float() { 1.0 } else { 255.0 }
}

pub fn image_from_pixels(rgba: &[u8], format: ImageFormat) -> Vec<u8> {
    let scalar = format.scalar;
    let white = if format.is_normalized { format.most().into() } else { usual_white(scalar) };
    match format.channels {
        1 => laid_out(rgba, PixelLayout::Grey, scalar, white),
        2 => scaled(&first_channels(rgba, 2), scalar, white),
        _ => scaled(rgba, scalar, white),
    }
}

pub fn laid_out(rgba: &[u8], layout: PixelLayout, scalar: Scalar, white: f64) -> Vec<u8> {
    let levels = match layout {
        PixelLayout::Packed => return rgba.into(),
        PixelLayout::Rgba => rgba.into(),
        PixelLayout::Grey => rgba.chunks(4).map(grey).collect(),
        PixelLayout::Rgb => first_channels(rgba, 3),
        PixelLayout::RgbPlanes => planes(rgba, 3),
        PixelLayout::RgbaPlanes => planes(rgba, 4),
    };
    scaled(&levels, scalar, white)
}

/// The weights are those of ITU-R BT.601, which most courses use.
fn grey(pixel: &[u8]) -> u8 {
    let thousandths = 299 * u32::from(pixel[0]) + 587 * u32::from(pixel[1]) + 114 * u32::from(pixel[2]);
    ((thousandths + 500) / 1000) as u8
}

fn first_channels(rgba: &[u8], count: usize) -> Vec<u8> {
    rgba.chunks(4).flat_map(|pixel| &pixel[..count]).copied().collect()
}

fn planes(rgba: &[u8], count: usize) -> Vec<u8> {
    let mut levels = Vec::new();
    for channel in 0..count {
        levels.extend(rgba.chunks(4).map(|pixel| pixel[channel]));
    }
    levels
}

/// Writes each level from 0 to 255 as a number from 0 to `white`.
fn scaled(levels: &[u8], scalar: Scalar, white: f64) -> Vec<u8> {
    // A picture has millions of levels but only 256 different ones, so each is converted once.
    let mut bytes_of_level = Vec::new();
    for level in 0..=u8::MAX {
        let number = f64::from(level) * white / 255.0;
        let bits = if scalar.is_float() { from_real(scalar, number) } else { number.round() as u64 };
        bytes_of_level.push(bits.to_le_bytes());
    }
    let size = scalar.size() as usize;
    let mut bytes = Vec::with_capacity(levels.len() * size);
    for &level in levels {
        bytes.extend_from_slice(&bytes_of_level[usize::from(level)][..size]);
    }
    bytes
}
