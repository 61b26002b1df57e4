//! The same launch as OpenCL, CUDA and WebGPU source. Every kernel stores each item's local linear ID.

use ndrange_launch::{Enqueue, Fit, GroupLimits, Launch, Plan, Sizes, per_axis, product};
use ndrange_text::{AXIS_NAMES, joined};
use ndrange_trace::MAX_GROUPS_PER_AXIS;

/// CUDA's `maxGridSize`.
const CUDA_GRID: Sizes = [(1 << 31) - 1, 65_535, 65_535];

/// A C literal; one that only an unsigned type holds needs its suffix.
fn literal(value: u64) -> String {
    if value > i64::MAX as u64 { format!("{value}ul") } else { value.to_string() }
}

fn list(sizes: Sizes, dim: usize) -> String {
    joined(sizes[..dim].iter().map(|&size| literal(size)), ", ")
}

/// `x + width * (y + height * z)`.
fn linear(dim: usize, id: impl Fn(usize) -> String, size: impl Fn(usize) -> String) -> String {
    match dim {
        1 => id(0),
        2 => format!("{} + {} * {}", id(0), size(0), id(1)),
        _ => format!("{} + {} * ({} + {} * {})", id(0), size(0), id(1), size(1), id(2)),
    }
}

/// The guard, if one is needed, and the store.
fn kernel_tail(plan: &Plan, local_index: &str, leave: &str) -> String {
    let global = plan.launch().global;
    let dim = plan.dim();
    let mut guard = String::new();
    if plan.launch().fit == Fit::Pad {
        let outside = (0..dim).map(|axis| format!("{} >= {}", AXIS_NAMES[axis], literal(global[axis])));
        guard = format!("    if ({}) {leave}  // padding\n", joined(outside, " || "));
    }
    let element = linear(dim, |axis| AXIS_NAMES[axis].into(), |axis| literal(global[axis]));
    format!("{guard}    result[{element}] = {local_index};\n}}\n")
}

pub fn opencl_kernel(plan: &Plan) -> String {
    let launch = plan.launch();
    let dim = plan.dim();
    let mut code = String::from("__kernel void local_ids(__global uint *result) {\n");
    for (axis, name) in AXIS_NAMES.iter().enumerate().take(dim) {
        let offset = match launch.offset[axis] {
            0 => ";".into(),
            offset => format!(" - {};  // result[0] belongs to the first item", literal(offset)),
        };
        code += &format!("    size_t {name} = get_global_id({axis}){offset}\n");
    }
    let local_index = linear(dim, |axis| format!("get_local_id({axis})"), |axis| format!("get_local_size({axis})"));
    code + &kernel_tail(plan, &local_index, "return;")
}

pub fn opencl_host(plan: &Plan) -> String {
    let launch = plan.launch();
    let dim = plan.dim();
    let mut code = format!("// result is a buffer of {} cl_uint.\n", product(launch.global));
    if launch.allows_short_groups() {
        code += "// Build with -cl-std=CL3.0 or -cl-std=CL2.0, whichever the device lists. It must have non-uniform work-groups.\n";
    }
    code += "cl_int err = clSetKernelArg(kernel, 0, sizeof(cl_mem), &result);\n";
    for (number, enqueue) in plan.enqueues().iter().enumerate() {
        let suffix = if plan.enqueues().len() > 1 { (number + 1).to_string() } else { String::new() };
        code += "\n";
        // It declares an array that is wanted, and gives what to pass for it.
        let mut declare = |name: &str, sizes: Sizes, wanted: bool| {
            if !wanted {
                return "NULL".to_owned();
            }
            code += &format!("size_t {name}{suffix}[{dim}] = {{{}}};\n", list(sizes, dim));
            format!("{name}{suffix}")
        };
        let offset = declare("offset", enqueue.offset, enqueue.offset != [0; 3]);
        let global = declare("global", enqueue.global, true);
        let local = declare("local", enqueue.local, !plan.driver_chose());
        code += &format!(
            "if (err == CL_SUCCESS) {{\n    err = clEnqueueNDRangeKernel(queue, kernel, {dim}, {offset}, {global}, {local}, 0, NULL, NULL);\n}}\n"
        );
    }
    code
}

