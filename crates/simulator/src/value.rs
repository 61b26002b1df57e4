//! What a register holds: 64 bits, and a mark if they stem from a variable that was never set.

use ndrange_findings::UnsetSource;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Value {
    /// A number as `arithmetic` holds it, or a pointer as `pointer` does.
    pub bits: u64,
    pub unset: Unset,
}

impl Value {
    /// A value that is set.
    #[inline(always)]
    pub fn new(bits: u64) -> Self {
        Self { bits, unset: Unset::NONE }
    }

    /// A result that was computed from this value alone, and is unset if this is.
    #[inline(always)]
    pub fn with_bits(self, bits: u64) -> Self {
        Self { bits, unset: self.unset }
    }

    /// The same bits, which are unset if `other` is too.
    #[inline(always)]
    pub fn depending_on(self, other: Self) -> Self {
        Self { bits: self.bits, unset: self.unset.max(other.unset) }
    }

    #[inline(always)]
    pub fn is_set(self) -> bool {
        self.unset == Unset::NONE
    }
}

/// Says which element of which `Origin` a value stems from, if that was never set.
///
/// `NONE` is the least, so the mark of a result is the `max` of its operands' marks.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unset(u32);

impl Unset {
    pub const NONE: Self = Self(0);
    pub const MAX_ORIGINS: usize = (1 << (u32::BITS - Self::INDEX_BITS)) - 1;
    /// The low bits hold the element's index. Those above hold the number of the origin plus 1, since 0 is `NONE`.
    const INDEX_BITS: u32 = 18;
    /// It stands for any index that does not fit.
    const UNKNOWN_INDEX: u32 = (1 << Self::INDEX_BITS) - 1;

    pub fn new(origin: usize, index: usize) -> Self {
        let index = index.min(Self::UNKNOWN_INDEX as usize) as u32;
        Self(((origin as u32 + 1) << Self::INDEX_BITS) | index)
    }

    /// Its index in `Code::origins`.
    pub fn origin(self) -> usize {
        (self.0 >> Self::INDEX_BITS) as usize - 1
    }

    pub fn index(self) -> Option<u32> {
        let index = self.0 & Self::UNKNOWN_INDEX;
        if index == Self::UNKNOWN_INDEX { None } else { Some(index) }
    }
}

/// Something that may be used before it is set, as a finding describes it.
pub struct Origin {
    pub source: UnsetSource,
    pub is_array: bool,
    pub is_local: bool,
}

impl Origin {
    pub const UNNAMED: usize = 0;
    pub const IDLE_LANE: usize = 1;

    /// The origins that every kernel starts with, at the two indices above.
    pub fn predefined() -> Vec<Self> {
        let origin = |source| Self { source, is_array: false, is_local: false };
        vec![origin(UnsetSource::Unnamed), origin(UnsetSource::IdleLane)]
    }
}
