//! From a request and its build to a kernel that is ready for the GPU or the simulator.

use std::ops::ControlFlow;

use ndrange_compiler::ir::{Function, Handle, Program};
use ndrange_compiler::wgsl::{MemoryLimits, Setting};
use ndrange_experiment::{Code, Job, Key, Parameter, Status, Suggestion, Verdict};
use ndrange_gpu_work::AdapterLimits;
use ndrange_launch::{ClError, Range, Sizes, write_sizes};
use ndrange_protocol::{KernelLaunch, Report, Request};
use ndrange_simulator::{Budget, Sample, Simulator};
use ndrange_source::Headers;
use ndrange_text::shape;
use ndrange_values::Argument;

use crate::arguments::{self, Supplied};
use crate::build::Build;
use crate::environment::Budgets;
use crate::guessing::{Guessed, Trial, Uses, first_guess, fit};
use crate::refusal::Refusal;

pub struct PreparedLaunch<'a> {
    pub program: &'a Program,
    pub headers: &'a Headers,
    pub kernel: Handle<Function>,
    pub job: Job,
    pub uses: Uses,
    /// For each parameter.
    pub guessed: Vec<Guessed>,
    /// What a few groups did with these arguments.
    pub sample: Option<Sample>,
    /// As `Supplied` has them.
    pub held: Vec<Option<Argument>>,
}

impl PreparedLaunch<'_> {
    pub fn trial<'a>(&'a self, parameters: &'a [Parameter]) -> Trial<'a> {
        Trial {
            program: self.program,
            kernel: self.kernel,
            parameters,
            uses: &self.uses,
            range: &self.job.range,
            held: &self.held,
        }
    }

    pub fn setting<'a>(
        &'a self,
        arguments: &'a [Argument],
        adapter: Option<AdapterLimits>,
        budgets: Budgets,
    ) -> Setting<'a> {
        setting(self.kernel, &self.job.range, arguments, adapter, budgets)
    }

    pub fn simulator<'a>(
        &'a self,
        arguments: &'a [Argument],
        budget: Budget,
        progress: &'a dyn Fn(u32) -> ControlFlow<()>,
    ) -> Simulator<'a> {
        Simulator { program: self.program, kernel: self.kernel, range: &self.job.range, arguments, budget, progress }
    }
}

pub fn setting<'a>(
    kernel: Handle<Function>,
    range: &'a Range,
    arguments: &'a [Argument],
    adapter: Option<AdapterLimits>,
    budgets: Budgets,
) -> Setting<'a> {
    let adapter = adapter.unwrap_or_else(AdapterLimits::webgpu_default);
    let limits = MemoryLimits {
        storage_buffers: adapter.storage_buffers,
        buffer_bytes: adapter.binding_bytes.min(adapter.buffer_bytes),
        local_bytes: adapter.local_memory_bytes,
    };
    Setting { kernel, range, arguments, limits, step_budget: budgets.gpu_steps, is_guarded: true, round_values: &[] }
}

/// The report has all that was learnt on the way. If nothing is ready, its verdict says why.
pub fn prepare<'a>(request: &Request, build: &'a Build) -> (Report, Option<PreparedLaunch<'a>>) {
    let (report, ready) = prepare_without_buffers(request, build);
    match ready.as_ref().map(|ready| arguments::build(&report.parameters, &report.specs, &ready.held)).transpose() {
        Ok(arguments) => (Report { arguments: arguments.unwrap_or_default(), ..report }, ready),
        Err(refusal) => (refused(report, refusal), None),
    }
}

/// The report says what each argument is to be, but holds none.
pub fn prepare_without_buffers<'a>(request: &Request, build: &'a Build) -> (Report, Option<PreparedLaunch<'a>>) {
    let launch = &request.launch;
    let mut report = Report {
        language: build.source.language,
        wrapper: build.wrapper.clone(),
        headers: build.source.headers.clone(),
        diagnostics: build.diagnostics(),
        kernels: build.kernel_names(),
        ..Report::new(launch.verdict.clone())
    };
    match ready(request, launch, build, &mut report) {
        Ok(ready) => (report, ready),
        Err(refusal) => (refused(report, refusal), None),
    }
}

