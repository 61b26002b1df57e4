//! How many groups one compute unit holds, which limit decides that, and what other local sizes would give.

use leptos::prelude::*;
use ndrange_cost::{CARDS, Demand, Limit, Occupancy, card_of, choose_card, short};
use ndrange_experiment::Key;
use ndrange_text::{Terms, counted, grouped, joined};
use ndrange_trace::Provenance;

use crate::ui::state::{Store, store};
use crate::ui::widgets::{Mark, Select, SettingField};

/// That of every card here.
const SUBGROUP_WIDTH: u32 = 32;
const MOST_ITEMS_IN_A_GROUP: u32 = 1024;
/// Under the chart, local sizes are named in steps of this.
const LABEL_STEP: u32 = 128;

/// Without `may_be_none`, the last card stands in where none is chosen.
#[component]
pub fn CardSelect(#[prop(optional)] may_be_none: bool) -> impl IntoView {
    let Store { current, edits, .. } = *store();
    let options = move || {
        let group = current.terms().group;
        let mut options = Vec::from(CARDS.map(|card| format!("As many {group}s as fit on the {}", card.name)));
        if may_be_none {
            options.insert(0, format!("One {group} to a unit"));
        }
        options
    };
    let first_card = usize::from(may_be_none);
    let chosen = move || {
        let chosen = card_of(&current.experiment.read()).ok().flatten();
        match CARDS.iter().position(|&card| Some(card) == chosen) {
            Some(index) => first_card + index,
            None if may_be_none => 0,
            None => CARDS.len() - 1,
        }
    };
    let on_choose = move |index: usize| {
        let card = if index < first_card { "" } else { CARDS[index - first_card].key };
        edits.change(true, |experiment| choose_card(experiment, Key::Card, card));
    };
    view! { <Select label="What a unit holds" options chosen on_choose /> }
}

/// For a launch with no kernel, whose needs are typed.
#[component]
pub fn LaunchOccupancy(#[prop(optional, into)] is_question: Signal<bool>) -> impl IntoView {
    let Store { compute_units, current, .. } = *store();
    let terms = Memo::new(move |_| current.terms());
    let memory_field = move || {
        let Terms { local_memory, group, .. } = terms.get();
        let label = format!("Bytes of {local_memory} for each {group}");
        view! { <SettingField setting=Key::LocalBytes label placeholder="0" /> }
    };
    let figure = move || {
        Some(view! { <OccupancyFigure occupancy=compute_units.occupancy.get()? is_question=is_question.get() /> })
    };
    view! {
        <Show when=move || compute_units.occupancy.read().is_some()>
            <div class="occupancy-panel">
                <div class="toolbar">
                    <RegistersField />
                    {memory_field}
                </div>
                {figure}
            </div>
        </Show>
    }
}

#[component]
pub fn RegistersField() -> impl IntoView {
    let current = store().current;
    // A field that was made anew at each key would lose the focus.
    let terms = Memo::new(move |_| current.terms());
    move || {
        let label = format!("Registers for each {}", terms.get().item);
        view! { <SettingField setting=Key::Registers label placeholder="32" /> }
    }
}

fn supply_and_need(Occupancy { card, demand }: Occupancy, limit: Limit, group: &str) -> String {
    match limit {
        Limit::Items => {
            format!(
                "{}, and a {group} takes {}",
                grouped(card.items),
                grouped(demand.items.next_multiple_of(SUBGROUP_WIDTH))
            )
        }
        Limit::Groups => grouped(card.groups),
        Limit::LocalMemory => {
            let kib = |bytes: u32| short(f64::from(bytes) / 1024.0);
            let taken = kib(demand.local_bytes);
            let reserved = kib(card.reserved_bytes);
            format!(
                "{} KiB, and a {group} takes {taken} KiB, with {reserved} more for the driver",
                card.local_bytes / 1024
            )
        }
        Limit::Registers => {
            format!("65,536, and a {group} asks for {}", grouped(u64::from(demand.registers) * u64::from(demand.items)))
        }
    }
}

/// As a question, it shows what a unit has and what a group needs, and not what follows.
#[component]
pub fn OccupancyFigure(occupancy: Result<Occupancy, String>, #[prop(optional)] is_question: bool) -> impl IntoView {
    let occupancy = match occupancy {
        Ok(occupancy) => occupancy,
        Err(cause) => return view! { <p class="wrong">{cause}</p> }.into_any(),
    };
    let terms = store().current.terms();
    let group = terms.group;
    let groups = occupancy.groups();
    let binding = occupancy.binding_limits();
    let name = occupancy.card.name;
    let limits = joined(binding.iter().map(|limit| limit.name(terms).to_lowercase()), " and ");
    let finding = if is_question {
        format!("What one unit of the {name} has, and what a {group} needs:")
    } else if groups == 0 {
        format!("Such a {group} does not fit on a unit of the {name}. It runs out of {limits}.")
    } else {
        let held = counted(groups, group);
        let percent = short(100.0 * occupancy.share());
        format!("A unit of the {name} holds {held}, which is {percent}% occupancy. It runs out of {limits} first.")
    };
    let most = Limit::ALL.into_iter().filter_map(|limit| occupancy.allowed_by(limit)).max().unwrap_or(0).max(1);
    let row = |limit: Limit| {
        let (width, text) = if is_question {
            ((100.0 * occupancy.share_of_one_group(limit)).min(100.0), format!("one {group}"))
        } else if let Some(groups) = occupancy.allowed_by(limit) {
            (f64::from(100 * groups / most), counted(groups, group))
        } else {
            (100.0, "any number".into())
        };
        view! {
            <div class="bar-row" class:poor={!is_question && binding.contains(&limit)}>
                <span><b>{limit.name(terms)}</b> <small>{supply_and_need(occupancy, limit, group)}</small></span>
                <span class="bar-length"><i style=format!("width: {width}%") /> <b>{text}</b></span>
            </div>
        }
    };
    view! {
        <div class="occupancy" class:unit-room=is_question role="group" aria-label="Occupancy">
            <p><b>{finding}</b> " " <Mark provenance=Provenance::Modelled /></p>
            {Limit::ALL.map(row).collect_view()}
            {(!is_question).then(|| view! { <ByLocalSize occupancy terms /> })}
        </div>
    }
    .into_any()
}

#[component]
fn ByLocalSize(occupancy: Occupancy, terms: &'static Terms) -> impl IntoView {
    let Terms { item, local_size, .. } = terms;
    let present = occupancy.demand.items.next_multiple_of(SUBGROUP_WIDTH);
    let column = move |subgroups: u32| {
        let items = subgroups * SUBGROUP_WIDTH;
        let percent = 100.0 * Occupancy { demand: Demand { items, ..occupancy.demand }, ..occupancy }.share();
        let label = items.is_multiple_of(LABEL_STEP).then(|| grouped(items));
        view! {
            <span class:own={items == present} title=format!("{items} {item}s: {}%", short(percent))>
                <i style=format!("height: {percent}%") />
                <small>{label}</small>
            </span>
        }
    };
    let columns = (1..=MOST_ITEMS_IN_A_GROUP / SUBGROUP_WIDTH).map(column).collect_view();
    view! {
        <p class="faint">{format!("Occupancy from 0 to 100%, against the {local_size}. The dark column is this launch's.")}</p>
        <div class="columns" role="img" aria-label=format!("Occupancy against the {local_size}")>{columns}</div>
    }
}
