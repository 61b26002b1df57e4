//! The calls that launch a kernel in OpenCL and CUDA, and what each of their arguments means.

use ndrange_compiler::lexer::{Kind, Token};
use ndrange_experiment::Key;
use ndrange_protocol::Pasted;
use ndrange_values::Scalar;

use super::answers::Answers;
use super::call::{Argument, CHEVRONS, Call, spelled};
use super::language::HostLanguage;
use super::launch_builder::{GroupWords, LaunchBuilder, Ranges};
use super::value::{Content, Value};

/// PyOpenCL's own functions that take a queue first, by the start of their names.
const NOT_KERNELS: [&str; 10] =
    ["enqueue", "to_device", "zeros", "empty", "rand", "arange", "Array", "call", "fill_", "uniform"];
/// The most tokens that a kernel's name and its template arguments take.
const LONGEST_KERNEL_NAME: usize = 100;

/// `None` if the call is no launch.
pub fn read_launch(call: &Call, tokens: &[Token], answers: Answers) -> Option<Pasted> {
    let arguments = call.arguments;
    let is_python = answers.language == HostLanguage::Python;
    let start = |form: &str| LaunchBuilder::new(form, &tokens[call.site], answers);
    if call.name == CHEVRONS {
        let mut builder = start("A CUDA launch");
        builder.groups(GroupWords::CUDA, arguments.first(), arguments.get(1));
        if !is_python {
            builder.shared_bytes(arguments.get(2));
            if let Some(kernel) = launched_kernel(&tokens[..call.site]) {
                builder.pasted.set(Key::Kernel, kernel);
            }
        }
        return Some(builder.pasted);
    }
    if is_python
        && let Some(grid) = call.keyword("grid")
        && let Some(block) = call.keyword("block")
    {
        let mut builder = start("A PyCUDA launch");
        builder.groups(GroupWords::CUDA, Some(grid), Some(block));
        return Some(builder.pasted);
    }
    let builder = match call.name {
        "clEnqueueTask" => task(start(call.name), arguments.get(1)),
        "enqueueTask" => task(start(call.name), arguments.first()),
        "clEnqueueNDRangeKernel" if arguments.len() >= 5 => {
            let mut builder = start(call.name);
            builder.ranges_with_dim(&arguments[2], Ranges::of(&arguments[3..]));
            builder.kernel(arguments.get(1));
            builder
        }
        // JavaScript's bindings take work_dim, as C does, with or without a queue before the kernel.
        "enqueueNDRangeKernel" if arguments.iter().any(looks_like_javascript) => {
            let dim = arguments.iter().take(3).position(|argument| argument.value.number().is_some())?;
            let mut builder = start(call.name);
            builder.ranges_with_dim(&arguments[dim], Ranges::of(&arguments[dim + 1..]));
            builder
        }
        "enqueueNDRangeKernel" if arguments.len() >= 3 => {
            let mut builder = start(call.name);
            builder.ranges(Ranges::of(&arguments[1..]));
            builder.kernel(arguments.first());
            builder
        }
        "EnqueueArgs" => {
            let mut builder = start(call.name);
            builder.ranges(enqueue_args_ranges(arguments));
            builder
        }
        "enqueue_nd_range_kernel" if is_python => {
            pyopencl(start("A PyOpenCL launch"), call, arguments.get(2..).unwrap_or_default(), arguments.get(4))
        }
        _ if is_python && is_pyopencl_kernel(call) => pyopencl(start("A PyOpenCL launch"), call, &arguments[1..], None),
        _ => return None,
    };
    Some(builder.pasted)
}

/// A task is a launch of one work-item.
fn task<'a>(mut builder: LaunchBuilder<'a>, kernel: Option<&Argument>) -> LaunchBuilder<'a> {
    let one = Argument { written: "a task".into(), value: Value::whole(Scalar::Int, 1) };
    builder.ranges(Ranges { offset: None, global: Some(&one), local: Some(&one) });
    builder.kernel(kernel);
    builder
}

