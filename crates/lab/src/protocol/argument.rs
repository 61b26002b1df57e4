//! What a kernel takes, and what it is given.

use ndrange_trace::{ResourceShape, Scalar};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ParameterKind {
    Value,
    Buffer,
    Local,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Parameter {
    pub name: String,
    /// Its type, as it was declared.
    pub declared: String,
    pub kind: ParameterKind,
    pub is_const: bool,
    /// What it is counted in. A struct is counted in bytes.
    pub scalar: Scalar,
    pub is_struct: bool,
    pub lanes: u8,
    pub element_bytes: u32,
    /// Whether it stands for memory that CUDA declares outside the kernel's brackets. Such parameters come last.
    #[serde(default)]
    pub is_implicit: bool,
    /// Only WGSL's have one.
    #[serde(default)]
    pub resource: Option<ResourceShape>,
}

impl Parameter {
    /// A WGSL struct whose numbers are all of one type is filled and shown as those, though it is counted in bytes.
    pub fn shown_as(&self) -> Scalar {
        self.resource.as_ref().and_then(|shape| shape.only_number).unwrap_or(self.scalar)
    }

    pub fn scalars_per_element(&self) -> u32 {
        self.element_bytes.div_ceil(self.scalar.size())
    }
}

/// One entry of `args`. A number stays as JSON gave it, since only its parameter says how to read it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Spec {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<Vec<u8>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub length: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fill: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub local_bytes: Option<u32>,
}
