//! The selected work-item: its arithmetic, and its three IDs under their OpenCL, WGSL and CUDA names.

use leptos::prelude::*;
use ndrange_experiment::Language;
use ndrange_figures::explain::item::global_id_arithmetic;
use ndrange_launch::{Ids, Sizes};
use ndrange_text::point;
use ndrange_trace::Trace;

use crate::ui::state::{Store, store};
use crate::ui::widgets::{Lines, Mark};

const CONCEPTS: [&str; 3] = ["global", "group", "local"];

/// What an API calls the global ID, the group's ID and the local ID: along the first axis, or else as a whole.
fn id_names(api: Language, is_along_x: bool) -> [&'static str; 3] {
    match (api, is_along_x) {
        (Language::OpenCl, true) => ["get_global_id(0)", "get_group_id(0)", "get_local_id(0)"],
        (Language::OpenCl, false) => ["get_global_id(d)", "get_group_id(d)", "get_local_id(d)"],
        (Language::Cuda, true) => ["blockIdx.x * blockDim.x + threadIdx.x", "blockIdx.x", "threadIdx.x"],
        (Language::Cuda, false) => ["blockIdx * blockDim + threadIdx", "blockIdx", "threadIdx"],
        (Language::Wgsl, true) => ["global_invocation_id.x", "workgroup_id.x", "local_invocation_id.x"],
        (Language::Wgsl, false) => ["global_invocation_id", "workgroup_id", "local_invocation_id"],
    }
}

/// All three, with this one first.
pub(super) fn apis_from(first: Language) -> [Language; 3] {
    match first {
        Language::OpenCl => [Language::OpenCl, Language::Wgsl, Language::Cuda],
        Language::Cuda => [Language::Cuda, Language::OpenCl, Language::Wgsl],
        Language::Wgsl => [Language::Wgsl, Language::OpenCl, Language::Cuda],
    }
}

pub(super) fn heading_of(api: Language) -> &'static str {
    if api == Language::Wgsl { api.name() } else { api.api() }
}

#[component]
pub fn Selection() -> impl IntoView {
    let Store { current, run, .. } = *store();
    let content = move || {
        let asked = current.reading().item;
        run.with_selection(|trace, position| selected_item(trace, position, asked, current.language()))
    };
    let label = move || format!("Selected {}", current.terms().work_item);
    view! { <div class="selection" role="status" aria-label=label>{content}</div> }
}

fn selected_item(trace: &Trace, position: Ids, asked: Option<Sizes>, api: Language) -> Option<impl IntoView + use<>> {
    let item = trace.item_at(position)?;
    let dim = trace.range.dim();
    let ids = item.record.ids;
    let offset = trace.range.parts[item.enqueue].offset;
    let terms = api.terms();
    let plain_title = format!("Selected {}", terms.work_item);
    let mut title = match asked.filter(|&id| trace.range.position_of_id(id).is_none()) {
        Some(id) => format!("Shown in place of {} {}, which this launch lacks", terms.item, point(&id[..dim])),
        None => plain_title.clone(),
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
    let row = |index: usize| {
        let name = |api| view! { <td class="code">{id_names(api, dim == 1)[index]}</td> };
        view! {
            <tr class=format!("of-{}", CONCEPTS[index])>
                <th scope="row" class=CONCEPTS[index]>{point(&values[index].0[..dim])}</th>
                {apis_from(api).map(name).collect_view()}
            </tr>
        }
    };
    let differing =
        values.into_iter().zip(CONCEPTS).filter(|((_, provenance), _)| *provenance != trace.id_provenance());
    let marks = differing.map(|((_, provenance), concept)| {
        view! { {format!("The {concept} ID is ")} <Mark provenance /> ". " }
    });
    // A phone shows the title only if it has news.
    let about_class = if title == plain_title { "faint about plain" } else { "faint about" };
    Some(view! {
        <div class=format!("arithmetic axes-{dim}")>
            <p class=about_class>{title}</p>
            <p class="sum"><Lines phrases=global_id_arithmetic(trace, &item) /></p>
            <p class="wrong">{disagreement(trace, position)}</p>
        </div>
        <table>
            <caption class="faint">{marks.collect_view()}</caption>
            <tr>
                <td />
                {apis_from(api).map(|api| view! { <th scope="col">{heading_of(api)}</th> }).collect_view()}
            </tr>
            {(0..CONCEPTS.len()).map(row).collect_view()}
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
