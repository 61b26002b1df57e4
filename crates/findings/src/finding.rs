//! A bug that an engine found, as data.
//!
//! To add a kind of finding:
//!
//! 1. Add a variant to `Fault`, with the facts that its message needs.
//! 2. Give it a `Category` in `Fault::category`. Scripts see a category's name, so add one only if none fits. If the
//!    fault concerns one buffer or variable, add it to `Fault::element` and `Fault::repeats` too.
//!    The order of the categories ranks the findings. A new one also needs an answer in `finding_answer` of `course`.
//! 3. Word its message, and a new category's title, in `wording.rs`.
//! 4. Report it where the simulator sees it happen: its `execution/interpreter.rs` calls the checks in
//!    `execution/faults.rs`. For a shader to report it too, see `fault_site` in the compiler's `wgsl/`.
//! 5. Add a kernel that has the bug and one that does not to `tests/data/checks.txt`, whose head has the rules, and run
//!    `cargo test --test engine checks`. Describe the bug in `docs/checks.md`.

use std::rc::Rc;

use ndrange_launch::Ids;
use ndrange_source::Line;
use ndrange_values::{ImageFormat, Scalar};
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

pub(crate) const MAX_ITEMS_NAMED: usize = 64;

/// What an access does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    Reads,
    Writes,
    /// With an atomic.
    Updates,
}

/// One of the two accesses of a race.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct RaceAccess {
    pub item: Ids,
    pub line: Line,
    pub verb: Verb,
}

/// Why nothing orders two accesses. A later cause is harder to mend.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub enum Unordered {
    /// The two are threads of one warp, and count on its moving in step.
    WithinWarp,
    NoBarrier,
    /// A loop's barrier stands between the two, but none between the end of one turn and the next.
    NextTurn,
    /// The barrier between them has no fence for their memory.
    NoFence,
    /// One belongs to an async copy that nothing has waited for, or that started too early.
    AsyncCopy,
    DifferentGroups,
}

/// What was never set.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum UnsetSource {
    Variable(Rc<str>),
    /// A temporary, or a variable beyond those whose names the simulator keeps.
    Unnamed,
    /// The value that a function fails to return.
    FunctionResult,
    /// What a shuffle reads from a lane that does not take part.
    IdleLane,
}

/// Where a value that was never set does harm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Sink {
    /// Global memory, or `printf`.
    Result,
    Branch,
    Address,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Race {
    pub buffer: Rc<str>,
    /// `None` for a variable that is no array.
    pub index: Option<u32>,
    pub in_local_memory: bool,
    /// The access that the simulator ran first. On a GPU, either may come first.
    pub earlier: RaceAccess,
    pub later: RaceAccess,
    pub cause: Unordered,
    /// Whether both write one value.
    pub same_value: bool,
}

/// What went wrong. Indices and lengths count elements.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Fault {
    OutOfBounds {
        buffer: Rc<str>,
        index: i64,
        length: u32,
        writes: bool,
    },
    /// An index leaves one row of an array, or an array within a struct.
    BeyondInnerArray {
        array: Rc<str>,
        index: i64,
        length: u32,
    },
    OutsideImage {
        image: Rc<str>,
        at: [i32; 2],
        size: [u32; 2],
        writes: bool,
    },
    /// The function takes another kind of number than the image holds.
    ImageFormat {
        image: Rc<str>,
        format: ImageFormat,
    },
    /// OpenCL does not define this read with this sampler.
    UndefinedSampler,
    NullPointer,
    /// The access starts at this byte of its object, which is no multiple of its type's alignment.
    Misaligned {
        buffer: Rc<str>,
        byte: u32,
        alignment: u32,
    },
    /// An atomic on a work-item's own variable.
    PrivateAtomic {
        variable: Rc<str>,
    },
    /// A float whose whole part the integer type cannot hold. `value` has its bits as a double.
    ConversionOverflow {
        value: u64,
        to: Scalar,
    },
    DivisionByZero,
    FailedAssertion,
    /// The finding's items wait for a lane in their mask that does not come, or are not in that mask themselves.
    WarpMask {
        absent: Option<Ids>,
    },
    /// `waiting` reached the barrier. The finding's items ended, or wait at the barrier on the line `elsewhere`.
    BarrierDivergence {
        waiting: Ids,
        elsewhere: Option<Line>,
    },
    /// The finding's items pass other flags to the barrier than `waiting` does.
    BarrierFlags {
        waiting: Ids,
    },
    Race(Race),
    Uninitialized {
        source: UnsetSource,
        index: Option<u32>,
        in_local_memory: bool,
        sink: Sink,
    },
}

/// Findings are listed in this order, so that causes come before their effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Category {
    BarrierDivergence,
    OutOfBounds,
    Misaligned,
    InvalidAtomic,
    Race,
    Uninitialized,
    DivisionByZero,
    ConversionOverflow,
    Assertion,
    ImageMisuse,
    SameValueRace,
}

/// Something that a run did, which its language leaves undefined but which cards are known to carry out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Doubt {
    /// A shift by at least as many bits as its type has, or by a negative number.
    WideShift { count: i64, bits: u32 },
    /// The mask of a warp's operation names a thread that has gone past it.
    LaneWentPast { absent: Ids },
}

