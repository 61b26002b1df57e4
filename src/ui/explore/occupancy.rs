//! How many groups one compute unit holds, which limit decides that, and what other local sizes would give.

use leptos::prelude::*;
use ndrange_cost::{CARDS, Demand, Limit, Occupancy, card_of, short};
use ndrange_experiment::Key;
use ndrange_text::{counted, grouped, joined};
use ndrange_trace::Truth;

use crate::ui::state::{Store, store};
use crate::ui::widgets::{Mark, Select, SettingField};

/// Without `may_be_none`, the last card stands in where none is chosen.
#[component]
pub fn CardSelect(#[prop(optional)] may_be_none: bool) -> impl IntoView {
    let Store { current, edits, .. } = *store();
    let first = usize::from(may_be_none);
    let names = CARDS.map(|card| format!("As many groups as fit on the {}", card.name));
    let options = Vec::from_iter(may_be_none.then(|| "One group to a unit".into()).into_iter().chain(names));
    let chosen = move || {
        let card = card_of(&current.experiment.read()).ok().flatten();
        CARDS
            .iter()
            .position(|known| Some(*known) == card)
            .map_or(if may_be_none { 0 } else { CARDS.len() - 1 }, |place| first + place)
    };
    let on_choose =
        move |place: usize| edits.set(Key::Card, place.checked_sub(first).map_or("", |place| CARDS[place].key));
    view! { <Select label="What a unit holds" options chosen on_choose /> }
}

/// For a launch with no kernel, whose needs are typed.
#[component]
pub fn LaunchOccupancy(#[prop(optional, into)] is_question: Signal<bool>) -> impl IntoView {
    let Store { model, .. } = *store();
    let figure =
        move || Some(view! { <OccupancyFigure occupancy=model.occupancy.get()? is_question=is_question.get() /> });
    view! {
        <Show when=move || model.occupancy.read().is_some()>
            <div class="occupancy-panel">
                <div class="toolbar">
                    <SettingField setting=Key::Registers label="Registers for each item" placeholder="32" />
                    <SettingField setting=Key::LocalBytes label="Local bytes for each group" placeholder="0" />
                </div>
                {figure}
            </div>
        </Show>
    }
}

fn supply_and_need(Occupancy { card, demand }: Occupancy, limit: Limit) -> String {
    match limit {
        Limit::Items => {
            format!("{}, and a group takes {}", grouped(card.items), grouped(demand.items.next_multiple_of(32)))
        }
        Limit::Groups => grouped(card.groups),
        Limit::LocalMemory => {
            let [own, reserved] =
                [demand.local_bytes, card.reserved_bytes].map(|bytes| short(f64::from(bytes) / 1024.0));
            format!("{} KiB, and a group takes {own} KiB, with {reserved} more for the driver", card.local_bytes >> 10)
        }
        Limit::Registers => {
            format!("65,536, and a group asks for {}", grouped(u64::from(demand.registers) * u64::from(demand.items)))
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
    let groups = occupancy.groups();
    let binding = occupancy.binding_limits();
    let name = occupancy.card.name;
    let limits = joined(binding.iter().map(|limit| limit.name().to_lowercase()), " and ");
    let finding = match groups {
        _ if is_question => format!("What one unit of the {name} has, and what a group needs:"),
        0 => format!("Such a group does not fit on a unit of the {name}. It runs out of {limits}."),
        _ => format!(
            "A unit of the {name} holds {}, which is {}% occupancy. It runs out of {limits} first.",
            counted(groups, "group"),
            short(100.0 * occupancy.share())
        ),
    };
    let most = Limit::ALL.into_iter().filter_map(|limit| occupancy.allowed_by(limit)).max().unwrap_or(0).max(1);
    let row = |limit: Limit| {
        let allowed = occupancy.allowed_by(limit).filter(|_| !is_question);
        let width = allowed.map_or(if is_question { 0 } else { 100 }, |groups| 100 * groups / most);
        let text = if is_question {
            "?".into()
        } else {
            allowed.map_or("any number".into(), |groups| counted(groups, "group"))
        };
        view! {
            <div class="bar-row" class:poor={!is_question && binding.contains(&limit)}>
                <span><b>{limit.name()}</b> <small>{supply_and_need(occupancy, limit)}</small></span>
                <span class="bar-length"><i style=format!("width: {width}%") /> <b>{text}</b></span>
            </div>
        }
    };
    view! {
        <div class="occupancy" role="group" aria-label="Occupancy">
            <p><b>{finding}</b> " " <Mark truth=Truth::Modelled /></p>
            {Limit::ALL.map(row).collect_view()}
            {(!is_question).then(|| view! { <ByLocalSize occupancy /> })}
        </div>
    }
    .into_any()
}

#[component]
fn ByLocalSize(occupancy: Occupancy) -> impl IntoView {
    let own = occupancy.demand.items.next_multiple_of(32);
    let column = move |items: u32| {
        let percent = 100.0 * Occupancy { demand: Demand { items, ..occupancy.demand }, ..occupancy }.share();
        let label = items.is_multiple_of(128).then(|| grouped(items));
        view! { <span class:own={items == own} title=format!("{items} items: {}%", short(percent))><i style=format!("height: {percent}%") /> <small>{label}</small></span> }
    };
    view! {
        <p class="faint">"Occupancy from 0 to 100%, against the local size. The dark column is this launch's."</p>
        <div class="columns" role="img" aria-label="Occupancy against the local size">{(1..=32).map(|subgroups| column(32 * subgroups)).collect_view()}</div>
    }
}
