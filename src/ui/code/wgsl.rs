//! The shader that the kernel became, line for line beside its source.

use leptos::prelude::*;

use super::codemirror::CodeMirror;
use crate::ui::state::{Store, store};

#[component]
pub fn Wgsl() -> impl IntoView {
    let Store { current, run, inspector, .. } = *store();
    let text = move || run.outcome.get().and_then(|outcome| Some(outcome.report.wgsl.as_ref()?.text.clone()));
    let origins = move || {
        run.outcome.get().and_then(|outcome| Some(outcome.report.wgsl.as_ref()?.lines.clone())).unwrap_or_default()
    };
    // `origins` has the line of the source for each line of the shader.
    let lit_lines = move || {
        let lines = (1..).zip(origins()).filter(|&(_, origin)| Some(origin) == inspector.line.get());
        Vec::from_iter(lines.map(|(line, _)| line))
    };
    let on_cursor = move |(line, _): (u32, String)| {
        inspector.line.set(untrack(origins).get(line as usize - 1).and_then(|origin| origin.visible()));
    };
    let missing = move || {
        let obstacle = run.outcome.get().and_then(|outcome| Some(current.located(outcome.report.not_on_gpu.as_ref()?)));
        view! { <p>"There is no WGSL. " {obstacle}</p> }
    };
    view! {
        <Show when=move || text().is_some() fallback=missing>
            <p class="faint">
                "A browser's GPU runs WGSL, so the page translated your kernel for this launch. Choose a line on \
                 either side to light its counterpart."
            </p>
            <CodeMirror label="Generated WGSL" text=move || text().unwrap_or_default() lit_lines on_cursor />
        </Show>
    }
}
