//! The kernel's source, with a line of help beneath it.

use leptos::prelude::*;
use ndrange_lab_core::cost::CostVerdict;
use ndrange_lab_core::experiment::View;

use super::codemirror::{Chip, CodeMirror};
use super::remarks::remarks_of;
use crate::ui::explore::Vocabulary;
use crate::ui::state::{Store, store};
use crate::ui::widgets::Listing;

#[component]
pub fn Editor(
    /// Whether marks would give a lesson's answer away.
    #[prop(optional, into)]
    is_veiled: Signal<bool>,
) -> impl IntoView {
    let store = store();
    let Store { lab, inspector, content, costs, .. } = *store;
    let on_edit = move |(source, replaces_all): (String, bool)| {
        if replaces_all && lab.view.get_untracked() == View::Code {
            store.look_for_host_code(source.clone());
        }
        lab.type_source(source, replaces_all);
    };
    let builtin = RwSignal::new(None);
    let on_cursor = move |(line, name): (u32, String)| {
        inspector.line.set(line);
        builtin.set(
            content
                .builtins
                .iter()
                .find(|builtin| builtin.name.trim_start_matches('_') == name.trim_start_matches('_')),
        );
    };
    let outcome = move || lab.outcome.get().filter(|_| !is_veiled.get() && lab.experiment.read().has_source());
    let wrapper = move || {
        let report = outcome()?.report.clone();
        let (text, verb) = (report.wrapper.clone()?, if report.has_run() { "ran" } else { "were read" });
        Some(view! {
            <div class="wrapper">
                <p class="faint">{format!("These lines are not a whole kernel, so they {verb} as:")}</p>
                <Listing label="The kernel around these lines" text />
            </div>
        })
    };
    let chips = Memo::new(move |_| {
        let verdicts = if is_veiled.get() { Vec::new() } else { costs.verdicts() };
        let chosen = costs.chosen(&verdicts);
        let chip = |(place, verdict): (usize, CostVerdict)| Chip {
            line: verdict.site.line,
            label: verdict.label,
            rating: verdict.rating.key(),
            is_chosen: Some(place) == chosen,
        };
        Vec::from_iter(verdicts.into_iter().enumerate().map(chip))
    });
    view! {
        <CodeMirror
            label=move || format!("{} source", lab.language().name())
            text=move || lab.source()
            lit_lines=move || vec![chips.read().iter().find(|chip| chip.is_chosen).map_or(inspector.line.get(), |chip| chip.line)]
            chips
            on_chip=move |place: usize| costs.press(place)
            remarks=move || outcome().map(|outcome| remarks_of(&outcome)).unwrap_or_default()
            on_cursor
            on_edit
        />
        {wrapper}
        <p class="help" role="note" aria-label="Help">
            {move || builtin.get().map(|builtin| view! { <b class="code">{builtin.call.as_str()}</b> " " {builtin.help.as_str()} })}
            <Show when=move || builtin.get().is_none()><Vocabulary /></Show>
        </p>
    }
}
