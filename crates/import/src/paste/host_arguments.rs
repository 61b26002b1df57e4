//! What host code gives a kernel, before any kernel says what it takes. The key `hostArgs` holds it as JSON.

use std::collections::BTreeMap;

use ndrange_values::Scalar;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// An argument goes by its position, by its group and binding as in `0.1`, or by the name of a variable on the device.
pub type HostArguments = BTreeMap<String, HostArgument>;

/// The text of `hostArgs`.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct HostCall {
    /// It is empty if the host code does not tell.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub kernel: String,
    pub args: HostArguments,
}

/// What the text does not state is left out.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HostArgument {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub local_bytes: Option<u32>,
    /// The size of a buffer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
    /// The pointer is so many elements past its buffer's start. It is 0 if nothing tells how many.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<u64>,
    /// The type of `data`, or the one that a pointer is declared with.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub scalar: Option<Scalar>,
    /// All of a buffer's numbers, or one that fills it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Vec<Value>>,
    /// Arguments with one number here are one buffer. It holds only within one reading of a text.
    #[serde(skip)]
    pub allocation: Option<usize>,
    /// How the text spells it.
    #[serde(skip)]
    pub written: String,
}
