//! Which buffer the Output tab shows and how, and the pictures that follow from that.

use std::collections::BTreeMap;

use leptos::prelude::*;
use ndrange_experiment::Key;
use ndrange_figures::output::Scale;
use ndrange_protocol::{Buffer, leading};
use ndrange_text::inserted;
use ndrange_values::{Bytes, Scalar, Values};

use super::buffer_picture::Drawing;
use super::buffer_snapshot::{ShownAs, Snapshot};
use crate::ui::state::{CurrentRun, Shared, Store, store};

/// Which of a buffer's states is shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Before,
    After,
    Both,
    /// How often each element was written.
    Writes,
}

/// What the visitor has chosen. The maps go by a buffer's name.
#[derive(Clone, Copy)]
pub struct OutputChoices {
    pub buffer: RwSignal<String>,
    pub stage: RwSignal<Stage>,
    shown_as: Memo<BTreeMap<String, String>>,
    typed_widths: Memo<BTreeMap<String, String>>,
    /// The row lengths that the simulator last saw, which serve until one is typed.
    seen_widths: RwSignal<BTreeMap<String, u32>>,
}

impl OutputChoices {
    /// `first` is the buffer to show until the visitor chooses one.
    pub fn new(first: &'static str) -> Self {
        let Store { current, run, inspector, .. } = *store();
        let buffer = RwSignal::new(first.to_owned());
        let stage = RwSignal::new(Stage::After);
        let by_buffer = |key| Memo::new(move |_| current.experiment.read().texts_by_buffer(key));
        let shown_as = by_buffer(Key::ShownAs);
        let typed_widths = by_buffer(Key::ShownWidth);
        let seen_widths = RwSignal::new(BTreeMap::new());
        Effect::new(move || {
            current.openings.track();
            buffer.set(first.into());
            seen_widths.set(BTreeMap::new());
        });
        Effect::new(move || {
            if let Some(inspected) = inspector.inspected() {
                let regions = inspected.inspection.regions.iter();
                seen_widths.set(inserted(regions.filter_map(|region| Some((region.name.clone(), region.row_length?)))));
            }
        });
        // Choosing an element anywhere brings its buffer into view.
        Effect::new(move || {
            if let Some((name, _)) = inspector.element.get()
                && let Some(output) = run.output.get_untracked()
            {
                let passed = output.results().iter().find(|result| result.passed_as == name);
                buffer.set(passed.map_or(name, |passed| passed.name.clone()));
            }
        });
        Self { buffer, stage, shown_as, typed_widths, seen_widths }
    }

    fn way_to_show(self, buffer: &Buffer) -> ShownAs {
        let key = self.shown_as.read().get(&buffer.name).cloned().unwrap_or_default();
        let chosen = ShownAs::all().into_iter().find(|way| way.key() == key);
        chosen.or(buffer.layout.map(ShownAs::Pixels)).unwrap_or(ShownAs::HeatMap)
    }

    fn columns_of(self, buffer: &Buffer) -> u32 {
        let typed = self.typed_widths.read().get(&buffer.name).and_then(|text| text.trim().parse().ok());
        let elements_per_cell = match self.way_to_show(buffer).layout() {
            Some(layout) if !layout.has_planes() => layout.numbers().div_ceil(buffer.after.stride),
            _ => 1,
        };
        let seen = match self.seen_widths.read().get(&buffer.passed_as) {
            Some(width) if buffer.layout.is_none() => Some(width / elements_per_cell),
            _ => None,
        };
        buffer.columns(typed.or(seen))
    }
}

#[derive(Clone, Copy)]
pub struct OutputState {
    pub stage: RwSignal<Stage>,
    /// That of the buffer in view.
    pub name: Memo<Option<String>>,
    pub snapshot: Memo<Option<Shared<Snapshot>>>,
    /// What stands beside it when both stages are shown.
    pub earlier: Memo<Option<Shared<Snapshot>>>,
    pub shown_as: Memo<ShownAs>,
    pub columns: Memo<Option<u32>>,
    pub drawing: Memo<Option<Shared<Drawing>>>,
    pub earlier_drawing: Memo<Option<Shared<Drawing>>>,
    pub is_plot: Memo<bool>,
}

