//! A pointer is 64 bits: the number of its object in the top 16, plus a signed offset in bytes.
//!
//! So the low 32 bits of a pointer that lies within its object are its offset.

/// The object of the null pointer, which has no bytes.
pub const NULL_OBJECT: usize = 0;
pub const MAX_OBJECTS: usize = 1 << (u64::BITS - OFFSET_BITS);

const OFFSET_BITS: u32 = 48;
/// An offset stops here, so that it cannot reach another object or wrap back into bounds.
const MAX_OFFSET: i64 = 1 << (OFFSET_BITS - 2);

#[inline(always)]
pub fn new(object: usize, offset: i64) -> u64 {
    ((object as u64) << OFFSET_BITS).wrapping_add_signed(offset)
}

#[inline(always)]
pub fn object_of(pointer: u64) -> usize {
    (pointer.wrapping_add(1 << (OFFSET_BITS - 1)) >> OFFSET_BITS) as usize
}

#[inline(always)]
pub fn offset_of(pointer: u64) -> i64 {
    (pointer as i64) << (u64::BITS - OFFSET_BITS) >> (u64::BITS - OFFSET_BITS)
}

/// It is 0 for a pointer that is near enough to its object to be moved by 2⁴⁴ bytes without a test.
#[inline(always)]
pub fn farness(pointer: u64) -> u64 {
    pointer.wrapping_add(MAX_OFFSET as u64 / 2) & (3 * MAX_OFFSET as u64)
}

/// `bytes` must be below 2⁶².
#[inline(always)]
pub fn moved(pointer: u64, bytes: i64) -> u64 {
    let offset = offset_of(pointer) + bytes;
    if offset.unsigned_abs() <= MAX_OFFSET as u64 {
        return pointer.wrapping_add_signed(bytes);
    }
    far_outside(pointer, offset)
}

#[cold]
fn far_outside(pointer: u64, offset: i64) -> u64 {
    new(object_of(pointer), offset.signum() * MAX_OFFSET)
}
