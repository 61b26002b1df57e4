//! Reads a file into the form in which an experiment keeps it, and finds it there again.

use std::collections::BTreeMap;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use ndrange_experiment::{DataFile, DataShape, FileContents, FileSpec, Parameter, SAMPLE_SIZE};
use ndrange_launch::read_sizes;

use super::array::{Array, count_within_limit};
use super::errors::FileError;
use super::filling::{fill, shape_in};
use super::netpbm::read_netpbm;
use super::npy::{MAGIC, read_npy};
use super::samples::sample;
use super::table::read_table;

/// Succeeds only if `parameter` can take it. The error is a sentence for the visitor.
pub fn read_data(contents: &FileContents, parameter: &Parameter) -> Result<(DataFile, DataShape), String> {
    read_for(contents, parameter).map_err(|error| error.to_string())
}

fn read_for(contents: &FileContents, parameter: &Parameter) -> Result<(DataFile, DataShape), FileError> {
    let array = match contents {
        FileContents::Pixels(size, rgba) => Array::picture(*size, rgba.to_vec()),
        FileContents::Text(text) => read_table(text, parameter)?,
        FileContents::Binary(bytes) => read_binary(&bytes.to_vec())?,
    };
    let array = array.checked()?;
    let (spec, _) = fill(&array, parameter, &FileSpec::default())
        .map_err(|cause| FileError::DoesNotSuit { parameter: parameter.name.clone(), cause })?;
    let data_shape = shape_in(&array, parameter, &spec);
    let Array { scalar, shape, is_picture, bytes } = array;
    Ok((DataFile { scalar, shape, is_picture, base64: STANDARD.encode(bytes) }, data_shape))
}

fn read_binary(file: &[u8]) -> Result<Array, FileError> {
    if file.starts_with(MAGIC) { read_npy(file) } else { read_netpbm(file) }
}

/// The files that an experiment keeps under its key `data`, by name.
pub struct Files(Result<BTreeMap<String, DataFile>, serde_json::Error>);

impl Files {
    pub fn new(json: &str) -> Self {
        Self(serde_json::from_str(if json.trim().is_empty() { "{}" } else { json }))
    }

    /// A kept file, or else a sample such as `shapes` or `shapes 64x48`. The error is a sentence for the visitor.
    pub fn array(&self, name: &str) -> Result<Array, String> {
        let array = match self.0.as_ref().map(|files| files.get(name)) {
            Ok(Some(file)) => decoded(file),
            Ok(None) => sample_named(name),
            Err(cause) => Err(FileError::StoredJson(cause.to_string())),
        };
        array.map_err(|error| error.to_string())
    }
}

fn decoded(file: &DataFile) -> Result<Array, FileError> {
    // Damaged base64 gives no bytes, which the check then refuses.
    let bytes = STANDARD.decode(&file.base64).unwrap_or_default();
    Array { scalar: file.scalar, shape: file.shape.clone(), is_picture: file.is_picture, bytes }.checked()
}

fn sample_named(name: &str) -> Result<Array, FileError> {
    let (scene, size) = name.split_once(' ').unwrap_or((name, ""));
    let size = match read_sizes(size, Some(2)).unwrap_or_default().axes[..] {
        [width, height] => [width, height].map(|side| side.try_into().unwrap_or(u32::MAX)),
        _ => SAMPLE_SIZE,
    };
    count_within_limit(&size)?;
    let rgba = sample(scene, size).ok_or_else(|| FileError::Missing(name.into()))?;
    Ok(Array::picture(size, rgba))
}
