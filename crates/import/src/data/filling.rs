//! Fills a buffer or an image from a file.

use ndrange_compiler::arithmetic::{from_real, real, saturated, whole};
use ndrange_experiment::{DataShape, FileSpec, ImageSpec, Parameter, ParameterKind, PixelLayout};
use ndrange_values::{Argument, ImageFormat, ImageShape, Number, Scalar};

use super::array::Array;
use super::errors::FillError;
use super::pixels::Pixels;

/// Gives the argument, and `spec` with all that follows from the file filled in.
/// The error continues a sentence about the argument.
pub fn filled_from(array: &Array, parameter: &Parameter, spec: &FileSpec) -> Result<(FileSpec, Argument), String> {
    fill(array, parameter, spec).map_err(|error| error.to_string())
}

pub fn fill(array: &Array, parameter: &Parameter, spec: &FileSpec) -> Result<(FileSpec, Argument), FillError> {
    match parameter.kind {
        ParameterKind::Image => fill_image(array, parameter, spec),
        ParameterKind::Buffer => fill_buffer(array, parameter, spec),
        _ => Err(FillError::NoBuffer),
    }
}

fn fill_image(array: &Array, parameter: &Parameter, spec: &FileSpec) -> Result<(FileSpec, Argument), FillError> {
    let format_name = spec.image.as_ref().and_then(|image| image.format.as_deref());
    let shape = image_shape(array, parameter, format_name)?;
    let bytes = match array.white {
        Some(white) => Pixels { rgba: &array.bytes, white }.as_image(shape.format),
        None => bytes_as(array, shape.format.scalar)?,
    };
    let spec = FileSpec { name: spec.name.clone(), image: Some(ImageSpec::of(shape)), ..FileSpec::default() };
    Ok((spec, Argument::Image(bytes.into(), shape)))
}

fn fill_buffer(array: &Array, parameter: &Parameter, spec: &FileSpec) -> Result<(FileSpec, Argument), FillError> {
    let scalar = parameter.shown_as();
    let lanes = if parameter.is_struct { parameter.element_bytes / scalar.size() } else { parameter.lanes.into() };
    let layout = array.is_picture().then(|| spec.layout.unwrap_or(PixelLayout::for_channels(lanes.into())));
    let mut bytes = match layout.zip(array.white) {
        Some((layout, white)) => pixels_as(Pixels { rgba: &array.bytes, white }, layout, scalar)?,
        None if parameter.is_struct && scalar == Scalar::UChar && array.scalar != scalar => {
            return Err(FillError::StructNeedsBytes);
        }
        None => bytes_as(array, scalar)?,
    };
    let comes_in_threes = match layout {
        Some(layout) => layout == PixelLayout::Rgb,
        None => array.shape.last() != Some(&4),
    };
    if lanes == 3 && parameter.scalars_per_element() == 4 && comes_in_threes {
        bytes = with_fourth_lanes(&bytes, scalar);
    }
    let length = Some(bytes.len() as u64 / u64::from(parameter.scalar.size()));
    Ok((FileSpec { name: spec.name.clone(), length, layout, image: None }, Argument::Buffer(bytes.into())))
}

fn pixels_as(pixels: Pixels, layout: PixelLayout, scalar: Scalar) -> Result<Vec<u8>, FillError> {
    if layout == PixelLayout::Packed && (scalar.is_float() || scalar.size() != 4) {
        return Err(FillError::CannotPackPixels);
    }
    if scalar == Scalar::Short {
        let level = pixels.highest(layout);
        if i16::try_from(level).is_err() {
            return Err(FillError::LevelTooHigh { level, scalar });
        }
    }
    Ok(pixels.as_buffer(layout, scalar))
}

/// A vector of three takes the room of four, so each gets a 0 at its end.
fn with_fourth_lanes(bytes: &[u8], scalar: Scalar) -> Vec<u8> {
    let size = scalar.size() as usize;
    let mut padded = Vec::new();
    for vector in bytes.chunks(3 * size) {
        padded.extend_from_slice(vector);
        padded.resize(padded.len() + size, 0);
    }
    padded
}

/// The width and the height that the file has in this argument. `spec` is what `filled_from` gave.
pub fn shape_in(array: &Array, parameter: &Parameter, spec: &FileSpec) -> DataShape {
    let elements = (spec.length.unwrap_or(0) / u64::from(parameter.scalars_per_element())) as u32;
    let is_image = spec.image.is_some();
    if let [first, second, last] = array.shape[..]
        && !array.is_picture()
        && !is_image
        && first * second * last == elements
    {
        // A short last axis holds the channels of a picture. Otherwise the first counts the slices of a volume.
        let (size, depth) = if last <= 4 { ([second, first], last) } else { ([last, second], first) };
        return DataShape { size, depth, layout: None };
    }
    let size = match array.shape[..] {
        [height, width, ..] if array.is_picture() || is_image || (width > 1 && height * width == elements) => {
            [width, height]
        }
        [width] if is_image => [width, 1],
        _ => [elements, 1],
    };
    DataShape { size, depth: 1, layout: spec.layout }
}

fn image_shape(array: &Array, parameter: &Parameter, format_name: Option<&str>) -> Result<ImageShape, FillError> {
    let (size, channels) = match array.shape[..] {
        [width] => ([width, 1], 1),
        [height, width] => ([width, height], 1),
        [height, width, channels @ (1 | 2 | 4)] => ([width, height], channels as u8),
        _ => return Err(FillError::NoTexels),
    };
    let usual_format = match array.scalar {
        Scalar::UChar => ImageFormat { channels, ..ImageFormat::of_picture(parameter.texel()) },
        Scalar::UShort if array.is_picture() && parameter.texel() != Scalar::Int => {
            ImageFormat { scalar: Scalar::UShort, ..ImageFormat::of_picture(parameter.texel()) }
        }
        _ => ImageFormat { channels, scalar: parameter.texel(), is_normalized: false },
    };
    let format = parameter.format_given(format_name).map_err(FillError::Format)?.unwrap_or(usual_format);
    if !array.is_picture() && format.channels != channels {
        return Err(FillError::OtherChannels { format, channels });
    }
    Ok(ImageShape { size, format })
}

/// The array's numbers, converted to another type.
fn bytes_as(array: &Array, to: Scalar) -> Result<Vec<u8>, FillError> {
    let from = array.scalar;
    if from == to {
        return Ok(array.bytes.clone());
    }
    let mut numbers = Vec::new();
    for (index, bits) in from.values_in(&array.bytes).enumerate() {
        let Some(number) = converted(from, to, bits) else {
            return Err(FillError::OutOfRange { index, number: Number::of(from, bits), scalar: to });
        };
        numbers.push(number);
    }
    Ok(to.bytes_of(&numbers))
}

/// A float is rounded but must not overflow, and an integer must fit exactly.
fn converted(from: Scalar, to: Scalar, bits: u64) -> Option<u64> {
    let value = real(from, bits);
    if to.is_float() {
        let rounded = from_real(to, value);
        let overflows = value.is_finite() && !real(to, rounded).is_finite();
        return (!overflows).then_some(rounded);
    }
    if from.is_float() && value.fract() != 0.0 {
        return None;
    }
    let integer = if from.is_float() { value as i128 } else { whole(from, bits) };
    (saturated(to, integer) == integer).then_some(integer as u64)
}
