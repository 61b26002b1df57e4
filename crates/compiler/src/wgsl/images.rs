//! Writes the functions through which a shader uses an image. An image lies in a buffer, as it is stored, so that every
//! format and sampler works on every adapter.

use ndrange_findings::Fault;
use ndrange_text::joined;
use ndrange_values::{ImageFormat, ImageShape, Sampler};

use super::accessors::Access;
use super::code::Code;
use super::pointers::texel_unit;
use super::report::Site;
use super::syntax::{LANES, number_type};
use super::writer::Writer;
use crate::ir::{Expression, Handle, ImageOperation, Variable};
use crate::types::{Scalar, Type};

/// One of the images that an operation may meet.
#[derive(Clone, Copy)]
struct Image {
    object: Handle<Variable>,
    shape: ImageShape,
}

/// The word of a texel that holds a channel, and the bits below that channel.
fn place_of(format: ImageFormat, channel: u32) -> (u32, u32) {
    let bit = 8 * channel * format.scalar.size();
    (bit / 32, bit % 32)
}

fn decoded(format: ImageFormat, channel: u32) -> String {
    let (word, below) = place_of(format, channel);
    let bits = 8 * format.scalar.size();
    let most = format.most();
    let stored = match (bits, format.scalar.is_signed()) {
        (32, false) => format!("word{word}"),
        (_, false) => format!("(word{word} >> {below}u) & {most:#x}u"),
        (_, true) => format!("i32(word{word} << {}u) >> {}u", 32 - bits - below, 32 - bits),
    };
    match format.scalar {
        Scalar::Float => format!("bitcast<f32>({stored})"),
        Scalar::Half => format!("unpack2x16float({stored}).x"),
        _ if format.is_normalized => format!("max(f32({stored}) / {most}.0, -1.0)"),
        _ => stored,
    }
}

/// A value that does not fit becomes the nearest that does.
fn encoded(format: ImageFormat, channel: u32) -> String {
    let value = format!("value.{}", LANES[channel as usize]);
    let most = format.most();
    let is_signed = format.scalar.is_signed();
    let bits = match format.scalar {
        Scalar::Float | Scalar::Int | Scalar::UInt => return format!("bitcast<u32>({value})"),
        Scalar::Half => format!("pack2x16float(vec2f(clamp({value}, -65504.0, 65504.0), 0.0))"),
        _ if format.is_normalized => {
            format!("u32(i32(round(clamp({value}, {}.0, 1.0) * {most}.0)))", -i32::from(is_signed))
        }
        _ if is_signed => format!("u32(clamp({value}, -{}, {most}))", most + 1),
        _ => format!("min({value}, {most}u)"),
    };
    format!("(({bits} & {:#x}u) << {}u)", u32::MAX >> (32 - 8 * format.scalar.size()), place_of(format, channel).1)
}

