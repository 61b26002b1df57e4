//! A buffer's bytes read as numbers.

use std::ops::{AddAssign, Range};

use crate::bytes::{Bytes, CHUNK_BYTES};
use crate::number::Number;
use crate::scalar::Scalar;

/// The lanes of OpenCL's widest vector.
const MAX_SHOWN_LANES: u32 = 16;

/// The range and the sum of a buffer's numbers, leaving out NaN and infinity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    pub least: Number,
    pub most: Number,
    pub sum: Number,
    /// How many numbers were left out.
    pub not_finite: u32,
}

#[derive(Clone, Debug)]
pub struct Values {
    pub bytes: Bytes,
    pub scalar: Scalar,
    /// The numbers in one element.
    pub lanes: u32,
    /// The room for them, which is 4 for a vector of 3.
    pub stride: u32,
}

/// A summary in the making.
struct Tally<T> {
    /// The least and the greatest number so far.
    extremes: Option<(T, T)>,
    sum: T,
}

impl<T: Copy + PartialOrd + AddAssign> Tally<T> {
    #[inline(always)]
    fn add(&mut self, value: T) {
        let (least, most) = self.extremes.get_or_insert((value, value));
        if value < *least {
            *least = value;
        } else if value > *most {
            *most = value;
        }
        self.sum += value;
    }
}

impl Values {
    pub fn scalar_count(&self) -> u32 {
        self.bytes.len() as u32 / self.scalar.size()
    }

    pub fn element_count(&self) -> u32 {
        self.scalar_count() / self.stride
    }

    fn element_bytes(&self) -> usize {
        (self.stride * self.scalar.size()) as usize
    }

    /// The scalars at these indices, as far as the buffer reaches.
    pub fn scalars(&self, indices: Range<u32>) -> Vec<Number> {
        let offset_of = |index: u32| (index.min(self.scalar_count()) * self.scalar.size()) as usize;
        let bytes = self.bytes.slice(offset_of(indices.start)..offset_of(indices.end)).to_vec();
        self.scalar.values_in(&bytes).map(|bits| Number::of(self.scalar, bits)).collect()
    }

    /// `7`, or `(1, 2)` for a vector. It is empty past the end.
    pub fn element_text(&self, index: u32) -> String {
        let first = index.saturating_mul(self.stride);
        match &self.scalars(first..first.saturating_add(self.lanes.min(MAX_SHOWN_LANES)))[..] {
            [] => String::new(),
            lanes => ndrange_text::point(lanes),
        }
    }

    /// The mean of the lanes of some elements. `indices` rise, and lie within the buffer.
    pub fn means(&self, indices: &[u32]) -> Vec<f64> {
        let Some(&first) = indices.first() else { return Vec::new() };
        let last = indices[indices.len() - 1];
        let size = self.element_bytes();
        let bytes = self.bytes.slice(first as usize * size..(last as usize + 1) * size).to_vec();
        let mean = |&index: &u32| {
            let lanes = self.scalar.values_in(&bytes[(index - first) as usize * size..]).take(self.lanes as usize);
            lanes.map(|bits| Number::of(self.scalar, bits).to_f64()).sum::<f64>() / f64::from(self.lanes)
        };
        indices.iter().map(mean).collect()
    }

    /// Every scalar, padding too, as a level from 0 for `black` to 255 for `white`.
    pub fn levels(&self, black: f64, white: f64) -> Vec<u8> {
        let mut levels = Vec::with_capacity(self.scalar_count() as usize);
        let scale = 255.0 / (white - black);
        let with_padding = Self { lanes: self.stride, ..self.clone() };
        with_padding.visit(|number| levels.push(((number.to_f64() - black) * scale + 0.5) as u8));
        levels
    }

    /// `None` if no number is finite.
    pub fn summary(&self) -> Option<Summary> {
        let mut wholes = Tally { extremes: None, sum: 0_i128 };
        let mut reals = Tally { extremes: None, sum: 0.0_f64 };
        let mut not_finite = 0;
        self.visit(
            #[inline(always)]
            |number| match number {
                Number::Whole(whole) => wholes.add(whole),
                _ if number.to_f64().is_finite() => reals.add(number.to_f64()),
                _ => not_finite += 1,
            },
        );
        if let Some((least, most)) = wholes.extremes {
            let sum = Number::Whole(wholes.sum);
            return Some(Summary { least: Number::Whole(least), most: Number::Whole(most), sum, not_finite });
        }
        let (least, most) = reals.extremes?;
        Some(Summary { least: self.real(least), most: self.real(most), sum: self.real(reals.sum), not_finite })
    }

    /// It has the precision of the buffer's numbers, unless it is too large for that, as a sum may be.
    fn real(&self, value: f64) -> Number {
        let float = value as f32;
        if self.scalar != Scalar::Double && float.is_finite() { Number::Float(float) } else { Number::Double(value) }
    }

    /// Visits every number in order. Padding is left out.
    pub fn visit(&self, mut visit: impl FnMut(Number)) {
        let has_padding = self.lanes != self.stride;
        for chunk in self.chunks(CHUNK_BYTES) {
            let (words, _) = chunk.as_chunks::<4>();
            match self.scalar {
                // The commonest types get loops that the compiler can see through.
                Scalar::Float if !has_padding => {
                    for word in words {
                        visit(Number::Float(f32::from_le_bytes(*word)));
                    }
                }
                Scalar::Int if !has_padding => {
                    for word in words {
                        visit(Number::Whole(i32::from_le_bytes(*word).into()));
                    }
                }
                Scalar::UChar if !has_padding => {
                    for &byte in &chunk {
                        visit(Number::Whole(byte.into()));
                    }
                }
                scalar => {
                    for (index, bits) in (0..).zip(scalar.values_in(&chunk)) {
                        if index % self.stride < self.lanes {
                            visit(Number::of(scalar, bits));
                        }
                    }
                }
            }
        }
    }

    fn chunks(&self, size: usize) -> impl Iterator<Item = Vec<u8>> {
        let end = (self.scalar_count() * self.scalar.size()) as usize;
        (0..end).step_by(size).map(move |start| self.bytes.slice(start..end.min(start + size)).to_vec())
    }

    /// The indices of the elements whose bits are not those of `other`.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = u32> + 'a {
        let size = self.element_bytes();
        let per_chunk = CHUNK_BYTES.div_ceil(size);
        // A clone cannot differ, so none of it is read.
        let chunks_to_read = if self.bytes.is_clone_of(&other.bytes) { 0 } else { usize::MAX };
        let pairs = self.chunks(per_chunk * size).zip(other.chunks(per_chunk * size)).take(chunks_to_read);
        let unequal_pairs = pairs.enumerate().filter(|(_, (left, right))| left != right);
        unequal_pairs.flat_map(move |(chunk, (left, right))| {
            let differs = move |&index: &usize| left.chunks(size).nth(index) != right.chunks(size).nth(index);
            (0..per_chunk).filter(differs).map(move |index| (chunk * per_chunk + index) as u32)
        })
    }
}
