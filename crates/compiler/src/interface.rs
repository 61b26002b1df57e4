//! What a WGSL module asks of its host.

use ndrange_values::ResourceShape;
use serde::{Deserialize, Serialize};

#[derive(Clone, Deserialize, Serialize)]
pub struct Interface {
    /// With its holes filled.
    pub source: String,
    /// As WebGPU's `constants` takes them.
    pub overrides: Vec<(String, f64)>,
    /// In the order of group and binding. They are the parameters of every kernel.
    pub resources: Vec<Resource>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Resource {
    /// Its type, as WGSL writes it.
    pub declared: String,
    /// Its group and its binding.
    pub slot: [u32; 2],
    pub kind: ResourceKind,
    pub is_struct: bool,
    pub shape: ResourceShape,
    /// The entry points that use it.
    pub users: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
pub enum ResourceKind {
    Uniform,
    ReadOnlyStorage,
    Storage,
    Texture,
    Sampler,
    /// A texture of another kind than 2D. It keeps its place among the parameters, as an empty buffer.
    NotTaken,
}
