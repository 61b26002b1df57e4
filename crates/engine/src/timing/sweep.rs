//! Gets a kernel ready to be timed under many local sizes.

use ndrange_compiler::wgsl::{self, Setting};
use ndrange_cost::{Entry, Role, local_sizes};
use ndrange_experiment::{Code, Problem, Settings, Status, Verdict};
use ndrange_gpu_work::GpuProgram;
use ndrange_launch::{Sizes, volume};
use ndrange_protocol::{Report, Request, TimedKernels, Untimed};
use ndrange_values::Argument;

use super::entry::{because_of, did_not_run, prepare_again, timed_kernel, timing_for};
use crate::engine::Engine;
use crate::environment::Environment;
use crate::guessing::Guessed;
use crate::preparation::PreparedLaunch;

/// Resized local memory is a multiple of this, so that it holds whole vectors.
const LOCAL_ALIGNMENT: u64 = 16;

impl Engine {
    /// Every size gets the same buffers and values. It keeps its checks, since only the first is known to be safe.
    pub async fn prepare_sweep(
        &mut self,
        request: &Request,
        environment: &impl Environment,
    ) -> Result<TimedKernels, Untimed> {
        let shown = request.sequence.as_ref().map_or(0, |sequence| sequence.shown);
        let request = &self.last_round(request, environment).await.map_err(because_of)?.swap_remove(shown);
        let report = self.run(request, environment).await;
        let build = self.build(&request.source);
        let prepared = prepare_again(request, &build, &report)?;
        let Some(settings) = &request.launch.settings else { return Err(did_not_run(&report)) };
        check_that_sizes_can_vary(&prepared, &report)?;

        let chosen_local = prepared.job.range.group.map(u64::from);
        let setting = prepared.setting(&report.arguments, request.adapter, self.budgets);
        let (mut kernel, entry) = timed_kernel(Role::LocalSize(chosen_local), &prepared, &setting, None)?;
        let mut timing = timing_for(&prepared.job.range);
        timing.entries.push(entry.clone());
        timing.null_local = judged(settings, None, request).plan.map(|plan| plan.local());

        let limits = settings.limits(request.adapter.map(|adapter| adapter.group));
        let mut first_sizes = vec![chosen_local];
        first_sizes.extend(timing.null_local);
        // The chosen size comes first, and has its entry already.
        for local in local_sizes(&timing.size, &limits, &first_sizes).into_iter().skip(1) {
            match variant(&prepared, &setting, judged(settings, Some(local), request)) {
                Ok(mut program) => {
                    // Only the first binding can differ, which is the room for reporting faults.
                    if program.bindings[0].bytes.len() > kernel.bindings[0].bytes.len() {
                        kernel.bindings[0] = program.bindings.swap_remove(0);
                    }
                    kernel.variants.push(program.pieces);
                    timing.entries.push(Entry { role: Role::LocalSize(local), ..entry.clone() });
                }
                Err(reason) => timing.refused.push((local, reason)),
            }
        }
        Ok(TimedKernels { kernels: vec![kernel], timing })
    }
}

fn check_that_sizes_can_vary(prepared: &PreparedLaunch, report: &Report) -> Result<(), Untimed> {
    if let Some(finding) = report.run.findings.first() {
        let message = "The kernel has a fault on this line. Mend that first, so that outputs can be compared.";
        return Err((Status::Unsupported, Problem::at_line(finding.line, Code::GpuFailed, message)));
    }
    if prepared.program.semantics().source_fixes_group_size {
        let message =
            "A shader fixes its own workgroup size. Pin it as a baseline, change @workgroup_size, and time both.";
        return Err((Status::Unsupported, Problem::new(Code::BeyondWgsl, message)));
    }
    Ok(())
}

/// The verdict on the same launch with another local size, where `None` is NULL.
fn judged(settings: &Settings, local: Option<Sizes>, request: &Request) -> Verdict {
    let mut settings = settings.clone();
    settings.launch.local = local;
    Verdict::with_kernel(&Ok(settings), request.adapter.as_ref())
}

/// The kernel under the launch of `verdict`, and otherwise as in `base`. The error is a sentence for the visitor.
fn variant(prepared: &PreparedLaunch, base: &Setting, verdict: Verdict) -> Result<GpuProgram, String> {
    let Some(job) = &verdict.job else { return Err(verdict.reasons()) };
    // Split into smaller groups, it would be timed under a size that it does not have.
    if let Some(reason) = job.not_on_gpu.as_ref().filter(|reason| reason.is_only_for_its_groups()) {
        return Err(reason.problem().message);
    }
    if prepared.function().required_group.is_some() {
        return Err("The kernel's reqd_work_group_size allows only its own.".into());
    }
    let group_items = u64::from(volume(job.range.group));
    let base_group_items = u64::from(volume(base.range.group));
    let mut arguments = base.arguments.to_vec();
    for (argument, guessed) in arguments.iter_mut().zip(&prepared.guessed) {
        // A `__local` argument that the page guessed grows and shrinks with the group.
        if let (Argument::Local(bytes), Guessed::All) = (argument, guessed) {
            let scaled = (u64::from(*bytes) * group_items).div_ceil(base_group_items);
            *bytes = scaled.next_multiple_of(LOCAL_ALIGNMENT).try_into().unwrap_or(u32::MAX);
        }
    }
    let setting = Setting { range: &job.range, arguments: &arguments, ..*base };
    match wgsl::translate(prepared.program, &setting) {
        Ok(translation) => Ok(translation.program),
        Err(obstacle) => Err(obstacle.message(prepared.headers)),
    }
}
