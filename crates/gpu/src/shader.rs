//! Makes WGSL from the templates in `shaders/`.

use ndrange_launch::Ids;
use ndrange_text::joined;
use ndrange_trace::Subgroups;

const RECORDER: &str = include_str!("../../../shaders/record.wgsl");

/// WebGPU's alignment for dynamic offsets.
pub(super) const UNIFORM_BYTES: u32 = 256;

/// A shader's uniform struct: up to four `u32`, in the order of its fields.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct Uniform {
    fields: [u32; 4],
    unused: [u32; UNIFORM_BYTES as usize / 4 - 4],
}

impl Uniform {
    pub fn new(fields: [u32; 4]) -> Self {
        Self { fields, ..bytemuck::Zeroable::zeroed() }
    }
}

/// Sets the group's shape, and keeps a line that ends in `//? name` only if that feature is in use.
pub(super) fn specialised(template: &str, group_shape: Ids, in_use: &dyn Fn(&str) -> bool) -> String {
    let lines = template.lines().filter(|line| !line.starts_with("//!")).filter_map(|line| {
        line.split_once("//? ").map_or(Some(line), |(code, feature)| in_use(feature).then(|| code.trim_end()))
    });
    let size = format!("@workgroup_size({})", joined(group_shape, ", "));
    with_constant(joined(lines, "\n").replace("@workgroup_size(1, 1, 1)", &size), ("GROUP_SIZE", group_shape))
}

fn with_constant(wgsl: String, (name, value): (&str, Ids)) -> String {
    wgsl.replace(&format!("{name} = vec3u()"), &format!("{name} = vec3u({})", joined(value, ", ")))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct RecorderShader {
    pub group_shape: Ids,
    /// Of the global, local and group ID. As uniforms they made a software adapter three times slower.
    pub places: [Ids; 3],
    pub subgroups: Subgroups,
    pub arrival: bool,
}

impl RecorderShader {
    pub fn wgsl(&self) -> String {
        let subgroups = self.subgroups != Subgroups::Absent;
        let in_use = |feature: &str| match feature {
            // Browsers need the directive, and native wgpu rejects it.
            "enable" => subgroups && cfg!(target_arch = "wasm32"),
            "subgroups" => subgroups,
            "subgroup_id" => self.subgroups == Subgroups::BuiltIn,
            "numbering" => self.subgroups == Subgroups::NumberedByShader,
            "arrival" => self.arrival,
            _ => false,
        };
        let places = ["GLOBAL_PLACES", "LOCAL_PLACES", "GROUP_PLACES"].into_iter().zip(self.places);
        places.fold(specialised(RECORDER, self.group_shape, &in_use), with_constant)
    }
}
