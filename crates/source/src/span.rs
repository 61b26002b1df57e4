//! Places in a source.

use serde::{Deserialize, Serialize};

/// One of the texts that a program is compiled from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
pub enum File {
    /// Text that the visitor cannot see as lines: the build options, and the definitions that a language starts with.
    #[default]
    Prelude,
    /// The kernel's own source.
    Main,
    /// By its index among the `Headers`.
    Header(u8),
}

/// It has no `Display`, since a reader needs its file's name too. `Headers::name` gives both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
pub struct Line {
    pub file: File,
    /// It counts from 1, and is 0 throughout the prelude.
    pub number: u32,
}

/// Where a token or a construct starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Span {
    pub line: Line,
    /// It counts characters from 1.
    pub column: u32,
}

impl Line {
    pub const PRELUDE: Self = Self { file: File::Prelude, number: 0 };
    /// It sorts after every line of every file.
    pub const LAST: Self = Self { file: File::Header(u8::MAX), number: u32::MAX };

    pub const fn in_main(number: u32) -> Self {
        Self { file: File::Main, number }
    }

    pub fn is_in_prelude(self) -> bool {
        self.file == File::Prelude
    }

    /// `None` in the prelude, which has no line to show.
    pub fn visible(self) -> Option<Self> {
        if self.is_in_prelude() { None } else { Some(self) }
    }

    /// `None` if it lies in another file.
    pub fn number_in(self, file: File) -> Option<u32> {
        if self.file == file { Some(self.number) } else { None }
    }
}

impl Span {
    /// The first character of the main file, which stands for the whole source.
    pub const START: Self = Self { line: Line::in_main(1), column: 1 };
}
