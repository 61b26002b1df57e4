//! A bug that an engine found, and its explanation.

use std::rc::Rc;

use ndrange_launch::Ids;
use ndrange_source::{Headers, Line};
use ndrange_text::{Terms, capitalised, counted, point};
use ndrange_values::{ImageFormat, Scalar};
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

/// The name of the value that a function fails to return.
pub const FUNCTION_RESULT: &str = "a function's value";
/// The name of what a shuffle reads from a lane that does not take part.
pub const IDLE_LANE: &str = "the value of an idle lane";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    Reads,
    Writes,
    /// With an atomic.
    Updates,
}

/// One work-item's access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Touch {
    pub item: Ids,
    pub line: Line,
    pub verb: Verb,
}

/// Why nothing orders two accesses. A later cause is harder to mend.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub enum Unordered {
    NoBarrier,
    /// A loop's barrier stands between the two, but none between the end of one turn and the next.
    NextTurn,
    /// The barrier between them has no fence for their memory.
    NoFence,
    /// One is an async copy's, which nothing has waited for or which came too early.
    AsyncCopy,
    DifferentGroups,
}

/// Where a value that was never set does harm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Sink {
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
    pub touches: [Touch; 2],
    pub cause: Unordered,
    pub same_value: bool,
}

/// Indices and lengths count elements.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Fault {
    OutOfBounds {
        buffer: Rc<str>,
        index: i64,
        length: u32,
        writes: bool,
    },
    /// Of a row of an array, or of a struct's member.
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
        name: Rc<str>,
        index: Option<u32>,
        in_local_memory: bool,
        sink: Sink,
    },
}

/// Causes come before their effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Category {
    BarrierDivergence,
    OutOfBounds,
    Race,
    Uninitialized,
    DivisionByZero,
    Assertion,
    ImageMisuse,
    SameValueRace,
}

/// The first fault of its kind on a line, and how often it recurred.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Finding {
    pub line: Line,
    pub fault: Fault,
    pub count: u64,
    /// The global IDs of the first few.
    pub items: Vec<Ids>,
}

impl Verb {
    pub fn word(self) -> &'static str {
        ["reads", "writes", "atomically updates"][self as usize]
    }
}

impl Race {
    pub(super) fn lines(&self) -> [Line; 2] {
        let [first, second] = self.touches.map(|touch| touch.line);
        [first.min(second), first.max(second)]
    }

    /// As in `count[0]++`.
    pub(super) fn loses_a_write(&self) -> bool {
        self.touches.iter().all(|touch| touch.verb != Verb::Reads && touch.line == self.touches[0].line)
    }

    fn message(&self, terms: &Terms, headers: &Headers, id: impl Fn(Ids) -> String) -> String {
        let Terms { item, group, atomic_add, .. } = terms;
        let barrier = terms.barriers[usize::from(!self.in_local_memory)];
        let opening = capitalised(item);
        let [first, second] = self.touches;
        let element = element(&self.buffer, self.index);
        let on_line = |touch: Touch| {
            if first.line == second.line { String::new() } else { format!(" on line {}", headers.name(touch.line)) }
        };
        let one = id(first.item);
        let other = id(second.item);
        let what = format!(
            "{opening} {one} {} {element}{}, and {item} {other} {} it{}",
            first.verb.word(),
            on_line(first),
            second.verb.word(),
            on_line(second)
        );
        let fence = if self.in_local_memory { "CLK_LOCAL_MEM_FENCE" } else { "CLK_GLOBAL_MEM_FENCE" };
        match self.cause {
            _ if self.same_value => format!(
                "{what} with the same value. That is usually harmless, but it is still a race. Let only one {item} write \
                 it, or check that the index uses every axis of the launch."
            ),
            Unordered::DifferentGroups => format!(
                "{what}. {opening}s {one} and {other} are in different {group}s, and a barrier does not cross {group}s. Either may \
                 come first{}. Give each {item} its own element, use an atomic such as {atomic_add}, or do the rest in a second \
                 launch.",
                if self.loses_a_write() { ", so one write is lost" } else { "" }
            ),
            Unordered::AsyncCopy => format!(
                "The async copy or the access on line {} touches {element}, and so does the one on line {}, with nothing \
                 to order them. Put a barrier before the copy, and wait_group_events before its memory is used again.",
                headers.name(first.line),
                headers.name(second.line)
            ),
            Unordered::NextTurn => format!(
                "{what}. The loop's barrier parts them within one turn, but a quick {item} starts the next turn while a slow \
                 one is still in this one. Put a second {barrier} at the end of the turn."
            ),
            Unordered::NoFence if *terms == Terms::WGSL => {
                format!("{what}. The barrier between them does not cover this memory. Add {barrier} beside it.")
            }
            Unordered::NoFence => {
                format!("{what}. The barrier between them does not cover this memory. Add {fence} to its flags.")
            }
            Unordered::NoBarrier if self.loses_a_write() => format!(
                "{what} too. Either may come last, so one write is lost, and a barrier cannot help. Give each {item} its own element, or use an atomic such as {atomic_add}."
            ),
            Unordered::NoBarrier => format!(
                "{what}, with no barrier between, so either may come first. Put {barrier} between the two, where \
                 the whole {group} reaches it."
            ),
        }
    }
}

