//! A CUDA experiment as a complete `.cu` program. It prints what `printf` wrote, then every buffer.

use std::fmt::Write;

use ndrange_compiler::as_plain;
use ndrange_text::joined;
use ndrange_values::Argument;

use crate::host_code::{
    Declared, c_type, declared_buffers, declared_value, filled_in, host_type, literal, rounds, whole_source,
};
use crate::sequence::{Schedule, Stage};

const TEMPLATE: &str = include_str!("host.cu.in");

pub fn cuda_program(schedule: &Schedule) -> Result<String, String> {
    let mut before = String::new();
    let mut after = String::new();
    for (number, Declared { name, parameter, data, bytes, last_count, .. }) in
        declared_buffers(schedule)?.into_iter().enumerate()
    {
        let memory = match parameter.is_implicit {
            true if schedule.swaps.concat().contains(&number) => {
                return Err("CUDA cannot swap a __device__ variable.".into());
            }
            true => format!("cudaGetSymbolAddress(&buffer{number}, ::{})", parameter.name),
            false => format!("cudaMalloc(&buffer{number}, {bytes})"),
        };
        let name = literal(&name);
        let (printed, format) = c_type(parameter.scalar);
        let _ = writeln!(
            before,
            "    // {name}\n    {data}\n    void *buffer{number};\n    require({memory});\n    \
             require(cudaMemcpy(buffer{number}, data{number}, {bytes}, cudaMemcpyHostToDevice));"
        );
        let stored = host_type(parameter.scalar);
        let per_line = parameter.scalars_per_element();
        let _ = writeln!(
            after,
            "    print_buffer<{stored}, {printed}>({name}, buffer{number}, {last_count}, {per_line}, {format});"
        );
    }
    let launches = rounds(schedule, "void *", |stage| launch(schedule, stage))?;
    // The options stand in a comment, which a line break would end.
    let options =
        as_plain(&schedule.stages[0].build.source.options).split_whitespace().flat_map(|word| [" ", word]).collect();
    Ok(filled_in(TEMPLATE, &[options, whole_source(schedule), before, launches, after]))
}

fn launch(schedule: &Schedule, stage: &Stage) -> Result<String, String> {
    let [enqueue] = stage.job.range.plan.enqueues() else {
        return Err("CUDA cannot split a launch. Pad it instead.".into());
    };
    if stage.parameters.iter().any(|parameter| parameter.name.contains('.')) {
        return Err("NDRange Lab cannot write a program for a kernel that takes a struct with pointers in it.".into());
    }
    let mut code = String::new();
    let mut passed = Vec::new();
    let mut shared_bytes = 0;
    for (place, (parameter, argument)) in stage.parameters.iter().zip(&stage.arguments).enumerate() {
        match argument {
            Argument::Local(bytes) => shared_bytes = *bytes,
            Argument::Value(bytes) => {
                let (declaration, address) = declared_value(schedule, stage, place, bytes);
                let _ = writeln!(code, "// {}\n{declaration}", parameter.name);
                passed.push(address);
            }
            _ if parameter.is_implicit => {}
            _ => passed.extend(schedule.named[stage.launch][place].map(|buffer| format!("&buffer{buffer}"))),
        }
    }
    let [grid, block] = [enqueue.groups(), enqueue.local].map(|sizes| joined(sizes, ", "));
    Ok(format!(
        "{code}void *arguments[] = {{{}}};\nrequire(cudaLaunchKernel((void *)::{}{}, dim3({grid}), dim3({block}), arguments, {shared_bytes}));",
        joined(passed.iter().map(String::as_str).chain(["NULL"]), ", "),
        stage.function().name,
        stage.function().template_arguments
    ))
}
