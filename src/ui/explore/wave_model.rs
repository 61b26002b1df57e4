//! The animation of groups queueing onto compute units. All of it is a model.

use std::time::Duration;

use leptos::prelude::*;
use ndrange_cost::{Group, WaveModel, choose_card};
use ndrange_experiment::Key;
use ndrange_launch::Device;
use ndrange_text::{Terms, counted, grouped, joined};
use ndrange_trace::Provenance;

use super::occupancy::{CardSelect, LaunchOccupancy};
use super::problems::Problems;
use crate::ui::state::{Store, store};
use crate::ui::widgets::{Button, Mark, SettingField, Slider};

const WAVE_TIME: Duration = Duration::from_millis(1100);
/// A long launch plays its first and last few waves, and skips those between.
const WAVES_PLAYED_AT_EACH_END: u32 = 6;
const MOST_QUEUED_DRAWN: usize = 79;
const MOST_SUBGROUPS_DRAWN: u32 = 32;
/// More units than this are drawn smaller.
const MOST_LARGE_UNITS: u32 = 32;

#[component]
pub fn WaveModelFigure(
    /// In a lesson, whether the prediction is still to be made. The waves play once it is.
    #[prop(optional, into)]
    is_question: Option<Signal<bool>>,
) -> impl IntoView {
    let Store { current, compute_units, .. } = *store();
    let in_lesson = is_question.is_some();
    let is_question = Memo::new(move |_| is_question.get().unwrap_or(false));
    // Moment 0 has every group queued, moment n is wave n, and the one after the last has all done.
    let end = move || compute_units.wave_model.read().as_ref().map_or(0, |wave_model| wave_model.wave_count() + 1);
    let wanted = RwSignal::new(1_u32);
    let playing = RwSignal::new(false);
    let moment = move || if is_question.get() { 0 } else { wanted.get().min(end()) };
    let go = move |to: u32| {
        playing.set(false);
        wanted.set(to);
    };
    let advance = move || {
        let next = untrack(moment) + 1;
        let end = untrack(end);
        // A lesson rests on the last wave, which is what it asks about.
        let stop = end.saturating_sub(in_lesson.into());
        let ending = end.saturating_sub(WAVES_PLAYED_AT_EACH_END);
        let shown = if next > WAVES_PLAYED_AT_EACH_END { next.max(ending) } else { next };
        wanted.set(shown.min(stop));
        if next >= stop {
            playing.set(false);
        }
    };
    Effect::new(move || playing.set(in_lesson && !is_question.get()));
    Effect::new(move || {
        if playing.get()
            && let Ok(timer) = set_interval_with_handle(advance, WAVE_TIME)
        {
            on_cleanup(move || timer.clear());
        }
    });
    let play = move || {
        if moment() + u32::from(in_lesson) >= end() {
            wanted.set(0);
        }
        playing.update(|playing| *playing = !*playing);
    };
    let overall = move || {
        let hardware = compute_units.hardware.get().ok()?;
        let wave_model = compute_units.wave_model.get()?;
        let sentence = overall(&wave_model, compute_units.groups_on_a_unit(), &hardware.origin, current.terms().group);
        Some(view! { {sentence} " " <Mark provenance=Provenance::Modelled /> })
    };
    let wave = move || {
        let wave_model = compute_units.wave_model.get()?;
        Some(
            view! { <Wave wave_model on_a_unit=compute_units.groups_on_a_unit() moment=moment() terms=current.terms() /> },
        )
    };
    view! {
        <section class="schedule" aria-label="Groups on compute units">
            <Problems />
            <Show when=move || !is_question.get()>
                <div class="toolbar">
                    <Button class="primary play" on_press=play>
                        {move || if playing.get() { "Pause" } else { "Play" }}
                    </Button>
                    <Button label="Previous wave" on_press=move || go(moment().saturating_sub(1))>"‹"</Button>
                    <Button label="Next wave" on_press=move || go(moment() + 1)>"›"</Button>
                    <Slider label="Wave" last=end value=moment on_slide=go />
                    {(!in_lesson).then(|| view! { <UnitChoice /> <CardSelect may_be_none=true /> })}
                </div>
                <p class="overall">{overall}</p>
            </Show>
            <p class="wrong">{move || compute_units.hardware.get().err()}</p>
            {wave}
            {(!in_lesson).then(|| view! { <LaunchOccupancy /> })}
        </section>
    }
}

#[component]
fn UnitChoice() -> impl IntoView {
    let Store { edits, compute_units, .. } = *store();
    let card = move |device: Device| {
        let on_press = move || edits.change(true, |experiment| choose_card(experiment, Key::Units, device.key()));
        view! { <Button on_press>{device.name()}</Button> }
    };
    let measured = move |units: u32| {
        let on_press = move || edits.set(Key::Units, units.to_string());
        view! { <Button on_press>{format!("My GPU: {units}")}</Button> }
    };
    view! {
        <SettingField setting=Key::Units label="Units" placeholder="number" />
        {Device::ALL.into_iter().filter(|device| device.compute_units().is_some()).map(card).collect_view()}
        {move || compute_units.estimate.get().map(measured)}
    }
}

