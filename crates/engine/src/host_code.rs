//! What the exported programs in C and in CUDA share: their data, and their loop over the rounds.

use ndrange_compiler::arithmetic::real;
use ndrange_compiler::as_plain;
use ndrange_experiment::{Fill, Parameter, ParameterKind, Spec};
use ndrange_protocol::places_after;
use ndrange_source::{File, Headers};
use ndrange_text::joined;
use ndrange_values::{ImageShape, Scalar};

use crate::arguments;
use crate::sequence::{Schedule, Shared, Stage};

/// Headers that include each other many times over are not written out beyond this.
const MOST_SOURCE_BYTES: usize = 8 << 20;

/// Whether the program fills the buffer by a rule, so that its contents need not be made here.
fn is_filled(parameter: &Parameter, spec: &Spec) -> bool {
    parameter.kind == ParameterKind::Buffer
        && parameter.scalar != Scalar::Half
        && spec.filling().is_some_and(|filling| filling.length > Some(0))
}

/// A shared buffer, as the program declares it under the names `data` and `buffer` with its number.
pub struct Declared {
    pub name: String,
    pub parameter: Parameter,
    pub image: Option<ImageShape>,
    pub data: String,
    pub bytes: u64,
    /// The numbers that its name stands for after the last swap.
    pub last_count: u64,
}

pub fn declared_buffers(schedule: &Schedule) -> Result<Vec<Declared>, String> {
    let all = &schedule.buffers.all;
    let places = places_after(all.len(), &schedule.swaps, schedule.round_count() as u32);
    let declare = |(number, own): (usize, &Shared)| {
        let first_element = own.spec.with_length(own.parameter.scalars_per_element().into());
        let spec = if is_filled(&own.parameter, &own.spec) { first_element } else { own.spec.clone() };
        let made = arguments::build(std::slice::from_ref(&own.parameter), &[spec], std::slice::from_ref(&own.held));
        let made = made.map_err(|refusal| refusal.problem.message)?.remove(0);
        let parameter = made.image().map_or(own.parameter.clone(), |shape| own.parameter.holding_image(shape.format));
        let (data, bytes) = host_data(
            &number.to_string(),
            &parameter,
            &own.spec,
            &made.buffer().map_or(Vec::new(), |bytes| bytes.to_vec()),
        );
        let last_count = all[places[number]].bytes() / u64::from(parameter.scalar.size());
        Ok(Declared { name: own.name.clone(), parameter, image: made.image(), data, bytes, last_count })
    };
    all.iter().enumerate().map(declare).collect()
}

/// Declares a value that a stage takes, and gives its address. One that depends on the round is listed for all rounds.
pub fn declared_value(schedule: &Schedule, stage: &Stage, place: usize, bytes: &[u8]) -> (String, String) {
    let label = format!("{}_{place}", stage.launch);
    let parameter = &stage.parameters[place];
    let Some(slot) = stage.round_values.iter().position(|&own| own == place) else {
        return (host_data(&label, parameter, &stage.specs[place], bytes).0, format!("data{label}"));
    };
    let all = Vec::from_iter(schedule.turns_of(stage.launch).flat_map(|turn| turn.values[slot].to_le_bytes()));
    (host_data(&label, parameter, &Spec::Empty, &all).0, format!("(char *)data{label} + 4 * round"))
}

fn indented(code: &str) -> String {
    joined(code.lines().map(|line| format!("    {line}")), "\n")
}

/// `code_of` gives the lines that launch one stage, and `handle` is the type of a buffer.
pub fn rounds(
    schedule: &Schedule,
    handle: &str,
    code_of: impl Fn(&Stage) -> Result<String, String>,
) -> Result<String, String> {
    let mut body = Vec::new();
    for launch in 0..schedule.launch_count() {
        let stages = Vec::from_iter(schedule.stages.iter().enumerate().filter(|(_, stage)| stage.launch == launch));
        let block = |stage| Ok::<_, String>(format!("{{\n{}\n}}", indented(&code_of(stage)?)));
        body.push(if let [(_, only)] = stages[..] {
            block(only)?
        } else {
            let order = joined(schedule.turns_of(launch).map(|turn| turn.stage), ", ");
            let cases = stages.iter().map(|&(number, stage)| Ok(format!("case {number}: {} break;\n", block(stage)?)));
            format!("// This launch differs from round to round.\nstatic const int forms{launch}[] = {{{order}}};\nswitch (forms{launch}[round]) {{\n{}}}", cases.collect::<Result<String, String>>()?)
        });
    }
    let swap = |[one, other]: &[usize; 2]| {
        format!("{{ {handle}held = buffer{one}; buffer{one} = buffer{other}; buffer{other} = held; }}")
    };
    let body = joined(body.into_iter().chain(schedule.swaps.iter().map(swap)), "\n");
    let is_one_plain_round =
        schedule.round_count() == 1 && schedule.stages.iter().all(|stage| stage.round_values.is_empty());
    Ok(indented(&match is_one_plain_round {
        true => body,
        false => {
            format!("for (int round = 0; round < {}; round++) {{\n{}\n}}", schedule.round_count(), indented(&body))
        }
    }))
}

