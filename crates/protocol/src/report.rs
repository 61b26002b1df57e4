//! All that came of a request.

use ndrange_experiment::{DataShape, Guards, KernelData, Language, Parameter, Problem, Spec, Status, Verdict};
use ndrange_findings::{Category, KernelRun};
use ndrange_launch::Range;
use ndrange_source::{Diagnostic, Headers, Line};
use ndrange_values::{Argument, Bytes};
use serde::{Deserialize, Serialize};

use crate::note::Note;
use crate::request::Request;

/// As much as is known when the work ends, well or badly.
///
/// Of a sequence it describes the launch that is shown. Its findings, what was printed, and how it was run and checked are
/// then those of all launches.
#[derive(Debug, Deserialize, Serialize)]
pub struct Report {
    /// The verdict on the launch, with whatever the kernel or its arguments got refused for.
    pub verdict: Verdict,
    pub language: Language,
    /// The kernel that was put around a fragment.
    pub wrapper: Option<String>,
    /// They tell which file a line is in.
    pub headers: Headers,
    pub diagnostics: Vec<Diagnostic>,
    pub kernels: Vec<String>,
    pub kernel: Option<String>,
    pub parameters: Vec<Parameter>,
    /// One for each parameter, with the guesses filled in.
    pub specs: Vec<Spec>,
    /// For each parameter, whether host code gives its value or its length.
    pub is_from_host_code: Vec<bool>,
    /// Whether any part of an argument, or an argument of the kernel's template, is a guess.
    pub has_guesses: bool,
    /// The shape of the problem, where files or images give one.
    pub data_shape: Option<DataShape>,
    /// For each parameter, the shape of its file or image. It may be shorter.
    pub shapes: Vec<Option<DataShape>>,
    pub guards: Guards,
    pub sequence: Option<SequenceReport>,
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

#[derive(Debug, Deserialize, Serialize)]
pub struct SequenceReport {
    /// As they are named after the last swap.
    pub buffers: Vec<SharedBuffer>,
    /// The index of the buffer that the last launch wrote.
    pub leading: usize,
    /// The pairs of buffers that change names after each round.
    pub swaps: Vec<[usize; 2]>,
    /// The kernel of each launch.
    pub kernels: Vec<String>,
    /// For each parameter of the shown launch, the buffer that it names.
    pub named: Vec<Option<usize>>,
    /// For each finding.
    pub origins: Vec<Origin>,
    pub rounds: u32,
    pub checked_rounds: u32,
    /// The shown launch by itself, with the buffers that it met.
    pub shown: Request,
    /// Its index in the list of launches.
    pub shown_index: usize,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct SharedBuffer {
    pub name: String,
    /// The first that takes it, which gives it its type. It is `const` if no launch writes the buffer.
    pub parameter: Parameter,
    pub spec: Spec,
    pub before: Argument,
    pub after: Bytes,
    /// The parameter of the shown launch that was given what this name now holds.
    pub passed_as: Option<String>,
}

/// Where in a sequence a finding was first met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Origin {
    pub launch: usize,
    /// The GPU does not tell its rounds apart.
    pub round: Option<u32>,
    pub dim: usize,
}

/// For each of `count` named buffers, the index that its memory had before the swaps of so many rounds.
pub fn indices_after_swaps(count: usize, swaps: &[[usize; 2]], rounds: u32) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..count).collect();
    for _ in 0..rounds {
        for &[one, other] in swaps {
            indices.swap(one, other);
        }
    }
    indices
}

/// A buffer or an image, before and after a run.
#[derive(Clone, Copy)]
pub struct Contents<'a> {
    pub name: &'a str,
    pub parameter: &'a Parameter,
    pub spec: &'a Spec,
    pub before: &'a Argument,
    pub after: &'a Bytes,
}

/// The WGSL for the launch's first shape of group.
#[derive(Debug, Deserialize, Serialize)]
pub struct Shader {
    pub text: String,
    /// For each of its lines, the line of the source. Lines that stem from none have the prelude's.
    pub lines: Vec<Line>,
}

/// What the checks made of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckResult {
    Unchecked,
    Clean,
    /// With the category of the first finding.
    Found(Category),
}

/// Why the simulator did not look for bugs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Unchecked {
    SwitchedOff,
    TooLarge,
    /// It is too large to check unasked, so only some of its groups were.
    OnlyASample {
        groups: u32,
        of: u32,
    },
    PastLimits,
    RaceCheckerFull,
}

impl Unchecked {
    pub fn reason(self) -> &'static str {
        match self {
            Self::SwitchedOff => "checking is switched off",
            Self::TooLarge | Self::OnlyASample { .. } => "the launch is too large to check unasked",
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
            is_from_host_code: Vec::new(),
            has_guesses: false,
            data_shape: None,
            shapes: Vec::new(),
            guards: Guards::default(),
            sequence: None,
            headers: Headers::default(),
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

    pub fn data(&self) -> KernelData<'_> {
        KernelData { parameters: &self.parameters, shapes: &self.shapes }
    }

    pub fn has_run(&self) -> bool {
        self.verdict.status == Status::Ran
    }

    /// The buffers of the launch that is shown.
    pub fn launch_contents(&self) -> Vec<Contents<'_>> {
        let mut contents = Vec::new();
        for (index, (parameter, spec)) in self.parameters.iter().zip(&self.specs).enumerate() {
            if let Some(before) = self.arguments.get(index)
                && let Some(Some(after)) = self.run.buffers.get(index)
            {
                contents.push(Contents { name: &parameter.name, parameter, spec, before, after });
            }
        }
        contents
    }

    /// The buffers of the whole sequence, or of the only launch.
    pub fn contents(&self) -> Vec<Contents<'_>> {
        let Some(sequence) = &self.sequence else { return self.launch_contents() };
        let mut contents = Vec::new();
        for SharedBuffer { name, parameter, spec, before, after, .. } in &sequence.buffers {
            contents.push(Contents { name, parameter, spec, before, after });
        }
        contents
    }

    /// A buffer after the whole run.
    pub fn buffer(&self, name: &str) -> Option<&Bytes> {
        self.contents().into_iter().find(|buffer| buffer.name == name).map(|buffer| buffer.after)
    }

    /// One of the findings, by its index, in the words of the kernel's own language.
    pub fn explain(&self, finding: usize) -> String {
        let of_launch = self.range.as_ref().map_or(1, |range| range.dim());
        let dim = self.origin(finding).map_or(of_launch, |origin| origin.dim);
        let finding = &self.run.findings[finding];
        let is_counted_by_gpu = finding.fault.shows_on_gpu() && self.not_on_gpu.is_none();
        if self.unchecked.is_some_and(|unchecked| unchecked != Unchecked::SwitchedOff) && !is_counted_by_gpu {
            return finding.message_for_a_part(self.language.terms(), &self.headers, dim);
        }
        finding.message(self.language.terms(), &self.headers, dim)
    }

    pub fn explain_note(&self, note: &Note) -> String {
        note.message(self.language)
    }

    pub fn origin(&self, finding: usize) -> Option<Origin> {
        self.sequence.as_ref()?.origins.get(finding).copied()
    }

    pub fn check_result(&self) -> CheckResult {
        match (self.unchecked, self.run.findings.first()) {
            (Some(_), _) => CheckResult::Unchecked,
            (None, None) => CheckResult::Clean,
            (None, Some(first)) => CheckResult::Found(first.fault.category()),
        }
    }
}
