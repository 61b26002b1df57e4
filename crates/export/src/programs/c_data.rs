//! How the exported programs in C and in CUDA declare their data, and print it.

use ndrange_experiment::{Fill, Filling, Parameter, ParameterKind, Spec};
use ndrange_protocol::indices_after_swaps;
use ndrange_text::joined;
use ndrange_values::{ImageShape, Number, Scalar};

use super::description::{HostParameter, HostProgram};

const NUMBERS_PER_LINE: usize = 12;
const BYTES_PER_LINE: usize = 24;
const NEXT_LINE_OF_A_LIST: &str = ",\n        ";
/// A double holds every whole number up to about here.
const LARGEST_EXACT_WHOLE: f64 = 9e15;

/// The rule by which a program can fill this buffer itself, if there is one.
pub fn rule_for(parameter: &Parameter, spec: &Spec) -> Option<Filling> {
    // C has no arithmetic on halves.
    if parameter.kind != ParameterKind::Buffer || parameter.scalar == Scalar::Half {
        return None;
    }
    spec.filling().filter(|filling| filling.length > Some(0)).cloned()
}

/// A buffer, whose first contents the program calls `data` with the buffer's index.
pub struct DeclaredBuffer {
    /// Its name, as a string in C.
    pub quoted_name: String,
    /// For an image, it has the type of the format's own numbers.
    pub parameter: Parameter,
    pub image: Option<ImageShape>,
    /// The code that declares its first contents.
    pub declaration: String,
    pub byte_count: u64,
    /// How many numbers its name stands for after the last swap.
    pub printed_count: u64,
}

pub fn declared_buffers(program: &HostProgram) -> Vec<DeclaredBuffer> {
    let after_swaps = indices_after_swaps(program.buffers.len(), &program.swaps, program.round_count() as u32);
    let mut declared = Vec::new();
    for (index, buffer) in program.buffers.iter().enumerate() {
        let image = buffer.contents.image();
        let parameter = image.map_or(buffer.parameter.clone(), |shape| buffer.parameter.holding_image(shape.format));
        let scalar = parameter.scalar;
        let bytes = buffer.contents.buffer().map_or(Vec::new(), |bytes| bytes.to_vec());
        let (declaration, byte_count) = match &buffer.rule {
            Some(rule) => (filled_array(index, scalar, rule, &bytes), buffer.byte_count),
            None => (listed_array(&format!("data{index}"), scalar, &bytes), bytes.len() as u64),
        };
        let printed_count = program.buffers[after_swaps[index]].byte_count / u64::from(scalar.size());
        let quoted_name = literal(&buffer.name);
        declared.push(DeclaredBuffer { quoted_name, parameter, image, declaration, byte_count, printed_count });
    }
    declared
}

/// An argument that is passed by value.
pub struct DeclaredValue {
    pub declaration: String,
    /// An expression for the address of its bytes.
    pub address: String,
}

/// For the parameter at `index` of a launch. A value that depends on the round is listed for all rounds.
pub fn declared_value(launch: usize, index: usize, host_parameter: &HostParameter, bytes: &[u8]) -> DeclaredValue {
    let name = format!("data{launch}_{index}");
    let scalar = host_parameter.parameter.scalar;
    let Some(bits_by_round) = &host_parameter.bits_by_round else {
        return DeclaredValue { declaration: listed_array(&name, scalar, bytes), address: name };
    };
    let bytes: Vec<u8> = bits_by_round.iter().flat_map(|bits| bits.to_le_bytes()).collect();
    DeclaredValue { declaration: listed_array(&name, scalar, &bytes), address: format!("(char *){name} + 4 * round") }
}

