//! What is known of a value, and on which assumptions.

use std::collections::BTreeSet;
use std::rc::Rc;

use ndrange_compiler::arithmetic::{Conversion, convert, real};
use ndrange_text::inserted;
use ndrange_values::Scalar;

use super::syntax::Name;

pub type Names = BTreeSet<Name>;

/// Stands among `Names` for a value that has no name yet. It takes that of the variable that it goes into.
pub const NO_NAME: &str = "";

/// Up to about here, a double holds every whole number.
pub const LARGEST_EXACT_DOUBLE: f64 = 9e15;

/// A longer list is data, and no size.
pub const LONGEST_LIST: usize = 4;

#[derive(Clone, PartialEq)]
pub struct Value {
    pub content: Content,
    /// The names whose values could be others, depending on how the program is built or run.
    pub assumed: Names,
}

#[derive(Clone, PartialEq)]
pub enum Content {
    /// Its type and its bits, as the compiler's `arithmetic` holds them.
    Number(Scalar, u64),
    List(Vec<Value>),
    Array(Array),
    Memory(Rc<Memory>),
    /// So many bytes of local memory, as an argument.
    LocalMemory(Rc<Value>),
    /// One of WebGPU's bind groups, with the number of each binding.
    Bindings(Vec<(usize, Value)>),
    /// The sizes of the launch at this site, which its arguments are still to follow.
    Launch(usize),
    /// Also a kernel, which goes by its name.
    Text(Name),
    Queue,
    Null,
    /// With the names whose values would settle it.
    Unknown(Names),
}

/// A buffer on the device, or a pointer into one.
#[derive(Clone, PartialEq)]
pub struct Memory {
    /// Tells it from the others.
    pub allocation: usize,
    pub bytes: Option<u64>,
    /// In elements. `None` if it is not known.
    pub offset: Option<u64>,
    /// What its pointer is declared to point to.
    pub scalar: Option<Scalar>,
}

impl From<Content> for Value {
    fn from(content: Content) -> Self {
        Self { content, assumed: Names::new() }
    }
}

/// One of the host's own. `arrays.rs` has what can be done with it.
#[derive(Clone, PartialEq)]
pub struct Array {
    pub shape: Vec<Value>,
    pub scalar: Option<Scalar>,
    /// All of them, or one that fills it. They are known only while they are as the text spells them out.
    pub numbers: Option<Rc<[f64]>>,
}

impl Value {
    /// An unknown value that has no name to be asked for by.
    pub fn nameless() -> Self {
        Content::Unknown([NO_NAME.into()].into()).into()
    }

    pub fn whole(scalar: Scalar, number: u64) -> Self {
        Content::Number(scalar, number).into()
    }

    pub fn double(number: f64) -> Self {
        Content::Number(Scalar::Double, number.to_bits()).into()
    }

    /// What `inputs` come to. Where `content` is `None`, it is unknown for want of theirs.
    pub fn derived(content: Option<Content>, inputs: &[&Self]) -> Self {
        let missing: Names = inserted(inputs.iter().flat_map(|input| input.missing_names()));
        let content = match content {
            Some(content) => content,
            None if missing.is_empty() => Self::nameless().content,
            None => Content::Unknown(missing),
        };
        Self { content, assumed: inserted(inputs.iter().flat_map(|input| input.assumed.clone())) }
    }

    /// The names whose values are missing from it.
    pub fn missing_names(&self) -> Names {
        match &self.content {
            Content::Unknown(names) => names.clone(),
            Content::List(parts) | Content::Array(Array { shape: parts, .. }) => {
                inserted(parts.iter().flat_map(Self::missing_names))
            }
            _ => Names::new(),
        }
    }

    /// Whether some of it is unknown, and has no name yet.
    pub fn lacks_name(&self) -> bool {
        self.missing_names().contains(NO_NAME)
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

    pub fn as_index(&self) -> Option<usize> {
        let real = self.real()?;
        (real >= 0.0).then_some(real as usize)
    }

    pub fn as_size(&self) -> Option<u64> {
        let real = self.real()?;
        (0.0..LARGEST_EXACT_DOUBLE).contains(&real).then_some(real as u64)
    }

    /// A type of the program's own may or may not hold fractions, so only whole numbers stay known in one.
    pub fn in_unknown_type(self) -> Self {
        if self.has_fraction() { Self::nameless() } else { self }
    }

    fn has_fraction(&self) -> bool {
        self.real().is_some_and(|real| real.fract() != 0.0)
    }

    /// What it is as a condition, if that is known.
    pub fn truth(&self) -> Option<bool> {
        if self.content == Content::Null { Some(false) } else { self.real().map(|real| real != 0.0) }
    }

    pub fn assuming(mut self, names: &Names) -> Self {
        self.assumed.extend(names.iter().cloned());
        self
    }

    /// Converts a number, or each number of a list or an array.
    pub fn converted(self, to: Scalar) -> Self {
        let content = match self.content {
            Content::Number(from, bits) => Content::Number(to, convert(from, to, Conversion::default(), bits)),
            Content::List(parts) => Content::List(parts.into_iter().map(|part| part.converted(to)).collect()),
            Content::Array(array) => Content::Array(array.of_type(Some(to))),
            Content::Memory(memory) => Content::Memory(Memory { scalar: Some(to), ..*memory }.into()),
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

    /// A long list, or one of lists, is an array.
    pub fn list(parts: Vec<Self>) -> Self {
        if parts.iter().any(|part| matches!(part.content, Content::List(_) | Content::Array(_))) {
            return Array::of_rows(&parts).map_or_else(Self::nameless, Self::from);
        }
        if parts.len() > LONGEST_LIST { Array::of_parts(&parts).into() } else { Content::List(parts).into() }
    }
}
