//! A remark on a run that still counts as having run, and its wording.

use ndrange_experiment::{Language, Suggestion};
use ndrange_source::{Diagnostic, Line};
use ndrange_text::{AXIS_NAMES, Terms, counted, grouped, quoted};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Note {
    pub kind: NoteKind,
    pub line: Option<Line>,
    pub fix: Option<Suggestion>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub enum NoteKind {
    /// The kernel reads an ID along `axis`, which a launch of `dim` axes lacks.
    UnusedAxis {
        axis: usize,
        dim: usize,
    },
    /// The kernel reads no ID, and is launched as one work-item.
    OnlyOneItem,
    /// The kernel reads no ID, though it is launched as many.
    AllItemsAlike,
    /// An access lies past the end of a buffer whose length was guessed.
    GuessedLength {
        buffer: String,
        length: u32,
    },
    /// The kernel takes the width of one file for the width of another, or for its height if it multiplies them.
    ShapesDiffer {
        names: [String; 2],
        sizes: [u32; 2],
        is_product: bool,
    },
    NoSharedBytes,
    /// An access lies past the end of a buffer whose bytes the host code gives.
    StatedBytes {
        buffer: String,
        bytes: u64,
        element_bytes: u32,
        /// Whether an element is a vector of three numbers, which takes the room of four.
        is_padded: bool,
    },
    /// The host code's buffers are past the limit, so its sizes are not used.
    HostCodeTooLarge,
    /// The host code makes so many launches, of which this is one.
    FurtherLaunches(u32),
    GlobalIdAsGroupId(u64),
    /// So many of a buffer's elements were not written.
    Unwritten {
        buffer: String,
        count: u32,
        length: u32,
        /// Whether the written ones lie at its start, as they do if the launch is too short.
        stops_short: bool,
    },
    NothingWritten,
    FewItemsWork {
        busy: u64,
        launched: u32,
    },
    Warning(Diagnostic),
    /// `item` and `absent` are IDs as the visitor reads them.
    WideShift {
        item: String,
        count: i64,
        bits: u32,
    },
    LaneWentPast {
        absent: String,
    },
    /// The kernel declares no double, and yet works in doubles.
    NeedlessDouble,
    LooseMaths {
        function: String,
        flaw: Inaccuracy,
    },
}

/// How a built-in of WGSL falls short of OpenCL's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Inaccuracy {
    Overflows,
    NearOne,
    RoundsTwice,
    LargeAngles,
}

impl Note {
    pub fn new(kind: NoteKind) -> Self {
        Self { kind, line: None, fix: None }
    }

    pub fn at_line(line: Line, kind: NoteKind) -> Self {
        Self { kind, line: Some(line), fix: None }
    }

