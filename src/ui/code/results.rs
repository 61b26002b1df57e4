//! The views of a run, with what cannot wait above them and how the run was checked below.

use leptos::prelude::*;
use ndrange_experiment::Key;
use ndrange_text::{counted, grouped};

use super::bugs::{Bugs, bug_count};
use super::counts::Counts;
use super::notes::{FindingsSoFar, LeadingNotes, SlowLoop};
use super::output::Output;
use super::remarks::title_of;
use super::stepper::Stepper;
use super::timings::Timings;
use super::wgsl::Wgsl;
use crate::ui::explore::{ColourSelect, Grid, Headline, Problems, Selection};
use crate::ui::state::{Outcome, Shared, Store, store};
use crate::ui::widgets::{Button, Mark, Tabs};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tab {
    #[default]
    Output,
    Bugs,
    Cost,
    Step,
    WorkItems,
    Wgsl,
}

const TABS: [Tab; 6] = [Tab::Output, Tab::Bugs, Tab::Cost, Tab::Step, Tab::WorkItems, Tab::Wgsl];

#[component]
pub fn Results(
    #[prop(optional)] tab: RwSignal<Tab>,
    /// An exercise shows its own comparison in place of the output, and has its own word on a run without findings.
    #[prop(optional, into)]
    comparison: Option<ViewFn>,
    /// The buffer to show first, if it is not the one that the kernel mainly makes.
    #[prop(optional)]
    buffer: &'static str,
) -> impl IntoView {
    let Store { current, run, .. } = *store();
    let is_exercise = comparison.is_some();
    Effect::new(move || {
        current.openings.track();
        if untrack(|| current.text(Key::Profile) == "true" || !current.text(Key::Baseline).is_empty()) {
            tab.set(Tab::Cost);
        }
    });
    let shown = move || run.output.get().filter(|_| !run.looks_stale());
    let badge = Signal::derive(move || shown().and_then(|output| bug_count(&output)));
    let open = move |own: Tab| Callback::new(move |()| tab.set(own));
    let panel = move || match (tab.get(), &comparison) {
        (Tab::Output, Some(comparison)) => comparison.run(),
        (Tab::Output, None) => {
            view! { <Output first=buffer on_step=open(Tab::Step) on_groups=open(Tab::WorkItems) /> }.into_any()
        }
        (Tab::Bugs, _) => view! { <Bugs /> }.into_any(),
        (Tab::Step, _) => view! { <Simulated><Stepper /></Simulated> }.into_any(),
        (Tab::Cost, _) => {
            view! { <div class="cost">{(!is_exercise).then(|| view! { <Timings /> })} <Counts /></div> }.into_any()
        }
        (Tab::WorkItems, _) => {
            view! { <Headline /> <ColourSelect /> <Grid leaves_out_problems=true /> <Selection /> }.into_any()
        }
        (Tab::Wgsl, _) => view! { <Wgsl /> }.into_any(),
    };
    let alarm = move || {
        let output = shown().filter(|_| tab.get() != Tab::Bugs)?;
        let findings = &output.report.run.findings;
        let count = bug_count(&output)?;
        let first = findings.first()?;
        let noun = if findings.len() == 1 { "bug" } else { "bugs" };
        let more = if findings.len() > 1 { ", and more" } else { "" };
        let text = format!("{}, on line {}{more}. ", title_of(first), current.line_name(first.line));
        Some(view! {
            <b>{format!("The checks found {count} {noun}. ")}</b> {text}
            <Button class="link" on_press=open(Tab::Bugs)>"Explain it"</Button>
        })
    };
    view! {
        <div class="results" class:stale=move || run.looks_stale()>
            <div class="tab-row">
                <Tabs
                    label="View of the run"
                    class="tabs"
                    names=["Output", "Bugs", "Cost", "Step", "Work-items", "WGSL"]
                    chosen=move || tab.get() as usize
                    on_choose=move |place: usize| tab.set(TABS[place])
                    badge=(Tab::Bugs as usize, badge)
                />
            </div>
            <Problems covers_result=move || run.output.read().is_some() />
            <FindingsSoFar />
            <SlowLoop />
            {(!is_exercise).then(|| view! { <LeadingNotes /> })}
            <p class="alarm" role="status" aria-label="Bugs found">{alarm}</p>
            <div class="panel" role="tabpanel" aria-label="View of the run">{panel}</div>
            <div class="verdict" role="status" aria-label="How it ran">
                <Show when=move || run.progress.get().is_some()>
                    <Button on_press=move || run.cancel()>"Cancel"</Button>
                    {move || run.progress.get().filter(|&done| done > 0).map_or(" Running…".into(), |done| format!(" {} done", counted(done, "item")))}
                </Show>
                {move || shown().map(|output| view! { <HowItRan output is_exercise /> })}
            </div>
        </div>
    }
}

