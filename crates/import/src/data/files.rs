//! Reads a file into the form in which an experiment keeps it, and finds it there again.

use std::collections::BTreeMap;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use ndrange_experiment::{DataFile, DataShape, FileContents, FileSpec, Parameter, SAMPLE_SIZE};
use ndrange_launch::read_sizes;
use ndrange_text::quoted;

use super::array::{Array, count_within_limit};
use super::filling::{filled_from, shape_in};
use super::netpbm::read_netpbm;
use super::npy::{MAGIC, read_npy};
use super::samples::sample;
use super::table::read_table;

/// Succeeds only if `parameter` can take it. The error is a sentence for the visitor.
pub fn read_data(contents: &FileContents, parameter: &Parameter) -> Result<(DataFile, DataShape), String> {
    let array = match contents {
        FileContents::Pixels(size, rgba) => Array::picture(*size, rgba.to_vec()),
        FileContents::Text(text) => read_table(text, parameter)?,
        FileContents::Binary(bytes) => match bytes.to_vec() {
            bytes if bytes.starts_with(MAGIC) => read_npy(&bytes)?,
            bytes => read_netpbm(&bytes)?,
        },
    }
    .checked()?;
    let (spec, _) = filled_from(&array, parameter, &FileSpec::default())
        .map_err(|cause| format!("The argument for {} {cause}.", parameter.name))?;
    let shape = shape_in(&array, parameter, &spec);
    Ok((
        DataFile {
            scalar: array.scalar,
            is_picture: array.is_picture,
            base64: STANDARD.encode(&array.bytes),
            shape: array.shape,
        },
        shape,
    ))
}

/// The entries of `data`.
pub struct Files(Result<BTreeMap<String, DataFile>, String>);

impl Files {
    pub fn new(json: &str) -> Self {
        Self(
            serde_json::from_str(if json.trim().is_empty() { "{}" } else { json })
                .map_err(|cause| format!("Cannot read data: {cause}.")),
        )
    }

    /// An entry, or else a sample such as `shapes` or `shapes 64x48`. The error is a sentence for the visitor.
    pub fn array(&self, name: &str) -> Result<Array, String> {
        if let Some(DataFile { scalar, shape, is_picture, base64 }) = self.0.as_ref()?.get(name) {
            let bytes = STANDARD.decode(base64).unwrap_or_default();
            return Array { scalar: *scalar, shape: shape.clone(), is_picture: *is_picture, bytes }.checked();
        }
        let (scene, size) = name.split_once(' ').unwrap_or((name, ""));
        let size = match read_sizes(size, Some(2)).map(|sizes| sizes.axes).as_deref() {
            Ok(&[width, height]) => [width, height].map(|side| side.try_into().unwrap_or(u32::MAX)),
            _ => SAMPLE_SIZE,
        };
        count_within_limit(&size)?;
        let rgba = sample(scene, size)
            .ok_or_else(|| format!("NDRange Lab does not have the file {}. Choose it again.", quoted(name)))?;
        Ok(Array::picture(size, rgba))
    }
}
