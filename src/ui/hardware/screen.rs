//! What this hardware is.

use leptos::prelude::*;
use ndrange_experiment::Key;
use ndrange_measure::Study;

use super::advice::Advice;
use super::limits::AllLimits;
use super::study::StudyCard;
use crate::ui::state::{Store, store};
use crate::ui::widgets::{Checkbox, SettingSelect};

#[component]
pub fn YourGpu() -> impl IntoView {
    let Store { current, edits, .. } = *store();
    let records_arrival = move || matches!(current.text(Key::Arrival).trim(), "true" | "1");
    view! {
        <div class="reading-page hardware">
            <AdapterHeading />
            <h3 class="chapter">"Measure it"</h3>
            <p class="faint">
                "A web page is not told how a GPU is built, but it can find out by timing. Each experiment takes a few \
                 seconds."
            </p>
            <div class="studies">
                {Study::ALL.map(|study| view! { <div class="card"><StudyCard study /></div> }).collect_view()}
            </div>
            <h3 class="chapter">"Its limits, under their three names"</h3>
            <AllLimits />
            <h3 class="chapter">"How launches run"</h3>
            <div class="card toolbar">
                <EngineSelect />
                <Checkbox
                    label="Always record the order of arrival"
                    checked=records_arrival
                    on_change=move |is_on: bool| edits.set(Key::Arrival, is_on.to_string())
                />
            </div>
        </div>
    }
}

#[component]
pub fn EngineSelect() -> impl IntoView {
    let options = &[("auto", "The GPU if it can"), ("gpu", "Only the GPU"), ("simulator", "Only the simulator")];
    view! { <SettingSelect setting=Key::Engine label="Run on" options /> }
}

#[component]
fn AdapterHeading() -> impl IntoView {
    let connection = store().connection;
    let name = move || match connection.adapter() {
        Some(adapter) => adapter.name.unwrap_or("Unnamed adapter".into()),
        None if connection.is_connecting() => "Looking for a GPU…".into(),
        None => "No GPU is in use".into(),
    };
    let about = move || match connection.adapter() {
        Some(adapter) if adapter.name.is_none() => {
            "This browser keeps the adapter's name private. Its limits still hold. For the name, open chrome://gpu or \
             about:support, or run clinfo."
        }
        Some(adapter) if adapter.software => {
            "This is a software adapter: your processor is standing in for a GPU. Its results are right, but its times \
             say nothing about a GPU."
        }
        Some(_) => "This is the adapter that your browser offers: WebGPU's name for a GPU and its driver.",
        None => "The page works without one. It computes the IDs, simulates kernels, and shows stored measurements.",
    };
    view! {
        <header class="opening">
            <div>
                <h2>{name}</h2>
                <p>{about}</p>
                <p>{move || connection.trouble().map(|trouble| view! { <Advice trouble /> })}</p>
            </div>
        </header>
    }
}