fn overall(wave_model: &WaveModel, on_a_unit: u32, origin: &str, group: &str) -> String {
    let total = wave_model.group_count();
    let last = wave_model.last_wave_groups();
    let units = wave_model.units / on_a_unit.max(1);
    let (capacity, ending) = match on_a_unit {
        1 => (format!("one {group}"), format!("keeps {last} busy and leaves {} idle", units - last)),
        _ => {
            (counted(on_a_unit, group), format!("fills {} of the {} places", grouped(last), grouped(wave_model.units)))
        }
    };
    format!(
        "With {capacity} to each of {} ({origin}), {} take{} {}; the last {ending}.",
        counted(units, "unit"),
        counted(total, group),
        if total == 1 { "s" } else { "" },
        counted(wave_model.wave_count(), "wave"),
    )
}

#[component]
fn Wave(wave_model: WaveModel, on_a_unit: u32, moment: u32, terms: &'static Terms) -> impl IntoView {
    let Terms { group, subgroup, .. } = terms;
    let units = wave_model.units / on_a_unit.max(1);
    let waves = wave_model.wave_count();
    let (done, running) = moment.checked_sub(1).map_or((0, Vec::new()), |wave| wave_model.wave(wave));
    let busy = running.len() as u32;
    let idle_lanes = running.iter().map(|group| wave_model.idle_lanes(group)).sum::<u32>();
    let waiting = wave_model.group_count() - done - busy;
    let now = match moment {
        0 => format!("The chip has {}.", counted(units, "compute unit")),
        _ if busy == 0 => "All done.".into(),
        _ => format!(
            "Wave {} of {}: {} of {units} units busy, with {} in {subgroup}s of {}.",
            grouped(moment),
            grouped(waves),
            busy.min(units),
            counted(idle_lanes, "idle lane"),
            wave_model.width
        ),
    };
    let name = |group: &Group| joined(&group.id[..wave_model.range.dim()], ",");
    let queued = (moment..waves).flat_map(|wave| wave_model.wave(wave).1).take(MOST_QUEUED_DRAWN);
    let mut queue = Vec::from_iter(queued.map(|group| name(&group)));
    if waiting as usize > MOST_QUEUED_DRAWN {
        queue.push("…".into());
    }
    let caveat = if on_a_unit == 1 {
        format!(
            "A bar is a {subgroup}, and its hatched part is idle. A real unit can hold several {group}s at once, in no \
         promised order."
        )
    } else {
        format!(
            "A square is a place for one {group}. A real unit takes a new one as soon as one ends, in no promised order."
        )
    };
    let unit = |number: usize| {
        let resident = |group| {
            view! {
                <div class="resident"><span>{name(group)}</span> {subgroup_bars(&wave_model, group)}</div>
            }
        };
        let slot = |slot: usize| view! { <i class:taken={number + slot * (units as usize) < running.len()} /> };
        let contents = match on_a_unit {
            1 => running.get(number).map(resident).into_any(),
            _ => view! { <div class="slots">{(0..on_a_unit as usize).map(slot).collect_view()}</div> }.into_any(),
        };
        view! { <div class="unit" role="listitem">{contents}</div> }
    };
    view! {
        <p class="group strong">{format!("{} waiting, {} done", counted(waiting, group), grouped(done))}</p>
        <div class="queue" aria-hidden="true">
            {queue.into_iter().map(|name| view! { <span>{name}</span> }).collect_view()}
        </div>
        <p class="down" aria-hidden="true">"↓"</p>
        <div class="chip">
            <p class="strong">{now}</p>
            <div
                class={if units > MOST_LARGE_UNITS { "units many" } else { "units" }}
                role="list"
                aria-label="Compute units"
            >
                {(0..units as usize).map(unit).collect_view()}
            </div>
        </div>
        <p class="faint caveat" hidden=moment == 0>{caveat}</p>
    }
}

/// The last subgroup, which has the idle lanes, is always among those drawn.
fn subgroup_bars(wave_model: &WaveModel, group: &Group) -> impl IntoView + use<> {
    let count = wave_model.subgroups(group);
    let idle = wave_model.idle_lanes(group);
    let drawn = count.min(MOST_SUBGROUPS_DRAWN);
    let bar = |number: u32| {
        let used = if number + 1 == drawn { wave_model.width - idle } else { wave_model.width };
        view! { <i style=format!("--used: {}%", used * 100 / wave_model.width) /> }
    };
    view! {
        <div class="subgroups">{(0..drawn).map(bar).collect_view()}</div>
        {(count > drawn).then(|| format!("+{}", count - drawn))}
    }
}
