//! Works out the marks of one frame.

use ndrange_launch::{Ids, Sizes};
use ndrange_text::Terms;
use ndrange_trace::Trace;

use super::axes::mark_axes;
use super::borders::{SMALLEST_OUTLINED_PX, mark_borders};
use super::cells::mark_cells;
use super::panels::mark_panels;
use super::scene::Scene;
use super::shapes::{Marks, Rect};
use crate::grid::camera::{Camera, Viewport};
use crate::grid::colouring::Shading;
use crate::grid::layout::Layout;

const LARGEST_INSET_PX: f64 = 4.0;

#[derive(Clone, Copy, Default)]
pub struct Highlights<'a> {
    /// An item's position.
    pub selected: Option<Ids>,
    /// The global IDs of the items to point at.
    pub marked: &'a [Sizes],
}

impl Marks {
    pub fn new(
        trace: &Trace,
        shading: &Shading,
        terms: &Terms,
        layout: &Layout,
        camera: &Camera,
        viewport: &Viewport,
        Highlights { selected, marked }: Highlights,
    ) -> Self {
        let visible = [0, 1].map(|direction| camera.visible(layout, viewport, direction));
        let scene = Scene { trace, shading, layout, camera, viewport, group: terms.group, visible };
        let disagreeing = trace.recording.iter().flat_map(|recording| &recording.disagreeing);
        let marked = marked.iter().filter_map(|&id| trace.range.position_of_id(id));
        let mut marks = Self {
            disagreeing: disagreeing.map(|&position| scene.item_rect(position)).collect(),
            marked: marked.map(|position| inset(scene.item_rect(position))).collect(),
            selected_group: selected.map(|position| scene.group_rect(position)),
            selected_item: selected.map(|position| scene.item_rect(position)),
            has_gaps: layout.is_wrapped() || layout.has_panels(),
            ..Self::default()
        };
        mark_borders(&scene, &mut marks);
        if camera.cell_px >= SMALLEST_OUTLINED_PX {
            mark_cells(&scene, &mut marks);
        }
        mark_panels(&scene, &mut marks);
        if viewport.has_axes() {
            mark_axes(&scene, &mut marks);
        }
        marks
    }
}

/// A little smaller on each side, so that it shows within the selection's outline.
fn inset([x, y, width, height]: Rect) -> Rect {
    let gap = (width / 5.0).min(LARGEST_INSET_PX).floor();
    [x + gap, y + gap, width - 2.0 * gap, height - 2.0 * gap]
}
