//! What the worker tells `lazy/workbench/`. `lazy/types.d.ts` describes the same shapes.

use ndrange_compiler::Severity;
use ndrange_compiler::types::Space;
use ndrange_lab_core::experiment::{Problem, Status};
use serde_json::{Value, json};

use super::answer::Answer;
use crate::exercises::Exercise;

fn problem(problem: &Problem) -> Value {
    json!({ "code": problem.code, "message": problem.message, "line": problem.line })
}

impl Answer {
    /// All but the buffers.
    pub fn reply(&self) -> Value {
        let (status, problems) = self.refusal.clone().unwrap_or((Status::Ran, Vec::new()));
        let diagnostics = self.diagnostics.iter().map(|found| {
            let severity = if found.severity == Severity::Note { "info" } else { "error" };
            json!({ "severity": severity, "line": found.span.line, "column": found.span.column, "message": found.message })
        });
        let parameters = self.parameters.iter().map(|parameter| {
            let kind = parameter.space.map_or("value", |space| if space == Space::Local { "local" } else { "buffer" });
            json!({
                "name": parameter.name,
                "declared": parameter.declared,
                "kind": kind,
                "scalar": parameter.scalar.name(),
                "isStruct": parameter.is_struct,
                "scalarsPerElement": parameter.scalars_per_element(),
            })
        });
        let dim = self.range.as_ref().map_or(1, |range| range.dim());
        let findings = self.run.findings.iter().map(|finding| {
            let mut entry = json!({
                "kind": finding.fault.kind(),
                "line": finding.line,
                "message": finding.message(dim),
                "count": finding.count,
                "items": finding.items,
            });
            if let Some((buffer, index)) = finding.fault.element() {
                (entry["buffer"], entry["index"]) = (json!(buffer), json!(index));
            }
            entry
        });
        json!({
            "status": status.key(),
            "errors": Value::from_iter(problems.iter().map(problem)),
            "diagnostics": Value::from_iter(diagnostics),
            "source": self.source,
            "wrapper": self.wrapper,
            "kernels": self.kernels,
            "kernel": self.kernel,
            "requiredLocal": self.required_local,
            "parameters": Value::from_iter(parameters),
            "specs": self.specs,
            "dim": dim,
            "width": self.range.as_ref().map(|range| range.wanted[0].saturating_add(range.offset[0])),
            "itemCount": self.range.as_ref().map(|range| range.item_count()),
            "wgsl": self.wgsl.as_ref().map(|(text, lines)| json!({ "text": text, "lines": lines })),
            "notOnGpu": self.not_on_gpu.as_ref().map(problem),
            "unchecked": self.unchecked,
            "disagreement": self.disagreement,
            "printed": self.run.printed,
            "findings": Value::from_iter(findings),
        })
    }
}

impl Exercise {
    /// Without its answers.
    pub fn reply(&self) -> Value {
        json!({
            "name": self.field("name"),
            "title": self.field("title"),
            "task": self.field("task"),
            "hints": Value::from_iter(self.all("hint")),
            "starter": self.source("starter"),
            "link": self.launches().next().map(|launch| launch.link()),
        })
    }
}
