//! What the grid's colours and marks mean.

use leptos::prelude::*;
use ndrange_experiment::{Colouring, Key, Language};
use ndrange_figures::grid::{Shading, hides_borders, is_far_out, lattice, ramp};
use ndrange_text::{Terms, counted, joined, shape};
use ndrange_trace::{MODELLED_SUBGROUP_WIDTH, Provenance, Trace};

use crate::ui::state::{CurrentExperiment, CurrentRun, Edits, Store, store};
use crate::ui::widgets::{Button, CellView, Frame, Mark, Ramp, ZoomButtons};

#[component]
pub fn Legend(cell_view: CellView) -> impl IntoView {
    let Store { current, run, edits, inspector, .. } = *store();
    let entries = move || {
        let asked = current.reading().colouring;
        run.trace
            .read()
            .as_ref()
            .filter(|trace| trace.range.item_count() > 0)
            .map(|trace| entries(run, edits, trace, asked, current.language()))
    };
    let marked = move || {
        let marked = inspector.marked();
        if marked.ids.is_empty() {
            return None;
        }
        let text = counted(marked.ids.len() as u32, &format!("marked {}", current.terms().item));
        let provenance = marked.provenance;
        Some(view! { <Entry swatch="marked">{text} " " <Mark provenance /></Entry> })
    };
    let far_out = Memo::new(move |_| {
        cell_view.frame.get().map(|frame| far_out_note(&frame, current.terms())).unwrap_or_default()
    });
    view! {
        <div class="legend" role="group" aria-label="Legend">
            {entries}
            {marked}
            <p class="faint far-out">{far_out}</p>
            <ZoomButtons cell_view />
        </div>
    }
}

#[component]
fn Entry(swatch: &'static str, children: Children) -> impl IntoView {
    view! { <p><span class=format!("swatch {swatch}") /> {children()}</p> }
}

pub fn colours_line(current: &CurrentExperiment, run: &CurrentRun) -> Option<String> {
    let trace = run.trace.read();
    let shading = Shading::new(trace.as_ref()?, current.reading().colouring);
    let [low, high] = shading.ends();
    Some(format!("Colours: {} {low} (light) to {high} (dark)", shading.colouring.name(current.language())))
}

fn far_out_note(Frame { layout, camera, .. }: &Frame, Terms { item, group, .. }: &Terms) -> String {
    let within = if layout.has_panels() && !layout.is_wrapped() { " in each slice" } else { "" };
    let sampled = is_far_out(layout, camera).then(|| format!("a {group} shows its middle {item}{within}"));
    let ruled = match lattice(layout, camera) {
        Some(groups) => Some(format!("a box holds {} {group}s", shape(&groups))),
        None => hides_borders(layout, camera).then(|| "some borders are left out".into()),
    };
    let notes = joined(sampled.into_iter().chain(ruled), ", and ");
    if notes.is_empty() { notes } else { format!("From this far out, {notes}.") }
}

fn entries(
    run: &'static CurrentRun,
    edits: &'static Edits,
    trace: &Trace,
    asked: Colouring,
    api: Language,
) -> impl IntoView + use<> {
    let Terms { item, group, .. } = api.terms();
    let shading = Shading::new(trace, asked);
    let colouring = shading.colouring;
    let [low, high] = shading.ends();
    let provenance = shading.provenance();
    let colours = if shading.is_flat() { vec![ramp(colouring)[0]; 2] } else { ramp(colouring).into() };
    let colour_mark = (provenance != trace.id_provenance()).then(|| view! { " " <Mark provenance /> });
    let padding = trace.range.padding_count();
    let idle = trace.idle_lanes();
    let lanes_provenance = trace.subgroup_provenance();
    let show_lanes = move || edits.set(Key::Colour, Colouring::Subgroup.key());
    let idle = (idle > 0).then(|| {
        view! {
            <Entry swatch="idle">
                <Button class="link" on_press=show_lanes>{counted(idle, "idle lane")}</Button> " "
                <Mark provenance=lanes_provenance />
            </Entry>
        }
    });
    let rerun = (colouring == Colouring::Arrival)
        .then(|| view! { <Button class="link" on_press=move || run.rerun()>"Run again"</Button> });
    view! {
        <p class=format!("scale {}", colouring.key())>{colouring.name(api)} " " <Ramp low high colours /> {colour_mark}</p>
        {(trace.range.dim() > 1).then(|| view! { <Entry swatch="border">{*group} " border"</Entry> })}
        {(trace.range.parts.len() > 1).then(|| view! { <Entry swatch="enqueue">"the remainder's launch"</Entry> })}
        {(padding > 0).then(|| view! { <Entry swatch="padded">{counted(padding, &format!("padding {item}"))}</Entry> })}
        {idle}
        <p class="faint">{caveat(trace, asked, api.terms())} {rerun}</p>
    }
}

fn caveat(trace: &Trace, asked: Colouring, Terms { item, subgroup, .. }: &Terms) -> Option<String> {
    match (asked, trace.recording.as_ref().map(|recording| recording.dispatches.len())) {
        (Colouring::Arrival, None) => Some("Only a GPU can record arrival.".into()),
        (Colouring::Arrival, Some(1)) => {
            Some(format!("This is the order in which {item}s reached one counter, in this run only. "))
        }
        (Colouring::Arrival, Some(count)) => {
            Some(format!("{count} dispatches ran in turn, and the GPU chose the order only within each. "))
        }
        (Colouring::Subgroup, _) if trace.subgroup_provenance() == Provenance::Modelled => Some(format!(
            "No {subgroup}s were recorded, so these are modelled as runs of {MODELLED_SUBGROUP_WIDTH}, as on NVIDIA."
        )),
        _ => None,
    }
}