/// The first doubt of its kind on a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Warning {
    pub line: Line,
    pub doubt: Doubt,
    pub item: Ids,
}

/// The first fault of its kind on a line, and how often it recurred.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Finding {
    pub line: Line,
    pub fault: Fault,
    pub count: u64,
    /// The global IDs of the first few work-items that it happened to.
    pub items: Vec<Ids>,
}

impl Race {
    /// Its two lines, in the order of the source.
    fn lines(&self) -> [Line; 2] {
        [self.earlier.line.min(self.later.line), self.earlier.line.max(self.later.line)]
    }

    pub fn has_same_buffer_and_lines(&self, other: &Self) -> bool {
        self.buffer == other.buffer && self.lines() == other.lines()
    }

    pub fn has_two_writes(&self) -> bool {
        self.earlier.verb != Verb::Reads && self.later.verb != Verb::Reads
    }

    /// Whether both work-items write on one line, as in `count[0]++`.
    pub fn loses_a_write(&self) -> bool {
        self.has_two_writes() && self.earlier.line == self.later.line
    }

    pub(crate) fn is_harder_to_mend_than(&self, other: &Self) -> bool {
        (self.cause, self.loses_a_write()) > (other.cause, other.loses_a_write())
    }
}

impl Fault {
    pub fn category(&self) -> Category {
        match self {
            Self::OutOfBounds { .. }
            | Self::BeyondInnerArray { .. }
            | Self::OutsideImage { .. }
            | Self::NullPointer => Category::OutOfBounds,
            Self::ImageFormat { .. } | Self::UndefinedSampler => Category::ImageMisuse,
            Self::Misaligned { .. } => Category::Misaligned,
            Self::PrivateAtomic { .. } => Category::InvalidAtomic,
            Self::DivisionByZero => Category::DivisionByZero,
            Self::ConversionOverflow { .. } => Category::ConversionOverflow,
            Self::BarrierDivergence { .. } | Self::BarrierFlags { .. } | Self::WarpMask { .. } => {
                Category::BarrierDivergence
            }
            Self::FailedAssertion => Category::Assertion,
            Self::Race(race) if race.same_value => Category::SameValueRace,
            Self::Race(_) => Category::Race,
            Self::Uninitialized { .. } => Category::Uninitialized,
        }
    }

    /// Whether a shader reports it too. Only the simulator finds the others.
    pub fn shows_on_gpu(&self) -> bool {
        matches!(
            self,
            Self::OutOfBounds { .. }
                | Self::OutsideImage { .. }
                | Self::NullPointer
                | Self::DivisionByZero
                | Self::FailedAssertion
        )
    }

    /// Its category, under the name that scripts see.
    pub fn kind(&self) -> &'static str {
        self.category().into()
    }

    /// The name of its buffer or variable, and the index there.
    pub fn element(&self) -> Option<(&str, i64)> {
        match self {
            Self::OutOfBounds { buffer, index, .. } => Some((buffer, *index)),
            Self::OutsideImage { image, at: [x, y], size: [width, _], .. } => {
                Some((image, i64::from(*y) * i64::from(*width) + i64::from(*x)))
            }
            Self::Race(race) => Some((&race.buffer, race.index.unwrap_or(0).into())),
            Self::Uninitialized { source, index, .. } => Some((source.name(), index.unwrap_or(0).into())),
            _ => None,
        }
    }

    /// Whether the two are one mistake, given that they are on one line.
    pub(crate) fn repeats(&self, other: &Self) -> bool {
        match (self, other) {
            (
                Self::OutOfBounds { buffer, writes, .. },
                Self::OutOfBounds { buffer: other_buffer, writes: other_writes, .. },
            ) => buffer == other_buffer && writes == other_writes,
            (Self::OutsideImage { image, .. }, Self::OutsideImage { image: other, .. }) => image == other,
            (Self::Race(race), Self::Race(other)) => {
                race.has_same_buffer_and_lines(other) && race.same_value == other.same_value
            }
            (Self::Uninitialized { source, .. }, Self::Uninitialized { source: other, .. }) => source == other,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl Finding {
    pub fn names_all_its_items(&self) -> bool {
        self.items.len() < MAX_ITEMS_NAMED
    }

    /// Whether one remedy is likely to mend both.
    pub fn has_cause_of(&self, other: &Self) -> bool {
        let has_same_item = self.items.first() == other.items.first();
        match (&self.fault, &other.fault) {
            (Fault::OutOfBounds { index, .. }, Fault::OutOfBounds { index: other_index, .. }) => {
                has_same_item && (*index < 0) == (*other_index < 0)
            }
            (Fault::Race(race), Fault::Race(other)) => race.buffer == other.buffer && race.cause == other.cause,
            (Fault::Uninitialized { source, .. }, Fault::Uninitialized { source: other, .. }) => source == other,
            // What is read before it is written has not been set either.
            (Fault::Race(race), Fault::Uninitialized { source, .. })
            | (Fault::Uninitialized { source, .. }, Fault::Race(race)) => source.name() == &*race.buffer,
            (Fault::BarrierDivergence { .. }, Fault::BarrierDivergence { .. }) => has_same_item,
            _ => false,
        }
    }
}
