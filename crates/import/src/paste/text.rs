//! Finds the launches, kernels and devices in a pasted text. One text can give all three together.

use std::collections::BTreeMap;

use ndrange_compiler::as_plain;
use ndrange_compiler::lexer::{Kind, Token};
use ndrange_experiment::{Key, Language, experiment_in, json_in};
use ndrange_launch::read_sizes;
use ndrange_protocol::Pasted;
use ndrange_text::{counted, joined, without_fences};

use super::common::{MAX_PASTED, new_launch};
use super::host_arguments::HostCall;
use super::host_code::HostLaunch;
use super::{clinfo, host_code, kernels, logs};

const MAX_BYTES: usize = 1 << 20;
/// Each constant costs a search of the kernel for its placeholder.
const MAX_CONSTANTS: usize = 1000;

pub fn read(text: &str) -> Result<Vec<Pasted>, &'static str> {
    read_with(text, &BTreeMap::new())
}

/// `answers` are values for the names that an earlier result listed as unknown or assumed.
pub fn read_with(text: &str, answers: &BTreeMap<String, String>) -> Result<Vec<Pasted>, &'static str> {
    if text.len() > MAX_BYTES {
        return Err("This is longer than NDRange Lab's limit of 1 MiB. Paste only the part around the launch.");
    }
    if let Some(Ok(file)) = json_in(text)
        && let Some(experiment) = experiment_in(&file)
    {
        let keys = experiment.pairs().into_iter().collect();
        return Ok(vec![Pasted { keys, ..Pasted::new("A saved experiment") }]);
    }
    let plain = without_fences(&as_plain(text).replace("\r\n", "\n").replace('\r', "\n"));
    let (devices, code) = clinfo::devices(&plain);
    let mut results = launches_and_kernels(&code, answers, !devices.is_empty());
    if let [device] = &devices[..]
        && !results.is_empty()
    {
        for pasted in &mut results {
            pasted.take_in(device);
        }
    } else {
        results.extend(devices);
    }
    results.truncate(MAX_PASTED);
    if !results.is_empty() {
        return Ok(results);
    }
    if kernels::is_numba(&plain) {
        return Err(kernels::NUMBA_IS_NOT_TAKEN);
    }
    let launch = global_size(&plain).ok_or(
        "There is no launch or device here. NDRange Lab reads clEnqueueNDRangeKernel, PyOpenCL, CUDA and WebGPU \
         launches, log lines, the output of clinfo, and kernels.",
    )?;
    Ok(vec![launch])
}

/// The launch that a text such as `640 x 480` stands for.
fn global_size(text: &str) -> Option<Pasted> {
    let sizes = read_sizes(text, None).ok()?.axes;
    if sizes.is_empty() {
        return None;
    }
    let mut launch = new_launch("A global size");
    // A size by itself is in no API.
    launch.keys.retain(|(key, _)| key != Key::Language.name());
    launch.set_sizes(Key::Global, text.trim(), &sizes);
    Some(launch)
}

/// Each launch with its kernel, or else each kernel by itself.
/// `had_devices` is whether the lines of `clinfo` were taken out of `code`.
fn launches_and_kernels(code: &str, answers: &BTreeMap<String, String>, had_devices: bool) -> Vec<Pasted> {
    let language = host_code::language_of(code);
    let tokens = host_code::tokens(code, language);
    let mut results =
        Vec::from_iter(host_code::launches(&tokens, language, answers).by_call.into_iter().map(with_arguments));
    let logged = logs::launches(code);
    if !logged.is_empty() && results.iter().all(|launch| !launch.unresolved.is_empty()) {
        results = logged;
    }

    let mut sources = Vec::from_iter(kernels::in_strings(&tokens).into_iter().map(|source| source.text));
    let is_numba = kernels::is_numba(code);
    if kernels::declared_language(&tokens) == Some(Language::Cuda) && !had_devices {
        // A `.cu` file needs no taking apart, since the compiler passes over its host code.
        sources = vec![code.into()];
    } else if sources.is_empty() && !is_numba {
        if kernels::defines_shader(code) && !tokens.iter().any(is_dispatch) {
            // A shader by itself has its workgroup size, and leaves the rest of the launch to a guess.
            sources.push(code.into());
            results.clear();
        } else if !results.is_empty() {
            sources.extend(kernels_alone(code, &tokens));
        } else if kernels::is_kernel_code(code) {
            let alone = if had_devices { kernels_alone(code, &tokens) } else { None };
            sources.push(alone.unwrap_or_else(|| code.into()));
        }
    }

    if results.is_empty() {
        results.extend(sources.iter().map(|source| kernel_without_launch(source, code)));
    } else {
        for launch in &mut results {
            add_source(launch, &sources);
        }
    }
    for pasted in &mut results {
        // Having no dynamic shared memory is worth saying only to a kernel that declares some.
        if !code.contains("extern __shared__") {
            pasted.keys.retain(|(key, value)| key != Key::SharedBytes.name() || value != "0");
        }
        if let Some(options) = placeholder_options(pasted.experiment().get(Key::Source), &tokens) {
            pasted.set(Key::Options, options);
        }
        // The engine reads the arguments from a source that has its host code, and so follows each edit there.
        if answers.is_empty() && sources.iter().any(|source| source == code) {
            pasted.keys.retain(|(key, _)| key != Key::HostArgs.name());
        }
        if is_numba {
            pasted.unresolved.push(kernels::NUMBA_IS_NOT_TAKEN.into());
        }
    }
    results
}

