//! From source to buffers.

use base64::Engine as _;
use ndrange_compiler::ir::{Function, Handle, Program};
use ndrange_compiler::{Diagnostic, MAX_SOURCE_BYTES, NO_IMAGES, Severity, compile, wrapped};
use ndrange_lab_core::experiment::{Check, Experiment, Job, Key, Problem, Reading, Status, Verdict};
use ndrange_launch::{Range, Sizes};
use ndrange_simulator::{Focus, Inspection, Watch};
use ndrange_text::{joined, quoted, shape};
use ndrange_trace::{AdapterLimits, Argument, KernelRun};

use super::arguments::{Parameter, Spec};
use super::engines::{Host, OnGpu};
use super::{arguments, guesses};

/// As much as is known when the work ends, well or badly.
#[derive(Default)]
pub struct Answer {
    /// `None` if it ran.
    pub refusal: Option<(Status, Vec<Problem>)>,
    pub source: String,
    /// The kernel that was put around a fragment.
    pub wrapper: Option<String>,
    pub diagnostics: Vec<Diagnostic>,
    pub kernels: Vec<String>,
    pub kernel: Option<String>,
    /// From `reqd_work_group_size`; it takes the place of NULL.
    pub required_local: Option<Sizes>,
    pub parameters: Vec<Parameter>,
    /// With the guesses filled in.
    pub specs: Vec<Spec>,
    pub range: Option<Range>,
    pub arguments: Vec<Argument>,
    /// The first piece's WGSL, and the source line of each of its lines.
    pub wgsl: Option<(String, Vec<u32>)>,
    /// `None` if the buffers come from the GPU.
    pub not_on_gpu: Option<Problem>,
    pub run: KernelRun,
    /// Why the simulator did not look for bugs; `None` if it did.
    pub unchecked: Option<&'static str>,
    /// The first integer on which the GPU and the checking simulator disagree, such as `out[3]`.
    pub disagreement: Option<String>,
}

pub(super) type Refusal = (Status, Vec<Problem>);

pub(super) fn refusal(status: Status, code: &'static str, message: impl Into<String>) -> Refusal {
    (status, vec![Problem::new(code, message)])
}

pub(super) fn at_line(line: u32, code: &str, message: impl Into<String>) -> Problem {
    Problem { line: Some(line), ..Problem::new(code, message) }
}

/// A kernel with its launch and arguments, ready for either engine.
pub(super) struct Ready {
    pub(super) program: Program,
    pub(super) kernel: Handle<Function>,
    pub(super) job: Job,
    pub(super) check: Check,
}

pub async fn answer(experiment: &Experiment, host: Host<'_>, on_gpu: impl OnGpu) -> Answer {
    let mut answer = Answer::default();
    answer.refusal = match answer.prepare(experiment, host.adapter) {
        Ok(ready) => answer.run(&ready, &host, on_gpu).await.err(),
        Err(refusal) => Some(refusal),
    };
    answer
}

/// With every check, whatever the experiment says of its engine.
pub fn simulated(experiment: &Experiment, host: &Host) -> Answer {
    let mut answer = Answer::default();
    let (ready, watch) = (answer.prepare(experiment, host.adapter), Watch { check: true, ..host.watch() });
    answer.refusal = ready.and_then(|ready| answer.adopt(answer.simulate(&ready, watch))).err();
    answer
}

/// Simulates the experiment for a closer look at one work-item and one element.
pub fn inspect(experiment: &Experiment, host: &Host, focus: Focus) -> Option<Inspection> {
    let mut answer = Answer::default();
    let ready = answer.prepare(experiment, host.adapter).ok()?;
    answer.simulate(&ready, Watch { focus: Some(focus), ..host.watch() }).inspection
}

pub(super) fn source(experiment: &Experiment) -> Result<String, Refusal> {
    if !experiment.get(Key::Source).trim().is_empty() || !experiment.has_source() {
        return Ok(experiment.get(Key::Source).into());
    }
    let packed = base64::engine::general_purpose::URL_SAFE_NO_PAD
        .decode(experiment.get(Key::SourceZ).trim().trim_end_matches('='));
    let bytes = packed
        .ok()
        .and_then(|packed| miniz_oxide::inflate::decompress_to_vec_with_limit(&packed, MAX_SOURCE_BYTES).ok());
    let message =
        "Cannot read sourceZ: it is cut short, is not raw deflate in base64url, or unpacks to more than 1 MiB.";
    bytes
        .map(|bytes| String::from_utf8_lossy(&bytes).into())
        .ok_or_else(|| refusal(Status::Unreadable, "UNREADABLE", message))
}

