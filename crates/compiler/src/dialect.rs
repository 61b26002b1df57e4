//! The two kinds of C that the front end reads.

use serde::{Deserialize, Serialize};

use crate::semantics::Semantics;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub enum Dialect {
    #[default]
    OpenCl,
    Cuda,
}

impl Dialect {
    pub fn semantics(self) -> &'static Semantics {
        match self {
            Self::OpenCl => &Semantics::OPENCL,
            Self::Cuda => &Semantics::CUDA,
        }
    }
}
