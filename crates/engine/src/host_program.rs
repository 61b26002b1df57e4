//! The experiment as a complete C program for real OpenCL. It prints what `printf` wrote, then every buffer.

use std::fmt::Write;

use ndrange_compiler::arithmetic::real;
use ndrange_compiler::as_plain;
use ndrange_lab_core::protocol::{Parameter, ParameterKind, Report, Request, Spec};
use ndrange_launch::Range;
use ndrange_text::joined;
use ndrange_trace::{Argument, Scalar};

use crate::arguments;
use crate::build::Build;
use crate::preparation::prepare_without_buffers;

const TEMPLATE: &str = include_str!("host.c.in");

/// Of a launch that is too large to print whole, so many are recorded.
pub const LAST_ITEMS: u32 = 1024;

/// Whether the program fills the buffer by a rule, so that its contents need not be made here.
pub fn is_filled(parameter: &Parameter, spec: &Spec) -> bool {
    parameter.kind == ParameterKind::Buffer
        && spec.data.is_none()
        && spec.bytes.is_none()
        && parameter.scalar != Scalar::Half
        && spec.length > Some(0)
}

/// `per_line` is how many numbers each printed line has, if not those of one element.
pub fn opencl_program(request: &Request, build: &Build, per_line: Option<u32>) -> Result<String, String> {
    let (report, ready) = prepare_without_buffers(request, build);
    let ready = ready.ok_or_else(|| report.verdict.reasons())?;
    let (source, plan) = (build.wrapper.as_ref().unwrap_or(&request.source.text), &ready.job.range.plan);

    let mut options = as_plain(&request.source.options);
    options += if ready.program.double_literals { "" } else { " -cl-single-precision-constant" };
    if !options.contains("-cl-std")
        && (plan.launch().allows_short_groups()
            || ["_linear_id", "get_enqueued_", "work_group_barrier"].iter().any(|name| source.contains(name)))
    {
        options += " -cl-std=CL3.0";
    }
    let arguments = short_arguments(&report)?;
    let (mut before, mut after) = (String::new(), String::new());
    for (place, ((parameter, spec), argument)) in
        report.parameters.iter().zip(&report.specs).zip(&arguments).enumerate()
    {
        before += &set_argument(place, parameter, spec, argument);
        if let Argument::Buffer(bytes) = argument {
            let ((ty, format), count) = (c_type(parameter.scalar), scalar_count(parameter, spec, bytes.len()));
            let (name, per_line) = (literal(&parameter.name), per_line.unwrap_or(parameter.scalars_per_element()));
            let _ = writeln!(
                after,
                "    PRINT({name}, buffer{place}, {}, {count}, {per_line}, {format}, {ty});",
                host_type(parameter.scalar)
            );
        }
    }
    let mut launches = String::new();
    if plan.driver_chose() {
        let _ = writeln!(
            launches,
            "    // The local size was NULL. This one is the page's {} model; a driver may pick another.",
            plan.launch().driver.name()
        );
    }
    for enqueue in plan.enqueues().iter().filter(|_| plan.item_count() > 0) {
        let [offset, global, local] = [enqueue.offset, enqueue.global, enqueue.local]
            .map(|sizes| format!("(size_t[]){{{}}}", joined(&sizes[..plan.dim()], ", ")));
        let _ = writeln!(
            launches,
            "    CHECK(clEnqueueNDRangeKernel(queue, kernel, {},\n        {offset}, {global}, {local}, 0, NULL, NULL));",
            plan.dim()
        );
    }
    let source = joined(as_plain(source).split_inclusive('\n').map(literal), "\n    ");
    let parts = [
        source,
        literal(options.trim()),
        literal(report.kernel.as_deref().unwrap_or_default()),
        before,
        launches,
        after,
    ];
    Ok(filled_in(TEMPLATE, &parts))
}

/// Puts a part in place of each `@`. It takes one pass, since a part may hold anything.
pub fn filled_in(template: &str, parts: &[String]) -> String {
    template
        .split('@')
        .zip(parts.iter().map(|part| part.trim_end()).chain([""]))
        .flat_map(|(fixed, part)| [fixed, part])
        .collect()
}

/// A buffer that the program fills by a rule has only its first element.
pub fn short_arguments(report: &Report) -> Result<Vec<Argument>, String> {
    let first_element = |(parameter, spec): (&Parameter, &Spec)| match is_filled(parameter, spec) {
        true => Spec { length: Some(parameter.scalars_per_element().into()), ..spec.clone() },
        false => spec.clone(),
    };
    let shortened = Vec::from_iter(report.parameters.iter().zip(&report.specs).map(first_element));
    arguments::build(&report.parameters, &shortened).map_err(|refusal| refusal.problem.message)
}

