//! The picture of a launch: one square for each work-item.

use leptos::prelude::*;
use ndrange_experiment::{Colouring, Key};
use ndrange_figures::grid::{Layout, Shading, Viewport, ramp};
use ndrange_launch::Ids;
use ndrange_text::grouped;

use super::headline::headline_lines;
use super::legend::{Legend, colours_line};
use super::painter::Painter;
use super::problems::Problems;
use crate::ui::state::{Shared, Store, store};
use crate::ui::widgets::{Pen, Ramp, Select, Sheet, SheetCanvas, ZoomButtons, place_in};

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
    by: Option<Shared<ItemValues>>,
) -> impl IntoView {
    let Store { current, run, edits, .. } = *store();
    let has_values = by.is_some();
    let colouring = Memo::new(move |_| if has_values { Colouring::Group } else { current.reading().colouring });
    let arrange = Callback::new(move |size_px| {
        let trace = run.trace.read();
        let trace = trace.as_ref().filter(|trace| trace.range.item_count() > 0)?;
        let ends = [[0; 3], trace.range.extent.map(|size| size - 1)];
        let lanes = (colouring.get() == Colouring::Subgroup).then(|| ends.map(|end| trace.lanes_in_group(end)));
        let viewport = Viewport::new(&trace.range, size_px);
        Some((Layout::new(&trace.range, lanes, viewport.room_px())?, viewport))
    });
    let sheet = Sheet::new(arrange, run.selected.into(), Callback::new(move |position: Ids| edits.select(position)));
    keep_painted(sheet, colouring, by.clone());
    let legend = match by {
        None => view! { <Legend sheet /> }.into_any(),
        Some(by) => view! {
            <div class="legend" role="group" aria-label="Legend">
                <p class="scale">{by.name} " " <Ramp low="0".into() high=grouped(by.largest) colours=ramp(Colouring::Group).into() /></p>
                <ZoomButtons sheet />
            </div>
        }
        .into_any(),
    };
    let caption = move || [headline_lines(current, run), Vec::from_iter(colours_line(current, run))].concat();
    view! {
        <div class="figure">
            <div class="picture">
                <SheetCanvas sheet label="Work-items" caption />
                {(!leaves_out_problems).then(|| view! { <Problems covers_result=move || run.selected.get().is_some() /> })}
            </div>
            {legend}
        </div>
    }
}

fn keep_painted(sheet: Sheet, colouring: Memo<Colouring>, by: Option<Shared<ItemValues>>) {
    let Store { run, inspector, .. } = *store();
    // It counts changes to what the cells hold, as opposed to where the camera is.
    let layout = Memo::new(move |_| sheet.frame.get().map(|frame| frame.layout));
    let content = Memo::new(move |count: Option<&u32>| {
        run.trace.track();
        sheet.restyled.track();
        // A memo has to be read, or it counts as changed whenever one of its sources does.
        let _ = (colouring.get(), layout.get());
        count.map_or(0, |count| count + 1)
    });
    let scene = Memo::new(move |_| {
        (sheet.size_px.get(), content.get(), sheet.frame.get(), run.selected.get(), inspector.marked().0)
    });
    Effect::new(move |painter: Option<Option<Painter>>| {
        let (size_px, content, frame, selected, marked) = scene.get();
        let mut painter = painter.flatten().or_else(|| Pen::new(sheet.canvas.get_untracked()?).map(Painter::new))?;
        painter.begin(size_px, content);
        if let (Some(frame), Some(trace)) = (frame, &*run.trace.read_untracked()) {
            let shading = by.as_ref().map_or_else(
                || Shading::new(trace, colouring.get_untracked()),
                |by| Shading::of_values(trace, &by.values, by.largest),
            );
            painter.paint(trace, &shading, &frame, selected, &marked);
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
            options=Vec::from(Colouring::ALL.map(|colouring| format!("Colour: {}", colouring.name())))
            chosen=move || place_in(&Colouring::ALL, &current.reading().colouring)
            on_choose=move |place: usize| edits.set(Key::Colour, Colouring::ALL[place].key())
        />
    }
}
