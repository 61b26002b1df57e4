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
    /// The value that judges the launch, for the limits that its API has.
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
    pub groups: Option<Sizes>,
    /// The most groups along each axis, if the API has such a limit.
    pub most_groups: Option<Sizes>,
    pub plan: Option<&'a Plan>,
    /// Whether the order of arrival is recorded too, which takes more bytes.
    pub arrival: bool,
}

pub fn rows(adapter: Option<&AdapterLimits>, judging: &GroupLimits, demand: &Demand, terms: &Terms) -> Vec<LimitRow> {
    let mut rows = group_rows(adapter, judging, demand, terms);
    rows.push(groups_row(adapter, demand, terms));
    // Only the axes in use count. They are reversed so that the first of several equal shares binds.
    let in_use =
        rows.iter_mut().enumerate().filter(|(index, row)| row.judging.is_some() && is_in_use(*index, demand.dim));
    if let Some((_, tightest)) =
        in_use.rev().max_by(|(_, one), (_, other)| one.share_used().total_cmp(&other.share_used()))
    {
        tightest.binds = tightest.used.is_some();
    }
    rows.extend(other_rows(adapter, demand, terms));
    rows
}

/// The row for the number of groups follows those for a group's items and its three sides.
pub const GROUPS_ROW: usize = 4;

/// Whether a row is about the sizes of a launch with so many axes.
pub fn is_in_use(row: usize, dim: usize) -> bool {
    row <= dim || row == GROUPS_ROW
}

/// It is about the axis that is nearest to its limit. OpenCL has none, so there only the page's own recording meets one.
fn groups_row(adapter: Option<&AdapterLimits>, demand: &Demand, terms: &Terms) -> LimitRow {
    let groups = demand.groups.unwrap_or([1; 3]);
    let most = demand.most_groups.unwrap_or([1; 3]);
    let share = |axis: &usize| groups[*axis] as f64 / most[*axis] as f64;
    // One group along an axis says nothing, though CUDA's lower limit along y would make it the nearest.
    let axis = (0..demand.dim)
        .rev()
        .filter(|&axis| groups[axis] > 1)
        .max_by(|one, other| share(one).total_cmp(&share(other)))
        .unwrap_or(0);
    let title = match demand.most_groups {
        Some(_) => format!("{}s along {}", capitalised(terms.group), AXIS_NAMES[axis]),
        None => "Groups in one dispatch".into(),
    };
    LimitRow {
        webgpu: "maxComputeWorkgroupsPerDimension",
        cuda: "maxGridSize",
        judging: demand.most_groups.map(|most| most[axis]),
        used: demand.groups.map(|groups| groups[axis].into()),
        ..LimitRow::new(title, adapter, &|limits| limits.groups_per_axis)
    }
}

/// The limits on a group.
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
    rows
}

/// The limits on memory, with what recording the launch uses of them.
fn other_rows(adapter: Option<&AdapterLimits>, demand: &Demand, terms: &Terms) -> [LimitRow; 4] {
    let batch_bytes = demand.plan.map(|plan| {
        let items = plan.item_count().min(BATCH_ITEMS.into()) as u32;
        Packing::new(&[], demand.arrival).bytes_for(items).into()
    });
    let local_memory_title = format!("{}, bytes", capitalised(terms.local_memory));
    [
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
