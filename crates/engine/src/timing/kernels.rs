//! Gets the visitor's kernel ready to be timed beside its baseline, a plain copy and an empty launch.

use ndrange_compiler::wgsl::Setting;
use ndrange_cost::Role;
use ndrange_experiment::Experiment;
use ndrange_findings::CostModel;
use ndrange_gpu_work::AdapterLimits;
use ndrange_launch::MAX_ITEMS;
use ndrange_protocol::{Request, TimedKernels, Untimed};

use super::entry::{because_of, did_not_run, prepare_again, timed_kernel, timing_for};
use crate::engine::Engine;
use crate::environment::Environment;
use crate::preparation::prepare;

const COPY: &str =
    "kernel void copy(global const float *in, global float *out) { out[get_global_id(0)] = in[get_global_id(0)]; }";
const COPY_GROUP: u64 = 256;
/// It reads one float and writes one.
const BYTES_PER_COPY_ITEM: u64 = 8;

impl Engine {
    /// Each kernel runs once with its checks. If they meet no fault, it is timed without them.
    pub async fn prepare_timing(
        &mut self,
        request: &Request,
        baseline: Option<&Request>,
        environment: &impl Environment,
    ) -> Result<TimedKernels, Untimed> {
        let mut launches = Vec::new();
        for (role, whole_request) in [(Role::Kernel, Some(request)), (Role::Baseline, baseline)] {
            let Some(whole_request) = whole_request else { continue };
            for launch in self.last_round(whole_request, environment).await.map_err(because_of)? {
                launches.push((role, launch));
            }
        }

        let mut timed = None;
        for (role, launch) in &launches {
            let report = self.run(launch, environment).await;
            let build = self.build(&launch.source);
            let prepared = prepare_again(launch, &build, &report)?;
            let mut setting = prepared.setting(&report.arguments, launch.adapter, self.budgets);
            setting.is_guarded = !report.run.findings.is_empty();
            let progress = |done| environment.progress(done);
            let simulator = prepared.simulator(&report.arguments, self.budgets.simulator, &progress);
            let profile = simulator.profile(CostModel::default(), false).ok();
            let (kernel, entry) = timed_kernel(*role, &prepared, &setting, profile.as_ref())?;
            // The timing has the size of the first launch.
            let timed = timed
                .get_or_insert_with(|| TimedKernels { kernels: Vec::new(), timing: timing_for(&prepared.job.range) });
            timed.kernels.push(kernel);
            timed.timing.entries.push(entry);
        }
        let mut timed = timed.expect("the visitor's request has a launch");

        // The copy moves as many bytes as the visitor's kernels do.
        let visitors_entries = timed.timing.entries.iter().filter(|entry| entry.role == Role::Kernel);
        let moved_bytes: u64 = visitors_entries.map(|entry| entry.bytes).sum();
        let items = (moved_bytes / BYTES_PER_COPY_ITEM).max(1).next_multiple_of(COPY_GROUP).min(MAX_ITEMS.into());
        self.add_copy(&mut timed, Role::Copy, &copy_request(items, COPY_GROUP, request.adapter))?;
        self.add_copy(&mut timed, Role::Empty, &copy_request(1, 1, request.adapter))?;
        Ok(timed)
    }

    /// A copy has no bugs, so it needs neither a first run nor checks.
    fn add_copy(&mut self, timed: &mut TimedKernels, role: Role, request: &Request) -> Result<(), Untimed> {
        let build = self.build(&request.source);
        let (report, prepared) = prepare(request, &build);
        let Some(prepared) = prepared else { return Err(did_not_run(&report)) };
        let setting =
            Setting { is_guarded: false, ..prepared.setting(&report.arguments, request.adapter, self.budgets) };
        let (kernel, entry) = timed_kernel(role, &prepared, &setting, None)?;
        timed.kernels.push(kernel);
        timed.timing.entries.push(entry);
        Ok(())
    }
}

fn copy_request(global: u64, local: u64, adapter: Option<AdapterLimits>) -> Request {
    Request::for_source(&Experiment::from_link(&format!("global={global}&local={local}&device=h100")), COPY, adapter)
}