impl Writer<'_> {
    pub fn image_call(&mut self, operation: ImageOperation, image: &Expression, operands: &[Expression]) -> Code {
        let targets = self.facts.pointers.targets(image);
        let pointers = &self.facts.pointers;
        let known =
            targets.iter().map(|&target| Some(Image { object: target?, shape: *pointers.images.get(&target?)? }));
        let Some(images) = known.collect::<Option<Vec<_>>>() else {
            return self.refuse("WGSL cannot tell which image this is");
        };
        if let ImageOperation::Read(texel) | ImageOperation::Write(texel) = operation
            && images.iter().any(|own| own.shape.format.texel() != texel)
        {
            return self.refuse("This function does not suit the image's format");
        }
        let (parameters, mut given) = match operation {
            ImageOperation::Size => (Vec::new(), Vec::new()),
            ImageOperation::Read(texel) => {
                let refused = Sampler::refused_flags(operands[1].ty != Type::Number(Scalar::Float, 2), texel);
                (
                    vec!["flags: u32".into(), "at: vec2f".into()],
                    vec![self.sampler(&operands[0], refused), Code::call("vec2f", self.value(&operands[1]))],
                )
            }
            ImageOperation::Write(texel) => (
                vec!["at: vec2i".into(), format!("value: {}", number_type(texel, 4))],
                vec![self.value(&operands[0]), self.value(&operands[1])],
            ),
        };
        let functions = Vec::from_iter(images.iter().map(|&image| self.image_function(operation, image)));
        let site = |Image { object, shape }: &Image| {
            let image = self.facts.program.variables[*object].name.clone();
            let writes = matches!(operation, ImageOperation::Write(_));
            Site::plain(self.line, Fault::OutsideImage { image, at: [0; 2], size: shape.size, writes })
        };
        given.push(Code::Primary(self.site(images.iter().map(site).collect())));
        if let [only] = &functions[..] {
            return Code::call(only, joined(given, ", "));
        }
        let chooser = self.helper(functions.join("__"), |writer| {
            let passed = joined(
                parameters.iter().map(|own: &String| format!("{}, ", own.split(':').next().unwrap_or_default())),
                "",
            );
            let (result, gives) = match operation {
                ImageOperation::Size => (" -> vec2i".into(), "return "),
                ImageOperation::Read(texel) => (format!(" -> {}", number_type(texel, 4)), "return "),
                ImageOperation::Write(_) => (String::new(), ""),
            };
            let choice = |(place, (function, image)): (usize, (&String, &Image))| {
                let test = if place + 1 < images.len() {
                    format!("if a_.x == {} ", writer.start_of(Some(image.object)))
                } else {
                    String::new()
                };
                format!("{test}{{ {gives}{function}({passed}site + {place}u); }}")
            };
            let choices = joined(functions.iter().zip(&images).enumerate().map(choice), "\n    else ");
            format!(
                "(a_: vec2i, {}site: u32){result} {{\n    {choices}\n}}",
                joined(parameters.iter().map(|own| format!("{own}, ")), "")
            )
        });
        Code::call(chooser, format!("{}, {}", self.pointer(image), joined(given, ", ")))
    }

    fn sampler(&mut self, flags: &Expression, refused: u32) -> Code {
        let code = self.value(flags);
        if flags.constant().is_some_and(|lanes| Sampler(lanes[0] as u32).without(refused).0 == lanes[0] as u32) {
            return code;
        }
        let site = self.site(vec![Site::plain(self.line, Fault::UndefinedSampler)]);
        Code::call(self.library("defined_sampler"), format!("{code}, {refused}u, {site}"))
    }

    fn image_function(&mut self, operation: ImageOperation, image: Image) -> String {
        let name = &self.facts.storage.homes[&image.object].name;
        let [width, height] = image.shape.size;
        match operation {
            ImageOperation::Size => self.helper(format!("image_size_{name}"), |_| format!("(site: u32) -> vec2i {{ return vec2i({width}, {height}); }}")),
            ImageOperation::Write(_) => self.helper(format!("write_image_{name}"), |writer| writer.texel_writer(image)),
            ImageOperation::Read(texel) => self.helper(format!("read_image_{name}"), |writer| {
                let fetch = writer.helper(format!("read_texel_{name}"), |writer| writer.texel_reader(image));
                let tap = |x: &str, y: &str| format!("{fetch}(flags, vec2i(taps.{x}.x, taps.{y}.y), site)");
                let row = |y: &str| format!("mix({}, {}, taps.weight.x)", tap("near", y), tap("far", y));
                let linear = match texel {
                    Scalar::Float => format!("    if any(taps.weight > vec2f()) {{\n        let upper = {};\n        let lower = {};\n        return mix(upper, lower, taps.weight.y);\n    }}\n", row("near"), row("far")),
                    _ => String::new(),
                };
                format!(
                    "(flags: u32, at: vec2f, site: u32) -> {} {{\n    let taps = {}(flags, at, vec2i({width}, {height}));\n{linear}    return {fetch}(flags, taps.near, site);\n}}",
                    number_type(texel, 4),
                    writer.library("image_taps")
                )
            }),
        }
    }

    /// The function that moves one word of a texel, with the index of each such word.
    fn texel_words(&mut self, Image { object, shape }: Image, access: Access) -> (String, Vec<String>) {
        let unit = texel_unit(shape.format);
        let bytes = shape.format.texel_bytes();
        let grain = self.facts.pointers.objects[&object].grain;
        let index = |word: u32| format!("(at.y * {} + at.x) * {} + {}", shape.size[0], bytes / grain, 4 * word / grain);
        (self.accessor(&[Some(object)].into(), access, unit), (0..bytes.div_ceil(4)).map(index).collect())
    }

    fn texel_reader(&mut self, image: Image) -> String {
        let ImageShape { size: [width, height], format } = image.shape;
        let (read, indices) = self.texel_words(image, Access::Read);
        let ty = number_type(format.texel(), 4);
        let report = self.library("report_texel");
        let words = joined(
            indices.iter().enumerate().map(|(word, index)| format!("    let word{word} = {read}({index}, site);\n")),
            "",
        );
        let channel = |channel: u32| {
            if channel < format.channels.into() { decoded(format, channel) } else { u8::from(channel == 3).to_string() }
        };
        format!(
            "(flags: u32, at: vec2i, site: u32) -> {ty} {{\n    if any(vec2u(at) >= vec2u({width}, {height})) {{\n        \
             if (flags & 14u) != 4u {{ {report}(site, at); }}\n        return {ty}(0, 0, 0, {});\n    }}\n{words}    return {ty}({});\n}}",
            u8::from(format.channels < 4),
            joined((0..4).map(channel), ", ")
        )
    }

    fn texel_writer(&mut self, image: Image) -> String {
        let ImageShape { size: [width, height], format } = image.shape;
        let (write, indices) = self.texel_words(image, Access::Write);
        let store = |(word, index): (u32, &String)| {
            let channels = (0..format.channels.into()).filter(|&channel| place_of(format, channel).0 == word);
            format!(
                "    {write}({index}, {}, site);\n",
                joined(channels.map(|channel| encoded(format, channel)), "\n        | ")
            )
        };
        format!(
            "(at: vec2i, value: {}, site: u32) {{\n    if any(vec2u(at) >= vec2u({width}, {height})) {{\n        {}(site, at);\n        return;\n    }}\n{}}}",
            number_type(format.texel(), 4),
            self.library("report_texel"),
            joined((0..).zip(&indices).map(store), "")
        )
    }
}
