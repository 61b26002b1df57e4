//! An experiment, read and judged once, as the engine takes it.

use std::collections::BTreeMap;

use base64::Engine as _;
use ndrange_trace::{AdapterLimits, MAX_SOURCE_BYTES};
use serde::{Deserialize, Serialize};

use super::argument::Spec;
use crate::experiment::{Check, Code, Experiment, KernelText, Problem, Reading, Settings, Verdict};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Request {
    pub source: Source,
    /// Buffers that arguments refer to by name.
    pub buffers: BTreeMap<String, Spec>,
    /// The engine takes exactly one.
    pub launches: Vec<KernelLaunch>,
    pub observers: Observers,
    /// `None` if there is no GPU.
    pub adapter: Option<AdapterLimits>,
}

/// All that decides what the compiler makes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Source {
    pub language: Language,
    pub text: String,
    /// As for `clBuildProgram`.
    pub options: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub enum Language {
    #[default]
    OpenCl,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct KernelLaunch {
    /// `None` is the source's first kernel.
    pub kernel: Option<String>,
    /// If it is a refusal, the source is still compiled, for the sake of its diagnostics.
    pub verdict: Verdict,
    /// What was judged. It is judged anew only if the kernel puts its own local size in place of NULL.
    pub settings: Option<Settings>,
    /// One for each parameter, or `None` to guess them all.
    pub arguments: Result<Option<Vec<Given>>, Problem>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub enum Given {
    Guess,
    Spec(Spec),
    /// One of the request's buffers.
    Buffer(String),
}

/// Who watches the simulator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Observers {
    pub check: Check,
    /// Whether to keep what happened, so that a selection can be answered from it.
    pub history: bool,
}

impl Request {
    /// Fails if the source cannot be unpacked.
    pub fn of(experiment: &Experiment, adapter: Option<AdapterLimits>) -> Result<Self, Problem> {
        let Reading { settings, kernel, .. } = Reading::of(experiment);
        let verdict = Verdict::of(&settings, adapter.as_ref());
        Self::judged(&kernel.unwrap_or_default(), settings.ok(), verdict, adapter)
    }

    pub(crate) fn judged(
        text: &KernelText,
        settings: Option<Settings>,
        verdict: Verdict,
        adapter: Option<AdapterLimits>,
    ) -> Result<Self, Problem> {
        let observers =
            Observers { check: settings.as_ref().map_or(Check::Auto, |settings| settings.check), history: true };
        let kernel = Some(text.kernel.trim()).filter(|name| !name.is_empty()).map(String::from);
        Ok(Self {
            source: Source { language: Language::OpenCl, text: text.unpacked()?, options: text.options.clone() },
            buffers: BTreeMap::new(),
            launches: vec![KernelLaunch { kernel, verdict, settings, arguments: read_arguments(&text.arguments) }],
            observers,
            adapter,
        })
    }
}

impl KernelText {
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

fn read_arguments(json: &str) -> Result<Option<Vec<Given>>, Problem> {
    if json.trim().is_empty() {
        return Ok(None);
    }
    let entries: Vec<Option<Spec>> = serde_json::from_str(json)
        .map_err(|cause| Problem::new(Code::Unreadable, format!("Cannot read args: {cause}.")))?;
    Ok(Some(entries.into_iter().map(|entry| entry.map_or(Given::Guess, Given::Spec)).collect()))
}
