//! Reads what a translated kernel left in its buffers. `Report` in `runtime.wgsl` has the layout.

use std::ops::Range;

use ndrange_findings::{Fault, KernelRun};
use ndrange_gpu_work::Binding;
use ndrange_source::{File, Line};
use ndrange_text::sort_by_key;
use ndrange_values::{Argument, Bytes};

use super::legalise::printing::Printing;
use crate::ir::Mishap;

/// A `vec4u` is aligned to four words. So the report's first two words are padded to four, as is the count of each site.
const HEAD_WORDS: usize = 4;
/// A work-item's global ID, and the index at which it failed.
const ENTRY_WORDS: usize = 4;
const ENTRIES_PER_SITE: usize = 16;
const SITE_WORDS: usize = HEAD_WORDS + ENTRY_WORDS * ENTRIES_PER_SITE;

/// A shader names a line in one word. Its number takes these bits, which suffice for the longest source.
const LINE_NUMBER_BITS: u32 = 24;

/// The word with which a shader gives up at `line`. It is never 0, which stands for a shader that goes on.
pub(super) fn line_word(line: Line) -> u32 {
    let file = match line.file {
        File::Prelude | File::Main => 0,
        File::Header(index) => u32::from(index) + 1,
    };
    (file << LINE_NUMBER_BITS) | line.number.max(1)
}

fn line_in(word: u32) -> Line {
    let file = match word >> LINE_NUMBER_BITS {
        0 => File::Main,
        file => File::Header((file - 1) as u8),
    };
    Line { file, number: word % (1 << LINE_NUMBER_BITS) }
}

/// Why a shader's results are of no use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GaveUp {
    /// `None` if no one line is the cause.
    pub line: Option<Line>,
    pub reason: Reason,
}

/// The report holds it as its number. It starts as the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    OutOfSteps,
    MissedBarrier,
    MissedLanes,
    PartOfAWarp,
    /// A pointer was stored that lies so far outside its object that its address is another's.
    StrayPointer,
    /// The adapter's subgroups do not follow the local ID.
    OtherSubgroups,
    /// The kernel printed more than its buffer holds, or a string that is no constant.
    Unprintable,
}

impl From<Mishap> for Reason {
    fn from(mishap: Mishap) -> Self {
        match mishap {
            Mishap::MissedBarrier => Self::MissedBarrier,
            Mishap::MissedLanes => Self::MissedLanes,
            Mishap::PartOfAWarp => Self::PartOfAWarp,
        }
    }
}

impl Reason {
    fn numbered(number: u32) -> Self {
        let others =
            [Self::MissedBarrier, Self::MissedLanes, Self::PartOfAWarp, Self::StrayPointer, Self::OtherSubgroups];
        others.into_iter().find(|&reason| reason as u32 == number).unwrap_or(Self::OutOfSteps)
    }
}

/// Where a kernel's `printf` leaves its records, and the address and the bytes of each constant that it may name.
pub(super) struct PrintedRecords {
    pub printing: Printing,
    pub location: Location,
    pub constants: Vec<(u32, Vec<u8>)>,
}

impl PrintedRecords {
    fn text(&self, outputs: &[Bytes]) -> Option<String> {
        let string_at = |address: u64| {
            let rest = self.constants.iter().find_map(|(start, bytes)| {
                bytes.get(address.checked_sub((*start).into())? as usize..).filter(|rest| !rest.is_empty())
            })?;
            Some(rest.iter().copied().take_while(|&byte| byte != 0).collect())
        };
        self.printing.text(&outputs[self.location.binding].slice(self.location.bytes.clone()), &string_at)
    }
}

/// A place in the source where the shader can report a fault.
#[derive(Clone, PartialEq)]
pub struct Site {
    pub line: Line,
    pub fault: Fault,
    /// The bytes that one step of the shader's index stands for.
    pub granularity: u32,
    /// The bytes that one step of the source's index stands for.
    pub element_bytes: u32,
}

impl Site {
    pub fn plain(line: Line, fault: Fault) -> Self {
        Self { line, fault, granularity: 1, element_bytes: 1 }
    }

