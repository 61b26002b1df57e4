//! The camera that the grid's canvas, toolbar, gestures and legend share.

use leptos::prelude::*;
use ndrange_lab_core::grid::{Camera, Colouring, Layout, Viewport};
use ndrange_launch::Ids;

use super::lab::Lab;

/// Everything that places cells on the canvas.
#[derive(Clone, Copy, PartialEq)]
pub struct Frame {
    pub layout: Layout,
    pub viewport: Viewport,
    pub camera: Camera,
}

#[derive(Clone, Copy)]
pub struct GridView {
    lab: Lab,
    pub frame: Memo<Option<Frame>>,
    /// The visitor's camera, which lasts as long as the layout that it was set for.
    moved: RwSignal<Option<(Layout, Camera)>>,
}

impl GridView {
    pub fn new(lab: Lab, canvas_px: RwSignal<[f64; 2]>, colouring: Memo<Colouring>) -> Self {
        let moved = RwSignal::new(None);
        let sheet = Memo::new(move |_| {
            let (trace, canvas_px) = (lab.trace.read(), canvas_px.get());
            let trace = trace.as_ref().filter(|trace| trace.range.item_count() > 0 && canvas_px[0] > 0.0)?;
            let ends = [[0; 3], trace.range.extent.map(|size| size - 1)];
            let lanes = (colouring.get() == Colouring::Subgroup).then(|| ends.map(|end| trace.lanes_in_group(end)));
            let viewport = Viewport::new(&trace.range, canvas_px);
            Some((Layout::new(&trace.range, lanes, viewport.room_px())?, viewport))
        });
        let frame = Memo::new(move |_| {
            let (layout, viewport) = sheet.get()?;
            let camera = match moved.get() {
                Some((set_for, camera)) if set_for == layout => camera,
                _ => Camera::fitted(&layout, &viewport),
            };
            Some(Frame { layout, viewport, camera })
        });
        Self { lab, frame, moved }
    }

    pub fn move_camera(self, to: impl FnOnce(Camera, &Layout, &Viewport) -> Camera) {
        if let Some(Frame { layout, viewport, camera }) = self.frame.get_untracked() {
            let camera = to(camera, &layout, &viewport);
            self.moved.set((camera != Camera::fitted(&layout, &viewport)).then_some((layout, camera)));
        }
    }

    pub fn fit(self) {
        self.moved.set(None);
    }

    pub fn is_zoomed_in(self) -> bool {
        self.frame.get().is_some_and(|frame| frame.camera.is_zoomed_in(&frame.layout, &frame.viewport))
    }

    /// Zooms about the selected item, kept in view.
    pub fn zoom(self, factor: f64) {
        let Some(position) = self.lab.selected.get_untracked() else { return };
        self.move_camera(|camera, layout, viewport| {
            let selected_px = camera.centre_of(layout.place_of(position));
            let anchor_px = [0, 1].map(|direction| {
                let (start, size) = (viewport.corner_px[direction], viewport.size_px[direction]);
                Some(selected_px[direction])
                    .filter(|px| (start..start + size).contains(px))
                    .unwrap_or(start + size / 2.0)
            });
            camera.zoomed(layout, viewport, factor, anchor_px)
        });
    }

    pub fn go_to(self, position: Ids) {
        self.lab.select(position);
        self.move_camera(|camera, layout, viewport| camera.showing(layout, viewport, layout.place_of(position)));
    }
}
