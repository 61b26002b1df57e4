//! What the compiler makes of a source.

use ndrange_compiler::ir::{Function, Handle, Program};
use ndrange_compiler::{NO_IMAGES, compile, wrapped};
use ndrange_lab_core::experiment::{Code, Key, Problem, Status, Suggestion};
use ndrange_lab_core::protocol::{Language, Source};
use ndrange_text::{joined, quoted};
use ndrange_trace::{Diagnostic, Severity};

use crate::refusal::Refusal;

pub struct Build {
    pub source: Source,
    /// The kernel that was put around a fragment.
    pub wrapper: Option<String>,
    program: Result<Program, Vec<Diagnostic>>,
}

fn problem_of(error: &Diagnostic) -> Problem {
    let line = Some(error.span.line).filter(|&line| line > 0);
    let code = match (error.severity, line) {
        (Severity::Unsupported, _) => Code::UnsupportedSource,
        (_, None) => Code::ClInvalidBuildOptions,
        (_, Some(_)) => Code::ClBuildProgramFailure,
    };
    Problem { code, message: error.message.clone(), line }
}

impl Build {
    pub fn new(source: &Source) -> Self {
        let Source { language: Language::OpenCl, text, options } = source;
        let (mut program, mut wrapper) = (compile(text, options), None);
        if !program.as_ref().is_ok_and(|program| !program.functions.is_empty()) {
            wrapper = wrapped(text, options);
            program = wrapper.as_ref().map_or(program, |wrapper| compile(wrapper, options));
        }
        Self { source: source.clone(), wrapper, program }
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.program.as_ref().map_or_else(Vec::clone, |program| program.notes.clone())
    }

    pub fn program(&self) -> Result<&Program, Refusal> {
        self.program.as_ref().map_err(|errors| {
            let status =
                if errors[0].severity == Severity::Unsupported { Status::Unsupported } else { Status::Invalid };
            Refusal {
                others: errors[1..].iter().map(problem_of).collect(),
                ..Refusal::of(status, problem_of(&errors[0]))
            }
        })
    }

    fn kernels(&self) -> impl Iterator<Item = (Handle<Function>, &Function)> {
        let functions = self.program.iter().flat_map(|program| program.functions.iter());
        functions.filter(|(_, function)| function.is_kernel && function.body.is_some())
    }

    pub fn kernel_names(&self) -> Vec<String> {
        self.kernels().map(|(_, function)| function.name.to_string()).collect()
    }

    /// With no name, the first.
    pub fn kernel(&self, wanted: Option<&str>) -> Result<Handle<Function>, Refusal> {
        if let Some((_, span)) = self.program()?.image_kernels.iter().find(|(name, _)| Some(&**name) == wanted) {
            return Err(Refusal::of(
                Status::Unsupported,
                Problem::at_line(span.line, Code::UnsupportedSource, NO_IMAGES),
            ));
        }
        if let Some((kernel, _)) =
            self.kernels().find(|(_, function)| wanted.is_none_or(|name| *function.name == *name))
        {
            return Ok(kernel);
        }
        let (names, refusal) =
            (self.kernel_names(), |message: &str| Refusal::new(Status::Invalid, Code::ClInvalidKernelName, message));
        Err(match wanted.filter(|_| !names.is_empty()) {
            None => refusal("There is no kernel here. Put __kernel before the function that should run."),
            Some(name) => refusal(&format!(
                "There is no kernel called {}. The source has: {}.",
                quoted(name),
                joined(names, ", ")
            ))
            .with_fix(Suggestion::one("Run the first kernel", Key::Kernel, "")),
        })
    }
}
