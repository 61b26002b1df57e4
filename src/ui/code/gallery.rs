//! Kernels to start from, each with a picture of its own output.

use leptos::html::Canvas;
use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_lab_core::content::GalleryKernel;
use ndrange_lab_core::experiment::Key;
use ndrange_lab_core::grid::{Camera, Viewport};
use ndrange_lab_core::output::leading;
use ndrange_trace::Truth;

use super::buffer_picture::Drawn;
use crate::ui::state::{Outcome, Store, store};
use crate::ui::widgets::{Frame, Link, Mark, Pen};

const PICTURE_PX: [f64; 2] = [168.0, 84.0];

#[component]
pub fn Gallery() -> impl IntoView {
    view! {
        <div class="gallery" role="group" aria-label="Gallery">
            {store().content.gallery.iter().map(|kernel| view! { <Exhibit kernel /> }).collect_view()}
        </div>
        <p class="faint">"Opening one leaves your own kernels as they are. Each picture is that kernel's output on the simulator. " <Mark truth=Truth::Modelled /></p>
    }
}

#[component]
fn Exhibit(kernel: &'static GalleryKernel) -> impl IntoView {
    let Store { lab, dialog, .. } = *store();
    let canvas = NodeRef::<Canvas>::new();
    spawn_local(async move {
        if let Ok(outcome) = lab.simulate(kernel.experiment.clone()).await
            && let Some(pen) = canvas.try_get_untracked().flatten().and_then(Pen::new)
        {
            paint(&pen, &outcome);
        }
    });
    let first_line = kernel.experiment.get(Key::Source).lines().next().unwrap_or_default();
    let description = first_line.split_once(": ").map(|(_, rest)| rest).unwrap_or_default();
    let on_press = move || {
        dialog.set(None);
        lab.open(kernel.experiment.clone());
    };
    view! {
        <Link class="exhibit" to=kernel.experiment.clone() on_press>
            <canvas node_ref=canvas />
            <b>{kernel.title.as_str()}</b>
            <span class="faint">{description}</span>
        </Link>
    }
}

fn paint(pen: &Pen, outcome: &Outcome) -> Option<()> {
    let buffer = leading(&outcome.buffers)?;
    let drawn = Drawn::new(&buffer.name, &buffer.after, buffer.after.summary(), buffer.columns(None));
    let (layout, viewport) = (drawn.layout()?, Viewport::filling(PICTURE_PX));
    pen.begin(PICTURE_PX);
    drawn.paint(pen, &Frame { layout, viewport, camera: Camera::fitted(&layout, &viewport) });
    Some(())
}
