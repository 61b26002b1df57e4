//! The experiment as a program that runs without this page, in the language of its kernel.

use ndrange_experiment::{EngineChoice, Job, Language, Spec, Verdict};
use ndrange_launch::{MAX_ITEMS, Range};
use ndrange_protocol::{Given, Request};

use crate::cuda_program::cuda_program;
use crate::engine::Engine;
use crate::host_program::{LAST_ITEMS, opencl_program, recorder};
use crate::sequence::Schedule;
use crate::wgsl_page::wgsl_page;

impl Engine {
    /// With no source, the program records the IDs. Fails with the reason why the request does not run.
    pub fn host_program(&mut self, request: &Request) -> Result<String, String> {
        let mut request = request.clone();
        let mut per_line = None;
        let launch = &mut request.launch;
        admit_large(&mut launch.verdict);
        if request.source.text.trim().is_empty() {
            let range = &launch.verdict.job.as_ref().ok_or_else(|| launch.verdict.reasons())?.range;
            let recorded = range.item_count().min(if range.item_count() > MAX_ITEMS { LAST_ITEMS } else { MAX_ITEMS });
            let ids = Spec::zeros(u64::from(recorded) * range.dim() as u64);
            request.source.language = Language::OpenCl;
            request.sequence = None;
            request.source.text = recorder(range, range.item_count() - recorded);
            per_line = Some(range.dim() as u32);
            launch.kernel = None;
            launch.arguments = Ok(Some(vec![Given::Spec(ids); 3]));
        }
        let schedule =
            &Schedule::new(&request, &mut |source| self.build(source)).map_err(|refusal| refusal.problem.message)?;
        match request.source.language {
            Language::OpenCl => opencl_program(schedule, per_line),
            Language::Cuda => cuda_program(schedule),
            Language::Wgsl => wgsl_page(schedule),
        }
    }
}

/// A launch that is too large for the page is still one for real OpenCL.
fn admit_large(verdict: &mut Verdict) {
    if let Some(Ok(range)) =
        verdict.plan.as_ref().filter(|_| verdict.job.is_none()).map(|plan| Range::of_at_most(u32::MAX, plan))
    {
        verdict.job = Some(Job { range, arrival: false, engine: EngineChoice::Auto, not_on_gpu: None });
    }
}
