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
        let (image, sampler, at) = match *call {
            naga::Expression::ImageQuery { image, query: ImageQuery::Size { .. } } => {
                let size = self.image_result(ImageOperation::Size, image, Vec::new(), Type::Number(Scalar::Int, 2))?;
                return Ok(Term(size).to(scalar).0);
            }
            naga::Expression::ImageQuery { image, .. } => return self.plain(image).map(|_| constant(scalar, 1)),
            naga::Expression::ImageLoad { image, coordinate, .. } => {
                (image, constant(Scalar::UInt, 0), self.term(coordinate)?.to(Scalar::Int))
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
            } => (image, (self.term(sampler)? | i64::from(Sampler::NORMALIZED)).0, self.term(coordinate)?),
            _ => return self.span().unsupported(
                "NDRange Lab samples a texture only with textureSampleLevel or textureSampleGrad, and with no offset.",
            ),
        };
        self.image_result(ImageOperation::Read(scalar), image, vec![sampler, at.0], ty)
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