fn kernels_alone(code: &str, tokens: &[Token]) -> Option<String> {
    let definitions = kernels::beside_host_code(code, tokens);
    (!definitions.is_empty()).then(|| joined(definitions.iter().map(|definition| &definition.text), "\n") + "\n")
}

fn with_arguments(HostLaunch { mut pasted, arguments }: HostLaunch) -> Pasted {
    for (slot, argument) in &arguments {
        let bytes = argument.bytes.or(argument.local_bytes.map(u64::from)).map(|bytes| counted(bytes, "byte"));
        if let Some(stated) = argument.value.as_ref().map(ToString::to_string).or(bytes) {
            pasted.note(&format!("argument {slot}"), &argument.written, stated);
        }
    }
    if !arguments.is_empty() {
        let call = HostCall { kernel: pasted.experiment().get(Key::Kernel).into(), args: arguments };
        pasted.set(Key::HostArgs, serde_json::to_string(&call).unwrap_or_default());
    }
    pasted
}

/// JavaScript spells it `dispatchWorkgroups`, and Rust and Python `dispatch_workgroups`.
fn is_dispatch(token: &Token) -> bool {
    token.text.starts_with("dispatch") && token.text.ends_with("orkgroups")
}

fn kernel_without_launch(source: &str, code: &str) -> Pasted {
    let mut pasted = if source == code {
        Pasted::bare_kernel(Language::of_source(source))
    } else {
        Pasted::new("A kernel within this text")
    };
    set_source(&mut pasted, source, "");
    pasted
}

/// Takes the source that defines the launch's kernel, or else the first. A kernel's name is kept only with its source.
fn add_source(launch: &mut Pasted, sources: &[String]) {
    let name = launch.keys.extract_if(.., |(key, _)| key == Key::Kernel.name()).last().map(|(_, name)| name);
    if let Some(name) = name
        && let Some(source) = sources.iter().find(|source| kernels::has_kernel_named(source, &name))
    {
        set_source(launch, source, &name);
    } else if let Some(source) = sources.first() {
        set_source(launch, source, "");
    }
}

fn set_source(pasted: &mut Pasted, source: &str, kernel: &str) {
    pasted.note("source", kernel, counted(source.trim().lines().count() as u32, "line"));
    pasted.set(Key::SourceZ, "");
    pasted.set(Key::Args, "");
    pasted.keys.retain(|(key, _)| key != Key::Language.name());
    pasted.set(Key::Source, source);
    pasted.set(Key::Kernel, kernel);
}

/// A placeholder such as `${size}` gets its value from a line of host code such as `const size = 64;`.
pub(super) fn placeholder_options(source: &str, tokens: &[Token]) -> Option<String> {
    let mut options = Vec::new();
    for (name, number) in constants(tokens).into_iter().take(MAX_CONSTANTS) {
        if let Some(number) = number
            && source.contains(&format!("${{{name}}}"))
        {
            options.push(format!("-D {name}={number}"));
        }
    }
    (!options.is_empty()).then(|| options.join(" "))
}

/// Each name that is declared with `const`. It has a value if it is declared only once, as a plain number.
fn constants(tokens: &[Token]) -> BTreeMap<&str, Option<&str>> {
    let mut constants = BTreeMap::new();
    for window in tokens.windows(5) {
        if let [keyword, name, equals, value, next] = window
            && keyword.is("const")
            && equals.is("=")
        {
            let is_number = value.kind == Kind::Number && (next.is(";") || next.starts_line);
            let is_first = !constants.contains_key(&*name.text);
            constants.insert(&*name.text, (is_number && is_first).then_some(&*value.text));
        }
    }
    constants
}
