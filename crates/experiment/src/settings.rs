//! What an experiment's text comes to, once it has been read.

use ndrange_launch::{Device, GroupLimits, Launch, Sizes, per_axis};
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::language::Language;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum EngineChoice {
    #[default]
    Auto,
    Gpu,
    Simulator,
}

impl EngineChoice {
    pub const ALL: [Self; 3] = [Self::Auto, Self::Gpu, Self::Simulator];

    pub fn key(self) -> &'static str {
        self.into()
    }
}

/// When the simulator looks for bugs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Default, Deserialize, Serialize, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Check {
    #[default]
    Auto,
    Always,
    Never,
}

impl Check {
    pub(crate) const ALL: [Self; 3] = [Self::Auto, Self::Always, Self::Never];

    pub(crate) fn key(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Settings {
    pub language: Language,
    pub launch: Launch,
    /// Whether `launch` counts workgroups, since only the shader knows their size.
    pub(crate) counts_workgroups: bool,
    /// Whether a shader sets the local size, whatever the launch says.
    pub(crate) source_fixes_local: bool,
    /// CUDA's dynamic shared memory. `None` leaves it to a guess.
    pub shared_bytes: Option<u32>,
    pub device: Device,
    /// What a device with limits of its own is called. It may be empty.
    pub device_name: String,
    pub(crate) max_group: Option<u64>,
    /// Axes left out keep the device's own limit.
    pub(crate) max_sizes: Vec<u64>,
    pub engine: EngineChoice,
    pub check: Check,
    pub arrival: bool,
}

impl Settings {
    pub fn has_typed_limits(&self) -> bool {
        self.max_group.is_some() || !self.max_sizes.is_empty()
    }

    /// A kernel's `reqd_work_group_size` takes the place of NULL.
    pub fn with_local_for_null(mut self, required: Option<Sizes>) -> Self {
        self.launch.local = self.launch.local.or(required);
        self
    }

    /// A shader's `@workgroup_size` takes the place of any local size.
    pub fn with_workgroup_size(mut self, size: Sizes) -> Self {
        if std::mem::take(&mut self.counts_workgroups) {
            self.launch.global = per_axis(|axis| self.launch.global[axis].saturating_mul(size[axis]));
        }
        let last_used_axis = size.iter().rposition(|&side| side > 1).unwrap_or(0);
        self.launch.dim = self.launch.dim.max(last_used_axis as u64 + 1);
        self.launch.local = Some(size);
        self
    }

    pub fn limits(&self, adapter: Option<GroupLimits>) -> GroupLimits {
        // A CUDA launch is meant for an NVIDIA card, whatever runs it here.
        let adapter = if self.language == Language::Cuda { Some(GroupLimits::NVIDIA) } else { adapter };
        let mut limits = self.device.limits(adapter);
        limits.items = self.max_group.unwrap_or(limits.items);
        limits.sizes[..self.max_sizes.len()].copy_from_slice(&self.max_sizes);
        limits
    }
}
