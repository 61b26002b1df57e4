//! Tries many ways to arrange a launch on the sheet, and chooses the one that fills the room best.

use ndrange_launch::Range;

use super::layout::{Axis, CAPTION_PX, Kind, Layout, MOST_NAMED_GROUPS};

/// With more rows of panels than this, captions would crowd out the cells.
const MOST_CAPTIONED_ROWS: u32 = 8;
/// The gap between panels side by side.
const GAP_ACROSS_PX: f64 = CAPTION_PX / 2.0 - 2.0;
/// A launch has at most 2 to this power items, and so no side of the sheet is longer.
const LARGEST_POWER: u32 = 24;
/// Each number of panels across is tried, up to this one.
const MOST_PANELS_ACROSS: u32 = 32;
/// A group's panel is legible if its cells have this size, or else its shorter side has that one.
const LEGIBLE_CELL_PX: f64 = 1.5;
const LEGIBLE_PANEL_PX: f64 = 24.0;

/// How tidy each arrangement looks. It wins against another if the size of its cells, times this weight, is larger.
/// A group in one row ranks highest, since it cannot be taken for a 2D one.
const GROUP_IN_ONE_ROW: f64 = 1.5;
const GROUPS_IN_PLAIN_ROWS: f64 = 1.2;
const GROUP_AS_SQUARE: f64 = 1.0;
const GROUP_AS_RECTANGLE: f64 = 0.9;
const GROUP_WITH_SHORT_LAST_ROW: f64 = 0.7;
const SHORT_LAST_ROW_OF_PANELS: f64 = 0.92;
const ROWS_OF_SLICES_CUT_GROUPS: f64 = 0.8;

struct Candidate {
    layout: Layout,
    weight: f64,
}

impl Layout {
    /// Fills `room_px` as well as it can; `None` if nothing runs.
    ///
    /// In 1D, `lanes` has the lanes of the first and of the last group, which get extra cells for those that are idle.
    pub fn new(range: &Range, lanes: Option<[u32; 2]>, room_px: [f64; 2]) -> Option<Self> {
        if range.item_count() == 0 {
            return None;
        }
        let candidates = if range.dim() == 1 { wrappings(range, lanes) } else { slicings(range) };
        let mut best = None;
        let mut best_score = 0.0;
        for Candidate { mut layout, weight } in candidates {
            layout.make_room_for_captions(room_px);
            let score = if layout.is_legible(room_px) { layout.fitted_cell_px(room_px) * weight } else { 0.0 };
            // Of equally good layouts the last, which is the widest, wins.
            if score >= best_score {
                best = Some(layout);
                best_score = score;
            }
        }
        best
    }

    /// A group's panel that is drawn too small would show only some of its colours.
    fn is_legible(&self, room_px: [f64; 2]) -> bool {
        let cell_px = self.fitted_cell_px(room_px);
        let shorter_side_px = f64::from(self.axes[0].cells.min(self.axes[1].cells)) * cell_px;
        !self.has_group_panels() || cell_px >= LEGIBLE_CELL_PX || shorter_side_px >= LEGIBLE_PANEL_PX
    }

    fn make_room_for_captions(&mut self, room_px: [f64; 2]) {
        if !self.has_panels() || self.axes[1].panels > MOST_CAPTIONED_ROWS {
            return;
        }
        // Wider gaps shrink the cells, which calls for wider gaps; this settles quickly.
        for _ in 0..3 {
            let cell_px = self.fitted_cell_px(room_px);
            for (axis, gap_px) in self.axes.iter_mut().zip([GAP_ACROSS_PX, CAPTION_PX]) {
                if axis.panels > 1 {
                    let wanted = ((gap_px / cell_px).ceil() as u32).min(1 << LARGEST_POWER);
                    // However small its panels are, a gap is only about twice as large.
                    axis.gap = wanted.min(2 * axis.cells + 2);
                }
            }
        }
    }
}

/// Ways to wrap a 1D range, narrowest first.
fn wrappings(range: &Range, lanes: Option<[u32; 2]>) -> Vec<Candidate> {
    let local = range.group[0];
    let groups = range.extent[0].div_ceil(local);
    let [first_lanes, last_slot] = lanes.unwrap_or([local, 0]);
    let slot = first_lanes.max(local);
    let layout_with = |axes, groups_per_row| Layout {
        axes,
        kind: Kind::Wrapped { slot, last_slot, groups_per_row },
        extent: range.extent,
        group: range.group,
    };
    // No canvas suits a row that is much longer than the side of a square with all the cells.
    let widest = 4 * (u64::from(slot) * u64::from(groups)).isqrt() as u32;

    // Each group has a panel to itself.
    let mut candidates = Vec::new();
    for width in slot.min(4)..=slot.min(widest.max(16)) {
        let Some(weight) = weight_of_panel(slot, width) else { continue };
        let rows = slot.div_ceil(width);
        for across in 1..=groups.min(MOST_PANELS_ACROSS) {
            let axes =
                [Axis::with_panels(across, width, width), Axis::with_panels(groups.div_ceil(across), rows, rows)];
            let weight = if groups.is_multiple_of(across) { weight } else { weight * SHORT_LAST_ROW_OF_PANELS };
            candidates.push(Candidate { layout: layout_with(axes, None), weight });
        }
    }

    // Groups that are too many to name may also follow each other in plain rows.
    if groups > MOST_NAMED_GROUPS {
        let most_per_row = (2 * widest / slot).max(1);
        for power in 0..=LARGEST_POWER {
            let per_row = groups.min(1 << power);
            if per_row > most_per_row {
                break;
            }
            let axes = [Axis::plain(per_row * slot, slot), Axis::plain(groups.div_ceil(per_row), 1)];
            candidates.push(Candidate { layout: layout_with(axes, Some(per_row)), weight: GROUPS_IN_PLAIN_ROWS });
        }
    }
    candidates
}

/// For a group of so many cells in rows of `width`. `None` if that is too untidy to try.
fn weight_of_panel(cells: u32, width: u32) -> Option<f64> {
    let rows = cells.div_ceil(width);
    if width < rows {
        return None;
    }
    if rows == 1 {
        return Some(GROUP_IN_ONE_ROW);
    }
    if cells.is_multiple_of(width) {
        return Some(if width == rows { GROUP_AS_SQUARE } else { GROUP_AS_RECTANGLE });
    }
    width.is_power_of_two().then_some(GROUP_WITH_SHORT_LAST_ROW)
}

/// Ways to arrange the slices. Rows of whole groups along z are preferred.
fn slicings(range: &Range) -> Vec<Candidate> {
    let [width, height, depth] = range.extent;
    let [group_width, group_height, group_depth] = range.group;
    let few_across = 1..=depth.min(MOST_PANELS_ACROSS);
    let powers_of_two = (0..=LARGEST_POWER).map(|power| 1 << power);
    let many_across = powers_of_two.filter(|&across| across > MOST_PANELS_ACROSS && across <= depth);

    let mut candidates = Vec::new();
    for across in few_across.chain(many_across) {
        let axes = [
            Axis::with_panels(across, width, group_width),
            Axis::with_panels(depth.div_ceil(across), height, group_height),
        ];
        let layout = Layout { axes, kind: Kind::Slices, extent: range.extent, group: range.group };
        let is_aligned = across.is_multiple_of(group_depth) || group_depth.is_multiple_of(across);
        candidates.push(Candidate { layout, weight: if is_aligned { 1.0 } else { ROWS_OF_SLICES_CUT_GROUPS } });
    }
    candidates
}
