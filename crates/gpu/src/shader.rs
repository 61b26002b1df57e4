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
    let mut lines = Vec::new();
    for line in template.lines().filter(|line| !line.starts_with("//!")) {
        match line.split_once("//? ") {
            None => lines.push(line),
            Some((code, feature)) if in_use(feature) => lines.push(code.trim_end()),
            Some(_) => {}
        }
    }
    let size = format!("@workgroup_size({})", joined(group_shape, ", "));
    let wgsl = joined(lines, "\n").replace("@workgroup_size(1, 1, 1)", &size);
    with_constant(&wgsl, "GROUP_SIZE", group_shape)
}

/// Fills in a constant that the template leaves as `vec3u()`.
fn with_constant(wgsl: &str, name: &str, value: Ids) -> String {
    wgsl.replace(&format!("{name} = vec3u()"), &format!("{name} = vec3u({})", joined(value, ", ")))
}

/// All that tells one variant of the recording shader from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct RecorderShader {
    pub group_shape: Ids,
    /// The place values with which the global, local and group ID are packed. As uniforms
    /// they made a software adapter three times slower.
    pub places: [Ids; 3],
    pub subgroups: Subgroups,
    pub arrival: bool,
}

impl RecorderShader {
    pub fn wgsl(&self) -> String {
        let mut wgsl = specialised(RECORDER, self.group_shape, &|feature| self.uses(feature));
        for (name, places) in ["GLOBAL_PLACES", "LOCAL_PLACES", "GROUP_PLACES"].into_iter().zip(self.places) {
            wgsl = with_constant(&wgsl, name, places);
        }
        wgsl
    }

    /// `feature` is the name with which the template marks a line.
    fn uses(&self, feature: &str) -> bool {
        let has_subgroups = self.subgroups != Subgroups::Absent;
        match feature {
            // Browsers need the directive, and native wgpu rejects it.
            "enable" => has_subgroups && cfg!(target_arch = "wasm32"),
            "subgroups" => has_subgroups,
            "subgroup_id" => self.subgroups == Subgroups::BuiltIn,
            "numbering" => self.subgroups == Subgroups::NumberedByShader,
            "arrival" => self.arrival,
            _ => false,
        }
    }
}
