//! What a reference gave on one launch. An answer is held against this, so a student's copy needs no reference.

use ndrange_experiment::{Experiment, Key, Parameter, PixelLayout, Spec, pack_text, unpack_text};
use ndrange_values::{Scalar, Values};
use serde::{Deserialize, Serialize};

use crate::buffer::{leading, results_of};
use crate::report::{Contents, Report};

const MAX_UNPACKED_BYTES: usize = 16 << 20;
/// A file that claims more numbers for one element is taken to be damaged.
const MAX_STRIDE: u32 = 1 << 20;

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
    /// The index of the buffer that is most likely the result.
    pub leading: usize,
    /// Older copies lack it. In those, OpenCL's `0.5` was a float unless the source used `double`.
    #[serde(default)]
    pub has_double_literals: bool,
    /// The name of the reference's kernel. Older copies lack it.
    #[serde(default)]
    pub kernel: Option<String>,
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
    /// Older copies lack it.
    #[serde(default)]
    pub name: String,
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
    let mut fingerprint = String::new();
    for (key, text) in launch.clone().without(&[Key::Exercise]).pairs() {
        let text: String = text.split_whitespace().collect();
        fingerprint += &format!("{key}={text}&");
    }
    fingerprint
}

impl Expectation {
    /// `parameters` are those that a launch lists.
    pub fn new(launch: &Experiment, title: String, parameters: Vec<ExpectedParameter>, reference: &Report) -> Self {
        let results = results_of(reference);
        let leading =
            leading(&results).and_then(|leading| results.iter().position(|buffer| buffer.name == leading.name));
        let mut buffers = Vec::new();
        for (index, buffer) in results.iter().enumerate() {
            let is_stored = buffer.has_changed || Some(index) == leading;
            buffers.push(ExpectedBuffer {
                name: buffer.name.clone(),
                bytes: if is_stored { Some(buffer.after.bytes.to_vec()) } else { None },
                scalar: buffer.after.scalar,
                lanes: buffer.after.lanes,
                stride: buffer.after.stride,
                columns: buffer.columns(None),
                layout: buffer.layout,
            });
        }
        Self {
            launch: fingerprint(launch),
            title,
            parameters,
            buffers,
            leading: leading.unwrap_or(0),
            has_double_literals: true,
            kernel: reference.kernel.clone().filter(|_| reference.sequence.is_none()),
        }
    }

    /// The error is a sentence for the teacher.
    pub fn packed(&self) -> Result<String, String> {
        match serde_json::to_string(self) {
            Ok(json) if json.len() <= MAX_UNPACKED_BYTES => Ok(pack_text(&json)),
            _ => Err("Its results are too large for a student's copy. Make the launch smaller.".into()),
        }
    }

    /// The error is a sentence for the student.
    pub fn unpacked(packed: &str, launch: &Experiment) -> Result<Self, String> {
        let unpacked =
            unpack_text(packed, MAX_UNPACKED_BYTES).and_then(|json| serde_json::from_str::<Self>(&json).ok());
        let Some(expectation) = unpacked.filter(|unpacked| unpacked.buffers.iter().all(ExpectedBuffer::is_sound))
        else {
            return Err("The course's expected results are damaged or cut short. Get its file again.".into());
        };
        if expectation.launch != fingerprint(launch) {
            let message = "The course's expected results were made for another launch. It needs a new student's copy.";
            return Err(message.into());
        }
        Ok(expectation)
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
        report.sequence.is_some()
            || self.parameters.iter().zip(&report.specs).all(|(expected, spec)| expected.spec == *spec)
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
    pub fn bytes_for(&self, answer: &Contents) -> Vec<u8> {
        self.bytes.clone().unwrap_or_else(|| answer.before.buffer().unwrap_or(answer.after).to_vec())
    }

    /// Whether it can be drawn. It comes from a file, which may hold anything.
    fn is_sound(&self) -> bool {
        (1..=self.stride).contains(&self.lanes) && self.stride <= MAX_STRIDE && self.columns > 0
    }
}
