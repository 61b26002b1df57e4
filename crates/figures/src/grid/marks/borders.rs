//! The lines between cells and between groups, and the lattice that stands in for them when the view is far out.

use super::scene::Scene;
use super::shapes::Marks;
use crate::grid::camera::Camera;
use crate::grid::layout::{Axis, Layout};

/// Lines closer together than this would hide what they separate.
pub(super) const SMALLEST_OUTLINED_PX: f64 = 8.0;
/// The lines of the lattice lie at least so far apart.
const LATTICE_PX: f64 = 20.0;

/// Whether groups are too thin, across or down, for all their borders to be drawn.
pub fn hides_borders(layout: &Layout, camera: &Camera) -> bool {
    layout.axes.iter().any(|axis| f64::from(axis.period) * camera.cell_px < SMALLEST_OUTLINED_PX)
}

/// How many groups lie between the lines that then stand in for borders, across and down.
pub fn lattice(layout: &Layout, camera: &Camera) -> Option<[u32; 2]> {
    if !hides_borders(layout, camera) || layout.has_panels() {
        return None;
    }
    Some(layout.axes.map(|axis| groups_between_lines(axis, camera.cell_px)))
}

fn groups_between_lines(axis: Axis, cell_px: f64) -> u32 {
    let group_px = f64::from(axis.period) * cell_px;
    if group_px >= SMALLEST_OUTLINED_PX {
        return 1;
    }
    let groups = axis.cells.div_ceil(axis.period);
    ((LATTICE_PX / group_px).ceil() as u32).next_power_of_two().min(groups)
}

pub(super) fn mark_borders(scene: &Scene, marks: &mut Marks) {
    let lattice = lattice(scene.layout, scene.camera);
    for (direction, axis) in scene.layout.axes.iter().enumerate() {
        marks.cell_lines[direction] = lines(scene, direction, 1);
        marks.group_lines[direction] = lines(scene, direction, axis.period);
        if let Some(groups) = lattice
            && groups[direction] != 1
        {
            marks.lattice_lines[direction] = lines(scene, direction, groups[direction] * axis.period);
        }
    }
}

/// A line every so many cells, and at each panel's far edge.
fn lines(scene: &Scene, direction: usize, every: u32) -> Vec<f64> {
    let mut lines = Vec::new();
    if scene.length_px(every) < SMALLEST_OUTLINED_PX {
        return lines;
    }
    let axis = &scene.layout.axes[direction];
    for panel in scene.visible_panels(direction) {
        let cells = scene.visible_in(direction, panel);
        for line in cells.start / every..=cells.end.div_ceil(every) {
            let cell = (line * every).min(axis.cells);
            lines.push(scene.px(direction, axis.join(panel, cell)));
        }
    }
    lines
}
