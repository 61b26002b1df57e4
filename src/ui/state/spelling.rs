//! The launch as its own API spells it: OpenCL counts work-items, and the others count groups.

use leptos::prelude::*;
use ndrange_lab_core::experiment::{Key, Language};
use ndrange_launch::write_sizes;

use super::lab::Lab;

impl Lab {
    pub fn language(&self) -> Language {
        self.reading().language
    }

    pub fn counts_groups(&self) -> bool {
        self.language() != Language::OpenCl || self.experiment.read().gives(Key::Groups)
    }

    /// What a size's field shows. CUDA has no NULL, and a link may give the global size in place of a grid.
    pub fn size_text(&self, key: Key) -> String {
        let launch = self.settings().map(|settings| settings.launch);
        let local = launch.and_then(|launch| launch.local).or_else(|| Some(self.plan()?.local()));
        match (key, launch.zip(local)) {
            (Key::Groups, Some((launch, local))) if !self.experiment.read().gives(key) => write_sizes(&Vec::from_iter(
                (0..launch.axes()).map(|axis| launch.global[axis].div_ceil(local[axis].max(1))),
            )),
            (Key::Local, Some((launch, local))) if self.counts_groups() && launch.local.is_none() => {
                write_sizes(&local[..launch.axes()])
            }
            _ => self.text(key),
        }
    }
}
