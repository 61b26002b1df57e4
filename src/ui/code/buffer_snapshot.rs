//! A buffer before or after a run, and the ways to show it.

use leptos::prelude::*;
use ndrange_experiment::PixelLayout;
use ndrange_figures::output::Plot;
use ndrange_protocol::Buffer;
use ndrange_text::grouped;
use ndrange_values::{Number, Summary, Values};

use super::buffer_picture::Drawing;
use super::plot::PlotFigure;
use crate::ui::state::Shared;

/// Counting the changed elements takes a second pass, which would be felt on a larger buffer.
const MOST_COMPARED_BYTES: usize = 1 << 22;

#[derive(Clone, Copy, PartialEq)]
pub enum ShownAs {
    HeatMap,
    Pixels(PixelLayout),
    Line,
    Histogram,
    Numbers,
}

impl ShownAs {
    pub fn all() -> Vec<Self> {
        let mut ways = vec![Self::HeatMap];
        ways.extend(PixelLayout::ALL.map(Self::Pixels));
        ways.extend([Self::Line, Self::Histogram, Self::Numbers]);
        ways
    }

    pub fn name(self) -> String {
        let name = match self {
            Self::HeatMap => "Heat map",
            Self::Pixels(layout) => layout.name(),
            Self::Line => "Line",
            Self::Histogram => "Histogram",
            Self::Numbers => "Numbers",
        };
        name.into()
    }

    /// Its name in a link.
    pub fn key(self) -> &'static str {
        match self {
            Self::HeatMap => "heatMap",
            Self::Pixels(layout) => layout.into(),
            Self::Line => "line",
            Self::Histogram => "histogram",
            Self::Numbers => "numbers",
        }
    }

    pub fn layout(self) -> Option<PixelLayout> {
        if let Self::Pixels(layout) = self { Some(layout) } else { None }
    }
}

/// A buffer at one time, with the figures that take a pass over all of it.
pub struct Snapshot {
    pub buffer: Buffer,
    is_before: bool,
    summary: Option<Summary>,
}

impl Snapshot {
    pub fn new(buffer: Buffer, is_before: bool) -> Shared<Self> {
        let summary = if is_before { buffer.before.summary() } else { buffer.after.summary() };
        Shared::new(Self { buffer, is_before, summary })
    }

    pub fn values(&self) -> &Values {
        if self.is_before { &self.buffer.before } else { &self.buffer.after }
    }

    pub fn label(&self) -> String {
        format!("{}, {}", self.buffer.name, if self.is_before { "before" } else { "after" })
    }

    pub fn drawing(&self, shown_as: ShownAs, columns: u32) -> Shared<Drawing> {
        let drawing = Drawing::new(&self.buffer.passed_as, self.values(), self.summary, columns);
        Shared::new(drawing.in_layout(shown_as.layout(), self.summary))
    }

    /// A histogram shares its range with that of the snapshot `beside` it.
    pub fn plot(&self, shown_as: ShownAs, beside: Option<&Self>) -> Option<impl IntoView + use<>> {
        let beside = beside.filter(|other| other.values().scalar == self.values().scalar);
        let is_histogram = shown_as == ShownAs::Histogram;
        let plot = if is_histogram {
            Plot::histogram(self.values(), self.summary?, beside.and_then(|other| other.summary))
        } else {
            Plot::line(self.values(), self.summary?)
        };
        Some(view! { <PlotFigure plot is_histogram label=self.label() /> })
    }

    /// A few sentences on its size and its values. `is_playing` says that it is a frame of a sequence's rounds.
    pub fn facts(&self, columns: u32, shown_as: ShownAs, is_playing: bool) -> String {
        let Self { buffer, summary, is_before } = self;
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
        if let Some(summary) = summary
            && summary.not_finite > 0
        {
            text +=
                &format!(" That leaves out {} that are NaN or infinite, drawn in cyan.", grouped(summary.not_finite));
        }
        if buffer.after.lanes > 1 && shown_as == ShownAs::HeatMap {
            text += " An element is coloured by the mean of its numbers.";
        }
        if !is_before && !is_playing {
            if !buffer.has_changed {
                text += " The kernel left it unchanged.";
            } else if buffer.after.bytes.len() <= MOST_COMPARED_BYTES {
                let changed = buffer.after.differences(&buffer.before).count() as u32;
                text += &format!(" The kernel changed {} of them.", grouped(changed));
            }
        }
        if buffer.passed_as.is_empty() {
            text += " The launch that is shown does not take it.";
        }
        text
    }
}

fn sum_text(sum: Number) -> String {
    match sum {
        Number::Whole(whole) => format!("{}{}", if whole < 0 { "-" } else { "" }, grouped(whole.unsigned_abs())),
        _ => sum.to_string(),
    }
}