/// Stands in for the page's recording shader. It leaves out the first `skipped` work-items.
pub fn recorder(range: &Range, skipped: u32) -> String {
    let ([x, y, z], [width, height, _]) = (range.offset, range.extent);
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

/// A string in C. Question marks are escaped because of trigraphs.
pub fn literal(text: &str) -> String {
    let escaped = text.bytes().map(|byte| match byte {
        b'\n' => "\\n".into(),
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

pub fn host_type(scalar: Scalar) -> String {
    format!("cl_{}", if scalar == Scalar::Bool { "uchar" } else { scalar.name() })
}

/// What `printf` takes it as, and the format.
pub fn c_type(scalar: Scalar) -> (&'static str, &'static str) {
    match scalar {
        Scalar::Float => ("double", "\"%.9g\""),
        Scalar::Double => ("double", "\"%.17g\""),
        _ if scalar.is_signed() => ("long long", "\"%lld\""),
        _ => ("unsigned long long", "\"%llu\""),
    }
}

fn byte_list(bytes: &[u8]) -> String {
    joined(bytes.chunks(24).map(|line| joined(line, ", ")), ",\n        ")
}

pub fn scalar_count(parameter: &Parameter, spec: &Spec, bytes_made: usize) -> u64 {
    spec.length.filter(|_| is_filled(parameter, spec)).unwrap_or(bytes_made as u64 / u64::from(parameter.scalar.size()))
}

/// C that declares `data` and the place's number, with an argument's bytes, and how many those are.
pub fn host_data(place: usize, parameter: &Parameter, spec: &Spec, bytes: &[u8]) -> (String, u64) {
    let (scalar, ty) = (parameter.scalar, host_type(parameter.scalar));
    // Numbers read better than bytes, but only bytes carry a NaN or the least long whole.
    let values = |name: &str, bytes: &[u8]| {
        let number = |bits: u64| match real(scalar, bits) {
            real if scalar == Scalar::Half || !real.is_finite() || (!scalar.is_float() && real.abs() > 9e15) => None,
            real if scalar.is_float() => Some(format!("{real:?}")),
            real => Some(real.to_string()),
        };
        let numbers = scalar.values_in(bytes).map(number).collect::<Option<Vec<_>>>();
        match numbers.filter(|_| !bytes.is_empty() && bytes.len().is_multiple_of(scalar.size() as usize)) {
            Some(numbers) => format!(
                "static {ty} {name}{place}[] = {{{}}};",
                joined(numbers.chunks(12).map(|line| line.join(", ")), ",\n        ")
            ),
            None => format!(
                "static cl_uchar {name}{place}[] = {{{}}};",
                byte_list(if bytes.is_empty() { &[0] } else { bytes })
            ),
        }
    };
    let (size, seed) = (scalar.size() as usize, spec.seed.unwrap_or(0));
    let (is_filled, count) = (is_filled(parameter, spec), scalar_count(parameter, spec, bytes.len()));
    let total = if is_filled { count * size as u64 } else { bytes.len() as u64 };
    let first = values("fill", &bytes[..size.min(bytes.len())]);
    let fill = |each: &str| {
        format!("{ty} *data{place} = ({ty} *)malloc({total});\n    for (size_t i = 0; i < {count}; i++) {each};")
    };
    let data = match spec.fill.as_ref().and_then(|fill| fill.as_str()) {
        _ if !is_filled => values("data", bytes),
        Some("index") => fill(&format!("data{place}[i] = ({ty})i")),
        Some("random") if scalar.is_float() => {
            fill(&format!("data{place}[i] = ({ty})(random_bits({seed}u, i) >> 8) / 16777216"))
        }
        Some("random") => fill(&format!("data{place}[i] = ({ty})(random_bits({seed}u, i) % 100)")),
        _ => format!("{first}\n    {}", fill(&format!("memcpy(data{place} + i, fill{place}, {size})"))),
    };
    (data, total)
}

fn set_argument(place: usize, parameter: &Parameter, spec: &Spec, argument: &Argument) -> String {
    let code = match argument {
        Argument::Local(bytes) => format!("CHECK(clSetKernelArg(kernel, {place}, {bytes}, NULL));"),
        Argument::Value(bytes) => {
            let (data, _) = host_data(place, parameter, spec, bytes);
            format!("{data}\n    CHECK(clSetKernelArg(kernel, {place}, sizeof data{place}, data{place}));")
        }
        Argument::Buffer(bytes) => {
            let (data, total) = host_data(place, parameter, spec, &bytes.to_vec());
            format!(
                "{data}\n    cl_mem buffer{place} = pass_buffer(context, kernel, {place}, {}, data{place});",
                total.max(1)
            )
        }
    };
    format!("    // {} {}\n    {code}\n", parameter.declared, parameter.name)
}
