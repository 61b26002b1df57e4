//! One work-item: what each OpenCL function gives it, under its WGSL and CUDA names too.

use ndrange_launch::{Ids, Plan, linear};
use ndrange_text::{AXIS_NAMES, point};
use ndrange_trace::{Item, Subgroups, Trace, Truth};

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
    pub truth: Truth,
    pub arithmetic: Vec<Phrase>,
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

pub fn functions(trace: &Trace, position: Ids) -> Vec<FunctionRow> {
    use Concept::{Global, Group, Local, Subgroup};
    let Some(item) = trace.item_at(position) else { return Vec::new() };
    let part = &trace.range.parts[item.enqueue];
    let ids = item.record.ids;
    let lane = item.record.lane;
    let dim = trace.range.dim();
    let given = trace.id_truth();
    let lanes = trace.subgroup_truth();
    let row = |[opencl, wgsl, cuda]: [&'static str; 3], concept, values: &[u32], truth, arithmetic| FunctionRow {
        opencl,
        wgsl,
        cuda,
        concept,
        values: values.into(),
        truth,
        arithmetic,
    };
    let note = |text: &str| vec![Phrase::new(text)];
    let none = Vec::new;
    let chosen = local_size_truth(&trace.range.plan);
    let without_offset = |axis: usize| match part.offset[axis] {
        0 => ids.global[axis].to_string(),
        offset => format!("({} − {offset})", item.global_id[axis]),
    };
    let short = by_axis(trace, |axis| {
        format!("min({0}, {1} − «group:{2}» × {0})", part.local[axis], part.size[axis], ids.group[axis])
    });
    let groups = by_axis(trace, |axis| match part.size[axis] % part.local[axis] {
        0 => format!("{} ÷ {}", part.size[axis], part.local[axis]),
        _ => format!("{} ÷ {}, rounded up", part.size[axis], part.local[axis]),
    });
    let numbering = match trace.recording.as_ref().map(|recording| recording.subgroups) {
        Some(Subgroups::BuiltIn) => none(),
        Some(Subgroups::NumberedByShader) => note("numbered by the shader: this browser has no subgroup_id"),
        _ => note(&format!("{} ÷ {}, rounded down", ids.local_index, lane.width)),
    };
    let members = trace.subgroup_members(position).iter().flatten().count() as u32;
    let mut global_linear = linear_arithmetic(Global, ids.global, part.size, dim);
    if part.offset != [0; 3] {
        global_linear.push(Phrase::new("the offset is taken off first"));
    }

    let mut rows = vec![
        row(
            ["get_global_id(d)", "global_invocation_id", "blockIdx * blockDim + threadIdx"],
            Some(Global),
            &item.global_id,
            trace.global_id_truth(part.offset),
            global_id_arithmetic(trace, &item),
        ),
        row(
            ["get_group_id(d)", "workgroup_id", "blockIdx"],
            Some(Group),
            &ids.group,
            trace.group_id_truth(position),
            by_axis(trace, |axis| format!("{} ÷ {}, rounded down", without_offset(axis), part.local[axis])),
        ),
        row(["get_local_id(d)", "local_invocation_id", "threadIdx"], Some(Local), &ids.local, given, {
            by_axis(trace, |axis| format!("{} mod {}", without_offset(axis), part.local[axis]))
        }),
        row(
            ["get_global_size(d)", "num_workgroups * @workgroup_size", "gridDim * blockDim"],
            Some(Global),
            &part.size,
            Truth::Computed,
            none(),
        ),
        row(["get_num_groups(d)", "num_workgroups", "gridDim"], Some(Group), &part.groups(), chosen, groups),
        row(["get_local_size(d)", "@workgroup_size", "blockDim"], Some(Local), &item.local_size, chosen, {
            if item.local_size == part.local { none() } else { short }
        }),
        row(["get_enqueued_local_size(d)", "@workgroup_size", "blockDim"], Some(Local), &part.local, chosen, {
            note("OpenCL C 2.0")
        }),
        row(["get_global_offset(d)", "", ""], None, &part.offset, Truth::Computed, none()),
        row(["get_work_dim()", "", ""], None, &[dim as u32], Truth::Computed, none()),
        row(
            ["get_global_linear_id()", "global_invocation_index (with linear_indexing)", ""],
            Some(Global),
            &[linear(ids.global, part.size)],
            Truth::Computed,
            global_linear,
        ),
        row(["get_local_linear_id()", "local_invocation_index", ""], Some(Local), &[ids.local_index], given, {
            linear_arithmetic(Local, ids.local, item.local_size, dim)
        }),
        row(["get_sub_group_id()", "subgroup_id", "warp"], Some(Subgroup), &[lane.subgroup], lanes, numbering),
        row(["get_sub_group_local_id()", "subgroup_invocation_id", "lane"], Some(Subgroup), &[lane.id], lanes, none()),
        row(["get_max_sub_group_size()", "subgroup_size", "warpSize"], Some(Subgroup), &[lane.width], lanes, none()),
        row(["get_sub_group_size()", "", ""], Some(Subgroup), &[members], computed_from(lanes), {
            note("the work-items in this subgroup")
        }),
        row(
            ["get_num_sub_groups()", "num_subgroups", ""],
            Some(Subgroup),
            &[trace.lanes_in_group(position) / lane.width],
            computed_from(lanes),
            note("the subgroups in this group"),
        ),
    ];
    rows.extend(item.record.arrival.map(|arrival| {
        let arithmetic = note("its ticket from one counter, in this run only");
        row(["order of arrival", "atomicAdd", "atomicAdd"], None, &[arrival], given, arithmetic)
    }));
    rows
}

/// Of the local size, and of the number of groups that follows from it.
pub fn local_size_truth(plan: &Plan) -> Truth {
    if plan.driver_chose() { Truth::Modelled } else { Truth::Computed }
}

fn computed_from(source: Truth) -> Truth {
    if source == Truth::Modelled { source } else { Truth::Computed }
}

/// Says how the WGSL built-ins differ from OpenCL's values, if the item's enqueue took several dispatches.
pub fn dispatch_note(trace: &Trace, position: Ids) -> Option<String> {
    let (number, dispatch) = trace.dispatch_at(position)?;
    let values = [dispatch.groups, dispatch.group_shape, dispatch.first_group, dispatch.first_item];
    let [groups, shape, first_group, first_item] = values.map(|value| point(&value[..trace.range.dim()]));
    (dispatch.size() != trace.range.parts[dispatch.enqueue].size).then(|| {
        format!(
            "This item ran in WebGPU dispatch {} of {}, and the WGSL names describe that dispatch alone: num_workgroups \
             was {groups} and @workgroup_size {shape}. The shader added {first_group} to workgroup_id and {first_item} \
             to global_invocation_id.",
            number + 1,
            trace.recording.as_ref().map_or(0, |recording| recording.dispatches.len()),
        )
    })
}
