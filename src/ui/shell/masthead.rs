//! The bar that leads to the four places, and to the tools.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_experiment::{Experiment, Key, Mode, Origin, Setting, View};
use wasm_bindgen_futures::JsFuture;

use super::presenting::start_presenting;
use crate::ui::browser::boot::{kept_offline, manual_address, toggle_theme};
use crate::ui::state::{Dialog, Store, store};
use crate::ui::teach::{Draft, add_draft};
use crate::ui::widgets::{Button, Link, Menu};

#[component]
pub fn Masthead() -> impl IntoView {
    let Store { current, history, edits, navigation, dialog, .. } = *store();
    let link = move |(view, name): (View, &'static str)| {
        let to = Experiment::from_pairs([(Key::View.name(), view.key())]);
        view! {
            <Link to is_current=move || current.view.get() == view on_press=move || navigation.go_to(view)>{name}</Link>
        }
    };
    let in_mode = move |mode| current.mode.get() == mode;
    let open = move |kind| move || dialog.set(Some(kind));
    // A browser keeps a frame's storage apart from the site's own, so the answer has to go along.
    let whole_page = move || {
        let mut experiment = history.portable(true).without(&Key::OF_FRAME);
        if experiment.gives(Key::Exercise) {
            experiment.set_origin(Setting::Source, Origin::Typed);
        }
        format!("#{}", experiment.link())
    };
    view! {
        <header class="masthead">
            <h1>"NDRange Lab"</h1>
            <Show when=move || !in_mode(Some(Mode::Embed))>
                <nav class="places" aria-label="Places">
                    {View::ALL.into_iter().zip(["Explore", "Learn", "Code", "Your GPU"]).map(link).collect_view()}
                </nav>
            </Show>
            <AdapterName />
            <Show when=move || in_mode(None)>
                <Button class="wide-only" on_press=open(Dialog::Open)>"Open"</Button>
                <Button class="wide-only" on_press=open(Dialog::Share)>"Share"</Button>
                <MoreMenu />
            </Show>
            <Show when=move || in_mode(Some(Mode::Present))>
                <Button class="link" on_press=open(Dialog::Share)>"Share"</Button>
                <Button class="link wide-only" on_press=open(Dialog::Help)>"Keys"</Button>
                <Button class="link" on_press=move || edits.set(Key::Mode, "")>"Stop presenting"</Button>
            </Show>
            <Show when=move || in_mode(Some(Mode::Embed))>
                <a target="_blank" rel="noopener" href=whole_page>"Open in NDRange Lab ↗"</a>
            </Show>
        </header>
    }
}

#[component]
fn AdapterName() -> impl IntoView {
    let connection = store().connection;
    let text = move || match connection.adapter() {
        None if connection.is_connecting() => "Looking for a GPU…".into(),
        None => "No GPU, so results are worked out".into(),
        Some(adapter) => match adapter.name {
            None => "Running on an unnamed adapter".into(),
            Some(name) if adapter.software => format!("Software adapter: {name}"),
            Some(name) => format!("Running on your GPU: {name}"),
        },
    };
    view! { <span class="adapter faint">{text}</span> }
}

#[component]
fn MoreMenu() -> impl IntoView {
    let store = store();
    let Store { current, current_course, run, edits, navigation, dialog, .. } = *store;
    let is_kept = RwSignal::new(false);
    let open = move |kind| move || dialog.set(Some(kind));
    spawn_local(async move { is_kept.set(JsFuture::from(kept_offline()).await.is_ok()) });
    let offline = move || {
        if is_kept.get() {
            "This page is ready for offline use. Browsers may clear what it keeps, so save your work as a file too."
        } else {
            "This page is not ready for offline use yet."
        }
    };
    view! {
        <Menu label="More" text="⋯" class="more">
            <Button class="narrow-only" on_press=open(Dialog::Open)>"Open"</Button>
            <Button class="narrow-only" on_press=open(Dialog::Share)>"Share"</Button>
            <Button on_press=open(Dialog::Kernels)>"Your kernels"</Button>
            <Button on_press=move || run.rerun()>"Run again"</Button>
            <Button on_press=move || start_presenting(current, current_course, edits, navigation)>"Present"</Button>
            <Show when=move || current.view.get() == View::Code && current.experiment.read().has_source()>
                <Button on_press=move || add_draft(store, Draft::Exercise)>"Make this an exercise"</Button>
                <Button on_press=move || add_draft(store, Draft::ExerciseWithBudget)>"Make it one with a budget"</Button>
            </Show>
            <Show when=move || matches!(current.view.get(), View::Explore | View::Code)>
                <Button on_press=move || add_draft(store, Draft::Step)>"Make this a lesson step"</Button>
            </Show>
            <Button on_press=toggle_theme>"Switch between light and dark"</Button>
            <Button on_press=open(Dialog::Help)>"Help and keys"</Button>
            <a target="_blank" rel="noopener" href=manual_address("")>"Manual ↗"</a>
            <p class="faint" role="status" aria-label="Offline use">{offline}</p>
        </Menu>
    }
}