    /// Scripts depend on these names.
    pub fn code(&self) -> &'static str {
        match self.kind {
            NoteKind::UnusedAxis { .. } => "UNUSED_AXIS",
            NoteKind::OnlyOneItem | NoteKind::AllItemsAlike => "NO_ID",
            NoteKind::GuessedLength { .. } | NoteKind::NoSharedBytes => "GUESSED_LENGTH",
            NoteKind::StatedBytes { .. } | NoteKind::HostCodeTooLarge | NoteKind::FurtherLaunches(_) => "HOST_CODE",
            NoteKind::GlobalIdAsGroupId(_) => "WRONG_ID",
            NoteKind::Unwritten { .. } => "UNWRITTEN",
            NoteKind::ShapesDiffer { .. } => "SHAPES_DIFFER",
            NoteKind::NothingWritten => "NOTHING_WRITTEN",
            NoteKind::FewItemsWork { .. } => "FEW_ITEMS_WORK",
            NoteKind::Warning(_) | NoteKind::WideShift { .. } | NoteKind::LaneWentPast { .. } => "WARNING",
            NoteKind::NeedlessDouble => "NEEDLESS_DOUBLE",
            NoteKind::LooseMaths { .. } => "GPU_ACCURACY",
        }
    }

    /// Whether it changes how the rest is to be read, as a guess does that may be the cause of a finding.
    pub fn comes_first(&self) -> bool {
        match self.kind {
            NoteKind::Warning(_) | NoteKind::LooseMaths { .. } => false,
            NoteKind::Unwritten { stops_short, .. } => stops_short,
            // Only there is room for its button.
            NoteKind::NeedlessDouble => self.fix.is_some(),
            _ => true,
        }
    }

    pub fn message(&self, language: Language) -> String {
        const CHECK_ARGUMENTS: &str = "Check the arguments that its guards and loops compare with.";
        let Terms { work_item, group, .. } = language.terms();
        match &self.kind {
            NoteKind::UnusedAxis { axis, dim } => format!(
                "The kernel reads an ID along {}, but this launch has {}, so that ID is always 0.",
                AXIS_NAMES[*axis],
                counted(*dim as u32, "dimension")
            ),
            NoteKind::OnlyOneItem => format!("No line reads an ID, so this runs as one {work_item}."),
            NoteKind::AllItemsAlike => {
                format!("No line reads an ID, so every {work_item} does the very same. {}", how_to_read_an_id(language))
            }
            NoteKind::GuessedLength { buffer, length } => format!(
                "NDRange Lab guessed that {} has {}. If yours has more, the access past its end is no bug.",
                quoted(buffer),
                counted(*length, "element")
            ),
            NoteKind::ShapesDiffer { names: [one, other], sizes: [width, size], is_product } => format!(
                "The files do not fit each other. The kernel needs as many columns in {one} as {} in {other}, but they have \
                 {width} and {size}. A file is read row by row, so save it transposed if the kernel stores columns.",
                if *is_product { "rows" } else { "columns" }
            ),
            NoteKind::NoSharedBytes => {
                "The launch gives extern __shared__ no bytes. Pass their number third, as in <<<grid, block, bytes>>>."
                    .into()
            }
            NoteKind::StatedBytes { buffer, bytes, element_bytes, is_padded } => format!(
                "The host code gives {} {}, which hold {} of {element_bytes} bytes.{}",
                quoted(buffer),
                counted(*bytes, "byte"),
                counted(bytes / u64::from(*element_bytes), "element"),
                if *is_padded { " A vector of three numbers takes the room of four, so pad each to four." } else { "" }
            ),
            NoteKind::HostCodeTooLarge => {
                "The host code's buffers are past NDRange Lab's limit of 256 MiB in all, so the sizes here are guesses."
                    .into()
            }
            NoteKind::FurtherLaunches(count) => {
                format!("This is one of the {count} launches that the host code makes.")
            }
            NoteKind::GlobalIdAsGroupId(step) => format!(
                "A global ID is multiplied by {step} here, where the ID of the {group} belongs. The global ID is already \
                 the {group}'s ID × {step} + the local ID, so use it alone."
            ),
            NoteKind::Unwritten { buffer, count, length, .. } => {
                let quarters = ["A quarter", "Half", "Three quarters"];
                let share = (1..4).find(|quarters| 4 * u64::from(*count) == quarters * u64::from(*length));
                let share = share.map_or("Part", |share| quarters[share as usize - 1]);
                let buffer = quoted(buffer);
                let length = counted(*length, "element");
                format!(
                    "{share} of {buffer} is never written: no {work_item} wrote {} of its {length}.",
                    grouped(*count)
                )
            }
            NoteKind::NothingWritten => {
                format!("The kernel wrote nothing, so the checks had little to look at. {CHECK_ARGUMENTS}")
            }
            NoteKind::FewItemsWork { busy, launched } => format!(
                "Only {} of {} touched any memory, and the rest left at a guard. {CHECK_ARGUMENTS}",
                grouped(*busy),
                counted(*launched, work_item)
            ),
            NoteKind::Warning(warning) => warning.message.clone(),
            NoteKind::WideShift { item, count, bits } => format!(
                "Thread {item} shifts a number of {bits} bits by {count}, which C++ leaves undefined. A card shifts \
                 every bit out, as is done here, but a CPU does not."
            ),
            NoteKind::LaneWentPast { absent } => format!(
                "The mask names thread {absent}, which goes past this without taking part. That is undefined, though \
                 cards often run it. Make the mask with __ballot_sync before the branch."
            ),
            NoteKind::NeedlessDouble if self.fix.is_none() => {
                "This is worked out in doubles, at which most GPUs are many times slower. They come in with a number \
                 such as 0.5, with M_PI, or with pow of an int. A float is written 0.5f."
                    .into()
            }
            NoteKind::NeedlessDouble => {
                "This is worked out in doubles, because a number such as 0.5 is one. Most GPUs are many times slower \
                 at those. A float is written 0.5f."
                    .into()
            }
            NoteKind::LooseMaths { function, flaw } => {
                format!("On a browser's GPU, {function} {}. The simulator has OpenCL's accuracy.", flaw.words())
            }
        }
    }
}

impl Inaccuracy {
    fn words(self) -> &'static str {
        match self {
            Self::Overflows => "overflows for values beyond about 1e19, and loses those below 1e-19",
            Self::NearOne => "can be off in the third digit for values near 1",
            Self::RoundsTwice => "may round twice",
            Self::LargeAngles => "loses accuracy for angles beyond about 100,000",
        }
    }
}

fn how_to_read_an_id(language: Language) -> &'static str {
    match language {
        Language::OpenCl => "Start with a line such as int i = get_global_id(0);",
        Language::Cuda => "Start with a line such as int i = blockIdx.x * blockDim.x + threadIdx.x;",
        Language::Wgsl => "Give it a parameter such as @builtin(global_invocation_id) id: vec3u.",
    }
}
