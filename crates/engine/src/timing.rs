//! Gets kernels prepared to be timed: the visitor's beside its baseline and a copy, or under many local sizes.

use ndrange_compiler::types::Space;
use ndrange_compiler::wgsl::{self, Setting, Translation};
use ndrange_cost::{Entry, Role, Timing, local_sizes};
use ndrange_experiment::{Code, Experiment, Problem, Settings, Status, Verdict};
use ndrange_findings::{CostModel, Profile};
use ndrange_gpu_work::TimedKernel;
use ndrange_launch::{MAX_ITEMS, Range, Sizes, volume};
use ndrange_protocol::{Report, Request, TimedKernels, Untimed};
use ndrange_values::Argument;

use crate::engine::Engine;
use crate::environment::Environment;
use crate::guessing::Guessed;
use crate::preparation::{PreparedLaunch, prepare, prepare_without_buffers};
use crate::refusal::Refusal;

const COPY: &str =
    "kernel void copy(global const float *in, global float *out) { out[get_global_id(0)] = in[get_global_id(0)]; }";
const COPY_GROUP: u64 = 256;

fn untimed(Report { verdict, .. }: &Report) -> Untimed {
    (
        verdict.status,
        verdict.problems.first().cloned().unwrap_or_else(|| Problem::new(Code::GpuFailed, "The kernel did not run.")),
    )
}

fn unscheduled(refusal: Refusal) -> Untimed {
    (refusal.status, refusal.problem)
}

/// With a profile, a buffer counts for no more bytes than the kernel asks of it, since a guessed one may be far too long.
fn entered(
    role: Role,
    prepared: &PreparedLaunch,
    setting: &Setting,
    profile: Option<&Profile>,
) -> Result<(TimedKernel, Entry), Untimed> {
    let Translation { program, reader, .. } = wgsl::translate(prepared.program, setting)
        .map_err(|obstacle| unscheduled(Refusal::obstructed(&obstacle, prepared.headers)))?;
    let uses = || {
        prepared
            .uses
            .parameters
            .iter()
            .zip(setting.arguments)
            .enumerate()
            .filter_map(|(place, (own, argument))| Some((place, own, argument.buffer()?)))
    };
    let mut restored = Vec::from_iter(
        uses().filter(|(_, own, _)| own.is_read && own.is_written).filter_map(|(place, ..)| reader.binding_of(place)),
    );
    restored.dedup();
    let moved = |place: usize, length: usize, writes: bool| {
        let parameter = &prepared.program.variables[prepared.program.functions[prepared.kernel].parameters[place]];
        let is_counted = parameter.of.ty.target().is_some_and(|target| target.space.of_buffer() == Space::Global)
            && parameter.of.ty.image().is_none();
        profile
            .filter(|_| is_counted)
            .map_or(u64::MAX, |profile| profile.bytes_asked_of(&parameter.name, writes))
            .min(length as u64)
    };
    let both_ways = uses().flat_map(|(place, own, buffer)| {
        [(own.is_read, false), (own.is_written, true)]
            .map(|(does, writes)| if does { moved(place, buffer.len(), writes) } else { 0 })
    });
    let bytes = both_ways.sum();
    let kernel = prepared.program.functions[prepared.kernel].name.to_string();
    let entry = Entry { role, kernel, bytes, is_guarded: setting.is_guarded, is_restored: !restored.is_empty() };
    Ok((TimedKernel { bindings: program.bindings, restored, variants: vec![program.pieces] }, entry))
}

fn timing_of(range: &Range, entries: Vec<Entry>) -> Timing {
    let size = range.wanted[..range.dim()].iter().map(|&side| side.into()).collect();
    Timing { size, entries, refused: Vec::new(), null_local: None, times: None, source: None }
}

impl Engine {
    /// Each kernel runs once with its checks. If they meet no fault, it is timed without them.
    pub async fn prepare_timing(
        &mut self,
        own: &Request,
        baseline: Option<&Request>,
        environment: &impl Environment,
    ) -> Result<TimedKernels, Untimed> {
        let mut all = Vec::new();
        let mut timing = None;
        let mut launches = Vec::new();
        for (role, request) in [(Role::Own, own)].into_iter().chain(baseline.map(|request| (Role::Baseline, request))) {
            launches.extend(
                self.last_round(request, environment)
                    .await
                    .map_err(unscheduled)?
                    .into_iter()
                    .map(|launch| (role, launch)),
            );
        }
        for &(role, ref request) in &launches {
            let report = self.run(request, environment).await;
            let build = self.build(&request.source);
            let prepared = prepare_without_buffers(request, &build)
                .1
                .filter(|_| report.has_run())
                .ok_or_else(|| untimed(&report))?;
            let setting = Setting {
                is_guarded: !report.run.findings.is_empty(),
                ..prepared.setting(&report.arguments, request.adapter, self.budgets)
            };
            let progress = |done| environment.progress(done);
            let profile = prepared
                .simulator(&report.arguments, self.budgets.simulator, &progress)
                .profile(CostModel::default(), false);
            all.push(entered(role, &prepared, &setting, profile.ok().as_ref())?);
            timing.get_or_insert_with(|| timing_of(&prepared.job.range, Vec::new()));
        }
        let floats = (all.iter().filter(|own| own.1.role == Role::Own).map(|own| own.1.bytes).sum::<u64>() / 8)
            .max(1)
            .next_multiple_of(COPY_GROUP)
            .min(MAX_ITEMS.into());
        for (role, global, local) in [(Role::Copy, floats, COPY_GROUP), (Role::Empty, 1, 1)] {
            let request = Request::for_source(
                &Experiment::from_link(&format!("global={global}&local={local}&device=h100")),
                COPY,
                own.adapter,
            );
            let build = self.build(&request.source);
            let (report, prepared) = prepare(&request, &build);
            let prepared = prepared.ok_or_else(|| untimed(&report))?;
            all.push(entered(
                role,
                &prepared,
                &Setting { is_guarded: false, ..prepared.setting(&report.arguments, own.adapter, self.budgets) },
                None,
            )?);
        }
        let (kernels, entries) = all.into_iter().unzip();
        Ok(TimedKernels { kernels, timing: Timing { entries, ..timing.expect("the visitor's kernel comes first") } })
    }

