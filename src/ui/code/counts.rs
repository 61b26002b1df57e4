//! What the kernel costs on the model: one verdict drawn out, and the figures for the whole launch.

use leptos::prelude::*;
use ndrange_cost::{CARDS, SUMMARY, SummaryRow, card_of, occupancy_of};
use ndrange_experiment::Key;
use ndrange_findings::{Counter, Profile};
use ndrange_launch::product;
use ndrange_text::{Terms, capitalised, counted, grouped, with_article};
use ndrange_trace::Truth;

use super::request_figure::RequestFigure;
use crate::ui::explore::{CardSelect, Grid, ItemValues, OccupancyFigure};
use crate::ui::state::{Shared, Store, store};
use crate::ui::widgets::{Button, Fold, InTerms, Mark, Prose, Segmented, Select, SettingField, Table};

/// In instructions of single lanes. A few seconds' work.
const COUNTED_UNASKED: u64 = 200_000_000;

#[component]
pub fn Counts() -> impl IntoView {
    let Store { current, run, costs, .. } = *store();
    costs.watch();
    let profile = Memo::new(move |_| costs.own.latest());
    // A refusal is already on the screen.
    let trouble = move || {
        costs.own.current()?.err().filter(|cause| run.verdict.get().is_none_or(|verdict| verdict.reasons() != *cause))
    };
    let has_images =
        move || run.output.get().is_some_and(|output| output.report.parameters.iter().any(|own| own.image.is_some()));
    let is_changed = move || current.text(Key::SubgroupWidth) != "32" || current.text(Key::SectorBytes) != "32";
    view! {
        <section class="counts" class:stale=move || costs.own.is_pending() aria-label="Counts">
            <p class="wrong">{move || trouble().map(|cause| format!("Nothing was counted. {cause}"))}</p>
            <p class="faint">{move || (costs.own.is_pending() && profile.get().is_none()).then_some("Counting…")}</p>
            <Show when=move || current.experiment.read().is_sequence()>
                <Segmented
                    label="What is counted"
                    options=["All launches", "The launch shown"]
                    chosen=move || usize::from(costs.is_of_shown_launch.get())
                    on_choose=move |place: usize| costs.is_of_shown_launch.set(place == 1)
                />
            </Show>
            <p class="faint">{move || has_images().then_some("A GPU reads and writes images through caches of their own, so the model counts no sectors for them.")}</p>
            <ChosenVerdict />
            {move || profile.get().map(|own| view! { <Summary own baseline=costs.baseline.latest() /> })}
            <div class="folds">
                <Fold label="Each line">{move || profile.get().map(|profile| view! { <ByLine profile /> })}</Fold>
                <Fold label="Each item's work">{move || profile.get().map(|profile| view! { <ItemWork profile /> })}</Fold>
                <Fold label="Occupancy" in_use=move || !current.text(Key::Card).is_empty()><KernelOccupancy /></Fold>
                <Fold label="The model" in_use=is_changed>
                    <SettingField setting=Key::SubgroupWidth label="Lanes in a subgroup" placeholder="32" />
                    <SettingField setting=Key::SectorBytes label="Bytes in a sector" placeholder="32" />
                </Fold>
            </div>
        </section>
    }
}

#[component]
fn ChosenVerdict() -> impl IntoView {
    let Store { current, costs, .. } = *store();
    // Through an edit the last verdicts stay, so that the panel does not jump.
    let all = Memo::new(
        move |last: Option<&Vec<_>>| {
            if costs.own.is_pending() { last.cloned().unwrap_or_default() } else { costs.verdicts() }
        },
    );
    let chosen = Memo::new(move |_| costs.chosen(&all.read()));
    let options = move || {
        Vec::from_iter(
            all.read()
                .iter()
                .map(|verdict| format!("Line {}, {}", current.line_name(verdict.site.line), verdict.label)),
        )
    };
    let drawn = move || {
        let verdict = all.read().get(chosen.get()?)?.clone();
        let model = costs.own.latest()?.model;
        Some(view! {
            <p class="strong">{format!("On line {}, {}", current.line_name(verdict.site.line), verdict.finding)}</p>
            <RequestFigure site=verdict.site rating=verdict.rating model />
            <p><Prose text=&verdict.remedy /></p>
        })
    };
    view! {
        <Show when=move || chosen.get().is_some()>
            <div class="toolbar">
                <Select label="Verdict to draw" options chosen=move || chosen.get().unwrap_or(0) on_choose=move |place: usize| costs.press(place) />
                <span class="last"><Mark truth=Truth::Modelled /></span>
            </div>
        </Show>
        <div class="chosen-verdict" role="status" aria-label="Verdict">{drawn}</div>
    }
}

