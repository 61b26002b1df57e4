//! What the kernel made: one buffer at a time, as a picture, a plot or numbers.

use std::collections::BTreeMap;

use leptos::prelude::*;
use ndrange_experiment::PixelLayout;
use ndrange_figures::output::{Plot, Scale, WRITE_COLOURS};
use ndrange_protocol::{Buffer, leading};
use ndrange_text::{counted, grouped};
use ndrange_trace::Truth;
use ndrange_values::{Bytes, Number, Scalar, Summary, Values};

use super::buffer_files::{InView, SaveMenu};
use super::buffer_picture::{BufferPicture, Drawn};
use super::numbers::Numbers;
use super::plot::PlotFigure;
use super::rounds::Rounds;
use super::touches::Touches;
use crate::ui::state::{Shared, Store, store};
use crate::ui::widgets::{Button, InTerms, Listing, Mark, Segmented, Select, TextField, place_in};

#[derive(Clone, Copy, PartialEq)]
enum State {
    Before,
    After,
    Both,
    Writes,
}

const STATES: [State; 4] = [State::Before, State::After, State::Both, State::Writes];

#[derive(Clone, Copy, PartialEq)]
enum Look {
    HeatMap,
    Pixels(PixelLayout),
    Line,
    Histogram,
    Numbers,
}

impl Look {
    fn all() -> Vec<Self> {
        [Self::HeatMap]
            .into_iter()
            .chain(PixelLayout::ALL.map(Self::Pixels))
            .chain([Self::Line, Self::Histogram, Self::Numbers])
            .collect()
    }

    fn name(self) -> String {
        match self {
            Self::HeatMap => "Heat map",
            Self::Pixels(layout) => layout.name(),
            Self::Line => "Line",
            Self::Histogram => "Histogram",
            Self::Numbers => "Numbers",
        }
        .into()
    }

    fn layout(self) -> Option<PixelLayout> {
        if let Self::Pixels(layout) = self { Some(layout) } else { None }
    }
}

/// A buffer at one time, with the figures that take a pass over all of it.
struct Summed {
    buffer: Buffer,
    is_before: bool,
    summary: Option<Summary>,
}

impl Summed {
    fn new(buffer: Buffer, is_before: bool) -> Shared<Self> {
        Shared::new(Self {
            summary: if is_before { &buffer.before } else { &buffer.after }.summary(),
            buffer,
            is_before,
        })
    }

    fn values(&self) -> &Values {
        if self.is_before { &self.buffer.before } else { &self.buffer.after }
    }

    fn label(&self) -> String {
        format!("{}, {}", self.buffer.name, if self.is_before { "before" } else { "after" })
    }

    fn drawn(&self, look: Look, columns: u32) -> Shared<Drawn> {
        Shared::new(
            Drawn::new(&self.buffer.passed_as, self.values(), self.summary, columns)
                .in_layout(look.layout(), self.summary),
        )
    }

    fn plot(&self, look: Look, beside: Option<&Self>) -> Option<impl IntoView + use<>> {
        let beside = beside.filter(|other| other.values().scalar == self.values().scalar);
        let plot = match look {
            Look::Histogram => Plot::histogram(self.values(), self.summary?, beside.and_then(|other| other.summary)),
            _ => Plot::line(self.values(), self.summary?),
        };
        Some(view! { <PlotFigure plot is_histogram=look == Look::Histogram label=self.label() /> })
    }
}

/// An output that starts blank is best seen beside the input that it was made from.
fn counterpart<'a>(own: &'a Buffer, all: &'a [Buffer]) -> &'a Buffer {
    let is_blank = |buffer: &Buffer| buffer.before.summary().is_none_or(|summary| summary.least == summary.most);
    let is_alike = |other: &&Buffer| {
        other.before.element_count() == own.before.element_count() || other.layout.and(own.layout).is_some()
    };
    all.iter().filter(|_| is_blank(own)).filter(is_alike).find(|other| !is_blank(other)).unwrap_or(own)
}

