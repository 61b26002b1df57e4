//! Lowers the use of 2D textures to the IR's images. A texture here has one mip level.

use naga::{ImageQuery, SampleLevel};
use ndrange_compiler::builders::constant;
use ndrange_compiler::ir::{Action, Expression, ImageOperation};
use ndrange_compiler::types::{Scalar, Type};
use ndrange_values::Sampler;

use crate::body::{Body, NagaExpression};
use crate::term::Term;
use crate::types::Result;

impl Body<'_, '_> {
    /// `ty` is the type of what the call gives.
    pub fn texture_expression(&mut self, call: &naga::Expression, ty: Type) -> Result<Expression> {
        let (scalar, _) = ty.number().expect("a texture gives numbers");
        let read = ImageOperation::Read(scalar);
        match *call {
            naga::Expression::ImageQuery { image, query: ImageQuery::Size { .. } } => {
                let size = self.image_result(ImageOperation::Size, image, Vec::new(), Type::Number(Scalar::Int, 2))?;
                Ok(Term(size).to(scalar).0)
            }
            // The other queries count levels, layers or samples.
            naga::Expression::ImageQuery { image, .. } => {
                self.plain(image)?;
                Ok(constant(scalar, 1))
            }
            naga::Expression::ImageLoad { image, coordinate, .. } => {
                let no_flags = constant(Scalar::UInt, 0);
                let at = self.term(coordinate)?.to(Scalar::Int);
                self.image_result(read, image, vec![no_flags, at.0], ty)
            }
            naga::Expression::ImageSample {
                image,
                sampler,
                coordinate,
                gather: None,
                offset: None,
                clamp_to_edge: false,
                level: SampleLevel::Zero | SampleLevel::Exact(_) | SampleLevel::Gradient { .. },
                ..
            } => {
                let flags = self.term(sampler)? | i64::from(Sampler::NORMALIZED);
                let at = self.plain(coordinate)?;
                self.image_result(read, image, vec![flags.0, at], ty)
            }
            _ => self.span().unsupported(
                "NDRange Lab samples a texture only with textureSampleLevel or textureSampleGrad, and with no offset.",
            ),
        }
    }

    fn image_result(
        &mut self,
        operation: ImageOperation,
        image: NagaExpression,
        operands: Vec<Expression>,
        ty: Type,
    ) -> Result<Expression> {
        let image = self.plain(image)?;
        let result = self.temporary(ty);
        self.emit(Action::Image { operation, image, operands, result: Some(result) });
        Ok(self.read(result))
    }

    pub fn texture_store(
        &mut self,
        image: NagaExpression,
        at: NagaExpression,
        texel: NagaExpression,
    ) -> Result<Action> {
        let image = self.plain(image)?;
        let at = self.term(at)?.to(Scalar::Int);
        let texel = self.term(texel)?;
        Ok(Action::Image {
            operation: ImageOperation::Write(texel.scalar()),
            image,
            operands: vec![at.0, texel.0],
            result: None,
        })
    }
}
