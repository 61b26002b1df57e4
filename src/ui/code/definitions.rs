//! A field for each value that a shader leaves to its host code. Together they are the `-D` options.

use leptos::prelude::*;
use ndrange_experiment::Key;
use ndrange_source::DiagnosticKind;
use ndrange_text::{distinct, joined};

use crate::ui::state::{CurrentExperiment, Edits, Store, store};
use crate::ui::widgets::TextField;

fn defined(current: &CurrentExperiment) -> Vec<(String, String)> {
    let options = current.text(Key::Options);
    let pairs = options.split_whitespace().filter_map(|word| word.trim_start_matches("-D").split_once('='));
    pairs.map(|(name, value)| (name.into(), value.into())).collect()
}

fn define(current: &CurrentExperiment, edits: &Edits, name: &str, value: &str) {
    let mut definitions = untrack(|| defined(current));
    let value = String::from_iter(value.split_whitespace());
    match definitions.iter_mut().find(|(other, _)| other == name) {
        Some((_, old)) => *old = value,
        None => definitions.push((name.into(), value)),
    }
    edits.type_into(Key::Options, joined(definitions.iter().map(|(name, value)| format!("-D {name}={value}")), " "));
}

#[component]
pub fn Definitions() -> impl IntoView {
    let Store { current, run, edits, .. } = *store();
    let names = move || {
        let diagnostics = run.outcome.get().map(|outcome| outcome.report.diagnostics.clone()).unwrap_or_default();
        let mut names = Vec::from_iter(defined(current).into_iter().map(|(name, _)| name));
        for diagnostic in diagnostics {
            if let DiagnosticKind::NeedsValue(name) = diagnostic.kind {
                names.push(name);
            }
        }
        if !names.is_empty() && !current.has_shader() {
            return Vec::new();
        }
        distinct(names)
    };
    let field = move |name: String| {
        let label = format!("Value of {name}");
        let name = StoredValue::new(name);
        let value = move || {
            let definition = defined(current).into_iter().find(|(other, _)| *other == *name.read_value());
            definition.map(|(_, value)| value).unwrap_or_default()
        };
        view! {
            <label class="setting">
                <b class="code">{name.get_value()}</b>
                <TextField
                    class="short"
                    label
                    value
                    on_type=move |text: String| define(current, edits, &name.read_value(), &text)
                />
            </label>
        }
    };
    view! { <div class="definitions"><For each=names key=String::clone children=field /></div> }
}
