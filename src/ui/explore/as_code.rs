//! The launch as code to copy.

use leptos::prelude::*;
use ndrange_experiment::{Key, View};
use ndrange_figures::explain::code::{cuda, opencl_host, opencl_kernel};
use ndrange_text::joined;

use super::problems::Problems;
use crate::ui::state::{Lab, store};
use crate::ui::widgets::{Button, CopyButton, Listing, Segmented};

/// It gives `None` while the launch is refused.
type CodeWriter = fn(&Lab) -> Option<String>;

const LISTINGS: [(&str, CodeWriter); 4] = [
    ("OpenCL host", |lab| Some(opencl_host(&lab.plan()?))),
    ("OpenCL kernel", |lab| Some(opencl_kernel(&lab.plan()?))),
    ("CUDA", |lab| Some(cuda(&lab.plan()?))),
    ("WGSL that ran", |lab| {
        lab.plan().map(|_| wgsl(lab).unwrap_or("// This launch has not run on a GPU, so no WGSL ran.".into()))
    }),
];

#[component]
pub fn AsCode() -> impl IntoView {
    let lab = store().lab;
    let chosen = RwSignal::new(0);
    let text = Signal::derive(move || {
        LISTINGS[chosen.get()].1(lab).unwrap_or("// There is code once the launch is valid.".into())
    });
    let write_own = move || {
        let mut experiment = lab.experiment.get().without(&Key::OF_KERNEL);
        let size = lab.reading().echoes[0].key;
        experiment.set(size, lab.text(size));
        lab.open(experiment.in_view(View::Code));
    };
    view! {
        <div class="as-code">
            <Problems />
            <div class="toolbar">
                <Segmented label="Language" options=LISTINGS.map(|(name, _)| name) chosen on_choose=move |place: usize| chosen.set(place) />
                <CopyButton label="Copy the code" text />
                <Button class="link last" on_press=write_own>"Write a kernel for this launch"</Button>
            </div>
            <Listing label="The launch as code" text />
        </div>
    }
}

fn wgsl(lab: &Lab) -> Option<String> {
    let trace = lab.trace.read();
    let recording =
        trace.as_ref()?.recording.as_ref().filter(|recording| lab.fresh.get() && !recording.shaders.is_empty())?;
    let (shown, hidden) = recording.dispatches.split_at(recording.dispatches.len().min(8));
    let mut calls = String::new();
    for dispatch in shown {
        let [groups, shape] = [dispatch.groups, dispatch.group_shape].map(|sizes| joined(sizes, ", "));
        calls += &format!("// dispatchWorkgroups({groups}) with a workgroup size of ({shape})\n");
    }
    if !hidden.is_empty() {
        calls += &format!("// and {} more dispatches\n", hidden.len());
    }
    Some(format!(
        "{calls}\n{}\n",
        joined(&recording.shaders, "\n\n// ---- The module for the next group shape ----\n\n")
    ))
}
