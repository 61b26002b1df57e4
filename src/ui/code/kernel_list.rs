//! The visitor's kernels: to open, rename, duplicate and delete.

use leptos::prelude::*;
use ndrange_experiment::{Experiment, View};
use ndrange_saved::SavedKernel;
use ndrange_text::{counted, quoted};

use crate::ui::browser::timing::time_text;
use crate::ui::state::{Dialog, Saving, Store, store};
use crate::ui::widgets::{Button, TextField};

#[component]
pub fn SavedStatus() -> impl IntoView {
    let Store { autosave, saved_kernels, .. } = *store();
    let text = move || {
        let id = autosave.version.get()?.id;
        if !saved_kernels.kernels.read().iter().any(|kernel| kernel.id == id) {
            return None;
        }
        Some(match saved_kernels.unsaved.read().get(&id) {
            None => "saved",
            Some(Saving::UnderWay) => "saving…",
            Some(Saving::Failed) => "not saved",
        })
    };
    view! {
        <span class="faint" role="note" aria-label="Saving">{text}</span>
        <Show when=move || text().is_some()><BackupLink /></Show>
    }
}

/// It leads to a backup, where the browser would not promise to keep the visitor's work.
#[component]
pub fn BackupLink() -> impl IntoView {
    let Store { safekeeping, dialog, .. } = *store();
    view! {
        <Show when=move || safekeeping.is_refused.get()>
            <Button class="link" on_press=move || dialog.set(Some(Dialog::Kernels))>"Back up"</Button>
        </Show>
    }
}

pub fn edited_text(kernel: &SavedKernel) -> String {
    if kernel.edited == 0 { "from an earlier visit".into() } else { time_text(kernel.edited) }
}

#[component]
pub fn KernelList() -> impl IntoView {
    let Store { navigation, saved_kernels, dialog, .. } = *store();
    let ids = move || {
        Vec::from_iter(
            saved_kernels
                .kernels
                .read()
                .iter()
                .filter(|kernel| kernel.exercise().is_none())
                .map(|kernel| kernel.id.clone()),
        )
    };
    let start_new = move || {
        dialog.set(None);
        navigation.open(Experiment::from_link("global=1024").in_view(View::Code));
    };
    let undo = move || {
        let text = format!("{} was deleted. ", quoted(&saved_kernels.deleted.read().last()?.title()));
        Some(view! { {text} <Button class="link" on_press=move || saved_kernels.undo_delete()>"Undo"</Button> })
    };
    let when_empty = move || {
        ids().is_empty().then_some(
            "You have none yet. A kernel is saved here as soon as you type into it, with its launch and its data.",
        )
    };
    view! {
        <div class="toolbar">
            <Button class="primary" on_press=start_new>"New kernel"</Button>
            <p role="status">{undo}</p>
        </div>
        <p class="faint">{when_empty}</p>
        <ul class="saved" aria-label="Saved kernels">
            <For each=ids key=Clone::clone children=|id| view! { <Entry id /> } />
        </ul>
    }
}

#[component]
fn Entry(id: String) -> impl IntoView {
    let Store { autosave, navigation, saved_kernels, dialog, .. } = *store();
    let id = StoredValue::new(id);
    let is_renaming = RwSignal::new(false);
    let kernel = move || saved_kernels.get(&id.read_value()).unwrap_or_default();
    let open = move || {
        dialog.set(None);
        navigation.open_saved(&kernel());
    };
    let about = move || {
        let kernel = kernel();
        let experiment = kernel.experiment();
        let lines = counted(kernel.source().lines().count() as u32, "line");
        let open =
            if autosave.version.get().is_some_and(|version| version.id == kernel.id) { " · open now" } else { "" };
        let size = experiment.extent_key();
        format!("{lines} · {} {} · {}{open}", size.name(), experiment.get(size), edited_text(&kernel))
    };
    let title = move || view! { <Button class="link strong" on_press=open>{move || kernel().title()}</Button> };
    let finish = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        is_renaming.set(false);
    };
    view! {
        <li>
            <form on:submit=finish>
                <Show when=move || is_renaming.get() fallback=title>
                    <TextField
                        label="Name"
                        takes_focus=true
                        value=move || kernel().title()
                        on_type=move |name: String| saved_kernels.rename(&id.read_value(), name)
                    />
                </Show>
                <span class="faint line">{about}</span>
            </form>
            <Button on_press=move || is_renaming.set(!is_renaming.get())>
                {move || if is_renaming.get() { "Done" } else { "Rename" }}
            </Button>
            <Button on_press=move || saved_kernels.duplicate(&id.read_value())>"Duplicate"</Button>
            <Button on_press=move || saved_kernels.delete(&id.get_value())>"Delete"</Button>
        </li>
    }
}
