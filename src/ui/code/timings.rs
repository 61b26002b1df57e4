//! The kernel's time on the visitor's GPU, beside its baseline's and a plain copy's.

use leptos::prelude::*;
use ndrange_cost::{Goal, Role, Sweep, Timing, baseline_of, enlarged, pinned};
use ndrange_experiment::Key;
use ndrange_launch::MAX_ITEMS;
use ndrange_protocol::Agreement;
use ndrange_text::{duration, joined, shape, significant};
use ndrange_trace::Provenance;

use super::sweep::SweepChart;
use crate::ui::state::{Store, store};
use crate::ui::widgets::{Button, Fold, Listing, Mark};

/// Enough for a fast GPU to take tens of microseconds.
const ITEMS_TO_TIME: u64 = 1 << 22;
/// Fewer are enough if an item makes more than `MANY_ACCESSES`.
const HEAVY_ITEMS_TO_TIME: u64 = 1 << 20;
const MANY_ACCESSES: u64 = 50;

#[component]
pub fn Timings(
    /// A lesson offers only the timing that it asks about.
    #[prop(optional)]
    only: Option<Goal>,
) -> impl IntoView {
    let Store { current, connection, edits, stopwatch, costs, .. } = *store();
    costs.watch();
    let result = Memo::new(move |_| stopwatch.result());
    let has_gpu = move || connection.trouble().is_none();
    let button = move |goal: Goal, class, text: &'static str| {
        let is_running = move || stopwatch.running.get().is_some_and(|(running, _)| running == goal);
        let on_press = move || if is_running() { stopwatch.cancel() } else { stopwatch.start(goal) };
        let button =
            move || view! { <Button class on_press>{move || if is_running() { "Cancel" } else { text }}</Button> };
        move || (has_gpu() && only.is_none_or(|only| only == goal)).then(button)
    };
    let invitation = move || invitation(has_gpu(), stopwatch.running.get().is_some(), stopwatch.is_outdated());
    let shown = move || match result.get() {
        Some((_, Err(problem))) => {
            view! { <p class="wrong">"Nothing was timed. " {current.located(&problem)}</p> }.into_any()
        }
        Some((goal, Ok(timing))) => view! { <Times goal timing /> }.into_any(),
        None => view! { <p class="faint">{invitation()}</p> }.into_any(),
    };
    let progress = move || {
        let (_, percent) = stopwatch.running.get()?;
        Some(view! { <progress aria-label="Progress" max="100" value=percent.to_string() /> })
    };
    let pin = move || edits.set(Key::Baseline, pinned(&current.experiment.get_untracked()));
    view! {
        <section class="timings" aria-label="Time">
            <div class="times" role="status" aria-label="Times">{shown}</div>
            <div class="toolbar">
                {button(Goal::Time, "primary", "Time it")}
                {only.is_none().then(|| view! { <Button on_press=pin>"Make this the baseline"</Button> })}
                {button(Goal::Sweep, if only.is_some() { "primary" } else { "" }, "Try every local size")}
                {progress}
            </div>
            <Show when=move || !current.text(Key::Baseline).is_empty()><Baseline may_be_dropped=only.is_none() /></Show>
        </section>
    }
}

fn invitation(has_gpu: bool, is_running: bool, is_outdated: bool) -> &'static str {
    if !has_gpu {
        "Timing needs a GPU. The counts work without one."
    } else if is_running {
        "Timing…"
    } else if is_outdated {
        "The kernel or its launch has changed since it was timed."
    } else {
        "Time it on your GPU. To see what a change does, make this the baseline, and then edit."
    }
}

#[component]
fn Baseline(may_be_dropped: bool) -> impl IntoView {
    let Store { current, edits, costs, .. } = *store();
    let agreement = move || {
        let (class, text) = match costs.agreement.current()? {
            Ok(Agreement::Same) => ("local", "The output is the same as the baseline's.".into()),
            Ok(Agreement::WithinRounding) => ("local", "The output is the baseline's, but for rounding.".into()),
            Ok(Agreement::Differs { element, value, baseline }) => {
                ("wrong", format!("The outputs differ: {element} is {value}, and in the baseline {baseline}."))
            }
            Ok(Agreement::Unlike) => (
                "wrong",
                "The outputs cannot be compared, as the baseline's buffers have other types or lengths.".into(),
            ),
            Err(cause) => ("wrong", format!("The baseline did not run. {cause}")),
        };
        Some(view! { <b class=class>{text}</b> })
    };
    let baseline = Memo::new(move |_| baseline_of(&current.experiment.read())?.ok());
    let listing = move || {
        let Some(baseline) = baseline.get() else { return String::new() };
        let size = baseline.extent_key();
        let local = baseline.get(Key::Local);
        format!("// {} {}, local {local}\n{}", size.name(), baseline.get(size), baseline.get(Key::Source))
    };
    let drop_baseline = move || edits.set(Key::Baseline, "");
    view! {
        <div class="baseline">
            <span role="status" aria-label="Outputs">{agreement}</span>
            <Fold label="The baseline">
                <Listing label="The baseline's source" text=listing />
                {may_be_dropped.then(|| view! {
                    <Button class="link" on_press=drop_baseline>"Drop the baseline"</Button>
                })}
            </Fold>
        </div>
    }
}

