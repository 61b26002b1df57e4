//! What the kernel made: one buffer at a time, as a picture or as numbers.

use std::collections::BTreeMap;

use leptos::prelude::*;
use ndrange_lab_core::output::{Buffer, Scale, WRITE_COLOURS, leading};
use ndrange_text::{counted, grouped};
use ndrange_trace::{Bytes, Number, Scalar, Summary, Truth, Values};

use super::buffer_picture::{BufferPicture, Drawn};
use super::numbers::Numbers;
use super::touches::Touches;
use crate::ui::state::{Shared, Store, store};
use crate::ui::widgets::{Button, Listing, Mark, Said, Segmented, Select, TextField, place_in};

#[derive(Clone, Copy, PartialEq)]
enum State {
    Before,
    After,
    Writes,
}

const STATES: [State; 3] = [State::Before, State::After, State::Writes];

/// A buffer with the figures that take a pass over all of it.
struct Summed {
    buffer: Buffer,
    summary: Option<Summary>,
}

#[component]
pub fn Output(on_step: Callback<()>, on_groups: Callback<()>) -> impl IntoView {
    let Store { lab, inspector, .. } = *store();
    let (wanted, state, as_numbers) = (RwSignal::new(String::new()), RwSignal::new(State::After), RwSignal::new(false));
    // By buffer, the row length that the visitor typed, and the one that the simulator last saw.
    let (typed_widths, seen_widths) =
        (RwSignal::new(BTreeMap::<String, String>::new()), RwSignal::new(BTreeMap::new()));
    Effect::new(move || {
        lab.openings.track();
        wanted.set(String::new());
        typed_widths.set(BTreeMap::new());
        seen_widths.set(BTreeMap::new());
    });
    Effect::new(move || {
        if let Some(found) = inspector.found() {
            seen_widths.set(
                found
                    .inspection
                    .regions
                    .iter()
                    .filter_map(|region| Some((region.name.clone(), region.row_length?)))
                    .collect(),
            );
        }
    });
    Effect::new(move || {
        if let Some((name, _)) = inspector.element.get() {
            wanted.set(name);
        }
    });

    let name = Memo::new(move |_| {
        let output = lab.output.get()?;
        Some(output.buffer(&wanted.read()).or_else(|| leading(&output.buffers))?.name.clone())
    });
    let is_before = Memo::new(move |_| state.get() == State::Before);
    let summed = Memo::new(move |_| {
        let buffer = lab.output.get()?.buffer(&name.get()?)?.clone();
        Some(Shared::new(Summed {
            summary: if is_before.get() { &buffer.before } else { &buffer.after }.summary(),
            buffer,
        }))
    });
    let typed_width = move || typed_widths.read().get(&name.get()?).cloned();
    let columns = Memo::new(move |_| {
        let buffer = &summed.get()?.buffer;
        let typed = typed_width().and_then(|text| text.trim().parse().ok());
        Some(buffer.columns(typed.or_else(|| seen_widths.read().get(&buffer.name).copied())))
    });
    let drawn = Memo::new(move |_| {
        let (summed, columns) = (summed.get()?, columns.get()?);
        let Summed { buffer, summary } = &*summed;
        Some(Shared::new(match state.get() {
            State::Before => Drawn::new(&buffer.name, &buffer.before, *summary, columns),
            State::After => Drawn::new(&buffer.name, &buffer.after, *summary, columns),
            State::Writes => {
                Drawn { scale: Scale::WriteCounts, ..Drawn::new(&buffer.name, &write_counts(buffer)?, None, columns) }
            }
        }))
    });
    let facts = move || {
        summed
            .get()
            .zip(columns.get())
            .map(|(summed, columns)| facts(&summed, columns, state.get()))
            .unwrap_or_default()
    };
    let names = move || {
        Vec::from_iter(lab.output.get().iter().flat_map(|output| &output.buffers).map(|buffer| buffer.name.clone()))
    };
    let label =
        move || format!("{}, {}", name.get().unwrap_or_default(), ["before", "after", "writes"][state.get() as usize]);
    let caption = move || {
        let source = if lab.output.get().is_some_and(|output| output.truth() == Truth::Recorded) {
            "Recorded on the GPU"
        } else {
            "Modelled by the simulator"
        };
        vec![label(), format!("{source}: {}", facts())]
    };
    let choose_state = move |place: usize| {
        state.set(STATES[place]);
        inspector.insists.update(|insists| *insists |= STATES[place] == State::Writes);
    };
    let picture = move || {
        view! {
            <BufferPicture drawn label caption>
                <Show when=move || state.get() == State::Writes>
                    <WriteKey drawn />
                </Show>
                <label class="setting">
                    <span>"Width"</span>
                    <TextField
                        class="quiet short"
                        label="Width of the picture"
                        value=move || columns.get().unwrap_or(1).to_string()
                        on_type=move |text: String| drop(typed_widths.write().insert(name.get().unwrap_or_default(), text))
                    />
                </label>
            </BufferPicture>
        }
    };
    view! {
        <Printed />
        <Show when=move || name.read().is_some()>
            <div class="toolbar">
                <Select
                    label="Buffer"
                    class="title code"
                    options=names
                    chosen=move || place_in(&names(), &name.get().unwrap_or_default())
                    on_choose=move |place: usize| wanted.set(names()[place].clone())
                />
                <span class="last" />
                <Segmented
                    label="Shown as"
                    options=["Picture", "Numbers"]
                    chosen=move || usize::from(as_numbers.get())
                    on_choose=move |place: usize| as_numbers.set(place == 1)
                />
                <Show when=move || !as_numbers.get()>
                    <Segmented label="State" options=["Before", "After", "Writes"] chosen=move || state.get() as usize on_choose=choose_state />
                </Show>
            </div>
            <p class="faint facts" role="note" aria-label="About the buffer">{facts}</p>
            <Show when=move || as_numbers.get() fallback=picture>
                <Numbers buffer=move || summed.get().map(|summed| summed.buffer.clone()) />
            </Show>
        </Show>
        <Touches>
            <Button on_press=on_step><Said text="Step through this item" /></Button>
            <Button on_press=on_groups><Said text="Show the groups" /></Button>
        </Touches>
    }
}

