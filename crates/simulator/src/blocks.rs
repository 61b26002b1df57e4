//! The kernel as basic blocks, for counting its cost.

use ndrange_findings::Verb;
use ndrange_source::Line;

/// A point in a block whose cost depends on a value of each work-item.
#[derive(Clone, Copy)]
pub enum Probe {
    /// The value is the pointer.
    Access(ProbedAccess),
    /// The value is the condition.
    Branch,
}

#[derive(Clone, Copy)]
pub struct ProbedAccess {
    pub verb: Verb,
    /// The distance from the pointer.
    pub first_byte: u32,
    /// The size of each request.
    pub bytes: u32,
    /// How many requests follow one another, as for the members of a struct.
    pub requests: u32,
}

#[derive(Default)]
pub struct BasicBlock {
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

/// The kinds of instruction that are counted apart.
#[derive(Clone, Copy)]
pub enum InstructionKind {
    Float,
    /// It counts as two operations on floats.
    MultiplyAdd,
    Integer,
    Barrier,
    Other,
}

impl BasicBlock {
    pub fn count(&mut self, line: Line, kind: InstructionKind) {
        if self.lines.last().is_none_or(|last| last.line != line) {
            self.lines.push(LineWork { line, ..LineWork::default() });
        }
        self.instructions += 1;
        let last = self.lines.len() - 1;
        let work = &mut self.lines[last];
        work.instructions += 1;
        match kind {
            InstructionKind::Float => work.float_operations += 1,
            InstructionKind::MultiplyAdd => work.float_operations += 2,
            InstructionKind::Integer => work.integer_operations += 1,
            InstructionKind::Barrier => work.barriers += 1,
            InstructionKind::Other => {}
        }
    }
}
