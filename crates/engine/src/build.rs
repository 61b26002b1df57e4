//! What the compiler makes of a source.

use ndrange_compiler::ir::{Function, Handle, Program};
use ndrange_compiler::{Dialect, compile_as, wrapped};
use ndrange_experiment::{Code, Key, Language, Problem, Status, Suggestion};
use ndrange_protocol::Source;
use ndrange_source::{Diagnostic, Severity, Span};
use ndrange_text::{joined, quoted};

use crate::refusal::Refusal;

/// The front end for WGSL, which takes a source and its options. It is passed in, so that the worker need not carry naga.
pub type WgslReader = fn(&str, &str) -> Result<Program, Vec<Diagnostic>>;

pub struct Build {
    pub source: Source,
    /// The kernel that was put around a fragment.
    pub wrapper: Option<String>,
    program: Result<Program, Vec<Diagnostic>>,
}

fn problem_of(error: &Diagnostic) -> Problem {
    let line = error.span.line.visible();
    let code = match (error.severity, line) {
        (Severity::Unsupported, _) => Code::UnsupportedSource,
        (_, None) => Code::ClInvalidBuildOptions,
        (_, Some(_)) => Code::ClBuildProgramFailure,
    };
    Problem { code, message: error.message.clone(), line }
}

impl Build {
    pub fn new(source: &Source, read_wgsl: Option<WgslReader>) -> Self {
        let Source { language, text, headers, options, instance } = source;
        let compiled = |text: &str| match language {
            Language::OpenCl => compile_as(Dialect::OpenCl, text, headers, options, ""),
            Language::Cuda => compile_as(Dialect::Cuda, text, headers, options, instance),
            Language::Wgsl => match read_wgsl {
                Some(read) => read(text, options),
                None => Span::START.unsupported("This program does not read WGSL.").map_err(|error| vec![error]),
            },
        };
        let mut program = compiled(text);
        let mut wrapper = None;
        if !program.as_ref().is_ok_and(|program| !program.functions.is_empty()) && *language != Language::Wgsl {
            wrapper = wrapped(if *language == Language::Cuda { Dialect::Cuda } else { Dialect::OpenCl }, text, options);
            program = wrapper.as_deref().map_or(program, compiled);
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
        // A launch may leave out a kernel's namespace.
        let is_called = |own: &str, name: &str| own == name || own.rsplit("::").next() == Some(name);
        if let Some((_, error)) =
            self.program()?.left_out.iter().find(|(own, _)| wanted.is_some_and(|name| is_called(own, name)))
        {
            return Err(Refusal::of(Status::Unsupported, problem_of(error)));
        }
        if let Some((kernel, _)) =
            self.kernels().find(|(_, function)| wanted.is_none_or(|name| is_called(&function.name, name)))
        {
            return Ok(kernel);
        }
        let names = self.kernel_names();
        let refusal = |message: &str| Refusal::new(Status::Invalid, Code::ClInvalidKernelName, message);
        Err(match wanted.filter(|_| !names.is_empty()) {
            None => {
                let mark = ["__kernel", "__global__", "@compute @workgroup_size(64)"][self.source.language as usize];
                refusal(&format!("There is no kernel here. Put {mark} before the function that should run."))
            }
            Some(name) => refusal(&format!(
                "There is no kernel called {}. The source has: {}.",
                quoted(name),
                joined(names, ", ")
            ))
            .with_fix(Suggestion::one("Run the first kernel", Key::Kernel, "")),
        })
    }
}
