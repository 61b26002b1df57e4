//! One subgroup on one line: the element that each lane touches, and which lanes take a branch.

use std::fmt::Write;

use leptos::prelude::*;
use ndrange_lab_core::output::lane_verdict;
use ndrange_trace::{LaneRow, Truth};

use super::item_field::ItemField;
use crate::ui::state::{Found, store};
use crate::ui::widgets::{Mark, Select, place_in};

const MOST_ROWS: usize = 16;

#[component]
pub fn Lanes() -> impl IntoView {
    let (inspector, wanted_turn) = (store().inspector, RwSignal::new(0));
    let distinct = move |value_of: &dyn Fn(&LaneRow) -> Option<u32>| {
        let mut values =
            Vec::from_iter(inspector.found().iter().flat_map(|found| &found.inspection.rows).filter_map(value_of));
        values.sort_unstable();
        values.dedup();
        values
    };
    let lines = move || distinct(&|row| Some(row.line));
    let line = move || {
        let first_access = distinct(&|row| row.access.and(Some(row.line))).first().copied();
        Some(inspector.line.get())
            .filter(|line| lines().contains(line))
            .or(first_access)
            .or(lines().first().copied())
            .unwrap_or(0)
    };
    let turns = move || {
        let line = line();
        distinct(&|row| (row.line == line).then_some(row.turn))
    };
    let turn = move || Some(wanted_turn.get()).filter(|turn| turns().contains(turn)).unwrap_or(0);
    let rows = move || {
        let (found, wanted) = (inspector.found()?, (line(), turn()));
        let rows = found.inspection.rows.iter().filter(|row| (row.line, row.turn) == wanted);
        Some(rows.take(MOST_ROWS).map(|row| lane_row(row, &found)).collect_view())
    };
    let members = move || {
        let found = inspector.found()?;
        let [first, last] =
            [found.inspection.subgroup.first()?, found.inspection.subgroup.last()?].map(|&id| found.output.id_text(id));
        Some(format!("The subgroup of items {first} to {last} "))
    };
    let nothing =
        move || inspector.found().map(|_| "This subgroup touches no buffer or local memory, and takes no branch.");
    view! {
        <Show when=move || !lines().is_empty() fallback=move || nothing>
            <div class="toolbar">
                <Select
                    label="Line"
                    options=move || Vec::from_iter(lines().iter().map(|line| format!("Line {line}")))
                    chosen=move || place_in(&lines(), &line())
                    on_choose=move |place: usize| inspector.line.set(lines()[place])
                />
                <Show when=move || { turns().len() > 1 }>
                    <Select
                        label="Turn"
                        options=move || Vec::from_iter(turns().iter().map(|turn| format!("Turn {}", turn + 1)))
                        chosen=move || place_in(&turns(), &turn())
                        on_choose=move |place: usize| wanted_turn.set(turns()[place])
                    />
                </Show>
                <ItemField />
                <span class="faint">{members} <Mark truth=Truth::Modelled /></span>
            </div>
            <p class="faint">"A GPU runs a subgroup's work-items side by side, one to a lane. That is fastest when they touch neighbouring elements."</p>
            {rows}
        </Show>
    }
}

fn lane_row(row: &LaneRow, Found { focus, inspection, .. }: &Found) -> impl IntoView + use<> {
    let own = place_in(&inspection.subgroup, &focus.item);
    let title = match row.access {
        Some((region, verb)) => format!(
            "{} {}. ",
            ["Reads", "Writes", "Atomically updates"][verb as usize],
            inspection.regions[region].name
        ),
        None => "Branch. ".into(),
    };
    let lane = |(lane, value): (usize, &Option<u32>)| {
        let (class, text) = match (value, row.access) {
            (None, _) => ("unused", "–".into()),
            (Some(index), Some(_)) => ("", index.to_string()),
            (Some(0), None) => ("", "no".into()),
            (Some(_), None) => ("taken", "yes".into()),
        };
        view! { <span class=format!("lane {class} {}", if lane == own { "own" } else { "" })>{text}</span> }
    };
    view! {
        <div class="lane-row">
            <p><b>{title}</b> {lane_verdict(row, &inspection.regions)}</p>
            {row.access.map(|_| view! { <Fan lanes=row.lanes.clone() own /> })}
            <div class="lanes">{row.lanes.iter().enumerate().map(lane).collect_view()}</div>
        </div>
    }
}

/// A line from each lane to its place in memory: they are parallel when coalesced, and a fan when strided.
#[component]
fn Fan(lanes: Vec<Option<u32>>, own: usize) -> impl IntoView {
    let indices = || lanes.iter().flatten().copied().map(u64::from);
    let (least, count) = (indices().min().unwrap_or(0), lanes.len() as u64);
    let span = (indices().max().unwrap_or(0) - least + 1).max(count);
    let mut paths = [("", String::new()), ("own", String::new())];
    for (lane, index) in lanes.iter().enumerate().filter_map(|(lane, index)| Some((lane, u64::from((*index)?)))) {
        let (from, to) = ((2 * lane as u64 + 1) * 500 / count, (2 * (index - least) + 1) * 500 / span);
        let _ = write!(paths[usize::from(lane == own)].1, "M{from} 0V8C{from} 50 {to} 45 {to} 86V100");
    }
    view! {
        <svg class="fan" viewBox="0 0 1000 100" preserveAspectRatio="none" role="img" aria-label=format!("Lanes above, elements {least} to {} below", least + span - 1)>
            {paths.map(|(class, path)| view! { <path class=class d=path /> }).collect_view()}
        </svg>
    }
}
