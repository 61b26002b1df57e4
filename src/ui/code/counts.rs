//! What the kernel costs on the model: one verdict drawn out, and the figures for the whole launch.

use leptos::prelude::*;
use ndrange_cost::{CARDS, Change, RATIOS, SummaryRow, TOTALS, card_of, changes, occupancy_of};
use ndrange_experiment::Key;
use ndrange_figures::sketch::request;
use ndrange_findings::{Counter, Profile};
use ndrange_launch::product;
use ndrange_protocol::Agreement;
use ndrange_text::{Terms, capitalised, counted, grouped, with_article};
use ndrange_trace::Provenance;

use crate::ui::explore::{CardSelect, Grid, ItemValues, OccupancyFigure, RegistersField};
use crate::ui::state::{Shared, Store, store};
use crate::ui::widgets::{Button, Fold, InTerms, Mark, Prose, Segmented, Select, SettingField, SketchFigure, Table};

/// In instructions of single lanes. A few seconds' work.
const COUNTED_UNASKED: u64 = 200_000_000;

#[component]
pub fn Counts() -> impl IntoView {
    let Store { current, run, costs, .. } = *store();
    costs.watch();
    let profile = Memo::new(move |_| costs.kernel.latest());
    // A refusal is already on the screen.
    let trouble = move || {
        costs
            .kernel
            .current()?
            .err()
            .filter(|cause| run.verdict.get().is_none_or(|verdict| verdict.reasons() != *cause))
    };
    let has_images = move || {
        run.output
            .get()
            .is_some_and(|output| output.report.parameters.iter().any(|parameter| parameter.image.is_some()))
    };
    let about_images = move || {
        has_images().then_some(
            "A GPU reads and writes images through caches of their own, so the model counts no sectors for them.",
        )
    };
    let waiting = move || (costs.kernel.is_pending() && profile.get().is_none()).then_some("Counting…");
    let is_changed = move || current.text(Key::SubgroupWidth) != "32" || current.text(Key::SectorBytes) != "32";
    let summary = move || {
        let is_same_job =
            costs.agreement.current().is_some_and(|agreement| agreement.is_ok_and(|it| it != Agreement::Unlike));
        Some(view! { <Summary profile=profile.get()? baseline=costs.baseline.latest() is_same_job /> })
    };
    view! {
        <section class="counts" class:stale=move || costs.kernel.is_pending() aria-label="Counts">
            <p class="wrong">{move || trouble().map(|cause| format!("Nothing was counted. {cause}"))}</p>
            <p class="faint">{waiting}</p>
            <Show when=move || current.experiment.read().is_sequence()>
                <Segmented
                    label="What is counted"
                    options=["All launches", "The launch shown"]
                    chosen=move || usize::from(costs.is_of_shown_launch.get())
                    on_choose=move |index: usize| costs.is_of_shown_launch.set(index == 1)
                />
            </Show>
            <p class="faint">{about_images}</p>
            <ChosenVerdict />
            {summary}
            <div class="folds">
                <Fold label="Each line">{move || profile.get().map(|profile| view! { <ByLine profile /> })}</Fold>
                <Fold label="Each item's work">
                    {move || profile.get().map(|profile| view! { <ItemWork profile /> })}
                </Fold>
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
    let verdicts =
        Memo::new(
            move |last: Option<&Vec<_>>| {
                if costs.kernel.is_pending() { last.cloned().unwrap_or_default() } else { costs.verdicts() }
            },
        );
    let chosen = Memo::new(move |_| costs.chosen(&verdicts.read()));
    let options = move || {
        Vec::from_iter(
            verdicts
                .read()
                .iter()
                .map(|verdict| format!("Line {}, {}", current.line_name(verdict.site.line), verdict.label)),
        )
    };
    let drawn = move || {
        let verdict = verdicts.read().get(chosen.get()?)?.clone();
        let sketch = request(&verdict.site, costs.kernel.latest()?.model, verdict.rating, current.terms().subgroup);
        Some(view! {
            <p class="strong">{format!("On line {}, {}", current.line_name(verdict.site.line), verdict.observation)}</p>
            <SketchFigure sketch label="One request" provenance=None />
            <p><Prose text=&verdict.remedy /></p>
        })
    };
    view! {
        <Show when=move || chosen.get().is_some()>
            <div class="toolbar">
                <Select
                    label="Verdict to draw"
                    options
                    chosen=move || chosen.get().unwrap_or(0)
                    on_choose=move |index: usize| costs.press(index)
                />
                <span class="last"><Mark provenance=Provenance::Modelled /></span>
            </div>
        </Show>
        <div class="chosen-verdict" role="status" aria-label="Verdict">{drawn}</div>
    }
}

#[component]
fn Summary(profile: Shared<Profile>, baseline: Option<Shared<Profile>>, is_same_job: bool) -> impl IntoView {
    let Store { current, costs, .. } = *store();
    let terms = untrack(|| current.terms());
    let changes = baseline.as_ref().filter(|_| is_same_job).map(|baseline| changes(&profile, baseline));
    let row = |(index, row): (usize, &SummaryRow)| {
        let class = match changes.and_then(|changes| *changes.get(index)?) {
            Some(Change::Better) => "strong local",
            Some(Change::Worse) => "strong wrong",
            None if index < TOTALS.len() => "strong",
            None => "",
        };
        let value = row.of(&profile);
        let before = baseline.as_ref().and_then(|baseline| row.of(baseline));
        if !is_worth_showing(row, value, before) {
            return None;
        }
        let text = |value: Option<f64>| value.map_or("none".into(), |value| row.text(value));
        Some(view! {
            <tr>
                <th scope="row">{row.label(terms)}</th>
                {baseline.is_some().then(|| view! { <td>{text(before)}</td> })}
                <td class=class>{text(value)}</td>
            </tr>
        })
    };
    let rows = TOTALS.iter().chain(&RATIOS).enumerate().map(row).collect_view();
    let mut headings = vec![if counts_all_launches() { "For all launches" } else { "For the whole launch" }];
    if baseline.is_some() {
        headings.push("baseline");
    }
    headings.push("this kernel");
    let about_model = format!(
        "The model has {}s of {} lanes, sectors of {} bytes, 32 banks and no cache.",
        terms.subgroup, profile.model.width, profile.model.sector_bytes
    );
    let about_colours = changes.map(|_| " A total is green if it fell, and red if it rose while none fell.");
    let sample = profile.is_sampled().then(|| {
        let sampled = grouped(profile.counted_groups);
        let groups = counted(profile.groups, terms.group);
        view! {
            {format!(" Only {sampled} of {groups} were counted, and the totals are scaled up. ")}
            <Button class="link" on_press=move || costs.is_whole.set(true)>"Count them all"</Button>
        }
    });
    view! {
        <Table label="Figures" headings>{rows}</Table>
        <p class="faint method">{about_model} {about_colours} {sample}</p>
    }
}

/// A row of zeros is left out, unless zero is a result that can be better or worse.
fn is_worth_showing(row: &SummaryRow, value: Option<f64>, before: Option<f64>) -> bool {
    let is_nonzero = |value: Option<f64>| value.is_some_and(|value| value != 0.0);
    is_nonzero(value) || is_nonzero(before) || (value.is_some() && row.shows_zero)
}

fn counts_all_launches() -> bool {
    let Store { current, costs, .. } = *store();
    untrack(|| current.experiment.read().is_sequence() && !costs.is_of_shown_launch.get())
}

/// `globalLoadSectors` as `global load sectors`.
fn spaced(name: &str) -> String {
    let mut words = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() {
            words.push(' ');
        }
        words.extend(letter.to_lowercase());
    }
    words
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
    let (Some(&least), Some(&largest)) = (values.iter().min(), values.iter().max()) else {
        return without_item_work(&profile);
    };
    let current = store().current;
    let spread = move || {
        let Terms { work_item, item, subgroup, .. } = current.terms();
        let one_item = capitalised(&with_article(work_item));
        let range = format!("{} to {}", grouped(least), counted(largest, "instruction"));
        format!("{one_item} runs from {range}. A {subgroup} takes as long as its busiest {item}.")
    };
    let item_values = Shared::new(ItemValues { name: "Instructions", values, largest });
    view! {
        <p>{spread}</p>
        <div class="work"><Grid leaves_out_problems=true item_values /></div>
    }
    .into_any()
}

