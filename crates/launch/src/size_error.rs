//! Why a text is not a size.

/// The longest size or formula. It also bounds how deeply brackets can nest.
pub(crate) const MAX_CHARACTERS: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SizeError {
    #[error("{0} is negative; sizes and offsets start at 0.")]
    Negative(i128),
    #[error("{0} is not a whole number.")]
    Fraction(String),
    #[error("{0} is a name, and NDRange Lab does not know its value. Put the number in its place.")]
    Name(String),
    #[error("That is {0} axes; OpenCL has at most three.")]
    TooManyAxes(usize),
    #[error("That is too large for a 64-bit size_t.")]
    TooLarge,
    #[error("That divides by zero.")]
    DivisionByZero,
    #[error("A shift or a power cannot be negative.")]
    NegativeCount,
    #[error("“{0}” is not expected there. Try 1024, 640x480 or 1<<20.")]
    Character(char),
    #[error("That ends too early: a number or a closing bracket is missing.")]
    Unfinished,
    #[error("That is longer than {MAX_CHARACTERS} characters.")]
    TooLong,
}
