//! The launch as its own API spells it: OpenCL counts work-items, and the others count groups.

use leptos::prelude::*;
use ndrange_experiment::{Key, Language};
use ndrange_launch::write_sizes;
use ndrange_text::Terms;

use super::lab::Lab;

impl Lab {
    pub fn language(&self) -> Language {
        self.reading().language
    }

    /// The words of the visitor's API.
    pub fn terms(&self) -> &'static Terms {
        self.language().terms()
    }

    pub fn counts_groups(&self) -> bool {
        self.language() != Language::OpenCl || self.experiment.read().extent_key() == Key::Groups
    }

    /// Whether the source sets the local size, whatever the launch says.
    pub fn has_shader(&self) -> bool {
        self.language() == Language::Wgsl && self.experiment.read().has_source()
    }

    /// What a size's field shows. CUDA has no NULL, and a link may give the global size in place of a grid.
    pub fn size_text(&self, key: Key) -> String {
        let launch = self.settings().map(|settings| settings.launch);
        let local = launch.and_then(|launch| launch.local).or_else(|| Some(self.plan()?.local()));
        match (key, launch.zip(local)) {
            (Key::Groups, Some((launch, local))) if self.experiment.read().extent_key() != key => write_sizes(
                &Vec::from_iter((0..launch.axes()).map(|axis| launch.global[axis].div_ceil(local[axis].max(1)))),
            ),
            (Key::Local, _) if self.has_shader() => String::new(),
            (Key::Local, Some((launch, local))) if self.counts_groups() && launch.local.is_none() => {
                write_sizes(&local[..launch.axes()])
            }
            _ => self.text(key),
        }
    }

    /// Spells the same launch for another API, without what that API lacks.
    pub fn switch_api(&self, language: Language) {
        let plan = untrack(|| self.plan());
        self.change(true, |experiment| {
            *experiment = std::mem::take(experiment).without(&[Key::Offset, Key::Fit, Key::NonUniform, Key::Dim]);
            experiment.set(Key::Language, if language == Language::OpenCl { "" } else { language.key() });
            if let Some(plan) = plan {
                let (key, count) = if language == Language::OpenCl {
                    (Key::Global, plan.extent())
                } else {
                    (Key::Groups, plan.groups())
                };
                experiment.set(key, write_sizes(&count[..plan.dim()]));
                experiment.set(Key::Local, write_sizes(&plan.largest_group()[..plan.dim()]));
            }
        });
    }
}
