//! What the compiler makes of a source.

use ndrange_compiler::ir::{Function, Handle, Program};
use ndrange_compiler::{Dialect, compile_as, wrapped};
use ndrange_experiment::{Code, Key, Language, Problem, Status, Suggestion};
use ndrange_import::{HostFile, NUMBA_IS_NOT_TAKEN, is_numba};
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
    pub host: HostFile,
    program: Result<Program, Vec<Diagnostic>>,
}

impl Build {
    pub fn new(source: &Source, read_wgsl: Option<WgslReader>) -> Self {
        let host = HostFile::read(&source.text);
        let text = host.kernel_text.as_ref().unwrap_or(&source.text);
        let unsupported = |message| Span::START.unsupported(message).map_err(|error| vec![error]);
        let (program, wrapper) = match (source.language, read_wgsl) {
            _ if host.kernel_text.is_none() && is_numba(text) => (unsupported(NUMBA_IS_NOT_TAKEN), None),
            (Language::OpenCl, _) => compile_c(source, text, Dialect::OpenCl, ""),
            (Language::Cuda, _) => compile_c(source, text, Dialect::Cuda, &source.instance),
            (Language::Wgsl, Some(read)) => (read(text, &format!("{} {}", host.options, source.options)), None),
            (Language::Wgsl, None) => (unsupported("This program does not read WGSL."), None),
        };
        Self { source: source.clone(), wrapper, host, program }
    }

    /// What the compiler was given: the source without its host code, or with a kernel around it.
    pub fn compiled_text(&self) -> &str {
        self.wrapper.as_ref().or(self.host.kernel_text.as_ref()).unwrap_or(&self.source.text)
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        match &self.program {
            Ok(program) => program.notes.clone(),
            Err(errors) => errors.clone(),
        }
    }

    pub fn program(&self) -> Result<&Program, Refusal> {
        self.program.as_ref().map_err(|errors| refusal_for(errors))
    }

    pub fn kernel_names(&self) -> Vec<String> {
        self.kernels().map(|(_, function)| function.name.to_string()).collect()
    }

    /// With no name, the first.
    pub fn kernel(&self, wanted: Option<&str>) -> Result<Handle<Function>, Refusal> {
        let program = self.program()?;
        let Some(wanted) = wanted else {
            return self.kernels().next().map(|(kernel, _)| kernel).ok_or_else(|| no_kernel(program));
        };
        if let Some((_, error)) = program.left_out.iter().find(|(name, _)| is_called(name, wanted)) {
            return Err(Refusal::of(Status::Unsupported, problem_of(error)));
        }
        if let Some((kernel, _)) = self.kernels().find(|(_, function)| is_called(&function.name, wanted)) {
            return Ok(kernel);
        }
        let names = self.kernel_names();
        if names.is_empty() {
            return Err(no_kernel(program));
        }
        let message = format!("There is no kernel called {}. The source has: {}.", quoted(wanted), joined(names, ", "));
        let fix = Suggestion::one("Run the first kernel", Key::Kernel, "");
        Err(Refusal::new(Status::Invalid, Code::ClInvalidKernelName, message).with_fix(fix))
    }

    fn kernels(&self) -> impl Iterator<Item = (Handle<Function>, &Function)> {
        let functions = self.program.iter().flat_map(|program| program.functions.iter());
        functions.filter(|(_, function)| function.is_kernel && function.body.is_some())
    }
}

/// A text that gives no function may be only the body of a kernel, so it is tried again within one, which is given too.
fn compile_c(
    source: &Source,
    text: &str,
    dialect: Dialect,
    instance: &str,
) -> (Result<Program, Vec<Diagnostic>>, Option<String>) {
    let compile = |text: &str| compile_as(dialect, text, &source.headers, &source.options, instance);
    let program = compile(text);
    let has_functions = program.as_ref().is_ok_and(|program| !program.functions.is_empty());
    match if has_functions { None } else { wrapped(dialect, text, &source.options) } {
        Some(wrapper) => (compile(&wrapper), Some(wrapper)),
        None => (program, None),
    }
}

/// A launch may leave out a kernel's namespace.
pub fn is_called(full_name: &str, wanted: &str) -> bool {
    full_name == wanted || full_name.rsplit("::").next() == Some(wanted)
}

/// There is at least one error, and the first decides the status.
fn refusal_for(errors: &[Diagnostic]) -> Refusal {
    let status = if errors[0].severity == Severity::Unsupported { Status::Unsupported } else { Status::Invalid };
    Refusal { others: errors[1..].iter().map(problem_of).collect(), ..Refusal::of(status, problem_of(&errors[0])) }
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

fn no_kernel(program: &Program) -> Refusal {
    let qualifier = program.semantics().words.kernel_qualifier;
    let message = format!("There is no kernel here. Put {qualifier} before the function that should run.");
    Refusal::new(Status::Invalid, Code::ClInvalidKernelName, message)
}
