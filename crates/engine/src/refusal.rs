//! Why a kernel did not run to its end.

use ndrange_compiler::wgsl::{GaveUp, Obstacle, Reason};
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
    pub fn of_shader(GaveUp { line, reason }: GaveUp, language: Language) -> Self {
        let terms = language.terms();
        let message = match reason {
            Reason::OutOfSteps => {
                let item = capitalised(&with_article(terms.work_item));
                let message = format!("{item} ran past the GPU's budget of steps in this loop. Does it ever end?");
                return Self::of(Status::Stopped, Problem { line, ..Problem::new(Code::OutOfSteps, message) });
            }
            Reason::MissedBarrier => {
                &format!("Only a part of a {} reaches this barrier, which WGSL does not allow.", terms.group)
            }
            Reason::MissedLanes => "Lanes of a warp meet from two places in the code, which a shader's lanes cannot.",
            Reason::PartOfAWarp => "A part of a warp meets here, after which a shader cannot print in order.",
            Reason::StrayPointer => {
                "A pointer that is stored here lies too far outside its buffer for a shader to follow."
            }
            Reason::OtherSubgroups => "This GPU's subgroups do not hold the same threads as CUDA's warps.",
            Reason::Unprintable => {
                "The kernel prints more than the GPU's buffer holds, or a string that is no constant."
            }
        };
        Self::declined(Problem { line, ..Problem::new(Code::BeyondWgsl, message) })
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
