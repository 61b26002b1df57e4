//! The picture of a launch: one square for each work-item.

use leptos::prelude::*;
use ndrange_experiment::{Colouring, Key};
use ndrange_figures::grid::{Highlights, Layout, Shading, Viewport, ramp};
use ndrange_launch::{Ids, Sizes};
use ndrange_text::{Terms, grouped};

use super::headline::headline_lines;
use super::legend::{Legend, colours_line};
use super::painter::Painter;
use super::problems::Problems;
use crate::ui::state::{Shared, Store, store};
use crate::ui::widgets::{CellCanvas, CellView, Frame, Pen, Ramp, Select, ZoomButtons, index_in};

/// A modelled number for each item of the launch, in its order.
pub struct ItemValues {
    pub name: &'static str,
    pub values: Vec<u32>,
    pub largest: u32,
}

#[component]
pub fn Grid(
    /// Whether the screen around it already says why a launch was refused.
    #[prop(optional)]
    leaves_out_problems: bool,
    /// They colour the items in place of their IDs.
    #[prop(optional)]
    item_values: Option<Shared<ItemValues>>,
) -> impl IntoView {
    let Store { current, run, edits, .. } = *store();
    let has_values = item_values.is_some();
    let colouring = Memo::new(move |_| if has_values { Colouring::Group } else { current.reading().colouring });
    let arrange = Callback::new(move |size_px| {
        let trace = run.trace.read();
        let trace = trace.as_ref().filter(|trace| trace.range.item_count() > 0)?;
        let ends = [[0; 3], trace.range.extent.map(|size| size - 1)];
        let lanes = (colouring.get() == Colouring::Subgroup).then(|| ends.map(|end| trace.lanes_in_group(end)));
        let viewport = Viewport::new(&trace.range, size_px);
        Some((Layout::new(&trace.range, lanes, viewport.room_px())?, viewport))
    });
    let cell_view =
        CellView::new(arrange, run.selected.into(), Callback::new(move |position: Ids| edits.select(position)));
    keep_painted(cell_view, colouring, item_values.clone());
    let legend = match item_values {
        None => view! { <Legend cell_view /> }.into_any(),
        Some(item_values) => view! {
            <div class="legend" role="group" aria-label="Legend">
                <p class="scale">
                    {item_values.name} " "
                    <Ramp low="0".into() high=grouped(item_values.largest) colours=ramp(Colouring::Group).into() />
                </p>
                <ZoomButtons cell_view />
            </div>
        }
        .into_any(),
    };
    let caption = move || [headline_lines(current, run), Vec::from_iter(colours_line(current, run))].concat();
    view! {
        <div class="figure">
            <div class="picture">
                <CellCanvas cell_view label="Work-items" caption />
                {(!leaves_out_problems).then(|| view! {
                    <Problems covers_result=move || run.selected.get().is_some() />
                })}
            </div>
            {legend}
        </div>
    }
}

/// All that the canvas shows. It is painted again when this changes.
#[derive(Clone, PartialEq)]
struct Scene {
    size_px: [f64; 2],
    /// Counts changes to what the cells hold, as opposed to where the camera is.
    content: u32,
    frame: Option<Frame>,
    terms: &'static Terms,
    selected: Option<Ids>,
    marked: Vec<Sizes>,
}

fn keep_painted(cell_view: CellView, colouring: Memo<Colouring>, item_values: Option<Shared<ItemValues>>) {
    let Store { current, run, inspector, .. } = *store();

    let layout = Memo::new(move |_| cell_view.frame.get().map(|frame| frame.layout));
    let content = Memo::new(move |count: Option<&u32>| {
        run.trace.track();
        cell_view.restyled.track();
        // A memo has to be read, or it counts as changed whenever one of its sources does.
        let _ = colouring.get();
        let _ = layout.get();
        count.map_or(0, |count| count + 1)
    });
    let scene = Memo::new(move |_| Scene {
        size_px: cell_view.size_px.get(),
        content: content.get(),
        frame: cell_view.frame.get(),
        terms: current.terms(),
        selected: run.selected.get(),
        marked: inspector.marked().ids,
    });
    // The effect keeps its painter from one run to the next.
    Effect::new(move |painter: Option<Option<Painter>>| {
        let Scene { size_px, content, frame, terms, selected, marked } = scene.get();
        let mut painter =
            painter.flatten().or_else(|| Pen::new(cell_view.canvas.get_untracked()?).map(Painter::new))?;
        painter.begin(size_px, content);
        if let (Some(frame), Some(trace)) = (frame, &*run.trace.read_untracked()) {
            let shading = match &item_values {
                Some(item_values) => Shading::of_values(trace, &item_values.values, item_values.largest),
                None => Shading::new(trace, colouring.get_untracked()),
            };
            painter.paint(trace, &shading, &frame, terms, Highlights { selected, marked: &marked });
        }
        Some(painter)
    });
}

#[component]
pub fn ColourSelect() -> impl IntoView {
    let Store { current, edits, .. } = *store();
    view! {
        <Select
            label="Colour by"
            options=move || Vec::from(Colouring::ALL.map(|colouring| format!("Colour: {}", colouring.name(current.language()))))
            chosen=move || index_in(&Colouring::ALL, &current.reading().colouring)
            on_choose=move |index: usize| edits.set(Key::Colour, Colouring::ALL[index].key())
        />
    }
}
