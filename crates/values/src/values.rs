//! A buffer's bytes read as numbers.

use std::fmt::{self, Display, LowerExp};
use std::ops::{AddAssign, Range};

use crate::bytes::{Bytes, CHUNK_BYTES};
use crate::scalar::Scalar;

/// It is written with the fewest digits that read back as the same number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Whole(i128),
    Float(f32),
    Double(f64),
}

impl Number {
    pub fn of(scalar: Scalar, bits: u64) -> Self {
        match scalar {
            Scalar::Half => Self::Float(half::f16::from_bits(bits as u16).to_f32()),
            Scalar::Float => Self::Float(f32::from_bits(bits as u32)),
            Scalar::Double => Self::Double(f64::from_bits(bits)),
            _ if scalar.is_signed() => Self::Whole((bits as i64).into()),
            _ => Self::Whole(bits.into()),
        }
    }

    /// Floats may differ by `tolerance` of the larger of the right one and 1.
    pub fn is_close_to(self, right: Self, tolerance: f64) -> bool {
        let own = self.to_f64();
        let other = right.to_f64();
        let is_near = other.is_finite() && (own - other).abs() <= tolerance * other.abs().max(1.0);
        self == right || (!matches!(self, Self::Whole(_)) && (is_near || (own.is_nan() && other.is_nan())))
    }

    pub fn to_f64(self) -> f64 {
        match self {
            // No processor converts 128 bits at once.
            Self::Whole(whole) => i64::try_from(whole).map_or_else(|_| whole as f64, |small| small as f64),
            Self::Float(float) => float.into(),
            Self::Double(double) => double,
        }
    }
}

impl Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let size = self.to_f64().abs();
        let is_extreme = size != 0.0 && !(1e-6..1e16).contains(&size);
        match self {
            Self::Whole(whole) => Display::fmt(whole, formatter),
            Self::Float(float) if is_extreme => LowerExp::fmt(float, formatter),
            Self::Float(float) => Display::fmt(float, formatter),
            Self::Double(double) if is_extreme => LowerExp::fmt(double, formatter),
            Self::Double(double) => Display::fmt(double, formatter),
        }
    }
}

/// It leaves out NaN and infinity.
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

struct Tally<T> {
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

    /// The scalars at these places, as far as the buffer reaches.
    pub fn scalars(&self, places: Range<u32>) -> Vec<Number> {
        let [start, end] = [places.start, places.end].map(|place| place.min(self.scalar_count()) * self.scalar.size());
        let bytes = self.bytes.slice(start as usize..end as usize).to_vec();
        self.scalar.values_in(&bytes).map(|bits| Number::of(self.scalar, bits)).collect()
    }

    /// `7`, or `(1, 2)` for a vector. It is empty past the end.
    pub fn element_text(&self, index: u32) -> String {
        let first = index.saturating_mul(self.stride);
        match &self.scalars(first..first.saturating_add(self.lanes.min(16)))[..] {
            [] => String::new(),
            lanes => ndrange_text::point(lanes),
        }
    }

    /// The mean of the lanes of some elements. `indices` rise, and lie within the buffer.
    pub fn means(&self, indices: &[u32]) -> Vec<f64> {
        let (Some(&first), Some(&last)) = (indices.first(), indices.last()) else { return Vec::new() };
        let size = (self.stride * self.scalar.size()) as usize;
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
        Self { lanes: self.stride, ..self.clone() }
            .for_each(|number| levels.push(((number.to_f64() - black) * scale + 0.5) as u8));
        levels
    }

    /// `None` if no number is finite.
    pub fn summary(&self) -> Option<Summary> {
        let mut wholes = Tally { extremes: None, sum: 0_i128 };
        let mut reals = Tally { extremes: None, sum: 0.0_f64 };
        let mut not_finite = 0;
        self.for_each(
            #[inline(always)]
            |number| match number {
                Number::Whole(whole) => wholes.add(whole),
                _ if number.to_f64().is_finite() => reals.add(number.to_f64()),
                _ => not_finite += 1,
            },
        );
        let real = |value: f64| match value as f32 {
            float if self.scalar != Scalar::Double && float.is_finite() => Number::Float(float),
            _ => Number::Double(value),
        };
        let [least, most, sum] = match wholes.extremes {
            Some((least, most)) => [least, most, wholes.sum].map(Number::Whole),
            None => reals.extremes.map(|(least, most)| [least, most, reals.sum].map(real))?,
        };
        Some(Summary { least, most, sum, not_finite })
    }

    /// Padding is left out.
    pub fn for_each(&self, mut visit: impl FnMut(Number)) {
        for chunk in self.chunks(CHUNK_BYTES) {
            let words = chunk.as_chunks::<4>().0;
            match self.scalar {
                // The commonest types get loops that the compiler can see through.
                Scalar::Float if self.lanes == self.stride => {
                    words.iter().for_each(|word| visit(Number::Float(f32::from_le_bytes(*word))))
                }
                Scalar::Int if self.lanes == self.stride => {
                    words.iter().for_each(|word| visit(Number::Whole(i32::from_le_bytes(*word).into())))
                }
                Scalar::UChar if self.lanes == self.stride => {
                    chunk.iter().for_each(|&byte| visit(Number::Whole(byte.into())))
                }
                scalar => (0..)
                    .zip(scalar.values_in(&chunk))
                    .filter(|(place, _)| place % self.stride < self.lanes)
                    .for_each(|(_, bits)| visit(Number::of(scalar, bits))),
            }
        }
    }

    fn chunks(&self, size: usize) -> impl Iterator<Item = Vec<u8>> {
        let end = (self.scalar_count() * self.scalar.size()) as usize;
        (0..end).step_by(size).map(move |start| self.bytes.slice(start..end.min(start + size)).to_vec())
    }

    /// The indices of the elements whose bits are not those of `other`.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = u32> + 'a {
        let size = (self.stride * self.scalar.size()) as usize;
        let per_chunk = CHUNK_BYTES.div_ceil(size);
        let pairs = self.chunks(per_chunk * size).zip(other.chunks(per_chunk * size));
        let pairs = pairs.take(if self.bytes.is_clone_of(&other.bytes) { 0 } else { usize::MAX });
        pairs.enumerate().filter(|(_, (own, other))| own != other).flat_map(move |(chunk, (own, other))| {
            let differs = move |&place: &usize| own.chunks(size).nth(place) != other.chunks(size).nth(place);
            (0..per_chunk).filter(differs).map(move |place| (chunk * per_chunk + place) as u32)
        })
    }
}
