//! A field for each value that a shader leaves to its host. Together they are the `-D` options.

use leptos::prelude::*;
use ndrange_experiment::Key;
use ndrange_source::DiagnosticKind;
use ndrange_text::joined;

use crate::ui::state::{Lab, store};
use crate::ui::widgets::TextField;

fn defined(lab: &Lab) -> Vec<(String, String)> {
    let options = lab.text(Key::Options);
    let pairs = options.split_whitespace().filter_map(|word| word.trim_start_matches("-D").split_once('='));
    pairs.map(|(name, value)| (name.into(), value.into())).collect()
}

fn define(lab: &Lab, name: &str, value: &str) {
    let mut all = untrack(|| defined(lab));
    let value = String::from_iter(value.split_whitespace());
    match all.iter_mut().find(|(own, _)| own == name) {
        Some((_, old)) => *old = value,
        None => all.push((name.into(), value)),
    }
    lab.type_into(Key::Options, joined(all.iter().map(|(name, value)| format!("-D {name}={value}")), " "));
}

#[component]
pub fn Definitions() -> impl IntoView {
    let lab = store().lab;
    let names = move || {
        let diagnostics = lab.outcome.get().map(|outcome| outcome.report.diagnostics.clone()).unwrap_or_default();
        let asked = diagnostics
            .into_iter()
            .filter_map(|own| if let DiagnosticKind::NeedsValue(name) = own.kind { Some(name) } else { None });
        let mut names =
            Vec::from_iter(defined(lab).into_iter().map(|(name, _)| name).chain(asked).filter(|_| lab.has_shader()));
        names.sort();
        names.dedup();
        names
    };
    let field = move |name: String| {
        let label = format!("Value of {name}");
        let name = StoredValue::new(name);
        let value = move || defined(lab).into_iter().find(|(own, _)| *own == *name.read_value()).unwrap_or_default().1;
        view! {
            <label class="setting">
                <b class="code">{name.get_value()}</b>
                <TextField class="short" label value on_type=move |text: String| define(lab, &name.read_value(), &text) />
            </label>
        }
    };
    view! { <div class="definitions"><For each=names key=String::clone children=field /></div> }
}
