//! Chooses the figure of what a step's question gives, where that needs no simulation.

use ndrange_experiment::{Colouring, Experiment, Key, Language, Reading};
use ndrange_figures::sketch::{Given, LaunchQuestion};
use ndrange_launch::{Fit, GroupLimits, Launch, Plan};
use ndrange_protocol::Sketch;

use crate::drawing::Drawing;
use crate::lesson::LessonStep;
use crate::probe::Probe;

impl LessonStep {
    /// `experiment` is the step as it stands, and `plan` what has come of it. `None` if its sizes are not known.
    pub fn question(&self, experiment: &Experiment, plan: Option<&Plan>, limits: GroupLimits) -> Option<Sketch> {
        let reading = Reading::of(experiment);
        // Only a shader knows its local size.
        let is_shader = reading.language == Language::Wgsl && experiment.has_source();
        let launch = if is_shader { *plan?.launch() } else { reading.settings.as_ref().ok()?.launch };
        let typed = reading.echoes[0].sizes.as_deref().unwrap_or_default();
        let counts_groups = experiment.extent_key() == Key::Groups;
        let is_opencl = reading.language == Language::OpenCl;
        let question = match &self.probe {
            Probe::Items if self.drawing == Drawing::Loop && launch.axes() == 1 => LaunchQuestion::Loop,
            Probe::Items | Probe::GlobalSize if counts_groups => LaunchQuestion::SizeOfGroups,
            Probe::Items if is_opencl && launch.fit != Fit::Pad => LaunchQuestion::Items(typed),
            Probe::Items | Probe::GlobalSize if has_only_whole_groups(&launch) => LaunchQuestion::SizeOfGroups,
            Probe::GlobalSize if is_opencl && launch.fit != Fit::Pad => LaunchQuestion::Items(typed),
            Probe::Items | Probe::GlobalSize | Probe::Padding => LaunchQuestion::Covering,
            Probe::ItemsPerX(x) => LaunchQuestion::ItemsSharingX(x.unwrap_or(launch.offset[0])),
            Probe::LocalSize => LaunchQuestion::LocalSize,
            Probe::Groups => LaunchQuestion::Groups,
            Probe::Verdict if reading.colouring == Colouring::Subgroup => LaunchQuestion::Lanes,
            Probe::Verdict => LaunchQuestion::Verdict,
            probe if probe.is_about_subgroups() => LaunchQuestion::Lanes,
            Probe::Function { call, .. } => LaunchQuestion::Call(call),
            _ => LaunchQuestion::Kernel,
        };
        let terms = reading.language.terms();
        Some(Given { launch, limits, item: reading.item, shows_group: self.is_about_groups(), terms }.sketch(&question))
    }

    /// Whether the field of `extent`, which is `global` or `groups`, would show the answer.
    pub fn is_given_away_by(&self, extent: Key) -> bool {
        match self.probe {
            Probe::GlobalSize => extent == Key::Global,
            Probe::Groups => extent == Key::Groups,
            _ => self.drawing == Drawing::Loop,
        }
    }
}

fn has_only_whole_groups(launch: &Launch) -> bool {
    launch.local.is_some_and(|local| (0..launch.axes()).all(|axis| launch.global[axis].is_multiple_of(local[axis])))
}
