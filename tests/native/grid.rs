use std::collections::HashSet;

use ndrange_experiment::Colouring;
use ndrange_figures::grid::{Camera, Cell, Highlights, Layout, Marks, Raster, Shading, Step, Viewport};
use ndrange_text::Terms;
use ndrange_trace::Trace;

use crate::support::computed;

const CANVAS_PX: [f64; 2] = [900.0, 460.0];

fn fitted(trace: &Trace, lanes: Option<[u32; 2]>) -> (Layout, Viewport, Camera) {
    let viewport = Viewport::new(&trace.range, CANVAS_PX);
    let layout = Layout::new(&trace.range, lanes, viewport.room_px()).unwrap();
    (layout, viewport, Camera::fitted(&layout, &viewport))
}

fn cells(layout: &Layout) -> impl Iterator<Item = Cell> {
    (0..layout.axes[1].length()).flat_map(move |y| (0..layout.axes[0].length()).map(move |x| layout.cell_at([x, y])))
}

#[test]
fn every_item_has_one_cell_and_a_click_on_it_picks_it() {
    for link in [
        "global=1",
        "global=1024",
        "global=1009&device=h100",
        "global=991&driver=amd",
        "global=1000&local=256&fit=split",
        "global=1000&local=7&nonUniform=true",
        "global=21x11&local=8x4&fit=pad",
        "global=5x6x7&local=2x4x3&fit=split",
    ] {
        let trace = computed(link);
        let (layout, _, camera) = fitted(&trace, None);
        assert_eq!(
            cells(&layout).filter(|cell| *cell != Cell::Empty).count() as u32,
            trace.range.item_count(),
            "{link}"
        );
        for position in (0..).map_while(|index| trace.range.position_of(index)) {
            let under = camera.cell_under(camera.centre_of(layout.cell_of(position))).unwrap();
            assert_eq!(layout.cell_at(under), Cell::Item(position), "{link}");
        }
    }
}

#[test]
fn idle_lanes_get_cells_of_their_own() {
    let trace = computed("global=100&local=40&fit=split");
    let (layout, ..) = fitted(&trace, Some([trace.lanes_in_group([0; 3]), trace.lanes_in_group([99, 0, 0])]));
    assert_eq!(trace.idle_lanes(), 24 + 24 + 12);
    assert_eq!(cells(&layout).filter(|cell| *cell == Cell::IdleLane).count(), 60);
}

#[test]
fn keys_cross_the_gaps_and_stop_at_the_edges() {
    let (layout, ..) = fitted(&computed("global=1024"), None);
    let width = layout.axes[0].cells;
    assert_eq!(layout.stepped([255, 0, 0], Step::Down(1)), Some([255 + width, 0, 0]));
    assert_eq!(layout.stepped([255, 0, 0], Step::Page(1)), Some([511, 0, 0]));
    assert_eq!(layout.stepped([0; 3], Step::Down(-1)), None);
    assert_eq!(layout.stepped([1023, 0, 0], Step::Across(1)), None);
}

#[test]
fn drawing_is_bounded_by_the_pixels_at_any_size_and_zoom() {
    for link in [
        "global=2^24",
        "global=2^24&local=1",
        "global=16777213&local=16777213&maxGroup=2^30&maxSizes=2^30",
        "global=4096x4096&local=16x16",
        "global=2^24 x 1",
        "global=1 x 2^24&offset=0, 2^32-2^24",
        "global=1 x 1 x 2^24",
        "global=1 x 2^23 x 2",
        "global=255x255x255&local=4x4x4&fit=split",
    ] {
        let trace = computed(link);
        for colouring in [Colouring::Global, Colouring::Subgroup] {
            let lanes = (colouring == Colouring::Subgroup).then(|| [trace.lanes_in_group([0; 3]); 2]);
            let (layout, viewport, mut camera) = fitted(&trace, lanes);
            let shading = Shading::new(&trace, colouring);
            let last = layout.last_position();
            while camera.cell_px < 100.0 {
                let mut raster = Raster::default();
                raster.update(&trace, &shading, &layout, &camera, &viewport);
                assert!((1..900 * 460).contains(&raster.texels.len()), "{link}");
                let marks = Marks::new(
                    &trace,
                    &shading,
                    &Terms::OPENCL,
                    &layout,
                    &camera,
                    &viewport,
                    Highlights { selected: Some(last), marked: &[] },
                );
                let lines = [marks.cell_lines, marks.group_lines, marks.lattice_lines].concat().concat().len();
                assert!(lines + marks.ticks.concat().len() + marks.later_enqueues.len() < 5000, "{link}");
                camera = camera.zoomed(&layout, &viewport, 5.0, camera.centre_of(layout.cell_of(last)));
            }
        }
    }
}

#[test]
fn a_panned_raster_equals_a_fresh_one() {
    let trace = computed("global=1000x700&local=12x7&fit=pad");
    let (layout, viewport, whole) = fitted(&trace, None);
    let shading = Shading::new(&trace, Colouring::Local);
    let mut random = fastrand::Rng::with_seed(7);
    for zoom in [1.0, 1.5, 9.0] {
        let mut camera = whole.zoomed(&layout, &viewport, zoom, [400.0, 200.0]);
        let mut kept = Raster::default();
        for _ in 0..8 {
            camera = camera.panned(&layout, &viewport, [(); 2].map(|()| random.f64() * 500.0 - 250.0));
            let mut fresh = Raster::default();
            kept.update(&trace, &shading, &layout, &camera, &viewport);
            fresh.update(&trace, &shading, &layout, &camera, &viewport);
            assert!(kept.texels == fresh.texels);
        }
    }
}

#[test]
fn far_out_there_is_no_moire() {
    for link in ["global=3003x3003&local=7x7", "global=3000000&local=3", "global=4000x4000&local=2x2"] {
        let trace = computed(link);
        let (layout, viewport, camera) = fitted(&trace, None);
        let mut raster = Raster::default();
        raster.update(&trace, &Shading::new(&trace, Colouring::Local), &layout, &camera, &viewport);
        assert_eq!(raster.texels.iter().filter(|texel| texel[3] > 0).collect::<HashSet<_>>().len(), 1, "{link}");
    }
}

#[test]
fn a_group_that_ends_within_a_row_is_closed() {
    let trace = computed("global=1000&local=64&nonUniform=true");
    let (layout, viewport, camera) = fitted(&trace, None);
    let shading = Shading::new(&trace, Colouring::Local);
    let marks = Marks::new(
        &trace,
        &shading,
        &Terms::OPENCL,
        &layout,
        &camera,
        &viewport,
        Highlights { selected: Some([999, 0, 0]), marked: &[] },
    );
    let [x, y, width, height] = marks.selected_item.unwrap();
    assert!(marks.ragged_edges.contains(&[x + width, y, 0.0, height]), "{:?}", marks.ragged_edges);
}

#[test]
fn numbers_appear_when_they_fit() {
    let trace = computed("global=1024&offset=5000");
    let (layout, viewport, camera) = fitted(&trace, None);
    let shading = Shading::new(&trace, Colouring::Global);
    let numbers = |camera| {
        Marks::new(&trace, &shading, &Terms::OPENCL, &layout, &camera, &viewport, Highlights::default())
            .numbers
            .concat()
    };
    assert_eq!(numbers(camera), []);
    let close = camera.zoomed(&layout, &viewport, 4.0, camera.centre_of([0, 0]));
    assert!(numbers(close).iter().any(|label| label.text == "5000" && label.at_px == close.centre_of([0, 0])));
}