    /// Its fault, with the index that the shader reported put into the source's terms.
    fn fault_at(&self, reported: u32) -> Fault {
        let mut fault = self.fault.clone();
        match &mut fault {
            Fault::OutOfBounds { index, .. } => {
                let byte = i64::from(reported as i32) * i64::from(self.granularity);
                *index = byte.div_euclid(self.element_bytes.into());
            }
            // Each coordinate travels as 16 bits.
            Fault::OutsideImage { at, .. } => *at = [reported, reported >> 16].map(|half| (half as i16).into()),
            _ => {}
        }
        fault
    }
}

/// Where a buffer lies among the bindings, of which the report is the first.
pub struct Location {
    pub binding: usize,
    pub bytes: Range<usize>,
    pub writable: bool,
}

/// Turns a shader's outputs back into the kernel's buffers and faults.
pub struct Reader {
    pub(super) sites: Vec<Site>,
    /// For each parameter.
    pub(super) locations: Vec<Option<Location>>,
    pub(super) printed: Option<PrintedRecords>,
}

impl Reader {
    pub(super) fn report_bytes(&self) -> usize {
        size_of::<u32>() * (HEAD_WORDS + SITE_WORDS * self.sites.len().max(1))
    }

    pub fn binding_of(&self, parameter: usize) -> Option<usize> {
        Some(self.locations.get(parameter)?.as_ref()?.binding)
    }

    /// `None` if the kernel prints nothing.
    pub fn binding_for_printing(&self) -> Option<usize> {
        Some(self.printed.as_ref()?.location.binding)
    }

    /// A program shares its arguments' buffers, and takes them along when it moves to another thread. This puts
    /// them back.
    pub fn restore(&self, arguments: &mut [Argument], bindings: &[Binding]) {
        for (argument, location) in arguments.iter_mut().zip(&self.locations) {
            if let Argument::Buffer(buffer) | Argument::Image(buffer, _) = argument
                && let Some(location) = location
            {
                *buffer = bindings[location.binding].bytes.slice(location.bytes.clone());
            }
        }
    }

    pub fn read(&self, arguments: &[Argument], outputs: &[Bytes]) -> Result<KernelRun, GaveUp> {
        let mut buffers = Vec::new();
        for (argument, location) in arguments.iter().zip(&self.locations) {
            buffers.push(argument.buffer().map(|before| match location {
                Some(Location { binding, bytes, writable: true }) => outputs[*binding].slice(bytes.clone()),
                _ => before.clone(),
            }));
        }
        let mut run = KernelRun { buffers, ..self.faults(&outputs[0])? };
        if let Some(printed) = &self.printed {
            run.printed = printed.text(outputs).ok_or(GaveUp { line: None, reason: Reason::Unprintable })?;
        }
        Ok(run)
    }

    /// From the first binding alone, so the run has no buffers.
    pub fn faults(&self, report: &Bytes) -> Result<KernelRun, GaveUp> {
        let words: Vec<u32> =
            report.to_vec().chunks_exact(size_of::<u32>()).map(bytemuck::pod_read_unaligned).collect();
        if words[0] != 0 {
            let reason = Reason::numbered(words[1]);
            return Err(GaveUp { line: (reason != Reason::OtherSubgroups).then(|| line_in(words[0])), reason });
        }
        let mut run = KernelRun::default();
        for (site, words) in self.sites.iter().zip(words[HEAD_WORDS..].chunks(SITE_WORDS)) {
            let count = words[0];
            let filled = words[HEAD_WORDS..].chunks(ENTRY_WORDS).take(count as usize);
            let mut entries = Vec::from_iter(filled.map(Entry::from_words));
            // They arrive in any order, and are told in the order of the grid.
            sort_by_key(&mut entries, |&Entry { item: [x, y, z], .. }| [z, y, x]);
            let Some(first) = entries.first() else { continue };
            let items = Vec::from_iter(entries.iter().map(|entry| entry.item));
            run.report(site.line, site.fault_at(first.index), count.into(), &items);
        }
        Ok(run)
    }
}

/// One work-item's fault at a site.
struct Entry {
    item: [u32; 3],
    index: u32,
}

impl Entry {
    fn from_words(words: &[u32]) -> Self {
        Self { item: [words[0], words[1], words[2]], index: words[3] }
    }
}
