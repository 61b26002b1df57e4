//! How the numbers of one of WGSL's resource variables lie in its buffer.

use serde::{Deserialize, Serialize};

use crate::scalar::Scalar;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct ResourceShape {
    /// All that comes before a runtime array.
    pub fixed_bytes: u32,
    /// Of the elements of its runtime array, or 0 if it has none.
    pub stride: u32,
    /// The type of all its numbers, if they have one.
    pub only_number: Option<Scalar>,
    /// What is no struct has one, with no name. There are none if an array of structs is among them.
    pub members: Vec<StructMember>,
}

/// So many scalars or vectors in a row.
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
    pub fn numbers(&self) -> Option<usize> {
        self.count.map(|count| count as usize * usize::from(self.lanes))
    }

    /// Where one of its numbers lies in the buffer.
    pub fn offset_of(&self, number: usize) -> usize {
        let lanes = usize::from(self.lanes);
        self.offset as usize + number / lanes * self.stride as usize + number % lanes * 4
    }
}
