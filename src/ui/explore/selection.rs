//! The selected work-item: its arithmetic, and its three IDs under their OpenCL, WGSL and CUDA names.

use leptos::prelude::*;
use ndrange_figures::explain::item::global_id_arithmetic;
use ndrange_launch::{Ids, Sizes};
use ndrange_text::point;
use ndrange_trace::{Provenance, Trace};

use crate::ui::state::{Store, store};
use crate::ui::widgets::{Lines, Mark};

/// What each API calls an ID, along the first axis and as a whole. CUDA has no name for the global ID.
struct IdNames {
    concept: &'static str,
    along_x: ApiNames,
    whole: ApiNames,
}

#[derive(Clone, Copy)]
struct ApiNames {
    opencl: &'static str,
    wgsl: &'static str,
    cuda: &'static str,
}

const NAMES: [IdNames; 3] = [
    IdNames {
        concept: "global",
        along_x: ApiNames { opencl: "get_global_id(0)", wgsl: "global_invocation_id.x", cuda: "" },
        whole: ApiNames { opencl: "get_global_id(d)", wgsl: "global_invocation_id", cuda: "" },
    },
    IdNames {
        concept: "group",
        along_x: ApiNames { opencl: "get_group_id(0)", wgsl: "workgroup_id.x", cuda: "blockIdx.x" },
        whole: ApiNames { opencl: "get_group_id(d)", wgsl: "workgroup_id", cuda: "blockIdx" },
    },
    IdNames {
        concept: "local",
        along_x: ApiNames { opencl: "get_local_id(0)", wgsl: "local_invocation_id.x", cuda: "threadIdx.x" },
        whole: ApiNames { opencl: "get_local_id(d)", wgsl: "local_invocation_id", cuda: "threadIdx" },
    },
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
        (item.global_id, trace.global_id_provenance(offset)),
        (ids.group, trace.group_id_provenance(position)),
        (ids.local, trace.id_provenance()),
    ];
    let row = |((id, _), names): ((Ids, Provenance), IdNames)| {
        let ApiNames { opencl, wgsl, cuda } = if dim > 1 { names.whole } else { names.along_x };
        let cuda_class = if cuda.is_empty() { "" } else { "code" };
        view! {
            <tr>
                <th scope="row" class=names.concept>{point(&id[..dim])}</th>
                <td class="code">{opencl}</td>
                <td class="code">{wgsl}</td>
                <td class=cuda_class>{if cuda.is_empty() { "worked out in the kernel" } else { cuda }}</td>
            </tr>
        }
    };
    let differing = values.into_iter().zip(NAMES).filter(|((_, provenance), _)| *provenance != trace.id_provenance());
    let marks = differing.map(|((_, provenance), IdNames { concept, .. })| {
        view! { {format!("The {concept} ID is ")} <Mark provenance /> ". " }
    });
    Some(view! {
        <div class=format!("arithmetic axes-{dim}")>
            <p class="faint about">{title}</p>
            <p class="sum"><Lines phrases=global_id_arithmetic(trace, &item) /></p>
            <p class="wrong">{disagreement(trace, position)}</p>
        </div>
        <table>
            <caption class="faint">{marks.collect_view()}</caption>
            <tr>
                <td />
                {["OpenCL", "WGSL", "CUDA"].map(|name| view! { <th scope="col">{name}</th> }).collect_view()}
            </tr>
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
    let global = point(&part.global_id(&expected)[..dim]);
    let group = point(&expected.group[..dim]);
    let local = point(&expected.local[..dim]);
    Some(format!(
        "{fault} The formulas give global {global}, group {group}, local {local}, local index {}.",
        expected.local_index
    ))
}
