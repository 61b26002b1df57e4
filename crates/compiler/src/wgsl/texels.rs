//! Writes the functions that read and write one texel. An image lies in a buffer, as it is stored, so that every format
//! and sampler works on every adapter.

use ndrange_text::joined;
use ndrange_values::{ImageFormat, ImageShape};

use super::accessors::Access;
use super::pointers::texel_unit;
use super::syntax::{LANES, WORD_BYTES, number_type};
use super::writer::Writer;
use crate::ir::{Handle, Variable};
use crate::types::Scalar;

/// Red, green, blue and alpha.
const CHANNELS: u32 = 4;
const ALPHA: u32 = 3;

/// One of the images that an operation may meet.
#[derive(Clone, Copy)]
pub struct Image {
    pub object: Handle<Variable>,
    pub shape: ImageShape,
}

impl Writer<'_> {
    pub fn texel_reader_definition(&mut self, image: Image) -> String {
        let ImageShape { size: [width, height], format } = image.shape;
        let read = self.texel_accessor(image, Access::Read);
        let mut words = String::new();
        for (word, index) in self.texel_word_indices(image).iter().enumerate() {
            words += &format!("    let word{word} = {read}({index}, site);\n");
        }
        let ty = number_type(format.texel(), 4);
        let report = self.library("report_texel");
        let border_alpha = u8::from(u32::from(format.channels) < CHANNELS);
        let channels = joined((0..CHANNELS).map(|channel| decoded(format, channel)), ", ");
        // The flags are tested for a sampler that clamps to the border, for which a texel outside is no fault.
        format!(
            "(flags: u32, at: vec2i, site: u32) -> {ty} {{\n    \
             if any(vec2u(at) >= vec2u({width}, {height})) {{\n        \
             if (flags & 14u) != 4u {{ {report}(site, at); }}\n        \
             return {ty}(0, 0, 0, {border_alpha});\n    \
             }}\n\
             {words}    return {ty}({channels});\n}}"
        )
    }

    pub fn texel_writer_definition(&mut self, image: Image) -> String {
        let ImageShape { size: [width, height], format } = image.shape;
        let write = self.texel_accessor(image, Access::Write);
        let mut words = String::new();
        for (word, index) in (0..).zip(self.texel_word_indices(image)) {
            let channels = (0..format.channels.into()).filter(|&channel| position_of(format, channel).word == word);
            let bits = joined(channels.map(|channel| encoded(format, channel)), "\n        | ");
            words += &format!("    {write}({index}, {bits}, site);\n");
        }
        let ty = number_type(format.texel(), 4);
        let report = self.library("report_texel");
        format!(
            "(at: vec2i, value: {ty}, site: u32) {{\n    \
             if any(vec2u(at) >= vec2u({width}, {height})) {{\n        \
             {report}(site, at);\n        \
             return;\n    \
             }}\n\
             {words}}}"
        )
    }

    /// The function that moves one word of a texel.
    fn texel_accessor(&mut self, image: Image, access: Access) -> String {
        self.accessor(&[Some(image.object)].into(), access, texel_unit(image.shape.format))
    }

    /// The index of each word of the texel `at`.
    fn texel_word_indices(&self, image: Image) -> Vec<String> {
        let [width, _] = image.shape.size;
        let texel_bytes = image.shape.format.texel_bytes();
        let granularity = self.analysis.pointers.objects[&image.object].granularity;
        let stride = texel_bytes / granularity;
        let index = |word: u32| format!("(at.y * {width} + at.x) * {stride} + {}", WORD_BYTES * word / granularity);
        (0..texel_bytes.div_ceil(WORD_BYTES)).map(index).collect()
    }
}

/// Where a channel lies in a texel.
struct ChannelPosition {
    word: u32,
    bits_below: u32,
}

fn position_of(format: ImageFormat, channel: u32) -> ChannelPosition {
    let bit = 8 * channel * format.scalar.size();
    ChannelPosition { word: bit / u32::BITS, bits_below: bit % u32::BITS }
}

/// A channel's value, from `word0`, `word1` and so on. One that the format lacks is 0, or 1 for alpha.
fn decoded(format: ImageFormat, channel: u32) -> String {
    if channel >= format.channels.into() {
        return u8::from(channel == ALPHA).to_string();
    }
    let ChannelPosition { word, bits_below } = position_of(format, channel);
    let spare_bits = u32::BITS - 8 * format.scalar.size();
    let most = format.most();
    let stored = if format.scalar.is_signed() {
        format!("i32(word{word} << {}u) >> {spare_bits}u", spare_bits - bits_below)
    } else if spare_bits == 0 {
        format!("word{word}")
    } else {
        format!("(word{word} >> {bits_below}u) & {most:#x}u")
    };
    match format.scalar {
        Scalar::Float => format!("bitcast<f32>({stored})"),
        Scalar::Half => format!("unpack2x16float({stored}).x"),
        _ if format.is_normalized => format!("max(f32({stored}) / {most}.0, -1.0)"),
        _ => stored,
    }
}

/// A channel of `value`, at its position in its word. A value that does not fit becomes the nearest that does.
fn encoded(format: ImageFormat, channel: u32) -> String {
    let value = format!("value.{}", LANES[channel as usize]);
    let bits = match format.scalar {
        Scalar::Float | Scalar::Int | Scalar::UInt => return format!("bitcast<u32>({value})"),
        Scalar::Half => format!("pack2x16float(vec2f(clamp({value}, -65504.0, 65504.0), 0.0))"),
        _ => as_small_integer(format, &value),
    };
    let mask = u32::MAX >> (u32::BITS - 8 * format.scalar.size());
    format!("(({bits} & {mask:#x}u) << {}u)", position_of(format, channel).bits_below)
}

fn as_small_integer(format: ImageFormat, value: &str) -> String {
    let most = format.most();
    let is_signed = format.scalar.is_signed();
    if format.is_normalized {
        let least = if is_signed { -1 } else { 0 };
        format!("u32(i32(round(clamp({value}, {least}.0, 1.0) * {most}.0)))")
    } else if is_signed {
        format!("u32(clamp({value}, -{}, {most}))", most + 1)
    } else {
        format!("min({value}, {most}u)")
    }
}
