//! What the engine answers about a kernel's cost, besides its profile.

use ndrange_cost::Timing;
use ndrange_experiment::{Problem, Status};
use ndrange_gpu_work::TimedKernel;
use serde::{Deserialize, Serialize};

/// How a kernel's output compares with its baseline's.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub enum Agreement {
    Same,
    WithinRounding,
    /// The first element that differs, with its value from the visitor's kernel and from the baseline.
    Differs {
        element: String,
        value: String,
        baseline: String,
    },
    /// They write other buffers, or buffers of other lengths.
    Unlike,
}

/// Kernels that are ready for the GPU's clock, and the timing that their times will complete.
#[derive(Debug, Deserialize, Serialize)]
pub struct TimedKernels {
    pub kernels: Vec<TimedKernel>,
    pub timing: Timing,
}

/// Why nothing can be timed.
pub type Untimed = (Status, Problem);
