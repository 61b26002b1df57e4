//! One work-item: what each OpenCL function gives it, under its WGSL and CUDA names too.

use ndrange_launch::{Ids, Plan, linear};
use ndrange_text::{AXIS_NAMES, point};
use ndrange_trace::{Item, Provenance, Subgroups, Trace};

use super::phrase::{Concept, Phrase};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunctionRow {
    pub opencl: &'static str,
    /// Empty where the language has no counterpart.
    pub wgsl: &'static str,
    pub cuda: &'static str,
    pub concept: Option<Concept>,
    /// One value, or one for each of dimensions 0 to 2.
    pub values: Vec<u32>,
    pub provenance: Provenance,
    pub arithmetic: Vec<Phrase>,
}

impl FunctionRow {
    /// A row whose values are computed, and that has no counterpart and no arithmetic.
    fn new(opencl: &'static str, concept: Option<Concept>, values: &[u32]) -> Self {
        let values = values.into();
        Self { opencl, wgsl: "", cuda: "", concept, values, provenance: Provenance::Computed, arithmetic: Vec::new() }
    }
}

/// `777 = 3 × 256 + 9`, for each axis in use.
pub fn global_id_arithmetic(trace: &Trace, item: &Item) -> Vec<Phrase> {
    let part = &trace.range.parts[item.enqueue];
    let ids = &item.record.ids;
    by_axis(trace, |axis| {
        let offset = if part.offset[axis] == 0 { String::new() } else { format!(" + {}", part.offset[axis]) };
        let sum = u64::from(ids.group[axis]) * u64::from(part.local[axis]) + u64::from(ids.local[axis]);
        let equals = if sum == u64::from(ids.global[axis]) { "=" } else { "≠" };
        format!(
            "«global:{}» {equals} «group:{}» × {} + «local:{}»{offset}",
            item.global_id[axis], ids.group[axis], part.local[axis], ids.local[axis]
        )
    })
}

/// One line for each axis in use, which names its axis unless the launch is 1D.
fn by_axis(trace: &Trace, markup: impl Fn(usize) -> String) -> Vec<Phrase> {
    let dim = trace.range.dim();
    let name = |axis: usize| if dim > 1 { format!("{}: ", AXIS_NAMES[axis]) } else { String::new() };
    (0..dim).map(|axis| Phrase::new(name(axis) + &markup(axis))).collect()
}

/// `x + width × (y + height × z)` in its own numbers.
fn linear_arithmetic(concept: Concept, id: Ids, size: Ids, dim: usize) -> Vec<Phrase> {
    let [x, y, z] = id.map(|id| format!("«{}:{id}»", concept.key()));
    match dim {
        1 => Vec::new(),
        2 => vec![Phrase::new(format!("{x} + {} × {y}", size[0]))],
        _ => vec![Phrase::new(format!("{x} + {} × ({y} + {} × {z})", size[0], size[1]))],
    }
}

fn note(text: &str) -> Vec<Phrase> {
    vec![Phrase::new(text)]
}

/// What each function gives the item at this position.
pub fn functions(trace: &Trace, position: Ids) -> Vec<FunctionRow> {
    let Some(item) = trace.item_at(position) else { return Vec::new() };
    let mut rows = id_rows(trace, &item, position);
    rows.extend(size_rows(trace, &item));
    rows.extend(linear_id_rows(trace, &item));
    rows.extend(subgroup_rows(trace, &item, position));
    if let Some(arrival) = item.record.arrival {
        rows.push(FunctionRow {
            wgsl: "atomicAdd",
            cuda: "atomicAdd",
            provenance: trace.id_provenance(),
            arithmetic: note("its ticket from one counter, in this run only"),
            ..FunctionRow::new("order of arrival", None, &[arrival])
        });
    }
    rows
}

fn id_rows(trace: &Trace, item: &Item, position: Ids) -> Vec<FunctionRow> {
    let part = &trace.range.parts[item.enqueue];
    let ids = item.record.ids;
    let without_offset = |axis: usize| match part.offset[axis] {
        0 => ids.global[axis].to_string(),
        offset => format!("({} − {offset})", item.global_id[axis]),
    };
    vec![
        FunctionRow {
            wgsl: "global_invocation_id",
            cuda: "blockIdx * blockDim + threadIdx",
            provenance: trace.global_id_provenance(part.offset),
            arithmetic: global_id_arithmetic(trace, item),
            ..FunctionRow::new("get_global_id(d)", Some(Concept::Global), &item.global_id)
        },
        FunctionRow {
            wgsl: "workgroup_id",
            cuda: "blockIdx",
            provenance: trace.group_id_provenance(position),
            arithmetic: by_axis(trace, |axis| format!("{} ÷ {}, rounded down", without_offset(axis), part.local[axis])),
            ..FunctionRow::new("get_group_id(d)", Some(Concept::Group), &ids.group)
        },
        FunctionRow {
            wgsl: "local_invocation_id",
            cuda: "threadIdx",
            provenance: trace.id_provenance(),
            arithmetic: by_axis(trace, |axis| format!("{} mod {}", without_offset(axis), part.local[axis])),
            ..FunctionRow::new("get_local_id(d)", Some(Concept::Local), &ids.local)
        },
    ]
}

