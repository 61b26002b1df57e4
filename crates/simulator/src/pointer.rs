//! A pointer is 64 bits: the number of its object, above a signed offset of 32 bits in bytes.

/// The object of the null pointer, which has no bytes.
pub const NULL_OBJECT: usize = 0;

#[inline(always)]
pub fn new(object: usize, offset: u32) -> u64 {
    (object as u64) << 32 | u64::from(offset)
}

#[inline(always)]
pub fn object_of(pointer: u64) -> usize {
    (pointer >> 32) as usize
}

#[inline(always)]
pub fn offset_of(pointer: u64) -> i32 {
    pointer as i32
}