pub fn cuda(plan: &Plan) -> String {
    let launch = plan.launch();
    let dim = plan.dim();
    // CUDA has neither offsets nor short blocks, so both become launches that are told where they start.
    let pieces: Vec<Enqueue> = plan.enqueues().iter().flat_map(|enqueue| enqueue.uniform_pieces()).collect();
    let are_several = pieces.len() > 1;
    let mut code = cuda_kernel(plan, are_several);
    code += "\nvoid launch(unsigned *result) {\n    // CUDA counts blocks where OpenCL counts work-items.\n";
    for note in cuda_notes(plan, pieces.len()) {
        code += &format!("    // {note}\n");
    }
    for piece in pieces {
        let grid = list(piece.groups(), dim);
        let block = list(piece.local, dim);
        let start = per_axis(|axis| piece.offset[axis] - launch.offset[axis]);
        let start = if are_several { format!(", make_ulonglong3({})", list(start, 3)) } else { String::new() };
        code += &format!("    local_ids<<<dim3({grid}), dim3({block})>>>(result{start});\n");
    }
    code + "}\n"
}

fn cuda_kernel(plan: &Plan, takes_start: bool) -> String {
    let dim = plan.dim();
    let parameter = if takes_start { ", ulonglong3 start" } else { "" };
    let mut code = format!("__global__ void local_ids(unsigned *result{parameter}) {{\n");
    for name in &AXIS_NAMES[..dim] {
        let start = if takes_start { format!("start.{name} + ") } else { String::new() };
        code += &format!("    size_t {name} = {start}(size_t)blockIdx.{name} * blockDim.{name} + threadIdx.{name};\n");
    }
    let thread = |axis: usize| format!("threadIdx.{}", AXIS_NAMES[axis]);
    let block_size = |axis: usize| format!("blockDim.{}", AXIS_NAMES[axis]);
    code + &kernel_tail(plan, &linear(dim, thread, block_size), "return;")
}

/// How CUDA differs from OpenCL for this launch, which there takes `launch_count` launches.
fn cuda_notes(plan: &Plan, launch_count: usize) -> Vec<String> {
    let launch = plan.launch();
    let mut notes = Vec::new();
    if Plan::new(&Launch { local: Some(plan.largest_group()), ..*launch }, &GroupLimits::NVIDIA).is_err() {
        notes.push("CUDA refuses this block: it allows 1,024 threads in one, and 64 along z.".into());
    }
    if plan.driver_chose() {
        notes.push(format!("There is no NULL in CUDA: this block size is the {} model's.", launch.driver.name()));
    }
    if launch.offset != [0; 3] {
        let offset = list(launch.offset, plan.dim());
        notes.push(format!("There is no offset in CUDA: add ({offset}) for OpenCL's global ID."));
    }
    if launch_count > 1 && launch.fit == Fit::Exact {
        notes.push("There are no short blocks in CUDA: each shape is a launch.".into());
    }
    if launch_count == 0 {
        notes.push("CUDA refuses a grid of 0 blocks, so there is nothing to launch.".into());
    }
    if (0..3).any(|axis| plan.groups()[axis] > CUDA_GRID[axis]) {
        notes.push("CUDA refuses this grid: it allows 2^31 - 1 blocks in x, and 65535 in y and z.".into());
    }
    notes
}

/// The shader, after the call that dispatches it.
pub fn webgpu(plan: &Plan) -> String {
    let launch = plan.launch();
    let dim = plan.dim();
    if plan.extent() != per_axis(|axis| plan.groups()[axis].saturating_mul(plan.local()[axis]))
        || plan.enqueues().len() > 1
    {
        return "// WebGPU has only whole workgroups. Pad the launch, or see how “WGSL that ran” does without.".into();
    }
    let mut code = format!("// In JavaScript: pass.dispatchWorkgroups({});\n", list(plan.groups(), dim));
    if plan.groups().iter().any(|&groups| groups > MAX_GROUPS_PER_AXIS.into()) {
        code += "// WebGPU refuses this dispatch: it allows 65,535 workgroups along an axis.\n";
    }
    if launch.offset != [0; 3] {
        code +=
            &format!("// There is no offset in WebGPU: add ({}) for OpenCL's global ID.\n", list(launch.offset, dim));
    }
    code += &format!(
        "@group(0) @binding(0) var<storage, read_write> result: array<u32>;\n\n\
         @compute @workgroup_size({})\n\
         fn local_ids(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) index: u32) {{\n",
        list(plan.local(), dim)
    );
    for name in &AXIS_NAMES[..dim] {
        code += &format!("    let {name} = id.{name};\n");
    }
    code + &kernel_tail(plan, "index", "{ return; }")
}
