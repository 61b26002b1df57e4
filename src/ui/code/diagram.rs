//! Draws a group's memory row by row, with curves from what was read to what was written.

use std::fmt::Write;

use leptos::prelude::*;
use ndrange_figures::output::{Arrow, Diagram, DiagramCell, DiagramRow};

use crate::ui::state::store;

/// In the drawing's own units. A row's cells take its top. The style sheet agrees.
const WIDTH: usize = 10_000;
const ROW_HEIGHT: usize = 100;
const CELL_HEIGHT: usize = 44;
/// How far a curve runs straight down from its start, and into its end.
const BEND: usize = 30;
/// With more cells in a row, there is no room for their numbers.
const MOST_NUMBERED: usize = 16;
/// With more curves, the others' would hide the selected item's.
const MOST_CLEAR_CURVES: usize = 200;
/// A short row is laid out as if it had so many, so that its cells are not stretched.
const FEWEST_COLUMNS: usize = 8;

/// The SVG path of the arrows that are wanted.
fn curves(diagram: &Diagram, is_wanted: fn(&Arrow) -> bool) -> String {
    let middle =
        |row: usize, cell: usize| (2 * cell + 1) * (WIDTH / 2) / diagram.rows[row].cells.len().max(FEWEST_COLUMNS);
    let mut path = String::new();
    for arrow in diagram.arrows.iter().filter(|arrow| is_wanted(arrow)) {
        let [from_row, from_cell] = arrow.from;
        let [to_row, to_cell] = arrow.to;
        let start = middle(from_row, from_cell);
        let end = middle(to_row, to_cell);
        let top = from_row * ROW_HEIGHT + CELL_HEIGHT;
        let bottom = to_row * ROW_HEIGHT;
        let _ = write!(path, "M{start} {top}C{start} {} {end} {} {end} {bottom}", top + BEND, bottom - BEND);
    }
    path
}

#[component]
pub fn MemoryDiagram(diagram: Diagram) -> impl IntoView {
    let curves = |is_wanted| curves(&diagram, is_wanted);
    let paths = [
        ("ahead", curves(|arrow| arrow.is_ahead)),
        ("", curves(|arrow| !arrow.is_ahead && !arrow.is_selected)),
        ("own", curves(|arrow| arrow.is_selected)),
    ];
    let rows = diagram.rows.len();
    let is_dense = diagram.arrows.len() > MOST_CLEAR_CURVES;
    view! {
        <div class="diagram" role="region" aria-label="The group's memory" tabindex="0">
            <div class="rows" class:dense=is_dense style=format!("--rows: {rows}")>
                <svg
                    viewBox=format!("0 0 {WIDTH} {}", rows.max(1) * ROW_HEIGHT)
                    preserveAspectRatio="none"
                    aria-hidden="true"
                >
                    {paths.map(|(class, path)| view! { <path class=class d=path /> }).collect_view()}
                </svg>
                {diagram.rows.into_iter().map(|row| view! { <Row row /> }).collect_view()}
            </div>
        </div>
    }
}

#[component]
fn Row(row: DiagramRow) -> impl IntoView {
    let inspector = store().inspector;
    let count = row.cells.len();
    let cell = |DiagramCell { index, text, is_written, is_selected }| {
        let class = match (is_selected, is_written) {
            (true, _) => "cell written own",
            (_, true) => "cell written",
            _ => "cell",
        };
        let name = row.name.clone();
        // A row that is still to come keeps its values to itself.
        let title = if row.is_ahead { format!("{name}[{index}]") } else { format!("{name}[{index}] = {text}") };
        let text = (!row.is_ahead && count <= MOST_NUMBERED).then_some(text);
        let choose = move |_| inspector.element.set(Some((name.clone(), index)));
        view! { <span class=class role="listitem" title=title on:click=choose>{text}</span> }
    };
    let span = match &row.cells[..] {
        [] => None,
        [only] => Some(format!("[{}]", only.index)),
        [first, .., last] => Some(format!("[{}…{}]", first.index, last.index)),
    };
    view! {
        <div class=if row.is_ahead { "memory ahead" } else { "memory" }>
            <p><b class="code">{row.name.clone()}</b> {span} <span class="line">{row.time.clone()}</span></p>
            <div
                class={if count > MOST_NUMBERED { "cells narrow" } else { "cells" }}
                style=format!("--columns: {}", count.max(FEWEST_COLUMNS))
                role="list"
                aria-label=format!("{}, {}", row.name, row.time)
            >
                {row.cells.iter().cloned().map(cell).collect_view()}
            </div>
        </div>
    }
}
