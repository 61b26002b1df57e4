//! What a reference gave on one launch. An answer is held against this, so a student's copy needs no reference.

use ndrange_experiment::{Experiment, Key, Parameter, PixelLayout, Spec, pack_text, unpack_text};
use ndrange_values::{Scalar, Values};
use serde::{Deserialize, Serialize};

use crate::buffer::{Buffer, leading, results_of};
use crate::report::{Contents, Report};

const MAX_UNPACKED_BYTES: usize = 16 << 20;

/// Students' copies hold it as JSON, so its fields keep their names.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Expectation {
    /// The launch that it was made for, which tells when a file was edited afterwards.
    launch: String,
    /// Such as `29 in groups of 8`.
    pub title: String,
    pub parameters: Vec<ExpectedParameter>,
    pub buffers: Vec<ExpectedBuffer>,
    /// The place of the buffer that is most likely the result.
    pub leading: usize,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ExpectedParameter {
    pub declared: String,
    pub scalar: Scalar,
    /// Guesses go by the parameters' names, which an answer may change. So it gets the reference's.
    pub spec: Spec,
    /// In CUDA and WGSL, the argument in a form that suits a signed type and an unsigned one alike.
    pub bytes: Option<Vec<u8>>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ExpectedBuffer {
    /// `None` if it must stay as it began.
    pub bytes: Option<Vec<u8>>,
    pub scalar: Scalar,
    pub lanes: u32,
    pub stride: u32,
    pub columns: u32,
    pub layout: Option<PixelLayout>,
}

/// Spaces do not count, since a file may gain or lose them on its way.
fn fingerprint(launch: &Experiment) -> String {
    let pairs = launch.clone().without(&[Key::Exercise]).pairs();
    pairs.iter().flat_map(|(key, text)| [key, "="].into_iter().chain(text.split_whitespace()).chain(["&"])).collect()
}

impl Expectation {
    /// `parameters` are those that a launch lists.
    pub fn new(launch: &Experiment, title: String, parameters: Vec<ExpectedParameter>, reference: &Report) -> Self {
        let results = results_of(reference);
        let leading = leading(&results).and_then(|own| results.iter().position(|other| other.name == own.name));
        let buffer = |(place, own): (usize, &Buffer)| ExpectedBuffer {
            bytes: (own.has_changed || Some(place) == leading).then(|| own.after.bytes.to_vec()),
            scalar: own.after.scalar,
            lanes: own.after.lanes,
            stride: own.after.stride,
            columns: own.columns(None),
            layout: own.layout,
        };
        let buffers = results.iter().enumerate().map(buffer).collect();
        Self { launch: fingerprint(launch), title, parameters, buffers, leading: leading.unwrap_or(0) }
    }

    /// The error is a sentence for the teacher.
    pub fn packed(&self) -> Result<String, String> {
        let json = serde_json::to_string(self).ok().filter(|json| json.len() <= MAX_UNPACKED_BYTES);
        Ok(pack_text(&json.ok_or("Its results are too large for a student's copy. Make the launch smaller.")?))
    }

    /// The error is a sentence for the student.
    pub fn unpacked(packed: &str, launch: &Experiment) -> Result<Self, String> {
        let is_sound =
            |own: &ExpectedBuffer| (1..=own.stride).contains(&own.lanes) && own.stride <= 1 << 20 && own.columns > 0;
        let found = unpack_text(packed, MAX_UNPACKED_BYTES).and_then(|json| serde_json::from_str::<Self>(&json).ok());
        match found.filter(|own| own.buffers.iter().all(is_sound)) {
            Some(own) if own.launch == fingerprint(launch) => Ok(own),
            Some(_) => {
                Err("The course's expected results were made for another launch. It needs a new student's copy.".into())
            }
            None => Err("The course's expected results are damaged or cut short. Get its file again.".into()),
        }
    }

    /// The launch with the reference's arguments. A sequence spells out its own.
    pub fn spelled_out(&self, launch: &Experiment) -> Experiment {
        let mut launch = launch.clone();
        if !launch.is_sequence() {
            let specs = Vec::from_iter(self.parameters.iter().map(|parameter| &parameter.spec));
            launch.set(Key::Args, serde_json::to_string(&specs).unwrap_or_default());
        }
        launch
    }

    /// Whether a run was given the arguments that the reference was.
    pub fn has_arguments_of(&self, report: &Report) -> bool {
        report.sequence.is_some() || self.parameters.iter().zip(&report.specs).all(|(own, spec)| own.spec == *spec)
    }
}

impl ExpectedParameter {
    pub fn new(parameter: &Parameter, spec: &Spec, bytes: Option<Vec<u8>>) -> Self {
        Self { declared: parameter.declared.clone(), scalar: parameter.shown_as(), spec: spec.clone(), bytes }
    }
}

impl ExpectedBuffer {
    /// `None` if it must stay as it began.
    pub fn values(&self) -> Option<Values> {
        Some(Values { bytes: self.bytes.clone()?.into(), scalar: self.scalar, lanes: self.lanes, stride: self.stride })
    }

    /// What an answer's buffer should hold.
    pub fn bytes_for(&self, own: &Contents) -> Vec<u8> {
        self.bytes.clone().unwrap_or_else(|| own.before.buffer().unwrap_or(own.after).to_vec())
    }
}
