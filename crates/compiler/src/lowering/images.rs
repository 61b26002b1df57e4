//! OpenCL's functions on images.

use super::state::Lowering;
use crate::builders::{constant, converted, swizzled};
use crate::diagnostic::Result;
use crate::ir::{Action, Expression, ImageOperation};
use crate::types::{Scalar, Type};

const INT2: Type = Type::Number(Scalar::Int, 2);

/// The type of a texel's channels, from the end of a name such as `read_imageui`.
fn texel_scalar(ending: &str) -> Option<Scalar> {
    match ending {
        "f" => Some(Scalar::Float),
        "i" => Some(Scalar::Int),
        "ui" => Some(Scalar::UInt),
        _ => None,
    }
}

fn operation_named(name: &str) -> Option<ImageOperation> {
    if let Some(ending) = name.strip_prefix("read_image") {
        return texel_scalar(ending).map(ImageOperation::Read);
    }
    if let Some(ending) = name.strip_prefix("write_image") {
        return texel_scalar(ending).map(ImageOperation::Write);
    }
    matches!(name, "get_image_width" | "get_image_height" | "get_image_dim").then_some(ImageOperation::Size)
}

impl Lowering {
    /// `None` if `name` is not one of them.
    pub(super) fn image_call(&mut self, name: &str, arguments: &[Expression]) -> Result<Option<Expression>> {
        if !self.semantics().has_images {
            return Ok(None);
        }
        let Some(operation) = operation_named(name) else { return Ok(None) };
        let operands = self.image_operands(name, operation, arguments)?;
        let result = self.result_variable(match operation {
            ImageOperation::Size => INT2,
            ImageOperation::Read(scalar) => Type::Number(scalar, 4),
            ImageOperation::Write(_) => Type::Void,
        });
        self.emit(Action::Image { operation, image: arguments[0].clone(), operands, result });
        let value = self.read_result(result);
        Ok(Some(match name {
            "get_image_width" => swizzled(value, vec![0]),
            "get_image_height" => swizzled(value, vec![1]),
            _ => value,
        }))
    }

    /// Checks the image, and gives the arguments after it as the IR takes them.
    fn image_operands(
        &mut self,
        name: &str,
        operation: ImageOperation,
        arguments: &[Expression],
    ) -> Result<Vec<Expression>> {
        let Some(image) = arguments.first().and_then(|first| first.ty.image()) else {
            return self.span.invalid(format!("{name} takes an image2d_t first."));
        };
        match operation {
            ImageOperation::Size => {
                self.count_arguments(name, arguments.len(), 1)?;
                Ok(Vec::new())
            }
            ImageOperation::Read(_) => {
                if !image.reads {
                    return self
                        .span
                        .invalid("This image is write_only, so it cannot be read. Pass a second one as read_only.");
                }
                // A read with no sampler has one with no flags.
                if let [_, at] = arguments {
                    return Ok(vec![constant(Scalar::UInt, 0), self.coordinates(name, at, false)?]);
                }
                let [_, sampler, at] = self.exactly(name, arguments)?;
                Ok(vec![self.convert_implicitly(sampler, &Type::UINT)?, self.coordinates(name, &at, true)?])
            }
            ImageOperation::Write(scalar) => {
                if !image.writes {
                    return self.span.invalid("This image cannot be written. Put write_only before its type.");
                }
                let [_, at, texel] = self.exactly(name, arguments)?;
                Ok(vec![self.coordinates(name, &at, false)?, self.convert_implicitly(texel, &Type::Number(scalar, 4))?])
            }
        }
    }

    fn coordinates(&mut self, name: &str, at: &Expression, may_be_floats: bool) -> Result<Expression> {
        match at.ty.number() {
            Some((Scalar::Int, 2)) => Ok(at.clone()),
            Some((Scalar::Float, 2)) if may_be_floats => Ok(at.clone()),
            Some((Scalar::Int, 1)) => {
                self.warn(self.span, "This one number stands for both coordinates. A pair is written (int2)(x, y).");
                Ok(converted(at.clone(), Scalar::Int, 2))
            }
            _ => self.span.invalid(format!(
                "{name} takes its coordinates as an int2{}, not {}. Write (int2)(x, y).",
                if may_be_floats { " or a float2" } else { "" },
                at.ty.with_article()
            )),
        }
    }
}
