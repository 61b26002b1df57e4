//! The records as a table. It shows the page that holds the selected item, so its cost is fixed.

use leptos::prelude::*;
use ndrange_experiment::{Colouring, Language};
use ndrange_launch::{Ids, read_sizes};
use ndrange_text::{AXIS_NAMES, grouped, joined, point};
use ndrange_trace::{Item, Trace};
use web_sys::SubmitEvent;

use super::functions::Functions;
use super::problems::Problems;
use crate::ui::state::{CurrentRun, Edits, Store, store};
use crate::ui::widgets::{Button, Mark, Slider, Table, TextField};

const PAGE_ROWS: u32 = 8;

fn select_index(run: &CurrentRun, edits: &Edits, index: u32) {
    let position = run.with_selection(|trace, _| trace.range.position_of(index.min(trace.range.item_count() - 1)));
    if let Some(position) = position {
        edits.select(position);
    }
}

#[component]
pub fn Records() -> impl IntoView {
    let Store { current, run, edits, .. } = *store();
    let selected = move || run.with_selection(|trace, position| trace.range.index_of(position)).unwrap_or(0);
    let total = move || run.with_selection(|trace, _| Some(trace.range.item_count())).unwrap_or(0);
    let start = move || selected() / PAGE_ROWS * PAGE_ROWS;
    let count = move || {
        format!(
            "{}–{} of {}",
            grouped(total().min(start() + 1)),
            grouped(total().min(start() + PAGE_ROWS)),
            grouped(total())
        )
    };
    let previous = move || select_index(run, edits, selected().saturating_sub(PAGE_ROWS));
    let next = move || select_index(run, edits, selected() + PAGE_ROWS);
    view! {
        <div class="records">
            <Problems />
            <div class="toolbar">
                <Button label="Previous records" on_press=previous>"‹"</Button>
                <Slider
                    label="Selected record"
                    last=move || total().saturating_sub(1)
                    value=selected
                    on_slide=move |index: u32| select_index(run, edits, index)
                />
                <Button label="Next records" on_press=next>"›"</Button>
                <span class="faint">{count}</span>
                <GoTo />
            </div>
            {move || run.with_selection(|trace, _| Some(page(trace, start(), selected(), current.language())))}
            <Functions />
        </div>
    }
}

fn page(trace: &Trace, start: u32, selected: u32, api: Language) -> impl IntoView + use<> {
    let [global, group, local, subgroup] =
        [Colouring::Global, Colouring::Group, Colouring::Local, Colouring::Subgroup].map(|id| id.name(api));
    let launch = if api == Language::OpenCl { "Enqueue" } else { "Launch" };
    let mut headings = vec![global, group, local, "Local index", launch, subgroup, "Lane"];
    if trace.has_arrival() {
        headings.push("Arrival");
    }
    headings.push("Note");
    let dim = trace.range.dim();
    let row = |(index, item)| view! { <Record index item dim is_selected=index == selected /> };
    let rows = (start..).zip(trace.items(start, PAGE_ROWS)).map(row).collect_view();
    let offset = trace.range.parts.last().map_or([0; 3], |part| part.offset);
    view! {
        <Table label="Records" headings>{rows}</Table>
        <p class="faint">
            "Global IDs: "
            <Mark provenance=trace.global_id_provenance(offset) />
            {format!(". {subgroup}s and lanes: ")}
            <Mark provenance=trace.subgroup_provenance() />
            "."
        </p>
    }
}

#[component]
fn Record(index: u32, item: Item, dim: usize, is_selected: bool) -> impl IntoView {
    let Store { run, edits, .. } = *store();
    let ids = item.record.ids;
    let lane = item.record.lane;
    let id = |id: Ids| point(&id[..dim]);
    let mut cells = vec![
        ("global", id(item.global_id)),
        ("group", id(ids.group)),
        ("local", id(ids.local)),
        ("local", ids.local_index.to_string()),
        ("", (item.enqueue + 1).to_string()),
        ("subgroup", lane.subgroup.to_string()),
        ("subgroup", lane.id.to_string()),
    ];
    if let Some(arrival) = item.record.arrival {
        cells.push(("", arrival.to_string()));
    }
    cells.push(if !item.agrees {
        ("wrong", "differs from the formulas".into())
    } else if item.padding {
        ("padding", "padding".into())
    } else {
        ("", String::new())
    });
    view! {
        <tr
            class="choosable"
            aria-current=is_selected.then_some("true")
            on:click=move |_| select_index(run, edits, index)
        >
            {cells.into_iter().map(|(class, text)| view! { <td class=class>{text}</td> }).collect_view()}
        </tr>
    }
}

fn position_of(trace: Option<&Trace>, typed: &str) -> Result<Ids, String> {
    let range = &trace.filter(|trace| trace.range.item_count() > 0).ok_or("There are no items.")?.range;
    let dim = range.dim();
    let id = read_sizes(typed, Some(dim as u64)).map_err(|error| error.to_string())?;
    if id.axes.len() != dim {
        return Err(format!("Type a global ID as {}.", joined(&AXIS_NAMES[..dim], ", ")));
    }
    id.filled(0).and_then(|id| range.position_of_id(id)).ok_or_else(|| {
        let last = range.id_at(range.extent.map(|size| size - 1));
        format!(
            "There is no such item: global IDs run from {} to {}.",
            point(&range.offset[..dim]),
            point(&last[..dim])
        )
    })
}

#[component]
fn GoTo() -> impl IntoView {
    let Store { run, edits, .. } = *store();
    let typed = RwSignal::new(String::new());
    let complaint = RwSignal::new(String::new());
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let position = position_of(run.trace.read().as_ref(), &typed.read());
        match position {
            Ok(position) => {
                edits.select(position);
                complaint.set(String::new());
            }
            Err(cause) => complaint.set(cause),
        }
    };
    view! {
        <form class="go-to" on:submit=submit>
            <TextField
                label="Go to a global ID"
                placeholder="Global ID"
                value=typed
                on_type=move |text: String| typed.set(text)
            />
            <button type="submit">"Go"</button>
        </form>
        <p class="wrong whole-line" role="alert">{complaint}</p>
    }
}
