//! Why a file cannot be read or cannot fill an argument, and the words for each cause.

use ndrange_experiment::{FileMessage, ReadChoice, has_too_many_pixels, shrunk_size};
use ndrange_text::{counted, quoted, shape, with_article};
use ndrange_values::{ImageFormat, Number, Scalar};

use super::remarks::offer;

const LIMIT: &str = "NDRange Lab's limit of 4,194,304 pixels or numbers, which is 2,048 × 2,048";

/// Why a file cannot be used. Each is worded as whole sentences.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("NDRange Lab cannot read this file. It takes a picture, PPM, PGM, CSV or .npy.")]
    UnknownFormat,
    #[error("This file is damaged or cut short: it does not hold as many numbers as it says.")]
    Damaged,
    #[error("This file holds no numbers.")]
    NoNumbers,
    #[error("This file has more than {LIMIT}. Make it smaller first.")]
    TooLarge,
    #[error("Its {} pixels are more than {LIMIT}. At {} it would fit.", shape(.0), shape(&shrunk_size(*.0, divisor_to_fit(*.0))))]
    TooManyPixels([u32; 2]),
    #[error("The argument for {parameter} {cause}.")]
    DoesNotSuit { parameter: String, cause: FillError },

    // These are about the files that an experiment keeps.
    #[error("Cannot read data: {0}.")]
    StoredJson(String),
    #[error("NDRange Lab does not have the file {}. Choose it again.", quoted(.0))]
    Missing(String),

    // These are about Netpbm and NumPy files.
    #[error("This picture's header is damaged. It needs a width, a height and a largest value.")]
    NetpbmHeader,
    #[error("This picture says that its largest value is {white}, but it holds {level}.")]
    LevelAboveWhite { white: u16, level: u32 },
    #[error("This .npy file's header is damaged or cut short.")]
    NpyHeader,
    #[error("This .npy file holds {}, and NDRange Lab takes only plain integers and floats.", quoted(.0))]
    NpyType(String),

    // These are about tables.
    #[error("This table cannot be read: {0}.")]
    Csv(csv::Error),
    #[error("On line {line}, {} may be a heading or a value. Write a number or a plain name there.", quoted(.text))]
    HeadingOrValue { line: usize, text: String },
    #[error(
        "Line {line} has {}, and line {first_line} has {first_width}. Every row needs as many. \
         If a comma is a decimal mark, save the file with semicolons.",
        counted(*.width as u32, "cell")
    )]
    UnevenRows { line: usize, width: usize, first_line: usize, first_width: usize },
    #[error("Line {line} looks like a total, and not like data. Delete it.")]
    Total { line: usize },
    #[error(
        "On line {line}, {text} may be one number or two. \
         Put a heading such as x,y above two columns, or write one column without commas."
    )]
    OneNumberOrTwo { line: usize, text: String },
    #[error("Line {line} may be headings or data: pandas heads its columns 0, 1, and so on.")]
    HeadingsOrData { line: usize },
    #[error("Line {line} is a row with no number, as pandas writes one for NaN.")]
    EmptyRow { line: usize },
    #[error("Line {line} has an empty cell. Give it a number.{}", column_advice(.heading))]
    EmptyCell { line: usize, heading: Option<String> },
    #[error("On line {line}, {} is not a number.{}", quoted(.text), column_advice(.heading))]
    NotANumber { line: usize, text: String, heading: Option<String> },
    #[error(
        "On line {line}, the mark in {} may start a fraction or group thousands. \
         Save the file with decimal points, and no marks for thousands.",
        quoted(.text)
    )]
    FractionOrThousands { line: usize, text: String },
}

impl From<FileError> for FileMessage {
    fn from(error: FileError) -> Self {
        let choices = match error {
            FileError::TooManyPixels(size) => vec![ReadChoice::Shrink(divisor_to_fit(size))],
            FileError::HeadingsOrData { .. } => vec![ReadChoice::FirstRowIsHeadings, ReadChoice::FirstRowIsData],
            FileError::OneNumberOrTwo { .. } => vec![ReadChoice::TwoColumns],
            FileError::EmptyRow { .. } => vec![ReadChoice::SkipEmptyRows],
            _ => Vec::new(),
        };
        Self { text: error.to_string(), offers: choices.into_iter().map(offer).collect() }
    }
}

/// The least whole number by which a picture's sides must be divided.
fn divisor_to_fit(size: [u32; 2]) -> u32 {
    let mut divisor = 1;
    while has_too_many_pixels(shrunk_size(size, divisor)) {
        divisor += 1;
    }
    divisor
}

/// `heading` is the one that would pick a single column, if the table has several.
fn column_advice(heading: &Option<String>) -> String {
    match heading {
        Some(heading) => format!(" To take one column, give it the heading {heading}."),
        None => String::new(),
    }
}

/// Why a parameter cannot take a file. Each is worded to follow "The argument for x".
#[derive(Debug, thiserror::Error)]
pub enum FillError {
    #[error("is no buffer, so it cannot take a file")]
    NoBuffer,
    #[error("cannot hold a pixel in one number. That takes an int or a uint")]
    CannotPackPixels,
    #[error("cannot hold the level {level}, which is more than {} holds", with_article(.scalar.name()))]
    LevelTooHigh { level: u32, scalar: Scalar },
    #[error("holds structs, so it takes only bytes")]
    StructNeedsBytes,
    #[error("needs rows of texels with 1, 2 or 4 numbers each")]
    NoTexels,
    #[error("has the format {format}, and the file has {channels} numbers for each texel")]
    OtherChannels { format: ImageFormat, channels: u8 },
    #[error(
        "cannot take this file: number {} is {number}, which {} cannot hold",
        .index + 1,
        with_article(.scalar.name())
    )]
    OutOfRange { index: usize, number: Number, scalar: Scalar },
    /// `Parameter::format_given` refused the format, in these words.
    #[error("{0}")]
    Format(String),
}
