//! One kernel as work for the GPU's clock, and as an entry in the table of times.

use ndrange_compiler::types::Space;
use ndrange_compiler::wgsl::{self, Setting, Translation};
use ndrange_cost::{Entry, Role, Timing};
use ndrange_experiment::{Code, Problem};
use ndrange_findings::{Counter, Profile};
use ndrange_gpu_work::TimedKernel;
use ndrange_launch::Range;
use ndrange_protocol::{Report, Request, Untimed};

use crate::build::Build;
use crate::preparation::{PreparedLaunch, prepare_without_buffers};
use crate::refusal::Refusal;

/// With a profile, a buffer counts for no more bytes than the kernel asks of it, since a guessed one may be far too long.
pub fn timed_kernel(
    role: Role,
    prepared: &PreparedLaunch,
    setting: &Setting,
    profile: Option<&Profile>,
) -> Result<(TimedKernel, Entry), Untimed> {
    let Translation { program, reader, emulated, .. } = wgsl::translate(prepared.program, setting)
        .map_err(|obstacle| because_of(Refusal::obstructed(&obstacle, prepared.headers)))?;
    let mut restored = Vec::new();
    let mut moved_bytes = 0;
    for (index, (usage, argument)) in prepared.uses.parameters.iter().zip(setting.arguments).enumerate() {
        let Some(buffer) = argument.buffer() else { continue };
        let length = buffer.len() as u64;
        if usage.is_read {
            moved_bytes += bytes_asked(prepared, profile, index, false).unwrap_or(length).min(length);
        }
        if usage.is_written {
            moved_bytes += bytes_asked(prepared, profile, index, true).unwrap_or(length).min(length);
        }
        // A buffer that is changed in place must be put back before each launch.
        if usage.is_read && usage.is_written {
            restored.extend(reader.binding_of(index));
        }
    }
    restored.extend(reader.binding_for_printing());
    restored.dedup();
    let entry = Entry {
        role,
        kernel: prepared.function().name.to_string(),
        bytes: moved_bytes,
        float_operations: profile.map_or(0, |profile| profile.totals[Counter::FloatOperations]),
        is_guarded: setting.is_guarded,
        is_restored: !restored.is_empty(),
        emulated,
    };
    Ok((TimedKernel { bindings: program.bindings, restored, variants: vec![program.pieces] }, entry))
}

/// How much the kernel reads, or `writes`, of the parameter at `index`. A profile tells that only of global buffers.
fn bytes_asked(prepared: &PreparedLaunch, profile: Option<&Profile>, index: usize, writes: bool) -> Option<u64> {
    let variable = &prepared.program.variables[prepared.function().parameters[index]];
    let ty = &variable.qualified.ty;
    if ty.target()?.space.of_buffer() != Space::Global || ty.image().is_some() {
        return None;
    }
    Some(profile?.bytes_asked_of(&variable.name, writes))
}

/// A timing with no entries yet.
pub fn timing_for(range: &Range) -> Timing {
    let size = range.wanted[..range.dim()].iter().map(|&side| side.into()).collect();
    Timing { size, entries: Vec::new(), refused: Vec::new(), null_local: None, times: None, source: None }
}

/// Prepares a launch once more after its run, whose `report` has its arguments.
pub fn prepare_again<'a>(request: &Request, build: &'a Build, report: &Report) -> Result<PreparedLaunch<'a>, Untimed> {
    match prepare_without_buffers(request, build) {
        (_, Some(prepared)) if report.has_run() => Ok(prepared),
        _ => Err(did_not_run(report)),
    }
}

pub fn did_not_run(report: &Report) -> Untimed {
    let problem = report.verdict.problems.first().cloned();
    (report.verdict.status, problem.unwrap_or_else(|| Problem::new(Code::GpuFailed, "The kernel did not run.")))
}

pub fn because_of(refusal: Refusal) -> Untimed {
    (refusal.status, refusal.problem)
}
