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
    pub arrival: bool,
}

pub fn rows(adapter: Option<&AdapterLimits>, judging: &GroupLimits, demand: &Demand, terms: &Terms) -> Vec<LimitRow> {
    let group = capitalised(terms.group);
    let default = AdapterLimits::webgpu_default();
    let row = |title: String,
               [webgpu, opencl, cuda]: [&'static str; 3],
               limit: &dyn Fn(&AdapterLimits) -> u64,
               used| LimitRow {
        title,
        webgpu,
        opencl,
        cuda,
        adapter: adapter.map(limit),
        default: limit(&default),
        judging: None,
        used,
        binds: false,
    };
    let group_size = ["maxComputeInvocationsPerWorkgroup", "CL_DEVICE_MAX_WORK_GROUP_SIZE", "maxThreadsPerBlock"];
    let mut rows = vec![LimitRow {
        judging: Some(judging.items),
        ..row(
            format!("{}s in a {}", capitalised(terms.item), terms.group),
            group_size,
            &|limits| limits.group.items,
            demand.group.map(product),
        )
    }];
    let axes = [
        ["maxComputeWorkgroupSizeX", "CL_DEVICE_MAX_WORK_ITEM_SIZES[0]", "maxThreadsDim[0]"],
        ["maxComputeWorkgroupSizeY", "CL_DEVICE_MAX_WORK_ITEM_SIZES[1]", "maxThreadsDim[1]"],
        ["maxComputeWorkgroupSizeZ", "CL_DEVICE_MAX_WORK_ITEM_SIZES[2]", "maxThreadsDim[2]"],
    ];
    rows.extend(axes.into_iter().enumerate().map(|(axis, names)| LimitRow {
        judging: Some(judging.sizes[axis]),
        ..row(
            format!("{group} size in {}", AXIS_NAMES[axis]),
            names,
            &|limits| limits.group.sizes[axis],
            demand.group.map(|group| group[axis].into()),
        )
    }));
    let share = |row: &LimitRow| row.used.unwrap_or(0) as f64 / row.judging.unwrap_or(1) as f64;
    if let Some(tightest) = rows.iter_mut().take(1 + demand.dim).rev().max_by(|a, b| share(a).total_cmp(&share(b))) {
        tightest.binds = tightest.used.is_some();
    }

    let of_plan = |used: &dyn Fn(&Plan) -> u128| demand.plan.map(used);
    let batch_bytes = of_plan(&|plan| {
        Packing::new(&[], demand.arrival).bytes_for(plan.item_count().min(BATCH_ITEMS.into()) as u32).into()
    });
    rows.extend([
        row(
            format!("{group}s in one dispatch"),
            ["maxComputeWorkgroupsPerDimension", "", "maxGridSize"],
            &|limits| limits.groups_per_axis,
            of_plan(&|plan| plan.groups().into_iter().max().unwrap_or(0).into()),
        ),
        row(
            format!("{}, bytes", capitalised(terms.local_memory)),
            ["maxComputeWorkgroupStorageSize", "CL_DEVICE_LOCAL_MEM_SIZE", "sharedMemPerBlock"],
            &|limits| limits.local_memory_bytes,
            of_plan(&|_| 0),
        ),
        row(
            "Buffers in a kernel".into(),
            ["maxStorageBuffersPerShaderStage", "", ""],
            &|limits| limits.storage_buffers,
            of_plan(&|_| 2),
        ),
        row(
            "Bytes in a binding".into(),
            ["maxStorageBufferBindingSize", "CL_DEVICE_MAX_MEM_ALLOC_SIZE", ""],
            &|limits| limits.binding_bytes,
            batch_bytes,
        ),
        row(
            "Bytes in a buffer".into(),
            ["maxBufferSize", "CL_DEVICE_MAX_MEM_ALLOC_SIZE", ""],
            &|limits| limits.buffer_bytes,
            batch_bytes,
        ),
    ]);
    rows
}