fn looks_like_javascript(argument: &Argument) -> bool {
    argument.written.starts_with('[') || argument.written == "null"
}

/// In C++'s `cl::EnqueueArgs`, a queue and an event may come before the one to three ranges.
fn enqueue_args_ranges(arguments: &[Argument]) -> Ranges<'_> {
    let is_range = |argument: &Argument| !argument.value.is_unknown() || argument.written.contains("Range");
    let is_queue_or_event = |argument: &&Argument| {
        let written = argument.written.to_lowercase();
        !is_range(argument) && (written.contains("queue") || written.contains("event"))
    };
    let mut skipped = arguments.iter().take_while(is_queue_or_event).count();
    // A queue may go by any name.
    if skipped == 0 && arguments.len() > 1 && !is_range(&arguments[0]) {
        skipped = 1;
    }
    match &arguments[skipped..] {
        with_offset @ [_, _, _, ..] => Ranges::of(with_offset),
        sizes => Ranges { offset: None, global: sizes.first(), local: sizes.get(1) },
    }
}

/// `sizes` are the arguments from the global size on. Keywords may stand in for any of the ranges.
fn pyopencl<'a>(
    mut builder: LaunchBuilder<'a>,
    call: &Call,
    sizes: &[Argument],
    offset: Option<&Argument>,
) -> LaunchBuilder<'a> {
    let ranges = Ranges {
        offset: call.keyword("offset").or(offset),
        global: sizes.first().or(call.keyword("global_work_size")),
        local: sizes.get(1).or(call.keyword("local_work_size")),
    };
    let counts_groups = call.keyword("g_times_l").is_some_and(|flag| flag.value.truth() != Some(false));
    if counts_groups {
        builder.pyopencl_groups(ranges);
    } else {
        builder.pyopencl_ranges(ranges);
    }
    builder.pasted.set(Key::Kernel, call.name);
    builder
}

/// Any function may take a queue first, but a kernel's next two arguments are tuples, or one of them is.
fn is_pyopencl_kernel(call: &Call) -> bool {
    let [queue, global, local, ..] = call.arguments else { return false };
    let is_sizes = |argument: &Argument| {
        matches!(argument.value.content, Content::List(_) | Content::Null) || argument.written.ends_with("shape")
    };
    let may_be_sizes = |argument: &Argument| is_sizes(argument) || argument.value.is_unknown();
    let has_sizes = (is_sizes(global) && may_be_sizes(local)) || (may_be_sizes(global) && is_sizes(local));
    let is_library =
        ["cl", "pyopencl"].contains(&call.receiver) || NOT_KERNELS.iter().any(|start| call.name.starts_with(start));
    is_queue(queue) && has_sizes && !is_library
}

fn is_queue(argument: &Argument) -> bool {
    let has_name_of_queue = argument.written == "q" || argument.written.to_lowercase().ends_with("queue");
    argument.value.content == Content::Queue || (argument.value.is_unknown() && has_name_of_queue)
}

/// The name that ends `before`. It keeps its template arguments if they need none of the host code's names.
fn launched_kernel(before: &[Token]) -> Option<String> {
    let (name, arguments) = before[start_of_last_name(before)?..].split_first()?;
    let is_plain = |token: &Token| {
        token.kind != Kind::Name
            || ["true", "false", "unsigned"].contains(&&*token.text)
            || token.text.parse::<Scalar>().is_ok()
    };
    let mut kernel = name.text.to_string();
    if arguments.iter().all(is_plain) {
        kernel += &spelled(arguments);
    }
    Some(kernel)
}

/// The index of the last name that is outside any template arguments.
fn start_of_last_name(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate().rev().take(LONGEST_KERNEL_NAME) {
        depth += token.text.matches('>').count() as i32 - token.text.matches('<').count() as i32;
        if depth <= 0 && token.kind == Kind::Name {
            return Some(index);
        }
    }
    None
}
