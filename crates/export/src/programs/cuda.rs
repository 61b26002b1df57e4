//! A CUDA experiment as a complete `.cu` program. It prints what `printf` wrote, then every buffer.

use ndrange_text::joined;
use ndrange_values::Argument;

use super::c_data::{DeclaredBuffer, Printed, declared_buffers, declared_value, host_type, printed};
use super::c_rounds::rounds;
use super::description::{HostProgram, LaunchForm};
use super::error::ExportError;
use super::template::filled_in;

const TEMPLATE: &str = include_str!("host.cu.in");

/// `options` are those for nvcc.
pub fn cuda_program(program: &HostProgram, options: &str) -> Result<String, ExportError> {
    let swapped = program.swaps.concat();
    let mut setup = String::new();
    let mut printing = String::new();
    for (index, buffer) in declared_buffers(program).iter().enumerate() {
        if buffer.parameter.is_implicit && swapped.contains(&index) {
            return Err(ExportError::SwappedDeviceVariable);
        }
        setup += &create_buffer(index, buffer);
        printing += &print_buffer(index, buffer);
    }
    let mut form_code = Vec::new();
    for form in &program.forms {
        form_code.push(launch(program, form)?);
    }
    let launches = rounds(program, "void *", &form_code);
    // The options stand in a comment, which a line break would end.
    let options = options.split_whitespace().flat_map(|word| [" ", word]).collect();
    Ok(filled_in(TEMPLATE, &[options, program.source.clone(), setup, launches, printing]))
}

fn create_buffer(index: usize, buffer: &DeclaredBuffer) -> String {
    let DeclaredBuffer { quoted_name, parameter, declaration, byte_count, .. } = buffer;
    let allocation = if parameter.is_implicit {
        format!("cudaGetSymbolAddress(&buffer{index}, ::{})", parameter.name)
    } else {
        format!("cudaMalloc(&buffer{index}, {byte_count})")
    };
    format!(
        "    // {quoted_name}
    {declaration}
    void *buffer{index};
    require({allocation});
    require(cudaMemcpy(buffer{index}, data{index}, {byte_count}, cudaMemcpyHostToDevice));
"
    )
}

fn print_buffer(index: usize, buffer: &DeclaredBuffer) -> String {
    let DeclaredBuffer { quoted_name, parameter, printed_count, .. } = buffer;
    let Printed { cast, format } = printed(parameter.scalar);
    let stored = host_type(parameter.scalar);
    let per_line = parameter.scalars_per_element();
    format!(
        "    print_buffer<{stored}, {cast}>({quoted_name}, buffer{index}, {printed_count}, {per_line}, {format});\n"
    )
}

/// The lines that gather a launch's arguments and start it.
fn launch(program: &HostProgram, form: &LaunchForm) -> Result<String, ExportError> {
    let launch = &program.launches[form.launch];
    let [enqueue] = form.plan.enqueues() else { return Err(ExportError::SplitLaunch) };
    // The compiler takes such a struct apart, into parameters with names such as `row.cells`.
    if launch.parameters.iter().any(|host_parameter| host_parameter.parameter.name.contains('.')) {
        return Err(ExportError::StructWithPointers);
    }
    let mut code = String::new();
    let mut addresses = Vec::new();
    let mut shared_bytes = 0;
    for (index, (host_parameter, argument)) in launch.parameters.iter().zip(&form.arguments).enumerate() {
        let parameter = &host_parameter.parameter;
        match (argument, host_parameter.buffer) {
            (Argument::Local(bytes), _) => shared_bytes = *bytes,
            (Argument::Value(bytes), _) => {
                let value = declared_value(form.launch, index, host_parameter, bytes);
                code += &format!("// {}\n{}\n", parameter.name, value.declaration);
                addresses.push(value.address);
            }
            (_, Some(buffer)) if !parameter.is_implicit => addresses.push(format!("&buffer{buffer}")),
            _ => {}
        }
    }
    addresses.push("NULL".into());
    code += &format!("void *arguments[] = {{{}}};\n", addresses.join(", "));

    let kernel = format!("(void *)::{}{}", launch.kernel, launch.template_arguments);
    let grid = joined(enqueue.groups(), ", ");
    let block = joined(enqueue.local, ", ");
    // With its own shared variables, a kernel can need this for any amount.
    if shared_bytes > 0 {
        let attribute = "cudaFuncAttributeMaxDynamicSharedMemorySize";
        code += &format!("require(cudaFuncSetAttribute({kernel}, {attribute}, {shared_bytes}));\n");
    }
    code += &format!("require(cudaLaunchKernel({kernel}, dim3({grid}), dim3({block}), arguments, {shared_bytes}));");
    Ok(code)
}
