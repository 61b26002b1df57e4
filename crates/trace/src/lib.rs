//! What the GPU and the simulator take and give back, as plain data. Knows nothing of wgpu, the compiler or the page.

mod adapter;
mod diagnostic;
mod dispatches;
mod finding;
mod kernel;
mod packing;
mod program;
mod recording;
mod scalar;
mod trace;

pub use adapter::{AdapterLimits, GpuError};
pub use diagnostic::{Diagnostic, DiagnosticKind, Severity, Span};
pub use dispatches::{BATCH_ITEMS, MAX_GROUPS_PER_AXIS, batches, dispatches};
pub use finding::{FUNCTION_RESULT, Fault, Finding, Race, Sink, Touch, Unordered, Verb};
pub use kernel::{Argument, KernelRun};
pub use packing::{Field, Lane, MAX_GROUP_ITEMS, Packing, Record};
pub use program::{Binding, GpuProgram, Piece};
pub use recording::{Dispatch, Recording, Subgroups};
pub use scalar::{Scalar, wrapped};
pub use trace::{Item, MODELLED_SUBGROUP_WIDTH, Trace, Truth};
