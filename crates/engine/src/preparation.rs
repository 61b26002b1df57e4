//! From a request and its build to a kernel that is ready for the GPU or the simulator.

use std::ops::ControlFlow;

use ndrange_compiler::ir::{Function, Handle, Program};
use ndrange_compiler::wgsl::{DeviceLimits, Setting};
use ndrange_experiment::{Code, Job, Key, Parameter, Spec, Status, Suggestion, Verdict};
use ndrange_gpu_work::AdapterLimits;
use ndrange_launch::{ClError, Range, Sizes, write_sizes};
use ndrange_protocol::{Report, Request};
use ndrange_simulator::{Budget, Sample, Simulator};
use ndrange_source::Headers;
use ndrange_text::shape;
use ndrange_values::Argument;

use crate::arguments::{self, Supplied};
use crate::build::Build;
use crate::environment::Budgets;
use crate::guessing::{FileSizes, Guessed, Known, Trial, Uses, first_guess, fit};
use crate::host_code::{Stated, stated_arguments};
use crate::memory_limits::{VariableBytes, check_launch_bounds, check_memory};
use crate::parameters::parameters;
use crate::refusal::Refusal;

/// A kernel with a launch that it accepts. Its arguments are in the report that was made with it.
pub struct PreparedLaunch<'a> {
    pub build: &'a Build,
    pub program: &'a Program,
    pub headers: &'a Headers,
    pub kernel: Handle<Function>,
    pub job: Job,
    pub uses: Uses,
    /// What the visitor or their host code gives for each parameter.
    pub given: Vec<Option<Spec>>,
    pub stated: Stated,
    /// The size of the problem along each axis, which the guesses follow.
    pub sizes: [u64; 3],
    /// For each parameter.
    pub guessed: Vec<Guessed>,
    /// What a few groups did with these arguments.
    pub sample: Option<Sample>,
    /// For each parameter, its contents if they come from a file or from an earlier launch. It may be empty.
    pub held: Vec<Option<Argument>>,
}

impl PreparedLaunch<'_> {
    pub fn function(&self) -> &Function {
        &self.program.functions[self.kernel]
    }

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

/// What the translation to WGSL needs to know of a launch. With no adapter, it is made for WebGPU's default limits.
pub fn setting<'a>(
    kernel: Handle<Function>,
    range: &'a Range,
    arguments: &'a [Argument],
    adapter: Option<AdapterLimits>,
    budgets: Budgets,
) -> Setting<'a> {
    let adapter = adapter.unwrap_or_else(AdapterLimits::webgpu_default);
    let limits = DeviceLimits {
        group: adapter.group,
        has_warps: adapter.has_warps,
        storage_buffers: adapter.storage_buffers,
        buffer_bytes: adapter.binding_bytes.min(adapter.buffer_bytes),
        local_bytes: adapter.local_memory_bytes,
    };
    Setting { kernel, range, arguments, limits, step_budget: budgets.gpu_steps, is_guarded: true, round_values: &[] }
}

/// The report has all that was learnt on the way. If no launch is prepared, its verdict says why.
pub fn prepare<'a>(request: &Request, build: &'a Build) -> (Report, Option<PreparedLaunch<'a>>) {
    let (report, prepared) = prepare_without_buffers(request, build);
    let Some(prepared) = prepared else { return (report, None) };
    match arguments::build(&report.parameters, &report.specs, &prepared.held) {
        Ok(arguments) => (Report { arguments, ..report }, Some(prepared)),
        Err(refusal) => (refused(report, refusal), None),
    }
}

/// The report says what each argument is to be, but holds none.
pub fn prepare_without_buffers<'a>(request: &Request, build: &'a Build) -> (Report, Option<PreparedLaunch<'a>>) {
    let mut report = Report {
        language: build.source.language,
        wrapper: build.wrapper.clone(),
        headers: build.source.headers.clone(),
        diagnostics: build.diagnostics(),
        kernels: build.kernel_names(),
        ..Report::new(request.launch.verdict.clone())
    };
    match prepare_into(&mut report, request, build) {
        Ok(prepared) => (report, prepared),
        Err(refusal) => (refused(report, refusal), None),
    }
}

pub fn refused(report: Report, Refusal { status, problem, others, fix }: Refusal) -> Report {
    let mut verdict = report.verdict.overruled(status, problem, fix.map(|fix| *fix));
    verdict.problems.extend(others);
    Report { verdict, ..report }
}

/// `None` if the launch itself is refused, which the report's verdict then says already.
fn prepare_into<'a>(
    report: &mut Report,
    request: &Request,
    build: &'a Build,
) -> Result<Option<PreparedLaunch<'a>>, Refusal> {
    let program = build.program()?;
    let kernel = build.kernel(request.launch.kernel.as_deref())?;
    let function = &program.functions[kernel];
    let uses = Uses::of(program, kernel);
    report.kernel = Some(function.name.to_string());
    report.parameters = parameters(program, kernel, &uses);
    report.guards = uses.guards(program, function);

    if let Some(required) = function.required_group
        && let Some(verdict) = judged_with_group(request, program, required)
    {
        report.verdict = verdict;
    }
    let Some(job) = report.verdict.job.clone() else { return Ok(None) };
    if let Some(required) = function.required_group {
        require_group(required, &job.range)?;
    }
    check_launch_bounds(function, &job.range)?;
    report.range = Some(job.range.clone());

    let headers = &build.source.headers;
    let mut prepared = PreparedLaunch {
        build,
        program,
        headers,
        kernel,
        job,
        uses,
        given: Vec::new(),
        stated: stated_arguments(request, build, &function.name, &report.parameters),
        sizes: [0; 3],
        guessed: Vec::new(),
        sample: None,
        held: Vec::new(),
    };
    choose_arguments(&mut prepared, report, request)?;
    Ok(Some(prepared))
}

