//! What the page and a worker say to each other. A worker takes one call at a time.

use std::collections::BTreeMap;

use ndrange_cost::{Goal, baseline_of};
use ndrange_experiment::{
    Code, DataRead, Experiment, FileContents, FileMessage, Key, Language, Parameter, Problem, ReadChoice, Suggestion,
};
use ndrange_findings::{CostModel, Focus, Inspection, Profile};
use ndrange_gpu_work::{AdapterLimits, GpuError, GpuProgram, GpuRun, GpuSequence};
use ndrange_source::Line;
use ndrange_values::{Argument, Bytes};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::cost::{Agreement, TimedKernels, Untimed};
use crate::diagnosis::{Checked, Diagnosis};
use crate::drafting::{Doubt, Drafting};
use crate::grade::Grade;
use crate::pasted::Pasted;
use crate::report::Report;
use crate::request::Request;
use crate::rubric::Rubric;
use crate::sketch::StepSketches;
use crate::subject::Subject;

#[derive(Debug, Deserialize, Serialize, IntoStaticStr)]
pub enum Call {
    Run(Request),
    /// The answer to `Reply::RunOnGpu`.
    RanOnGpu(GpuRun),
    /// The answer to `Reply::RunSequenceOnGpu`: the buffers at each stop.
    RanSequenceOnGpu(Result<Vec<Vec<Bytes>>, GpuError>),
    /// Asks for all rounds of a sequence as work for the GPU, so that the page can play them.
    PlanRounds(Request),
    /// Asks for its buffers after so many rounds. The engine goes on from the last such call if it can.
    SimulateRounds(Request, u32),
    /// Asks to read a data file, for the parameter that is to take it.
    ReadData(FileContents, Parameter, Vec<ReadChoice>),
    Inspect(Request, Focus),
    /// Asks for a profile. With `is_whole`, every group is counted however long that takes.
    Count {
        request: Request,
        model: CostModel,
        is_whole: bool,
    },
    /// Asks for the figure of a lesson step with a kernel.
    Draw(Experiment, Subject),
    /// This and the next have the visitor's request first, and then the baseline's.
    Compare(Request, Request),
    PrepareTiming(Request, Option<Request>),
    PrepareSweep(Request),
    Grade {
        rubric: Rubric,
        source: String,
    },
    /// Asks what a rubric's reference gives on each launch.
    Expect(Rubric),
    Draft(Drafting),
    /// Asks which typical wrong answers a rubric lets through. The text is its starter.
    Doubt(Rubric, String),
    /// Asks for the files in a zip.
    Unzip(Bytes),
    /// Asks for a launch that suits the request's kernel, whatever its own.
    GuessLaunch(Request),
    /// Asks for the launch that the source's own host code makes of the request's kernel.
    ReadLaunch(Request),
    /// Asks what a run's findings come to, with other sizes tried where they are guesses.
    Diagnose(Box<Checked>),
    /// Asks what a pasted text describes, with values for the names that it leaves open.
    ReadPasted(String, BTreeMap<String, String>),
    WriteHostProgram(Request),
    /// Asks for a PNG of these RGBA pixels, with so many in a row.
    WritePng(Bytes, u32),
    /// Asks for the shortest form of an address, with its QR code.
    Shorten(String),
}

