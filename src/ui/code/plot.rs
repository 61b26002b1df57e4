//! A buffer as a line or a histogram.

use leptos::prelude::*;
use ndrange_figures::output::Plot;
use ndrange_text::joined;

/// Its drawing is 1 high, and as wide as it has columns.
fn path(plot: &Plot, is_histogram: bool) -> String {
    let [low, high] = plot.up;
    let down = |value: f64| if high > low { 1.0 - (value - low) / (high - low) } else { 0.5 };
    let step = |(index, column): (usize, &Option<[f64; 2]>)| {
        let x = index as f64 + 0.5;
        let [least, most] = column.map(|ends| ends.map(down))?;
        Some(if is_histogram {
            format!("M{} 1V{most:.4}h0.9V1z", x - 0.45)
        } else if index > 0 && plot.columns[index - 1].is_some() {
            format!("L{x} {least:.4}V{most:.4}")
        } else {
            format!("M{x} {least:.4}V{most:.4}")
        })
    };
    joined(plot.columns.iter().enumerate().filter_map(step), "")
}

#[component]
pub fn PlotFigure(plot: Plot, is_histogram: bool, label: String) -> impl IntoView {
    let text = |value: f64| (value as f32).to_string();
    let [left, right] = plot.across.map(text);
    let [low, high] = plot.up.map(text);
    let across = if is_histogram { "value" } else { "index" };
    let up = if is_histogram { "how many" } else { "value" };
    let label = format!("{label}: {up} from {low} to {high}, by {across} from {left} to {right}");
    view! {
        <div class="plot" class:histogram=is_histogram role="img" aria-label=label>
            <div class="up faint"><span>{high.clone()}</span> <span>{up}</span> <span>{low.clone()}</span></div>
            <svg viewBox=format!("0 0 {} 1", plot.columns.len()) preserveAspectRatio="none">
                <path d=path(&plot, is_histogram) />
            </svg>
            <div class="across faint">
                <span>{left.clone()}</span>
                <span>{across}</span>
                <span>{right.clone()}</span>
            </div>
        </div>
    }
}