fn size_rows(trace: &Trace, item: &Item) -> Vec<FunctionRow> {
    let part = &trace.range.parts[item.enqueue];
    let provenance = local_size_provenance(&trace.range.plan);
    let group_count = |axis: usize| match part.size[axis] % part.local[axis] {
        0 => format!("{} ÷ {}", part.size[axis], part.local[axis]),
        _ => format!("{} ÷ {}, rounded up", part.size[axis], part.local[axis]),
    };
    let short_size = |axis: usize| {
        let local = part.local[axis];
        format!("min({local}, {} − «group:{}» × {local})", part.size[axis], item.record.ids.group[axis])
    };
    let is_in_short_group = item.local_size != part.local;
    vec![
        FunctionRow {
            wgsl: "num_workgroups * @workgroup_size",
            cuda: "gridDim * blockDim",
            ..FunctionRow::new("get_global_size(d)", Some(Concept::Global), &part.size)
        },
        FunctionRow {
            wgsl: "num_workgroups",
            cuda: "gridDim",
            provenance,
            arithmetic: by_axis(trace, group_count),
            ..FunctionRow::new("get_num_groups(d)", Some(Concept::Group), &part.groups())
        },
        FunctionRow {
            wgsl: "@workgroup_size",
            cuda: "blockDim",
            provenance,
            arithmetic: if is_in_short_group { by_axis(trace, short_size) } else { Vec::new() },
            ..FunctionRow::new("get_local_size(d)", Some(Concept::Local), &item.local_size)
        },
        FunctionRow {
            wgsl: "@workgroup_size",
            cuda: "blockDim",
            provenance,
            arithmetic: note("OpenCL C 2.0"),
            ..FunctionRow::new("get_enqueued_local_size(d)", Some(Concept::Local), &part.local)
        },
        FunctionRow::new("get_global_offset(d)", None, &part.offset),
        FunctionRow::new("get_work_dim()", None, &[trace.range.dim() as u32]),
    ]
}

fn linear_id_rows(trace: &Trace, item: &Item) -> Vec<FunctionRow> {
    let part = &trace.range.parts[item.enqueue];
    let ids = item.record.ids;
    let dim = trace.range.dim();
    let mut global_arithmetic = linear_arithmetic(Concept::Global, ids.global, part.size, dim);
    if part.offset != [0; 3] {
        global_arithmetic.push(Phrase::new("the offset is taken off first"));
    }
    vec![
        FunctionRow {
            wgsl: "global_invocation_index (with linear_indexing)",
            arithmetic: global_arithmetic,
            ..FunctionRow::new("get_global_linear_id()", Some(Concept::Global), &[linear(ids.global, part.size)])
        },
        FunctionRow {
            wgsl: "local_invocation_index",
            provenance: trace.id_provenance(),
            arithmetic: linear_arithmetic(Concept::Local, ids.local, item.local_size, dim),
            ..FunctionRow::new("get_local_linear_id()", Some(Concept::Local), &[ids.local_index])
        },
    ]
}

fn subgroup_rows(trace: &Trace, item: &Item, position: Ids) -> Vec<FunctionRow> {
    let lane = item.record.lane;
    let provenance = trace.subgroup_provenance();
    let numbering = match trace.recording.as_ref().map(|recording| recording.subgroups) {
        Some(Subgroups::BuiltIn) => Vec::new(),
        Some(Subgroups::NumberedByShader) => note("numbered by the shader: this browser has no subgroup_id"),
        _ => note(&format!("{} ÷ {}, rounded down", item.record.ids.local_index, lane.width)),
    };
    let members = trace.subgroup_members(position).iter().flatten().count() as u32;
    let subgroups = trace.lanes_in_group(position) / lane.width;
    vec![
        FunctionRow {
            wgsl: "subgroup_id",
            cuda: "warp",
            provenance,
            arithmetic: numbering,
            ..FunctionRow::new("get_sub_group_id()", Some(Concept::Subgroup), &[lane.subgroup])
        },
        FunctionRow {
            wgsl: "subgroup_invocation_id",
            cuda: "lane",
            provenance,
            ..FunctionRow::new("get_sub_group_local_id()", Some(Concept::Subgroup), &[lane.id])
        },
        FunctionRow {
            wgsl: "subgroup_size",
            cuda: "warpSize",
            provenance,
            ..FunctionRow::new("get_max_sub_group_size()", Some(Concept::Subgroup), &[lane.width])
        },
        FunctionRow {
            provenance: computed_from(provenance),
            arithmetic: note("its lanes that are in use"),
            ..FunctionRow::new("get_sub_group_size()", Some(Concept::Subgroup), &[members])
        },
        FunctionRow {
            wgsl: "num_subgroups",
            provenance: computed_from(provenance),
            arithmetic: note("the subgroups in this group"),
            ..FunctionRow::new("get_num_sub_groups()", Some(Concept::Subgroup), &[subgroups])
        },
    ]
}

/// Of the local size, and of the number of groups that follows from it.
pub fn local_size_provenance(plan: &Plan) -> Provenance {
    if plan.driver_chose() { Provenance::Modelled } else { Provenance::Computed }
}

/// What is computed from a modelled value is modelled too.
fn computed_from(source: Provenance) -> Provenance {
    if source == Provenance::Modelled { source } else { Provenance::Computed }
}

/// Says how the WGSL built-ins differ from OpenCL's values, if the item's enqueue took several dispatches.
pub fn dispatch_note(trace: &Trace, position: Ids) -> Option<String> {
    let (number, dispatch) = trace.dispatch_at(position)?;
    if dispatch.size() == trace.range.parts[dispatch.enqueue].size {
        return None;
    }
    let dim = trace.range.dim();
    let groups = point(&dispatch.groups[..dim]);
    let shape = point(&dispatch.group_shape[..dim]);
    let first_group = point(&dispatch.first_group[..dim]);
    let first_item = point(&dispatch.first_item[..dim]);
    Some(format!(
        "This item ran in WebGPU dispatch {} of {}, and the WGSL names describe that dispatch alone: num_workgroups \
         was {groups} and @workgroup_size {shape}. The shader added {first_group} to workgroup_id and {first_item} \
         to global_invocation_id.",
        number + 1,
        trace.recording.as_ref().map_or(0, |recording| recording.dispatches.len()),
    ))
}
