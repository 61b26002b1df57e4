//! Chooses the program to export for a request, by the language of its kernel.

use ndrange_compiler::as_plain;
use ndrange_experiment::{EngineChoice, Job, Language, Spec, Verdict};
use ndrange_export::programs::{
    ExportError, IdRecorder, MAX_PAGE_BUFFER_BYTES, OpenClSettings, cuda_program, opencl_program, wgsl_page,
};
use ndrange_launch::Range;
use ndrange_protocol::{Given, Request};

use super::description::{buffers_in_full, buffers_with_rules, describe};
use super::whole_source::whole_source;
use crate::engine::Engine;
use crate::sequence::Schedule;

impl Engine {
    /// With no source, the program records the IDs. Fails with the reason why the request does not run.
    pub fn host_program(&mut self, request: &Request) -> Result<String, String> {
        let mut request = request.clone();
        admit_large(&mut request.launch.verdict);
        let mut numbers_per_line = None;
        if request.source.text.trim().is_empty() {
            let verdict = &request.launch.verdict;
            let Some(job) = &verdict.job else { return Err(verdict.reasons()) };
            // Each line has the ID of one work-item.
            numbers_per_line = Some(job.range.dim() as u32);
            let recorder = IdRecorder::new(&job.range);
            put_in_recorder(&mut request, recorder);
        }
        let schedule =
            Schedule::new(&request, &mut |source| self.build(source)).map_err(|refusal| refusal.problem.message)?;
        match request.source.language {
            Language::OpenCl => write_opencl(&schedule, numbers_per_line),
            Language::Cuda => write_cuda(&schedule),
            Language::Wgsl => write_page(&schedule),
        }
    }
}

/// A launch that is too large for the page is still one for real OpenCL.
fn admit_large(verdict: &mut Verdict) {
    if verdict.job.is_none()
        && let Some(plan) = &verdict.plan
        && let Ok(range) = Range::of_at_most(u32::MAX, plan)
    {
        verdict.job = Some(Job { range, arrival: false, engine: EngineChoice::Auto, not_on_gpu: None });
    }
}

fn put_in_recorder(request: &mut Request, recorder: IdRecorder) {
    request.source.language = Language::OpenCl;
    request.source.text = recorder.source;
    request.sequence = None;
    request.launch.kernel = None;
    let ids = Given::Spec(Spec::zeros(recorder.buffer_length));
    request.launch.arguments = Ok(Some(vec![ids; IdRecorder::BUFFER_COUNT]));
}

fn write_opencl(schedule: &Schedule, numbers_per_line: Option<u32>) -> Result<String, String> {
    let stage = &schedule.stages[0];
    let program = describe(schedule, whole_source(&stage.build), buffers_with_rules(schedule)?);
    let settings = OpenClSettings { options: &as_plain(&stage.build.source.options), numbers_per_line };
    Ok(opencl_program(&program, &settings))
}

fn write_cuda(schedule: &Schedule) -> Result<String, String> {
    let build = &schedule.stages[0].build;
    let program = describe(schedule, whole_source(build), buffers_with_rules(schedule)?);
    cuda_program(&program, &as_plain(&build.source.options)).map_err(|error| error.to_string())
}

fn write_page(schedule: &Schedule) -> Result<String, String> {
    let interface = schedule.stages[0].program().interface.as_ref().expect("WGSL has an interface");
    let byte_count = schedule.buffers.list.iter().map(|buffer| buffer.byte_count()).fold(0, u64::saturating_add);
    if byte_count > MAX_PAGE_BUFFER_BYTES {
        return Err(ExportError::TooLargeForAPage.to_string());
    }
    let program = describe(schedule, interface.source.clone(), buffers_in_full(schedule)?);
    Ok(wgsl_page(&program, &interface.overrides))
}
