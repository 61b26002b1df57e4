//! The types of the IR, which are OpenCL C's, and their layout.

use std::cell::OnceCell;
use std::fmt::{self, Display};
use std::rc::Rc;

use ndrange_text::with_article;
use serde::{Deserialize, Serialize};

pub use ndrange_values::{ImageType, Scalar};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub enum Space {
    #[default]
    Private,
    Local,
    Global,
    Constant,
    /// What a CUDA pointer points to may lie in any of the others. No variable lies here.
    Generic,
}

impl Space {
    pub fn name(self) -> &'static str {
        match self {
            Self::Private => "__private",
            Self::Local => "__local",
            Self::Global => "__global",
            Self::Constant => "__constant",
            Self::Generic => "generic",
        }
    }

    /// Where the buffer lies that a kernel's parameter points to.
    pub fn of_buffer(self) -> Self {
        if self == Self::Generic { Self::Global } else { self }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub enum Type {
    Void,
    /// A scalar has one lane.
    Number(Scalar, u8),
    Pointer(Rc<Qualified>),
    /// A length of 0 is one that is not yet known.
    Array(Rc<Type>, u32),
    Record(Rc<Record>),
    /// It has no size. What the source calls an image is a pointer to one.
    Image(ImageType),
}

/// Tells apart the types of a source that are one type in the IR. Only the front end for C reads it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Identity {
    #[default]
    Plain,
    /// With either sign.
    LongLong,
    SignedChar,
    /// C++'s `bool` as a comparison gives it, which the IR holds as an `int`.
    Truth,
    /// OpenCL's `size_t`, whose width depends on the device.
    SizeT,
    /// C++'s enums are numbered in the order in which they are met.
    Enum {
        number: u16,
        is_scoped: bool,
    },
}

/// The type of an object, with where it lives and whether it may be written.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Qualified {
    pub ty: Type,
    pub space: Space,
    pub is_const: bool,
    /// For an array, that of its elements.
    #[serde(skip)]
    pub identity: Identity,
}

impl Qualified {
    /// An ordinary variable of a function, which can be written.
    pub(crate) fn private(ty: Type) -> Self {
        Self::in_space(ty, Space::Private)
    }

    pub fn in_space(ty: Type, space: Space) -> Self {
        Self { ty, space, is_const: false, identity: Identity::Plain }
    }

    /// The type of a pointer to such an object in `space`.
    pub(crate) fn pointer_in(self, space: Space) -> Type {
        Type::Pointer(Rc::new(Self { space, ..self }))
    }

    /// Whether the two are one type, but for where they lie and whether they are const.
    pub(crate) fn is_same_type(&self, other: &Self) -> bool {
        self.ty == other.ty && self.identity == other.identity
    }
}

/// A struct or a union. Two are the same type only if they are the same declaration.
#[derive(Deserialize, Serialize)]
pub struct Record {
    pub name: String,
    pub is_union: bool,
    /// Whether it is one of CUDA's vectors, such as `float3`.
    pub is_vector: bool,
    /// Empty until the closing brace.
    #[serde(with = "once_cell_as_option")]
    pub layout: OnceCell<Layout>,
}

mod once_cell_as_option {
    use std::cell::OnceCell;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<T: Serialize, S: Serializer>(cell: &OnceCell<T>, serializer: S) -> Result<S::Ok, S::Error> {
        cell.get().serialize(serializer)
    }

    pub fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(from: D) -> Result<OnceCell<T>, D::Error> {
        Ok(Option::<T>::deserialize(from)?.map(OnceCell::from).unwrap_or_default())
    }
}

#[derive(Deserialize, Serialize)]
pub struct Layout {
    pub members: Vec<Member>,
    pub size: u32,
    pub alignment: u32,
    pub depth: u32,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Member {
    /// Empty for a nested struct or union whose members count as the outer one's.
    pub name: Rc<str>,
    pub ty: Type,
    pub offset: u32,
    #[serde(skip)]
    pub identity: Identity,
    /// C++'s `mutable`: it may be written even in a struct that is `const`.
    #[serde(skip)]
    pub is_mutable: bool,
}

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl fmt::Debug for Record {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.name)
    }
}

impl Record {
    /// The name of one that has no tag.
    pub(crate) const UNNAMED: &str = "(unnamed)";

    pub fn members(&self) -> &[Member] {
        self.layout.get().map_or(&[], |layout| &layout.members)
    }
}

impl Type {
    pub const BOOL: Self = Self::Number(Scalar::Bool, 1);
    pub const INT: Self = Self::Number(Scalar::Int, 1);
    pub const UINT: Self = Self::Number(Scalar::UInt, 1);

