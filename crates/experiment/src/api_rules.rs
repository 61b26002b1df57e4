//! The rules that CUDA and WebGPU have for a launch, in their own words. OpenCL's are in the crate `launch`.

use ndrange_launch::{GroupLimits, Launch, Plan, Sizes, per_axis, product};
use ndrange_text::{AXIS_NAMES, grouped};
use ndrange_trace::MAX_GROUPS_PER_AXIS;

use crate::language::Language;
use crate::problem::{Code, Problem};

const LARGEST_CUDA_GRID: Sizes = [(1 << 31) - 1, 65_535, 65_535];

/// The most groups that an API launches along each axis. OpenCL has no such limit.
pub fn most_groups(language: Language) -> Option<Sizes> {
    match language {
        Language::OpenCl => None,
        Language::Cuda => Some(LARGEST_CUDA_GRID),
        Language::Wgsl => Some([MAX_GROUPS_PER_AXIS.into(); 3]),
    }
}

/// The whole groups of this size that cover a launch, even one that is refused.
pub fn groups_of(launch: &Launch, local: Sizes) -> Sizes {
    per_axis(|axis| if axis < launch.axes() { launch.global[axis].div_ceil(local[axis].max(1)) } else { 1 })
}

/// Why the language's API refuses a launch, unless that API is OpenCL.
pub fn api_refusal(language: Language, launch: &Launch, limits: &GroupLimits) -> Option<Problem> {
    let code = match language {
        Language::OpenCl => return None,
        Language::Cuda => Code::CudaInvalidConfiguration,
        Language::Wgsl => Code::WebGpuValidation,
    };
    if launch.offset != [0; 3] {
        return Some(Problem::new(code, format!("{} has no global offset. A kernel adds its own.", language.api())));
    }
    // Without a local size, the page takes one that is valid, but the groups may still be too many.
    let local = launch.local.or_else(|| Some(Plan::new(launch, limits).ok()?.local()))?;
    let local = per_axis(|axis| if axis < launch.axes() { local[axis] } else { 1 });
    let groups = groups_of(launch, local);
    let message = match language {
        Language::Cuda => cuda_refusal(groups, local, limits)?,
        _ => webgpu_refusal(groups, local, limits)?,
    };
    Some(Problem::new(code, message))
}

fn cuda_refusal(grid: Sizes, block: Sizes, limits: &GroupLimits) -> Option<String> {
    let threads = product(block);
    if threads == 0 {
        return Some("A block needs at least one thread.".into());
    }
    if grid.contains(&0) {
        return Some("A grid needs at least one block.".into());
    }
    if threads > limits.items.into() {
        return Some(format!("A block can have at most {} threads, not {}.", grouped(limits.items), grouped(threads)));
    }
    too_long("A block", block, limits.sizes).or_else(|| too_long("A grid", grid, LARGEST_CUDA_GRID))
}

fn webgpu_refusal(workgroups: Sizes, workgroup: Sizes, limits: &GroupLimits) -> Option<String> {
    let invocations = product(workgroup);
    if invocations == 0 {
        return Some("A workgroup needs at least one invocation.".into());
    }
    if invocations > limits.items.into() {
        return Some(format!(
            "A workgroup can have at most {} invocations on this device, not {}.",
            grouped(limits.items),
            grouped(invocations)
        ));
    }
    too_long("A workgroup", workgroup, limits.sizes)
        .or_else(|| too_long("The number of workgroups", workgroups, [MAX_GROUPS_PER_AXIS.into(); 3]))
}

/// Names the first axis along which `sizes` is over its limit.
fn too_long(what: &str, sizes: Sizes, limits: Sizes) -> Option<String> {
    let axis = (0..3).find(|&axis| sizes[axis] > limits[axis])?;
    let limit = grouped(limits[axis]);
    Some(format!("{what} can be at most {limit} along {}, not {}.", AXIS_NAMES[axis], grouped(sizes[axis])))
}
