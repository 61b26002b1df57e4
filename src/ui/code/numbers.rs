//! A buffer as a table. It shows one page, so its cost is fixed.

use leptos::prelude::*;
use ndrange_protocol::Buffer;

use crate::ui::state::store;
use crate::ui::widgets::{Slider, Table};

const PAGE_ROWS: u32 = 64;

#[component]
pub fn Numbers(#[prop(into)] buffer: Signal<Option<Buffer>>) -> impl IntoView {
    let inspector = store().inspector;
    let chosen = move || match (inspector.element.get(), buffer.get()) {
        (Some((name, index)), Some(buffer)) if name == buffer.passed_as => Some(index),
        _ => None,
    };
    let start = RwSignal::new(untrack(chosen).unwrap_or(0).saturating_sub(2));
    let last = move || buffer.get().map_or(0, |buffer| buffer.after.element_count().saturating_sub(1));
    let rows = move || {
        let buffer = buffer.get()?;
        let first = start.get().min(last());
        let chosen = chosen();
        let row = |index: u32| {
            let name = buffer.passed_as.clone();
            let choose = move |_| {
                if !name.is_empty() {
                    inspector.trace_back(name.clone(), index);
                }
            };
            let cells = [index.to_string(), buffer.before.element_text(index), buffer.after.element_text(index)];
            view! {
                <tr class="choosable" aria-current=(chosen == Some(index)).then_some("true") on:click=choose>
                    {cells.map(|text| view! { <td class="code">{text}</td> }).collect_view()}
                </tr>
            }
        };
        Some((first..buffer.after.element_count()).take(PAGE_ROWS as usize).map(row).collect_view())
    };
    view! {
        <label class="setting">
            <span>"First index"</span>
            <Slider label="First index shown" last value=start on_slide=move |index: u32| start.set(index) />
        </label>
        <div class="numbers"><Table label="Numbers" headings=["Index", "Before", "After"]>{rows}</Table></div>
    }
}
