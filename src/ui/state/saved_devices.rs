//! The devices whose limits the visitor has typed or pasted, as the browser keeps them.

use leptos::prelude::*;

use crate::ui::browser::storage;

const DEVICES: &str = "ndrange-lab.devices";

pub struct SavedDevices {
    /// Each as the keys of a link.
    pub links: RwSignal<Vec<String>>,
    /// Whether some of them last only until the tab closes.
    pub has_failed: RwSignal<bool>,
}

impl SavedDevices {
    pub fn new() -> Self {
        let devices = Self { links: RwSignal::default(), has_failed: RwSignal::new(false) };
        devices.reread();
        devices
    }

    /// Takes in what other tabs have saved.
    pub fn reread(&self) {
        self.merge(&storage::get(DEVICES).unwrap_or_default());
    }

    /// `lines` has one link on each line.
    pub fn add(&self, lines: &str) {
        self.reread();
        self.merge(lines);
        if !storage::set(DEVICES, &self.links.read_untracked().join("\n")) {
            self.has_failed.set(true);
        }
    }

    fn merge(&self, lines: &str) {
        let mut links = self.links.write();
        for link in lines.lines().map(String::from) {
            if !links.contains(&link) {
                links.push(link);
            }
        }
    }
}
