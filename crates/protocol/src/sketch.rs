//! A drawing as plain data: some panels of cells, lines and labels, between two sentences.

use ndrange_findings::CostSite;
use ndrange_source::Line;
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

/// A step's figure, before and after its question is answered.
#[derive(Debug, Deserialize, Serialize)]
pub struct StepSketches {
    pub question: Sketch,
    pub answer: Sketch,
    /// The line of the source that they are about.
    pub line: Option<Line>,
    /// The accesses and branches that they are about.
    pub sites: Vec<CostSite>,
}

/// Its sentences and its panels' captions may have the markup of a `Phrase`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Sketch {
    pub heading: String,
    /// They are drawn to one scale, but for their `zoom`.
    pub panels: Vec<Panel>,
    pub caption: String,
}

/// Its unit is one cell.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Panel {
    pub caption: String,
    pub width: f64,
    pub height: f64,
    pub zoom: f64,
    /// Whether its height may follow the room, so that its cells are not square. Such a panel stands alone.
    pub stretches: bool,
    /// Later ones lie on top.
    pub paths: Vec<Path>,
    pub labels: Vec<Label>,
}

/// All of a panel's shapes that look alike.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Path {
    pub is_line: bool,
    pub tone: Tone,
    /// As SVG has it.
    pub data: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Label {
    pub text: String,
    /// Its middle.
    pub x: f64,
    pub y: f64,
    /// The width that each letter may take. It is 0 for a row's name, which stands left of the panel.
    pub letter_width: f64,
    /// That of what lies under it.
    pub tone: Tone,
}

/// What a shape stands for. The style sheet gives each its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Tone {
    Blank,
    /// What the question asks for.
    Unknown,
    Item,
    Padding,
    /// An item within its group, or an element that was touched.
    Member,
    Lane,
    Group,
    Good,
    Fair,
    Wrong,
    Chosen,
}
