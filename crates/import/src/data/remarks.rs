//! What is worth knowing about how a file was read, and the words for the other ways to read it.

use ndrange_experiment::{FileMessage, ReadChoice};
use ndrange_text::{grouped, quoted};

/// Each is worded as whole sentences.
#[derive(Debug, thiserror::Error)]
pub enum Remark {
    #[error("Its numbers are as the file holds them.")]
    MayBePicture,
    #[error("Its levels go up to {}, which is more than a byte holds, so they are scaled to 255.", grouped(*.0))]
    ScaledToBytes(u16),
    #[error("Line {0} is taken for data. If pandas wrote the file, it may be a heading.")]
    CountingRowIsData(usize),
    #[error("Only the column {} is taken.", quoted(.0))]
    OneColumn(String),
    #[error("Line {0} has no number, and is left out.")]
    LineLeftOut(usize),
    #[error("The column {} has no number, and is left out.", quoted(.0))]
    ColumnLeftOut(String),
}

pub fn message_of(remarks: &[Remark]) -> FileMessage {
    let mut message = FileMessage::default();
    for remark in remarks {
        message.text += &format!(" {remark}");
        match remark {
            Remark::MayBePicture => message.offers.push(offer(ReadChoice::AsPicture)),
            Remark::CountingRowIsData(_) => message.offers.push(offer(ReadChoice::FirstRowIsHeadings)),
            Remark::OneColumn(_) => message.offers.push(offer(ReadChoice::AllColumns)),
            Remark::ScaledToBytes(_) | Remark::LineLeftOut(_) | Remark::ColumnLeftOut(_) => {}
        }
    }
    FileMessage { text: message.text.trim_start().into(), ..message }
}

pub fn offer(choice: ReadChoice) -> (String, ReadChoice) {
    let label = match choice {
        ReadChoice::Shrink(_) => "Shrink it",
        ReadChoice::AsPicture => "Read it as a picture",
        ReadChoice::FirstRowIsHeadings => "It is a heading",
        ReadChoice::FirstRowIsData => "It is data",
        ReadChoice::TwoColumns => "They are two columns",
        ReadChoice::AllColumns => "Take all columns",
        ReadChoice::SkipEmptyRows => "Leave out empty rows",
    };
    (label.into(), choice)
}
