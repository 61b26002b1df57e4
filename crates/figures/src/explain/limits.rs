//! Each compute limit under its three names, and how much of it a launch uses.

use ndrange_gpu_work::AdapterLimits;
use ndrange_launch::{GroupLimits, Plan, Sizes, product};
use ndrange_text::{AXIS_NAMES, Terms, capitalised};
use ndrange_trace::{BATCH_ITEMS, Packing};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LimitRow {
    pub title: String,
    pub webgpu: &'static str,
    /// Empty where there is no counterpart.
    pub opencl: &'static str,
    pub cuda: &'static str,
    pub adapter: Option<u64>,
    pub default: u64,
    /// The value that judges the launch, for the limits that OpenCL has too.
    pub judging: Option<u64>,
    pub used: Option<u128>,
    /// Whether the launch takes a larger share of this limit than of any other that judges it.
    pub binds: bool,
}

impl LimitRow {
    /// A row that has only the limit's values, which `limit` picks from an adapter's.
    fn new(title: String, adapter: Option<&AdapterLimits>, limit: &dyn Fn(&AdapterLimits) -> u64) -> Self {
        Self {
            title,
            webgpu: "",
            opencl: "",
            cuda: "",
            adapter: adapter.map(limit),
            default: limit(&AdapterLimits::webgpu_default()),
            judging: None,
            used: None,
            binds: false,
        }
    }

    fn share_used(&self) -> f64 {
        self.used.unwrap_or(0) as f64 / self.judging.unwrap_or(1) as f64
    }
}

/// The shader that records a launch binds so many storage buffers.
const RECORDER_BUFFERS: u128 = 2;

/// The limit on a group's size along x, y and z, as WebGPU, OpenCL and CUDA name it.
const WEBGPU_SIZES: [&str; 3] = ["maxComputeWorkgroupSizeX", "maxComputeWorkgroupSizeY", "maxComputeWorkgroupSizeZ"];
const OPENCL_SIZES: [&str; 3] =
    ["CL_DEVICE_MAX_WORK_ITEM_SIZES[0]", "CL_DEVICE_MAX_WORK_ITEM_SIZES[1]", "CL_DEVICE_MAX_WORK_ITEM_SIZES[2]"];
const CUDA_SIZES: [&str; 3] = ["maxThreadsDim[0]", "maxThreadsDim[1]", "maxThreadsDim[2]"];

/// What WebGPU does not tell a page, with the OpenCL query that does.
pub const NOT_EXPOSED: [(&str, &str); 3] = [
    ("The number of compute units", "CL_DEVICE_MAX_COMPUTE_UNITS"),
    ("A kernel's own largest work-group", "CL_KERNEL_WORK_GROUP_SIZE"),
    ("The preferred work-group size multiple", "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"),
];

/// What a launch asks of a device. A refused launch has a group but no plan.
pub struct Demand<'a> {
    pub dim: usize,
    pub group: Option<Sizes>,
    pub plan: Option<&'a Plan>,
    /// Whether the order of arrival is recorded too, which takes more bytes.
    pub arrival: bool,
}

pub fn rows(adapter: Option<&AdapterLimits>, judging: &GroupLimits, demand: &Demand, terms: &Terms) -> Vec<LimitRow> {
    let mut rows = group_rows(adapter, judging, demand, terms);
    rows.extend(other_rows(adapter, demand, terms));
    rows
}

/// The limits on a group, which are those that judge a launch.
fn group_rows(adapter: Option<&AdapterLimits>, judging: &GroupLimits, demand: &Demand, terms: &Terms) -> Vec<LimitRow> {
    let title = format!("{}s in a {}", capitalised(terms.item), terms.group);
    let mut rows = vec![LimitRow {
        webgpu: "maxComputeInvocationsPerWorkgroup",
        opencl: "CL_DEVICE_MAX_WORK_GROUP_SIZE",
        cuda: "maxThreadsPerBlock",
        judging: Some(judging.items),
        used: demand.group.map(product),
        ..LimitRow::new(title, adapter, &|limits| limits.group.items)
    }];
    for (axis, name) in AXIS_NAMES.iter().enumerate() {
        let title = format!("{} size in {name}", capitalised(terms.group));
        rows.push(LimitRow {
            webgpu: WEBGPU_SIZES[axis],
            opencl: OPENCL_SIZES[axis],
            cuda: CUDA_SIZES[axis],
            judging: Some(judging.sizes[axis]),
            used: demand.group.map(|group| group[axis].into()),
            ..LimitRow::new(title, adapter, &|limits| limits.group.sizes[axis])
        });
    }
    // Only the axes in use count. They are reversed so that the first of several equal shares binds.
    let in_use = rows.iter_mut().take(1 + demand.dim).rev();
    if let Some(tightest) = in_use.max_by(|one, other| one.share_used().total_cmp(&other.share_used())) {
        tightest.binds = tightest.used.is_some();
    }
    rows
}

/// The limits on dispatches and on memory, with what recording the launch uses of them.
fn other_rows(adapter: Option<&AdapterLimits>, demand: &Demand, terms: &Terms) -> [LimitRow; 5] {
    let batch_bytes = demand.plan.map(|plan| {
        let items = plan.item_count().min(BATCH_ITEMS.into()) as u32;
        Packing::new(&[], demand.arrival).bytes_for(items).into()
    });
    let groups_title = format!("{}s in one dispatch", capitalised(terms.group));
    let local_memory_title = format!("{}, bytes", capitalised(terms.local_memory));
    [
        LimitRow {
            webgpu: "maxComputeWorkgroupsPerDimension",
            cuda: "maxGridSize",
            used: demand.plan.map(|plan| plan.groups().into_iter().max().unwrap_or(0).into()),
            ..LimitRow::new(groups_title, adapter, &|limits| limits.groups_per_axis)
        },
        LimitRow {
            webgpu: "maxComputeWorkgroupStorageSize",
            opencl: "CL_DEVICE_LOCAL_MEM_SIZE",
            cuda: "sharedMemPerBlock",
            used: demand.plan.is_some().then_some(0),
            ..LimitRow::new(local_memory_title, adapter, &|limits| limits.local_memory_bytes)
        },
        LimitRow {
            webgpu: "maxStorageBuffersPerShaderStage",
            used: demand.plan.is_some().then_some(RECORDER_BUFFERS),
            ..LimitRow::new("Buffers in a kernel".into(), adapter, &|limits| limits.storage_buffers)
        },
        LimitRow {
            webgpu: "maxStorageBufferBindingSize",
            opencl: "CL_DEVICE_MAX_MEM_ALLOC_SIZE",
            used: batch_bytes,
            ..LimitRow::new("Bytes in a binding".into(), adapter, &|limits| limits.binding_bytes)
        },
        LimitRow {
            webgpu: "maxBufferSize",
            opencl: "CL_DEVICE_MAX_MEM_ALLOC_SIZE",
            used: batch_bytes,
            ..LimitRow::new("Bytes in a buffer".into(), adapter, &|limits| limits.buffer_bytes)
        },
    ]
}
