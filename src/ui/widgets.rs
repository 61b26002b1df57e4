//! Small pieces that several views share.

use std::sync::Arc;

use leptos::prelude::*;
use ndrange_lab_core::experiment::{Key, Suggestion};
use ndrange_lab_core::explain::Phrase;
use ndrange_trace::Truth;

use super::lab::Lab;

pub fn phrase(phrase: Phrase) -> AnyView {
    let run = |(concept, text): (Option<ndrange_lab_core::explain::Concept>, String)| {
        view! { <span class=concept.map(|concept| concept.key())>{text}</span> }
    };
    phrase.0.into_iter().map(run).collect_view().into_any()
}

/// Text from a data file, where `backticks` mark code.
pub fn prose(markup: &str) -> AnyView {
    let piece = |(place, piece): (usize, &str)| if place % 2 == 1 { format!("«code:{piece}»") } else { piece.into() };
    phrase(Phrase::new(markup.split('`').enumerate().map(piece).collect::<String>()))
}

pub fn lines(phrases: Vec<Phrase>) -> AnyView {
    phrases.into_iter().map(|line| view! { <span class="line">{phrase(line)}</span> }).collect_view().into_any()
}

/// The small mark that says where a figure comes from.
pub fn mark(truth: Truth) -> AnyView {
    let (class, text) = match truth {
        Truth::Recorded => ("mark recorded", "recorded"),
        Truth::RecordedPlusOffset => ("mark recorded", "recorded, offset added"),
        Truth::RecordedPlusBase => ("mark recorded", "recorded, base added"),
        Truth::Computed => ("mark computed", "computed"),
        Truth::Modelled => ("mark modelled", "modelled"),
    };
    view! { <span class=class>{text}</span> }.into_any()
}

pub fn button(class: &'static str, label: impl Into<String>, action: impl Fn() + 'static) -> AnyView {
    let label: String = label.into();
    view! { <button type="button" class=class on:click=move |_| action()>{label}</button> }.into_any()
}

/// A button that shows a symbol, with a name for those who cannot see or guess it.
pub fn symbol_button(symbol: &'static str, name: String, action: Box<dyn Fn()>) -> AnyView {
    view! {
        <button type="button" class="symbol" aria-label=name.clone() title=name on:click=move |_| action()>{symbol}</button>
    }
    .into_any()
}

pub fn suggestions(lab: Lab, class: &'static str, suggestions: Vec<Suggestion>) -> AnyView {
    let offer = |suggestion: Suggestion| button(class, suggestion.label.clone(), move || lab.accept(&suggestion));
    suggestions.into_iter().map(offer).collect_view().into_any()
}

/// Radio buttons in a row. Each option is its value and its label.
pub fn segmented(
    label: &'static str,
    options: Vec<(&'static str, &'static str)>,
    chosen: Signal<String>,
    choose: Callback<&'static str>,
) -> AnyView {
    let option = |(value, text): (&'static str, &'static str)| {
        view! {
            <label>
                <input type="radio" name=label prop:checked=move || chosen.get() == value on:click=move |_| choose.run(value) />
                <span>{text}</span>
            </label>
        }
    };
    view! { <div class="segmented" role="radiogroup" aria-label=label>{options.into_iter().map(option).collect_view()}</div> }
        .into_any()
}

fn setting(lab: Lab, key: Key) -> Signal<String> {
    Signal::derive(move || lab.text(key).trim().to_ascii_lowercase())
}

pub fn segmented_setting(
    lab: Lab,
    key: Key,
    label: &'static str,
    options: Vec<(&'static str, &'static str)>,
) -> AnyView {
    segmented(label, options, setting(lab, key), Callback::new(move |value| lab.set(key, value)))
}

pub fn select_setting(lab: Lab, key: Key, label: &'static str, options: Vec<(&'static str, &'static str)>) -> AnyView {
    let chosen = setting(lab, key);
    let option = |(value, text): (&'static str, &'static str)| {
        view! { <option value=value prop:selected=move || chosen.get() == value>{text}</option> }
    };
    view! {
        <label class="setting">
            <span>{label}</span>
            <select on:change=move |event| lab.set(key, event_target_value(&event))>
                {options.into_iter().map(option).collect_view()}
            </select>
        </label>
    }
    .into_any()
}

