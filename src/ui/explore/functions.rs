//! Every work-item function, for the selected item.

use leptos::prelude::*;
use ndrange_experiment::Language;
use ndrange_figures::explain::item::{FunctionRow, dispatch_note, functions};
use ndrange_launch::Ids;
use ndrange_text::{Terms, counted};
use ndrange_trace::Trace;

use super::selection::{apis_from, heading_of};
use crate::ui::state::{Store, store};
use crate::ui::widgets::{ApiName, Lines, Mark, Table};

#[component]
pub fn Functions() -> impl IntoView {
    let Store { current, run, .. } = *store();
    view! {
        <section class="functions" aria-label="Everything about the selected item">
            <h3>"Everything that the selected " {move || current.terms().item} " can ask"</h3>
            {move || run.with_selection(|trace, position| Some(functions_of(trace, position, current.language())))}
        </section>
    }
}

fn functions_of(trace: &Trace, position: Ids, api: Language) -> impl IntoView + use<> {
    let Terms { item, subgroup, .. } = api.terms();
    let [first, second, third] = apis_from(api).map(heading_of);
    let [x, y, z] = if api == Language::OpenCl { ["d=0", "d=1", "d=2"] } else { ["x", "y", "z"] };
    let dim = trace.range.dim();
    let rows = functions(trace, position).into_iter().map(|row| view! { <Function row dim api /> }).collect_view();
    let members = trace.subgroup_members(position);
    let idle = members.iter().filter(|member| member.is_none()).count();
    let lanes = format!(
        "Its {subgroup} has {}, of which {idle} are idle. Each shows its {item}'s local index. ",
        counted(members.len() as u32, "lane")
    );
    let lane = |member: Option<Ids>| {
        let (class, text) = match member.and_then(|member| trace.item_at(member)) {
            Some(item) if member == Some(position) => ("lane own", item.record.ids.local_index.to_string()),
            Some(item) => ("lane", item.record.ids.local_index.to_string()),
            None => ("lane unused", "idle".into()),
        };
        view! { <span class=class>{text}</span> }
    };
    let strip = members.into_iter().map(lane).collect_view();
    view! {
        <Table
            label="Work-item functions"
            headings=[first, x, y, z, "Source", "In its own numbers", second, third]
        >
            {rows}
        </Table>
        <p class="faint">
            {(dim < 3).then_some("Grey values are of axes that the launch does not use, where an ID or an offset is 0 and a size is 1.")}
        </p>
        <p class="faint">{dispatch_note(trace, position)}</p>
        <p>{lanes} <Mark provenance=trace.subgroup_provenance() /></p>
        <div class="lanes">{strip}</div>
    }
}

#[component]
fn Function(row: FunctionRow, dim: usize, api: Language) -> impl IntoView {
    let [first, second, third] = apis_from(api).map(|api| match api {
        Language::OpenCl => row.opencl,
        Language::Cuda => row.cuda,
        Language::Wgsl => row.wgsl,
    });
    let class = row.concept.map_or("", |concept| concept.key());
    let value = |axis: usize| {
        view! { <td class=if axis < dim { class } else { "faint" }>{row.values.get(axis).map(u32::to_string)}</td> }
    };
    let values = (0..3).map(value).collect_view();
    view! {
        <tr>
            <td><ApiName name=first /></td>
            {values}
            <td><Mark provenance=row.provenance /></td>
            <td><Lines phrases=row.arithmetic /></td>
            <td><ApiName name=second /></td>
            <td><ApiName name=third /></td>
        </tr>
    }
}
