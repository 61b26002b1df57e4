//! A launch as it was asked for.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::axes::Sizes;
use crate::driver::Driver;

/// What the host does when the local size does not divide the global size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Fit {
    #[default]
    Exact,
    Pad,
    Split,
}

impl Fit {
    pub const ALL: [Self; 3] = [Self::Exact, Self::Pad, Self::Split];

    pub fn key(self) -> &'static str {
        self.into()
    }
}

/// A launch as asked for, which OpenCL may yet refuse. Axes beyond `dim` are ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Launch {
    pub dim: u64,
    pub global: Sizes,
    /// `None` is NULL: `driver` chooses.
    pub local: Option<Sizes>,
    pub offset: Sizes,
    pub fit: Fit,
    pub non_uniform: bool,
    pub driver: Driver,
}

impl Launch {
    /// How many axes are read.
    pub fn axes(&self) -> usize {
        self.dim.min(3) as usize
    }

    pub fn allows_short_groups(&self) -> bool {
        self.non_uniform && self.fit == Fit::Exact
    }

    pub(crate) fn without_unused_axes(mut self) -> Self {
        for axis in self.axes()..3 {
            self.global[axis] = 1;
            self.offset[axis] = 0;
            if let Some(local) = &mut self.local {
                local[axis] = 1;
            }
        }
        self
    }
}
