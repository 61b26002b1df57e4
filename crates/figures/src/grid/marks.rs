//! Everything drawn over the colours: borders, numbers, captions and axes, as plain geometry.

use std::ops::Range as Span;

use ndrange_experiment::Colouring;
use ndrange_launch::{Fit, Ids, Part, Sizes};
use ndrange_trace::Trace;

use super::camera::{Camera, Viewport};
use super::colouring::Shading;
use super::layout::{Axis, CAPTION_PX, Cell, Layout};

/// Lines closer together than this would hide what they separate.
const SMALLEST_OUTLINED_PX: f64 = 8.0;
const MOST_TILES: u32 = 4096;
const LATTICE_PX: f64 = 20.0;
const SMALLEST_FONT_PX: f64 = 9.0;
/// A digit's width in the monospace font, as a share of the font size.
const DIGIT_WIDTH: f64 = 0.6;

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
    pub ticks: [Vec<Label>; 2],
    pub axis_titles: [Label; 2],
}

/// Whether groups are too thin, across or down, for all their borders to be drawn.
pub fn hides_borders(layout: &Layout, camera: &Camera) -> bool {
    layout.axes.iter().any(|axis| f64::from(axis.period) * camera.cell_px < SMALLEST_OUTLINED_PX)
}

/// How many groups lie between the lines that then stand in for borders, across and down.
pub fn lattice(layout: &Layout, camera: &Camera) -> Option<[u32; 2]> {
    let groups = |axis: Axis| match f64::from(axis.period) * camera.cell_px {
        SMALLEST_OUTLINED_PX.. => 1,
        px => ((LATTICE_PX / px).ceil() as u32).next_power_of_two().min(axis.cells.div_ceil(axis.period)),
    };
    (hides_borders(layout, camera) && !layout.has_panels()).then(|| layout.axes.map(groups))
}

/// So that it shows within the selection's outline.
fn inset([x, y, width, height]: Rect) -> Rect {
    let gap = (width / 5.0).min(4.0).floor();
    [x + gap, y + gap, width - 2.0 * gap, height - 2.0 * gap]
}

/// About the width of a caption.
fn text_px(text: &str) -> f64 {
    text.chars().count() as f64 * 7.0
}

fn first_that_fits(texts: impl IntoIterator<Item = String>, width_px: f64) -> String {
    texts.into_iter().find(|text| text_px(text) <= width_px).unwrap_or_default()
}

struct Scene<'a> {
    trace: &'a Trace,
    shading: &'a Shading<'a>,
    layout: &'a Layout,
    camera: &'a Camera,
    viewport: &'a Viewport,
    visible: [Span<u32>; 2],
}

impl Marks {
    pub fn new(
        trace: &Trace,
        shading: &Shading,
        layout: &Layout,
        camera: &Camera,
        viewport: &Viewport,
        selected: Option<Ids>,
        marked: &[Sizes],
    ) -> Self {
        let visible = [0, 1].map(|direction| camera.visible(layout, viewport, direction));
        let scene = Scene { trace, shading, layout, camera, viewport, visible };
        let item_rect = |position: Ids| scene.rect(layout.place_of(position), [1, 1]);
        let mut marks = Self {
            cell_lines: [0, 1].map(|direction| scene.lines(direction, 1)),
            group_lines: [0, 1].map(|direction| scene.lines(direction, layout.axes[direction].period)),
            disagreeing: trace.recording.iter().flat_map(|found| &found.disagreeing).copied().map(item_rect).collect(),
            marked: marked.iter().filter_map(|&id| trace.range.position_of_id(id)).map(item_rect).map(inset).collect(),
            selected_group: selected.map(|position| {
                let (corner, size) = layout.group_box(&trace.range, position);
                scene.rect(corner, size)
            }),
            selected_item: selected.map(item_rect),
            has_gaps: layout.is_wrapped() || layout.has_panels(),
            ..Self::default()
        };
        if let Some(groups) = lattice(layout, camera) {
            marks.lattice_lines = [0, 1].map(|direction| match groups[direction] {
                1 => Vec::new(),
                count => scene.lines(direction, count * layout.axes[direction].period),
            });
        }
        if camera.cell_px >= SMALLEST_OUTLINED_PX {
            scene.mark_cells(&mut marks);
        }
        scene.mark_panels(&mut marks);
        if viewport.has_axes() {
            scene.mark_axes(&mut marks);
        }
        marks
    }
}

