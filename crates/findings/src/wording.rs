//! Every word that a visitor reads about a finding, in the terms of the visitor's API.

use ndrange_launch::Ids;
use ndrange_source::{Headers, Line};
use ndrange_text::{Terms, capitalised, counted, point, with_article};
use ndrange_values::{ImageFormat, Scalar};

use crate::finding::{Category, Fault, Finding, Race, RaceAccess, Sink, Unordered, UnsetSource, Verb};

impl Category {
    /// The heading above a finding.
    pub fn title(self) -> &'static str {
        match self {
            Self::BarrierDivergence => "Barrier divergence",
            Self::OutOfBounds => "Out of bounds",
            Self::Misaligned => "Misaligned access",
            Self::InvalidAtomic => "Invalid atomic",
            Self::Race => "Race",
            Self::Uninitialized => "Uninitialized value",
            Self::DivisionByZero => "Division by zero",
            Self::ConversionOverflow => "Value out of range",
            Self::Assertion => "Failed assertion",
            Self::ImageMisuse => "Misused image",
            Self::SameValueRace => "Race with one value",
        }
    }

    /// Its title within a sentence.
    pub fn noun(self) -> String {
        let title = self.title().to_lowercase();
        if matches!(self, Self::BarrierDivergence | Self::OutOfBounds) { title } else { with_article(&title) }
    }
}

impl Verb {
    pub fn word(self) -> &'static str {
        match self {
            Self::Reads => "reads",
            Self::Writes => "writes",
            Self::Updates => "atomically updates",
        }
    }
}

impl UnsetSource {
    /// A variable's name, or the words that stand in for one.
    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Variable(name) => name,
            Self::Unnamed => "a variable",
            Self::FunctionResult => "a function's value",
            Self::IdleLane => "the value of an idle lane",
        }
    }
}

impl Finding {
    /// What happened, and how to mend it. `dim` is how many axes the IDs have.
    pub fn message(&self, terms: &Terms, headers: &Headers, dim: usize) -> String {
        self.with_count(Wording { finding: self, terms, headers, dim }.message(), "")
    }

    /// As `message`, where only a part of the launch was checked.
    pub fn message_for_a_part(&self, terms: &Terms, headers: &Headers, dim: usize) -> String {
        self.with_count(Wording { finding: self, terms, headers, dim }.message(), "at least ")
    }

    fn with_count(&self, message: String, bound: &str) -> String {
        if self.count > 1 { format!("{message} It happened {bound}{}.", counted(self.count, "time")) } else { message }
    }
}

/// A finding, with all that is needed to put it into words.
struct Wording<'a> {
    finding: &'a Finding,
    terms: &'a Terms,
    headers: &'a Headers,
    dim: usize,
}

