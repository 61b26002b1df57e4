//! An experiment, read and judged once, as the engine takes it.

use std::collections::BTreeMap;

use ndrange_trace::AdapterLimits;
use serde::{Deserialize, Serialize};

use super::argument::Spec;
use crate::experiment::{Check, Code, Experiment, KernelText, Key, Language, Problem, Reading, Settings, Verdict};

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
    /// Empty, or a kernel with its template arguments.
    pub instance: String,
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
        Ok(Self::for_source(experiment, &KernelText::of(experiment).unpacked()?, adapter))
    }

    /// With `source` in place of the experiment's own.
    pub fn for_source(experiment: &Experiment, source: &str, adapter: Option<AdapterLimits>) -> Self {
        let mut experiment = experiment.clone().without(&[Key::SourceZ]);
        experiment.set(Key::Source, source);
        let (experiment, settings) = (&experiment, Reading::of(&experiment).settings);
        let verdict = Verdict::of(&settings, adapter.as_ref());
        Self::judged(source.into(), &KernelText::of(experiment), settings.ok(), verdict, adapter)
    }

    pub(crate) fn judged(
        source: String,
        text: &KernelText,
        settings: Option<Settings>,
        verdict: Verdict,
        adapter: Option<AdapterLimits>,
    ) -> Self {
        let observers =
            Observers { check: settings.as_ref().map_or(Check::Auto, |settings| settings.check), history: true };
        let kernel = text.kernel.split('<').next().map(str::trim).filter(|name| !name.is_empty()).map(String::from);
        let instance = if text.kernel.contains('<') { text.kernel.clone() } else { String::new() };
        let language = settings.as_ref().map_or_else(|| Language::of_source(&source), |settings| settings.language);
        Self {
            source: Source { language, text: source, options: text.options.clone(), instance },
            buffers: BTreeMap::new(),
            launches: vec![KernelLaunch { kernel, verdict, settings, arguments: read_arguments(&text.arguments) }],
            observers,
            adapter,
        }
    }
}

fn read_arguments(json: &str) -> Result<Option<Vec<Given>>, Problem> {
    if json.trim().is_empty() {
        return Ok(None);
    }
    let entries: Vec<Option<Spec>> = serde_json::from_str(json).map_err(|cause| {
        let cause = cause.to_string();
        let cause = if cause.contains("expected u") {
            "a length, a seed or a count of bytes is a whole number from 0 up"
        } else {
            &cause
        };
        Problem::new(Code::Unreadable, format!("Cannot read args: {cause}."))
    })?;
    Ok(Some(entries.into_iter().map(|entry| entry.map_or(Given::Guess, Given::Spec)).collect()))
}
