//! The animation of groups queueing onto compute units. All of it is a model.

use std::time::Duration;

use leptos::prelude::*;
use ndrange_lab_core::content::Show;
use ndrange_lab_core::experiment::Key;
use ndrange_lab_core::schedule::{Group, Schedule};
use ndrange_launch::Device;
use ndrange_text::{counted, grouped, joined};
use ndrange_trace::Truth;

use super::course::Course;
use super::model::Model;
use super::widgets::{self, block, button, live, mark, paragraph, span, symbol_button, text, text_setting};

const WAVE_TIME: Duration = Duration::from_millis(1100);
/// A long launch plays its first and last few waves, and skips those between.
const WAVES_PLAYED_AT_EACH_END: u32 = 6;
const MOST_QUEUED_DRAWN: u32 = 24;
const MOST_SUBGROUPS_DRAWN: u32 = 32;

pub fn fold(course: Course) -> AnyView {
    let open = RwSignal::new(false);
    // Thousands of lanes are drawn only while they can be seen.
    let wanted = Memo::new(move |_| open.get() && course.show() != Show::Schedule);
    let content = live(move || wanted.get().then(|| panel(course)));
    widgets::watched_fold(
        "schedule",
        "Groups onto compute units",
        "A model of this launch, wave by wave",
        open,
        vec![content],
    )
}

pub fn panel(course: Course) -> AnyView {
    let (lab, Model { hardware, estimate, schedule }) = (course.lab, course.model);
    // Moment 0 has every group queued, moment n is wave n, and the one after the last has all done.
    let end = Memo::new(move |_| schedule.read().as_ref().map_or(0, |schedule| schedule.wave_count() + 1));
    let wanted_moment = RwSignal::new(1_u32);
    let moment = Memo::new(move |_| wanted_moment.get().min(end.get()));
    let playing = RwSignal::new(false);
    let go = move |to: u32| {
        playing.set(false);
        wanted_moment.set(to);
    };
    let advance = move || {
        let (next, end) = (moment.get_untracked() + 1, end.get_untracked());
        wanted_moment.set(if next > WAVES_PLAYED_AT_EACH_END {
            next.max(end.saturating_sub(WAVES_PLAYED_AT_EACH_END))
        } else {
            next
        });
        if next >= end {
            playing.set(false);
        }
    };
    Effect::new(move || {
        if playing.get()
            && let Ok(timer) = set_interval_with_handle(advance, WAVE_TIME)
        {
            on_cleanup(move || timer.clear());
        }
    });
    let play = move |_| {
        if moment.get_untracked() == end.get_untracked() {
            wanted_moment.set(0);
        }
        playing.update(|playing| *playing = !*playing);
    };

    let sources =
        live(move || {
            let named = Device::ALL.into_iter().filter(|device| device.compute_units().is_some());
            let mut buttons: Vec<_> =
                named.map(|device| button("", device.name(), move || lab.set(Key::Units, device.key()))).collect();
            buttons.extend(estimate.get().map(|units| {
                button("", format!("My estimate: {units}"), move || lab.set(Key::Units, units.to_string()))
            }));
            Some(buttons.into_any())
        });
    let picture = live(move || match hardware.get() {
        Ok(hardware) => Some(picture(schedule.read().as_ref()?, &hardware.origin, moment.get())),
        Err(cause) => Some(paragraph("wrong", vec![text(cause)])),
    });
    view! {
        <div class="schedule">
            <div class="toolbar">
                <button type="button" class="fix play" on:click=play>{move || if playing.get() { "Pause" } else { "Play" }}</button>
                {symbol_button("‹", "Previous wave".into(), Box::new(move || go(moment.get_untracked().saturating_sub(1))))}
                {symbol_button("›", "Next wave".into(), Box::new(move || go(moment.get_untracked() + 1)))}
                <input
                    type="range"
                    aria-label="Wave"
                    min="0"
                    max=move || end.get().to_string()
                    prop:value=move || moment.get().to_string()
                    on:input=move |event| go(event_target_value(&event).parse().unwrap_or(0))
                />
                {text_setting(lab, Key::Units, "Units", "number")}
                {sources}
            </div>
            {picture}
        </div>
    }
    .into_any()
}

fn picture(schedule: &Schedule, origin: &str, moment: u32) -> AnyView {
    let (total, waves, units, last) =
        (schedule.group_count(), schedule.wave_count(), schedule.units, schedule.last_wave_groups());
    let (done, running) = moment.checked_sub(1).map_or((0, Vec::new()), |wave| schedule.wave(wave));
    let (busy, idle_lanes) =
        (running.len() as u32, running.iter().map(|group| schedule.idle_lanes(group)).sum::<u32>());
    let waiting = total - done - busy;

    let overall = format!(
        " With one group to each of {} ({origin}), {} take{} {}; the last keeps {last} busy and leaves {} idle.",
        counted(units, "unit"),
        counted(total, "group"),
        if total == 1 { "s" } else { "" },
        counted(waves, "wave"),
        units - last
    );
    let now = match moment {
        0 => "Before the first wave.".into(),
        _ if busy == 0 => "All done.".into(),
        _ => format!(
            "Wave {} of {}: {busy} of {units} units busy, with {} in subgroups of {}.",
            grouped(moment),
            grouped(waves),
            counted(idle_lanes, "idle lane"),
            schedule.width
        ),
    };
    let mut queue = vec![span("faint", format!("{} done, {} waiting", grouped(done), grouped(waiting)))];
    queue.extend((0..waiting.min(MOST_QUEUED_DRAWN)).map(|_| span("queued", "")));
    queue.extend((waiting > MOST_QUEUED_DRAWN).then(|| span("faint", "…")));
    let unit = |number: usize| match running.get(number) {
        Some(group) => block("unit", vec![resident(schedule, group)]),
        None => block("unit", vec![span("faint", "idle")]),
    };
    let caveat = "A box is a compute unit, a bar a subgroup, and hatching its idle lanes. Real units can hold several groups at once, in no promised order.";
    vec![
        paragraph("overall", vec![mark(Truth::Modelled), text(overall)]),
        paragraph("now strong", vec![text(now)]),
        block("queue", queue),
        block(if units > 32 { "units many" } else { "units" }, (0..units as usize).map(unit).collect()),
        paragraph("faint", vec![text(caveat)]),
    ]
    .into_any()
}

fn resident(schedule: &Schedule, group: &Group) -> AnyView {
    let (count, idle) = (schedule.subgroups(group), schedule.idle_lanes(group));
    // The last subgroup, which has the idle lanes, is always among those drawn.
    let drawn = count.min(MOST_SUBGROUPS_DRAWN);
    let bar = |number: u32| {
        let used = if number + 1 == drawn { schedule.width - idle } else { schedule.width };
        view! { <i style=format!("--used:{}%", used * 100 / schedule.width) /> }.into_any()
    };
    let mut content = vec![
        span("group", joined(&group.id[..schedule.range.dim()], ",")),
        block("subgroups", (0..drawn).map(bar).collect()),
    ];
    content.extend((count > drawn).then(|| span("faint", format!("+{}", count - drawn))));
    block("resident", content)
}
