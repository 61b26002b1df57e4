//! Components that hold others.

use leptos::prelude::*;
use web_sys::KeyboardEvent;

use crate::ui::browser::dom::{focus, listen};

/// Controls that stay out of sight until they are asked for, or are `in_use`.
#[component]
pub fn Fold(label: &'static str, #[prop(optional, into)] in_use: Signal<bool>, children: ChildrenFn) -> impl IntoView {
    let is_open = RwSignal::new(in_use.get_untracked());
    let in_use = Memo::new(move |_| in_use.get());
    Effect::new(move || {
        if in_use.get() {
            is_open.set(true);
        }
    });
    view! {
        <button
            type="button"
            class="fold"
            aria-expanded=move || is_open.get().to_string()
            on:click=move |_| is_open.set(!is_open.get())
        >
            {label}
        </button>
        <Show when=move || is_open.get()>
            <div class="folded">{children()}</div>
        </Show>
    }
}

/// A button that drops a list of others. Pressing one of them closes it.
#[component]
pub fn Menu(
    label: &'static str,
    text: &'static str,
    #[prop(optional)] class: &'static str,
    children: ChildrenFn,
) -> impl IntoView {
    let is_open = RwSignal::new(false);
    let opener = NodeRef::<leptos::html::Button>::new();
    let close = move || {
        if let Some(opener) = opener.get_untracked() {
            focus(&opener);
        }
        is_open.set(false);
    };
    for kind in ["pointerdown", "focusin"] {
        listen(kind, move |event| {
            let menu = opener.get_untracked().and_then(|opener| opener.parent_node());
            if !menu.is_some_and(|menu| event.composed_path().includes(&menu, 0)) {
                is_open.set(false);
            }
        });
    }
    let on_key = move |event: KeyboardEvent| {
        if event.key() == "Escape" && is_open.get_untracked() {
            event.stop_propagation();
            close();
        }
    };
    view! {
        <div class="menu" on:keydown=on_key>
            <button
                node_ref=opener
                type="button"
                class=class
                aria-label=label
                aria-expanded=move || is_open.get().to_string()
                on:click=move |_| is_open.set(!is_open.get())
            >
                {text}
            </button>
            <Show when=move || is_open.get()>
                <div class="dropped" role="group" aria-label=label on:click=move |_| close()>{children()}</div>
            </Show>
        </div>
    }
}

/// A table that scrolls sideways on a narrow screen. The children are its rows.
#[component]
pub fn Table(label: &'static str, #[prop(into)] headings: Vec<&'static str>, children: Children) -> impl IntoView {
    view! {
        <div class="scroller" tabindex="0" role="region" aria-label=label>
            <table>
                <thead>
                    <tr>{headings.into_iter().map(|text| view! { <th scope="col">{text}</th> }).collect_view()}</tr>
                </thead>
                <tbody>{children()}</tbody>
            </table>
        </div>
    }
}