#[component]
fn Times(goal: Goal, timing: Timing) -> impl IntoView {
    let is_software = timing.times.as_ref().is_some_and(|times| times.software);
    let caution = timing.times.as_ref().and_then(|times| times.speed.caution());
    let emulation = timing.emulation();
    let stored = timing.source.as_ref().map(|source| format!("A stored run, not your GPU: {source}"));
    let size = format!("At a global size of {}.", shape(&timing.size));
    let method = timing.method();
    let figure = match Sweep::of(&timing) {
        Some(sweep) if goal == Goal::Sweep => {
            view! { <SweepChart sweep null_local=timing.null_local dim=timing.size.len() /> }.into_any()
        }
        _ => view! { <Bars timing /> }.into_any(),
    };
    view! {
        <p class="stored">{stored}</p>
        {figure}
        {emulation.map(|sentence| view! { <p class="faint">{sentence}</p> })}
        <p class="wrong">
            {is_software.then_some("This is a software adapter, so these times describe a CPU, not a GPU.").or(caution)}
        </p>
        <div class="folds faint">
            {size} <Mark provenance=Provenance::Recorded />
            <Fold label="How it was timed"><p>{method.clone()}</p></Fold>
        </div>
    }
}

#[component]
fn Bars(timing: Timing) -> impl IntoView {
    let roles = [Role::Baseline, Role::Kernel, Role::Copy];
    let spreads = roles.iter().filter_map(|role| timing.spread_of(*role));
    let longest = spreads.fold(f64::MIN_POSITIVE, |most, spread| most.max(spread.median));
    let bar = |role: Role| {
        let spread = timing.spread_of(role)?;
        let (name, class) = match role {
            Role::Baseline => ("the baseline", ""),
            Role::Kernel => ("this kernel", "good"),
            _ => ("a plain copy", "faded"),
        };
        let mut rate = String::new();
        for (value, unit) in [(timing.gigabytes_a_second(role), "GB/s"), (timing.gigaflops(role), "GFLOP/s")] {
            rate.extend(value.map(|value| format!(", {} {unit}", significant(value))));
        }
        Some(view! {
            <div class=format!("bar-row {class}")>
                <span>{name}</span>
                <span class="bar-length">
                    <i style=format!("width: {:.1}%", 100.0 * spread.median / longest) />
                    <span>
                        <b>{duration(spread.median)}</b>
                        <span class="faint">{format!(" ± {}{rate}", duration(spread.width() / 2.0))}</span>
                    </span>
                </span>
            </div>
        })
    };
    let parts = Vec::from_iter(
        timing
            .parts_of(Role::Kernel)
            .filter_map(|(entry, spread)| Some(format!("{} takes {}", entry.kernel, duration(spread?.median)))),
    );
    let (stress, rest) = timing.headline();
    view! {
        <p class="finding-line">
            <b>{stress}</b> " "
            {rest}
            ". "
            {timing.is_too_small().then(|| view! { <LargerLaunch size=timing.size.clone() /> })}
        </p>
        {roles.map(bar).collect_view()}
        <p class="faint">{(parts.len() > 1).then(|| format!("Of that, {}.", joined(&parts, ", ")))}</p>
    }
}

/// The least power of two by which each side must grow to give so many items, or else the most that a launch allows.
fn factor_to_reach(size: &[u64], wanted_items: u64) -> Option<u64> {
    let mut allowed = None;
    for factor in (1..=24).map(|power| 1 << power) {
        let items = size.iter().fold(1_u64, |items, side| items.saturating_mul(side * factor));
        if items > MAX_ITEMS.into() {
            break;
        }
        allowed = Some(factor);
        if items >= wanted_items {
            break;
        }
    }
    allowed
}

#[component]
fn LargerLaunch(size: Vec<u64>) -> impl IntoView {
    let Store { current, run, autosave, edits, stopwatch, costs, .. } = *store();
    // The sizes of several launches, or of a picture, cannot simply be doubled.
    let has_file = || run.output.get().is_some_and(|output| output.report.data_shape.is_some());
    if untrack(|| current.experiment.read().is_sequence() || has_file()) {
        return None;
    }
    let is_heavy = untrack(|| costs.kernel.latest()).is_some_and(|profile| profile.most_item_accesses > MANY_ACCESSES);
    let factor = factor_to_reach(&size, if is_heavy { HEAVY_ITEMS_TO_TIME } else { ITEMS_TO_TIME })?;
    let has_typed = untrack(|| current.experiment.read().typed_arguments()).iter().any(Option::is_some);
    let text = format!(
        "Time it at {}{}",
        shape(&Vec::from_iter(size.iter().map(|side| side * factor))),
        if has_typed { ", with guessed arguments" } else { "" }
    );
    let on_press = move || {
        // The visitor's own data stays saved with the small launch.
        if has_typed {
            autosave.detach();
        }
        edits.change(true, |experiment| *experiment = enlarged(experiment, factor));
        stopwatch.start(Goal::Time);
    };
    Some(view! { <Button class="link" on_press>{text}</Button> })
}
