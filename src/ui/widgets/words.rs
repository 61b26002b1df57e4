//! Text in the concepts' colours, and the marks that go with figures.

use leptos::prelude::*;
use ndrange_figures::explain::Phrase;
use ndrange_figures::grid::Rgb;
use ndrange_text::{Terms, joined};
use ndrange_trace::Provenance;

use crate::ui::state::store;

#[component]
pub fn Words(phrase: Phrase) -> impl IntoView {
    phrase
        .0
        .into_iter()
        .map(|(concept, text)| view! { <span class=concept.map(|concept| concept.key())>{text}</span> })
        .collect_view()
}

#[component]
pub fn Lines(phrases: Vec<Phrase>) -> impl IntoView {
    phrases.into_iter().map(|phrase| view! { <span class="line"><Words phrase /></span> }).collect_view()
}

/// Text that is worded anew when the visitor's API changes.
#[component]
pub fn InTerms(words: fn(&Terms) -> String) -> impl IntoView {
    let current = store().current;
    move || words(current.terms())
}

/// One of the page's own sentences, where `backticks` mark code.
#[component]
pub fn Prose(#[prop(into)] text: String) -> impl IntoView {
    let piece = |(index, piece): (usize, &str)| if index % 2 == 1 { format!("«code:{piece}»") } else { piece.into() };
    let text = joined(text.split_whitespace(), " ");
    view! { <Words phrase=Phrase::new(text.split('`').enumerate().map(piece).collect::<String>()) /> }
}

pub fn meaning_of(provenance: Provenance) -> &'static str {
    match provenance {
        Provenance::Computed => "It was worked out from OpenCL's rules.",
        Provenance::Modelled => "It comes from an imitation of a driver or a GPU, such as the simulator.",
        _ => "A shader wrote it down, or it was timed, on a real adapter.",
    }
}

/// The small mark that says where a figure comes from.
#[component]
pub fn Mark(provenance: Provenance) -> impl IntoView {
    let (class, text) = match provenance {
        Provenance::Recorded => ("mark recorded", "recorded"),
        Provenance::RecordedPlusOffset => ("mark recorded", "recorded, offset added"),
        Provenance::RecordedPlusBase => ("mark recorded", "recorded, base added"),
        Provenance::Computed => ("mark computed", "computed"),
        Provenance::Modelled => ("mark modelled", "modelled"),
    };
    view! { <span class=class title=meaning_of(provenance)>{text}</span> }
}

/// A name from another API, or a dash if it has none.
#[component]
pub fn ApiName(name: &'static str) -> impl IntoView {
    view! { <span class="code">{if name.is_empty() { "—" } else { name }}</span> }
}

#[component]
pub fn Listing(label: &'static str, #[prop(into)] text: Signal<String>) -> impl IntoView {
    view! { <pre tabindex="0" role="region" aria-label=label>{text}</pre> }
}

/// The colours between two values.
#[component]
pub fn Ramp(low: String, high: String, colours: Vec<Rgb>) -> impl IntoView {
    let stops = joined(colours.iter().map(|[red, green, blue]| format!("rgb({red} {green} {blue})")), ", ");
    view! { {low} <span class="ramp" style=format!("background: linear-gradient(90deg, {stops})")>" to "</span> {high} }
}

/// What became of the last thing that the visitor asked for.
#[component]
pub fn News(#[prop(into)] news: Signal<Option<Result<String, String>>>) -> impl IntoView {
    let text = move || news.get().map(|news| news.unwrap_or_else(|cause| cause));
    view! { <p role="status" class:wrong=move || matches!(*news.read(), Some(Err(_)))>{text}</p> }
}