#[component]
pub fn Output(first: &'static str, on_step: Callback<()>, on_groups: Callback<()>) -> impl IntoView {
    let Store { current, run, inspector, player, .. } = *store();
    let wanted = RwSignal::new(first.to_owned());
    let state = RwSignal::new(State::After);
    // By buffer, how the visitor chose to see it and the row length that they typed. Then the one that the simulator last saw.
    let looks = RwSignal::new(BTreeMap::new());
    let typed_widths = RwSignal::new(BTreeMap::<String, String>::new());
    let seen_widths = RwSignal::new(BTreeMap::new());
    Effect::new(move || {
        current.openings.track();
        wanted.set(first.into());
        looks.set(BTreeMap::new());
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
        if let Some(((name, _), output)) = inspector.element.get().zip(run.output.get_untracked()) {
            wanted.set(output.results().iter().find(|own| own.passed_as == name).map_or(name, |own| own.name.clone()));
        }
    });

    let name = Memo::new(move |_| {
        let output = run.output.get()?;
        Some(
            output
                .results()
                .iter()
                .find(|own| own.name == *wanted.read())
                .or_else(|| leading(output.results()))?
                .name
                .clone(),
        )
    });
    Effect::new(move || player.watched.set(name.get().unwrap_or_default()));
    let at_the_end =
        move || run.output.get()?.results().iter().find(|own| Some(&own.name) == name.read().as_ref()).cloned();
    let is_before = Memo::new(move |_| state.get() == State::Before);
    let summed = Memo::new(move |_| {
        let buffer = at_the_end()?;
        let frame = player.frame.get();
        let moving =
            frame.filter(|frame| frame.buffer == buffer.name).map(|frame| buffer.ending_as(frame.bytes.clone()));
        Some(Summed::new(moving.unwrap_or(buffer), is_before.get()))
    });
    let earlier = Memo::new(move |_| {
        let output = run.output.get().filter(|_| state.get() == State::Both)?;
        Some(Summed::new(counterpart(&at_the_end()?, output.results()).clone(), true))
    });
    let look_of = move |buffer: &Buffer| {
        looks.read().get(&buffer.name).copied().or(buffer.layout.map(Look::Pixels)).unwrap_or(Look::HeatMap)
    };
    let look = Memo::new(move |_| at_the_end().map_or(Look::HeatMap, |buffer| look_of(&buffer)));
    let columns_of = move |buffer: &Buffer| {
        let typed = typed_widths.read().get(&buffer.name).and_then(|text| text.trim().parse().ok());
        let numbers = look_of(buffer)
            .layout()
            .map_or(1, |layout| if layout.has_planes() { 1 } else { layout.numbers().div_ceil(buffer.after.stride) });
        let seen =
            seen_widths.read().get(&buffer.passed_as).filter(|_| buffer.layout.is_none()).map(|width| width / numbers);
        buffer.columns(typed.or(seen))
    };
    let columns = Memo::new(move |_| Some(columns_of(&at_the_end()?)));
    let drawn = Memo::new(move |_| {
        let summed = summed.get()?;
        let columns = columns.get()?;
        if state.get() != State::Writes {
            return Some(summed.drawn(look.get(), columns));
        }
        let counts = Drawn::new(&summed.buffer.passed_as, &write_counts(&summed.buffer)?, None, columns);
        Some(Shared::new(Drawn { scale: Scale::WriteCounts, ..counts }))
    });
    let drawn_earlier = Memo::new(move |_| {
        earlier.get().map(|own| {
            own.drawn(
                if own.buffer.layout.is_some() { look_of(&own.buffer) } else { look.get() },
                columns_of(&own.buffer),
            )
        })
    });
    let in_view = move || {
        let summed = summed.get()?;
        let drawn = drawn.get()?;
        Some(InView {
            name: summed.buffer.name.clone(),
            values: summed.values().clone(),
            shape: summed.buffer.shape(drawn.columns, look.get().layout()),
            drawn,
        })
    };
    let facts = move || {
        summed
            .get()
            .zip(columns.get())
            .map(|(summed, columns)| facts(&summed, columns, look.get(), player.frame.read().is_some()))
            .unwrap_or_default()
    };

    let names = move || {
        Vec::from_iter(run.output.get().iter().flat_map(|output| output.results()).map(|buffer| buffer.name.clone()))
    };
    let label = move || match state.get() {
        State::Writes => format!("{}, writes", name.get().unwrap_or_default()),
        _ => summed.get().map(|own| own.label()).unwrap_or_default(),
    };
    let earlier_label = move || earlier.get().map(|own| own.label()).unwrap_or_default();
    let caption = move || {
        let is_recorded = run.output.get().is_some_and(|output| output.truth() == Truth::Recorded);
        vec![
            label(),
            format!("{}: {}", if is_recorded { "Recorded on the GPU" } else { "Modelled by the simulator" }, facts()),
        ]
    };
    let choose_state = move |place: usize| {
        state.set(STATES[place]);
        inspector.insists.update(|insists| *insists |= STATES[place] == State::Writes);
    };
    let is_plot =
        Memo::new(move |_| matches!(look.get(), Look::Line | Look::Histogram) && state.get() != State::Writes);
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
    let figure = move || view! { <Show when=move || is_plot.get() fallback=picture>{move || summed.get()?.plot(look.get(), earlier.get().as_deref())}</Show> };
    let figures = move || {
        view! {
            <Show when=move || state.get() == State::Both fallback=figure>
                <div class="comparison">
                    <div>
                        <h3>{earlier_label}</h3>
                        <Show when=move || is_plot.get() fallback=move || view! { <BufferPicture drawn=drawn_earlier label=earlier_label caption=move || vec![earlier_label()] /> }>
                            {move || earlier.get()?.plot(look.get(), summed.get().as_deref())}
                        </Show>
                    </div>
                    <div><h3>{label}</h3> {figure()}</div>
                </div>
            </Show>
        }
    };

    view! {
        <Printed />
        <Show when=move || name.read().is_some()>
            <div class="toolbar output-tools">
                <Select
                    label="Buffer"
                    class="title code"
                    options=names
                    chosen=move || place_in(&names(), &name.get().unwrap_or_default())
                    on_choose=move |place: usize| wanted.set(names()[place].clone())
                />
                <span class="last" />
                <Select
                    label="Shown as"
                    options=Vec::from_iter(Look::all().into_iter().map(Look::name))
                    chosen=move || place_in(&Look::all(), &look.get())
                    on_choose=move |place: usize| looks.write().extend([(name.get().unwrap_or_default(), Look::all()[place])])
                />
                <Show when=move || look.get() != Look::Numbers>
                    <Segmented label="State" options=["Before", "After", "Both", "Writes"] chosen=move || state.get() as usize on_choose=choose_state />
                </Show>
                <SaveMenu in_view />
            </div>
            <p class="faint facts" role="note" aria-label="About the buffer">{facts}</p>
            <Show when=move || look.get() == Look::Numbers fallback=figures>
                <Numbers buffer=move || summed.get().map(|summed| summed.buffer.clone()) />
            </Show>
            <Rounds />
        </Show>
        <Touches>
            <Button on_press=on_step><InTerms words=|terms| format!("Step through this {}", terms.item) /></Button>
            <Button on_press=on_groups><InTerms words=|terms| format!("Show the {}s", terms.group) /></Button>
        </Touches>
    }
}

