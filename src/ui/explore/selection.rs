//! The selected work-item: its arithmetic, and its three IDs under their OpenCL, WGSL and CUDA names.

use leptos::prelude::*;
use ndrange_figures::explain::item::global_id_arithmetic;
use ndrange_launch::{Ids, Sizes};
use ndrange_text::point;
use ndrange_trace::{Trace, Truth};

use crate::ui::state::{Store, store};
use crate::ui::widgets::{Lines, Mark};

/// The concept, and its names along one axis and along several.
type Names = (&'static str, [[&'static str; 3]; 2]);

const NAMES: [Names; 3] = [
    ("global", [["get_global_id(0)", "global_invocation_id.x", ""], ["get_global_id(d)", "global_invocation_id", ""]]),
    ("group", [["get_group_id(0)", "workgroup_id.x", "blockIdx.x"], ["get_group_id(d)", "workgroup_id", "blockIdx"]]),
    (
        "local",
        [
            ["get_local_id(0)", "local_invocation_id.x", "threadIdx.x"],
            ["get_local_id(d)", "local_invocation_id", "threadIdx"],
        ],
    ),
];

#[component]
pub fn Selection() -> impl IntoView {
    let Store { current, run, .. } = *store();
    let content = move || {
        let asked = current.reading().item;
        run.with_selection(|trace, position| selected_item(trace, position, asked))
    };
    view! { <div class="selection" role="status" aria-label="Selected work-item">{content}</div> }
}

fn selected_item(trace: &Trace, position: Ids, asked: Option<Sizes>) -> Option<impl IntoView + use<>> {
    let item = trace.item_at(position)?;
    let dim = trace.range.dim();
    let ids = item.record.ids;
    let offset = trace.range.parts[item.enqueue].offset;
    let mut title = match asked.filter(|&id| trace.range.position_of_id(id).is_none()) {
        Some(id) => format!("Shown in place of item {}, which this launch lacks", point(&id[..dim])),
        None => "Selected work-item".into(),
    };
    if trace.range.parts.len() > 1 {
        title += &format!(", of enqueue {}", item.enqueue + 1);
    }
    if item.padding {
        title += ", which is padding";
    }
    let values = [
        (item.global_id, trace.global_id_truth(offset)),
        (ids.group, trace.group_id_truth(position)),
        (ids.local, trace.id_truth()),
    ];
    let row = |((id, _), (concept, names)): ((Ids, Truth), Names)| {
        let [opencl, wgsl, cuda] = names[usize::from(dim > 1)];
        view! {
            <tr>
                <th scope="row" class=concept>{point(&id[..dim])}</th>
                <td class="code">{opencl}</td>
                <td class="code">{wgsl}</td>
                <td class=if cuda.is_empty() { "" } else { "code" }>{if cuda.is_empty() { "worked out in the kernel" } else { cuda }}</td>
            </tr>
        }
    };
    let differing = values.into_iter().zip(NAMES).filter(|((_, truth), _)| *truth != trace.id_truth());
    let marks =
        differing.map(|((_, truth), (concept, _))| view! { {format!("The {concept} ID is ")} <Mark truth /> ". " });
    Some(view! {
        <div class=format!("arithmetic axes-{dim}")>
            <p class="faint about">{title}</p>
            <p class="sum"><Lines phrases=global_id_arithmetic(trace, &item) /></p>
            <p class="wrong">{disagreement(trace, position)}</p>
        </div>
        <table>
            <caption class="faint">{marks.collect_view()}</caption>
            <tr><td /> {["OpenCL", "WGSL", "CUDA"].map(|name| view! { <th scope="col">{name}</th> }).collect_view()}</tr>
            {values.into_iter().zip(NAMES).map(row).collect_view()}
        </table>
    })
}

fn disagreement(trace: &Trace, position: Ids) -> Option<String> {
    let item = trace.item_at(position).filter(|item| !item.agrees)?;
    let (enqueue, within) = trace.range.locate(position)?;
    let part = &trace.range.parts[enqueue];
    let dim = trace.range.dim();
    let expected = part.item(within);
    let fault = if item.record.intact { "This record is wrong." } else { "This record is missing, or out of range." };
    let [global, group, local] =
        [part.global_id(&expected), expected.group, expected.local].map(|id| point(&id[..dim]));
    Some(format!(
        "{fault} The formulas give global {global}, group {group}, local {local}, local index {}.",
        expected.local_index
    ))
}
