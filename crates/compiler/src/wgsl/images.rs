//! Writes the operations on images. `texels.rs` has the functions that move a single texel.

use ndrange_findings::Fault;
use ndrange_text::joined;
use ndrange_values::Sampler;

use super::code::Code;
use super::report::Site;
use super::syntax::number_type;
use super::texels::Image;
use super::writer::Writer;
use crate::ir::{Expression, ImageOperation};
use crate::types::{Scalar, Type};

impl Writer<'_> {
    pub fn image_call(&mut self, operation: ImageOperation, image: &Expression, operands: &[Expression]) -> Code {
        let Some(images) = self.possible_images(image) else {
            return self.refuse("WGSL cannot tell which image this is");
        };
        if let ImageOperation::Read(texel) | ImageOperation::Write(texel) = operation
            && images.iter().any(|image| image.shape.format.texel() != texel)
        {
            return self.refuse("This function does not suit the image's format");
        }
        let mut arguments = self.image_arguments(operation, operands);
        let functions = Vec::from_iter(images.iter().map(|&image| self.image_function(operation, image)));
        let sites = images.iter().map(|&image| self.image_site(operation, image)).collect();
        arguments.push(Code::Primary(self.add_sites(sites)));
        let arguments = joined(arguments, ", ");
        if let [function] = &functions[..] {
            return Code::call(function, arguments);
        }
        let name = functions.join("__");
        let chooser = self.helper(name, |writer| writer.image_chooser_definition(operation, &images, &functions));
        Code::call(chooser, format!("{}, {arguments}", self.pointer(image)))
    }

    /// `None` if the pointer may point to something else.
    fn possible_images(&self, pointer: &Expression) -> Option<Vec<Image>> {
        let mut images = Vec::new();
        for target in self.analysis.pointers.targets(pointer) {
            let object = target?;
            images.push(Image { object, shape: *self.analysis.pointers.images.get(&object)? });
        }
        Some(images)
    }

    fn image_arguments(&mut self, operation: ImageOperation, operands: &[Expression]) -> Vec<Code> {
        match operation {
            ImageOperation::Size => Vec::new(),
            ImageOperation::Read(texel) => {
                let coordinates = &operands[1];
                let has_integer_coordinates = coordinates.ty != Type::Number(Scalar::Float, 2);
                let sampler = self.sampler(&operands[0], Sampler::refused_flags(has_integer_coordinates, texel));
                vec![sampler, Code::call("vec2f", self.value(coordinates))]
            }
            ImageOperation::Write(_) => vec![self.value(&operands[0]), self.value(&operands[1])],
        }
    }

    /// The flags are tested at run time, unless they are a constant that is known to be defined.
    fn sampler(&mut self, flags: &Expression, refused_flags: u32) -> Code {
        let code = self.value(flags);
        if let Some(lanes) = flags.constant() {
            let flags = lanes[0] as u32;
            if Sampler(flags).without(refused_flags).0 == flags {
                return code;
            }
        }
        let site = self.fault_site(Fault::UndefinedSampler);
        Code::call(self.library("defined_sampler"), format!("{code}, {refused_flags}u, {site}"))
    }

    fn image_site(&self, operation: ImageOperation, Image { object, shape }: Image) -> Site {
        let image = self.analysis.program.variables[object].name.clone();
        let writes = matches!(operation, ImageOperation::Write(_));
        Site::plain(self.line, Fault::OutsideImage { image, at: [0; 2], size: shape.size, writes })
    }

    /// The name of the function that does the operation on one image.
    fn image_function(&mut self, operation: ImageOperation, image: Image) -> String {
        let name = &self.analysis.storage.placements[&image.object].name;
        match operation {
            ImageOperation::Size => {
                let [width, height] = image.shape.size;
                let definition = format!("(site: u32) -> vec2i {{ return vec2i({width}, {height}); }}");
                self.helper(format!("image_size_{name}"), |_| definition)
            }
            ImageOperation::Read(texel) => {
                self.helper(format!("read_image_{name}"), |writer| writer.sampling_definition(image, texel))
            }
            ImageOperation::Write(_) => {
                self.helper(format!("write_image_{name}"), |writer| writer.texel_writer_definition(image))
            }
        }
    }

    fn sampling_definition(&mut self, image: Image, texel: Scalar) -> String {
        let name = &self.analysis.storage.placements[&image.object].name;
        let read = self.helper(format!("read_texel_{name}"), |writer| writer.texel_reader_definition(image));
        let filter = if texel == Scalar::Float { linear_filter(&read) } else { String::new() };
        let [width, height] = image.shape.size;
        let ty = number_type(texel, 4);
        let taps = self.library("image_taps");
        format!(
            "(flags: u32, at: vec2f, site: u32) -> {ty} {{\n    \
             let taps = {taps}(flags, at, vec2i({width}, {height}));\n\
             {filter}    return {read}(flags, taps.near, site);\n}}"
        )
    }

    /// It calls the one of `functions` that belongs to the image whose address its pointer holds.
    fn image_chooser_definition(&self, operation: ImageOperation, images: &[Image], functions: &[String]) -> String {
        let (parameters, arguments) = match operation {
            ImageOperation::Size => (String::new(), ""),
            ImageOperation::Read(_) => ("flags: u32, at: vec2f, ".into(), "flags, at, "),
            ImageOperation::Write(texel) => (format!("at: vec2i, value: {}, ", number_type(texel, 4)), "at, value, "),
        };
        let (result, keyword) = match operation {
            ImageOperation::Size => (" -> vec2i".into(), "return "),
            ImageOperation::Read(texel) => (format!(" -> {}", number_type(texel, 4)), "return "),
            ImageOperation::Write(_) => (String::new(), ""),
        };
        let mut branches = Vec::new();
        for (index, (image, function)) in images.iter().zip(functions).enumerate() {
            let block = format!("{{ {keyword}{function}({arguments}site + {index}u); }}");
            if index + 1 < images.len() {
                branches.push(format!("if a_.x == {} {block}", self.start_of(Some(image.object))));
            } else {
                branches.push(block);
            }
        }
        format!("(a_: vec2i, {parameters}site: u32){result} {{\n    {}\n}}", branches.join("\n    else "))
    }
}

/// Statements that mix the four texels in `taps`, each of which the function `read` gives.
fn linear_filter(read: &str) -> String {
    let tap = |column: &str, row: &str| format!("{read}(flags, vec2i(taps.{column}.x, taps.{row}.y), site)");
    let mixed_row = |row: &str| format!("mix({}, {}, taps.weight.x)", tap("near", row), tap("far", row));
    let upper = mixed_row("near");
    let lower = mixed_row("far");
    format!(
        "    if any(taps.weight > vec2f()) {{\n        \
         let upper = {upper};\n        \
         let lower = {lower};\n        \
         return mix(upper, lower, taps.weight.y);\n    \
         }}\n"
    )
}
