//! Buffers whose contents follow from each element's index.

use ndrange_compiler::arithmetic::{Conversion, convert};
use ndrange_values::{Bytes, Scalar};

/// Random whole numbers are below this, so that every type holds them.
const RANDOM_LIMIT: u32 = 100;

pub fn constant(scalar: Scalar, length: u32, bits: u64) -> Bytes {
    if bits == 0 { Bytes::zeros(length as usize * scalar.size() as usize) } else { filled(scalar, length, |_| bits) }
}

pub fn indices(scalar: Scalar, length: u32) -> Bytes {
    match scalar {
        // The commonest types get loops that the compiler can see through.
        Scalar::Int | Scalar::UInt => filled(scalar, length, u64::from),
        Scalar::Float => filled(scalar, length, |index| (index as f32).to_bits().into()),
        _ => filled(scalar, length, |index| convert(Scalar::UInt, scalar, Conversion::default(), index.into())),
    }
}

pub fn random(scalar: Scalar, length: u32, seed: u32) -> Bytes {
    // A fraction has 24 bits, so a float holds it exactly.
    let fraction = |index| u64::from(((random_bits(seed, index) >> 8) as f32 / (1 << 24) as f32).to_bits());
    match scalar {
        Scalar::Float => filled(scalar, length, fraction),
        Scalar::Half | Scalar::Double => {
            filled(scalar, length, |index| convert(Scalar::Float, scalar, Conversion::default(), fraction(index)))
        }
        Scalar::Bool => filled(scalar, length, |index| (random_bits(seed, index) % RANDOM_LIMIT).min(1).into()),
        _ => filled(scalar, length, |index| (random_bits(seed, index) % RANDOM_LIMIT).into()),
    }
}

pub fn binary(scalar: Scalar, length: u32, seed: u32) -> Bytes {
    let one = convert(Scalar::UInt, scalar, Conversion::default(), 1);
    filled(scalar, length, |index| one * u64::from(random_bits(seed, index) % 2))
}

/// Links depend on this never changing; `docs/links-and-scripts.md` states it.
fn random_bits(seed: u32, index: u32) -> u32 {
    let mix = |bits: u32| (bits ^ bits >> 16).wrapping_mul(0x045d_9f3b);
    let bits = mix(mix(index.wrapping_add(seed.wrapping_add(1).wrapping_mul(0x9e37_79b9))));
    bits ^ bits >> 16
}

fn filled(scalar: Scalar, length: u32, bits_at: impl Fn(u32) -> u64) -> Bytes {
    match scalar.size() {
        1 => of_size::<1>(length, bits_at),
        2 => of_size::<2>(length, bits_at),
        4 => of_size::<4>(length, bits_at),
        _ => of_size::<8>(length, bits_at),
    }
}

/// With the size as a constant, the loop copies whole numbers rather than bytes.
fn of_size<const SIZE: usize>(length: u32, bits_at: impl Fn(u32) -> u64) -> Bytes {
    Bytes::generated(length as usize * SIZE, |offset, chunk| {
        for (index, element) in ((offset / SIZE) as u32..).zip(chunk.chunks_exact_mut(SIZE)) {
            element.copy_from_slice(&bits_at(index).to_le_bytes()[..SIZE]);
        }
    })
}
