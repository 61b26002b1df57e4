//! The editor on one side, and the result on the other.

use leptos::prelude::*;
use ndrange_experiment::{Key, Language};

use super::arguments::Arguments;
use super::definitions::Definitions;
use super::editor::Editor;
use super::gallery::Gallery;
use super::headers::HeaderTabs;
use super::kernel_list::SavedStatus;
use super::results::Results;
use super::sequence::{AddLaunch, RoundsSetting, SequenceBar};
use crate::ui::explore::{DeviceSelect, DimChoice, UnevenChoice};
use crate::ui::hardware::EngineSelect;
use crate::ui::state::{Dialog, Store, store};
use crate::ui::widgets::{Button, Fold, LaunchSizes, Select, SettingField, SizeField, index_in};

#[component]
pub fn Code() -> impl IntoView {
    let Store { current, run, autosave, saved_kernels, dialog, .. } = *store();
    let title = move || {
        if let Some(version) = autosave.version.get()
            && let Some(saved) = saved_kernels.kernels.read().iter().find(|kernel| kernel.id == version.id)
        {
            return saved.title();
        }
        match run.outcome.get().and_then(|outcome| outcome.report.kernel.clone()) {
            Some(name) if current.experiment.read().has_source() => name,
            _ => "New kernel".into(),
        }
    };
    let is_unusual = move || {
        !current.has_shader()
            && [Key::Offset, Key::Options, Key::Language].iter().any(|&key| !current.text(key).is_empty())
    };
    let invitation = || {
        view! {
            <section class="card start" aria-label="Result">
                <h2>"Type or paste a kernel, or start from one of these"</h2>
                <Gallery />
            </section>
        }
    };
    view! {
        <div class="workbench">
            <section class="card source" aria-label="Kernel">
                <div class="toolbar">
                    <Button class="title drops" on_press=move || dialog.set(Some(Dialog::Kernels))>
                        <span class="unseen">"Your kernels: "</span>
                        {title}
                    </Button>
                    <SavedStatus />
                    <KernelSelect />
                    <Button class="last" on_press=move || dialog.set(Some(Dialog::Gallery))>"Gallery"</Button>
                </div>
                <HeaderTabs />
                <Editor />
            </section>
            <Show when=move || current.experiment.read().has_source() fallback=invitation>
                <section class="card" aria-label="Result"><Results /></section>
            </Show>
            <section class="card inputs" aria-label="Launch">
                <Show when=move || current.experiment.read().is_sequence()><SequenceBar /></Show>
                <div class="sizes">
                    <LaunchSizes />
                    <RoundsSetting />
                    <Fold label="More" in_use=is_unusual>
                        <LanguageSelect />
                        <Show when=move || current.language() == Language::OpenCl >
                            <DimChoice />
                            <SizeField setting=Key::Offset />
                            <UnevenChoice />
                        </Show>
                        <Show when=move || current.language() == Language::Cuda><CudaSettings /></Show>
                        <SettingField setting=Key::Options label="Build options" placeholder="-D N=4" />
                        <EngineSelect />
                        <DeviceSelect />
                    </Fold>
                    <Show when=move || !current.experiment.read().is_sequence()><AddLaunch /></Show>
                </div>
                <Definitions />
                <Arguments />
            </section>
        </div>
    }
}

#[component]
fn LanguageSelect() -> impl IntoView {
    let Store { current, edits, .. } = *store();
    let options = move || {
        let detected = format!("As it looks: {}", Language::of_source(&current.source()).name());
        Vec::from_iter([detected].into_iter().chain(Language::ALL.map(|language| language.name().into())))
    };
    // The first option leaves the language to be detected, and the languages follow it.
    let chosen = move || match current.experiment.read().chosen_language() {
        Some(language) => 1 + index_in(&Language::ALL, &language),
        None => 0,
    };
    let on_choose = move |index: usize| {
        edits.set(Key::Language, if index == 0 { "" } else { Language::ALL[index - 1].key() });
    };
    view! {
        <label class="setting"><span>"Language"</span> <Select label="Language" options chosen on_choose /></label>
    }
}

#[component]
fn CudaSettings() -> impl IntoView {
    view! {
        <SettingField setting=Key::Kernel label="Kernel, with template arguments" placeholder="sum<float, 256>" />
        <SettingField setting=Key::SharedBytes label="Bytes of extern __shared__" placeholder="guessed" />
    }
}

/// It is there only if the source has several kernels.
#[component]
fn KernelSelect() -> impl IntoView {
    let Store { run, edits, .. } = *store();
    let names = move || run.outcome.get().map(|outcome| outcome.report.kernels.clone()).unwrap_or_default();
    let chosen = move || {
        index_in(&names(), &run.outcome.get().and_then(|outcome| outcome.report.kernel.clone()).unwrap_or_default())
    };
    view! {
        <Show when=move || { names().len() > 1 }>
            <Select
                label="Kernel to run"
                options=names
                chosen
                on_choose=move |index: usize| edits.set(Key::Kernel, &names()[index])
            />
        </Show>
    }
}