impl OutputState {
    pub fn new(choices: OutputChoices) -> Self {
        let Store { run, player, .. } = *store();
        let OutputChoices { buffer: wanted, stage, .. } = choices;
        let name = Memo::new(move |_| {
            let output = run.output.get()?;
            let chosen = output.results().iter().find(|buffer| buffer.name == *wanted.read());
            Some(chosen.or_else(|| leading(output.results()))?.name.clone())
        });
        Effect::new(move || player.watched.set(name.get().unwrap_or_default()));
        let is_before = Memo::new(move |_| {
            stage.get() == Stage::Before || player.position().is_some_and(|position| position.done == 0)
        });
        let snapshot = Memo::new(move |_| {
            let mut buffer = result_named(run, name)?;
            if let Some(frame) = player.frame.get()
                && frame.buffer == buffer.name
            {
                buffer = buffer.ending_as(frame.bytes.clone());
            }
            Some(Snapshot::new(buffer, is_before.get()))
        });
        let earlier = Memo::new(move |_| {
            let output = run.output.get()?;
            if stage.get() != Stage::Both {
                return None;
            }
            Some(Snapshot::new(counterpart(&result_named(run, name)?, output.results()).clone(), true))
        });
        let shown_as =
            Memo::new(move |_| result_named(run, name).map_or(ShownAs::HeatMap, |buffer| choices.way_to_show(&buffer)));
        let columns = Memo::new(move |_| Some(choices.columns_of(&result_named(run, name)?)));
        let drawing = Memo::new(move |_| {
            let snapshot = snapshot.get()?;
            let columns = columns.get()?;
            if stage.get() != Stage::Writes {
                return Some(snapshot.drawing(shown_as.get(), columns));
            }
            let counts = Drawing::new(&snapshot.buffer.passed_as, &write_counts(&snapshot.buffer)?, None, columns);
            Some(Shared::new(Drawing { scale: Scale::WriteCounts, ..counts }))
        });
        let earlier_drawing = Memo::new(move |_| {
            let earlier = earlier.get()?;
            let buffer = &earlier.buffer;
            let shown_as = if buffer.layout.is_some() { choices.way_to_show(buffer) } else { shown_as.get() };
            Some(earlier.drawing(shown_as, choices.columns_of(buffer)))
        });
        let is_plot = Memo::new(move |_| {
            matches!(shown_as.get(), ShownAs::Line | ShownAs::Histogram) && stage.get() != Stage::Writes
        });
        Self { stage, name, snapshot, earlier, shown_as, columns, drawing, earlier_drawing, is_plot }
    }
}

/// As it is at the end of the run.
fn result_named(run: &CurrentRun, name: Memo<Option<String>>) -> Option<Buffer> {
    run.output.get()?.results().iter().find(|buffer| Some(&buffer.name) == name.read().as_ref()).cloned()
}

/// An output that starts blank is best seen beside the input that it was made from.
fn counterpart<'a>(buffer: &'a Buffer, results: &'a [Buffer]) -> &'a Buffer {
    let is_blank = |buffer: &Buffer| buffer.before.summary().is_none_or(|summary| summary.least == summary.most);
    let is_alike = |other: &Buffer| {
        let are_pictures = other.layout.is_some() && buffer.layout.is_some();
        are_pictures || other.before.element_count() == buffer.before.element_count()
    };
    if !is_blank(buffer) {
        return buffer;
    }
    results.iter().find(|other| is_alike(other) && !is_blank(other)).unwrap_or(buffer)
}

/// `None` until the simulator has counted them.
fn write_counts(buffer: &Buffer) -> Option<Values> {
    let inspected = store().inspector.inspected()?;
    let region = inspected.inspection.regions.iter().find(|region| region.name == buffer.passed_as)?;
    let bytes = if region.writes.is_empty() { Bytes::zeros(region.length as usize) } else { region.writes.clone() };
    Some(Values { bytes, scalar: Scalar::UChar, lanes: 1, stride: 1 })
}
