//! The visitor's kernel and its arguments, as they were given.

use base64::Engine as _;
use ndrange_trace::MAX_SOURCE_BYTES;

use super::key::Key;
use super::problem::{Code, Problem};
use super::values::Experiment;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelText {
    pub source: String,
    /// Stands in for a source that is empty.
    pub packed_source: String,
    pub kernel: String,
    pub options: String,
    pub arguments: String,
}

impl KernelText {
    pub fn of(experiment: &Experiment) -> Self {
        Self {
            source: experiment.get(Key::Source).into(),
            packed_source: experiment.get(Key::SourceZ).into(),
            kernel: experiment.get(Key::Kernel).into(),
            options: experiment.get(Key::Options).into(),
            arguments: experiment.get(Key::Args).into(),
        }
    }

    pub fn unpacked(&self) -> Result<String, Problem> {
        if !self.source.trim().is_empty() || self.packed_source.trim().is_empty() {
            return Ok(self.source.clone());
        }
        let packed =
            base64::engine::general_purpose::URL_SAFE_NO_PAD.decode(self.packed_source.trim().trim_end_matches('='));
        let inflate =
            |packed: Vec<u8>| miniz_oxide::inflate::decompress_to_vec_with_limit(&packed, MAX_SOURCE_BYTES).ok();
        let message =
            "Cannot read sourceZ: it is cut short, is not raw deflate in base64url, or unpacks to more than 1 MiB.";
        let bytes = packed.ok().and_then(inflate).ok_or_else(|| Problem::new(Code::Unreadable, message))?;
        Ok(String::from_utf8_lossy(&bytes).into())
    }
}
