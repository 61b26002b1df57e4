//! What the adapter says about itself.

use ndrange_gpu_work::AdapterLimits;
use ndrange_launch::GroupLimits;
use ndrange_trace::Subgroups;

/// Parts of the names of adapters that run on the CPU, in lower case.
const SOFTWARE_ADAPTERS: [&str; 3] = ["swiftshader", "llvmpipe", "basic render"];

fn limits_of(limits: &wgpu::Limits) -> AdapterLimits {
    let sizes =
        [limits.max_compute_workgroup_size_x, limits.max_compute_workgroup_size_y, limits.max_compute_workgroup_size_z];
    AdapterLimits {
        group: GroupLimits { items: limits.max_compute_invocations_per_workgroup.into(), sizes: sizes.map(u64::from) },
        groups_per_axis: limits.max_compute_workgroups_per_dimension.into(),
        local_memory_bytes: limits.max_compute_workgroup_storage_size.into(),
        storage_buffers: limits.max_storage_buffers_per_shader_stage.into(),
        binding_bytes: limits.max_storage_buffer_binding_size,
        buffer_bytes: limits.max_buffer_size,
        has_warps: false,
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Adapter {
    /// `None` if the browser keeps it private.
    pub name: Option<String>,
    /// Whether a CPU is standing in for a GPU.
    pub software: bool,
    pub limits: AdapterLimits,
    pub subgroups: Subgroups,
}

impl Adapter {
    pub(super) fn name_for_reports(&self) -> String {
        self.name.clone().unwrap_or_else(|| "an unnamed adapter".into())
    }

    pub(super) fn of(device: &wgpu::Device) -> Self {
        let (name, is_fallback) = identity(device);
        let lowercase = name.to_ascii_lowercase();
        let software = is_fallback || SOFTWARE_ADAPTERS.iter().any(|part| lowercase.contains(part));
        let subgroups = if !device.features().contains(wgpu::Features::SUBGROUP) {
            Subgroups::Absent
        } else if has_subgroup_id() {
            Subgroups::BuiltIn
        } else {
            Subgroups::NumberedByShader
        };
        Self {
            name: if name.is_empty() { None } else { Some(name) },
            software,
            limits: AdapterLimits {
                has_warps: subgroups != Subgroups::Absent && has_only_32_lanes(device),
                ..limits_of(&device.limits())
            },
            subgroups,
        }
    }
}

/// The adapter's name, and whether it says that it is a fallback on the CPU.
#[cfg(not(target_arch = "wasm32"))]
fn identity(device: &wgpu::Device) -> (String, bool) {
    let info = device.adapter_info();
    (info.name, info.device_type == wgpu::DeviceType::Cpu)
}

#[cfg(not(target_arch = "wasm32"))]
fn has_subgroup_id() -> bool {
    true
}

/// Native wgpu rejects `enable subgroups;`, which such shaders start with.
#[cfg(not(target_arch = "wasm32"))]
fn has_only_32_lanes(_: &wgpu::Device) -> bool {
    false
}

#[cfg(target_arch = "wasm32")]
fn has_only_32_lanes(device: &wgpu::Device) -> bool {
    let info = device.as_webgpu().map(|device| property(device, &["adapterInfo"])).unwrap_or_default();
    ["subgroupMinSize", "subgroupMaxSize"].iter().all(|&name| property(&info, &[name]).as_f64() == Some(32.0))
}

/// Undefined if any step is missing, as older browsers lack some.
#[cfg(target_arch = "wasm32")]
fn property(root: &wasm_bindgen::JsValue, path: &[&str]) -> wasm_bindgen::JsValue {
    let mut value = root.clone();
    for &name in path {
        value = js_sys::Reflect::get(&value, &name.into()).unwrap_or_default();
    }
    value
}

/// wgpu passes on only the description, which browsers mostly leave empty.
#[cfg(target_arch = "wasm32")]
fn identity(device: &wgpu::Device) -> (String, bool) {
    let info = device.as_webgpu().map(|device| property(device, &["adapterInfo"])).unwrap_or_default();
    let text = |name| property(&info, &[name]).as_string().filter(|text| !text.trim().is_empty());
    let family = || ndrange_text::joined([text("vendor"), text("architecture")].into_iter().flatten(), " ");
    let name = text("description").unwrap_or_else(family);
    (name, property(&info, &["isFallbackAdapter"]).is_truthy())
}

/// wgpu drops this language feature from its list.
#[cfg(target_arch = "wasm32")]
fn has_subgroup_id() -> bool {
    use wasm_bindgen::JsCast;
    let features = property(&js_sys::global(), &["navigator", "gpu", "wgslLanguageFeatures"]);
    features.is_object() && features.unchecked_ref::<js_sys::Set>().has(&"subgroup_id".into())
}

#[cfg(test)]
mod tests {
    use ndrange_gpu_work::AdapterLimits;

    #[test]
    fn the_default_limits_are_wgpus() {
        assert_eq!(super::limits_of(&wgpu::Limits::defaults()), AdapterLimits::webgpu_default());
    }
}
