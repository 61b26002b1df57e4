//! Fills a buffer or an image from a file. Errors continue a sentence about the argument.

use ndrange_compiler::arithmetic::{from_real, real, saturated, whole};
use ndrange_experiment::{DataShape, FileSpec, ImageSpec, Parameter, ParameterKind, PixelLayout};
use ndrange_text::with_article;
use ndrange_values::{Argument, ImageFormat, ImageShape, Number, Scalar};

use super::array::Array;

/// Gives `spec` with all that follows from the file filled in.
pub fn filled_from(array: &Array, parameter: &Parameter, spec: &FileSpec) -> Result<(FileSpec, Argument), String> {
    let named = FileSpec { name: spec.name.clone(), ..FileSpec::default() };
    if parameter.kind == ParameterKind::Image {
        let shape = image_shape(array, parameter, spec.image.as_ref().and_then(|image| image.format.as_deref()))?;
        let bytes = if array.is_picture {
            image_from_pixels(&array.bytes, shape.format)
        } else {
            numbers(array, shape.format.scalar)?
        };
        return Ok((FileSpec { image: Some(ImageSpec::of(shape)), ..named }, Argument::Image(bytes.into(), shape)));
    }
    if parameter.kind != ParameterKind::Buffer {
        return Err("is no buffer, so it cannot take a file".into());
    }
    let scalar = parameter.shown_as();
    let lanes = if parameter.is_struct {
        parameter.element_bytes / parameter.shown_as().size()
    } else {
        parameter.lanes.into()
    };
    let layout = array.is_picture.then(|| spec.layout.unwrap_or(PixelLayout::suiting(lanes.into())));
    let mut bytes = match layout {
        Some(PixelLayout::Packed) if scalar.is_float() || scalar.size() != 4 => {
            return Err("cannot hold a pixel in one number. That takes an int or a uint".into());
        }
        Some(layout) => laid_out(&array.bytes, layout, scalar, if scalar.is_float() { 1.0 } else { 255.0 }),
        None if parameter.is_struct && scalar == Scalar::UChar && array.scalar != scalar => {
            return Err("holds structs, so it takes only bytes".into());
        }
        None => numbers(array, scalar)?,
    };
    // A vector of three takes the room of four.
    if (lanes, parameter.scalars_per_element()) == (3, 4)
        && layout.map_or(array.shape.last() != Some(&4), |layout| layout == PixelLayout::Rgb)
    {
        let size = scalar.size() as usize;
        bytes = bytes
            .chunks(3 * size)
            .flat_map(|vector| vector.iter().copied().chain(std::iter::repeat_n(0, size)))
            .collect();
    }
    let length = Some(bytes.len() as u64 / u64::from(parameter.scalar.size()));
    Ok((FileSpec { length, layout, ..named }, Argument::Buffer(bytes.into())))
}

/// `spec` is what `filled_from` gave.
pub fn shape_in(array: &Array, parameter: &Parameter, spec: &FileSpec) -> DataShape {
    let elements = (spec.length.unwrap_or(0) / u64::from(parameter.scalars_per_element())) as u32;
    let size = match array.shape[..] {
        [height, width, ..]
            if array.is_picture || spec.image.is_some() || (width > 1 && height * width == elements) =>
        {
            [width, height]
        }
        [width] if spec.image.is_some() => [width, 1],
        _ => [elements, 1],
    };
    DataShape { size, layout: spec.layout }
}

fn image_shape(array: &Array, parameter: &Parameter, format: Option<&str>) -> Result<ImageShape, String> {
    let (size, channels) = match array.shape[..] {
        [width] => ([width, 1], 1),
        [height, width] => ([width, height], 1),
        [height, width, channels @ (1 | 2 | 4)] => ([width, height], channels as u8),
        _ => return Err("needs rows of texels with 1, 2 or 4 numbers each".into()),
    };
    let usual = match array.scalar {
        Scalar::UChar => ImageFormat { channels, ..ImageFormat::of_picture(parameter.texel()) },
        _ => ImageFormat { channels, scalar: parameter.texel(), is_normalized: false },
    };
    let format = parameter.format_given(format)?.unwrap_or(usual);
    match array.is_picture || format.channels == channels {
        true => Ok(ImageShape { size, format }),
        false => Err(format!("has the format {format}, and the file has {channels} numbers for each texel")),
    }
}

pub fn image_from_pixels(rgba: &[u8], format: ImageFormat) -> Vec<u8> {
    let white = if format.is_normalized {
        format.most().into()
    } else if format.scalar.is_float() {
        1.0
    } else {
        255.0
    };
    match format.channels {
        1 => laid_out(rgba, PixelLayout::Grey, format.scalar, white),
        2 => laid_out(
            &Vec::from_iter(rgba.chunks(4).flat_map(|pixel| [pixel[0], pixel[1]])),
            PixelLayout::Rgba,
            format.scalar,
            white,
        ),
        _ => laid_out(rgba, PixelLayout::Rgba, format.scalar, white),
    }
}

fn laid_out(rgba: &[u8], layout: PixelLayout, scalar: Scalar, white: f64) -> Vec<u8> {
    let channel = |channel: usize| rgba.chunks(4).map(move |pixel| pixel[channel]);
    let levels = match layout {
        PixelLayout::Packed => return rgba.into(),
        PixelLayout::Rgba => rgba.into(),
        // The weights of ITU-R BT.601, which most courses use.
        PixelLayout::Grey => Vec::from_iter(rgba.chunks(4).map(|pixel| {
            ((299 * u32::from(pixel[0]) + 587 * u32::from(pixel[1]) + 114 * u32::from(pixel[2]) + 500) / 1000) as u8
        })),
        PixelLayout::Rgb => rgba.chunks(4).flat_map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect(),
        PixelLayout::RgbPlanes | PixelLayout::RgbaPlanes => (0..layout.numbers() as usize).flat_map(channel).collect(),
    };
    let number = |level: u8| f64::from(level) * white / 255.0;
    let table = Vec::from_iter((0..=255).map(|level| {
        if scalar.is_float() { from_real(scalar, number(level)) } else { number(level).round() as u64 }.to_le_bytes()
    }));
    let mut bytes = Vec::with_capacity(levels.len() * scalar.size() as usize);
    levels.iter().for_each(|&level| bytes.extend_from_slice(&table[usize::from(level)][..scalar.size() as usize]));
    bytes
}

/// A float is rounded, and an integer must fit exactly.
fn numbers(array: &Array, to: Scalar) -> Result<Vec<u8>, String> {
    let from = array.scalar;
    if from == to {
        return Ok(array.bytes.clone());
    }
    let converted = |(place, bits): (usize, u64)| {
        let value = real(from, bits);
        let fitting = match (to.is_float(), from.is_float()) {
            (true, _) => Some(from_real(to, value)).filter(|&bits| real(to, bits).is_finite() || !value.is_finite()),
            (false, true) if value.fract() != 0.0 => None,
            (false, is_float) => Some(if is_float { value as i128 } else { whole(from, bits) })
                .filter(|&whole| saturated(to, whole) == whole)
                .map(|whole| whole as u64),
        };
        fitting.ok_or_else(|| {
            format!(
                "cannot take this file: number {} is {}, which {} cannot hold",
                place + 1,
                Number::of(from, bits),
                with_article(to.name())
            )
        })
    };
    Ok(to.bytes_of(&from.values_in(&array.bytes).enumerate().map(converted).collect::<Result<Vec<_>, _>>()?))
}