    /// The type that OpenCL C calls so, such as `int`, `float4` or `size_t`.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "size_t" | "uintptr_t" | "sampler_t" | "event_t" | "cl_mem_fence_flags" => return Some(Self::UINT),
            "ptrdiff_t" | "intptr_t" => return Some(Self::INT),
            _ => {}
        }
        let element = name.trim_end_matches(|next: char| next.is_ascii_digit());
        let scalar = element.parse().ok()?;
        let lanes = lanes(&name[element.len()..])?;
        if scalar == Scalar::Bool && lanes > 1 {
            return None;
        }
        Some(Self::Number(scalar, lanes))
    }

    pub fn pointer(ty: Self, space: Space, is_const: bool) -> Self {
        Qualified { is_const, ..Qualified::private(ty) }.pointer_in(space)
    }

    /// Its bytes, or 0 for a type that has no size yet. A vector of three takes the room of four.
    pub fn size(&self) -> u32 {
        match self {
            Self::Void | Self::Image(_) => 0,
            Self::Number(scalar, lanes) => scalar.size() * u32::from(lanes.next_power_of_two()),
            // Only the lower half of a CUDA pointer is used.
            Self::Pointer(target) if target.space == Space::Generic => 8,
            Self::Pointer(_) => 4,
            Self::Array(element, length) => element.size().saturating_mul(*length),
            Self::Record(record) => record.layout.get().map_or(0, |layout| layout.size),
        }
    }

    pub fn alignment(&self) -> u32 {
        match self {
            Self::Array(element, _) => element.alignment(),
            Self::Record(record) => record.layout.get().map_or(1, |layout| layout.alignment),
            _ => self.size().max(1),
        }
    }

    /// How deeply it nests, which bounds every walk over it.
    pub fn depth(&self) -> u32 {
        match self {
            Self::Pointer(target) => 1 + target.ty.depth(),
            Self::Array(element, _) => 1 + element.depth(),
            Self::Record(record) => record.layout.get().map_or(0, |layout| layout.depth),
            _ => 0,
        }
    }

    /// The innermost element of an array. Any other type gives itself.
    pub fn element(&self) -> &Self {
        if let Self::Array(element, _) = self { element.element() } else { self }
    }

    /// The scalar and the number of lanes, if it is a scalar or a vector.
    pub fn number(&self) -> Option<(Scalar, u8)> {
        if let Self::Number(scalar, lanes) = *self { Some((scalar, lanes)) } else { None }
    }

    /// The type of each lane of a number.
    pub fn scalar(&self) -> Option<Scalar> {
        self.number().map(|(scalar, _)| scalar)
    }

    /// As `number`, but also of CUDA's vectors, which are structs.
    pub fn numbers(&self) -> Option<(Scalar, u8)> {
        match self {
            Self::Record(record) if record.is_vector => {
                Some((record.members().first()?.ty.scalar()?, record.members().len() as u8))
            }
            _ => self.number(),
        }
    }

    /// What it points to, if it is a pointer.
    pub fn target(&self) -> Option<&Qualified> {
        if let Self::Pointer(target) = self { Some(target) } else { None }
    }

    pub fn of_image(image: ImageType) -> Self {
        Self::pointer(Self::Image(image), Space::Global, !image.writes)
    }

    pub fn image(&self) -> Option<ImageType> {
        if let Self::Image(image) = self.target()?.ty { Some(image) } else { None }
    }

    pub fn lanes(&self) -> u8 {
        self.number().map_or(1, |(_, lanes)| lanes)
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Self::Number(scalar, 1) if !scalar.is_float())
    }

    /// `a float`, `an int`.
    pub fn with_article(&self) -> String {
        with_article(&self.to_string())
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self, Self::Array(..) | Self::Record(_))
    }
}

/// The lanes that the end of a name such as `float4` or `vload3` stands for.
pub fn lanes(digits: &str) -> Option<u8> {
    ["", "2", "3", "4", "8", "16"].contains(&digits).then(|| digits.parse().unwrap_or(1))
}

impl Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Void => write!(formatter, "void"),
            Self::Number(scalar, 1) => write!(formatter, "{}", scalar.name()),
            Self::Number(scalar, lanes) => write!(formatter, "{}{lanes}", scalar.name()),
            Self::Image(ImageType { writes: false, .. }) => write!(formatter, "read_only image2d_t"),
            Self::Image(ImageType { reads: false, .. }) => write!(formatter, "write_only image2d_t"),
            Self::Image(_) => write!(formatter, "read_write image2d_t"),
            Self::Pointer(target) if self.image().is_some() => target.ty.fmt(formatter),
            Self::Pointer(target) if matches!(target.space, Space::Private | Space::Generic) => {
                write!(formatter, "{} *", target.ty)
            }
            Self::Pointer(target) => write!(formatter, "{} {} *", target.space.name(), target.ty),
            Self::Array(element, length) => write!(formatter, "{element}[{length}]"),
            Self::Record(record) if record.is_vector => formatter.write_str(&record.name),
            Self::Record(record) => {
                write!(formatter, "{} {}", if record.is_union { "union" } else { "struct" }, record.name)
            }
        }
    }
}
