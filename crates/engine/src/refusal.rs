//! Why a kernel did not run to its end.

use ndrange_lab_core::experiment::{Code, Problem, Status, Suggestion};
use ndrange_simulator::Halt;

#[derive(Clone)]
pub struct Refusal {
    pub status: Status,
    pub problem: Problem,
    /// Further errors in the source.
    pub others: Vec<Problem>,
    pub fix: Option<Box<Suggestion>>,
}

impl Refusal {
    pub fn new(status: Status, code: Code, message: impl Into<String>) -> Self {
        Self::of(status, Problem::new(code, message))
    }

    pub fn of(status: Status, problem: Problem) -> Self {
        Self { status, problem, others: Vec::new(), fix: None }
    }

    pub fn with_fix(self, fix: Suggestion) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }
}

impl From<Halt> for Refusal {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::OutOfSteps { line } => {
                Self::of(Status::Stopped, Problem::at_line(line, Code::OutOfSteps, halt.to_string()))
            }
            Halt::OutOfMemory => Self::new(Status::Unsupported, Code::TooLarge, halt.to_string()),
            Halt::Cancelled => Self::new(Status::Stopped, Code::Cancelled, halt.to_string()),
        }
    }
}
