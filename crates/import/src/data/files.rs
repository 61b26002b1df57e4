//! Reads a file into the form in which an experiment keeps it, and finds it there again.

use std::collections::BTreeMap;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use ndrange_experiment::{DataFile, DataRead, FileContents, FileMessage, FileSpec, Parameter, ReadChoice, SAMPLE_SIZE};
use ndrange_launch::read_sizes;

use super::array::{Array, BYTE_WHITE, count_within_limit};
use super::errors::FileError;
use super::filling::{fill, shape_in};
use super::netpbm::read_netpbm;
use super::remarks::{Remark, message_of};
use super::samples::sample;
use super::table::read_table;
use super::{npy, png};

/// Succeeds only if `parameter` can take it. `choices` are the offers that the visitor has taken for this file.
pub fn read_data(
    contents: &FileContents,
    parameter: &Parameter,
    choices: &[ReadChoice],
) -> Result<DataRead, FileMessage> {
    let mut remarks = Vec::new();
    let array = match contents {
        FileContents::Pixels(size, rgba) => Array::picture(*size, rgba.to_vec()),
        FileContents::Oversized(size) => return Err(FileError::TooManyPixels(*size).into()),
        FileContents::Text(text) => read_table(text, parameter, choices, &mut remarks)?,
        FileContents::Kept(json, name) => Files::new(json).array(name)?,
        FileContents::Binary(bytes) => match bytes.to_vec() {
            file if file.starts_with(npy::MAGIC) => npy::read_npy(&file, parameter, choices, &mut remarks)?,
            file if file.starts_with(png::MAGIC) => png::read_png(&file, ReadChoice::divisor(choices))?,
            file => read_netpbm(&file, ReadChoice::divisor(choices))?,
        },
    };
    let array = array.checked()?;
    let (spec, argument) = fill(&array, parameter, &FileSpec::default())
        .map_err(|cause| FileError::DoesNotSuit { parameter: parameter.name.clone(), cause })?;
    let filled_type = argument.image().map_or(parameter.shown_as(), |image| image.format.scalar);
    if let Some(white) = array.white
        && white > BYTE_WHITE
        && filled_type.size() == 1
    {
        remarks.push(Remark::ScaledToBytes(white));
    }
    Ok(DataRead { shape: shape_in(&array, parameter, &spec), file: encoded(array), remarks: message_of(&remarks) })
}

fn encoded(Array { scalar, shape, white, bytes }: Array) -> DataFile {
    let unusual_white = white.filter(|&white| white != BYTE_WHITE);
    DataFile { scalar, shape, is_picture: white.is_some(), white: unusual_white, base64: STANDARD.encode(bytes) }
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
    let white = file.is_picture.then_some(file.white.unwrap_or(BYTE_WHITE));
    Array { scalar: file.scalar, shape: file.shape.clone(), white, bytes }.checked()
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
