//! One work-item: what each OpenCL function gives it, under its WGSL and CUDA names too.

use super::{Concept, Phrase};
use crate::launch::{Ids, linear};
use crate::text::{AXIS_NAMES, joined};
use crate::trace::{Item, Subgroups, Trace, Truth};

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
    let (part, ids) = (&trace.range.parts[item.enqueue], &item.record.ids);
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
    let (part, ids, lane, dim) =
        (&trace.range.parts[item.enqueue], item.record.ids, item.record.lane, trace.range.dim());
    let (given, lanes) = (trace.id_truth(), trace.subgroup_truth());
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
    let chosen = if trace.range.plan.driver_chose() { Truth::Modelled } else { Truth::Computed };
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
        row(["get_group_id(d)", "workgroup_id", "blockIdx"], Some(Group), &ids.group, given, {
            by_axis(trace, |axis| format!("{} ÷ {}, rounded down", ids.global[axis], part.local[axis]))
        }),
        row(["get_local_id(d)", "local_invocation_id", "threadIdx"], Some(Local), &ids.local, given, {
            by_axis(trace, |axis| format!("{} mod {}", ids.global[axis], part.local[axis]))
        }),
        row(
            ["get_global_size(d)", "num_workgroups * @workgroup_size", "gridDim * blockDim"],
            Some(Global),
            &part.size,
            Truth::Computed,
            none(),
        ),
        row(["get_num_groups(d)", "num_workgroups", "gridDim"], Some(Group), &part.groups(), Truth::Computed, groups),
        row(["get_local_size(d)", "@workgroup_size", "blockDim"], Some(Local), &item.local_size, chosen, {
            if item.local_size == part.local { none() } else { short }
        }),
        row(["get_enqueued_local_size(d)", "@workgroup_size", "blockDim"], Some(Local), &part.local, chosen, {
            note("OpenCL C 2.0")
        }),
        row(["get_global_offset(d)", "", ""], None, &part.offset, Truth::Computed, none()),
        row(["get_work_dim()", "", ""], None, &[dim as u32], Truth::Computed, none()),
        row(
            ["get_global_linear_id()", "", ""],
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

fn computed_from(source: Truth) -> Truth {
    if source == Truth::Modelled { source } else { Truth::Computed }
}

/// Says what the shader added to the built-ins, if this item's dispatch was not its enqueue's first.
pub fn dispatch_note(trace: &Trace, position: Ids) -> Option<String> {
    let (enqueue, within) = trace.range.locate(position)?;
    let dispatches = &trace.recording.as_ref()?.dispatches;
    let number = dispatches.iter().position(|dispatch| dispatch.holds(enqueue, within))?;
    let (dispatch, dim) = (&dispatches[number], trace.range.dim());
    (dispatch.first_group != [0; 3]).then(|| {
        format!(
            "This item ran in WebGPU dispatch {} of {}, whose built-ins count from 0 again. The shader added ({}) to \
             workgroup_id and ({}) to global_invocation_id.",
            number + 1,
            dispatches.len(),
            joined(&dispatch.first_group[..dim], ", "),
            joined(&dispatch.first_item[..dim], ", ")
        )
    })
}
