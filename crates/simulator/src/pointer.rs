//! A pointer is 64 bits: the number of its object, above a signed offset of 32 bits in bytes.

#[inline(always)]
pub fn object_of(pointer: u64) -> usize {
    (pointer >> 32) as usize
}
