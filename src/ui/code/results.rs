//! The views of a run, with what cannot wait above them and how the run was checked below.

use leptos::prelude::*;
use ndrange_experiment::Key;
use ndrange_protocol::{Diagnosis, Report, Standing, Unchecked};
use ndrange_text::{counted, grouped};

use super::bugs::{Bugs, bug_count};
use super::counts::Counts;
use super::notes::{FindingsSoFar, LeadingNotes, SlowLoop};
use super::output::Output;
use super::stepper::Stepper;
use super::timings::Timings;
use super::wgsl::Wgsl;
use crate::ui::explore::{ColourSelect, Grid, Headline, Problems, Selection};
use crate::ui::state::{Outcome, Shared, Store, store};
use crate::ui::widgets::{Button, Mark, Tabs, index_in};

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
const TAB_NAMES: [&str; 6] = ["Output", "Bugs", "Cost", "Step", "Work-items", "WGSL"];

#[component]
pub fn Results(
    #[prop(optional)] tab: RwSignal<Tab>,
    /// An exercise shows its own comparison in place of the output, and has its own word on a run without findings.
    #[prop(optional, into)]
    comparison: Option<ViewFn>,
    /// The buffer to show first, if it is not the one that the kernel mainly makes.
    #[prop(optional)]
    buffer: &'static str,
    /// So many of the tabs are offered until the visitor asks for more.
    #[prop(default = TABS.len())]
    first_tabs: usize,
) -> impl IntoView {
    let Store { current, run, diagnoses, .. } = *store();
    let is_exercise = comparison.is_some();
    Effect::new(move || {
        current.openings.track();
        if untrack(|| current.text(Key::Profile) == "true" || !current.text(Key::Baseline).is_empty()) {
            tab.set(Tab::Cost);
        }
    });
    let shown = move || run.shown_output();
    let badge = Signal::derive(move || bug_count(&diagnoses.shown()?));
    let open = move |wanted: Tab| Callback::new(move |()| tab.set(wanted));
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
    let diagnosed = move || diagnoses.shown().filter(|_| tab.get() != Tab::Bugs);
    let explain = move || view! { <Button class="link" on_press=open(Tab::Bugs)>"Explain it"</Button> };
    let alarm = move || {
        let diagnosed = diagnosed()?;
        let count = bug_count(&diagnosed)?;
        let first = diagnosed.diagnosis.concerns[0].findings.first()?;
        let (noun, more) = if count == "1" { ("bug", "") } else { ("bugs", ", and more") };
        let text = match first.index {
            Some(_) => {
                let title = first.finding.fault.category().title();
                format!("{title}, on line {}{more}.", current.line_name(first.finding.line))
            }
            None => diagnosed.diagnosis.headline.clone(),
        };
        Some(view! { <b>{format!("The checks found {count} {noun}. ")}</b> {text} " " {explain()} })
    };
    let doubt = move || {
        let diagnosis = diagnosed()?.diagnosis;
        let first = diagnosis.concerns.first().filter(|first| first.standing != Standing::Bug)?;
        Some(view! { {first.summary.clone()} " " {explain()} })
    };
    let progress = move || match run.progress.get() {
        Some(done) if done > 0 => format!(" {} done", counted(done, "item")),
        _ => " Running…".into(),
    };
    let wants_all_tabs = RwSignal::new(false);
    let has_all_tabs = Memo::new(move |had: Option<&bool>| {
        had == Some(&true)
            || wants_all_tabs.get()
            || first_tabs == TABS.len()
            || index_in(&TABS, &tab.get()) >= first_tabs
    });
    let tabs = move || {
        let count = if has_all_tabs.get() { TABS.len() } else { first_tabs };
        view! {
            <Tabs
                label="View of the run"
                class="tabs"
                names=&TAB_NAMES[..count]
                chosen=move || index_in(&TABS, &tab.get())
                on_choose=move |index: usize| tab.set(TABS[index])
                badge=(index_in(&TABS, &Tab::Bugs), badge)
            />
            {(count < TABS.len())
                .then(|| view! { <Button class="link" on_press=move || wants_all_tabs.set(true)>"More views"</Button> })}
        }
    };
    view! {
        <div class="results" class:stale=move || run.looks_stale()>
            <div class="tab-row">{tabs}</div>
            <Problems covers_result=move || run.output.read().is_some() />
            <FindingsSoFar />
            <SlowLoop />
            {(!is_exercise).then(|| view! { <LeadingNotes /> })}
            <p class="alarm" role="status" aria-label="Bugs found">{alarm}</p>
            <p class="banner" role="status" aria-label="Condition or question">{doubt}</p>
            <div class="panel" role="tabpanel" aria-label="View of the run">{panel}</div>
            <div class="verdict" role="status" aria-label="How it ran">
                <Show when=move || run.progress.get().is_some()>
                    <Button on_press=move || run.cancel()>"Cancel"</Button>
                    {progress}
                </Show>
                {move || shown().map(|output| view! { <HowItRan output is_exercise /> })}
            </div>
        </div>
    }
}