/// The verdict on a launch that takes its group size from the kernel's source. `None` if the request's verdict stands.
pub fn judged_with_group(request: &Request, program: &Program, group: Sizes) -> Option<Verdict> {
    let launch = &request.launch;
    let (Some(settings), Some(_)) = (launch.settings.clone(), &launch.verdict.job) else { return None };
    let settings = if program.semantics().source_fixes_group_size {
        settings.with_workgroup_size(group)
    } else if settings.launch.local.is_none() {
        settings.with_local_for_null(Some(group))
    } else {
        return None;
    };
    Some(Verdict::with_kernel(&Ok(settings), request.adapter.as_ref()))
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

/// Gives the report a spec for each parameter: what the request gives, or else a guess that has been tried.
fn choose_arguments(prepared: &mut PreparedLaunch, report: &mut Report, request: &Request) -> Result<(), Refusal> {
    let launch = &request.launch;
    let supplied = match &launch.arguments {
        Ok(Some(given)) => arguments::check_count(&report.parameters, given.len(), &prepared.program.semantics().words)
            .and_then(|()| arguments::supplied(given, &report.parameters, &request.data)),
        Ok(None) => Ok(Supplied::default()),
        Err(problem) => Err(Refusal::of(Status::Unreadable, problem.clone())),
    };
    if let Ok(supplied) = &supplied {
        report.shapes = supplied.shapes.clone();
        report.data_shape = launch.data_shape.or(report.data().shape());
    }
    // The form shows the guesses even if what is given cannot be used, so they are made before that is refused.
    prepared.given = given_specs(request, &prepared.stated, report.parameters.len());
    let known = Known { shape: report.data_shape, sizes: None, given: &prepared.given };
    let first = first_guess(report.data(), &prepared.uses, &prepared.job.range, known);
    report.specs = first.specs;
    prepared.sizes = first.sizes;
    let shared_bytes = launch.settings.as_ref().and_then(|settings| settings.shared_bytes);
    let mut settled =
        arguments::settle_implicit(prepared.function(), &report.parameters, shared_bytes, &mut report.specs);
    let supplied = supplied?;
    // No trial may change a size that a file gives.
    let sizes = FileSizes::new(report.data(), &prepared.uses, report.data_shape);
    settled.extend((0..report.parameters.len()).filter(|&index| sizes.value_of(index).is_some()));

    for (index, parameter) in report.parameters.iter().enumerate() {
        let spec = &mut report.specs[index];
        let typed = supplied.specs.get(index).and_then(Option::as_ref);
        let mut guessed = if settled.contains(&index) { Guessed::Nothing } else { Guessed::at_most(parameter) };
        // A file's size goes before one in the host code, which was written for other data.
        let is_open = report.data_shape.is_none() && typed.is_none_or(Spec::leaves_length_open);
        let stated = prepared.stated.specs.get(index).and_then(Option::as_ref).filter(|_| is_open);
        let is_stated = stated.is_some_and(|stated| take_stated(stated, parameter, spec, &mut guessed));
        if let Some(typed) = typed {
            guessed =
                if typed.leaves_length_open() && guessed.has_length() { Guessed::Length } else { Guessed::Nothing };
        }
        report.is_from_host_code.push(is_stated);
        // What an output starts with makes no difference, and a variable on the device has only a guess for its contents.
        let is_read = prepared.uses.parameters[index].is_read || !parameter.has_contents();
        if parameter.is_implicit && typed.is_none() && !is_stated && spec.fill().is_some() {
            guessed = Guessed::Contents;
        }
        prepared.guessed.push(if guessed == Guessed::Contents && !is_read { Guessed::Nothing } else { guessed });
    }
    arguments::apply(&supplied.specs, &mut report.specs);
    prepared.held = supplied.held;
    report.has_guesses = prepared.guessed.iter().any(|&guessed| guessed != Guessed::Nothing)
        || !prepared.function().guessed_template_parameters.is_empty();
    // A size that is only guessed is no fault of the kernel's.
    let mut dynamic_bytes = 0;
    for (spec, guessed) in report.specs.iter().zip(&prepared.guessed) {
        if let (Spec::Local(bytes), Guessed::Nothing) = (spec, guessed) {
            dynamic_bytes += u64::from(*bytes);
        }
    }
    check_memory(request, prepared.function(), &VariableBytes::of(prepared.program, prepared.kernel), dynamic_bytes)?;
    if let Some(fitted) = fit(prepared.trial(&report.parameters), &report.specs, &prepared.guessed) {
        report.specs = fitted.specs;
        prepared.sample = Some(fitted.sample);
    }
    Ok(())
}

/// What is typed, and otherwise what the host code states.
pub fn given_specs(request: &Request, stated: &Stated, count: usize) -> Vec<Option<Spec>> {
    let given = |index| request.launch.given(index).or_else(|| stated.specs.get(index)?.as_ref()).cloned();
    (0..count).map(given).collect()
}

/// Puts what the host code states in place of the guess `spec`, and says whether that changes how much is guessed.
fn take_stated(stated: &Spec, parameter: &Parameter, spec: &mut Spec, guessed: &mut Guessed) -> bool {
    match (stated.length(), stated.fill()) {
        (Some(_), None) if !guessed.has_length() => return false,
        (Some(length), None) => {
            *spec = spec.with_length(length);
            *guessed = Guessed::Contents;
        }
        _ if parameter.is_implicit
            && arguments::byte_count(parameter, stated) != arguments::byte_count(parameter, spec) =>
        {
            return false;
        }
        _ => {
            *spec = stated.clone();
            *guessed = Guessed::Nothing;
        }
    }
    true
}
