//! The kernel's source, with a line of help beneath it.

use leptos::prelude::*;
use ndrange_cost::CostVerdict;
use ndrange_experiment::has_kernel_head;
use ndrange_source::{File, Line};

use super::codemirror::{Chip, CodeMirror, TextEdit};
use super::remarks::remarks_of;
use crate::ui::explore::Vocabulary;
use crate::ui::state::{Store, store};
use crate::ui::widgets::Listing;

#[component]
pub fn Editor(
    /// Whether marks would give a lesson's answer away.
    #[prop(optional, into)]
    hides_answer: Signal<bool>,
) -> impl IntoView {
    let Store { current, run, source_edits, paste, inspector, content, costs, diagnoses, open_header, .. } = *store();
    let header = Memo::new(move |_| {
        let name = open_header.get()?;
        let (file, _) = current.headers.read().find(File::Main, &name)?;
        Some((file, name))
    });
    let open_file = move || header.get().map_or(File::Main, |(file, _)| file);
    let in_view = move |line: Line| line.number_in(open_file());
    Effect::new(move || {
        if let Some(line) = inspector.line.get().and_then(Line::visible) {
            open_header.set(current.line_name(line).header);
        }
    });
    let on_edit = move |TextEdit { text, remains, is_undo }| {
        if let Some((_, name)) = header.get_untracked() {
            if remains.is_some() {
                source_edits.replace_header(name, text);
            } else {
                source_edits.type_header(name, text);
            }
            return;
        }
        let fills_editor = !current.experiment.read_untracked().has_source();
        match remains {
            None if !fills_editor => source_edits.type_source(text),
            _ if is_undo && source_edits.bring_back(&text) => {}
            Some(remains) if has_kernel_head(&remains) => source_edits.rewrite_body(text),
            _ => paste.replace_source(text),
        }
    };
    let builtin = RwSignal::new(None);
    let on_cursor = move |(number, name): (u32, String)| {
        inspector.line.set(Some(Line { file: untrack(open_file), number }));
        let name = name.trim_start_matches('_');
        builtin.set(content.builtins.iter().find(|builtin| builtin.name.trim_start_matches('_') == name));
    };
    let outcome = move || {
        let outcome = run.outcome.get()?;
        (!hides_answer.get() && current.experiment.read().has_source()).then_some(outcome)
    };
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
        let verdicts = if hides_answer.get() { Vec::new() } else { costs.verdicts() };
        let chosen = costs.chosen(&verdicts);
        let chip = |(index, verdict): (usize, CostVerdict)| Chip {
            line: in_view(verdict.site.line),
            label: verdict.label,
            rating: verdict.rating.key(),
            is_chosen: Some(index) == chosen,
        };
        Vec::from_iter(verdicts.into_iter().enumerate().map(chip))
    });
    let remarks = move || {
        let Some(outcome) = outcome() else { return Vec::new() };
        remarks_of(&outcome, diagnoses.of(&outcome).as_deref(), open_file())
    };
    let lit_lines = move || {
        let of_chip = chips.read().iter().find(|chip| chip.is_chosen).and_then(|chip| chip.line);
        Vec::from_iter(of_chip.or(inspector.line.get().and_then(in_view)))
    };
    // Each file gets an editor of its own. `None` is the source itself.
    let editor = move |header: Option<String>| {
        let name = header.clone();
        let label = move || name.clone().unwrap_or_else(|| format!("{} source", current.language().name()));
        let text = move || match &header {
            Some(name) => current.headers.read().0.get(name).cloned().unwrap_or_default(),
            None => current.source(),
        };
        let on_chip = move |index: usize| costs.press(index);
        view! { <CodeMirror label text lit_lines chips on_chip remarks on_cursor on_edit /> }
    };
    let help = move || {
        let builtin = builtin.get()?;
        Some(view! { <b class="code">{builtin.call.as_str()}</b> " " {builtin.help.as_str()} })
    };
    view! {
        <For each=move || [header.get().map(|(_, name)| name)] key=Clone::clone children=editor />
        {wrapper}
        <p class="help" role="note" aria-label="Help">
            {help}
            <Show when=move || builtin.get().is_none()><Vocabulary /></Show>
        </p>
    }
}