/// Says why there is no picture of each item's work, and starts the count for one if that is quick.
fn without_item_work(profile: &Profile) -> AnyView {
    if counts_all_launches() {
        return view! { <p class="faint">"This picture is of one launch. Choose “The launch shown” above."</p> }
            .into_any();
    }
    let lane_instructions = profile.totals[Counter::Instructions] * u64::from(profile.model.width);
    let words: fn(&Terms) -> String = if profile.is_sampled() && lane_instructions <= COUNTED_UNASKED {
        Effect::new(|| store().costs.is_whole.set(true));
        |terms| format!("Counting every {}…", terms.group)
    } else {
        |Terms { item, group, .. }| {
            format!("This picture needs every {group} to be counted, in a launch of up to 4,194,304 {item}s.")
        }
    };
    view! { <p class="faint"><InTerms words /></p> }.into_any()
}

#[component]
fn KernelOccupancy() -> impl IntoView {
    let Store { current, run, costs, .. } = *store();
    let figure = move || {
        let experiment = current.experiment.read();
        let items = product(run.plan()?.largest_group()).try_into().ok()?;
        let local_bytes = Some(costs.kernel.latest()?.local_bytes);
        let occupancy = card_of(&experiment)
            .and_then(|card| occupancy_of(&experiment, card.unwrap_or(CARDS[CARDS.len() - 1]), items, local_bytes));
        Some(view! { <OccupancyFigure occupancy /> })
    };
    view! {
        <CardSelect />
        <RegistersField />
        <p class="faint">"Only a driver's compiler knows the registers, so type what yours reports."</p>
        {figure}
    }
}
