//! How much of an argument is a guess.

use ndrange_experiment::{Parameter, ParameterKind};

#[derive(Clone, Copy, PartialEq)]
pub enum Guessed {
    Nothing,
    Length,
    Contents,
    All,
}

impl Guessed {
    /// A resource of WGSL has the size of its type, unless it ends in a runtime array.
    pub fn at_most(parameter: &Parameter) -> Self {
        let is_fixed = parameter.kind == ParameterKind::Buffer
            && parameter.resource.as_ref().is_some_and(|shape| shape.stride == 0);
        match parameter.kind {
            ParameterKind::Sampler => Self::Nothing,
            ParameterKind::Image => Self::Contents,
            _ if is_fixed => Self::Contents,
            _ => Self::All,
        }
    }

    pub fn has_length(self) -> bool {
        matches!(self, Self::Length | Self::All)
    }

    /// A value counts as contents.
    pub fn has_contents(self) -> bool {
        matches!(self, Self::Contents | Self::All)
    }
}
