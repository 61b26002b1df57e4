//! The launch's controls, laid out as the call that they stand for.

use leptos::prelude::*;
use ndrange_experiment::{Key, Language};
use ndrange_launch::{Driver, Fit, Launch, Plan};
use ndrange_text::{grouped, shape};
use ndrange_trace::Provenance;

use crate::ui::state::{CurrentExperiment, Store, store};
use crate::ui::widgets::{Button, Fold, LaunchSizes, Mark, Segmented, Select, SizeField, index_in};

#[component]
pub fn LaunchControls() -> impl IntoView {
    let Store { current, edits, .. } = *store();
    let is_unusual = move || !current.text(Key::Offset).is_empty() || uneven_way(current) != 0;
    let is_opencl = move || current.language() == Language::OpenCl;
    let calls = ["clEnqueueNDRangeKernel(…", "kernel<<<grid, block>>>", "dispatchWorkgroups(…"];
    view! {
        <section class="card launch" aria-label="Launch">
            <p class="code call">
                <Select
                    label="API: OpenCL, CUDA or WebGPU"
                    options=Vec::from(calls.map(String::from))
                    chosen=move || index_in(&Language::ALL, &current.language())
                    on_choose=move |index: usize| edits.switch_api(Language::ALL[index])
                />
            </p>
            <Show when=is_opencl><DimChoice /></Show>
            <LaunchSizes />
            <Show when=move || is_opencl() && null_launch(current).is_some()>
                <NullChoice />
            </Show>
            <Show when=is_opencl fallback=|| view! { <Vocabulary /> }>
                <Fold label="Offset, padding, uneven groups" in_use=is_unusual>
                    <SizeField setting=Key::Offset />
                    <UnevenChoice />
                </Fold>
            </Show>
        </section>
    }
}

/// OpenCL's terms for those of the visitor's language. The lessons use them.
#[component]
pub fn Vocabulary() -> impl IntoView {
    let current = store().current;
    let text = move || match current.language() {
        Language::OpenCl => "",
        Language::Cuda => "In OpenCL, a thread is a work-item, a block a group, and shared is local.",
        Language::Wgsl => "In OpenCL, an invocation is a work-item, and workgroup memory is local.",
    };
    view! { <span class="faint vocabulary">{text}</span> }
}

#[component]
pub fn DimChoice() -> impl IntoView {
    let Store { current, edits, .. } = *store();
    view! {
        <div class="size dim">
            <span class="code">"work_dim"</span>
            <Segmented
                label="work_dim"
                options=["1", "2", "3"]
                chosen=move || index_in(&[1, 2, 3], &current.reading().dim)
                on_choose=move |index: usize| edits.set(Key::Dim, (index + 1).to_string())
            />
        </div>
    }
}

/// A way to treat a local size that does not divide the global size.
struct UnevenWay {
    text: &'static str,
    fit: Fit,
    allows_short_groups: bool,
}

/// Padding and splitting leave no short group, so these four exclude each other.
const UNEVEN_WAYS: [UnevenWay; 4] = [
    UnevenWay { text: "Refuse the launch", fit: Fit::Exact, allows_short_groups: false },
    UnevenWay { text: "Pad it to whole groups", fit: Fit::Pad, allows_short_groups: false },
    UnevenWay { text: "Split it into several launches", fit: Fit::Split, allows_short_groups: false },
    UnevenWay { text: "Allow short, non-uniform groups", fit: Fit::Exact, allows_short_groups: true },
];

/// The index of the present launch's way.
fn uneven_way(current: &CurrentExperiment) -> usize {
    let Some(launch) = current.settings().map(|settings| settings.launch) else { return 0 };
    let is_chosen = |way: &UnevenWay| way.fit == launch.fit && way.allows_short_groups == launch.allows_short_groups();
    UNEVEN_WAYS.iter().position(is_chosen).unwrap_or(0)
}

#[component]
pub fn UnevenChoice() -> impl IntoView {
    let Store { current, edits, .. } = *store();
    let label = "If local does not divide global";
    let on_choose = move |index: usize| {
        edits.change(true, |experiment| {
            experiment.set(Key::Fit, UNEVEN_WAYS[index].fit.key());
            experiment.set(Key::NonUniform, UNEVEN_WAYS[index].allows_short_groups.to_string());
        });
    };
    let options = Vec::from(UNEVEN_WAYS.map(|way| String::from(way.text)));
    view! {
        <label class="setting stacked">
            <span>{label}</span>
            <Select label options chosen=move || uneven_way(current) on_choose />
        </label>
    }
}

fn null_launch(current: &CurrentExperiment) -> Option<Launch> {
    current.settings().map(|settings| settings.launch).filter(|launch| launch.local.is_none())
}

/// What a driver's model picks for NULL.
#[component]
fn NullChoice() -> impl IntoView {
    let Store { current, run, edits, .. } = *store();
    let is_open = RwSignal::new(false);
    let driver = move || null_launch(current).map_or(Driver::Nvidia, |launch| launch.driver);
    let pick = move |driver: Driver| {
        let plan = || Plan::new(&Launch { driver, ..null_launch(current)? }, &run.limits()?).ok();
        plan().map_or("nothing".into(), |plan| shape(&plan.local()[..plan.dim()]))
    };
    let choice = move |option: Driver| {
        view! {
            <label class="flag">
                <input
                    type="radio"
                    name="driver"
                    prop:checked=move || driver() == option
                    on:change=move |_| edits.set(Key::Driver, option.key())
                />
                <span>{option.name()} " picks " <b class="local">{move || pick(option)}</b></span>
            </label>
        }
    };
    let rule = move || {
        format!("{} This device allows {}. ", driver().rule(), grouped(run.limits().map_or(0, |limits| limits.items)))
    };
    let stand_in = || {
        view! {
            <p class="null faint">
                "To pad or split, the host must know the local size. The page takes 256 along x, or the device's limit \
                 if that is lower."
            </p>
        }
    };
    view! {
        <Show when=move || null_launch(current).is_some_and(|launch| launch.fit == Fit::Exact) fallback=stand_in>
            <p class="null faint">
                <span class="mark modelled">{move || format!("A model of {}'s driver picks ", driver().name())}</span>
                <b class="local">{move || pick(driver())}</b> ". "
                <Button class="link" pressed=is_open on_press=move || is_open.set(!is_open.get())>
                    "Other drivers"
                </Button>
            </p>
            <div class="drivers" role="radiogroup" aria-label="Driver" hidden=move || !is_open.get()>
                {Driver::ALL.map(choice).collect_view()}
                <p class="faint">{rule} <Mark provenance=Provenance::Modelled /></p>
            </div>
        </Show>
    }
}
