//! What a finding may depend on, and whether that makes it a bug, a condition or a question.

use ndrange_launch::Sizes;
use ndrange_protocol::Standing;
use ndrange_source::Line;

#[derive(Clone, PartialEq)]
pub enum Cause {
    /// No other guess changes it.
    Certain,
    /// The test on this line has a `<=` for a `<`, or the like.
    OneTooMany(Line),
    /// The items past the end of the problem are not stopped in time.
    Padding {
        has_guard: bool,
    },
    /// It takes one side for the other, though its guard names both.
    SwappedSides,
    /// Its groups all write the same part of the output.
    Overwriting,

    /// The problem must be a multiple of this along each axis.
    NeedsMultiple(Sizes),
    NeedsSquare,
    NeedsGroup {
        group: Sizes,
        is_upper_limit: bool,
    },
    NeedsOneGroup,
    NeedsOneGroupAlong(usize),
    /// The buffer at this index needs an element more, going by a test such as `i <= n - 1`.
    NeedsOneMore(usize),
    /// The elements of the buffer at this index lead to elements that must differ.
    NeedsDistinct(usize),
    NeedsAssertion(Line),
    NeedsSameValue(String),

    TemplateArguments,
    /// The buffer at this index may have so many elements.
    Length(usize, u64),
    Number(String),
    /// The contents of the buffer at this index, or of any input.
    Data(Option<usize>),
    GroupSize,
    /// The host code passes a pointer into the middle of the buffer at this index.
    Start(usize),
    /// There was no time to try other guesses.
    Untried,
}

impl Cause {
    pub fn standing(&self) -> Standing {
        match self {
            Self::Certain | Self::OneTooMany(_) | Self::Padding { .. } | Self::SwappedSides | Self::Overwriting => {
                Standing::Bug
            }
            Self::TemplateArguments
            | Self::Length(..)
            | Self::Number(_)
            | Self::Data(_)
            | Self::GroupSize
            | Self::Start(_)
            | Self::Untried => Standing::Question,
            _ => Standing::Condition,
        }
    }
}