/// Code that allocates a buffer's first contents, and fills them in a loop.
fn filled_array(index: usize, scalar: Scalar, rule: &Filling, first_element: &[u8]) -> String {
    let ty = host_type(scalar);
    let size = scalar.size() as usize;
    let count = rule.length.unwrap_or(0);
    let seed = rule.seed.unwrap_or(0);
    let mut code = String::new();
    let statement = match rule.fill {
        Some(Fill::Index) => format!("data{index}[i] = ({ty})i"),
        Some(Fill::Random) if scalar.is_float() => {
            format!("data{index}[i] = ({ty})(random_bits({seed}u, i) >> 8) / 16777216")
        }
        Some(Fill::Random) => format!("data{index}[i] = ({ty})(random_bits({seed}u, i) % 100)"),
        Some(Fill::Binary) => format!("data{index}[i] = ({ty})(random_bits({seed}u, i) % 2)"),
        _ => {
            let first_number = &first_element[..size.min(first_element.len())];
            code = listed_array(&format!("fill{index}"), scalar, first_number) + "\n    ";
            format!("memcpy(data{index} + i, fill{index}, {size})")
        }
    };
    code += &format!("{ty} *data{index} = ({ty} *)malloc({});\n", count * size as u64);
    code + &format!("    for (size_t i = 0; i < {count}; i++) {statement};")
}

/// Code that declares an array with these bytes. Numbers read better, so it lists bytes only where it must.
fn listed_array(name: &str, scalar: Scalar, bytes: &[u8]) -> String {
    if bytes.is_empty() {
        // C has no empty arrays.
        return format!("static cl_uchar {name}[] = {{0}};");
    }
    let numbers: Option<Vec<_>> = scalar.values_in(bytes).map(|bits| exact_literal(scalar, bits)).collect();
    if let Some(numbers) = numbers
        && bytes.len().is_multiple_of(scalar.size() as usize)
    {
        let lines = numbers.chunks(NUMBERS_PER_LINE).map(|line| line.join(", "));
        return format!("static {} {name}[] = {{{}}};", host_type(scalar), joined(lines, NEXT_LINE_OF_A_LIST));
    }
    let lines = bytes.chunks(BYTES_PER_LINE).map(|line| joined(line, ", "));
    format!("static cl_uchar {name}[] = {{{}}};", joined(lines, NEXT_LINE_OF_A_LIST))
}

/// `None` where only bytes carry the number whole, as for a NaN or the least long.
fn exact_literal(scalar: Scalar, bits: u64) -> Option<String> {
    let number = Number::of(scalar, bits).to_f64();
    if scalar == Scalar::Half || !number.is_finite() {
        None
    } else if scalar.is_float() {
        Some(format!("{number:?}"))
    } else if number.abs() <= LARGEST_EXACT_WHOLE {
        Some(number.to_string())
    } else {
        None
    }
}

/// A string in C. Question marks are escaped because of trigraphs.
pub fn literal(text: &str) -> String {
    let mut literal = String::from('"');
    for byte in text.bytes() {
        match byte {
            b'\n' => literal += "\\n",
            b'"' | b'\\' | b'?' => literal.extend(['\\', char::from(byte)]),
            b' '..=b'~' => literal.push(char::from(byte)),
            _ => literal += &format!("\\{byte:03o}"),
        }
    }
    literal + "\""
}

pub fn host_type(scalar: Scalar) -> String {
    format!("cl_{}", if scalar == Scalar::Bool { "uchar" } else { scalar.name() })
}

/// How `printf` takes a number.
pub struct Printed {
    /// The type that it is cast to.
    pub cast: &'static str,
    /// As a string in C.
    pub format: &'static str,
}

pub fn printed(scalar: Scalar) -> Printed {
    match scalar {
        Scalar::Float => Printed { cast: "double", format: "\"%.9g\"" },
        Scalar::Double => Printed { cast: "double", format: "\"%.17g\"" },
        _ if scalar.is_signed() => Printed { cast: "long long", format: "\"%lld\"" },
        _ => Printed { cast: "unsigned long long", format: "\"%llu\"" },
    }
}
