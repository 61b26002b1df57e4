//! A zoomable view of cells: its camera and its selection, which its canvas, its gestures and its legend share.

use leptos::html::Canvas;
use leptos::prelude::*;
use ndrange_figures::grid::{Camera, Layout, Viewport};
use ndrange_launch::Ids;

/// Everything that places cells on the canvas.
#[derive(Clone, Copy, PartialEq)]
pub struct Frame {
    pub layout: Layout,
    pub viewport: Viewport,
    pub camera: Camera,
}

#[derive(Clone, Copy)]
pub struct CellView {
    pub canvas: NodeRef<Canvas>,
    pub size_px: RwSignal<[f64; 2]>,
    /// Tells of a new theme or font, which a canvas does not take up by itself.
    pub restyled: Trigger,
    pub frame: Memo<Option<Frame>>,
    pub selected: Signal<Option<Ids>>,
    pub select: Callback<Ids>,
    /// The visitor's camera, which lasts as long as the layout that it was set for.
    moved: RwSignal<Option<(Layout, Camera)>>,
}

impl CellView {
    /// `arrange` lays the cells out on a canvas of a given size.
    pub fn new(
        arrange: Callback<[f64; 2], Option<(Layout, Viewport)>>,
        selected: Signal<Option<Ids>>,
        select: Callback<Ids>,
    ) -> Self {
        let moved = RwSignal::new(None);
        let size_px = RwSignal::new([0.0; 2]);
        let arranged = Memo::new(move |_| {
            let size = size_px.get();
            if size[0] > 0.0 { arrange.run(size) } else { None }
        });
        let frame = Memo::new(move |_| {
            let (layout, viewport) = arranged.get()?;
            let camera = match moved.get() {
                Some((set_for, camera)) if set_for == layout => camera,
                _ => Camera::fitted(&layout, &viewport),
            };
            Some(Frame { layout, viewport, camera })
        });
        Self { canvas: NodeRef::new(), size_px, restyled: Trigger::new(), frame, selected, select, moved }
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

    /// Zooms about the selected cell if it is in view, and otherwise about the middle.
    pub fn zoom(self, factor: f64) {
        self.move_camera(|camera, layout, viewport| {
            let selected_px = self.selected.get_untracked().map(|position| camera.centre_of(layout.cell_of(position)));
            let anchor_px = [0, 1].map(|direction| {
                let start = viewport.corner_px[direction];
                let size = viewport.size_px[direction];
                selected_px
                    .map(|px| px[direction])
                    .filter(|px| (start..start + size).contains(px))
                    .unwrap_or(start + size / 2.0)
            });
            camera.zoomed(layout, viewport, factor, anchor_px)
        });
    }
}