pub fn text_setting(lab: Lab, key: Key, label: &'static str, placeholder: &'static str) -> AnyView {
    view! {
        <label class="setting">
            <span>{label}</span>
            <input
                type="text"
                placeholder=placeholder
                autocomplete="off"
                prop:value=move || lab.text(key)
                on:input=move |event| lab.type_into(key, event_target_value(&event))
            />
        </label>
    }
    .into_any()
}

pub fn flag_setting(lab: Lab, key: Key, label: &'static str) -> AnyView {
    let text = setting(lab, key);
    view! {
        <label class="flag">
            <input
                type="checkbox"
                prop:checked=move || matches!(text.get().as_str(), "true" | "1")
                on:change=move |event| lab.set(key, event_target_checked(&event).to_string())
            />
            {label}
        </label>
    }
    .into_any()
}

/// A view that follows the signals it reads.
///
/// It renders inside a memo. An effect that reads both a memo and one derived from it can miss a change
/// (reactive_graph 0.2), so effects on this page read a single memo.
pub fn live(render: impl Fn() -> Option<AnyView> + Send + Sync + 'static) -> AnyView {
    let render = Arc::new(render);
    let (rendered, render_again) = (StoredValue::new_local(None), render.clone());
    let renders = Memo::new(move |count: Option<&u32>| {
        rendered.set_value(Some(render()));
        count.map_or(0, |count| count.wrapping_add(1))
    });
    let show = move || {
        renders.try_get()?;
        rendered.try_update_value(Option::take)?.unwrap_or_else(|| untrack(|| render_again()))
    };
    show.into_any()
}

pub fn text(text: impl Into<String>) -> AnyView {
    text.into().into_any()
}

/// A table that scrolls sideways on a narrow screen. A row is its class and its cells.
pub fn table(name: &'static str, headings: Vec<AnyView>, rows: Vec<(&'static str, Vec<AnyView>)>) -> AnyView {
    let heading = |content: AnyView| view! { <th scope="col">{content}</th> };
    let row = |(class, cells): (&'static str, Vec<AnyView>)| {
        view! { <tr class=class>{cells.into_iter().map(|cell| view! { <td>{cell}</td> }).collect_view()}</tr> }
    };
    view! {
        <div class="scroller" tabindex="0" role="region" aria-label=name>
            <table>
                <thead><tr>{headings.into_iter().map(heading).collect_view()}</tr></thead>
                <tbody>{rows.into_iter().map(row).collect_view()}</tbody>
            </table>
        </div>
    }
    .into_any()
}

pub fn span(class: &'static str, text: impl Into<String>) -> AnyView {
    let text: String = text.into();
    view! { <span class=class>{text}</span> }.into_any()
}

/// A name from another API, or a dash if it has none.
pub fn api_name(name: &'static str) -> AnyView {
    if name.is_empty() { span("faint", "—") } else { span("code", name) }
}

pub fn paragraph(class: &'static str, content: Vec<AnyView>) -> AnyView {
    view! { <p class=class>{content}</p> }.into_any()
}

pub fn block(class: &'static str, content: Vec<AnyView>) -> AnyView {
    view! { <div class=class>{content}</div> }.into_any()
}

pub fn fold(id: &'static str, title: &'static str, hint: &'static str, content: Vec<AnyView>) -> AnyView {
    watched_fold(id, title, hint, RwSignal::new(false), content)
}

/// A fold that `open` both follows and sets.
pub fn watched_fold(
    id: &'static str,
    title: &'static str,
    hint: &'static str,
    open: RwSignal<bool>,
    content: Vec<AnyView>,
) -> AnyView {
    let toggled = move |event: web_sys::Event| open.set(event_target::<web_sys::Element>(&event).has_attribute("open"));
    view! {
        <details class="fold" id=id prop:open=open on:toggle=toggled>
            <summary><h2>{title}</h2><span class="faint">{hint}</span></summary>
            {content}
        </details>
    }
    .into_any()
}

/// A button that opens a fold and scrolls to it. A link would overwrite the experiment in the address.
pub fn fold_opener(id: &'static str, label: &'static str) -> AnyView {
    button("link", label, move || {
        if let Some(fold) = document().get_element_by_id(id) {
            let _ = fold.set_attribute("open", "");
            fold.scroll_into_view();
        }
    })
}
