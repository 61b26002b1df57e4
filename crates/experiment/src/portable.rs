//! Spells out what an experiment leaves to this adapter or this release, so that others get the same run from it.

use ndrange_launch::{Device, GroupLimits, Plan, write_sizes};
use ndrange_text::joined;

use crate::key::Key;
use crate::origin::{Origin, Setting};
use crate::reading::Reading;
use crate::spec::Spec;
use crate::values::Experiment;

impl Experiment {
    /// Names the adapter's limits, if other limits could lead to another launch.
    pub fn with_limits_spelled_out(mut self, adapter: Option<GroupLimits>) -> Self {
        let Ok(settings) = Reading::of(&self).settings else { return self };
        let limits_here = settings.limits(adapter);
        let enqueues = |limits| Plan::new(&settings.launch, &limits).ok().map(|plan| plan.enqueues().to_vec());
        // WebGPU's adapters lie between these two.
        let others = [GroupLimits::WEBGPU_DEFAULT, GroupLimits::NVIDIA].map(|limits| settings.limits(Some(limits)));
        if settings.device == Device::This && others.into_iter().any(|limits| enqueues(limits) != enqueues(limits_here))
        {
            self.set(Key::MaxGroup, limits_here.items.to_string());
            self.set(Key::MaxSizes, write_sizes(&limits_here.sizes));
            if !settings.has_typed_limits() {
                self.set(Key::DeviceName, "The sender's GPU");
            }
        }
        self
    }

    /// `specs` are the arguments that it ran with. Those that were guessed are listed, so they stay guesses.
    pub fn with_guesses_spelled_out(mut self, specs: &[Spec]) -> Self {
        self.release_guesses();
        let mut arguments = self.typed_arguments();
        arguments.resize(specs.len(), None);
        let mut guessed = Vec::new();
        for (index, argument) in arguments.iter_mut().enumerate() {
            if argument.is_none() {
                *argument = Some(specs[index].clone());
                guessed.push(index);
            }
        }
        if !guessed.is_empty() && !self.is_sequence() {
            self.set_arguments(&arguments);
            self.set(Key::Guessed, joined(guessed, "-"));
        }
        self
    }

    /// Whether both make the same launches over the same shared buffers, however their sizes are spelled.
    pub fn has_sizes_of(&self, other: &Self) -> bool {
        let keys =
            [&Key::OF_LAUNCH[..], &[Key::Options, Key::Buffers, Key::Launches, Key::Repeat, Key::Swap, Key::StopAfter]]
                .concat();
        let link_of_sizes = |experiment| Self::default().with_keys_of(experiment, &keys).link();
        link_of_sizes(self) == link_of_sizes(other)
    }

    /// Lets the guesses that a link spelled out follow the launch and the kernel again.
    pub fn release_guesses(&mut self) {
        if self.get(Key::Guessed).is_empty() {
            return;
        }
        for setting in Setting::OF_LAUNCH {
            if self.origin(setting) == Origin::Guess {
                self.set_origin(setting, Origin::Guess);
            }
        }
        if self.get(Key::Guessed).contains(|letter: char| letter.is_ascii_digit()) {
            self.set_arguments(&self.typed_arguments());
        }
        self.values.remove(&Key::Guessed);
    }

    /// The entries of `args`, with `None` for a guess. The list is empty if all are guesses, or they cannot be read.
    pub fn typed_arguments(&self) -> Vec<Option<Spec>> {
        let mut entries: Vec<Option<Spec>> = serde_json::from_str(self.get(Key::Args)).unwrap_or_default();
        for index in self.get(Key::Guessed).split('-').filter_map(|index| index.parse::<usize>().ok()) {
            if let Some(entry) = entries.get_mut(index) {
                *entry = None;
            }
        }
        if entries.iter().all(Option::is_none) { Vec::new() } else { entries }
    }

    pub fn set_arguments(&mut self, entries: &[Option<Spec>]) {
        let has_any = entries.iter().any(Option::is_some);
        self.set(Key::Args, if has_any { serde_json::json!(entries).to_string() } else { String::new() });
        self.values.remove(&Key::Guessed);
    }
}
