//! The selected work-item: its three IDs at a glance, and every function in a table.

use leptos::prelude::*;
use ndrange_lab_core::explain::item::{FunctionRow, dispatch_note, functions, global_id_arithmetic};
use ndrange_launch::{Ids, Sizes};
use ndrange_text::{counted, point};
use ndrange_trace::Trace;

use super::lab::Lab;
use super::widgets::{self, api_name, block, fold_opener, lines, live, mark, paragraph, span, table, text};

pub fn strip(lab: Lab) -> AnyView {
    let content = live(move || lab.with_selection(|trace, position| glance(trace, position, lab.reading.read().item)));
    view! { <div class="selection" role="status" aria-label="Selected work-item">{content}</div> }.into_any()
}

fn glance(trace: &Trace, position: Ids, asked: Option<Sizes>) -> Option<AnyView> {
    let (item, dim) = (trace.item_at(position)?, trace.range.dim());
    let (part, ids) = (&trace.range.parts[item.enqueue], item.record.ids);
    let figure = |class, name: &'static str, id: Ids, truth| {
        block("id", vec![span("code faint", name), span(class, point(&id[..dim])), mark(truth)])
    };
    let missing = asked.filter(|&id| trace.range.position_of_id(id).is_none());
    let instead = |id: Sizes| format!("Shown in place of item {}, which this launch lacks", point(&id[..dim]));
    let mut about = vec![text(missing.map_or("Selected work-item".into(), instead))];
    about.extend((trace.range.parts.len() > 1).then(|| text(format!(", enqueue {}", item.enqueue + 1))));
    about.extend(item.padding.then(|| span("padding", ", padding")));
    about.extend([text(" · "), fold_opener("functions", "all its functions")]);
    let truth = trace.global_id_truth(part.offset);
    let arithmetic = vec![lines(global_id_arithmetic(trace, &item)), mark(truth)];
    let mut sum =
        vec![paragraph(if missing.is_some() { "faint instead" } else { "faint" }, about), paragraph("sum", arithmetic)];
    sum.extend(disagreement(trace, position));
    let figures = vec![
        figure("value global", "get_global_id", item.global_id, truth),
        figure("value group", "get_group_id", ids.group, trace.group_id_truth(position)),
        figure("value local", "get_local_id", ids.local, trace.id_truth()),
        block("arithmetic", sum),
    ];
    Some(figures.into_any())
}

fn disagreement(trace: &Trace, position: Ids) -> Option<AnyView> {
    let item = trace.item_at(position).filter(|item| !item.agrees)?;
    let (enqueue, within) = trace.range.locate(position)?;
    let (part, dim) = (&trace.range.parts[enqueue], trace.range.dim());
    let expected = part.item(within);
    let fault = if item.record.intact { "This record is wrong." } else { "This record is missing, or out of range." };
    let [global, group, local] =
        [part.global_id(&expected), expected.group, expected.local].map(|id| point(&id[..dim]));
    let index = expected.local_index;
    let message =
        format!("{fault} The formulas give global {global}, group {group}, local {local}, local index {index}.");
    Some(paragraph("wrong", vec![text(message)]))
}

pub fn fold(lab: Lab) -> AnyView {
    let content = live(move || {
        lab.with_selection(|trace, position| {
            let dim = trace.range.dim();
            let headings = ["OpenCL", "d=0", "d=1", "d=2", "Source", "In its own numbers", "WGSL", "CUDA"];
            let rows = functions(trace, position).into_iter().map(|row| ("", cells(row, dim))).collect();
            let mut content = vec![table("Work-item functions", headings.map(text).into(), rows)];
            let beyond = "Grey values lie beyond work_dim, where an ID or an offset is 0 and a size is 1.";
            let notes = [(dim < 3).then(|| beyond.into()), dispatch_note(trace, position)];
            content.extend(notes.into_iter().flatten().map(|note| paragraph("faint", vec![text(note)])));
            content.push(lanes(trace, position));
            Some(content.into_any())
        })
    });
    widgets::fold(
        "functions",
        "The selected work-item",
        "Every work-item function, in OpenCL, WGSL and CUDA",
        vec![content],
    )
}

fn cells(row: FunctionRow, dim: usize) -> Vec<AnyView> {
    let class = row.concept.map_or("strong", |concept| concept.key());
    let value = |axis: usize| {
        let value = row.values.get(axis).map(u32::to_string).unwrap_or_default();
        span(if axis < dim { class } else { "faint" }, value)
    };
    let [x, y, z] = [0, 1, 2].map(value);
    vec![api_name(row.opencl), x, y, z, mark(row.truth), lines(row.arithmetic), api_name(row.wgsl), api_name(row.cuda)]
}

/// The item's subgroup, lane by lane.
fn lanes(trace: &Trace, position: Ids) -> AnyView {
    let members = trace.subgroup_members(position);
    let idle = members.iter().filter(|member| member.is_none()).count() as u32;
    let title = format!(
        "Its subgroup has {}, {idle} idle. Each shows its item's local index. ",
        counted(members.len() as u32, "lane")
    );
    let lane = |member: Option<Ids>| match member.and_then(|member| trace.item_at(member)) {
        Some(item) => {
            span(if member == Some(position) { "lane own" } else { "lane" }, item.record.ids.local_index.to_string())
        }
        None => span("lane unused", "idle"),
    };
    let strip = block("lanes", members.into_iter().map(lane).collect());
    vec![paragraph("", vec![text(title), mark(trace.subgroup_truth())]), strip].into_any()
}
