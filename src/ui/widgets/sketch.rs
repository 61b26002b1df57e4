//! Shows a `Sketch` as large as the room allows. The style sheet works out the size of a cell.

use leptos::prelude::*;
use ndrange_experiment::Status;
use ndrange_figures::explain::Phrase;
use ndrange_figures::sketch::refusal;
use ndrange_protocol::{Label, Panel, Path, Sketch};
use ndrange_trace::Provenance;

use super::words::{Mark, Words};
use crate::ui::state::{Store, store};

/// The room is about so many times as wide as it is high.
const ROOM_ASPECT: f64 = 2.0;
/// The captions of more would take the room.
const MOST_STACKED: usize = 3;

/// How the panels lie: their class, and the style that gives their size together in cells.
fn arrangement(panels: &[Panel]) -> (&'static str, String) {
    let sum = |side: fn(&Panel) -> f64| panels.iter().map(|panel| side(panel) * panel.zoom).sum::<f64>();
    let most = |side: fn(&Panel) -> f64| panels.iter().map(|panel| side(panel) * panel.zoom).fold(1.0, f64::max);
    let count = panels.len();
    let in_a_row = (sum(|panel| panel.width), most(|panel| panel.height), count, 1);
    let stacked = (most(|panel| panel.width), sum(|panel| panel.height), 1, count);
    let is_larger_stacked = stacked.0.max(ROOM_ASPECT * stacked.1) < in_a_row.0.max(ROOM_ASPECT * in_a_row.1);
    let is_stacked = is_larger_stacked && count <= MOST_STACKED;
    let (width, height, across, down) = if is_stacked { stacked } else { in_a_row };
    let class = match panels {
        [only] if only.labels.iter().any(|label| label.letter_width == 0.0) => "panels stretched with-names",
        [only] if only.stretches => "panels stretched",
        _ if is_stacked => "panels stacked",
        _ => "panels",
    };
    let captions = if panels.iter().all(|panel| panel.caption.is_empty()) { 0 } else { down };
    (class, format!("--width: {width}; --height: {height}; --across: {across}; --captions: {captions}"))
}

#[component]
pub fn SketchFigure(
    sketch: Sketch,
    label: &'static str,
    /// A question claims nothing, and so has none.
    provenance: Option<Provenance>,
) -> impl IntoView {
    let Sketch { heading, panels, caption } = sketch;
    let (class, style) = arrangement(&panels);
    view! {
        <div class="sketch" role="figure" aria-label=label>
            <p class="heading">
                <Words phrase=Phrase::new(heading) /> " " {provenance.map(|provenance| view! { <Mark provenance /> })}
            </p>
            <div class=class style=style>{panels.into_iter().map(panel).collect_view()}</div>
            <p class="faint"><Words phrase=Phrase::new(caption) /></p>
        </div>
    }
}

fn panel(Panel { caption, width, height, zoom, paths, labels, .. }: Panel) -> impl IntoView {
    let path = |Path { is_line, tone, data }| {
        let class = format!("{} tone-{}", if is_line { "stroked" } else { "filled" }, <&str>::from(tone));
        view! { <path class=class d=data /> }
    };
    let label = |Label { text, x, y, letter_width, tone }| {
        let class = if letter_width == 0.0 { "row-name".into() } else { format!("tone-{}", <&str>::from(tone)) };
        let style = format!("--x: {}; --y: {}; --letter: {letter_width}", x / width, y / height);
        view! { <span class=class style=style>{text}</span> }
    };
    view! {
        <div style=format!("--columns: {}; --lines: {}; --zoom: {zoom}", width * zoom, height * zoom)>
            <p class="faint"><Words phrase=Phrase::new(caption) /></p>
            <div class="drawing" aria-hidden="true">
                <svg viewBox=format!("0 0 {width} {height}") preserveAspectRatio="none">
                    {paths.into_iter().map(path).collect_view()}
                </svg>
                {labels.into_iter().map(label).collect_view()}
            </div>
        </div>
    }
}

/// The present launch with the items that break a rule. It is empty unless the launch is refused for its groups.
#[component]
pub fn RefusedLaunch() -> impl IntoView {
    let Store { current, run, .. } = *store();
    move || {
        if run.verdict.read().as_ref()?.status != Status::Invalid {
            return None;
        }
        let sketch = refusal(&current.settings()?.launch, &run.limits()?, current.terms())?;
        Some(view! { <SketchFigure sketch label="The refused launch" provenance=Some(Provenance::Computed) /> })
    }
}