    /// Every size gets the same buffers and values. It keeps its checks, since only the first is known to be safe.
    pub async fn prepare_sweep(
        &mut self,
        request: &Request,
        environment: &impl Environment,
    ) -> Result<TimedKernels, Untimed> {
        let request = &self
            .last_round(request, environment)
            .await
            .map_err(unscheduled)?
            .swap_remove(request.sequence.as_ref().map_or(0, |own| own.shown));
        let report = self.run(request, environment).await;
        let build = self.build(&request.source);
        let prepared = prepare_without_buffers(request, &build).1.filter(|_| report.has_run());
        let (prepared, settings) = prepared.zip(request.launch.settings.as_ref()).ok_or_else(|| untimed(&report))?;
        if let Some(finding) = report.run.findings.first() {
            let message = "The kernel has a fault on this line. Mend that first, so that outputs can be compared.";
            return Err((Status::Unsupported, Problem::at_line(finding.line, Code::GpuFailed, message)));
        }
        if prepared.program.is_wgsl() {
            let message =
                "A shader fixes its own workgroup size. Pin it as a baseline, change @workgroup_size, and time both.";
            return Err((Status::Unsupported, Problem::new(Code::BeyondWgsl, message)));
        }
        let range = &prepared.job.range;
        let own = range.group.map(u64::from);
        let mut timing = timing_of(range, Vec::new());
        let base = prepared.setting(&report.arguments, request.adapter, self.budgets);
        let (mut kernel, entry) = entered(Role::LocalSize(own), &prepared, &base, None)?;
        timing.null_local = judged(settings, None, request).plan.map(|plan| plan.local());
        let limits = settings.limits(request.adapter.map(|adapter| adapter.group));
        timing.entries.push(entry.clone());
        for local in local_sizes(&timing.size, &limits, &Vec::from_iter([own].into_iter().chain(timing.null_local)))
            .into_iter()
            .skip(1)
        {
            match variant(&prepared, &base, judged(settings, Some(local), request)) {
                Ok(Translation { mut program, .. }) => {
                    // Only the room for reporting faults can differ.
                    if program.bindings[0].bytes.len() > kernel.bindings[0].bytes.len() {
                        kernel.bindings[0] = program.bindings.swap_remove(0);
                    }
                    kernel.variants.push(program.pieces);
                    timing.entries.push(Entry { role: Role::LocalSize(local), ..entry.clone() });
                }
                Err(why) => timing.refused.push((local, why)),
            }
        }
        Ok(TimedKernels { kernels: vec![kernel], timing })
    }
}

fn judged(settings: &Settings, local: Option<Sizes>, request: &Request) -> Verdict {
    let mut settings = settings.clone();
    settings.launch.local = local;
    Verdict::of(&Ok(settings), request.adapter.as_ref())
}

/// A `__local` argument that the page guessed grows and shrinks with the group.
fn variant(prepared: &PreparedLaunch, base: &Setting, verdict: Verdict) -> Result<Translation, String> {
    let range = &verdict.job.as_ref().ok_or_else(|| verdict.reasons())?.range;
    if prepared.program.functions[prepared.kernel].required_group.is_some() {
        return Err("The kernel's reqd_work_group_size allows only its own.".into());
    }
    let [items, base_items] = [range, base.range].map(|range| u64::from(volume(range.group)));
    let resized = |(argument, guessed): (&Argument, &Guessed)| match (argument, guessed) {
        (&Argument::Local(bytes), Guessed::All) => Argument::Local(
            (u64::from(bytes) * items).div_ceil(base_items).next_multiple_of(16).try_into().unwrap_or(u32::MAX),
        ),
        _ => argument.clone(),
    };
    let arguments = &Vec::from_iter(base.arguments.iter().zip(&prepared.guessed).map(resized));
    wgsl::translate(prepared.program, &Setting { range, arguments, ..*base })
        .map_err(|obstacle| obstacle.message(prepared.headers))
}
