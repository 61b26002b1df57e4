//! The menu of devices whose limits can judge a launch: the page's own, and those that the visitor has given.

use leptos::prelude::*;
use ndrange_experiment::{Experiment, Key, Language};
use ndrange_launch::Device;

use crate::ui::state::{Store, store};
use crate::ui::widgets::{Select, index_in};

fn device_link(experiment: &Experiment) -> Option<String> {
    experiment.device_keys().map(|device| device.link())
}

/// What tells one entry of the menu from another.
fn identity(link: &str) -> String {
    Experiment::from_link(link).without(&[Key::Driver, Key::Units]).link()
}

fn name_of(link: &str, language: Language) -> String {
    let device = Experiment::from_link(link);
    if device_link(&device).is_none()
        && let Some(built_in) = Device::ALL.into_iter().find(|built_in| built_in.key() == device.get(Key::Device))
    {
        return match built_in {
            Device::This if language == Language::Cuda => "a CUDA card".into(),
            Device::This => "this adapter".into(),
            _ => built_in.name().into(),
        };
    }
    match device.get(Key::DeviceName) {
        "" => format!("a typed device ({})", [device.get(Key::MaxGroup), device.get(Key::MaxSizes)].join(" ").trim()),
        name => name.into(),
    }
}

#[component]
pub fn DeviceSelect(#[prop(optional)] class: &'static str) -> impl IntoView {
    let Store { current, edits, saved_devices, .. } = *store();
    let present = move || {
        let device = current.settings().map_or(Device::This, |settings| settings.device);
        device_link(&current.experiment.read()).unwrap_or_else(|| format!("device={}", device.key()))
    };
    let links = move || {
        let mut links = Vec::from(Device::ALL.map(|device| format!("device={}", device.key())));
        for link in saved_devices.links.get().into_iter().chain([present()]) {
            if links.iter().all(|listed| identity(listed) != identity(&link)) {
                links.push(link);
            }
        }
        links
    };
    let on_choose = move |index: usize| {
        let chosen = Experiment::from_link(&links()[index]);
        let left = device_link(&current.experiment.read());
        let keys =
            if left.is_some() || device_link(&chosen).is_some() { &Key::OF_PASTED_DEVICE[..] } else { &Key::OF_DEVICE };
        // Limits that were typed, or came in a link, stay in the menu.
        if let Some(link) = left {
            saved_devices.add(&link);
        }
        edits.change(true, |experiment| {
            for &key in keys {
                experiment.set(key, chosen.get(key));
            }
        });
    };
    let options =
        move || Vec::from_iter(links().iter().map(|link| format!("Limits of {}", name_of(link, current.language()))));
    let chosen = move || index_in(&Vec::from_iter(links().iter().map(|link| identity(link))), &identity(&present()));
    view! { <Select label="Limits of" class options chosen on_choose /> }
}
