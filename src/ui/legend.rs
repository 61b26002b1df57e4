//! What the grid's colours and marks mean.

use leptos::prelude::*;
use ndrange_lab_core::experiment::Key;
use ndrange_lab_core::grid::{Colouring, Shading, hides_borders, is_far_out, lattice};
use ndrange_text::{counted, joined, shape};
use ndrange_trace::{MODELLED_SUBGROUP_WIDTH, Trace, Truth};

use super::grid_view::{Frame, GridView};
use super::lab::Lab;
use super::widgets::{block, button, live, mark, paragraph, span, text};

pub fn legend(lab: Lab, view: GridView, colouring: Memo<Colouring>) -> AnyView {
    let far_out = Memo::new(move |_| far_out_note(&view.frame.get()?));
    let entries = live(move || {
        let trace = lab.trace.read();
        let trace = trace.as_ref().filter(|trace| trace.range.item_count() > 0)?;
        Some(entries(lab, trace, colouring.get()).into_any())
    });
    let marked = live(move || {
        let count = Some(lab.marked.read().len() as u32).filter(|&count| count > 0)?;
        Some(paragraph(
            "",
            vec![span("swatch marked", ""), text(counted(count, "marked item")), mark(lab.marked_truth.get())],
        ))
    });
    block("legend", vec![entries, marked, live(move || Some(span("far-out faint", far_out.get()?)))])
}

fn far_out_note(Frame { layout, camera, .. }: &Frame) -> Option<String> {
    let within = if layout.has_panels() && !layout.is_wrapped() { " in each slice" } else { "" };
    let sampled = is_far_out(layout, camera).then(|| format!("a group shows its middle item{within}"));
    let ruled = match lattice(layout, camera) {
        Some(groups) => Some(format!("a box holds {} groups", shape(&groups))),
        None => hides_borders(layout, camera).then(|| "some borders are left out".into()),
    };
    let notes = joined(sampled.into_iter().chain(ruled), ", and ");
    (!notes.is_empty()).then(|| format!("Far out: {notes}. Zoom in for more."))
}

fn entries(lab: Lab, trace: &Trace, asked: Colouring) -> Vec<AnyView> {
    let shading = Shading::new(trace, asked);
    let (colouring, [low, high]) = (shading.colouring, shading.ends());
    let stops = colouring.ramp().map(|[red, green, blue]| format!("rgb({red} {green} {blue})"));
    let stops = if shading.is_flat() { vec![&stops[0]; 2] } else { stops.iter().collect() };
    let ramp =
        view! { <span class="ramp" style:background=format!("linear-gradient(90deg, {})", joined(stops, ", ")) /> };
    let entry = |swatch: &'static str, content: Vec<AnyView>| paragraph("", vec![span(swatch, ""), content.into_any()]);

    let mut entries = vec![
        paragraph(
            "",
            vec![
                span(colouring.key(), colouring.name()),
                text(low),
                ramp.into_any(),
                text(high),
                mark(shading.truth()),
            ],
        ),
        entry("swatch border", vec![text("group border")]),
    ];
    if trace.range.parts.len() > 1 {
        entries.push(entry("swatch enqueue", vec![text("remainder enqueue")]));
    }
    if let padding @ 1.. = trace.range.padding_count() {
        entries.push(entry("swatch padded", vec![text(counted(padding, "padding item"))]));
    }
    if let idle @ 1.. = trace.idle_lanes() {
        let count = counted(idle, "idle lane");
        let count = match colouring {
            Colouring::Subgroup => text(count),
            _ => button("link", count, move || lab.set(Key::Colour, Colouring::Subgroup.key())),
        };
        entries.push(entry("swatch idle", vec![count, mark(trace.subgroup_truth())]));
    }
    let dispatches = trace.recording.as_ref().map(|recording| recording.dispatches.len());
    let caveat = match (asked, dispatches) {
        (Colouring::Arrival, None) => Some("Only a GPU can record arrival.".into()),
        (Colouring::Arrival, Some(1)) => Some("The order in which items reached one counter, in this run only.".into()),
        (Colouring::Arrival, Some(count)) => {
            Some(format!("{count} dispatches ran in turn; the GPU ordered only within each."))
        }
        (Colouring::Subgroup, _) if trace.subgroup_truth() == Truth::Modelled => {
            Some(format!("No subgroups were recorded, so these are runs of {MODELLED_SUBGROUP_WIDTH}, as on NVIDIA."))
        }
        _ => None,
    };
    entries.extend(caveat.map(|caveat: String| span("faint", caveat)));
    entries
}