#[derive(Debug, Deserialize, Serialize, IntoStaticStr)]
pub enum Reply {
    /// So many work-items are done. The call goes on.
    Progress(u32),
    /// The loop on this line has outlasted a short trial. The call goes on.
    SlowLoop(Line),
    /// The page has the GPU, so the worker asks it. The call goes on.
    RunOnGpu(GpuProgram),
    /// Likewise for a sequence, with the numbers of launches after which its buffers are wanted. The call goes on.
    RunSequenceOnGpu(GpuSequence, Vec<usize>),
    Planned(Option<GpuSequence>),
    Simulated(Option<Vec<Bytes>>),
    DataRead(Result<DataRead, FileMessage>),
    Ran(Box<Report>),
    Inspected(Option<Inspection>),
    Counted(Result<Box<Profile>, String>),
    Drawn(Result<Box<StepSketches>, String>),
    Compared(Result<Agreement, String>),
    TimingPrepared(Result<TimedKernels, Untimed>),
    Graded(Vec<Grade>),
    /// Each as a packed `Expectation`.
    Expected(Result<Vec<String>, String>),
    /// The kernel's name, and the exercise's fields.
    Drafted(Result<(String, String), String>),
    Doubted(Vec<Doubt>),
    Unzipped(Result<Vec<ZippedFile>, String>),
    LaunchGuessed(Option<Suggestion>),
    LaunchRead(Option<Experiment>),
    Diagnosed(Option<Diagnosis>),
    Read(Result<Vec<Pasted>, String>),
    Written(Result<String, String>),
    PngWritten(Bytes),
    Shortened(ShortLink),
    /// The worker is of no more use.
    Failed(String),
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct ZippedFile {
    /// With its folders.
    pub path: String,
    /// The error says why it cannot be read.
    pub bytes: Result<Vec<u8>, String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct ShortLink {
    pub address: String,
    /// The modules along one side of its QR code, which is 0 if the address is too long for one.
    pub qr_size: u32,
    /// The dark modules, as the path of an SVG.
    pub qr_path: String,
}

impl Call {
    /// Whether the worker must load the front end for WGSL before it can answer.
    pub fn has_wgsl(&self) -> bool {
        let is_wgsl = |request: &Request| request.source.language == Language::Wgsl;
        match self {
            Self::Run(request)
            | Self::Inspect(request, _)
            | Self::PlanRounds(request)
            | Self::SimulateRounds(request, _)
            | Self::Count { request, .. }
            | Self::PrepareSweep(request)
            | Self::GuessLaunch(request)
            | Self::ReadLaunch(request)
            | Self::WriteHostProgram(request) => is_wgsl(request),
            Self::Diagnose(checked) => is_wgsl(&checked.request),
            Self::Compare(request, baseline) => is_wgsl(request) || is_wgsl(baseline),
            Self::PrepareTiming(request, baseline) => is_wgsl(request) || baseline.as_ref().is_some_and(is_wgsl),
            Self::Grade { source, .. } => Language::of_source(source) == Language::Wgsl,
            Self::Draw(experiment, _) | Self::Draft(Drafting { experiment, .. }) => {
                experiment.language() == Language::Wgsl
            }
            Self::Expect(rubric) | Self::Doubt(rubric, _) => rubric.language == Language::Wgsl,
            Self::RanOnGpu(_)
            | Self::RanSequenceOnGpu(_)
            | Self::ReadData(..)
            | Self::WritePng(..)
            | Self::Unzip(_)
            | Self::ReadPasted(..)
            | Self::Shorten(_) => false,
        }
    }

    /// Asks for the kernels that `goal` has to time. The error is for a source or a baseline that cannot be read.
    pub fn prepare_timing(
        goal: Goal,
        experiment: &Experiment,
        adapter: Option<AdapterLimits>,
    ) -> Result<Self, Problem> {
        let request = request_for_timing(experiment.clone(), adapter)?;
        if let Goal::Sweep = goal {
            return Ok(Self::PrepareSweep(request));
        }
        let baseline = match baseline_of(experiment) {
            Some(Ok(baseline)) => Some(request_for_timing(baseline, adapter)?),
            Some(Err(cause)) => return Err(Problem::new(Code::Unreadable, cause)),
            None => None,
        };
        Ok(Self::PrepareTiming(request, baseline))
    }
}

fn request_for_timing(mut experiment: Experiment, adapter: Option<AdapterLimits>) -> Result<Request, Problem> {
    experiment.set(Key::Engine, "gpu");
    experiment.set(Key::Check, "never");
    Request::of(&experiment, adapter)
}

/// A call or a reply.
pub trait Message: Serialize + DeserializeOwned {
    /// Such as `Run`.
    fn kind(&self) -> &'static str;

    /// The buffers that move with it rather than being copied, and that the sender can then no longer use.
    fn buffers(&self) -> Vec<&Bytes>;
}

impl Message for Call {
    fn kind(&self) -> &'static str {
        self.into()
    }

    fn buffers(&self) -> Vec<&Bytes> {
        match self {
            Self::RanOnGpu(GpuRun { bindings, outputs }) => {
                bindings.iter().map(|binding| &binding.bytes).chain(outputs.iter().flatten()).collect()
            }
            Self::RanSequenceOnGpu(stops) => stops.iter().flatten().flatten().collect(),
            _ => Vec::new(),
        }
    }
}

impl Message for Reply {
    fn kind(&self) -> &'static str {
        self.into()
    }

    fn buffers(&self) -> Vec<&Bytes> {
        match self {
            Self::RunOnGpu(program) => program.bindings.iter().map(|binding| &binding.bytes).collect(),
            // The engine keeps the request of a sequence's shown launch, which shares its buffers.
            Self::Ran(report) if report.sequence.is_none() => {
                let before = report.arguments.iter().filter_map(Argument::buffer);
                before.chain(report.run.buffers.iter().flatten()).collect()
            }
            Self::Counted(Ok(profile)) => vec![&profile.work],
            Self::TimingPrepared(Ok(timed)) => {
                timed.kernels.iter().flat_map(|kernel| &kernel.bindings).map(|binding| &binding.bytes).collect()
            }
            Self::Inspected(Some(inspection)) => inspection.regions.iter().map(|region| &region.writes).collect(),
            _ => Vec::new(),
        }
    }
}
