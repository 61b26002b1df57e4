//! The visitor's kernel and its arguments, as they were given.

use std::sync::Arc;

use ndrange_source::{Headers, MAX_HEADERS, MAX_SOURCE_BYTES};

use crate::key::Key;
use crate::packing::unpack_text;
use crate::problem::{Code, Problem};
use crate::sequence::Sequence;
use crate::values::Experiment;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelText {
    pub source: String,
    /// Stands in for a source that is empty.
    pub packed_source: String,
    pub kernel: String,
    pub options: String,
    pub arguments: String,
    pub host_arguments: String,
    /// The headers, as JSON.
    pub files: Arc<str>,
    /// The pictures and tables, as JSON.
    pub data: Arc<str>,
    pub sequence: Option<Result<Sequence, String>>,
}

impl KernelText {
    pub fn of(experiment: &Experiment) -> Self {
        Self {
            source: experiment.get(Key::Source).into(),
            packed_source: experiment.get(Key::SourceZ).into(),
            kernel: experiment.get(Key::Kernel).into(),
            options: experiment.get(Key::Options).into(),
            arguments: experiment.get(Key::Args).into(),
            host_arguments: experiment.get(Key::HostArgs).into(),
            files: experiment.shared_text(Key::Files),
            data: experiment.shared_text(Key::Data),
            sequence: experiment.sequence(),
        }
    }

    /// The source, whichever way it was given.
    pub fn unpacked(&self) -> Result<String, Problem> {
        if !self.source.trim().is_empty() || self.packed_source.trim().is_empty() {
            return Ok(self.source.clone());
        }
        let message =
            "Cannot read sourceZ: it is cut short, is not raw deflate in base64url, or unpacks to more than 1 MiB.";
        unpack_text(&self.packed_source, MAX_SOURCE_BYTES).ok_or_else(|| Problem::new(Code::Unreadable, message))
    }
}

pub fn read_headers(json: &str) -> Result<Headers, Problem> {
    if json.trim().is_empty() {
        return Ok(Headers::default());
    }
    let headers: Headers = serde_json::from_str(json)
        .map_err(|cause| Problem::new(Code::Unreadable, format!("Cannot read files: {cause}.")))?;
    if headers.0.len() > MAX_HEADERS {
        let message = format!("There are more files than NDRange Lab's limit of {MAX_HEADERS}.");
        return Err(Problem::new(Code::TooLarge, message));
    }
    Ok(headers)
}

impl Experiment {
    /// There are none if `files` cannot be read.
    pub fn headers(&self) -> Headers {
        read_headers(self.get(Key::Files)).unwrap_or_default()
    }

    pub fn set_headers(&mut self, headers: &Headers) {
        self.set(Key::Files, if headers.0.is_empty() { String::new() } else { serde_json::json!(headers).to_string() });
    }
}