/// `None` until the simulator has counted them.
fn write_counts(buffer: &Buffer) -> Option<Values> {
    let found = store().inspector.found()?;
    let region = found.inspection.regions.iter().find(|region| region.name == buffer.name)?;
    let bytes = if region.writes.is_empty() { Bytes::zeros(region.length as usize) } else { region.writes.clone() };
    Some(Values { bytes, scalar: Scalar::UChar, lanes: 1, stride: 1 })
}

fn sum_text(sum: Number) -> String {
    match sum {
        Number::Whole(whole) => format!("{}{}", if whole < 0 { "-" } else { "" }, grouped(whole.unsigned_abs())),
        _ => sum.to_string(),
    }
}

fn facts(Summed { buffer, summary }: &Summed, columns: u32, state: State) -> String {
    let mut text = buffer.size_text(columns);
    text += &match summary {
        Some(Summary { least, most, sum, .. }) if least == most => {
            format!(", all {least}, with a sum of {}.", sum_text(*sum))
        }
        Some(Summary { least, most, sum, .. }) => {
            format!(", from {least} to {most}, with a sum of {}.", sum_text(*sum))
        }
        None => ", with no finite value.".into(),
    };
    if let Some(count) = summary.map(|summary| summary.not_finite).filter(|&count| count > 0) {
        text += &format!(" That leaves out {} that are NaN or infinite, drawn in cyan.", grouped(count));
    }
    if buffer.after.lanes > 1 {
        text += " An element is coloured by the mean of its numbers.";
    }
    match buffer.has_changed {
        _ if state == State::Before => {}
        // Counting takes a second pass, which a large buffer would make felt.
        true if buffer.after.bytes.len() > 1 << 22 => {}
        true => {
            text += &format!(
                " The kernel changed {} of them.",
                grouped(buffer.after.differences(&buffer.before).count() as u32)
            )
        }
        false => text += " The kernel left it unchanged.",
    }
    text
}

#[component]
fn WriteKey(drawn: Memo<Option<Shared<Drawn>>>) -> impl IntoView {
    let keys = move || {
        let mut tally = [0_u32; 3];
        for count in drawn.get().map(|drawn| drawn.values.bytes.to_vec()).unwrap_or_default() {
            tally[usize::from(count.min(2))] += 1;
        }
        let keys = tally
            .into_iter()
            .zip(["never", "once", "more often"])
            .zip(WRITE_COLOURS)
            .filter(|((count, _), _)| *count > 0);
        let key = |((count, word), [red, green, blue]): ((u32, &str), [u8; 3])| {
            view! { <span class="swatch" style=format!("background: rgb({red} {green} {blue})") /> {format!("{} {word} ", grouped(count))} }
        };
        keys.map(key).collect_view()
    };
    view! { <p role="note" aria-label="How often elements were written">"Written: " {keys} <Mark truth=Truth::Modelled /></p> }
}

#[component]
fn Printed() -> impl IntoView {
    let lab = store().lab;
    let text = move || lab.output.get().map(|output| output.report.run.printed.clone()).unwrap_or_default();
    let is_barren = move || lab.output.get().is_some_and(|output| output.buffers.is_empty()) && text().is_empty();
    view! {
        <Show when=move || !text().is_empty()>
            <div class="printed">
                <h3>{move || format!("The kernel printed {}", counted(text().lines().count() as u32, "line"))}</h3>
                <Listing label="Printed" text />
            </div>
        </Show>
        <p class="faint">{move || is_barren().then_some("This kernel has no buffer and printed nothing, so it has no output to show.")}</p>
    }
}
