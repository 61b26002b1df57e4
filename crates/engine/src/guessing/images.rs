//! The guesses for images and samplers.

use ndrange_experiment::{Fill, ImageSpec, Parameter, SAMPLE_PICTURES, Spec};
use ndrange_values::{ImageFormat, ImageShape};

use crate::arguments::MAX_IMAGE_SIDE;

/// An image that the kernel reads gets a sample picture, and any other starts as zeros.
pub fn guessed_image(parameter: &Parameter, size: [u32; 2]) -> Spec {
    let declared_format = parameter.image.and_then(|image| image.format);
    let format = declared_format.unwrap_or(ImageFormat::of_picture(parameter.texel()));
    let is_read = parameter.image.is_some_and(|image| image.reads);
    let fill = if is_read { Fill::Picture(SAMPLE_PICTURES[0].into()) } else { Fill::zero() };
    let shape = ImageShape { size: size.map(|side| side.clamp(1, MAX_IMAGE_SIDE)), format };
    Spec::Image(ImageSpec { fill: Some(fill), ..ImageSpec::of(shape) })
}

pub fn guessed_sampler(parameter: &Parameter) -> Spec {
    let filter = if parameter.is_webgpu_resource() { "CLK_FILTER_LINEAR" } else { "CLK_FILTER_NEAREST" };
    Spec::Sampler(format!("CLK_ADDRESS_CLAMP_TO_EDGE | {filter}"))
}
