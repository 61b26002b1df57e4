//! What can be wrong with a kernel's arguments, and the words for it.

use ndrange_compiler::Words;
use ndrange_experiment::{Code, Key, Parameter, Status, Suggestion};
use ndrange_text::{counted, grouped, joined, quoted, with_article};

use crate::refusal::Refusal;

/// OpenCL promises this much, and WebGPU too.
pub const MAX_IMAGE_SIDE: u32 = 8192;

/// Why one argument does not fit its parameter.
pub enum ArgumentError {
    NeedsValue,
    /// A vector, or a member of a WGSL struct, was given too many numbers or too few.
    NeedsNumbers {
        count: usize,
        member: Option<String>,
    },
    /// A struct can only be given byte by byte.
    NeedsBytes(usize),
    NeedsContents,
    NeedsLocalBytes,
    NeedsImage,
    NeedsSampler,
    ImageSideOutOfRange,
    ImageDataLength {
        needed: u64,
        given: u64,
    },
    BorderInWebGpu,
    MembersOfAnArrayOfStructs,
    UnknownMember {
        name: String,
        members: Vec<String>,
    },
    /// The reader of a number, an image format, a sampler's flags or a file refused it. Those readers word their own
    /// errors, as the rest of a sentence about the argument.
    Unreadable(String),
}

impl ArgumentError {
    pub fn refusal(self, parameter: &Parameter) -> Refusal {
        let declared = with_article(&parameter.declared);
        invalid_value(format!("The argument for {}, {declared}, {}.", parameter.name, self.predicate()))
    }

    /// The rest of a sentence whose subject is the argument.
    fn predicate(self) -> String {
        match self {
            Self::NeedsValue => "needs a value".into(),
            Self::NeedsNumbers { count, member: None } => format!("needs {}", counted(count as u64, "number")),
            Self::NeedsNumbers { count, member: Some(member) } => {
                format!("needs {} for {}", counted(count as u64, "number"), quoted(&member))
            }
            Self::NeedsBytes(size) => format!("needs {size} bytes"),
            Self::NeedsContents => "needs data, or a length".into(),
            Self::NeedsLocalBytes => "needs localBytes".into(),
            Self::NeedsImage => "needs an image, with a width, a height and a format".into(),
            Self::NeedsSampler => "needs a sampler, such as \"CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR\"".into(),
            Self::ImageSideOutOfRange => format!("needs a width and a height from 1 to {}", grouped(MAX_IMAGE_SIDE)),
            Self::ImageDataLength { needed, given } => {
                format!("needs {}, not {}", counted(needed, "number"), grouped(given))
            }
            Self::BorderInWebGpu => "cannot be CLK_ADDRESS_CLAMP, as WebGPU has no border".into(),
            Self::MembersOfAnArrayOfStructs => "holds an array of structs, so it needs bytes".into(),
            Self::UnknownMember { name, members } => {
                format!("has the members {}, and not {}", joined(members, ", "), quoted(&name))
            }
            Self::Unreadable(predicate) => predicate,
        }
    }
}

/// Refuses `args` if its `given` entries are not as many as the kernel lists in its brackets. More may follow for the rest.
pub fn check_count(parameters: &[Parameter], given: usize, words: &Words) -> Result<(), Refusal> {
    let listed = parameters.iter().filter(|parameter| !parameter.is_implicit).count();
    if (listed..=parameters.len()).contains(&given) {
        return Ok(());
    }
    let message =
        format!("The {} has {}, but args has {given}.", words.kernel, counted(listed as u32, words.parameter));
    Err(with_offer_to_guess(Code::ClInvalidKernelArgs, message))
}

pub fn no_such_buffer(name: &str) -> String {
    format!("There is no buffer called {}.", quoted(name))
}

pub fn invalid_value(message: String) -> Refusal {
    with_offer_to_guess(Code::ClInvalidArgValue, message)
}

fn with_offer_to_guess(code: Code, message: String) -> Refusal {
    Refusal::new(Status::Invalid, code, message).with_fix(Suggestion::one("Guess the arguments", Key::Args, ""))
}
