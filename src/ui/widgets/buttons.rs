//! Things to press.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_experiment::{Experiment, Suggestion};
use web_sys::MouseEvent;

use crate::ui::browser::dom::{copy, keep_focus_near};
use crate::ui::browser::timing::after;
use crate::ui::state::store;

/// "Copied." stays for so long.
const NEWS_MS: u64 = 4000;

#[component]
pub fn Button(
    #[prop(into)] on_press: Callback<()>,
    #[prop(optional)] class: &'static str,
    /// A name for a button whose text is only a symbol, or does not say enough by itself.
    #[prop(optional, into)]
    label: Option<String>,
    #[prop(optional, into)] pressed: Option<Signal<bool>>,
    /// Such a button keeps the focus, unlike a disabled one.
    #[prop(optional, into)]
    unavailable: Signal<bool>,
    children: Children,
) -> impl IntoView {
    let press = move |event: MouseEvent| {
        if !unavailable.get_untracked() {
            keep_focus_near(&event_target(&event));
            on_press.run(());
        }
    };
    view! {
        <button
            type="button"
            class=class
            aria-label=label.clone()
            title=label
            aria-pressed=move || pressed.map(|pressed| pressed.get().to_string())
            aria-disabled=move || unavailable.get().then_some("true")
            on:click=press
        >
            {children()}
        </button>
    }
}

/// A link within the page. A plain press keeps presenting and embedding on.
#[component]
pub fn Link(
    to: Experiment,
    #[prop(optional)] class: &'static str,
    #[prop(optional, into)] label: Option<String>,
    #[prop(optional, into)] is_current: Signal<bool>,
    /// What a plain press does instead of opening `to`.
    #[prop(optional, into)]
    on_press: Option<Callback<()>>,
    children: Children,
) -> impl IntoView {
    let navigation = store().navigation;
    let href = format!("#{}", to.link());
    let press = move |event: MouseEvent| {
        if !(event.ctrl_key() || event.meta_key() || event.shift_key()) {
            event.prevent_default();
            keep_focus_near(&event_target(&event));
            match on_press {
                Some(on_press) => on_press.run(()),
                None => navigation.open(to.clone()),
            }
        }
    };
    view! {
        <a
            href=href
            class=class
            aria-label=label
            aria-current=move || is_current.get().then_some("page")
            on:click=press
        >
            {children()}
        </a>
    }
}

#[component]
pub fn Suggestions(offers: Vec<Suggestion>, #[prop(optional)] class: &'static str) -> impl IntoView {
    let edits = store().edits;
    let offer = move |suggestion: Suggestion| {
        let text = suggestion.label.clone();
        view! { <Button class on_press=move || edits.accept(&suggestion)>{text}</Button> }
    };
    offers.into_iter().map(offer).collect_view()
}

/// For a file of the page's that did not load, as happens when the site has had a new release.
#[component]
pub fn ReloadButton() -> impl IntoView {
    let reload = || {
        let _ = window().location().reload();
    };
    view! { <Button on_press=reload>"Reload"</Button> }
}

#[component]
pub fn CopyButton(label: &'static str, #[prop(into)] text: Signal<String>) -> impl IntoView {
    let news = RwSignal::new("");
    let on_press = move || {
        spawn_local(async move {
            let is_copied = copy(&text.get_untracked()).await;
            news.set(if is_copied {
                "Copied."
            } else {
                "The browser would not copy it. Select it, and copy it yourself."
            });
            after(NEWS_MS, move || news.set(""));
        });
    };
    view! {
        <Button label on_press>"Copy"</Button>
        <span class="faint" role="status">{news}</span>
    }
}
