//! The launch as code to copy.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_lab_core::explain::code::{cuda, opencl_host, opencl_kernel};
use ndrange_text::joined;

use super::browser::{after, copy};
use super::lab::Lab;
use super::widgets::{self, block, segmented};

const LANGUAGES: [(&str, &str); 4] =
    [("host", "OpenCL host"), ("kernel", "OpenCL kernel"), ("cuda", "CUDA"), ("wgsl", "WGSL that ran")];

pub fn fold(lab: Lab) -> AnyView {
    let language = RwSignal::new(LANGUAGES[0].0.to_owned());
    let code = Memo::new(move |_| {
        let Some(plan) = lab.verdict.get().and_then(|verdict| verdict.plan) else {
            return "// There is code once the launch is valid.".into();
        };
        match language.get().as_str() {
            "host" => opencl_host(&plan),
            "kernel" => opencl_kernel(&plan),
            "cuda" => cuda(&plan),
            _ => wgsl(lab).unwrap_or_else(|| "// This launch has not run on a GPU, so no WGSL ran.".into()),
        }
    });
    let listing = NodeRef::<leptos::html::Pre>::new();
    let label = RwSignal::new("Copy");
    let on_copy = move |_| {
        spawn_local(async move {
            if copy(&code.get_untracked()).await {
                label.set("Copied");
            } else if let (Some(listing), Ok(Some(selection))) = (listing.get_untracked(), window().get_selection()) {
                let _ = selection.select_all_children(&listing);
                label.set("Selected: copy it by hand");
            }
            after(2500, move || label.set("Copy"));
        });
    };
    let toolbar = vec![
        segmented(
            "Language",
            LANGUAGES.into(),
            language.into(),
            Callback::new(move |chosen: &str| language.set(chosen.into())),
        ),
        view! { <button type="button" aria-live="polite" on:click=on_copy>{label}</button> }.into_any(),
    ];
    let listing = view! { <pre node_ref=listing tabindex="0">{code}</pre> }.into_any();
    widgets::fold("code", "Code", "This launch in OpenCL, CUDA and WGSL", vec![block("toolbar", toolbar), listing])
}

fn wgsl(lab: Lab) -> Option<String> {
    let trace = lab.trace.read();
    let recording =
        trace.as_ref()?.recording.as_ref().filter(|recording| lab.fresh.get() && !recording.shaders.is_empty())?;
    let (shown, hidden) = recording.dispatches.split_at(recording.dispatches.len().min(8));
    let mut calls = joined(
        shown.iter().map(|dispatch| {
            let [groups, shape] = [dispatch.groups, dispatch.group_shape].map(|sizes| joined(sizes, ", "));
            format!("// dispatchWorkgroups({groups}) with a workgroup size of ({shape})\n")
        }),
        "",
    );
    if !hidden.is_empty() {
        calls += &format!("// and {} more dispatches\n", hidden.len());
    }
    Some(format!(
        "{calls}\n{}\n",
        joined(&recording.shaders, "\n\n// ---- The module for the next group shape ----\n\n")
    ))
}