#[component]
fn HowItRan(output: Shared<Outcome>, is_exercise: bool) -> impl IntoView {
    let Store { current, connection, edits, .. } = *store();
    let report = &output.report;
    let place = match &report.not_on_gpu {
        Some(reason) => format!(" It ran on the simulator. {} ", current.located(reason)),
        None if untrack(|| connection.adapter()).is_some_and(|adapter| adapter.software) => {
            " It ran on the software adapter. ".into()
        }
        None => " It ran on the GPU. ".into(),
    };
    let findings = report.run.findings.len() as u32;
    let partly = report.sequence.as_ref().filter(|own| (1..own.rounds).contains(&own.checked_rounds));
    let checks = match report.unchecked {
        Some(_) if partly.is_some() => {
            let rounds = partly.map_or(0, |own| own.checked_rounds);
            format!(
                "Only the first {} checked for races and unset values. ",
                if rounds > 1 { format!("{} rounds were", grouped(rounds)) } else { "round was".into() }
            )
        }
        Some(why) => format!("Not checked for races or unset values: {}. ", why.reason()),
        None if report.run.has_more_findings => {
            format!("Checked on the simulator: more than {} findings. ", grouped(findings))
        }
        None if findings > 0 => format!("Checked on the simulator: {}. ", counted(findings, "finding")),
        // A kernel that does nothing has no bugs either.
        None if is_exercise || report.notes.iter().any(|note| note.comes_first()) => String::new(),
        None if report.sequence.is_some() => "Checked on the simulator: no bugs found in these launches. ".into(),
        None => "Checked on the simulator: no bugs found in this launch. ".into(),
    };
    let may_check = report.unchecked.is_some() && untrack(|| current.text(Key::Check)) != "always";
    let cause = match findings {
        0 => "Rounding or the order of atomics can do that, and so can a fault in a driver.",
        _ => "A bug can do that.",
    };
    view! {
        <Mark truth=output.truth() /> {place} {checks}
        {may_check.then(|| view! { <Button class="link" on_press=move || edits.set(Key::Check, "always")>"Check it"</Button> })}
        {report.disagreement.as_ref().map(|element| format!("The simulator gets another value for {element}. {cause}"))}
    }
}

/// Shows its children once the simulator has looked into the run, and until then says why it has not.
#[component]
fn Simulated(children: Children) -> impl IntoView {
    let Store { run, inspector, .. } = *store();
    let is_too_large = move || run.fresh_output().is_some_and(|output| !output.is_small()) && !inspector.insists.get();
    let wait = move || match run.output.get() {
        _ if inspector.is_busy.get() => "Simulating…",
        Some(_) if is_too_large() => "This view needs a simulation, which a large launch gets only if you ask. ",
        Some(_) => "",
        None => "This view fills in once the kernel has run.",
    };
    view! {
        <Show when=move || inspector.found().is_none()>
            <p class="faint">
                {wait}
                <Show when=is_too_large>
                    <Button on_press=move || inspector.insists.set(true)>"Simulate this launch"</Button>
                </Show>
            </p>
        </Show>
        {children()}
    }
}
