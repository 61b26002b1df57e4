//! The list of launches, with how often it is repeated and which buffers are swapped.

use leptos::prelude::*;
use ndrange_experiment::{Key, MAX_LAUNCHES};

use crate::ui::state::{CurrentRun, Edits, ShownLaunch, Store, store};
use crate::ui::widgets::{Button, Select, TextField, place_in};

/// Adds a launch of each kernel. The page knows the shown one's parameters only once it has compiled.
fn add_launches(run: &CurrentRun, edits: &Edits, kernels: impl Fn(&[String], usize) -> Vec<String>) {
    let Some(report) = run.outcome.get_untracked().map(|outcome| outcome.report.clone()) else { return };
    let Some(shown) = &report.kernel else { return };
    edits.change(true, |experiment| {
        let mut last = shown.clone();
        for kernel in kernels(&report.kernels, place_in(&report.kernels, shown)) {
            experiment.add_launch(&last, &report.parameters, &kernel);
            last = kernel;
        }
    });
}

/// The kernels of a file are offered in their order.
#[component]
pub fn AddLaunch() -> impl IntoView {
    let Store { current, run, edits, .. } = *store();
    let report = move || {
        run.outcome.get().map(|outcome| outcome.report.clone()).filter(|_| current.experiment.read().has_source())
    };
    let is_offered = move || {
        report().is_some_and(|report| report.kernel.is_some())
            && current.experiment.read().entries().len() < MAX_LAUNCHES
    };
    let add_next = move || add_launches(run, edits, |all, shown| vec![all[(shown + 1).min(all.len() - 1)].clone()]);
    let offers_all = move || {
        !current.experiment.read().is_sequence()
            && report().is_some_and(|own| own.kernels.len() > 2 && own.kernel.as_ref() == own.kernels.first())
    };
    view! {
        <Show when=is_offered><Button class="link" on_press=add_next>"Add a launch"</Button></Show>
        <Show when=offers_all><Button class="link" on_press=move || add_launches(run, edits, |all, _| all[1..].into())>"Run all in order"</Button></Show>
    }
}

/// It is there only if there are several.
#[component]
pub fn LaunchTabs() -> impl IntoView {
    let Store { current, edits, .. } = *store();
    let kernels = Memo::new(move |_| {
        Vec::from_iter(
            current
                .experiment
                .read()
                .entries()
                .iter()
                .map(|entry| entry.get(&Key::Kernel).cloned().unwrap_or_default()),
        )
    });
    let tab = move |(place, kernel): (usize, String)| {
        let is_shown = Signal::derive(move || current.experiment.read().shown_among(kernels.read().len()) == place);
        view! {
            <Button class="code" pressed=is_shown on_press=move || edits.set(Key::Launch, place.to_string())>
                <span class="unseen">"Launch "</span> <b>{place + 1}</b> " " {kernel}
            </Button>
        }
    };
    view! {
        <Show when=move || { kernels.read().len() > 1 }>
            <span class="choice-row" role="group" aria-label="Launches">{move || kernels.get().into_iter().enumerate().map(tab).collect_view()}</span>
        </Show>
    }
}

#[component]
pub fn SequenceBar() -> impl IntoView {
    let Store { current, run, edits, .. } = *store();
    let shown = Memo::new(move |_| current.experiment.with(ShownLaunch::of));
    let move_earlier = move || {
        edits.change(true, |experiment| {
            let mut entries = experiment.entries();
            let index = shown.get_untracked().index;
            entries.swap(index - 1, index);
            experiment.set_entries(&entries, index - 1);
        });
    };
    let remove = move || {
        let report = run.outcome.get_untracked().map(|outcome| outcome.report.clone());
        let sequence = report.as_ref().and_then(|report| report.sequence.as_ref());
        let named =
            sequence.map(|own| Vec::from_iter(own.named.iter().map(|name| Some(own.buffers[(*name)?].name.clone()))));
        edits.change(true, |experiment| experiment.remove_launch(&named.unwrap_or_default()));
    };
    let type_repeat = move |text: String| {
        edits.change(false, |experiment| experiment.set(Key::StopAfter, ""));
        edits.type_into(Key::Repeat, text);
    };
    view! {
        <div class="toolbar sequence" role="group" aria-label="Sequence">
            <LaunchTabs />
            <AddLaunch />
            <Show when=move || { shown.get().index > 0 }><Button class="link" on_press=move_earlier>"Move earlier"</Button></Show>
            <Button class="link" on_press=remove>{move || if shown.get().count > 1 { "Remove" } else { "Run it once" }}</Button>
            <label class="setting">
                <span>"Rounds"</span>
                <TextField class="short" label="Rounds" placeholder="1" value=move || current.text(Key::Repeat) on_type=type_repeat />
            </label>
            <Swaps />
        </div>
    }
}

#[component]
fn Swaps() -> impl IntoView {
    let Store { current, run, edits, .. } = *store();
    let swaps = Memo::new(move |_| current.experiment.read().swaps());
    // Through a refusal the last names stay, so that the choice can be put right.
    let names = Memo::new(move |last: Option<&Vec<String>>| {
        let known =
            run.output.get().map(|output| Vec::from_iter(output.results().iter().map(|buffer| buffer.name.clone())));
        known.or(last.cloned()).unwrap_or_default()
    });
    let edit = move |edit: &dyn Fn(&mut Vec<[String; 2]>)| {
        let mut all = swaps.get_untracked();
        edit(&mut all);
        edits.change(true, |experiment| experiment.set_swaps(&all));
    };
    let side = move |pair: usize, side: usize| {
        let chosen = move || place_in(&names.read(), swaps.read().get(pair).map_or(&String::new(), |own| &own[side]));
        let on_choose = move |place: usize| edit(&|all| all[pair][side] = names.read_untracked()[place].clone());
        view! { <Select class="code" label=format!("{} buffer of swap {}", ["First", "Second"][side], pair + 1) options=names chosen on_choose /> }
    };
    let pair = move |pair: usize| {
        view! {
            <span class="setting">
                <span>"Then swap"</span> {side(pair, 0)} "↔" {side(pair, 1)}
                <Button class="link" label=format!("Drop swap {}", pair + 1) on_press=move || edit(&|all| drop(all.remove(pair)))>"×"</Button>
            </span>
        }
    };
    let unswapped =
        move || Vec::from_iter(names.get().into_iter().filter(|name| !swaps.read().concat().contains(name)));
    let add = move || {
        if let [one, other, ..] = &untrack(unswapped)[..] {
            edit(&|all| all.push([one.clone(), other.clone()]));
        }
    };
    view! {
        <For each=move || 0..swaps.read().len() key=|pair| *pair children=pair />
        <Show when=move || { unswapped().len() > 1 && !current.text(Key::Repeat).is_empty() }><Button class="link" on_press=add>"Swap two buffers"</Button></Show>
    }
}
