//! Why an experiment did not run, or did not run on the GPU.

use ndrange_launch::ClError;
use ndrange_source::Line;
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

/// OpenCL's name for a problem where it has one, and otherwise the page's own. Scripts depend on the names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    /// A launch breaks one of OpenCL's rules.
    Launch(ClError),
    #[strum(serialize = "cudaErrorInvalidConfiguration")]
    CudaInvalidConfiguration,
    #[strum(serialize = "cudaErrorInvalidValue")]
    CudaInvalidValue,
    #[strum(serialize = "GPUValidationError")]
    WebGpuValidation,
    ClBuildProgramFailure,
    ClInvalidBuildOptions,
    ClInvalidKernelName,
    ClInvalidKernelArgs,
    ClInvalidArgValue,
    ClOutOfResources,
    Unreadable,
    TooLarge,
    #[strum(serialize = "IDS_PAST_32_BITS")]
    IdsPast32Bits,
    NoGpu,
    BeyondAdapter,
    GpuFailed,
    BeyondWgsl,
    UnsupportedSource,
    OutOfSteps,
    SimulatorChosen,
    Cancelled,
    Replaced,
    WorkerFailed,
}

impl Code {
    pub fn name(self) -> &'static str {
        match self {
            Self::Launch(error) => error.name(),
            _ => self.into(),
        }
    }

    /// OpenCL's number for a refused launch.
    pub fn number(self) -> Option<i32> {
        if let Self::Launch(error) = self { Some(error as i32) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Problem {
    pub code: Code,
    pub message: String,
    /// In the kernel's source.
    pub line: Option<Line>,
}

impl Problem {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), line: None }
    }

    pub fn at_line(line: Line, code: Code, message: impl Into<String>) -> Self {
        Self { line: Some(line), ..Self::new(code, message) }
    }
}
