//! The rules that CUDA and WebGPU have for a launch, in their own words. OpenCL's are in the crate `launch`.

use ndrange_launch::{GroupLimits, Launch, Sizes, per_axis, product};
use ndrange_text::{AXIS_NAMES, grouped};
use ndrange_trace::MAX_GROUPS_PER_AXIS;

use crate::language::Language;
use crate::problem::{Code, Problem};

const LARGEST_CUDA_GRID: Sizes = [(1 << 31) - 1, 65_535, 65_535];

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
    let local = launch.local?;
    let groups =
        per_axis(|axis| if axis < launch.axes() { launch.global[axis].div_ceil(local[axis].max(1)) } else { 1 });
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
