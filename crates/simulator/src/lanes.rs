//! The work-items of a batch are its lanes. An instruction runs for many of them at once.

use std::ops::{BitAnd, BitOr, BitOrAssign, Range, Sub, SubAssign};

/// The lanes of a batch. The cost model's widest subgroup must fit.
pub const LANES: usize = 128;
/// The lanes of one of CUDA's warps.
pub const WARP_LANES: usize = 32;
/// So many lanes are computed with a few SIMD instructions.
pub const CHUNK_LANES: usize = 8;

/// One entry for each lane.
pub type Row<T> = [T; LANES];

/// A set of lanes. A loop over it gives their numbers, from the lowest up.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Mask(u128);

impl Mask {
    pub const NONE: Self = Self(0);

    #[inline(always)]
    pub fn of_lane(lane: usize) -> Self {
        Self(1 << lane)
    }

    /// The range must not be empty.
    pub fn of_range(lanes: Range<usize>) -> Self {
        Self(u128::MAX >> (LANES - lanes.len()) << lanes.start)
    }

    /// From a bit for each lane of a chunk.
    #[inline(always)]
    pub fn of_chunks(chunks: [u8; LANES / CHUNK_LANES]) -> Self {
        Self(u128::from_le_bytes(chunks))
    }

    /// From one of CUDA's masks, in the warp that starts at `first_lane`.
    pub fn of_warp(first_lane: usize, bits: u32) -> Self {
        Self(u128::from(bits) << first_lane)
    }

    /// Undoes `of_warp`.
    pub fn in_warp(self, first_lane: usize) -> u32 {
        (self.0 >> first_lane) as u32
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn has(self, lane: usize) -> bool {
        (self.0 >> lane) & 1 == 1
    }

    #[inline(always)]
    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    #[inline(always)]
    fn is_one_lane(self) -> bool {
        self.0 != 0 && self.0 & (self.0 - 1) == 0
    }

    /// The mask must not be empty.
    #[inline(always)]
    pub fn first(self) -> usize {
        self.0.trailing_zeros() as usize % LANES
    }

    /// The mask must not be empty.
    #[inline(always)]
    pub fn last(self) -> usize {
        self.0.ilog2() as usize
    }

    /// Its lanes as a range, if they have no gap.
    #[inline(always)]
    pub fn as_range(self) -> Option<Range<usize>> {
        let first = self.first();
        let run = self.0 >> first;
        (run & run.wrapping_add(1) == 0).then(|| first..LANES.min(first + run.trailing_ones() as usize))
    }

    /// As a loop over it, but the compiler can make SIMD instructions of that where the lanes have no gap.
    #[inline(always)]
    pub fn visit(self, mut visit: impl FnMut(usize)) {
        if self.is_one_lane() {
            visit(self.first());
        } else if let Some(lanes) = self.as_range() {
            for lane in lanes {
                visit(lane);
            }
        } else {
            for lane in self {
                visit(lane);
            }
        }
    }

    /// Those of its lanes whose flag is set.
    pub fn flagged_in(self, flags: &Row<bool>) -> Self {
        if self.is_one_lane() {
            return if flags[self.first()] { self } else { Self::NONE };
        }
        // This product gathers the lowest bit of each byte into the top byte.
        const GATHER: u64 = 0x0102_0408_1020_4080;
        let (chunks, _) = flags.as_chunks::<CHUNK_LANES>();
        let bits_of = |chunk: usize| (u64::from_le_bytes(chunks[chunk].map(u8::from)).wrapping_mul(GATHER) >> 56) as u8;
        self & Self::of_chunks(std::array::from_fn(bits_of))
    }

    /// Those of its lanes that pass a test.
    #[inline(always)]
    pub fn filter(self, mut test: impl FnMut(usize) -> bool) -> Self {
        let mut failed = Self::NONE;
        for lane in self {
            if !test(lane) {
                failed |= Self::of_lane(lane);
            }
        }
        self - failed
    }
}

impl BitAnd for Mask {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Mask {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Mask {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Sub for Mask {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl SubAssign for Mask {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        self.0 &= !other.0;
    }
}

/// It takes a mask in two halves, since a processor has no numbers of 128 bits.
pub struct LaneNumbers {
    half: u64,
    next_half: u64,
    first_of_half: usize,
}

impl Iterator for LaneNumbers {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.half == 0 {
            if self.next_half == 0 {
                return None;
            }
            *self = Self { half: self.next_half, next_half: 0, first_of_half: LANES / 2 };
        }
        let lane = self.first_of_half + self.half.trailing_zeros() as usize;
        self.half &= self.half - 1;
        // The remainder changes nothing, but saves a test wherever the number indexes a row.
        Some(lane % LANES)
    }
}

impl IntoIterator for Mask {
    type Item = usize;
    type IntoIter = LaneNumbers;

    #[inline(always)]
    fn into_iter(self) -> LaneNumbers {
        LaneNumbers { half: self.0 as u64, next_half: (self.0 >> 64) as u64, first_of_half: 0 }
    }
}

/// The lanes that run an instruction, in the forms that the loops over them need.
pub struct Busy {
    pub mask: Mask,
    pub count: u32,
    pub first: usize,
    /// The chunks from the first lane's to the last lane's.
    pub chunks: Range<usize>,
    /// For each chunk, a bit for each of its lanes.
    pub in_chunk: [u8; LANES / CHUNK_LANES],
}

impl Busy {
    /// The mask must not be empty.
    #[inline(always)]
    pub fn new(mask: Mask) -> Self {
        let first = mask.first();
        let chunks = first / CHUNK_LANES..mask.last() / CHUNK_LANES + 1;
        Self { mask, count: mask.count(), first, chunks, in_chunk: mask.0.to_le_bytes() }
    }
}
