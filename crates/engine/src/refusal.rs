//! Why a kernel did not run to its end.

use ndrange_compiler::wgsl::{GaveUp, Obstacle};
use ndrange_experiment::{Code, Language, NotOnGpu, Problem, Status, Suggestion, compute_instead};
use ndrange_gpu_work::GpuError;
use ndrange_simulator::Halt;
use ndrange_source::Headers;
use ndrange_text::{capitalised, with_article};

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

    /// The GPU cannot run it, but the simulator may.
    pub fn declined(problem: Problem) -> Self {
        Self::of(Status::Unsupported, problem).with_fix(compute_instead())
    }

    pub fn beyond_wgsl(message: &str) -> Self {
        Self::declined(Problem::new(Code::BeyondWgsl, message))
    }

    /// The shader gave up while it ran on the GPU.
    pub fn of_shader(cause: GaveUp, language: Language) -> Self {
        match cause {
            GaveUp::OutOfSteps { line } => {
                let item = capitalised(&with_article(language.terms().work_item));
                let message = format!("{item} ran past the GPU's budget of steps in this loop. Does it ever end?");
                Self::of(Status::Stopped, Problem::at_line(line, Code::OutOfSteps, message))
            }
            GaveUp::LongNeeded { line } => Self::declined(Problem::at_line(
                line,
                Code::BeyondWgsl,
                "WGSL has no 64-bit integers, and a value here needs one.",
            )),
        }
    }

    /// The simulator stopped early.
    pub fn halted(halt: &Halt, headers: &Headers) -> Self {
        let message = halt.message(headers);
        match *halt {
            Halt::OutOfSteps { line } => Self::of(Status::Stopped, Problem::at_line(line, Code::OutOfSteps, message)),
            Halt::OutOfMemory => Self::new(Status::Unsupported, Code::TooLarge, message),
            Halt::Cancelled => Self::new(Status::Stopped, Code::Cancelled, message),
        }
    }

    pub fn cancelled() -> Self {
        Self::halted(&Halt::Cancelled, &Headers::default())
    }

    pub fn is_cancellation(&self) -> bool {
        self.problem.code == Code::Cancelled
    }

    /// WGSL cannot express the kernel.
    pub fn obstructed(obstacle: &Obstacle, headers: &Headers) -> Self {
        let problem = Problem::new(Code::BeyondWgsl, obstacle.message(headers));
        Self::declined(Problem { line: obstacle.line.visible(), ..problem })
    }

    pub fn with_fix(self, fix: Suggestion) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }
}

impl From<GpuError> for Refusal {
    fn from(error: GpuError) -> Self {
        match error {
            GpuError::Stopped => Refusal::cancelled(),
            _ => Self::declined(NotOnGpu::Failed(error.to_string()).problem()),
        }
    }
}
