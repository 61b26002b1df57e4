//! What a visitor, a link or a guess specifies for one argument. The engine turns it into bytes.

use ndrange_values::{ImageFormat, ImageShape};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::data_file::{PixelLayout, SAMPLE_PICTURES};

/// One entry of `args` or of `buffers`. A number stays as JSON gave it, since only its parameter says how to read it.
///
/// `spec_json.rs` has its form in links and files.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Spec {
    /// An entry with no fields.
    #[default]
    Empty,
    /// A scalar, a vector, or the members of a WGSL struct.
    Value(Value),
    /// A struct or a buffer, byte by byte.
    Bytes(Vec<u8>),
    /// A buffer, number by number.
    Data(Vec<Value>),
    /// A buffer whose contents follow a rule.
    Filled(Filling),
    /// So many bytes of local memory.
    Local(u32),
    Image(ImageSpec),
    /// OpenCL's flags, joined by `|`.
    Sampler(String),
    /// The name of a buffer that the launches of a sequence share.
    Shared(String),
    File(FileSpec),
    /// A WGSL buffer that starts as `buffer`, and then has some members of its struct written.
    WithMembers {
        buffer: Box<Self>,
        members: Value,
    },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filling {
    /// In scalars. Without one, the length is guessed.
    pub length: Option<u64>,
    /// Without one, the buffer starts as zeros.
    pub fill: Option<Fill>,
    /// For a random fill.
    pub seed: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Value", into = "Value")]
pub enum Fill {
    Constant(Value),
    /// 0, 1, 2, …
    Index,
    Random,
    /// Zeros and ones at random, as on a board of Life.
    Binary,
    /// One of the sample pictures, which only an image can take.
    Picture(String),
}

/// What it leaves out is guessed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ImageSpec {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fill: Option<Fill>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u32>,
}

/// A buffer or an image that is filled from a file. The engine adds what follows from the file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileSpec {
    /// Of an entry of `data`, or of a sample picture.
    pub name: String,
    /// How a picture is laid out in a buffer.
    pub layout: Option<PixelLayout>,
    /// Of a buffer, in scalars.
    pub length: Option<u64>,
    pub image: Option<ImageSpec>,
}

impl Spec {
    /// A buffer of so many scalars, all 0.
    pub fn zeros(length: u64) -> Self {
        Self::Filled(Filling { length: Some(length), ..Filling::default() })
    }

    /// What it is before any members are written.
    pub fn without_members(&self) -> &Self {
        match self {
            Self::WithMembers { buffer, .. } => buffer,
            _ => self,
        }
    }

    /// The same contents, with `value` as its value or as the members that are written over them.
    pub fn with_value(self, value: Value) -> Self {
        match self {
            Self::Empty | Self::Value(_) => Self::Value(value),
            Self::WithMembers { buffer, .. } => Self::WithMembers { buffer, members: value },
            buffer => Self::WithMembers { buffer: Box::new(buffer), members: value },
        }
    }

    /// A buffer that follows `filling`, with the same members written over it.
    pub fn with_filling(&self, filling: Filling) -> Self {
        match self.value() {
            Some(members) => Self::Filled(filling).with_value(members.clone()),
            None => Self::Filled(filling),
        }
    }

    /// The same fill at another length. Contents that are spelled out keep theirs.
    pub fn with_length(&self, length: u64) -> Self {
        match self.without_members() {
            Self::Filled(filling) => self.with_filling(Filling { length: Some(length), ..filling.clone() }),
            Self::Empty | Self::Value(_) => self.with_filling(Filling { length: Some(length), ..Filling::default() }),
            _ => self.clone(),
        }
    }

    /// The same length, with another fill.
    pub fn refilled(&self, fill: Fill, seed: u32) -> Self {
        self.with_filling(Filling { length: self.length(), fill: Some(fill), seed: Some(seed) })
    }

    /// Its value, or the members that it writes.
    pub fn value(&self) -> Option<&Value> {
        match self {
            Self::Value(value) | Self::WithMembers { members: value, .. } => Some(value),
            _ => None,
        }
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        if let Self::Bytes(bytes) = self.without_members() { Some(bytes) } else { None }
    }

    pub fn data(&self) -> Option<&[Value]> {
        if let Self::Data(numbers) = self.without_members() { Some(numbers) } else { None }
    }

    pub fn filling(&self) -> Option<&Filling> {
        if let Self::Filled(filling) = self.without_members() { Some(filling) } else { None }
    }

    pub fn file(&self) -> Option<&FileSpec> {
        if let Self::File(file) = self.without_members() { Some(file) } else { None }
    }

    pub fn shared_name(&self) -> Option<&str> {
        if let Self::Shared(name) = self.without_members() { Some(name) } else { None }
    }

    pub fn fill(&self) -> Option<&Fill> {
        self.filling()?.fill.as_ref()
    }

    /// The length that it states, in scalars.
    pub fn length(&self) -> Option<u64> {
        match self.without_members() {
            Self::Filled(filling) => filling.length,
            Self::File(file) => file.length,
            _ => None,
        }
    }

    pub fn image(&self) -> Option<&ImageSpec> {
        match self.without_members() {
            Self::Image(image) => Some(image),
            Self::File(file) => file.image.as_ref(),
            _ => None,
        }
    }

    /// Whether it gives a fill and leaves the length to a guess.
    pub fn leaves_length_open(&self) -> bool {
        self.fill().is_some() && self.length().is_none()
    }
}

impl Fill {
    pub fn zero() -> Self {
        Self::Constant(0.into())
    }
}

impl From<Value> for Fill {
    fn from(value: Value) -> Self {
        match value.as_str() {
            Some("index") => Self::Index,
            Some("random") => Self::Random,
            Some("binary") => Self::Binary,
            Some(name) if SAMPLE_PICTURES.contains(&name) => Self::Picture(name.into()),
            _ => Self::Constant(value),
        }
    }
}

impl From<Fill> for Value {
    fn from(fill: Fill) -> Self {
        match fill {
            Fill::Constant(value) => value,
            Fill::Index => "index".into(),
            Fill::Random => "random".into(),
            Fill::Binary => "binary".into(),
            Fill::Picture(name) => name.into(),
        }
    }
}

impl ImageSpec {
    pub fn of(ImageShape { size: [width, height], format }: ImageShape) -> Self {
        Self { width: Some(width), height: Some(height), format: Some(format.to_string()), ..Self::default() }
    }

    /// Takes from `guess` the sides and the format that it leaves out.
    pub fn shaped_like(self, guess: &Self) -> Self {
        Self {
            width: self.width.or(guess.width),
            height: self.height.or(guess.height),
            format: self.format.or(guess.format.clone()),
            ..self
        }
    }

    /// `None` if a part is missing, or the format is unknown.
    pub fn shape(&self) -> Option<ImageShape> {
        Some(ImageShape { size: [self.width?, self.height?], format: ImageFormat::named(self.format.as_ref()?)? })
    }
}