impl Wording<'_> {
    fn message(&self) -> String {
        let id = self.first_id();
        let subject = self.subject();
        match &self.finding.fault {
            Fault::OutOfBounds { buffer, index, length, writes } => {
                self.out_of_bounds(buffer, *index, *length, *writes)
            }
            Fault::BeyondInnerArray { array, index, length } => format!(
                "{subject} uses index {index} along a side of {array} that has {}, and so lands in a neighbouring row \
                 or member. Check that index against that length.",
                counted(*length, "element")
            ),
            Fault::OutsideImage { image, at, size, writes } => self.outside_image(image, *at, *size, *writes),
            Fault::ImageFormat { image, format } => wrong_image_format(image, *format),
            Fault::UndefinedSampler => format!(
                "{subject} reads with a sampler that OpenCL does not define for this call. CLK_FILTER_LINEAR needs \
                 read_imagef. It and normalized coordinates need a float2, and only normalized coordinates can repeat."
            ),
            Fault::NullPointer => format!("{subject} uses a null pointer. Point it at something, or test it first."),
            Fault::Misaligned { buffer, byte, alignment } => format!(
                "{subject} uses a value at byte {byte} of {buffer}, but its type must start at a multiple of \
                 {alignment}. A GPU stops the kernel there. Move it, or take its parts one by one."
            ),
            Fault::PrivateAtomic { variable } => format!(
                "{subject} uses an atomic on {variable}, which is its own. A GPU stops the kernel there. Put it in \
                 global or {}, or use a plain operator.",
                self.terms.local_memory
            ),
            Fault::ConversionOverflow { value, to } => format!(
                "{subject} converts {} to {}, which cannot hold it, so the result is not defined. Clamp the value first.",
                short_float(f64::from_bits(*value)),
                with_article(to.name())
            ),
            Fault::DivisionByZero => {
                format!("{subject} divides an integer by zero, which gives no defined value. Test the divisor first.")
            }
            Fault::FailedAssertion => {
                format!("This assertion fails for thread {id}. A real GPU would stop the kernel there.")
            }
            Fault::WarpMask { absent: Some(absent) } => format!(
                "Thread {id} waits here for all lanes in its mask, but thread {} waits elsewhere, or with another \
                 mask. Move this out of the branch, or make the mask with __ballot_sync before it.",
                self.id(*absent)
            ),
            Fault::WarpMask { absent: None } => format!(
                "Thread {id} takes part here, but its own lane is not in the mask. Add it, or keep the thread out \
                 with an if."
            ),
            Fault::BarrierDivergence { waiting, elsewhere } => self.barrier_divergence(*waiting, *elsewhere),
            Fault::BarrierFlags { waiting } => format!(
                "{}s {} and {id} pass different flags to this barrier. A whole {} must pass the same.",
                capitalised(self.terms.item),
                self.id(*waiting),
                self.terms.group
            ),
            Fault::Race(race) => self.race(race),
            Fault::Uninitialized { source, index, in_local_memory, sink } => {
                self.uninitialized(source, *index, *in_local_memory, *sink)
            }
        }
    }

    /// As in `3`, or `(3, 1)`.
    fn id(&self, item: Ids) -> String {
        point(&item[..self.dim])
    }

    /// A message speaks of the first of the finding's items.
    fn first_id(&self) -> String {
        self.id(self.finding.items[0])
    }

    /// As in `Item 3`.
    fn subject(&self) -> String {
        format!("{} {}", capitalised(self.terms.item), self.first_id())
    }

    fn out_of_bounds(&self, buffer: &str, index: i64, length: u32, writes: bool) -> String {
        let subject = self.subject();
        let (verb, outcome) = stray_access(writes);
        let size = counted(length, "element");
        let remedy = if index < 0 {
            "Test for the edge first"
        } else {
            "Test the index against the length first, or check how it is worked out"
        };
        format!("{subject} {verb} {buffer}[{index}], but {buffer} has {size}. Here the {outcome}. {remedy}.")
    }

    fn outside_image(&self, image: &str, at: [i32; 2], [width, height]: [u32; 2], writes: bool) -> String {
        let subject = self.subject();
        let (verb, outcome) = stray_access(writes);
        let or_clamp = if writes || self.terms.loads_texels_without_sampler {
            ""
        } else {
            ", or read with a sampler that has CLK_ADDRESS_CLAMP_TO_EDGE"
        };
        format!(
            "{subject} {verb} {image} at {}, but {image} is {width} × {height}. Here the {outcome}. Test for the edge \
             first{or_clamp}.",
            point(&at)
        )
    }

    fn barrier_divergence(&self, waiting: Ids, elsewhere: Option<Line>) -> String {
        let Terms { item, group, .. } = self.terms;
        let (instead, remedy) = match elsewhere {
            None => ("finishes without it".into(), "Guard the work with an if, and leave the barrier outside it"),
            Some(line) if line == self.finding.line => {
                ("comes to it by another way".into(), "Move it out of the branch")
            }
            Some(line) => {
                (format!("waits at the one on line {}", self.headers.name(line)), "Use one barrier, outside the branch")
            }
        };
        format!(
            "{} {} waits at this barrier, but {item} {} of its {group} {instead}. A whole {group} must reach the same \
             barrier, or a GPU may hang. {remedy}.",
            capitalised(item),
            self.id(waiting),
            self.first_id()
        )
    }

    fn race(&self, race: &Race) -> String {
        let Terms { item, group, atomic_add, .. } = self.terms;
        let accesses = self.racing_accesses(race);
        if race.same_value {
            return format!(
                "{accesses} with the same value. That is usually harmless, but it is still a race. Let only one \
                 {item} write it, or check that the index uses every axis of the launch."
            );
        }
        let barrier = if race.in_local_memory { self.terms.local_barrier } else { self.terms.global_barrier };
        match race.cause {
            Unordered::DifferentGroups => format!(
                "{accesses}. {}s {} and {} are in different {group}s, and a barrier does not cross {group}s. Either \
                 may come first{}. Give each {item} its own element, use an atomic such as {atomic_add}, or do the \
                 rest in a second launch.",
                capitalised(item),
                self.id(race.earlier.item),
                self.id(race.later.item),
                if race.loses_a_write() { ", so one write is lost" } else { "" }
            ),
            Unordered::AsyncCopy => format!(
                "The async copy or the access on line {} touches {}, and so does the one on line {}, with nothing to \
                 order them. Put a barrier before the copy, and wait_group_events before its memory is used again.",
                self.headers.name(race.earlier.line),
                element(&race.buffer, race.index),
                self.headers.name(race.later.line)
            ),
            Unordered::WithinWarp => format!(
                "{accesses}. They are in one warp, but a warp's threads need not move in step, and volatile does not \
                 make them. Put __syncwarp() between each read and the next write, or use __shfl_down_sync. Where the \
                 whole block comes by, {barrier} does it too."
            ),
            Unordered::NextTurn => format!(
                "{accesses}. The loop's barrier parts them within one turn, but a quick {item} starts the next turn \
                 while a slow one is still in this one. Put a second {barrier} at the end of the turn."
            ),
            Unordered::NoFence if self.terms.has_barrier_for_each_memory => {
                format!("{accesses}. The barrier between them does not cover this memory. Add {barrier} beside it.")
            }
            Unordered::NoFence => {
                let fence = if race.in_local_memory { "CLK_LOCAL_MEM_FENCE" } else { "CLK_GLOBAL_MEM_FENCE" };
                format!("{accesses}. The barrier between them does not cover this memory. Add {fence} to its flags.")
            }
            Unordered::NoBarrier if race.loses_a_write() => format!(
                "{accesses} too. Either may come last, so one write is lost, and a barrier cannot help. Give each \
                 {item} its own element, or use an atomic such as {atomic_add}."
            ),
            Unordered::NoBarrier => format!(
                "{accesses}, with no barrier between, so either may come first. Put {barrier} between the two, where \
                 the whole {group} reaches it."
            ),
        }
    }

    /// As in `Item 0 writes s[0] on line 6, and item 1 reads it on line 7`.
    fn racing_accesses(&self, race: &Race) -> String {
        let Race { earlier, later, .. } = race;
        let on_line = |touch: &RaceAccess| {
            if earlier.line == later.line {
                String::new()
            } else {
                format!(" on line {}", self.headers.name(touch.line))
            }
        };
        let item = self.terms.item;
        let element = element(&race.buffer, race.index);
        let first = format!("{} {} {element}{}", self.id(earlier.item), earlier.verb.word(), on_line(earlier));
        let second = format!("{} {} it{}", self.id(later.item), later.verb.word(), on_line(later));
        format!("{} {first}, and {item} {second}", capitalised(item))
    }

    fn uninitialized(&self, source: &UnsetSource, index: Option<u32>, in_local_memory: bool, sink: Sink) -> String {
        let purpose = match sink {
            Sink::Result => "in a result",
            Sink::Branch => "to decide a branch",
            Sink::Address => "in an address",
        };
        let remedy = match source {
            UnsetSource::FunctionResult => "Every path through the function needs a return",
            UnsetSource::IdleLane => "A shuffle can read only the lanes that take part in it",
            UnsetSource::Variable(_) | UnsetSource::Unnamed if in_local_memory => &format!(
                "{} does not start as zeros: write it, then use a barrier",
                capitalised(self.terms.local_memory)
            ),
            UnsetSource::Variable(_) | UnsetSource::Unnamed => "Variables do not start as zero: give it a value first",
        };
        let element = element(source.name(), index);
        format!("{} uses {element} {purpose}, but it has not been set. {remedy}.", self.subject())
    }
}

/// The verb for an access that is out of bounds, and what became of the access.
fn stray_access(writes: bool) -> (&'static str, &'static str) {
    if writes { ("writes", "write was dropped") } else { ("reads", "read gave 0") }
}

fn wrong_image_format(image: &str, format: ImageFormat) -> String {
    let suffix = match format.texel() {
        Scalar::Float => "f",
        Scalar::Int => "i",
        _ => "ui",
    };
    format!(
        "{image} has the format {format}, which only read_image{suffix} and write_image{suffix} can take. Use those, \
         or change the image's format."
    )
}

/// With an exponent where it is large, and with no more digits than a float has if it is one.
fn short_float(value: f64) -> String {
    let single = value as f32;
    if f64::from(single) == value { format!("{single:?}") } else { format!("{value:?}") }
}

fn element(name: &str, index: Option<u32>) -> String {
    match index {
        Some(index) => format!("{name}[{index}]"),
        None => name.into(),
    }
}
