//! The recorder's WGSL for one group shape and set of features, and the layout of its uniform.

use crate::launch::Ids;
use crate::text::joined;
use crate::trace::{Dispatch, Field, Subgroups};

const TEMPLATE: &str = include_str!("../../shaders/record.wgsl");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RecorderShader {
    pub group_shape: Ids,
    /// Of the global, local and group ID. As uniforms they made a software adapter three times slower.
    pub places: [Ids; 3],
    pub subgroups: Subgroups,
    pub arrival: bool,
}

impl RecorderShader {
    pub fn wgsl(&self) -> String {
        let subgroups = self.subgroups != Subgroups::Absent;
        let in_use = |feature| match feature {
            // Browsers need the directive, and native wgpu rejects it.
            "enable" => subgroups && cfg!(target_arch = "wasm32"),
            "subgroups" => subgroups,
            "subgroup_id" => self.subgroups == Subgroups::BuiltIn,
            "numbering" => self.subgroups == Subgroups::NumberedByShader,
            "arrival" => self.arrival,
            _ => false,
        };
        let lines = TEMPLATE.lines().filter(|line| !line.starts_with("//!")).filter_map(|line| {
            line.split_once("//? ").map_or(Some(line), |(code, feature)| in_use(feature).then(|| code.trim_end()))
        });
        let [global, local, group] = self.places;
        let constants = [
            ("@workgroup_size", "1, 1, 1", self.group_shape),
            ("GROUP_SIZE = vec3u", "", self.group_shape),
            ("GLOBAL_PLACES = vec3u", "", global),
            ("LOCAL_PLACES = vec3u", "", local),
            ("GROUP_PLACES = vec3u", "", group),
        ];
        constants.into_iter().fold(joined(lines, "\n"), |wgsl, (name, blank, value)| {
            wgsl.replace(&format!("{name}({blank})"), &format!("{name}({})", joined(value, ", ")))
        })
    }
}

/// The shader's `Dispatch`, padded to WebGPU's alignment for dynamic offsets.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct DispatchUniform {
    first_item: u32,
    first_group: u32,
    first_slot: u32,
    unused: [u32; 61],
}

impl DispatchUniform {
    pub fn new(dispatch: &Dispatch, first_slot: u32, [global, _, group]: [Field; 3]) -> Self {
        let (first_item, first_group) = (global.write(dispatch.first_item), group.write(dispatch.first_group));
        Self { first_item, first_group, first_slot, unused: [0; 61] }
    }
}