pub fn refused(report: Report, Refusal { status, problem, others, fix }: Refusal) -> Report {
    let mut verdict = report.verdict.overruled(status, problem, fix.map(|fix| *fix));
    verdict.problems.extend(others);
    Report { verdict, ..report }
}

/// `None` if the launch itself is refused.
fn ready<'a>(
    request: &Request,
    launch: &KernelLaunch,
    build: &'a Build,
    report: &mut Report,
) -> Result<Option<PreparedLaunch<'a>>, Refusal> {
    let program = build.program()?;
    let kernel = build.kernel(launch.kernel.as_deref())?;
    let function = &program.functions[kernel];
    let uses = Uses::of(program, kernel);
    report.kernel = Some(function.name.to_string());
    report.parameters = arguments::parameters(program, kernel, &uses.texels());

    if let Some((settings, required)) =
        launch.settings.clone().filter(|_| launch.verdict.job.is_some()).zip(function.required_group)
        && (settings.launch.local.is_none() || program.is_wgsl())
    {
        let settings = if program.is_wgsl() {
            settings.with_workgroup_size(required)
        } else {
            settings.with_local_for_null(Some(required))
        };
        report.verdict = Verdict::of(&Ok(settings), request.adapter.as_ref());
    }
    let Some(job) = report.verdict.job.clone() else { return Ok(None) };
    if let Some(required) = function.required_group {
        require_group(required, &job.range)?;
    }

    report.range = Some(job.range.clone());
    let given = launch.arguments.clone().map_err(|problem| Refusal::of(Status::Unreadable, problem));
    let supplied = given.and_then(|given| {
        given.map_or(Ok(Supplied::default()), |given| arguments::supplied(&given, &report.parameters, &request.data))
    });
    report.data_shape = supplied.as_ref().ok().and_then(|supplied| launch.data_shape.or(supplied.data_shape));
    report.specs = first_guess(&report.parameters, &uses, &job.range, report.data_shape);
    let shared_bytes = launch.settings.as_ref().and_then(|settings| settings.shared_bytes);
    let settled = arguments::settle_implicit(function, &report.parameters, shared_bytes, &mut report.specs);
    // The form shows the guesses even if what is given cannot be used.
    let Supplied { specs: given, held, .. } = supplied?;
    arguments::apply(&given, &mut report.specs);
    let guessed = |place: usize| match given.get(place).and_then(Option::as_ref) {
        _ if settled.contains(&place) || Guessed::at_most(&report.parameters[place]) == Guessed::Nothing => {
            Guessed::Nothing
        }
        None => Guessed::All,
        Some(spec) if spec.leaves_length_open() => Guessed::Length,
        Some(_) => Guessed::Nothing,
    };
    let mut ready = PreparedLaunch {
        program,
        headers: &build.source.headers,
        kernel,
        job,
        uses,
        guessed: (0..report.specs.len()).map(guessed).collect(),
        sample: None,
        held,
    };
    if let Some(fitted) = fit(ready.trial(&report.parameters), &report.specs, &ready.guessed) {
        report.specs = fitted.specs;
        ready.sample = Some(fitted.sample);
    }
    Ok(Some(ready))
}

fn require_group(required: Sizes, range: &Range) -> Result<(), Refusal> {
    let Some(enqueue) = range.plan.enqueues().iter().find(|enqueue| enqueue.local != required) else { return Ok(()) };
    let message = format!(
        "The kernel's reqd_work_group_size is {}, but the local size is {}.",
        shape(&required),
        shape(&enqueue.local)
    );
    let fix = Suggestion::one("Use the kernel's size", Key::Local, write_sizes(&required[..range.dim()]));
    Err(Refusal::new(Status::Invalid, Code::Launch(ClError::WorkGroupSize), message).with_fix(fix))
}
