//! A field for each value that a shader leaves to its host. Together they are the `-D` options.

use leptos::prelude::*;
use ndrange_experiment::Key;
use ndrange_source::DiagnosticKind;
use ndrange_text::joined;

use crate::ui::state::{CurrentExperiment, Edits, Store, store};
use crate::ui::widgets::TextField;

fn defined(current: &CurrentExperiment) -> Vec<(String, String)> {
    let options = current.text(Key::Options);
    let pairs = options.split_whitespace().filter_map(|word| word.trim_start_matches("-D").split_once('='));
    pairs.map(|(name, value)| (name.into(), value.into())).collect()
}

fn define(current: &CurrentExperiment, edits: &Edits, name: &str, value: &str) {
    let mut all = untrack(|| defined(current));
    let value = String::from_iter(value.split_whitespace());
    match all.iter_mut().find(|(own, _)| own == name) {
        Some((_, old)) => *old = value,
        None => all.push((name.into(), value)),
    }
    edits.type_into(Key::Options, joined(all.iter().map(|(name, value)| format!("-D {name}={value}")), " "));
}

#[component]
pub fn Definitions() -> impl IntoView {
    let Store { current, run, edits, .. } = *store();
    let names = move || {
        let diagnostics = run.outcome.get().map(|outcome| outcome.report.diagnostics.clone()).unwrap_or_default();
        let asked = diagnostics
            .into_iter()
            .filter_map(|own| if let DiagnosticKind::NeedsValue(name) = own.kind { Some(name) } else { None });
        let mut names = Vec::from_iter(
            defined(current).into_iter().map(|(name, _)| name).chain(asked).filter(|_| current.has_shader()),
        );
        names.sort();
        names.dedup();
        names
    };
    let field = move |name: String| {
        let label = format!("Value of {name}");
        let name = StoredValue::new(name);
        let value =
            move || defined(current).into_iter().find(|(own, _)| *own == *name.read_value()).unwrap_or_default().1;
        view! {
            <label class="setting">
                <b class="code">{name.get_value()}</b>
                <TextField class="short" label value on_type=move |text: String| define(current, edits, &name.read_value(), &text) />
            </label>
        }
    };
    view! { <div class="definitions"><For each=names key=String::clone children=field /></div> }
}
