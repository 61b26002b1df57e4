//! The first guess at each argument. What the code does with a parameter decides, and otherwise its name.

use ndrange_experiment::{DataShape, Fill, Filling, KernelData, Parameter, ParameterKind, Spec, Usage, set_member};
use ndrange_launch::{Range, volume};
use ndrange_values::{ResourceShape, Scalar, StructMember};
use serde_json::Value;

use super::file_sizes::FileSizes;
use super::images::{guessed_image, guessed_sampler};
use super::names::{INPUT_NAMES, OUTPUT_NAMES, SHAPE_NAMES, element_count, is_named, named_axis};
use super::roles::{Role, problem_sizes};
use super::uses::{ParameterUse, Uses};

/// The width of a filter.
const WINDOW: u64 = 3;
/// A member of a WGSL struct with more numbers than a 4 × 4 matrix is filled as a buffer is.
const MOST_NUMBERS_IN_A_MEMBER: usize = 16;
const MOST_STRUCT_BYTES: u32 = 1 << 16;

/// What is known of the problem apart from its launch.
#[derive(Clone, Copy, Default)]
pub struct Known<'a> {
    /// Where files give one.
    pub shape: Option<DataShape>,
    /// The size along each axis, where a trial chooses it.
    pub sizes: Option<[u64; 3]>,
    /// What the visitor or their host code gives for each parameter. It may be shorter.
    pub given: &'a [Option<Spec>],
}

pub struct FirstGuess {
    pub specs: Vec<Spec>,
    /// The size of the problem along each axis.
    pub sizes: [u64; 3],
}

/// Sizes follow what is known, and otherwise the launch.
pub fn first_guess(data: KernelData, uses: &Uses, range: &Range, known: Known) -> FirstGuess {
    let guesser = Guesser::new(data, uses, range, known);
    let mut specs = Vec::new();
    for (index, parameter) in data.parameters.iter().enumerate() {
        specs.push(match parameter.kind {
            ParameterKind::Image => guessed_image(parameter, guesser.image_size()),
            ParameterKind::Sampler => guessed_sampler(parameter),
            ParameterKind::Local => Spec::Local(volume(range.group).saturating_mul(parameter.element_bytes)),
            ParameterKind::Buffer => guesser.buffer(index, parameter, uses.parameters[index]),
            ParameterKind::Value => guesser.value(index, parameter),
        });
    }
    FirstGuess { specs, sizes: guesser.sizes }
}

/// What the guesses for one launch go by.
struct Guesser<'a> {
    parameters: &'a [Parameter],
    uses: &'a Uses,
    file_sizes: FileSizes<'a>,
    range: &'a Range,
    data: Option<DataShape>,
    /// The size of the data along each axis, if it has more than one row.
    picture_sizes: Option<[u64; 3]>,
    /// The size of the problem along each axis: that of the data, or where the range ends without its padding.
    sizes: [u64; 3],
    /// How many elements a buffer gets.
    buffer_length: u64,
    /// The parameter that is likely to be the output because of where it stands.
    trailing_output: Option<usize>,
}

impl<'a> Guesser<'a> {
    fn new(files: KernelData<'a>, uses: &'a Uses, range: &'a Range, known: Known) -> Self {
        let parameters = files.parameters;
        let data = known.shape;
        let picture = data.filter(|data| data.has_rows());
        let picture_sizes =
            picture.map(|picture| [picture.size[0].into(), picture.size[1].into(), picture.channels().into()]);
        let data_sizes = data.and_then(|data| files.extent(data, range.dim()));
        let of_launch = known.sizes.unwrap_or_else(|| problem_sizes(uses, range, known.given));
        let buffer_sizes = match data_sizes {
            // A launch that only rounds the data's size up to whole groups needs a guard, and no longer buffers.
            Some(sizes) if rounds_up_to(sizes, range) => sizes,
            _ => of_launch,
        };
        Self {
            parameters,
            uses,
            file_sizes: FileSizes::new(files, uses, data),
            range,
            data,
            picture_sizes,
            sizes: data_sizes.unwrap_or(of_launch),
            buffer_length: element_count(buffer_sizes),
            trailing_output: trailing_output(parameters),
        }
    }

