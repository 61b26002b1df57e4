//! The records as a table. It shows the page that holds the selected item, so its cost is fixed.

use leptos::prelude::*;
use ndrange_text::{grouped, point};
use ndrange_trace::{Item, Trace, Truth};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlTableRowElement, MouseEvent};

use super::lab::Lab;
use super::widgets::{self, block, live, mark, span, symbol_button, table, text};

const PAGE_ROWS: u32 = 16;

pub fn fold(lab: Lab) -> AnyView {
    // The selected item's index, and the number of items.
    let place = Memo::new(move |_| {
        let place = |trace: &Trace, position| Some((trace.range.index_of(position)?, trace.range.item_count()));
        lab.with_selection(place).unwrap_or((0, 0))
    });
    let page_start = move || place.get().0 / PAGE_ROWS * PAGE_ROWS;
    let select = move |index: u32| {
        let index = index.min(place.get_untracked().1.saturating_sub(1));
        let position = lab.trace.read_untracked().as_ref().and_then(|trace| trace.range.position_of(index));
        if let Some(position) = position {
            lab.select(position);
        }
    };
    let turn = |symbol, name: &str, rows: i32| {
        symbol_button(
            symbol,
            name.into(),
            Box::new(move || select(place.get_untracked().0.saturating_add_signed(rows))),
        )
    };
    let slider = view! {
        <input
            type="range"
            aria-label="Selected record"
            min="0"
            max=move || place.get().1.saturating_sub(1).to_string()
            prop:value=move || place.get().0.to_string()
            on:input=move |event| select(event_target_value(&event).parse().unwrap_or(0))
        />
    };
    let count = live(move || {
        let (start, total) = (page_start(), place.get().1);
        let [first, last, total] = [total.min(start + 1), total.min(start + PAGE_ROWS), total].map(grouped);
        Some(span("faint", format!("{first}–{last} of {total}")))
    });
    let pager = vec![
        turn("«", "First records", i32::MIN),
        turn("‹", "Previous records", -(PAGE_ROWS as i32)),
        slider.into_any(),
        turn("›", "Next records", PAGE_ROWS as i32),
        turn("»", "Last records", i32::MAX),
        count,
    ];
    let click = move |event: MouseEvent| {
        if let Ok(Some(row)) = event_target::<Element>(&event).closest("tbody tr") {
            select(untrack(page_start) + row.unchecked_into::<HtmlTableRowElement>().section_row_index() as u32);
        }
    };
    let rows = live(move || lab.with_selection(|trace, _| Some(page(trace, page_start(), place.get().0))));
    let rows = view! { <div class="records" on:click=click>{rows}</div> };
    widgets::fold("records", "Records", "One row for each work-item", vec![block("row pager", pager), rows.into_any()])
}

fn page(trace: &Trace, start: u32, selected: u32) -> AnyView {
    let (range, given) = (&trace.range, trace.id_truth());
    let heading = |name: &'static str, truth| vec![span("line", name), mark(truth)].into_any();
    let offset = range.parts.last().map_or([0; 3], |part| part.offset);
    let mut headings = vec![
        heading("Enqueue", Truth::Computed),
        heading("Global ID", trace.global_id_truth(offset)),
        heading("Group ID", given),
        heading("Local ID", given),
        heading("Local index", given),
        heading("Subgroup", trace.subgroup_truth()),
        heading("Lane", trace.subgroup_truth()),
    ];
    headings.extend(trace.has_arrival().then(|| heading("Arrival", given)));
    headings.push(text("Note"));
    let row = |(index, item): (u32, Item)| {
        let (ids, lane, id) = (item.record.ids, item.record.lane, |id: [u32; 3]| point(&id[..range.dim()]));
        let mut cells = vec![
            text((item.enqueue + 1).to_string()),
            span("global", id(item.global_id)),
            span("group", id(ids.group)),
            span("local", id(ids.local)),
            span("local", ids.local_index.to_string()),
            span("subgroup", lane.subgroup.to_string()),
            span("subgroup", lane.id.to_string()),
        ];
        cells.extend(item.record.arrival.map(|arrival| text(arrival.to_string())));
        cells.push(match (item.agrees, item.padding) {
            (false, _) => span("wrong", "differs from the formulas"),
            (_, true) => span("padding", "padding"),
            _ => text(""),
        });
        (if index == selected { "current" } else { "" }, cells)
    };
    table("Records", headings, (start..).zip(trace.items(start, PAGE_ROWS)).map(row).collect())
}