impl Answer {
    pub(super) fn prepare(
        &mut self,
        experiment: &Experiment,
        adapter: Option<&AdapterLimits>,
    ) -> Result<Ready, Refusal> {
        self.source = source(experiment)?;
        let program = self.build(experiment.get(Key::Options))?;
        let kernel = self.choose_kernel(&program, experiment.get(Key::Kernel).trim())?;
        let function = &program.functions[kernel];
        self.parameters =
            function.parameters.iter().map(|&variable| Parameter::of(&program.variables[variable])).collect();
        self.required_local = function.required_group;

        let settings =
            Reading::of(experiment).settings.map(|settings| settings.with_local_for_null(self.required_local));
        let Verdict { status, problems, job, .. } = Verdict::of(&settings, adapter);
        let job = job.ok_or((status, problems))?;
        let range = &job.range;
        if let Some(required) = self.required_local
            && let Some(enqueue) = range.plan.enqueues().iter().find(|enqueue| enqueue.local != required)
        {
            let message = format!(
                "The kernel's reqd_work_group_size is {}, but the local size is {}.",
                shape(&required),
                shape(&enqueue.local)
            );
            return Err((
                Status::Invalid,
                vec![Problem { number: Some(-54), ..Problem::new("CL_INVALID_WORK_GROUP_SIZE", message) }],
            ));
        }

        self.specs = guesses::guess(&self.parameters, range);
        self.range = Some(range.clone());
        arguments::read(experiment.get(Key::Args), &mut self.specs)?;
        self.arguments = arguments::build(&self.parameters, &self.specs)?;
        Ok(Ready { program, kernel, job, check: settings.map_or(Check::Auto, |settings| settings.check) })
    }

    pub(super) fn build(&mut self, options: &str) -> Result<Program, Refusal> {
        let mut compiled = compile(&self.source, options);
        if !compiled.as_ref().is_ok_and(|program| !program.functions.is_empty()) {
            self.wrapper = wrapped(&self.source, options);
            compiled = self.wrapper.as_ref().map_or(compiled, |wrapper| compile(wrapper, options));
        }
        let mut program = compiled.map_err(|error| {
            let (status, code) = match (error.severity, error.span.line) {
                (Severity::Unsupported, _) => (Status::Unsupported, "UNSUPPORTED_SOURCE"),
                (_, 0) => (Status::Invalid, "CL_INVALID_BUILD_OPTIONS"),
                _ => (Status::Invalid, "CL_BUILD_PROGRAM_FAILURE"),
            };
            let problem =
                Problem { line: Some(error.span.line).filter(|&line| line > 0), ..Problem::new(code, &error.message) };
            self.diagnostics.push(error);
            (status, vec![problem])
        })?;
        self.diagnostics = std::mem::take(&mut program.notes);
        Ok(program)
    }

    pub(super) fn choose_kernel(&mut self, program: &Program, wanted: &str) -> Result<Handle<Function>, Refusal> {
        let kernels = program.functions.iter().filter(|(_, function)| function.is_kernel && function.body.is_some());
        self.kernels = kernels.clone().map(|(_, function)| function.name.to_string()).collect();
        if let Some((_, span)) = program.image_kernels.iter().find(|(name, _)| **name == *wanted) {
            return Err((Status::Unsupported, vec![at_line(span.line, "UNSUPPORTED_SOURCE", NO_IMAGES)]));
        }
        let Some((id, function)) = kernels.clone().find(|(_, function)| wanted.is_empty() || *function.name == *wanted)
        else {
            let message = match self.kernels[..] {
                [] => "There is no kernel here. Put __kernel before the function that should run.".into(),
                _ => format!(
                    "There is no kernel called {}. The source has: {}.",
                    quoted(wanted),
                    joined(&self.kernels, ", ")
                ),
            };
            return Err(refusal(Status::Invalid, "CL_INVALID_KERNEL_NAME", message));
        };
        self.kernel = Some(function.name.to_string());
        Ok(id)
    }
}
