//! A CUDA experiment as a complete `.cu` program. It prints what `printf` wrote, then every buffer.

use std::fmt::Write;

use ndrange_compiler::as_plain;
use ndrange_lab_core::protocol::Request;
use ndrange_text::joined;
use ndrange_trace::Argument;

use crate::build::Build;
use crate::host_program::{c_type, filled_in, host_data, host_type, literal, scalar_count, short_arguments};
use crate::preparation::prepare_without_buffers;

const TEMPLATE: &str = include_str!("host.cu.in");

pub fn cuda_program(request: &Request, build: &Build) -> Result<String, String> {
    let (report, ready) = prepare_without_buffers(request, build);
    let ready = ready.ok_or_else(|| report.verdict.reasons())?;
    let (function, plan) = (&ready.program.functions[ready.kernel], &ready.job.range.plan);
    let [enqueue] = plan.enqueues() else { return Err("CUDA cannot split a launch. Pad it instead.".into()) };
    if report.parameters.iter().any(|parameter| parameter.name.contains('.')) {
        return Err("The page cannot write a program for a kernel that takes a struct with pointers in it.".into());
    }
    let (mut before, mut after, mut passed, mut shared_bytes) = (String::new(), String::new(), Vec::new(), 0);
    for (place, ((parameter, spec), argument)) in
        report.parameters.iter().zip(&report.specs).zip(short_arguments(&report)?).enumerate()
    {
        let name = &parameter.name;
        match argument {
            Argument::Local(bytes) => shared_bytes = bytes,
            Argument::Value(bytes) => {
                let _ = writeln!(before, "    // {name}\n    {}", host_data(place, parameter, spec, &bytes).0);
                passed.push(format!("data{place}"));
            }
            Argument::Buffer(bytes) => {
                let (data, total) = host_data(place, parameter, spec, &bytes.to_vec());
                let memory = match parameter.is_implicit {
                    true => format!("cudaGetSymbolAddress(&buffer{place}, ::{name})"),
                    false => format!("cudaMalloc(&buffer{place}, {total})"),
                };
                let _ = writeln!(
                    before,
                    "    // {name}\n    {data}\n    void *buffer{place};\n    require({memory});\n    \
                     require(cudaMemcpy(buffer{place}, data{place}, {total}, cudaMemcpyHostToDevice));"
                );
                passed.extend((!parameter.is_implicit).then(|| format!("&buffer{place}")));
                let ((printed, format), count) = (c_type(parameter.scalar), scalar_count(parameter, spec, bytes.len()));
                let (stored, per_line) = (host_type(parameter.scalar), parameter.scalars_per_element());
                let _ = writeln!(
                    after,
                    "    print_buffer<{stored}, {printed}>({}, buffer{place}, {count}, {per_line}, {format});",
                    literal(name)
                );
            }
        }
    }
    let [grid, block] = [enqueue.groups(), enqueue.local].map(|sizes| joined(sizes, ", "));
    let launch = format!(
        "    void *arguments[] = {{{}}};\n    require(cudaLaunchKernel((void *)::{}{}, dim3({grid}), dim3({block}), arguments, {shared_bytes}));",
        joined(passed.iter().map(String::as_str).chain(["NULL"]), ", "),
        function.name,
        function.template_arguments
    );
    // The options stand in a comment, which a line break would end.
    let options = as_plain(&request.source.options).split_whitespace().flat_map(|word| [" ", word]).collect();
    let source = as_plain(build.wrapper.as_ref().unwrap_or(&request.source.text));
    Ok(filled_in(TEMPLATE, &[options, source, before, launch, after]))
}
