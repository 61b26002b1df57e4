//! Reads what a translated kernel left in its buffers. `Report` in `runtime.wgsl` has the layout.

use std::ops::Range;

use ndrange_findings::{Fault, KernelRun};
use ndrange_gpu_work::Binding;
use ndrange_source::{File, Line};
use ndrange_values::{Argument, Bytes};

const HEAD_WORDS: usize = 4;
const SITE_WORDS: usize = 4 + 4 * KEPT;
const KEPT: usize = 16;

/// As `long_needed` in `wide.wgsl` marks a line.
const LONG_NEEDED: u32 = 1 << 31;
/// A shader names a line in one word. Its number takes these bits, which suffice for the longest source.
const LINE_NUMBER_BITS: u32 = 24;

/// The word with which a shader gives up at `line`. It is never 0, which stands for a shader that goes on.
pub(super) fn line_word(line: Line) -> u32 {
    let file = match line.file {
        File::Prelude | File::Main => 0,
        File::Header(place) => u32::from(place) + 1,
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
pub enum GaveUp {
    OutOfSteps {
        line: Line,
    },
    /// A 64-bit integer did not fit into 32.
    LongNeeded {
        line: Line,
    },
}

/// A place in the source where the shader can report a fault.
#[derive(Clone, PartialEq)]
pub struct Site {
    pub line: Line,
    pub fault: Fault,
    /// The bytes that the shader's index counts, and those of the source's element.
    pub grain: u32,
    pub element_bytes: u32,
}

impl Site {
    pub fn plain(line: Line, fault: Fault) -> Self {
        Self { line, fault, grain: 1, element_bytes: 1 }
    }
}

/// Where a buffer lies among the bindings, of which the report is the first.
pub struct Location {
    pub binding: usize,
    pub bytes: Range<usize>,
    pub writable: bool,
}

pub struct Reader {
    pub(super) sites: Vec<Site>,
    /// For each parameter.
    pub(super) locations: Vec<Option<Location>>,
}

impl Reader {
    pub(super) fn report_bytes(&self) -> usize {
        4 * (HEAD_WORDS + SITE_WORDS * self.sites.len().max(1))
    }

    pub fn binding_of(&self, parameter: usize) -> Option<usize> {
        Some(self.locations.get(parameter)?.as_ref()?.binding)
    }

    /// A program shares its arguments' buffers, and takes them along when it moves to another thread. This puts
    /// them back.
    pub fn restore(&self, arguments: &mut [Argument], bindings: &[Binding]) {
        for (argument, location) in arguments.iter_mut().zip(&self.locations) {
            if let (Argument::Buffer(buffer) | Argument::Image(buffer, _), Some(Location { binding, bytes, .. })) =
                (argument, location)
            {
                *buffer = bindings[*binding].bytes.slice(bytes.clone());
            }
        }
    }

    pub fn read(&self, arguments: &[Argument], outputs: &[Bytes]) -> Result<KernelRun, GaveUp> {
        let buffer = |(argument, location): (&Argument, &Option<Location>)| match location {
            Some(Location { binding, bytes, writable: true }) => {
                argument.buffer().map(|_| outputs[*binding].slice(bytes.clone()))
            }
            _ => argument.buffer().cloned(),
        };
        Ok(KernelRun {
            buffers: arguments.iter().zip(&self.locations).map(buffer).collect(),
            ..self.faults(&outputs[0])?
        })
    }

    /// From the first binding alone, so the run has no buffers.
    pub fn faults(&self, report: &Bytes) -> Result<KernelRun, GaveUp> {
        let words: Vec<u32> = report.to_vec().chunks_exact(4).map(bytemuck::pod_read_unaligned).collect();
        match words[0] {
            0 => {}
            word @ ..LONG_NEEDED => return Err(GaveUp::OutOfSteps { line: line_in(word) }),
            marked => return Err(GaveUp::LongNeeded { line: line_in(marked - LONG_NEEDED) }),
        }
        let mut run = KernelRun::default();
        for (site, words) in self.sites.iter().zip(words[HEAD_WORDS..].chunks(SITE_WORDS)) {
            let mut first: Vec<_> = words[4..].chunks(4).take(words[0] as usize).collect();
            first.sort_by_key(|entry| [entry[2], entry[1], entry[0]]);
            let Some(lowest) = first.first() else { continue };
            let mut fault = site.fault.clone();
            if let Fault::OutOfBounds { index, .. } = &mut fault {
                *index = (i64::from(lowest[3] as i32) * i64::from(site.grain)).div_euclid(site.element_bytes.into());
            }
            if let Fault::OutsideImage { at, .. } = &mut fault {
                *at = [lowest[3], lowest[3] >> 16].map(|half| (half as i16).into());
            }
            let items: Vec<_> = first.iter().map(|entry| [entry[0], entry[1], entry[2]]).collect();
            run.report(site.line, fault, words[0].into(), &items);
        }
        Ok(run)
    }
}
