//! The outlines and the captions of panels, each of which holds one group (1D) or one slice (3D).

use ndrange_launch::{Fit, Ids, Part};

use super::scene::Scene;
use super::shapes::{Label, Marks};
use crate::grid::layout::{CAPTION_PX, Cell};

/// Smaller panels get no outline and no caption.
const SMALLEST_MARKED_PANEL_PX: f64 = 16.0;
/// A caption needs at least this gap between two rows of panels.
const SMALLEST_GAP_PX: f64 = CAPTION_PX - 8.0;
/// About the width of a character in a caption.
const CHARACTER_PX: f64 = 7.0;
/// A group's name may be so much wider than its panel.
const OVERHANG_PX: f64 = 8.0;
/// A caption keeps so far from the panel above it.
const CLEARANCE_PX: f64 = 6.0;
/// With this much room above a group's panel, its name and its global IDs get a line each.
const TWO_LINES_PX: f64 = 44.0;
/// Otherwise this lies between them.
const AFTER_NAME_PX: f64 = 10.0;
/// How far above its panel each line of a caption lies.
const UPPER_LINE_PX: f64 = 34.0;
const LOWER_LINE_PX: f64 = 15.0;
const SLICE_LINE_PX: f64 = 11.0;

pub(super) fn mark_panels(scene: &Scene, marks: &mut Marks) {
    let layout = scene.layout;
    let [across, down] = &layout.axes;
    if layout.is_wrapped() {
        marks.later_enqueues = later_parts(scene).iter().map(|part| scene.group_rect(part.start)).collect();
    }
    let shorter_side_px = scene.length_px(across.cells.min(down.pitch()));
    if layout.has_panels() && shorter_side_px < SMALLEST_MARKED_PANEL_PX {
        return;
    }
    let has_captions = layout.has_panels() && (down.panels == 1 || scene.length_px(down.gap) >= SMALLEST_GAP_PX);
    let rows = scene.visible_panels(1);
    // The next row's caption comes into view before its cells do.
    for row in rows.start..(rows.end + 1).min(down.panels) {
        for column in scene.visible_panels(0) {
            let Cell::Item(first) = layout.cell_in((column, 0), (row, 0)) else { continue };
            if layout.has_group_panels() {
                marks.group_panels.push(scene.rect(layout.cell_of(first), [across.cells, down.cells]));
                if has_captions {
                    caption_group(scene, first, marks);
                }
            } else if !layout.is_wrapped() {
                if has_captions {
                    marks.captions.push(slice_caption(scene, first));
                }
                mark_later_enqueues_in_slice(scene, first[2], marks);
            }
        }
    }
}

/// The remainders of a split launch.
fn later_parts<'a>(scene: &Scene<'a>) -> &'a [Part] {
    scene.trace.range.parts.get(1..).unwrap_or_default()
}

fn mark_later_enqueues_in_slice(scene: &Scene, z: u32, marks: &mut Marks) {
    for Part { start, size, .. } in later_parts(scene) {
        if z >= start[2] && z - start[2] < size[2] {
            let corner = scene.layout.cell_of([start[0], start[1], z]);
            marks.later_enqueues.push(scene.rect(corner, [size[0], size[1]]));
        }
    }
}

/// Names the group that starts at `first`, and its global IDs.
fn caption_group(scene: &Scene, first: Ids, marks: &mut Marks) {
    let range = &scene.trace.range;
    let [across, down] = &scene.layout.axes;
    let (_, [items, ..]) = range.group_around(first);
    let Some(first_item) = scene.trace.item_at(first) else { return };
    let Some(last_item) = scene.trace.item_at([first[0] + items - 1, 0, 0]) else { return };
    let [left, top, ..] = scene.item_rect(first);
    let width_px = scene.length_px(across.cells);
    let right = left + width_px;

    let group = first_item.record.ids.group[0];
    let mut names = vec![format!("{} {group}", scene.group), group.to_string()];
    if range.plan.launch().fit == Fit::Split {
        names.insert(0, format!("enqueue {}, group {group}", first_item.enqueue + 1));
    }
    let name = first_that_fits(names, width_px + OVERHANG_PX);
    // The name stays in view while any of its panel is.
    let name_x = left.max(scene.viewport.corner_px[0]).min(right - text_px(&name));
    let room_above_px =
        if down.panels == 1 { top } else { scene.px(1, 0).min(scene.length_px(down.gap) - CLEARANCE_PX) };
    let has_two_lines = room_above_px >= TWO_LINES_PX;
    let name_y = top - if has_two_lines { UPPER_LINE_PX } else { LOWER_LINE_PX };
    let ids_x = if has_two_lines { name_x } else { name_x + text_px(&name) + AFTER_NAME_PX };
    marks.captions.push(Label { text: name, at_px: [name_x, name_y] });

    let ids = format!("{} to {}", first_item.global_id[0], last_item.global_id[0]);
    // Every group gets the same form, so the last group's longer numbers must fit too.
    let highest_id = range.id_at(scene.layout.last_position())[0];
    let longest_ids = 2 * highest_id.to_string().len() + " to ".len();
    let room_px = right - ids_x - CHARACTER_PX * longest_ids.saturating_sub(ids.len()) as f64;
    let text = first_that_fits(vec![format!("global IDs {ids}"), ids], room_px);
    marks.spans.push(Label { text, at_px: [ids_x, top - LOWER_LINE_PX] });
}

/// Names the slice that starts at `first`, by as many of its IDs as there is room for.
fn slice_caption(scene: &Scene, first: Ids) -> Label {
    let [left, top, ..] = scene.item_rect(first);
    let at_px = [left, top - SLICE_LINE_PX];
    let Some(item) = scene.trace.item_at(first) else { return Label { text: String::new(), at_px } };
    let ids = item.record.ids;
    let global = format!("z={}", item.global_id[2]);
    let with_group = format!("{global} · {} z={}", scene.group, ids.group[2]);
    let with_local = format!("{with_group} · local z={}", ids.local[2]);
    let width_px = scene.length_px(scene.layout.axes[0].cells);
    Label { text: first_that_fits(vec![with_local, with_group, global], width_px), at_px }
}

fn text_px(text: &str) -> f64 {
    text.chars().count() as f64 * CHARACTER_PX
}

/// It is empty if none does.
fn first_that_fits(texts: Vec<String>, width_px: f64) -> String {
    texts.into_iter().find(|text| text_px(text) <= width_px).unwrap_or_default()
}
