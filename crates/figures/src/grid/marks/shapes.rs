//! The rectangles, lines and labels that the page draws over the colours.

/// x, y, width and height in CSS pixels.
pub type Rect = [f64; 4];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Label {
    pub text: String,
    pub at_px: [f64; 2],
}

#[derive(Debug, Default)]
pub struct Marks {
    /// Positions of vertical, then horizontal lines.
    pub cell_lines: [Vec<f64>; 2],
    pub group_lines: [Vec<f64>; 2],
    /// Far out, a line every so many groups stands in for their borders.
    pub lattice_lines: [Vec<f64>; 2],
    /// Edges, with no thickness, between cells of different subgroups.
    pub subgroup_edges: Vec<Rect>,
    /// Edges where the cells end short of a whole row.
    pub ragged_edges: Vec<Rect>,
    /// Whether parts of the sheet hold no cells, so that no line may be drawn there.
    pub has_gaps: bool,
    /// One cell, if the launch is small enough for its cells to be drawn as separate tiles.
    pub tile: Option<Rect>,
    /// The outlines of a 1D launch's groups, where each has a panel.
    pub group_panels: Vec<Rect>,
    pub padding: Vec<Rect>,
    pub idle_lanes: Vec<Rect>,
    /// The remainders of a split launch.
    pub later_enqueues: Vec<Rect>,
    /// The items whose recorded IDs are not the computed ones.
    pub disagreeing: Vec<Rect>,
    /// The items that a finding or an element points at.
    pub marked: Vec<Rect>,
    pub selected_group: Option<Rect>,
    pub selected_item: Option<Rect>,
    /// Numbers on light cells, on dark cells, and on padding.
    pub numbers: [Vec<Label>; 3],
    pub number_font_px: f64,
    pub captions: Vec<Label>,
    /// The global IDs that go with each caption, where there is room for them.
    pub spans: Vec<Label>,
    /// The numbers on the lower axis, and on the left one.
    pub ticks: [Vec<Label>; 2],
    pub axis_titles: [Label; 2],
}
