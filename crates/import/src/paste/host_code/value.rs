//! What is known of a value, and on which assumptions.

use std::collections::BTreeSet;

use ndrange_compiler::arithmetic::{Conversion, convert, real};
use ndrange_values::Scalar;

use super::syntax::Name;

/// The empty name stands for a value that has no name yet. It takes that of the variable that it goes into.
pub type Names = BTreeSet<Name>;

/// A longer list is data, and only its length matters.
pub const LONGEST_LIST: usize = 4;

#[derive(Clone, PartialEq)]
pub struct Value {
    pub content: Content,
    /// Those whose values could be others, depending on how the program is built or run.
    pub assumed: Names,
}

#[derive(Clone, PartialEq)]
pub enum Content {
    /// As `arithmetic` holds it.
    Number(Scalar, u64),
    List(Vec<Value>),
    /// A NumPy array or a `std::vector`, with its shape.
    Array(Vec<Value>),
    /// Also a kernel, which goes by its name.
    Text(Name),
    Queue,
    Null,
    /// With the names whose values would settle it.
    Unknown(Names),
}

impl From<Content> for Value {
    fn from(content: Content) -> Self {
        Self { content, assumed: Names::new() }
    }
}

impl Value {
    pub fn nameless() -> Self {
        Content::Unknown(["".into()].into()).into()
    }

    pub fn whole(scalar: Scalar, number: u64) -> Self {
        Content::Number(scalar, number).into()
    }

    pub fn double(number: f64) -> Self {
        Content::Number(Scalar::Double, number.to_bits()).into()
    }

    /// What `inputs` come to. Where `content` is `None`, it is unknown for want of theirs.
    pub fn derived(content: Option<Content>, inputs: &[&Self]) -> Self {
        let wanted = Names::from_iter(inputs.iter().flat_map(|input| input.wanted()));
        let unknown = || if wanted.is_empty() { Self::nameless().content } else { Content::Unknown(wanted) };
        Self {
            content: content.unwrap_or_else(unknown),
            assumed: inputs.iter().flat_map(|input| input.assumed.clone()).collect(),
        }
    }

    /// The names whose values are missing from it.
    pub fn wanted(&self) -> Names {
        match &self.content {
            Content::Unknown(names) => names.clone(),
            Content::List(parts) | Content::Array(parts) => parts.iter().flat_map(Self::wanted).collect(),
            _ => Names::new(),
        }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.content, Content::Unknown(_))
    }

    pub fn number(&self) -> Option<(Scalar, u64)> {
        if let Content::Number(scalar, bits) = self.content { Some((scalar, bits)) } else { None }
    }

    pub fn real(&self) -> Option<f64> {
        self.number().map(|(scalar, bits)| real(scalar, bits))
    }

    pub fn truth(&self) -> Option<bool> {
        if self.content == Content::Null { Some(false) } else { self.real().map(|real| real != 0.0) }
    }

    pub fn assuming(mut self, names: &Names) -> Self {
        self.assumed.extend(names.iter().cloned());
        self
    }

    /// Converts a number, or each number of a list.
    pub fn converted(self, to: Scalar) -> Self {
        let content = match self.content {
            Content::Number(from, bits) => Content::Number(to, convert(from, to, Conversion::default(), bits)),
            Content::List(parts) => Content::List(parts.into_iter().map(|part| part.converted(to)).collect()),
            other => other,
        };
        Self { content, ..self }
    }

    /// The parts of a list, or else the value as the only one.
    pub fn parts(&self) -> Vec<Self> {
        match &self.content {
            Content::List(parts) => parts.iter().map(|part| part.clone().assuming(&self.assumed)).collect(),
            _ => vec![self.clone()],
        }
    }

    /// Lists within lists could double in size with each statement, so the inner ones are dropped.
    pub fn list(parts: Vec<Self>) -> Self {
        let is_flat = parts.iter().all(|part| !matches!(part.content, Content::List(_)));
        match parts.len() {
            length if length > LONGEST_LIST && is_flat => {
                Content::Array(vec![Self::whole(Scalar::Long, length as u64)]).into()
            }
            _ if is_flat => Content::List(parts).into(),
            _ => Self::nameless(),
        }
    }
}
