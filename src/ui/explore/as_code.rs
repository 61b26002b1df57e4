//! The launch as code to copy.

use leptos::prelude::*;
use ndrange_experiment::{Language, Origin, View};
use ndrange_figures::explain::code::{cuda, opencl_host, opencl_kernel, webgpu};
use ndrange_text::joined;

use super::problems::Problems;
use crate::ui::state::{CurrentRun, Store, store};
use crate::ui::widgets::{Button, CopyButton, Listing, Segmented, index_in};

const MOST_DISPATCHES_LISTED: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    OpenClHost,
    OpenClKernel,
    Cuda,
    WebGpu,
    Wgsl,
}

const FORMS: [(&str, Form); 5] = [
    ("OpenCL host", Form::OpenClHost),
    ("OpenCL kernel", Form::OpenClKernel),
    ("CUDA", Form::Cuda),
    ("WebGPU", Form::WebGpu),
    ("WGSL that ran", Form::Wgsl),
];

fn code_of(run: &CurrentRun, form: Form) -> String {
    let Some(plan) = run.plan() else { return "// There is code once the launch is valid.".into() };
    match form {
        Form::OpenClHost => opencl_host(&plan),
        Form::OpenClKernel => opencl_kernel(&plan),
        Form::Cuda => cuda(&plan),
        Form::WebGpu => webgpu(&plan),
        Form::Wgsl => wgsl(run).unwrap_or("// This launch has not run on a GPU, so no WGSL ran.".into()),
    }
}

#[component]
pub fn AsCode() -> impl IntoView {
    let Store { current, run, navigation, .. } = *store();
    let own_form = Memo::new(move |_| {
        let form = match current.language() {
            Language::OpenCl => Form::OpenClHost,
            Language::Cuda => Form::Cuda,
            Language::Wgsl => Form::WebGpu,
        };
        index_in(&FORMS.map(|(_, form)| form), &form)
    });
    let chosen = RwSignal::new(own_form.get_untracked());
    Effect::new(move || chosen.set(own_form.get()));
    let text = Signal::derive(move || code_of(run, FORMS[chosen.get()].1));
    let write_kernel = move || {
        let mut experiment = current.experiment.get().without_kernel();
        experiment.set_launch_origin(Origin::Typed);
        let size = experiment.extent_key();
        experiment.set(size, current.text(size));
        navigation.open(experiment.in_view(View::Code));
    };
    view! {
        <div class="as-code">
            <Problems />
            <div class="toolbar">
                <Segmented
                    label="Language"
                    options=FORMS.map(|(name, _)| name)
                    chosen
                    on_choose=move |index: usize| chosen.set(index)
                />
                <CopyButton label="Copy the code" text />
                <Button class="link last" on_press=write_kernel>"Write a kernel for this launch"</Button>
            </div>
            <Listing label="The launch as code" text />
        </div>
    }
}

fn wgsl(run: &CurrentRun) -> Option<String> {
    let trace = run.trace.read();
    let recording = trace.as_ref()?.recording.as_ref()?;
    if !run.fresh.get() || recording.shaders.is_empty() {
        return None;
    }
    let (shown, hidden) = recording.dispatches.split_at(recording.dispatches.len().min(MOST_DISPATCHES_LISTED));
    let mut calls = String::new();
    for dispatch in shown {
        let groups = joined(dispatch.groups, ", ");
        let shape = joined(dispatch.group_shape, ", ");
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
