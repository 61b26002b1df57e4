//! What the GPU and the simulator take and give back, as plain data. Knows nothing of wgpu, the compiler or the page.

mod adapter;
mod bytes;
mod diagnostic;
mod dispatches;
mod finding;
mod headers;
mod image;
mod inspection;
mod kernel;
mod packing;
mod profile;
mod program;
mod recording;
mod resource;
mod scalar;
mod trace;
mod values;

pub use self::bytes::Bytes;
pub use adapter::{AdapterLimits, GpuError};
pub use diagnostic::{Diagnostic, DiagnosticKind, MAX_SOURCE_BYTES, Severity, Span};
pub use dispatches::{BATCH_ITEMS, MAX_GROUPS_PER_AXIS, batches, dispatches};
pub use finding::{Category, FUNCTION_RESULT, Fault, Finding, IDLE_LANE, Race, Sink, Touch, Unordered, Verb};
pub use headers::{Headers, MAX_HEADERS};
pub use image::{ImageFormat, ImageShape, ImageType, Sampler};
pub use inspection::{Flow, Focus, Inspection, LaneRow, List, Moment, Region, Spot, Stop, Visit};
pub use kernel::{Argument, KernelRun};
pub use packing::{Field, Lane, MAX_GROUP_ITEMS, Packing, Record};
pub use profile::{BANK_BYTES, BANKS, CostModel, CostSite, Counter, Counters, Profile, SiteAccess};
pub use program::{Binding, GpuCall, GpuProgram, GpuRun, GpuSequence, Piece, ROUND_VALUES, TimedKernel};
pub use recording::{Dispatch, Recording, Subgroups};
pub use resource::{ResourceShape, StructMember};
pub use scalar::{Scalar, wrapped};
pub use trace::{Item, MODELLED_SUBGROUP_WIDTH, Trace, Truth};
pub use values::{Number, Summary, Values};