/// The source in plain characters, with its headers written into it.
pub fn whole_source(schedule: &Schedule) -> String {
    let build = &schedule.stages[0].build;
    let mut whole = String::new();
    write_out(build.wrapper.as_ref().unwrap_or(&build.source.text), &build.source.headers, &mut Vec::new(), &mut whole);
    whole
}

/// `open` are the headers that are being written out.
fn write_out(text: &str, headers: &Headers, open: &mut Vec<File>, whole: &mut String) {
    for line in as_plain(text).split_inclusive('\n') {
        let directive = line.trim_start().strip_prefix('#').unwrap_or_default().trim();
        let path = directive.strip_prefix("include").and_then(|rest| rest.split(['"', '<', '>']).nth(1));
        match path.and_then(|path| headers.find(path)) {
            Some((file, _)) if open.contains(&file) || whole.len() > MOST_SOURCE_BYTES => {}
            Some((file, header)) => {
                let is_once = header.contains("#pragma once");
                if is_once && let File::Header(place) = file {
                    *whole += &format!("#ifndef HEADER_{place}\n#define HEADER_{place}\n");
                }
                open.push(file);
                write_out(&header.replace("#pragma once", ""), headers, open, whole);
                open.pop();
                *whole += if is_once { "\n#endif\n" } else { "\n" };
            }
            None => *whole += line,
        }
    }
}

/// Puts a part in place of each `@`. It takes one pass, since a part may hold anything.
pub fn filled_in(template: &str, parts: &[String]) -> String {
    template
        .split('@')
        .zip(parts.iter().map(|part| part.trim_end()).chain([""]))
        .flat_map(|(fixed, part)| [fixed, part])
        .collect()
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

fn scalar_count(parameter: &Parameter, spec: &Spec, bytes_made: usize) -> u64 {
    spec.length()
        .filter(|_| is_filled(parameter, spec))
        .unwrap_or(bytes_made as u64 / u64::from(parameter.scalar.size()))
}

/// C that declares `data` followed by `place`, with an argument's bytes, and how many those are.
fn host_data(place: &str, parameter: &Parameter, spec: &Spec, bytes: &[u8]) -> (String, u64) {
    let scalar = parameter.scalar;
    let ty = host_type(parameter.scalar);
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
    let size = scalar.size() as usize;
    let seed = spec.filling().and_then(|filling| filling.seed).unwrap_or(0);
    let is_filled = is_filled(parameter, spec);
    let count = scalar_count(parameter, spec, bytes.len());
    let total = if is_filled { count * size as u64 } else { bytes.len() as u64 };
    let first = values("fill", &bytes[..size.min(bytes.len())]);
    let fill = |each: &str| {
        format!("{ty} *data{place} = ({ty} *)malloc({total});\n    for (size_t i = 0; i < {count}; i++) {each};")
    };
    let data = match spec.fill() {
        _ if !is_filled => values("data", bytes),
        Some(Fill::Index) => fill(&format!("data{place}[i] = ({ty})i")),
        Some(Fill::Random) if scalar.is_float() => {
            fill(&format!("data{place}[i] = ({ty})(random_bits({seed}u, i) >> 8) / 16777216"))
        }
        Some(Fill::Random) => fill(&format!("data{place}[i] = ({ty})(random_bits({seed}u, i) % 100)")),
        _ => format!("{first}\n    {}", fill(&format!("memcpy(data{place} + i, fill{place}, {size})"))),
    };
    (data, total)
}
