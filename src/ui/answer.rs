//! A report as the views in `lazy/workbench/` and scripts read it: with its sentences written, and its codes named.

use ndrange_lab_core::experiment::Problem;
use ndrange_lab_core::protocol::{Parameter, Report, Shader, Unchecked};
use ndrange_lab_core::runs::Finished;
use ndrange_launch::Ids;
use ndrange_trace::{Bytes, Diagnostic, Finding, Severity};
use serde::Serialize;
use wasm_bindgen::JsValue;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Answer<'a> {
    status: &'static str,
    errors: Vec<NamedProblem<'a>>,
    diagnostics: Vec<Remark<'a>>,
    source: Option<&'a str>,
    wrapper: &'a Option<String>,
    kernels: &'a [String],
    kernel: &'a Option<String>,
    parameters: &'a [Parameter],
    args: String,
    dim: usize,
    width: Option<u32>,
    buffers: Vec<Buffer<'a>>,
    wgsl: &'a Option<Shader>,
    not_on_gpu: Option<NamedProblem<'a>>,
    unchecked: Option<&'static str>,
    disagreement: &'a Option<String>,
    printed: &'a str,
    findings: Vec<ExplainedFinding<'a>>,
}

#[derive(Serialize)]
struct NamedProblem<'a> {
    code: &'static str,
    message: &'a str,
    line: Option<u32>,
}

#[derive(Serialize)]
struct Remark<'a> {
    severity: &'static str,
    line: u32,
    column: u32,
    message: &'a str,
}

#[derive(Serialize)]
struct Buffer<'a> {
    parameter: &'a Parameter,
    lanes: u32,
    before: &'a Bytes,
    after: &'a Bytes,
}

#[derive(Serialize)]
struct ExplainedFinding<'a> {
    kind: &'static str,
    line: u32,
    message: String,
    count: u64,
    items: &'a [Ids],
    #[serde(skip_serializing_if = "Option::is_none")]
    buffer: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    index: Option<i64>,
}

/// Plain objects and arrays, with null for `None`.
pub fn to_js(value: &impl Serialize) -> JsValue {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).unwrap_or_default()
}

/// `None` for a run that had no kernel.
pub fn answer(Finished { task, report, .. }: &Finished) -> Option<JsValue> {
    let report = report.as_ref()?;
    let dim = report.range.as_ref().map_or(1, |range| range.dim());
    Some(to_js(&Answer {
        status: report.verdict.status.key(),
        errors: report.verdict.problems.iter().map(named).collect(),
        diagnostics: report.diagnostics.iter().map(remark).collect(),
        source: task.request.iter().flatten().next().map(|request| &*request.source.text),
        wrapper: &report.wrapper,
        kernels: &report.kernels,
        kernel: &report.kernel,
        parameters: &report.parameters,
        args: report.arguments_text(),
        dim,
        width: report.range.as_ref().map(|range| range.wanted[0].saturating_add(range.offset[0])),
        buffers: buffers(report),
        wgsl: &report.wgsl,
        not_on_gpu: report.not_on_gpu.as_ref().map(named),
        unchecked: report.unchecked.map(Unchecked::reason),
        disagreement: &report.disagreement,
        printed: &report.run.printed,
        findings: report.run.findings.iter().map(|finding| explained(finding, dim)).collect(),
    }))
}

fn named(problem: &Problem) -> NamedProblem<'_> {
    NamedProblem { code: problem.code.name(), message: &problem.message, line: problem.line }
}

fn remark(Diagnostic { severity, span, message, .. }: &Diagnostic) -> Remark<'_> {
    let severity = if *severity == Severity::Note { "info" } else { "error" };
    Remark { severity, line: span.line, column: span.column, message }
}

fn buffers(report: &Report) -> Vec<Buffer<'_>> {
    let all = report.parameters.iter().zip(&report.arguments).zip(&report.run.buffers);
    all.filter_map(|((parameter, before), after)| {
        Some(Buffer {
            parameter,
            lanes: parameter.scalars_per_element(),
            before: before.buffer()?,
            after: after.as_ref()?,
        })
    })
    .collect()
}

fn explained(finding: &Finding, dim: usize) -> ExplainedFinding<'_> {
    let (Finding { line, fault, count, items }, message) = (finding, finding.message(dim));
    let (buffer, index) = fault.element().unzip();
    ExplainedFinding { kind: fault.kind(), line: *line, message, count: *count, items, buffer, index }
}
