//! An experiment, read and judged once, as the engine takes it.

use std::sync::Arc;

use ndrange_experiment::{
    Check, Code, DataShape, Experiment, KernelText, Key, Language, Problem, Reading, Sequence, Settings, Spec, Status,
    Verdict, read_headers,
};
use ndrange_gpu_work::AdapterLimits;
use ndrange_source::Headers;
use ndrange_values::Argument;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Request {
    pub source: Source,
    /// Of a sequence, the one that is shown.
    pub launch: KernelLaunch,
    pub sequence: Option<Sequence>,
    /// The text of `data`, which holds the visitor's files.
    pub data: Arc<str>,
    pub observers: Observers,
    /// `None` if there is no GPU.
    pub adapter: Option<AdapterLimits>,
}

/// All that decides what the compiler makes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Source {
    pub language: Language,
    pub text: String,
    pub headers: Headers,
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
    /// The text of `hostArgs`. If it is empty, the source's own host code is read.
    pub host_arguments: String,
    /// The shape of the data in the other launches of its sequence, which its guesses follow too.
    pub data_shape: Option<DataShape>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub enum Given {
    Guess,
    Spec(Spec),
    /// What earlier launches left in a buffer, with how that buffer began.
    Held(Spec, Argument),
}

/// What is to watch the simulator as it runs.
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
        let settings = Reading::of(&experiment).settings;
        let verdict = Verdict::with_kernel(&settings, adapter.as_ref());
        Self::judged(source.into(), &KernelText::of(&experiment), settings.ok(), verdict, adapter)
    }

    /// For a launch that has its verdict already. `source` is the text, unpacked.
    pub(crate) fn judged(
        source: String,
        text: &KernelText,
        settings: Option<Settings>,
        mut verdict: Verdict,
        adapter: Option<AdapterLimits>,
    ) -> Self {
        let check = settings.as_ref().map_or(Check::Auto, |settings| settings.check);
        let language = settings.as_ref().map_or_else(|| Language::of_source(&source), |settings| settings.language);
        let mut headers = Headers::default();
        match read_headers(&text.files) {
            Ok(read) => headers = read,
            Err(problem) => verdict = verdict.overruled(Status::Unreadable, problem, None),
        }
        Self {
            source: Source {
                language,
                text: source,
                headers,
                options: text.options.clone(),
                instance: instance_in(&text.kernel),
            },
            launch: KernelLaunch {
                host_arguments: text.host_arguments.clone(),
                ..KernelLaunch::new(&text.kernel, &text.arguments, settings, verdict)
            },
            sequence: text.sequence.clone().and_then(Result::ok),
            data: text.data.clone(),
            observers: Observers { check, history: true },
            adapter,
        }
    }

    /// For one plain launch of the same source, over the same files.
    pub fn with_launch(&self, launch: &Experiment) -> Self {
        let settings = Reading::of(launch).settings;
        let kernel = launch.get(Key::Kernel);
        let verdict = Verdict::with_kernel(&settings, self.adapter.as_ref());
        Self {
            source: Source { instance: instance_in(kernel), ..self.source.clone() },
            launch: KernelLaunch::new(kernel, launch.get(Key::Args), settings.ok(), verdict),
            sequence: None,
            data: self.data.clone(),
            ..*self
        }
    }
}

/// The name of a kernel if it has template arguments, and otherwise nothing.
fn instance_in(kernel: &str) -> String {
    if kernel.contains('<') { kernel.into() } else { String::new() }
}

impl KernelLaunch {
    fn new(kernel: &str, arguments: &str, settings: Option<Settings>, verdict: Verdict) -> Self {
        let kernel = kernel.split('<').next().map(str::trim).filter(|name| !name.is_empty()).map(String::from);
        let arguments = read_arguments(arguments);
        Self { kernel, verdict, settings, arguments, host_arguments: String::new(), data_shape: None }
    }

    /// The spec for the parameter at `index`, or `None` for a guess.
    pub fn given(&self, index: usize) -> Option<&Spec> {
        match self.arguments.as_ref().ok()?.as_ref()?.get(index)? {
            Given::Spec(spec) | Given::Held(spec, _) => Some(spec),
            Given::Guess => None,
        }
    }
}

fn read_arguments(json: &str) -> Result<Option<Vec<Given>>, Problem> {
    let Some(entries) = read_specs::<Vec<Option<Spec>>>(Key::Args, json)? else { return Ok(None) };
    Ok(Some(entries.into_iter().map(|entry| entry.map_or(Given::Guess, Given::Spec)).collect()))
}

/// Reads the text of `args` or of `buffers`. `None` if it is empty.
pub fn read_specs<T: serde::de::DeserializeOwned>(key: Key, json: &str) -> Result<Option<T>, Problem> {
    if json.trim().is_empty() {
        return Ok(None);
    }
    let mut cause = match serde_json::from_str(json) {
        Ok(specs) => return Ok(Some(specs)),
        Err(error) => error.to_string(),
    };
    // "expected u32" means nothing to a visitor. Only the text of serde's error tells which type it wanted.
    if cause.contains("expected u") {
        cause = "a length, a size, a seed or a count of bytes is a whole number from 0 up".into();
    }
    Err(Problem::new(Code::Unreadable, format!("Cannot read {}: {cause}.", key.name())))
}
