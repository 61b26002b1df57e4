//! OpenCL's functions on images.

use super::state::Lowering;
use crate::builders::{constant, converted, nothing, swizzled};
use crate::diagnostic::Result;
use crate::ir::{Action, Expression, ImageOperation};
use crate::types::{Scalar, Type};

const WHOLE_PAIR: Type = Type::Number(Scalar::Int, 2);

fn texel_named(ending: &str) -> Option<Scalar> {
    [("f", Scalar::Float), ("i", Scalar::Int), ("ui", Scalar::UInt)]
        .into_iter()
        .find(|own| own.0 == ending)
        .map(|own| own.1)
}

impl Lowering {
    /// `None` if `name` is not one of them.
    pub(super) fn image_call(&mut self, name: &str, arguments: &[Expression]) -> Result<Option<Expression>> {
        if !self.semantics().has_images {
            return Ok(None);
        }
        let texel = |prefix| name.strip_prefix(prefix).and_then(texel_named);
        let operation = match (name, texel("read_image"), texel("write_image")) {
            ("get_image_width" | "get_image_height" | "get_image_dim", ..) => ImageOperation::Size,
            (_, Some(scalar), _) => ImageOperation::Read(scalar),
            (_, _, Some(scalar)) => ImageOperation::Write(scalar),
            _ => return Ok(None),
        };
        let Some(declared) = arguments.first().and_then(|first| first.ty.image()) else {
            return self.span.invalid(format!("{name} takes an image2d_t first."));
        };
        let (operands, gives) = match (operation, &arguments[1..]) {
            (ImageOperation::Size, _) => {
                self.count_arguments(name, arguments.len(), 1).map(|()| (Vec::new(), Some(WHOLE_PAIR)))?
            }
            (ImageOperation::Read(_), _) if !declared.reads => {
                return self
                    .span
                    .invalid("This image is write_only, so it cannot be read. Pass a second one as read_only.");
            }
            (ImageOperation::Write(_), _) if !declared.writes => {
                return self.span.invalid("This image cannot be written. Put write_only before its type.");
            }
            (ImageOperation::Read(scalar), [at]) => {
                (vec![constant(Scalar::UInt, 0), self.coordinates(name, at, false)?], Some(Type::Number(scalar, 4)))
            }
            (ImageOperation::Read(scalar), _) => {
                let [_, sampler, at] = self.exactly(name, arguments)?;
                (
                    vec![self.assignable(sampler, &Type::UINT)?, self.coordinates(name, &at, true)?],
                    Some(Type::Number(scalar, 4)),
                )
            }
            (ImageOperation::Write(scalar), _) => {
                let [_, at, texel] = self.exactly(name, arguments)?;
                (vec![self.coordinates(name, &at, false)?, self.assignable(texel, &Type::Number(scalar, 4))?], None)
            }
        };
        let result = gives.map(|ty| self.temporary(ty));
        self.emit(Action::Image { operation, image: arguments[0].clone(), operands, result });
        let value = result.map_or_else(nothing, |result| self.read_variable(result));
        Ok(Some(match name {
            "get_image_width" => swizzled(value, vec![0]),
            "get_image_height" => swizzled(value, vec![1]),
            _ => value,
        }))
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
