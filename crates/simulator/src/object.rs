//! An object is what a pointer points into: a buffer, an image, or a variable that lives in memory.

use std::rc::Rc;

use ndrange_compiler::types::{Space, Type};
use ndrange_values::ImageShape;

use crate::value::Origin;

#[derive(Clone)]
pub struct Object {
    pub name: Rc<str>,
    pub space: Space,
    pub bytes: u32,
    pub element: Type,
    pub element_bytes: u32,
    pub is_array: bool,
    /// The lengths along each axis of a declared array.
    pub sides: Vec<u32>,
    /// Its index in `Code::origins`.
    pub origin: usize,
    pub image: Option<ImageShape>,
}

impl Object {
    pub fn unnamed(space: Space, ty: &Type) -> Self {
        let mut sides = Vec::new();
        let mut inner = ty;
        while let Type::Array(element, length) = inner {
            sides.push(*length);
            inner = element;
        }
        Self {
            name: "".into(),
            space,
            bytes: ty.size(),
            element: ty.element().clone(),
            element_bytes: ty.element().size().max(1),
            is_array: matches!(ty, Type::Array(..)),
            sides,
            origin: Origin::UNNAMED,
            image: None,
        }
    }

    /// The elements of an image are its texels.
    pub fn holding_image(self, shape: ImageShape) -> Self {
        let element = Type::Number(shape.format.scalar, shape.format.channels);
        Self { element_bytes: element.size(), element, image: Some(shape), ..self }
    }

    /// In elements.
    pub fn length(&self) -> u32 {
        self.bytes / self.element_bytes
    }
}
