//! What a kernel takes.

use ndrange_text::quoted;
use ndrange_values::{ImageFormat, ImageType, ResourceShape, Scalar};
use serde::{Deserialize, Serialize};

use crate::data_file::PixelLayout;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ParameterKind {
    Value,
    Buffer,
    Local,
    Image,
    Sampler,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Parameter {
    pub name: String,
    /// Its type, as it was declared.
    pub declared: String,
    pub kind: ParameterKind,
    pub is_const: bool,
    /// What it is counted in. A struct is counted in bytes.
    pub scalar: Scalar,
    pub is_struct: bool,
    pub lanes: u8,
    pub element_bytes: u32,
    /// Whether it stands for memory that CUDA declares outside the kernel's brackets. Such parameters come last.
    #[serde(default)]
    pub is_implicit: bool,
    /// Only WGSL's have one.
    #[serde(default)]
    pub resource: Option<ResourceShape>,
    /// With the type of the texels that the kernel reads or writes, if it does.
    #[serde(default)]
    pub image: Option<ImageType>,
    #[serde(default)]
    pub usage: Usage,
}

impl Parameter {
    /// A WGSL struct whose numbers are all of one type is filled and shown as those, though it is counted in bytes.
    pub fn shown_as(&self) -> Scalar {
        self.resource.as_ref().and_then(|shape| shape.only_number).unwrap_or(self.scalar)
    }

    /// Whether it is a resource variable of WGSL, which follows WebGPU's rules for buffers, textures and samplers.
    pub fn is_webgpu_resource(&self) -> bool {
        self.resource.is_some()
    }

    pub fn has_contents(&self) -> bool {
        matches!(self.kind, ParameterKind::Buffer | ParameterKind::Image)
    }

    /// The type in which the kernel reads or writes the channels of an image.
    pub fn texel(&self) -> Scalar {
        self.image.and_then(|image| image.texel).unwrap_or(Scalar::Float)
    }

    /// The format that is named, or else the one that the source declares.
    /// The error continues a sentence about the argument.
    pub fn format_given(&self, name: Option<&str>) -> Result<Option<ImageFormat>, String> {
        let declared = self.image.and_then(|image| image.format);
        let Some(name) = name else { return Ok(declared) };
        let Some(format) = ImageFormat::named(name) else {
            let name = quoted(name);
            return Err(format!("cannot have the format {name}. Use one such as rgba8unorm, r32float or rgba32uint"));
        };
        if let Some(declared) = declared
            && format != declared
        {
            return Err(format!("is declared as {declared}, so it cannot be {format}"));
        }
        // OpenCL lets any image be passed, so there this is a finding.
        if self.is_webgpu_resource() && format.texel() != self.texel() {
            return Err(format!("holds {}s, so it cannot be {format}", self.texel().name()));
        }
        Ok(Some(format))
    }

    /// An image is counted and shown in its format's own numbers.
    pub fn holding_image(&self, format: ImageFormat) -> Self {
        Self {
            scalar: format.scalar,
            lanes: format.channels,
            element_bytes: format.texel_bytes(),
            is_struct: false,
            resource: self.resource.clone().map(|shape| ResourceShape { only_number: None, ..shape }),
            ..self.clone()
        }
    }

    pub fn scalars_per_element(&self) -> u32 {
        self.element_bytes.div_ceil(self.scalar.size())
    }
}

/// What a kernel's code does with a parameter, as far as that matters to files. An axis is one of the launch's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Usage {
    pub is_only_written: bool,
    /// Whether it is an integer that stands for one of the data's sizes.
    pub is_size: bool,
    /// Whether each item has its own part of it. All of them read the same weights of a filter.
    pub follows_ids: bool,
    /// In `a[row * n + column]`, the index of the parameter `n`, and the axes that `row` and `column` come from.
    pub row_length: Option<usize>,
    pub row_axis: Option<usize>,
    pub column_axis: Option<usize>,
    pub channel_axis: Option<usize>,
    /// In `a[3 * i + 1]`, the 3.
    pub numbers_per_item: Option<u32>,
    /// How the kernel seems to expect a picture, if it has channels.
    pub layout: Option<PixelLayout>,
}

impl Usage {
    /// Whether an item takes one row and loops along it, as in the left factor of a product.
    pub fn is_read_by_rows(self) -> bool {
        self.row_axis.is_some() && self.column_axis.is_none()
    }

    pub fn is_read_by_columns(self) -> bool {
        self.column_axis.is_some() && self.row_axis.is_none()
    }
}
