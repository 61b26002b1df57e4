//! What is in view in one frame, and where on the canvas it lies.

use std::ops::Range;

use ndrange_launch::Ids;
use ndrange_trace::Trace;

use super::shapes::Rect;
use crate::grid::camera::{Camera, Viewport};
use crate::grid::colouring::Shading;
use crate::grid::layout::Layout;

pub(super) struct Scene<'a> {
    pub trace: &'a Trace,
    pub shading: &'a Shading<'a>,
    pub layout: &'a Layout,
    pub camera: &'a Camera,
    pub viewport: &'a Viewport,
    /// The visitor's word for a group.
    pub group: &'static str,
    /// The sheet's columns and rows that are in view.
    pub visible: [Range<u32>; 2],
}

impl Scene<'_> {
    /// Where on the canvas a column or a row of the sheet starts.
    pub fn px(&self, direction: usize, cell: u32) -> f64 {
        self.camera.px_from_cell(direction, cell.into())
    }

    /// The length of so many cells.
    pub fn length_px(&self, cells: u32) -> f64 {
        f64::from(cells) * self.camera.cell_px
    }

    pub fn rect(&self, corner: [u32; 2], size: [u32; 2]) -> Rect {
        self.camera.rect(corner, size)
    }

    pub fn item_rect(&self, position: Ids) -> Rect {
        self.rect(self.layout.cell_of(position), [1, 1])
    }

    /// Of the group around an item.
    pub fn group_rect(&self, position: Ids) -> Rect {
        let (corner, size) = self.layout.group_box(&self.trace.range, position);
        self.rect(corner, size)
    }

    pub fn visible_panels(&self, direction: usize) -> Range<u32> {
        let pitch = self.layout.axes[direction].pitch();
        let visible = &self.visible[direction];
        visible.start / pitch..visible.end.div_ceil(pitch)
    }

    /// The cells of a panel that are in view.
    pub fn visible_in(&self, direction: usize, panel: u32) -> Range<u32> {
        let axis = &self.layout.axes[direction];
        let visible = &self.visible[direction];
        let start = axis.join(panel, 0);
        visible.start.saturating_sub(start)..(visible.end - start).min(axis.cells)
    }
}
