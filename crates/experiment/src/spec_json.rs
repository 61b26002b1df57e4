//! A `Spec` as links and files hold it: an object whose fields tell which case it is.
//!
//! `docs/links-and-scripts.md` describes the fields. Stored work depends on their names.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::Value;

use crate::data_file::PixelLayout;
use crate::spec::{FileSpec, Fill, Filling, ImageSpec, Spec};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "an object such as {\"value\": 5}")]
struct Fields {
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bytes: Option<Vec<u8>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    length: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fill: Option<Fill>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    local_bytes: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    image: Option<ImageSpec>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sampler: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    buffer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    layout: Option<PixelLayout>,
}

impl Fields {
    fn of(spec: &Spec) -> Self {
        let none = Self::default();
        match spec.clone() {
            Spec::Empty => none,
            Spec::Value(value) => Self { value: Some(value), ..none },
            Spec::Bytes(bytes) => Self { bytes: Some(bytes), ..none },
            Spec::Data(data) => Self { data: Some(data), ..none },
            Spec::Filled(Filling { length, fill, seed }) => Self { length, fill, seed, ..none },
            Spec::Local(bytes) => Self { local_bytes: Some(bytes), ..none },
            Spec::Image(image) => Self { image: Some(image), ..none },
            Spec::Sampler(flags) => Self { sampler: Some(flags), ..none },
            Spec::Shared(name) => Self { buffer: Some(name), ..none },
            Spec::File(FileSpec { name, layout, length, image }) => {
                Self { file: Some(name), layout, length, image, ..none }
            }
            Spec::WithMembers { buffer, members } => Self { value: Some(members), ..Self::of(&buffer) },
        }
    }

    /// If the fields of several cases are given, the first of these wins.
    fn into_spec(self) -> Spec {
        let Self { value, data, bytes, length, fill, seed, local_bytes, image, sampler, buffer, file, layout } = self;
        let contents = if let Some(name) = buffer {
            Spec::Shared(name)
        } else if let Some(name) = file {
            Spec::File(FileSpec { name, layout, length, image })
        } else if let Some(image) = image {
            Spec::Image(image)
        } else if let Some(flags) = sampler {
            Spec::Sampler(flags)
        } else if let Some(bytes) = local_bytes {
            Spec::Local(bytes)
        } else if let Some(bytes) = bytes {
            Spec::Bytes(bytes)
        } else if let Some(data) = data {
            Spec::Data(data)
        } else if length.is_some() || fill.is_some() || seed.is_some() {
            Spec::Filled(Filling { length, fill, seed })
        } else {
            Spec::Empty
        };
        match value {
            Some(value) => contents.with_value(value),
            None => contents,
        }
    }
}

impl Serialize for Spec {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            return Fields::of(self).serialize(serializer);
        }
        // A message to a worker cannot hold a JSON value, so there it is the text of one.
        serde_json::to_string(self).map_err(ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Spec {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return Fields::deserialize(deserializer).map(Fields::into_spec);
        }
        serde_json::from_str(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
