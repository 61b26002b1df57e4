//! The marks on single cells, which are made only when cells are large: numbers, padding, idle lanes and edges.

use ndrange_experiment::Colouring;
use ndrange_trace::Record;

use super::scene::Scene;
use super::shapes::{Label, Marks};
use crate::grid::colouring::Rgb;
use crate::grid::layout::Cell;

/// The cells of a larger launch are not drawn as separate tiles.
const MOST_TILE_CANDIDATES: u32 = 4096;
const SMALLEST_FONT_PX: f64 = 9.0;
/// A digit's width in the monospace font, as a share of the font size.
const DIGIT_WIDTH: f64 = 0.6;

pub(super) fn mark_cells(scene: &Scene, marks: &mut Marks) {
    let range = &scene.trace.range;
    if range.item_count() <= MOST_TILE_CANDIDATES {
        marks.tile = Some(scene.rect([0, 0], [1, 1]));
    }
    marks.number_font_px = number_font_px(scene.camera.cell_px, scene.shading.longest_number());
    let [columns, rows] = &scene.visible;
    for y in rows.clone() {
        for x in columns.clone() {
            match scene.layout.cell_at([x, y]) {
                Cell::Item(position) => mark_item(scene, [x, y], range.is_padding(position), marks),
                Cell::IdleLane => marks.idle_lanes.push(scene.rect([x, y], [1, 1])),
                Cell::Empty => mark_ragged_edges(scene, [x, y], marks),
            }
        }
    }
}

/// The largest font in which the longest number fits into a cell.
fn number_font_px(cell_px: f64, characters: usize) -> f64 {
    // A number may fill a small cell, but leaves about half of a large one free.
    let room_across_px = cell_px * 0.5 + 6.5;
    let fits_across = room_across_px / (characters as f64 * DIGIT_WIDTH);
    let fits_down = cell_px * 0.62;
    // In large cells the font grows only slowly, so that it does not outweigh the colours.
    let comfortable = cell_px * 0.15 + SMALLEST_FONT_PX;
    fits_across.min(fits_down).min(comfortable).floor()
}

fn mark_item(scene: &Scene, cell: [u32; 2], is_padding: bool, marks: &mut Marks) {
    if is_padding {
        marks.padding.push(scene.rect(cell, [1, 1]));
    }
    if marks.number_font_px >= SMALLEST_FONT_PX
        && let Some((enqueue, record)) = record_at(scene, cell)
    {
        let label = Label { text: scene.shading.number(enqueue, &record), at_px: scene.camera.centre_of(cell) };
        let [on_light, on_dark, on_padding] = &mut marks.numbers;
        if is_padding {
            on_padding.push(label);
        } else if is_dark(scene.shading.colour(enqueue, &record)) {
            on_dark.push(label);
        } else {
            on_light.push(label);
        }
    }
    if scene.shading.colouring == Colouring::Subgroup {
        mark_subgroup_edges(scene, cell, marks);
    }
}

/// The eye takes about 20% of a colour's brightness from red, 70% from green and 10% from blue.
fn is_dark(colour: Rgb) -> bool {
    let [red, green, blue] = colour.map(u32::from);
    let brightness = (2 * red + 7 * green + blue) / 10;
    brightness < 128
}

/// The enqueue of the item in a cell, and its record.
fn record_at(scene: &Scene, cell: [u32; 2]) -> Option<(usize, Record)> {
    let position = scene.layout.cell_at(cell).item()?;
    let (enqueue, within) = scene.trace.range.locate(position)?;
    Some((enqueue, scene.trace.record(enqueue, within)))
}

/// Marks a cell's right and lower edges, where another subgroup lies beyond them.
fn mark_subgroup_edges(scene: &Scene, [x, y]: [u32; 2], marks: &mut Marks) {
    let subgroup_at = |cell| record_at(scene, cell).map(|(_, record)| record.lane.subgroup);
    let subgroup = subgroup_at([x, y]);
    let is_of_another = |cell| subgroup_at(cell).is_some_and(|other| Some(other) != subgroup);
    if is_of_another([x + 1, y]) {
        marks.subgroup_edges.push(scene.rect([x + 1, y], [0, 1]));
    }
    if is_of_another([x, y + 1]) {
        marks.subgroup_edges.push(scene.rect([x, y + 1], [1, 0]));
    }
}

/// Marks an empty cell's left and upper edges, where a filled cell lies beyond them.
fn mark_ragged_edges(scene: &Scene, [x, y]: [u32; 2], marks: &mut Marks) {
    let is_filled = |cell| scene.layout.cell_at(cell) != Cell::Empty;
    if x > 0 && is_filled([x - 1, y]) {
        marks.ragged_edges.push(scene.rect([x, y], [0, 1]));
    }
    if y > 0 && is_filled([x, y - 1]) {
        marks.ragged_edges.push(scene.rect([x, y], [1, 0]));
    }
}
