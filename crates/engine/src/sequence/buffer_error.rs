//! What can be wrong with the way that a sequence names and swaps its buffers, and the words for it.

use ndrange_experiment::{Code, Parameter, Status};
use ndrange_text::{quoted, with_article};

use crate::arguments::no_such_buffer;
use crate::refusal::Refusal;

/// Each text is the name of a buffer.
pub enum BufferError<'a> {
    Unknown(&'a str),
    PassedTwice(&'a str),
    WrongKind { name: &'a str, parameter: &'a Parameter },
    UnknownInSwap(&'a str),
    SwappedWithItself(&'a str),
    SwapOfDifferentTypes(&'a str, &'a str),
}

impl BufferError<'_> {
    fn message(&self) -> String {
        match self {
            Self::Unknown(name) => no_such_buffer(name),
            Self::PassedTwice(name) => {
                format!("The buffer {} is passed twice, which NDRange Lab cannot run.", quoted(name))
            }
            Self::WrongKind { name, parameter } => {
                let declared = with_article(&parameter.declared);
                format!("{} is {declared}, so it cannot take {}.", parameter.name, quoted(name))
            }
            Self::UnknownInSwap(name) => format!("swap names {}, but there is no such buffer.", quoted(name)),
            Self::SwappedWithItself(name) => {
                format!("{} cannot be swapped with itself. Choose another buffer.", quoted(name))
            }
            Self::SwapOfDifferentTypes(one, other) => {
                format!("{} and {} are of different types, so they cannot be swapped.", quoted(one), quoted(other))
            }
        }
    }
}

impl From<BufferError<'_>> for Refusal {
    fn from(error: BufferError) -> Self {
        // OpenCL allows a buffer to be passed twice.
        let status = if let BufferError::PassedTwice(_) = error { Status::Unsupported } else { Status::Invalid };
        Self::new(status, Code::ClInvalidArgValue, error.message())
    }
}