fn element(name: &str, index: Option<u32>) -> String {
    index.map_or(name.into(), |index| format!("{name}[{index}]"))
}

impl Fault {
    pub fn category(&self) -> Category {
        match self {
            Self::OutOfBounds { .. }
            | Self::BeyondInnerArray { .. }
            | Self::OutsideImage { .. }
            | Self::NullPointer => Category::OutOfBounds,
            Self::ImageFormat { .. } | Self::UndefinedSampler => Category::ImageMisuse,
            Self::DivisionByZero => Category::DivisionByZero,
            Self::BarrierDivergence { .. } | Self::BarrierFlags { .. } | Self::WarpMask { .. } => {
                Category::BarrierDivergence
            }
            Self::FailedAssertion => Category::Assertion,
            Self::Race(race) if race.same_value => Category::SameValueRace,
            Self::Race(_) => Category::Race,
            Self::Uninitialized { .. } => Category::Uninitialized,
        }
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
            Self::Race(Race { buffer, index, .. }) | Self::Uninitialized { name: buffer, index, .. } => {
                Some((buffer, index.unwrap_or(0).into()))
            }
            _ => None,
        }
    }

    /// Whether the two are one mistake, given that they are on one line.
    pub(super) fn repeats(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::OutOfBounds { buffer, writes, .. }, Self::OutOfBounds { buffer: other, writes: also, .. }) => {
                (buffer, writes) == (other, also)
            }
            (Self::OutsideImage { image, .. }, Self::OutsideImage { image: other, .. }) => image == other,
            (Self::Race(race), Self::Race(other)) => {
                (&race.buffer, race.lines(), race.same_value) == (&other.buffer, other.lines(), other.same_value)
            }
            (Self::Uninitialized { name, .. }, Self::Uninitialized { name: other, .. }) => name == other,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl Finding {
    /// `dim` is how many axes the IDs have.
    pub fn message(&self, terms: &Terms, headers: &Headers, dim: usize) -> String {
        let noun = terms.item;
        let opening = capitalised(terms.item);
        let group = terms.group;
        let id = |item: Ids| point(&item[..dim]);
        let item = id(self.items[0]);
        let what = match &self.fault {
            Fault::OutOfBounds { buffer, index, length, writes } => {
                let (verb, fate) = if *writes { ("writes", "write was dropped") } else { ("reads", "read gave 0") };
                let remedy = if *index < 0 {
                    "Test for the edge first"
                } else {
                    "Test the index against the length first, or check how it is worked out"
                };
                let size = counted(*length, "element");
                format!(
                    "{opening} {item} {verb} {buffer}[{index}], but {buffer} has {size}. Here the {fate}. {remedy}."
                )
            }
            Fault::BeyondInnerArray { array, index, length } => format!(
                "{opening} {item} uses index {index} along a side of {array} that has {}, and so lands in a neighbouring row or member. Check that index against that length.",
                counted(*length, "element")
            ),
            Fault::OutsideImage { image, at, size: [width, height], writes } => {
                let (verb, fate) = if *writes { ("writes", "write was dropped") } else { ("reads", "read gave 0") };
                let or_clamp = if *writes || *terms == Terms::WGSL {
                    ""
                } else {
                    ", or read with a sampler that has CLK_ADDRESS_CLAMP_TO_EDGE"
                };
                format!(
                    "{opening} {item} {verb} {image} at {}, but {image} is {width} × {height}. Here the {fate}. Test for the edge first{or_clamp}.",
                    point(at)
                )
            }
            Fault::ImageFormat { image, format } => {
                let ending = match format.texel() {
                    Scalar::Float => "f",
                    Scalar::Int => "i",
                    _ => "ui",
                };
                format!(
                    "{image} has the format {format}, which only read_image{ending} and write_image{ending} can take. Use those, or change the image's format."
                )
            }
            Fault::UndefinedSampler => format!(
                "{opening} {item} reads with a sampler that OpenCL does not define for this call. CLK_FILTER_LINEAR needs read_imagef. It and normalized coordinates need a float2, and only normalized coordinates can repeat."
            ),
            Fault::NullPointer => {
                format!("{opening} {item} uses a null pointer. Point it at something, or test it first.")
            }
            Fault::DivisionByZero => {
                format!(
                    "{opening} {item} divides an integer by zero, which gives no defined value. Test the divisor first."
                )
            }
            Fault::BarrierDivergence { waiting, elsewhere } => {
                let (instead, remedy) = match *elsewhere {
                    None => {
                        ("finishes without it".into(), "Guard the work with an if, and leave the barrier outside it")
                    }
                    Some(line) if line == self.line => {
                        ("comes to it by another way".into(), "Move it out of the branch")
                    }
                    Some(line) => (
                        format!("waits at the one on line {}", headers.name(line)),
                        "Use one barrier, outside the branch",
                    ),
                };
                format!(
                    "{opening} {} waits at this barrier, but {noun} {item} of its {group} {instead}. A whole {group} must reach the \
                     same barrier, or a GPU may hang. {remedy}.",
                    id(*waiting)
                )
            }
            Fault::BarrierFlags { waiting } => format!(
                "{opening}s {} and {item} pass different flags to this barrier. A whole {group} must pass the same.",
                id(*waiting)
            ),
            Fault::FailedAssertion => {
                format!("This assertion fails for thread {item}. A real GPU would stop the kernel there.")
            }
            Fault::WarpMask { absent: Some(absent) } => format!(
                "Thread {item} waits here for all lanes in its mask, but thread {} waits elsewhere, or with another mask. Move this out of the branch, or make the mask with __ballot_sync before it.",
                id(*absent)
            ),
            Fault::WarpMask { absent: None } => format!(
                "Thread {item} takes part here, but its own lane is not in the mask. Add it, or keep the thread out with an if."
            ),
            Fault::Race(race) => race.message(terms, headers, id),
            Fault::Uninitialized { name, index, in_local_memory, sink } => {
                let purpose = ["in a result", "to decide a branch", "in an address"][*sink as usize];
                let remedy = match in_local_memory {
                    _ if &**name == FUNCTION_RESULT => "Every path through the function needs a return",
                    _ if &**name == IDLE_LANE => "A shuffle can read only the lanes that take part in it",
                    true => &format!(
                        "{} does not start as zeros: write it, then use a barrier",
                        capitalised(terms.local_memory)
                    ),
                    false => "Variables do not start as zero: give it a value first",
                };
                format!("{opening} {item} uses {} {purpose}, but it has not been set. {remedy}.", element(name, *index))
            }
        };
        if self.count > 1 { format!("{what} It happened {}.", counted(self.count, "time")) } else { what }
    }
}
