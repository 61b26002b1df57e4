//! The experiment as a complete C program for real OpenCL. It prints what `printf` wrote, then every buffer.

use std::fmt::Write;

use ndrange_compiler::types::Scalar;
use ndrange_lab_core::experiment::{Experiment, Key, Reading, Verdict};
use ndrange_launch::Range;
use ndrange_text::joined;
use ndrange_trace::{AdapterLimits, Argument};

use super::answer::Answer;
use super::arguments::{Parameter, Spec};

const TEMPLATE: &str = include_str!("host.c.in");

/// Fails with the reason why the experiment does not run.
pub fn host_program(experiment: &Experiment, adapter: Option<&AdapterLimits>) -> Result<String, String> {
    let (mut experiment, mut answer) = (experiment.without_lesson(), Answer::default());
    experiment.set(Key::Engine, "simulator");
    let mut per_line = None;
    if !experiment.has_source() {
        let Verdict { job, problems, .. } = Verdict::of(&Reading::of(&experiment).settings, adapter);
        let range = job.ok_or_else(|| joined(problems.iter().map(|problem| &problem.message), " "))?.range;
        let buffer = format!(r#"{{"length":{}}}"#, u64::from(range.item_count()) * range.dim() as u64);
        for (key, text) in [
            (Key::Source, recorder(&range)),
            (Key::Args, format!("[{buffer},{buffer},{buffer}]")),
            (Key::Kernel, String::new()),
        ] {
            experiment.set(key, text);
        }
        per_line = Some(range.dim() as u32);
    }
    let ready = answer
        .prepare(&experiment, adapter)
        .map_err(|(_, problems)| joined(problems.iter().map(|problem| &problem.message), " "))?;
    let (source, plan) = (answer.wrapper.as_ref().unwrap_or(&answer.source), &ready.job.range.plan);

    let mut options = ndrange_compiler::as_plain(experiment.get(Key::Options));
    options += if ready.program.double_literals { "" } else { " -cl-single-precision-constant" };
    if !options.contains("-cl-std")
        && (plan.launch().allows_short_groups()
            || ["_linear_id", "get_enqueued_", "work_group_barrier"].iter().any(|name| source.contains(name)))
    {
        options += " -cl-std=CL3.0";
    }
    let (mut before, mut after) = (String::new(), String::new());
    for (place, ((parameter, spec), argument)) in
        answer.parameters.iter().zip(&answer.specs).zip(&answer.arguments).enumerate()
    {
        before += &set_argument(place, parameter, spec, argument);
        if let Argument::Buffer(bytes) = argument {
            let ((ty, format), count) = (c_type(parameter.scalar), bytes.len() / parameter.scalar.size() as usize);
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
    let source = joined(ndrange_compiler::as_plain(source).split_inclusive('\n').map(literal), "\n    ");
    let parts = [
        source,
        literal(options.trim()),
        literal(answer.kernel.as_deref().unwrap_or_default()),
        before,
        launches,
        after,
    ];
    // In one pass, since the source may hold anything.
    Ok(TEMPLATE
        .split('@')
        .zip(parts.iter().map(|part| part.trim_end()).chain([""]))
        .flat_map(|(fixed, part)| [fixed, part])
        .collect())
}

/// Stands in for the page's recording shader.
fn recorder(range: &Range) -> String {
    let ([x, y, z], [width, height, _]) = (range.offset, range.extent);
    format!(
        "__kernel void record_ids(__global uint *global_id, __global uint *local_id, __global uint *group_id) {{\n    \
         size_t x = get_global_id(0) - {x}u, y = get_global_id(1) - {y}u, z = get_global_id(2) - {z}u;\n    \
         size_t first = (x + {width} * (y + {height} * z)) * get_work_dim();\n    \
         for (uint axis = 0; axis < get_work_dim(); axis++) {{\n        \
         global_id[first + axis] = get_global_id(axis);\n        \
         local_id[first + axis] = get_local_id(axis);\n        \
         group_id[first + axis] = get_group_id(axis);\n    }}\n}}\n"
    )
}

/// A string in C. Question marks are escaped because of trigraphs.
fn literal(text: &str) -> String {
    let escaped = text.bytes().map(|byte| match byte {
        b'\n' => "\\n".into(),
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

fn host_type(scalar: Scalar) -> String {
    format!("cl_{}", if scalar == Scalar::Bool { "uchar" } else { scalar.name() })
}

/// What `printf` takes it as, and the format.
fn c_type(scalar: Scalar) -> (&'static str, &'static str) {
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

fn set_argument(place: usize, parameter: &Parameter, spec: &Spec, argument: &Argument) -> String {
    let (scalar, ty) = (parameter.scalar, host_type(parameter.scalar));
    // Numbers read better than bytes, but only bytes carry a NaN or the least long whole.
    let values = |bytes: &[u8]| {
        let number = |bits: u64| match ndrange_compiler::arithmetic::real(scalar, bits) {
            real if scalar == Scalar::Half || !real.is_finite() || (!scalar.is_float() && real.abs() > 9e15) => None,
            real if scalar.is_float() => Some(format!("{real:?}")),
            real => Some(real.to_string()),
        };
        let numbers = scalar.values_in(bytes).map(number).collect::<Option<Vec<_>>>();
        match numbers.filter(|_| !bytes.is_empty() && bytes.len().is_multiple_of(scalar.size() as usize)) {
            Some(numbers) => format!(
                "static {ty} data{place}[] = {{{}}};",
                joined(numbers.chunks(12).map(|line| line.join(", ")), ",\n        ")
            ),
            None => format!(
                "static cl_uchar data{place}[] = {{{}}};",
                byte_list(if bytes.is_empty() { &[0] } else { bytes })
            ),
        }
    };
    let code = match argument {
        Argument::Local(bytes) => format!("CHECK(clSetKernelArg(kernel, {place}, {bytes}, NULL));"),
        Argument::Value(bytes) => {
            format!("{}\n    CHECK(clSetKernelArg(kernel, {place}, sizeof data{place}, data{place}));", values(bytes))
        }
        Argument::Buffer(bytes) => {
            let (size, seed) = (scalar.size() as usize, spec.seed.unwrap_or(0));
            let is_filled = spec.data.is_none() && spec.bytes.is_none() && scalar != Scalar::Half && !bytes.is_empty();
            let (count, first) = (bytes.len() / size, values(&bytes[..size.min(bytes.len())]).replace("data", "fill"));
            let fill = |each: &str| {
                format!(
                    "{ty} *data{place} = malloc({});\n    for (cl_uint i = 0; i < {count}; i++) {each};",
                    bytes.len()
                )
            };
            let data = match spec.fill.as_ref().and_then(|fill| fill.as_str()) {
                _ if !is_filled => values(bytes),
                Some("index") => fill(&format!("data{place}[i] = ({ty})i")),
                Some("random") if scalar.is_float() => {
                    fill(&format!("data{place}[i] = ({ty})(random_bits({seed}u, i) >> 8) / 16777216"))
                }
                Some("random") => fill(&format!("data{place}[i] = ({ty})(random_bits({seed}u, i) % 100)")),
                _ => format!("{first}\n    {}", fill(&format!("memcpy(data{place} + i, fill{place}, {size})"))),
            };
            format!(
                "{data}\n    cl_mem buffer{place} = pass_buffer(context, kernel, {place}, {}, data{place});",
                bytes.len().max(1)
            )
        }
    };
    format!("    // {} {}\n    {code}\n", parameter.declared, parameter.name)
}
