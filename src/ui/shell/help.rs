//! What the marks mean, and what the keys do.

use leptos::prelude::*;
use ndrange_trace::Provenance;

use crate::ui::widgets::{Mark, meaning_of};

const PROVENANCES: [Provenance; 3] = [Provenance::Recorded, Provenance::Computed, Provenance::Modelled];

/// Under each title, the keys and what they do.
const KEYS: [(&str, &[(&str, &str)]); 3] = [
    (
        "While presenting",
        &[
            ("Page Down, →, Space", "Show the answer, then go to the next step"),
            ("Page Up, ←", "Go to the previous step"),
            ("B, .", "Blank the screen, and bring it back"),
            ("Esc", "Stop presenting"),
        ],
    ),
    (
        "On a picture",
        &[
            ("Arrows", "Select a neighbour"),
            ("Shift + arrows", "Pan"),
            ("+, −", "Zoom"),
            ("F, 0", "Fit the whole picture"),
            ("Page Up, Page Down", "Move by a group, or in 3D by a slice"),
            ("Home, End", "Select the first or the last square"),
        ],
    ),
    (
        "Elsewhere",
        &[
            ("↑, ↓", "In a size, step the axis at the caret. With Shift, double or halve it"),
            ("Ctrl + Space", "In the editor, complete a name"),
            ("Tab, Shift + Tab", "In the editor, indent and outdent"),
            ("Esc, then Tab", "Move on from the editor"),
            ("?", "Show this sheet"),
        ],
    ),
];

#[component]
pub fn Help() -> impl IntoView {
    let key = |&(keys, effect): &(&'static str, &'static str)| view! { <dt><kbd>{keys}</kbd></dt> <dd>{effect}</dd> };
    let section = |(title, keys): (&'static str, &[(&'static str, &'static str)])| {
        view! { <h3>{title}</h3> <dl>{keys.iter().map(key).collect_view()}</dl> }
    };
    let meaning = |provenance| view! { <dt><Mark provenance /></dt> <dd>{meaning_of(provenance)}</dd> };
    view! {
        <h3>"Where a figure comes from"</h3>
        <dl>{PROVENANCES.map(meaning).collect_view()}</dl>
        {KEYS.map(section).collect_view()}
    }
}
