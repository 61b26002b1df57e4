//! A field for the selected work-item, for views that have no grid to choose one from.

use leptos::prelude::*;
use ndrange_experiment::Key;
use ndrange_text::{capitalised, joined};

use crate::ui::state::{Store, store};
use crate::ui::widgets::{InTerms, TextField};

#[component]
pub fn ItemField() -> impl IntoView {
    let Store { current, run, edits, .. } = *store();
    let value = move || match (run.selected_id(), run.output.get()) {
        (Some(id), Some(output)) => joined(&id[..output.dim()], ", "),
        _ => String::new(),
    };
    let on_type = move |text: String| edits.change(false, |experiment| experiment.set(Key::Item, text));
    let is_missing = move || {
        let asked = current.reading().item;
        asked.is_some_and(|id| run.trace.read().as_ref().is_some_and(|trace| trace.range.position_of_id(id).is_none()))
    };
    view! {
        <label class="setting item">
            <span><InTerms words=|terms| capitalised(terms.item) /></span>
            <TextField class="short" label="Item to follow" value on_type />
            <span class="wrong" role="alert">{move || is_missing().then_some("is not in this launch")}</span>
        </label>
    }
}