    fn image_size(&self) -> [u32; 2] {
        match self.data {
            Some(data) => data.size,
            None => [self.sizes[0], self.sizes[1]].map(|side| side.try_into().unwrap_or(u32::MAX)),
        }
    }

    fn buffer(&self, index: usize, parameter: &Parameter, usage: ParameterUse) -> Spec {
        let is_output = self.is_output(index, parameter, usage);
        let has_mixed_types = parameter.is_struct && parameter.shown_as() == parameter.scalar;
        let fill = if is_output || has_mixed_types { Fill::zero() } else { Fill::Index };
        let filled = |length| Spec::Filled(Filling { length: Some(length), fill: Some(fill), seed: None });
        let length = self.length_of(parameter.usage);
        let Some(shape) = &parameter.resource else {
            return filled(length.saturating_mul(parameter.scalars_per_element().into()));
        };

        let bytes = length.saturating_mul(shape.stride.into()).saturating_add(shape.fixed_bytes.into());
        let buffer = filled(bytes / u64::from(parameter.scalar.size()));
        // A shader takes its plain values in buffers too, as a struct or as one number.
        let is_one_number = parameter.is_const && matches!(&shape.members[..], [only] if only.count == Some(1));
        let holds_values = is_one_number || (parameter.is_struct && !is_output);
        if !holds_values {
            return buffer;
        }
        match self.member_values(index, shape) {
            Some(values) if shape.members.iter().all(|member| short_count(member).is_some()) => Spec::Value(values),
            Some(values) => buffer.with_value(values),
            None => buffer,
        }
    }

    /// In elements.
    fn length_of(&self, usage: Usage) -> u64 {
        let row_length = usage.row_length.and_then(|index| self.size_of(index));
        let has_both_axes = usage.row_axis.is_some() && usage.column_axis.is_some();
        let [width, height, depth] = self.sizes;
        let by_launch = if self.data.is_none() && self.range.dim() == 2 && self.uses.has_matrices() && !has_both_axes {
            // It may be a factor of a product, whose other side is not the launch's.
            element_count([width.max(height), width.max(height), depth])
        } else {
            self.buffer_length
        };
        self.file_sizes.length_of(usage, row_length, self.sizes).unwrap_or(by_launch)
    }

    fn is_output(&self, index: usize, parameter: &Parameter, usage: ParameterUse) -> bool {
        if usage.is_read != usage.is_written {
            return usage.is_written;
        }
        // CUDA starts a `__device__` variable as zeros.
        if parameter.is_implicit {
            return true;
        }
        // What is both read and written may be a sum that starts at 0, or data that is changed in place.
        let is_trailing_output = self.trailing_output == Some(index) && (usage.is_added_to || !usage.is_read);
        !parameter.is_const && (is_named(&parameter.name, &OUTPUT_NAMES) || is_trailing_output)
    }

    fn value(&self, index: usize, parameter: &Parameter) -> Spec {
        if parameter.is_webgpu_resource() && parameter.lanes > 1 && is_named(&parameter.name, &SHAPE_NAMES) {
            return Spec::Value(self.sizes_as_vector(parameter.lanes).into());
        }
        if parameter.is_struct {
            return Spec::Bytes(vec![0; parameter.element_bytes.min(MOST_STRUCT_BYTES) as usize]);
        }
        let can_hold_a_size = !parameter.scalar.is_float() && parameter.scalar.size() >= Scalar::Int.size();
        let size = if can_hold_a_size { self.size_of(index) } else { self.file_sizes.value_of(index) };
        Spec::Value(size.unwrap_or(fallback_value(parameter.scalar)).into())
    }

