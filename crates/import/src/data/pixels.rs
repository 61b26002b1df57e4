//! Turns a picture's RGBA levels into the numbers that a buffer or an image holds.

use ndrange_compiler::arithmetic::from_real;
use ndrange_experiment::PixelLayout;
use ndrange_values::{ImageFormat, Scalar};

use super::array::{BYTE_WHITE, level_type};

#[derive(Clone, Copy)]
pub struct Pixels<'a> {
    /// If `white` needs two bytes, each level has two, and is little-endian.
    pub rgba: &'a [u8],
    pub white: u16,
}

#[derive(Clone, Copy)]
enum Channel {
    Grey,
    /// Red is 0, and alpha 3.
    Stored(usize),
}

const GREY: [Channel; 1] = [Channel::Grey];
const RGBA: [Channel; 4] = [Channel::Stored(0), Channel::Stored(1), Channel::Stored(2), Channel::Stored(3)];

/// For a picture with a byte for each channel.
pub fn image_from_pixels(rgba: &[u8], format: ImageFormat) -> Vec<u8> {
    Pixels { rgba, white: BYTE_WHITE }.as_image(format)
}

impl Pixels<'_> {
    pub fn as_image(self, format: ImageFormat) -> Vec<u8> {
        let white = if format.is_normalized { format.most().into() } else { self.white_in(format.scalar) };
        let channels = if format.channels == 1 { &GREY } else { &RGBA[..format.channels.into()] };
        self.numbers(channels, format.scalar, white)
    }

    pub fn as_buffer(self, layout: PixelLayout, scalar: Scalar) -> Vec<u8> {
        let scalar = if layout == PixelLayout::Packed { Scalar::UChar } else { scalar };
        let white = self.white_in(scalar);
        let channels = channels_of(layout);
        if !layout.has_planes() {
            return self.numbers(channels, scalar, white);
        }
        let mut bytes = Vec::new();
        for &channel in channels {
            bytes.extend(self.numbers(&[channel], scalar, white));
        }
        bytes
    }

    /// The highest level that a buffer in this layout would get.
    pub fn highest(self, layout: PixelLayout) -> u32 {
        let mut highest = 0;
        for pixel in 0..self.count() {
            for &channel in channels_of(layout) {
                highest = highest.max(self.level(pixel, channel));
            }
        }
        highest
    }

    /// The number that stands for the brightest level. An integer takes the levels as they are, if it has the room.
    fn white_in(self, scalar: Scalar) -> f64 {
        if scalar.is_float() {
            1.0
        } else if scalar.size() == 1 {
            self.white.min(BYTE_WHITE).into()
        } else {
            self.white.into()
        }
    }

    fn count(self) -> usize {
        self.rgba.len() / (4 * level_type(self.white).size() as usize)
    }

    fn level(self, pixel: usize, channel: Channel) -> u32 {
        let stored = |channel: usize| {
            let index = 4 * pixel + channel;
            if self.white > BYTE_WHITE {
                u32::from(u16::from_le_bytes([self.rgba[2 * index], self.rgba[2 * index + 1]]))
            } else {
                u32::from(self.rgba[index])
            }
        };
        let level = match channel {
            // The weights are those of ITU-R BT.601, which most courses use.
            Channel::Grey => (299 * stored(0) + 587 * stored(1) + 114 * stored(2) + 500) / 1000,
            Channel::Stored(channel) => stored(channel),
        };
        // A link may hold any bytes.
        level.min(self.white.into())
    }

    /// Writes these channels of each pixel, as numbers from 0 to `white`.
    fn numbers(self, channels: &[Channel], scalar: Scalar, white: f64) -> Vec<u8> {
        // A picture has millions of levels but few different ones, so each is converted once.
        let mut bytes_of_level = Vec::new();
        for level in 0..=self.white {
            let number = f64::from(level) * white / f64::from(self.white);
            let bits = if scalar.is_float() { from_real(scalar, number) } else { number.round() as u64 };
            bytes_of_level.push(bits.to_le_bytes());
        }
        let size = scalar.size() as usize;
        let mut bytes = Vec::with_capacity(self.count() * channels.len() * size);
        for pixel in 0..self.count() {
            for &channel in channels {
                bytes.extend_from_slice(&bytes_of_level[self.level(pixel, channel) as usize][..size]);
            }
        }
        bytes
    }
}

fn channels_of(layout: PixelLayout) -> &'static [Channel] {
    match layout {
        PixelLayout::Grey => &GREY,
        PixelLayout::Rgb | PixelLayout::RgbPlanes => &RGBA[..3],
        PixelLayout::Rgba | PixelLayout::RgbaPlanes | PixelLayout::Packed => &RGBA,
    }
}
