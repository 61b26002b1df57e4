//! All that came of a request.

use std::collections::BTreeMap;

use ndrange_launch::Range;
use ndrange_trace::{Argument, Bytes, Category, Diagnostic, KernelRun};
use serde::{Deserialize, Serialize};

use super::argument::{Parameter, Spec};
use super::note::Note;
use crate::experiment::{Language, Problem, Status, Verdict};

/// As much as is known when the work ends, well or badly.
#[derive(Debug, Deserialize, Serialize)]
pub struct Report {
    /// The verdict on the launch, now that the kernel has had its say.
    pub verdict: Verdict,
    pub language: Language,
    /// The kernel that was put around a fragment.
    pub wrapper: Option<String>,
    pub diagnostics: Vec<Diagnostic>,
    pub kernels: Vec<String>,
    pub kernel: Option<String>,
    pub parameters: Vec<Parameter>,
    /// One for each parameter, with the guesses filled in.
    pub specs: Vec<Spec>,
    /// The parameter that took each of the request's named buffers.
    pub named_buffers: BTreeMap<String, usize>,
    pub range: Option<Range>,
    /// As they were before the run.
    pub arguments: Vec<Argument>,
    pub wgsl: Option<Shader>,
    /// `None` if the buffers come from the GPU.
    pub not_on_gpu: Option<Problem>,
    pub run: KernelRun,
    pub notes: Vec<Note>,
    /// `None` if the simulator looked for bugs.
    pub unchecked: Option<Unchecked>,
    /// The first integer on which the GPU and the checking simulator disagree, such as `out[3]`.
    pub disagreement: Option<String>,
    /// Whether the engine that ran it can answer a selection without simulating.
    pub has_history: bool,
}

/// The WGSL for the launch's first shape of group.
#[derive(Debug, Deserialize, Serialize)]
pub struct Shader {
    pub text: String,
    /// For each of its lines, the line of the source, or 0.
    pub lines: Vec<u32>,
}

/// Why the simulator did not look for bugs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Unchecked {
    SwitchedOff,
    TooLarge,
    PastLimits,
    RaceCheckerFull,
}

impl Unchecked {
    pub fn reason(self) -> &'static str {
        match self {
            Self::SwitchedOff => "checking is switched off",
            Self::TooLarge => "the launch is too large to check unasked",
            Self::PastLimits => "the launch is past the simulator's limits",
            Self::RaceCheckerFull => "the race checker ran out of memory",
        }
    }
}

impl Report {
    /// Nothing is known yet but the verdict.
    pub fn new(verdict: Verdict) -> Self {
        Self {
            verdict,
            language: Language::default(),
            wrapper: None,
            diagnostics: Vec::new(),
            kernels: Vec::new(),
            kernel: None,
            parameters: Vec::new(),
            specs: Vec::new(),
            named_buffers: BTreeMap::new(),
            range: None,
            arguments: Vec::new(),
            wgsl: None,
            not_on_gpu: None,
            run: KernelRun::default(),
            notes: Vec::new(),
            unchecked: None,
            disagreement: None,
            has_history: false,
        }
    }

    pub fn has_run(&self) -> bool {
        self.verdict.status == Status::Ran
    }

    /// A buffer after the run, by the name that the request gave it, or else by its parameter's.
    pub fn buffer(&self, name: &str) -> Option<&Bytes> {
        let of_parameter = || self.parameters.iter().position(|parameter| parameter.name == name);
        self.run.buffers.get(self.named_buffers.get(name).copied().or_else(of_parameter)?)?.as_ref()
    }

    /// `None` if the run was not checked.
    pub fn first_finding(&self) -> Option<Option<Category>> {
        self.unchecked.is_none().then(|| self.run.findings.first().map(|finding| finding.fault.category()))
    }
}
