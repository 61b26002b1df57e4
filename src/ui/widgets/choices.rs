//! Ways to choose one of a few. Each option goes by its index in the list.

use leptos::prelude::*;
use ndrange_experiment::Key;
use web_sys::{Element, Event, KeyboardEvent};

use crate::ui::browser::dom::focus;
use crate::ui::state::{Store, store};

/// It is past the end if `chosen` is not among them.
pub fn index_in<T: PartialEq>(options: &[T], chosen: &T) -> usize {
    options.iter().position(|option| option == chosen).unwrap_or(options.len())
}

/// Radio buttons in a row.
#[component]
pub fn Segmented(
    label: &'static str,
    #[prop(into)] options: Vec<&'static str>,
    #[prop(into)] chosen: Signal<usize>,
    #[prop(into)] on_choose: Callback<usize>,
) -> impl IntoView {
    let option = move |(index, text): (usize, &'static str)| {
        view! {
            <label>
                <input
                    type="radio"
                    name=label
                    prop:checked=move || chosen.get() == index
                    on:click=move |_| on_choose.run(index)
                />
                <span>{text}</span>
            </label>
        }
    };
    view! {
        <div class="segmented" role="radiogroup" aria-label=label>
            {options.into_iter().enumerate().map(option).collect_view()}
        </div>
    }
}

#[component]
pub fn Tabs(
    label: &'static str,
    class: &'static str,
    #[prop(into)] names: Vec<&'static str>,
    #[prop(into)] chosen: Signal<usize>,
    #[prop(into)] on_choose: Callback<usize>,
    /// A tab's index, and a count to show beside its name.
    #[prop(optional)]
    badge: Option<(usize, Signal<Option<String>>)>,
) -> impl IntoView {
    let count = names.len();
    let on_key = move |event: KeyboardEvent| {
        let tab = event_target::<Element>(&event);
        let index = chosen.get_untracked();
        let (neighbour, index) = match event.key().as_str() {
            "ArrowLeft" if index > 0 => (tab.previous_element_sibling(), index - 1),
            "ArrowRight" if index + 1 < count => (tab.next_element_sibling(), index + 1),
            _ => return,
        };
        if let Some(neighbour) = neighbour {
            focus(&neighbour);
        }
        on_choose.run(index);
    };
    let tab = move |(index, name): (usize, &'static str)| {
        let badge =
            badge.filter(|(badged, _)| *badged == index).map(|(_, text)| view! { " " <b class="badge">{text}</b> });
        view! {
            <button
                type="button"
                role="tab"
                aria-selected=move || (chosen.get() == index).to_string()
                tabindex=move || if chosen.get() == index { "0" } else { "-1" }
                on:click=move |_| on_choose.run(index)
            >
                {name}
                {badge}
            </button>
        }
    };
    view! {
        <div class=class role="tablist" aria-label=label on:keydown=on_key>
            {names.into_iter().enumerate().map(tab).collect_view()}
        </div>
    }
}

#[component]
pub fn Select(
    #[prop(into)] label: String,
    #[prop(optional)] class: &'static str,
    #[prop(into)] options: Signal<Vec<String>>,
    #[prop(into)] chosen: Signal<usize>,
    #[prop(into)] on_choose: Callback<usize>,
) -> impl IntoView {
    let option = move |(index, text): (usize, String)| {
        view! { <option value=index.to_string() prop:selected=move || chosen.get() == index>{text}</option> }
    };
    let on_change = move |event: Event| on_choose.run(event_target_value(&event).parse().unwrap_or(0));
    view! {
        <select class=class aria-label=label on:change=on_change>
            <For each=move || options.get().into_iter().enumerate() key=Clone::clone children=option />
        </select>
    }
}

/// A choice for one of the experiment's keys. Each option is its value and its text.
#[component]
pub fn SettingSelect(
    setting: Key,
    label: &'static str,
    options: &'static [(&'static str, &'static str)],
) -> impl IntoView {
    let Store { current, edits, .. } = *store();
    let chosen = move || {
        options.iter().position(|(value, _)| current.text(setting).trim().eq_ignore_ascii_case(value)).unwrap_or(0)
    };
    let texts = Vec::from_iter(options.iter().map(|(_, text)| String::from(*text)));
    view! {
        <label class="setting">
            <span>{label}</span>
            <Select label options=texts chosen on_choose=move |index: usize| edits.set(setting, options[index].0) />
        </label>
    }
}
