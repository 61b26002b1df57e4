//! The levels that a picture's file holds, and the RGBA picture that they come to.

use ndrange_experiment::{has_too_many_pixels, shrunk_size};

use super::array::{Array, level_type};
use super::errors::FileError;

pub struct Raster<'a> {
    pub size: [u32; 2],
    /// Grey, grey with alpha, RGB or RGBA, as 1 to 4.
    pub channels: usize,
    pub white: u16,
    /// Row by row. If `white` needs two bytes, each level has two, and is big-endian.
    pub levels: &'a [u8],
}

/// Refuses a picture that is empty, or too large with its sides divided by `divisor`.
pub fn check_size(size: [u32; 2], divisor: u32) -> Result<(), FileError> {
    if size.contains(&0) {
        Err(FileError::NoNumbers)
    } else if has_too_many_pixels(shrunk_size(size, divisor)) {
        Err(FileError::TooManyPixels(size))
    } else {
        Ok(())
    }
}

impl Raster<'_> {
    /// Each pixel is the mean of a square with `divisor` pixels along its side. `check_size` must have passed.
    pub fn picture(&self, divisor: u32) -> Result<Array, FileError> {
        let scalar = level_type(self.white);
        let level_bytes = scalar.size() as usize;
        let [old_width, old_height] = self.size;
        let pixel_count = u64::from(old_width) * u64::from(old_height);
        if pixel_count.checked_mul((self.channels * level_bytes) as u64) != Some(self.levels.len() as u64) {
            return Err(FileError::Damaged);
        }
        let [width, height] = shrunk_size(self.size, divisor);
        let mut bytes = Vec::with_capacity(width as usize * height as usize * 4 * level_bytes);
        for y in 0..height {
            for x in 0..width {
                for level in self.mean([x * divisor, y * divisor], divisor)? {
                    bytes.extend_from_slice(&level.to_le_bytes()[..level_bytes]);
                }
            }
        }
        Ok(Array { scalar, shape: vec![height, width, 4], white: Some(self.white), bytes })
    }

    fn mean(&self, [left, top]: [u32; 2], side: u32) -> Result<[u16; 4], FileError> {
        let [width, height] = self.size;
        let mut sums = [0; 4];
        let mut count = 0;
        for y in top..height.min(top + side) {
            for x in left..width.min(left + side) {
                for (sum, level) in sums.iter_mut().zip(self.pixel((y * width + x) as usize)) {
                    if level > self.white {
                        return Err(FileError::LevelAboveWhite { white: self.white, level: level.into() });
                    }
                    *sum += u64::from(level);
                }
                count += 1;
            }
        }
        Ok(sums.map(|sum| ((sum + count / 2) / count) as u16))
    }

    fn pixel(&self, index: usize) -> [u16; 4] {
        let level = |channel: usize| self.level(index * self.channels + channel);
        match self.channels {
            1 => [level(0), level(0), level(0), self.white],
            2 => [level(0), level(0), level(0), level(1)],
            3 => [level(0), level(1), level(2), self.white],
            _ => [level(0), level(1), level(2), level(3)],
        }
    }

    fn level(&self, index: usize) -> u16 {
        if level_type(self.white).size() == 1 {
            self.levels[index].into()
        } else {
            u16::from_be_bytes([self.levels[2 * index], self.levels[2 * index + 1]])
        }
    }
}