#[component]
fn HowItRan(output: Shared<Outcome>, is_exercise: bool) -> impl IntoView {
    let Store { current, connection, edits, diagnoses, .. } = *store();
    let report = &output.report;
    let engine = match &report.not_on_gpu {
        Some(reason) => format!(" It ran on the simulator. {} ", current.located(reason)),
        None if untrack(|| connection.adapter()).is_some_and(|adapter| adapter.software) => {
            " It ran on the software adapter. ".into()
        }
        None => " It ran on the GPU. ".into(),
    };
    let checks = {
        let output = output.clone();
        move || about_checks(&output.report, diagnoses.of(&output).as_deref(), is_exercise)
    };
    let may_check = report.unchecked.is_some() && untrack(|| current.text(Key::Check)) != "always";
    let cause = if report.run.findings.is_empty() {
        "Rounding or the order of atomics can do that, and so can a fault in a driver."
    } else {
        "A bug can do that."
    };
    let disagreement =
        report.disagreement.as_ref().map(|element| format!("The simulator gets another value for {element}. {cause}"));
    view! {
        <Mark provenance=output.provenance() /> {engine} {checks}
        {may_check.then(|| view! {
            <Button class="link" on_press=move || edits.set(Key::Check, "always")>"Check it"</Button>
        })}
        {disagreement}
    }
}

/// What was checked, and what the checks found.
fn about_checks(report: &Report, diagnosis: Option<&Diagnosis>, is_exercise: bool) -> String {
    if let Some(unchecked) = report.unchecked {
        let checked_rounds = match &report.sequence {
            Some(sequence) if sequence.checked_rounds < sequence.rounds => sequence.checked_rounds,
            _ => 0,
        };
        if let Unchecked::OnlyASample { groups, of } = unchecked {
            if report.sequence.is_some() {
                return "Only some groups of a few launches were checked for bugs. ".into();
            }
            return format!(
                "Of its {}, {} were checked for bugs, the first and the last among them. ",
                counted(of, report.language.terms().group),
                grouped(groups)
            );
        }
        return match checked_rounds {
            0 => format!("Not checked for races or unset values: {}. ", unchecked.reason()),
            1 => "Only the first round was checked for races and unset values. ".into(),
            rounds => format!("Only the first {} rounds were checked for races and unset values. ", grouped(rounds)),
        };
    }
    let Some(diagnosis) = diagnosis else { return "Trying other sizes… ".into() };
    let findings = report.run.findings.len() as u32;
    if diagnosis.tried.len() > 1 {
        let outcome = if diagnosis.standing() == Standing::Clean { ": no bugs found" } else { "" };
        format!("Checked on the simulator in {} cases{outcome}. ", diagnosis.tried.len())
    } else if report.run.has_more_findings {
        format!("Checked on the simulator: more than {} findings. ", grouped(findings))
    } else if findings > 0 {
        format!("Checked on the simulator: {}. ", counted(findings, "finding"))
    } else if is_exercise || report.notes.iter().any(|note| note.comes_first()) {
        // A kernel that does nothing has no bugs either.
        String::new()
    } else if report.sequence.is_some() {
        "Checked on the simulator: no bugs found in these launches. ".into()
    } else {
        "Checked on the simulator: no bugs found in this launch. ".into()
    }
}

/// Shows its children once the simulator has looked into the run, and until then says why it has not.
#[component]
fn Simulated(children: Children) -> impl IntoView {
    let Store { run, inspector, .. } = *store();
    let is_too_large =
        move || run.fresh_output().is_some_and(|output| !output.is_small()) && !inspector.simulates_large.get();
    let wait = move || {
        let has_run = run.output.get().is_some();
        if inspector.is_busy.get() {
            "Simulating…"
        } else if !has_run {
            "This view fills in once the kernel has run."
        } else if is_too_large() {
            "This view needs a simulation, which a large launch gets only if you ask. "
        } else {
            ""
        }
    };
    view! {
        <Show when=move || inspector.inspected().is_none()>
            <p class="faint">
                {wait}
                <Show when=is_too_large>
                    <Button on_press=move || inspector.simulates_large.set(true)>"Simulate this launch"</Button>
                </Show>
            </p>
        </Show>
        {children()}
    }
}
