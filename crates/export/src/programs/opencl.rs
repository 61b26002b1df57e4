//! The experiment as a complete C program for real OpenCL. It prints what `printf` wrote, then every buffer.

use ndrange_experiment::ParameterKind;
use ndrange_launch::Plan;
use ndrange_text::joined;
use ndrange_values::{Argument, ImageShape, Sampler, Scalar};

use super::c_data::{DeclaredBuffer, Printed, declared_buffers, declared_value, host_type, literal, printed};
use super::c_rounds::rounds;
use super::description::{HostProgram, LaunchForm};
use super::template::filled_in;

const TEMPLATE: &str = include_str!("host.c.in");
/// Parts of the names that OpenCL C 1.2 lacks.
const NAMES_OF_LATER_VERSIONS: [&str; 4] = ["_linear_id", "get_enqueued_", "work_group_barrier", "read_write"];

pub struct OpenClSettings<'a> {
    /// The visitor's build options.
    pub options: &'a str,
    /// How many numbers each printed line has, if not those of one element.
    pub numbers_per_line: Option<u32>,
}

pub fn opencl_program(program: &HostProgram, settings: &OpenClSettings) -> String {
    let mut setup = String::new();
    for (index, launch) in program.launches.iter().enumerate() {
        setup += &format!("    cl_kernel kernel{index} = new_kernel(program, {});\n", literal(&launch.kernel));
    }
    let mut printing = String::new();
    for (index, buffer) in declared_buffers(program).iter().enumerate() {
        setup += &create_buffer(index, buffer);
        printing += &print_buffer(index, buffer, settings.numbers_per_line);
    }
    let form_code: Vec<String> = program.forms.iter().map(|form| launch(program, form)).collect();
    let launches = rounds(program, "cl_mem ", &form_code);
    let source = joined(program.source.split_inclusive('\n').map(literal), "\n    ");
    let options = literal(build_options(program, settings).trim());
    filled_in(TEMPLATE, &[source, options, setup, launches, printing])
}

/// The visitor's options, and those that make a driver read the source as this page does.
fn build_options(program: &HostProgram, settings: &OpenClSettings) -> String {
    let mut options = settings.options.to_owned();
    let has_short_groups = program.forms.iter().any(|form| form.plan.launch().allows_short_groups());
    let has_later_names = NAMES_OF_LATER_VERSIONS.iter().any(|name| program.source.contains(name));
    if !options.contains("-cl-std") && (has_short_groups || has_later_names) {
        options += " -cl-std=CL3.0";
    }
    options
}

fn create_buffer(index: usize, buffer: &DeclaredBuffer) -> String {
    let DeclaredBuffer { quoted_name, parameter, declaration, .. } = buffer;
    let creation = match buffer.image {
        Some(shape) => format!("new_image(context, {}, data{index})", image_arguments(shape)),
        None => format!("new_buffer(context, {}, data{index})", buffer.byte_count.max(1)),
    };
    format!(
        "\n    // {} {quoted_name}\n    {declaration}\n    cl_mem buffer{index} = {creation};\n",
        parameter.declared
    )
}

/// An image's channel order, channel type, width and height.
fn image_arguments(ImageShape { size: [width, height], format }: ImageShape) -> String {
    let bits = 8 * format.scalar.size();
    let channel_type = match (format.scalar, format.is_normalized) {
        (Scalar::Float, _) => "FLOAT".into(),
        (Scalar::Half, _) => "HALF_FLOAT".into(),
        (scalar, true) if scalar.is_signed() => format!("SNORM_INT{bits}"),
        (_, true) => format!("UNORM_INT{bits}"),
        (scalar, false) if scalar.is_signed() => format!("SIGNED_INT{bits}"),
        (_, false) => format!("UNSIGNED_INT{bits}"),
    };
    let channel_order = &"RGBA"[..format.channels.into()];
    format!("CL_{channel_order}, CL_{channel_type}, {width}, {height}")
}

fn print_buffer(index: usize, buffer: &DeclaredBuffer, numbers_per_line: Option<u32>) -> String {
    let DeclaredBuffer { quoted_name, parameter, printed_count, .. } = buffer;
    let Printed { cast, format } = printed(parameter.scalar);
    let stored = host_type(parameter.scalar);
    let per_line = numbers_per_line.unwrap_or(parameter.scalars_per_element());
    format!("    PRINT({quoted_name}, buffer{index}, {stored}, {printed_count}, {per_line}, {format}, {cast});\n")
}

/// The lines that set a launch's arguments and enqueue it.
fn launch(program: &HostProgram, form: &LaunchForm) -> String {
    let kernel = format!("kernel{}", form.launch);
    let parameters = &program.launches[form.launch].parameters;
    let mut code = String::new();
    for (index, (host_parameter, argument)) in parameters.iter().zip(&form.arguments).enumerate() {
        let parameter = &host_parameter.parameter;
        let size_and_address = match (host_parameter.buffer, argument) {
            (Some(buffer), _) => format!("sizeof(cl_mem), &buffer{buffer}"),
            (None, Argument::Value(bytes)) if parameter.kind == ParameterKind::Sampler => {
                code += &create_sampler(index, bytes);
                format!("sizeof(cl_sampler), &sampler{index}")
            }
            (None, Argument::Value(bytes)) => {
                let value = declared_value(form.launch, index, host_parameter, bytes);
                code += &format!("{}\n", value.declaration);
                format!("{}, {}", bytes.len(), value.address)
            }
            (None, Argument::Local(bytes)) => format!("{bytes}, NULL"),
            (None, Argument::Buffer(_) | Argument::Image(..)) => "sizeof(cl_mem), NULL".into(),
        };
        code += &format!("CHECK(clSetKernelArg({kernel}, {index}, {size_and_address})); // {}\n", parameter.name);
    }
    code + &enqueues(&kernel, &form.plan)
}

fn create_sampler(index: usize, bytes: &[u8]) -> String {
    let flags = Scalar::UInt.values_in(bytes).next().unwrap_or(0) as u32;
    let [is_normalized, addressing, filter] = Sampler(flags).places();
    let [_, addressing_modes, filter_modes] = Sampler::CHOICES;
    // The host's constants are named as the kernel's are, but for their prefix.
    let addressing = addressing_modes[addressing].0.replace("CLK_", "CL_");
    let filter = filter_modes[filter].0.replace("CLK_", "CL_");
    format!("cl_sampler sampler{index} = clCreateSampler(context, {is_normalized}, {addressing}, {filter}, NULL);\n")
}

fn enqueues(kernel: &str, plan: &Plan) -> String {
    let mut code = String::new();
    if plan.driver_chose() {
        let model = plan.launch().driver.name();
        code += &format!(
            "// The local size was NULL. This one is NDRange Lab's {model} model; a driver may pick another.\n"
        );
    }
    if plan.item_count() == 0 {
        return code;
    }
    let dim = plan.dim();
    for enqueue in plan.enqueues() {
        let [offset, global, local] = [enqueue.offset, enqueue.global, enqueue.local]
            .map(|sizes| format!("(size_t[]){{{}}}", joined(&sizes[..dim], ", ")));
        code += &format!("CHECK(clEnqueueNDRangeKernel(queue, {kernel}, {dim},\n");
        code += &format!("    {offset}, {global}, {local}, 0, NULL, NULL));\n");
    }
    code
}
