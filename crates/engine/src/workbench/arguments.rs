//! A kernel's arguments: from the JSON of `args` to bytes in OpenCL's layout.

use ndrange_compiler::arithmetic::{Conversion, convert, saturated};
use ndrange_compiler::ir::Variable;
use ndrange_compiler::types::{Scalar, Space};
use ndrange_lab_core::experiment::Status;
use ndrange_text::{counted, quoted};
use ndrange_trace::Argument;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::answer::{Refusal, refusal};

const MAX_BUFFER_BYTES: u64 = 256 << 20;

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    /// As it was declared.
    pub declared: String,
    /// Of its buffer; `None` for a value.
    pub space: Option<Space>,
    pub is_const: bool,
    /// What it is counted in. A struct is counted in bytes.
    pub scalar: Scalar,
    pub is_struct: bool,
    pub lanes: u8,
    pub element_bytes: u32,
}

impl Parameter {
    pub(super) fn of(variable: &Variable) -> Self {
        let target = variable.of.ty.target();
        let whole = target.map_or(&variable.of.ty, |target| &target.ty);
        let element = whole.element();
        let (scalar, lanes) = element.number().unwrap_or((Scalar::UChar, 1));
        Self {
            name: variable.name.to_string(),
            declared: variable.of.ty.to_string(),
            space: target.map(|target| target.space),
            is_const: target.is_some_and(|target| target.is_const || target.space == Space::Constant),
            scalar,
            is_struct: element.number().is_none(),
            lanes,
            element_bytes: whole.size().max(1),
        }
    }

    pub fn scalars_per_element(&self) -> u32 {
        self.element_bytes.div_ceil(self.scalar.size())
    }
}

/// One entry of `args`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Spec {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<Vec<u8>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub length: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fill: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub local_bytes: Option<u32>,
}

/// Puts what `json` gives in place of the guesses. A null entry, or a fill with no length, keeps its guess.
pub(super) fn read(json: &str, specs: &mut [Spec]) -> Result<(), Refusal> {
    if json.trim().is_empty() {
        return Ok(());
    }
    let given: Vec<Option<Spec>> = serde_json::from_str(json)
        .map_err(|cause| refusal(Status::Unreadable, "UNREADABLE", format!("Cannot read args: {cause}.")))?;
    if given.len() != specs.len() {
        let message =
            format!("The kernel has {}, but args has {}.", counted(specs.len() as u32, "parameter"), given.len());
        return Err(refusal(Status::Invalid, "CL_INVALID_KERNEL_ARGS", message));
    }
    for (spec, given) in specs.iter_mut().zip(given).filter_map(|(spec, given)| Some((spec, given?))) {
        *spec = Spec { length: given.length.or(spec.length.filter(|_| given.fill.is_some())), ..given };
    }
    Ok(())
}

pub(super) fn build(parameters: &[Parameter], specs: &[Spec]) -> Result<Vec<Argument>, Refusal> {
    let bytes = |(parameter, spec): (&Parameter, &Spec)| {
        spec.length.unwrap_or(0).saturating_mul(parameter.scalar.size().into())
    };
    if parameters.iter().zip(specs).map(bytes).fold(0, u64::saturating_add) > MAX_BUFFER_BYTES {
        return Err(refusal(
            Status::Unsupported,
            "TOO_LARGE",
            "The buffers need more than this page's limit of 256 MiB in all.",
        ));
    }
    let argument = |(parameter, spec): (&Parameter, &Spec)| {
        argument(parameter, spec).map_err(|cause| {
            refusal(
                Status::Invalid,
                "CL_INVALID_ARG_VALUE",
                format!("The argument for {}, a {}, {cause}.", parameter.name, parameter.declared),
            )
        })
    };
    parameters.iter().zip(specs).map(argument).collect()
}

fn argument(parameter: &Parameter, spec: &Spec) -> Result<Argument, String> {
    let scalar = parameter.scalar;
    let encoded = |bits: u64| bits.to_le_bytes().into_iter().take(scalar.size() as usize);
    let list = |values: &[Value]| {
        let numbers = values.iter().map(|value| number(scalar, value)).collect::<Result<Vec<_>, _>>();
        numbers.map(|numbers| numbers.into_iter().flat_map(encoded).collect::<Vec<_>>())
    };
    let (size, lanes) = (parameter.element_bytes as usize, usize::from(parameter.lanes));
    match (parameter.space, spec) {
        (Some(Space::Local), Spec { local_bytes: Some(bytes), .. }) => Ok(Argument::Local(*bytes)),
        (Some(Space::Local), _) => Err("needs localBytes".into()),
        (None, Spec { bytes: Some(bytes), .. }) if bytes.len() == size => Ok(Argument::Value(bytes.clone())),
        (None, _) if parameter.is_struct => Err(format!("needs {size} bytes")),
        (None, Spec { value: Some(value), .. }) => {
            let values = value.as_array().cloned().unwrap_or_else(|| vec![value.clone(); lanes]);
            if !(lanes..=lanes.next_power_of_two()).contains(&values.len()) {
                return Err(format!("needs {}", counted(lanes as u32, "number")));
            }
            list(&values)
                .map(|bytes| Argument::Value(bytes.into_iter().chain(std::iter::repeat(0)).take(size).collect()))
        }
        (None, _) => Err("needs a value".into()),
        (_, Spec { bytes: Some(bytes), .. }) => Ok(Argument::Buffer(bytes.clone())),
        (_, Spec { data: Some(data), .. }) => list(data).map(Argument::Buffer),
        (_, Spec { length: Some(length), fill, seed, .. }) => {
            let cast = |from, bits| convert(from, scalar, Conversion::default(), bits);
            let indices = 0..*length as u32;
            let random = |index| match random_bits(seed.unwrap_or(0), index) {
                bits if scalar.is_float() => {
                    cast(Scalar::Double, (f64::from(bits >> 8) / f64::from(1 << 24)).to_bits())
                }
                bits => cast(Scalar::UInt, (bits % 100).into()),
            };
            Ok(Argument::Buffer(match fill.as_ref().and_then(Value::as_str) {
                Some("index") => indices.flat_map(|index| encoded(cast(Scalar::UInt, index.into()))).collect(),
                Some("random") => indices.map(random).flat_map(encoded).collect(),
                _ => list(&[fill.clone().unwrap_or(0.into())])?.repeat(indices.len()),
            }))
        }
        _ => Err("needs data, or a length".into()),
    }
}

/// Links depend on this never changing; `docs/links-and-scripts.md` states it.
fn random_bits(seed: u32, index: u32) -> u32 {
    let mix = |bits: u32| (bits ^ bits >> 16).wrapping_mul(0x045d_9f3b);
    let bits = mix(mix(index.wrapping_add(seed.wrapping_add(1).wrapping_mul(0x9e37_79b9))));
    bits ^ bits >> 16
}

/// Strings carry what JSON cannot: 64-bit integers, NaN and infinity.
fn number(scalar: Scalar, value: &Value) -> Result<u64, String> {
    let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().into());
    let real = text.parse::<f64>().ok();
    let bits = if scalar.is_float() {
        real.map(|real| convert(Scalar::Double, scalar, Conversion::default(), real.to_bits()))
    } else {
        let whole = text.parse::<i128>().ok().or(real.filter(|real| real.fract() == 0.0).map(|real| real as i128));
        whole.filter(|&whole| saturated(scalar, whole) == whole).map(|whole| whole as u64)
    };
    bits.ok_or_else(|| format!("cannot hold {}", quoted(&text)))
}
