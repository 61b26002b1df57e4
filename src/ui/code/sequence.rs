//! The list of launches, with how often it is repeated and which buffers are swapped.

use leptos::prelude::*;
use ndrange_experiment::{Key, MAX_LAUNCHES};

use crate::ui::state::{CurrentRun, Edits, ShownLaunch, Store, store};
use crate::ui::widgets::{Button, Select, TextField, index_in};

/// Adds a launch of each kernel that `kernels` picks, given the names of all and the shown one's index.
/// The page knows the shown one's parameters only once it has compiled.
fn add_launches(run: &CurrentRun, edits: &Edits, kernels: impl Fn(&[String], usize) -> Vec<String>) {
    let Some(report) = run.outcome.get_untracked().map(|outcome| outcome.report.clone()) else { return };
    let Some(shown) = &report.kernel else { return };
    edits.change(true, |experiment| {
        let mut last = shown.clone();
        for kernel in kernels(&report.kernels, index_in(&report.kernels, shown)) {
            experiment.add_launch(&last, &report.parameters, &kernel);
            last = kernel;
        }
    });
}

/// The kernels of a file are offered in their order.
#[component]
pub fn AddLaunch() -> impl IntoView {
    let Store { current, run, edits, .. } = *store();
    let report = move || run.outcome_of_source().map(|outcome| outcome.report.clone());
    let is_offered = move || {
        report().is_some_and(|report| report.kernel.is_some())
            && current.experiment.read().entries().len() < MAX_LAUNCHES
    };
    let add_next =
        move || add_launches(run, edits, |names, shown| vec![names[(shown + 1).min(names.len() - 1)].clone()]);
    let offers_all = move || {
        !current.experiment.read().is_sequence()
            && report()
                .is_some_and(|report| report.kernels.len() > 2 && report.kernel.as_ref() == report.kernels.first())
    };
    view! {
        <Show when=is_offered><Button class="link" on_press=add_next>"Add a launch"</Button></Show>
        <Show when=offers_all>
            <Button class="link" on_press=move || add_launches(run, edits, |names, _| names[1..].into())>
                "Run all in order"
            </Button>
        </Show>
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
    let tab = move |(index, kernel): (usize, String)| {
        let is_shown = Signal::derive(move || current.experiment.read().shown_among(kernels.read().len()) == index);
        view! {
            <Button class="code" pressed=is_shown on_press=move || edits.set(Key::Launch, index.to_string())>
                <span class="unseen">"Launch "</span> <b>{index + 1}</b> " " {kernel}
            </Button>
        }
    };
    view! {
        <Show when=move || { kernels.read().len() > 1 }>
            <span class="choice-row" role="group" aria-label="Launches">
                {move || kernels.get().into_iter().enumerate().map(tab).collect_view()}
            </span>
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
        // For each parameter, the shared buffer that it takes.
        let named = sequence.map(|sequence| {
            Vec::from_iter(sequence.named.iter().map(|&buffer| Some(sequence.buffers[buffer?].name.clone())))
        });
        edits.change(true, |experiment| experiment.remove_launch(&named.unwrap_or_default()));
    };
    view! {
        <div class="toolbar sequence" role="group" aria-label="Sequence">
            <LaunchTabs />
            <AddLaunch />
            <Show when=move || { shown.get().index > 0 }>
                <Button class="link" on_press=move_earlier>"Move earlier"</Button>
            </Show>
            <Button class="link" on_press=remove>
                {move || if shown.get().count > 1 { "Remove" } else { "Run it once" }}
            </Button>
        </div>
    }
}

/// It stands outside the sequence's bar, since its first digit makes a sequence of one launch.
#[component]
pub fn RoundsSetting() -> impl IntoView {
    let Store { current, run, edits, .. } = *store();
    let type_repeat = move |text: String| {
        let outcome = run.outcome.get_untracked();
        edits.change(false, |experiment| {
            experiment.prepare_sequence(outcome.as_ref().map_or(&[], |outcome| &outcome.report.parameters));
            experiment.set(Key::StopAfter, "");
        });
        edits.type_into(Key::Repeat, text);
    };
    view! {
        <Show when=move || current.experiment.read().has_source()>
            <label class="setting round-count">
                <span>"Rounds"</span>
                <TextField
                    class="short"
                    label="Rounds"
                    placeholder="1"
                    value=move || current.text(Key::Repeat)
                    on_type=type_repeat
                />
            </label>
            <Swaps />
        </Show>
    }
}

#[component]
fn Swaps() -> impl IntoView {
    let Store { current, run, edits, .. } = *store();
    let swaps = Memo::new(move |_| current.experiment.read().swaps());
    // Through a refusal the last names stay, so that the choice can be put right.
    let names = Memo::new(move |last: Option<&Vec<String>>| {
        run.output.get().map(|output| output.result_names()).or(last.cloned()).unwrap_or_default()
    });
    let edit = move |edit: &dyn Fn(&mut Vec<[String; 2]>)| {
        let mut pairs = swaps.get_untracked();
        edit(&mut pairs);
        edits.change(true, |experiment| experiment.set_swaps(&pairs));
    };
    let side = move |pair: usize, side: usize| {
        let chosen = move || index_in(&names.read(), swaps.read().get(pair).map_or(&String::new(), |swap| &swap[side]));
        let on_choose = move |index: usize| edit(&|pairs| pairs[pair][side] = names.read_untracked()[index].clone());
        let label = format!("{} buffer of swap {}", ["First", "Second"][side], pair + 1);
        view! { <Select class="code" label options=names chosen on_choose /> }
    };
    let pair = move |pair: usize| {
        let remove = move || {
            edit(&|pairs| {
                pairs.remove(pair);
            });
        };
        view! {
            <span class="setting">
                <span>"Then swap"</span> {side(pair, 0)} "↔" {side(pair, 1)}
                <Button class="link" label=format!("Drop swap {}", pair + 1) on_press=remove>"×"</Button>
            </span>
        }
    };
    let unswapped =
        move || Vec::from_iter(names.get().into_iter().filter(|name| !swaps.read().concat().contains(name)));
    let add = move || {
        if let [one, other, ..] = &untrack(unswapped)[..] {
            edit(&|pairs| pairs.push([one.clone(), other.clone()]));
        }
    };
    view! {
        <For each=move || 0..swaps.read().len() key=|pair| *pair children=pair />
        <Show when=move || { unswapped().len() > 1 && !current.text(Key::Repeat).is_empty() }>
            <Button class="link" on_press=add>"Swap two buffers"</Button>
        </Show>
    }
}
