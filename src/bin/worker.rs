//! The worker: compiles and simulates away from the page. `public/worker-loader.js` starts it.

fn main() {}

#[cfg(target_arch = "wasm32")]
mod web {
    use js_sys::{Array, Function, Uint8Array};
    use ndrange_lab::compiler::Severity;
    use ndrange_lab::compiler::types::Space;
    use ndrange_lab::experiment::{Experiment, Status};
    use ndrange_lab::gpu::AdapterLimits;
    use ndrange_lab::launch::GroupLimits;
    use ndrange_lab::simulator::{MAX_GROUP_STEPS, Watch};
    use ndrange_lab::trace::{Argument, Fault};
    use ndrange_lab::workbench::{Answer, answer};
    use serde_json::{Value, json};
    use wasm_bindgen::prelude::*;

    /// `limits` holds the adapter's group size and its three axes, or nothing.
    ///
    /// Gives the answer as JSON, then each parameter's buffer before and after.
    #[wasm_bindgen]
    pub fn run(link: &str, limits: &[u32], progress: &Function) -> Array {
        let adapter = <[u32; 4]>::try_from(limits).ok().map(|limits| {
            let [items, sizes @ ..] = limits.map(u64::from);
            AdapterLimits { group: GroupLimits { items, sizes }, ..AdapterLimits::webgpu_default() }
        });
        let mut report = |done: u32| drop(progress.call1(&JsValue::NULL, &done.into()));
        let answer = answer(
            &Experiment::from_link(link),
            adapter.as_ref(),
            Watch { group_steps: MAX_GROUP_STEPS, progress: &mut report },
        );
        let reply = Array::of1(&describe(&answer).to_string().into());
        for (before, after) in answer.arguments.iter().zip(&answer.run.buffers) {
            let before = if let Argument::Buffer(bytes) = before { Some(bytes) } else { None };
            for bytes in [before, after.as_ref()] {
                reply.push(&bytes.map_or(JsValue::NULL, |bytes| Uint8Array::from(bytes.as_slice()).into()));
            }
        }
        reply
    }

    fn describe(answer: &Answer) -> Value {
        let (status, problems) = answer.refusal.clone().unwrap_or((Status::Ran, Vec::new()));
        let errors = problems
            .iter()
            .map(|problem| json!({ "code": problem.code, "message": problem.message, "line": problem.line }));
        let diagnostics = answer.diagnostics.iter().map(|found| {
            let severity = if found.severity == Severity::Note { "info" } else { "error" };
            json!({ "severity": severity, "line": found.span.line, "column": found.span.column, "message": found.message })
        });
        let parameters = answer.parameters.iter().map(|parameter| {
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
        let dim = answer.range.as_ref().map_or(1, |range| range.dim());
        let findings = answer.run.findings.iter().map(|finding| {
            let mut entry = json!({
                "kind": finding.fault.kind(),
                "line": finding.line,
                "message": finding.message(dim),
                "count": finding.count,
                "items": finding.items,
            });
            if let Fault::OutOfBounds { buffer, index, .. } = &finding.fault {
                (entry["buffer"], entry["index"]) = (json!(buffer), json!(index));
            }
            entry
        });
        json!({
            "status": status.key(),
            "errors": Value::from_iter(errors),
            "diagnostics": Value::from_iter(diagnostics),
            "source": answer.source,
            "wrapper": answer.wrapper,
            "kernels": answer.kernels,
            "kernel": answer.kernel,
            "requiredLocal": answer.required_local,
            "parameters": Value::from_iter(parameters),
            "specs": answer.specs,
            "width": answer.range.as_ref().filter(|range| range.dim() > 1).map(|range| range.wanted[0]),
            "printed": answer.run.printed,
            "findings": Value::from_iter(findings),
        })
    }
}
