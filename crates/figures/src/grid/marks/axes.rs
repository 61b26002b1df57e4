//! The numbers and the titles of the two axes, which lie below the sheet and left of it.

use std::ops::Range;

use super::scene::Scene;
use super::shapes::{Label, Marks};
use crate::grid::camera::AXIS_DIGIT_PX;

const ACROSS: usize = 0;
const DOWN: usize = 1;

/// The least room between two numbers side by side, and from one number to the next below it.
const GAP_ACROSS_PX: f64 = 18.0;
const SPACING_DOWN_PX: f64 = 20.0;
/// A number that lay closer to the viewport's right or upper end would be cut off.
const RIGHT_END_PX: f64 = 6.0;
const UPPER_END_PX: f64 = 5.0;
/// How far from the sheet's edge the numbers and the lower title lie.
const NUMBERS_BELOW_PX: f64 = 12.0;
const NUMBERS_LEFT_PX: f64 = 7.0;
const TITLE_BELOW_PX: f64 = 29.0;
/// How far the left title lies from the start of the axis's margin.
const TITLE_INDENT_PX: f64 = 9.0;
/// No sheet has more cells along one side.
const LONGEST_STRIDE: u32 = 1 << 24;

pub(super) fn mark_axes(scene: &Scene, marks: &mut Marks) {
    let layout = scene.layout;
    let [left, top] = scene.viewport.corner_px;
    let right = left + scene.viewport.size_px[ACROSS];
    let bottom = top + scene.viewport.size_px[DOWN];
    // The axes hug the sheet while its edge is in view.
    let axis_x = scene.px(ACROSS, 0).max(left).min(right);
    let axis_y = scene.px(DOWN, layout.axes[DOWN].length()).max(top).min(bottom);

    let widest_number = if layout.is_wrapped() {
        layout.axes[ACROSS].cells.to_string()
    } else {
        global_id(scene, 0, scene.trace.range.extent[0])
    };
    let spacing_across_px = AXIS_DIGIT_PX * widest_number.len() as f64 + GAP_ACROSS_PX;
    for (text, x) in numbers(scene, ACROSS, spacing_across_px, left..right - RIGHT_END_PX) {
        marks.ticks[ACROSS].push(Label { text, at_px: [x, axis_y + NUMBERS_BELOW_PX] });
    }
    for (text, y) in numbers(scene, DOWN, SPACING_DOWN_PX, top + UPPER_END_PX..bottom) {
        marks.ticks[DOWN].push(Label { text, at_px: [axis_x - NUMBERS_LEFT_PX, y] });
    }

    let boxes = format!("each box is a {}, and they are read like text", scene.group);
    let [across, down] = if layout.has_group_panels() {
        [boxes.as_str(), "first global ID"]
    } else if layout.is_wrapped() {
        ["place in the row", "first global ID of the row"]
    } else if layout.has_panels() && marks.captions.is_empty() {
        ["global ID x; z runs across, then down", "global ID y"]
    } else {
        ["global ID x", "global ID y"]
    };
    marks.axis_titles = [
        Label { text: across.into(), at_px: [middle_px(scene, ACROSS, left..right), axis_y + TITLE_BELOW_PX] },
        Label { text: down.into(), at_px: [axis_x - left + TITLE_INDENT_PX, middle_px(scene, DOWN, top..bottom)] },
    ];
}

/// The middle of the part of the sheet that lies within `view_px`.
fn middle_px(scene: &Scene, direction: usize, view_px: Range<f64>) -> f64 {
    let start = scene.px(direction, 0).max(view_px.start);
    let end = scene.px(direction, scene.layout.axes[direction].length()).min(view_px.end);
    (start + end) / 2.0
}

fn global_id(scene: &Scene, axis: usize, position: u32) -> String {
    (u64::from(scene.trace.range.offset[axis]) + u64::from(position)).to_string()
}

/// The numbers on one axis that lie within `view_px`, each with where it lies along that axis.
fn numbers(scene: &Scene, direction: usize, spacing_px: f64, view_px: Range<f64>) -> Vec<(String, f64)> {
    let mut numbers = Vec::new();
    let axis = &scene.layout.axes[direction];
    // Slices too small for two numbers would all read the same.
    if !scene.layout.is_wrapped() && axis.panels > 1 && scene.length_px(axis.pitch()) < spacing_px {
        return numbers;
    }
    let spacing = (spacing_px / scene.camera.cell_px).ceil() as u32;
    for (panel, cell) in ticks(scene, direction, spacing) {
        let along_px = scene.camera.px_from_cell(direction, f64::from(axis.join(panel, cell)) + 0.5);
        if view_px.contains(&along_px)
            && let Some(text) = number_at(scene, direction, panel, cell)
        {
            numbers.push((text, along_px));
        }
    }
    numbers
}

fn number_at(scene: &Scene, direction: usize, panel: u32, cell: u32) -> Option<String> {
    let layout = scene.layout;
    if !layout.is_wrapped() {
        return Some(global_id(scene, direction, cell));
    }
    // Where each group has a panel, only the start of each row of panels gets a number.
    if layout.has_panels() && (direction == ACROSS || cell > 0) {
        return None;
    }
    if direction == ACROSS {
        let in_first_row = layout.cell_in((0, cell), (0, 0)).item()?;
        return Some(format!("+{}", in_first_row[0]));
    }
    let first_of_row = layout.cell_in((0, 0), (panel, cell)).item()?;
    Some(global_id(scene, 0, first_of_row[0]))
}

/// The places for numbers, each as a panel and a cell in it. They lie at least `spacing` cells apart, and on group
/// borders where they can.
fn ticks(scene: &Scene, direction: usize, spacing: u32) -> Vec<(u32, u32)> {
    let axis = &scene.layout.axes[direction];
    // Of things that are `cells` long, one in so many gets a tick.
    let stride = |cells: u32| spacing.div_ceil(cells).min(LONGEST_STRIDE).next_power_of_two();
    if axis.panels > 1 && axis.pitch() < spacing {
        let panels = multiples_in(scene.visible_panels(direction), stride(axis.pitch()));
        return panels.map(|panel| (panel, 0)).collect();
    }
    let mut ticks = Vec::new();
    let group_step = axis.period.saturating_mul(stride(axis.period));
    for panel in scene.visible_panels(direction) {
        let visible = scene.visible_in(direction, panel);
        for group_start in multiples_in(visible.start - visible.start % group_step..visible.end, group_step) {
            let in_group = visible.start.saturating_sub(group_start)..(visible.end - group_start).min(axis.period);
            for cell in multiples_in(in_group, stride(1)) {
                let clears_next_group = cell == 0 || cell + spacing <= axis.period;
                let clears_next_panel = axis.panels == 1 || group_start + cell + spacing <= axis.pitch();
                if clears_next_group && clears_next_panel {
                    ticks.push((panel, group_start + cell));
                }
            }
        }
    }
    ticks
}

fn multiples_in(range: Range<u32>, step: u32) -> impl Iterator<Item = u32> {
    (range.start.div_ceil(step)..range.end.div_ceil(step)).map(move |count| count * step)
}
