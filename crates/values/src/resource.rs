//! How the numbers of one of WGSL's resource variables lie in its buffer.

use serde::{Deserialize, Serialize};

use crate::scalar::Scalar;

/// Every number in a resource has 32 bits.
const NUMBER_BYTES: usize = 4;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct ResourceShape {
    /// The size of all that comes before a runtime array.
    pub fixed_bytes: u32,
    /// The bytes from one element of its runtime array to the next, or 0 if it has none.
    pub stride: u32,
    /// The type of all its numbers, if they have one.
    pub only_number: Option<Scalar>,
    /// A variable that is no struct has one member, with no name.
    /// The list is empty if it would hold an array of structs.
    pub members: Vec<StructMember>,
}

/// A member that is a scalar, a vector, or an array of either.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct StructMember {
    /// With dots, if it lies in a nested struct.
    pub name: String,
    pub scalar: Scalar,
    pub offset: u32,
    pub lanes: u8,
    pub stride: u32,
    /// `None` for a runtime array.
    pub count: Option<u32>,
}

impl StructMember {
    /// How many numbers it holds. `None` for a runtime array.
    pub fn numbers(&self) -> Option<usize> {
        self.count.map(|count| count as usize * usize::from(self.lanes))
    }

    /// Where one of its numbers lies in the buffer.
    pub fn offset_of(&self, number: usize) -> usize {
        let lanes = usize::from(self.lanes);
        self.offset as usize + number / lanes * self.stride as usize + number % lanes * NUMBER_BYTES
    }
}
