//! A field for a size: it echoes how it was read, and steps by keyboard.

use leptos::prelude::*;
use ndrange_lab_core::experiment::{Echo, Key};
use ndrange_launch::{axis_at, write_sizes};
use web_sys::{HtmlInputElement, KeyboardEvent};

use super::lab::Lab;
use super::widgets::{live, span, suggestions, symbol_button};

pub fn size_field(lab: Lab, key: Key) -> AnyView {
    let echo = Memo::new(move |_| lab.reading.read().echoes.iter().find(|echo| echo.key == key).cloned());
    let unreadable = move || echo.get().is_some_and(|echo| echo.sizes.is_err());
    let (name, echo_id) = (key.name(), format!("{}-echo", key.name()));

    let on_key = move |event: KeyboardEvent| {
        let step: fn(u64) -> u64 = match (event.key().as_str(), event.shift_key()) {
            ("ArrowUp", false) => |size| size.saturating_add(1),
            ("ArrowDown", false) => |size| size.saturating_sub(1),
            ("ArrowUp", true) => doubled,
            ("ArrowDown", true) => halved,
            _ => return,
        };
        event.prevent_default();
        let (input, Some(mut axes)) = (event_target::<HtmlInputElement>(&event), axes(lab, echo.get_untracked()))
        else {
            return;
        };
        let caret = input.selection_start().ok().flatten().unwrap_or(0) as usize;
        let axis = axis_at(&input.value(), caret, lab.reading.read_untracked().dim).min(axes.len() - 1);
        axes[axis] = step(axes[axis]).max((key != Key::Offset).into());
        let (text, caret) = (write_sizes(&axes), write_sizes(&axes[..=axis]).len() as u32);
        input.set_value(&text);
        let _ = input.set_selection_range(caret, caret);
        lab.type_into(key, text);
    };
    let scale = move |symbol, verb: &str, step: fn(u64) -> u64| {
        let action = move || {
            if let Some(axes) = axes(lab, echo.get_untracked()) {
                lab.set(key, write_sizes(&axes.into_iter().map(step).collect::<Vec<_>>()));
            }
        };
        symbol_button(symbol, format!("{symbol} {verb} the {name} size"), Box::new(action))
    };
    let reading = live(move || {
        let Echo { sizes, text, suggestions: offers, .. } = echo.get()?;
        let text = if sizes.is_ok() { span("faint", format!("read as {text} ")) } else { span("wrong", text) };
        Some(vec![text, suggestions(lab, "link", offers)].into_any())
    });

    view! {
        <div class="argument">
            <label class=format!("code {name}") for=name>{name}</label>
            <div class="row">
                <input
                    id=name
                    type="text"
                    placeholder=(key != Key::Global).then_some("NULL")
                    autocomplete="off"
                    autocapitalize="off"
                    spellcheck="false"
                    title="↑ and ↓ step the axis at the caret; with Shift they double and halve it"
                    aria-describedby=echo_id.clone()
                    aria-invalid=move || unreadable().to_string()
                    prop:value=move || lab.text(key)
                    on:input=move |event| lab.type_into(key, event_target_value(&event))
                    on:keydown=on_key
                />
                {(key != Key::Offset).then(|| [scale("÷2", "Halve", halved), scale("×2", "Double", doubled)])}
            </div>
            <p class="echo" id=echo_id>{reading}</p>
        </div>
    }
    .into_any()
}

fn doubled(size: u64) -> u64 {
    size.saturating_mul(2).max(1)
}

fn halved(size: u64) -> u64 {
    (size / 2).max(1)
}

/// The axes to step from. NULL stands for the size that it resolved to, or for no offset.
fn axes(lab: Lab, echo: Option<Echo>) -> Option<Vec<u64>> {
    let Echo { key, sizes, .. } = echo?;
    let axes = sizes.ok()?;
    if !axes.is_empty() {
        return Some(axes);
    }
    let plan = lab.verdict.get_untracked()?.plan?;
    Some(if key == Key::Local { plan.local() } else { [0; 3] }[..plan.dim()].into())
}