    /// The size that an integer seems to stand for.
    fn size_of(&self, slot: usize) -> Option<u64> {
        let integer = self.uses.integers.iter().find(|integer| integer.slot == slot);
        let name = integer.map_or_else(|| &self.parameters[slot].name, |integer| &integer.name);
        let from_files = match self.parameters.get(slot) {
            Some(_) => self.file_sizes.value_of(slot),
            None => self.file_sizes.by_name(name).or(self.file_sizes.by_letter(name)),
        };
        if from_files.is_some() {
            return from_files;
        }
        let usage = self.uses.parameters[slot];
        if !usage.is_window
            && let Some(picture_sizes) = self.picture_sizes
            && let Some(axis) = named_axis(name)
        {
            return Some(picture_sizes[axis]);
        }
        self.size_in_role(Role::of(name, usage, self.range.dim()))
    }

    fn size_by_name(&self, name: &str) -> Option<u64> {
        self.size_in_role(Role::by_name(name))
    }

    fn size_in_role(&self, role: Role) -> Option<u64> {
        match role {
            Role::Window => Some(WINDOW),
            Role::Start => Some(0),
            Role::Side(axis) => Some(self.sizes[axis]),
            Role::Count => Some(element_count(self.sizes)),
            Role::GroupSize => Some(self.range.group[0].into()),
            Role::Other => None,
        }
    }

    fn sizes_as_vector(&self, lanes: u8) -> Vec<Value> {
        self.sizes.into_iter().chain([1]).take(lanes.into()).map(Value::from).collect()
    }

    /// For the short members of a WGSL struct. `None` if it has none.
    fn member_values(&self, parameter: usize, shape: &ResourceShape) -> Option<Value> {
        let variable = &self.parameters[parameter].name;
        let mut values = Value::Null;
        for member in &shape.members {
            let Some(count) = short_count(member) else { continue };
            let name = member.name.rsplit('.').find(|name| !name.is_empty()).unwrap_or(variable);
            let is_vector = member.count == Some(1) && (2..=4).contains(&count);
            let numbers = if is_vector && is_named(name, &SHAPE_NAMES) {
                self.sizes_as_vector(member.lanes)
            } else if let Some(integer) = self.uses.integers.iter().find(|integer| integer.is_member(parameter, member))
            {
                vec![self.size_of(integer.slot).unwrap_or(1).into()]
            } else {
                // A float called `m` or `k` is seldom a size.
                let may_be_a_size = !member.scalar.is_float() || name.len() > 2;
                let from_files = self.file_sizes.by_name(name).or(self.file_sizes.by_letter(name));
                let size = from_files.or(self.size_by_name(name)).filter(|_| may_be_a_size);
                vec![size.unwrap_or(fallback_value(member.scalar)).into(); count]
            };
            set_member(&mut values, &member.name, numbers);
        }
        if values.is_null() { None } else { Some(values) }
    }
}

/// Whether the range is `sizes`, rounded up to whole groups.
fn rounds_up_to(sizes: [u64; 3], range: &Range) -> bool {
    (0..3).all(|axis| sizes[axis].next_multiple_of(range.group[axis].max(1).into()) == u64::from(range.extent[axis]))
}

/// The last of several buffers, unless a name tells that it is an input or that some buffer is the output.
fn trailing_output(parameters: &[Parameter]) -> Option<usize> {
    let is_buffer = |parameter: &Parameter| parameter.kind == ParameterKind::Buffer && !parameter.is_implicit;
    let first = parameters.iter().position(is_buffer)?;
    let last = parameters.iter().rposition(is_buffer)?;
    let names_an_output =
        parameters.iter().any(|parameter| is_buffer(parameter) && is_named(&parameter.name, &OUTPUT_NAMES));
    if first == last || names_an_output || is_named(&parameters[last].name, &INPUT_NAMES) {
        return None;
    }
    Some(last)
}

/// The numbers in a member, if they are few enough to be guessed one by one.
fn short_count(member: &StructMember) -> Option<usize> {
    member.numbers().filter(|&count| count <= MOST_NUMBERS_IN_A_MEMBER)
}

/// For a number of which nothing is known. A float is often a factor, and one of 1 would change nothing.
fn fallback_value(scalar: Scalar) -> u64 {
    if scalar.is_float() { 2 } else { 1 }
}
