//! Reads what a translated kernel left in its buffers. `Report` in `runtime.wgsl` has the layout.

use std::ops::Range;

use ndrange_trace::{Argument, Fault, KernelRun};

const HEAD_WORDS: usize = 4;
const SITE_WORDS: usize = 4 + 4 * KEPT;
const KEPT: usize = 16;

/// A place in the source where the shader can report a fault.
#[derive(Clone, PartialEq)]
pub struct Site {
    pub line: u32,
    pub fault: Fault,
    /// The bytes that the shader's index counts, and those of the source's element.
    pub grain: u32,
    pub element_bytes: u32,
}

impl Site {
    pub fn plain(line: u32, fault: Fault) -> Self {
        Self { line, fault, grain: 1, element_bytes: 1 }
    }
}

pub struct Reader {
    pub(super) sites: Vec<Site>,
    /// For each parameter that the kernel may change, its binding and its bytes there.
    pub(super) outputs: Vec<Option<(usize, Range<usize>)>>,
}

impl Reader {
    pub(super) fn report_bytes(&self) -> usize {
        4 * (HEAD_WORDS + SITE_WORDS * self.sites.len().max(1))
    }

    /// Fails with the line of a loop that used up the budget.
    pub fn read(&self, arguments: &[Argument], bindings: &[Vec<u8>]) -> Result<KernelRun, u32> {
        let words: Vec<u32> = bindings[0].chunks_exact(4).map(bytemuck::pod_read_unaligned).collect();
        if words[0] != 0 {
            return Err(words[0]);
        }
        let buffer = |(argument, output): (&Argument, &Option<(usize, Range<usize>)>)| match (argument, output) {
            (Argument::Buffer(_), Some((binding, bytes))) => Some(bindings[*binding][bytes.clone()].to_vec()),
            (Argument::Buffer(unchanged), None) => Some(unchanged.clone()),
            _ => None,
        };
        let mut run =
            KernelRun { buffers: arguments.iter().zip(&self.outputs).map(buffer).collect(), ..KernelRun::default() };
        for (site, words) in self.sites.iter().zip(words[HEAD_WORDS..].chunks(SITE_WORDS)) {
            let mut first: Vec<_> = words[4..].chunks(4).take(words[0] as usize).collect();
            first.sort_by_key(|entry| [entry[2], entry[1], entry[0]]);
            let Some(lowest) = first.first() else { continue };
            let mut fault = site.fault.clone();
            if let Fault::OutOfBounds { index, .. } = &mut fault {
                *index = (i64::from(lowest[3] as i32) * i64::from(site.grain)).div_euclid(site.element_bytes.into());
            }
            let items: Vec<_> = first.iter().map(|entry| [entry[0], entry[1], entry[2]]).collect();
            run.report(site.line, fault, words[0].into(), &items);
        }
        Ok(run)
    }
}
