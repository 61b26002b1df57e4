//! The kernel as straight stretches of code. A work-item's path is then the stretches that it enters, in turn.

use ndrange_findings::Verb;
use ndrange_source::Line;

/// What a work-item notes down as it runs a block: an address, or how a test came out.
#[derive(Clone, Copy)]
pub enum Noted {
    /// `parts` requests follow one another, as for the members of a struct.
    Access {
        verb: Verb,
        first_byte: u32,
        bytes: u32,
        parts: u32,
    },
    Branch,
}

#[derive(Default)]
pub struct BasicBlock {
    /// A function's rank is lower than that of all its callers. Within one, blocks are numbered as they are written.
    pub rank: u32,
    /// Each with its line.
    pub notes: Vec<(Line, Noted)>,
    pub lines: Vec<LineWork>,
    pub instructions: u32,
}

/// What one lane does on one line, each time that it runs the block.
#[derive(Default)]
pub struct LineWork {
    pub line: Line,
    pub instructions: u32,
    pub float_operations: u32,
    pub integer_operations: u32,
    pub barriers: u32,
}

#[derive(Default)]
pub struct Blocks {
    pub all: Vec<BasicBlock>,
}

impl Blocks {
    /// Gives the new block's number.
    pub fn start(&mut self, rank: u32) -> u32 {
        self.all.push(BasicBlock { rank, ..BasicBlock::default() });
        self.all.len() as u32 - 1
    }

    pub fn note(&mut self, line: Line, noted: Noted) {
        if let Some(block) = self.all.last_mut() {
            block.notes.push((line, noted));
        }
    }

    /// Adds one instruction to the last block.
    pub fn count(&mut self, line: Line, change: impl FnOnce(&mut LineWork)) {
        let Some(block) = self.all.last_mut() else { return };
        if block.lines.last().is_none_or(|last| last.line != line) {
            block.lines.push(LineWork { line, ..LineWork::default() });
        }
        let last = block.lines.len() - 1;
        block.instructions += 1;
        block.lines[last].instructions += 1;
        change(&mut block.lines[last]);
    }
}
