//! The recorder's WGSL for one group shape and set of features, and the layout of its uniform.

use crate::launch::Ids;
use crate::text::joined;
use crate::trace::{Dispatch, Field, Subgroups};

const TEMPLATE: &str = include_str!("../../shaders/record.wgsl");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RecorderShader {
    pub group_shape: Ids,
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
        joined(lines, "\n")
            .replace("@workgroup_size(1, 1, 1)", &format!("@workgroup_size({})", joined(self.group_shape, ", ")))
    }
}

/// The shader's `Dispatch`, padded to WebGPU's alignment for dynamic offsets.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct DispatchUniform {
    first_item: [u32; 4],
    first_group: [u32; 4],
    size: Ids,
    first_slot: u32,
    fields: [[[u32; 4]; 2]; 3],
    unused: [u32; 28],
}

impl DispatchUniform {
    pub fn new(dispatch: &Dispatch, first_slot: u32, fields: [Field; 3]) -> Self {
        let aligned = |[x, y, z]: Ids| [x, y, z, 0];
        Self {
            first_item: aligned(dispatch.first_item),
            first_group: aligned(dispatch.first_group),
            size: dispatch.size(),
            first_slot,
            fields: fields.map(|field| [aligned(field.shift), aligned(field.mask)]),
            unused: [0; 28],
        }
    }
}

const _: () = assert!(size_of::<DispatchUniform>() == 256);
