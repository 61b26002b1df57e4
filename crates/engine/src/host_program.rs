//! The experiment as a complete C program for real OpenCL. It prints what `printf` wrote, then every buffer.

use std::fmt::Write;

use ndrange_compiler::as_plain;
use ndrange_experiment::ParameterKind;
use ndrange_launch::Range;
use ndrange_text::joined;
use ndrange_values::{Argument, ImageShape, Sampler, Scalar};

use crate::host_code::{
    Declared, c_type, declared_buffers, declared_value, filled_in, host_type, literal, rounds, whole_source,
};
use crate::sequence::{Schedule, Stage};

const TEMPLATE: &str = include_str!("host.c.in");
/// Of a launch that is too large to print whole, so many are recorded.
pub const LAST_ITEMS: u32 = 1024;
const OF_LATER_VERSIONS: [&str; 4] = ["_linear_id", "get_enqueued_", "work_group_barrier", "read_write"];

/// `per_line` is how many numbers each printed line has, if not those of one element.
pub fn opencl_program(schedule: &Schedule, per_line: Option<u32>) -> Result<String, String> {
    let first = &schedule.stages[0];
    let source = whole_source(schedule);
    let mut options = as_plain(&first.build.source.options);
    options += if first.program().double_literals { "" } else { " -cl-single-precision-constant" };
    let has_short_groups = schedule.stages.iter().any(|stage| stage.job.range.plan.launch().allows_short_groups());
    if !options.contains("-cl-std") && (has_short_groups || OF_LATER_VERSIONS.iter().any(|name| source.contains(name)))
    {
        options += " -cl-std=CL3.0";
    }

    let mut before = String::new();
    let mut after = String::new();
    for launch in 0..schedule.launch_count() {
        let _ = writeln!(
            before,
            "    cl_kernel kernel{launch} = new_kernel(program, {});",
            literal(&schedule.stage_of(launch).function().name)
        );
    }
    for (number, Declared { name, parameter, image, data, bytes, last_count }) in
        declared_buffers(schedule)?.into_iter().enumerate()
    {
        let made = image.map_or_else(|| format!("new_buffer(context, {}", bytes.max(1)), new_image);
        let _ = writeln!(
            before,
            "\n    // {} {}\n    {data}\n    cl_mem buffer{number} = {made}, data{number});",
            parameter.declared,
            literal(&name)
        );
        let (printed, format) = c_type(parameter.scalar);
        let per_line = per_line.unwrap_or(parameter.scalars_per_element());
        let _ = writeln!(
            after,
            "    PRINT({}, buffer{number}, {}, {last_count}, {per_line}, {format}, {printed});",
            literal(&name),
            host_type(parameter.scalar)
        );
    }
    let launches = rounds(schedule, "cl_mem ", |stage| Ok(launch(schedule, stage)))?;
    let source = joined(source.split_inclusive('\n').map(literal), "\n    ");
    Ok(filled_in(TEMPLATE, &[source, literal(options.trim()), before, launches, after]))
}

/// The call, up to its data.
fn new_image(ImageShape { size: [width, height], format }: ImageShape) -> String {
    let bits = 8 * format.scalar.size();
    let ty = match (format.scalar, format.is_normalized, format.scalar.is_signed()) {
        (Scalar::Float, ..) => "FLOAT".into(),
        (Scalar::Half, ..) => "HALF_FLOAT".into(),
        (_, true, is_signed) => format!("{}NORM_INT{bits}", if is_signed { "S" } else { "U" }),
        (_, false, is_signed) => format!("{}SIGNED_INT{bits}", if is_signed { "" } else { "UN" }),
    };
    format!("new_image(context, CL_{}, CL_{ty}, {width}, {height}", &"RGBA"[..format.channels.into()])
}

fn launch(schedule: &Schedule, stage: &Stage) -> String {
    let kernel = format!("kernel{}", stage.launch);
    let plan = &stage.job.range.plan;
    let mut code = String::new();
    for (place, (parameter, argument)) in stage.parameters.iter().zip(&stage.arguments).enumerate() {
        let (declaration, passed) = match (schedule.named[stage.launch][place], argument) {
            (Some(buffer), _) => (None, format!("sizeof(cl_mem), &buffer{buffer}")),
            (_, Argument::Value(bytes)) if parameter.kind == ParameterKind::Sampler => {
                let places = Sampler(Scalar::UInt.values_in(bytes).sum::<u64>() as u32).places();
                let [addressing, filter] =
                    [1, 2].map(|list| Sampler::CHOICES[list][places[list]].0.replace("CLK_", "CL_"));
                let made = format!(
                    "cl_sampler sampler{place} = clCreateSampler(context, {}, {addressing}, {filter}, NULL);",
                    places[0]
                );
                (Some(made), format!("sizeof(cl_sampler), &sampler{place}"))
            }
            (_, Argument::Value(bytes)) => {
                let (declaration, address) = declared_value(schedule, stage, place, bytes);
                (Some(declaration), format!("{}, {address}", bytes.len()))
            }
            (_, Argument::Local(bytes)) => (None, format!("{bytes}, NULL")),
            (_, Argument::Buffer(_) | Argument::Image(..)) => (None, "sizeof(cl_mem), NULL".into()),
        };
        code.extend(declaration.map(|declaration| declaration + "\n"));
        let _ = writeln!(code, "CHECK(clSetKernelArg({kernel}, {place}, {passed})); // {}", parameter.name);
    }
    if plan.driver_chose() {
        let _ = writeln!(
            code,
            "// The local size was NULL. This one is NDRange Lab's {} model; a driver may pick another.",
            plan.launch().driver.name()
        );
    }
    for enqueue in plan.enqueues().iter().filter(|_| plan.item_count() > 0) {
        let [offset, global, local] = [enqueue.offset, enqueue.global, enqueue.local]
            .map(|sizes| format!("(size_t[]){{{}}}", joined(&sizes[..plan.dim()], ", ")));
        let _ = writeln!(
            code,
            "CHECK(clEnqueueNDRangeKernel(queue, {kernel}, {},\n    {offset}, {global}, {local}, 0, NULL, NULL));",
            plan.dim()
        );
    }
    code
}

/// Stands in for the page's recording shader. It leaves out the first `skipped` work-items.
pub fn recorder(range: &Range, skipped: u32) -> String {
    let [x, y, z] = range.offset;
    let [width, height, _] = range.extent;
    let skip = match skipped {
        0 => String::new(),
        _ => format!(
            "// Only the last {LAST_ITEMS} work-items are recorded.\n    if (item < {skipped}u) return;\n    item -= {skipped}u;\n    "
        ),
    };
    format!(
        "__kernel void record_ids(__global uint *global_id, __global uint *local_id, __global uint *group_id) {{\n    \
         size_t x = get_global_id(0) - {x}u, y = get_global_id(1) - {y}u, z = get_global_id(2) - {z}u;\n    \
         size_t item = x + {width} * (y + {height} * z);\n    \
         {skip}size_t first = item * get_work_dim();\n    \
         for (uint axis = 0; axis < get_work_dim(); axis++) {{\n        \
         global_id[first + axis] = get_global_id(axis);\n        \
         local_id[first + axis] = get_local_id(axis);\n        \
         group_id[first + axis] = get_group_id(axis);\n    }}\n}}\n"
    )
}