impl Scene<'_> {
    fn px(&self, direction: usize, cell: u32) -> f64 {
        self.camera.px_from_cell(direction, cell.into())
    }

    fn rect(&self, corner: [u32; 2], size: [u32; 2]) -> Rect {
        self.camera.rect(corner, size)
    }

    fn visible_panels(&self, direction: usize) -> Span<u32> {
        let pitch = self.layout.axes[direction].pitch();
        let visible = &self.visible[direction];
        visible.start / pitch..visible.end.div_ceil(pitch)
    }

    /// The cells of a panel that are in view.
    fn visible_in(&self, direction: usize, panel: u32) -> Span<u32> {
        let axis = &self.layout.axes[direction];
        let visible = &self.visible[direction];
        let start = axis.join(panel, 0);
        visible.start.saturating_sub(start)..(visible.end - start).min(axis.cells)
    }

    /// A line every so many cells, and at each panel's far edge.
    fn lines(&self, direction: usize, every: u32) -> Vec<f64> {
        if f64::from(every) * self.camera.cell_px < SMALLEST_OUTLINED_PX {
            return Vec::new();
        }
        let axis = &self.layout.axes[direction];
        let of_panel = |panel| {
            let cells = self.visible_in(direction, panel);
            (cells.start / every..=cells.end.div_ceil(every))
                .map(move |line| self.px(direction, axis.join(panel, (line * every).min(axis.cells))))
        };
        self.visible_panels(direction).flat_map(of_panel).collect()
    }

    fn mark_cells(&self, marks: &mut Marks) {
        let range = &self.trace.range;
        let cell_px = self.camera.cell_px;
        marks.tile = (range.item_count() <= MOST_TILES).then(|| self.rect([0, 0], [1, 1]));
        let fitting_font_px = (cell_px * 0.5 + 6.5) / (self.shading.longest_number() as f64 * DIGIT_WIDTH);
        marks.number_font_px = fitting_font_px.min(cell_px * 0.62).min(cell_px * 0.15 + 9.0).floor();
        let record_at = |place: [u32; 2]| match self.layout.cell_at(place) {
            Cell::Item(position) => {
                range.locate(position).map(|(enqueue, within)| (enqueue, self.trace.record(enqueue, within)))
            }
            _ => None,
        };
        for y in self.visible[1].clone() {
            for x in self.visible[0].clone() {
                let rect = self.rect([x, y], [1, 1]);
                let cell = self.layout.cell_at([x, y]);

                let padding = match cell {
                    Cell::Item(position) => range.is_padding(position),
                    Cell::IdleLane => {
                        marks.idle_lanes.push(rect);
                        continue;
                    }
                    Cell::Empty => {
                        let is_filled = |place| self.layout.cell_at(place) != Cell::Empty;
                        marks.ragged_edges.extend((x > 0 && is_filled([x - 1, y])).then(|| self.rect([x, y], [0, 1])));
                        marks.ragged_edges.extend((y > 0 && is_filled([x, y - 1])).then(|| self.rect([x, y], [1, 0])));
                        continue;
                    }
                };
                if padding {
                    marks.padding.push(rect);
                }
                if marks.number_font_px >= SMALLEST_FONT_PX
                    && let Some((enqueue, record)) = record_at([x, y])
                {
                    let [red, green, blue] = self.shading.colour(enqueue, &record).map(u32::from);
                    let dark = 2 * red + 7 * green + blue < 1280;
                    let label =
                        Label { text: self.shading.number(enqueue, &record), at_px: self.camera.centre_of([x, y]) };
                    marks.numbers[if padding { 2 } else { dark.into() }].push(label);
                }
                if self.shading.colouring == Colouring::Subgroup {
                    let subgroup = |place| record_at(place).map(|(_, record)| record.lane.subgroup);
                    let own = subgroup([x, y]);
                    if subgroup([x + 1, y]).is_some_and(|next| Some(next) != own) {
                        marks.subgroup_edges.push(self.rect([x + 1, y], [0, 1]));
                    }
                    if subgroup([x, y + 1]).is_some_and(|next| Some(next) != own) {
                        marks.subgroup_edges.push(self.rect([x, y + 1], [1, 0]));
                    }
                }
            }
        }
    }

    fn mark_panels(&self, marks: &mut Marks) {
        let range = &self.trace.range;
        let [across, down] = &self.layout.axes;
        let later_parts = range.parts.get(1..).unwrap_or_default();
        if self.layout.is_wrapped() {
            let boxes = later_parts.iter().map(|part| self.layout.group_box(range, part.start));
            marks.later_enqueues = boxes.map(|(corner, size)| self.rect(corner, size)).collect();
        }
        let width_px = f64::from(across.cells) * self.camera.cell_px;
        if self.layout.has_panels() && width_px.min(f64::from(down.pitch()) * self.camera.cell_px) < 16.0 {
            return;
        }
        let captioned = self.layout.has_panels()
            && (down.panels == 1 || f64::from(down.gap) * self.camera.cell_px >= CAPTION_PX - 8.0);
        let rows = self.visible_panels(1);
        // The next row's caption comes into view before its cells do.
        for panel_y in rows.start..(rows.end + 1).min(down.panels) {
            for panel_x in self.visible_panels(0) {
                let Cell::Item(first) = self.layout.cell_in((panel_x, 0), (panel_y, 0)) else { continue };
                let [x, y, ..] = self.rect(self.layout.place_of(first), [0, 0]);
                if self.layout.is_wrapped() && self.layout.has_panels() {
                    marks.group_panels.push(self.rect(self.layout.place_of(first), [across.cells, down.cells]));
                    if captioned {
                        self.caption_group(marks, first, [x, y], width_px);
                    }
                } else if captioned {
                    marks.captions.push(Label { text: self.slice_caption(first, width_px), at_px: [x, y - 11.0] });
                }
                let in_slice = |part: &&Part| first[2].wrapping_sub(part.start[2]) < part.size[2];
                for part in later_parts.iter().filter(in_slice).filter(|_| !self.layout.is_wrapped()) {
                    let corner = self.layout.place_of([part.start[0], part.start[1], first[2]]);
                    marks.later_enqueues.push(self.rect(corner, [part.size[0], part.size[1]]));
                }
            }
        }
    }

    /// Names the group that starts at `first`, and its global IDs: on a line of their own if there is room.
    fn caption_group(&self, marks: &mut Marks, first: Ids, [left, top]: [f64; 2], width_px: f64) {
        let range = &self.trace.range;
        let down = &self.layout.axes[1];
        let last = [first[0] + range.group_around(first).1[0] - 1, 0, 0];
        let Some((start, end)) = self.trace.item_at(first).zip(self.trace.item_at(last)) else { return };
        let group = start.record.ids.group[0];
        let enqueue =
            (range.plan.launch().fit == Fit::Split).then(|| format!("enqueue {}, group {group}", start.enqueue + 1));
        let name =
            first_that_fits(enqueue.into_iter().chain([format!("group {group}"), group.to_string()]), width_px + 8.0);
        let x = left.max(self.viewport.corner_px[0]).min(left + width_px - text_px(&name));
        let above_px =
            if down.panels == 1 { top } else { self.px(1, 0).min(f64::from(down.gap) * self.camera.cell_px - 6.0) };
        let (name_y, span_x) = if above_px >= 44.0 { (top - 34.0, x) } else { (top - 15.0, x + text_px(&name) + 10.0) };
        let ids = format!("{} to {}", start.global_id[0], end.global_id[0]);
        // Every group gets the same form, so the last group's longer numbers must fit too.
        let longest = 2 * range.id_at(self.layout.last_position())[0].to_string().len() + " to ".len();
        let room_px = left + width_px - span_x - 7.0 * longest.saturating_sub(ids.len()) as f64;
        let span = first_that_fits([format!("global IDs {ids}"), ids], room_px);
        marks.spans.push(Label { text: span, at_px: [span_x, top - 15.0] });
        marks.captions.push(Label { text: name, at_px: [x, name_y] });
    }

    fn slice_caption(&self, first: Ids, width_px: f64) -> String {
        let Some(item) = self.trace.item_at(first) else { return String::new() };
        let ids = item.record.ids;
        let z = item.global_id[2];
        let clauses =
            [format!("z={z}"), format!(" · group z={}", ids.group[2]), format!(" · local z={}", ids.local[2])];
        first_that_fits((1..=3).rev().map(|count| clauses[..count].concat()), width_px)
    }

    fn mark_axes(&self, marks: &mut Marks) {
        let range = &self.trace.range;
        let wrapped = self.layout.is_wrapped();
        let [left, top] = self.viewport.corner_px;
        let [right, bottom] = [left + self.viewport.size_px[0], top + self.viewport.size_px[1]];
        // The axes hug the sheet while its edge is in view.
        let axis_x = self.px(0, 0).max(left).min(right);
        let axis_y = self.px(1, self.layout.axes[1].length()).max(top).min(bottom);
        let id = |axis: usize, position: u32| (u64::from(range.offset[axis]) + u64::from(position)).to_string();
        let item = |column, row| match self.layout.cell_in(column, row) {
            Cell::Item(position) => Some(position),
            _ => None,
        };

        let widest = if wrapped { self.layout.axes[0].cells.to_string() } else { id(0, range.extent[0]) };
        for (direction, spacing_px) in [(0, 7.3 * widest.len() as f64 + 18.0), (1, 20.0)] {
            let axis = &self.layout.axes[direction];
            for (panel, cell) in self.ticks(direction, axis, (spacing_px / self.camera.cell_px).ceil() as u32) {
                let text = match (wrapped, direction) {
                    (true, _) if self.layout.has_panels() && (direction == 0 || cell > 0) => None,
                    (true, 0) => item((0, cell), (0, 0)).map(|position| format!("+{}", position[0])),
                    (true, _) => item((0, 0), (panel, cell)).map(|position| id(0, position[0])),
                    // Slices too small for two ticks would all read the same.
                    (false, _) if axis.panels > 1 && f64::from(axis.pitch()) * self.camera.cell_px < spacing_px => None,
                    (false, _) => Some(id(direction, cell)),
                };
                let along = self.camera.px_from_cell(direction, f64::from(axis.join(panel, cell)) + 0.5);
                let (at_px, span) = match direction {
                    0 => ([along, axis_y + 12.0], left..right - 6.0),
                    _ => ([axis_x - 7.0, along], top + 5.0..bottom),
                };
                marks.ticks[direction].extend(text.filter(|_| span.contains(&along)).map(|text| Label { text, at_px }));
            }
        }

        let middle = |direction: usize, start: f64, end: f64| {
            (self.px(direction, 0).max(start) + self.px(direction, self.layout.axes[direction].length()).min(end)) / 2.0
        };
        let titles = match (wrapped, self.layout.has_panels() && marks.captions.is_empty()) {
            (true, _) if self.layout.has_panels() => {
                ["each box is a group, and they are read like text", "first global ID"]
            }
            (true, _) => ["place in the row", "first global ID of the row"],
            (_, true) => ["global ID x; z runs across, then down", "global ID y"],
            _ => ["global ID x", "global ID y"],
        };
        marks.axis_titles = [
            Label { text: titles[0].into(), at_px: [middle(0, left, right), axis_y + 29.0] },
            Label { text: titles[1].into(), at_px: [axis_x - left + 9.0, middle(1, top, bottom)] },
        ];
    }

    /// Panels and cells at least `spacing` cells apart, on group borders where they can be.
    fn ticks(&self, direction: usize, axis: &Axis, spacing: u32) -> Vec<(u32, u32)> {
        let multiples =
            |span: Span<u32>, step: u32| (span.start.div_ceil(step)..span.end.div_ceil(step)).map(move |n| n * step);
        let stride = |unit: u32| spacing.div_ceil(unit).min(1 << 24).next_power_of_two();
        if axis.panels > 1 && axis.pitch() < spacing {
            return multiples(self.visible_panels(direction), stride(axis.pitch())).map(|panel| (panel, 0)).collect();
        }
        let mut ticks = Vec::new();
        for panel in self.visible_panels(direction) {
            let cells = self.visible_in(direction, panel);
            let group_step = axis.period.saturating_mul(stride(axis.period));
            for corner in multiples(cells.start - cells.start % group_step..cells.end, group_step) {
                let inside = cells.start.saturating_sub(corner)..(cells.end - corner).min(axis.period);
                let clear_of_next = |&cell: &u32| {
                    (cell == 0 || cell + spacing <= axis.period)
                        && (axis.panels == 1 || corner + cell + spacing <= axis.pitch())
                };
                ticks.extend(multiples(inside, stride(1)).filter(clear_of_next).map(|cell| (panel, corner + cell)));
            }
        }
        ticks
    }
}