#[component]
fn Summary(own: Shared<Profile>, baseline: Option<Shared<Profile>>) -> impl IntoView {
    let costs = store().costs;
    let terms = untrack(|| store().current.language().terms());
    let row = |row: &SummaryRow| {
        let value = row.of(&own);
        let before = baseline.as_ref().map(|baseline| row.of(baseline));
        if [value, before.flatten()].iter().all(|value| value.is_none_or(|value| value == 0.0))
            && (value.is_none() || row.is_less_better.is_none())
        {
            return None;
        }
        let cell = |value: Option<f64>| value.map_or("none".into(), |value| row.text(value));
        let class = match (value.zip(before.flatten()), row.is_less_better) {
            (Some((value, before)), Some(is_less_better)) if row.text(value) != row.text(before) => {
                if (value < before) == is_less_better { "strong local" } else { "strong wrong" }
            }
            _ => "strong",
        };
        Some(
            view! { <tr><th scope="row">{row.label(terms)}</th> {before.map(|before| view! { <td>{cell(before)}</td> })} <td class=class>{cell(value)}</td></tr> },
        )
    };
    let rows = SUMMARY.iter().map(row).collect_view();
    let headings = Vec::from_iter(
        [if untrack(|| store().current.experiment.read().is_sequence() && !costs.is_of_shown_launch.get()) {
            "For all launches"
        } else {
            "For the whole launch"
        }]
        .into_iter()
        .chain(baseline.is_some().then_some("baseline"))
        .chain(["this kernel"]),
    );
    let sample = own.is_sampled().then(|| {
        view! {
            {format!(" Only {} of {} were counted, and the totals are scaled up. ", grouped(own.counted_groups), counted(own.groups, terms.group))}
            <Button class="link" on_press=move || costs.is_whole.set(true)>"Count them all"</Button>
        }
    });
    view! {
        <Table label="Figures" headings>{rows}</Table>
        <p class="faint method">
            {format!("The model has {}s of {} lanes, sectors of {} bytes, 32 banks and no cache.", terms.subgroup, own.model.width, own.model.sector_bytes)}
            {sample}
        </p>
    }
}

/// `globalLoadSectors` as `global load sectors`.
fn spaced(name: &str) -> String {
    name.chars()
        .flat_map(|letter| letter.is_uppercase().then_some(' ').into_iter().chain(letter.to_lowercase()))
        .collect()
}

#[component]
fn ByLine(profile: Shared<Profile>) -> impl IntoView {
    let lines =
        profile.lines.iter().map(|(line, counters)| (format!("Line {}", store().current.line_name(*line)), counters));
    let row = |(name, counters): (String, &ndrange_findings::Counters)| {
        let counts = counters
            .named()
            .filter(|(_, count)| *count > 0)
            .map(|(name, count)| view! { <span><b>{grouped(count)}</b> " " {spaced(name)}</span> " " });
        view! { <tr><th scope="row">{name}</th><td class="tallies">{counts.collect_view()}</td></tr> }
    };
    let rows = [("All".into(), &profile.totals)].into_iter().chain(lines).map(row).collect_view();
    view! { <Table label="Counts for each line" headings=["Where", "Counts"]>{rows}</Table> }
}

#[component]
fn ItemWork(profile: Shared<Profile>) -> impl IntoView {
    let values = Vec::from_iter(
        profile.work.to_vec().chunks_exact(4).map(|bytes| u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]])),
    );
    let Some((&least, &largest)) = values.iter().min().zip(values.iter().max()) else {
        if untrack(|| store().current.experiment.read().is_sequence() && !store().costs.is_of_shown_launch.get()) {
            return view! { <p class="faint">"This picture is of one launch. Choose “The launch shown” above."</p> }
                .into_any();
        }
        if profile.is_sampled()
            && profile.totals[Counter::Instructions] * u64::from(profile.model.width) <= COUNTED_UNASKED
        {
            Effect::new(|| store().costs.is_whole.set(true));
            return view! { <p class="faint"><InTerms words=|terms| format!("Counting every {}…", terms.group) /></p> }
                .into_any();
        }
        return view! { <p class="faint"><InTerms words=|Terms { item, group, .. }| format!("This picture needs every {group} to be counted, in a launch of up to 4,194,304 {item}s.") /></p> }.into_any();
    };
    let current = store().current;
    let spread = move || {
        let Terms { work_item, item, subgroup, .. } = current.terms();
        let one_item = capitalised(&with_article(work_item));
        let range = format!("{} to {}", grouped(least), counted(largest, "instruction"));
        format!("{one_item} runs from {range}. A {subgroup} takes as long as its busiest {item}.")
    };
    view! {
        <p>{spread}</p>
        <div class="work"><Grid leaves_out_problems=true by=Shared::new(ItemValues { name: "Instructions", values, largest }) /></div>
    }
    .into_any()
}

#[component]
fn KernelOccupancy() -> impl IntoView {
    let Store { current, run, costs, .. } = *store();
    let figure = move || {
        let experiment = current.experiment.read();
        let items = product(run.plan()?.largest_group()).try_into().ok()?;
        let local_bytes = Some(costs.own.latest()?.local_bytes);
        let occupancy = card_of(&experiment)
            .and_then(|card| occupancy_of(&experiment, card.unwrap_or(CARDS[CARDS.len() - 1]), items, local_bytes));
        Some(view! { <OccupancyFigure occupancy /> })
    };
    view! {
        <CardSelect />
        <SettingField setting=Key::Registers label="Registers for each item" placeholder="32" />
        <p class="faint">"Only a driver's compiler knows the registers, so type what yours reports."</p>
        {figure}
    }
}
