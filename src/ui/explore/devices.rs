//! The menu of devices whose limits can judge a launch: the page's own, and those that the visitor has given.

use leptos::prelude::*;
use ndrange_experiment::{Experiment, Key, Language};
use ndrange_launch::Device;

use crate::ui::state::{Store, store};
use crate::ui::widgets::{Select, place_in};

fn device_link(experiment: &Experiment) -> Option<String> {
    experiment.device_keys().map(|device| device.link())
}

/// What tells one entry of the menu from another.
fn identity(link: &str) -> String {
    Experiment::from_link(link).without(&[Key::Driver, Key::Units]).link()
}

fn name_of(link: &str, language: Language) -> String {
    let device = Experiment::from_link(link);
    let own =
        Device::ALL.into_iter().find(|own| own.key() == device.get(Key::Device) && device_link(&device).is_none());
    match (own, device.get(Key::DeviceName)) {
        (Some(Device::This), _) if language == Language::Cuda => "a CUDA card".into(),
        (Some(Device::This), _) => "this adapter".into(),
        (Some(own), _) => own.name().into(),
        (None, "") => {
            format!("a typed device ({})", [device.get(Key::MaxGroup), device.get(Key::MaxSizes)].join(" ").trim())
        }
        (None, name) => name.into(),
    }
}

#[component]
pub fn DeviceSelect(#[prop(optional)] class: &'static str) -> impl IntoView {
    let Store { current, edits, ledger, .. } = *store();
    let present = move || {
        let own = current.settings().map_or(Device::This, |settings| settings.device);
        device_link(&current.experiment.read()).unwrap_or_else(|| format!("device={}", own.key()))
    };
    let links = move || {
        let mut links = Vec::from(Device::ALL.map(|device| format!("device={}", device.key())));
        for link in ledger.devices.get().into_iter().chain([present()]) {
            if links.iter().all(|known| identity(known) != identity(&link)) {
                links.push(link);
            }
        }
        links
    };
    let on_choose = move |place: usize| {
        let chosen = Experiment::from_link(&links()[place]);
        let left = device_link(&current.experiment.read());
        let keys =
            if left.is_some() || device_link(&chosen).is_some() { &Key::OF_PASTED_DEVICE[..] } else { &Key::OF_DEVICE };
        // Limits that were typed, or came in a link, stay in the menu.
        left.inspect(|link| ledger.add_device(link));
        edits.change(true, |experiment| {
            for &key in keys {
                experiment.set(key, chosen.get(key));
            }
        });
    };
    view! {
        <Select
            label="Limits of"
            class
            options=move || Vec::from_iter(links().iter().map(|link| format!("Limits of {}", name_of(link, current.language()))))
            chosen=move || place_in(&Vec::from_iter(links().iter().map(|link| identity(link))), &identity(&present()))
            on_choose
        />
    }
}