/// `None` until the simulator has counted them.
fn write_counts(buffer: &Buffer) -> Option<Values> {
    let found = store().inspector.found()?;
    let region = found.inspection.regions.iter().find(|region| region.name == buffer.passed_as)?;
    let bytes = if region.writes.is_empty() { Bytes::zeros(region.length as usize) } else { region.writes.clone() };
    Some(Values { bytes, scalar: Scalar::UChar, lanes: 1, stride: 1 })
}

fn sum_text(sum: Number) -> String {
    match sum {
        Number::Whole(whole) => format!("{}{}", if whole < 0 { "-" } else { "" }, grouped(whole.unsigned_abs())),
        _ => sum.to_string(),
    }
}

fn facts(Summed { buffer, summary, is_before }: &Summed, columns: u32, look: Look, is_moving: bool) -> String {
    let mut text = buffer.size_text(columns);
    text += &match summary {
        Some(Summary { least, .. }) if buffer.after.scalar_count() == 1 => format!(", which is {least}."),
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
    if buffer.after.lanes > 1 && look == Look::HeatMap {
        text += " An element is coloured by the mean of its numbers.";
    }
    match buffer.has_changed {
        _ if *is_before || is_moving => {}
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
    if buffer.passed_as.is_empty() {
        text += " The launch that is shown does not take it.";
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
    let run = store().run;
    let text = move || run.output.get().map(|output| output.report.run.printed.clone()).unwrap_or_default();
    let is_barren = move || run.output.get().is_some_and(|output| output.results().is_empty()) && text().is_empty();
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
