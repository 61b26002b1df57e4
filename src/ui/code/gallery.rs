//! Kernels to start from, each with a picture of its own output.

use leptos::html::Canvas;
use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_course::GalleryKernel;
use ndrange_experiment::Key;
use ndrange_figures::grid::{Camera, Viewport};
use ndrange_protocol::leading;
use ndrange_trace::Provenance;

use super::buffer_picture::Drawing;
use crate::ui::state::{Outcome, Store, store};
use crate::ui::widgets::{Fold, Frame, Link, Listing, Mark, Pen, Select};

const PICTURE_PX: [f64; 2] = [168.0, 84.0];

#[component]
pub fn Gallery() -> impl IntoView {
    view! {
        <Fold label="The same kernel in OpenCL C, CUDA and WGSL"><SideBySide /></Fold>
        <div class="gallery" role="group" aria-label="Gallery">
            {store().content.gallery.iter().map(|kernel| view! { <GalleryCard kernel /> }).collect_view()}
        </div>
        <p class="faint">
            "Opening one leaves your own kernels as they are. Each picture is that kernel's output on the simulator. "
            <Mark provenance=Provenance::Modelled />
        </p>
    }
}

/// A baseline stays, so that two of the gallery's kernels can be compared.
fn open(Store { current, navigation, dialog, .. }: &Store, kernel: &GalleryKernel) {
    dialog.set(None);
    let experiment = kernel.experiment.clone().with_keys_of(&current.experiment.read_untracked(), &[Key::Baseline]);
    navigation.open(experiment);
}

#[component]
fn SideBySide() -> impl IntoView {
    let store = store();
    let content = store.content;
    let is_translated = |kernel: &&GalleryKernel| content.translations.iter().any(|other| other.name == kernel.name);
    let originals = Vec::from_iter(content.gallery.iter().filter(is_translated));
    let options = Vec::from_iter(originals.iter().map(|kernel| kernel.title.clone()));
    let chosen = RwSignal::new(0);
    let column = move |kernel: &'static GalleryKernel| {
        let name = kernel.experiment.language().name();
        // The first line describes the kernel.
        let (_, code) = kernel.experiment.get(Key::Source).split_once('\n').unwrap_or_default();
        let text = code.to_owned();
        let on_press = move || open(store, kernel);
        view! {
            <div>
                <Link to=kernel.experiment.clone() on_press>{format!("Open the {name}")}</Link>
                <Listing label=name text />
            </div>
        }
    };
    let columns = move || {
        let kernels = content.gallery.iter().chain(&content.translations);
        let name = originals.get(chosen.get()).map(|original| &original.name);
        kernels.filter(|kernel| Some(&kernel.name) == name).map(column).collect_view()
    };
    view! {
        <Select label="Kernel to compare" options chosen on_choose=move |index: usize| chosen.set(index) />
        <div class="side-by-side">{columns}</div>
    }
}

#[component]
fn GalleryCard(kernel: &'static GalleryKernel) -> impl IntoView {
    let store = store();
    let workers = store.workers;
    let canvas = NodeRef::<Canvas>::new();
    spawn_local(async move {
        if let Ok(outcome) = workers.simulate(kernel.experiment.clone()).await
            && let Some(pen) = canvas.try_get_untracked().flatten().and_then(Pen::new)
        {
            paint(&pen, &outcome);
        }
    });
    let first_line = kernel.experiment.get(Key::Source).lines().next().unwrap_or_default();
    let description = first_line.split_once(": ").map(|(_, rest)| rest).unwrap_or_default();
    let on_press = move || open(store, kernel);
    view! {
        <Link class="exhibit" to=kernel.experiment.clone() on_press>
            <canvas node_ref=canvas />
            <b>{kernel.title.as_str()}</b>
            <span class="faint">{description}</span>
        </Link>
    }
}

fn paint(pen: &Pen, outcome: &Outcome) -> Option<()> {
    let buffer = leading(outcome.results())?;
    let summary = buffer.after.summary();
    let drawing =
        Drawing::new(&buffer.name, &buffer.after, summary, buffer.columns(None)).in_layout(buffer.layout, summary);
    let layout = drawing.layout()?;
    let viewport = Viewport::filling(PICTURE_PX);
    pen.begin(PICTURE_PX);
    drawing.paint(pen, &Frame { layout, viewport, camera: Camera::fitted(&layout, &viewport) });
    Some(())
}
