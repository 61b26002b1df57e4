//! The kernel's source, with a line of help beneath it.

use leptos::prelude::*;
use ndrange_cost::CostVerdict;
use ndrange_experiment::View;
use ndrange_source::Headers;

use super::codemirror::{Chip, CodeMirror, Remark};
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
    let Store { lab, inspector, content, costs, open_header, .. } = *store;
    // The open header, with the number that stands for its line 0.
    let header = Memo::new(move |_| open_header.get().and_then(|name| Some((lab.headers.read().find(&name)?.0, name))));
    let base = move || header.get().map_or(0, |(base, _)| base);
    let in_view = move |line: u32| (Headers::base_of(line) == base()).then(|| line - base());
    Effect::new(move || {
        if let Some(line) = Some(inspector.line.get()).filter(|&line| line > 0) {
            open_header.set(lab.headers.read_untracked().locate(line).0.map(String::from));
        }
    });
    let on_edit = move |(source, replaces_all): (String, bool)| {
        if let Some((_, name)) = header.get_untracked() {
            return lab.type_header(name, source);
        }
        if replaces_all && lab.view.get_untracked() == View::Code {
            store.look_for_host_code(source.clone());
        }
        lab.type_source(source, replaces_all);
    };
    let builtin = RwSignal::new(None);
    let on_cursor = move |(line, name): (u32, String)| {
        inspector.line.set(untrack(base) + line);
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
        let text = report.wrapper.clone()?;
        let verb = if report.has_run() { "ran" } else { "were read" };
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
            line: in_view(verdict.site.line).unwrap_or(0),
            label: verdict.label,
            rating: verdict.rating.key(),
            is_chosen: Some(place) == chosen,
        };
        Vec::from_iter(verdicts.into_iter().enumerate().map(chip))
    });
    let remarks = move || {
        let all = outcome().map(|outcome| remarks_of(&outcome)).unwrap_or_default();
        Vec::from_iter(all.into_iter().filter_map(|remark| Some(Remark { line: in_view(remark.line)?, ..remark })))
    };
    view! {
        <For each=move || [header.get().map(|(_, name)| name)] key=Clone::clone let:name>
            <CodeMirror
                label={let name = name.clone(); move || name.clone().unwrap_or_else(|| format!("{} source", lab.language().name()))}
                text=move || name.as_ref().map_or_else(|| lab.source(), |name| lab.headers.read().0.get(name).cloned().unwrap_or_default())
                lit_lines=move || Vec::from_iter(chips.read().iter().find(|chip| chip.is_chosen).map(|chip| chip.line).or(in_view(inspector.line.get())))
                chips
                on_chip=move |place: usize| costs.press(place)
                remarks
                on_cursor
                on_edit
            />
        </For>
        {wrapper}
        <p class="help" role="note" aria-label="Help">
            {move || builtin.get().map(|builtin| view! { <b class="code">{builtin.call.as_str()}</b> " " {builtin.help.as_str()} })}
            <Show when=move || builtin.get().is_none()><Vocabulary /></Show>
        </p>
    }
}
